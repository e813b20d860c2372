"""Exact vectors and distances."""

from collections.abc import Sequence
from typing import Literal

from mlexam.core.exact import Exact, Point, mean, sqrt, total

Metric = Literal["euclidean", "manhattan"]


def dot(first: Sequence[Exact], second: Sequence[Exact]) -> Exact:
    return total(a * b for a, b in zip(first, second, strict=True))


def difference(first: Sequence[Exact], second: Sequence[Exact]) -> Point:
    return tuple(a - b for a, b in zip(first, second, strict=True))


def norm(vector: Sequence[Exact]) -> Exact:
    return sqrt(dot(vector, vector))


def squared_distance(first: Sequence[Exact], second: Sequence[Exact]) -> Exact:
    gap = difference(first, second)
    return dot(gap, gap)


def distance(first: Sequence[Exact], second: Sequence[Exact], metric: Metric = "euclidean") -> Exact:
    gap = difference(first, second)
    return norm(gap) if metric == "euclidean" else total(map(abs, gap))


def centre(points: Sequence[Sequence[Exact]]) -> Point:
    return tuple(map(mean, zip(*points, strict=True)))
