"""The normal equations of ridge regression."""

from mlexam.core.exact import Exact, Point, Rows
from mlexam.solvers.linear_algebra import Table, add, apply, diagonal, gram, transpose


def penalised_gram(inputs: Table, strength: Exact) -> Rows:
    """XᵀX + λI."""
    return add(gram(inputs), diagonal([strength] * len(inputs[0])))


def correlations(inputs: Table, targets: Point) -> Point:
    """Xᵀy."""
    return apply(transpose(inputs), targets)
