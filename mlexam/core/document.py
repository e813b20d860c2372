"""The content of questions and solutions, apart from any output format.

`Text` is always literal: each renderer escapes it. Only `Math` and `Equation` hold LaTeX.
"""

from dataclasses import dataclass
from typing import TypeAlias

from mlexam.core.figure import Figure


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""
    """The anchor of a place on the same web page."""


@dataclass(frozen=True, slots=True)
class Math:
    latex: str


Inline: TypeAlias = Text | Math
Line: TypeAlias = tuple[Inline, ...]


@dataclass(frozen=True, slots=True)
class Paragraph:
    line: Line


@dataclass(frozen=True, slots=True)
class Equation:
    """Displayed mathematics. A long one wraps at its outermost relations and operators."""

    latex: str


@dataclass(frozen=True, slots=True)
class Bullets:
    """A list. `labels`, such as A, B and C, replace the bullets."""

    items: tuple[Line, ...]
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Table:
    """`header` may be empty. With `row_headers`, the first cell of each row names it."""

    header: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]
    row_headers: bool = False


@dataclass(frozen=True, slots=True)
class Beside:
    """Tables and figures side by side, or one under the other where they do not fit."""

    blocks: tuple[Table | Figure, ...]


Block: TypeAlias = Paragraph | Equation | Bullets | Table | Figure | Beside
Blocks: TypeAlias = tuple[Block, ...]
