"""Markers and arrows, and the figure that just holds some shapes."""

import math
from collections.abc import Iterable, Sequence

from mlexam.core.drawing.geometry import Box, Path, towards
from mlexam.core.drawing.text import label_box
from mlexam.core.figure import Circle, Colour, Figure, Label, Polygon, Polyline, Position, Shape

MAX_WIDTH = 160
_MAX_HEIGHT = 220
MARGIN = 0.5
DOT_RADIUS = 0.9
EMPHASIS_RADIUS = 1.8
MARKER_REACH = 1.35
"""How far the corner of a marker can be from its centre, in radii."""

UNIT_CIRCLE: Path = tuple((math.cos(step * math.tau / 48), math.sin(step * math.tau / 48)) for step in range(49))
_QUARTER_TURNS = [UNIT_CIRCLE[start : start + 13 : 2] for start in (24, 36, 0, 12)]
_COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "black", "grey")
# Circle, square, triangle, diamond and inverted triangle, which look about equally large.
_OUTLINES: tuple[Path, ...] = (
    (),
    ((-0.88, -0.88), (0.88, -0.88), (0.88, 0.88), (-0.88, 0.88)),
    ((-1.15, -0.7), (1.15, -0.7), (0, 1.3)),
    ((-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)),
    ((-1.15, 0.7), (1.15, 0.7), (0, -1.3)),
)


def series_colour(series: int) -> Colour:
    return _COLOURS[series % len(_COLOURS)]


def marker(at: Position, series: int, radius: float = DOT_RADIUS, hollow: bool = False) -> Shape:
    colour = series_colour(series)
    fill: Colour = "white" if hollow else colour
    width = 0.22 * radius if hollow else 0.15
    if corners := _OUTLINES[series % len(_OUTLINES)]:
        x, y = at
        return Polygon(tuple([(x + radius * dx, y + radius * dy) for dx, dy in corners]), fill, colour, width)
    return Circle(at, radius, fill, colour, width)


def arrow(path: Path, width: float = 0.25) -> list[Shape]:
    """A line with a head at its last point. One of no length draws nothing."""
    before, tip = path[-2:]
    length = math.dist(before, tip)
    if not length:
        return []
    x, y = base = towards(tip, before, min(1.2 + 2.4 * width, length))
    across, up = 0.36 * (y - tip[1]), 0.36 * (tip[0] - x)
    head = Polygon((tip, (x + across, y + up), (x - across, y - up)), "black", None)
    return [Polyline((*path[:-1], base), width=width), head]


def rounded(box: Box, radius: float, fill: Colour, outline: Colour = "black") -> Polygon:
    """A box with round corners."""
    inner = box.grown(-radius).corners
    turns = _QUARTER_TURNS if radius > 2 else [quarter[::2] for quarter in _QUARTER_TURNS]
    points = [(x + radius * dx, y + radius * dy) for (x, y), turn in zip(inner, turns, strict=True) for dx, dy in turn]
    return Polygon(tuple(points), fill, outline)


def oval(centre: Position, width: float, height: float, fill: Colour) -> Shape:
    """A circle, stretched sideways to `width`."""
    if width <= height:
        return Circle(centre, height / 2, fill)
    return rounded(Box.around(centre, width, height), height / 2, fill)


def bounds(shapes: Iterable[Shape]) -> Box:
    points: list[Position] = []
    for shape in shapes:
        if isinstance(shape, (Polyline, Polygon)):
            points += shape.points
        else:
            box = label_box(shape) if isinstance(shape, Label) else Box.around(shape.centre, 0, 0).grown(shape.radius)
            points += box[:2], box[2:]
    xs, ys = zip(*points or [(0, 0)], strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def fitted(shapes: Sequence[Shape], description: str, max_height: float = _MAX_HEIGHT) -> Figure:
    """The figure that just holds `shapes`, wherever they lie, scaled down if it would not fit a page."""
    box = bounds(shapes).grown(MARGIN)
    scale = min(1, MAX_WIDTH / box.width, max_height / box.height)
    moved = tuple([_moved(shape, box.left, box.bottom, scale) for shape in shapes])
    return Figure(min(box.width * scale, MAX_WIDTH), box.height * scale, moved, description)


def placed(figure: Figure, left: float, bottom: float, scale: float) -> list[Shape]:
    """The shapes of `figure`, for a larger figure in which its corner is at (`left`, `bottom`)."""
    return [_moved(shape, -left / scale, -bottom / scale, scale) for shape in figure.shapes]


def _moved(shape: Shape, left: float, bottom: float, scale: float) -> Shape:
    # The constructors are quicker than `dataclasses.replace`.
    if isinstance(shape, Label):
        at = (shape.at[0] - left) * scale, (shape.at[1] - bottom) * scale
        style = shape.colour, shape.subscript, shape.italic, shape.bold, shape.upward
        return Label(at, shape.text, shape.anchor, shape.size * scale, *style)
    if isinstance(shape, Circle):
        centre = (shape.centre[0] - left) * scale, (shape.centre[1] - bottom) * scale
        return Circle(centre, shape.radius * scale, shape.fill, shape.outline, shape.width)
    points = tuple([((x - left) * scale, (y - bottom) * scale) for x, y in shape.points])
    if isinstance(shape, Polygon):
        return Polygon(points, shape.fill, shape.outline, shape.width)
    return Polyline(points, shape.colour, shape.width, shape.dashed)
