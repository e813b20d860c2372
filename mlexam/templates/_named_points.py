"""Points that have names, as nearest neighbours and most clustering methods use them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from string import ascii_uppercase
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from mlexam.authoring import Figure, Grid, Name, Nums, Point, Rng, Tex, drawing, require, table, terms, tex
from mlexam.solvers.geometry import Metric

Item = TypeVar("Item")

NamedPoints = dict[Name, Annotated[Nums, BeforeValidator(lambda at: at if isinstance(at, list | tuple) else [at])]]
"""A field of points by name. In one dimension a point may be a plain number."""

MOST_IN_A_ROW = 10


def check_points(points: Mapping[str, Point], most: int) -> None:
    require(points, "there are no points")
    require(len(points) <= most, f"there are {len(points)} points, and the limit is {most}")
    first = next(iter(points))
    for name, point in points.items():
        require(point, f"point '{name}' has no coordinates")
        require(len(point) == len(points[first]), f"points '{first}' and '{name}' differ in their dimensions")


def lettered(items: Iterable[Item]) -> dict[str, Item]:
    return dict(zip(ascii_uppercase, items, strict=False))


def grid_points(rng: Rng, count: int, side: int) -> tuple[tuple[int, ...], ...]:
    """Different points with whole coordinates from 0 to `side`."""
    return rng.sample(product(range(side + 1), repeat=2), count)


def is_planar(points: Mapping[str, Sequence[Any]]) -> bool:
    return all(len(point) == 2 for point in points.values())


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def point_table(points: Mapping[str, Point]) -> Grid:
    positions = [point if len(point) > 1 else point[0] for point in points.values()]
    if len(points) > MOST_IN_A_ROW or not is_planar(points):
        return table(zip(points, positions, strict=True), header=("Point", "Position"))
    return table([("Point", *points), ("Position", *positions)], row_headers=True)


def distance_sum(first: Point, second: Point, metric: Metric) -> Tex:
    if metric == "manhattan":
        return terms(r"\lvert @ - @ \rvert", first, second)
    return tex(r"\sqrt{@}", terms("(@ - @)^2", first, second))


def group_dots(points: Mapping[str, Point], groups: Mapping[str, Sequence[str]]) -> list[drawing.Dots]:
    """One series for each group of names that has any."""
    return [
        drawing.Dots([points[name] for name in names], series, names, title)
        for series, (title, names) in enumerate(groups.items())
        if names
    ]


def point_plot(points: Mapping[str, Point]) -> Figure:
    return drawing.plot(*group_dots(points, {"": list(points)}), description="The points.", equal=True)
