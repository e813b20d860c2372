"""Binary splits of a numeric attribute."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from mlexam.core.exact import Exact, Point, by_value, compare
from mlexam.solvers.impurity import Counts


def midpoints(values: Iterable[Exact]) -> Point:
    return tuple((first + second) / 2 for first, second in pairwise(values))


def thresholds(values: Iterable[Exact]) -> Point:
    return midpoints(sorted(set(values), key=by_value))


def sides(values: Point, labels: Sequence[str], classes: Sequence[str], threshold: Exact) -> tuple[Counts, Counts]:
    """The class counts of the rows with a value up to `threshold`, and of the rest."""
    low = [label for value, label in zip(values, labels, strict=True) if compare(value, threshold) <= 0]
    return tuple(map(low.count, classes)), tuple(labels.count(label) - low.count(label) for label in classes)
