"""Grow a decision tree on categorical attributes, one branch for each value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

from mlexam.core.exact import Exact, highest, lowest, ratio
from mlexam.errors import IllPosed
from mlexam.solvers import impurity
from mlexam.solvers.impurity import Counts

Criterion = Literal["entropy", "gain_ratio", "gini"]
Tests = tuple[tuple[str, str], ...]
Leaf = tuple[Tests, str]


@dataclass(frozen=True)
class Examples:
    """The rows that pass `tests`. `values` and `classes` are those of the whole table.

    Values are sorted, so that a question's parts do not depend on the order of its rows. Classes come as first seen.
    """

    rows: tuple[tuple[str, ...], ...]
    values: Mapping[str, tuple[str, ...]]
    classes: tuple[str, ...]
    tests: Tests = ()

    @classmethod
    def of(cls, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Self:
        """From a table with the class in its last column."""
        *cells, labels = zip(*rows, strict=True)
        values = {column: tuple(sorted(set(seen))) for column, seen in zip(columns[:-1], cells, strict=True)}
        return cls(tuple(map(tuple, rows)), values, tuple(dict.fromkeys(labels)))

    def where(self, column: str, value: str) -> "Examples":
        position = list(self.values).index(column)
        rows = tuple(row for row in self.rows if row[position] == value)
        return Examples(rows, self.values, self.classes, (*self.tests, (column, value)))

    @property
    def counts(self) -> Counts:
        labels = [row[-1] for row in self.rows]
        return tuple(map(labels.count, self.classes))

    def branches(self, column: str) -> tuple[Counts, ...]:
        position = list(self.values).index(column)
        pairs = [(row[position], row[-1]) for row in self.rows]
        return tuple(tuple(pairs.count((value, label)) for label in self.classes) for value in self.values[column])

    def sizes(self, column: str) -> Counts:
        return tuple(map(sum, self.branches(column)))

    @property
    def majority(self) -> str:
        """A tie goes to the class seen first in the table."""
        counts = self.counts
        return self.classes[counts.index(max(counts))]

    @property
    def candidates(self) -> list[str]:
        """The columns that can split these rows. A pure node has none."""
        if len({row[-1] for row in self.rows}) < 2:
            return []
        return [column for position, column in enumerate(self.values) if len({row[position] for row in self.rows}) > 1]

    def scores(self, criterion: Criterion) -> dict[str, Exact]:
        return {column: score(self.branches(column), criterion) for column in self.candidates}

    def choice(self, criterion: Criterion) -> str:
        """The column that splits these rows."""
        return best(self.scores(criterion), criterion)


@lru_cache(maxsize=4096)
def score(branches: tuple[Counts, ...], criterion: Criterion) -> Exact:
    if criterion == "gini":
        return impurity.after_split(branches, impurity.gini)
    gain = impurity.gain(branches)
    return gain if criterion == "entropy" else ratio(gain, impurity.split_info(branches))


def best(scores: Mapping[str, Exact], criterion: Criterion) -> str:
    """The first column wins a tie."""
    return lowest(scores) if criterion == "gini" else highest(scores)


def splits(examples: Examples, root: str, choose: Callable[[Examples], str]) -> Iterator[tuple[Examples, str]]:
    """Each inner node with the column that it tests, parents first. `choose` picks the columns below `root`."""
    yield examples, root
    for value in examples.values[root]:
        branch = examples.where(root, value)
        if branch.candidates:
            yield from splits(branch, choose(branch), choose)


def leaves(inner: Sequence[tuple[Examples, str]]) -> Iterator[Leaf]:
    """The rules of the tree whose inner nodes these are. A branch without rows takes its parent's majority."""
    for examples, column in inner:
        for value in examples.values[column]:
            branch = examples.where(column, value)
            if not branch.candidates:
                yield branch.tests, (branch if branch.rows else examples).majority


def leaf_reached(rules: Sequence[Leaf], query: Mapping[str, str]) -> Leaf:
    """Raises IllPosed unless exactly one class fits."""
    reached = [leaf for leaf in rules if all(query.get(column) == value for column, value in leaf[0])]
    if len({label for _, label in reached}) != 1:
        raise IllPosed("the query reaches no leaf: each attribute tested on its way needs a value from the table")
    return reached[0]
