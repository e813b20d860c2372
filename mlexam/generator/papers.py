"""Typeset and write the files of single papers. This is the work that is spread over processes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Self, TypeVar

from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.model import FrozenExam, Instance, Paper, fingerprint
from mlexam.frozen.store import PAPERS, SOLUTIONS, ExamFolder
from mlexam.generator.answer_files import text_form
from mlexam.generator.answer_sheet import with_canvases
from mlexam.generator.plan import EXAM_WORDS, Plan
from mlexam.parallel import in_parallel_with
from mlexam.render import (
    Candidate,
    Cover,
    Document,
    Engine,
    Logo,
    Section,
    SolvedQuestion,
    Style,
    latex_pdfs,
    paper_document,
    printable,
    solution_document,
    to_latex,
    to_pdf,
)
from mlexam.render.page import pictures_in
from mlexam.sheets import draw_sheets
from mlexam.sheets.code import paper_tag

Printed = TypeVar("Printed")


PICTURES = "pictures"
BATCH_SIZE = 4
# Starting a process costs about as much as this many papers.
PAPERS_PER_JOB = 12
MAX_VERSIONS_HELD = 100

Variant = tuple[Instance, ...]


@dataclass(frozen=True)
class Printing:
    """How one run typesets, and where. The files that the `staying` papers have in `folder` are not made again."""

    folder: ExamFolder
    stage: Path
    staying: set[str]
    engine: Engine
    pdf: bool
    solutions: bool

    def lacks(self, paper: Paper) -> list[str]:
        names = file_names(paper, self.pdf, self.solutions)
        return [name for name in names if paper.id not in self.staying or not (self.folder / name).is_file()]


def file_names(paper: Paper, pdf: bool = True, solutions: bool = True) -> list[str]:
    """LaTeX source waits for the solutions too, unless it is all there is to print from."""
    name = safe_file_name(paper.id)
    kinds, endings = [PAPERS] + [SOLUTIONS] * solutions, ["tex"] * (solutions or not pdf) + ["pdf"] * pdf
    return [f"{PAPERS}/{name}.txt", *(f"{kind}/{name}.{ending}" for kind in kinds for ending in endings)]


def make_papers(
    plan: Plan, exam: FrozenExam, papers: Sequence[Paper], printing: Printing, jobs: int
) -> Iterator[tuple[Paper, Variant, str]]:
    """Write the files of each paper, and give it with its data and any warning. `exam` has the id and the sheet."""
    for kind in (PAPERS, SOLUTIONS):
        (printing.stage / kind).mkdir()
    work, jobs = partial(_make_paper, printing, exam), min(jobs, len(papers) // PAPERS_PER_JOB)
    start = partial(_Worker.start, plan.again, printing.solutions)
    return in_parallel_with(_Worker(plan, printing.solutions), start, work, papers, jobs, BATCH_SIZE)


class _Worker:
    """What one process keeps between papers: the plan, and the versions that papers share."""

    def __init__(self, plan: Plan, solutions: bool) -> None:
        self.plan, self.solutions = plan, solutions
        self.shared = lru_cache(MAX_VERSIONS_HELD)(self.worked_out)

    @classmethod
    def start(cls, plan: Callable[[], Plan], solutions: bool) -> Self:
        return cls(plan(), solutions)

    def worked_out(self, variant: str) -> tuple[list[SolvedQuestion], Variant]:
        worked = [
            question.worked_out(self.plan.seed, variant, on_paper=True, solution=self.solutions)
            for question in self.plan.questions
        ]
        return [solved for _, solved, _ in worked], tuple(instance for _, _, instance in worked)


def _make_paper(printing: Printing, exam: FrozenExam, worker: _Worker, paper: Paper) -> tuple[Paper, Variant, str]:
    solved, variant = (worker.worked_out if paper.variant == paper.id else worker.shared)(paper.variant)
    code = fingerprint(exam.seed, exam.questions, variant)
    candidate, notice = _candidate(paper, exam.front.names, printing.engine)
    documents = _documents(exam, worker.plan, paper, code, candidate, solved)
    for name in printing.lacks(paper):
        path = printing.stage / name
        document = documents[path.parent.name == SOLUTIONS]
        if path.suffix == ".txt":
            path.write_bytes(text_form(exam.front, paper, code, [each.question for each in solved]).encode())
        elif path.suffix == ".tex":
            path.write_bytes(to_latex(document).encode())
            _keep_pictures(document, printing.stage / PICTURES)
        else:
            path.write_bytes(to_pdf(document) if printing.engine == "typst" else next(latex_pdfs([document])))
    return paper, variant, notice


def _keep_pictures(document: Document, folder: Path) -> None:
    """LaTeX source looks for them there."""
    for picture in pictures_in(document.blocks):
        if not isinstance(picture, Logo) and not (folder / picture.filename).exists():
            folder.mkdir(exist_ok=True)
            write_atomically(folder / picture.filename, picture.data)


def _candidate(paper: Paper, names: bool, engine: Engine) -> tuple[Candidate, str]:
    """Who is named on the paper, and a warning if some of that cannot be printed."""
    name = paper.name if names else ""
    details = tuple(detail for detail in paper.details if printable(" ".join(detail), engine))
    shown_id = (
        paper.id
        if printable(paper.id, engine)
        else safe_file_name(paper.id).encode("ascii", "backslashreplace").decode()
    )
    shown = Candidate(shown_id, name if printable(name, engine) else "", details, paper.numbered)
    if (shown.id, shown.name, shown.details) == (paper.id, name, paper.details):
        return shown, ""
    remedy = "Install a font that has its letters" if engine == "typst" else "The typst engine prints more scripts"
    return shown, f"paper {paper.id} shows only what can be printed of '{name or paper.id}', and its id. {remedy}."


def _documents(
    exam: FrozenExam, plan: Plan, paper: Paper, code: str, candidate: Candidate, solved: Sequence[SolvedQuestion]
) -> tuple[Document, Document]:
    front, sheet, extra = exam.front, exam.sheet, plan.extra_pages
    cover = Cover(
        front.title,
        front.institution,
        front.course,
        front.date,
        front.duration,
        front.instructions,
        plan.logo,
        exam.max_points,
    )
    heading = front.title, " · ".join(filter(None, (candidate.id, candidate.name)))
    tag = paper_tag(paper.id, code)
    pages = draw_sheets(sheet, exam.id, tag, heading, paper.numbered, front.language) if sheet else []
    questions = _in_sections(exam, [each.question for each in solved])
    sheets = list(with_canvases(pages, sheet, solved)) if sheet else []
    style = Style(front.paper, paper.large_print, front.language)
    return (
        paper_document(cover, candidate, questions, style, sheets, extra.cover, extra.appendix),
        solution_document(cover, candidate, _in_sections(exam, solved) if solved[0].answers else (), style),
    )


def _in_sections(exam: FrozenExam, questions: Sequence[Printed]) -> list[Printed | Section]:
    declared = {section.title: section for section in exam.sections}
    items: list[Printed | Section] = []
    for title, pairs in groupby(zip(exam.questions, questions, strict=True), key=lambda pair: pair[0].section):
        members = [question for _, question in pairs]
        if title is not None:
            section = declared.get(title)
            notes = [section.note] if section else []
            if section and section.choose:
                notes.append(exam.front.language.say(EXAM_WORDS, "choose", count=section.choose, offered=len(members)))
            items.append(Section(title, " ".join(filter(None, notes))))
        items += members
    return items
