"""Bagging: out-of-bag rows, the out-of-bag error and the ensemble's vote."""

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Grid,
    Members,
    Names,
    Probability,
    Template,
    highest,
    listed,
    ratio,
    table,
)
from mlexam.solvers import bagging as solver
from mlexam.templates.classifiers._bagging_data import Ensemble, RowNumbers, draw

bag = Template(
    "bagging",
    "Bagging",
    Ensemble,
    r"""
    Each model of a bagged ensemble is trained on a bootstrap sample of the same << size >> rows. << sample_table >>
    The next table gives the true class of each row and what each model predicts, also for a new query.
    << prediction_table >>
    The ensemble predicts by majority vote. A row's out-of-bag prediction is the majority vote of only the models that
    never drew it. A row that is in every sample has none, and is left out of the out-of-bag error.
    """,
    parts=["model*.out_of_bag", "oob_error", "prediction"],
)
bag.draw(draw)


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
    note="The sample holds rows << listed(samples[model - 1] | unique | sort) >>. The rest are out of bag.",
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


@oob_prediction.mistake("letting every model vote on each row")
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
    note="<% if verdicts %>Each row is judged by the models that never drew it. << verdict_table >><% endif %>",
    formula=r"\frac{\text{wrong out-of-bag predictions}}{\text{rows that have one}}",
    work=r"\frac{<< given.errors(verdicts) >>}{<< len(verdicts) >>}",
    points=2,
)
def oob_error(given: Ensemble, verdicts: dict[int, str]) -> Exact:
    return ratio(given.errors(verdicts), len(verdicts))


@oob_error.mistake("letting every model vote on each row")
def training_error(given: Ensemble) -> Exact:
    return ratio(given.training_errors, given.size)


@oob_error.mistake("dividing the errors by all the rows", when=lambda verdicts, size: len(verdicts) < size)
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


@bag.part(
    "The probability that a given row is missing from a bootstrap sample of << size >> rows",
    Probability(),
    formula=r"\left(1 - \frac{1}{n}\right)^n",
    work=r"\left(1 - \frac{1}{<< size >>}\right)^<< size >>",
)
def left_out_probability(size: int) -> Exact:
    return solver.left_out_probability(size)


@left_out_probability.mistake("taking the chance of missing a row in one draw only")
def one_draw(size: int) -> Exact:
    return 1 - ratio(1, size)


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


@bag.fair("the ensemble errs on some row, and more often out of bag, but not nearly always")
def imperfect(given: Ensemble, verdicts: dict[int, str]) -> bool:
    return 0 < given.training_errors < given.errors(verdicts) < len(verdicts) - 1
