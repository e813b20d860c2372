"""Grids of cells, such as feature maps and grid worlds."""

from collections.abc import Collection, Sequence

from mlexam.core.drawing.geometry import Box
from mlexam.core.drawing.marks import fitted
from mlexam.core.drawing.text import LINE_HEIGHT, Text, block, block_width, wrap
from mlexam.core.figure import Figure, Polygon, Polyline, Shape

_TEXT_WIDTH = 24
_SMALLEST_CELL = 7
_LARGEST_SQUARE = 14
_CAPTION_WIDTH = 40


def grid_diagram(
    rows: Sequence[Sequence[Text]], description: str, highlight: Collection[tuple[int, int]] = (), caption: Text = ""
) -> Figure:
    """`highlight` holds (row, column) pairs, counted from 0 at the top left. Those cells are shaded and outlined."""
    cells = {
        (row, column): wrap(text, _TEXT_WIDTH) for row, texts in enumerate(rows) for column, text in enumerate(texts)
    }
    width = max(_SMALLEST_CELL, max(map(block_width, cells.values()), default=0) + 2.5)
    height = max(_SMALLEST_CELL, LINE_HEIGHT * max(map(len, cells.values()), default=0) + 2)
    if width <= _LARGEST_SQUARE:
        width = height = max(width, height)
    columns = max(map(len, rows), default=0)
    right, bottom = columns * width, -len(rows) * height

    def box(row: int, column: int) -> Box:
        return Box(column * width, -(row + 1) * height, (column + 1) * width, -row * height)

    chosen = [cell for cell in cells if cell in highlight]
    shapes: list[Shape] = [Polygon(box(*cell).corners, "pale", None) for cell in chosen]
    shapes += [Polyline(((0, -row * height), (right, -row * height)), "grey", 0.2) for row in range(len(rows) + 1)]
    shapes += [Polyline(((column * width, 0), (column * width, bottom)), "grey", 0.2) for column in range(columns + 1)]
    for row, column in chosen:
        corners = box(row, column).corners
        beyond = (row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1)
        shapes += [
            Polyline((corners[side], corners[(side + 1) % 4]), "blue", 0.5)
            for side, neighbour in enumerate(beyond)
            if neighbour not in highlight
        ]
    for cell, lines in cells.items():
        shapes += block(box(*cell).centre, lines)
    lines = wrap(caption, max(right, _CAPTION_WIDTH))
    shapes += block((right / 2, bottom - 1.5 - LINE_HEIGHT * len(lines) / 2), lines)
    return fitted(shapes, description)
