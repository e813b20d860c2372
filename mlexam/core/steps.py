"""The declarations that a template is made of: steps, their mistakes, and the functions behind them."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, TypeVar, get_origin

from mlexam.core.kinds import Kind

if TYPE_CHECKING:
    from mlexam.core.template import Template

Value = TypeVar("Value")
Function = Callable[..., Any]
Rubric = tuple[tuple[Fraction, str], ...]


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

    def of(self, first: Any) -> list[Value]:
        """The values whose first index is `first`."""
        return [self[index] for index in self._nodes if index[0] == first]


@dataclass(frozen=True)
class Rule:
    """A function whose argument names say what it needs. `whole` are those that want `Each` value of a step."""

    function: Function
    needs: tuple[str, ...]
    whole: frozenset[str] = frozenset()

    @classmethod
    def of(cls, function: Function) -> Self:
        parameters = inspect.signature(function).parameters
        whole = frozenset(name for name, parameter in parameters.items() if _is_each(parameter.annotation))
        return cls(function, tuple(parameters), whole)


def _is_each(annotation: Any) -> bool:
    if isinstance(annotation, str):
        return annotation.partition("[")[0] == "Each"
    return Each in (annotation, get_origin(annotation))


@dataclass(frozen=True)
class Mistake:
    """A known wrong method. Its `id` never changes. Its `name` completes "It is consistent with ...", and may."""

    id: str
    name: str = field(compare=False)


@dataclass(frozen=True)
class WrongRule:
    """How a named mistake does one step, on the data for which `when` holds."""

    rule: Rule
    when: Rule | None


@dataclass(frozen=True, eq=False)
class Step:
    """One declared step. `Template.part` explains the fields."""

    name: str
    pattern: str
    indexes: tuple[str, ...]
    rule: Rule
    template: "Template"
    askable: bool = False
    prompt: str = ""
    kind: Kind | Rule | None = None
    when: Rule | None = None
    formula: str = ""
    work: str = ""
    entry: str = ""
    note: str = ""
    hint: str = ""
    quiet: bool = False
    small: bool = False
    units: int = 1
    points: Fraction | int = 1
    rubric: Rubric = ()
    mistakes: dict[Mistake, WrongRule] = field(default_factory=dict)

    def mistake(self, name: str | Mistake, when: Function | None = None) -> Callable[[Function], Function]:
        """Declare a wrong rule for this step. The function's name is the mistake's id.

        Give several steps one `Mistake` to make it run through them all. It is then charged once.
        """

        def add(function: Function) -> Function:
            applies = self.template.rule(when, self.indexes) if when else None
            wrong = WrongRule(self.template.rule(function, self.indexes), applies)
            self.mistakes[self.template.named_mistake(name, function.__name__)] = wrong
            return function

        return add


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A step at one index of one problem. `bit` stands for it in a set of nodes held as an integer."""

    step: Step
    id: str
    bindings: Mapping[str, Any]
    bit: int
