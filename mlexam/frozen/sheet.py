"""Where everything stands on the pages that are scanned. Lengths are millimetres, from the bottom left corner."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, ConfigDict

PageSize: TypeAlias = Literal["a4", "letter"]
PAGE_SIZES: dict[PageSize, tuple[float, float]] = {"a4": (210, 297), "letter": (215.9, 279.4)}
Layout: TypeAlias = Literal["write-on", "sheet", "compact"]
EXTRA_PAGE = 0
"""The page number of a page of extra working."""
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

    def scaled(self, factor: float) -> "Rect":
        return Rect(*(length * factor for length in self))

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
    all of it, and no other print. `working` is the blank part of the question's working space on this page.
    Large print has a `zoom`. A `labelled` slot prints its own label. On older papers, some cells have no box.
    In a set of `members` each row is one number or point, and a last entry is the tick for "none".
    """

    model_config = ConfigDict(frozen=True)

    label: str
    page: int
    form: Form
    columns: int
    entries: tuple[Entry, ...]
    box: Rect | None = None
    frame: Rect
    lines: int = 1
    working: Rect | None = None
    zoom: float = 1
    labelled: bool = True

    def mapped(self, change: Callable[[Rect], Rect], **fields: object) -> "Slot":
        """With its cells, box and frame moved or scaled by `change`."""
        entries = tuple(tuple(Cell(role, change(rect), option) for role, rect, option in one) for one in self.entries)
        places = {"entries": entries, "box": self.box and change(self.box), "frame": change(self.frame)}
        return self.model_copy(update=places | fields)

    @property
    def cells(self) -> list[Cell]:
        return [cell for entry in self.entries for cell in entry]

    @property
    def outlines(self) -> list[Rect]:
        return [*filter(None, [self.box]), *(cell.rect for cell in self.cells)]

    @property
    def guides(self) -> list[Rect]:
        """The faint lines within the outlines, as rectangles without width or without height."""
        between = [space._replace(width=0) for cell in self.cells for space in cell.spaces[1:]]
        left, bottom, width, height = self.box or self.frame
        return between + [Rect(left, bottom + line * height / self.lines, width, 0) for line in range(1, self.lines)]


class SheetLayout(BaseModel):
    """The places on one paper. Pages count from 1. `fingerprint` tells this layout from any other.

    The first `edition` is that of format 1, with larger marks and no room between them for questions.
    """

    model_config = ConfigDict(frozen=True)

    width: float
    height: float
    pages: int
    slots: tuple[Slot, ...]
    student: Slot | None = None
    fingerprint: str
    edition: Literal[1, 2] = 1

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def id_digits(self) -> int:
        return len(self.student.cells) if self.student else 0

    @property
    def answer_pages(self) -> list[int]:
        return sorted({slot.page for slot in self.slots})

    def on_page(self, page: int) -> list[Slot]:
        return [slot for slot in self.slots if slot.page == page]

    @property
    def marks(self) -> dict[int, Rect]:
        return page_marks(self.width, self.height, self.edition)

    @property
    def code(self) -> Rect:
        return code_place(self.width, self.height, self.edition)


def page_marks(width: float, height: float, edition: int) -> dict[int, Rect]:
    """By the number of each mark, clockwise from the top left.

    The two halfway down stand in for folded corners. The lowest are still there when A4 is printed on Letter.
    """
    if edition == 1:
        places = [(11.0, height - 20), (width - 20, height - 20), (width - 20, 11.0), (11.0, 11.0)]
        return {number: Rect(x, y, 9, 9) for number, (x, y) in enumerate(places)}
    levels = (height - 21, height / 2 - 3, 24.0)
    places = [(7.0, levels[0]), *((width - 13, y) for y in levels), (7.0, levels[2]), (7.0, levels[1])]
    return {number: Rect(x, y, 6, 6) for number, (x, y) in enumerate(places, 4)}


def code_place(width: float, height: float, edition: int) -> Rect:
    """The QR code keeps clear of staples, folded corners and punched holes."""
    return Rect(width - 45, height - 31, 20, 20) if edition == 1 else Rect(7, height / 2 + 58, 13.5, 13.5)
