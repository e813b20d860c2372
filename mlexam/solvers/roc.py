"""The ROC curve of a scoring classifier, and the area under it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mlexam.core.exact import Exact, Point, Rows, by_value, ratio, total


class Cut(NamedTuple):
    """How many positives (label 1) and negatives (label 0) score `threshold` or more."""

    threshold: Exact
    true_positives: int
    false_positives: int


def sweep(scores: Point, labels: Sequence[int]) -> tuple[Cut, ...]:
    """A cut at each distinct score, from high to low."""
    counts = Counter(zip(scores, labels, strict=True))
    cuts = []
    positives = negatives = 0
    for score in sorted(set(scores), key=by_value, reverse=True):
        positives, negatives = positives + counts[score, 1], negatives + counts[score, 0]
        cuts.append(Cut(score, positives, negatives))
    return tuple(cuts)


def curve(cuts: Sequence[Cut], positives: Exact, negatives: Exact) -> Rows:
    """The points (FPR, TPR): the origin, then one for each cut."""
    counts = [(0, 0), *((cut.false_positives, cut.true_positives) for cut in cuts)]
    return tuple((ratio(false, negatives), ratio(true, positives)) for false, true in counts)


def strips(points: Rows) -> list[tuple[Exact, Exact, Exact, Exact]]:
    """The trapezia under the curve that have any width: left and right edge, then left and right height."""
    return [(left, right, low, high) for (left, low), (right, high) in pairwise(points) if left != right]


def area(points: Rows) -> Exact:
    return total((right - left) * (low + high) / 2 for left, right, low, high in strips(points))
