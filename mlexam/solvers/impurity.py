"""Entropy and Gini impurity of class counts, and of splits."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from mlexam.core.exact import Exact, log2, rational, total

Counts = tuple[int, ...]
Impurity = Callable[[Counts], Exact]


@lru_cache(maxsize=4096)
def entropy(counts: Counts) -> Exact:
    """In bits, with 0 log 0 = 0."""
    return total(-share * log2(share) for share in _shares(counts))


@lru_cache(maxsize=4096)
def gini(counts: Counts) -> Exact:
    return 1 - total(share**2 for share in _shares(counts))


def weighted_mean(values: Iterable[Exact], sizes: Sequence[int]) -> Exact:
    return total(rational(size, sum(sizes)) * value for size, value in zip(sizes, values, strict=True))


@lru_cache(maxsize=4096)
def after_split(branches: tuple[Counts, ...], impurity: Impurity = entropy) -> Exact:
    """The impurity of the branches, weighted by their sizes."""
    return weighted_mean(map(impurity, branches), [sum(counts) for counts in branches])


@lru_cache(maxsize=4096)
def gain(branches: tuple[Counts, ...], impurity: Impurity = entropy) -> Exact:
    return impurity(tuple(map(sum, zip(*branches, strict=True)))) - after_split(branches, impurity)


def split_info(branches: Sequence[Counts]) -> Exact:
    return entropy(tuple(sum(counts) for counts in branches))


def _shares(counts: Counts) -> list[Exact]:
    return [rational(count, sum(counts)) for count in counts if count]
