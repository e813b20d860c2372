"""Theory steps that have nothing to shuffle."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from mlexam.core.accuracy import Precision
from mlexam.core.document import Bullets
from mlexam.core.given import Name
from mlexam.core.kinds import Kind, Open, ShortText, YesNo
from mlexam.core.numerals import short_decimal
from mlexam.core.steps import Rubric, Rule, Step
from mlexam.core.typed import parse_formula
from mlexam.core.wording.expressions import expressions, printed_names, substituted
from mlexam.core.wording.markup import fill_markup, slot
from mlexam.core.wording.pieces import Fill, Worded
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import ENGLISH, OwnText
from mlexam.templates.own.definition import Entry, Markup, MarkupLine, OneOrMore, Points, line_of, plain
from mlexam.templates.own.step import Draft, OwnStep

MAX_LINES = 30


class TheoryStep(OwnStep):
    """Without a `prompt`, the question's text asks it."""

    @property
    def is_calculation(self) -> bool:
        return False

    @property
    def is_fixed(self) -> bool:
        return not any(map(expressions, (self.prompt, *self.on_paper(), *self.in_solution())))

    def ask(self, draft: Draft, kind: Kind, key: Rule, below: str = "", note: str = "", rubric: Rubric = ()) -> Step:
        """`below` goes under the prompt, and `note` into the solution."""
        if below and not self.prompt:
            draft.template.passage(self.name, OwnText(f"\n\n{below}"))
        prompt = f"{self.prompt}\n\n{below}" if self.prompt and below else self.prompt
        points = sum(worth for worth, _ in rubric) or self.points
        note = OwnText(f"{note}\n\n{self.why}")
        return draft.template.add_part(self.name, key, OwnText(prompt), kind, note=note, points=points, rubric=rubric)

    def listing(self, draft: Draft, what: str, make: Callable[..., Bullets], *needs: str) -> str:
        """Markup that prints `make(fill, *values)`, where `fill` puts the student's values into markup."""
        name = f"_{self.name}_{what}"
        draft.template.exhibits[name] = Rule(lambda *values: Worded(lambda fill: make(fill, *values)), needs)
        return f"<< {name} >>"


class TrueOrFalse(TheoryStep):
    answer: bool

    def add_to(self, draft: Draft) -> None:
        self.ask(draft, YesNo("true", "false"), Rule(lambda: self.answer, ()))


class ShortAnswer(TheoryStep):
    accept: Annotated[tuple[Name, ...], Field(min_length=1), OneOrMore]

    def add_to(self, draft: Draft) -> None:
        self.ask(draft, ShortText(), Rule(lambda: self.accept, ()))


class Criterion(Entry):
    points: Points = Fraction(1)
    text: MarkupLine


class OpenQuestion(TheoryStep):
    lines: Annotated[int, Field(ge=1, le=MAX_LINES)] = 8
    model_answer: Markup
    rubric: Annotated[tuple[Criterion, ...], Field(min_length=1)]

    def in_solution(self) -> Iterable[str]:
        return self.model_answer, *(criterion.text for criterion in self.rubric)

    def add_to(self, draft: Draft) -> None:
        scale = self.points / sum(each.points for each in self.rubric) if "points" in self.model_fields_set else 1
        rubric = tuple((criterion.points * scale, plain(criterion.text)) for criterion in self.rubric)

        def criteria(fill: Fill) -> Bullets:
            labels = tuple(f"[{short_decimal(points) or points}]" for points, _ in rubric)
            return Bullets(tuple(line_of(fill(criterion.text)) for criterion in self.rubric), labels)

        note = f"{self.model_answer}\n\n{self.listing(draft, 'criteria', criteria)}"
        self.ask(draft, Open(self.lines), as_plain_text(self.model_answer, draft), note=note, rubric=rubric)


def as_plain_text(markup: str, draft: Draft) -> Rule:
    """The rule that gives `markup` with a student's values in it."""
    known = draft.names
    needs = tuple(sorted(printed_names(markup).intersection(known)))

    def text(*inputs: Any) -> str:
        named, values = dict(zip(needs, inputs, strict=True)), list[Any]()

        def insert(expression: str) -> str:
            values.append(
                named[expression] if expression in named else parse_formula(expression, known).evaluate(named)
            )
            return slot(len(values) - 1)

        return plain(fill_markup(substituted(markup, insert, known), values, Typesetter(ENGLISH, Precision())))

    return Rule(text, needs)
