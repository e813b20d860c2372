"""The examples of a ridge regression, and how they are drawn."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Given,
    Num,
    Nums,
    Rng,
    require,
)
from mlexam.authoring.samples import check_points, deviations
from mlexam.solvers.linear_algebra import transpose


class Examples(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    strength: Num = Field(alias="lambda")
    intercept: bool = True
    query: Nums | None = None

    def check(self) -> None:
        check_points(self.inputs, self.query)
        require(self.n == len(self.targets), f"there are {self.n} inputs and {len(self.targets)} targets")
        require(self.strength >= 0, "lambda cannot be negative")

    @property
    def n(self) -> int:
        return len(self.inputs)


def draw(
    rng: Rng, size: Annotated[int, Field(ge=3, le=6)] = 4, features: Literal[1, 2] = 2, intercept: bool = True
) -> Examples:
    while True:
        columns = [deviations(rng, size, 2) if intercept else rng.integers(-1, 3, size) for _ in range(features)]
        strength = rng.integer(1, 6)
        if targets := _pleasant_targets(rng, columns, strength):
            break
    shifts = rng.integers(2, 5, features) if intercept else (0,) * features
    inputs = transpose([[at + shift for at in values] for values, shift in zip(columns, shifts, strict=True)])
    while (query := rng.integers(1, 7, features)) in (*inputs, shifts):
        pass
    return Examples.model_validate(
        {"inputs": inputs, "targets": targets, "lambda": strength, "intercept": intercept, "query": query}
    )


def _pleasant_targets(rng: Rng, columns: list[tuple[int, ...]], strength: int) -> list[int] | None:
    """Targets with a whole mean that give weights in tenths, none 0 and one of at least a half, if some turn up."""

    def inner(first: tuple[int, ...], second: tuple[int, ...]) -> int:
        return sum(p * q for p, q in zip(first, second, strict=True))

    first, last = columns[0], columns[-1]
    a, d = inner(first, first) + strength, inner(last, last) + strength
    b = inner(first, last) if len(columns) == 2 else 0
    if (len(columns) == 2 and (not b or first == last)) or (det := a * d - b * b) % 5:
        return None
    for _ in range(8):
        middle = rng.integer(5, 12)
        targets = tuple(middle + step for step in deviations(rng, len(first), 5))
        u, v = inner(first, targets), inner(last, targets)
        tops = abs(d * u - b * v), abs(a * v - b * u)
        if u and v and 2 * max(tops) >= det and all(top and 10 * top % det == 0 for top in tops):
            return list(targets)
    return None
