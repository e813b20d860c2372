"""The scanned pages and numbered papers, read again only when they change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.frozen.store import ExamFolder
from mlexam.review.session import Stamp, stamp
from mlexam.scan import SCANNED_FILE, Page, ScannedPaper
from mlexam.scan.grid import current_scripts, submissions
from mlexam.scan.scanned_pages import ScannedPages, ScriptPage
from mlexam.scan.store import Store


@dataclass(frozen=True)
class Scanned:
    """`pages` is by id and `papers` by number. A `fault` in `scans/` does not stop the review of answers.

    `missing` has the numbers of each paper's missing pages, and `names` everyone who may have sat a numbered paper.
    """

    pages: dict[str, Page] = field(default_factory=dict)
    papers: dict[str, ScannedPaper] = field(default_factory=dict)
    missing: dict[str, list[int]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    script_pages: Callable[[str], list[ScriptPage]] = lambda paper: []
    fault: str = ""

    @cached_property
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
                self._known = now, self._read() if now[1] else Scanned()
            except MlexamError as error:
                return Scanned(fault=str(error))
        return self._known[1]

    def _read(self) -> Scanned:
        scans = ScannedPages.open(ExamFolder.open(self._folder))
        scripts = current_scripts(scans)
        lacking = {
            paper: sorted({*scans.printed[paper].answer_pages} - scans.copies[paper].keys()) for paper in scripts
        }
        return Scanned(
            {page.id: page for page in scans.pages},
            {paper.paper: paper for paper in submissions(scans, scripts)},
            {paper: numbers for paper, numbers in lacking.items() if numbers},
            {id: scans.papers[id].name if id in scans.papers else "" for id in scans.class_list},
            scans.script_pages,
        )
