"""The marks in `results/`, and the scripts that they came from."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from mlexam.errors import MlexamError
from mlexam.files.answers import Script
from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import MarkChange, Marks, StudentMarks
from mlexam.grader.scheme import Scheme

RESULTS = "results"
MARKS_FILE = "marks.json"
SCRIPTS_FILE = "scripts.json"


def marks_json(marks: Marks) -> bytes:
    return to_json(marks)


def load_marks(folder: Path | str) -> Marks:
    """The marks that `grade` last saved in an exam's folder."""
    return _load(Path(folder) / RESULTS / MARKS_FILE, Marks)


def load_scripts(folder: Path, exam_id: str) -> list[Script]:
    path = folder / RESULTS / SCRIPTS_FILE
    if not path.exists():
        return []
    if _marked_exam(folder) not in (None, exam_id):
        raise MlexamError(
            f"the scripts in {path.parent} were marked against papers that have since been replaced. "
            "Name the answer files for the present papers."
        )
    return _load(path, list[Script])


def _marked_exam(folder: Path) -> str | None:
    """The id with which the saved marks begin."""
    try:
        with (folder / RESULTS / MARKS_FILE).open("rb") as file:
            return from_json(file.read(200), allow_partial=True)["exam"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save_results(folder: Path, scheme: Scheme, marks: Marks, scripts: Sequence[Script]) -> None:
    results = folder / RESULTS
    write_atomically(results / SCRIPTS_FILE, to_json(scripts))
    write_atomically(results / "marks.csv", csv_text(marks_table(scheme, marks)))
    write_atomically(results / "review.csv", csv_text(_review_table(marks)))
    write_atomically(results / "changes.csv", csv_text(_changes_table(marks.changes)))
    # Last, so that a run that is cut short lists the same changes when it is repeated.
    write_atomically(results / MARKS_FILE, marks_json(marks))


def changes_since(folder: Path, exam_id: str, students: Sequence[StudentMarks]) -> Iterator[MarkChange]:
    """How `students` differ from the saved marks of the same exam."""
    try:
        saved = from_json((folder / RESULTS / MARKS_FILE).read_bytes())
        earlier = {student["id"]: student for student in saved["students"]} if saved["exam"] == exam_id else None
    except (OSError, ValueError, KeyError, TypeError):  # There is nothing to compare with.
        return
    if earlier is None:
        return
    for student in students:
        if (old := earlier.pop(student.id, None)) is None:
            yield MarkChange(student.id, None, student.points, ())
            continue
        before = {label: part["points"] for label, part in old["parts"].items()}
        parts = tuple(label for label, part in student.parts.items() if part.points != before.get(label))
        if parts or old["points"] != student.points:
            yield MarkChange(student.id, old["points"], student.points, parts)
    yield from (MarkChange(id, old["points"], None, ()) for id, old in earlier.items())


def marks_table(scheme: Scheme, marks: Marks) -> Iterator[list[Any]]:
    """A row for each student, with the points for every question and part. An absent student has none."""
    questions = [f"Q{question.number}" for question in scheme.exam.questions]
    extra = ["grade"] * bool(scheme.amendments.boundaries)
    yield ["student", "name", "status", "points", "max_points", *extra, *questions, *scheme.parts, "matches_paper_of"]
    for student in marks.students:
        yield [
            *(student.id, student.name, "provisional" if student.provisional else "marked"),
            *(student.points, student.max_points, *[student.grade or ""] * len(extra)),
            *student.questions.values(),
            *(part.points for part in student.parts.values()),
            student.matches_paper_of or "",
        ]
    names = {paper.id: paper.name for paper in scheme.exam.papers}
    blanks = [""] * (3 + len(extra) + len(questions) + len(scheme.parts))
    yield from ([id, names[id], "absent", *blanks] for id in marks.absent)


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
    yield ["student", "before", "after", "difference", "parts"]
    for change in changes:
        totals = ["absent" if total is None else total for total in (change.before, change.after)]
        yield [change.student, *totals, round((change.after or 0) - (change.before or 0), 9), " ".join(change.parts)]


def _load(path: Path, shape: Any) -> Any:
    if not path.is_file():
        raise MlexamError(f"there is no {path}. Run `mlexam grade` first.")
    try:
        return _adapter(shape).validate_json(path.read_bytes())
    except ValidationError:
        raise MlexamError(f"{path} is damaged. Run `mlexam grade` again with the answer files.") from None


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
