"""A problem as it goes on a paper, and with its solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Self

from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import prompt_and_below, statement
from mlexam.core.words import ENGLISH, Language, OwnText
from mlexam.frozen.model import Question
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
    """How a question is put to every student. What is left out is the template's own."""

    number: int
    parts: Sequence[Part]
    language: Language = ENGLISH
    title: str | None = None
    text: str = ""
    working: float = WORKING_SPACE

    @classmethod
    def of(cls, question: Question, language: Language) -> Self:
        """`language` is the exam's."""
        text, language = OwnText(question.text), question.language(language)
        return cls(question.number, question.parts, language, question.title, text, question.working)

    def question(self, problem: Problem) -> PaperQuestion:
        printed = tuple(
            PaperPart(
                part_label(self.number, position),
                prompt,
                part.points,
                part.kind.request(part.accuracy.precision, self.language),
                part.kind.widget(),
                below,
            )
            for position, part in enumerate(self.parts)
            for prompt, below in [prompt_and_below(problem, part.id, self.language, OwnText(part.text))]
        )
        title = self.language.translated_whole(problem.template.title) if self.title is None else self.title
        text = statement(problem, self.language, self.text)
        return PaperQuestion(self.number, title, sum(part.points for part in self.parts), text, printed, self.working)

    def solved(self, problem: Problem) -> SolvedQuestion:
        question = self.question(problem)
        labels = {part.id: printed.label for part, printed in zip(self.parts, question.parts, strict=True)}
        answers = tuple(
            part.kind.show(problem.key(problem.nodes[part.id]), part.accuracy.precision, self.language)
            for part in self.parts
        )
        steps = worked_solution(problem, self.parts, self.language)
        worked = tuple(WorkedStep(step.title, step.blocks, labels.get(step.part or "", "")) for step in steps)
        return SolvedQuestion(question, answers, worked)
