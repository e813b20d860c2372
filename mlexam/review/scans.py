"""The scanned pages and numbered papers, read again only when they change."""

from dataclasses import dataclass, field
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.review.session import Stamp, stamp
from mlexam.scan import SCANNED_FILE, Page, ScannedPaper, all_pages, numbered_papers
from mlexam.scan.store import Store


@dataclass(frozen=True)
class Scanned:
    """`pages` is by id and `papers` by number. A `fault` in `scans/` does not stop the review of answers."""

    pages: dict[str, Page] = field(default_factory=dict)
    papers: dict[str, ScannedPaper] = field(default_factory=dict)
    fault: str = ""

    @property
    def stray(self) -> list[Page]:
        return [page for page in self.pages.values() if page.is_stray]

    @property
    def waiting(self) -> int:
        return len(self.stray) + sum(paper.student is None for paper in self.papers.values())

    def page(self, id: str) -> Page:
        if id not in self.pages:
            raise MlexamError(f"No scanned page has the id '{id}'.")
        return self.pages[id]


class Scans:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: tuple[Stamp, Scanned] | None = None

    def current(self) -> Scanned:
        # Every scan, and every decision about a page, ends by writing this file.
        now = stamp(self._folder / SCANNED_FILE, Store(self._folder).folder)
        if self._known is None or self._known[0] != now:
            try:
                pages = {page.id: page for page in all_pages(self._folder)}
                self._known = now, Scanned(pages, {paper.paper: paper for paper in numbered_papers(self._folder)})
            except MlexamError as error:
                return Scanned(fault=str(error))
        return self._known[1]
