"""Measures of a classifier from its counts of right and wrong predictions. 0/0 is UNDEFINED."""

from collections.abc import Sequence
from typing import NamedTuple

from mlexam.core.exact import Exact, ratio


class Outcomes(NamedTuple):
    """The counts for one class against the rest. True negatives play no part in these measures."""

    tp: int
    fn: int
    fp: int

    @property
    def precision(self) -> Exact:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Exact:
        return ratio(self.tp, self.tp + self.fn)

    def f1(self, precision: Exact, recall: Exact) -> Exact:
        """2TP/(2TP + FP + FN), which is the harmonic mean wherever that has a value."""
        return ratio(2 * precision * recall, precision + recall) if self.tp else ratio(0, self.fp + self.fn)


def one_against_rest(by_actual: Sequence[Sequence[int]], position: int) -> Outcomes:
    """From a matrix with one row for each actual class."""
    hits = by_actual[position][position]
    return Outcomes(hits, sum(by_actual[position]) - hits, sum(row[position] for row in by_actual) - hits)
