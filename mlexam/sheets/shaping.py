"""The cells that each form of answer gets. They are built downwards and rightwards from (0, 0)."""

from dataclasses import dataclass

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.widgets import NumberGrid, NumberList, PickEach, PickMany, PickOne, Widget
from mlexam.frozen.sheet import CELL_HEIGHT, CELL_WIDTH, Cell, Entry, Form, Rect, Role, bounds

TICK_SIDE = 4.5
CAPTION_SIZE = 8
# A little above the mean width of a letter at the caption size; longer captions are set smaller.
LETTER_WIDTH = 1.7
_LONGEST_CAPTION = 70.0
_SHORTEST_CAPTION = 5.0
_NONE_CAPTION = 16.0
_TICK_PITCH = 8.5
# Most people write 0.00512 in full, and would round it if it did not fit.
_LEADING_ZEROS = 2
_ENTRY_GAP = 2.5
ROW_GAP = 2.0
BRACKET_WIDTH = 3.0
# The same in every exam, so that they say nothing of how many members a set has.
_NUMBERS_IN_A_SET = 6
_POINTS_IN_A_SET = 5


@dataclass(frozen=True)
class Field:
    """A part that needs a place. The sizes must not depend on any one student's key.

    A number has room for `whole_digits` before its point, and one more cell if it may be `signed`. `work` is the
    height of working space that would suit the part.
    """

    label: str
    widget: Widget
    precision: Precision
    whole_digits: int = 2
    signed: bool = True
    member_cells: int = 5
    work: float = 0


@dataclass(frozen=True)
class Block:
    """The cells of one answer, and the room that they take with their captions."""

    form: Form
    entries: tuple[Entry, ...] = ()
    columns: int = 1
    width: float = 0
    height: float = 0

    @property
    def last_line_end(self) -> tuple[float, float]:
        """The top left corner of the room after the last cell and its caption."""
        cells = [cell for entry in self.entries for cell in entry]
        role, last, option = cells[-1]
        caption = 1.5 + caption_width(option) if role == "tick" else 0
        return last.right + caption, min(
            (c.rect.bottom - ROW_GAP for c in cells if c.rect.bottom > last.top), default=0
        )


def shape(field: Field, room: float) -> Block:
    """The cells for `field` within a width of `room`; none if they do not fit."""
    match widget := field.widget:
        case NumberGrid():
            return _grid("numbers", _number(_cells(field, widget)), widget, room)
        case NumberList() if dimension := member_width(widget):
            return _members(field, dimension, room)
        case PickOne(options) | PickMany(options) if options:
            return _ticks(widget, room)
        case PickEach(options) if set(options) <= set("0123456789"):
            return _grid("digits", _row("digit", 1), widget, room, gap=2)
        case PickEach():
            return _tick_table(widget, room)
    return Block("free")


def member_width(widget: Widget) -> int | None:
    """For a set of numbers or points, how many numbers make one member."""
    return widget.width if isinstance(widget, NumberList) and not widget.ordered else None


def digit_row(count: int) -> Block:
    return Block("digits", (_row("digit", count),), 1, count * CELL_WIDTH, CELL_HEIGHT)


def caption_width(option: str) -> float:
    return min(max(len(option) * LETTER_WIDTH + 1, _SHORTEST_CAPTION), _LONGEST_CAPTION) if option else _NONE_CAPTION


def moved(entry: Entry, right: float, up: float) -> Entry:
    return tuple(cell._replace(rect=cell.rect.moved(right, up)) for cell in entry)


def _cells(field: Field, grid: NumberGrid) -> int:
    decimals = 1 + field.precision.digits + _LEADING_ZEROS * field.precision.significant
    if grid.whole or field.precision.whole:
        # Only counts are whole even when they are wrong.
        decimals = 0 if grid.whole else 1
    return field.signed + max(field.whole_digits, 1) + decimals


def _number(cells: int) -> Entry:
    return (Cell("number", Rect(0, -CELL_HEIGHT, cells * CELL_WIDTH, CELL_HEIGHT)),)


def _row(role: Role, count: int) -> Entry:
    return tuple(Cell(role, Rect(at * CELL_WIDTH, -CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT)) for at in range(count))


def _grid(form: Form, entry: Entry, box: Widget, room: float, gap: float = _ENTRY_GAP) -> Block:
    pitch = entry[-1].rect.right + gap
    across = min(box.columns, int((room + gap + 0.01) // pitch))
    # A long vector may run on to further lines, but a matrix must keep its shape.
    if across < (box.columns if box.rows > 1 else 1):
        return Block("free")
    entries = tuple(
        moved(entry, index % across * pitch, -(index // across) * (CELL_HEIGHT + ROW_GAP)) for index in range(box.size)
    )
    extent = bounds([cell.rect for cells in entries for cell in cells])
    return Block(form, entries, box.columns, extent.width, extent.height)


def _members(field: Field, dimension: int, room: float) -> Block:
    """The members run on from line to line, each point in brackets. The last place is for "none"."""
    count, margin = (_NUMBERS_IN_A_SET, 0.0) if dimension == 1 else (_POINTS_IN_A_SET, BRACKET_WIDTH)
    member = _grid("members", _number(field.member_cells), NumberGrid((dimension,)), room - 2 * margin)
    if not member.entries or member.height > CELL_HEIGHT:
        return Block("free")
    pitch = member.width + 2 * margin + _ENTRY_GAP
    across = int((room + _ENTRY_GAP) // pitch)
    places = [(at % across * pitch + margin, -(at // across) * (CELL_HEIGHT + ROW_GAP)) for at in range(count + 1)]
    entries = [moved(entry, *place) for place in places[:-1] for entry in member.entries]
    none = Cell("tick", Rect(1, -(CELL_HEIGHT + TICK_SIDE) / 2, TICK_SIDE, TICK_SIDE).moved(*places[-1]))
    extent = bounds([none.rect, *(entry[0].rect for entry in entries)])
    width = max(extent.right + margin, none.rect.right + 1.5 + _NONE_CAPTION)
    return Block("members", (*entries, (none,)), dimension, width, -extent.bottom)


def _ticks(box: PickOne | PickMany, room: float) -> Block:
    """Each caption stands to the right of its tick box. A set gets one more, to tell the empty set from a blank."""
    cells: list[Cell] = []
    left, line, widest = 1.0, 0, 0.0
    for option in (*box.options, "") if isinstance(box, PickMany) else box.options:
        width = TICK_SIDE + 1.5 + caption_width(option)
        if cells and left + width > room + 0.01:
            left, line = 1, line + 1
        cells.append(Cell("tick", Rect(left, -TICK_SIDE - 2 - line * _TICK_PITCH, TICK_SIDE, TICK_SIDE), option))
        widest = max(widest, left + width)
        left += width + 1.5
    if widest > room + 0.01:
        return Block("free")
    return Block("many" if isinstance(box, PickMany) else "one", (tuple(cells),), 1, widest, (line + 1) * _TICK_PITCH)


def _tick_table(box: PickEach, room: float) -> Block:
    """A numbered column of tick boxes for each entry, with the options down the left."""
    pitch, heading = TICK_SIDE + 2.5, 4.0
    left = max(map(caption_width, box.options)) + 1.5
    width = left + box.columns * pitch
    if width > room + 0.01:
        return Block("free")
    entries = tuple(
        tuple(
            Cell("tick", Rect(left + column * pitch, -heading - TICK_SIDE - row * pitch, TICK_SIDE, TICK_SIDE), option)
            for row, option in enumerate(box.options)
        )
        for column in range(box.columns)
    )
    return Block("one", entries, box.columns, width, heading + (len(box.options) - 1) * pitch + TICK_SIDE)
