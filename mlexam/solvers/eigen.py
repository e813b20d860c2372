"""Eigenpairs of symmetric matrices, largest first: in closed form for 2 x 2, and otherwise to 30 digits."""

from collections.abc import Sequence
from functools import lru_cache

import mpmath
from sympy import Float

from mlexam.core.exact import REAL_DIGITS, Exact, Point, Rows, approximate, compare, exact, ratio, real, sqrt
from mlexam.solvers.geometry import dot

_WORKING_DIGITS = 60
# Entries may themselves have only 30 digits, so what is this small beside the largest value is rounding noise.
_NOISE = exact("1e-24")


def eigenvalues(matrix: Rows) -> Point:
    if len(matrix) == 1:
        return matrix[0]
    if len(matrix) > 2:
        return _decomposed(matrix)[0]
    (a, b), (c, d) = matrix
    root = real(sqrt((a - d) ** 2 + 4 * b * c))
    return _denoised(((a + d + root) / 2, (a + d - root) / 2))


def is_repeated(values: Sequence[Exact], position: int) -> bool:
    noise = _NOISE * _largest(values)
    return sum(compare(abs(value - values[position]), noise) <= 0 for value in values) > 1


def eigenvector(matrix: Rows, values: Sequence[Exact], position: int) -> Point:
    """An eigenvector for `values[position]`, of any length. For 2 x 2 it solves the first row, as people do."""
    if len(matrix) == 1:
        return (exact(1),)
    if len(matrix) > 2:
        return _decomposed(matrix)[1][position]
    (a, b), (_, d) = matrix
    value = values[position]
    if compare(b, 0):
        return b, value - a
    return (exact(1), exact(0)) if compare(abs(value - a), abs(value - d)) <= 0 else (exact(0), exact(1))


def first_non_zero(vector: Sequence[Exact]) -> Exact:
    """Raises ZeroDivisionError for the zero vector, which cannot be scaled."""
    for entry in vector:
        if compare(entry, 0):
            return entry
    raise ZeroDivisionError("the zero vector has no direction")


def direction(vector: Sequence[Exact]) -> Point:
    """`vector` scaled to length 1, with its first non-zero entry positive."""
    factor = compare(first_non_zero(vector), 0) * real(sqrt(ratio(1, dot(vector, vector))))
    return tuple(factor * entry for entry in vector)


@lru_cache(maxsize=16)
def _decomposed(matrix: Rows) -> tuple[Point, Rows]:
    with mpmath.workdps(_WORKING_DIGITS):
        fractions = [[approximate(entry) for entry in row] for row in matrix]
        entries = [[mpmath.mpf(entry.numerator) / entry.denominator for entry in row] for row in fractions]
        values, vectors = mpmath.eigsy(mpmath.matrix(entries))
    rising = (values, *vectors.T.tolist())
    found, *directions = (_denoised([Float(entry, REAL_DIGITS) for entry in row]) for row in rising)
    return found[::-1], tuple(directions[::-1])


def _denoised(values: Sequence[Exact]) -> Point:
    noise = _NOISE * _largest(values)
    return tuple(value if value.is_Rational or compare(abs(value), noise) > 0 else exact(0) for value in values)


def _largest(values: Sequence[Exact]) -> Exact:
    return exact(max(abs(approximate(value)) for value in values))
