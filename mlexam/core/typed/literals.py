"""Numbers written in digits: decimal marks, grouped thousands and E notation."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from mlexam.core.typed.operations import MAX_POWER_OF_TEN, OUT_OF_RANGE
from mlexam.errors import Unreadable


class TypedNumber(NamedTuple):
    """`places` is the number of decimal places written; None for a fraction or an expression."""

    value: Fraction
    places: int | None


LITERAL = re.compile(r"(?:\d+|[.,](?<![\w)\]}].)\d+)(?:[.,]\d+|[ ']\d{3}(?!\d))*(?:[eE][-+]?\d+)?")
"""A run of digits and marks that is one number or none."""

_POINTED = re.compile(r"\d*\.?\d+")
_WITH_COMMA = re.compile(r"\d*,\d+")
_COMMA_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<group>[., '])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?")
_LAKHS = re.compile(r"[1-9]\d?(?P<group>,)(?:\d\d,)+\d{3}(?:\.\d+)?")


def with_point(literal: str, decimal_mark: str | None) -> str:
    """`literal` with a decimal point and no grouping."""
    digits, e, exponent = literal.lower().partition("e")
    # Nobody groups the thousands of a mantissa.
    if not exponent and _COMMA_OR_THOUSANDS.fullmatch(digits) and decimal_mark != ",":
        if decimal_mark is None:
            raise Unreadable(f"{digits} could mean {digits.replace(',', '')} or {digits.replace(',', '.')}")
        return digits.replace(",", "")
    if not (_POINTED.fullmatch(digits) or _WITH_COMMA.fullmatch(digits)):
        grouped = _GROUPED.fullmatch(digits) or _LAKHS.fullmatch(digits)
        if not grouped:
            raise Unreadable("the digits and marks do not make one number")
        digits = digits.replace(grouped["group"], "")
    return digits.replace(",", ".") + e + exponent


def mark_of(literal: str) -> str | None:
    """The decimal mark of a well-formed `literal` that has one beyond doubt."""
    try:
        pointed = with_point(literal, None)
    except Unreadable:
        return None
    return max(".,", key=literal.rfind) if "." in pointed else None


def read_literal(pointed: str) -> TypedNumber:
    """The value of what `with_point` gave."""
    digits, _, exponent = pointed.lower().partition("e")
    power = int(exponent or 0)
    if abs(power) > MAX_POWER_OF_TEN:
        raise OverflowError(OUT_OF_RANGE)
    return TypedNumber(Fraction(Decimal(pointed)), len(digits.partition(".")[2]) - power)
