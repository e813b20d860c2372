"""A problem as it goes on a paper, and with its solution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from string import ascii_lowercase

from mlexam.core.asking import Ask
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import prompt, statement
from mlexam.core.words import ENGLISH, Language
from mlexam.render.sheets import PaperPart, PaperQuestion, SolvedQuestion, WorkedStep

WORKING_SPACE = 45


def part_label(question: int, position: int) -> str:
    """1a, 1b, ... 1z, 1aa, for `position` from 0."""
    letters = ""
    while position >= 0:
        position, letter = divmod(position, len(ascii_lowercase))
        letters, position = ascii_lowercase[letter] + letters, position - 1
    return f"{question}{letters}"


@dataclass(frozen=True)
class Presentation:
    """How a question is put to every student. What is left out is the template's own; mappings are by part id."""

    number: int
    asks: Sequence[Ask]
    language: Language = ENGLISH
    title: str | None = None
    text: str = ""
    prompts: Mapping[str, str] = field(default_factory=dict)
    points: Mapping[str, Fraction] = field(default_factory=dict)
    working: float = WORKING_SPACE

    def question(self, problem: Problem) -> PaperQuestion:
        parts = tuple(
            PaperPart(
                part_label(self.number, position),
                prompt(problem, ask.id, self.language, self.prompts.get(ask.id, "")),
                self.points.get(ask.id, problem.nodes[ask.id].step.points),
                ask.kind.request(ask.accuracy.precision, self.language),
                ask.kind.box(),
            )
            for position, ask in enumerate(self.asks)
        )
        title = self.language.translated_whole(problem.template.title) if self.title is None else self.title
        text = statement(problem, self.language, self.text)
        return PaperQuestion(self.number, title, sum(part.points for part in parts), text, parts, self.working)

    def solved(self, problem: Problem) -> SolvedQuestion:
        question = self.question(problem)
        labels = {ask.id: part.label for ask, part in zip(self.asks, question.parts, strict=True)}
        answers = tuple(
            ask.kind.show(problem.key(problem.nodes[ask.id]), ask.accuracy.precision, self.language)
            for ask in self.asks
        )
        steps = worked_solution(problem, self.asks, self.language, self.prompts)
        worked = tuple(WorkedStep(step.title, step.blocks, labels.get(step.part or "", "")) for step in steps)
        return SolvedQuestion(question, answers, worked)
