"""A family of problems: its data, its steps and their wording, and how to draw fair data."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, count
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from mlexam.core.given import Given
from mlexam.core.kinds import Kind
from mlexam.core.steps import Function, Mistake, Rubric, Rule, Step
from mlexam.core.validation import complaint
from mlexam.core.words import Wording
from mlexam.errors import MlexamError, TemplateError, suggestion


@dataclass(eq=False)
class Template:
    """Declare a family, then add to it with the decorators.

    In every decorated function the argument names are the graph's edges. An argument names a field or property of
    `given`, `given` itself, an index, or an earlier step. An indexed step arrives as its value at the same index or,
    when annotated `Each`, as a mapping of all its values.

    `text` is the question, `closing` ends the worked solution, and `parts` (ids or patterns, of which those that
    exist are used) are asked by default, unless `parts_for(given)` gives others for a form of the data. Wording can
    call `helpers` by name. Raise `revision` when a change alters keys or marking.
    """

    id: str
    title: str
    given: type[Given]
    text: str
    parts: Sequence[str] = ("*",)
    closing: str = ""
    helpers: Sequence[Function] = ()
    revision: int = 1
    parts_for: Callable[[Any], Sequence[str]] | None = None
    steps: dict[str, Step] = field(default_factory=dict, init=False)
    indexes: dict[str, Rule] = field(default_factory=dict, init=False)
    mistakes: dict[str, Mistake] = field(default_factory=dict, init=False)
    exhibits: dict[str, Rule] = field(default_factory=dict, init=False)
    conditions: dict[str, Rule] = field(default_factory=dict, init=False)
    drawer: Function | None = field(default=None, init=False)

    def draw(self, function: Function) -> Function:
        """Declare `function(rng, **options) -> Given`. Its keywords become options in the exam file."""
        self.drawer = function
        return function

    def index(self, function: Function) -> Function:
        """Declare the values of the `{name}` in step ids. They may depend on the data and on earlier indexes."""
        self.indexes[self._new_name(function)] = self.rule(function, tuple(self.indexes), steps=False)
        return function

    def part(
        self,
        prompt: str,
        kind: Kind | Callable[..., Kind],
        *,
        id: str = "",
        when: Function | None = None,
        formula: str = "",
        work: str = "",
        entry: str = "",
        note: str = "",
        hint: str = "",
        quiet: bool = False,
        small: bool = False,
        units: int = 1,
        points: Fraction | int = 1,
        rubric: Rubric = (),
    ) -> Callable[[Function], Step]:
        """Declare a step that can be asked.

        `id` defaults to the function's name; `{index}` in it repeats the step. `when` says on which data the step
        exists. The solution prints `note`, then `formula` = `work` = the result. For a vector or matrix, `entry` is the
        working of entry `i` (or `i`, `j`), counted from 0. A `quiet` step is printed only when asked.
        `hint` defaults to the formula. `small` asks for significant figures, and `units` widens the tolerance
        where hand working piles up rounding. A `rubric` lists the points that a person gives an open answer.
        """
        wording = {"prompt": prompt, "formula": formula, "work": work, "entry": entry, "note": note, "hint": hint}
        marking = {"small": small, "units": units, "points": points, "rubric": rubric}
        return self._adder(id, kind, when, askable=True, quiet=quiet, **wording, **marking)

    def step(
        self,
        prompt: str = "",
        kind: Kind | Callable[..., Kind] | None = None,
        *,
        id: str = "",
        when: Function | None = None,
        formula: str = "",
        work: str = "",
        entry: str = "",
        note: str = "",
        small: bool = False,
    ) -> Callable[[Function], Step]:
        """Declare working that is never asked. With a prompt it is printed, and with a kind it may be rounded."""
        wording = {"prompt": prompt, "formula": formula, "work": work, "entry": entry, "note": note}
        return self._adder(id, kind, when, small=small, **wording)

    def exhibit(self, function: Function) -> Function:
        """Declare a table, figure or piece of mathematics that wording inserts as `<< name >>`."""
        self.exhibits[self._new_name(function)] = self.rule(function, tuple(self.indexes))
        return function

    def fair(self, condition: str) -> Callable[[Function], Function]:
        """Declare a test that every draw must pass. It never applies to fixed data or to a student's values."""

        def add(function: Function) -> Function:
            self.conditions[condition] = self.rule(function, ())
            return function

        return add

    @cached_property
    def data_names(self) -> frozenset[str]:
        properties = {name for name in dir(self.given) if not name.startswith("_")} - set(dir(Given))
        return frozenset({*self.given.model_fields, *properties})

    @cached_property
    def options(self) -> type[BaseModel]:
        """The keywords of the draw function, as a model."""
        keywords = list(inspect.signature(self.drawer, eval_str=True).parameters.values())[1:] if self.drawer else []
        fields: dict[str, Any] = {
            keyword.name: (Any if keyword.annotation is keyword.empty else keyword.annotation, keyword.default)
            for keyword in keywords
        }
        return create_model("Options", __config__=ConfigDict(extra="forbid"), **fields)

    def read_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """`options` validated, with the defaults filled in."""
        try:
            return dict(self.options.model_validate(options))
        except ValidationError as error:
            raise MlexamError(f"options of {self.id}: {complaint(error, self.options.model_fields)}") from None

    def named_mistake(self, mistake: str | Mistake, function_name: str) -> Mistake:
        """The template's one Mistake for this declaration."""
        if isinstance(mistake, str):
            # A name that is given twice is one mistake, and functions may share a name, as lambdas do.
            same = (known.id for known in self.mistakes.values() if known.name == mistake)
            numbered = (f"{function_name}_{number}" for number in count(2))
            free = (id for id in chain([function_name], numbered) if id not in self.mistakes)
            mistake = Mistake(next(chain(same, free)), mistake)
        name = Wording.of(mistake.name, f"{self.id}.mistake.{mistake.id}")
        known = self.mistakes.setdefault(mistake.id, Mistake(mistake.id, name))
        if known.name != name:
            raise TemplateError(f"{self.id}: two mistakes have the id '{mistake.id}'. Rename one.")
        return known

    def _adder(self, pattern: str, kind: Any, when: Function | None, **fields: Any) -> Callable[[Function], Step]:
        indexes = tuple(re.findall(r"\{(\w+)\}", pattern))
        for index in indexes:
            if index not in self.indexes:
                raise TemplateError(f"{self.id}: no index '{index}' for '{pattern}'. {suggestion(index, self.indexes)}")

        def add(function: Function) -> Step:
            name = self._new_name(function)
            self.steps[name] = Step(
                name,
                pattern or name,
                indexes,
                self.rule(function, indexes),
                self,
                kind=self.rule(kind, indexes, steps=False) if callable(kind) else kind,
                when=self.rule(when, indexes, steps=False) if when else None,
                **fields,
            )
            return self.steps[name]

        return add

    def _new_name(self, function: Function) -> str:
        name = function.__name__
        if name in {*self.data_names, *self.steps, *self.indexes, *self.exhibits}:
            raise TemplateError(f"{self.id}: the name '{name}' is taken. Rename the function; `id=` keeps a part's id.")
        return name

    def rule(self, function: Function, indexes: tuple[str, ...], steps: bool = True) -> Rule:
        rule = Rule.of(function)
        known = {"given", *self.data_names, *indexes, *(self.steps if steps else ())}
        for name in rule.needs:
            # An `Each` may name a later step, as when an iteration starts from the one before it.
            if name not in known and not (steps and name in rule.whole):
                raise TemplateError(
                    f"{self.id}: {function.__name__}() needs '{name}', which is not known there. "
                    + suggestion(name, sorted(known))
                )
        return rule
