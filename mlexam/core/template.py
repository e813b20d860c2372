"""A family of problems: its data, its steps and their wording, and how to draw fair data."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, count
from string import ascii_uppercase
from typing import Any, TypeAlias, TypedDict, Unpack

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from mlexam.core.drawing import empty_frame
from mlexam.core.given import Given
from mlexam.core.kinds import Choice, Drawing, Kind, Number
from mlexam.core.rng import Rng
from mlexam.core.steps import (
    PREVIOUS,
    SEED,
    Convention,
    Form,
    Function,
    Mistake,
    Passage,
    Passages,
    Rubric,
    Rule,
    Step,
    When,
)
from mlexam.core.typed import Formula, parse_formula
from mlexam.core.validation import complaint
from mlexam.core.words import Wording
from mlexam.errors import MlexamError, TemplateError, suggestion

Words: TypeAlias = str | Mapping[Form, str]
"""Wording, or wording by form. Every form that holds is printed."""
KindOfStep: TypeAlias = Kind | Callable[..., Kind]

WORDED = ("prompt", "symbol", "formula", "work", "entry", "note", "hint", "below", "canvas")


class StepOptions(TypedDict, total=False):
    """`Template.part` explains these."""

    id: str
    when: When
    symbol: Words
    formula: Words
    work: Words
    entry: Words
    note: Words
    hint: Words
    quiet: bool
    small: bool
    tolerance_units: int
    units: int
    points: Fraction | int
    minutes: float
    rubric: Rubric
    criteria: Sequence[str]
    below: Words
    canvas: Words
    also: str


@dataclass(eq=False)
class Template:
    """Declare a family, then add to it with the decorators.

    In every decorated function the argument names are the graph's edges. An argument names a field or property of
    `given`, `given` itself, an index, or an earlier step. An indexed step arrives as its value at the same index or,
    when annotated `Each`, as a mapping of all its values. `previous_<step>` is its value in the iteration before.

    `text` begins the question, `closing` ends the worked solution, and `parts` (ids or patterns, of which those that
    exist are used) are asked by default, unless `parts_for(given)` gives others for a form of the data. Wording can
    call `helpers` by name. `symbols` is the LaTeX for data and indexes in formulas.
    `revision` is accepted from templates of the first release, and has no effect.
    """

    id: str
    title: str
    given: type[Given]
    text: str = ""
    parts: Sequence[str] = ("*",)
    closing: Words = ""
    helpers: Sequence[Function] = ()
    revision: int = 1
    parts_for: Callable[[Any], Sequence[str]] | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict, init=False)
    indexes: dict[str, Rule] = field(default_factory=dict, init=False)
    starts: dict[str, Rule] = field(default_factory=dict, init=False)
    mistakes: dict[str, Mistake] = field(default_factory=dict, init=False)
    conventions: dict[Mistake, dict[str, Any]] = field(default_factory=dict, init=False)
    exhibits: dict[str, Rule] = field(default_factory=dict, init=False)
    conditions: dict[str, Rule] = field(default_factory=dict, init=False)
    drawer: Function | None = field(default=None, init=False)
    # An exam file may hold any formula. A family's own, like its functions, may need a score of 10^-500.
    limits_formulas: bool = field(default=False, init=False)
    base: "Template | None" = field(default=None, init=False)
    """The template that this one extends."""
    complete: Callable[[Rng, Given], Given] | None = field(default=None, init=False)
    """Draws the fields that the data of `base` lacks."""
    unstated: frozenset[str] = field(default=frozenset(), init=False)
    """The drawn variables that the statement does not print."""
    named_parts: tuple[str, ...] = field(default=(), init=False)
    """The ids of parts, such as `gain.Wind`, that formulas use like the names of steps."""
    recap: Passages = field(default=(), init=False)
    """The statement of the earlier question whose data this one uses."""

    def __post_init__(self) -> None:
        self.title = Wording.of(self.title, f"{self.id}.title")
        self.statement = self._passages("text", self.text)
        self.conclusion = self._passages("closing", self.closing)
        for name, declared in self.given.model_fields.items():
            for each in declared.metadata:
                if isinstance(each, Convention):
                    self.conventions.setdefault(self.named_mistake(each.mistake), {})[name] = each.value

    def extended(self, id: str, title: str | None = None, given: type[Given] | None = None) -> "Template":
        """A copy to which steps and wording can be added, while this template stays as it is.

        `given` is a subclass of the data, with more fields.
        """
        other = Template(id, "", given or self.given)
        vars(other).update({each.name: copy(getattr(self, each.name)) for each in fields(self) if each.name != "given"})
        other.id, other.title, other.base = id, self.title if title is None else title, self
        other.statement, other.conclusion = self.statement, self.conclusion
        other.steps = {
            name: replace(
                step, template=other, mistakes={**step.mistakes}, routes=[*step.routes], limits=[*step.limits]
            )
            for name, step in self.steps.items()
        }
        return other

    def passage(self, name: str, text: str, when: When = None, about: Collection[str] = ()) -> None:
        """Go on with the question, on the data for which `when` holds. A blank line starts a new paragraph.

        `about` names steps. The passage is then printed only if one of them is asked, or is needed for what is asked.
        """
        steps = frozenset([about] if isinstance(about, str) else about)
        self.statement += tuple(replace(each, about=steps) for each in self._passages(f"text.{name}", text, when))

    def stories(self, openings: Mapping[Any, str]) -> None:
        """Begin the question with the words for the `story` of its data. A story that is left out has none."""
        told = (self._passages(f"text.story.{name}", text, self.has("story", name)) for name, text in openings.items())
        self.statement = (*chain.from_iterable(told), *self.statement)

    def closing_passage(self, name: str, text: str, when: When = None) -> None:
        """Go on with the end of the worked solution."""
        self.conclusion += self._passages(f"closing.{name}", text, when)

    def form(self, test: Function) -> Form:
        """Name a form of the family by a test of its data, for `when` and for wording by form."""
        return Form(test.__name__, Rule.of(test))

    def has(self, name: str, *values: Any) -> Form:
        """The form in which a field, property, index or step has one of `values`.

        Without `values`, it must be set: not None, False or empty. The number 0 is set.
        """

        def holds(value: Any) -> bool:
            if values:
                return value in values
            return len(value) > 0 if isinstance(value, Collection) else value is not None and value is not False

        return Form("_".join(map(str, (name, *values))), self.rule(Rule(holds, (name,)), tuple(self.indexes)))

    def draw(self, function: Function) -> Function:
        """Declare `function(rng, **options) -> Given`. Its keywords become options in the exam file."""
        self.drawer = function
        return function

    def index(self, function: Function) -> Function:
        """Declare the values of the `{name}` in step ids. They may depend on the data and on earlier indexes."""
        self.indexes[self._new_name(function.__name__)] = self.rule(function, tuple(self.indexes), steps=False)
        return function

    def part(self, prompt: Words, kind: KindOfStep, **options: Unpack[StepOptions]) -> Callable[[Function], Step]:
        """Declare a step that can be asked.

        `id` defaults to the function's name; `{index}` in it repeats the step. `when` says on which data the step
        exists. The solution prints `note`, then `formula` = `work` = the result. For a vector or matrix, `entry` is the
        working of entry `i` (or `i`, `j`), counted from 0. `symbol` is the LaTeX that stands for the step in formulas.
        An entry's number follows it as a subscript, or stands where it has `_@`.
        `below` is printed under the prompt, also when an exam file replaces that: a list of options, say.
        A `quiet` step is printed only when asked. `hint` is the first hint. `small` asks for significant figures.
        `tolerance_units` (or `units`) widens the tolerance where hand working piles up rounding.
        `minutes` replaces the estimate of the time that the part takes by hand.
        A `rubric` lists the points that a person gives an open answer. The solution prints its texts, or `criteria` in
        their place. `canvas` prints what a drawing is made on. A part with `also` closes the question, has that name
        as its id, and is asked only if the exam file lists the name under `also`.
        """
        return lambda function: self._add(function.__name__, function, True, kind, {"prompt": prompt, **options})

    def add_part(self, name: str, rule: Rule, prompt: Words, kind: KindOfStep, **options: Unpack[StepOptions]) -> Step:
        """As `part`, where the name and the inputs of the step are known only when the program runs."""
        return self._add(name, rule, True, kind, {"prompt": prompt, **options})

    def step(
        self, prompt: Words = "", kind: KindOfStep | None = None, **options: Unpack[StepOptions]
    ) -> Callable[[Function], Step]:
        """Declare working that is never asked. With a prompt it is printed, and with a kind it may be rounded."""
        return lambda function: self._add(function.__name__, function, False, kind, {"prompt": prompt, **options})

    def formula(
        self,
        equation: str,
        prompt: Words = "",
        kind: KindOfStep | Rule | None = None,
        *,
        askable: bool = True,
        **options: Unpack[StepOptions],
    ) -> Step:
        """Declare a step by an equation, such as `slope = sxy / sxx`, which also gives its formula and its working.

        Lists are worked entry by entry. The kind is a Number unless given. A step without a prompt is never asked.
        """
        name, _, formula = map(str.strip, equation.partition("="))
        return self._add(name, formula, askable and bool(prompt), kind or Number(), {"prompt": prompt, **options})

    def cases(
        self,
        name: str,
        formulas: Mapping[Form, str],
        prompt: Words,
        kind: KindOfStep | None = None,
        *,
        askable: bool = True,
        **options: Unpack[StepOptions],
    ) -> list[Step]:
        """Declare a step whose formula depends on the form. Later steps know it as `name`, whichever form holds.

        The result has a step for each form, in order, to which its mistakes can be added.
        """
        pattern, steps = options.get("id", name), []
        for form, formula in formulas.items():
            case = re.sub(r"\W", "_", f"{name}_{form.name}")
            settings: StepOptions = {**options, "id": pattern, "when": form}
            steps.append(self.formula(f"{case} = {formula}", prompt, kind, askable=askable, **settings))
        present = Rule(lambda *values: next((v for v in values if v is not None), None), tuple(s.name for s in steps))
        self._add(name, present, False, None, {"id": f"case.{pattern}", "symbol": options.get("symbol", "")})
        return steps

    def meaning(
        self, prompt: Words, options: Mapping[str, Words], *, when: When = None, note: Words = "", hint: Words = ""
    ) -> Callable[[Function], Step]:
        """Declare the closing choice that `also = ["meaning"]` asks. The function returns the id of the right option.

        It should work from the steps that students answer, so that it follows through from their own result.
        Each student has the `options` in another order. Declare one for each form of the family, with `when`.
        """

        def add(function: Function) -> Step:
            name, ids = function.__name__, tuple(options)
            chosen = self._add(name, function, False, Choice(ids), {"when": when})

            def letter(option: str, seed: str) -> str:
                return next(letter for letter, id in asked.lettered(seed).items() if id == option)

            worded = {id: self._passages(f"{name}.option.{id}", text) for id, text in options.items()}
            settings = {"prompt": prompt, "note": note, "hint": hint, "when": when, "options": worded}
            kind = Choice(tuple(ascii_uppercase[: len(ids)]))
            rule = Rule(letter, (name, SEED))
            asked = self._add(f"{name}_letter", rule, True, kind, {"also": "meaning", **settings})
            return chosen

        return add

    def drawing(
        self,
        prompt: Words,
        rubric: Sequence[str],
        *,
        on: Function | None = None,
        height: int = 80,
        when: When = None,
        hint: Words = "",
    ) -> Callable[[Function], Function]:
        """Declare the drawing that `also = ["drawing"]` asks. The function gives the right Figure, and is an exhibit.

        It should work from the steps that students answer: a marker also sees it with the student's own values.
        `on` gives the printed axes, from the data alone. Without it, there is an empty frame of `height` millimetres.
        Each text of the `rubric` is worth a point.
        """

        def add(function: Function) -> Function:
            name = self.exhibit(function).__name__
            figure = self.exhibits[name]
            self.exhibits[f"{name}_canvas"] = self.rule(on or (lambda: empty_frame(height)), (), steps=False)
            self.add_part(
                f"{name}_drawn",
                replace(figure, function=lambda *values: figure.function(*values).description),
                prompt,
                Drawing(height=height),
                also="drawing",
                when=when,
                hint=hint,
                note=f"<< {name} >>",
                canvas=f"<< {name}_canvas >>",
                points=len(rubric),
                rubric=tuple((Fraction(1), text) for text in rubric),
            )
            return function

        return add

    def exhibit(self, function: Function) -> Function:
        """Declare a table, figure or piece of mathematics that wording inserts as `<< name >>`."""
        self.exhibits[self._new_name(function.__name__)] = self.rule(function, tuple(self.indexes))
        return function

    def fair(self, condition: str) -> Callable[[Function], Function]:
        """Declare a test that every draw must pass. It never applies to fixed data or to a student's values."""

        def add(function: Function) -> Function:
            self.conditions[condition] = self.rule(function, ())
            return function

        return add

    @property
    def wording(self) -> Iterator[tuple[Wording, Step | None]]:
        """All the texts that can hold values, each with its step."""
        yield from ((passage.text, None) for passage in (*self.statement, *self.conclusion))
        for step in self.steps.values():
            yield from ((passage.text, step) for name in WORDED for passage in getattr(step, name))
            yield from ((passage.text, step) for each in (*step.options.values(), *step.criteria) for passage in each)

    @property
    def stated_data(self) -> type[Given]:
        """The data that an exam file can give."""
        return self.base.given if self.base and self.complete else self.given

    @cached_property
    def data_names(self) -> frozenset[str]:
        properties = {name for name in dir(self.given) if not name.startswith("_")} - set(dir(Given))
        return frozenset({*self.given.model_fields, *properties})

    @cached_property
    def options(self) -> type[BaseModel]:
        """The keywords of the draw function, as a model."""
        keywords = list(inspect.signature(self.drawer, eval_str=True).parameters.values())[1:] if self.drawer else []
        declared: dict[str, Any] = {
            keyword.name: (Any if keyword.annotation is keyword.empty else keyword.annotation, keyword.default)
            for keyword in keywords
        }
        return create_model("Options", __config__=ConfigDict(extra="forbid"), **declared)

    def read_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """`options` validated, with the defaults filled in."""
        try:
            return dict(self.options.model_validate(options))
        except ValidationError as error:
            raise MlexamError(f"options of {self.id}: {complaint(error, self.options.model_fields)}") from None

    def named_mistake(self, mistake: str | Mistake, function_name: str = "") -> Mistake:
        """The template's one Mistake for this declaration."""
        if isinstance(mistake, str):
            # A name that is given twice is one mistake, and functions may share a name, as lambdas do.
            same = (known.id for known in self.mistakes.values() if known.name == mistake)
            numbered = (f"{function_name}_{number}" for number in count(2))
            free = (id for id in chain([function_name], numbered) if id not in self.mistakes)
            mistake = Mistake(next(chain(same, free)), mistake)
        name = Wording.of(mistake.name, f"{self.id}.mistake.{mistake.id}")
        known = self.mistakes.setdefault(mistake.id, replace(mistake, name=name))
        if known.name != name:
            raise TemplateError(f"{self.id}: two mistakes have the id '{mistake.id}'. Rename one.")
        return known

    def rule(
        self,
        source: Function | Form | Formula | Rule | str,
        indexes: Sequence[str],
        steps: bool = True,
        kind: Any = None,
    ) -> Rule:
        """`source` as a Rule that needs only what is known so far. A string is a formula, in the symbols of `kind`."""
        known = {"given", SEED, *self.data_names, *indexes, *((*self.steps, *self.named_parts) if steps else ())}
        if isinstance(source, str):
            names = [*sorted(known), *re.findall(rf"\b{PREVIOUS}\w+", source)]
            source = parse_formula(source, names, kind.symbol_names if isinstance(kind, Kind) else ())
        if isinstance(source, Formula):
            return Rule.of_formula(replace(source, limited=self.limits_formulas))
        rule = source.test if isinstance(source, Form) else source if isinstance(source, Rule) else Rule.of(source)
        for name in rule.needs:
            # An iteration starts from steps of the one before it, which are declared later.
            if name not in known and not (steps and (name in rule.whole or name.startswith(PREVIOUS))):
                raise TemplateError(
                    f"{self.id}: {getattr(source, '__name__', 'a form or start')}() needs '{name}', "
                    f"which is not known there. {suggestion(name, sorted(known))}"
                )
        return rule

    def _add(self, name: str, rule: Function | Rule | str, askable: bool, kind: Any, options: dict[str, Any]) -> Step:
        if unknown := sorted(options.keys() - {"prompt", "options", *StepOptions.__annotations__}):
            nearest = suggestion(unknown[0], StepOptions.__annotations__)
            raise TemplateError(f"{self.id}: the step '{name}' has no setting '{unknown[0]}'. {nearest}")
        pattern, when = options.pop("id", "") or options.get("also") or name, options.pop("when", None)
        indexes = tuple(re.findall(r"\{(\w+)\}", pattern))
        for index in indexes:
            if index not in self.indexes:
                raise TemplateError(f"{self.id}: no index '{index}' for '{pattern}'. {suggestion(index, self.indexes)}")
        options.setdefault("tolerance_units", options.pop("units", 1))
        options |= {
            key: self._passages(f"{name}.{key}", options[key], None, indexes) for key in WORDED if key in options
        }
        criteria = options.get("criteria") or [text for _, text in options.get("rubric", ())]
        options["criteria"] = tuple(self._passages(f"{name}.rubric.{n}", text) for n, text in enumerate(criteria, 1))
        self.steps[name] = Step(
            self,
            self._new_name(name),
            pattern,
            indexes,
            self.rule(rule, indexes, kind=kind),
            askable,
            self.rule(kind, indexes, steps=False) if callable(kind) else kind,
            self.rule(when, indexes, steps=False) if when else None,
            **options,
        )
        return self.steps[name]

    def _passages(self, id: str, words: Words, when: When = None, indexes: Sequence[str] = ()) -> Passages:
        if not isinstance(words, str):
            by_form = (self._passages(f"{id}.{form.name}", text, form, indexes) for form, text in words.items())
            return tuple(chain.from_iterable(by_form))
        text = words if isinstance(words, Wording) else Wording.of(words, f"{self.id}.{id}")
        return (Passage(text, self.rule(when, indexes) if when else None),) if text else ()

    def _new_name(self, name: str) -> str:
        if name in {*self.data_names, *self.steps, *self.indexes, *self.exhibits}:
            raise TemplateError(f"{self.id}: the name '{name}' is taken. Rename the function; `id=` keeps a part's id.")
        return name
