"""Turns the layers of a plot into shapes inside its frame."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from mlexam.core.drawing.axes import Axis
from mlexam.core.drawing.geometry import Box, Path, to_float, to_positions, towards
from mlexam.core.drawing.layers import Area, Arrow, Bars, Curve, Disc, Dots, Layer, Rings, Segments, Straight
from mlexam.core.drawing.legend import LINE_MARKER_RADIUS, LINE_WIDTH
from mlexam.core.drawing.marks import DOT_RADIUS, EMPHASIS_RADIUS, UNIT_CIRCLE, arrow, marker, series_colour
from mlexam.core.drawing.placement import Placer
from mlexam.core.drawing.text import Text
from mlexam.core.figure import Circle, Colour, Polygon, Polyline, Position, Shape

_RING_RADIUS = 1.9
_SIDE_ARROW = 6
_BACK_TO_FRONT = (Area, Bars, Disc, Segments, Straight, Curve, Arrow, Dots, Rings)


def data_points(layer: Layer) -> Path:
    """The points that the axes must cover, which are also those that `Painter` draws from."""
    match layer:
        case Straight():
            return ()
        case Disc():
            (x, y), radius = map(to_float, layer.centre), to_float(layer.radius)
            return tuple((x + radius * dx, y + radius * dy) for dx, dy in UNIT_CIRCLE)
        case Segments(pairs):
            return to_positions(point for pair in pairs for point in pair)
        case Arrow(start, end):
            return to_positions((start, end))
        case Bars(edges, heights):
            bars = zip(pairwise(edges), heights, strict=True)
            return to_positions(corner for (left, right), height in bars for corner in ((left, 0), (right, height)))
    return to_positions(layer.points)


def depth(layer: Layer) -> tuple[int, bool]:
    """A sort key. Large markers go behind small ones, so that a centroid never hides the point it sits on."""
    return _BACK_TO_FRONT.index(type(layer)), isinstance(layer, Dots) and not layer.emphasis


class Painter:
    """Collects `fills`, which go under the grid, and `shapes`, which go over it."""

    def __init__(self, x: Axis, y: Axis, marked_lines: bool) -> None:
        self.fills: list[Shape] = []
        self.shapes: list[Shape] = []
        self._x, self._y, self._marked_lines = x, y, marked_lines
        # The slack keeps a point that lies on the frame from being rounded out of it.
        self._frame = Box(x.start, y.start, x.start + x.length, y.start + y.length).grown(1e-6)
        self._placer = Placer(self._frame)
        self._names: list[tuple[Text, Position]] = []
        self._clearances: dict[Position, float] = {}

    def paint(self, layer: Layer, data: Path) -> None:
        points = self._on_page(data)
        match layer:
            case Dots():
                self._dots(layer, points)
            case Rings():
                for point in filter(self._frame.holds, points):
                    self._mark(Circle(point, _RING_RADIUS), point, _RING_RADIUS)
            case Curve():
                self._series_line(layer, points)
            case Straight():
                self._series_line(layer, ends := self._straight(layer))
                if layer.ahead and ends and (visible := self._frame.clip_segment(*ends)):
                    self._side(layer, *visible)
            case Segments():
                for pair in zip(points[::2], points[1::2], strict=True):
                    self._line(pair, "grey", 0.25, layer.dashed)
            case Arrow():
                self._arrow(layer.label, *points)
            case Disc():
                self._line(points, "grey", 0.25, dashed=True)
            case Area():
                if len(corners := self._frame.clip_polygon(points)) > 2:
                    self.fills.append(Polygon(corners, "pale", None))
            case Bars():
                for foot, head in zip(points[::2], points[1::2], strict=True):
                    if foot[1] != head[1] and (corners := self._frame.clip_polygon(Box(*foot, *head).corners)):
                        self.shapes.append(Polygon(corners, "pale", "blue"))

    def labels(self) -> list[Shape]:
        """To be called last, when everything that the labels must avoid is known."""
        if self._names:
            self._placer.taken += [Box.around(at, 2 * reach, 2 * reach) for at, reach in self._clearances.items()]
        return [shape for text, at in self._names for shape in self._placer.place(text, at, self._clearances[at])]

    def _on_page(self, points: Sequence[Position]) -> Path:
        x, y, across, up = self._x, self._y, self._x.scale, self._y.scale
        return tuple([(x.start + (a - x.low) * across, y.start + (b - y.low) * up) for a, b in points])

    def _mark(self, shape: Shape, at: Position, clearance: float) -> None:
        self.shapes.append(shape)
        self._clearances[at] = max(clearance, self._clearances.get(at, 0))

    def _dots(self, dots: Dots, points: Path) -> None:
        radius = EMPHASIS_RADIUS if dots.emphasis else DOT_RADIUS
        for point in filter(self._frame.holds, points):
            self._mark(marker(point, dots.series, radius, dots.emphasis), point, 1.15 * radius)
        if dots.labels:
            named = zip(dots.labels, points, strict=True)
            self._names += [(text, point) for text, point in named if text and self._frame.holds(point)]

    def _line(self, points: Path, colour: Colour, width: float, dashed: bool) -> list[Path]:
        stretches = self._frame.clip_path(points)
        for stretch in stretches:
            self.shapes.append(Polyline(stretch, colour, width, dashed))
            self._placer.lines += pairwise(stretch)
        return stretches

    def _series_line(self, line: Curve | Straight, points: Path) -> None:
        stretches = self._line(points, series_colour(line.series), 0.3 if line.dashed else LINE_WIDTH, line.dashed)
        if self._marked_lines and line.name:
            for stretch in stretches:
                for point in _spaced(stretch, first=5 + 4 * (line.series % 4), apart=16):
                    self._mark(marker(point, line.series, LINE_MARKER_RADIUS, hollow=True), point, LINE_MARKER_RADIUS)

    def _straight(self, line: Straight) -> Path:
        """Two points of the line, beyond opposite sides of the frame or on them."""
        (a, b), offset, x, y = map(to_float, line.normal), to_float(line.offset), self._x, self._y
        if not (a or b):
            return ()
        if abs(b) * x.scale >= abs(a) * y.scale:
            return self._on_page([(end, -(offset + a * end) / b) for end in (x.low, x.high)])
        return self._on_page([(-(offset + b * end) / a, end) for end in (y.low, y.high)])

    def _side(self, line: Straight, first: Position, last: Position) -> None:
        foot, (a, b) = towards(last, first, math.dist(first, last) / 4), map(to_float, line.normal)
        beyond = foot[0] + a / self._x.scale, foot[1] + b / self._y.scale
        self._arrow(line.ahead, foot, towards(foot, beyond, _SIDE_ARROW))

    def _arrow(self, label: Text, start: Position, end: Position) -> None:
        if not (shaft := self._frame.clip_segment(start, end)):
            return
        self.shapes += arrow(shaft, 0.35)
        self._placer.lines.append(shaft)
        self._clearances.setdefault(shaft[1], 0.6)
        if label:
            self._names.append((label, shaft[1]))


def _spaced(path: Path, first: float, apart: float) -> list[Position]:
    """Points at even distances along a path."""
    points, wanted = [], first
    segments = list(pairwise(path))
    for (start, end), reached in zip(segments, accumulate(math.dist(*pair) for pair in segments), strict=True):
        while wanted <= reached:
            points.append(towards(end, start, reached - wanted))
            wanted += apart
    return points
