"""The cells that each form of answer gets. They are built downwards and rightwards from (0, 0)."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.widgets import NumberGrid, NumberList, PickEach, PickMany, PickOne, Widget
from mlexam.frozen.sheet import Cell, Entry, Form, Rect, Role, bounds

CELL_WIDTH = 6.5
CELL_HEIGHT = 8.5
SIGN_WIDTH = 5.0
TICK_SIDE = 4.5
CAPTION_SIZE = 8
# A little above the mean width of a letter at the caption size; longer captions are set smaller.
LETTER_WIDTH = 1.7
_LONGEST_CAPTION = 70.0
_SHORTEST_CAPTION = 5.0
_NONE_CAPTION = 16.0
_GAPS: dict[tuple[Role, Role], float] = {
    ("sign", "whole"): 0.8,
    ("whole", "decimal"): 2.6,
    ("decimal", "power_sign"): 7.5,
    ("power_sign", "power"): 0.8,
}
# Most people write 0.00512 in full, and would round it if it did not fit.
_LEADING_ZEROS = 2
_ENTRY_GAP = 4.0
_ROW_GAP = 2.0
BRACKET_WIDTH = 3.0
HINT_WIDTH = 56.0
# The same in every exam, so that they say nothing of how many members a set has.
_NUMBERS_IN_A_SET = 6
_POINTS_IN_A_SET = 5
# A set that outgrows its cells is written in the box, which therefore needs more width than a correction.
_OVERFLOW_WIDTH = 30.0


@dataclass(frozen=True)
class Field:
    """A part that needs a place. `whole_digits` must not depend on any one student's key."""

    label: str
    widget: Widget
    precision: Precision
    whole_digits: int = 2


@dataclass(frozen=True)
class Block:
    """The cells of one answer, and the room that they take with their captions."""

    form: Form
    entries: tuple[Entry, ...] = ()
    columns: int = 1
    width: float = 0
    height: float = 0


def shape(field: Field, room: float) -> Block:
    """The cells for `field` within a width of `room`; none if they do not fit."""
    match widget := field.widget:
        case NumberGrid():
            return _grid("numbers", _number(field, widget), widget, room)
        case NumberList() if dimension := member_width(widget):
            return _members(field, dimension, room)
        case PickOne(options) | PickMany(options) if options:
            return _ticks(widget, room)
        case PickEach(options) if set(options) <= set("0123456789"):
            return _grid("digits", _row(["digit"]), widget, room, gap=1.5)
        case PickEach():
            return _tick_table(widget, room)
    return Block("free")


def member_width(widget: Widget) -> int | None:
    """For a set of numbers or points, how many numbers make one member."""
    return widget.width if isinstance(widget, NumberList) and not widget.ordered else None


def digit_row(count: int) -> Block:
    return Block("digits", (_row(["digit"] * count),), 1, count * CELL_WIDTH, CELL_HEIGHT)


def caption_width(option: str) -> float:
    return min(max(len(option) * LETTER_WIDTH + 1, _SHORTEST_CAPTION), _LONGEST_CAPTION) if option else _NONE_CAPTION


def moved(entry: Entry, right: float, up: float) -> Entry:
    return tuple(cell._replace(rect=cell.rect.moved(right, up)) for cell in entry)


def _number(field: Field, grid: NumberGrid) -> Entry:
    roles: list[Role] = ["sign"]
    roles.extend("whole" for _ in range(max(field.whole_digits, 1)))
    if not grid.whole:
        roles.extend("decimal" for _ in range(field.precision.digits))
        if field.precision.significant:
            if grid.size == 1:
                roles.extend("decimal" for _ in range(_LEADING_ZEROS))
            roles += ["power_sign", "power", "power"]
    return _row(roles)


def _row(roles: Sequence[Role]) -> Entry:
    cells: list[Cell] = []
    for role in roles:
        left = cells[-1].rect.right + _GAPS.get((cells[-1].role, role), 0) if cells else 0
        width = SIGN_WIDTH if role in ("sign", "power_sign") else CELL_WIDTH
        cells.append(Cell(role, Rect(left, -CELL_HEIGHT, width, CELL_HEIGHT)))
    return tuple(cells)


def _grid(form: Form, entry: Entry, box: Widget, room: float, gap: float = _ENTRY_GAP) -> Block:
    pitch = entry[-1].rect.right + gap
    across = min(box.columns, int((room + gap) // pitch))
    # A long vector may run on to further lines, but a matrix must keep its shape.
    if across < (box.columns if box.rows > 1 else 1):
        return Block("free")
    entries = tuple(
        moved(entry, index % across * pitch, -(index // across) * (CELL_HEIGHT + _ROW_GAP)) for index in range(box.size)
    )
    extent = bounds([cell.rect for cells in entries for cell in cells])
    return Block(form, entries, box.columns, extent.width, extent.height)


def _members(field: Field, dimension: int, room: float) -> Block:
    """Numbers run on from line to line, and a point has a line of its own, in brackets. Below them is "none"."""
    if dimension == 1:
        box, margin = NumberGrid((_NUMBERS_IN_A_SET,)), 0.0
        room -= _OVERFLOW_WIDTH
    else:
        box, margin = NumberGrid((_POINTS_IN_A_SET, dimension)), BRACKET_WIDTH
    grid = _grid("members", _number(field, box), box, room - 2 * margin)
    if not grid.entries:
        return grid
    height = grid.height + _ROW_GAP + 1 + TICK_SIDE
    none = Cell("tick", Rect(margin, -height, TICK_SIDE, TICK_SIDE))
    width = margin + TICK_SIDE + 1.5 + _NONE_CAPTION + HINT_WIDTH
    entries = (*(moved(entry, margin, 0) for entry in grid.entries), (none,))
    return Block("members", entries, dimension, max(grid.width + 2 * margin, width), height)


def _ticks(box: PickOne | PickMany, room: float) -> Block:
    """Each caption stands to the right of its tick box. A set gets one more, to tell the empty set from a blank."""
    cells, left, line, widest = [], 0.0, 0, 0.0
    for option in (*box.options, "") if isinstance(box, PickMany) else box.options:
        width = TICK_SIDE + 1.5 + caption_width(option)
        if left and left + width > room:
            left, line = 0, line + 1
        cells.append(Cell("tick", Rect(left, -TICK_SIDE - 2 - line * CELL_HEIGHT, TICK_SIDE, TICK_SIDE), option))
        widest = max(widest, left + width)
        left += width + 1.5
    return Block("many" if isinstance(box, PickMany) else "one", (tuple(cells),), 1, widest, (line + 1) * CELL_HEIGHT)


def _tick_table(box: PickEach, room: float) -> Block:
    """A numbered column of tick boxes for each entry, with the options down the left."""
    pitch, heading = TICK_SIDE + 2.5, 4.0
    left = max(map(caption_width, box.options)) + 1.5
    width = left + box.columns * pitch
    if width > room:
        return Block("free")
    entries = tuple(
        tuple(
            Cell("tick", Rect(left + column * pitch, -heading - TICK_SIDE - row * pitch, TICK_SIDE, TICK_SIDE), option)
            for row, option in enumerate(box.options)
        )
        for column in range(box.columns)
    )
    return Block("one", entries, box.columns, width, heading + (len(box.options) - 1) * pitch + TICK_SIDE)
