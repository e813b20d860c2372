"""Telling which student an id, an address or a name means, after people and spreadsheets have handled it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mlexam.files.headings import Role, words

_E_NOTATION = re.compile(r"\d([.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+|\d{1,3}([,. '\u00a0\u202f]\d{3})+)([.,]00?)?")
_TEXT_MARK = re.compile(r"^['#](?=\d)")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_CODE = re.compile(r"(?=\D*\d)['#]?[\w/-]+(\.0)?")
_DATE = re.compile(r"\d{4}[/-]\d\d[/-]\d\d|\d\d?[/-]\d\d?[/-]\d{4}")
# Shorter numbers, under no telling heading, are more likely points, seats or a count of the rows.
_SHORTEST_UNNAMED_ID = 4
_CANVAS_USER = "Canvas user "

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


def as_identifier(cell: str, role: Role | None, name: str = "") -> str:
    """Canvas's own number is marked as such, so that it never passes for a student number."""
    return f"{_CANVAS_USER}{cell} ({name})".removesuffix(" ()") if role is Role.CANVAS_ID else cell


@dataclass(frozen=True)
class Match:
    """The students that a text could mean.

    `repaired`: it was read as a number that had been altered. `by_name`: only the name beside it fitted.
    """

    students: tuple[str, ...]
    repaired: bool = False
    by_name: bool = False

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
        self._by_canvas_id: dict[str, set[str]] = defaultdict(set)
        self._by_joined_name: dict[str, set[str]] = defaultdict(set)
        for student, aliases in known.items():
            self._by_id[student.casefold()].add(student)
            if student.isdecimal():
                self._by_number[student.lstrip("0")].add(student)
            self._by_alias[_alias_key(student)].add(student)
            for alias in filter(None, aliases):
                self._by_alias[_alias_key(alias)].add(student)
                self._by_canvas_id[_CANVAS_USER + alias].add(student)
                # Canvas names an upload "kingada", and the surname may be any of the last words.
                pieces = words(alias) if _is_name(alias) else []
                for turn in range(len(pieces)):
                    self._by_joined_name["".join(pieces[turn:] + pieces[:turn])].add(student)

    def find(self, written: str) -> Match:
        """Canvas's number counts as an alias, or as an id if the name beside it agrees. That must not be another's."""
        if written in self._ids:
            return Match((written,))
        if written.startswith(_CANVAS_USER):
            number, _, name = written.removesuffix(")").partition(" (")
            named = self._by_joined_name.get("".join(words(name)), set())
            found = self._by_canvas_id.get(number, set()) | named & {number.removeprefix(_CANVAS_USER)}
            return Match(tuple(sorted(found & named or found | named)), by_name=not found)
        written = without_text_mark(written.strip())
        if same := self._by_id.get(written.casefold()):
            return Match(tuple(sorted(same)))
        by_alias = self._by_alias.get(_alias_key(written), set()) if written else set()
        by_number: set[str] = set()
        if digits := _NUMBER.fullmatch(written):
            by_number = self._by_number.get(re.sub(r"\D", "", digits[1]).lstrip("0"), set())
        return Match(tuple(sorted(by_alias | by_number)), repaired=not by_alias)


def _is_name(alias: str) -> bool:
    return len(alias.replace(",", " ").split()) > 1 and not any(map(str.isdigit, alias))


def _alias_key(alias: str) -> str:
    """Names compare without order, accents and punctuation, so that "Müller, Zoë" is "Zoe Muller"."""
    return " ".join(sorted(words(alias))) if _is_name(alias) else alias.casefold().removeprefix("#")
