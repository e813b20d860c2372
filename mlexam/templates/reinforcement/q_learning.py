"""Update a table of action values by Q-learning, one transition at a time."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Convention,
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    Name,
    Names,
    Num,
    Number,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    highest,
    lead,
    require,
    table,
    terms,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.weights import LearningRate

MAX_TRANSITIONS = 300
CLEAR_GAP = 0.2
STATES = "ABCD"
ACTIONS = ("left", "right")
RATE_SWAPPED = Mistake("rate_swapped", "swapping α and 1 − α", guarded=False)

Story = Literal["plain", "corridor"]


class Transition(Given):
    state: Name
    action: Name
    reward: Num
    next: Name


class Experience(Given):
    q: dict[Name, dict[Name, Num]]
    terminal: Names = ()
    learning_rate: Annotated[LearningRate, Convention(lambda rate: 1 - rate, RATE_SWAPPED)]
    discount: Annotated[Num, Convention(1, Mistake("no_discount", "leaving out the discount", guarded=False))]
    transitions: tuple[Transition, ...]
    story: Story = "plain"

    def check(self) -> None:
        require(0 <= self.learning_rate <= 1, "'learning_rate' must be from 0 to 1")
        require(0 <= self.discount <= 1, "'discount' must be from 0 to 1")
        require(0 < len(self.transitions) <= MAX_TRANSITIONS, f"there must be 1 to {MAX_TRANSITIONS} transitions")
        is_corridor = len(self.terminal) == 2 and all(set(row) == set(ACTIONS) for row in self.q.values())
        require(self.story != "corridor" or is_corridor, "a corridor needs two exits, and the actions left and right")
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

    @property
    def corridor(self) -> Names:
        """The states from left to right, in that story."""
        return (*self.terminal[:1], *self.q, *self.terminal[1:])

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


def q_table(q: Mapping[str, Mapping[str, Exact]]) -> Grid:
    actions = list(dict.fromkeys(action for row in q.values() for action in row))
    rows = ((state, *(row.get(action, "–") for action in actions)) for state, row in q.items())
    return table(rows, header=("State", *actions), row_headers=True)


def transition_table(transitions: tuple[Transition, ...]) -> Grid:
    rows = ((n, move.state, move.action, move.reward, move.next) for n, move in enumerate(transitions, 1))
    return table(rows, header=("Step", "State", "Action", "Reward", "Next state"))


agent = Template(
    "q-learning",
    "Q-learning",
    Experience,
    r"""
    An agent starts with these action values $Q(s, a)$, and then makes the transitions listed.
    << beside(q_table(q), transition_table(transitions)) >>
    Apply Q-learning with learning rate $\alpha = << learning_rate >>$ and discount $\gamma = << discount >>$, updating
    the table after each step.
    """,
    parts=["step*.q"],
    closing="The table after the last step: << final_table >>",
    helpers=[q_table, transition_table],
)
agent.stories(
    {
        "corridor": """A robot learns to leave a corridor. From left to right, its places are << listed(corridor) >>,
        with an exit at each end. Each action moves the robot by one place."""
    }
)
agent.passage("terminal", "Terminal states (<< listed(terminal) >>) have value 0.", when=agent.has("terminal"))


@agent.index
def n(end: int) -> range:
    return range(1, end)


@agent.index
def state(given: Experience) -> list[str]:
    return list(given.q)


@agent.index
def action(given: Experience, state: str) -> list[str]:
    return list(given.q[state])


first_step = agent.has("n", 1)


@agent.form
def ends(given: Experience, n: int) -> bool:
    return given.move(n).next in given.terminal


@agent.form
def stays(given: Experience, n: int) -> bool:
    return given.move(n).next == given.move(n).state


@agent.form
def ever_updated(given: Experience, state: str, action: str) -> bool:
    return given.last_update(given.end, state, action) > 0


@agent.step(id="step{n}.current", symbol="Q(<< given.move(n).state >>, << given.move(n).action >>)")
def current(given: Experience, n: int, updated: Each[Exact]) -> Exact:
    return given.value(n, given.move(n).state, given.move(n).action, updated)


@agent.step(id="step{n}.reward")
def reward(given: Experience, n: int) -> Exact:
    return given.move(n).reward


@agent.step(id="step{n}.ahead")
def ahead(given: Experience, n: int, updated: Each[Exact]) -> Point:
    return given.row(n, given.move(n).next, updated)


@ahead.mistake("taking the maximum over the current state instead of the next", when=~ends & ~stays)
def own_row(given: Experience, n: int, updated: Each[Exact]) -> Point:
    return given.row(n, given.move(n).state, updated)


@ahead.mistake(Mistake("same_action", "taking the same action in the next state instead of the best", guarded=False))
def same_action(given: Experience, n: int, updated: Each[Exact]) -> Point:
    move = given.move(n)
    return (given.value(n, move.next, move.action, updated),) if move.action in given.q.get(move.next, ()) else ()


STALE = Mistake("stale_table", "reading the starting table at every step")


@current.mistake(STALE, when=~first_step)
def starting_value(given: Experience, n: int) -> Exact:
    return given.q[given.move(n).state][given.move(n).action]


@ahead.mistake(STALE, when=~first_step)
def starting_row(given: Experience, n: int) -> Point:
    return tuple(given.q.get(given.move(n).next, {}).values())


@agent.part(
    "Step << n >>: the target of the update",
    Number(),
    id="step{n}.target",
    hint=r"The target is $r + \gamma \max_a Q(s', a)$ for the next state $s'$, or $r$ alone if that is terminal.",
    note={
        first_step: """The target is a new estimate of the action's value: the reward, and the discounted value of the
            best action after it.""",
        ends: "State << given.move(n).next >> is terminal. No reward can follow.",
    },
    symbol=r"\text{target}",
    formula={ends: "r", ~ends: r"r + \gamma \max_a Q(<< given.move(n).next >>, a)"},
    work={
        ends: "<< reward >>",
        ~ends: r"<< reward >> + << discount >> \cdot \max << ahead >>",
    },
)
def target(reward: Exact, discount: Exact, ahead: Point) -> Exact:
    return reward + discount * max(ahead, default=0)


@target.mistake(Mistake("no_reward", "leaving out the reward", guarded=False))
def without_reward(discount: Exact, ahead: Point) -> Exact:
    return discount * max(ahead, default=0)


agent.formula(
    "td_error = target - current",
    "Step << n >>: the temporal-difference error, target minus current value",
    id="step{n}.td_error",
    symbol=r"\delta",
    quiet=True,
)

updated = agent.formula(
    "updated = current + learning_rate * td_error",
    "Step << n >>: $Q(<< given.move(n).state >>, << given.move(n).action >>)$ after the update",
    id="step{n}.q",
    hint=r"$Q_{\text{new}} = Q + \alpha (r + \gamma \max_a Q(s', a) - Q)$, where $s'$ is the next state.",
    note={first_step: r"One step is a noisy guide, so the value moves only a share $\alpha$ of the way to the target."},
    # The error is printed only if it is asked, so the working spells it out.
    formula=r"Q_{\text{new}} = Q + \alpha (\text{target} - Q)",
    work=r"<< current >> + << learning_rate >> \cdot (<< target >> - << current >>)",
)
updated.route("(1 - learning_rate) * current + learning_rate * target")
updated.wrong_formula(
    Mistake("accumulated", "adding the learning rate times the target, without subtracting the old value"),
    "current + learning_rate * target",
)


@agent.part(
    "The final value of $Q(<< state >>, << action >>)$",
    Number(),
    id="q.{state}.{action}",
    hint="Take the last update of this entry, or its starting value if it has none.",
    note={
        ever_updated: "It was last updated in step << given.last_update(end, state, action) >>.",
        ~ever_updated: "No step updates it.",
    },
    quiet=True,
    points=Fraction(1, 2),
)
def final(given: Experience, state: str, action: str, updated: Each[Exact]) -> Exact:
    return given.value(given.end, state, action, updated)


@agent.part(
    "The greedy action in state << state >>, by the final table",
    lambda q, state: Choice(tuple(q[state])),
    id="policy.{state}",
    hint="Take the action with the highest final value in this state.",
    note="Take the highest of the final values $$<< final_row >>$$",
    quiet=True,
)
def policy(given: Experience, state: str, final: Each[Exact]) -> str:
    values = {action: final[state, action] for action in given.q[state]}
    return highest(values, tie=f"two actions share the highest final value in state '{state}'")


@agent.meaning(
    "The robot starts again in << transitions[0].state >>, and always takes the action with the higher final value. "
    "What happens?",
    {
        "left": "It leaves by the exit << terminal[0] >>.",
        "right": "It leaves by the exit << terminal[1] >>.",
        "stuck": "It goes back and forth, and never leaves.",
    },
    when=agent.has("story", "corridor"),
    hint="Find the better action in each state of your final table, and follow those actions.",
    note="""In the order << listed(q) >>, the better actions are << listed(policy.values()) >>. Follow them from
    << transitions[0].state >>. After so few updates they need not lead anywhere good, so an agent must also
    explore.""",
)
def greedy_walk(given: Experience, policy: Each[str]) -> str:
    place = given.corridor.index(given.move(1).state)
    heading = policy[given.corridor[place]]
    ahead = given.corridor[1:place] if heading == "left" else given.corridor[place:-1]
    return heading if all(policy[state] == heading for state in ahead) else "stuck"


@agent.meaning(
    "The last step is repeated many times, with the same reward and next state. What happens to the value it updates?",
    TRENDS,
    when=lambda story, transitions, learning_rate: (
        story == "plain" and transitions[-1].state != transitions[-1].next and learning_rate > 0
    ),
    hint="Compare the value after the last step with the target of that step.",
    note="""Each update moves the value part of the way to the target. The value is now << updated[end - 1] >>, and the
    target stays at << target[end - 1] >>.""",
)
def repeated_step(end: int, updated: Each[Exact], target: Each[Exact]) -> str:
    return trend(updated[end - 1], target[end - 1])


@agent.exhibit
def final_row(given: Experience, state: str, final: Each[Exact]) -> Tex:
    return terms("Q(@, @) = @", state, list(given.q[state]), final.of(state), between=r", \quad ")


@agent.exhibit
def final_table(given: Experience, final: Each[Exact]) -> Grid:
    return q_table({state: {action: final[state, action] for action in row} for state, row in given.q.items()})


@agent.draw
def draw(
    rng: Rng,
    states: Annotated[int, Field(ge=2, le=4)] = 3,
    steps: Annotated[int, Field(ge=3, le=8)] = 5,
    story: Story = "corridor",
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
        story=story,
    )


@agent.fair("every step changes its value, and not to 0")
def every_step_counts(td_error: Each[Exact], updated: Each[Exact]) -> bool:
    return all(abs(float(value)) >= CLEAR_GAP for value in (*td_error.values(), *updated.values()))


@agent.fair("each state ends with a clearly best action")
def clear_policy(given: Experience, final: Each[Exact]) -> bool:
    return all(lead(final.of(state)) >= CLEAR_GAP for state in given.q)
