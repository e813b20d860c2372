"""Typeset and write the files of single papers. This is the work that is spread over processes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.model import FrozenExam, Instance, Paper, fingerprint
from mlexam.frozen.sheet import SheetLayout
from mlexam.frozen.store import PAPERS, SOLUTIONS, ExamFolder
from mlexam.generator.answer_files import text_form
from mlexam.generator.plan import EXAM_WORDS, Plan
from mlexam.parallel import in_parallel_with
from mlexam.render import (
    Candidate,
    Cover,
    Document,
    Engine,
    Logo,
    PaperQuestion,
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
from mlexam.sheets import Printout, guide
from mlexam.sheets.code import paper_tag

Printed = TypeVar("Printed")


PICTURES = "pictures"
# Small, so that all processes finish at about the same time.
BATCH_SIZE = 2
# Starting a process costs about as much as this many papers.
PAPERS_PER_JOB = 12
MAX_VERSIONS_HELD = 100

Variant = tuple[Instance, ...]


class MadePaper(NamedTuple):
    """`layout` is that of the files that were written, and `notice` is any warning."""

    paper: Paper
    variant: Variant
    layout: SheetLayout | None
    notice: str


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

    def typeset(self, document: Document) -> bytes:
        return to_pdf(document) if self.engine == "typst" else next(latex_pdfs([document]))


def file_names(paper: Paper, pdf: bool = True, solutions: bool = True) -> list[str]:
    """LaTeX source waits for the solutions too, unless it is all there is to print from."""
    name = safe_file_name(paper.id)
    kinds, endings = [PAPERS] + [SOLUTIONS] * solutions, ["tex"] * (solutions or not pdf) + ["pdf"] * pdf
    return [f"{PAPERS}/{name}.txt", *(f"{kind}/{name}.{ending}" for kind in kinds for ending in endings)]


def make_papers(
    plan: Plan, exam: FrozenExam, papers: Sequence[Paper], printing: Printing, jobs: int
) -> Iterator[MadePaper]:
    """Write the files of each paper. `exam` has the id, and any sheet of format 1."""
    for kind in (PAPERS, SOLUTIONS):
        (printing.stage / kind).mkdir()
    jobs, start = min(jobs, len(papers) // PAPERS_PER_JOB), partial(_Worker.start, plan.again, exam, printing)
    return in_parallel_with(_Worker(plan, exam, printing), start, _make_paper, papers, jobs, BATCH_SIZE)


class _Worker:
    """What one process keeps between papers: the exam, and the versions that papers share."""

    def __init__(self, plan: Plan, exam: FrozenExam, printing: Printing) -> None:
        self.plan, self.exam, self.printing = plan, exam, printing
        self.shared = lru_cache(MAX_VERSIONS_HELD)(self.worked_out)

    @classmethod
    def start(cls, plan: Callable[[], Plan], exam: FrozenExam, printing: Printing) -> Self:
        return cls(plan(), exam, printing)

    def worked_out(self, variant: str) -> tuple[list[SolvedQuestion], Variant]:
        worked = [
            question.worked_out(self.plan.seed, variant, on_paper=True, solution=self.printing.solutions)
            for question in self.plan.questions
        ]
        return [solved for _, solved, _ in worked], tuple(instance for _, _, instance in worked)


def _make_paper(worker: _Worker, paper: Paper) -> MadePaper:
    exam, printing = worker.exam, worker.printing
    solved, variant = (worker.worked_out if paper.variant == paper.id else worker.shared)(paper.variant)
    code = fingerprint(exam.seed, exam.questions, variant)
    candidate, notice = _candidate(paper, exam.front.names, printing.engine)
    plan, front, asked = worker.plan, exam.front, [each.question for each in solved]
    cover, style = _cover(exam, plan.logo), Style(front.paper, paper.large_print, front.language, front.layout)
    documents, layout = {}, None
    lacking = [printing.stage / name for name in printing.lacks(paper)]
    kinds = {path.parent.name for path in lacking if path.suffix != ".txt"}
    if PAPERS in kinds:
        documents[PAPERS], layout = _paper(exam, plan, paper_tag(paper.id, code), cover, candidate, asked, style)
    if SOLUTIONS in kinds:
        documents[SOLUTIONS] = solution_document(cover, candidate, _in_sections(exam, solved), style)
    for path in lacking:
        if path.suffix == ".txt":
            path.write_bytes(text_form(front, paper, code, asked).encode())
        elif path.suffix == ".tex":
            path.write_bytes(to_latex(documents[path.parent.name]).encode())
            _keep_pictures(documents[path.parent.name], printing.stage / PICTURES)
        else:
            path.write_bytes(printing.typeset(documents[path.parent.name]))
    return MadePaper(paper, variant, layout, notice)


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


def _cover(exam: FrozenExam, logo: Logo | None) -> Cover:
    front = exam.front
    facts = front.title, front.institution, front.course, front.date, front.duration
    return Cover(*facts, front.instructions, logo, exam.max_points)


def _paper(
    exam: FrozenExam,
    plan: Plan,
    tag: str,
    cover: Cover,
    candidate: Candidate,
    asked: Sequence[PaperQuestion],
    style: Style,
) -> tuple[Document, SheetLayout | None]:
    how_to, extra = guide(style.language) if style.layout == "write-on" else (), plan.extra_pages
    document = paper_document(cover, candidate, _in_sections(exam, asked), style, how_to, extra.cover, extra.appendix)
    if style.layout == "compact":
        return document, None
    id_digits = plan.file.settings.id_digits * candidate.numbered
    printout = Printout(document, exam.id, tag, style.language, id_digits)
    if style.layout == "write-on":
        return printout.write_on(plan.fields)
    whose = " · ".join(filter(None, (candidate.id, candidate.name)))
    kept = exam.sheet
    is_drawn_on = any(part.canvas for question in asked for part in question.parts)
    if kept and not (style.large_print or is_drawn_on) and id_digits in (0, kept.id_digits):
        return printout.with_first_edition(kept, whose), kept
    return printout.with_answer_sheets(plan.fields, whose)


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
