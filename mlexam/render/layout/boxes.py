"""The places to write answers in, as figures."""

from functools import lru_cache

from mlexam.core.figure import Figure, Label, Polygon, Polyline, Shape
from mlexam.core.kinds.widgets import Canvas, NumberGrid, PickEach, PickMany, PickOne, Widget
from mlexam.core.numerals import with_minus_sign
from mlexam.render.characters import text_width
from mlexam.render.layout.elements import POINT

BOX_WIDTH = 44
_HEIGHT = 9
_NUMBER_CELL = 22
_LABEL_CELL = 11
_LINE = 8
_TICK = 4
_POINTS = 10


@lru_cache(maxsize=512)
def box_figures(widget: Widget, room: float) -> tuple[Figure, ...]:
    """`widget` at most `room` wide. A tall one comes in strips, so that it can go on over the page."""
    match widget:
        case NumberGrid():
            return _grid(widget, _NUMBER_CELL, room)
        case PickEach(options):
            return _grid(widget, max(_LABEL_CELL, *(text_width(each) * 2 * _POINTS * POINT for each in options)), room)
        case PickOne(options) | PickMany(options):
            return _ticks(options, room)
        case Canvas():
            return ()
    return _ruled(max(1, widget.lines), room)


def _grid(widget: Widget, narrowest: float, room: float) -> tuple[Figure, ...]:
    cell = min(room, max(BOX_WIDTH / widget.columns, narrowest))
    # A list may go on in another row, but a matrix must keep its shape.
    across = widget.columns if widget.rows > 1 else min(widget.columns, int(room / cell))
    cell = min(cell, room / across)
    total, per_strip = widget.size, across * 8
    return tuple(_cells(min(per_strip, total - done), across, cell) for done in range(0, total, per_strip))


def _rectangle(x: float, y: float, width: float, height: float) -> Polygon:
    return Polygon(((x, y), (x + width, y), (x + width, y + height), (x, y + height)))


def _cells(count: int, across: int, width: float) -> Figure:
    height = _HEIGHT * -(-count // across)
    shapes = (
        _rectangle(index % across * width, height - (index // across + 1) * _HEIGHT, width, _HEIGHT)
        for index in range(count)
    )
    return Figure(across * width, height, tuple(shapes), "")


def _ruled(lines: int, width: float) -> tuple[Figure, ...]:
    return (Figure(width, _LINE, (Polyline(((0, 0), (width, 0)), "grey", 0.15),), ""),) * lines


def _ticks(options: tuple[str, ...], room: float) -> tuple[Figure, ...]:
    rows: list[list[Shape]] = [[]]
    ends = [0.0]
    for option in map(with_minus_sign, options):
        size = min(_POINTS, (room - _TICK - 2) / POINT / max(1, text_width(option)))
        width = _TICK + 1.5 + text_width(option) * size * POINT
        x = ends[-1] + 5 if rows[-1] else 0
        if x and x + width > room:
            rows.append([])
            ends.append(x := 0)
        rows[-1] += _rectangle(x, 1.5, _TICK, _TICK), Label((x + _TICK + 1.5, 1.5 + _TICK / 2), option, "start", size)
        ends[-1] = x + width
    width = max(BOX_WIDTH, *ends)
    return tuple(Figure(width, _TICK + 3, tuple(row), "") for row in rows)
