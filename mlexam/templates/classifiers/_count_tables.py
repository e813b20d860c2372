"""The data of a question on split criteria: the class counts for each value of each attribute."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from mlexam.authoring import Given, Name, Rng, Unfair, approximate, require
from mlexam.solvers import impurity
from mlexam.solvers.impurity import Counts

ATTRIBUTES = ("Income", "Debt", "Savings", "Rent")
LEVELS = {2: ("Low", "High"), 3: ("Low", "Medium", "High")}
MAX_COUNT = 10**9
LEAST_GAIN = 0.03
CLEAR_GAP = 0.005
ATTEMPTS = 50

Branches = dict[str, dict[str, Counts]]


class CountTables(Given):
    attributes: dict[Name, dict[Name, tuple[Annotated[int, Field(ge=0, le=MAX_COUNT)], ...]]]

    def check(self) -> None:
        require(self.attributes and all(self.attributes.values()), "there must be attributes, each with its values")
        lengths = {len(counts) for values in self.attributes.values() for counts in values.values()}
        require(len(lengths) == 1, "every value needs one count for each class")
        require(sum(self.totals), "there are no examples")
        for name, values in self.attributes.items():
            own = _class_totals(values.values())
            require(own == self.totals, f"the class totals of '{name}' are {own}, but the first's are {self.totals}")

    @cached_property
    def totals(self) -> Counts:
        return _class_totals(next(iter(self.attributes.values())).values())

    @cached_property
    def branches(self) -> Branches:
        """Without the values that no example has."""
        return {
            name: {value: counts for value, counts in values.items() if any(counts)}
            for name, values in self.attributes.items()
        }

    @cached_property
    def sizes(self) -> dict[str, Counts]:
        return {name: tuple(map(sum, values.values())) for name, values in self.branches.items()}


def _class_totals(branches: Iterable[Counts]) -> Counts:
    return tuple(map(sum, zip(*branches, strict=True)))


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=24, le=60)] = 30,
    attributes: Annotated[int, Field(ge=2, le=4)] = 2,
    values: Annotated[int, Field(ge=2, le=3)] = 2,
) -> CountTables:
    # Even classes would have an entropy of 1, which takes no work.
    minority = rng.integer(size // 4, 2 * size // 5)
    totals = rng.shuffled((minority, size - minority))
    return CountTables(attributes={name: _branches(rng, totals, values) for name in ATTRIBUTES[:attributes]})


def _branches(rng: Rng, totals: Counts, values: int) -> dict[str, Counts]:
    for _ in range(ATTEMPTS):
        branches = tuple(zip(*(_shared_out(rng, count, values) for count in totals), strict=True))
        gain = approximate(impurity.gain(branches))
        if gain >= LEAST_GAIN and abs(gain / approximate(impurity.split_info(branches)) - gain) >= CLEAR_GAP:
            return dict(zip(LEVELS[values], branches, strict=True))
    raise Unfair("every attribute has some gain, and a gain ratio that differs from it")


def _shared_out(rng: Rng, count: int, shares: int) -> list[int]:
    """No share is empty, so no branch is pure and every student has as many logarithms to take."""
    cuts = sorted(rng.sample(range(1, count), shares - 1))
    return [end - start for start, end in pairwise([0, *cuts, count])]
