"""A lecturer's question: its text, its variables with conditions on them, and steps of any kind."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field, create_model

from mlexam.core.given import Given
from mlexam.core.rng import Rng
from mlexam.core.steps import Rule
from mlexam.core.template import Template
from mlexam.core.typed import parse_formula
from mlexam.core.wording.expressions import printed_names
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import Entry, Markup, OneOrMore, check_expressions
from mlexam.templates.own.step import Draft, Drawn, OwnStep
from mlexam.templates.own.variables import Variable, Variables, at, check_name

MAX_STEPS = 100
MAX_VARIABLES = 200


class OwnQuestion(Entry):
    """Only `title` and `text` are printed, since an id may give the answer away."""

    kind: str = "numeric"
    id: str = ""
    title: str = ""
    topic: str = ""
    text: Markup
    variables: Annotated[dict[str, Variable], Field(max_length=MAX_VARIABLES)] = Field(default_factory=dict)
    conditions: Annotated[tuple[str, ...], OneOrMore] = ()
    steps: Annotated[tuple[OwnStep, ...], Field(min_length=1, max_length=MAX_STEPS)]

    def template(self) -> Template:
        variables = Variables(self.variables)
        sources: list[Drawn] = [variables, *filter(None, (step.drawn() for step in self.steps))]
        given = _joined([source.given for source in sources])
        template = Template(self.id or self.kind, self.title, given, OwnText(self.text))
        template.limits_formulas = True

        @template.draw
        def draw(rng: Rng) -> Given:
            return given.model_construct(**{name: value for each in sources for name, value in each.draw(rng)})

        public = [self.text, *(markup for step in self.steps for markup in (step.prompt, *step.on_paper()))]
        draft = Draft(template, variables.varying.difference(*map(printed_names, public)))
        for markup, names, place in self._wording():
            # A theory question without variables has always been free to show `a << b + c >> d`.
            check_expressions(markup, names, place, strict=bool(self.variables) or self.kind == "numeric")
        for step in self.steps:
            check_name(step.name)
            if step.name in draft.names:
                raise ValueError(f"{step.place}: a variable or an earlier step has that name. Choose another")
            step.add_to(draft)
        if not any(step.askable for step in template.steps.values()):
            raise ValueError("nothing is asked. Give a step a 'prompt'")
        for text in self.conditions:
            template.conditions[text] = _condition(text, draft.names)
        return template

    def _wording(self) -> Iterator[tuple[str, Sequence[str], str]]:
        """Each piece of markup, with the names that it can print, and its place."""
        data = known = sorted(self.variables)
        yield self.text, data, "'text'"
        for step in self.steps:
            yield step.prompt, data, f"the prompt of {step.place}"
            yield from ((markup, data, step.place) for markup in step.on_paper())
            yield from ((markup, known, step.place) for markup in step.in_solution())
            known = [*known, step.name]
            yield step.why, known, f"'why' of {step.place}"


def _joined(parts: Sequence[type[Given]]) -> type[Given]:
    return create_model("Data", __base__=tuple(parts)) if len(parts) > 1 else parts[0]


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
