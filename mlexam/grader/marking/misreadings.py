"""Answers that earn nothing as they were read, but may have meant something else.

The key may send such an answer to a person. It never earns it a mark.
"""

import re
from fractions import Fraction
from typing import Any

from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds import Count, Matrix, Number, NumberSet, PointSet, Reading, Vector
from mlexam.core.kinds.entries import is_within
from mlexam.core.parts import Part

# Spreadsheets count days. These are 1930 to 2049, which they make of 3/4, 12/50 or 1.5.
_DAY_NUMBERS = range(10_959, 54_789)
_DAY_NUMBER = re.compile(r"\d{5}")
_LARGEST_DAY = 32
_PLAIN_DECIMAL = re.compile(r"-?\d*[.,]?\d+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def possible_misreading(part: Part, typed: str, reading: Reading, key: Any) -> str:
    """Why a person should look at a wrong answer, or nothing."""
    kind, typed = part.kind, typed.strip()
    if not isinstance(kind, Number | Vector | Matrix | NumberSet | PointSet):
        return ""
    if _DAY_NUMBER.fullmatch(typed) and int(typed) in _DAY_NUMBERS and _could_become_a_date(key):
        return "it may be the day number of a date that a spreadsheet made of a fraction or a decimal"
    if scale := _misread_scale(part, typed, reading.value, key):
        return scale
    if isinstance(kind, Number):
        return _misread_number(part, typed, reading.value, key)
    if "/" in typed and not _has_its_shape(kind, reading.value):
        return "a slash may be a division or part two numbers"
    wants_several = isinstance(kind, Vector | NumberSet) and len(key) > 1
    if wants_several and "." in typed and _PLAIN_DECIMAL.fullmatch(typed):
        whole, decimals = typed.split(".")
        if whole.strip("-") and _is_right(part, tuple(map(int, (whole, decimals))), key):
            return "a spreadsheet may have turned two numbers and a comma into one decimal"
    return ""


def _could_become_a_date(key: Any) -> bool:
    return isinstance(key, tuple) or is_within(key, 0, _LARGEST_DAY)


def _misread_scale(part: Part, typed: str, value: Any, key: Any) -> str:
    if not (part.kind.numeric and isinstance(part.kind, Number | Vector)):
        return ""
    numbers = value if isinstance(value, tuple) else (value,)

    def fits(factor: Fraction) -> bool:
        scaled = [approximate(number) * factor for number in numbers]
        return _is_right(part, scaled if isinstance(value, tuple) else scaled[0], key)

    if any(number is UNDEFINED for number in numbers):
        return ""
    if "%" in typed:
        return "the answer is itself a percentage, so its sign may only be a unit" if fits(Fraction(100)) else ""
    # Below 1, any guess would fit a key that is nearly 0.
    may_be_percent = any(abs(approximate(number)) > 1 for number in numbers) and fits(Fraction(1, 100))
    return "it may be a percentage without its sign" if may_be_percent else ""


def _misread_number(part: Part, typed: str, value: Any, key: Any) -> str:
    if isinstance(part.kind, Count):
        if _THOUSANDS.fullmatch(typed) and _is_right(part, value * 1000, key):
            return "the mark may group thousands"
    elif _PLAIN_DECIMAL.fullmatch(typed) and not part.kind.possible(value) and _is_percentage(value, key):
        return "it may be a percentage without its sign"
    return ""


def _is_percentage(value: Any, key: Any) -> bool:
    """Within half a point, since 67 for 0.665 would still earn something with its sign."""
    return is_within(key, 0, 1) and 2 * abs(approximate(value) - 100 * approximate(key)) <= 1


def _is_right(part: Part, value: Any, key: Any) -> bool:
    return part.kind.compare(Reading(part.kind.normal(value)), key, part.accuracy).right


def _has_its_shape(kind: Vector | Matrix | NumberSet | PointSet, value: Any) -> bool:
    match kind:
        case Vector():
            return kind.length in (None, len(value))
        case Matrix():
            return kind.rows in (None, len(value)) and all(len(row) == kind.columns for row in value)
        case PointSet():
            return all(kind.dimension in (None, len(point)) for point in value)
    return True
