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
from mlexam.grader.overrides import Override
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED
from mlexam.grader.stored_marks import StoredScript, data_digest
from mlexam.grader.submissions import Submission, check_decision

_SHOWN = 40


@dataclass(frozen=True, slots=True)
class Entry:
    """`answer` is None where no file had one. A mark went from `before` to `points`.

    A decision was made on the question whose digest, in the paper's `variant`, was `data`.
    """

    event: Literal["decided", "withdrawn", "changed"]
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


_ENTRY = TypeAdapter(Entry)


class Log:
    def __init__(self, folder: ExamFolder, notices: list[str]) -> None:
        self._path = folder / LOG_FILE
        self.entries: list[Entry] = []
        for number, line in enumerate(self._path.read_bytes().splitlines() if self._path.exists() else (), 1):
            try:
                self.entries += [_ENTRY.validate_json(line)] if line.strip() else []
            except ValidationError:
                notices.append(f"{self._path}, line {number} is damaged, and was passed over.")

    def append(self, entries: Sequence[Entry]) -> None:
        """Hold the folder's lock."""
        if not entries:
            return
        when, who = datetime.now().astimezone().isoformat(timespec="seconds"), ""
        with suppress(KeyError, OSError):  # An account need not have a name.
            who = getpass.getuser()
        signed = [replace(entry, when=when, who=who) for entry in entries]
        with self._path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            # A run that was killed may have left half a line.
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + b"".join(_ENTRY.dump_json(each, exclude_defaults=True) + b"\n" for each in signed))
            file.flush()
            os.fsync(file.fileno())
        self.entries += signed

    def applied(
        self, scheme: Scheme, submissions: Iterable[Submission], marked: Mapping[str, StoredScript], notices: list[str]
    ) -> tuple[list[Submission], list[Entry]]:
        """`submissions` with only the decisions that apply, and the entries for edits that the log does not have yet.

        A new row is about the answer that was last `marked`, since that is the one which the lecturer has seen.
        """
        standing, new, kept = self._standing(), [], []
        for submission in submissions:
            rows, lapsed = [], {}
            for row in submission.rows:
                entry = _entry(row)
                if logged := standing[_identity(entry)]:
                    entry = logged.pop(0)
                else:
                    new.append(entry := _bound(entry, scheme, submission, marked.get(submission.student)))
                if cause := entry.data and _lapse(entry, scheme, submission):
                    lapsed[row.part] = f"{row.place}: the decision on {row.part} of {submission.student} {cause}"
                else:
                    check_decision(scheme, row)
                    rows.append(row)
                    lapsed.pop(row.part, None)
            notices += (f"{each} It does not apply. Decide again, or delete the row." for each in lapsed.values())
            if submission.has_script or rows:
                kept.append(replace(submission, rows=tuple(rows)) if len(rows) < len(submission.rows) else submission)
        withdrawn = [replace(entry, event="withdrawn") for entries in standing.values() for entry in entries]
        return kept, withdrawn + new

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
        yield [*columns]
        for entry in self.entries:
            yield ["" if (cell := getattr(entry, column)) is None else cell for column in columns]


def _entry(row: Override) -> Entry:
    points = None if row.points is None else plain_points(row.points)
    return Entry("decided", row.student, row.part, reading=row.reading, points=points, why=row.reason)


def _identity(entry: Entry) -> tuple[object, ...]:
    """A spreadsheet that saves the file may drop the zeros of an id."""
    return entry.student.lstrip("0").casefold(), entry.part, entry.points, entry.reading, entry.why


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
