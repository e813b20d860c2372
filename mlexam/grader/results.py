"""The marks in `results/`, as JSON and as tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mlexam.errors import MlexamError
from mlexam.files.tables import csv_text
from mlexam.frozen.store import MARKING_FILE, OVERRIDES_FILE, SCANNED_FILE, ExamFolder, NewerRelease, read_stored
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import MarkChange, Marks
from mlexam.grader.scheme import Scheme

MARKS_FILE = "results/marks.json"
TABLES = ("marks.csv", "review.csv", "changes.csv")


def load_marks(folder: Path | str) -> Marks:
    """The marks that `grade` last saved in an exam's folder."""
    return read_stored(Path(folder) / MARKS_FILE, Marks, f"Run `mlexam grade {folder}` first.")


def are_outdated(folder: ExamFolder) -> bool:
    """Whether something that moves marks was saved after they were."""
    sources = filter(Path.is_file, (folder / name for name in (OVERRIDES_FILE, MARKING_FILE, SCANNED_FILE)))
    return any(path.stat().st_mtime_ns > (folder / MARKS_FILE).stat().st_mtime_ns for path in sources)


def last_marks(folder: ExamFolder) -> Marks | None:
    """None if there is nothing to compare with."""
    try:
        return load_marks(folder.path)
    except NewerRelease:
        raise
    except MlexamError:
        return None


def tables(scheme: Scheme, marks: Marks) -> dict[str, bytes]:
    """By file name."""
    rows = marks_table(scheme, marks), _review_table(marks), _changes_table(marks.changes)
    return {name: csv_text(table).encode() for name, table in zip(TABLES, rows, strict=True)}


def marks_table(scheme: Scheme, marks: Marks) -> Iterator[list[Any]]:
    """A row for each student, with the points for every question and part. An absent student has none."""
    questions = [f"Q{question.number}" for question in scheme.exam.questions]
    extra = ["grade"] * bool(scheme.amendments.boundaries)
    late = ["late"] * any(student.late for student in marks.students)
    yield [
        "student",
        "name",
        "status",
        "points",
        "max_points",
        *extra,
        *questions,
        *scheme.parts,
        "matches_paper_of",
        *late,
    ]
    for student in marks.students:
        yield [
            *(student.id, student.name, "provisional" if student.provisional else "marked"),
            *(student.points, student.max_points, *[student.grade or ""] * len(extra)),
            *student.questions.values(),
            *(part.points for part in student.parts.values()),
            student.matches_paper_of or "",
            *["late" * student.late] * len(late),
        ]
    names = {paper.id: paper.name for paper in scheme.exam.papers}
    blanks = [""] * (3 + len(extra) + len(questions) + len(scheme.parts) + len(late))
    yield from ([id, names.get(id, ""), "absent", *blanks] for id in marks.absent)


def _review_table(marks: Marks) -> Iterator[list[Any]]:
    """It begins with the columns of `overrides.csv`, so that decided rows can be copied there."""
    yield ["student", "part", "points", "reading", "reason", "typed", "key", "out_of", "why"]
    for student in marks.students:
        for label, part in student.parts.items():
            if part.status == Status.REVIEW:
                yield [
                    student.id,
                    label,
                    "",
                    "",
                    "",
                    part.reading or part.typed,
                    part.key,
                    part.max_points,
                    part.reason,
                ]


def _changes_table(changes: Sequence[MarkChange]) -> Iterator[list[Any]]:
    has_reasons = any(change.reasons for change in changes)
    yield ["student", "before", "after", "difference", "parts", *["why"] * has_reasons]
    for change in changes:
        totals = ["absent" if total is None else total for total in (change.before, change.after)]
        difference = round((change.after or 0) - (change.before or 0), 9)
        yield [change.student, *totals, difference, " ".join(change.parts), *[" | ".join(change.lines)] * has_reasons]
