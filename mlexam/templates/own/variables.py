"""The variables of a numeric problem: drawn from a range or a list, constant, or worked out from the others."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import Annotated, Any, Self

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    PositiveInt,
    Tag,
    create_model,
    model_validator,
)

from mlexam.core.exact import Exact, exact, is_number
from mlexam.core.given import Given, Num, require, to_number
from mlexam.core.kinds.values import mapped, thaw
from mlexam.core.rng import Rng
from mlexam.core.typed import Formula, parse_formula
from mlexam.core.typed.list_functions import MAX_ENTRIES
from mlexam.core.typed.lists import depth, is_list, leaves
from mlexam.errors import IllPosed, MlexamError
from mlexam.templates.own.definition import Entry, OneOrMore

MAX_RANGE_VALUES = 10**12


def _to_numbers(value: Any) -> Any:
    rows = {(depth(row), len(row)) if is_list(row) else () for row in value} if is_list(value) else {()}
    if len(rows) != 1 or depth(value) > 2 or not all(map(all, rows)):
        raise ValueError("should be a number, a list of numbers, or a matrix whose rows have one length")
    return mapped(value, to_number)


Numbers = Annotated[
    Any,
    PlainValidator(_to_numbers),
    PlainSerializer(lambda value: thaw(mapped(value, lambda x: x.p if x.q == 1 else str(x)))),
]
"""A number, a list or a matrix."""


class Range(Entry):
    """Numbers from a range, or from `values`. With `count` it is a list or a matrix, and `values` alone are fixed."""

    start: Num = Field(None, alias="from")
    to: Num = None
    step: Num = exact(1)
    values: Numbers = None
    count: Annotated[tuple[PositiveInt, ...], OneOrMore, Field(max_length=2)] = ()
    distinct: bool = False

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if self.values is not None:
            if self.model_fields_set & {"start", "to", "step"}:
                raise ValueError("give either 'values' or a range with 'from' and 'to'")
            if depth(self.values) not in ((1,) if self.count else (1, 2)):
                raise ValueError("'values' should be a list, such as [2, 4, 9]")
        elif self.start is None or self.to is None:
            raise ValueError(f"'{'from' if self.start is None else 'to'}' is missing")
        elif self.step <= 0:
            raise ValueError("'step' should be more than 0")
        elif self.start + self.step > self.to:
            raise ValueError("the range needs two values or more. Raise 'to', or set a smaller 'step'")
        elif self.start + self.step * MAX_RANGE_VALUES < self.to:
            raise ValueError(f"the range has more than {MAX_RANGE_VALUES:,} values. Set a larger 'step'")
        if prod(self.count) > MAX_ENTRIES:
            raise ValueError(f"'count' asks for more than {MAX_ENTRIES:,} numbers")
        if self.distinct and not self.count:
            raise ValueError("'distinct' is for a list. Say how many numbers it has, as in count = 5")
        available = len(set(self.values)) if self.values else int((self.to - self.start) / self.step) + 1
        if self.distinct and prod(self.count) > available:
            raise ValueError(f"{prod(self.count)} distinct numbers are wanted, but there are only {available}")
        return self

    @property
    def is_fixed(self) -> bool:
        return bool(self.values) and not self.count

    def draw(self, rng: Rng) -> Any:
        if self.is_fixed:
            return self.values
        numbers: list[Exact] = []
        while len(numbers) < prod(self.count):
            number = rng.choice(self.values) if self.values else rng.decimal(self.start, self.to, self.step)
            numbers += [] if self.distinct and number in numbers else [number]
        if len(self.count) == 2:
            return tuple(tuple(numbers[at : at + self.count[1]]) for at in range(0, len(numbers), self.count[1]))
        return tuple(numbers) if self.count else numbers[0]


def _form(variable: Any) -> str:
    tags: dict[type, str] = {dict: "(range)", list: "(list)", str: "(formula)"}
    return tags.get(type(variable), "(number)")


# Brackets keep a tag out of the place that a complaint names.
Variable = Annotated[
    Annotated[Range, Tag("(range)")]
    | Annotated[tuple[Numbers, ...], Field(min_length=1), Tag("(list)")]
    | Annotated[str, Tag("(formula)")]
    | Annotated[Num, Tag("(number)")],
    Discriminator(_form),
]


class _Values(Given):
    model_config = ConfigDict(protected_namespaces=())


class Variables:
    """`given` has a field for each variable, and `varying` names those that can differ between students.

    Formulas can also use the `known` data, of a family or an earlier question.
    """

    def __init__(self, variables: Mapping[str, Variable], known: Collection[str] = ()) -> None:
        for name in variables:
            check_name(name)
        self._sources = {name: source for name, source in variables.items() if not isinstance(source, str)}
        self._formulas = {
            name: value_formula(source, [*variables, *known], f"variable '{name}'")
            for name, source in variables.items()
            if isinstance(source, str)
        }
        try:
            needs = {name: sorted(formula.names) for name, formula in self._formulas.items()}
            self._derived = [name for name in TopologicalSorter(needs).static_order() if name in needs]
        except CycleError as cycle:
            raise ValueError(f"these variables are defined by one another: {', '.join(cycle.args[1][1:])}") from None
        self.varying = {name for name, source in self._sources.items() if _varies(source)}
        self._known = {name for formula in self._formulas.values() for name in formula.names} - variables.keys()
        for name in self._derived:
            if self._formulas[name].names & (self.varying | self._known):
                self.varying.add(name)
        fields: dict[str, Any] = {
            name: (Num if _is_single(source) else Numbers, ...) for name, source in variables.items()
        }
        self.given: type[Given] = create_model("Values", __base__=_Values, **fields)

    def draw(self, rng: Rng, data: Given) -> Given:
        known = {name: getattr(data, name) for name in self._known}
        values = {name: _drawn(source, rng) for name, source in self._sources.items()}
        for name in self._derived:
            try:
                values[name] = self._formulas[name].evaluate(known | values)
            except ArithmeticError as error:
                raise IllPosed(f"'{name}' has no value: {error}") from None
            entries = leaves(values[name])
            require(all(map(is_number, entries)), f"'{name}' should be numbers: to count a condition, multiply it by 1")
            is_exact = all(entry.is_Rational for entry in entries)
            require(is_exact, f"'{name}' cannot be printed exactly: use round() in its formula")
        return self.given.from_data(values)


def check_name(name: str) -> None:
    if name == "given" or hasattr(Given, name):
        raise ValueError(f"the name '{name}' is reserved. Choose another")
    try:
        usable = name.isidentifier() and parse_formula(name, [name]).names == {name}
    except MlexamError:
        usable = False
    if not usable:
        raise ValueError(f"a formula could not use the name '{name}'. Use a letter, then letters, digits and _")


def value_formula(text: str, names: Collection[str], place: str, symbols: Collection[str] = ()) -> Formula:
    with at(place):
        formula = parse_formula(text, names, symbols)
    if formula.is_condition and re.match(r"\s*\w+\s*=(?!=)", text):
        remedy = "Leave out any '=' and what stands before it, or compare with '=='"
        raise ValueError(f"{place}: '{text}' should give a number. {remedy}")
    if formula.is_display:
        raise ValueError(f"{place}: a table or plot can only be printed. Put << {text} >> in 'text'")
    return formula


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name `place` in the complaint about a formula."""
    try:
        yield
    except MlexamError as error:
        raise ValueError(f"{place}: {error}") from None


def _varies(source: Variable) -> bool:
    return not source.is_fixed if isinstance(source, Range) else isinstance(source, tuple)


def _is_single(source: Variable) -> bool:
    return not (source.count or source.values) if isinstance(source, Range) else is_number(source) or depth(source) == 1


def _drawn(source: Variable, rng: Rng) -> Any:
    return (
        source.draw(rng) if isinstance(source, Range) else rng.choice(source) if isinstance(source, tuple) else source
    )
