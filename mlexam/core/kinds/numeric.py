"""What the kinds share whose values are numbers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from mlexam.core.accuracy import Accuracy
from mlexam.core.exact import UNDEFINED, approximate, load_number, store_number
from mlexam.core.kinds.base import Kind, Reading
from mlexam.core.kinds.entries import is_within, match_entry
from mlexam.core.kinds.values import leaves, mapped, thaw
from mlexam.core.kinds.widgets import NumberGrid
from mlexam.errors import Unreadable

# Spreadsheets count days. These are 1930 to 2049, which they make of 3/4, 12/50 or 1.5.
_DAY_NUMBERS = range(10_959, 54_789)
_DAY_NUMBER = re.compile(r"\d{5}")
_LARGEST_DAY = 32
_PLAIN_DECIMAL = re.compile(r"-?\d*[.,]?\d+")
_THOUSANDS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?![.,]?\d)")
_BARE_PERCENTAGE = "it may be a percentage without its sign"


@dataclass(frozen=True)
class Numeric(Kind):
    """A value is an exact number, a tuple of them, or a tuple of such tuples."""

    arithmetic: ClassVar[bool] = True

    def has_shape(self, value: Any) -> bool:
        return True

    def misreading(self, typed: str, reading: Reading, key: Any, accuracy: Accuracy) -> str:
        def is_right(value: Any) -> bool:
            return self.compare(Reading(self.normal(value)), key, accuracy).right

        def fits(factor: Fraction) -> bool:
            return is_right(mapped(value, lambda number: approximate(number) * factor))

        typed, value, is_single = typed.strip(), reading.value, not isinstance(key, tuple)
        is_flat = is_single or not any(isinstance(item, tuple) for item in key)
        could_be_date = not is_single or is_within(key, 0, _LARGEST_DAY)
        if could_be_date and _DAY_NUMBER.fullmatch(typed) and int(typed) in _DAY_NUMBERS:
            return "it may be the day number of a date that a spreadsheet made of a fraction or a decimal"
        if self.numeric and self.arithmetic and is_flat and UNDEFINED not in leaves(value):
            if "%" in typed and fits(Fraction(100)):
                return "the answer is itself a percentage, so its sign may only be a unit"
            # Below 1, any guess would fit a key that is nearly 0.
            if "%" not in typed and any(abs(approximate(n)) > 1 for n in leaves(value)) and fits(Fraction(1, 100)):
                return _BARE_PERCENTAGE
        if (ungrouped := _THOUSANDS.sub(r"\1\2", typed)) != typed:
            with suppress(Unreadable):
                if is_right(self.read(ungrouped).value):
                    return "the mark may group thousands"
        if is_single:
            is_impossible = self.numeric and _PLAIN_DECIMAL.fullmatch(typed) and not self.possible(value)
            return _BARE_PERCENTAGE if is_impossible and _is_percentage(value, key) else ""
        if "/" in typed and not self.has_shape(value):
            return "a slash may be a division or part two numbers"
        if self.arithmetic and _is_rearranged(self, value, key, accuracy):
            return "it may be the right answer in another shape or order"
        if is_flat and len(key) > 1 and "." in typed and _PLAIN_DECIMAL.fullmatch(typed):
            whole, decimals = typed.split(".")
            if whole.strip("-") and is_right((int(whole), int(decimals))):
                return "a spreadsheet may have turned two numbers and a comma into one decimal"
        return ""

    def store(self, value: Any) -> Any:
        return thaw(mapped(value, store_number))

    def load(self, stored: Any) -> Any:
        return mapped(stored, load_number)


def _is_percentage(value: Any, key: Any) -> bool:
    """Within half a point, since 67 for 0.665 would still earn something with its sign."""
    return is_within(key, 0, 1) and 2 * abs(approximate(value) - 100 * approximate(key)) <= 1


def _is_rearranged(kind: Numeric, value: Any, key: Any, accuracy: Accuracy) -> bool:
    """Half of a symmetric matrix, all the key's numbers but its zeros in a wrong shape, or an open list backwards."""
    if not isinstance(kind.widget(), NumberGrid):
        return kind.compare(Reading(value[::-1]), key, accuracy).right
    if kind.has_shape(value):
        return False
    typed, size = leaves(value), len(key)
    is_symmetric = isinstance(key[0], tuple) and key == tuple(zip(*key, strict=True))
    wanted = [number for number in leaves(key) if number != 0]
    has_all = all(any(match_entry(entry, None, number, accuracy).right for entry in typed) for number in wanted)
    return (is_symmetric and 2 * len(typed) == size * (size + 1)) or (has_all and len(typed) <= len(leaves(key)))
