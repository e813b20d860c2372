"""Normal densities, to 30 digits."""

from collections.abc import Iterable
from functools import lru_cache
from math import prod

import sympy

from mlexam.core.exact import Exact, compare, exact, exp, ratio, real, sqrt

# A density below NEGLIGIBLE is taken as 0. That changes no digit of a sum that reaches SMALLEST_SUM.
NEGLIGIBLE = sympy.Float("1e-1000")
SMALLEST_SUM = sympy.Float("1e-500")

_ROOT_TWO_PI = sqrt(2 * sympy.pi)


@lru_cache(maxsize=4096, typed=True)
def bell(mahalanobis_squared: Exact, determinant: Exact = 1, dimensions: int = 1) -> Exact:
    """The density at this squared Mahalanobis distance. In one dimension the determinant is the variance."""
    return _flushed(ratio(exp(-exact(mahalanobis_squared) / 2), _ROOT_TWO_PI**dimensions * real(sqrt(determinant))))


def density(x: Exact, mean: Exact, variance: Exact) -> Exact:
    return bell(ratio(square(x - mean), variance), variance)


def square(value: Exact) -> Exact:
    """For a 30-digit real, `**` is many times slower."""
    return value * value


def product(densities: Iterable[Exact]) -> Exact:
    return _flushed(prod(densities, start=exact(1)))


def _flushed(value: Exact) -> Exact:
    return value if compare(value, NEGLIGIBLE) > 0 else exact(0)
