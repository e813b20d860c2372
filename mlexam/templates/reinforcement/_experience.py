"""The table and transitions of a Q-learning question, and how they are drawn."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Given,
    Name,
    Names,
    Num,
    Point,
    Rng,
    Unfair,
    require,
)

MAX_TRANSITIONS = 300
STATES = "ABCD"
ACTIONS = ("left", "right")


class Transition(Given):
    state: Name
    action: Name
    reward: Num
    next: Name


class Experience(Given):
    q: dict[Name, dict[Name, Num]]
    terminal: Names = ()
    learning_rate: Num
    discount: Num
    transitions: tuple[Transition, ...]

    def check(self) -> None:
        require(0 <= self.learning_rate <= 1, "'learning_rate' must be from 0 to 1")
        require(0 <= self.discount <= 1, "'discount' must be from 0 to 1")
        require(0 < len(self.transitions) <= MAX_TRANSITIONS, f"there must be 1 to {MAX_TRANSITIONS} transitions")
        for state, row in self.q.items():
            require(row, f"state '{state}' has no actions")
            require(state not in self.terminal, f"state '{state}' is terminal, so it cannot have a row in 'q'")
        for number, move in enumerate(self.transitions, 1):
            require(
                move.action in self.q.get(move.state, ()),
                f"transition {number}: 'q' has no action '{move.action}' in state '{move.state}'",
            )
            require(
                move.next in self.q or move.next in self.terminal,
                f"transition {number}: '{move.next}' is neither in 'q' nor terminal",
            )

    @property
    def end(self) -> int:
        return len(self.transitions) + 1

    def move(self, n: int) -> Transition:
        return self.transitions[n - 1]

    def last_update(self, n: int, state: str, action: str) -> int:
        """The latest step before `n` that updated this entry, or 0."""
        earlier = enumerate(self.transitions[: n - 1], 1)
        return max((step for step, move in earlier if (move.state, move.action) == (state, action)), default=0)

    def value(self, n: int, state: str, action: str, updated: Each[Exact]) -> Exact:
        """An entry of the table as step `n` finds it."""
        step = self.last_update(n, state, action)
        return updated[step] if step else self.q[state][action]

    def row(self, n: int, state: str, updated: Each[Exact]) -> Point:
        """A terminal state has no values."""
        return tuple(self.value(n, state, action, updated) for action in self.q.get(state, ()))


def draw(
    rng: Rng, states: Annotated[int, Field(ge=2, le=4)] = 3, steps: Annotated[int, Field(ge=3, le=8)] = 5
) -> Experience:
    """One episode in a corridor with a terminal state at each end."""
    corridor = ("X", *STATES[:states], "Y")
    # The walk is built backwards from its exit.
    places = list(rng.choice([(0, 1), (states + 1, states)]))
    while len(places) <= steps:
        places.append(rng.choice([place for place in (places[-1] - 1, places[-1] + 1) if 1 <= place <= states]))
    places.reverse()
    if len(set(places)) == len(places):
        raise Unfair("the agent returns to a state whose values have changed")
    rewards = [*(rng.choice((-3, -2, -1, 1, 2, 3)) for _ in range(steps - 1)), rng.choice((1, -1)) * rng.integer(5, 10)]
    return Experience(
        q={state: dict(zip(ACTIONS, rng.sample(range(10), 2), strict=True)) for state in corridor[1:-1]},
        terminal=(corridor[0], corridor[-1]),
        learning_rate=rng.choice(("0.2", "0.4", "0.5")),
        discount=rng.choice(("0.5", "0.8", "0.9")),
        transitions=tuple(
            Transition(state=corridor[here], action=ACTIONS[there > here], reward=reward, next=corridor[there])
            for (here, there), reward in zip(pairwise(places), rewards, strict=True)
        ),
    )
