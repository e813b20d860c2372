"""Answers that are one number."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line
from mlexam.core.exact import UNDEFINED, Exact, exact
from mlexam.core.kinds import entries
from mlexam.core.kinds.base import Comparison, Reading
from mlexam.core.kinds.numeric import Numeric
from mlexam.core.kinds.phrases import precision_phrase, say
from mlexam.core.kinds.widgets import NumberGrid, Widget
from mlexam.core.numerals import number_text
from mlexam.core.words import ENGLISH, Language

WHOLE = Precision(0)


@dataclass(frozen=True)
class Number(Numeric):
    """A real number, or UNDEFINED. The inclusive bounds say which values later steps can carry."""

    name: ClassVar[str] = "number"
    numeric: ClassVar[bool] = True

    low: int | None = None
    high: int | None = None
    undefined: str = "undefined"

    def worded(self, language: Language) -> Self:
        return replace(self, undefined=say(language, "undefined"))

    def normal(self, value: Exact) -> Exact:
        return exact(value)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        value, places = entries.read_entry(text, decimal_mark, self.undefined)
        return Reading(value, (places,))

    def possible(self, value: Exact) -> bool:
        return entries.is_within(value, self.low, self.high)

    def compare(self, reading: Reading, expected: Exact, accuracy: Accuracy) -> Comparison:
        return entries.match_entry(reading.value, reading.places[0] if reading.places else None, expected, accuracy)

    def rounded(self, value: Exact, precision: Precision) -> Exact:
        return entries.round_entry(value, precision)

    def write(self, value: Exact, precision: Precision, language: Language = ENGLISH) -> str:
        return self.undefined if value is UNDEFINED else number_text(value, precision, language)

    def show(self, value: Exact, precision: Precision, language: Language = ENGLISH) -> Line:
        return (entries.show_entry(value, precision, language),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        key = "request_count" if precision.whole else "request_number"
        return say(language, key, precision=precision_phrase(precision, language))

    def widget(self) -> Widget:
        return NumberGrid()

    def slip(self, value: Exact, accuracy: Accuracy) -> Exact:
        return entries.slip_entry(value, accuracy, self.low, self.high)


def Probability() -> Number:
    """A number from 0 to 1."""
    return Number(0, 1)


@dataclass(frozen=True)
class Count(Number):
    """A whole number, compared exactly whatever the precision and tolerance."""

    name: ClassVar[str] = "count"
    numeric: ClassVar[bool] = False

    low: int | None = 0

    def possible(self, value: Exact) -> bool:
        return entries.is_within(value, self.low, self.high, whole=True)

    def compare(self, reading: Reading, expected: Exact, accuracy: Accuracy) -> Comparison:
        return entries.match_entry(reading.value, None, expected, None)

    def rounded(self, value: Exact, precision: Precision) -> Exact:
        return value

    def write(self, value: Exact, precision: Precision, language: Language = ENGLISH) -> str:
        return super().write(value, whole_precision(value, precision), language)

    def show(self, value: Exact, precision: Precision, language: Language = ENGLISH) -> Line:
        return super().show(value, whole_precision(value, precision), language)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_count")

    def widget(self) -> Widget:
        return NumberGrid(whole=True)

    def slip(self, value: Exact, accuracy: Accuracy) -> Exact:
        return entries.slip_entry(value, None, self.low, self.high)


def whole_precision(value: Exact, precision: Precision) -> Precision:
    """No decimals for a count, but a student's 7.5 must not be shown back as 8."""
    return WHOLE if entries.is_within(value, whole=True) else precision
