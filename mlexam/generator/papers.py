"""Typeset and write the files of one paper. This is the work that is spread over processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from mlexam.files.storage import safe_file_name
from mlexam.frozen.model import Paper
from mlexam.generator.answer_files import text_form
from mlexam.generator.plan import EXAM_WORDS, Plan
from mlexam.generator.variants import Variant, Variants
from mlexam.render import (
    Candidate,
    Cover,
    Document,
    Engine,
    FullPage,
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
from mlexam.sheets import SheetLayout, draw_sheets

Item = TypeVar("Item")


@dataclass(frozen=True)
class Printing:
    """How the papers of one run are typeset, and the `folder` that they are written under."""

    exam_id: str
    sheet: SheetLayout | None
    engine: Engine
    pdf: bool
    folder: Path


@dataclass(frozen=True)
class Made:
    paper: Paper
    variant: Variant
    notice: str


def file_names(paper: Paper, pdf: bool) -> list[str]:
    name = safe_file_name(paper.id)
    endings = ("tex", "pdf") if pdf else ("tex",)
    return [
        f"papers/{name}.txt",
        *(f"{kind}/{name}.{ending}" for kind in ("papers", "solutions") for ending in endings),
    ]


def make_paper(printing: Printing, variants: Variants, task: tuple[Paper, Variant | None]) -> Made:
    """A variant that comes with the paper is used as it is, not drawn again."""
    paper, plan = task[0], variants.plan
    variant, solved = variants.worded(*task)
    candidate, notice = _candidate(paper, plan.front.names, printing.engine)
    name = safe_file_name(paper.id)
    form = text_form(plan, paper, [each.question for each in solved])
    (printing.folder / "papers" / f"{name}.txt").write_bytes(form.encode())
    documents = _documents(plan, printing, paper, candidate, solved)
    for kind, document in zip(("papers", "solutions"), documents, strict=True):
        (printing.folder / kind / f"{name}.tex").write_bytes(to_latex(document).encode())
        if printing.pdf:
            pdf = to_pdf(document) if printing.engine == "typst" else next(latex_pdfs([document]))
            (printing.folder / kind / f"{name}.pdf").write_bytes(pdf)
    return Made(paper, variant, notice)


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
    plan: Plan, printing: Printing, paper: Paper, candidate: Candidate, solved: Sequence[SolvedQuestion]
) -> tuple[Document, Document]:
    front, sheet = plan.front, printing.sheet
    cover = Cover(
        front.title,
        front.institution,
        front.course,
        front.date,
        front.duration,
        front.instructions,
        plan.logo,
        plan.max_points,
    )
    heading = front.title, " · ".join(filter(None, (candidate.id, candidate.name)))
    pages = draw_sheets(sheet, printing.exam_id, paper.id, heading, paper.numbered, front.language) if sheet else []
    questions = _in_sections(plan, [each.question for each in solved])
    style = Style(front.paper, paper.large_print, front.language)
    return (
        paper_document(cover, candidate, questions, style, [FullPage(page) for page in pages]),
        solution_document(cover, candidate, _in_sections(plan, solved), style),
    )


def _in_sections(plan: Plan, questions: Sequence[Item]) -> list[Item | Section]:
    declared = {section.title: section for section in plan.file.settings.section}
    items: list[Item | Section] = []
    for title, pairs in groupby(zip(plan.questions, questions, strict=True), key=lambda pair: pair[0].frozen.section):
        members = [question for _, question in pairs]
        if title is not None:
            section = declared.get(title)
            notes = [section.note] if section else []
            if section and section.choose:
                notes.append(plan.front.language.say(EXAM_WORDS, "choose", count=section.choose, offered=len(members)))
            items.append(Section(title, " ".join(filter(None, notes))))
        items += members
    return items
