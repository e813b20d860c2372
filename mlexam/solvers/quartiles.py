"""Quartiles by four conventions, each as a position in the sorted data that is counted from 1."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal

from mlexam.core.exact import Exact, Point, by_value, compare, exact

Method = Literal["median_of_halves", "tukey_hinges", "linear", "exclusive"]


def ascending(values: Iterable[Exact]) -> Point:
    return tuple(sorted(values, key=by_value))


def position(quartile: int, count: int, method: Method) -> Fraction:
    """Where quartile 1, 2 or 3 lies among `count` values."""
    first = {
        "median_of_halves": Fraction(count // 2 + 1, 2),
        "tukey_hinges": Fraction((count + 1) // 2 + 1, 2),
        "linear": Fraction(count + 3, 4),
        "exclusive": Fraction(count + 1, 4),
    }[method]
    return (first, Fraction(count + 1, 2), count + 1 - first)[quartile - 1]


def neighbours(ordered: Sequence[Exact], place: Fraction) -> tuple[Exact, Exact]:
    """The values on either side of `place`, which are one value if it is whole."""
    return ordered[math.floor(place) - 1], ordered[math.ceil(place) - 1]


def quartile(which: int, ordered: Sequence[Exact], method: Method) -> Exact:
    place = position(which, len(ordered), method)
    below, above = neighbours(ordered, place)
    return below + exact(place % 1) * (above - below) if place % 1 else below


def beyond(values: Iterable[Exact], low: Exact, high: Exact) -> list[Exact]:
    return [value for value in values if compare(value, low) < 0 or compare(value, high) > 0]


def without(values: Iterable[Exact], removed: Iterable[Exact]) -> Point:
    """In ascending order. Each of `removed` takes away one copy."""
    return ascending((Counter(values) - Counter(removed)).elements())
