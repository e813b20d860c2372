"""A grid search with k-fold cross-validation: its cost, its mean scores and its winner."""

import math
from collections.abc import Sequence
from decimal import Decimal
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from mlexam.authoring import (
    Choice,
    Convention,
    Count,
    Exact,
    Given,
    Grid,
    Mistake,
    Name,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    by_value,
    exact,
    highest,
    lowest,
    mean,
    require,
    table,
)
from mlexam.authoring.samples import deviations

Value = bool | int | float | str | None
Goal = Literal["max", "min"]
Story = Literal["svm", "tree", "knn", "network"]
GRIDS: dict[Story, dict[str, tuple[Value, ...]]] = {
    "svm": {"C": (0.1, 1, 10), "kernel": ("linear", "rbf")},
    "tree": {"depth": (3, 5, 8), "criterion": ("gini", "entropy")},
    "knn": {"k": (3, 5, 9), "metric": ("euclidean", "manhattan")},
    "network": {"units": (16, 32, 64), "activation": ("relu", "tanh")},
}
WRONG_WAY = Mistake("wrong_way", "choosing the worst candidate instead of the best", guarded=False)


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
    goal: Annotated[Goal, Convention(lambda goal: "min" if goal == "max" else "max", WRONG_WAY)] = "max"
    refit: bool = True
    story: Story | None = None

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

    def winner(self, scores: Sequence[Exact]) -> int:
        """The position of the best of `scores`."""
        choose = highest if self.goal == "max" else lowest
        return choose(dict(enumerate(scores)), tie="two candidates tie for the best score")

    def best_of(self, scores: Sequence[Exact]) -> Exact:
        return (max if self.goal == "max" else min)(scores, key=by_value)

    def finalists(self, means: Point) -> tuple[int, int]:
        """The positions of the best candidate and the second best."""
        first, second, *_ = sorted(range(len(means)), key=lambda row: by_value(means[row]), reverse=self.goal == "max")
        return first, second

    def value_in(self, row: int, setting: str) -> Value:
        return list(product(*self.grid.values()))[row][list(self.grid).index(setting)]


search = Template(
    "cross-validation",
    "Grid search with cross-validation",
    Search,
    """
    A grid search tries every combination of the hyperparameter values below, with << folds >>-fold cross-validation
    on << samples >> examples.
    """,
    parts=["fold_sizes", "means", "best.*", "best_mean"],
    closing="""The best mean is a little too optimistic, because it was chosen as the best of several. A separate test
    set would give a fair estimate.""",
)
search.stories(
    {
        "svm": "A bank tunes a support vector machine that predicts which loans will be repaid.",
        "tree": "A hospital tunes a decision tree that predicts which patients will return within a month.",
        "knn": "A museum tunes a nearest-neighbour classifier that identifies beetles from their measurements.",
        "network": "A post office tunes a neural network that reads handwritten digits.",
    }
)
search.passage("folds", "The folds are as equal in size as they can be.", about=["fold_sizes"])
higher_wins, refits = search.has("goal", "max"), search.has("refit")

search.passage(
    "higher",
    "The table gives each candidate's validation score on each fold; a **higher** score is better. << results >>",
    when=higher_wins,
)
search.passage(
    "lower",
    "The table gives each candidate's validation score on each fold; a **lower** score is better. << results >>",
    when=~higher_wins,
)
search.passage("means", "Candidates are compared by the plain mean of their fold scores.", about=["means"])
search.passage("refit", "The best one is then fitted again on all the examples.", when=refits, about=["fits"])
search.passage("no_refit", "The best one is not fitted again on all the examples.", when=~refits, about=["fits"])


@search.index
def setting(grid: dict[str, tuple[Value, ...]]) -> list[str]:
    return list(grid)


@search.form
def uneven(samples: int, folds: int) -> bool:
    return samples % folds > 0


@search.form
def sum_differs(sizes: Sequence[int]) -> bool:
    return math.prod(sizes) != sum(sizes)


@search.part(
    "The sizes of the folds, largest first",
    Vector(low=0, whole=True),
    note=r"""Every example is in exactly one fold, and $<< samples >> = << folds >> \cdot << samples // folds >> +
    << samples % folds >>$. Each example left over goes to a different fold.""",
    hint="Divide the examples by the folds, and share out the remainder one at a time.",
)
def fold_sizes(samples: int, folds: int) -> list[int]:
    return [samples // folds + (fold < samples % folds) for fold in range(folds)]


@fold_sizes.mistake("dropping the examples that are left over", when=uneven)
def rounded_down(samples: int, folds: int) -> list[int]:
    return [samples // folds] * folds


candidates = search.formula(
    "candidates = product(sizes)",
    "The number of candidates",
    Count(1),
    formula=r"\text{candidates}",
    hint="Each value of one hyperparameter is tried with each value of the others.",
    note="Each value of one hyperparameter is tried with each value of the others.",
)
candidates.wrong_formula(
    Mistake("added", "adding the sizes of the grid instead of multiplying"), "sum(sizes)", when=sum_differs
)


@search.part(
    "The number of times that a model is fitted, in all",
    Count(1),
    symbol=r"\text{fits}",
    formula={refits: r"\text{candidates} \cdot \text{folds} + 1", ~refits: r"\text{candidates} \cdot \text{folds}"},
    work={refits: r"<< candidates >> \cdot << folds >> + 1", ~refits: r"<< candidates >> \cdot << folds >>"},
    note="Each candidate is fitted once for each fold, on all the other folds.",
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
    note="One fold can be lucky or unlucky. The mean uses every example once for validation, so it is steadier.",
)
def means(scores: Rows) -> Point:
    return tuple(map(mean, scores))


@search.part(
    "The mean score of the best candidate",
    Number(),
    formula={higher_wins: r"\max_i \bar s_i", ~higher_wins: r"\min_i \bar s_i"},
    work={higher_wins: r"\max << means >>", ~higher_wins: r"\min << means >>"},
)
def best_mean(given: Search, means: Point) -> Exact:
    return means[given.winner(means)]


@search.part(
    "The value of << setting >> in the best candidate",
    lambda grid, setting: Choice(grid[setting]),
    id="best.{setting}",
    note={
        higher_wins: "Read the row with the highest mean, << best_mean >>.",
        ~higher_wins: "Read the row with the lowest mean, << best_mean >>.",
    },
    hint="Compare the candidates by their means, not by single folds.",
)
def best(given: Search, setting: str, means: Point) -> Value:
    return given.value_in(given.winner(means), setting)


SINGLE_FOLD = Mistake("single_fold", "choosing by the best single fold instead of the mean")


@best.mistake(SINGLE_FOLD)
def luckiest(given: Search, setting: str) -> Value:
    return given.value_in(given.winner([given.best_of(row) for row in given.scores]), setting)


@best_mean.mistake(SINGLE_FOLD)
def best_fold(given: Search) -> Exact:
    return given.best_of([score for row in given.scores for score in row])


fold_sizes.within(0, "samples")
best_mean.within("scores")


@search.exhibit
def results(grid: dict[str, tuple[Value, ...]], scores: Rows, folds: int) -> Grid:
    rows = ((*map(_printed, values), *row) for values, row in zip(product(*grid.values()), scores, strict=True))
    return table(rows, (*grid, *(f"Fold {fold}" for fold in range(1, folds + 1))))


def _printed(value: Value) -> Value:
    """As beside its tick box."""
    return str(value) if value is None or isinstance(value, bool) else value


@search.form
def has_runner_up(scores: Rows) -> bool:
    return len(set(map(mean, scores))) == len(scores) > 1


@search.step(when=has_runner_up)
def folds_won(given: Search, means: Point) -> int:
    first, second = (given.scores[row] for row in given.finalists(means))
    return sum(given.best_of(pair) != pair[1] for pair in zip(first, second, strict=True))


@search.meaning(
    "Compare the best candidate with the second best, fold by fold. How firm is its lead?",
    {
        "every": "It is better on every fold, so the choice does not depend on the fold.",
        "most": "It is better on more than half of the folds, but not on all.",
        "few": "It is better on at most half of the folds, so its lead may well be luck.",
    },
    when=has_runner_up,
    hint="Find the two best means, and compare those two rows column by column.",
    note="""The best candidate is better than the second best on << folds_won >> of the << folds >> folds. A small
    lead in the mean says little if the folds disagree.""",
)
def firmness(folds_won: int, folds: int) -> str:
    return "every" if folds_won == folds else "most" if 2 * folds_won > folds else "few"


@search.draw
def draw(rng: Rng, folds: Annotated[int, Field(ge=3, le=5)] = 4, goal: Goal = "max", story: Story = "svm") -> Search:
    grid, level, agreeing = GRIDS[story], rng.integer(58, 76), rng.chance(0.6)
    candidates = list(product(*grid.values()))
    while True:
        percents = _percents(rng, level, len(candidates), folds, agreeing)
        best = candidates[percents.index(max(percents, key=sum))]
        peak = max(map(max, percents))
        lucky = [candidate for candidate, row in zip(candidates, percents, strict=True) if peak in row]
        # Choosing by the best single fold must get every hyperparameter wrong.
        if len(lucky) == 1 and set(best).isdisjoint(lucky[0]):
            break
    rows = tuple(tuple(exact(each if goal == "max" else 100 - each) / 100 for each in row) for row in percents)
    samples = folds * rng.integer(20, 150) + rng.integer(1, folds - 1)
    return Search(samples=samples, folds=folds, grid=grid, scores=rows, goal=goal, refit=rng.chance(), story=story)


def _percents(rng: Rng, level: int, count: int, folds: int, agreeing: bool) -> list[tuple[int, ...]]:
    """Rows with different whole means. If `agreeing`, the two best find the same folds hard."""
    centres = sorted(rng.sample(range(level, level + 12), count), reverse=True)
    # Swings as large as the gaps between the means let a weak candidate have the best single fold.
    swings = [deviations(rng, folds, 9, distinct=folds) for _ in centres]
    if agreeing:
        centres[0] += 1
        swings[1] = tuple(map(sum, zip(swings[0], deviations(rng, folds, 2, distinct=2), strict=True)))
    return list(rng.shuffled(tuple(centre + s for s in row) for centre, row in zip(centres, swings, strict=True)))
