"""How much of a page some items take. The estimates err a little on the high side."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil

from mlexam.core.document import Line, Math, Picture
from mlexam.render.layout.elements import (
    Columns,
    Divider,
    Drawing,
    Element,
    FlowItem,
    Frame,
    MathLine,
    Prose,
    SetTable,
    TextArea,
)
from mlexam.render.layout.lines import line_width
from mlexam.render.maths.measure import math_height

# In ems.
_LINE = 1.27
_LOGO_MILLIMETRES = 20


def height(items: Iterable[FlowItem], area: TextArea) -> float:
    return sum(item.above + _height(item.element, area.width, area.em) for item in items)


@lru_cache(maxsize=1024)
def _height(element: Element, width: float, em: float) -> float:
    def wrapped(line: Line, room: float, size: float) -> float:
        # Half a word is lost at the end of each line but the last.
        ems = max(2, room / size / em)
        lines = 1 + max(0, ceil((1.01 * line_width(line) - ems) / max(ems - 2, ems / 2)))
        return (lines * _LINE + sum(sorted(_overhangs(line))[-lines:])) * size * em

    match element:
        case Prose(line, size):
            return wrapped(line, width, size)
        case SetTable(widths, _, header, rows, size, padding):
            rows = (header, *rows) if header else rows
            if not element.wraps:
                taller = sum(max(_overhangs(sum(row, ())), default=0) for row in rows)
                return (len(rows) * (_LINE + 2 * padding) + taller + 2 * padding) * size * em
            tallest = (max(wrapped(*cell, size) for cell in zip(row, widths, strict=True)) for row in rows)
            return sum(tallest) + len(rows) * 2 * padding * em
        case Columns(widths, stacks):
            pairs = zip(stacks, widths, strict=True)
            return max(sum(_height(inner, room, em) for inner in stack) for stack, room in pairs)
        case Drawing(figure, scale):
            return figure.height * scale
        case Picture() if element.height:
            return element.height
        case Frame():
            return element.height
        case Divider(thickness):
            return thickness
        case MathLine(latex, _, size):
            return max(_LINE, math_height(latex, display=True)) * size * em
    return _LOGO_MILLIMETRES


def _overhangs(line: Line) -> list[float]:
    """How much taller than a line of text each formula is."""
    return [max(0, math_height(inline.latex) - _LINE) for inline in line if isinstance(inline, Math)]
