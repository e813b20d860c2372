"""Exact vectors and distances."""

import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Literal

from sympy import Rational

from mlexam.core.exact import Exact, Point, mean, rational, sqrt, total

Metric = Literal["euclidean", "manhattan"]


def dot(first: Sequence[Exact], second: Sequence[Exact]) -> Exact:
    pairs = list(zip(first, second, strict=True))
    if _are_rational(first, second):
        return _sum_of_fractions((a.p * b.p, a.q * b.q) for a, b in pairs)
    return total(a * b for a, b in pairs)


def difference(first: Sequence[Exact], second: Sequence[Exact]) -> Point:
    return tuple(a - b for a, b in zip(first, second, strict=True))


def norm(vector: Sequence[Exact]) -> Exact:
    return sqrt(dot(vector, vector))


def squared_distance(first: Sequence[Exact], second: Sequence[Exact]) -> Exact:
    if _are_rational(first, second):
        pairs = zip(first, second, strict=True)
        return _sum_of_fractions(((a.p * b.q - b.p * a.q) ** 2, (a.q * b.q) ** 2) for a, b in pairs)
    gap = difference(first, second)
    return dot(gap, gap)


def distance(first: Sequence[Exact], second: Sequence[Exact], metric: Metric = "euclidean") -> Exact:
    if metric == "euclidean":
        return sqrt(squared_distance(first, second))
    return total(map(abs, difference(first, second)))


def centre(points: Sequence[Sequence[Exact]]) -> Point:
    return tuple(map(mean, zip(*points, strict=True)))


def _are_rational(first: Sequence[Exact], second: Sequence[Exact]) -> bool:
    return all(map(isinstance, (*first, *second), repeat(Rational)))


def _sum_of_fractions(fractions: Iterable[tuple[int, int]]) -> Exact:
    """In Python integers, since each SymPy operation costs as much as the whole sum."""
    numerator, denominator = 0, 1
    for top, bottom in fractions:
        common = math.lcm(denominator, bottom)
        numerator, denominator = numerator * (common // denominator) + top * (common // bottom), common
    return rational(numerator, denominator)
