"""The examples of a decision-tree question, and how they are drawn."""

from collections.abc import Sequence
from functools import cached_property

from mlexam.authoring import Given, Name, Names, Rng, Unfair, lead, require
from mlexam.solvers import id3 as solver
from mlexam.solvers import impurity
from mlexam.solvers.id3 import Criterion, Examples
from mlexam.templates._tables import TableStory, check_table, story_columns
from mlexam.templates.classifiers._tree_exhibits import MEASURES

CLEAR_LEAD = 0.02
LEAST_GAIN = 0.01


class TrainingSet(Given):
    columns: Names
    rows: tuple[Names, ...]
    criterion: Criterion = "entropy"
    query: dict[Name, Name] | None = None

    def check(self) -> None:
        check_table(self.columns, self.rows, self.query)
        if self.query is not None:
            for column, values in self.examples.values.items():
                require(self.query.get(column) in values, f"the query needs a value of '{column}' that the table has")

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.columns, self.rows)

    @property
    def measure(self) -> str:
        return MEASURES[self.criterion]

    def inner_nodes(self, root: str | None) -> list[tuple[Examples, str]]:
        return list(solver.splits(self.examples, root, lambda branch: branch.choice(self.criterion))) if root else []


def draw_examples(rng: Rng, size: int, attributes: int, criterion: Criterion, story: TableStory) -> TrainingSet:
    columns = story_columns(story, attributes)
    *features, (_, classes) = columns.items()
    # Labelling by a hidden tree keeps every student's tree at two splits.
    top, below = rng.sample(range(attributes), 2)
    first, second = rng.shuffled(classes)
    mixed, *pure = rng.shuffled(features[top][1])
    verdicts = dict(zip(pure, (first, second), strict=False))
    inner = dict(zip(rng.shuffled(features[below][1]), (first, second, rng.choice(classes)), strict=False))
    cases = zip(*(_column(rng, values, size) for _, values in features), strict=True)
    rows = tuple((*case, inner[case[below]] if case[top] == mixed else verdicts[case[top]]) for case in cases)
    if not 0.2 * size <= sum(row[-1] == first for row in rows) <= 0.8 * size:
        raise Unfair("both classes are well represented")
    examples = Examples.of(tuple(columns), rows)
    if not _has_two_clear_splits(examples, criterion):
        raise Unfair("the tree has two splits, each a clear winner, and every leaf has examples")
    if any(lead([impurity.gain(examples.branches(column)), 0]) < LEAST_GAIN for column in examples.values):
        raise Unfair("every attribute has some gain")
    query = {name: rng.choice(values) for name, values in features}
    return TrainingSet(columns=tuple(columns), rows=rows, criterion=criterion, query=query)


def _column(rng: Rng, values: Sequence[str], size: int) -> tuple[str, ...]:
    return rng.shuffled([*values, *values, *(rng.choice(values) for _ in range(size - 2 * len(values)))])


def _has_two_clear_splits(examples: Examples, criterion: Criterion) -> bool:
    inner = list(solver.splits(examples, examples.choice(criterion), lambda branch: branch.choice(criterion)))
    return len(inner) == 2 and all(
        all(node.sizes(column)) and lead(node.scores(criterion).values(), lowest_wins=criterion == "gini") >= CLEAR_LEAD
        for node, column in inner
    )
