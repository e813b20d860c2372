"""The content of questions and solutions, apart from any output format.

`Text` is always literal: each renderer escapes it. Only `Math` and `Equation` hold LaTeX.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Self, TypeAlias

from mlexam.core.figure import Figure

_BLANKS = re.compile("[ \x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NOT_TEXT = re.compile("[\u00ad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""
    """The anchor of a place on the same web page."""

    def with_text(self, text: str) -> "Text":
        return Text(text, self.bold, self.italic, self.code, self.link)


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
    """A list. `labels`, such as A, B and C, replace the bullets. `below` has the blocks under each item, if any."""

    items: tuple[Line, ...]
    labels: tuple[str, ...] = ()
    below: "tuple[Blocks, ...]" = ()

    @classmethod
    def of(cls, contents: "Iterable[Sequence[Block]]", labels: tuple[str, ...] = ()) -> Self:
        """A list whose items are blocks."""
        pairs = [(one[0].line, one[1:]) if one and isinstance(one[0], Paragraph) else ((), one) for one in contents]
        below = tuple(tuple(blocks) for _, blocks in pairs)
        return cls(tuple(line for line, _ in pairs), labels, below if any(below) else ())

    def entries(self) -> "Iterator[tuple[str, Line, Blocks]]":
        """Each item, between its label and what is below it."""
        count = len(self.items)
        return zip(self.labels or ("",) * count, self.items, self.below or ((),) * count, strict=True)


@dataclass(frozen=True, slots=True)
class Code:
    """Lines of a program, with their indentation."""

    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Picture:
    """A PNG or JPEG image, with its size in millimetres. A scanned answer gives no `height`.

    `description` stands in for it in screen readers and terminals.
    """

    data: bytes = field(repr=False)
    width: float
    description: str
    height: float = 0

    @property
    def format(self) -> str:
        return "png" if self.data.startswith(b"\x89PNG") else "jpeg"

    @property
    def filename(self) -> str:
        return f"{hashlib.sha256(self.data).hexdigest()[:24]}.{self.format}"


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


Block: TypeAlias = Paragraph | Equation | Bullets | Table | Code | Picture | Figure | Beside
Blocks: TypeAlias = tuple[Block, ...]


def paragraphs(pieces: Iterable[Inline | Block]) -> Iterator[Block]:
    """The blocks among `pieces`, and a paragraph for the inlines between them. An empty paragraph only ends one."""
    for _, run in groupby(pieces, key=lambda piece: isinstance(piece, Text | Math)):
        group = list(run)
        line = _trimmed(piece for piece in group if isinstance(piece, Text | Math))
        blocks = (Paragraph(line), *(piece for piece in group if not isinstance(piece, Text | Math)))
        yield from (block for block in blocks if not isinstance(block, Paragraph) or block.line)


def in_one_line(blocks: Iterable[Block]) -> Line:
    """All the words and formulas of `blocks`, run together."""
    return tuple(inline for block in blocks for line in _lines(block) for inline in (Text(" "), *line))[1:]


@lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """`text` with accents composed, and each run of spaces, line ends and control characters as one space."""
    return _BLANKS.sub(" ", _NOT_TEXT.sub("", unicodedata.normalize("NFC", text)))


def _lines(block: Block) -> Iterator[Line]:
    match block:
        case Paragraph(line):
            yield line
        case Equation(latex):
            yield (Math(latex),)
        case Bullets():
            for _, item, below in block.entries():
                yield from (item, *(line for inner in below for line in _lines(inner)))
        case Table(header, rows):
            yield from (cell for row in (header, *rows) for cell in row)
        case Code(lines):
            yield from ((Text(line.strip(), code=True),) for line in lines)
        case Picture() | Figure():
            yield (Text(f"[{block.description}]"),)
        case Beside(blocks):
            yield in_one_line(blocks)


def _trimmed(inlines: Iterable[Inline]) -> Line:
    """Without space at either end, and with neighbouring text of one style joined."""
    line: list[Inline] = []
    for inline in inlines:
        last = line[-1] if line else None
        if isinstance(inline, Text) and isinstance(last, Text) and _style(inline) == _style(last):
            line[-1] = Text(last.text + inline.text, *_style(last))
        else:
            line.append(inline)
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if line and isinstance(text := line[end], Text):
            line[end] = Text(strip(text.text), *_style(text))
    return tuple(inline for inline in line if isinstance(inline, Math) or inline.text)


def _style(text: Text) -> tuple[bool, bool, bool]:
    return text.bold, text.italic, text.code
