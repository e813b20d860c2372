"""Checks, draws and working for families that estimate means, variances and scatter from numeric data."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from mlexam.authoring import Convention, Exact, Grid, Mistake, Point, Rng, Rows, Tex, require, table, terms, tex
from mlexam.solvers import moments
from mlexam.solvers.eigen import first_non_zero
from mlexam.solvers.linear_algebra import Table

__all__ = [
    "WRONG_SIGN",
    "DivisorField",
    "average",
    "check_classes",
    "check_points",
    "class_table",
    "cloud",
    "column",
    "deviations",
    "feature_rows",
    "has_no_negative_variance",
    "inverted",
    "plane_scatter",
    "products",
    "to_unit_length",
]

_MAX_FEATURES = 20
DivisorField = Annotated[
    moments.Divisor,
    Convention(moments.other, Mistake("wrong_divisor", "using the wrong divisor, n for n − 1 or the reverse")),
]
"""A field for the divisor of a variance. A student who uses the other one throughout loses marks once."""
WRONG_SIGN = Mistake("wrong_sign", "giving the direction the opposite sign, with its first non-zero entry negative")


def check_points(points: Sequence[Point], query: Point | None = None) -> None:
    """Refuse an empty sample, and points or a `query` that differ in their number of features."""
    require(points, "there are no data points")
    features = len(points[0])
    require(all(len(point) == features for point in points), "the data points differ in their number of features")
    require(1 <= features <= _MAX_FEATURES, f"a point needs 1 to {_MAX_FEATURES} features, not {features}")
    require(query is None or len(query) == features, f"the query needs as many features as the data: {features}")


def check_classes(classes: Mapping[str, Rows], query: Point | None) -> None:
    """As `check_points`, for points by class. No class may be empty."""
    for name, points in classes.items():
        require(points, f"class '{name}' has no points")
    check_points([point for points in classes.values() for point in points], query)


def has_no_negative_variance(matrix: Rows) -> bool:
    """The range of a scatter or covariance matrix, or its inverse: no entry of the diagonal is negative."""
    return all(row[at] >= 0 for at, row in enumerate(matrix))


def deviations(rng: Rng, size: int, reach: int, distinct: int = 2) -> tuple[int, ...]:
    """Whole numbers from -`reach` to `reach` that sum to 0, with at least `distinct` different ones."""
    while True:
        values = rng.integers(-reach, reach, size - 1)
        if abs(sum(values)) <= reach and len({*values, -sum(values)}) >= distinct:
            return rng.shuffled((*values, -sum(values)))


def cloud(rng: Rng, size: int, reach: int, middle: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """Whole points whose mean is `middle`. In two dimensions or more they all differ."""
    while True:
        columns = [[at + step for step in deviations(rng, size, reach)] for at in middle]
        points = tuple(zip(*columns, strict=True))
        if len(middle) == 1 or len(set(points)) == size:
            return points


def plane_scatter(points: Sequence[Sequence[int]], middle: Sequence[int]) -> tuple[int, int, int]:
    """Sxx, Sxy and Syy in plain integers, for screening draws."""
    gaps = [(x - middle[0], y - middle[1]) for x, y in points]
    return sum(x * x for x, _ in gaps), sum(x * y for x, y in gaps), sum(y * y for _, y in gaps)


def feature_rows(points: Table) -> list[tuple[Tex | Exact, ...]]:
    """A table row for each feature, headed by its symbol."""
    return [(tex("x_@", number), *values) for number, values in enumerate(zip(*points, strict=True), 1)]


def class_table(classes: Mapping[str, Rows]) -> Grid:
    """A row for each point, with its class first."""
    rows = [(name, *point) for name, points in classes.items() for point in points]
    return table(rows, header=("Class", *(tex("x_@", number) for number in range(1, len(rows[0])))))


def average(points: Table, i: int) -> Tex:
    """The working of the mean of feature `i`, counted from 0."""
    return tex(r"\frac{@}{@}", terms("@", [point[i] for point in points]), len(points))


def products(points: Table, about: Point, i: int, j: int) -> Tex:
    """The working of the sum of the products of the deviations in features `i` and `j`."""
    first, second = ([point[axis] - about[axis] for point in points] for axis in (i, j))
    return terms("@^2", first) if i == j else terms(r"@ \cdot @", first, second)


def column(vector: Point) -> Rows:
    """The vector as a matrix, which prints upright."""
    return tuple((entry,) for entry in vector)


def to_unit_length(vector: Point) -> Tex:
    """The vector over its length, with the sign that makes its first non-zero entry positive."""
    sign = "-" if first_non_zero(vector) < 0 else ""
    return tex(sign + r"\frac{@}{\sqrt{@}}", vector, terms("@^2", vector))


def inverted(matrix: Rows) -> Tex:
    """The inverse as it is written down by hand."""
    if len(matrix) == 1:
        return tex(r"\frac{1}{@} \cdot", matrix[0][0])
    if len(matrix) > 2:
        return tex("@^{-1}", matrix)
    (a, b), (c, d) = matrix
    return tex(r"\frac{1}{@ \cdot @ - @ \cdot @} @", a, d, b, c, ((d, -b), (-c, a)))
