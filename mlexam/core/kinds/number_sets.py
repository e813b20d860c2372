"""Answers that pick numbers or points from the data, in any order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any, ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Math, Text
from mlexam.core.exact import UNDEFINED, Exact, Point, Rows, approximate, exact
from mlexam.core.kinds import entries
from mlexam.core.kinds.base import Comparison, Reading, Tally
from mlexam.core.kinds.lists import clean, says_none
from mlexam.core.kinds.number_lists import matrix_entries, vector_entries
from mlexam.core.kinds.numeric import Numeric
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import net_share, positions_of
from mlexam.core.kinds.values import leaves
from mlexam.core.kinds.widgets import Widget, number_list
from mlexam.core.numerals import marked_latex, number_latex, number_text, short_decimal
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

# Members are values from the data, so they are written in full instead of rounded.
_DATA_DIGITS = 17


@dataclass(frozen=True)
class NumberSet(Numeric):
    """Numbers in any order, with repeats kept, such as outliers."""

    name: ClassVar[str] = "number_set"
    numeric: ClassVar[bool] = True
    arithmetic: ClassVar[bool] = False

    none: str = "none"

    def worded(self, language: Language) -> Self:
        return replace(self, none=say(language, "none"))

    def normal(self, value: Iterable[Any]) -> Point:
        return tuple(sorted(map(exact, value), key=approximate))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        if says_none(clean(text), self.none):
            return Reading(())
        points = _read_points([[entry] for entry in vector_entries(text, None, decimal_mark)], decimal_mark)
        return Reading(tuple(point[0] for point, _ in points), tuple(places[0] for _, places in points))

    def possible(self, value: Point) -> bool:
        return all(map(entries.is_within, value))

    def compare(self, reading: Reading, expected: Point, accuracy: Accuracy) -> Comparison:
        points = Reading(tuple((member,) for member in reading.value), reading.places)
        return _match_points(points, tuple((member,) for member in expected), accuracy)

    def write(self, value: Point, precision: Precision, language: Language = ENGLISH) -> str:
        members = language.separator.join(_write(member, precision, language) for member in value)
        return f"{{{members}}}" if value else self.none

    def show(self, value: Point, precision: Precision, language: Language = ENGLISH) -> Line:
        members = [_show(member, precision, language) for member in value]
        return entries.show_list(members, "", language) or (Text(say(language, "none")),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_number_set", none=say(language, "none"))

    def widget(self) -> Widget:
        return number_list(1, ordered=False)

    def slip(self, value: Point, accuracy: Accuracy) -> Point:
        return value[:-1] if value else (exact(1),)


@dataclass(frozen=True)
class PointSet(Numeric):
    """Distinct points in any order, such as support vectors. A point is a tuple, even in one dimension."""

    name: ClassVar[str] = "point_set"
    numeric: ClassVar[bool] = True
    arithmetic: ClassVar[bool] = False

    dimension: int | None = None
    none: str = "none"

    def worded(self, language: Language) -> Self:
        return replace(self, none=say(language, "none"))

    def fitted(self, key: Rows) -> Self:
        return replace(self, dimension=len(key[0])) if key else self

    def normal(self, value: Iterable[Iterable[Any]]) -> Rows:
        return tuple(sorted({tuple(map(exact, point)) for point in value}, key=_coordinates))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        if says_none(clean(text), self.none):
            return Reading(())
        points = dict(_read_points(matrix_entries(text, None, self.dimension, decimal_mark), decimal_mark))
        return Reading(tuple(points), tuple(each for places in points.values() for each in places))

    def has_shape(self, value: Rows) -> bool:
        return all(self.dimension in (None, len(point)) for point in value)

    def possible(self, value: Rows) -> bool:
        return self.has_shape(value) and all(map(entries.is_within, leaves(value)))

    def compare(self, reading: Reading, expected: Rows, accuracy: Accuracy) -> Comparison:
        return _match_points(reading, expected, accuracy)

    def write(self, value: Rows, precision: Precision, language: Language = ENGLISH) -> str:
        points = (language.separator.join(_write(entry, precision, language) for entry in point) for point in value)
        return "{" + language.separator.join(f"({point})" for point in points) + "}" if value else self.none

    def show(self, value: Rows, precision: Precision, language: Language = ENGLISH) -> Line:
        points = [
            entries.show_list([_show(entry, precision, language) for entry in point], "()", language) for point in value
        ]
        return entries.show_list(points, "", language) or (Text(say(language, "none")),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_point_set")

    def widget(self) -> Widget:
        return number_list(2, ordered=False, points=True, width=self.dimension)

    def slip(self, value: Rows, accuracy: Accuracy) -> Rows:
        return value[:-1] if value else ((exact(1),) * (self.dimension or 1),)


def _coordinates(point: Point) -> list[Any]:
    return list(map(approximate, point))


def _with_places(reading: Reading) -> list[tuple[Point, tuple[int | None, ...]]]:
    places = entries.places_of(reading)
    return [(point, tuple(islice(places, len(point)))) for point in reading.value]


def _read_points(rows: list[list[str]], decimal_mark: str | None) -> list[tuple[Point, tuple[int | None, ...]]]:
    """The points in order of their coordinates, each with the places typed."""
    reading = entries.read_rows(rows, decimal_mark)
    if any(entry is UNDEFINED for point in reading.value for entry in point):
        raise Unreadable("a member of the set is not a number")
    return sorted(_with_places(reading), key=lambda pair: _coordinates(pair[0]))


def _match_points(reading: Reading, expected: Rows, accuracy: Accuracy) -> Comparison:
    typed = _with_places(reading)
    table = [[_match_point(point, places, wanted, accuracy) for point, places in typed] for wanted in expected]
    hits = _most_pairs([[index for index, match in enumerate(row) if match.right] for row in table])
    near = [[index for index, match in enumerate(row) if match.right or match.coarse] for row in table]
    if hits < len(typed) == len(expected) == _most_pairs(near):
        return Comparison(Fraction(hits, len(expected)), True, Tally("entries", hits, len(expected)))
    extra = positions_of(not any(row[index].right for row in table) for index in range(len(typed)))
    missing = positions_of(not any(match.right for match in row) for row in table)
    tally = Tally("members", hits, len(expected), extra, missing)
    return Comparison(net_share(hits, len(typed), len(expected)), tally=tally)


def _match_point(point: Point, places: Sequence[int | None], wanted: Point, accuracy: Accuracy) -> Comparison:
    matches = [entries.match_entry(*pair, accuracy) for pair in zip(point, places, wanted, strict=False)]
    return entries.match_all(matches, max(len(point), len(wanted)))


def _most_pairs(candidates: list[list[int]]) -> int:
    """The size of the largest one-to-one matching, since tolerances may overlap (Kuhn's algorithm)."""
    owner: dict[int, list[int]] = {}
    return sum(_place(options, owner, set()) for options in candidates)


def _place(options: list[int], owner: dict[int, list[int]], tried: set[int]) -> bool:
    """Give a member one of its `options`, moving the members that hold them if they have others."""
    for candidate in sorted(options, key=owner.__contains__):
        if candidate not in tried:
            tried.add(candidate)
            if candidate not in owner or _place(owner[candidate], owner, tried):
                owner[candidate] = options
                return True
    return False


def _write(value: Exact, precision: Precision, language: Language) -> str:
    digits = short_decimal(value, _DATA_DIGITS)
    return digits.replace(".", language.decimal_mark) if digits else number_text(value, precision, language)


def _show(value: Exact, precision: Precision, language: Language) -> Line:
    digits = short_decimal(value, _DATA_DIGITS)
    return (Math(marked_latex(digits, language) if digits else number_latex(value, precision, language)),)
