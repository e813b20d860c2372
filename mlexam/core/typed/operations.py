"""The arithmetic of typed answers and formulas: exact where that is cheap, and bounded in time and size.

What is undefined or out of range raises ArithmeticError with the cause in plain words.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import mpmath
import sympy
from sympy import Integer, Rational

from mlexam.core import distributions
from mlexam.core import exact as numbers
from mlexam.core.accuracy import round_half_up
from mlexam.core.exact import REAL_DIGITS, UNDEFINED, Exact, approximate, by_value, compare, exact, real

MAX_POWER_OF_TEN = 300
"""Every value is 0 or lies between 10^-300 and 10^300 in size, so that it also fits a float."""
OUT_OF_RANGE = f"a number is too large or too small (the limits are 10^{MAX_POWER_OF_TEN} and 10^-{MAX_POWER_OF_TEN})"

_LARGEST = 10**MAX_POWER_OF_TEN
_LARGEST_LOGARITHM = math.ceil(math.log(_LARGEST))
# A fraction with more bits than this, or an expression with more parts, goes on as a 30-digit real.
_MAX_EXACT_BITS = 4000
_MAX_EXACT_PARTS = 60
_SURELY_IN_RANGE_BITS = 3 * MAX_POWER_OF_TEN
_MAX_SYMBOLIC_POWER = 8
_MAX_FACTORIAL = 166
_MAX_BINOMIAL = 10_000
# Past this, the tails of tanh and the sigmoid are below 10^-280.
_SATURATED = 650


def bounded(value: Exact) -> Exact:
    """`value`, if it is within the limits, in a form that stays cheap to work with."""
    if value is UNDEFINED:
        raise ArithmeticError("a value is undefined")
    if value.is_Rational and _bits(value) <= _SURELY_IN_RANGE_BITS:
        return value
    size = abs(approximate(value))
    if size.numerator > size.denominator * _LARGEST or 0 < size.numerator * _LARGEST < size.denominator:
        raise OverflowError(OUT_OF_RANGE)
    if value.is_Rational:
        return value.evalf(REAL_DIGITS) if _is_unwieldy(value) else value
    if not size:
        return Integer(0)
    parts = list(sympy.preorder_traversal(value))
    return real(value) if len(parts) > _MAX_EXACT_PARTS or any(map(_is_unwieldy, parts)) else value


def settled(value: Exact) -> Exact:
    """`value`, or the short decimal that it equals but for rounding, as ln(8)/ln(2) equals 3."""
    if value.is_Rational or value is UNDEFINED:
        return value
    nearest = exact(round_half_up(approximate(value), 10))
    return nearest if compare(value, nearest) == 0 else value


def _bits(value: Exact) -> int:
    return max(value.p.bit_length(), value.q.bit_length())


def _is_unwieldy(part: Exact) -> bool:
    return part.is_Float or (part.is_Rational and _bits(part) > _MAX_EXACT_BITS)


def whole_number(value: Exact, lowest: int, highest: int, purpose: str) -> int:
    value = settled(value)
    if not (value.is_Integer and lowest <= value.p <= highest):
        raise ArithmeticError(f"{purpose} needs a whole number from {lowest} to {highest}")
    return value.p


def _add(left: Exact, right: Exact) -> Exact:
    # Without the test, the rounding left by terms that cancel could be divided by.
    return Integer(0) if compare(left, -right) == 0 else left + right


def _divide(numerator: Exact, denominator: Exact) -> Exact:
    if compare(denominator, 0) == 0:
        raise ZeroDivisionError("division by zero")
    return numerator / denominator


def _power(base: Exact, exponent: Exact) -> Exact:
    exponent = settled(exponent)
    sign = compare(base, 0)
    if sign == 0:
        if compare(exponent, 0) < 0:
            raise ZeroDivisionError("division by zero")
        return Integer(int(exponent == 0))
    if sign < 0:
        if not exponent.is_Integer:
            raise ArithmeticError("a negative number to a power that is not whole")
        return (-1 if exponent.p % 2 else 1) * _power(-base, exponent)
    if exponent.is_Integer:
        highest = _MAX_EXACT_BITS // _bits(base) if base.is_Rational else _MAX_SYMBOLIC_POWER
        if abs(exponent.p) <= highest:
            return base**exponent
    elif exponent.is_Rational and exponent.q == 2:
        return _power(numbers.sqrt(base), Integer(exponent.p))
    return settled(_exp(real(exponent) * numbers.ln(base)))


def _exp(value: Exact) -> Exact:
    if abs(approximate(value)) > _LARGEST_LOGARITHM:
        raise OverflowError(OUT_OF_RANGE)
    return numbers.exp(value)


def _log(base: Exact, value: Exact) -> Exact:
    return settled(_divide(numbers.ln(value), numbers.ln(base)))


def _sigmoid(value: Exact) -> Exact:
    if abs(approximate(value)) > _SATURATED:
        return Integer(int(compare(value, 0) > 0))
    return 1 / (1 + numbers.exp(-value))


def _tanh(value: Exact) -> Exact:
    if abs(approximate(value)) > _SATURATED:
        return Integer(compare(value, 0))
    return _through_mpmath(mpmath.tanh, value)


def _periodic(function: Callable[[mpmath.mpf], mpmath.mpf], value: Exact) -> Exact:
    """Without the test, sin(pi) would be a rounding error, and tan(pi/2) one over that."""
    if abs(approximate(value)) > 10**9:
        raise OverflowError("an angle is too large")
    result = _through_mpmath(function, value)
    return Integer(0) if abs(result) < abs(value) * 1e-27 else settled(result)


def _through_mpmath(function: Callable[[mpmath.mpf], mpmath.mpf], value: Exact) -> Exact:
    number = approximate(value)
    with mpmath.workdps(2 * REAL_DIGITS):
        return sympy.Float(function(mpmath.mpf(number.numerator) / number.denominator), REAL_DIGITS)


def _round(value: Exact, places: Exact = sympy.S.Zero) -> Exact:
    return exact(round_half_up(_fraction(value), whole_number(places, -REAL_DIGITS, REAL_DIGITS, "rounding")))


def _fraction(value: Exact) -> Fraction:
    return approximate(settled(value))


def _binomial(count: Exact, chosen: Exact) -> Exact:
    return Integer(
        math.comb(*(whole_number(value, 0, _MAX_BINOMIAL, "a binomial coefficient") for value in (count, chosen)))
    )


OPERATIONS: dict[str, Callable[..., Exact]] = {
    "add": _add,
    "subtract": lambda left, right: _add(left, -right),
    "multiply": lambda left, right: left * right,
    "divide": _divide,
    "power": _power,
    "negate": lambda value: -value,
    "percent": lambda value: value * Rational(1, 100),
    "sqrt": numbers.sqrt,
    "root": lambda degree, value: _power(value, _divide(Integer(1), degree)),
    "exp": _exp,
    "ln": numbers.ln,
    "log": _log,
    "log2": numbers.log2,
    "log10": lambda value: _log(Integer(10), value),
    "abs": lambda value: -value if compare(value, 0) < 0 else value,
    "min": lambda *values: min(values, key=by_value),
    "max": lambda *values: max(values, key=by_value),
    "sum": lambda *values: numbers.total(values),
    "mean": lambda *values: _divide(numbers.total(values), Integer(len(values))),
    "floor": lambda value: Integer(math.floor(_fraction(value))),
    "ceil": lambda value: Integer(math.ceil(_fraction(value))),
    "round": _round,
    "tanh": _tanh,
    "sigmoid": _sigmoid,
    "binomial": _binomial,
    "factorial": lambda value: Integer(math.factorial(whole_number(value, 0, _MAX_FACTORIAL, "a factorial"))),
    "sign": lambda value: Integer(compare(value, 0)),
    "sin": partial(_periodic, mpmath.sin),
    "cos": partial(_periodic, mpmath.cos),
    "tan": lambda value: _divide(_periodic(mpmath.sin, value), _periodic(mpmath.cos, value)),
    **{name: getattr(distributions, name) for name in distributions.__all__},
}

CONSTANTS: dict[str, Exact] = {"pi": sympy.pi, "e": sympy.E}


def apply(operation: str, *arguments: Exact) -> Exact:
    return bounded(OPERATIONS[operation](*arguments))
