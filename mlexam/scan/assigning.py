"""What a person decides about pages and numbered papers. Each decision is saved at once, and can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError, suggestion
from mlexam.files.identity import Directory
from mlexam.files.storage import locked
from mlexam.frozen.store import load_exam
from mlexam.scan.grid import Sitting, current_scripts, sittings, update_scripts, write_grid
from mlexam.scan.pile import Page, Pile
from mlexam.scan.run import require_extra
from mlexam.scan.store import Store


def scanned_pages(directory: Path | str) -> list[Page]:
    """Every page scanned so far, in order."""
    return Pile.open(directory).pages if Store(Path(directory)).folder.exists() else []


def numbered_papers(directory: Path | str) -> list[Sitting]:
    """The numbered papers scanned so far, with their students where known."""
    if not Store(Path(directory)).folder.exists():
        return []
    pile = Pile.open(directory)
    return sittings(pile, current_scripts(pile))


def assign_page(directory: Path | str, page: str, paper_id: str, page_number: int) -> None:
    """Reads the page with the id `page` as that page of a paper's answer sheets, in place of any other copy."""
    with _deciding(directory) as pile:
        if _page(pile, page).picture is None:
            raise MlexamError("That page could not be opened, so it cannot be assigned. Scan it again.")
        _check_paper(pile, paper_id)
        if not 1 <= page_number <= pile.layout.pages:
            raise MlexamError(f"The answer sheets have pages 1 to {pile.layout.pages}, not page {page_number}.")
        if any(place == (paper_id, page_number) for other, place in pile.decisions.pages.items() if other != page):
            raise MlexamError(f"Another page is assigned as page {page_number} of {paper_id}. Undo that first.")
        is_current = any(record.id == page and record.exam == pile.decisions.exam for record in pile.records)
        if not (is_current and pile.store.reading_file(page, page_number).exists()):
            require_extra()
            from mlexam.scan.intake import read_as

            read_as(pile.store, page, page_number, pile.layout, pile.exam.front.language)
        pile.decisions.pages[page] = paper_id, page_number


def set_page_aside(directory: Path | str, page: str) -> None:
    """The page is kept, but counts for nobody and is no longer listed."""
    with _deciding(directory) as pile:
        pile.decisions.pages[_page(pile, page).id] = None


def unassign_page(directory: Path | str, page: str) -> None:
    """Undoes `assign_page` or `set_page_aside`."""
    with _deciding(directory) as pile:
        pile.decisions.pages.pop(_page(pile, page).id, None)


def assign_student(directory: Path | str, paper_id: str, student: str | None) -> None:
    """Says who sat a numbered paper. None undoes that."""
    with _deciding(directory) as pile:
        _check_paper(pile, paper_id)
        if not pile.papers[paper_id].numbered:
            raise MlexamError(f"Paper {paper_id} is that student's own. Only numbered papers are assigned.")
        pile.decisions.students.pop(paper_id, None)
        if student is None:
            return
        known = Directory(dict.fromkeys(pile.class_list, ())).find(student).student
        if not student.strip() or (pile.decisions.roster and known is None):
            raise MlexamError(f"'{student}' is not on the roster. {suggestion(student, pile.class_list)}")
        student = known or student.strip()
        if student in pile.decisions.students.values():
            raise MlexamError(f"Another paper is assigned to {student}. Undo that first.")
        pile.decisions.students[paper_id] = student


@contextmanager
def _deciding(directory: Path | str) -> Iterator[Pile]:
    """A pile whose decisions may be changed. They are then saved, and `scanned.csv` follows."""
    exam = load_exam(directory)
    with locked(directory):
        pile = Pile.open(directory, exam)
        yield pile
        pile.store.decide(pile.decisions)
        # A new pile, since the old one remembers where its pages were.
        pile = replace(pile)
        update_scripts(pile)
        write_grid(pile, current_scripts(pile))


def _page(pile: Pile, page: str) -> Page:
    for known in pile.pages:
        if known.id == page:
            return known
    raise MlexamError(f"No scanned page has the id '{page}'.")


def _check_paper(pile: Pile, paper_id: str) -> None:
    if paper_id not in pile.papers:
        raise MlexamError(f"The exam has no paper '{paper_id}'. {suggestion(paper_id, pile.papers)}")
