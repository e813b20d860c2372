"""All the pages scanned for one exam so far, and where each belongs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from mlexam.errors import MlexamError
from mlexam.frozen.model import FrozenExam, Paper, digest
from mlexam.frozen.store import REPLACED, ExamFolder
from mlexam.scan.store import Decisions, Finding, PageRecord, Store
from mlexam.sheets import SheetLayout
from mlexam.sheets.code import exam_tag, papers_by_tag


@dataclass(frozen=True)
class Page:
    """Page `number` of the file `source`. It is page `page_number` of the answer sheets of `paper`, if that is known.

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
class ScannedPages:
    """`by_tag` gives the paper for the code on a sheet."""

    folder: ExamFolder
    exam: FrozenExam
    layout: SheetLayout
    by_tag: dict[str, str]
    records: tuple[PageRecord, ...]
    decisions: Decisions
    template_files: tuple[Path, ...] = ()

    @classmethod
    def open(cls, folder: ExamFolder) -> Self:
        exam, store = folder.exam(), Store(folder.path)
        if exam.sheet is None:
            raise MlexamError(f"The exam in {folder} has no answer sheets. Type its answers in `mlexam review`.")
        by_tag = papers_by_tag(exam)
        decisions = store.decisions(exam_tag(exam.sheet, exam.id), by_tag)
        return cls(folder, exam, exam.sheet, by_tag, tuple(store.records()), decisions)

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
    def copies(self) -> dict[str, dict[int, list[str]]]:
        """By paper and page number, the pages that count: the one that a person chose, or all, the best first."""
        claims: dict[tuple[str, int], list[PageRecord]] = defaultdict(list)
        for record in self.records:
            if place := self._place(record):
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
            if decided:
                status, reason = "set aside", ""
            elif record.code and status != "foreign":
                status, reason = "foreign", "It is an answer sheet for other data than this exam has now."
            if status == "foreign" and (self.folder / REPLACED).is_dir():
                reason += f" If it was printed before --force, scan it into its folder in {self.folder / REPLACED}."
        elif self.copies[paper][number][0] != record.id:
            status, reason = "repeated", f"It is a further copy of page {number} of paper {paper}."
        elif decided:
            status, reason = "read", ""
        kept = picture if picture.exists() else None
        return Page(record.id, record.source, record.number, status, reason, kept, paper, number, decided)

    def _place(self, record: PageRecord) -> tuple[str, int] | None:
        if record.id in self.decisions.pages:
            return self.decisions.pages[record.id]
        code = record.code
        is_ours = code and record.finding != "foreign" and code.exam == self.decisions.exam
        return (self.by_tag[code.paper], code.page) if code and is_ours and code.paper in self.by_tag else None
