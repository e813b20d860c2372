"""Mark answer files against a generated exam."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import locked
from mlexam.frozen.store import ExamFolder
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import MarkChange, Marks, StudentMarks
from mlexam.grader.reports import FeedbackFormat, Reports
from mlexam.grader.results import MARKS_FILE, RESULTS, changes_since, save_results
from mlexam.grader.submissions import absent_students
from mlexam.progress import Progress, silent


def grade(
    folder: Path | str,
    files: Path | str | Iterable[Path | str] = (),
    *,
    reports: bool = True,
    feedback: FeedbackFormat = "html",
    gradebook: Path | str | None = None,
    gradebook_item: str | None = None,
    encoding: str | None = None,
    template_files: Iterable[Path | str] = (),
    jobs: int = 1,
    progress: Progress = silent,
) -> Marks:
    """Mark `files`, or without any the scripts of the last run, and write `results/` in the exam's `folder`.

    The keywords are the options of `mlexam grade`. `marking.toml` and `overrides.csv` in `folder` are applied.
    """
    folder = ExamFolder.open(folder).path
    paths = [Path(file) for file in ([files] if isinstance(files, Path | str) else files)]
    templates = [Path(file) for file in template_files]
    wanted = Reports(folder, reports, feedback, Path(gradebook) if gradebook else None, gradebook_item, templates)
    with locked(folder):
        work = ClassAnswers.read(folder, paths, encoding, templates)
        if not (paths or work.scripts or work.submissions):
            raise MlexamError(f"there are no answers yet. Name the files: mlexam grade {folder} FILE...")
        if paths and not work.submissions and (folder / RESULTS / MARKS_FILE).exists():
            causes = " ".join(work.notices[:3])
            raise MlexamError(f"these files hold no script of this exam, so the last marks were kept. {causes}".strip())
        students = []
        for student in work.all_marks(templates, jobs):
            students.append(student)
            progress("Marking", len(students), len(work.submissions))
        exam = work.scheme.exam
        changes = tuple(changes_since(folder, exam.id, students))
        marks = Marks(
            exam.id,
            tuple(students),
            tuple(absent_students(exam, work.submissions)),
            changes,
            (*work.notices, *_left_out(changes), *_leads(students)),
        )
        with wanted.renewed(work, marks, jobs, progress) as notices:
            save_results(folder, work.scheme, marks, work.scripts)
    return replace(marks, notices=(*marks.notices, *notices))


def _left_out(changes: Sequence[MarkChange]) -> Iterator[str]:
    if gone := [change.student for change in changes if change.after is None]:
        yield (
            f"{len(gone)} of the students marked last time, such as {gone[0]}, are in none of these files and now "
            "count as absent. To add a late script, name it together with the earlier files."
        )


def _leads(students: Sequence[StudentMarks]) -> Iterator[str]:
    for student in students:
        if student.matches_paper_of:
            yield (
                f"the wrong answers of {student.id} fit the key of paper {student.matches_paper_of} "
                f"(chance by accident: about {student.chance_of_match:.0e}). Their follow-through is held for review. "
                "To settle it, say in marking.toml which paper they sat, that one or their own: "
                f'[papers] "{student.id}" = "{student.matches_paper_of}"'
            )
