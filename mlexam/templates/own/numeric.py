"""A lecturer's numeric problem: variables, conditions on them, and steps with formulas."""

from collections.abc import Collection
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from mlexam.core.kinds import Count, Number
from mlexam.core.steps import Mistake, Rule
from mlexam.core.template import Template
from mlexam.core.typed import parse_formula
from mlexam.core.typed.formula_latex import symbol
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

        kind = (Count if self.whole else Number)(self.low, self.high)
        step = template.formula(
            f"{self.name} = {self.formula}",
            OwnText(self.prompt or f"${symbol(self.name)}$"),
            kind,
            askable=bool(self.prompt),
            note=OwnText(self.why),
            small=self.small,
            points=self.points,
        )
        for name, text in self.mistakes.items():
            step.wrong_formula(Mistake(name, name), number_formula(text, known, f"{place}, mistake '{name}'"))
        template.conditions[f"'{self.name}' agrees with its 'whole', 'low' and 'high'"] = Rule(
            kind.possible, (self.name,)
        )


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
        template.limits_formulas = True
        template.draw(variables.draw)
        printed = placeholders(" ".join([self.text, *(step.prompt for step in self.steps)]))
        for step in self.steps:
            step.add_to(template, variables, printed)
        for text in self.conditions:
            template.conditions[text] = _condition(text, [*self.variables, *template.steps])
        return template


def _condition(text: str, names: Collection[str]) -> Rule:
    with at("'conditions'"):
        formula = parse_formula(text, names)
    if not formula.is_condition:
        raise ValueError(f"'conditions': '{text}' is a number. Compare it with something, as in {text} > 0")
    rule = Rule.of_formula(formula)

    def holds(*values: Any) -> bool:
        try:
            return bool(rule.function(*values))
        except ArithmeticError:
            return False

    return Rule(holds, rule.needs)
