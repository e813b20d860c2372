"""The values that a platform should know for a part: those that are right, and those of named mistakes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mlexam.core.exact import UNDEFINED
from mlexam.core.fairness import is_quantity
from mlexam.core.kinds import Reading
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.routes import Earlier, is_zero, right_values
from mlexam.core.steps import Mistake, Node
from mlexam.core.wording.renamed import printed_kind, printed_value


@dataclass(frozen=True)
class Outcomes:
    """`right` is the key, then what honest rounding leads to. `mistaken` pairs a mistake's name with its value.

    Options have their printed names.
    """

    part: Part
    right: tuple[Any, ...]
    mistaken: tuple[tuple[Mistake, Any], ...]

    @property
    def key(self) -> Any:
        return self.right[0]


def outcomes_of(problem: Problem, parts: Sequence[Part]) -> Iterator[Outcomes]:
    nodes = [problem.nodes[part.id] for part in parts]
    written = {
        node: Earlier(part.kind.rounded(key, part.accuracy.precision), key, right=True)
        for part, node in zip(parts, nodes, strict=True)
        if part.kind.possible(key := problem.key(node))
    }
    replays: dict[Mistake, Replay] = {}
    for part, node in zip(parts, nodes, strict=True):
        earlier = {source: answer for source, answer in written.items() if source.bit & problem.ancestors(node)}
        right = tuple(dict.fromkeys(_right_values(problem, part, node, earlier)))
        mistaken: dict[Any, Mistake] = {}
        for name in problem.mistakes_behind(node):
            if name not in replays:
                replays[name] = Replay(problem, mistakes=[name])
            # As in the grader, a choice is put down to a mistake only if it was made from the right numbers.
            keys = {} if is_quantity(part.kind) else {source: problem.key(source) for source in earlier}
            with suppress(Exception):  # A wrong rule may have no result.
                value = (Replay(problem, keys, [name]) if keys else replays[name]).value(node)
                if _is_telling(part, value, right):
                    mistaken.setdefault(value, name)
        yield Outcomes(
            replace(part, kind=printed_kind(part.kind)),
            tuple(printed_value(part.kind, value) for value in right),
            tuple((name, printed_value(part.kind, value)) for value, name in mistaken.items()),
        )


def _right_values(problem: Problem, part: Part, node: Node, earlier: dict[Node, Earlier]) -> Iterable[Any]:
    if not (part.kind.numeric and part.kind.possible(problem.key(node))):
        return [problem.key(node)]
    return filter(part.kind.possible, right_values(problem, node, earlier, part.accuracy.precision))


def _is_telling(part: Part, value: Any, right: Sequence[Any]) -> bool:
    """Whether a student who gives `value` is wrong, and unlikely to have hit on it otherwise."""
    if value is UNDEFINED or is_zero(value):
        return False
    reading = Reading(part.kind.rounded(value, part.accuracy.precision))
    return not any(part.kind.compare(reading, each, part.accuracy).right for each in right)
