"""Drawn data, asked about as an exam's question is."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mlexam.core.asking import Ask, Demands, Tolerance
from mlexam.core.dealer import Dealer
from mlexam.core.problem import Problem
from mlexam.errors import MlexamError


def demands_like(asks: Mapping[str, Ask]) -> Demands:
    """Asks for each part, by id, as precisely as the one that it stands for."""
    return Demands(
        tuple(asks),
        precisions={part: ask.accuracy.precision for part, ask in asks.items()},
        tolerances={part: Tolerance(ask.accuracy.absolute, ask.accuracy.relative) for part, ask in asks.items()},
    )


def dealer_like(fixed: Problem, asks: Sequence[Ask]) -> Dealer | None:
    """Draws with the conventions of the `fixed` data and asks the same steps. None if such draws lack one of those."""
    with suppress(MlexamError):
        options = dict(_conventions(fixed))
        drawn = Dealer(fixed.template, options).sample
        if {fixed.nodes[ask.id].step for ask in asks} <= {node.step for node in drawn.parts}:
            return Dealer(fixed.template, options, demands_like(dict(_counterparts(fixed, asks, drawn))))
    return None


def _conventions(fixed: Problem) -> Iterator[tuple[str, Any]]:
    """The words and switches in the data that are also options, such as a criterion or a linkage."""
    for name in fixed.template.options.model_fields:
        if isinstance(value := getattr(fixed.given, name, None), str | bool):
            with suppress(MlexamError):
                yield name, fixed.template.read_options({name: value})[name]


def _counterparts(fixed: Problem, asks: Sequence[Ask], drawn: Problem) -> Iterator[tuple[str, Ask]]:
    """Ids hold names from the data, so a part that has no namesake takes the next free one of its step."""
    same = {ask.id for ask in asks} & {node.id for node in drawn.parts}
    free = [node for node in drawn.parts if node.id not in same]
    for ask in asks:
        if ask.id in same:
            yield ask.id, ask
        elif other := next((node for node in free if node.step is fixed.nodes[ask.id].step), None):
            free.remove(other)
            yield other.id, ask
