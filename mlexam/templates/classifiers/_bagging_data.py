"""The data of a bagged ensemble: its samples and its predictions."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Given, Names, Rng, Unfair, require
from mlexam.solvers import bagging as solver

MAX_ROWS = 200
CLASSES = ("Yes", "No")

RowNumbers = tuple[int, ...]


class Ensemble(Given):
    labels: Names
    samples: tuple[RowNumbers, ...]
    predictions: tuple[Names, ...]
    query_predictions: Names

    def check(self) -> None:
        require(self.labels and self.samples, "there must be labelled rows, and at least one sample")
        require(self.size <= MAX_ROWS, f"there are {self.size} rows, and the limit is {MAX_ROWS}")
        require(
            len(self.samples) == len(self.predictions) == len(self.query_predictions),
            "'samples', 'predictions' and 'query_predictions' must each have one entry for each model",
        )
        for model, (sample, predicted) in enumerate(zip(self.samples, self.predictions, strict=True), 1):
            require(sample and set(sample) <= set(self.rows), f"sample {model} must hold rows from 1 to {self.size}")
            require(len(predicted) == self.size, f"model {model} has {len(predicted)} predictions for {self.size} rows")

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def rows(self) -> range:
        return range(1, self.size + 1)

    @cached_property
    def classes(self) -> Names:
        return tuple(sorted(set(self.labels).union(self.query_predictions, *self.predictions)))

    @property
    def training_errors(self) -> int:
        return self.errors({row: self.whole_vote(row) for row in self.rows})

    def whole_vote(self, row: int) -> str:
        return solver.majority((predicted[row - 1] for predicted in self.predictions), f"row {row}")

    def errors(self, verdicts: dict[int, str]) -> int:
        return sum(verdict != self.labels[row - 1] for row, verdict in verdicts.items())


def draw(rng: Rng, size: Annotated[int, Field(ge=6, le=12)] = 8, models: Literal[3, 5] = 3) -> Ensemble:
    labels = rng.shuffled(CLASSES[row % 2] for row in range(size))
    rows = range(1, size + 1)
    always = rng.choice(rows)
    # Each of the other rows is out of some bag, so that all students hold as many votes.
    absent = {row: rng.sample(range(models), rng.integer(1, models // 2 + 1)) for row in rows if row != always}
    bags = [[row for row in rows if model not in absent.get(row, ())] for model in range(models)]
    if not all(size / 2 <= len(drawn) <= size - 2 for drawn in bags):
        raise Unfair("every sample leaves out a usual share of the rows")
    by_row = [_row_predictions(rng, label, absent.get(row, ()), models) for row, label in enumerate(labels, 1)]
    return Ensemble(
        labels=labels,
        samples=tuple(rng.shuffled([*drawn, *(rng.choice(drawn) for _ in rows[len(drawn) :])]) for drawn in bags),
        predictions=tuple(zip(*by_row, strict=True)),
        query_predictions=rng.shuffled([*CLASSES, *(rng.choice(CLASSES) for _ in range(models - 2))]),
    )


def _row_predictions(rng: Rng, label: str, absent: RowNumbers, models: int) -> Names:
    """Models are right more often on rows that they drew, and the first two that did not draw a row agree on it."""
    other = CLASSES[1 - CLASSES.index(label)]
    predicted = [label if rng.chance(0.6 if model in absent else 0.85) else other for model in range(models)]
    if len(absent) > 1:
        predicted[absent[1]] = predicted[absent[0]]
    return tuple(predicted)
