"""All the pages scanned for one exam so far, and where each belongs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from mlexam.errors import MlexamError
from mlexam.frozen.model import FrozenExam, Paper, digest
from mlexam.frozen.sheet import EXTRA_PAGE, SheetLayout, Slot
from mlexam.frozen.store import REPLACED, ExamFolder
from mlexam.scan.store import Decisions, Finding, PageReading, PageRecord, Store, load
from mlexam.scan.students import identify
from mlexam.sheets.code import exam_tag, layouts_by_tag, papers_by_tag


@dataclass(frozen=True)
class Page:
    """Page `number` of the file `source`. It is page `page_number` of `paper`, if that is known.

    `picture` is None for a page that could not be opened. `decided` says that a person placed it or set it aside.
    """

    id: str
    source: str
    number: int
    status: Finding | Literal["repeated", "set aside"]
    reason: str
    picture: Path | None
    paper: str | None = None
    page_number: int | None = None
    decided: bool = False

    @property
    def is_stray(self) -> bool:
        """Whether it may hold answers but counts for nobody: it is unidentified, unreadable, foreign or repeated."""
        return self.status not in ("read", "other", "set aside")


@dataclass(frozen=True)
class ScriptPage:
    """A scanned page of one paper, with the places of its answers. Extra working has the `number` EXTRA_PAGE."""

    picture: Path
    number: int
    width: float
    height: float
    slots: tuple[Slot, ...]


@dataclass(frozen=True)
class ScannedPages:
    """`layouts` and `by_tag` give the layout and the paper for the tags in a page's code."""

    folder: ExamFolder
    exam: FrozenExam
    layouts: dict[str, SheetLayout]
    by_tag: dict[str, str]
    records: tuple[PageRecord, ...]
    decisions: Decisions
    template_files: tuple[Path, ...] = ()

    @classmethod
    def open(cls, folder: ExamFolder) -> Self:
        exam, store = folder.exam(), Store(folder.path)
        if not exam.layouts:
            raise MlexamError(f"The papers in {folder} have no places to scan. Type the answers in `mlexam review`.")
        by_tag = papers_by_tag(exam)
        decisions = store.decisions(exam_tag(exam.sheet, exam.id) if exam.sheet else exam.id, by_tag)
        return cls(folder, exam, layouts_by_tag(exam), by_tag, tuple(store.records()), decisions)

    @property
    def store(self) -> Store:
        return Store(self.folder.path)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return self.exam.fingerprints

    @cached_property
    def papers(self) -> dict[str, Paper]:
        return {paper.id: paper for paper in self.exam.papers}

    @property
    def class_list(self) -> list[str]:
        """Everyone who may have sat a numbered paper."""
        own_papers = [paper.id for paper in self.exam.papers if not paper.numbered]
        return list(dict.fromkeys([*own_papers, *self.decisions.roster]))

    @cached_property
    def rules(self) -> str:
        """A digest of what, besides its pages, decides which of a paper's answers are doubtful."""
        marking = [question.model_dump_json(include={"parts", "credits"}) for question in self.exam.questions]
        return digest(f"{self.decisions.exam} {self.decisions.strict} {marking}", 24)

    @cached_property
    def printed(self) -> dict[str, SheetLayout]:
        """The layout of each paper. Its scanned pages know best: it may have been printed before it was made again."""
        layouts = {paper.id: layout for paper in self.exam.papers if (layout := self.exam.sheet_of(paper))}
        for record in reversed(self.records):
            found = self._coded(record)
            if found and self.decisions.pages.get(record.id, found[:2]) == found[:2]:
                layouts[found[0]] = found[2]
        return layouts

    @cached_property
    def extra_pages(self) -> dict[str, str]:
        """The paper of each page of extra working, as a person has decided or as the id written on it says."""
        papers = {page: at[0] for page, at in self.decisions.pages.items() if at and at[1] == EXTRA_PAGE}
        for record in filter(self._is_extra, self.records):
            assert record.code
            path = self.store.reading_file(record.id, EXTRA_PAGE, self.layouts[record.code.exam])
            if record.id not in self.decisions.pages and (written := load(path, PageReading).transcripts.get("")):
                papers |= identify({record.id: written}, list(self.papers), {})
        return papers

    def script_pages(self, paper: str) -> list[ScriptPage]:
        """In order, with extra working last."""
        numbered = [(pages[0], number) for number, pages in self.copies.get(paper, {}).items()]
        numbered += ((page, EXTRA_PAGE) for page, owner in self.extra_pages.items() if owner == paper)
        return [
            ScriptPage(self.store.picture(page), number, layout.width, layout.height, tuple(layout.on_page(number)))
            for page, number in numbered
            if (layout := self.printed.get(paper))
        ]

    @cached_property
    def copies(self) -> dict[str, dict[int, list[str]]]:
        """By paper and page number, the pages that count: the one that a person chose, or all, the best first."""
        claims: dict[tuple[str, int], list[PageRecord]] = defaultdict(list)
        for record in self.records:
            if (place := self._place(record)) and place[1] != EXTRA_PAGE:
                claims[place].append(record)
        copies: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for (paper, number), records in sorted(claims.items()):
            chosen = [record for record in records if record.id in self.decisions.pages]
            readable = [record for record in records if record.finding == "read"]
            copies[paper][number] = [record.id for record in chosen or readable or records[:1]]
        return dict(copies)

    @cached_property
    def pages(self) -> list[Page]:
        return list(map(self._page, self.records))

    def _page(self, record: PageRecord) -> Page:
        picture = self.store.picture(record.id)
        decided = record.id in self.decisions.pages
        paper, number = self._place(record) or (None, None)
        status: Finding | Literal["repeated", "set aside"] = record.finding
        reason = record.reason
        if paper is None or number is None:
            if self.decisions.pages.get(record.id):
                status, reason = "unidentified", "Its paper has other pages now. Assign it again."
            elif decided:
                status, reason = "set aside", ""
            elif self._is_extra(record):
                status, reason = "unidentified", f"It is extra working. Assign it to its paper as page {EXTRA_PAGE}."
            elif found := self._coded(record):
                status, reason = "foreign", f"Other pages of paper {found[0]} are from another printing of it."
            elif record.code and status != "foreign":
                status, reason = "foreign", "It is a page for other data than this exam has now."
            if status == "foreign" and (self.folder / REPLACED).is_dir():
                reason += f" If it was printed before --force, scan it into its folder in {self.folder / REPLACED}."
        elif number != EXTRA_PAGE and self.copies[paper][number][0] != record.id:
            status, reason = "repeated", f"It is a further copy of page {number} of paper {paper}."
        elif decided:
            status, reason = "read", ""
        kept = picture if picture.exists() else None
        return Page(record.id, record.source, record.number, status, reason, kept, paper, number, decided)

    def _place(self, record: PageRecord) -> tuple[str, int] | None:
        if record.id in self.decisions.pages:
            place = self.decisions.pages[record.id]
            return place if place and self._is_read_as(record.id, *place) else None
        if record.id in self.extra_pages:
            return self.extra_pages[record.id], EXTRA_PAGE
        found = self._coded(record)
        return found[:2] if found and found[2] is self.printed[found[0]] else None

    def _is_read_as(self, page: str, paper: str, number: int) -> bool:
        layout = self.printed.get(paper)
        return bool(layout and (number == EXTRA_PAGE or self.store.reading_file(page, number, layout).exists()))

    def _coded(self, record: PageRecord) -> tuple[str, int, SheetLayout] | None:
        """The paper, the page number and the layout that a page's code names, if this exam has them."""
        code = record.code
        if code and record.finding != "foreign" and code.exam in self.layouts and code.paper in self.by_tag:
            return self.by_tag[code.paper], code.page, self.layouts[code.exam]
        return None

    def _is_extra(self, record: PageRecord) -> bool:
        code = record.code
        return bool(code and record.finding != "foreign" and code.exam in self.layouts and code.page == EXTRA_PAGE)
