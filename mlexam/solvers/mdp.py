"""The Bellman equations of a Markov decision process. A state that has no value is terminal, and is worth 0."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from mlexam.core.exact import Exact, highest, total
from mlexam.solvers.linear_algebra import solve


class Outcome(NamedTuple):
    probability: Exact
    reward: Exact
    next: str


Process: TypeAlias = Mapping[str, Mapping[str, list[Outcome]]]
"""The outcomes of each action in each state."""
Values: TypeAlias = Mapping[str, Exact]


def action_value(outcomes: list[Outcome], discount: Exact, values: Values) -> Exact:
    return total(each.probability * (each.reward + discount * values.get(each.next, 0)) for each in outcomes)


def action_values(process: Process, state: str, discount: Exact, values: Values) -> dict[str, Exact]:
    return {action: action_value(outcomes, discount, values) for action, outcomes in process[state].items()}


def chance_of(state: str, outcomes: list[Outcome]) -> Exact:
    return total(each.probability for each in outcomes if each.next == state)


def policy_values(process: Process, policy: Mapping[str, str], discount: Exact, known: Values) -> dict[str, Exact]:
    """The values of the states that are not `known`. Raises ZeroDivisionError unless they are unique."""
    followed = {state: process[state][policy[state]] for state in process if state not in known}
    matrix = [[int(s == other) - discount * chance_of(other, followed[s]) for other in followed] for s in followed]
    constants = [action_value(outcomes, discount, known) for outcomes in followed.values()]
    return dict(zip(followed, solve(matrix, constants), strict=True))


def best_values(process: Process, policy: Mapping[str, str], discount: Exact) -> dict[str, Exact]:
    """Policy iteration, starting from `policy`."""
    seen = []
    while policy not in seen:
        seen.append(policy)
        values = policy_values(process, policy, discount, {})
        policy = {state: highest(action_values(process, state, discount, values)) for state in process}
    return values
