"""The marks of a class, kept in step with its folder. Only the scripts that change are marked again."""

import hmac
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from threading import RLock
from typing import Literal, Self

from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.frozen.store import EXAM_FILE, GRID_FILE, LOG_FILE, MARKING_FILE, SCANNED_FILE, ExamFolder
from mlexam.grader.amendments import Amendments, read_amendments
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.log import Entry, Log, entry_for, signed, with_signature
from mlexam.grader.marks import StudentMarks
from mlexam.grader.overrides import Override, OverridesFile
from mlexam.grader.rubric import awarded
from mlexam.grader.scheme import Scheme
from mlexam.grader.stored_marks import STORED_MARKS_FILE
from mlexam.grader.submissions import Submission, check_decision
from mlexam.progress import Progress, silent
from mlexam.review.queue import waiting_parts

# A decision waits for a run of `grade` or `scan` to end, rather than being refused.
LOCK_WAIT_SECONDS = 120

_WATCHED = (EXAM_FILE, STORED_MARKS_FILE, SCANNED_FILE, GRID_FILE)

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

    `lapsed` tells of the decisions that no longer apply, by student and label.
    """

    def __init__(self, folder: Path, template_files: Sequence[Path] = (), progress: Progress = silent) -> None:
        self._home, self._template_files = ExamFolder.open(folder), template_files
        self.folder = folder
        self.scripts: dict[str, StudentRecord] = {}
        self.lapsed: dict[tuple[str, str], str] = {}
        self._stamps: tuple[Stamp, Stamp, Stamp] = (), (), ()
        self._unlogged: list[Entry] = []
        self._mutex, self._editors = RLock(), RLock()
        self._refresh(progress)

    @property
    def scheme(self) -> Scheme:
        return self._work.scheme

    @property
    def notices(self) -> Sequence[str]:
        return self._work.notices

    @property
    def log(self) -> Sequence[Entry]:
        return self._work.log.entries

    @contextmanager
    def current(self) -> Iterator[None]:
        with self._mutex:
            self._refresh()
            yield

    @contextmanager
    def editing(self) -> Iterator[None]:
        # The folder's lock comes before the mutex, so that pages are still shown while another command holds it.
        # It is waited for by polling, so markers queue for it here.
        with self._editors, self._home.locked(LOCK_WAIT_SECONDS, tidy=False), self.current():
            yield

    def script(self, handle: str) -> StudentRecord:
        if handle not in self.scripts:
            raise MlexamError("That script is no longer among the answers. Choose it again under Students.")
        return self.scripts[handle]

    def rows(self, handle: str, label: str) -> list[Override]:
        """The decisions on one answer that apply. The last is in force."""
        rows = self.scripts[handle].submission.rows if handle in self.scripts else ()
        return [row for row in rows if row.part == label]

    def is_in_file(self, decision: Override) -> bool:
        """A row can stay there and yet not apply, as when its answer has changed."""
        return any((row.student, row.part) == (decision.student, decision.part) for row in self._file.overrides)

    def add(self, decisions: Mapping[str, Override], who: str) -> None:
        """One decision for each handle, all saved at once."""
        file, entries, submissions = self._file, [], []
        for handle, decision in decisions.items():
            script = self.script(handle)
            # A decision that is put back was made when the part may have had other points.
            points = decision.points and awarded(decision, self.scheme.parts[decision.part])
            file = file.adding(replace(decision, student=self._filed_under(script), points=points))
            row = replace(file.added, part=decision.part)
            check_decision(self.scheme, row)
            entries.append(entry := entry_for(row, self.scheme, script.submission, who))
            submissions.append(replace(script.submission, rows=(*script.submission.rows, with_signature(row, entry))))
        self._save(file, entries, submissions)
        for submission, entry in zip(submissions, entries, strict=True):
            self.lapsed.pop((submission.student, entry.part), None)

    def withdraw(self, handles: Iterable[str], label: str, who: str) -> None:
        """Take out the rows that made the decisions in force."""
        file, entries, submissions = self._file, [], []
        for handle in handles:
            submission, row = self.script(handle).submission, self.rows(handle, label)[-1]
            file = file.withdrawing(row)
            entries.append(replace(entry_for(row, self.scheme, submission, who), event="withdrawn"))
            submissions.append(replace(submission, rows=tuple(each for each in submission.rows if each is not row)))
        self._save(file, entries, submissions)

    def note(self, event: Literal["amended", "placed"], what: str, who: str) -> None:
        """Log a decision that is kept in another file."""
        self._work.log.append([signed(Entry(event, "", "", why=what), who)])
        self._stamps = *self._stamps[:2], stamp(self._home / LOG_FILE)

    def logged(self, handle: str) -> list[Entry]:
        """What the log has on one script."""
        record = self.script(handle)
        ids = record.submission.student, record.sheet
        own = {id for id in {each.student for each in self.log} if id and self._work.present_id(id) in ids}
        return [each for each in self.log if each.student in own]

    def handle(self, student: str) -> str:
        return hmac.digest(self.scheme.exam.seed.encode(), student.encode(), "sha256").hex()[:16]

    def under(self, amendments: Amendments) -> Self:
        """The class as it would be marked with other amendments. Only look at it."""
        trial = copy(self)
        trial._enrol(self._work.amended(amendments))
        trial._apply(self._file)
        return trial

    def amend(self, text: str, trial: Self) -> None:
        """Save `text` as `marking.toml`. `trial` is the class `under` it, and becomes the class."""
        write_atomically(self._home / MARKING_FILE, text)
        vars(self).update(vars(trial))
        self._stamps = self._stamps[0], stamp(self._home / MARKING_FILE), self._stamps[2]

    def _filed_under(self, script: StudentRecord) -> str:
        """A decision on a scanned numbered paper is filed under its number, and so follows it to whoever sat it."""
        is_numbered = script.sheet in self._numbered and self.handle(script.sheet or "") not in self.scripts
        return script.sheet if script.sheet and is_numbered else script.submission.student

    def _save(self, file: OverridesFile, entries: Sequence[Entry], submissions: Sequence[Submission]) -> None:
        # Edits by hand are logged first, since they may be about an answer that has changed since.
        self._work.log.append(self._unlogged)
        self._unlogged = []
        saved = file.save()
        self._work.log.append(entries)
        for submission in submissions:
            record = self._record(self.handle(submission.student), submission)
            self.scripts[record.handle] = record
        self._file, self._stamps = saved, (*self._stamps[:2], stamp(self._home / LOG_FILE))

    def _refresh(self, progress: Progress = silent) -> None:
        answers = stamp(*(self._home / name for name in _WATCHED))
        stamps = answers, stamp(self._home / MARKING_FILE), stamp(self._home / LOG_FILE)
        if stamps == self._stamps and self._file.is_current:
            return
        file, known, self._stamps = OverridesFile.read(self.folder), self._stamps, ((), (), ())
        if answers != known[0]:
            self._enrol(ClassAnswers(self._home, template_files=self._template_files))
        else:
            if stamps[1] != known[1]:
                self._enrol(self._work.amended(read_amendments(self.folder)))
            if stamps[2] != known[2]:
                self._work.log = Log(self._home, [])
        self._apply(file, progress)
        self._stamps = stamps

    def _enrol(self, work: ClassAnswers) -> None:
        self._work, exam = work, work.scheme.exam
        self._numbered = {paper.id for paper in exam.papers if paper.numbered}
        self._sheets = {s.student: s.paper or s.student for s in work.scripts if SCANNED_FILE in s.source}
        # Anyone with a decision gets a submission, which tells whose paper an absent student would be marked against.
        everyone = [] if exam.pools else [*(paper.id for paper in exam.papers), *work.scheme.amendments.papers]
        self._class = {
            self.handle(submission.student): replace(submission, rows=())
            for submission in work.matched([Override(student, exam.labels[0]) for student in everyone], [])
        }
        self.scripts = {}

    def _apply(self, file: OverridesFile, progress: Progress = silent) -> None:
        work, scripts = self._work, {}
        submissions, unlogged = work.log.applied(self.scheme, work.matched(file.overrides, []), work.stored, [])
        present = {submission.student: submission for submission in submissions}
        for done, (handle, absent) in enumerate(self._class.items(), 1):
            submission, old = present.get(absent.student, absent), self.scripts.get(handle)
            scripts[handle] = old if old and old.submission == submission else self._record(handle, submission)
            progress("Marking", done, len(self._class))
        self.scripts, self.lapsed, self._file, self._unlogged = scripts, work.log.lapsed, file, unlogged

    def _record(self, handle: str, submission: Submission) -> StudentRecord:
        if not (submission.has_script or submission.rows):
            return StudentRecord(handle, submission)
        marks = self._work.marks(submission)
        waiting = waiting_parts(self.scheme, submission, marks)
        return StudentRecord(handle, submission, marks, waiting, self._sheet(submission))

    def _sheet(self, submission: Submission) -> str | None:
        if not submission.scanned:
            return None
        is_own_row = submission.paper in self._numbered and submission.paper in self._sheets
        return submission.paper if is_own_row else self._sheets.get(submission.student, submission.paper)
