"""Lay out the answer sheet that ends every paper of an exam."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mlexam.core.accuracy import magnitude
from mlexam.core.drawing.marks import placed
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.figure import Figure
from mlexam.core.kinds.values import leaves
from mlexam.generator.plan import Plan
from mlexam.generator.questions import PlannedQuestion
from mlexam.render import FullPage, SolvedQuestion
from mlexam.sheets import Field, SheetLayout, lay_out
from mlexam.sheets.shaping import member_width

SAMPLES = 6
LEAST_WHOLE_DIGITS = 2
# Fixed data has one key, so its size must not show. These many digits are enough for nearly any.
FIXED_WHOLE_DIGITS = 4


def answer_sheet(plan: Plan) -> SheetLayout | None:
    """Papers that are added get the layout of those that were made."""
    if not plan.file.settings.answer_sheet:
        return None
    kept, settings = plan.made and plan.made.sheet, plan.file.settings
    if plan.made and kept and plan.made.front.paper == settings.paper and kept.id_digits == settings.id_digits:
        return kept
    fields = [field for question in plan.questions for field in _fields(question)]
    with plan.file.source.at("id_digits"):
        return lay_out(fields, plan.front.paper, plan.file.settings.id_digits)


def with_canvases(pages: Sequence[Figure], sheet: SheetLayout, solved: Sequence[SolvedQuestion]) -> Iterator[FullPage]:
    """One student's sheets, with the axes or the picture of each drawing in its box, where it will be scanned."""
    canvases = {part.label: part.canvas for each in solved for part in each.question.parts}
    for number, page in enumerate(pages, 1):
        shapes, pictures = list(page.shapes), []
        for slot in sheet.on_page(number):
            if canvas := canvases.get(slot.label):
                room = slot.box.grown(-1)
                scale = min(1, room.width / canvas.width, room.height / canvas.height)
                x, y = room.centre[0] - scale * canvas.width / 2, room.centre[1] - scale * canvas.height / 2
                if isinstance(canvas, Figure):
                    shapes += placed(canvas, x, y, scale)
                else:
                    pictures.append(((x, y), replace(canvas, width=scale * canvas.width, height=scale * canvas.height)))
        yield FullPage(replace(page, shapes=tuple(shapes)), tuple(pictures))


def _fields(question: PlannedQuestion) -> Iterator[Field]:
    """Sized from sample draws that ignore the seed, with a digit to spare, so that the cells tell nobody's key."""
    samples = [question.dealer.deal("sheet", number) for number in range(SAMPLES)]
    for part in question.frozen.parts:
        widget = part.kind.widget()
        widest = max(_whole_digits(problem.key(problem.nodes[part.id])) for problem in samples)
        if member_width(widget):
            # Members are picked from the data. Sized by the keys alone, narrow cells would betray an empty set.
            widest = max(widest, *(_whole_digits(value) for problem in samples for _, value in problem.given))
        least = FIXED_WHOLE_DIGITS if question.dealer.fixed else LEAST_WHOLE_DIGITS
        yield Field(part.label, widget, part.accuracy.precision, max(least, widest + 1))


def _whole_digits(value: Any) -> int:
    numbers = (leaf for leaf in leaves(value) if is_number(leaf) and leaf is not UNDEFINED)
    return max((magnitude(approximate(number)) + 1 for number in numbers), default=0)
