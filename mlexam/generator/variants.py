"""Deal and word the questions of a paper."""

from collections.abc import Iterator
from typing import Self

from mlexam.core.problem import Problem
from mlexam.errors import MlexamError
from mlexam.frozen.model import Instance, Paper
from mlexam.frozen.reopen import Reopened
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.plan import Plan, plan_exam
from mlexam.render import SolvedQuestion

MAX_VERSIONS_HELD = 100

Variant = tuple[Instance, ...]
Worded = tuple[Variant, list[SolvedQuestion]]


class Variants:
    """A version that papers share is worked out once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._versions: dict[str, Worded] = {}

    @classmethod
    def planned(cls, file: ExamFile, seed: str, names: bool) -> Self:
        return cls(plan_exam(file, seed, names))

    def worded(self, paper: Paper, stored: Variant | None) -> Worded:
        if paper.variant in self._versions:
            return self._versions[paper.variant]
        pairs = list(zip(self.plan.questions, _problems(self.plan, paper, stored), strict=True))
        solved = [question.presentation.solved(problem) for question, problem in pairs]
        variant = stored or tuple(
            question.instance(problem, each.question) for (question, problem), each in zip(pairs, solved, strict=True)
        )
        if paper.variant != paper.id and len(self._versions) < MAX_VERSIONS_HELD:
            self._versions[paper.variant] = variant, solved
        return variant, solved


def _problems(plan: Plan, paper: Paper, stored: Variant | None) -> Iterator[Problem]:
    for position, question in enumerate(plan.questions):
        if stored is None:
            yield question.deal(plan.seed, paper.variant)
        elif problem := Reopened(question.frozen, question.dealer.template).problem(stored[position]):
            yield problem
        else:
            raise MlexamError(
                f"question {question.frozen.number} now has another key than when paper {paper.id} was made. "
                "Use the version of mlexam that made it, or start again with --force."
            )
