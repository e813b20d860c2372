"""Exact numbers: SymPy rationals, roots and logarithms, and 30-digit reals for chains of `exp`."""

import decimal
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cmp_to_key, lru_cache, reduce
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import sympy
from sympy import Add, Expr, Float, Integer, Rational

from mlexam.errors import IllPosed

Exact: TypeAlias = Expr
Point: TypeAlias = tuple[Exact, ...]
Rows: TypeAlias = tuple[Point, ...]
Key = TypeVar("Key")

UNDEFINED: Exact = sympy.nan
"""The value of 0/0. Test for it with `is`."""

REAL_DIGITS = 30
_NUMBERS = (Expr, int)
# The exponent limit makes an absurd carried value fail at once instead of filling the memory.
_DECIMALS = decimal.Context(prec=60, Emax=5000, Emin=-5000)
# Roots and logarithms stay symbolic only while factorising is quick.
_LARGEST_FACTORISED = 10**9
# Beyond this, the number under a root is rounded working, whose exact root nobody writes down.
_LARGEST_ROOT_DENOMINATOR = 2000


def exact(value: Any) -> Exact:
    """`value` as a SymPy number. Decimals are exact: 0.1 is 1/10."""
    if type(value) is int:
        return rational(value, 1)
    if value is sympy.zoo:
        # SymPy's own division does not raise, and a student's 0 can reach any denominator.
        raise ZeroDivisionError("division by zero")
    if isinstance(value, Expr):
        return value
    if type(value) is Fraction:
        return rational(*value.as_integer_ratio())
    if isinstance(value, Integral):
        return rational(int(value), 1)
    return exact(Fraction(str(value) if isinstance(value, float) else value))


# Hand-computable problems meet the same few numbers over and over, and making one costs more than looking it up.
@lru_cache(maxsize=1 << 15)
def rational(numerator: int, denominator: int) -> Exact:
    """Equal results are mostly one object, which spares later look-ups SymPy's slow `==`."""
    common = math.gcd(numerator, denominator)
    return rational(numerator // common, denominator // common) if common > 1 else Rational(numerator, denominator)


_fraction: Callable[[int, int], Fraction] = lru_cache(maxsize=1 << 15)(Fraction)


def is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def approximate(value: Exact | int | Fraction) -> Fraction:
    """A rational as it is, any other real to 60 digits. Raises ArithmeticError for what is not a real number."""
    if isinstance(value, Rational):
        return _fraction(value.p, value.q)
    if isinstance(value, Expr):
        return _irrational(value)
    return value if type(value) is Fraction else Fraction(value)


@lru_cache(maxsize=1 << 13, typed=True)
def _irrational(value: Exact) -> Fraction:
    return Fraction(_evaluate(value))


@lru_cache(maxsize=1 << 13, typed=True)
def _evaluate(value: Exact) -> Decimal:
    # Sums and products of cached roots and logarithms cost microseconds here, and milliseconds in `evalf`.
    if value.is_Rational:
        return _DECIMALS.divide(value.p, value.q)
    if value.is_Float:
        negative, mantissa, exponent, _ = value._mpf_
        return _DECIMALS.multiply(int(-mantissa if negative else mantissa), _DECIMALS.power(2, int(exponent)))
    if value.is_Add or value.is_Mul:
        return reduce(_DECIMALS.add if value.is_Add else _DECIMALS.multiply, map(_evaluate, value.args))
    if value.is_Pow and value.exp.is_Integer:
        return _DECIMALS.power(_evaluate(value.base), int(value.exp))
    if value.is_Pow and value.exp is sympy.S.Half:
        return _DECIMALS.sqrt(_evaluate(value.base))
    number = value.evalf(_DECIMALS.prec)
    if not (number.is_Float or number.is_Rational):
        raise ArithmeticError(f"{value} is not a real number")
    return _evaluate(number)


def real(value: Exact) -> Exact:
    """`value` to 30 digits, for results whose symbolic form would grow with every step. Rationals stay exact."""
    value = exact(value)
    if value.is_Rational or value.is_Float or value is UNDEFINED:
        return value
    return _float(_evaluate(value))


def _float(value: Decimal) -> Exact:
    return Float(str(value), REAL_DIGITS) if value else Integer(0)


def compare(first: Exact, second: Exact) -> int:
    """-1, 0 or 1. Rationals compare exactly; irrationals tie when they agree to 50 digits, reals to 25."""
    first, second = exact(first), exact(second)
    if first.is_Rational and second.is_Rational:
        gap = first.p * second.q - second.p * first.q
        return (gap > 0) - (gap < 0)
    left, right = _evaluate(first), _evaluate(second)
    difference = _DECIMALS.subtract(left, right)
    digits = 25 if first.is_Float or second.is_Float else 50
    if abs(difference) <= max(abs(left), abs(right)).scaleb(-digits):
        return 0
    return 1 if difference > 0 else -1


by_value: Callable[[Exact], Any] = cmp_to_key(compare)
"""A sort key, far quicker than SymPy's `<`."""


def highest(scores: Mapping[Key, Exact], tie: str | None = None) -> Key:
    """The key of the highest score. A tie goes to the first key or, when `tie` gives a reason, is refused."""
    return _extreme(scores, 1, tie)


def lowest(scores: Mapping[Key, Exact], tie: str | None = None) -> Key:
    """The key of the lowest score, with ties as in `highest`."""
    return _extreme(scores, -1, tie)


def _extreme(scores: Mapping[Key, Exact], direction: int, tie: str | None) -> Key:
    if not scores:
        raise IllPosed("there is nothing to choose from")
    (winner, best), *others = scores.items()
    tied = False
    for key, score in others:
        order = compare(score, best)
        if order == direction:
            winner, best, tied = key, score, False
        elif order == 0:
            tied = True
    if tied and tie:
        raise IllPosed(tie)
    return winner


def lead(scores: Iterable[Exact], lowest_wins: bool = False) -> float:
    """How far the winning score is from the runner-up, for rejecting near-ties."""
    ranked = sorted((float(approximate(score)) for score in scores), reverse=not lowest_wins)
    return abs(ranked[0] - ranked[1]) if len(ranked) > 1 else math.inf


def ratio(numerator: Exact, denominator: Exact) -> Exact:
    """The quotient, UNDEFINED for 0/0. Any other division by zero raises ZeroDivisionError."""
    numerator, denominator = exact(numerator), exact(denominator)
    if numerator.is_Rational and denominator.is_Rational and denominator.p:
        return rational(numerator.p * denominator.q, numerator.q * denominator.p)
    if denominator is not UNDEFINED and compare(denominator, 0) == 0:
        if numerator is UNDEFINED or compare(numerator, 0) == 0:
            return UNDEFINED
        raise ZeroDivisionError("division by zero")
    return numerator / denominator


def total(values: Iterable[Exact]) -> Exact:
    numerator, denominator, irrationals = 0, 1, []
    for term in map(exact, values):
        if term.is_Rational:
            common = math.lcm(denominator, term.q)
            numerator, denominator = numerator * (common // denominator) + term.p * (common // term.q), common
        else:
            irrationals.append(term)
    rest = rational(numerator, denominator)
    return Add(rest, *irrationals) if irrationals else rest


def mean(values: Iterable[Exact]) -> Exact:
    terms = list(values)
    return ratio(total(terms), len(terms))


def _is_small(value: Exact) -> bool:
    return value.is_Rational and abs(value.p) * value.q <= _LARGEST_FACTORISED


@lru_cache(maxsize=1 << 13, typed=True)
def sqrt(value: Exact) -> Exact:
    value = exact(value)
    if compare(value, 0) < 0:
        raise ArithmeticError("the square root of a negative number")
    if _is_small(value) and value.q <= _LARGEST_ROOT_DENOMINATOR:
        return sympy.sqrt(value)
    if value.is_Rational and math.isqrt(value.p) ** 2 == value.p and math.isqrt(value.q) ** 2 == value.q:
        return Rational(math.isqrt(value.p), math.isqrt(value.q))
    return _float(_DECIMALS.sqrt(_evaluate(value)))


@lru_cache(maxsize=1 << 13, typed=True)
def log2(value: Exact) -> Exact:
    """In terms of the logarithms of primes, so that equal entropies are equal expressions."""
    value = exact(value)
    if compare(value, 0) <= 0 or not _is_small(value):
        return real(ln(value) / sympy.log(2))
    return Add(*(power * sympy.log(prime, 2) for prime, power in sympy.factorrat(value).items()))


def ln(value: Exact) -> Exact:
    if compare(value, 0) <= 0:
        raise ArithmeticError("the logarithm of a number that is not positive")
    return _float(_DECIMALS.ln(_evaluate(exact(value))))


def exp(value: Exact) -> Exact:
    return Integer(1) if compare(value, 0) == 0 else _float(_DECIMALS.exp(_evaluate(exact(value))))


def store_number(value: Exact) -> str:
    """Text that `load_number` reads back without `sympify`: a fraction, or 30 digits after a `~`."""
    value = exact(value)
    if value is UNDEFINED:
        return "undefined"
    return str(value) if value.is_Rational else f"~{_evaluate(value):.{REAL_DIGITS - 1}e}"


@lru_cache(maxsize=1 << 14)
def load_number(text: str) -> Exact:
    if text == "undefined":
        return UNDEFINED
    return _float(_DECIMALS.create_decimal(text[1:])) if text.startswith("~") else exact(text)
