"""Bagging: out-of-bag rows, the out-of-bag error and the ensemble's vote."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Given,
    Grid,
    Members,
    Mistake,
    Names,
    Probability,
    Rng,
    Template,
    Unfair,
    highest,
    listed,
    ratio,
    require,
    table,
)
from mlexam.authoring.meanings import TRENDS
from mlexam.solvers import bagging as solver

MAX_ROWS = 200
CLASSES = ("Yes", "No")

RowNumbers = tuple[int, ...]

Story = Literal["plain", "loans"]


class Ensemble(Given):
    labels: Names
    samples: tuple[RowNumbers, ...]
    predictions: tuple[Names, ...]
    query_predictions: Names
    story: Story = "plain"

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


bag = Template(
    "bagging",
    "Bagging",
    Ensemble,
    """
    Each model of a bagged ensemble is trained on a bootstrap sample of the same << size >> rows. << sample_table >>
    The next table gives the true class of each row and what each model predicts, also for a new query.
    << prediction_table >>
    """,
    parts=["model*.out_of_bag", "oob_error", "prediction"],
    symbols={"size": "n"},
)
bag.passage("vote", "The ensemble predicts by majority vote.", about=["prediction"])
bag.stories({"loans": "A bank predicts whether a loan will be repaid. Each row is an earlier loan."})
bag.passage(
    "out_of_bag",
    """A row's out-of-bag prediction is the majority vote of only the models that never drew it. A row that is in every
    sample has none, and is left out of the out-of-bag error.""",
    about=["oob_prediction"],
)


@bag.index
def model(samples: tuple[RowNumbers, ...]) -> range:
    return range(1, len(samples) + 1)


@bag.index
def row(samples: tuple[RowNumbers, ...], size: int) -> list[int]:
    return sorted({row for sample in samples for row in solver.out_of_bag(sample, size)})


@bag.index
def label(classes: Names) -> Names:
    return classes


def one_class(classes: Names) -> Choice:
    return Choice(classes)


@bag.part(
    "The out-of-bag rows of model << model >>",
    lambda rows: Members(tuple(rows)),
    id="model{model}.out_of_bag",
    hint="Find the rows that do not appear in the model's sample.",
    note="The sample holds rows << rows_drawn >>. The rest are out of bag.",
)
def out_of_bag(samples: tuple[RowNumbers, ...], model: int, size: int) -> list[int]:
    return solver.out_of_bag(samples[model - 1], size)


@bag.part(
    "The out-of-bag prediction for row << row >>",
    one_class,
    id="oob_prediction.{row}",
    hint="Let only the models whose samples lack this row vote.",
    note="Only the models that never drew the row vote. << row_votes >>",
    quiet=True,
)
def oob_prediction(row: int, out_of_bag: Each[RowNumbers], predictions: tuple[Names, ...]) -> str:
    return solver.majority(solver.ballots(row, out_of_bag.values(), predictions).values(), f"row {row}")


EVERYONE_VOTES = Mistake("everyone_votes", "letting every model vote on each row")


@oob_prediction.mistake(EVERYONE_VOTES)
def everyone_votes(given: Ensemble, row: int) -> str:
    return given.whole_vote(row)


@bag.step()
def verdicts(given: Ensemble, out_of_bag: Each[RowNumbers], oob_prediction: Each[str]) -> dict[int, str]:
    # A student's out-of-bag rows may include one that has no part, being in every sample.
    left_out = list(out_of_bag.values())
    return {
        row: oob_prediction[row]
        if row in oob_prediction
        else solver.majority(solver.ballots(row, left_out, given.predictions).values(), f"row {row}")
        for row in sorted(set().union(*left_out))
    }


@bag.part(
    "The out-of-bag error rate",
    Probability(),
    note={
        bag.has(
            "verdicts"
        ): """Each row is judged by the models that never drew it. For them it is new data, so this estimates the error
        on new cases without a test set. << verdict_table >>"""
    },
    formula=r"\frac{\text{wrong out-of-bag predictions}}{\text{rows that have one}}",
    work=r"\frac{<< given.errors(verdicts) >>}{<< len(verdicts) >>}",
    points=2,
)
def oob_error(given: Ensemble, verdicts: dict[int, str]) -> Exact:
    return ratio(given.errors(verdicts), len(verdicts))


@oob_error.mistake(EVERYONE_VOTES)
def training_error(given: Ensemble) -> Exact:
    return ratio(given.training_errors, given.size)


@bag.form
def skips_a_row(verdicts: dict[int, str], size: int) -> bool:
    return len(verdicts) < size


@oob_error.mistake("dividing the errors by all the rows", when=skips_a_row)
def over_all_rows(given: Ensemble, verdicts: dict[int, str]) -> Exact:
    return ratio(given.errors(verdicts), given.size)


@bag.part(
    "The number of votes for << label >> on the query",
    Count(),
    id="votes.{label}",
    hint="Every model votes on a new query.",
    note="The models predict << listed(query_predictions) >>.",
    quiet=True,
)
def votes(query_predictions: Names, label: str) -> int:
    return query_predictions.count(label)


@bag.part(
    "The ensemble's prediction for the query",
    one_class,
    hint="Every model votes on a new query.",
    note="Every model votes on a new query. << table(votes.items(), header=['Class', 'Votes']) >>",
)
def prediction(votes: Each[Exact]) -> str:
    return highest(votes, tie="the vote on the query is tied")


left_out_probability = bag.formula(
    "left_out_probability = (1 - 1 / size)^size",
    "The probability that a given row is missing from a bootstrap sample of << size >> rows",
    Probability(),
    note="Each of the $n$ draws misses the row with probability $1 - 1/n$, and the draws are independent.",
    symbol="p",
)
left_out_probability.wrong_formula(
    Mistake("one_draw", "taking the chance of missing a row in one draw only"), "1 - 1 / size"
)


votes.within(0, lambda samples: len(samples))


@bag.meaning(
    """The true class of row 1 was recorded wrongly, and is the other class. The models stay as they are.
    What happens to the out-of-bag error when this is corrected?""",
    TRENDS,
    when=lambda classes: len(classes) == 2,
    hint="Does row 1 have an out-of-bag prediction? If so, was it counted as right?",
    note="""A row counts only through its out-of-bag prediction. If that was right it becomes wrong, and the other way
    round. A row that every model drew does not count at all.""",
)
def corrected_row(verdicts: dict[int, str], labels: Names) -> str:
    return "stays" if 1 not in verdicts else "rises" if verdicts[1] == labels[0] else "falls"


@bag.exhibit
def rows_drawn(samples: tuple[RowNumbers, ...], model: int) -> Any:
    return listed(sorted(set(samples[model - 1])))


@bag.exhibit
def sample_table(samples: tuple[RowNumbers, ...]) -> Grid:
    return table(enumerate(map(listed, samples), 1), header=("Model", "Rows drawn"))


@bag.exhibit
def prediction_table(given: Ensemble) -> Grid:
    return table(
        [*zip(given.rows, given.labels, *given.predictions, strict=True), ("Query", "?", *given.query_predictions)],
        header=("Row", "True class", *(f"Model {model}" for model, _ in enumerate(given.samples, 1))),
    )


@bag.exhibit
def row_votes(row: int, out_of_bag: Each[RowNumbers], predictions: tuple[Names, ...]) -> Grid:
    return table(solver.ballots(row, out_of_bag.values(), predictions).items(), header=("Model", "Vote"))


@bag.exhibit
def verdict_table(given: Ensemble, out_of_bag: Each[RowNumbers], verdicts: dict[int, str]) -> Grid:
    lines = []
    for row, verdict in verdicts.items():
        cast, truth = solver.ballots(row, out_of_bag.values(), given.predictions), given.labels[row - 1]
        lines.append(
            (row, listed(cast), listed(cast.values()), verdict, truth, "right" if verdict == truth else "wrong")
        )
    return table(lines, header=("Row", "Models", "Votes", "Majority", "True class", "Result"))


@bag.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=6, le=12)] = 8, models: Literal[3, 5] = 3, story: Story = "loans"
) -> Ensemble:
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
        story=story,
    )


def _row_predictions(rng: Rng, label: str, absent: RowNumbers, models: int) -> Names:
    """Models are right more often on rows that they drew, and the first two that did not draw a row agree on it."""
    other = CLASSES[1 - CLASSES.index(label)]
    predicted = [label if rng.chance(0.6 if model in absent else 0.85) else other for model in range(models)]
    if len(absent) > 1:
        predicted[absent[1]] = predicted[absent[0]]
    return tuple(predicted)


@bag.fair("the ensemble errs on some row, and more often out of bag, but not nearly always")
def imperfect(given: Ensemble, verdicts: dict[int, str]) -> bool:
    return 0 < given.training_errors < given.errors(verdicts) < len(verdicts) - 1
