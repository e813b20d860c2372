"""The k nearest neighbours of a query."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlexam.core.exact import Exact, by_value, compare
from mlexam.errors import IllPosed


def mismatches(first: Sequence[Any], second: Sequence[Any]) -> int:
    """The Hamming distance."""
    return sum(a != b for a, b in zip(first, second, strict=True))


def ranked(distances: Mapping[str, Exact]) -> list[str]:
    return sorted(distances, key=lambda name: by_value(distances[name]))


def nearest(distances: Mapping[str, Exact], k: int) -> list[str]:
    """Refuses a tie for the last place. A tie among the neighbours decides nothing."""
    order = ranked(distances)
    if k < len(order) and compare(distances[order[k - 1]], distances[order[k]]) == 0:
        raise IllPosed(f"'{order[k - 1]}' and '{order[k]}' tie for the last place among the {k} nearest neighbours")
    return order[:k]
