"""The rows and weights of a logistic regression question, and how they are drawn."""

from itertools import product
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Num,
    Nums,
    Point,
    Rng,
    Rows,
    Unfair,
    approximate,
    exact,
)
from mlexam.authoring.weights import (
    check_examples,
    check_rate,
    signed,
)
from mlexam.solvers.geometry import dot
from mlexam.solvers.linear_algebra import transpose


class Batch(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    weights: Nums
    bias: Num = exact(0)
    learning_rate: Num

    def check(self) -> None:
        check_examples(self.inputs, self.targets, self.weights)
        check_rate(self.learning_rate)

    @property
    def m(self) -> int:
        return len(self.inputs)

    @property
    def columns(self) -> Rows:
        return transpose(self.inputs)

    def nets(self, weights: Point, bias: Exact) -> Point:
        return tuple(dot(weights, row) + bias for row in self.inputs)

    def column_means(self, errors: Point) -> Point:
        return tuple(dot(errors, column) / self.m for column in self.columns)


def draw(
    rng: Rng, size: Annotated[int, Field(ge=2, le=5)] = 3, features: Annotated[int, Field(ge=1, le=3)] = 2
) -> Batch:
    batch = Batch(
        inputs=rng.sample([spot for spot in product(range(-2, 4), repeat=features) if any(spot)], size),
        targets=rng.shuffled([0, 1, *rng.integers(0, 1, size - 2)]),
        weights=signed(rng, features, 1, 8, per=10),
        bias=signed(rng, 1, 1, 6, per=10)[0],
        learning_rate=rng.choice(("0.1", "0.2", "0.5")),
    )
    nets = [approximate(net) for net in batch.nets(batch.weights, batch.bias)]
    if not all(0.05 < abs(net) <= 2.5 for net in nets):
        raise Unfair("no probability is near 0, 0.5 or 1")
    if len(set(map(abs, nets))) < size:
        raise Unfair("each row's probability needs its own working")
    if not min(nets) < 0 < max(nets):
        raise Unfair("the boundary passes between the rows")
    return batch
