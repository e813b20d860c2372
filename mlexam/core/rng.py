"""Seeded random choices that give plain Python and exact values."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import TypeVar

from numpy.random import PCG64

from mlexam.core.exact import Exact, exact

Value = TypeVar("Value")


class Rng:
    """The same `seed` values give the same choices everywhere.

    Only PCG64's raw stream is used, because NumPy may change its distributions between releases.
    """

    def __init__(self, *seed: str | int) -> None:
        digest = hashlib.sha256(json.dumps(seed).encode()).digest()
        self._source = PCG64(int.from_bytes(digest))
        self._words: list[int] = []

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"no whole number lies from {low} to {high}")
        if not self._words:
            self._words = self._source.random_raw(128).tolist()
        return low + (self._words.pop() * (high - low + 1) >> 64)

    def integers(self, low: int, high: int, count: int) -> tuple[int, ...]:
        return tuple(self.integer(low, high) for _ in range(count))

    def decimal(self, low: float, high: float, step: float = 0.1) -> Exact:
        """One of `low`, `low + step`, ... up to `high`, exactly."""
        start, stride = exact(low), exact(step)
        return start + stride * self.integer(0, int((exact(high) - start) / stride))

    def decimals(self, low: float, high: float, step: float, count: int) -> tuple[Exact, ...]:
        return tuple(self.decimal(low, high, step) for _ in range(count))

    def chance(self, probability: float = 0.5) -> bool:
        return self.integer(0, 2**32 - 1) < probability * 2**32

    def choice(self, items: Sequence[Value]) -> Value:
        return items[self.integer(0, len(items) - 1)]

    def sample(self, items: Iterable[Value], count: int) -> tuple[Value, ...]:
        """`count` different items, in random order."""
        pool = list(items)
        return tuple([pool.pop(self.integer(0, len(pool) - 1)) for _ in range(count)])

    def shuffled(self, items: Iterable[Value]) -> tuple[Value, ...]:
        pool = list(items)
        return self.sample(pool, len(pool))
