"""Answers in words."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import ClassVar

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Text
from mlexam.core.kinds.base import Comparison, Kind, Reading
from mlexam.core.kinds.lists import clean
from mlexam.core.kinds.names import cell_safe
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import RIGHT, WRONG
from mlexam.core.kinds.widgets import Phrase, Widget, Writing
from mlexam.core.words import ENGLISH, Language

_ARTICLES = ("a", "an", "the")
_MOST_TYPOS = 2
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBER_MARK = re.compile(r"(?<!\w)-(?=\d)|(?<=\d)[.,/-](?=\d)|(?<!\w)\.(?=\d)")
_SLIP = "something else"


@dataclass(frozen=True)
class ShortText(Kind):
    """A word or phrase. The key holds every accepted spelling, the model one first."""

    name: ClassVar[str] = "short_text"

    def normal(self, value: str | Iterable[str]) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(value)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        return Reading((" ".join(clean(text).split()),))

    def possible(self, value: tuple[str, ...]) -> bool:
        return bool(value)

    def compare(self, reading: Reading, expected: tuple[str, ...], accuracy: Accuracy) -> Comparison:
        typed = _forms(reading.value[0])
        return RIGHT if any(typed & _forms(spelling) for spelling in expected) else WRONG

    def doubtful(self, reading: Reading, expected: tuple[str, ...]) -> bool:
        """A likely typo, or an accepted spelling inside a longer answer."""
        if self.compare(reading, expected, Accuracy()).right:
            return False
        words = _words(reading.value[0])
        return any(
            _is_near(typed, wanted) or _is_inside(wanted, words)
            for spelling in expected
            for wanted in _forms(spelling)
            for typed in _forms(reading.value[0])
        )

    def write(self, value: tuple[str, ...], precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(value[0])

    def spellings(self, value: tuple[str, ...], precision: Precision, language: Language = ENGLISH) -> Iterable[str]:
        for spelling in value:
            yield from (spelling, spelling.replace("-", " "), re.sub(r"(?<=[^\W\d])[ -](?=[^\W\d])", "", spelling))

    def show(self, value: tuple[str, ...], precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(value[0]),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_short_text")

    def widget(self) -> Widget:
        return Phrase()

    def slip(self, value: tuple[str, ...], accuracy: Accuracy) -> tuple[str, ...]:
        return (_SLIP,)


@dataclass(frozen=True)
class Open(Kind):
    """Free writing that a person marks. The key is the model answer."""

    name: ClassVar[str] = "open"
    automatic: ClassVar[bool] = False

    lines: int = 8

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        return Reading(text.strip())

    def compare(self, reading: Reading, expected: str, accuracy: Accuracy) -> Comparison:
        """Only the model answer itself is known to be right."""
        return RIGHT if cell_safe(reading.value) == cell_safe(expected) else WRONG

    def write(self, value: str, precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(value)

    def show(self, value: str, precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(value),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_open")

    def widget(self) -> Widget:
        return Writing(self.lines)

    def slip(self, value: str, accuracy: Accuracy) -> str:
        return _SLIP


def _words(text: str) -> list[str]:
    """Without case, accents or punctuation. Signs and marks inside numbers stay, since -1.5 is not 15."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", clean(text)).casefold())
    kept = {found.start() for found in _NUMBER_MARK.finditer(text)}
    letters = (
        " " if unicodedata.category(character).startswith("P") and index not in kept else character
        for index, character in enumerate(text)
    )
    return "".join(letters).split() or [text.strip("\"' ")]


def _forms(text: str) -> set[str]:
    """`text` without spacing, both with and without a leading article: `a priori` is also `Apriori`."""
    first, *rest = _words(text)
    return {first + "".join(rest), *(["".join(rest)] if first in _ARTICLES and rest else [])}


def _is_near(typed: str, wanted: str) -> bool:
    """One letter off in a word of four or more, two in a word of eight or more. L1 is no typo of L2."""
    allowed = min(len(wanted) // 4, _MOST_TYPOS)
    if abs(len(typed) - len(wanted)) > allowed:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, typed, wanted, autojunk=False).get_matching_blocks())
    return max(len(typed), len(wanted)) - shared <= allowed


def _is_inside(wanted: str, words: list[str]) -> bool:
    """A very short spelling, such as `k`, counts only as a word of its own."""
    return wanted in words if len(wanted) < 3 else wanted in "".join(words)
