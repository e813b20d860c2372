"""What makes a draw unfair whatever its family: a key that needs no work, or a mistake that would earn marks."""

from collections.abc import Iterable, Iterator, Sequence

from mlexam.core.earnings import Earnings
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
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
    numbers = {problem.nodes[part.id]: Earnings(problem, part) for part in parts if part.kind.is_quantity}
    working = problem.in_working_order(numbers)
    for mistake in mistakes:
        reached = _reached(problem, working, problem.wrong_rules(mistake))
        if asked := [node for node in reached if node in numbers]:
            yield mistake, not all(numbers[node].rewards(mistake) for node in asked)


def _reached(problem: Problem, working: Sequence[Node], sources: Iterable[Node]) -> list[Node]:
    # The search stops at choices: selecting draws in which a mistake changes a choice would give the choice away.
    changed = set(sources)
    reached: dict[Node, None] = {}
    for node in working:
        kind = problem.kind(node)
        touched = node in changed or any(source in reached for source in problem.inputs(node))
        if touched and (kind is None or kind.is_quantity):
            reached[node] = None
    return list(reached)
