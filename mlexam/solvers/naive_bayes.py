"""Naive Bayes on categorical data: what to count in a table or in documents, and the score of a class.

Every model reduces a query to `Occurrences`: how often each feature occurs in it. A feature that occurs n times
contributes p to the power n, and one that is listed with 0 is known to be absent and contributes 1 - p.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mlexam.core.exact import Exact, ratio

Occurrences = Mapping[str, int]
Document = tuple[str, str]


class Tally(NamedTuple):
    """A feature was `seen` so many times in a class's `size` rows, words or documents. It has `outcomes` values."""

    seen: int
    size: int
    outcomes: Exact

    def estimate(self, laplace: Exact) -> Exact:
        return ratio(self.seen + laplace, self.size + laplace * self.outcomes)


class Training(NamedTuple):
    """The examples in each class, and a tally for each (feature, class) that the query needs."""

    examples: Mapping[str, int]
    tallies: Mapping[tuple[str, str], Tally]
    occurrences: Occurrences


def count_table(columns: Sequence[str], rows: Sequence[Sequence[str]], query: Mapping[str, str]) -> Training:
    """The class is the last column. Columns that the query leaves out are not used."""
    examples = Counter(sorted(row[-1] for row in rows))
    asked = [(position, column) for position, column in enumerate(columns) if column in query]
    tallies: dict[tuple[str, str], Tally] = {}
    for position, column in asked:
        matches = Counter(row[-1] for row in rows if row[position] == query[column])
        values = len({row[position] for row in rows})
        tallies |= {(column, label): Tally(matches[label], size, values) for label, size in examples.items()}
    return Training(examples, tallies, {column: 1 for _, column in asked})


def vocabulary(documents: Sequence[Document]) -> list[str]:
    return sorted({word for text, _ in documents for word in text.split()})


def count_multinomial(documents: Sequence[Document], query: str) -> Training:
    examples = Counter(sorted(label for _, label in documents))
    known = set(vocabulary(documents))
    occurrences = Counter(word for word in query.split() if word in known)
    seen = Counter((word, label) for text, label in documents for word in text.split())
    sizes = Counter(label for _, label in seen.elements())
    tallies = {
        (word, label): Tally(seen[word, label], sizes[label], len(known)) for word in occurrences for label in examples
    }
    return Training(examples, tallies, occurrences)


def count_bernoulli(documents: Sequence[Document], query: str) -> Training:
    examples = Counter(sorted(label for _, label in documents))
    present = set(query.split())
    occurrences = {word: int(word in present) for word in vocabulary(documents)}
    seen = Counter((word, label) for text, label in documents for word in set(text.split()))
    tallies = {
        (word, label): Tally(seen[word, label], examples[label], 2) for word in occurrences for label in examples
    }
    return Training(examples, tallies, occurrences)


def joint_likelihood(likelihoods: Mapping[str, Exact], occurrences: Occurrences) -> Exact:
    """The probability of the query within one class, from that class's likelihood of each feature."""
    return math.prod(
        likelihoods[feature] ** times if times else 1 - likelihoods[feature] for feature, times in occurrences.items()
    )
