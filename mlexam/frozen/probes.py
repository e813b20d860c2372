"""JSON cannot freeze functions, so an exam records how its templates answered a few wrong inputs.

Only what its steps compute is recorded. Mistakes are free to improve.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.frozen.model import Probe

MAX_SLIPS = 6


def make_probes(problem: Problem, parts: Sequence[Part]) -> Iterator[Probe]:
    yield Probe(results=_results(problem, parts, {}))
    for part in [part for part in parts if any(part.id in later.needs for later in parts)][:MAX_SLIPS]:
        carried = {part.id: part.kind.store(part.kind.slip(problem.key(problem.nodes[part.id]), part.accuracy))}
        yield Probe(carried=carried, results=_results(problem, parts, carried))


def passes(probe: Probe, problem: Problem, parts: Sequence[Part]) -> bool:
    return agree(_results(problem, parts, probe.carried), probe.results)


def agree(first: Any, second: Any) -> bool:
    """Whether two plain JSON values are the same, but for the last digits of floats."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(agree(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(agree, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12)
    return first == second


def _results(problem: Problem, parts: Sequence[Part], stored: dict[str, Any]) -> dict[str, Any]:
    carried = {problem.nodes[part.id]: part.kind.load(stored[part.id]) for part in parts if part.id in stored}
    replay = Replay(problem, carried)
    results = {}
    for part in parts:
        try:
            results[part.id] = part.kind.plain(replay.value(problem.nodes[part.id]))
        except Exception:  # Having no result is an answer too, and the installed code must give the same one.
            results[part.id] = "no result"
    return results
