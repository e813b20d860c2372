"""Who gets which paper, and in what order the papers are printed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mlexam.errors import MlexamError, suggestion
from mlexam.files.roster import MAX_STUDENTS, Student
from mlexam.frozen.model import Paper


@dataclass(frozen=True)
class Cohort:
    """The `students` of a roster, or `count` numbered papers. `order_by` names roster columns, `large_print` ids."""

    students: Sequence[Student] = ()
    count: int = 0
    spares: int = 0
    versions: int | None = None
    order_by: Sequence[str] = ()
    large_print: Sequence[str] = ()

    def papers(self, earlier: Mapping[str, Paper]) -> list[Paper]:
        """In print order. With versions, a paper in `earlier` keeps its own, and the others take turns."""
        if max(self.count, len(self.students)) + self.spares > MAX_STUDENTS:
            raise MlexamError(f"an exam has at most {MAX_STUDENTS:,} papers. Split the class.")
        papers = list(self._plain_papers())
        if twice := [id for id, count in Counter(paper.id.casefold() for paper in papers).items() if count > 1]:
            raise MlexamError(f"the roster has the id '{twice[0]}', which a spare paper needs. Change it there.")
        large = {self._id_of(name, papers) for name in self.large_print}
        variants = self._variants(papers, earlier)
        return [
            paper.model_copy(update={"variant": variants[paper.id], "large_print": paper.id in large})
            for paper in papers
        ]

    def _plain_papers(self) -> Iterator[Paper]:
        columns = [self._column(name) for name in self.order_by]
        shown = [column for column in columns if not self._identifies(column)]
        for student in sorted(self.students, key=lambda s: [_naturally(_cell(s, column)) for column in columns]):
            details = tuple((column, student.columns[column]) for column in shown if student.columns.get(column))
            yield Paper(id=student.id, variant="", name=student.name, aliases=student.aliases, details=details)
        yield from (Paper(id=f"{number:03}", variant="", numbered=True) for number in range(1, self.count + 1))
        yield from (Paper(id=f"spare-{n}", variant="", numbered=True, spare=True) for n in range(1, self.spares + 1))

    def _identifies(self, column: str) -> bool:
        """Whether the column repeats ids or names, which the cover has already, or must not have."""
        cells = [(_words(_cell(student, column)), student) for student in self.students]
        return all(words <= _words(f"{student.id} {student.name}") for words, student in cells)

    def _column(self, name: str) -> str:
        if not self.students:
            raise MlexamError("--order-by needs a roster.")
        columns = {column.casefold(): column for column in ("id", "name", *self.students[0].columns)}
        if name.strip().casefold() not in columns:
            raise MlexamError(f"the roster has no column '{name}' to order by. {suggestion(name, columns.values())}")
        return columns[name.strip().casefold()]

    def _variants(self, papers: Sequence[Paper], earlier: Mapping[str, Paper]) -> dict[str, str]:
        if self.versions is None:
            return {paper.id: paper.id for paper in papers}
        names = [f"version {number}" for number in range(1, min(self.versions, len(papers)) + 1)]
        kept = {id: paper.variant for id, paper in earlier.items() if paper.variant in names}
        newcomers = [paper.id for paper in papers if paper.id not in kept]
        return kept | {id: names[turn % len(names)] for turn, id in enumerate(newcomers, len(kept))}

    @staticmethod
    def _id_of(name: str, papers: Sequence[Paper]) -> str:
        found = [paper.id for paper in papers if paper.id == name] or [p.id for p in papers if name in p.aliases]
        if len(found) != 1:
            raise MlexamError(
                f"--large-print: no one paper is for '{name}'. {suggestion(name, (p.id for p in papers))}"
            )
        return found[0]


def _cell(student: Student, column: str) -> str:
    return {"id": student.id, "name": student.name, **student.columns}.get(column, "")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _naturally(text: str) -> list[tuple[int, str]]:
    """Seat 2 comes before seat 10."""
    return [
        (len(piece.lstrip("0")), piece.lstrip("0")) if piece.isdigit() else (0, piece)
        for piece in re.split(r"(\d+)", text.casefold())
    ]
