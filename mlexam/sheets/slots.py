"""The whole place for one answer: its cells and its box. It is built downwards and rightwards from (0, 0)."""

from functools import lru_cache

from mlexam.core.kinds.widgets import Phrase
from mlexam.frozen.sheet import Rect, Slot
from mlexam.sheets.shaping import Block, Field, digit_row, moved, shape

LABEL_WIDTH = 9.0
ID_LABEL_WIDTH = 22.0
PADDING = 1.5
CANVAS_MARGIN = 2.0
_BOX_GAP = 2.5
_NARROWEST_BOX = 15.0
_WIDEST_BOX = 35.0
_WRITING_LINE = 9.0
_PHRASE_WIDTH = 80.0


@lru_cache(maxsize=2048)
def answer_slot(field: Field, room: float, tallest: float, zoom: float = 1, labelled: bool = False) -> Slot:
    """`room` wide at most. Cells that do not fit give way to a box to write in."""
    left, width, tallest = LABEL_WIDTH if labelled else PADDING, room / zoom, tallest / zoom - 2 * PADDING
    bare = width - left - PADDING
    blocks = shape(field, bare - _BOX_GAP - _NARROWEST_BOX), shape(field, bare)
    # A correction box is not worth a further line of cells.
    block = min((each for each in blocks if each.entries), key=lambda each: each.height, default=None)
    if block and block.height <= tallest:
        return _zoomed(_with_box(field.label, block, left, width), zoom, labelled)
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
    slot = _with_box("", block, ID_LABEL_WIDTH, room / zoom if with_name else least, widest=room)
    return _zoomed(slot, zoom, True)


def _with_box(label: str, block: Block, left: float, width: float, widest: float = _WIDEST_BOX) -> Slot:
    start = left + block.width + _BOX_GAP
    box_width = min(width - PADDING - start, widest)
    box = Rect(start, -PADDING - block.height, box_width, block.height) if box_width > _NARROWEST_BOX - 0.01 else None
    frame = Rect(0, -block.height - 2 * PADDING, width, block.height + 2 * PADDING)
    entries = tuple(moved(entry, left, -PADDING) for entry in block.entries)
    return Slot(label=label, page=0, form=block.form, columns=block.columns, entries=entries, box=box, frame=frame)


def _free(label: str, left: float, width: float, height: float, lines: int) -> Slot:
    box = Rect(left, -PADDING - height, width, height)
    frame = Rect(0, box.bottom - PADDING, box.right + PADDING, height + 2 * PADDING)
    return Slot(label=label, page=0, form="free", columns=1, entries=(), box=box, frame=frame, lines=lines)


def _zoomed(slot: Slot, zoom: float, labelled: bool) -> Slot:
    return slot.mapped(lambda rect: rect.scaled(zoom), zoom=round(zoom, 3), labelled=labelled)
