"""One round of AdaBoost. Rows count from 1."""

from collections.abc import Collection, Sequence

from mlexam.core.exact import Exact, Point, exp, ln, ratio, total


def normalised(weights: Sequence[Exact]) -> Point:
    mass = total(weights)
    return tuple(ratio(weight, mass) for weight in weights)


def misclassified(labels: Sequence[int], predictions: Sequence[int]) -> list[int]:
    return [row for row, (label, guess) in enumerate(zip(labels, predictions, strict=True), 1) if label != guess]


def weighted_error(weights: Point, wrong: Collection[int]) -> Exact:
    return total(weights[row - 1] for row in wrong)


def vote_weight(error: Exact) -> Exact:
    return ln(ratio(1 - error, error)) / 2


def reweighted(weights: Point, wrong: Collection[int], alpha: Exact) -> Point:
    """Before normalising."""
    up, down, raised = exp(alpha), exp(-alpha), set(wrong)
    return tuple(weight * (up if row in raised else down) for row, weight in enumerate(weights, 1))
