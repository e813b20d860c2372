"""How much room the answers to a question need."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from mlexam.core.accuracy import magnitude
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds.values import leaves
from mlexam.generator.questions import PlannedQuestion
from mlexam.sheets import Field
from mlexam.sheets.shaping import member_width

SAMPLES = 6
LEAST_WHOLE_DIGITS = 2
# Fixed data has one key, so its size must not show. These many digits are enough for nearly any.
FIXED_WHOLE_DIGITS = 4
# Millimetres of working: about a line of handwriting in a minute and a half.
WORK_PER_MINUTE = 6


def answer_fields(question: PlannedQuestion) -> Iterator[Field]:
    """Sized from sample draws that ignore the seed, with a cell to spare, so that the cells tell nobody's key."""
    fixed = question.dealer.fixed
    samples = [question.dealer.deal("sheet", number) for number in range(SAMPLES)]
    # A folder of format 1 has no minutes.
    for part, minutes in zip_longest(question.frozen.parts, question.frozen.minutes):
        widget, precision = part.kind.widget(), part.accuracy.precision
        numbers = _numbers([problem.key(problem.nodes[part.id]) for problem in samples])
        if member_width(widget):
            # Members are picked from the data. Sized by the keys alone, narrow cells would betray an empty set.
            numbers += _numbers(
                [getattr(each.given, name) for each in samples for name in type(each.given).model_fields]
            )
        widest = max((magnitude(number) + 1 for number in numbers), default=0)
        whole_digits = max(FIXED_WHOLE_DIGITS if fixed else LEAST_WHOLE_DIGITS, widest + 1)
        # A member is written as the data print it, which is never as an endless decimal.
        printed = (f"{float(number):.12g}" for number in numbers if 10**6 % number.denominator == 0)
        longest = max(map(len, printed), default=whole_digits + precision.digits)
        signed = bool(fixed) or min(numbers, default=0) < 0
        work = WORK_PER_MINUTE * (minutes or 0) if question.frozen.working and part.kind.automatic else 0
        yield Field(part.label, widget, precision, whole_digits, signed, max(longest, LEAST_WHOLE_DIGITS) + 1, work)


def _numbers(values: list[Any]) -> list[Fraction]:
    return [
        approximate(leaf) for value in values for leaf in leaves(value) if is_number(leaf) and leaf is not UNDEFINED
    ]
