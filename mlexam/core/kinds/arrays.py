"""Answers that are numbers in a fixed order: vectors and matrices."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Math
from mlexam.core.exact import Exact, Point, Rows, exact
from mlexam.core.kinds import entries
from mlexam.core.kinds.base import Comparison, Reading
from mlexam.core.kinds.lists import clean, says_none
from mlexam.core.kinds.number import whole_precision
from mlexam.core.kinds.number_lists import matrix_entries, vector_entries
from mlexam.core.kinds.numeric import Numeric
from mlexam.core.kinds.phrases import precision_phrase, say
from mlexam.core.kinds.shares import WRONG, realigned, wrong_length
from mlexam.core.kinds.values import leaves
from mlexam.core.kinds.widgets import NumberGrid, Widget, number_list
from mlexam.core.numerals import number_latex, number_text
from mlexam.core.words import ENGLISH, Language

_SHAPE_CROSS = re.compile(r"(?<=\d) ?[xX×*] ?(?=\d)")


@dataclass(frozen=True)
class Vector(Numeric):
    """Numbers in order. With `open`, the length is part of the answer and stays off the paper."""

    name: ClassVar[str] = "vector"

    length: int | None = None
    low: int | None = None
    high: int | None = None
    whole: bool = False
    open: bool = False

    @property
    def numeric(self) -> bool:  # type: ignore[override]
        return not self.whole

    def fitted(self, key: Point) -> Self:
        return replace(self, length=None if self.open else len(key))

    def normal(self, value: Iterable[Any]) -> Point:
        return tuple(map(exact, value))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        text = clean(text)
        if not self.length and says_none(text, "none"):
            return Reading(())
        if self.whole and len(_SHAPE_CROSS.findall(text)) + 1 == self.length and not re.search("[,;]", text):
            text = _SHAPE_CROSS.sub(", ", text)  # a shape, such as 55 x 55 x 96
        typed = vector_entries(text, self.length, "." if self.whole else decimal_mark)
        reading = entries.read_rows([typed], decimal_mark)
        return Reading(reading.value[0], reading.places)

    def has_shape(self, value: Point) -> bool:
        return self.length in (None, len(value))

    def possible(self, value: Point) -> bool:
        return self.has_shape(value) and all(entries.is_within(n, self.low, self.high, self.whole) for n in value)

    def compare(self, reading: Reading, expected: Point, accuracy: Accuracy) -> Comparison:
        def same(typed: Exact, wanted: Exact) -> bool:
            return entries.match_entry(typed, None, wanted, None if self.whole else accuracy).right

        match = self.by_position(reading, expected, accuracy)
        return realigned(match, reading.value, expected, same) if self.open else match

    def by_position(self, reading: Reading, expected: Point, accuracy: Accuracy) -> Comparison:
        if len(reading.value) != len(expected) and not self.open:
            return wrong_length(expected)
        pairs = zip(reading.value, entries.places_of(reading), expected, strict=False)
        matches = [entries.match_entry(*pair, None if self.whole else accuracy) for pair in pairs]
        return entries.match_all(matches, max(len(reading.value), len(expected)))

    def rounded(self, value: Point, precision: Precision) -> Point:
        return value if self.whole else tuple(entries.round_entry(entry, precision) for entry in value)

    def entry_precision(self, entry: Exact, precision: Precision) -> Precision:
        return whole_precision(entry, precision) if self.whole else precision

    def write(self, value: Point, precision: Precision, language: Language = ENGLISH) -> str:
        marks = Language(decimal_mark=language.decimal_mark)  # lists read only the English "undefined"
        return entries.write_list(
            [number_text(entry, self.entry_precision(entry, precision), marks) for entry in value], language
        )

    def show(self, value: Point, precision: Precision, language: Language = ENGLISH) -> Line:
        shown = [(entries.show_entry(entry, self.entry_precision(entry, precision), language),) for entry in value]
        return entries.show_list(shown, "" if self.length == 1 else "()", language)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        whole = self.whole or precision.whole
        if self.length == 1:
            key = "request_count" if whole else "request_number"
        else:
            key = f"request_{'' if self.length else 'open_'}{'whole_' if whole else ''}vector"
        return say(language, key, length=self.length, precision=precision_phrase(precision, language))

    def widget(self) -> Widget:
        return NumberGrid((self.length,), self.whole) if self.length else number_list(2, ordered=True)

    def slip(self, value: Point, accuracy: Accuracy) -> Point:
        first = value[0] if value else exact(self.low or 0)
        return (entries.slip_entry(first, None if self.whole else accuracy, self.low, self.high), *value[1:])


@dataclass(frozen=True)
class Matrix(Numeric):
    """Rows of numbers. With `open`, the number of rows is part of the answer, as for the points of a curve."""

    name: ClassVar[str] = "matrix"

    rows: int | None = None
    columns: int | None = None
    whole: bool = False
    open: bool = False

    @property
    def numeric(self) -> bool:  # type: ignore[override]
        return not self.whole

    @property
    def _row(self) -> Vector:
        return Vector(self.columns, whole=self.whole)

    def fitted(self, key: Rows) -> Self:
        return replace(self, rows=None if self.open else len(key), columns=len(key[0]))

    def normal(self, value: Iterable[Iterable[Any]]) -> Rows:
        return tuple(map(self._row.normal, value))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        typed = matrix_entries(text, self.rows, self.columns, "." if self.whole else decimal_mark)
        return entries.read_rows(typed, decimal_mark)

    def has_shape(self, value: Rows) -> bool:
        is_rectangle = len({len(row) for row in value}) == 1
        return is_rectangle and self.rows in (None, len(value)) and self._row.has_shape(value[0])

    def possible(self, value: Rows) -> bool:
        return self.has_shape(value) and all(map(self._row.possible, value))

    def compare(self, reading: Reading, expected: Rows, accuracy: Accuracy) -> Comparison:
        def same(typed: Point, wanted: Point) -> bool:
            return self._row.compare(Reading(typed), wanted, accuracy).right

        if any(len(row) != len(expected[0]) for row in reading.value):
            return WRONG
        flat = Reading(leaves(reading.value), reading.places)
        match = Vector(whole=self.whole, open=self.open).by_position(flat, tuple(leaves(expected)), accuracy)
        return realigned(match, reading.value, expected, same) if self.open else match

    def rounded(self, value: Rows, precision: Precision) -> Rows:
        return tuple(self._row.rounded(row, precision) for row in value)

    def write(self, value: Rows, precision: Precision, language: Language = ENGLISH) -> str:
        return f"[{language.separator.join(self._row.write(row, precision, language) for row in value)}]"

    def show(self, value: Rows, precision: Precision, language: Language = ENGLISH) -> Line:
        vector = self._row
        if self.open:
            return entries.show_list((vector.show(row, precision, language) for row in value), "", language)
        lines = (
            " & ".join(number_latex(entry, vector.entry_precision(entry, precision), language) for entry in row)
            for row in value
        )
        return (Math(r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        if self.rows == 1:
            return self._row.request(precision, language)
        key = f"request_{'' if self.rows else 'open_'}{'whole_' if self.whole or precision.whole else ''}matrix"
        return say(language, key, rows=self.rows, columns=self.columns, precision=precision_phrase(precision, language))

    def widget(self) -> Widget:
        if self.rows and self.columns:
            return NumberGrid((self.rows, self.columns), self.whole)
        return number_list(3, ordered=True, points=True, width=self.columns)

    def slip(self, value: Rows, accuracy: Accuracy) -> Rows:
        return (self._row.slip(value[0], accuracy), *value[1:])
