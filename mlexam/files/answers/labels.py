"""Recognising an exam's part labels in the ways that people write them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

_LABEL = re.compile(
    r"""
    (?P<word>(?:q|question|part|answer|task|problem|exercise|ex|aufgabe|frage|exercice|pregunta)[\s._#-]{0,3})?
    [(\[]?0?(?P<number>\d{1,3})(?!\d)
    (?:
        [._-]?(?P<attached>[a-z]{1,2})(?![^\W_]|['’])[)\]]?
      | [\s.,_-]{0,3}(?:part\s)?[(\[]?(?P<bracketed>[a-z]{1,2})[)\]]
        # Set off by a space, a letter must end the label: "1. A test finds..." is not part 1a.
      | [\s.,_-]{1,3}(?:part\s)?(?P<spaced>[a-z]{1,2})(?=\s*(?::|=|$))
      | (?![^\W_]|[.,]\d)[)\]]?
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Mention:
    """Something shaped like a label at the start of a text. `label` is None if the exam has no such part."""

    label: str | None
    rest: str
    is_bare_number: bool


def plain_label(text: str) -> str:
    """`1a` for `Q1 (A)`, whether or not an exam has that part."""
    found = _LABEL.fullmatch(text)
    return found["number"] + _letters(found) if found else text.casefold()


def _letters(found: re.Match[str]) -> str:
    return (found["attached"] or found["bracketed"] or found["spaced"] or "").casefold()


class Labels:
    def __init__(self, labels: Iterable[str]) -> None:
        self.all = tuple(labels)
        self._by_key = {label.casefold(): label for label in self.all}
        numbers = {label: found["number"] for label in self.all if (found := _LABEL.match(label))}
        parts = Counter(numbers.values())
        self._questions = set(parts)
        self._by_key |= {number: label for label, number in numbers.items() if parts[number] == 1}

    def mention(self, text: str) -> Mention | None:
        found = _LABEL.match(text)
        if not found:
            return None
        letters = _letters(found)
        label = self._by_key.get(found["number"] + letters)
        return Mention(label, text[found.end() :].strip(), not letters and not found["word"])

    def exactly(self, text: str) -> str | None:
        """The part that `text` names and says no more about."""
        mention = self.mention(text)
        return mention.label if mention and not mention.rest.strip(".:") else None

    def heading(self, text: str) -> str | None:
        """The part that `text` names, perhaps followed by the wording of the question."""
        mention = self.mention(text)
        if mention is None:
            return None
        # "3 attempts" is not question 3, but "3) Why?" is.
        if mention.is_bare_number and mention.rest and not re.match(r"\W?\d+[.:)\]]", text):
            return None
        return mention.label

    def question(self, text: str) -> str | None:
        """The number of the question that `text` names as a whole, as "Q1" and "1. Trees" do."""
        found = _LABEL.match(text)
        if not found or _letters(found):
            return None
        is_set_off = found["word"] or re.match(r"\W?\d+(?:$|[.:)\]]| [-–(\[])", text)
        return found["number"] if is_set_off and found["number"] in self._questions else None

    @property
    def examples(self) -> str:
        return ", ".join(self.all[:3]) + ", ..." * (len(self.all) > 3)
