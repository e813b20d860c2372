"""The fixed words on a sheet and the phrases of families, which a lecturer can replace with another language."""

import json
import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

_FIELD = re.compile(r"\{(\w+)\}")


class Wording(str):
    """A family's English text. Its `id` stays the same when the text is improved."""

    id = ""

    @classmethod
    def of(cls, text: str, id: str) -> "Wording":
        wording = cls(text)
        wording.id = id
        return wording

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def is_formula(self) -> bool:
        return bool(re.search(r"\.(symbol|formula|work|entry)\b", self.id.removeprefix(self.family)))


class OwnText(Wording):
    """Wording from an exam file. `<< name >>` inserts a value, and nothing in it ever runs as Jinja."""


@cache
def released_sentences() -> dict[str, list[str]]:
    """By id, the sentences by which `[phrases]` tables of format 1 know a text. This file never changes."""
    return json.loads((Path(__file__).parent / "wording/released_sentences.json").read_bytes())


def fields_of(phrase: str) -> list[str]:
    return _FIELD.findall(phrase)


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of `phrases` that stands as whole words."""
    choices = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)")


class Phrasebook:
    """A lecturer's replacements for what families print, by the English phrase."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self.table = table
        self._pattern = any_of(table)
        self._aliases: Mapping[str, str] = {}

    def with_aliases(self, aliases: Mapping[str, str]) -> Self:
        """`aliases` give, for a sentence of today, the one under which the table may have it."""
        book = copy(self)
        book._aliases = aliases
        return book

    def listed_as(self, phrase: str) -> str:
        if phrase in self.table:
            return phrase
        if isinstance(phrase, Wording):
            released = " ".join(released_sentences().get(phrase.id, ()))
        else:
            released = self._aliases.get(phrase, "")
        return released if released in self.table else phrase

    def whole(self, phrase: str) -> str | None:
        return self.table.get(self.listed_as(phrase))

    def within(self, text: str) -> str:
        """For names and labels, which families join in many ways, as in "Predicted: ill"."""
        return self._pattern.sub(lambda found: self.table[found[0]], text)


@dataclass(frozen=True)
class Language:
    """A lecturer's replacements for fixed words, by key, and for `phrases`, and the decimal mark that is printed.

    `macros` are LaTeX definitions for every formula. `families` has a catalogue's phrases, by the family's id.
    """

    words: Mapping[str, str] = field(default_factory=dict, hash=False)
    decimal_mark: str = "."
    phrases: Phrasebook | None = None
    macros: str = ""
    code: str = "en"
    families: Mapping[str, Mapping[str, str]] = field(default_factory=dict, hash=False)

    def for_families(self, ids: Iterable[str]) -> Self:
        """The language of one question. A lecturer's own phrases win over the catalogue's."""
        table = {phrase: own for id in ids for phrase, own in self.families.get(id, {}).items()}
        own_table = self.phrases.table if self.phrases else {}
        return replace(self, phrases=Phrasebook({**table, **own_table}) if table else self.phrases, families={})

    def without_phrases(self) -> Self:
        """Phrases are for families, not for what a lecturer wrote."""
        return replace(self, phrases=None, families={})

    def say(self, defaults: Mapping[str, str], key: str, /, **fields: object) -> str:
        """The phrase for `key` with each `{field}` filled in. Not `str.format`: the phrase may be a user's."""
        phrase = self.words.get(key, defaults[key])
        return _FIELD.sub(lambda found: str(fields.get(found[1], found[0])), phrase) if fields else phrase

    def translated(self, text: str) -> str:
        """A family's name, heading or label."""
        return self.phrases.within(text) if self.phrases else text

    def translated_whole(self, phrase: str) -> str:
        """A family's title or the name of a mistake, which is no use half translated."""
        shipped = self.families.get(phrase.family, {}) if isinstance(phrase, Wording) else {}
        return (self.phrases and self.phrases.whole(phrase)) or shipped.get(phrase, phrase)

    @property
    def separator(self) -> str:
        """What stands between the numbers of a list."""
        return "; " if self.decimal_mark == "," else ", "


ENGLISH = Language()
