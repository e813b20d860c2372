"""Lay out the answer sheet that ends every paper of an exam."""

from collections.abc import Iterator
from typing import Any

from mlexam.core.accuracy import magnitude
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds import Kind, NumberSet, PointSet
from mlexam.generator.plan import Plan
from mlexam.generator.questions import PlannedQuestion
from mlexam.sheets import Field, SheetLayout, lay_out

SAMPLES = 6
LEAST_WHOLE_DIGITS = 2
# Fixed data has one key, so its size must not show. These many digits are enough for nearly any.
FIXED_WHOLE_DIGITS = 4


def answer_sheet(plan: Plan) -> SheetLayout | None:
    if not plan.file.settings.answer_sheet:
        return None
    fields = [field for question in plan.questions for field in _fields(question)]
    with plan.file.source.at("id_digits"):
        return lay_out(fields, plan.front.paper, plan.file.settings.id_digits)


def _fields(question: PlannedQuestion) -> Iterator[Field]:
    """Sized from sample draws that ignore the seed, with a digit to spare, so that the cells tell nobody's key."""
    samples = [question.dealer.deal("sheet", number) for number in range(SAMPLES)]
    for part in question.frozen.parts:
        precision = part.accuracy.precision
        widest = max(_whole_digits(problem.key(problem.nodes[part.id])) for problem in samples)
        if dimension := _dimension(part.kind):
            # Members are picked from the data. Sized by the keys alone, narrow cells would betray an empty set.
            widest = max(widest, *(_whole_digits(value) for problem in samples for _, value in problem.given))
        least = FIXED_WHOLE_DIGITS if question.dealer.fixed else LEAST_WHOLE_DIGITS
        yield Field(part.label, part.kind.box(), precision, max(least, widest + 1), dimension)


def _dimension(kind: Kind) -> int | None:
    if isinstance(kind, PointSet):
        return kind.dimension
    return 1 if isinstance(kind, NumberSet) else None


def _whole_digits(value: Any) -> int:
    if isinstance(value, tuple):
        return max(map(_whole_digits, value), default=0)
    return magnitude(approximate(value)) + 1 if is_number(value) and value is not UNDEFINED else 0
