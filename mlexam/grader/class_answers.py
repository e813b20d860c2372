"""An exam's folder with everything that decides its marks, read and matched up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath
from typing import Self

from mlexam.errors import MlexamError
from mlexam.files.answers import Script, read_scripts
from mlexam.frozen.store import load_exam
from mlexam.grader.amendments import read_amendments
from mlexam.grader.marker import Marker
from mlexam.grader.marks import StudentMarks
from mlexam.grader.overrides import read_overrides
from mlexam.grader.quiz_submissions import quiz_submissions, refuse_quiz_reports
from mlexam.grader.results import RESULTS, load_scripts
from mlexam.grader.scheme import Scheme
from mlexam.grader.submissions import SCANNED_FILE, Submission, paper_submissions
from mlexam.parallel import in_parallel_with
from mlexam.templates.catalogue import run_template_files

BATCH_SIZE = 16
# Starting a process costs about as much as marking this many answers.
ANSWERS_PER_JOB = 4000


@dataclass(frozen=True)
class ClassAnswers:
    folder: Path
    scheme: Scheme
    scripts: Sequence[Script]
    submissions: Sequence[Submission]
    notices: Sequence[str]

    @classmethod
    def read(
        cls, folder: Path, files: Sequence[Path] = (), encoding: str | None = None, template_files: Sequence[Path] = ()
    ) -> Self:
        """Without `files`, the scripts are those of the last run, with `scanned.csv` as it is now."""
        run_template_files(template_files)
        scheme = Scheme.of(load_exam(folder), read_amendments(folder), template_files)
        scripts: list[Script] = []
        if not files:
            files = [path for path in [folder / SCANNED_FILE] if path.is_file()]
            saved = load_scripts(folder, scheme.exam.id)
            scripts = [script for script in saved if not (files and _is_from_scanned_file(script))]
        _refuse_own_files(folder, files)
        found = read_scripts(files, scheme.exam.labels, encoding)
        scripts += found.scripts
        notices = [*scheme.notices, *_odd_choices(folder, files), *found.notices]
        if not scheme.exam.pools:
            refuse_quiz_reports(scripts)
        find_submissions = quiz_submissions if scheme.exam.pools else paper_submissions
        submissions = find_submissions(scheme, scripts, read_overrides(folder), notices)
        return cls(
            folder,
            scheme,
            scripts,
            submissions,
            [*notices, *_unmentioned(scheme, submissions), *_unscaled(scheme, submissions)],
        )

    def marks(self, submission: Submission) -> StudentMarks:
        return self._marker.marks(submission)

    def all_marks(self, template_files: Sequence[Path], jobs: int) -> Iterator[StudentMarks]:
        remake = partial(Marker.load, self.folder, self.scheme.amendments, template_files, len(self.submissions))
        jobs = min(jobs, len(self.submissions) * len(self.scheme.parts) // ANSWERS_PER_JOB)
        return in_parallel_with(self._marker, remake, Marker.marks, self.submissions, jobs, BATCH_SIZE)

    @cached_property
    def _marker(self) -> Marker:
        return Marker(self.scheme, len(self.submissions))


def _is_from_scanned_file(script: Script) -> bool:
    return PureWindowsPath(script.source).name == SCANNED_FILE  # This class splits at either kind of slash.


def _refuse_own_files(folder: Path, files: Sequence[Path]) -> None:
    """The keys and the marks are laid out as answers are, and would take the place of the students' own."""
    home = folder.resolve()
    for file in files:
        if home.is_relative_to(file.resolve()):
            raise MlexamError(f"{file} holds the exam itself, with its keys. Name only the files of answers.")
        if file.resolve() in (home / RESULTS, home / RESULTS / "marks.csv", home / RESULTS / "marks.xlsx"):
            raise MlexamError(f"{file} holds marks, not answers. To mark the same answers again, name no file.")


def _odd_choices(folder: Path, files: Sequence[Path]) -> Iterator[str]:
    key, scanned, named = folder / "key.csv", folder / SCANNED_FILE, {file.resolve() for file in files}
    if scanned.is_file() and scanned.resolve() not in named:
        yield f"{scanned} was not named, so the scanned answers were left out. Name it too, or run again with no file."
    if len(files) > 1 and key.resolve() in named:
        yield f"{key} is among the answer files. It gives full marks to every student, present or not. Leave it out."


def _unmentioned(scheme: Scheme, submissions: Sequence[Submission]) -> Iterator[str]:
    """A part that a file leaves out is a blank, but the file may have lost it."""
    missing: dict[tuple[str, ...], list[str]] = {}
    for submission in (submission for submission in submissions if submission.has_script):
        if labels := tuple(
            label for label in scheme.parts if label not in submission.answers and label not in submission.overrides
        ):
            missing.setdefault(labels, []).append(submission.student)
    for labels, students in missing.items():
        who = students[0] if len(students) == 1 else f"{len(students)} students, such as {students[0]}"
        yield f"no file mentions {', '.join(labels)} for {who}. These were marked as blank."


def _unscaled(scheme: Scheme, submissions: Sequence[Submission]) -> Iterator[str]:
    """The file of overrides cannot tell whether its points were given before a part was rescaled."""
    for label, part in scheme.parts.items():
        if part.points != part.printed_points and not (part.dropped or part.full_marks):
            decided = [s.student for s in submissions if label in s.overrides and s.overrides[label].points]
            if decided:
                yield (
                    f"{label} is now worth {float(part.points):.3g} points, not {float(part.printed_points):g}, but "
                    f"the points in overrides.csv count as written. Check those of {', '.join(decided)}."
                )
