"""A lecturer's numeric problem: variables, conditions on them, and steps with formulas."""

import re
from collections.abc import Collection
from fractions import Fraction
from inspect import Parameter, Signature
from typing import Annotated, Any

from pydantic import Field

from mlexam.core.kinds import Count, Number
from mlexam.core.steps import Function
from mlexam.core.template import Template
from mlexam.core.typed import Formula, parse_formula
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import (
    Definition,
    Entry,
    Markup,
    MarkupLine,
    OneOrMore,
    Points,
    check_placeholders,
    placeholders,
)
from mlexam.templates.own.variables import Variable, Variables, at, check_name, number_formula

MAX_STEPS = 100
MAX_VARIABLES = 200

_BRACKETED_BASE = re.compile(r"\\left\((<< \w+ >>)\\right\)(?=[\^!])")


class FormulaStep(Entry):
    """A step with a `prompt` is asked. `mistakes` are wrong formulas, by name."""

    name: str
    formula: str
    prompt: MarkupLine = ""
    why: Markup = ""
    points: Points = Fraction(1)
    whole: bool = False
    small: bool = False
    low: int | None = None
    high: int | None = None
    mistakes: dict[str, str] = Field(default_factory=dict)

    def add_to(self, template: Template, variables: Variables, printed: Collection[str]) -> None:
        place, known = f"step '{self.name}'", [*sorted(template.data_names), *template.steps]
        check_name(self.name)
        if self.name in known:
            raise ValueError(f"{place}: a variable or an earlier step has that name. Choose another")
        check_placeholders(self.prompt, sorted(template.data_names), f"the prompt of {place}")
        check_placeholders(self.why, [*known, self.name], f"'why' of {place}")
        formula = number_formula(self.formula, known, place)
        if unseen := sorted((formula.names & variables.varying).difference(printed)):
            raise ValueError(f"{place} uses '{unseen[0]}', which students never see. Put << {unseen[0]} >> in 'text'")

        symbol = parse_formula(self.name, [self.name]).latex()
        kind = (Count if self.whole else Number)(self.low, self.high)
        wording: dict[str, Any] = {
            "formula": OwnText(f"{symbol} = {formula.latex()}"),
            "work": _with_numbers(formula),
            "note": OwnText(self.why),
            "small": self.small,
        }
        if self.prompt:
            declare = template.part(OwnText(self.prompt), kind, points=self.points, **wording)
        else:
            declare = template.step(OwnText(f"${symbol}$"), kind, **wording)
        step = declare(_as_function(self.name, formula.names, formula.evaluate))

        for name, text in self.mistakes.items():
            wrong = number_formula(text, known, f"{place}, mistake '{name}'")
            step.mistake(name)(_as_function(name, wrong.names, wrong.evaluate))
        possible = _as_function(self.name, [self.name], lambda values: kind.possible(values[self.name]))
        template.fair(f"'{self.name}' agrees with its 'whole', 'low' and 'high'")(possible)


class NumericProblem(Definition):
    variables: Annotated[dict[str, Variable], Field(max_length=MAX_VARIABLES)] = Field(default_factory=dict)
    conditions: Annotated[tuple[str, ...], OneOrMore] = ()
    steps: Annotated[tuple[FormulaStep, ...], Field(min_length=1, max_length=MAX_STEPS)]

    def template(self) -> Template:
        if not any(step.prompt for step in self.steps):
            raise ValueError("nothing is asked. Give a step a 'prompt'")
        variables = Variables(self.variables)
        check_placeholders(self.text, self.variables, "'text'")
        template = self._blank(variables.given)
        template.draw(variables.draw)
        printed = placeholders(" ".join([self.text, *(step.prompt for step in self.steps)]))
        for step in self.steps:
            step.add_to(template, variables, printed)
        for text in self.conditions:
            template.fair(text)(_condition(text, [*self.variables, *template.steps]))
        return template


def _condition(text: str, names: Collection[str]) -> Function:
    with at("'conditions'"):
        formula = parse_formula(text, names)
    if not formula.is_condition:
        raise ValueError(f"'conditions': '{text}' is a number. Compare it with something, as in {text} > 0")

    def holds(values: dict[str, Any]) -> bool:
        try:
            return bool(formula.evaluate(values))
        except ArithmeticError:
            return False

    return _as_function(text, formula.names, holds)


def _as_function(name: str, needs: Collection[str], of_values: Function) -> Function:
    """`of_values` with an argument for each of `needs`, since argument names are the edges of the step graph."""
    arguments = sorted(needs)

    def function(*values: Any) -> Any:
        return of_values(dict(zip(arguments, values, strict=True)))

    # Only a positional parameter may be called `lambda`.
    signature = Signature([Parameter(argument, Parameter.POSITIONAL_ONLY) for argument in arguments])
    function.__name__, function.__signature__ = name, signature  # type: ignore[attr-defined]
    return function


def _with_numbers(formula: Formula) -> OwnText:
    """The typesetter brackets the base of a power itself, and only where the number needs it."""
    latex = formula.latex(lambda name: f"<< {name} >>") if formula.names else ""
    return OwnText(_BRACKETED_BASE.sub(r"\1", latex))
