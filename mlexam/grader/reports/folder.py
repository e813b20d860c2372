"""The reports in `results/`. A ledger of digests tells those that mlexam wrote from those that somebody changed."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import safe_file_name, write_atomically

CLASS_REPORT = "report.html"
REPORT_STUDENTS = "report-students.html"
WORKBOOK = "marks.xlsx"
GRADEBOOK = "gradebook.csv"
FEEDBACK = "feedback"

_LEDGER = ".reports"


def feedback_name(student: str, format: str) -> str:
    return f"{FEEDBACK}/{safe_file_name(student)}.{'html' if format == 'html' else 'pdf'}"


@dataclass(frozen=True)
class ReportFolder:
    """Hold the exam folder's lock."""

    path: Path

    def write(self, name: str, content: bytes) -> None:
        # The entry comes first, so that a killed run leaves no file that looks like somebody's work.
        with (self.path / _LEDGER).open("ab") as ledger:
            ledger.write(b"\n" + _digest(content))
        write_atomically(self.path / name, content)

    def clear(self, notices: list[str]) -> set[str]:
        """Take every report away, and return their names. One that somebody changed or added is set aside."""
        ledger = self.path / _LEDGER
        written = set(ledger.read_bytes().split()) if ledger.is_file() else set()
        aside = next(path for number in count(1) if not (path := self.path / f"edited-{number}").exists())
        # Spreadsheets come first: Windows refuses to remove one that is open, and then the rest should stay.
        singles = (self.path / name for name in (WORKBOOK, GRADEBOOK, CLASS_REPORT, REPORT_STUDENTS))
        removed = set()
        for path in filter(Path.is_file, [*singles, *(self.path / FEEDBACK).glob("[!.]*")]):
            name = path.relative_to(self.path)
            try:
                if _digest(path.read_bytes()) in written:
                    path.unlink()
                else:
                    (aside / name).parent.mkdir(parents=True, exist_ok=True)
                    path.rename(aside / name)
            except OSError as error:
                raise MlexamError(
                    f"Cannot replace {path}: {error.strerror or error}. Close it if another program has it open."
                ) from None
            removed.add(name.parts[0])
        with suppress(OSError):
            (self.path / FEEDBACK).rmdir()
        ledger.unlink(missing_ok=True)
        if aside.exists():
            notices.append(f"reports that had been changed or added were moved to {aside}. They have earlier marks.")
        return removed


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
