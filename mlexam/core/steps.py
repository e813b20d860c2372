"""The declarations that a template is made of: steps, their mistakes, and the functions behind them."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, get_origin

from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds import Kind
from mlexam.core.kinds.values import leaves
from mlexam.core.rng import Rng
from mlexam.core.typed import Formula
from mlexam.core.words import Wording

if TYPE_CHECKING:
    from mlexam.core.template import Template

Value = TypeVar("Value")
Function = Callable[..., Any]
Rubric = tuple[tuple[Fraction, str], ...]

# An answer at the end of its range may be rounded to just beyond it.
ROUNDING_ROOM = Fraction(1, 20)

OWN_STEPS = "steps"
"""The `also` of the steps that an exam file adds to a family. They are always asked, after all other parts."""

PREVIOUS = "previous_"
"""Before a step's name, this means its value in the iteration before."""

CLOSING_PARTS = ("drawing", "equation", "meaning")
"""The names under which `also` adds parts to a family."""

SEED = "_seed"
"""A rule that needs this gets `Problem.seed`."""


class Each(Mapping[Any, Value]):
    """Every value of an indexed step, by index (a tuple if it has several). Only what is read is an input."""

    def __init__(self, nodes: Mapping[Any, "Node"], read: Callable[["Node"], Value]) -> None:
        self._nodes = nodes
        self._read = read

    def __getitem__(self, index: Any) -> Value:
        return self._read(self._nodes[index])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __contains__(self, index: object) -> bool:
        return index in self._nodes

    def mapped(self, change: Callable[[Value], Any]) -> "Each[Any]":
        return Each(self._nodes, lambda node: change(self._read(node)))

    def of(self, first: Any) -> list[Value]:
        """The values whose first index is `first`."""
        return [self[index] for index in self._nodes if index[0] == first]


@dataclass(frozen=True)
class Rule:
    """A function, and the names of what it needs. `whole` are those that want `Each` value of a step."""

    function: Function
    needs: tuple[str, ...]
    whole: frozenset[str] = frozenset()
    formula: Formula | None = None

    @classmethod
    def of(cls, function: Function) -> Self:
        parameters = inspect.signature(function).parameters
        whole = frozenset(name for name, parameter in parameters.items() if _is_each(parameter.annotation))
        return cls(function, tuple(parameters), whole)

    @classmethod
    def of_formula(cls, formula: Formula) -> Self:
        needs = tuple(sorted(formula.names))
        return cls(lambda *values: formula.evaluate(dict(zip(needs, values, strict=True))), needs, formula=formula)

    def with_arguments(self, changes: Mapping[str, Function]) -> Self:
        """This rule, with `changes` done to some of its arguments first."""

        def function(*values: Any) -> Any:
            named = zip(self.needs, values, strict=True)
            return self.function(*[changes[name](value) if name in changes else value for name, value in named])

        return replace(self, function=function)


def _is_each(annotation: Any) -> bool:
    if isinstance(annotation, str):
        return annotation.partition("[")[0] == "Each"
    return Each in (annotation, get_origin(annotation))


@dataclass(frozen=True)
class Form:
    """A named form of a family: a test of its data. `~form` is its opposite, and `first & second` needs both."""

    name: str
    test: Rule

    def __invert__(self) -> "Form":
        return Form(f"not_{self.name}", Rule(lambda *values: not self.test.function(*values), self.test.needs))

    def __and__(self, other: "Form") -> "Form":
        split = len(self.test.needs)

        def both(*values: Any) -> bool:
            return self.test.function(*values[:split]) and other.test.function(*values[split:])

        return Form(f"{self.name}_and_{other.name}", Rule(both, self.test.needs + other.test.needs))


When: TypeAlias = Form | Function | None


@dataclass(frozen=True)
class Passage:
    """Wording that is printed on the data for which `when` holds, and where a part rests on a step it is `about`."""

    text: Wording
    when: Rule | None = None
    about: frozenset[str] = frozenset()


Passages: TypeAlias = tuple[Passage, ...]


@dataclass(frozen=True)
class Mistake:
    """A known wrong method. Its `id` never changes. Its `name` completes "It is consistent with ...", and may.

    A draw is refused if a `guarded` mistake would earn full marks on it.
    """

    id: str
    name: str = field(compare=False)
    guarded: bool = field(default=True, compare=False)


@dataclass(frozen=True)
class Convention:
    """Annotate a field of the data with this: a student who makes `mistake` works as if the field had `value`.

    `value` may be a function of the true value. A number stands for every number in the field.
    """

    value: Any
    mistake: Mistake


@dataclass(frozen=True)
class OtherRule:
    """How a mistake or a further route does one step, on the data for which `when` holds."""

    rule: Rule
    when: Rule | None


@dataclass(frozen=True, eq=False)
class Step:
    """One declared step. `Template.part` explains the fields."""

    template: "Template"
    name: str
    pattern: str
    indexes: tuple[str, ...]
    rule: Rule
    askable: bool
    kind: Kind | Rule | None
    when: Rule | None
    prompt: Passages = ()
    symbol: Passages = ()
    formula: Passages = ()
    work: Passages = ()
    entry: Passages = ()
    note: Passages = ()
    hint: Passages = ()
    quiet: bool = False
    small: bool = False
    tolerance_units: int = 1
    points: Fraction | int = 1
    minutes: float | None = None
    rubric: Rubric = ()
    criteria: tuple[Passages, ...] = ()
    below: Passages = ()
    canvas: Passages = ()
    also: str = ""
    options: Mapping[str, Passages] = field(default_factory=dict)
    mistakes: dict[Mistake, OtherRule] = field(default_factory=dict)
    routes: list[OtherRule] = field(default_factory=list)
    limits: list[Rule] = field(default_factory=list)

    def mistake(self, name: str | Mistake, when: When = None) -> Callable[[Function], Function]:
        """Declare a wrong rule for this step. The function's name is the mistake's id.

        Give several steps one `Mistake` to make it run through them all. It is then charged once.
        """

        def add(function: Function) -> Function:
            self.mistakes[self.template.named_mistake(name, function.__name__)] = self._other(function, when)
            return function

        return add

    def wrong_formula(self, mistake: Mistake, formula: str | Formula | Rule, when: When = None) -> None:
        """Declare a wrong rule as a formula."""
        self.mistakes[self.template.named_mistake(mistake)] = self._other(formula, when)

    def route(self, rule: Function | str, when: When = None) -> Function | str:
        """Declare another right way to do this step, as a function or a formula."""
        self.routes.append(self._other(rule, when))
        return rule

    def possible(self, test: Function | str) -> Function | str:
        """Declare a test that every value of this step passes. It names this step, and may name the data."""
        self.limits.append(self.template.rule(test, (*self.indexes, self.name), steps=False))
        return test

    def within(self, *limits: Function | str | int) -> None:
        """Declare that this step's numbers lie from the least to the greatest number in `limits`.

        A limit is a number, the name of some data, or a function of the data.
        """
        rules = [Rule(lambda at: at, (each,)) if isinstance(each, str) else each for each in limits]
        known = [self.template.rule(each, self.indexes, steps=False) for each in rules if not isinstance(each, int)]

        def holds(value: Any, *data: Any) -> bool:
            inputs = iter(data)
            found = [rule.function(*islice(inputs, len(rule.needs))) for rule in known]
            ends = [approximate(end) for end in leaves([found, [each for each in limits if isinstance(each, int)]])]
            low, high = min(ends), max(ends)
            low, high = low - abs(low) * ROUNDING_ROOM, high + abs(high) * ROUNDING_ROOM
            return all(entry is not UNDEFINED and low <= approximate(entry) <= high for entry in leaves(value))

        self.limits.append(Rule(holds, (self.name, *(name for rule in known for name in rule.needs))))

    def initially(self, start: Function | str) -> Function | str:
        """Declare what `previous_<this step>` is in the first iteration: a function, or the name of data or a step."""
        rule = Rule(lambda value: value, (start,)) if isinstance(start, str) else Rule.of(start)
        self.template.starts[self.name] = self.template.rule(rule, self.indexes)
        return start

    def lettered(self, seed: str) -> dict[str, str]:
        """The ids of this step's `options` by letter, in one student's order."""
        return dict(zip(ascii_uppercase, Rng(seed, "options").shuffled(sorted(self.options)), strict=False))

    def _other(self, rule: Function | Formula | Rule | str, when: When) -> OtherRule:
        applies = self.template.rule(when, self.indexes) if when else None
        return OtherRule(self.template.rule(rule, self.indexes, kind=self.kind), applies)


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A step at one index of one problem. `bit` stands for it in a set of nodes held as an integer."""

    step: Step
    id: str
    bindings: Mapping[str, Any]
    bit: int
