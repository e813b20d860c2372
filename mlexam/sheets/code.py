"""What the QR code on an answer sheet says. Digests keep it small and of one size, whatever the ids are."""

import re
from dataclasses import dataclass
from typing import Self

from mlexam.frozen.model import digest
from mlexam.frozen.sheet import SheetLayout


def exam_tag(layout: SheetLayout, exam_id: str) -> str:
    """Covers the layout too, so that a sheet is never read with cells other than those printed on it."""
    return digest(f"{layout.fingerprint} {exam_id}", 8)


def paper_tag(paper_id: str) -> str:
    return digest(paper_id, 10)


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
