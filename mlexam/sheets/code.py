"""What the QR code on a page says. Digests keep it small and of one size, whatever the ids are."""

import re
from dataclasses import dataclass
from typing import Self

from mlexam.frozen.model import FrozenExam, digest
from mlexam.frozen.sheet import SheetLayout

NO_PAPER = "A" * 10
"""The paper's tag on a page for extra working, which anybody may use."""


def exam_tag(layout: SheetLayout, exam_id: str) -> str:
    """Covers the layout too, so that a sheet is never read with cells other than those printed on it."""
    return digest(f"{layout.fingerprint} {exam_id}", 8)


def paper_tag(paper_id: str, fingerprint: str) -> str:
    """Format 1 printed tags with no fingerprint."""
    return digest(paper_id + fingerprint, 10)


def layouts_by_tag(exam: FrozenExam) -> dict[str, SheetLayout]:
    return {exam_tag(layout, exam.id): layout for layout in exam.layouts}


def papers_by_tag(exam: FrozenExam) -> dict[str, str]:
    """The id of the paper for each tag that may be printed on a sheet with that paper's data."""
    fingerprints = exam.fingerprints
    return {
        paper_tag(id, fingerprint): paper.id
        for paper in exam.papers
        for id in (*paper.former_ids, paper.id)
        for fingerprint in [fingerprints[paper.id], *[""] * paper.coded_by_id]
    }


@dataclass(frozen=True, slots=True)
class PageCode:
    exam: str
    paper: str
    page: int

    @property
    def text(self) -> str:
        return f"MLX:{self.exam}:{self.paper}:{self.page}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None for a QR code that is not from an answer sheet."""
        found = re.fullmatch(r"MLX:([A-Z2-7]{8}):([A-Z2-7]{10}):([0-9]{1,4})", text)
        return cls(found[1], found[2], int(found[3])) if found else None
