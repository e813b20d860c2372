"""Exact matrix arithmetic on tuples of rows. Determinants, inverses and solutions of irrational data have 30 digits."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from sympy import QQ, Float
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from mlexam.core.exact import REAL_DIGITS, Exact, Point, Rows, approximate, compare, exact, total
from mlexam.solvers.geometry import dot

Table: TypeAlias = Sequence[Sequence[Exact]]


def transpose(matrix: Table) -> Rows:
    return tuple(zip(*matrix, strict=True))


def diagonal(entries: Sequence[Exact]) -> Rows:
    """The square matrix with `entries` on its diagonal."""
    return tuple(tuple(exact(entry if i == j else 0) for j in range(len(entries))) for i, entry in enumerate(entries))


def add(*matrices: Table) -> Rows:
    return tuple(tuple(map(total, zip(*rows, strict=True))) for rows in zip(*matrices, strict=True))


def scale(matrix: Table, factor: Exact) -> Rows:
    return tuple(tuple(entry * factor for entry in row) for row in matrix)


def apply(matrix: Table, vector: Sequence[Exact]) -> Point:
    """The matrix times a column vector."""
    return tuple(dot(row, vector) for row in matrix)


def multiply(first: Table, second: Table) -> Rows:
    columns = transpose(second)
    return tuple(apply(columns, row) for row in first)


def gram(rows: Table) -> Rows:
    """XᵀX for the matrix X with these rows."""
    return multiply(transpose(rows), rows)


def quadratic_form(matrix: Table, vector: Sequence[Exact]) -> Exact:
    return dot(vector, apply(matrix, vector))


def determinant(matrix: Table) -> Exact:
    return _result(QQ.to_sympy(_rational(matrix).det()), matrix)


def inverse(matrix: Table) -> Rows:
    """Raises ZeroDivisionError if the matrix is singular."""
    return _inverse(tuple(tuple(map(exact, row)) for row in matrix))


def adjugate(matrix: Table) -> Rows:
    """The inverse times the determinant. Raises ZeroDivisionError if the matrix is singular."""
    return scale(inverse(matrix), determinant(matrix))


def solve(matrix: Table, vector: Sequence[Exact]) -> Point:
    """The x for which matrix · x = vector. Raises ZeroDivisionError unless there is exactly one."""
    return apply(inverse(matrix), vector)


def is_positive_definite(matrix: Table) -> bool:
    """Whether a symmetric matrix has only positive eigenvalues, by Sylvester's criterion."""
    corners = ([row[:size] for row in matrix[:size]] for size in range(1, len(matrix) + 1))
    return all(compare(determinant(corner), 0) > 0 for corner in corners)


@lru_cache(maxsize=64)
def _inverse(matrix: Rows) -> Rows:
    try:
        rows = _rational(matrix).inv().to_list()
    except DMNonInvertibleMatrixError:
        raise ZeroDivisionError("the matrix is singular") from None
    return tuple(tuple(_result(QQ.to_sympy(entry), matrix) for entry in row) for row in rows)


def _rational(matrix: Table) -> DomainMatrix:
    rows = [[QQ(*approximate(entry).as_integer_ratio()) for entry in row] for row in matrix]
    return DomainMatrix(rows, (len(rows), len(rows[0])), QQ)


def _result(value: Exact, matrix: Iterable[Iterable[Exact]]) -> Exact:
    is_exact = value == 0 or all(exact(entry).is_Rational for row in matrix for entry in row)
    return value if is_exact else Float(value, REAL_DIGITS)
