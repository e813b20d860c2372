"""The distributions of a first course in statistics, to 30 digits. The binomial one is exact.

A `cdf` is P(X ≤ x), and a `quantile` is its inverse. Parameters out of range raise ArithmeticError.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any

import mpmath
from mpmath import mpf
from sympy import Float

from mlexam.core.exact import REAL_DIGITS, Exact, approximate, compare, exact, real, total

__all__ = [
    "binomial_cdf",
    "binomial_pmf",
    "chi2_cdf",
    "chi2_quantile",
    "f_cdf",
    "f_quantile",
    "normal_cdf",
    "normal_pdf",
    "normal_quantile",
    "poisson_cdf",
    "poisson_pmf",
    "t_cdf",
    "t_quantile",
]

MAX_COUNT = 2000
"""The most degrees of freedom, trials or expected events."""
_SMALLEST_TAIL = 1e-15
_NEGLIGIBLE = 1e-280


def _on_exact_numbers(function: Callable[..., mpf]) -> Callable[..., Exact]:
    @lru_cache(maxsize=1024, typed=True)
    @wraps(function)
    def wrapped(*arguments: Any) -> Exact:
        with mpmath.workdps(REAL_DIGITS + 15):
            fractions = (approximate(exact(argument)) for argument in arguments)
            result = function(*(mpf(each.numerator) / each.denominator for each in fractions))
            number = Float(result, REAL_DIGITS)
        # Without this, the median of t would not be 0, nor its cdf there one half.
        simple = (each for each in map(exact, (0, 0.5, 1)) if abs(result) < _NEGLIGIBLE or compare(number, each) == 0)
        return next(simple, number)

    return wrapped


def _positive(what: str, *values: mpf, most: float = MAX_COUNT) -> None:
    if not all(0 < value <= most for value in values):
        raise ArithmeticError(f"{what} should be more than 0" + (f" and at most {most}" if most < math.inf else ""))


def _standard(x: mpf, mean: mpf, sd: mpf) -> mpf:
    _positive("a standard deviation", sd, most=math.inf)
    return max(-40, min(40, (x - mean) / sd))


def _beta(a: mpf, b: mpf, x: mpf) -> mpf:
    # The series converges quickly only below the mean.
    if x > a / (a + b):
        return 1 - mpmath.betainc(b, a, 0, 1 - x, regularized=True)
    return mpmath.betainc(a, b, 0, x, regularized=True)


def _t(x: mpf, df: mpf) -> mpf:
    _positive("degrees of freedom", df)
    tail = _beta(df / 2, mpf(0.5), df / (df + x * x)) / 2
    return tail if x < 0 else 1 - tail


def _chi2(x: mpf, df: mpf) -> mpf:
    _positive("degrees of freedom", df)
    return mpmath.gammainc(df / 2, 0, max(0, min(x, 100 * MAX_COUNT)) / 2, regularized=True)


def _f(x: mpf, df1: mpf, df2: mpf) -> mpf:
    _positive("degrees of freedom", df1, df2)
    return _beta(df1 / 2, df2 / 2, df1 * x / (df1 * x + df2)) if x > 0 else mpf(0)


def _inverse(cdf: Callable[[mpf], mpf], p: mpf, spread: Callable[[mpf], mpf]) -> mpf:
    """Where `cdf` reaches `p`. `spread` maps the real line onto its support."""
    if not _SMALLEST_TAIL <= p <= 1 - _SMALLEST_TAIL:
        raise ArithmeticError("a quantile needs a probability between 0 and 1")

    def gap(at: mpf) -> mpf:
        return cdf(spread(at)) - p

    low, high = mpf(-1), mpf(1)
    while gap(low) > 0 or gap(high) < 0:
        if high > 32:
            raise OverflowError("the quantile is too far out")
        low, high = 2 * low, 2 * high
    while high - low > 0.001:
        if not (miss := gap(middle := (low + high) / 2)):
            return spread(middle)
        low, high = (middle, high) if miss < 0 else (low, middle)
    return spread(mpmath.findroot(gap, (low, high), tol=mpf(10) ** -REAL_DIGITS, verify=False))


@_on_exact_numbers
def normal_pdf(x: mpf, mean: mpf = 0, sd: mpf = 1) -> mpf:
    return mpmath.npdf(_standard(x, mean, sd)) / sd


@_on_exact_numbers
def normal_cdf(x: mpf, mean: mpf = 0, sd: mpf = 1) -> mpf:
    return mpmath.ncdf(_standard(x, mean, sd))


@_on_exact_numbers
def normal_quantile(p: mpf, mean: mpf = 0, sd: mpf = 1) -> mpf:
    _positive("a standard deviation", sd, most=math.inf)
    return mean + sd * _inverse(mpmath.ncdf, p, mpf)


t_cdf, chi2_cdf, f_cdf = _on_exact_numbers(_t), _on_exact_numbers(_chi2), _on_exact_numbers(_f)


@_on_exact_numbers
def t_quantile(p: mpf, df: mpf) -> mpf:
    return _inverse(partial(_t, df=df), p, mpmath.sinh)


@_on_exact_numbers
def chi2_quantile(p: mpf, df: mpf) -> mpf:
    return _inverse(partial(_chi2, df=df), p, mpmath.exp)


@_on_exact_numbers
def f_quantile(p: mpf, df1: mpf, df2: mpf) -> mpf:
    return _inverse(partial(_f, df1=df1, df2=df2), p, mpmath.exp)


@_on_exact_numbers
def poisson_pmf(k: mpf, rate: mpf) -> mpf:
    _positive("a Poisson rate", rate)
    return mpmath.exp(-rate) * rate**k * mpmath.rgamma(k + 1) if mpmath.isint(k) and k >= 0 else mpf(0)


@_on_exact_numbers
def poisson_cdf(k: mpf, rate: mpf) -> mpf:
    _positive("a Poisson rate", rate)
    return mpmath.gammainc(mpmath.floor(min(k, 5 * MAX_COUNT)) + 1, rate, regularized=True) if k >= 0 else mpf(0)


def binomial_pmf(k: Exact, n: Exact, p: Exact) -> Exact:
    successes = approximate(exact(k))
    return _binomial(range(math.ceil(successes), math.floor(successes) + 1), n, p)


def binomial_cdf(k: Exact, n: Exact, p: Exact) -> Exact:
    return _binomial(range(math.floor(approximate(exact(k))) + 1), n, p)


def _binomial(successes: range, n: Exact, p: Exact) -> Exact:
    n, p = exact(n), real(p)
    if not (n.is_Integer and 0 <= n.p <= MAX_COUNT and compare(p, 0) >= 0 >= compare(p, 1)):
        raise ArithmeticError(f"a binomial distribution needs 0 to {MAX_COUNT} trials, and a probability from 0 to 1")
    if p.is_Rational and n.p * p.q.bit_length() > MAX_COUNT:  # The fractions would grow too long.
        p = p.evalf(REAL_DIGITS + 5) if 0 < p < 1 else p
    possible = range(max(successes.start, 0), min(successes.stop, n.p + 1))
    result = total(math.comb(n.p, k) * p**k * (1 - p) ** (n.p - k) for k in possible)
    return exact(0) if result.is_Float and result < _NEGLIGIBLE else result
