"""The fields of a Moodle cloze question, such as `{2:NUMERICAL:=0.889:0.001~%0%0.8:0.001#...}`."""

import math
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from html import escape

from mlexam.core.accuracy import decimal_text
from mlexam.core.document import tidy
from mlexam.core.kinds.widgets import NumberGrid, Phrase
from mlexam.core.parts import Part
from mlexam.core.steps import Mistake
from mlexam.export.fields import GUARD_DIGITS, NumberField, OptionField, QuizField, decimal
from mlexam.export.html import text_html
from mlexam.frozen.model import Question
from mlexam.frozen.quiz import listed_option

MAX_WEIGHT = 50_000
"""Moodle keeps the sum of a question's weights in five digits."""

# Moodle decodes entities once in every answer and feedback, which is safer than its backslashes.
_SYNTAX = re.compile(r"[&~#{}\\]")
_NOTATION_WIDTH, _WORD_WIDTH, _COUNT_WIDTH = 60, 30, 7


def weights(question: Question) -> tuple[list[int], bool]:
    """The weight of each field of each part, and whether these whole numbers are in exact proportion to the points."""
    counts = [part.kind.widget().size for part in question.parts]
    shares = [part.points / count for part, count in zip(question.parts, counts, strict=True)]
    if not question.points:
        return [1] * len(shares), True
    scale = math.lcm(*(share.denominator for share in shares))
    if question.points * scale <= MAX_WEIGHT:
        return [int(share * scale) for share in shares], True
    return [round(share * MAX_WEIGHT / question.points) for share in shares], False


def cloze(
    field: QuizField, part: Part, weight: int, imprecise: tuple[Fraction, str], diagnosis: Callable[[Mistake], str]
) -> str:
    """`imprecise` is the credit and the feedback for a number that is rounded too short."""
    if isinstance(field, NumberField):
        name, alternatives = "NUMERICAL", [*_numbers(field, imprecise, diagnosis), _padding(part)]
    elif isinstance(field, OptionField):
        name, alternatives = "MULTIRESPONSE_H" if field.many else "MULTICHOICE", [*_options(field, diagnosis)]
    else:
        # A star would match anything, and Moodle's editor would take `<` for the start of a tag.
        spellings = (_entities(tidy(text).replace("*", r"\*")).replace("<", "&#60;") for text in field.spellings)
        name, alternatives = "SHORTANSWER", [*(f"={spelling}" for spelling in spellings), _padding(part)]
    return f"{{{weight}:{name}:{'~'.join(alternatives)}}}"


def _numbers(field: NumberField, imprecise: tuple[Fraction, str], diagnosis: Callable[[Mistake], str]) -> Iterator[str]:
    """The first that matches wins, and Moodle shows the first of all as the right answer."""
    credit, feedback = imprecise
    yield f"={decimal_text(field.key, field.places)}:0"
    yield from (f"={decimal(band.centre)}:{decimal(band.margin)}" for band in field.right)
    yield from (f"{_credit(credit)}{decimal(number)}:0{_feedback(feedback)}" for number in field.coarse)
    for name, band in field.mistaken:
        yield f"%0%{decimal(band.centre)}:{decimal(band.margin)}{_feedback(diagnosis(name))}"


def _options(field: OptionField, diagnosis: Callable[[Mistake], str]) -> Iterator[str]:
    for option in field.options:
        if option in field.right:
            credit = "="
        elif not field.many:
            credit = "%0%"
        else:
            # A wrong tick cancels a right one, and the last box, which says "none", cancels them all.
            credit = _credit(Fraction(-1, 1 if option == field.options[-1] else len(field.right)))
        feedback = _feedback(diagnosis(field.mistaken[option])) if option in field.mistaken else ""
        # A drop-down list cannot hold tags.
        markup = text_html(listed_option(option)) if field.many else escape(tidy(listed_option(option)), quote=False)
        yield f"{credit}{_entities(markup)}{feedback}"
    if len(field.options) == 1:
        yield "%0%?"  # Moodle insists on two.


def _padding(part: Part) -> str:
    """A box is as wide as its longest answer, so a longer wrong one keeps the key's length secret."""
    precision = part.accuracy.precision
    if not isinstance(widget := part.kind.widget(), NumberGrid):
        width = _WORD_WIDTH if isinstance(widget, Phrase) else _NOTATION_WIDTH
    elif part.kind.numeric:
        width = len("-100.") + precision.digits + GUARD_DIGITS + len("000") * precision.significant
    else:
        width = _COUNT_WIDTH
    return f"%0%{'9' * width}"


def _credit(share: Fraction) -> str:
    return f"%{decimal_text(100 * share, 5).rstrip('0').rstrip('.')}%"


def _feedback(text: str) -> str:
    return f"#{_entities(text_html(text))}"


def _entities(text: str) -> str:
    return _SYNTAX.sub(lambda found: f"&#{ord(found[0])};", text)
