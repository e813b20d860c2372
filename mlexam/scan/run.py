"""From files of scanned pages to `scanned.csv`."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.roster import read_roster
from mlexam.frozen.store import ExamFolder
from mlexam.parallel import in_parallel_with
from mlexam.progress import Progress, silent
from mlexam.scan.grid import current_scripts, update_scripts, write_grid
from mlexam.scan.report import ScanReport, report_on
from mlexam.scan.scanned_pages import ScannedPages
from mlexam.scan.store import PageRecord, Store

# Starting a process costs about as much as reading this many pages.
_PAGES_PER_JOB = 12
_PAGES_PER_BATCH = 6


def scan_sheets(
    folder: Path | str,
    scans: Path | str | Iterable[Path | str],
    *,
    strict: bool | None = None,
    roster: Path | str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    template_files: Iterable[Path | str] = (),
    jobs: int = 1,
    progress: Progress = silent,
) -> ScanReport:
    """Add the pages of `scans`, which are files or folders, to those scanned before, and write `scanned.csv`.

    The keywords are the options of `mlexam scan`. `strict` and `roster` stay as they were when None.
    """
    require_extra()
    exam_folder = ExamFolder.open(folder)
    files = _files([scans] if isinstance(scans, Path | str) else scans, Store(Path(folder)))
    changes: dict[str, object] = {} if strict is None else {"strict": strict}
    if roster is not None:
        students = read_roster(roster, id_column, encoding=encoding).students
        changes["roster"] = tuple(student.id for student in students)
    with exam_folder.locked():
        pages = ScannedPages.open(exam_folder)
        pages.store.decide(pages.decisions.model_copy(update=changes), pages.fingerprints)
        new_pages, skipped = _take_in(pages, files, jobs, progress)
        pages = replace(ScannedPages.open(exam_folder), template_files=tuple(map(Path, template_files)))
        update_scripts(pages, min(jobs, new_pages // (4 * _PAGES_PER_JOB)), progress)
        scripts = current_scripts(pages)
        return report_on(pages, scripts, new_pages, skipped, write_grid(pages, scripts))


def require_extra() -> None:
    if not all(map(find_spec, ("cv2", "threadpoolctl", "zxingcpp"))):
        raise MlexamError('Reading scanned pages needs an extra. In mlexam\'s own folder, run: pip install ".[scan]"')


def _files(paths: Iterable[Path | str], store: Store) -> list[Path]:
    files = []
    for path in map(Path, paths):
        if path.is_dir():
            found = [file for file in sorted(path.rglob("[!.]*")) if file.is_file() and not store.wrote(file)]
            if not found:
                raise MlexamError(f"The folder {path} holds no files. Name the one that the scans are in.")
            files += found
        elif path.is_file():
            files.append(path)
        else:
            raise MlexamError(f"There is no file or folder {path}. Check its name.")
    return files


def _take_in(scans: ScannedPages, files: Sequence[Path], jobs: int, progress: Progress) -> tuple[int, list[str]]:
    """The number of new pages, and a message for each file that could not be opened."""
    from mlexam.scan.intake import take_in  # Needs the extra.

    skipped: list[str] = []
    batches = [
        (path, records[start : start + _PAGES_PER_BATCH])
        for path, records in _new_pages(scans, files, skipped)
        for start in range(0, len(records), _PAGES_PER_BATCH)
    ]
    done, total = 0, sum(len(records) for _, records in batches)
    # A class may have hundreds of layouts, so each process reads them once.
    again, jobs = partial(ScannedPages.open, scans.folder), min(jobs, total // _PAGES_PER_JOB)
    for pages in in_parallel_with(scans, again, take_in, batches, jobs, batch_size=1):
        done += pages
        progress("Reading pages", done, total)
    return total, skipped


def _new_pages(
    scans: ScannedPages, files: Sequence[Path], skipped: list[str]
) -> Iterator[tuple[Path, list[PageRecord]]]:
    """Pages are known by the content of their file, so that a file may be renamed, or given twice."""
    from mlexam.scan.sources import count_pages  # Needs the extra.

    exam = scans.decisions.exam
    known = {record.id for record in scans.records if record.exam == exam and _is_whole(record, scans)}
    order = max((record.order for record in scans.records), default=0)
    for path in files:
        try:
            pages = count_pages(path)
        except MlexamError as error:
            skipped.append(f"{path} was skipped. {error}")
            continue
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        source = path.name.encode(errors="replace").decode()
        records = [
            PageRecord(id=f"{digest}-{number}", source=source, number=number, order=order + number, exam=exam)
            for number in range(1, pages + 1)
            if f"{digest}-{number}" not in known
        ]
        known.update(record.id for record in records)
        order += pages
        yield path, records


def _is_whole(record: PageRecord, scans: ScannedPages) -> bool:
    if record.code is None or (layout := scans.layouts.get(record.code.exam)) is None:
        return True
    # It may have been foreign until its layout was added.
    return scans.store.reading_file(record.id, record.code.page, layout).exists()
