"""Drawn data, asked about as an exam's question is."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem
from mlexam.errors import MlexamError


def dealer_like(fixed: Problem, parts: Sequence[Part]) -> Dealer | None:
    """Draws with the conventions of the `fixed` data and asks the same steps. None if such draws lack one of those."""
    with suppress(MlexamError):
        options = dict(_conventions(fixed))
        drawn = Dealer(fixed.template, options).sample
        if {fixed.nodes[part.id].step for part in parts} <= {node.step for node in drawn.parts}:
            return Dealer(fixed.template, options, Demands.like(dict(_counterparts(fixed, parts, drawn))))
    return None


def _conventions(fixed: Problem) -> Iterator[tuple[str, Any]]:
    """The words and switches in the data that are also options, such as a criterion or a linkage."""
    for name in fixed.template.options.model_fields:
        if isinstance(value := getattr(fixed.given, name, None), str | bool):
            with suppress(MlexamError):
                yield name, fixed.template.read_options({name: value})[name]


def _counterparts(fixed: Problem, parts: Sequence[Part], drawn: Problem) -> Iterator[tuple[str, Part]]:
    """Ids hold names from the data, so a part that has no namesake takes the next free one of its step."""
    same = {part.id for part in parts} & {node.id for node in drawn.parts}
    free = [node for node in drawn.parts if node.id not in same]
    for part in parts:
        if part.id in same:
            yield part.id, part
        elif other := next((node for node in free if node.step is fixed.nodes[part.id].step), None):
            free.remove(other)
            yield other.id, part
