"""Reads the answers on an upright page, and notices whatever a person should see."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial

import cv2
import numpy as np

from mlexam.core.figure import Label
from mlexam.core.words import Language
from mlexam.frozen.sheet import Entry, Rect, SheetLayout, Slot, bounds
from mlexam.scan.aligning import darkness, straighten
from mlexam.scan.locating import SCALE, Array, window
from mlexam.scan.network import LINE_MARGIN, cut_out
from mlexam.scan.numerals import NETWORK, read_number
from mlexam.scan.ticks import read_tick
from mlexam.scan.transcript import CROSSED_OUT, GAP, Chances, Doubt, Transcript, runs
from mlexam.scan.unwritten import UnwrittenPage
from mlexam.sheets.drawing import label_bounds, slot_shapes

# Darkness, of 255. Light pencil is above INK; print that shows through good paper is below FAINT.
INK = 48
FAINT = 26
# What shows through thin paper is below _DARK, and below this share of the darkness of the student's pen.
_DARK = 72
_PEN_SHARE = 0.45
# How much darker solid ink shows through than the fine pattern of a QR code.
_SOLID = 1.5
# Millimetres: that writing may overshoot its cells; and around a slot, where an answer is sought.
_OVERSHOOT = 2.0
_NEAR = 15.0
# How far in from the edge of the paper there may be a shadow or the desk, punched holes, and a foot that is cut off.
_EDGE, _HOLES, _FOOT = 5.0, 16.0, 21.0
# Areas in pixels: dust, the least that may be meant, and a stroke.
_SPECK = 0.2 * SCALE**2
_MARK = 0.4 * SCALE**2
_STROKE = 1.2 * SCALE**2


class Sheet:
    """One upright page with the `slots` that are printed on it."""

    def __init__(
        self,
        picture: Array,
        slots: Sequence[Slot],
        layout: SheetLayout,
        language: Language,
        unwritten: UnwrittenPage | None = None,
    ) -> None:
        self._layout, self._slots, self._language, self._unwritten = layout, slots, language, unwritten
        outlines = [rect for slot in slots for rect in slot.outlines]
        ink = darkness(picture)
        behind = _show_through(ink, layout)
        self._ink, self._hidden = straighten(ink, outlines, layout.height, behind)
        self._writing = self._ink.copy()
        for slot in slots:
            for rect in _printed(slot, language):
                self._writing[self._window(rect)] = 0
        shades = [_darkest(self._within(cell.rect)) for slot in slots for cell in slot.cells]
        written = [each for each in shades if each > max(FAINT, _SOLID * behind)] or [s for s in shades if s > FAINT]
        self._dark = int(np.clip(_PEN_SHARE * np.percentile(written, 75), FAINT, _DARK)) if written else INK
        if behind:
            self._writing[self._writing <= min(_SOLID * behind, self._dark)] = 0

    def crop(self, slot: Slot) -> bytes:
        """The slot and a little around it, as a PNG file. Few shades keep it small."""
        shades = 255 - (self._ink[self._window(slot.frame.grown(1.2))] & 0xF0)
        return cv2.imencode(".png", shades)[1].tobytes()

    def read(self, slot: Slot) -> Transcript:
        cells: list[Chances] = []
        written = []
        for run in (run for entry in slot.entries for run in runs(entry)):
            chances = self._chances(run, slot)
            cells += [chances, *[{"": 1.0}] * (len(run) - 1)]
            if next(iter(chances)):
                written.append(_extent(run).grown(_OVERSHOOT))
        box = self._within(slot.box or slot.frame, written)
        worked = self._is_inked(self._within(slot.working.grown(-LINE_MARGIN))) if slot.working else None
        signs: dict[Doubt, bool] = {"hidden": not self._hidden.isdisjoint(slot.outlines)}
        if self._is_inked(box) and (corrected := self._correction(slot, cells)):
            cells = [corrected]
        elif written:
            signs["writing in the box"] = self._is_inked(box)
        else:
            # A blank costs all the marks, so any sign of an answer counts.
            places = [box, *(self._within(cell.rect) for cell in slot.cells)]
            signs["writing in the box"] = _area(box, INK) > (_STROKE if slot.entries else _MARK)
            signs["faint"] = any(_area(ink, FAINT, _STROKE) > _area(ink, INK) * 4 for ink in places)
            # What a scan leaves of a pale tick or digit is less than a stroke.
            remains = (_area(self._within(cell.rect.grown(_OVERSHOOT)), self._dark) for cell in slot.cells)
            signs["stray ink"] = worked or max(remains, default=0) > _MARK or self._is_inked(self._around(slot))
        return Transcript(
            cells=tuple(cells), doubts=tuple(doubt for doubt, seen in signs.items() if seen), worked=worked
        )

    def _chances(self, run: Entry, slot: Slot) -> Chances:
        extent, is_tick = _extent(run), run[0].role == "tick"
        # A 1 may stand right on a faint line.
        insides = (self._ink[self._window(cell.rect.grown(-LINE_MARGIN))] for cell in run)
        writing = self._within(extent.grown(_OVERSHOOT * is_tick))
        if not (_area(writing, FAINT) or any(_area(ink, _DARK) for ink in insides)):
            return {"": 1}
        if is_tick:
            return read_tick(self._ink, extent, self._layout.height)
        others = [cell.rect.grown(LINE_MARGIN) for cell in slot.cells if cell not in run]
        # Brackets beside a number would look like writing. A printed point within it is read.
        others += (rect for rect in _labels(slot, self._language) if not extent.left < rect.centre[0] < extent.right)
        spaces = [space for cell in run for space in cell.spaces]
        return self._number(spaces, others, run)

    def _number(self, spaces: Sequence[Rect], others: Sequence[Rect], run: Entry) -> Chances:
        return read_number(cache(partial(NETWORK.view, self._ink, spaces, self._layout.height, others)), run)

    def _correction(self, slot: Slot, cells: Sequence[Chances]) -> Chances | None:
        """The number in the box, if the answer is one number, and nothing of it still stands in the cells."""
        if [cell.role for cell in slot.cells] != ["number"] or not slot.box:
            return None
        is_one_line = abs(slot.box.height - slot.cells[0].rect.height) < LINE_MARGIN
        gone = sum(chance for text, chance in cells[0].items() if not text.strip(f".{GAP}{CROSSED_OUT}"))
        if not is_one_line or gone < 0.5:
            return None
        others = [slot.cells[0].rect.grown(LINE_MARGIN), *_labels(slot, self._language)]
        chances = self._number([slot.box], others, slot.entries[0])
        struck = CROSSED_OUT * bool(next(iter(cells[0])))
        return {struck + text: chance for text, chance in chances.items()} if next(iter(chances)) else None

    def _around(self, slot: Slot) -> Array:
        """The handwriting where a student may have put an answer that is not in its place, also beside its prompt."""
        layout, near = self._layout, slot.frame.grown(_NEAR)
        unwritten = self._unwritten if self._unwritten and self._unwritten.ink is not None else None
        # An answer sheet has print only above its places, so it can do without the unwritten page.
        top = min(near.top, layout.height - _EDGE if unwritten else max(each.frame.top for each in self._slots))
        left, right = (
            max(min(near.left, _HOLES), _EDGE),
            min(max(near.right, layout.width - _HOLES), layout.width - _EDGE),
        )
        bottom = max(near.bottom, _FOOT)
        band = Rect(left, bottom, right - left, top - bottom)
        taken = [
            layout.code,
            *layout.marks.values(),
            *(r for each in self._slots if each != slot for r in each.outlines),
        ]
        ink = self._within(band, [*(rect.grown(_OVERSHOOT) for rect in taken), *filter(None, [slot.box])])
        return ink * ~unwritten.print_in(self._ink[self._window(band)], band) if unwritten else ink

    def _is_inked(self, ink: Array) -> bool:
        return _area(ink, self._dark) > _STROKE

    def _within(self, rect: Rect, without: Sequence[Rect] = ()) -> Array:
        """The darkness in `rect` of all that was not printed."""
        return cut_out(self._writing, rect, without, self._layout.height)

    def _window(self, rect: Rect) -> tuple[slice, slice]:
        return window(rect, self._layout.height)


def _show_through(ink: Array, layout: SheetLayout) -> int:
    """How dark the code on the back of the paper looks in the empty right margin, or 0 if it cannot be seen."""
    margin = layout.code._replace(left=layout.width - _HOLES + 2, width=_HOLES - 2 - layout.code.left)
    shade = int(np.percentile(ink[window(margin, layout.height)], 75)) if layout.edition > 1 else 0
    return shade if FAINT / _SOLID < shade < _DARK else 0


@lru_cache(maxsize=1024)
def _labels(slot: Slot, language: Language) -> list[Rect]:
    return [label_bounds(shape) for shape in slot_shapes(slot, language) if isinstance(shape, Label)]


def _printed(slot: Slot, language: Language) -> Iterator[Rect]:
    yield from _labels(slot, language)
    yield from (guide.grown(LINE_MARGIN) for guide in slot.guides)
    for left, bottom, width, height in slot.outlines:
        yield from (Rect(x, bottom, 0, height).grown(LINE_MARGIN) for x in (left, left + width))
        yield from (Rect(left, y, width, 0).grown(LINE_MARGIN) for y in (bottom, bottom + height))


def _darkest(ink: Array) -> int:
    """The darkness that a whole mark reaches."""
    return int(np.partition(ink, -round(_MARK), None)[-round(_MARK)])


def _extent(run: Entry) -> Rect:
    return bounds([cell.rect for cell in run])


def _area(ink: Array, level: int, smallest: float = _SPECK) -> int:
    """The number of pixels darker than `level`, in pieces larger than `smallest`."""
    dark = ink > level
    if np.count_nonzero(dark) <= smallest:
        return 0
    areas = cv2.connectedComponentsWithStats(dark.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return int(areas[areas > smallest].sum())
