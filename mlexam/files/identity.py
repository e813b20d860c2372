"""Telling which student an id, an address or a name means, after people and spreadsheets have handled it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mlexam.files.headings import words

_E_NOTATION = re.compile(r"\d([.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+|\d{1,3}([,. '\u00a0\u202f]\d{3})+)([.,]00?)?")
_TEXT_MARK = re.compile(r"^['#](?=\d)")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_CODE = re.compile(r"(?=\D*\d)['#]?[\w/-]+(\.0)?")
_DATE = re.compile(r"\d{4}[/-]\d\d[/-]\d\d|\d\d?[/-]\d\d?[/-]\d{4}")
# Shorter numbers, under no telling heading, are more likely points, seats or a count of the rows.
_SHORTEST_UNNAMED_ID = 4

E_NOTATION_REMEDY = (
    "is what a spreadsheet left of a long id, and its digits are lost. "
    "Format the column as text and enter the id again."
)


def is_e_notation(written: str) -> bool:
    return bool(_E_NOTATION.fullmatch(written))


def is_email(cell: str) -> bool:
    return bool(_EMAIL.fullmatch(cell))


def is_code(cell: str) -> bool:
    """Whether `cell` looks like a student number: one word with a digit in it."""
    return is_e_notation(cell) or bool(_CODE.fullmatch(cell) and not _DATE.fullmatch(cell))


def is_long_code(cell: str) -> bool:
    return is_code(cell) and len(cell) >= _SHORTEST_UNNAMED_ID


def without_text_mark(written: str) -> str:
    """An id without the apostrophe that people type to keep its zeros, or the # that Brightspace adds."""
    return _TEXT_MARK.sub("", written)


@dataclass(frozen=True)
class Match:
    """The students that a text could mean. `repaired` says that it was read as a number that had been altered."""

    students: tuple[str, ...]
    repaired: bool = False

    @property
    def student(self) -> str | None:
        return self.students[0] if len(self.students) == 1 else None


class Directory:
    """Finds students by id or alias in constant time."""

    def __init__(self, known: Mapping[str, Iterable[str]]) -> None:
        self._ids = set(known)
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._by_alias: dict[str, set[str]] = defaultdict(set)
        self._by_number: dict[str, set[str]] = defaultdict(set)
        for student, aliases in known.items():
            self._by_id[student.casefold()].add(student)
            if student.isdecimal():
                self._by_number[student.lstrip("0")].add(student)
            for alias in filter(None, map(_alias_key, (student, *aliases))):
                self._by_alias[alias].add(student)

    def find(self, written: str) -> Match:
        if written in self._ids:
            return Match((written,))
        written = without_text_mark(written.strip())
        if same := self._by_id.get(written.casefold()):
            return Match(tuple(sorted(same)))
        by_alias = self._by_alias.get(_alias_key(written), set())
        by_number: set[str] = set()
        if number := _NUMBER.fullmatch(written):
            by_number = self._by_number.get(re.sub(r"\D", "", number[1]).lstrip("0"), set())
        return Match(tuple(sorted(by_alias | by_number)), repaired=not by_alias)


def _alias_key(alias: str) -> str:
    """Names compare without order, accents and punctuation, so that "Müller, Zoë" is "Zoe Muller"."""
    is_name = len(alias.replace(",", " ").split()) > 1 and not any(map(str.isdigit, alias))
    return " ".join(sorted(words(alias))) if is_name else alias.casefold()
