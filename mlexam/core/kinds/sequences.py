"""Answers that are names in order: a label for each item, or a ranking."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds.base import Comparison, Reading, Tally
from mlexam.core.kinds.lists import clean, without_label
from mlexam.core.kinds.named import Named
from mlexam.core.kinds.names import CODE, Names, cell_safe, names_of
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import RIGHT, WRONG, above_chance, positions_of, wrong_length
from mlexam.core.kinds.values import Option, following
from mlexam.core.kinds.widgets import PickEach, Widget, Writing
from mlexam.core.words import ENGLISH, Language

# A hyphen that joins two names, and so is not a minus sign.
_HYPHEN = rf"(?<={CODE})-(?={CODE})|(?<={CODE} )-(?= {CODE})"
_LINK = r"(?:->|=>|[:=→])"
_ITEM = re.compile(
    rf"(?:(?:[^\W\d]{{1,10}} ?)?(?P<number>\d{{1,6}})(?: ?{_LINK}|-| - |\)|\.(?!\d)|(?=[^\W\d]))"
    rf"|(?P<letter>[A-Za-z]) ?{_LINK}) ?"
)
_GAP = re.compile(r"[\s,;.(){}\[\]]*")


@dataclass(frozen=True)
class Labels(Named):
    """One of `options` for each item in turn, as in a cluster assignment or a matching question."""

    name: ClassVar[str] = "labels"

    options: tuple[Option, ...]
    length: int | None = None

    def fitted(self, key: tuple[Option, ...]) -> Self:
        return replace(self, length=len(key))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        names, text = names_of(self.options), clean(text)
        by_item = _by_item(text, names, self.length) or _by_item(without_label(text), names, self.length)
        return Reading(by_item or tuple(names.members(names.encode(text, _HYPHEN, run_digits=True))))

    def possible(self, value: tuple[Option, ...]) -> bool:
        return self.length in (None, len(value)) and set(value) <= set(self.options)

    def compare(self, reading: Reading, expected: tuple[Option, ...], accuracy: Accuracy) -> Comparison:
        if len(reading.value) != len(expected):
            return wrong_length(expected)
        wrong = positions_of(typed != wanted for typed, wanted in zip(reading.value, expected, strict=True))
        # Chance is what the commonest label would earn if written everywhere, which is never below 1/k.
        commonest = max(Counter(expected).values())
        tally = Tally("labels", len(expected) - len(wrong), len(expected), wrong, free=commonest)
        return above_chance(tally, Fraction(commonest, len(expected)))

    def write(self, value: tuple[Option, ...], precision: Precision, language: Language = ENGLISH) -> str:
        return _write(value)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_labels", options=", ".join(map(str, self.options)))

    def widget(self) -> Widget:
        return PickEach(tuple(map(str, self.options)), self.length) if self.length else Writing()

    def slip(self, value: tuple[Option, ...], accuracy: Accuracy) -> tuple[Option, ...]:
        # Taken from the largest group, so that no cluster is left empty.
        index = value.index(Counter(value).most_common(1)[0][0])
        return (*value[:index], following(self.options, value[index]), *value[index + 1 :])


@dataclass(frozen=True)
class Ordering(Named):
    """All of `options`, each once, in the right order."""

    name: ClassVar[str] = "ordering"

    options: tuple[Option, ...]

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        names, text = names_of(self.options), clean(text)
        by_rank = _by_item(text, names, len(self.options))
        return Reading(by_rank or tuple(names.members(names.encode(text, f"{_HYPHEN}|[<>→]", run_digits=True))))

    def possible(self, value: tuple[Option, ...]) -> bool:
        return Counter(value) == Counter(self.options)

    def compare(self, reading: Reading, expected: tuple[Option, ...], accuracy: Accuracy) -> Comparison:
        if reading.value == expected:
            return RIGHT
        if Counter(reading.value) != Counter(expected):
            return WRONG
        position = {option: index for index, option in enumerate(reading.value)}
        agree = [position[first] < position[second] for first, second in combinations(expected, 2)]
        return above_chance(Tally("pairs", sum(agree), len(agree)), Fraction(1, 2))

    def write(self, value: tuple[Option, ...], precision: Precision, language: Language = ENGLISH) -> str:
        return _write(value)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_ordering", options=", ".join(map(str, self.options)))

    def widget(self) -> Widget:
        return PickEach(tuple(map(str, self.options)), len(self.options), ranking=True)

    def slip(self, value: tuple[Option, ...], accuracy: Accuracy) -> tuple[Option, ...]:
        return (*value[1::-1], *value[2:])


def _write(value: tuple[Option, ...]) -> str:
    text = ", ".join(map(str, value))
    return text if cell_safe(text) == text else f"[{text}]"


def _by_item(text: str, names: Names, length: int | None) -> tuple[Option, ...]:
    """The labels of `P2:1, P1:2` or `1-B, 2-A` in the order of the items, or nothing if `text` has another form."""
    labels: list[tuple[int, Option]] = []
    position = _after_gap(text, 0)
    while position < len(text):
        item = _ITEM.match(text, position)
        # The rest is cut off so that `1B` shows a word boundary before the B.
        found = item and names.at(text[item.end() :], 0)
        if not (item and found):
            return ()
        number = int(item["number"]) if item["number"] else ord(item["letter"].upper()) - ord("A") + 1
        labels.append((number, found[0]))
        position = _after_gap(text, item.end() + found[1])
    labels.sort(key=lambda pair: pair[0])
    is_complete = len(labels) > 1 and [number for number, _ in labels] == list(range(1, (length or len(labels)) + 1))
    return tuple(label for _, label in labels) if is_complete else ()


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
