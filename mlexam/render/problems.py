"""A problem as it goes on a paper, and with its solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, Self

from mlexam.core.document import Blocks, Bullets, Line, Paragraph, Text
from mlexam.core.options import as_calculation, key_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.spans import typeset
from mlexam.core.wording.writer import prompt_and_below, recap, statement
from mlexam.core.words import ENGLISH, Language, OwnText
from mlexam.frozen.model import Question
from mlexam.render.sheets import SHEET_WORDS, PaperPart, PaperQuestion, SolvedQuestion, WorkedStep
from mlexam.render.text import line_text

_GAP = "\u00a0" * 7 + " "


def part_label(question: int, position: int) -> str:
    """1a, 1b, ... 1z, 1aa, for `position` from 0."""
    letters = ""
    while position >= 0:
        position, letter = divmod(position, len(ascii_lowercase))
        letters, position = ascii_lowercase[letter] + letters, position - 1
    return f"{question}{letters}"


@dataclass(frozen=True)
class Presentation:
    """How a question is put to every student. What is left out is the template's own.

    `earlier` is the number of the question whose data it uses, if that is on the same paper. Otherwise it is repeated.
    """

    number: int
    parts: Sequence[Part]
    language: Language = ENGLISH
    title: str | None = None
    text: str = ""
    working: float = 0
    earlier: int | None = None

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
                part.request(self.language),
                part.kind.widget(),
                (*below, *self._options(problem, part)),
            )
            for position, part in enumerate(self.parts)
            for prompt, below in [prompt_and_below(problem, part.id, self.language, OwnText(part.text))]
        )
        title = self.language.translated_whole(problem.template.title) if self.title is None else self.title
        text = self.statement(problem)
        return PaperQuestion(self.number, title, sum(part.points for part in self.parts), text, printed, self.working)

    def statement(self, problem: Problem) -> Blocks:
        before = recap(problem, self.language)
        if before and self.earlier:
            before = (Paragraph((Text(self.language.say(SHEET_WORDS, "data_from", number=self.earlier)),)),)
        return (*before, *statement(problem, self.language, self.text, [part.id for part in self.parts]))

    def solved(self, problem: Problem) -> SolvedQuestion:
        question = self.question(problem)
        labels = {part.id: printed.label for part, printed in zip(self.parts, question.parts, strict=True)}
        answers = tuple(self._answer(problem, part) for part in self.parts)
        steps = worked_solution(problem, list(map(as_calculation, self.parts)), self.language)
        worked = tuple(WorkedStep(step.title, step.blocks, labels.get(step.part or "", "")) for step in steps)
        return SolvedQuestion(question, answers, worked)

    def _answer(self, problem: Problem, part: Part) -> Line:
        if not part.kind.automatic:
            return typeset(line_text(self._shown(part, key_of(problem, part))))
        letter = _lettered(key_of(problem, part)) if part.calculation else ()
        return *letter, *self._shown(part, problem.key(problem.nodes[part.id]))

    def _options(self, problem: Problem, part: Part) -> Blocks:
        """Single numbers stand in a row."""
        lines = tuple(self._shown(part, option) for option in problem.options.get(part.id, ()))
        if lines and isinstance(problem.options[part.id][0], tuple):
            return (Bullets(lines, tuple(f"{letter}." for letter in part.kind.alternatives)),)
        row = [(Text(_GAP), *_lettered(part.kind.alternatives[at]), *line) for at, line in enumerate(lines)]
        return (Paragraph(sum(row, ())[1:]),) if row else ()

    def _shown(self, part: Part, value: Any) -> Line:
        return as_calculation(part).kind.show(value, part.accuracy.precision, self.language)


def _lettered(letter: str | None) -> Line:
    return (Text(f"{letter}.\u00a0\u00a0", bold=True),) if letter else ()
