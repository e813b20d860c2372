"""A step that is worked out by a formula."""

from pydantic import Field

from mlexam.core.kinds import Count, Number
from mlexam.core.steps import Mistake, Rule
from mlexam.core.typed.formula_latex import symbol
from mlexam.core.words import OwnText
from mlexam.templates.own.step import Draft, OwnStep
from mlexam.templates.own.variables import number_formula


class FormulaStep(OwnStep):
    """A step with a `prompt` is asked. `mistakes` are wrong formulas, by name."""

    formula: str
    whole: bool = False
    small: bool = False
    low: int | None = None
    high: int | None = None
    mistakes: dict[str, str] = Field(default_factory=dict)

    def add_to(self, draft: Draft) -> None:
        template, place, known = draft.template, self.place, draft.names
        draft.require_seen(number_formula(self.formula, known, place), place)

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
