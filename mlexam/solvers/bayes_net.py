"""Exact probabilities in a network of Boolean variables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from mlexam.core.exact import Exact, exact
from mlexam.errors import IllPosed

MAX_CASES = 2**12

Values: TypeAlias = Mapping[str, bool]


@dataclass(frozen=True)
class Variable:
    """`if_true` and `if_false` give the chance of each value, by the values of the parents in order."""

    parents: tuple[str, ...]
    if_true: Mapping[tuple[bool, ...], Fraction]
    if_false: Mapping[tuple[bool, ...], Fraction]

    def chance(self, value: bool, values: Values) -> Fraction:
        return (self.if_true if value else self.if_false)[tuple(values[parent] for parent in self.parents)]


Network: TypeAlias = Mapping[str, Variable]


def with_ancestors(network: Network, names: Iterable[str]) -> list[str]:
    """`names` and their ancestors, parents first. Every other variable sums to 1 and drops out."""
    order: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in order:
            for parent in network[name].parents:
                visit(parent)
            order[name] = None

    for name in names:
        visit(name)
    return list(order)


def probability(network: Network, fixed: Values) -> Exact:
    """The chance that the variables in `fixed` have those values. Others are summed out after their last child."""
    order = with_ancestors(network, fixed)
    cases: Mapping[tuple[tuple[str, bool], ...], Fraction] = {(): Fraction(1)}
    for done, name in enumerate(order, 1):
        needed = {parent for later in order[done:] for parent in network[later].parents}
        merged: dict[tuple[tuple[str, bool], ...], Fraction] = defaultdict(Fraction)
        for case, weight in cases.items():
            for value in (fixed[name],) if name in fixed else (True, False):
                kept = tuple(pair for pair in (*case, (name, value)) if pair[0] in needed)
                merged[kept] += weight * network[name].chance(value, dict(case))
        if len(merged) > MAX_CASES:
            raise IllPosed(f"the sum needs more than {MAX_CASES} cases at once: observe more nodes or remove arrows")
        cases = merged
    return exact(cases[()])
