"""Square windows that slide over a grid: convolution as networks do it, with no flip, and pooling."""

from typing import Literal

from mlexam.core.exact import Exact, Point, Rows, by_value, exact, mean
from mlexam.solvers.geometry import dot

Pooling = Literal["max", "average"]


def positions(length: Exact, window: int, stride: int, padding: int = 0) -> Exact:
    """How many times the window fits along one side."""
    return (length + 2 * padding - window) // stride + 1


def flat(grid: Rows) -> Point:
    return tuple(value for row in grid for value in row)


def window_at(grid: Rows, row: int, column: int, size: int, stride: int, padding: int = 0) -> Point:
    """The values, row by row, under the window for one cell of the output. Cells count from 0."""
    top, left = row * stride - padding, column * stride - padding
    return tuple(
        grid[i][j] if 0 <= i < len(grid) and 0 <= j < len(grid[0]) else exact(0)
        for i in range(top, top + size)
        for j in range(left, left + size)
    )


def _windows(grid: Rows, size: int, stride: int, padding: int = 0) -> list[list[Point]]:
    rows, columns = (range(positions(length, size, stride, padding)) for length in (len(grid), len(grid[0])))
    return [[window_at(grid, row, column, size, stride, padding) for column in columns] for row in rows]


def convolve(image: Rows, kernel: Rows, bias: Exact, stride: int, padding: int) -> Rows:
    weights, windows = flat(kernel), _windows(image, len(kernel), stride, padding)
    return tuple(tuple(dot(weights, window) + bias for window in row) for row in windows)


def pool(grid: Rows, pooling: Pooling, size: int, stride: int) -> Rows:
    return tuple(
        tuple(max(window, key=by_value) if pooling == "max" else mean(window) for window in row)
        for row in _windows(grid, size, stride)
    )
