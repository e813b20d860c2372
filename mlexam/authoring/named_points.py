"""Points that have names, as nearest neighbours and most clustering methods use them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from string import ascii_uppercase
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from mlexam.authoring import (
    Convention,
    Exact,
    Grid,
    Members,
    Mistake,
    Name,
    Nums,
    Point,
    Rng,
    Tex,
    drawing,
    require,
    rounded,
    strip,
    terms,
    tex,
)
from mlexam.solvers.geometry import Metric

__all__ = [
    "MANHATTAN",
    "MetricField",
    "NamedPoints",
    "at_least_one_point",
    "braced",
    "can_plot",
    "check_points",
    "distance_formula",
    "distance_sum",
    "grid_points",
    "group_dots",
    "lettered",
    "point_table",
    "some_points",
    "tabulated",
]

Value = TypeVar("Value")

NamedPoints = dict[Name, Annotated[Nums, BeforeValidator(lambda at: at if isinstance(at, list | tuple) else [at])]]
"""A field of points by name. In one dimension a point may be a plain number."""

MANHATTAN = Convention("manhattan", Mistake("manhattan", "using the Manhattan distance", guarded=False))
MetricField = Annotated[
    Metric, MANHATTAN, Convention("euclidean", Mistake("euclidean", "using the Euclidean distance", guarded=False))
]
"""A field for the metric. A student who uses the other one throughout loses marks once."""

MOST_IN_A_ROW = 10
MOST_PLOTTED = 40


def check_points(points: Mapping[str, Point], most: int) -> None:
    require(points, "there are no points")
    require(len(points) <= most, f"there are {len(points)} points, and the limit is {most}")
    first = next(iter(points))
    for name, point in points.items():
        require(point, f"point '{name}' has no coordinates")
        require(len(point) == len(points[first]), f"points '{first}' and '{name}' differ in their dimensions")


def lettered(items: Iterable[Value]) -> dict[str, Value]:
    return dict(zip(ascii_uppercase, items, strict=False))


def grid_points(rng: Rng, count: int, side: int) -> tuple[tuple[int, ...], ...]:
    """Different points with whole coordinates from 0 to `side`."""
    return rng.sample(product(range(side + 1), repeat=2), count)


def some_points(points: Mapping[str, Point]) -> Members:
    return Members(tuple(points))


def at_least_one_point(points: Mapping[str, Point]) -> Members:
    return Members(tuple(points), never_empty=True)


def can_plot(points: Mapping[str, Point]) -> bool:
    return len(points) <= MOST_PLOTTED and all(len(point) == 2 for point in points.values())


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def point_table(points: Mapping[str, Point]) -> Grid:
    positions = [point if len(point) > 1 else point[0] for point in points.values()]
    most = 2 * MOST_IN_A_ROW // max(2, *map(len, points.values()))
    return strip(("Point", "Position"), zip(points, positions, strict=True), most)


def tabulated(distance: Exact) -> Any:
    """A distance as a cell of a table: whole, or rounded as asked."""
    return distance if distance.is_Integer else rounded(distance)


def distance_formula(metric: Metric) -> Tex:
    if metric == "manhattan":
        return tex(r"d(p, q) = \sum_j \lvert p_j - q_j \rvert")
    return tex(r"d(p, q) = \sqrt{\sum_j (p_j - q_j)^2}")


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
