import math
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam.core.accuracy import Accuracy, Precision, magnitude
from mlexam.core.exact import (
    UNDEFINED,
    approximate,
    compare,
    exact,
    exp,
    highest,
    ln,
    load_number,
    log2,
    ratio,
    sqrt,
    store_number,
    total,
)
from mlexam.errors import IllPosed

seeded = settings(derandomize=True, max_examples=100, deadline=None)
fractions = st.fractions(-1000, 1000, max_denominator=5000)


@seeded
@given(st.lists(fractions, max_size=6), fractions.filter(bool))
def test_sums_and_quotients_agree_with_fractions(terms, divisor):
    assert approximate(ratio(total(map(exact, terms)), exact(divisor))) == sum(terms) / divisor


@seeded
@given(fractions.filter(lambda value: value > 0))
def test_functions_agree_with_floats(value):
    for ours, theirs in ((sqrt, math.sqrt), (log2, math.log2), (ln, math.log)):
        result = ours(exact(value))
        assert float(approximate(result)) == pytest.approx(theirs(value), rel=1e-9)
        assert compare(load_number(store_number(result)), result) == 0


@seeded
@given(st.decimals(-1000, 1000, places=4), st.integers(0, 3))
def test_rounding_is_half_up(value, digits):
    assert Precision(digits).round(Fraction(value)) == value.quantize(Decimal(10) ** -digits, ROUND_HALF_UP)


@seeded
@given(fractions, st.fractions(-3, 3, max_denominator=4))
def test_one_unit_is_allowed_inclusively(expected, units):
    assert Accuracy().accepts(expected + units / 1000, expected) == (abs(units) <= 1)


def test_the_rounded_key_passes_any_tolerance():
    tight = Accuracy(absolute=Fraction(0))
    assert [tight.accepts(Fraction(typed, 1000), Fraction(2, 3)) for typed in (666, 667)] == [False, True]


@pytest.mark.parametrize("power", [-5000, -3, 0, 1, 22, 5000])
def test_magnitude_changes_exactly_at_a_power_of_ten(power):
    factors = (1 - Fraction(1, 10**40), 1, 4, Fraction(999, 100))
    assert [magnitude(Fraction(10) ** power * factor) - power for factor in factors] == [-1, 0, 0, 0]


def test_decimals_are_exact():
    assert total([exact(0.1), exact(0.2)]) == exact("0.3")


def test_ties_are_found_however_they_are_written():
    assert compare(total([sqrt(2), sqrt(8), exact(1)]), sqrt(18) + 1) == 0
    with pytest.raises(IllPosed, match="a tie"):
        highest({"a": log2(6), "b": 1 + log2(3), "c": exact(2)}, "a tie")


def test_what_has_no_value():
    assert ratio(0, 0) is UNDEFINED
    for impossible in (lambda: ratio(1, 0), lambda: sqrt(-1), lambda: ln(0), lambda: exp(exact(10**9))):
        with pytest.raises(ArithmeticError):
            impossible()
