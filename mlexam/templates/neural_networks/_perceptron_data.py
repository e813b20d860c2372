"""The rows and starting weights of a perceptron question, and how they are drawn."""

from itertools import product
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Given,
    Num,
    Nums,
    Point,
    Rng,
    Unfair,
    exact,
    require,
)
from mlexam.authoring.weights import check_examples, check_rate
from mlexam.solvers import perceptron as solver

MAX_UPDATES = 400
SEARCHES = 2000


class Training(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    weights: Nums
    bias: Num = exact(0)
    learning_rate: Num
    epochs: Annotated[int, Field(ge=1)] = 1

    def check(self) -> None:
        check_examples(self.inputs, self.targets, self.weights)
        check_rate(self.learning_rate)
        require(self.last <= MAX_UPDATES, f"rows times epochs is {self.last}, and the limit is {MAX_UPDATES}")

    @property
    def last(self) -> int:
        return len(self.inputs) * self.epochs

    def row(self, n: int) -> Point:
        return self.inputs[(n - 1) % len(self.inputs)]

    def target(self, n: int) -> Exact:
        return self.targets[(n - 1) % len(self.targets)]

    def steps_of(self, epoch: int) -> range:
        return range((epoch - 1) * len(self.inputs) + 1, epoch * len(self.inputs) + 1)

    def weights_before(self, n: int, new_weights: Each[Point]) -> Point:
        return new_weights[n - 1] if n > 1 else self.weights

    def bias_before(self, n: int, new_bias: Each[Exact]) -> Exact:
        return new_bias[n - 1] if n > 1 else self.bias


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=3, le=6)] = 4,
    dimensions: Annotated[int, Field(ge=2, le=3)] = 2,
    epochs: Annotated[int, Field(ge=1, le=2)] = 1,
    boundary: bool = False,
) -> Training:
    """With `boundary`, one net input is exactly 0; otherwise none is."""
    # The outcome is chosen first, so that half of the runs converge. The search counts in tenths.
    converges = rng.chance()
    spots = [spot for spot in product(range(-3, 4), repeat=dimensions) if any(spot)]
    for _ in range(SEARCHES):
        inputs, teacher = rng.sample(spots, size), rng.integers(-3, 3, dimensions)
        targets = tuple(solver.output(solver.net_input(teacher, 0, row)) for row in inputs)
        if len(set(targets)) == 1:
            continue
        weights, bias, rate = rng.integers(-9, 9, dimensions), rng.integer(-9, 9), rng.choice((1, 2, 5))
        run = list(solver.train(inputs, targets, weights, bias, rate, epochs))
        end = run[-1]
        if (
            len(run) / 2 <= sum(abs(update.error) for update in run) < len(run)
            and sum(update.net == 0 for update in run) == boundary
            and end.bias not in (0, bias)
            and solver.separates(end.weights, end.bias, inputs, targets) == converges
        ):
            return Training(
                inputs=inputs,
                targets=targets,
                weights=tuple(exact(weight) / 10 for weight in weights),
                bias=exact(bias) / 10,
                learning_rate=exact(rate) / 10,
                epochs=epochs,
            )
    raise Unfair("half of the steps or more cause an update, but not all")
