"""A part as the fields that platforms can check: a number within a margin, options to pick, or exact text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from mlexam.core.accuracy import decimal_text, is_within, magnitude, round_half_up, unit
from mlexam.core.earnings import Earnings
from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds import REQUEST_WORDS, Kind
from mlexam.core.kinds.values import leaves
from mlexam.core.kinds.widgets import NumberGrid, Phrase, PickEach, PickMany, PickOne, Writing
from mlexam.core.steps import Mistake
from mlexam.core.words import Language
from mlexam.frozen.quiz import nothing_ticked

GUARD_DIGITS = 3
"""The limits of a band are exact, or else moved outwards, this many places beyond the tolerance."""


@dataclass(frozen=True)
class Band:
    """The numbers within `margin` of `centre`, inclusive. Both are terminating decimals."""

    centre: Fraction
    margin: Fraction = Fraction(0)

    def holds(self, other: "Band") -> bool:
        return is_within(other.centre, self.centre, self.margin - other.margin if other.margin else self.margin)


@dataclass(frozen=True)
class NumberField:
    """`key` is rounded as asked, to `places`. `coarse` is the key rounded shorter."""

    key: Fraction
    places: int
    right: tuple[Band, ...]
    coarse: tuple[Fraction, ...]
    mistaken: tuple[tuple[Mistake, Band], ...]


@dataclass(frozen=True)
class OptionField:
    """With `many`, these are tick boxes. `mistaken` names a mistake for some of the wrong options."""

    options: tuple[str, ...]
    right: frozenset[str]
    mistaken: dict[str, Mistake]
    many: bool = False


@dataclass(frozen=True)
class TextField:
    """The model answer is the first of the `spellings`."""

    spellings: tuple[str, ...]


QuizField: TypeAlias = NumberField | OptionField | TextField


def fields_of(earnings: Earnings, language: Language) -> list[QuizField]:
    """In the order, and of the number, that `mlexam.frozen.quiz` expects back."""
    kind, precision = earnings.part.kind, earnings.part.accuracy.precision

    def picked(value: Any) -> list[str]:
        return list(map(str, leaves(kind.as_entered(value))))

    match widget := kind.widget():
        case NumberGrid():
            return [_number_field(earnings, cell, language) for cell in range(widget.size)]
        case PickEach(options):
            return [OptionField(options, frozenset([label]), {}) for label in picked(earnings.key)]
        case PickOne(options):
            mistaken = {picked(value)[0]: mistake for value, mistake in earnings.mistaken.items()}
            return [OptionField(options, frozenset(picked(value)[0] for value in earnings.right), mistaken)]
        case PickMany(options):
            nothing = nothing_ticked(kind)
            return [OptionField((*options, nothing), frozenset(picked(earnings.key) or [nothing]), {}, many=True)]
    # Students are asked for decimal points, whatever mark the exam prints.
    texts = (text for value in earnings.right for text in kind.spellings(value, precision, Language(language.words)))
    return [TextField(tuple(dict.fromkeys(texts)))]


def is_notation(kind: Kind) -> bool:
    """Whether the answer is typed in one field, in a form that only the kind's own reader can mark."""
    return kind.automatic and isinstance(widget := kind.widget(), Writing) and not isinstance(widget, Phrase)


def decimal(number: Fraction) -> str:
    """A terminating decimal in full, with a point."""
    places = 0
    while 10**places % number.denominator:
        places += 1
    return decimal_text(number, places)


def _number_field(earnings: Earnings, cell: int, language: Language) -> QuizField:
    kind, precision = earnings.part.kind, earnings.part.accuracy.precision

    def number_in(value: Any) -> Fraction | None:
        entries = leaves(kind.as_entered(value))
        fits = len(entries) == kind.widget().size and entries[cell] is not UNDEFINED
        return approximate(entries[cell]) if fits else None

    def is_wrong(band: Band) -> bool:
        return not any(known.holds(band) for known in right)

    if (key := number_in(earnings.key)) is None:
        return TextField(tuple(dict.fromkeys([language.say(REQUEST_WORDS, "undefined"), "undefined", "0/0"])))
    right: list[Band] = []
    for number in dict.fromkeys(map(number_in, earnings.right)):
        right += filter(is_wrong, () if number is None else _bands(earnings, number))
    mistaken = tuple(
        (mistake, next(_bands(earnings, number)))
        for value, mistake in earnings.mistaken.items()
        if (number := number_in(value)) is not None and is_wrong(Band(number))
    )
    coarse = (short for short in dict.fromkeys(earnings.too_short(key).values()) if is_wrong(Band(short)))
    rounded = precision.round(key) if kind.numeric else right[0].centre
    return NumberField(rounded, precision.places(rounded) if kind.numeric else 0, tuple(right), tuple(coarse), mistaken)


def _bands(earnings: Earnings, number: Fraction) -> Iterator[Band]:
    """The ranges that pass for `number`, as terminating decimals."""
    for low, high in earnings.ranges(number):
        middle, reach = (low + high) / 2, (high - low) / 2
        places = max(earnings.part.accuracy.precision.places(number), -magnitude(reach)) + GUARD_DIGITS
        centre = round_half_up(middle, places)
        yield Band(centre, math.ceil((reach + abs(centre - middle)) / unit(places)) * unit(places))
