"""The examples of a decision-tree question, and how they are drawn."""

from collections.abc import Sequence
from functools import cached_property

from mlexam.authoring import Given, Name, Names, Rng, Tree, Unfair, approximate, lead, require
from mlexam.solvers import id3 as solver
from mlexam.solvers.id3 import Criterion, Examples
from mlexam.templates._tables import TableStory, check_table, story_columns

MEASURES = {"entropy": "information gain", "gain_ratio": "gain ratio", "gini": "weighted Gini impurity"}
MAX_VALUES = 50
CLEAR_LEAD = 0.02
LEAST_GAIN = 0.01
TABLES_TRIED = 60


class TrainingSet(Given):
    columns: Names
    rows: tuple[Names, ...]
    criterion: Criterion = "entropy"
    query: dict[Name, Name] | None = None

    def check(self) -> None:
        check_table(self.columns, self.rows, self.query)
        for column, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            require(len(set(cells)) <= MAX_VALUES, f"'{column}' has more than {MAX_VALUES} different values")

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.columns, self.rows)

    @property
    def measure(self) -> str:
        return MEASURES[self.criterion]

    @property
    def tree_kind(self) -> Tree:
        return Tree(tuple(self.examples.values.items()), tuple(sorted(self.examples.classes)))

    def inner_nodes(self, root: str | None) -> list[tuple[Examples, str]]:
        return list(solver.splits(self.examples, root, lambda branch: branch.choice(self.criterion))) if root else []


def draw_examples(rng: Rng, size: int, attributes: int, criterion: Criterion, story: TableStory) -> TrainingSet:
    """The root and the prediction are chosen first, since turning tables down would favour some of them."""
    columns = story_columns(story, attributes)
    *names, target = columns
    root, prediction = rng.choice(names), rng.choice(columns[target])
    for _ in range(TABLES_TRIED):
        rows = _labelled_rows(rng, list(columns.values()), names.index(root), size)
        rarer = min(sum(row[-1] == label for row in rows) for label in columns[target])
        # Equal classes would make the first answer 1 or 0.5 without any work.
        if not 0.2 * size <= rarer < size / 2:
            continue
        examples = Examples.of(tuple(columns), rows)
        if examples.choice(criterion) == root and (inner := _two_clear_splits(examples, root, criterion)):
            tests = next(tests for tests, label in solver.leaves(inner[1:]) if label == prediction)
            query = {name: rng.choice(columns[name]) for name in names} | dict(tests)
            return TrainingSet(columns=tuple(columns), rows=rows, criterion=criterion, query=query)
    raise Unfair("the classes are uneven, every attribute has some gain, and the tree has two clear splits")


def _labelled_rows(rng: Rng, columns: Sequence[Names], top: int, size: int) -> tuple[Names, ...]:
    """Labelled by a hidden tree, which tests attribute `top` and then, in one branch, another."""
    *features, classes = columns
    below = rng.choice([other for other in range(len(features)) if other != top])
    mixed, *pure = rng.shuffled(features[top])
    verdicts = dict(zip(pure, rng.shuffled(classes), strict=False))
    inner = dict(zip(rng.shuffled(features[below]), (*classes, rng.choice(classes)), strict=False))
    cases = zip(*(_column(rng, values, size) for values in features), strict=True)
    return tuple((*case, inner[case[below]] if case[top] == mixed else verdicts[case[top]]) for case in cases)


def _column(rng: Rng, values: Sequence[str], size: int) -> tuple[str, ...]:
    return rng.shuffled([*values, *values, *(rng.choice(values) for _ in range(size - 2 * len(values)))])


def _two_clear_splits(examples: Examples, root: str, criterion: Criterion) -> list[tuple[Examples, str]]:
    """The inner nodes, if there are two, each with a clear winner and no empty branch. Otherwise nothing."""
    inner = list(solver.splits(examples, root, lambda branch: branch.choice(criterion)))
    fair = (
        len(inner) == 2
        and all(all(node.sizes(column)) for node, column in inner)
        and all(lead(node.scores(criterion).values(), criterion == "gini") >= CLEAR_LEAD for node, _ in inner)
        and all(approximate(gain) >= LEAST_GAIN for gain in examples.scores("entropy").values())
    )
    return inner if fair else []
