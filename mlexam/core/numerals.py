"""Numbers as they are printed and typed."""

import re
from fractions import Fraction

from mlexam.core.accuracy import Precision, decimal_text, magnitude, unit
from mlexam.core.exact import UNDEFINED, Exact, approximate, exact
from mlexam.core.words import ENGLISH, Language

NUMERAL_WORDS = {"undefined": "undefined"}
# Significant figures are written out in full from 0.0001 to below a million.
_POWERS_IN_FULL = range(-4, 6)


def number_text(value: Exact | Fraction, precision: Precision, language: Language = ENGLISH) -> str:
    """`value` rounded as asked, as a student would type it: `0.800`, `1.92e-5`."""
    if value is UNDEFINED:
        return language.say(NUMERAL_WORDS, "undefined")
    digits, power = _digits_and_power(value, precision)
    return digits.replace(".", language.decimal_mark) + (f"e{power}" if power else "")


def number_latex(value: Exact | Fraction, precision: Precision, language: Language = ENGLISH) -> str:
    """`value` rounded as asked, for mathematics mode."""
    if value is UNDEFINED:
        # The word may be a lecturer's, so whatever LaTeX would take for a command is left out.
        return r"\text{" + re.sub(r"[\\{}$&#^_%~]", "", language.say(NUMERAL_WORDS, "undefined")) + "}"
    digits, power = _digits_and_power(value, precision)
    return marked_latex(digits, language) + (rf" \times 10^{{{power}}}" if power else "")


def marked_latex(digits: str, language: Language) -> str:
    """A decimal with the language's mark. The braces stop LaTeX from putting a space after a comma."""
    return digits.replace(".", "{,}") if language.decimal_mark == "," else digits


def with_minus_sign(option: str) -> str:
    """An option such as the class -1, with a minus sign for its hyphen."""
    return re.sub(r"^-(?=[\d.]+$)", "−", option)


def short_decimal(value: Exact | Fraction | int, digits: int = 7) -> str | None:
    """The exact decimal of a terminating rational with at most `digits` significant digits, else None."""
    if not exact(value).is_Rational:
        return None
    number = approximate(exact(value))
    places = digits - 1 - magnitude(number)
    if (number.numerator * 10 ** max(places, 0)) % (number.denominator * 10 ** max(-places, 0)):
        return None
    text = decimal_text(number, places)
    return text.rstrip("0").rstrip(".") if "." in text else text


def _digits_and_power(value: Exact | Fraction, precision: Precision) -> tuple[str, int]:
    if precision.whole and approximate(value).denominator == 1:
        return decimal_text(approximate(value), 0), 0
    if not precision.significant:
        return decimal_text(approximate(value), precision.digits), 0
    rounded = precision.round(value)
    power = magnitude(rounded)
    if power not in _POWERS_IN_FULL:
        return decimal_text(rounded * unit(power), precision.digits - 1), power
    return decimal_text(rounded, precision.places(rounded)), 0
