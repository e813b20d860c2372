"""Who gets which paper, and in what order the papers are printed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mlexam.errors import MlexamError, suggestion
from mlexam.files.identity import Directory
from mlexam.files.roster import MAX_STUDENTS, Student
from mlexam.frozen.model import FrozenExam, Paper


@dataclass(frozen=True)
class Cohort:
    """The `students` of a roster, or `count` numbered papers. `order_by` names roster columns, `large_print` ids."""

    students: Sequence[Student] = ()
    count: int = 0
    spares: int = 0
    versions: int | None = None
    order_by: Sequence[str] = ()
    large_print: Sequence[str] = ()

    def papers(self, earlier: Sequence[Paper] = (), deal_anew: bool = False) -> list[Paper]:
        """In print order. Versions stay with the `earlier` papers, unless more of them are to be dealt anew."""
        if max(self.count, len(self.students)) + self.spares > MAX_STUDENTS:
            raise MlexamError(f"an exam has at most {MAX_STUDENTS:,} papers. Split the class.")
        made = {paper.id: paper for paper in earlier}
        papers = [_continued(paper, made.get(paper.id, paper)) for paper in self._plain_papers()]
        if twice := [id for id, count in Counter(paper.id.casefold() for paper in papers).items() if count > 1]:
            raise MlexamError(f"the roster has the id '{twice[0]}', which a spare paper needs. Change it there.")
        large = {self._id_of(name, papers) for name in self.large_print}
        more_versions = (self.versions or 0) > len({paper.variant for paper in earlier})
        variants = self._variants(papers, {} if deal_anew and more_versions else made)
        return [
            paper.model_copy(update={"variant": variants[paper.id], "large_print": paper.id in large})
            for paper in papers
        ]

    def with_corrected_ids(
        self, exam: FrozenExam, rename: Mapping[str, str], force: bool, notices: list[str]
    ) -> FrozenExam:
        """`exam` with each paper under the id that its student has now. The data stays the same."""
        listed = {student.id for student in self.students}
        named = _checked(rename, exam, listed)
        corrected = {old: new for old, new in self._corrections(exam, force).items() if new not in named.values()}
        corrected |= named
        if not force and (taken := [paper.id for paper in exam.papers if paper.id in corrected.values()]):
            raise MlexamError(f"--rename: {taken[0]} has a paper already. If it was not sat, add --force to drop it.")
        papers = []
        for paper in (paper for paper in exam.papers if paper.id not in corrected.values()):
            if new := corrected.get(paper.id):
                notices.append(f"{paper.id} is now {new}, and keeps the same paper. Answers under either id count.")
                former = tuple(dict.fromkeys((*paper.former_ids, paper.id)))
                paper = paper.model_copy(update={"id": new, "former_ids": former})
            if reused := listed.intersection(paper.former_ids) - {paper.id}:
                raise MlexamError(
                    f"the roster has the id '{reused.pop()}', which was corrected to '{paper.id}'. Remove one of them."
                )
            papers.append(paper)
        return exam.model_copy(update={"papers": tuple(papers)})

    def _corrections(self, exam: FrozenExam, force: bool) -> dict[str, str]:
        """A new id stands for one that has gone if they differ in zeros or case or, with --force, share the name."""
        listed, made = {student.id for student in self.students}, {paper.id for paper in exam.papers}
        new = [student for student in self.students if student.id not in made]
        directory = Directory({student.id: [student.name] * force for student in new})
        found = {
            paper.id: next(filter(None, (directory.find(name).student for name in names if name)), None)
            for paper in exam.papers
            if paper.id not in listed and not paper.numbered
            for names in [(paper.id, *paper.former_ids, paper.name * force)]
        }
        claims = Counter(found.values())
        return {old: new for old, new in found.items() if new and claims[new] == 1}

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
            return {paper.id: (*paper.former_ids, paper.id)[0] for paper in papers}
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


def _continued(paper: Paper, old: Paper) -> Paper:
    aliases = tuple(dict.fromkeys((*paper.aliases, *old.former_ids)))
    return paper.model_copy(
        update={"aliases": aliases, **old.model_dump(include={"former_ids", "coded_by_id", "sheet"})}
    )


def _checked(rename: Mapping[str, str], exam: FrozenExam, listed: set[str]) -> dict[str, str]:
    """Without the corrections that an earlier run has made."""
    own = {paper.id: paper for paper in exam.papers if not paper.numbered}
    wanted = {old: new for old, new in rename.items() if not (new in own and old in own[new].former_ids)}
    for old, new in wanted.items():
        if old not in own:
            raise MlexamError(f"--rename: no student's paper has the id '{old}'. {suggestion(old, own)}")
        if old in listed or new not in listed:
            raise MlexamError(f"--rename: the roster must have '{new}' and not '{old}'. Correct it there too.")
        if list(wanted.values()).count(new) > 1:
            raise MlexamError(f"--rename: two papers cannot both get the id '{new}'.")
    return wanted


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
