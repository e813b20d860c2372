"""The precision that a part asks for and the tolerance that it allows, in exact arithmetic."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile

from mlexam.core.exact import Exact, approximate

_EXTRA_PLACES = 8


def magnitude(value: Fraction) -> int:
    """The power of ten of the leading digit; 0 for zero."""
    if not value:
        return 0
    numerator, denominator = abs(value.numerator), value.denominator
    # The nearest power is the answer or one too high. `str` would refuse numbers of thousands of digits.
    power = round(math.log10(numerator) - math.log10(denominator))
    reaches = numerator >= denominator * 10**power if power >= 0 else numerator * 10**-power >= denominator
    return power if reaches else power - 1


@lru_cache(maxsize=1 << 14)
def unit(places: int, count: int = 1) -> Fraction:
    """`count` units in the last of `places` decimal places. Negative places mean tens, hundreds and so on."""
    return Fraction(count, 10**places) if places >= 0 else Fraction(count * 10**-places)


def _units(value: Fraction, places: int) -> int:
    numerator, denominator = value.as_integer_ratio()
    if places >= 0:
        numerator *= 10**places
    else:
        denominator *= 10**-places
    count = (2 * abs(numerator) + denominator) // (2 * denominator)
    return -count if numerator < 0 else count


def round_half_up(value: Fraction, places: int) -> Fraction:
    """Halves go away from zero, as taught at school."""
    return unit(places, _units(value, places))


def decimal_text(value: Fraction, places: int) -> str:
    """`value` rounded to exactly `places` decimals, with a point and no minus before zero."""
    count = _units(value, places)
    if places <= 0:
        return str(count * 10**-places)
    digits = str(abs(count)).rjust(places + 1, "0")
    return f"{'-' if count < 0 else ''}{digits[:-places]}.{digits[-places:]}"


@dataclass(frozen=True, slots=True)
class Precision:
    """`digits` decimal places or, when `significant`, that many significant figures.

    A `whole` part always has a whole key, and is asked and printed so. Its digits still set the tolerance, since an
    answer that follows from an earlier slip need not be whole.
    """

    digits: int = 3
    significant: bool = False
    whole: bool = False

    def places(self, value: Fraction) -> int:
        return self.digits - 1 - magnitude(value) if self.significant else self.digits

    def round(self, value: Exact | Fraction) -> Fraction:
        number = approximate(value)
        return round_half_up(number, self.places(number))

    def text(self, value: Exact | Fraction) -> str:
        rounded = self.round(value)
        return decimal_text(rounded, self.places(rounded))


@dataclass(frozen=True, slots=True)
class Accuracy:
    """What a part asks and allows. Without `absolute` or `relative`, it allows `units` in the last place asked."""

    precision: Precision = Precision()
    units: int = 1
    absolute: Fraction | None = None
    relative: Fraction | None = None

    def tolerance(self, expected: Fraction) -> Fraction:
        # A share of 0 would allow nothing, so there the usual tolerance applies.
        if self.absolute is not None or (self.relative is not None and (expected or not self.relative)):
            return max(self.absolute or Fraction(0), (self.relative or 0) * abs(expected))
        if self.precision.significant and not expected:
            return Fraction(0)
        return unit(self.precision.places(expected), self.units)

    def accepts(self, typed: Fraction, expected: Fraction) -> bool:
        """The limit is inclusive."""
        if is_within(typed, expected, self.tolerance(expected)):
            return True
        return (self.absolute is not None or self.relative is not None) and typed in self.roundings(expected)

    def roundings(self, expected: Fraction) -> list[Fraction]:
        """`expected` rounded as asked, and to a few places more, where that is outside a tight tolerance. They pass."""
        asked, tolerance = self.precision.places(expected), self.tolerance(expected)
        coarse = takewhile(lambda places: unit(places) > 2 * tolerance, range(asked, asked + _EXTRA_PLACES))
        rounded = dict.fromkeys(round_half_up(expected, places) for places in coarse)
        return [number for number in rounded if not is_within(number, expected, tolerance)]

    def is_coarse(self, typed: Fraction, places: int | None, expected: Fraction) -> bool:
        """Whether `typed`, written to `places`, is `expected` rounded well but short, keeping two digits or more."""
        if places is None or places >= self.precision.places(expected) or not typed:
            return False
        return typed == round_half_up(expected, places) and magnitude(typed) + places >= 1


def is_within(first: Fraction, second: Fraction, distance: Fraction) -> bool:
    # Cross-multiplied, since Fraction's own arithmetic reduces every result and takes ten times as long.
    (a, b), (c, d), (e, f) = first.as_integer_ratio(), second.as_integer_ratio(), distance.as_integer_ratio()
    return abs(a * d - c * b) * f <= e * b * d
