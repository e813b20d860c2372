"""The reports in `results/`. A ledger of digests tells those that mlexam wrote from those that somebody changed."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import move, safe_file_name, write_atomically
from mlexam.frozen.store import OVERRIDES_FILE, RESULTS, ExamFolder
from mlexam.grader.results import TABLES

CLASS_REPORT = "report.html"
REPORT_STUDENTS = "report-students.html"
WORKBOOK = "marks.xlsx"
GRADEBOOK = "gradebook.csv"
FEEDBACK = "feedback"
FEEDBACK_ZIP = "moodle-feedback.zip"
LOG_TABLE = "log.csv"

_LEDGER = ".reports"


def feedback_name(student: str, format: str) -> str:
    return f"{FEEDBACK}/{safe_file_name(student)}.{'html' if format == 'html' else 'pdf'}"


class ReportFolder:
    """Hold the exam folder's lock. A report's `basis` is a digest of all that it was made from, if that is known."""

    def __init__(self, folder: ExamFolder) -> None:
        self._folder, self._path = folder, folder / RESULTS

    def write(self, name: str, content: bytes, basis: str = "") -> None:
        # The entry comes first, so that a killed run leaves no file that looks like somebody's work.
        with (self._path / _LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(f"\n{_digest(content)} {basis}")
        write_atomically(self._path / name, content)

    def clear(
        self, bases: Mapping[str, str], unlisted: Callable[[], Mapping[str, bytes]], notices: list[str]
    ) -> tuple[set[str], set[str]]:
        """Take away every report but those that still have their `bases`. Returns the names kept, and those removed.

        One that somebody changed or added is set aside. `unlisted` gives the tables that format 1 wrote with no entry.
        """
        ledger = self._path / _LEDGER
        lines = ledger.read_text(encoding="ascii", errors="replace").splitlines() if ledger.is_file() else []
        written = dict(line.partition(" ")[::2] for line in lines)
        aside = self._folder.unused(f"{RESULTS}/edited-{{}}")
        # Spreadsheets come first: Windows refuses to remove one that is open, and then the rest should stay.
        singles = (
            self._path / name
            for name in (WORKBOOK, *TABLES, LOG_TABLE, GRADEBOOK, CLASS_REPORT, REPORT_STUDENTS, FEEDBACK_ZIP)
        )
        kept, removed, edited = {}, set(), []
        for path in filter(Path.is_file, [*singles, *(self._path / FEEDBACK).glob("[!.]*")]):
            name = path.relative_to(self._path).as_posix()
            try:
                digest = _digest(content := path.read_bytes())
                if name in bases and written.get(digest) == bases[name]:
                    kept[name] = digest
                    continue
                if digest in written or (name in TABLES and content == unlisted().get(name)):
                    path.unlink()
                else:
                    move(path, aside / name)
                    edited.append(name)
            except OSError as error:
                raise MlexamError(
                    f"Cannot replace {path}: {error.strerror or error}. Close it if another program has it open."
                ) from None
            removed.add(name.partition("/")[0])
        with suppress(OSError):
            (self._path / FEEDBACK).rmdir()
        write_atomically(ledger, "\n".join(f"{digest} {bases[name]}" for name, digest in kept.items()))
        if edited:
            advice = f" To decide a mark, copy its row into {OVERRIDES_FILE}." if {*edited} & {*TABLES} else ""
            notices.append(
                f"reports that had been changed or added, such as {edited[0]}, were moved to {aside}. "
                f"They have earlier marks.{advice}"
            )
        return set(kept), removed


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
