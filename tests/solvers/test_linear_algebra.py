import numpy as np
import pytest
from sympy import Rational

from mlexam.core.exact import exact, sqrt
from mlexam.solvers import linear_algebra as la


def as_exact(array):
    return tuple(tuple(map(exact, row)) for row in array.tolist())


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_agrees_with_numpy(size):
    first, second = np.random.default_rng(size).integers(-99, 99, (2, size, size)) / 10
    a, b = as_exact(first), as_exact(second)
    pairs = [
        (la.add(a, b), first + second),
        (la.scale(a, 3), 3 * first),
        (la.multiply(a, b), first @ second),
        (la.gram(a), first.T @ first),
        (la.diagonal(b[0]), np.diag(second[0])),
        (la.quadratic_form(a, b[0]), second[0] @ first @ second[0]),
        (la.determinant(a), np.linalg.det(first)),
        (la.inverse(a), np.linalg.inv(first)),
        (la.solve(a, b[0]), np.linalg.solve(first, second[0])),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(np.array(ours, dtype=float), theirs, rtol=1e-9, atol=1e-12)


def test_rationals_stay_exact():
    assert la.solve([[3, 1], [0, 7]], [1, 1]) == (Rational(2, 7), Rational(1, 7))


def test_irrational_entries_give_reals():
    value = la.determinant([[sqrt(2), 1], [0, sqrt(3)]])
    assert value.is_Float
    assert abs(value**2 - 6) < 1e-28


@pytest.mark.parametrize("matrix", [[[0]], [[1, 2], [2, 4]]])
def test_singular_matrices_have_no_inverse(matrix):
    assert la.determinant(matrix) == 0
    with pytest.raises(ZeroDivisionError, match="singular"):
        la.inverse(matrix)


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [([[2, 1], [1, 3]], True), ([[1, 1], [1, 1]], False), ([[-1, 0], [0, -1]], False), ([[1, 2], [2, 1]], False)],
)
def test_positive_definite(matrix, expected):
    assert la.is_positive_definite(matrix) is expected
