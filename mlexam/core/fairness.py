"""What makes a draw unfair whatever its family: a key that needs no work, or a mistake that would earn marks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds import Kind, Reading
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.steps import Mistake, Node


def flawed_key(problem: Problem, parts: Sequence[Part]) -> str | None:
    """The condition that an asked key fails, if any."""
    for part in parts:
        key = problem.key(problem.nodes[part.id])
        if key is UNDEFINED:
            return f"'{part.id}' is defined"
        if part.kind.numeric and is_number(key) and 0 < abs(size := approximate(key)) <= part.accuracy.tolerance(size):
            return f"'{part.id}' can be told from 0 at the precision and tolerance asked"
    return None


def mistakes_shown(
    problem: Problem, parts: Sequence[Part], mistakes: Iterable[Mistake]
) -> Iterator[tuple[Mistake, bool]]:
    """Each of the named mistakes that can reach an asked number here, and whether it changes one visibly."""
    numbers = {problem.nodes[part.id]: part for part in parts if is_quantity(part.kind)}
    working = problem.in_working_order(numbers)
    for mistake in mistakes:
        reached = _reached(problem, working, problem.wrong_rules(mistake))
        if asked := [node for node in reached if node in numbers]:
            replay = Replay(problem, mistakes=[mistake])
            yield mistake, any(_shows(problem, replay, node, numbers[node]) for node in asked)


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


def _shows(problem: Problem, replay: Replay, node: Node, part: Part) -> bool:
    try:
        wrong = replay.value(node)
    except Exception:  # A wrong rule may have no result at all, and then it earns nothing.
        return True
    if wrong is UNDEFINED:
        return True
    typed = Reading(part.kind.rounded(wrong, part.accuracy.precision))
    return not any(
        part.kind.compare(typed, right, part.accuracy).right for right in _right_answers(problem, node, part)
    )


def _right_answers(problem: Problem, node: Node, part: Part) -> Iterator[Any]:
    yield problem.key(node)
    if problem.inputs(node):
        try:
            yield Replay(problem, rounding=part.accuracy.precision).work_out(node)[0]
        except Exception:  # The grader also passes over rounded working that has no result.
            return
