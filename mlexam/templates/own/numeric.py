"""The steps that a formula works out: a number, a list, a matrix or yes and no; or a formula in symbols."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from mlexam.core.exact import is_number
from mlexam.core.given import Num, require
from mlexam.core.kinds import Count, Formula, Kind, Matrix, Number, Vector, YesNo
from mlexam.core.kinds.entries import is_within
from mlexam.core.steps import Mistake, Rule
from mlexam.core.typed import Formula as Parsed
from mlexam.core.typed import parse_formula
from mlexam.core.typed.formula_latex import symbol
from mlexam.core.typed.lists import depth, leaves
from mlexam.core.typed.operations import CONSTANTS
from mlexam.core.typed.symbolic import Algebra
from mlexam.core.words import OwnText
from mlexam.errors import MlexamError
from mlexam.templates.own.step import Draft, OwnStep
from mlexam.templates.own.variables import at, check_name, value_formula

MAX_ASKED_ENTRIES = 36
MAX_SYMBOLS = 12

_EQUALS = re.compile(r"(?<![<>=!])=(?![=]|[^(]*\))")


class CalculatedStep(OwnStep):
    """A step with a `prompt` is asked. `mistakes` are wrong formulas, by name."""

    formula: str
    small: bool = False
    mistakes: dict[str, str] = Field(default_factory=dict)

    def _add(self, draft: Draft, parse: Callable[[str, str], Parsed], kind: Kind | Rule, **options: Any) -> None:
        template, formula = draft.template, parse(self.formula, self.place)
        places = {name: f"{self.place}, mistake '{name}'" for name in self.mistakes}
        wrong = {name: parse(text, places[name]) for name, text in self.mistakes.items()}
        draft.require_seen(formula, self.place)
        step = template.formula(
            f"{self.name} = {formula.text}",
            OwnText(self.prompt or f"${symbol(self.name)}$"),
            kind,
            askable=bool(self.prompt),
            note=OwnText(self.why),
            small=self.small,
            points=self.points,
            **options,
        )
        for name, each in wrong.items():
            step.wrong_formula(Mistake(name, name), each)
            template.conditions[f"{places[name]} has a value"] = self._same_form(each, places[name])

    def _same_form(self, wrong: Parsed, place: str) -> Rule:
        """Refuses a mistake that could never be typed in the step's box, such as one number for a list."""
        needs = (self.name, *sorted(wrong.names))

        def holds(key: Any, *values: Any) -> bool:
            with suppress(ArithmeticError):
                value = wrong.evaluate(dict(zip(needs[1:], values, strict=True)))
                if not wrong.symbols and _form(value) != _form(key):
                    raise MlexamError(f"{place} gives {_form(value)}, but the step gives {_form(key)}.")
                if wrong.symbols and _form(value) not in ("a number", "a formula"):
                    raise MlexamError(f"{place} gives {_form(value)}, but the step gives a formula.")
            return True

        return Rule(holds, needs)


class FormulaStep(CalculatedStep):
    """Its answer kind follows from the value."""

    whole: bool = False
    low: int | None = None
    high: int | None = None
    possible: str = ""

    def add_to(self, draft: Draft) -> None:
        def parse(text: str, place: str) -> Parsed:
            return value_formula(text, draft.names, place)

        rule = draft.template.rule(parse(self.formula, self.place), ())
        self._add(draft, parse, replace(rule, function=lambda *values: self._kind_of(rule.function(*values))))
        within = Rule(lambda value: all(map(self._is_within, leaves(value))), (self.name,))
        draft.template.conditions[f"'{self.name}' agrees with its 'whole', 'low' and 'high'"] = within
        if self.possible:
            self._limit(draft)

    def _limit(self, draft: Draft) -> None:
        template = draft.template
        with at(f"'possible' of {self.place}"):
            test = parse_formula(self.possible, [*sorted(template.data_names), self.name])
            if not (test.is_condition and self.name in test.names):
                raise MlexamError(f"it must compare {self.name} with something, as in {self.name} <= 1")
        rule = Rule.of_formula(test)
        for_every_entry = replace(rule, function=lambda *values: all(leaves(rule.function(*values))))
        template.steps[self.name].limits.append(for_every_entry)
        template.conditions[f"'{self.name}' agrees with its 'possible'"] = for_every_entry

    def _is_within(self, entry: Any) -> bool:
        return not is_number(entry) or is_within(entry, self.low, self.high, self.whole)

    def _kind_of(self, value: Any) -> Kind | None:
        require(leaves(value), f"'{self.name}' is an empty list")
        if self.prompt and len(leaves(value)) > MAX_ASKED_ENTRIES:
            remedy = f"Ask for one entry, as in {self.name}[3], in a further step"
            raise MlexamError(f"{self.place} asks for more than {MAX_ASKED_ENTRIES} numbers. {remedy}.")
        match form := _form(value):
            case "a number":
                return (Count if self.whole else Number)(self.low, self.high)
            case "a list":
                return Vector(low=self.low, high=self.high, whole=self.whole)
            case "a matrix":
                return Matrix(whole=self.whole)
            case "yes or no":
                return YesNo()
            case "a list of yes and no" if not self.prompt:
                return None
        remedies = {
            "a list of yes and no": "Count them with sum(...), or multiply by 1 to ask for 1s and 0s",
            "a formula": 'Set kind = "formula", or put in a number for each symbol, as in g(w = 2)',
        }
        raise MlexamError(f"{self.place} gives {form}. {remedies.get(form, 'Make it give numbers, or a condition')}.")


def _rising(ends: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError("should be the lowest and the highest value, such as [-3, 3]")
    return ends


class SymbolicStep(CalculatedStep):
    """`symbols` has the range of each. An `=` in the formula makes it an equation."""

    symbols: Annotated[
        dict[str, Annotated[tuple[Num, ...], AfterValidator(_rising)]], Field(min_length=1, max_length=MAX_SYMBOLS)
    ]
    exact: bool | None = None

    @cached_property
    def is_equation(self) -> bool:
        return bool(_EQUALS.search(self.formula))

    def add_to(self, draft: Draft) -> None:
        def parse(text: str, place: str) -> Parsed:
            *left, right = map(str.strip, _EQUALS.split(text))
            if len(left) != self.is_equation:
                raise ValueError(f"{place}: an equation and its mistakes each have one '=', and a formula has none")
            text = right if not left else left[0] if right == "0" else f"{left[0]} - ({right})"
            return value_formula(text, draft.names, place, self.symbols)

        for name in self.symbols:
            check_name(name)
            if name in draft.template.steps or name == self.name:
                raise ValueError(f"{self.place}: '{name}' is a step, so it cannot be a symbol too. Rename one")
        rule = draft.template.rule(formula := parse(self.formula, self.place), ())
        # Numbers that are worked out from the data may need rounding.
        kind = Formula(self.symbols, not formula.names if self.exact is None else self.exact, self.is_equation)
        self._add(draft, parse, kind, **{"symbol": "0"} if self.is_equation else {})

        def is_sound(*values: Any) -> bool:
            value = rule.function(*values)
            if _form(value) not in ("a number", "a formula"):
                raise MlexamError(f"{self.place} gives {_form(value)}. Ask for one formula in each step.")
            if stray := sorted(getattr(value, "names", set()) - {*self.symbols, *CONSTANTS}):
                raise MlexamError(f"{self.place} has '{stray[0]}' from an earlier step. Add it to 'symbols'.")
            return kind.possible(value)

        condition = f"'{self.name}' has a value all over the ranges of its 'symbols'"
        draft.template.conditions[condition] = replace(rule, function=is_sound)


def _form(value: Any) -> str:
    entries = leaves(value)
    if all(map(is_number, entries)) and depth(value) <= 2:
        return ("a number", "a list", "a matrix")[depth(value)]
    if all(isinstance(entry, bool) for entry in entries):
        return "a list of yes and no" if depth(value) else "yes or no"
    return "a formula" if isinstance(value, Algebra) else "a list of formulas or words" if depth(value) else "words"
