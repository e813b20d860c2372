"""The long work that pages start. Each is made of the public functions, and returns their notices."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mlexam
from mlexam.parallel import all_cores
from mlexam.progress import Progress

SCAN_ENDINGS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
MAKING_SOLUTIONS = "Making solutions"


def make_papers(file: Path, folder: Path, progress: Progress, force: bool = False, **options: Any) -> list[str]:
    """The papers can be downloaded while the solutions are made."""

    def solving(task: str, done: int, total: int) -> None:
        progress(MAKING_SOLUTIONS, done, total)

    first = mlexam.generate(file, folder, solutions=False, force=force, jobs=all_cores(), progress=progress, **options)
    solving("", 0, 0)
    second = mlexam.generate(file, folder, jobs=all_cores(), progress=solving, **options)
    return [*first.notices, *second.notices]


def collect(folder: Path, files: Sequence[Path], add: bool, roster: Path | None, **options: Any) -> list[str]:
    scans = [file for file in files if file.suffix in SCAN_ENDINGS]
    typed, notices = [file for file in files if file not in scans], list[str]()
    if scans:
        report = mlexam.scan_sheets(folder, scans, roster=roster, jobs=all_cores(), **options)
        if not (report.papers or typed):
            raise mlexam.MlexamError(" ".join(["No script of this exam was found.", *report.notices[:2]]))
        notices += report.notices
    notices += mark(folder, files=typed, add=add or not typed, reports=False, **options)
    # The Return page asks for new reports by itself.
    return [notice for notice in notices if not notice.startswith("the last run's")]


def mark(folder: Path, **options: Any) -> Sequence[str]:
    return mlexam.grade(folder, jobs=all_cores(), **options).notices


def make_practice(folder: Path, **options: Any) -> Sequence[str]:
    return mlexam.personal_sets(folder, **options).notices
