"""The marks of a class, kept in step with its folder. Only the scripts that change are marked again."""

import hmac
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import RLock

from mlexam.errors import MlexamError
from mlexam.frozen.store import EXAM_FILE, GRID_FILE, LOG_FILE, MARKING_FILE, SCANNED_FILE, ExamFolder
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.log import Entry, Log
from mlexam.grader.marks import StudentMarks
from mlexam.grader.overrides import Override, OverridesFile
from mlexam.grader.scheme import Scheme
from mlexam.grader.stored_marks import STORED_MARKS_FILE, StoredScript
from mlexam.grader.submissions import Submission
from mlexam.progress import Progress, silent
from mlexam.review.queue import waiting_parts

# A decision waits for a run of `grade` or `scan` to end, rather than being refused.
LOCK_WAIT_SECONDS = 120

_WATCHED = (EXAM_FILE, MARKING_FILE, STORED_MARKS_FILE, SCANNED_FILE, GRID_FILE)

Stamp = tuple[tuple[int, int] | None, ...]


@dataclass(frozen=True, slots=True)
class StudentRecord:
    """`handle` stands for the student in addresses, and gives an order that has nothing to do with the roster.

    `marks` is None for a student with no answers. `waiting` are the labels for the queue. `sheet` is the paper whose
    answer sheets were scanned.
    """

    handle: str
    submission: Submission
    marks: StudentMarks | None = None
    waiting: tuple[str, ...] = ()
    sheet: str | None = None

    @property
    def missing(self) -> list[str]:
        """The parts of a script that no file and no decision speaks of."""
        given = self.submission.answers.keys() | self.submission.overrides.keys()
        return [label for label in self.marks.parts if label not in given] if self.marks else []


def stamp(*paths: Path) -> Stamp:
    """Changes when one of the files does."""
    found = (path.stat() if path.exists() else None for path in paths)
    return tuple(status and (status.st_mtime_ns, status.st_size) for status in found)


class ReviewSession:
    """Read it inside `current()`, and change it inside `editing()`. `scripts` has the whole class, by handle.

    `lapsed` tells of the decisions that no longer apply.
    """

    def __init__(self, folder: Path, template_files: Sequence[Path] = (), progress: Progress = silent) -> None:
        self._home, self._template_files = ExamFolder.open(folder), template_files
        self.folder = folder
        self.scripts: dict[str, StudentRecord] = {}
        self._files: Stamp = ()
        self._log: Stamp = ()
        self.lapsed: list[str] = []
        self._unlogged: list[Entry] = []
        self._mutex = RLock()
        self._refresh(progress)

    @property
    def scheme(self) -> Scheme:
        return self._work.scheme

    @property
    def notices(self) -> Sequence[str]:
        return self._work.notices

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._mutex:
            self._refresh()
            yield

    @contextmanager
    def editing(self) -> Iterator[None]:
        # The folder's lock comes first, so that pages are still shown while another command holds it.
        with self._home.locked(LOCK_WAIT_SECONDS, tidy=False), self.current():
            yield

    def script(self, handle: str) -> StudentRecord:
        if handle not in self.scripts:
            raise MlexamError("That script is no longer among the answers. Choose it again under Students.")
        return self.scripts[handle]

    def decision(self, handle: str, label: str) -> Override | None:
        """The one in force."""
        return self.scripts[handle].submission.overrides.get(label) if handle in self.scripts else None

    def is_in_file(self, decision: Override) -> bool:
        """A row can stay there and yet not apply, as when its answer has changed."""
        return any((row.student, row.part) == (decision.student, decision.part) for row in self._file.overrides)

    def add(self, handle: str, decision: Override) -> None:
        """A decision on a scanned numbered paper is filed under its number, and so follows it to whoever sat it."""
        script = self.script(handle)
        is_numbered = script.sheet in self._numbered and self.handle(script.sheet or "") not in self.scripts
        student = script.sheet if script.sheet and is_numbered else script.submission.student
        self._save(self._file.adding(replace(decision, student=student)))

    def withdraw(self, handle: str, label: str) -> None:
        """Take out the row that made the decision in force."""
        self._save(
            self._file.withdrawing([row for row in self.script(handle).submission.rows if row.part == label][-1])
        )

    def logged(self, handle: str, label: str) -> list[Entry]:
        """What the log has on one answer."""
        record = self.script(handle)
        ids = record.submission.student, record.sheet
        return [
            each for each in self._work.log.entries if each.part == label and self._work.present_id(each.student) in ids
        ]

    def handle(self, student: str) -> str:
        return hmac.digest(self.scheme.exam.seed.encode(), student.encode(), "sha256").hex()[:16]

    def _save(self, file: OverridesFile) -> None:
        # Edits by hand are logged first, since they may be about an answer that has changed since.
        self._work.log.append(self._unlogged)
        self._unlogged = []
        # What the grader would refuse is refused here, before it is written.
        lapsed: list[str] = []
        submissions, entries = self._applied(file, {}, lapsed)
        self._file, self.lapsed = file.save(), lapsed
        self._work.log.append(entries)
        self._log = stamp(self._home / LOG_FILE)
        self._mark(submissions)

    def _refresh(self, progress: Progress = silent) -> None:
        files, log = stamp(*(self._home / name for name in _WATCHED)), stamp(self._home / LOG_FILE)
        if (files, log) == (self._files, self._log) and self._file.is_current:
            return
        file = OverridesFile.read(self.folder)
        if files != self._files:
            self._read()
        else:
            self._work.log = Log(self._home, [])
        self.lapsed = []
        submissions, self._unlogged = self._applied(file, self._work.stored, self.lapsed)
        self._mark(submissions, progress)
        self._file, self._files, self._log = file, files, log

    def _applied(
        self, file: OverridesFile, marked: Mapping[str, StoredScript], lapsed: list[str]
    ) -> tuple[list[Submission], list[Entry]]:
        return self._work.log.applied(self.scheme, self._work.matched(file.overrides, []), marked, lapsed)

    def _read(self) -> None:
        self._work = work = ClassAnswers(self._home, template_files=self._template_files)
        exam = work.scheme.exam
        self._numbered = {paper.id for paper in exam.papers if paper.numbered}
        self._sheets = {s.student: s.paper or s.student for s in work.scripts if SCANNED_FILE in s.source}
        # Anyone with a decision gets a submission, which tells whose paper an absent student would be marked against.
        everyone = [] if exam.pools else [*(paper.id for paper in exam.papers), *work.scheme.amendments.papers]
        self._class = [
            StudentRecord(self.handle(submission.student), replace(submission, rows=()))
            for submission in work.matched([Override(student, exam.labels[0]) for student in everyone], [])
        ]
        self.scripts = {}

    def _mark(self, submissions: Sequence[Submission], progress: Progress = silent) -> None:
        present = {submission.student: submission for submission in submissions}
        scripts = {}
        for done, absent in enumerate(self._class, 1):
            script, submission = self.scripts.get(absent.handle, absent), present.get(absent.submission.student)
            if submission is None:
                script = absent
            elif script.marks is None or script.submission != submission:
                marks = self._work.marks(submission)
                waiting = waiting_parts(self.scheme, submission, marks)
                script = StudentRecord(absent.handle, submission, marks, waiting, self._sheet(submission))
            scripts[absent.handle] = script
            progress("Marking", done, len(self._class))
        self.scripts = scripts

    def _sheet(self, submission: Submission) -> str | None:
        if not submission.scanned:
            return None
        is_own_row = submission.paper in self._numbered and submission.paper in self._sheets
        return submission.paper if is_own_row else self._sheets.get(submission.student, submission.paper)
