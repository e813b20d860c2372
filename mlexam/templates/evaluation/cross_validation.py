"""A grid search with k-fold cross-validation: its cost, its mean scores and its winner."""

import math
from collections.abc import Sequence
from decimal import Decimal
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from mlexam.authoring import (
    Choice,
    Count,
    Exact,
    Given,
    Grid,
    Name,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    exact,
    mean,
    require,
    table,
)
from mlexam.authoring.samples import deviations
from mlexam.solvers import model_selection as solver
from mlexam.solvers.model_selection import Goal

Value = bool | int | float | str | None
Story = Literal["svm", "tree", "knn", "network"]
GRIDS: dict[Story, dict[str, tuple[Value, ...]]] = {
    "svm": {"C": (0.1, 1, 10), "kernel": ("linear", "rbf")},
    "tree": {"depth": (3, 5, 8), "criterion": ("gini", "entropy")},
    "knn": {"k": (3, 5, 9), "metric": ("euclidean", "manhattan")},
    "network": {"units": (16, 32, 64), "activation": ("relu", "tanh")},
}


def _to_value(value: Any) -> Value:
    """Whatever scikit-learn's grids usually hold, such as None for no limit."""
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return float(value)
    if value is None or isinstance(value, int) or (isinstance(value, str) and value.strip()):
        return value
    raise ValueError("should be a number, a word, true or false")


class Search(Given):
    samples: int
    folds: int
    grid: dict[Name, tuple[Annotated[Any, PlainValidator(_to_value)], ...]]
    scores: tuple[Nums, ...]
    goal: Goal = "max"
    refit: bool = True

    def check(self) -> None:
        require(2 <= self.folds <= self.samples, "'folds' must be from 2 to the number of samples")
        require(self.grid, "'grid' needs at least one hyperparameter")
        for name, values in self.grid.items():
            require(values, f"'{name}' has no values in the grid")
            require(len(set(values)) == len(values), f"'{name}' has the same value twice in the grid")
        count = math.prod(self.sizes)
        require(len(self.scores) == count, f"the grid has {count} candidates, but 'scores' has {len(self.scores)} rows")
        for number, row in enumerate(self.scores, 1):
            require(len(row) == self.folds, f"row {number} of 'scores' has {len(row)} values for {self.folds} folds")

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.grid.values()))

    def value_in(self, row: int, setting: str) -> Value:
        return list(product(*self.grid.values()))[row][list(self.grid).index(setting)]


search = Template(
    "cross-validation",
    "Grid search with cross-validation",
    Search,
    """
    A grid search tries every combination of the hyperparameter values below, with << folds >>-fold cross-validation
    on << samples >> examples. The folds are as equal in size as they can be. The table gives each candidate's
    validation score on each fold; a **<% if goal == 'max' %>higher<% else %>lower<% endif %>** score is better.
    << results >>
    Candidates are compared by the plain mean of their fold scores.
    The best one is <% if refit %>then<% else %>not<% endif %> fitted again on all the examples.
    """,
    parts=["fold_sizes", "means", "best.*", "best_mean"],
)


@search.draw
def draw(rng: Rng, folds: Annotated[int, Field(ge=3, le=5)] = 4, goal: Goal = "max", story: Story = "svm") -> Search:
    grid, level = GRIDS[story], rng.integer(58, 78)
    rows = []
    for centre in rng.sample(range(level, level + 12), math.prod(map(len, grid.values()))):
        # Swings as large as the gaps between the means let a weak candidate have the best single fold.
        swings = deviations(rng, folds, 9, distinct=folds)
        percents = [centre + swing if goal == "max" else 100 - centre - swing for swing in swings]
        rows.append(tuple(exact(percent) / 100 for percent in percents))
    samples = folds * rng.integer(20, 150) + rng.integer(1, folds - 1)
    return Search(samples=samples, folds=folds, grid=grid, scores=tuple(rows), goal=goal, refit=rng.chance())


@search.index
def setting(grid: dict[str, tuple[Value, ...]]) -> list[str]:
    return list(grid)


@search.part(
    "The sizes of the folds, largest first",
    Vector(low=0, whole=True),
    note=r"$<< samples >> = << folds >> \cdot << samples // folds >> + << samples % folds >>$."
    "<% if samples % folds %> Each example left over goes to a different fold.<% endif %>",
    hint="Divide the examples by the folds, and share out the remainder one at a time.",
)
def fold_sizes(samples: int, folds: int) -> Sequence[int]:
    return solver.fold_sizes(samples, folds)


@fold_sizes.mistake("dropping the examples that are left over", when=lambda samples, folds: samples % folds)
def rounded_down(samples: int, folds: int) -> Sequence[int]:
    return [samples // folds] * folds


@search.part(
    "The number of candidates",
    Count(1),
    formula=r"\text{candidates}",
    work="<< factors('@', sizes) >>",
    hint="Each value of one hyperparameter is tried with each value of the others.",
)
def candidates(sizes: Sequence[int]) -> int:
    return math.prod(sizes)


@candidates.mistake(
    "adding the sizes of the grid instead of multiplying", when=lambda sizes: math.prod(sizes) != sum(sizes)
)
def added(sizes: Sequence[int]) -> int:
    return sum(sizes)


@search.part(
    "The number of times that a model is fitted, in all",
    Count(1),
    formula=r"\text{fits} = \text{candidates} \cdot \text{folds}<% if refit %> + 1<% endif %>",
    work=r"<< candidates >> \cdot << folds >><% if refit %> + 1<% endif %>",
)
def fits(candidates: Exact, folds: int, refit: bool) -> Exact:
    return candidates * folds + int(refit)


@fits.mistake("counting one fit for each candidate instead of one for each fold")
def once_each(candidates: Exact, refit: bool) -> Exact:
    return candidates + int(refit)


@search.part(
    "The mean score of each candidate, in the order of the table",
    lambda scores: Vector(low=math.floor(min(map(min, scores))), high=math.ceil(max(map(max, scores)))),
    entry=r"\bar s_<< i + 1 >> = \frac{<< terms('@', scores[i]) >>}{<< folds >>}",
    hint="Add the scores in each row and divide by the number of folds.",
    points=3,
)
def means(scores: Rows) -> Point:
    return tuple(map(mean, scores))


@search.part(
    "The mean score of the best candidate",
    Number(),
    formula=r"<% if goal == 'max' %>\max<% else %>\min<% endif %>_i \bar s_i",
    work=r"<% if goal == 'max' %>\max<% else %>\min<% endif %> << means >>",
)
def best_mean(means: Point, goal: Goal) -> Exact:
    return means[solver.winner(means, goal)]


@search.part(
    "The value of << setting >> in the best candidate",
    lambda grid, setting: Choice(grid[setting]),
    id="best.{setting}",
    note="Read the row with the <% if goal == 'max' %>highest<% else %>lowest<% endif %> mean, << best_mean >>.",
    hint="Compare the candidates by their means, not by single folds.",
)
def best(given: Search, setting: str, means: Point) -> Value:
    return given.value_in(solver.winner(means, given.goal), setting)


SINGLE_FOLD = "choosing by the best single fold instead of the mean"


@best.mistake(SINGLE_FOLD)
def luckiest(given: Search, setting: str) -> Value:
    return given.value_in(
        solver.winner([solver.best_score(row, given.goal) for row in given.scores], given.goal), setting
    )


@best_mean.mistake(SINGLE_FOLD)
def best_fold(scores: Rows, goal: Goal) -> Exact:
    return solver.best_score([score for row in scores for score in row], goal)


@search.exhibit
def results(grid: dict[str, tuple[Value, ...]], scores: Rows, folds: int) -> Grid:
    rows = ((*map(_printed, values), *row) for values, row in zip(product(*grid.values()), scores, strict=True))
    return table(rows, (*grid, *(f"Fold {fold}" for fold in range(1, folds + 1))))


def _printed(value: Value) -> Value:
    """As beside its tick box."""
    return str(value) if value is None or isinstance(value, bool) else value
