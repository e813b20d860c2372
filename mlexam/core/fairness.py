"""What makes a draw unfair whatever its family: a key that needs no work, or a mistake that would earn marks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mlexam.core.asking import Ask
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds import Kind, Reading
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.steps import Node


def flawed_key(problem: Problem, asks: Sequence[Ask]) -> str | None:
    """The condition that an asked key fails, if any."""
    for ask in asks:
        key = problem.key(problem.nodes[ask.id])
        if key is UNDEFINED:
            return f"'{ask.id}' is defined"
        if ask.kind.numeric and is_number(key) and 0 < abs(size := approximate(key)) <= ask.accuracy.tolerance(size):
            return f"'{ask.id}' can be told from 0 at the precision and tolerance asked"
    return None


def mistakes_shown(problem: Problem, asks: Sequence[Ask], names: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each of the named mistakes that can reach an asked number here, and whether it changes one visibly."""
    numbers = {problem.nodes[ask.id]: ask for ask in asks if is_quantity(ask.kind)}
    working = problem.in_working_order(numbers)
    for name in names:
        reached = _reached(problem, working, problem.wrong_rules(name))
        if asked := [node for node in reached if node in numbers]:
            replay = Replay(problem, mistakes=[name])
            yield name, any(_shows(problem, replay, node, numbers[node]) for node in asked)


def is_quantity(kind: Kind) -> bool:
    """Whether answers of this kind are calculated, as opposed to chosen."""
    return kind.box().form == "numbers" or kind.numeric


def _reached(problem: Problem, working: Sequence[Node], sources: Iterable[Node]) -> list[Node]:
    # The search stops at choices: selecting draws in which a mistake changes a choice would give the choice away.
    changed = set(sources)
    reached: dict[Node, None] = {}
    for node in working:
        kind = problem.kind(node)
        touched = node in changed or any(source in reached for source in problem.inputs(node))
        if touched and (kind is None or is_quantity(kind)):
            reached[node] = None
    return list(reached)


def _shows(problem: Problem, replay: Replay, node: Node, ask: Ask) -> bool:
    try:
        wrong = replay.value(node)
    except Exception:  # A wrong rule may have no result at all, and then it earns nothing.
        return True
    if wrong is UNDEFINED:
        return True
    typed = Reading(ask.kind.rounded(wrong, ask.accuracy.precision))
    return not any(ask.kind.compare(typed, right, ask.accuracy).right for right in _right_answers(problem, node, ask))


def _right_answers(problem: Problem, node: Node, ask: Ask) -> Iterator[Any]:
    yield problem.key(node)
    if problem.inputs(node):
        try:
            yield Replay(problem, rounding=ask.accuracy.precision).work_out(node)[0]
        except Exception:  # The grader also passes over rounded working that has no result.
            return
