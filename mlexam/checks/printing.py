"""Checks that a question and its solution print, and that the printed arithmetic adds up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from mlexam.checks.trial import Failed, NothingToTest, Trial
from mlexam.core.accuracy import unit
from mlexam.core.document import Blocks, Equation, Math, Paragraph
from mlexam.core.parts import Demands
from mlexam.core.steps import CLOSING_PARTS
from mlexam.core.typed import TypedNumber, read_number
from mlexam.core.wording.hints import hints
from mlexam.core.wording.solution import worked_solution
from mlexam.errors import IllPosed, Unreadable
from mlexam.render import Candidate, Cover, blocks_html, paper_document, solution_document, to_latex, to_pdf
from mlexam.render.problems import Presentation
from mlexam.render.text import line_text

TYPESET = 2
# Half a unit in the last printed place, and a little for the guard digits of the inputs.
ROUNDING = Fraction(55, 100)


def renders(trial: Trial) -> str:
    """With the closing parts too, on the draws that can have them."""
    for number, problem in enumerate(trial.problems):
        parts = {part.id: part for part in trial.parts}
        with suppress(IllPosed):
            closing = Demands(tuple(parts), also=CLOSING_PARTS).parts(problem)
            parts |= {part.id: part for part in closing if part.id not in parts}
        solved = Presentation(1, tuple(parts.values())).solved(problem)
        blocks_html([*solved.question.statement, *(block for step in solved.steps for block in step.blocks)])
        if number < TYPESET:
            cover, candidate = Cover("Check"), Candidate("1")
            blocks_html([block for id in parts for hint in hints(problem, id).values() for block in hint])
            for document in (
                paper_document(cover, candidate, [solved.question]),
                solution_document(cover, candidate, [solved]),
            ):
                to_latex(document)
                to_pdf(document)
    return ""


def arithmetic_adds_up(trial: Trial) -> str:
    sums = 0
    for problem in trial.problems:
        for step in worked_solution(problem, trial.parts):
            for formula in _formulas(step.blocks):
                for left, relation, right in _numeric_links(formula):
                    sums += 1
                    if abs(left.value - right.value) > _allowance(relation, right):
                        shown = f"{float(left.value):.10g} is printed as {float(right.value):.10g}"
                        raise Failed(f"in '{step.part or line_text(step.title)}', {shown}: {formula}")
    if not sums:
        raise NothingToTest("the solution prints no sum in numbers")
    return f"{sums / len(trial.problems):.0f} printed sums redone for each draw"


def _allowance(relation: str, right: TypedNumber) -> Fraction:
    if relation == "=":
        return abs(right.value) / 10**20 + Fraction(1, 10**25)
    return abs(right.value) / 500 if right.places is None else ROUNDING * unit(right.places)


def _formulas(blocks: Blocks) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Equation):
            yield block.latex
        elif isinstance(block, Paragraph):
            yield from (inline.latex for inline in block.line if isinstance(inline, Math))


def _numeric_links(formula: str) -> Iterator[tuple[TypedNumber, str, TypedNumber]]:
    """Each two neighbouring sides of a chain of equations that hold only numbers."""
    pieces = re.split(r" (=|\\approx) ", formula)
    for (left, right), relation in zip(pairwise(map(_read, pieces[::2])), pieces[1::2], strict=True):
        if left and right:
            yield left, relation, right


def _read(side: str) -> TypedNumber | None:
    # The reader would take `e` for the constant, or pass over a label or a unit.
    if re.search(r"[A-Za-z=]", re.sub(r"\\(?!text|math)[a-z]+|e\^", "", side)):
        return None
    try:
        return read_number(side if re.fullmatch(r"-?[\d.]+( \\times 10\S+)?", side) else f"({side})", ".")
    except Unreadable:
        return None
