"""Polynomial and Gaussian (RBF) kernels, from the dot products or squared distances of the points."""

from collections.abc import Callable

from mlexam.core.exact import Exact, Point, Rows, compare, exact, exp

# Beyond this, exp(-x) is below the smallest float, and counts as 0.
_VANISHING = 745


def pairwise(measure: Callable[[Point, Point], Exact], points: Rows) -> Rows:
    return tuple(tuple(measure(first, second) for second in points) for first in points)


def entrywise(function: Callable[[Exact], Exact], matrix: Rows) -> Rows:
    return tuple(tuple(map(function, row)) for row in matrix)


def polynomial_gram(dot_products: Rows, c: Exact, degree: int) -> Rows:
    return entrywise(lambda product: (product + c) ** degree, dot_products)


def rbf_gram(squared_distances: Rows, gamma: Exact) -> Rows:
    return entrywise(lambda square: _decay(gamma * square), squared_distances)


def _decay(exponent: Exact) -> Exact:
    if compare(exponent, 0) < 0:
        raise ArithmeticError("a squared distance cannot be negative")
    return exact(0) if compare(exponent, _VANISHING) > 0 else exp(-exponent)
