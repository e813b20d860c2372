"""Puts the answers on pages in their order, two to a line where they fit."""

from collections.abc import Sequence

from mlexam.errors import MlexamError
from mlexam.frozen.model import digest
from mlexam.frozen.sheet import MARGIN, MARK_SIDE, PAGE_SIZES, PageSize, Rect, SheetLayout, Slot
from mlexam.sheets.shaping import CELL_HEIGHT, Block, Field, digit_row, moved, shape

MAX_ID_CELLS = 16
LABEL_WIDTH = 9.0
ID_LABEL_WIDTH = 22.0
PADDING = 1.6
_HEADER_HEIGHT = 36.0
_BOX_GAP = 3.0
_NARROWEST_BOX = 17.0
_WRITING_LINE = 9.0


def lay_out(fields: Sequence[Field], paper_size: PageSize = "a4", id_cells: int = 0) -> SheetLayout:
    """`id_cells` is the number of digits in a student's id, for numbered papers; 0 leaves those cells out."""
    if id_cells > MAX_ID_CELLS:
        raise MlexamError(f"An answer sheet has room for {MAX_ID_CELLS} digits of a student's id, not {id_cells}.")
    width, height = PAGE_SIZES[paper_size]
    line_width = width - 2 * MARGIN
    ceiling, floor = height - MARGIN - _HEADER_HEIGHT, MARGIN + MARK_SIDE + 2
    page, left, top, bottom = 1, MARGIN, ceiling, ceiling

    student = None
    if id_cells:
        student = _slot("", digit_row(id_cells), line_width, CELL_HEIGHT, ID_LABEL_WIDTH)
        student = _placed(student, page, left, top)
        top = bottom = student.frame.bottom - 2

    slots = []
    for field in fields:
        slot = _fitted(field, line_width, ceiling - floor)
        if left + slot.frame.width > MARGIN + line_width + 0.01:
            left, top = MARGIN, bottom
        if top - slot.frame.height < floor:
            page, left, top, bottom = page + 1, MARGIN, ceiling, ceiling
        slots.append(_placed(slot, page, left, top))
        left, bottom = left + slot.frame.width, min(bottom, top - slot.frame.height)

    layout = SheetLayout(width=width, height=height, pages=page, slots=tuple(slots), student=student, fingerprint="")
    return layout.model_copy(update={"fingerprint": digest(layout.model_dump_json(), 12)})


def _fitted(field: Field, line_width: float, tallest: float) -> Slot:
    """The field in half a line if it fits there without wrapping more than it must, else in a whole line."""
    beside = LABEL_WIDTH + _BOX_GAP + _NARROWEST_BOX + PADDING
    block = shape(field, line_width - beside)
    if not block.entries:
        block = shape(field, line_width - LABEL_WIDTH - PADDING)
    if block.entries:
        width = line_width / 2 if block.width <= line_width / 2 - beside else line_width
        slot = _slot(field.label, block, width, block.height)
        if slot.frame.height <= tallest:
            return slot
    lines = field.widget.lines
    return _slot(field.label, Block("free"), line_width, min(lines * _WRITING_LINE + 2, tallest - 2 * PADDING - 0.01))


def _slot(label: str, block: Block, width: float, box_height: float, label_width: float = LABEL_WIDTH) -> Slot:
    """The slot with its top left corner at (0, 0). The box for writing takes the rest of the line, or the next."""
    left, top = label_width + (block.width + _BOX_GAP if block.entries else 0), -PADDING
    if width - PADDING - left < _NARROWEST_BOX - 0.01:
        left, top, box_height = label_width, top - block.height - _BOX_GAP, _WRITING_LINE + 2
    box = Rect(left, top - box_height, width - PADDING - left, box_height)
    return Slot(
        label=label,
        page=0,
        form=block.form,
        columns=block.columns,
        entries=tuple(moved(entry, label_width, -PADDING) for entry in block.entries),
        box=box,
        frame=Rect(0, box.bottom - PADDING, width, PADDING - box.bottom),
    )


def _placed(slot: Slot, page: int, left: float, top: float) -> Slot:
    entries = tuple(moved(entry, left, top) for entry in slot.entries)
    box, frame = slot.box.moved(left, top), slot.frame.moved(left, top)
    return slot.model_copy(update={"page": page, "entries": entries, "box": box, "frame": frame})
