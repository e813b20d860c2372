"""Apply `choices` and `penalty`. Each may stand on a part, a question or the exam, and the nearest one wins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from mlexam.core.options import as_calculation, with_choices
from mlexam.core.parts import Part
from mlexam.core.problem import fits
from mlexam.errors import MlexamError
from mlexam.generator.settings import ExamSettings, QuestionSettings


def as_asked(part: Part, exam: ExamSettings, question: QuestionSettings) -> Part:
    levels = [exam, question, *(own for pattern, own in question.part.items() if fits(part.id, pattern))]

    def nearest(name: str) -> Any:
        return next((value for level in reversed(levels) if (value := getattr(level, name)) is not None), 0)

    part = as_calculation(part)
    if part.kind.arithmetic and nearest("choices"):
        part = with_choices(part, nearest("choices"))
    return replace(part, penalty=Fraction(nearest("penalty") if part.kind.alternatives else 0))


def check_choices(parts: Sequence[Part], question: QuestionSettings) -> None:
    """Refuse a setting of a question or a part that would do nothing."""
    for pattern, level in [("*", question), *question.part.items()] if question.topic is None else ():
        fitting = [part for part in parts if fits(part.id, pattern)]
        if level.choices and not any(as_calculation(part).kind.arithmetic for part in fitting):
            raise MlexamError("'choices' needs a part whose answer is a number, a vector or a matrix.")
        if level.penalty and not any(part.kind.alternatives for part in fitting):
            raise MlexamError("'penalty' needs a part in which one option is chosen. For a number, add choices = 4.")


def penalty_notices(questions: Sequence[Sequence[Part]], below_zero: bool) -> Iterator[str]:
    if alone := [parts[0].label for parts in questions if len(parts) == 1 and parts[0].penalty and not below_zero]:
        yield (
            f"{', '.join(alone)}: the penalty costs nothing, since the question has no other part and cannot go below "
            "0. To take it from the other questions, set below_zero = true at the top of the exam file."
        )
