"""Blocks as plain text, for terminals."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import assert_never

from mlexam.core.document import Beside, Block, Bullets, Code, Equation, Line, Paragraph, Picture, Table, Text, tidy
from mlexam.core.figure import Figure
from mlexam.render.maths.plain import plain_math

_GUTTER = "   "
_NARROWEST_WRAPPED = 16


def line_text(line: Line) -> str:
    return "".join(
        tidy(inline.text) if isinstance(inline, Text) else plain_math(inline.latex).replace("\n", " ")
        for inline in line
    )


def blocks_text(blocks: Iterable[Block], width: int = 100) -> str:
    """The blocks with empty lines between them, wrapped to `width` columns. A figure is its description."""
    return "\n\n".join(_block(block, width) for block in blocks)


def _block(block: Block, width: int) -> str:
    match block:
        case Paragraph(line):
            return _filled(line_text(line), width)
        case Equation(latex):
            return "\n".join(_equation(row, width) for row in plain_math(latex).split("\n"))
        case Bullets():
            return "\n".join(_entry(*entry, width) for entry in block.entries())
        case Table():
            return _table(block, width)
        case Code(lines):
            return "\n".join(f"    {' '.join(map(tidy, line.split(' ')))}".rstrip() for line in lines)
        case Figure() | Picture():
            return _filled(f"[{tidy(block.description)}]", width)
        case Beside(blocks):
            return blocks_text(blocks, width)
    assert_never(block)


def _entry(label: str, item: Line, below: Iterable[Block], width: int) -> str:
    start = f"  {tidy(label)}  " if label else "  • "
    indent = " " * len(start)
    under = (textwrap.indent(_block(block, max(20, width - len(start))), indent) for block in below)
    return "\n".join((_filled(line_text(item), width, start, indent) or start.rstrip(), *under))


@lru_cache(maxsize=1024)
def _filled(text: str, width: int, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def _equation(text: str, width: int) -> str:
    """A line ends before a relation or an operator, or after a comma, and not within a short pair of brackets."""
    glued = text.strip().replace(" ", "\u00a0").replace(",\u00a0", ", ")
    glued = re.sub("\u00a0(?=[=≈+−]\u00a0)", " ", glued)
    glued = re.sub(r"\([^()]{,30}\)", lambda found: found[0].replace(" ", "\u00a0"), glued)
    return _filled(glued, width, "    ", "      ").replace("\u00a0", " ")


@lru_cache(maxsize=1024)
def _cells(text: str) -> int:
    return sum(
        0 if unicodedata.combining(one) else 2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in text
    )


def _table(table: Table, width: int) -> str:
    rows = [[line_text(cell) for cell in row] for row in (table.header, *table.rows) if row]
    columns = list(zip_longest(*rows, fillvalue=""))
    limit = max((len(cell) for row in rows for cell in row), default=0)
    while limit > _NARROWEST_WRAPPED and sum(min(limit, max(map(len, one))) + len(_GUTTER) for one in columns) > width:
        limit -= 1
    wrapped = [[_filled(cell, max(1, limit)).split("\n") for cell in column] for column in columns]
    widths = [max(_cells(line) for cell in column for line in cell) for column in wrapped]
    # Columns that still do not fit go on underneath.
    named = list(range(table.row_headers))
    groups = [list(named)]
    for index in range(len(named), len(columns)):
        if len(groups[-1]) > len(named) and sum(widths[at] + len(_GUTTER) for at in (*groups[-1], index)) > width:
            groups.append(list(named))
        groups[-1].append(index)
    return "\n\n".join(
        _aligned([wrapped[at] for at in group], [widths[at] for at in group], bool(table.header))
        for group in groups
        if columns
    )


def _aligned(columns: list[list[list[str]]], widths: list[int], has_header: bool) -> str:
    lines: list[Iterable[str]] = []
    for index, row in enumerate(zip(*columns, strict=True)):
        lines += zip_longest(*row, fillvalue="")
        if has_header and not index:
            lines.append(["─" * width for width in widths])
    padded = ((cell + " " * (width - _cells(cell)) for cell, width in zip(line, widths, strict=True)) for line in lines)
    return "\n".join(f"  {_GUTTER.join(line)}".rstrip() for line in padded)
