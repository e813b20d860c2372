"""The precision that a part asks for and the tolerance that it allows, in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction

from mlexam.core.exact import Exact, approximate


def magnitude(value: Fraction) -> int:
    """The power of ten of the leading digit; 0 for zero."""
    if not value:
        return 0
    numerator, denominator = abs(value.numerator), value.denominator
    power = len(str(numerator)) - len(str(denominator))
    reaches = numerator >= denominator * 10**power if power >= 0 else numerator * 10**-power >= denominator
    return power if reaches else power - 1


def unit(places: int) -> Fraction:
    """One unit in the last of `places` decimal places. Negative places mean tens, hundreds and so on."""
    return Fraction(1, 10**places) if places >= 0 else Fraction(10**-places)


def _units(value: Fraction, places: int) -> int:
    numerator, denominator = abs(value.numerator), value.denominator
    if places >= 0:
        numerator *= 10**places
    else:
        denominator *= 10**-places
    count = (2 * numerator + denominator) // (2 * denominator)
    return -count if value.numerator < 0 else count


def round_half_up(value: Fraction, places: int) -> Fraction:
    """Halves go away from zero, as taught at school."""
    count = _units(value, places)
    return Fraction(count, 10**places) if places >= 0 else Fraction(count * 10**-places)


def decimal_text(value: Fraction, places: int) -> str:
    """`value` rounded to exactly `places` decimals, with a point and no minus before zero."""
    count = _units(value, places)
    if places <= 0:
        return str(count * 10**-places)
    digits = str(abs(count)).rjust(places + 1, "0")
    return f"{'-' if count < 0 else ''}{digits[:-places]}.{digits[-places:]}"


@dataclass(frozen=True, slots=True)
class Precision:
    """`digits` decimal places or, when `significant`, that many significant figures."""

    digits: int = 3
    significant: bool = False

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
        if self.absolute is not None or self.relative is not None:
            return max(self.absolute or Fraction(0), (self.relative or 0) * abs(expected))
        if self.precision.significant and not expected:
            return Fraction(0)
        return self.units * unit(self.precision.places(expected))

    def accepts(self, typed: Fraction, expected: Fraction) -> bool:
        """The limit is inclusive, and the value rounded as asked passes however tight the tolerance."""
        return abs(typed - expected) <= self.tolerance(expected) or typed == self.precision.round(expected)

    def is_coarse(self, typed: Fraction, places: int | None, expected: Fraction) -> bool:
        """Whether `typed`, written to `places`, is `expected` rounded well but short, keeping two digits or more."""
        if places is None or not typed or places >= self.precision.places(expected):
            return False
        return magnitude(typed) + places >= 1 and typed == round_half_up(expected, places)
