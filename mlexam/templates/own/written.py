"""Theory steps that have nothing to shuffle."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Self

from pydantic import Field, StrictStr

from mlexam.core.accuracy import Precision
from mlexam.core.document import Blocks
from mlexam.core.given import Name
from mlexam.core.kinds import Kind, Open, ShortText, YesNo
from mlexam.core.steps import Rule, Step
from mlexam.core.typed import parse_formula
from mlexam.core.wording.expressions import expressions, is_name, printed_names, substituted
from mlexam.core.wording.markup import fill_markup, slot
from mlexam.core.wording.pieces import Worded
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import ENGLISH, OwnText
from mlexam.errors import MlexamError
from mlexam.templates.own.definition import Entry, Markup, MarkupLine, OneOrMore, Points, plain
from mlexam.templates.own.step import Draft, OwnStep

MAX_LINES = 30

Truth = Annotated[bool | StrictStr, Field(union_mode="left_to_right")]
"""True, false, or a condition."""


class TheoryStep(OwnStep):
    """Without a `prompt`, the question's text asks it."""

    @property
    def is_calculation(self) -> bool:
        return False

    @property
    def is_fixed(self) -> bool:
        return not (self.conditions() or any(map(expressions, (self.prompt, *self.on_paper(), *self.in_solution()))))

    def conditions(self) -> Sequence[str]:
        """Those that decide the key, where the lecturer wrote one in place of true or false."""
        return ()

    def decided(self, truths: Mapping[str, bool]) -> Self:
        """This step with true or false in place of each of its conditions."""
        return self

    def rule(self, draft: Draft, function: Callable[..., Any], *needs: str) -> Rule:
        """The rule `function(step, *values)`, whose step is decided by the student's data and earlier answers."""
        formulas = {text: draft.condition(text, self.place) for text in self.conditions()}
        for formula in formulas.values():
            draft.require_seen(formula, self.place)
        names = sorted({name for formula in formulas.values() for name in formula.names})

        def call(*values: Any) -> Any:
            named = dict(zip(names, values, strict=False))
            truths = {text: formula.evaluate(named) for text, formula in formulas.items()}
            if odd := [text for text, truth in truths.items() if not isinstance(truth, bool)]:
                raise MlexamError(f"{self.place}: '{odd[0]}' should be true, false or one condition, such as a > b.")
            return function(self.decided(truths), *values[len(names) :])

        return Rule(call, (*names, *needs))

    def ask(self, draft: Draft, kind: Kind, key: Rule, below: str = "", note: str = "", **options: Any) -> Step:
        """`below` goes under the prompt, and `note` into the solution."""
        if below and not self.prompt:
            draft.template.passage(self.name, OwnText(f"\n\n{below}"))
        options["below"] = OwnText(below if self.prompt else "")
        options = {"note": OwnText(f"{note}\n\n{self.why}"), "points": self.points} | options
        return draft.template.add_part(self.name, key, OwnText(self.prompt), kind, **options)

    def listing(self, draft: Draft, what: str, make: Rule) -> str:
        """Markup that prints the result of `make`, which is a function of the way to put values into markup."""
        name = f"_{self.name}_{what}"
        draft.template.exhibits[name] = Rule(lambda *values: Worded(make.function(*values)), make.needs)
        return f"<< {name} >>"


class TrueOrFalse(TheoryStep):
    answer: Truth

    def conditions(self) -> Sequence[str]:
        return [self.answer] if isinstance(self.answer, str) else []

    def decided(self, truths: Mapping[str, bool]) -> Self:
        return self.model_copy(update={"answer": truths[self.answer]}) if isinstance(self.answer, str) else self

    def add_to(self, draft: Draft) -> None:
        self.ask(draft, YesNo("true", "false"), self.rule(draft, lambda step: step.answer))


class ShortAnswer(TheoryStep):
    accept: Annotated[tuple[Name, ...], Field(min_length=1), OneOrMore]

    def add_to(self, draft: Draft) -> None:
        rules = {text: as_plain_text(text, draft) for text in self.accept if printed_names(text) & set(draft.names)}
        each = together([rules.get(text) or Rule(partial(str, text), ()) for text in self.accept])
        self.ask(draft, ShortText(), each)

    @property
    def is_fixed(self) -> bool:
        return super().is_fixed and not any(map(expressions, self.accept))


class Criterion(Entry):
    points: Points = Fraction(1)
    text: MarkupLine


class MarkedByHand(TheoryStep):
    model_answer: Markup
    rubric: Annotated[tuple[Criterion, ...], Field(min_length=1)]

    def in_solution(self) -> Iterable[str]:
        return self.model_answer, *(criterion.text for criterion in self.rubric)

    def ask_by_rubric(self, draft: Draft, kind: Kind, key: str, **options: Any) -> None:
        scale = self.points / sum(each.points for each in self.rubric) if "points" in self.model_fields_set else 1
        rubric = tuple((criterion.points * scale, plain(criterion.text)) for criterion in self.rubric)
        options |= {"rubric": rubric, "criteria": [OwnText(each.text) for each in self.rubric]}
        points = sum(worth for worth, _ in rubric)
        self.ask(draft, kind, as_plain_text(key, draft), note=self.model_answer, points=points, **options)


class OpenQuestion(MarkedByHand):
    lines: Annotated[int, Field(ge=1, le=MAX_LINES)] = 8

    def add_to(self, draft: Draft) -> None:
        self.ask_by_rubric(draft, Open(self.lines), self.model_answer)


def together(rules: Sequence[Rule]) -> Rule:
    """The rule that gives the values of all."""
    needs = tuple({name: None for rule in rules for name in rule.needs})

    def values(*inputs: Any) -> tuple[Any, ...]:
        named = dict(zip(needs, inputs, strict=True))
        return tuple(rule.function(*map(named.get, rule.needs)) for rule in rules)

    return Rule(values, needs)


def as_plain_text(markup: str, draft: Draft) -> Rule:
    rule = as_blocks(markup, draft)
    return Rule(lambda *values: plain(rule.function(*values)), rule.needs)


def as_blocks(markup: str, draft: Draft) -> Rule:
    """The rule that gives `markup` with a student's values in it, but without a family's tables and figures."""
    known = draft.names
    needs = tuple(sorted(printed_names(markup).intersection(known)))

    def blocks(*inputs: Any) -> Blocks:
        named, values = dict(zip(needs, inputs, strict=True)), list[Any]()

        def insert(text: str) -> str:
            values.append(named.get(text, "") if is_name(text) else parse_formula(text, known).evaluate(named))
            return slot(len(values) - 1)

        return fill_markup(substituted(markup, insert, known), values, Typesetter(ENGLISH, Precision()))

    return Rule(blocks, needs)
