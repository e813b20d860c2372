"""Update a table of action values by Q-learning, one transition at a time."""

from collections.abc import Mapping
from fractions import Fraction

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Grid,
    Number,
    Point,
    Template,
    highest,
    lead,
    table,
)
from mlexam.templates.reinforcement._experience import Experience, Transition, draw

CLEAR_GAP = 0.2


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
    <% if terminal %>Terminal states (<< listed(terminal) >>) have value 0.<% endif %>
    """,
    parts=["step*.q"],
    closing="The table after the last step: << final_table >>",
    helpers=[q_table, transition_table],
)
agent.draw(draw)


@agent.index
def n(end: int) -> range:
    return range(1, end)


@agent.index
def state(given: Experience) -> list[str]:
    return list(given.q)


@agent.index
def action(given: Experience, state: str) -> list[str]:
    return list(given.q[state])


@agent.step(id="step{n}.current")
def current(given: Experience, n: int, updated: Each[Exact]) -> Exact:
    return given.value(n, given.move(n).state, given.move(n).action, updated)


@agent.step(id="step{n}.ahead")
def ahead(given: Experience, n: int, updated: Each[Exact]) -> Point:
    return given.row(n, given.move(n).next, updated)


@ahead.mistake(
    "taking the maximum over the current state instead of the next",
    when=lambda given, n: given.move(n).next not in (given.move(n).state, *given.terminal),
)
def own_row(given: Experience, n: int, updated: Each[Exact]) -> Point:
    return given.row(n, given.move(n).state, updated)


STALE = "reading the starting table at every step"


@current.mistake(STALE, when=lambda n: n > 1)
def starting_value(given: Experience, n: int) -> Exact:
    return given.q[given.move(n).state][given.move(n).action]


@ahead.mistake(STALE, when=lambda n: n > 1)
def starting_row(given: Experience, n: int) -> Point:
    return tuple(given.q.get(given.move(n).next, {}).values())


@agent.part(
    "Step << n >>: the target of the update",
    Number(),
    id="step{n}.target",
    hint=r"The target is $r + \gamma \max_a Q(s', a)$ for the next state $s'$, or $r$ alone if that is terminal.",
    note="<% if not ahead %>State << given.move(n).next >> is terminal.<% endif %>",
    formula=r"""\text{target} = r
        <% if given.move(n).next not in terminal %> + \gamma \max_a Q(<< given.move(n).next >>, a)<% endif %>""",
    work=r"<< given.move(n).reward >><% if ahead %> + << discount >> \cdot \max << ahead >><% endif %>",
)
def target(given: Experience, n: int, ahead: Point) -> Exact:
    return given.move(n).reward + given.discount * max(ahead, default=0)


@agent.part(
    "Step << n >>: the temporal-difference error, target minus current value",
    Number(),
    id="step{n}.td_error",
    formula=r"\delta = \text{target} - Q(<< given.move(n).state >>, << given.move(n).action >>)",
    work="<< target >> - << current >>",
    quiet=True,
)
def td_error(target: Exact, current: Exact) -> Exact:
    return target - current


@agent.part(
    "Step << n >>: $Q(<< given.move(n).state >>, << given.move(n).action >>)$ after the update",
    Number(),
    id="step{n}.q",
    hint=r"$Q_{\text{new}} = Q + \alpha (r + \gamma \max_a Q(s', a) - Q)$, where $s'$ is the next state.",
    formula=r"Q_{\text{new}} = Q + \alpha (\text{target} - Q)",
    work=r"<< current >> + << learning_rate >> \cdot (<< target >> - << current >>)",
)
def updated(current: Exact, learning_rate: Exact, td_error: Exact) -> Exact:
    return current + learning_rate * td_error


@updated.mistake("adding the learning rate times the target, without subtracting the old value")
def accumulated(current: Exact, learning_rate: Exact, target: Exact) -> Exact:
    return current + learning_rate * target


@agent.part(
    "The final value of $Q(<< state >>, << action >>)$",
    Number(),
    id="q.{state}.{action}",
    hint="Take the last update of this entry, or its starting value if it has none.",
    note="""<% set step = given.last_update(end, state, action) %>
        <% if step %>It was last updated in step << step >>.<% else %>No step updates it.<% endif %>""",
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
    note=r"""Take the highest of the final values
        $$<< terms('Q(@, @) = @', state, q[state] | list, final.of(state), between=', \quad ') >>$$""",
)
def policy(given: Experience, state: str, final: Each[Exact]) -> str:
    values = {action: final[state, action] for action in given.q[state]}
    return highest(values, tie=f"two actions share the highest final value in state '{state}'")


@agent.exhibit
def final_table(given: Experience, final: Each[Exact]) -> Grid:
    return q_table({state: {action: final[state, action] for action in row} for state, row in given.q.items()})


@agent.fair("every step changes its value, and not to 0")
def every_step_counts(td_error: Each[Exact], updated: Each[Exact]) -> bool:
    return all(abs(float(value)) >= CLEAR_GAP for value in (*td_error.values(), *updated.values()))


@agent.fair("each state ends with a clearly best action")
def clear_policy(given: Experience, final: Each[Exact]) -> bool:
    return all(lead(final.of(state)) >= CLEAR_GAP for state in given.q)
