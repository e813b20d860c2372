"""Deal and write the variants of each question. This is the work that is spread over processes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from mlexam.core.earnings import earnings_of
from mlexam.errors import MlexamError
from mlexam.export.fields import fields_of
from mlexam.export.variant import QuizPart, QuizVariant
from mlexam.frozen.model import Instance
from mlexam.frozen.quiz import variant_code
from mlexam.generator.plan import Plan
from mlexam.generator.questions import PlannedQuestion
from mlexam.parallel import in_parallel_with

BATCH_SIZE = 10
# Starting a process costs about as much as this many variants of one question.
VARIANTS_PER_JOB = 150


@dataclass(frozen=True)
class Dealt:
    """`written` is the variant in the platform's format. Each warning has the label of its part."""

    name: str
    code: str
    instance: Instance
    written: Any
    warnings: list[tuple[str, str]]


def deal_all(plan: Plan, count: int, write: Callable[[QuizVariant], Any], jobs: int) -> Iterator[Dealt]:
    """`count` variants of the first question, then of the second, and so on."""
    # The names share no data with a paper exam from the same file, whose variants are named after papers.
    tasks = ((position, f"v{number}") for position in range(len(plan.questions)) for number in range(1, count + 1))
    jobs = min(jobs, count * len(plan.questions) // VARIANTS_PER_JOB)
    return in_parallel_with(plan, plan.again, partial(_deal_task, write), tasks, jobs, BATCH_SIZE)


def _deal_task(write: Callable[[QuizVariant], Any], plan: Plan, task: tuple[int, str]) -> Dealt:
    position, name = task
    try:
        return _deal(plan, plan.questions[position], name, write)
    except MlexamError as error:
        raise MlexamError(f"{plan.file.source.path}, question {position + 1}: {error}") from None


def _deal(plan: Plan, question: PlannedQuestion, name: str, write: Callable[[QuizVariant], Any]) -> Dealt:
    frozen, language = question.frozen, question.presentation.language
    problem, solved, instance = question.worked_out(plan.seed, name)
    code = variant_code(plan.seed, plan.id, frozen, instance)
    earnings = earnings_of(problem, frozen.parts)
    parts = tuple(
        QuizPart(part, printed, earnings[part.id].mistaken, fields_of(earnings[part.id], language))
        for part, printed in zip(frozen.parts, solved.question.parts, strict=True)
    )
    variant = QuizVariant(frozen, name, code, solved, parts, language)
    return Dealt(name, code, instance, write(variant), variant.warnings)
