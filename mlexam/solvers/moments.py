"""Variances, scatter and covariance about a given centre."""

from collections.abc import Sequence
from typing import Literal

from mlexam.core.exact import Exact, Rows, ratio, total
from mlexam.solvers.geometry import difference
from mlexam.solvers.linear_algebra import Table, gram, scale

Divisor = Literal["n", "n-1"]


def other(divisor: Divisor) -> Divisor:
    return "n-1" if divisor == "n" else "n"


def denominator(count: int, divisor: Divisor) -> int:
    return count if divisor == "n" else count - 1


def variance(values: Sequence[Exact], about: Exact, divisor: Divisor) -> Exact:
    return ratio(total((value - about) ** 2 for value in values), denominator(len(values), divisor))


def variances(points: Table, about: Sequence[Exact], divisor: Divisor) -> tuple[Exact, ...]:
    """The variance of each coordinate."""
    columns = zip(*points, strict=True)
    return tuple(variance(values, middle, divisor) for values, middle in zip(columns, about, strict=True))


def centred(points: Table, about: Sequence[Exact]) -> Rows:
    return tuple(difference(point, about) for point in points)


def scatter(points: Table, about: Sequence[Exact]) -> Rows:
    """The sum of the outer products of the deviations, undivided."""
    return gram(centred(points, about))


def covariance(points: Table, about: Sequence[Exact], divisor: Divisor) -> Rows:
    return scale(scatter(points, about), ratio(1, denominator(len(points), divisor)))
