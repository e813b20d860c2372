"""Where everything stands on the answer sheets. Lengths are millimetres, from the bottom left corner of the page."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, ConfigDict

PageSize: TypeAlias = Literal["a4", "letter"]
PAGE_SIZES: dict[PageSize, tuple[float, float]] = {"a4": (210, 297), "letter": (215.9, 279.4)}
MARGIN = 11.0
MARK_SIDE = 9.0
CODE_SIDE = 20.0
CELL_WIDTH, CELL_HEIGHT = 7.5, 12.0

Role: TypeAlias = Literal["number", "digit", "tick", "sign", "whole", "decimal", "power_sign", "power"]
"""A `number` is written whole. Format 1 gave each of its characters a cell, with the roles from `sign` on."""
Form: TypeAlias = Literal["numbers", "members", "digits", "one", "many", "free"]


class Rect(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.bottom + self.height / 2

    @property
    def corners(self) -> tuple[tuple[float, float], ...]:
        """Clockwise from the top left."""
        return (self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)

    def moved(self, right: float, up: float) -> "Rect":
        return Rect(*(round(length, 2) for length in (self.left + right, self.bottom + up, self.width, self.height)))

    def grown(self, margin: float) -> "Rect":
        return Rect(self.left - margin, self.bottom - margin, self.width + 2 * margin, self.height + 2 * margin)


def bounds(rects: Sequence[Rect]) -> Rect:
    left, bottom = min(rect.left for rect in rects), min(rect.bottom for rect in rects)
    return Rect(left, bottom, max(rect.right for rect in rects) - left, max(rect.top for rect in rects) - bottom)


class Cell(NamedTuple):
    """The place for one number, digit or tick. A tick stands for `option`, or for the empty set if that is empty."""

    role: Role
    rect: Rect
    option: str = ""

    @property
    def spaces(self) -> list[Rect]:
        """The faint cells that a number is divided into, one for each character."""
        left, bottom, width, height = self.rect
        count = round(width / height * CELL_HEIGHT / CELL_WIDTH) if self.role == "number" else 1
        return [Rect(left + index * width / count, bottom, width / count, height) for index in range(count)]


Entry: TypeAlias = tuple[Cell, ...]
"""The cells of one number or label, or the ticks of one choice or set."""


class Slot(BaseModel):
    """The place for one answer: its entries row by row, `columns` to a row of the answer, and a box for free writing.

    The box takes corrections or, where there are no entries, the answer itself, on `lines` faint lines. `frame` holds
    all of it, and no other print. `working` is the question's working space on this page. Large print has a `zoom`.
    In a set of `members` each row is one number or point, and a last entry is the tick for "none".
    """

    model_config = ConfigDict(frozen=True)

    label: str
    page: int
    form: Form
    columns: int
    entries: tuple[Entry, ...]
    box: Rect
    frame: Rect
    lines: int = 1
    working: Rect | None = None
    zoom: float = 1

    @property
    def cells(self) -> list[Cell]:
        return [cell for entry in self.entries for cell in entry]

    @property
    def outlines(self) -> list[Rect]:
        return [self.box, *(cell.rect for cell in self.cells)]

    @property
    def guides(self) -> list[Rect]:
        """The faint lines within the outlines, as rectangles without width or without height."""
        between = [space._replace(width=0) for cell in self.cells for space in cell.spaces[1:]]
        left, bottom, width, height = self.box
        return between + [Rect(left, bottom + line * height / self.lines, width, 0) for line in range(1, self.lines)]


class SheetLayout(BaseModel):
    """The same for every student. Pages count from 1. `fingerprint` tells this layout from any other."""

    model_config = ConfigDict(frozen=True)

    width: float
    height: float
    pages: int
    slots: tuple[Slot, ...]
    student: Slot | None
    fingerprint: str

    @property
    def id_digits(self) -> int:
        return len(self.student.cells) if self.student else 0

    def on_page(self, page: int) -> list[Slot]:
        return [slot for slot in self.slots if slot.page == page]

    @property
    def marks(self) -> list[Rect]:
        """The corner marks, clockwise from the top left."""
        left, right = MARGIN, self.width - MARGIN - MARK_SIDE
        bottom, top = MARGIN, self.height - MARGIN - MARK_SIDE
        places = (left, top), (right, top), (right, bottom), (left, bottom)
        return [Rect(x, y, MARK_SIDE, MARK_SIDE) for x, y in places]

    @property
    def code(self) -> Rect:
        """The QR code, which keeps clear of the corner that is stapled."""
        mark = self.marks[1]
        return Rect(mark.left - 5 - CODE_SIDE, mark.top - CODE_SIDE, CODE_SIDE, CODE_SIDE)
