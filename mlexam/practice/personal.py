"""After grading, a set for each student from the questions where they lost marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.model import Front, FrozenExam
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import StudentMarks
from mlexam.grader.results import load_marks
from mlexam.practice.drills import Syllabus
from mlexam.practice.exercise import Exercise
from mlexam.practice.mock import MockExam
from mlexam.practice.output import DEFAULT_COUNT, deal, refuse_to_replace, rendered
from mlexam.progress import Progress, silent

FOLDER = "practice"
_MOST_NAMED = 5


@dataclass(frozen=True)
class PersonalSets:
    """`paths` is by student id. Whoever lost no marks has no set."""

    folder: Path
    paths: Mapping[str, Path]
    notices: tuple[str, ...]


def personal_sets(
    folder: Path | str,
    out: Path | str | None = None,
    *,
    format: str = "html",
    count: int = DEFAULT_COUNT,
    seed: str | int | None = None,
    template_files: Sequence[Path | str] = (),
    force: bool = False,
    progress: Progress = silent,
) -> PersonalSets:
    """Write an "html" or "pdf" set for each student of the graded exam in `folder`, by default to its `practice/`.

    Students who lost marks in the same question get the same `count` variants of it. Without a `seed` these follow from
    the exam's, so a second run adds the sets of late scripts and leaves the others as they are.
    """
    out = Path(folder) / FOLDER if out is None else Path(out)
    if format not in ("html", "pdf"):
        raise MlexamError(f"the format is 'html' or 'pdf', not '{format}'.")
    if out.is_file() or (out.suffix.lower() in (".html", ".pdf") and not out.is_dir()):
        raise MlexamError(f"{out}: each student gets a file, so name a folder. --format chooses html or pdf.")
    mock, marks = MockExam.of_folder(Path(folder), [Path(file) for file in template_files]), load_marks(folder)
    if marks.exam != mock.exam.id:
        raise MlexamError(f"the marks in {folder} are of an earlier exam. Run `mlexam grade` again.")
    losses = {student.id: _losses(mock.exam, student) for student in marks.students}
    notices: list[str] = []
    drills = mock.drills(mock.reserved, notices)
    syllabus = Syllabus(mock.front, tuple(dict.fromkeys(drills.values())), frozenset(mock.barred()))
    pool = deal(syllabus, mock.exam.seed if seed is None else str(seed), count, progress, notices)

    paths = {id: out / f"{safe_file_name(id)}.{format}" for id in losses}
    sets: dict[tuple[Exercise, ...], list[Path]] = {}
    written = {}
    for id, lost in losses.items():
        # PDFs keep the exam's order, so that far fewer different ones need typesetting.
        order = sorted(lost, key=lambda question: -lost[question]) if format == "html" else list(lost)
        topics = dict.fromkeys(drills[question].topic for question in order if question in drills)
        if exercises := tuple(exercise for topic in topics for exercise in pool if exercise.topic == topic):
            sets.setdefault(exercises, []).append(paths[id])
            written[id] = paths[id]
    _write(sets, mock.front, format, force, progress)

    others = [id for id in losses if id not in written]
    notices += _about("lost marks only in questions that are left out", [id for id in others if losses[id]])
    notices += _about("need no set, but have one from an earlier run", [id for id in others if paths[id].exists()])
    provisional = [student.id for student in marks.students if student.provisional]
    notices += _about("have answers in review, which do not count as lost", provisional)
    return PersonalSets(out, written, tuple(notices))


def _losses(exam: FrozenExam, student: StudentMarks) -> dict[str, float]:
    """The share of the marks that was lost, for each question that counts and where some were."""
    losses = {}
    for question in exam.questions:
        parts = [student.parts[part.label] for part in question.parts]
        by_part = student.lost(question.id, [part.label for part in question.parts])
        lost = sum(max(0, each) for label, each in by_part.items() if student.parts[label].status != Status.REVIEW)
        if lost and question.id not in student.not_counted:
            losses[question.id] = lost / sum(part.max_points for part in parts)
    return losses


def _write(
    sets: Mapping[tuple[Exercise, ...], Sequence[Path]], front: Front, format: str, force: bool, progress: Progress
) -> None:
    """Nothing is written if any file is in the way."""
    for exercises, paths in sets.items():
        if not force and any(path.exists() for path in paths):
            content = rendered(front, exercises, format)
            for path in paths:
                refuse_to_replace(path, content)
    for done, (exercises, paths) in enumerate(sets.items(), 1):
        if missing := [path for path in paths if force or not path.exists()]:
            content = rendered(front, exercises, format)
            for path in missing:
                write_atomically(path, content)
        progress("Writing sets", done, len(sets))


def _about(what: str, students: Sequence[str]) -> Iterator[str]:
    if students:
        more = f" and {len(students) - _MOST_NAMED} more" * (len(students) > _MOST_NAMED)
        yield f"these students {what}: {', '.join(students[:_MOST_NAMED])}{more}."
