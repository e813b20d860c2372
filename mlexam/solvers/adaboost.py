"""One round of AdaBoost. Rows count from 1."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import sympy

from mlexam.core.exact import Exact, Point, compare, exp, ratio, sqrt, total


def normalised(weights: Sequence[Exact]) -> Point:
    mass = total(weights)
    return tuple(ratio(weight, mass) for weight in weights)


def misclassified(labels: Sequence[int], predictions: Sequence[int]) -> list[int]:
    return [row for row, (label, guess) in enumerate(zip(labels, predictions, strict=True), 1) if label != guess]


def weighted_error(weights: Point, wrong: Collection[int]) -> Exact:
    return total(weights[row - 1] for row in wrong)


def vote_weight(error: Exact) -> Exact:
    """Kept as a logarithm, so that the new weights come out as exact fractions."""
    odds = ratio(1 - error, error)
    if compare(odds, 0) <= 0:
        raise ArithmeticError("the error is not between 0 and 1")
    return sympy.log(odds) / 2


def factors(alpha: Exact) -> Point:
    """What the weights of wrong and of right rows are multiplied by."""
    return _exp(alpha), _exp(-alpha)


def reweighted(weights: Point, wrong: Collection[int], up: Exact, down: Exact) -> Point:
    """Before normalising."""
    return tuple(weight * (up if row in wrong else down) for row, weight in enumerate(weights, 1))


@lru_cache(maxsize=1024, typed=True)
def _exp(alpha: Exact) -> Exact:
    return sqrt(sympy.exp(2 * alpha)) if alpha.has(sympy.log) else exp(alpha)
