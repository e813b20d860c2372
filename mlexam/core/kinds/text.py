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
# Signs that a text is notation, such as A*, O(n!) or 1-p. "Overfitting!" and "bias/variance" are not.
_NOTATION = re.compile(
    r"[*#%^+=<>|~\\√±×·]|[^\W_]'*[(\[]|(?<![^\W\d]{4})(?:!|/)|/(?![^\W\d]{4})|(?<![\w'])\w(?: ?- ?\w(?!\w)|'(?!\w))"
)
_TIMES = re.compile(r"(?<=[\w)])(?:[*×·]| [*×·] )(?=[\w(])(?![^\W\d]{4})")
# What does not count even in notation: quotes, a closing stop, commas and hyphens between words.
_NOT_SYMBOL = re.compile(r"""(?<=[^\W\d]{3})-(?=[^\W\d]{3})|["_$]|[.,;:?](?!\d)""")
_LONG_WORD = re.compile(r"[^\W\d]{4}")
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
        return RIGHT if any(_is_same(reading.value[0], spelling) for spelling in expected) else WRONG

    def doubtful(self, reading: Reading, expected: tuple[str, ...]) -> bool:
        """A likely typo, or an accepted spelling inside a longer answer. In a formula, another symbol is no typo."""
        if self.compare(reading, expected, Accuracy()).right:
            return False
        return any(_resembles(reading.value[0], spelling) for spelling in expected)

    def write(self, value: tuple[str, ...], precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(value[0])

    def spellings(self, value: tuple[str, ...], precision: Precision, language: Language = ENGLISH) -> Iterable[str]:
        for spelling in value:
            if _is_notation(spelling):
                yield from (spelling, spelling.replace(" ", ""))
            else:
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


def _folded(text: str) -> str:
    """Without case, accents, or quotes round it all."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", clean(text)).casefold())
    return text[1:-1] if re.fullmatch("'.+'", text) else text


def _is_notation(text: str) -> bool:
    return bool(_NOTATION.search(_folded(text)))


def _words(text: str, notation: bool) -> list[str]:
    """Punctuation goes, but not from `notation`, nor from inside numbers, since -1.5 is not 15."""
    text = _folded(text)
    if notation:
        return _NOT_SYMBOL.sub(" ", _TIMES.sub("", text)).split() or [text]
    kept = {found.start() for found in _NUMBER_MARK.finditer(text)}
    letters = (
        " " if unicodedata.category(character).startswith("P") and index not in kept else character
        for index, character in enumerate(text)
    )
    return "".join(letters).split() or [text.strip("\"' ")]


def _forms(text: str, notation: bool) -> set[str]:
    """`text` without spacing, both with and without a leading article: `a priori` is also `Apriori`."""
    first, *rest = _words(text, notation)
    return {first + "".join(rest), *(["".join(rest)] if first in _ARTICLES and rest else [])}


def _is_same(typed: str, spelling: str) -> bool:
    notation = _is_notation(typed) or _is_notation(spelling)
    return bool(_forms(typed, notation) & _forms(spelling, notation))


def _resembles(typed: str, spelling: str) -> bool:
    is_formula = (_is_notation(typed) or _is_notation(spelling)) and not _LONG_WORD.search(_folded(spelling))
    words = _words(typed, is_formula)
    return any(
        _is_inside(wanted, words) or (not is_formula and any(_is_near(form, wanted) for form in _forms(typed, False)))
        for wanted in _forms(spelling, is_formula)
    )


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
