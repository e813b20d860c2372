"""A figure's lines and polygons, joined into as few paths as paint the same picture."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from mlexam.core.figure import Circle, Colour, Figure, Label, Polygon, Polyline, Position, Shape

_MANY_POINTS = 24
DASH = (1.2, 0.9)
HALF_CAPITAL = 0.34
"""Ems from a label's baseline up to its centre."""


class Pen(NamedTuple):
    fill: Colour | None
    outline: Colour | None
    width: float
    dashed: bool
    closed: bool


class Path(NamedTuple):
    pen: Pen
    runs: tuple[tuple[Position, ...], ...]

    @property
    def intricate(self) -> bool:
        """Whether it has so many points that an engine's own drawing commands would be slow."""
        return sum(map(len, self.runs)) > _MANY_POINTS


def marks(figure: Figure) -> Iterator[Path | Circle | Label]:
    """Joining is quicker to typeset, and leaves no seams between the squares of a QR code."""
    for settings, shapes in groupby(figure.shapes, _pen_settings):
        pen = Pen(*settings) if settings else None
        runs = []
        for shape in shapes:
            if isinstance(shape, (Circle, Label)):
                yield shape
            elif len(shape.points) > 1:
                runs.append(_anticlockwise(shape.points) if pen and pen.fill else shape.points)
        if pen and pen.fill and pen.outline:
            yield from (Path(pen, (run,)) for run in runs)
        elif pen and runs and (pen.fill or pen.outline):
            yield Path(pen, tuple(runs))


def _pen_settings(shape: Shape) -> tuple[Colour | None, Colour | None, float, bool, bool] | None:
    """A plain tuple is far quicker to make than a `Pen`, and a QR code has hundreds of shapes."""
    if isinstance(shape, Polyline):
        return None, shape.colour, shape.width, shape.dashed, False
    if isinstance(shape, Polygon):
        return shape.fill, shape.outline, shape.width, False, True
    return None


def _anticlockwise(points: tuple[Position, ...]) -> tuple[Position, ...]:
    """Overlapping polygons that wind opposite ways would leave a hole."""
    area, (last_x, last_y) = 0.0, points[-1]
    for x, y in points:
        area += last_x * y - x * last_y
        last_x, last_y = x, y
    return points if area >= 0 else points[::-1]
