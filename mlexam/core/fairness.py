"""What makes a draw unfair whatever its family: a key that needs no work, or a mistake that would earn marks."""

from collections.abc import Iterable, Iterator, Sequence

from mlexam.core.earnings import Earnings
from mlexam.core.exact import UNDEFINED, compare, exact
from mlexam.core.kinds import Reading
from mlexam.core.kinds.values import leaves, mapped
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.steps import Mistake, Node


def vanishing_keys(problem: Problem, parts: Sequence[Part]) -> Iterator[str]:
    """The ids of the parts whose key is not 0, but for which 0 in every box would earn full marks."""
    for part in parts:
        key = problem.key(problem.nodes[part.id])
        if part.kind.numeric and part.kind.arithmetic and UNDEFINED not in leaves(key):
            zeros = Reading(mapped(key, lambda _: exact(0)))
            if part.kind.compare(zeros, key, part.accuracy).right and any(compare(n, 0) for n in leaves(key)):
                yield part.id


def mistakes_reaching(
    problem: Problem, parts: Sequence[Part], mistakes: Iterable[Mistake]
) -> Iterator[tuple[Mistake, list[Earnings]]]:
    """Each of the named mistakes that can reach an asked number here, with the parts in which it could cost marks."""
    numbers = {problem.nodes[part.id]: Earnings(problem, part) for part in parts if part.kind.is_quantity}
    working = problem.in_working_order(numbers)
    for mistake in mistakes:
        changed = problem.wrong_rules(mistake)
        reached: dict[Node, None] = {}
        for node in working:
            # The search stops at answers, since what follows from one earns its marks. It also stops at choices:
            # selecting draws in which a mistake changes a choice would give the choice away.
            passed_on = any(source in reached and source not in numbers for source in problem.inputs(node))
            if (node in changed or passed_on) and ((kind := problem.kind(node)) is None or kind.is_quantity):
                reached[node] = None
        if asked := [numbers[node] for node in reached if node in numbers]:
            yield mistake, asked


def costs_marks(mistake: Mistake, asked: Iterable[Earnings]) -> bool:
    return not all(earnings.rewards(mistake) for earnings in asked)


def leniencies(
    problem: Problem, parts: Sequence[Part], mistakes: Iterable[Mistake], equal_too: bool = False
) -> Iterator[str]:
    """Says where 0, or one of `mistakes`, earns full marks. `parts` have their labels.

    A mistake that gives the very key is no fault of the tolerance, so it is left out unless `equal_too`.
    """
    vanishing = set(vanishing_keys(problem, parts))
    passing = [(part, "the answer 0") for part in parts if part.id in vanishing]
    for mistake, asked in mistakes_reaching(problem, parts, mistakes):
        near = [each for each in asked if equal_too or each.plainest(mistake) != each.key]
        if near and not costs_marks(mistake, asked):
            passing.append((near[0].part, f"the mistake '{mistake.name}'"))
    return (f"{part.label} ({part.id}): {what} is so near the key that it earns full marks" for part, what in passing)
