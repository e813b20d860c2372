"""The variables of a numeric problem: drawn from a range or a list, constant, or worked out from the others."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, create_model, model_validator

from mlexam.core.exact import Exact, exact
from mlexam.core.given import Given, Num, Nums, require
from mlexam.core.rng import Rng
from mlexam.core.typed import Formula, parse_formula
from mlexam.errors import IllPosed, MlexamError
from mlexam.templates.own.definition import Entry

MAX_RANGE_VALUES = 10**12


class Range(Entry):
    start: Num = Field(alias="from")
    to: Num
    step: Num = exact(1)

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if self.step <= 0:
            raise ValueError("'step' should be more than 0")
        if self.start + self.step > self.to:
            raise ValueError("the range needs two values or more. Raise 'to', or set a smaller 'step'")
        if self.start + self.step * MAX_RANGE_VALUES < self.to:
            raise ValueError(f"the range has more than {MAX_RANGE_VALUES:,} values. Set a larger 'step'")
        return self


def _form(variable: Any) -> str:
    tags: dict[type, str] = {dict: "(range)", list: "(list)", str: "(formula)"}
    return tags.get(type(variable), "(number)")


# Brackets keep a tag out of the place that a complaint names.
Variable = Annotated[
    Annotated[Range, Tag("(range)")]
    | Annotated[Nums, Field(min_length=1), Tag("(list)")]
    | Annotated[str, Tag("(formula)")]
    | Annotated[Num, Tag("(number)")],
    Discriminator(_form),
]


class _Values(Given):
    model_config = ConfigDict(protected_namespaces=())


class Variables:
    """`given` has a field for each variable, and `varying` names those that can differ between students."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        for name in variables:
            check_name(name)
        self._sources = {name: source for name, source in variables.items() if not isinstance(source, str)}
        self._formulas = {
            name: number_formula(source, variables, f"variable '{name}'")
            for name, source in variables.items()
            if isinstance(source, str)
        }
        try:
            needs = {name: sorted(formula.names) for name, formula in self._formulas.items()}
            self._derived = [name for name in TopologicalSorter(needs).static_order() if name in needs]
        except CycleError as cycle:
            raise ValueError(f"these variables are defined by one another: {', '.join(cycle.args[1][1:])}") from None
        self.varying = {name for name, source in self._sources.items() if isinstance(source, Range | tuple)}
        for name in self._derived:
            if self._formulas[name].names & self.varying:
                self.varying.add(name)
        fields: dict[str, Any] = dict.fromkeys(variables, (Num, ...))
        self.given: type[Given] = create_model("Values", __base__=_Values, **fields)

    def draw(self, rng: Rng) -> Given:
        values = {name: _drawn(source, rng) for name, source in self._sources.items()}
        for name in self._derived:
            try:
                values[name] = exact(self._formulas[name].evaluate(values))
            except ArithmeticError as error:
                raise IllPosed(f"'{name}' has no value: {error}") from None
            require(values[name].is_Rational, f"'{name}' cannot be printed exactly: use round() in its formula")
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


def number_formula(text: str, names: Collection[str], place: str) -> Formula:
    with at(place):
        formula = parse_formula(text, names)
    if formula.is_condition:
        raise ValueError(f"{place}: '{text}' should give a number. Leave out any '=' and what stands before it")
    return formula


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name `place` in the complaint about a formula."""
    try:
        yield
    except MlexamError as error:
        raise ValueError(f"{place}: {error}") from None


def _drawn(source: Any, rng: Rng) -> Exact:
    if isinstance(source, Range):
        return rng.decimal(source.start, source.to, source.step)
    return rng.choice(source) if isinstance(source, tuple) else source
