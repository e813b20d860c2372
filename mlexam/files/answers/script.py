"""What one student handed in, and the draft in which every reader collects it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from mlexam.files.headings import IDENTIFYING, NAMING, Role
from mlexam.files.identity import as_identifier

_BLANKS = {"-", "–", "—"}
_ABSENT = re.compile(r"abs\.?|absente?|no[ -]?show|did not (?:sit|attend)|abwesend|ausente", re.IGNORECASE)
_NOBODY = {"", "-", "anonymous", "anonym"}


@dataclass(frozen=True)
class Script:
    """One student's answers in one file.

    `student` is the id as written, and `aliases` the other identifiers beside it. `answers` holds the parts that the
    file speaks of, a blank as "". `paper` is the paper that the file says was sat. A Moodle quiz fills
    `quiz_responses` instead of `answers`: each question's text, with the whole response to it. `fingerprint` is
    that of the paper for which the form or the row was made, if the file says so. `late` is the platform's word.
    """

    student: str
    answers: Mapping[str, str]
    source: str
    place: str = ""
    aliases: tuple[str, ...] = ()
    name: str = ""
    time: datetime | None = None
    paper: str | None = None
    quiz_responses: tuple[tuple[str, str], ...] = ()
    fingerprint: str = ""
    late: bool = False

    @property
    def where(self) -> str:
        return f"{self.source}, {self.place}" if self.place else self.source


@dataclass(frozen=True)
class Scripts:
    scripts: list[Script]
    notices: list[str]


@dataclass
class Draft:
    source: str
    place: str
    notices: list[str]
    fields: dict[Role, list[str]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    quiz_responses: tuple[tuple[str, str], ...] = ()

    def note(self, role: Role, value: str) -> None:
        if value.casefold() not in _NOBODY and value.strip("_. "):
            self.fields.setdefault(role, []).append(as_identifier(value, role))

    def answer(self, label: str, typed: str) -> None:
        """Of two answers to one part the later counts, unless it is empty."""
        earlier = self.answers.get(label, "")
        if earlier and typed and earlier != typed:
            self.report(f"{label} is answered twice. The later '{typed[:60]}' counts, not '{earlier[:60]}'.")
        self.answers[label] = typed or earlier

    def report(self, message: str) -> None:
        self.notices.append(f"{', '.join(filter(None, (self.source, self.place)))}: {message}")

    def values(self, *roles: Role) -> list[str]:
        return list(dict.fromkeys(value for role in roles for value in self.fields.get(role, ())))

    @property
    def is_touched(self) -> bool:
        """A `-` shows that the student was there; nothing at all means absent."""
        return any(self.answers.values())

    @property
    def says_absent(self) -> bool:
        """Whether somebody wrote "absent" in place of answers."""
        return self.is_touched and all(_ABSENT.fullmatch(typed) for typed in self.answers.values() if typed)

    @property
    def written_time(self) -> str:
        return next(iter(self.values(Role.FINISHED, Role.STARTED)), "")

    def script(self, time: datetime | None) -> Script:
        name = " ".join(self.values(*NAMING))
        student, *aliases = self.values(*IDENTIFYING) or [name]
        answers = {label: "" if typed in _BLANKS else typed for label, typed in self.answers.items()}
        paper = next(iter(self.values(Role.PAPER)), None)
        return Script(student, answers, self.source, self.place, tuple(aliases), name, time, paper, self.quiz_responses)
