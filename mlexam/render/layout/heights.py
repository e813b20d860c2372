"""How much of a page some items take. The estimates err on the high side."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil

from mlexam.core.document import Line, Picture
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

# In ems.
_LINE = 1.3
_FORMULA = 2.6
_PICTURE = 6


def height(items: Iterable[FlowItem], area: TextArea) -> float:
    return sum(item.above + _height(item.element, area.width, area.em) for item in items)


@lru_cache(maxsize=1024)
def _height(element: Element, width: float, em: float) -> float:
    def wrapped(line: Line, room: float, size: float) -> float:
        return max(1, ceil(1.05 * line_width(line) * size * em / max(1, room))) * _LINE * size * em

    match element:
        case Prose(line, size):
            return wrapped(line, width, size)
        case SetTable(widths, _, header, rows, size, padding):
            rows = (header, *rows) if header else rows
            if not element.wraps:
                return len(rows) * (_LINE + 2 * padding) * size * em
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
    return (_FORMULA if isinstance(element, MathLine) else _PICTURE) * em
