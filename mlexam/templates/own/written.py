"""Theory questions that have nothing to shuffle."""

from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from mlexam.core.document import Bullets
from mlexam.core.given import Given, Name
from mlexam.core.kinds import Kind, Open, ShortText, YesNo
from mlexam.core.numerals import short_decimal
from mlexam.core.steps import Rubric
from mlexam.core.template import Template
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import Definition, Entry, Fixed, FixedLine, OneOrMore, Points, line_of, plain

MAX_LINES = 30


class NoData(Given):
    pass


class Written(Definition):
    text: Fixed
    why: Fixed = ""

    def _asking(self, kind: Kind, key: Any, note: str = "", rubric: Rubric = ()) -> Template:
        template = self._blank(NoData)
        template.draw(lambda rng: NoData())
        points = sum(points for points, _ in rubric) or 1

        @template.part("", kind, note=OwnText(f"{note}\n\n{self.why}"), points=points, rubric=rubric)
        def answer() -> Any:
            return key

        return template


class TrueOrFalse(Written):
    answer: bool

    def template(self) -> Template:
        return self._asking(YesNo("true", "false"), self.answer)


class ShortAnswer(Written):
    accept: Annotated[tuple[Name, ...], Field(min_length=1), OneOrMore]

    def template(self) -> Template:
        return self._asking(ShortText(), self.accept)


class Criterion(Entry):
    points: Points = Fraction(1)
    text: FixedLine


class OpenQuestion(Written):
    lines: Annotated[int, Field(ge=1, le=MAX_LINES)] = 8
    model_answer: Fixed
    rubric: Annotated[tuple[Criterion, ...], Field(min_length=1)]

    def template(self) -> Template:
        rubric = tuple((criterion.points, plain(criterion.text)) for criterion in self.rubric)
        note = f"{self.model_answer}\n\n<< criteria >>"
        template = self._asking(Open(self.lines), plain(self.model_answer), note, rubric)

        @template.exhibit
        def criteria() -> Bullets:
            labels = tuple(f"[{short_decimal(points) or points}]" for points, _ in rubric)
            return Bullets(tuple(line_of(criterion.text) for criterion in self.rubric), labels)

        return template
