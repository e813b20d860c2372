"""What students draw on. None of it depends on an answer."""

import math
from collections.abc import Iterable

from mlexam.core.drawing.geometry import Box, Number, to_float
from mlexam.core.figure import Figure, Polygon, Polyline, Shape

WIDTH = 145
_SQUARE = 5


def empty_frame(height: float, grid: bool = False) -> Figure:
    """With `grid`, it is squared paper."""
    frame = Box(0, 0, WIDTH, height - height % _SQUARE)
    shapes: list[Shape] = []
    if grid:
        shapes += (Polyline(((x, 0), (x, frame.top)), "light", 0.15) for x in range(0, WIDTH, _SQUARE))
        shapes += (Polyline(((0, y), (WIDTH, y)), "light", 0.15) for y in range(0, int(frame.top), _SQUARE))
    shapes.append(Polygon(frame.corners, outline="grey"))
    return Figure(frame.width, frame.height, tuple(shapes), "A grid to draw on." if grid else "A space to draw in.")


def round_range(values: Iterable[Number]) -> tuple[float, float]:
    """Round numbers strictly beyond `values`, so that the ends of an axis tell none of them."""
    numbers = list(map(to_float, values))
    low, high = min(numbers), max(numbers)
    least = max((high - low or abs(high) or 1) / 12, all(map(float.is_integer, numbers)))
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(digit * decade for digit in (1, 2, 5, 10) if digit * decade >= least)
    return (math.ceil(low / step - 1e-9) - 1) * step, (math.floor(high / step + 1e-9) + 1) * step
