"""What a person decides about pages and numbered papers. Each decision is saved at once, and can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError, suggestion
from mlexam.files.identity import Directory
from mlexam.frozen.sheet import EXTRA_PAGE, SheetLayout
from mlexam.frozen.store import ExamFolder
from mlexam.scan.grid import ScannedPaper, current_scripts, submissions, update_scripts, write_grid
from mlexam.scan.run import require_extra
from mlexam.scan.scanned_pages import Page, ScannedPages
from mlexam.scan.store import Store


def all_pages(directory: Path | str) -> list[Page]:
    """Every page scanned so far, in order."""
    return ScannedPages.open(ExamFolder.open(directory)).pages if Store(Path(directory)).folder.exists() else []


def numbered_papers(directory: Path | str) -> list[ScannedPaper]:
    """The numbered papers scanned so far, with their students where known."""
    if not Store(Path(directory)).folder.exists():
        return []
    scans = ScannedPages.open(ExamFolder.open(directory))
    return submissions(scans, current_scripts(scans))


def assign_page(directory: Path | str, page: str, paper_id: str, page_number: int) -> None:
    """Reads the page with the id `page` as that page of a paper, in place of any other copy.

    As page 0, any page is tied to the paper as extra working.
    """
    with _deciding(directory) as scans:
        if _page(scans, page).picture is None:
            raise MlexamError("That page could not be opened, so it cannot be assigned. Scan it again.")
        _check_paper(scans, paper_id)
        if (layout := scans.printed.get(paper_id)) is None:
            raise MlexamError(f"Paper {paper_id} has no places to scan. Type its answers in `mlexam review`.")
        if not EXTRA_PAGE <= page_number <= layout.pages:
            raise MlexamError(
                f"Paper {paper_id} has pages 1 to {layout.pages}, not page {page_number}. Give 0 for extra working."
            )
        if page_number != EXTRA_PAGE:
            _read_as(scans, page, (paper_id, page_number), layout)
        scans.decisions.pages[page] = paper_id, page_number


def set_page_aside(directory: Path | str, page: str) -> None:
    """The page is kept, but counts for nobody and is no longer listed."""
    with _deciding(directory) as scans:
        scans.decisions.pages[_page(scans, page).id] = None


def unassign_page(directory: Path | str, page: str) -> None:
    """Undoes `assign_page` or `set_page_aside`."""
    with _deciding(directory) as scans:
        scans.decisions.pages.pop(_page(scans, page).id, None)


def assign_student(directory: Path | str, paper_id: str, student: str | None) -> None:
    """Says who sat a numbered paper. None undoes that."""
    with _deciding(directory) as scans:
        _check_paper(scans, paper_id)
        if not scans.papers[paper_id].numbered:
            raise MlexamError(f"Paper {paper_id} is that student's own. Only numbered papers are assigned.")
        scans.decisions.students.pop(paper_id, None)
        if student is None:
            return
        known = Directory(dict.fromkeys(scans.class_list, ())).find(student).student
        if not student.strip() or (scans.decisions.roster and known is None):
            raise MlexamError(f"'{student}' is not on the roster. {suggestion(student, scans.class_list)}")
        student = known or student.strip()
        if student in scans.decisions.students.values():
            raise MlexamError(f"Another paper is assigned to {student}. Undo that first.")
        scans.decisions.students[paper_id] = student


@contextmanager
def _deciding(directory: Path | str) -> Iterator[ScannedPages]:
    """Scanned pages whose decisions may be changed. They are then saved, and `scanned.csv` follows."""
    folder = ExamFolder.open(directory)
    with folder.locked():
        scans = ScannedPages.open(folder)
        yield scans
        scans.store.decide(scans.decisions, scans.fingerprints)
        # Opened anew, since the old object remembers where its pages were.
        scans = replace(scans)
        update_scripts(scans)
        write_grid(scans, current_scripts(scans))


def _read_as(scans: ScannedPages, page: str, place: tuple[str, int], layout: SheetLayout) -> None:
    paper, number = place
    if any(at == place for other, at in scans.decisions.pages.items() if other != page):
        raise MlexamError(f"Another page is assigned as page {number} of {paper}. Undo that first.")
    is_current = any(record.id == page and record.exam == scans.decisions.exam for record in scans.records)
    if not (is_current and scans.store.reading_file(page, number, layout).exists()):
        require_extra()
        from mlexam.scan.intake import read_as

        read_as(scans, page, paper, number, layout)


def _page(scans: ScannedPages, page: str) -> Page:
    for known in scans.pages:
        if known.id == page:
            return known
    raise MlexamError(f"No scanned page has the id '{page}'.")


def _check_paper(scans: ScannedPages, paper_id: str) -> None:
    if paper_id not in scans.papers:
        raise MlexamError(f"The exam has no paper '{paper_id}'. {suggestion(paper_id, scans.papers)}")
