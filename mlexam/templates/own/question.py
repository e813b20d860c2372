"""A lecturer's question: its text, its variables with conditions on them, and steps of any kind."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, create_model

from mlexam.core.exact import UNDEFINED
from mlexam.core.given import Given
from mlexam.core.problem import fits
from mlexam.core.rng import Rng
from mlexam.core.steps import OWN_STEPS, Passage, Rule
from mlexam.core.template import Template
from mlexam.core.typed import Formula, parse_formula
from mlexam.core.wording.expressions import expressions, is_name, names_in, printed_names
from mlexam.core.wording.writer import QUOTATIONS
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import Entry, Markup, OneOrMore, check_expressions
from mlexam.templates.own.step import Draft, Drawn, OwnStep
from mlexam.templates.own.variables import Variable, Variables, at, check_name

MAX_STEPS = 100
MAX_VARIABLES = 200


@dataclass(frozen=True)
class Earlier:
    """The question whose data is used. `text` is the lecturer's, if it replaces a family's."""

    template: Template
    text: str = ""

    def data_only(self) -> Template:
        """Its steps stay behind: an answer is followed through only within its own question."""
        whole = self.template
        data = whole.extended(whole.id)
        for declared in (data.steps, data.starts, data.mistakes, data.conventions, data.conditions):
            declared.clear()
        data.exhibits = {name: rule for name, rule in whole.exhibits.items() if not name.startswith("_")}
        is_own = bool(whole.statement) and isinstance(whole.statement[0].text, OwnText)
        statement = whole.statement[:1] if is_own else whole.statement  # Without the options of a theory question.
        data.recap += (Passage(OwnText(self.text)),) if self.text else statement
        data.conclusion, data.parts, data.parts_for, data.drawer, data.complete = (), ("*",), None, None, None
        return data


class OwnQuestion(Entry):
    """Only `title` and `text` are printed, since an id may give the answer away."""

    kind: str = "numeric"
    id: str = ""
    title: str = ""
    topic: str = ""
    text: Markup = ""
    variables: Annotated[dict[str, Variable], Field(max_length=MAX_VARIABLES)] = Field(default_factory=dict)
    conditions: Annotated[tuple[str, ...], OneOrMore] = ()
    steps: Annotated[tuple[OwnStep, ...], Field(max_length=MAX_STEPS)] = ()

    def after(self, family: Template) -> Template:
        """The family, and then these steps."""
        template = self._added_to(family, self._parts_named(family))
        for name, step in template.steps.items():
            if name not in family.steps:
                template.steps[name] = replace(step, also=OWN_STEPS)
        return template

    def alone(self, earlier: Earlier | None = None) -> Template:
        if not (self.text and self.steps):
            raise ValueError(f"'{'steps' if self.text else 'text'}' is missing")
        base = earlier.data_only() if earlier else Template("", "", Given)
        base.id, base.title, base.statement = self.id or self.kind, self.title, (Passage(OwnText(self.text)),)
        try:
            template = self._added_to(base)
        except ValueError as error:
            unknown = re.search(r"'(\w+)' is not a variable|cannot print << (\w+) >>", str(error))
            if earlier and unknown and (name := unknown[1] or unknown[2]) in earlier.template.steps:
                raise ValueError(
                    f"'{name}' is a step of the earlier question, and only data is handed on. Put the part that needs "
                    "it in that question's 'steps', where it earns follow-through marks"
                ) from None
            raise
        if not any(step.askable for step in template.steps.values()):
            raise ValueError("nothing is asked. Give a step a 'prompt'")
        if earlier is None:
            template.draw(lambda rng: Given())
        return template

    def _parts_named(self, family: Template) -> list[str]:
        """The words of this question that could be the id of one of the family's parts, and mean nothing else."""
        patterns = [re.sub(r"\{\w+\}", "*", step.pattern) for step in family.steps.values() if step.askable]
        words = set(re.findall(r"\w+(?:\.\w+)*", repr(self).replace("\\n", " ")))
        words -= {*family.data_names, *family.steps, *family.exhibits, *self.variables, *(s.name for s in self.steps)}
        return sorted(word for word in words if any(fits(word, pattern) for pattern in patterns))

    def _added_to(self, base: Template, named_parts: Sequence[str] = ()) -> Template:
        if taken := sorted(self.variables.keys() & {*base.data_names, *base.steps, *base.exhibits, *base.indexes}):
            raise ValueError(f"variable '{taken[0]}': the question already has that name. Choose another")
        variables = Variables(self.variables, sorted(base.data_names))
        sources: list[Drawn] = [variables] * bool(self.variables)
        sources += filter(None, (step.drawn() for step in self.steps))
        template = _with_more_data(base, sources)
        template.limits_formulas, template.named_parts = True, tuple(named_parts)
        template.unstated = base.unstated.union(variables.varying).difference(printed_names(self.text))
        public = [markup for step in self.steps for markup in (step.prompt, *step.on_paper())]
        draft = Draft(template, template.unstated.difference(*map(printed_names, public)))
        data = sorted(template.data_names)
        self._require_printable(template, self.text, data, "'text'")
        for step in self.steps:
            check_name(step.name)
            if step.name in {
                *draft.names,
                *template.exhibits,
                *template.indexes,
                *(s.pattern for s in base.steps.values()),
            }:
                raise ValueError(f"{step.place}: a variable or an earlier step has that name. Choose another")
            self._require_printable(template, step.prompt, data, f"the prompt of {step.place}")
            for markup in step.on_paper():
                self._require_printable(template, markup, data, step.place)
            for markup in step.in_solution():
                self._require_printable(template, markup, draft.names, step.place)
            step.add_to(draft)
            self._require_printable(template, step.why, draft.names, f"'why' of {step.place}")
        # The lecturer's come first, since most of them spare a draw the work of its steps.
        template.conditions = {text: _condition(text, draft.names) for text in self.conditions} | template.conditions
        return template

    def _require_printable(self, template: Template, markup: str, names: Sequence[str], place: str) -> None:
        """Refuse a wrong expression now, and later any draw on which one has no value."""
        shown = [name for name in (*template.exhibits, *QUOTATIONS) if not name.startswith("_")]
        # A theory question without variables has always been free to show `a << b + c >> d`.
        strict = bool(self.variables) or self.kind == "numeric"
        check_expressions(
            markup, names, place, strict, shown if template.base and template.base.given is not Given else ()
        )
        for expression in expressions(markup):
            if not is_name(expression) and names_in(expression).intersection(names):
                formula = parse_formula(expression, names)
                template.conditions[f"<< {expression} >> has a value"] = _test(
                    formula, lambda value: value is not UNDEFINED
                )


def _with_more_data(base: Template, sources: Sequence[Drawn]) -> Template:
    if not sources:
        return base.extended(base.id)

    class Checked(Given):
        def check(self) -> None:
            """The family's check sees only the fields that it knows."""
            base.given.model_construct(**{name: getattr(self, name) for name in base.given.model_fields})

    given: type[Given] = create_model("Data", __base__=(Checked, *(source.given for source in sources), base.given))
    template = base.extended(base.id, given=given)

    def complete(rng: Rng, first: Given) -> Given:
        parts = (first, *(source.draw(rng, first) for source in sources))
        return given.model_construct(
            **{name: getattr(part, name) for part in parts for name in type(part).model_fields}
        )

    template.complete = complete
    return template


def _condition(text: str, names: Collection[str]) -> Rule:
    with at("'conditions'"):
        formula = parse_formula(text, names)
    if not formula.is_condition:
        raise ValueError(f"'conditions': '{text}' is a number. Compare it with something, as in {text} > 0")
    return _test(formula, bool)


def _test(formula: Formula, passes: Any) -> Rule:
    rule = Rule.of_formula(formula)

    def holds(*values: Any) -> bool:
        try:
            return bool(passes(rule.function(*values)))
        except ArithmeticError:
            return False

    return replace(rule, function=holds)
