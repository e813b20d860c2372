"""The few things that an engine must be able to print. Lengths are millimetres; `size` is relative to body text.

Elements compare by identity. Equal blocks share their elements, so an engine can cheaply remember each one's source.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mlexam.core.document import Line, Picture, Text
from mlexam.core.figure import Figure
from mlexam.frozen.sheet import PAGE_SIZES
from mlexam.render.page import Document, FullPage, Logo, PageBreak, PdfPage

Align: TypeAlias = Literal["left", "center", "right"]

POINT = 25.4 / 72
BODY_POINTS = 10.5
LARGE_POINTS = 16
SIDE_MARGIN = 20
TOP_MARGIN = 24
BOTTOM_MARGIN = 20
_LONG_PARAGRAPH = 600
CELL_INSET = 0.25
"""Ems between a cell's edge and its text. Columns are made wider than that, to allow for errors in estimates."""


class TextArea(NamedTuple):
    """The part of a page that holds the text, and the size of that text."""

    width: float
    height: float
    points: float

    @classmethod
    def of(cls, document: Document) -> "TextArea":
        width, height = PAGE_SIZES[document.size]
        points = LARGE_POINTS if document.large_print else document.points or BODY_POINTS
        return cls(width - 2 * SIDE_MARGIN, height - TOP_MARGIN - BOTTOM_MARGIN, points)

    @property
    def em(self) -> float:
        return self.points * POINT

    @property
    def zoom(self) -> float:
        return self.points / BODY_POINTS


@dataclass(frozen=True, slots=True, eq=False)
class Prose:
    line: Line
    size: float = 1
    align: Align = "left"


@dataclass(frozen=True, slots=True, eq=False)
class MathLine:
    """One line of displayed mathematics."""

    latex: str
    indent: float
    size: float = 1


@dataclass(frozen=True, slots=True, eq=False)
class SetTable:
    """A centred table. `padding` is in ems above and below each cell; a `long` one may break across pages.

    `wraps` says that some cell is expected to take more than one line.
    """

    widths: tuple[float, ...]
    aligns: tuple[Align, ...]
    header: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]
    size: float = 1
    padding: float = 0.15
    boxed: bool = False
    long: bool = False
    wraps: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Drawing:
    figure: Figure
    scale: float = 1
    align: Align = "center"


@dataclass(frozen=True, slots=True, eq=False)
class Columns:
    """Stacks of elements side by side, level at their tops or at their middles."""

    widths: tuple[float, ...]
    stacks: "tuple[tuple[Element, ...], ...]"
    middle: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Divider:
    thickness: float


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """Empty space in a light frame."""

    label: str
    height: float


Element: TypeAlias = Prose | MathLine | SetTable | Drawing | Columns | Divider | Frame | Logo | Picture


class FlowItem(NamedTuple):
    """An element in the flow of pages. A `sticky` one stays on the page of the next, if any page can hold both."""

    element: Element
    above: float
    sticky: bool = False

    @property
    def breakable(self) -> bool:
        if isinstance(self.element, Prose):
            return sum(len(inline.text) for inline in self.element.line if isinstance(inline, Text)) > _LONG_PARAGRAPH
        return isinstance(self.element, SetTable) and self.element.long


Entry: TypeAlias = FlowItem | PageBreak | FullPage | PdfPage
Flow: TypeAlias = list[Entry]
