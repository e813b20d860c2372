"""The network and example of a backpropagation question, and how they are drawn."""

from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Num,
    Nums,
    Rng,
    require,
)
from mlexam.authoring.weights import check_matrix, check_rate, signed, signed_rows


class Example(Given):
    x: Nums
    target: Nums
    learning_rate: Num
    hidden_weights: tuple[Nums, ...]
    hidden_biases: Nums
    output_weights: tuple[Nums, ...]
    output_biases: Nums
    update_biases: bool = True

    def check(self) -> None:
        inputs, hidden, outputs = self.sizes
        require(all(self.sizes), "'x', 'hidden_biases' and 'output_biases' each need a value for every unit")
        require(len(self.target) == outputs, f"there are {len(self.target)} targets for {outputs} output biases")
        check_matrix("'hidden_weights'", self.hidden_weights, hidden, inputs)
        check_matrix("'output_weights'", self.output_weights, outputs, hidden)
        check_rate(self.learning_rate)

    @property
    def sizes(self) -> list[int]:
        return [len(self.x), len(self.hidden_biases), len(self.output_biases)]

    @property
    def bias_rate(self) -> Exact:
        return self.learning_rate if self.update_biases else 0


def draw(
    rng: Rng,
    inputs: Annotated[int, Field(ge=1, le=3)] = 2,
    hidden: Annotated[int, Field(ge=1, le=3)] = 2,
    outputs: Annotated[int, Field(ge=1, le=2)] = 1,
    update_biases: bool = True,
) -> Example:
    return Example(
        x=signed(rng, inputs, 1, 2),
        target=rng.integers(0, 1, outputs),
        learning_rate=rng.choice(("0.5", "0.8", "1")),
        hidden_weights=signed_rows(rng, hidden, inputs, 1, 6, per=10),
        hidden_biases=signed(rng, hidden, 1, 5, per=10),
        output_weights=signed_rows(rng, outputs, hidden, 6, 12, per=10),
        output_biases=signed(rng, outputs, 1, 5, per=10),
        update_biases=update_biases,
    )
