"""JSON cannot freeze functions, so an exam records how its templates answered a few wrong inputs."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from mlexam.core.asking import Ask
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.frozen.model import Probe

MAX_SLIPS = 6


def make_probes(problem: Problem, asks: Sequence[Ask]) -> Iterator[Probe]:
    yield Probe(results=_results(problem, asks, {}, None))
    for ask in [ask for ask in asks if any(ask.id in later.needs for later in asks)][:MAX_SLIPS]:
        carried = {ask.id: ask.kind.store(ask.kind.slip(problem.key(problem.nodes[ask.id]), ask.accuracy))}
        yield Probe(carried=carried, results=_results(problem, asks, carried, None))
    for mistake in dict.fromkeys(name for ask in asks for name in problem.mistakes_behind(problem.nodes[ask.id])):
        yield Probe(mistake=mistake, results=_results(problem, asks, {}, mistake))


def passes(probe: Probe, problem: Problem, asks: Sequence[Ask]) -> bool:
    return agree(_results(problem, asks, probe.carried, probe.mistake), probe.results)


def agree(first: Any, second: Any) -> bool:
    """Whether two plain JSON values are the same, but for the last digits of floats."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(agree(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(agree, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12)
    return first == second


def _results(problem: Problem, asks: Sequence[Ask], stored: dict[str, Any], mistake: str | None) -> dict[str, Any]:
    carried = {problem.nodes[ask.id]: ask.kind.load(stored[ask.id]) for ask in asks if ask.id in stored}
    replay = Replay(problem, carried, [mistake] if mistake else [])
    results = {}
    for ask in asks:
        try:
            results[ask.id] = ask.kind.plain(replay.value(problem.nodes[ask.id]))
        except Exception:  # Having no result is an answer too, and the installed code must give the same one.
            results[ask.id] = "no result"
    return results
