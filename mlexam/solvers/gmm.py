"""One step of expectation-maximisation for a mixture of normal distributions on a line."""

from collections.abc import Sequence

from mlexam.core.exact import Exact, Point, ratio, total
from mlexam.solvers import gaussian
from mlexam.solvers.geometry import dot
from mlexam.solvers.linear_algebra import Table


def weighted_densities(x: Exact, weights: Point, means: Point, variances: Point) -> Point:
    components = zip(weights, means, variances, strict=True)
    return tuple(weight * gaussian.density(x, mean, variance) for weight, mean, variance in components)


def normalised(values: Sequence[Exact]) -> Point:
    whole = total(values)
    return tuple(ratio(value, whole) for value in values)


def weighted_means(data: Point, shares: Table, counts: Sequence[Exact]) -> Point:
    """`shares` has a row of responsibilities for each component."""
    return tuple(ratio(dot(row, data), count) for row, count in zip(shares, counts, strict=True))


def weighted_variances(data: Point, shares: Table, counts: Sequence[Exact], about: Point) -> Point:
    components = zip(shares, counts, about, strict=True)
    return tuple(ratio(dot(row, [gaussian.square(x - mean) for x in data]), count) for row, count, mean in components)
