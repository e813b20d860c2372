"""`log.jsonl`: every decision and every change of a mark, one on each line. It only grows.

`overrides.csv` says what was decided. Only the log knows on which answer, so it tells which rows still apply.
"""

import getpass
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from mlexam.frozen.store import LOG_FILE, ExamFolder
from mlexam.grader.marks import Points, plain_points
from mlexam.grader.overrides import TICKED, Override, Signature
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED
from mlexam.grader.stored_marks import StoredScript, data_digest
from mlexam.grader.submissions import Submission, check_decision

_SHOWN = 40


@dataclass(frozen=True, slots=True)
class Entry:
    """`answer` is None where no file had one. A mark went from `before` to `points`.

    A decision was made on the question whose digest, in the paper's `variant`, was `data`. The marking
    pages note that the part was `out_of` so many points. They also log what they have `amended` in `marking.toml`,
    and the pages and papers that they have `placed`.
    """

    event: Literal["decided", "withdrawn", "changed", "amended", "placed"]
    student: str
    part: str
    answer: str | None = None
    reading: str | None = None
    before: Points | None = None
    points: Points | None = None
    why: str = ""
    variant: str = ""
    data: str = ""
    when: str = ""
    who: str = ""
    ticks: tuple[int, ...] | None = None
    out_of: Points | None = None


_ENTRY = TypeAdapter(Entry)


def account_name() -> str:
    with suppress(KeyError, OSError):  # An account need not have a name.
        return getpass.getuser()
    return "Lecturer"


def signed(entry: Entry, who: str) -> Entry:
    return replace(entry, who=who, when=datetime.now().astimezone().isoformat(timespec="seconds"))


class Log:
    """After `applied`, `lapsed` tells of each decision that no longer applies, by student and label."""

    def __init__(self, folder: ExamFolder, notices: list[str]) -> None:
        self._path = folder / LOG_FILE
        self.entries: list[Entry] = []
        self.lapsed: dict[tuple[str, str], str] = {}
        for number, line in enumerate(self._path.read_bytes().splitlines() if self._path.exists() else (), 1):
            try:
                self.entries += [_ENTRY.validate_json(line)] if line.strip() else []
            except ValidationError:
                notices.append(f"{self._path}, line {number} is damaged, and was passed over.")

    def append(self, entries: Sequence[Entry]) -> None:
        """Hold the folder's lock. An entry that nobody has signed is by the user of this computer."""
        if not entries:
            return
        account = account_name()
        entries = [entry if entry.who else signed(entry, account) for entry in entries]
        with self._path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            # A run that was killed may have left half a line.
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + b"".join(_ENTRY.dump_json(each, exclude_defaults=True) + b"\n" for each in entries))
            file.flush()
            os.fsync(file.fileno())
        self.entries += entries

    def applied(
        self, scheme: Scheme, submissions: Iterable[Submission], marked: Mapping[str, StoredScript], notices: list[str]
    ) -> tuple[list[Submission], list[Entry]]:
        """`submissions` with only the decisions that apply, and the entries for edits that the log does not have yet.

        A new row is about the answer that was last `marked`, since that is the one which the lecturer has seen.
        """
        standing, new, kept = self._standing(), [], []
        lapsed: dict[tuple[str, str], str] = {}
        for submission in submissions:
            rows, student = [], submission.student
            for row in submission.rows:
                entry = _entry(row)
                if logged := standing[_identity(entry)]:
                    entry = logged.pop(0)
                else:
                    new.append(entry := _bound(entry, scheme, submission, marked.get(submission.student)))
                if cause := entry.data and _lapse(entry, scheme, submission):
                    lapsed[student, row.part] = (
                        f"{row.place}: the decision on {row.part} of {student} {cause} "
                        "It does not apply. Decide again, or delete the row."
                    )
                else:
                    rows.append(row := with_signature(row, entry))
                    check_decision(scheme, row)
                    lapsed.pop((student, row.part), None)
            if submission.has_script or rows:
                kept.append(replace(submission, rows=tuple(rows)) if submission.rows else submission)
        self.lapsed = lapsed
        notices += lapsed.values()
        withdrawn = (replace(entry, event="withdrawn", who="") for entries in standing.values() for entry in entries)
        return kept, [*withdrawn, *new]

    def _standing(self) -> defaultdict[tuple[object, ...], list[Entry]]:
        """A row that stands twice was decided twice, perhaps on two answers."""
        standing = defaultdict(list)
        for entry in self.entries:
            if entry.event == "decided":
                standing[_identity(entry)].append(entry)
            elif entry.event == "withdrawn":
                del standing[_identity(entry)][-1:]
        return standing

    def table(self) -> Iterator[list[object]]:
        columns = ["when", "who", "event", "student", "part", "answer", "reading", "before", "points", "why"]
        yield [*columns, *[TICKED] * (has_ticks := any(entry.ticks for entry in self.entries))]
        for entry in self.entries:
            cells = ["" if (cell := getattr(entry, column)) is None else cell for column in columns]
            yield cells + ["+".join(str(position + 1) for position in entry.ticks or ())] * has_ticks


def entry_for(row: Override, scheme: Scheme, submission: Submission, who: str) -> Entry:
    """For a decision that is being made on the answer as it is now."""
    entry = _bound(_entry(row), scheme, submission, None)
    return signed(replace(entry, out_of=plain_points(scheme.parts[row.part].points)), who)


def with_signature(row: Override, entry: Entry) -> Override:
    return replace(row, signature=Signature(entry.who, entry.when, entry.out_of)) if entry.who else row


def _entry(row: Override) -> Entry:
    points = None if row.points is None else plain_points(row.points)
    return Entry("decided", row.student, row.part, reading=row.reading, points=points, why=row.reason, ticks=row.ticks)


def _identity(entry: Entry) -> tuple[object, ...]:
    """A spreadsheet that saves the file may drop the zeros of an id."""
    return entry.student.lstrip("0").casefold(), entry.part, entry.points, entry.reading, entry.why, entry.ticks


def _bound(entry: Entry, scheme: Scheme, submission: Submission, marked: StoredScript | None) -> Entry:
    for position, seen in enumerate(marked.questions.values() if marked else ()):
        if marked and entry.part in seen.parts and seen.parts[entry.part].typed:
            variant = marked.variants[position] if marked.variants else ""
            return replace(entry, answer=seen.parts[entry.part].typed, variant=variant, data=seen.basis.data)
    if (question := scheme.question_of.get(entry.part)) is None:
        return entry
    variant = submission.variants[question.question.number - 1]
    data = data_digest(scheme, question, variant)
    return replace(entry, answer=submission.answers.get(entry.part), variant=variant, data=data)


def _lapse(entry: Entry, scheme: Scheme, submission: Submission) -> str:
    """Why a decision does not apply, if so. It outlasts the news that the student sat another paper."""
    question = scheme.question_of.get(entry.part)
    variants = (submission.variants[question.question.number - 1], entry.variant) if question else ()
    if not (question and any(entry.data == data_digest(scheme, question, variant) for variant in variants)):
        return "was made on another question or other data."
    now = submission.answers.get(entry.part, "")
    if entry.answer is None or _words(entry.answer) == _words(now):
        return ""
    return f"was made on {entry.answer[:_SHOWN]!r}, but the answer is now {repr(now[:_SHOWN]) if now else 'missing'}."


def _words(answer: str) -> list[str]:
    return answer.lstrip(DOUBTFUL + UNCHECKED).split()
