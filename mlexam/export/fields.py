"""A part as the fields that platforms can check: a number within a margin, options to pick, or exact text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import Any, TypeAlias

from mlexam.core import kinds
from mlexam.core.accuracy import Accuracy, decimal_text, is_within, magnitude, round_half_up, unit
from mlexam.core.exact import UNDEFINED, Exact, approximate
from mlexam.core.parts import Part
from mlexam.core.steps import Mistake
from mlexam.core.words import Language
from mlexam.export.outcomes import Outcomes
from mlexam.frozen.quiz import nothing_ticked

GUARD_DIGITS = 3
"""The limits of a band are exact, or else moved outwards, this many places beyond the tolerance."""
MAX_PERMUTED = 4
"""A set of up to this many members is accepted in every order."""

SETS = (kinds.NumberSet, kinds.PointSet, kinds.Members, kinds.Groups, kinds.Implications, kinds.Tree)


@dataclass(frozen=True)
class Band:
    """The numbers within `margin` of `centre`, inclusive. Both are terminating decimals."""

    centre: Fraction
    margin: Fraction = Fraction(0)

    def holds(self, other: "Band") -> bool:
        return is_within(other.centre, self.centre, self.margin - other.margin if other.margin else self.margin)


@dataclass(frozen=True)
class NumberField:
    """`key` is rounded as asked, to `places`. `coarse` is the key rounded shorter. `mistaken` is by name."""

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


Field: TypeAlias = NumberField | OptionField | TextField


def fields_of(outcomes: Outcomes, language: Language) -> list[Field]:
    """In the order, and of the number, that `mlexam.frozen.quiz` expects back."""
    kind, key = outcomes.part.kind, outcomes.key
    box = kind.box()
    match box.form:
        case "numbers":
            return [_number_field(outcomes, cell, language) for cell in range(box.rows * box.columns)]
        case "labels":
            return [OptionField(box.options, frozenset([str(label)]), {}) for label in key]
        case "one":
            mistaken = {_option(kind, value): name for name, value in outcomes.mistaken}
            return [OptionField(box.options, frozenset([_option(kind, key)]), mistaken)]
        case "many":
            nothing = nothing_ticked(kind)
            return [OptionField((*box.options, nothing), frozenset(map(str, key or [nothing])), {}, many=True)]
    spellings = (spelling for value in outcomes.right for spelling in _spellings(outcomes.part, value, language))
    return [TextField(tuple(dict.fromkeys(spellings)))]


def is_notation(kind: kinds.Kind) -> bool:
    """Whether the answer is a list or set, typed in one field, which only a parser can mark."""
    return kind.box().form == "free" and not isinstance(kind, kinds.ShortText | kinds.Open)


def typed_form(kind: kinds.Kind) -> str:
    """The one spelling of a notation that is sure to be accepted, where the kind's request does not show it."""
    if isinstance(kind, kinds.PointSet | kinds.Matrix):
        width = kind.dimension if isinstance(kind, kinds.PointSet) else kind.columns
        point = f"({', '.join('…' * (width or 2))})"
        return f"{point}, {point}"
    return "…, …, …" if isinstance(kind, kinds.NumberSet | kinds.Vector | kinds.Members) else ""


def decimal(number: Fraction) -> str:
    """A terminating decimal in full, with a point."""
    places = 0
    while 10**places % number.denominator:
        places += 1
    return decimal_text(number, places)


def _option(kind: kinds.Kind, value: Any) -> str:
    return (kind.yes if value else kind.no) if isinstance(kind, kinds.YesNo) else str(value)


def _cells(value: Any) -> list[Exact]:
    return [cell for item in value for cell in _cells(item)] if isinstance(value, tuple) else [value]


def _number_field(outcomes: Outcomes, cell: int, language: Language) -> Field:
    part, keys = outcomes.part, _cells(outcomes.key)
    if keys[cell] is UNDEFINED:
        return TextField(tuple(dict.fromkeys([language.say(kinds.REQUEST_WORDS, "undefined"), "undefined", "0/0"])))
    key = approximate(keys[cell])
    accuracy = part.accuracy if part.kind.numeric else None
    right = _accepted([approximate(_cells(value)[cell]) for value in outcomes.right], accuracy)

    def is_wrong(number: Fraction) -> bool:
        return not any(band.holds(Band(number)) for band in right)

    values = ((name, _cells(value)) for name, value in outcomes.mistaken)
    entries = ((name, cells[cell]) for name, cells in values if len(cells) == len(keys))
    numbers = ((name, approximate(entry)) for name, entry in entries if entry is not UNDEFINED and entry != keys[cell])
    mistaken = tuple((name, _band(number, accuracy)) for name, number in numbers if is_wrong(number))
    if accuracy is None:
        return NumberField(right[0].centre, 0, right, (), mistaken)
    rounded = accuracy.precision.round(key)
    shorter = {round_half_up(key, at): at for at in range(-magnitude(key), accuracy.precision.places(key))}
    coarse = (short for short, at in shorter.items() if is_wrong(short) and accuracy.is_coarse(short, at, key))
    return NumberField(rounded, accuracy.precision.places(rounded), right, tuple(coarse), mistaken)


def _accepted(numbers: Iterable[Fraction], accuracy: Accuracy | None) -> tuple[Band, ...]:
    """Each of `numbers` within the tolerance and, however tight that is, rounded as asked."""
    bands: list[Band] = []
    for number in dict.fromkeys(numbers):
        for band in (_band(number, accuracy), *([Band(accuracy.precision.round(number))] if accuracy else [])):
            if not any(known.holds(band) for known in bands):
                bands.append(band)
    return tuple(bands)


@lru_cache(maxsize=4096)
def _band(number: Fraction, accuracy: Accuracy | None) -> Band:
    """Without `accuracy`, the number must be met exactly."""
    if accuracy is None:
        return Band(round_half_up(number, GUARD_DIGITS))
    tolerance = accuracy.tolerance(number)
    places = max(accuracy.precision.places(number), -magnitude(tolerance)) + GUARD_DIGITS
    centre = round_half_up(number, places)
    return Band(centre, math.ceil((tolerance + abs(centre - number)) / unit(places)) * unit(places))


def _spellings(part: Part, value: Any, language: Language) -> Iterator[str]:
    kind = part.kind
    if isinstance(kind, kinds.ShortText):
        for spelling in value:
            yield from (spelling, spelling.replace("-", " "), re.sub(r"(?<=[^\W\d])[ -](?=[^\W\d])", "", spelling))
        return
    for order in _orders(kind, value):
        # Students are asked for decimal points, whatever mark the exam prints.
        text = kind.write(order, part.accuracy.precision, Language(language.words))
        if not is_notation(kind) or not value:
            yield text
            continue
        wrapped = [text[1:-1], text] if typed_form(kind) else [text]
        for form in (*wrapped, *(re.sub(r"(\.\d*?)0+\b", lambda m: m[1].rstrip("."), each) for each in wrapped)):
            yield from (form, re.sub(r"(?<=[,;]) ", "", form), re.sub(r" ?([,;&]|->) ?", r"\1", form))


def _orders(kind: kinds.Kind, value: Sequence[Any]) -> Iterator[Any]:
    return permutations(value) if isinstance(kind, SETS) and len(value) <= MAX_PERMUTED else iter([value])
