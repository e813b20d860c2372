"""The whole place for one answer: its cells and its box. It is built downwards and rightwards from (0, 0)."""

from functools import lru_cache

from mlexam.core.kinds.widgets import Phrase
from mlexam.frozen.sheet import Rect, Slot
from mlexam.sheets.shaping import ROW_GAP, Block, Field, digit_row, moved, shape

LABEL_WIDTH = 9.0
ID_LABEL_WIDTH = 22.0
PADDING = 1.5
CANVAS_MARGIN = 2.0
_BOX_GAP = 2.5
_NARROWEST_BOX = 15.0
_WIDEST_BOX = 35.0
_LOWEST_BOX = 7.0
_WRITING_LINE = 9.0
_PHRASE_WIDTH = 80.0


@lru_cache(maxsize=2048)
def answer_slot(field: Field, room: float, tallest: float, zoom: float = 1, labelled: bool = False) -> Slot:
    """`room` wide at most. Cells that do not fit give way to a box to write in."""
    left, width, tallest = LABEL_WIDTH if labelled else PADDING, room / zoom, tallest / zoom - 2 * PADDING
    bare = width - left - PADDING
    blocks = shape(field, bare - _BOX_GAP - _NARROWEST_BOX), shape(field, bare)
    # A correction box beside the cells is not worth a further line of them.
    block = min((each for each in blocks if each.entries), key=lambda each: each.height, default=None)
    if block:
        box = _beside(block, bare) or _under(block, bare)
        if -box.bottom <= tallest:
            return _zoomed(_with_cells(field.label, block, box, left, width), zoom, labelled)
    lines = min(max(field.widget.lines, 1), int((tallest - 2) // _WRITING_LINE))
    box_width = min(bare, _PHRASE_WIDTH) if isinstance(field.widget, Phrase) else bare
    return _zoomed(_free(field.label, left, box_width, lines * _WRITING_LINE + 2, lines), zoom, labelled)


def least_width(field: Field, zoom: float, stack: bool = False) -> float | None:
    """The width of a slot with its cells in their natural shape, or with a list in a `stack`. None without cells."""
    block = shape(field, 10_000)
    if stack and block.form == "numbers" and field.widget.rows == 1:
        return (block.entries[0][0].rect.width + 2 * PADDING) * zoom
    return (block.width + 2 * PADDING) * zoom if block.entries else None


def box_room(zoom: float) -> float:
    """What a correction box adds to the width."""
    return (_BOX_GAP + _NARROWEST_BOX) * zoom


def canvas_slot(label: str, width: float, height: float, labelled: bool) -> Slot:
    left = LABEL_WIDTH if labelled else PADDING
    return _zoomed(_free(label, left, width + 2 * CANVAS_MARGIN, height + 2 * CANVAS_MARGIN, 1), 1, labelled)


def student_slot(digits: int, room: float, zoom: float, with_name: bool) -> Slot:
    block = digit_row(digits)
    least = ID_LABEL_WIDTH + block.width + PADDING
    zoom = min(zoom, room / least)
    width = room / zoom if with_name else least
    box = _beside(block, width - ID_LABEL_WIDTH - PADDING, widest=room)
    return _zoomed(_with_cells("", block, box, ID_LABEL_WIDTH, width), zoom, True)


def _beside(block: Block, room: float, widest: float = _WIDEST_BOX) -> Rect | None:
    """A box to the right of the cells, or else in what their last line leaves free."""
    for start, top in ((block.width, 0), block.last_line_end):
        width = min(room - start - _BOX_GAP, widest)
        if width > _NARROWEST_BOX - 0.01 and top + block.height >= _LOWEST_BOX:
            return Rect(start + _BOX_GAP, -block.height, width, top + block.height)
    return None


def _under(block: Block, room: float) -> Rect:
    return Rect(0, -block.height - ROW_GAP - _LOWEST_BOX, min(max(block.width, _WIDEST_BOX), room), _LOWEST_BOX)


def _with_cells(label: str, block: Block, box: Rect | None, left: float, width: float) -> Slot:
    height = (-box.bottom if box else block.height) + 2 * PADDING
    entries = tuple(moved(entry, left, -PADDING) for entry in block.entries)
    box, frame = box and box.moved(left, -PADDING), Rect(0, -height, width, height)
    return Slot(label=label, page=0, form=block.form, columns=block.columns, entries=entries, box=box, frame=frame)


def _free(label: str, left: float, width: float, height: float, lines: int) -> Slot:
    box = Rect(left, -PADDING - height, width, height)
    frame = Rect(0, box.bottom - PADDING, box.right + PADDING, height + 2 * PADDING)
    return Slot(label=label, page=0, form="free", columns=1, entries=(), box=box, frame=frame, lines=lines)


def _zoomed(slot: Slot, zoom: float, labelled: bool) -> Slot:
    return slot.mapped(lambda rect: rect.scaled(zoom), zoom=round(zoom, 3), labelled=labelled)
