"""An exam's folder with everything that decides its marks, read and matched up."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from mlexam.files.identity import Directory
from mlexam.frozen.store import ExamFolder, read_stored, write_stored
from mlexam.grader.amendments import Amendments
from mlexam.grader.log import Entry, Log
from mlexam.grader.marker import Marker, Update
from mlexam.grader.marks import Marks, StudentMarks
from mlexam.grader.overrides import Override, read_overrides
from mlexam.grader.quiz_submissions import quiz_submissions, refuse_quiz_reports
from mlexam.grader.released_marks import OTHER_DATA, adopted_marks
from mlexam.grader.results import last_marks
from mlexam.grader.rubric import stays_as_written
from mlexam.grader.scanned_scripts import ScannedScripts
from mlexam.grader.scheme import Scheme
from mlexam.grader.sources import SourceReader
from mlexam.grader.stored_marks import STORED_MARKS_FILE, StoredMarks, StoredScript
from mlexam.grader.submissions import Submission, paper_submissions
from mlexam.grader.totals import student_marks
from mlexam.parallel import in_parallel_with

BATCH_SIZE = 16
# Starting a process costs about as much as marking this many answers.
ANSWERS_PER_JOB = 4000


class ClassAnswers:
    """Without `files`, the answers are those of the last run, with the files in the folder as they are now.

    `stored` has the marks given so far, by student. `unlogged` are the edits of `overrides.csv` that the `log` lacks.
    """

    def __init__(
        self,
        folder: ExamFolder,
        files: Sequence[Path] = (),
        add: bool = False,
        encoding: str | None = None,
        template_files: Sequence[Path] = (),
    ) -> None:
        self.folder = folder
        self.scheme = scheme = Scheme.read(folder, template_files)
        self.notices = notices = [*folder.notices, *scheme.notices]
        self._papers = Directory({paper.id: paper.aliases for paper in scheme.exam.papers})
        self.stored = {self.present_id(id): script for id, script in self._stored_marks().students.items()}
        self._unstored: dict[str, tuple[object, StoredScript]] = {}
        replaced = [student for student, script in self.stored.items() if OTHER_DATA in script.questions]
        self._reader = SourceReader(folder, scheme.exam, replaced, notices)
        self._sources = self._reader.read(files, add, encoding)
        self.scripts = self._sources.scripts
        if not scheme.exam.pools:
            refuse_quiz_reports(self.scripts)
        self.log = Log(folder, notices)
        self.submissions, self.unlogged = self.log.applied(
            scheme, self.matched(read_overrides(folder.path), notices), self.stored, notices
        )
        notices += (*_unmentioned(scheme, self.submissions), *_unscaled(scheme, self.submissions))

    @cached_property
    def last_marks(self) -> Marks | None:
        return last_marks(self.folder)

    @cached_property
    def scanned(self) -> ScannedScripts:
        return ScannedScripts.read(self.folder.path)

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.scheme, len(self.submissions))

    def amended(self, amendments: Amendments) -> Self:
        """The same answers under another `marking.toml`. Its `submissions` are still to be `matched`."""
        work = copy(self)
        work.scheme = Scheme.of(self.scheme.exam, amendments, self.scheme.template_files)
        work.marker = Marker(work.scheme, len(self.submissions))
        return work

    def present_id(self, student: str) -> str:
        """The roster may have been corrected since `student` was marked."""
        return (not self.scheme.exam.pools and self._papers.find(student).student) or student

    def matched(self, overrides: Sequence[Override], notices: list[str]) -> list[Submission]:
        find = quiz_submissions if self.scheme.exam.pools else paper_submissions
        submissions = find(self.scheme, self.scripts, overrides, notices)
        if not any(part.method_marks for part in self.scheme.parts.values()):
            return submissions
        scripts = (self.scanned.of(self.folder.path, each) for each in submissions)
        return [
            replace(each, unworked=own.unworked(self.scheme)) for each, own in zip(submissions, scripts, strict=True)
        ]

    def marks(self, submission: Submission) -> StudentMarks:
        """For one student at a time. Nothing is stored."""
        student, basis = submission.student, (submission, [question.terms for question in self.scheme.questions])
        last_basis, script = self._unstored.get(student, (None, None))
        if script is None or basis != last_basis:
            script = self.marker.updated(submission, self.stored.get(student) or script).script
            self._unstored[student] = basis, script
        return student_marks(self.scheme, submission, script.parts, script.lead)

    def updates(self, remark: bool, jobs: int) -> Iterator[tuple[Submission, Update]]:
        """Bring `stored` up to date, for those students whose marks need it."""
        scheme, marker = self.scheme, self.marker
        tasks = [
            (submission, stored)
            for submission in self.submissions
            if not (stored := self.stored.get(submission.student))
            or remark
            or (stored.compared, stored.variants) != (marker.rules, submission.variants)
            or not marker.is_current(submission, stored)
        ]
        remake = partial(Marker.load, self.folder, scheme.amendments, scheme.template_files, len(self.submissions))
        jobs = min(jobs, len(tasks) * len(scheme.parts) // ANSWERS_PER_JOB)
        updates = in_parallel_with(marker, remake, partial(_update, remark), tasks, jobs, BATCH_SIZE)
        for (submission, _), update in zip(tasks, updates, strict=True):
            self.stored[submission.student] = update.script
            yield submission, update

    def save(self, changes: Sequence[Entry]) -> Path | None:
        """Returns the copy of the earlier scripts, if one was made. The log comes first, so that it misses nothing."""
        self.log.append([*self.unlogged, *changes])
        earlier = self._reader.save(self._sources)
        write_stored(self.folder / STORED_MARKS_FILE, StoredMarks(self.stored))
        return earlier

    def _stored_marks(self) -> StoredMarks:
        if (path := self.folder / STORED_MARKS_FILE).exists():
            return read_stored(path, StoredMarks, "Delete it: the marks are then taken from marks.json.")
        return adopted_marks(self.scheme, self.last_marks) if self.last_marks else StoredMarks({})


def _update(remark: bool, marker: Marker, task: tuple[Submission, StoredScript | None]) -> Update:
    return marker.compared(*task, remark)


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
        if part.points != part.printed_points and not part.is_fixed:
            rows = {each.student: each.overrides[label] for each in submissions if label in each.overrides}
            decided = [student for student, row in rows.items() if stays_as_written(row, part)]
            if decided:
                yield (
                    f"{label} is now worth {float(part.points):.3g} points, not {float(part.printed_points):g}, but "
                    f"the points in overrides.csv count as written. Check those of {', '.join(decided)}."
                )
