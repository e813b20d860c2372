"""Deal and write the variants of each question. This is the work that is spread over processes."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mlexam.errors import MlexamError
from mlexam.export.fields import fields_of
from mlexam.export.outcomes import outcomes_of
from mlexam.export.variant import Variant, VariantPart
from mlexam.frozen.model import Instance
from mlexam.frozen.quiz import variant_code
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.questions import PlannedQuestion
from mlexam.parallel import in_parallel

BATCH_SIZE = 10
# Starting a process costs about as much as this many variants of one question.
VARIANTS_PER_JOB = 150

_plans: dict[str, Plan] = {}


@dataclass(frozen=True)
class Dealt:
    """`written` is the variant in the platform's format."""

    name: str
    code: str
    instance: Instance
    written: Any


@dataclass(frozen=True)
class _Batch:
    run: str
    file: ExamFile
    seed: str
    write: Callable[[Variant], Any]
    position: int
    names: Sequence[str]


def deal_all(plan: Plan, count: int, write: Callable[[Variant], Any], jobs: int) -> Iterator[Dealt]:
    """`count` variants of the first question, then of the second, and so on."""
    run = secrets.token_hex()
    # The names share no data with a paper exam from the same file, whose variants are named after papers.
    names = [f"v{number}" for number in range(1, count + 1)]
    batches = (
        _Batch(run, plan.file, plan.seed, write, position, names[start : start + BATCH_SIZE])
        for position in range(len(plan.questions))
        for start in range(0, count, BATCH_SIZE)
    )
    _plans[run] = plan
    try:
        for dealt in in_parallel(_deal_batch, batches, min(jobs, count * len(plan.questions) // VARIANTS_PER_JOB)):
            yield from dealt
    finally:
        del _plans[run]


def _deal_batch(batch: _Batch) -> list[Dealt]:
    if batch.run not in _plans:  # A plan holds functions, so each other process makes its own.
        _plans[batch.run] = plan_exam(batch.file, batch.seed)
    plan = _plans[batch.run]
    question = plan.questions[batch.position]
    try:
        return [_deal(plan, question, name, batch.write) for name in batch.names]
    except MlexamError as error:
        raise MlexamError(f"{batch.file.source.path}, question {question.frozen.number}: {error}") from None


def _deal(plan: Plan, question: PlannedQuestion, name: str, write: Callable[[Variant], Any]) -> Dealt:
    frozen, language = question.frozen, plan.front.language
    problem = question.deal(plan.seed, name)
    solved = question.presentation.solved(problem)
    instance = question.instance(problem, solved.question)
    code = variant_code(plan.seed, plan.id, frozen, instance)
    parts = tuple(
        VariantPart(part, printed, outcomes, fields_of(outcomes, language))
        for part, printed, outcomes in zip(
            frozen.parts, solved.question.parts, outcomes_of(problem, frozen.asks), strict=True
        )
    )
    return Dealt(name, code, instance, write(Variant(frozen, name, code, solved, parts, language)))
