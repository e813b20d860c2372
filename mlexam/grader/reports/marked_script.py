"""A student's scanned pages, with each mark written beside its answer and the comments in the margin."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten

from mlexam.core.document import Picture, Text
from mlexam.core.figure import Colour, Figure, Label, Polygon, Shape
from mlexam.frozen.sheet import PAGE_SIZES, PageSize, Rect
from mlexam.grader.scanned_scripts import ScriptPicture
from mlexam.render.layout.elements import BODY_POINTS, Drawing, FlowItem, Prose, TextArea
from mlexam.render.layout.heights import height
from mlexam.render.page import FullPage, Panel

_SCALE = 0.74
_EDGE, _FOOT, _GAP = 7.0, 16.0, 1.5
_NOTE_SIZE = 0.72
_LONGEST_NOTE = 500
_BADGE_HEIGHT, _BADGE_LETTER = 4.4, 1.65


@dataclass(frozen=True, slots=True)
class Remark:
    """`score` is written on the answer, and `comment` in the margin."""

    score: str
    colour: Colour
    comment: str


def marked_page(page: ScriptPicture, jpeg: bytes, remarks: Mapping[str, Remark], size: PageSize) -> FullPage:
    """`remarks` are by label."""
    picture = Picture(jpeg, page.width * _SCALE, "")
    width, tall = PAGE_SIZES[size]
    scan = Rect(_EDGE, (tall - page.height * _SCALE) / 2, picture.width, page.height * _SCALE)
    places = {label: place.scaled(_SCALE).moved(scan.left, scan.bottom) for label, place in page.places.items()}
    shapes: list[Shape] = [Polygon(scan.corners, outline="grey")]
    for label, place in places.items():
        shapes += _badge(place, remarks[label])
    margin = Rect(scan.right + 2, _FOOT, width - scan.right - 2 - _EDGE, tall - _FOOT - _EDGE)
    notes = [
        (place.top, Prose((Text(f"{label}  ", bold=True), Text(shorten(comment, _LONGEST_NOTE))), _NOTE_SIZE))
        for label, place in sorted(places.items(), key=lambda pair: (-round(pair[1].top / 5), pair[1].left))
        if (comment := remarks[label].comment)
    ]
    ink = Panel(Rect(0, 0, width, tall), (FlowItem(Drawing(Figure(width, tall, tuple(shapes), "")), 0),))
    return FullPage((Panel(scan, (FlowItem(picture, 0),)), ink, *_stacked(notes, margin)), (picture,))


def _badge(place: Rect, remark: Remark) -> Iterator[Shape]:
    """It sits on the top right corner of the answer's frame, where little is written."""
    width = _BADGE_LETTER * len(remark.score) + 2
    badge = Rect(place.right - width, place.top - 1.2, width, _BADGE_HEIGHT)
    yield Polygon(place.corners, outline=remark.colour, width=0.3)
    yield Polygon(badge.corners, "white", remark.colour, 0.3)
    yield Label(badge.centre, remark.score, colour=remark.colour, bold=True)


def _stacked(notes: Sequence[tuple[float, Prose]], margin: Rect) -> Iterator[Panel]:
    """Each note is as near to the height of its answer as the others allow. If they are too many, all shrink."""
    area = TextArea(margin.width, margin.height, BODY_POINTS)
    heights = [height([FlowItem(note, 0)], area) + _GAP for _, note in notes]
    heights = [each * min(1, margin.height / sum(heights)) for each in heights]
    top = margin.top
    for position, (level, note) in enumerate(notes):
        top = min(top, max(level, margin.bottom + sum(heights[position:])))
        top -= heights[position]
        yield Panel(Rect(margin.left, top, margin.width, heights[position]), (FlowItem(note, 0),))
