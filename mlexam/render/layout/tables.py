"""Fitting a table to the page: first shrink it a little, then wrap its cells, then continue it underneath."""

from math import ceil

from mlexam.core.document import Line, Math, Table, Text
from mlexam.render.layout.elements import Align, SetTable, TextArea
from mlexam.render.layout.lines import bold, line_width, narrowest
from mlexam.render.maths.measure import math_height

_GUTTER = 1.5
_TIGHT_GUTTER = 0.9
_SMALLEST = 0.85
_PROSE_WIDTH = 9
_ROW_HEIGHT = 1.7
_PADDING, _TALL_PADDING = 0.15, 0.45
_TALL_FORMULA = 1.42

_Column = tuple[Line, ...]


def grids(table: Table, area: TextArea) -> list[SetTable]:
    rows = [tuple(map(bold, table.header))] if table.header else []
    rows += ((*map(bold, row[:1]), *row[1:]) if table.row_headers else row for row in table.rows)
    count = max(map(len, rows), default=0)
    columns = list(zip(*(row + ((),) * (count - len(row)) for row in rows), strict=True))
    return _fitted(columns, table, area) if columns else []


def _fitted(columns: list[_Column], table: Table, area: TextArea) -> list[SetTable]:
    room = area.width / area.em
    natural = [max(map(line_width, column)) for column in columns]
    gutter = min(_GUTTER, max(_TIGHT_GUTTER, (room - sum(natural)) / len(columns)))
    # Whole half ems, so that most students' tables have the same columns.
    widths = [ceil(2 * (width * 1.02 + gutter)) / 2 for width in natural]
    if sum(widths) * _SMALLEST > room:
        least = [max(map(narrowest, column)) * 1.02 + gutter for column in columns]
        named = int(table.row_headers)
        if sum(least) * _SMALLEST > room and len(columns) > named + 1:
            pieces = max(2, ceil(sum(least[named:]) / max(room - sum(least[:named]), room / 2)))
            step = ceil((len(columns) - named) / pieces)
            starts = range(named, len(columns), step)
            return [grid for at in starts for grid in _fitted(columns[:named] + columns[at : at + step], table, area)]
        widths = _shared(widths, least, max(room, min(sum(least) * 1.3, room / _SMALLEST), sum(least)))
    size = min(1, room / sum(widths))
    rows = tuple(zip(*columns, strict=True))
    lines = len(rows) * max(ceil(wanted / width) for wanted, width in zip(natural, widths, strict=True))
    return [
        SetTable(
            widths=tuple(width * size * area.em for width in widths),
            aligns=tuple(_align(column, table.row_headers and not index) for index, column in enumerate(columns)),
            header=rows[0] if table.header else (),
            rows=rows[1:] if table.header else rows,
            size=size,
            padding=_TALL_PADDING if any(map(_is_tall, rows)) else _PADDING,
            long=lines * _ROW_HEIGHT * area.em > area.height * 0.6,
            wraps=lines > len(rows),
        )
    ]


def _is_tall(row: tuple[Line, ...]) -> bool:
    """Whether a matrix or a fraction would reach the rules."""
    return any(isinstance(one, Math) and math_height(one.latex) > _TALL_FORMULA for cell in row for one in cell)


def _shared(wanted: list[float], least: list[float], room: float) -> list[float]:
    """Narrow columns get all they want, and wide ones share the rest."""
    widths = list(least)
    for done, index in enumerate(sorted(range(len(wanted)), key=lambda index: wanted[index] - least[index])):
        widths[index] += min(wanted[index] - least[index], (room - sum(widths)) / (len(wanted) - done))
    return widths


def _align(column: _Column, names_rows: bool) -> Align:
    prose = any(
        any(isinstance(inline, Text) for inline in cell) and line_width(cell) > _PROSE_WIDTH for cell in column[1:]
    )
    return "left" if names_rows or prose else "center"
