"""All the pages scanned for one exam so far, and where each belongs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from mlexam.errors import MlexamError
from mlexam.frozen.model import FrozenExam, Paper, digest
from mlexam.frozen.store import load_exam
from mlexam.scan.store import Decisions, Finding, Record, Store
from mlexam.sheets import SheetLayout
from mlexam.sheets.code import exam_tag, paper_tag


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
    exam: FrozenExam
    layout: SheetLayout
    store: Store
    records: tuple[Record, ...]
    decisions: Decisions
    template_files: tuple[Path, ...] = ()

    @classmethod
    def open(cls, directory: Path | str, exam: FrozenExam | None = None) -> Self:
        exam, store = exam or load_exam(directory), Store(Path(directory))
        if exam.sheet is None:
            raise MlexamError(f"The exam in {directory} has no answer sheets. Type its answers in `mlexam review`.")
        return cls(exam, exam.sheet, store, tuple(store.records()), store.decisions(exam_tag(exam.sheet, exam.id)))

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
        claims: dict[tuple[str, int], list[Record]] = defaultdict(list)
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

    def _page(self, record: Record) -> Page:
        picture = self.store.picture(record.id)
        decided = record.id in self.decisions.pages
        paper, number = self._place(record) or (None, None)
        status: Finding | Literal["repeated", "set aside"] = record.finding
        reason = record.reason
        if paper is None or number is None:
            if decided:
                status, reason = "set aside", ""
            elif record.code and status != "foreign":
                status, reason = "foreign", "It is an answer sheet for a paper that this exam does not have."
        elif self.copies[paper][number][0] != record.id:
            status, reason = "repeated", f"It is a further copy of page {number} of paper {paper}."
        elif decided:
            status, reason = "read", ""
        kept = picture if picture.exists() else None
        return Page(record.id, record.source, record.number, status, reason, kept, paper, number, decided)

    def _place(self, record: Record) -> tuple[str, int] | None:
        if record.id in self.decisions.pages:
            place = self.decisions.pages[record.id]
            return place if place and place[0] in self.papers else None
        code = record.code
        is_ours = code and record.finding != "foreign" and code.exam == self.decisions.exam
        return (self._by_tag[code.paper], code.page) if code and is_ours and code.paper in self._by_tag else None

    @cached_property
    def _by_tag(self) -> dict[str, str]:
        return {paper_tag(paper): paper for paper in self.papers}
