"""Sweeps of value iteration, or one round of policy iteration, in a small Markov decision process."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Convention,
    Each,
    Equations,
    Exact,
    Given,
    Grid,
    IllPosed,
    Mistake,
    Name,
    Names,
    Num,
    Number,
    Rng,
    Template,
    Tex,
    by_value,
    compare,
    equations,
    exact,
    highest,
    lead,
    mean,
    require,
    rounded,
    table,
    terms,
    tex,
    total,
)
from mlexam.authoring.linear_forms import linear_form
from mlexam.solvers import mdp as solver
from mlexam.solvers.mdp import Outcome, Process, Values

MAX_STATES = 20
PLACES, ACTIONS = ("centre", "airport", "station"), ("cruise", "queue")
Story = Literal["plain", "taxi"]


class Transition(Given):
    state: Name
    action: Name
    next: Name
    probability: Num
    reward: Num


class Model(Given):
    """Give `sweeps` for value iteration, or a `policy` to evaluate and improve."""

    transitions: tuple[Transition, ...]
    terminal: Names = ()
    discount: Annotated[Num, Convention(1, Mistake("no_discount", "leaving out the discount"))]
    sweeps: Annotated[int, Field(ge=1, le=20)] | None = None
    initial: dict[Name, Num] | None = None
    policy: dict[Name, Name] | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(0 < len(self.process) <= MAX_STATES, f"'transitions' must have from 1 to {MAX_STATES} states")
        require(0 <= self.discount <= 1, "'discount' must be from 0 to 1")
        require((self.sweeps is None) != (self.policy is None), "give either 'sweeps' or 'policy'")
        for each in self.transitions:
            require(each.state not in self.terminal, f"the terminal state '{each.state}' has a transition")
            require(each.next in (*self.process, *self.terminal), f"'{each.next}' has no actions and is not terminal")
            chances = [outcome.probability for outcome in self.process[each.state][each.action]]
            require(
                min(chances) >= 0 and total(chances) == 1,
                f"the probabilities of '{each.action}' in '{each.state}' must be 0 or more, and add up to 1",
            )
        for state, start in (self.initial or {}).items():
            is_known = state in self.process or (state in self.terminal and not start)
            require(is_known, f"'initial' gives a value to '{state}', which is unknown or terminal")
        if self.policy is not None:
            self._check_policy(self.policy)

    def _check_policy(self, policy: Mapping[str, str]) -> None:
        require(not self.initial, "'initial' goes with 'sweeps', not with 'policy'")
        for state in (*self.process, *policy):
            is_allowed = policy.get(state) in self.process.get(state, ())
            require(is_allowed, f"'policy' must give '{state}' one of its own actions")
        try:
            solver.policy_values(self.process, policy, self.discount, {})
        except ZeroDivisionError:
            raise IllPosed("the policy may never end, so its values need a 'discount' below 1") from None

    @cached_property
    def process(self) -> Process:
        found: dict[str, dict[str, list[Outcome]]] = {}
        for each in self.transitions:
            outcome = Outcome(each.probability, each.reward, each.next)
            found.setdefault(each.state, {}).setdefault(each.action, []).append(outcome)
        return found

    @property
    def starts(self) -> Values:
        return {state: (self.initial or {}).get(state, exact(0)) for state in self.process}

    @property
    def fork(self) -> str | None:
        """The first state that has a choice."""
        return next((state for state, actions in self.process.items() if len(actions) > 1), None)


def backup(outcomes: list[Outcome], discount: Exact, values: Values) -> Tex:
    """The working of a Q value."""
    chances, rewards, states = zip(*outcomes, strict=True)
    return terms(r"@ \cdot (@ + @ \cdot @)", chances, rewards, discount, [values.get(state, 0) for state in states])


mdp = Template(
    "value-iteration",
    "Value iteration and policy iteration",
    Model,
    parts=["sweep*.value.*", "policy.*", "value.*", "q.*", "improved.*"],
    helpers=[backup],
)
sweeping, evaluating = mdp.has("sweeps"), mdp.has("policy")

mdp.passage(
    "taxi",
    """A taxi driver can cruise the streets or queue at a rank. The state is where the taxi is, and the reward is the
    profit of the next trip.""",
    when=mdp.has("story", "taxi"),
)
mdp.passage(
    "model",
    r"""The table lists what can follow each action in each state. A reward is received at once, and the value of the
    next state is discounted by $\gamma = << discount >>$. << transition_table >>""",
)
mdp.passage("terminal", "These states are terminal, and worth 0: << listed(terminal) >>.", when=mdp.has("terminal"))
mdp.passage("zeros", "Start value iteration from $V_0 = 0$ in every state.", when=sweeping & ~mdp.has("initial"))
mdp.passage(
    "initial",
    r"Start value iteration from $<< terms('V_0(@) = @', starts.keys(), starts, between=',\ ') >>$.",
    when=mdp.has("initial"),
)
mdp.passage("synchronous", "Each sweep uses only the values of the sweep before it.", when=sweeping)
mdp.passage(
    "policy",
    r"Evaluate the policy $<< terms('\pi(@) = @', policy.keys(), policy, between=',\ ') >>$ exactly.",
    when=evaluating,
)
mdp.closing_passage(
    "sweeps",
    "Each sweep looks one step further ahead. << sweep_table >>",
    when=sweeping,
)


@mdp.exhibit
def transition_table(transitions: tuple[Transition, ...]) -> Grid:
    rows = ((each.state, each.action, each.next, each.probability, each.reward) for each in transitions)
    return table(rows, ("State", "Action", "Next state", "Probability", "Reward"))


@mdp.index
def t(sweeps: int | None) -> range:
    return range(1, (sweeps or 0) + 1)


@mdp.index
def s(process: Process) -> list[str]:
    return list(process)


@mdp.index
def a(process: Process, s: str) -> list[str]:
    return list(process[s])


@mdp.form
def first_state(process: Process, s: str) -> bool:
    return s == next(iter(process))


@mdp.part(
    "Sweep << t >>: $Q_<< t >>(<< s >>, << a >>)$",
    Number(),
    id="sweep{t}.q.{s}.{a}",
    formula=r"Q_<< t >> = \sum p \, (r + \gamma V_<< t - 1 >>(s'))",
    work="<< q_working >>",
    quiet=True,
)
def q(process: Process, s: str, a: str, discount: Exact, previous_value: Each[Exact]) -> Exact:
    return solver.action_value(process[s][a], discount, previous_value)


def _of_state(q: Each[Exact], process: Process, s: str, *sweep: int) -> dict[str, Exact]:
    return {action: q[*sweep, s, action] for action in process[s]}


@mdp.part(
    "Sweep << t >>: the value $V_<< t >>(<< s >>)$",
    Number(),
    id="sweep{t}.value.{s}",
    note={
        first_state
        & mdp.has("t", 1): """An action is worth its reward plus the discounted value of the next state, averaged over
        what can follow. The state is worth as much as its best action.""",
        sweeping: "<< action_table >>",
    },
    formula=r"V_<< t >>(<< s >>) = \max_a \sum p \, (r + \gamma V_<< t - 1 >>(s'))",
    tolerance_units=2,
    points=3,
)
def value(process: Process, t: int, s: str, q: Each[Exact]) -> Exact:
    return max(_of_state(q, process, s, t).values(), key=by_value)


value.initially(lambda starts, s: starts[s])


@value.mistake("averaging over the actions instead of taking the best")
def averaged(process: Process, t: int, s: str, q: Each[Exact]) -> Exact:
    return mean(_of_state(q, process, s, t).values())


@q.mistake("using new values in the sweep that makes them")
def in_place(process: Process, s: str, a: str, discount: Exact, previous_value: Each[Exact]) -> Exact:
    values = dict(previous_value)
    for state in list(process)[: list(process).index(s)]:
        values[state] = max(solver.action_values(process, state, discount, values).values(), key=by_value)
    return solver.action_value(process[s][a], discount, values)


@q.mistake("discounting the immediate reward too")
def reward_discounted(process: Process, s: str, a: str, discount: Exact, previous_value: Each[Exact]) -> Exact:
    return discount * solver.action_value(process[s][a], 1, previous_value)


LIKELIEST = Mistake("likeliest", "counting only the likeliest outcome")


def _likeliest(outcomes: list[Outcome], discount: Exact, values: Values) -> Exact:
    return solver.action_value([max(outcomes)._replace(probability=1)], discount, values)


@q.mistake(LIKELIEST)
def likeliest_only(process: Process, s: str, a: str, discount: Exact, previous_value: Each[Exact]) -> Exact:
    return _likeliest(process[s][a], discount, previous_value)


@mdp.exhibit
def action_table(given: Model, t: int, s: str, q: Each[Exact], previous_value: Each[Exact]) -> Grid:
    rows = ((a, backup(each, given.discount, previous_value), q[t, s, a]) for a, each in given.process[s].items())
    return table(rows, ("Action", tex(r"\sum p \, (r + \gamma V_@(s'))", t - 1), tex("Q_@", t)))


@mdp.exhibit
def q_working(process: Process, s: str, a: str, discount: Exact, previous_value: Each[Exact]) -> Tex:
    return backup(process[s][a], discount, previous_value)


@mdp.exhibit
def sweep_table(given: Model, value: Each[Exact]) -> Grid:
    rows = ((t, *map(rounded, value.of(t))) for t in range(1, (given.sweeps or 0) + 1))
    return table(((0, *given.starts.values()), *rows), (tex("t"), *(tex("V_t(@)", state) for state in given.process)))


@mdp.part(
    r"The value $V^\pi(<< s >>)$",
    Number(),
    id="value.{s}",
    when=evaluating,
    symbol=r"V^\pi(<< s >>)",
    hint="Write one equation for each state, with the policy's action only, and solve them together.",
    note={
        first_state: """The policy fixes the action, so there is no maximum.
        A state is worth its expected reward plus the discounted value of what follows. This gives linear equations,
        which are solved together. << bellman_equations >>"""
    },
    tolerance_units=2,
    points=3,
)
def worth(process: Process, policy: dict[str, str], discount: Exact, s: str, worth: Each[Exact]) -> Exact:
    # A student puts the values that they have found into the equations that are left.
    found = {state: worth[state] for state in list(process)[: list(process).index(s)]}
    return solver.policy_values(process, policy, discount, found)[s]


@worth.mistake("taking the best action while evaluating a fixed policy")
def maximised(process: Process, policy: dict[str, str], discount: Exact, s: str) -> Exact:
    return solver.best_values(process, policy, discount)[s]


@mdp.exhibit
def bellman_equations(process: Process, policy: dict[str, str], discount: Exact) -> Equations:
    names = {state: tex(r"V^\pi(@)", state) for state in process}

    def right_side(outcomes: list[Outcome]) -> Tex:
        weights = [discount * solver.chance_of(state, outcomes) for state in process]
        return linear_form([solver.action_value(outcomes, 0, {}), *weights], [None, *names.values()])

    return equations(tex("@ = @", names[state], right_side(process[state][policy[state]])) for state in process)


@mdp.part(
    r"$Q^\pi(<< s >>, << a >>)$",
    Number(),
    id="q.{s}.{a}",
    when=evaluating,
    formula=r"Q^\pi = \sum p \, (r + \gamma V^\pi(s'))",
    work="<< backup(process[s][a], discount, every('worth')) >>",
    tolerance_units=3,
)
def q_of_policy(process: Process, s: str, a: str, discount: Exact, worth: Each[Exact]) -> Exact:
    return solver.action_value(process[s][a], discount, worth)


@q_of_policy.mistake(LIKELIEST)
def likeliest_under_policy(process: Process, s: str, a: str, discount: Exact, worth: Each[Exact]) -> Exact:
    return _likeliest(process[s][a], discount, worth)


@mdp.step(id="choices.{s}")
def choices(given: Model, s: str, q: Each[Exact], q_of_policy: Each[Exact]) -> dict[str, Exact]:
    """The last Q values of a state."""
    return _of_state(q, given.process, s, given.sweeps) if given.sweeps else _of_state(q_of_policy, given.process, s)


def _actions(process: Process, s: str) -> Choice:
    return Choice(tuple(process[s]))


@mdp.exhibit
def compared(choices: dict[str, Exact]) -> Tex:
    return terms("Q(@) = @", list(choices), map(rounded, choices.values()), between=r",\quad ")


COMPARED = r"Take the action with the highest $Q$. $$<< compared >>$$"


@mdp.part(
    "The best action in state << s >>, by the $Q$ values of sweep << sweeps >>",
    _actions,
    id="policy.{s}",
    when=sweeping,
    hint="Which action gave the maximum in the last sweep?",
    note=COMPARED,
)
def greedy(s: str, choices: dict[str, Exact]) -> str:
    return highest(choices, tie=f"two actions are equally good in '{s}': change the data, or leave out this part")


@mdp.part(
    "The action of the improved policy in state << s >>",
    _actions,
    id="improved.{s}",
    when=evaluating,
    hint="Compare the Q values of this state's actions.",
    note=COMPARED,
)
def improved(s: str, choices: dict[str, Exact]) -> str:
    return greedy.rule.function(s, choices)


def _gains(process: Process, state: str, choices: Mapping[str, Exact]) -> tuple[Exact, Exact]:
    """What the best action gains over the next best: at once, and later."""
    *_, second, best = sorted(choices, key=lambda action: by_value(choices[action]))
    rewards = solver.action_values(process, state, 0, {})
    now = rewards[best] - rewards[second]
    return now, choices[best] - choices[second] - now


@mdp.exhibit
def gain_table(process: Process, fork: str, choices: Each[Mapping[str, Exact]]) -> Grid:
    rewards = solver.action_values(process, fork, 0, {})
    rows = ((a, rewards[a], rounded(q - rewards[a]), rounded(q)) for a, q in choices[fork].items())
    return table(rows, ("Action", "Expected reward now", "Discounted value later", tex("Q")))


@mdp.meaning(
    "Why does the best action in state << fork >> beat the next best?",
    {
        "now": "It pays more now on average, although it does not lead to better states.",
        "later": "It leads to better states, although it does not pay more now on average.",
        "both": "It pays more now on average, and it also leads to better states.",
    },
    when=mdp.has("fork"),
    hint="Split each of your last Q values into the expected reward and the rest.",
    note="A $Q$ value is the sum of what an action pays now and what it leads to. << gain_table >>",
)
def reason(process: Process, fork: str, choices: Each[Mapping[str, Exact]]) -> str:
    now, later = (compare(gain, 0) > 0 for gain in _gains(process, fork, choices[fork]))
    require(now or later, f"two actions are equally good in '{fork}'")
    return "both" if now and later else "now" if now else "later"


@mdp.draw
def draw(
    rng: Rng,
    task: Literal["sweeps", "policy"] = "sweeps",
    states: Literal[2, 3] = 2,
    sweeps: Literal[2, 3] = 2,
    story: Story = "taxi",
) -> Model:
    """With `task = "policy"`, a policy is evaluated and improved."""
    places = PLACES[:states] if story == "taxi" else ("A", "B", "C")[:states]
    actions = ACTIONS if story == "taxi" else ("left", "right")
    transitions = []
    for state in places:
        # States that differ in what they pay make it worth looking ahead.
        usual = rng.integer(-2, 8)
        for action in actions:
            chance = exact(rng.choice(("0.1", "0.2", "0.25", "0.3", "0.4", "0.6", "0.7", "0.75", "0.8", "0.9")))
            for after, share in zip(sorted(rng.sample(places, 2), key=places.index), (chance, 1 - chance), strict=True):
                reward = usual + rng.integer(-2, 2)
                transitions.append(Transition(state=state, action=action, next=after, probability=share, reward=reward))
    work: dict[str, Any] = (
        {"sweeps": sweeps} if task == "sweeps" else {"policy": {s: rng.choice(actions) for s in places}}
    )
    return Model(transitions=tuple(transitions), discount=rng.choice(("0.5", "0.8", "0.9")), story=story, **work)


@mdp.fair("no choice is close, and looking ahead changes one")
def foresight_matters(given: Model, choices: Each[Mapping[str, Exact]]) -> bool:
    gains = [_gains(given.process, state, choices[state]) for state in choices]
    is_clear = all(lead(each.values()) >= 0.1 for each in choices.values()) and min(map(abs, gains[0])) >= 0.05
    return is_clear and any(now < 0 for now, _ in gains)
