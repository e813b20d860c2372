"""What one run of the generator keeps, replaces and adds in an exam's folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.model import FrozenExam, Paper
from mlexam.frozen.store import GRID_FILE, KEY_FILE, PRINT_FILE, holds_answers, save_exam
from mlexam.generator.answer_files import empty_grid, key_csv
from mlexam.generator.papers import file_names
from mlexam.render import Logo, merge_pdfs


@dataclass(frozen=True)
class Output:
    """While `adding` to the `earlier` exam, the files of its papers stay as they are. Typed answers always stay."""

    path: Path
    earlier: FrozenExam | None
    adding: bool
    notices: list[str]

    @staticmethod
    def foreign_files(path: Path) -> list[str]:
        return [name for name in (KEY_FILE, GRID_FILE, PRINT_FILE, "papers", "solutions") if (path / name).exists()]

    def lacks(self, paper: Paper, pdf: bool) -> bool:
        return paper.id not in self._kept or not all((self.path / name).is_file() for name in file_names(paper, pdf))

    def outdated(self, papers: Sequence[Paper]) -> Iterator[str]:
        """The files that this run replaces or drops. With no record of an earlier exam, those named like its own."""
        if not self.adding:
            replaced = self.earlier.papers if self.earlier else papers
            names = (name for paper in replaced for name in file_names(paper, pdf=True))
            yield from (name for name in names if (self.path / name).exists())
            yield PRINT_FILE

    def complete(self, stage: Path, exam: FrozenExam, logo: Logo | None, pdf: bool) -> None:
        """Add the files of the whole class to those of single papers in `stage`."""
        for paper in exam.papers:
            for name in (name for name in file_names(paper, pdf) if (stage / name).exists()):
                if paper.id in self._kept and (self.path / name).is_file():
                    (stage / name).unlink()
        write_atomically(stage / KEY_FILE, key_csv(exam))
        if len(exam.papers) > len(self._kept) or not holds_answers(self.path / GRID_FILE):
            write_atomically(stage / GRID_FILE, empty_grid(exam))
        if logo:
            write_atomically(stage / "papers" / logo.filename, logo.data)
            write_atomically(stage / "solutions" / logo.filename, logo.data)
        if pdf:
            names = (f"papers/{safe_file_name(paper.id)}.pdf" for paper in exam.papers)
            merge_pdfs(((stage if (stage / name).exists() else self.path) / name for name in names), stage / PRINT_FILE)
        elif self.adding and len(exam.papers) > len(self._kept) and (self.path / PRINT_FILE).exists():
            self.notices.append(f"{PRINT_FILE} lacks the new papers. Run again without --no-pdf to add them.")
        save_exam(exam, stage)

    @cached_property
    def _kept(self) -> frozenset[str]:
        return frozenset(paper.id for paper in self.earlier.papers) if self.earlier and self.adding else frozenset()
