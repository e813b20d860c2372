"""What is made from the marks: students' feedback, the class report, a workbook and files to upload.

The writers are imported on use, so that a run without reports does not pay for them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from mlexam.errors import MlexamError, suggestion
from mlexam.files.tables import csv_text
from mlexam.frozen.store import RESULTS, ExamFolder
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import Marks
from mlexam.grader.reports import uploads
from mlexam.grader.reports.folder import FEEDBACK_ZIP, GRADEBOOK, LOG_TABLE, WORKBOOK, ReportFolder
from mlexam.grader.results import TABLES, tables
from mlexam.progress import Progress

__all__ = ["FeedbackFormat", "Reports"]

FeedbackFormat: TypeAlias = Literal["html", "pdf", "short", "script"]


@dataclass(frozen=True)
class Reports:
    """What a run asks for. A `gradebook` is filled even if the others are not `wanted`."""

    folder: ExamFolder
    wanted: bool
    feedback: FeedbackFormat
    gradebook: Path | None
    gradebook_item: str | None
    moodle_worksheet: Path | None

    def __post_init__(self) -> None:
        if self.feedback not in (formats := get_args(FeedbackFormat)):
            raise MlexamError(f"there is no feedback format '{self.feedback}'. {suggestion(self.feedback, formats)}")
        if self.gradebook_item and not self.gradebook:
            raise MlexamError("--gradebook-item names a column of your export. Add --gradebook FILE.")
        if self.moodle_worksheet and not self.wanted:
            raise MlexamError("--moodle-worksheet packs the students' feedback. Leave out --no-reports.")
        for export in filter(None, (self.gradebook, self.moodle_worksheet)):
            if export.resolve().parent == (self.folder / RESULTS).resolve():
                raise MlexamError(f"{export} is among files that each run replaces. Move it to another folder.")

    @contextmanager
    def renewed(self, work: ClassAnswers, marks: Marks, jobs: int, progress: Progress) -> Iterator[list[str]]:
        """Save the marks in this block. Outdated reports go before it and new ones come after, so none is stale.

        The list holds the notices once the block has ended.
        """
        reports = ReportFolder(self.folder)
        notices: list[str] = []
        # First, so that a refusal leaves the last results as they are.
        export, worksheet = self.gradebook, self.moodle_worksheet
        filled = uploads.filled_gradebook(export, self.gradebook_item, work, marks, notices) if export else b""
        entries = uploads.feedback_entries(worksheet, self.feedback, work, marks, notices) if worksheet else {}
        bases = {}
        if self.wanted:
            from mlexam.grader.reports.feedback_files import feedback_bases, feedback_files

            bases = feedback_bases(work, marks, self.feedback)
        if self.wanted and self.feedback == "script" and not work.scanned.papers:
            notices.append(
                "no scanned pages are listed, so the feedback is short. Give any scan to `mlexam scan` again."
            )
        last = work.last_marks
        kept, removed = reports.clear(bases, lambda: tables(work.scheme, last) if last else {}, notices)
        if removed - {GRADEBOOK, LOG_TABLE, *TABLES} and not self.wanted:
            notices.append("the last run's feedback and reports were removed. Run without --no-reports for new ones.")
        if GRADEBOOK in removed and not self.gradebook:
            notices.append(f"the last run's {GRADEBOOK} was removed. Add --gradebook FILE for a new one.")
        if FEEDBACK_ZIP in removed and not worksheet:
            notices.append(f"the last run's {FEEDBACK_ZIP} was removed. Add --moodle-worksheet FILE for a new one.")
        yield notices
        for name, content in tables(work.scheme, marks).items():
            reports.write(name, content)
        if work.log.entries:
            reports.write(LOG_TABLE, csv_text(work.log.table()).encode())
        if filled:
            reports.write(GRADEBOOK, filled)
        if self.wanted:
            from mlexam.grader.reports.class_report import class_report
            from mlexam.grader.reports.workbook import marks_workbook

            reports.write(WORKBOOK, marks_workbook(work.scheme, marks))
            for name, page in class_report(work.scheme, marks, self.feedback).items():
                reports.write(name, page.encode())
            for done, (name, content) in enumerate(
                feedback_files(work, marks, self.feedback, kept, jobs), len(kept) + 1
            ):
                reports.write(name, content, bases[name])
                progress("Writing feedback", done, len(marks.students))
        if entries:
            reports.write(FEEDBACK_ZIP, uploads.feedback_zip(self.folder / RESULTS, entries))
