"""One variant of one question, with the wording that both platforms give it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from mlexam.core.document import Block, Bullets, Paragraph, Text
from mlexam.core.parts import Part
from mlexam.core.steps import Mistake
from mlexam.core.words import Language
from mlexam.export.fields import QuizField
from mlexam.export.html import Html, bold
from mlexam.frozen.model import Question
from mlexam.frozen.quiz import QUIZ_WORDS
from mlexam.grader.formulas import mistake_name
from mlexam.render import SHEET_WORDS, PaperPart, SolvedQuestion, WorkedStep
from mlexam.render.feedback_words import REASON_WORDS

_WORDS = QUIZ_WORDS | SHEET_WORDS | REASON_WORDS


@dataclass(frozen=True)
class QuizPart:
    frozen: Part
    printed: PaperPart
    mistaken: dict[Any, Mistake]
    fields: list[QuizField]


@dataclass(frozen=True)
class QuizVariant:
    """`name` is its name in the frozen exam, and `code` what a report shows of it."""

    question: Question
    name: str
    code: str
    solved: SolvedQuestion
    parts: tuple[QuizPart, ...]
    language: Language
    warnings: list[tuple[str, str]] = field(default_factory=list)

    def warn(self, part: QuizPart, warning: str) -> None:
        self.warnings.append((part.frozen.label, warning))

    def say(self, key: str, **fields: object) -> str:
        return self.language.say(_WORDS, key, **fields)

    def points(self, points: Fraction) -> str:
        number = f"{round(float(points), 2):g}".replace(".", self.language.decimal_mark)
        return self.say("point" if points == 1 else "points", points=number)

    def diagnosis(self, mistake: Mistake) -> str:
        return self.say("reason_mistake", mistake=mistake_name(mistake, self.language))

    def mistakes(self, parts: Iterable[QuizPart]) -> list[Block]:
        """The wrong answers of named mistakes, for a student to look their own up in."""
        items = tuple(
            (
                Text(f"{part.frozen.label}: "),
                *part.frozen.kind.show(value, part.frozen.accuracy.precision, self.language),
                Text(f". {self.diagnosis(name)}"),
            )
            for part in parts
            for value, name in part.mistaken.items()
        )
        return [Paragraph((Text(self.say("quiz_mistakes"), bold=True),)), Bullets(items)] if items else []


def step_html(step: WorkedStep, html: Html) -> str:
    """A question of one part without a prompt needs no heading."""
    title = f"<p>{bold(step.label) + ' ' if step.label else ''}{html.line(step.title)}</p>" if step.title else ""
    return title + html.blocks(step.blocks)
