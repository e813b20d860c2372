"""The forward algorithm and the Viterbi algorithm in a hidden Markov model."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Convention,
    Each,
    Exact,
    Given,
    Grid,
    Labels,
    Mistake,
    Name,
    Names,
    Num,
    Probability,
    Rng,
    Template,
    Tex,
    Unfair,
    by_value,
    compare,
    highest,
    ratio,
    require,
    table,
    terms,
    tex,
    total,
)

MAX_STATES, MAX_OBSERVATIONS = 10, 30
CLEAR_WIN = 1.1
MODELS_TRIED = 300
NAMES = {"plain": (("A", "B"), ("x", "y", "z")), "machine": (("sound", "worn"), ("good", "poor", "fair"))}

Story = Literal["plain", "machine"]
Chances: TypeAlias = Mapping[str, Exact]
Table: TypeAlias = dict[Name, dict[Name, Num]]


def _transposed(transition: Mapping[str, Chances]) -> dict[str, Chances]:
    return {to: {source: row[to] for source, row in transition.items()} for to in transition}


class Chain(Given):
    """`initial` is for the state that emits the first observation."""

    initial: dict[Name, Num]
    transition: Annotated[Table, Convention(_transposed, Mistake("transposed", "reading the transitions backwards"))]
    emission: Table
    observations: Names
    story: Story = "plain"

    def check(self) -> None:
        require(0 < len(self.states) <= MAX_STATES, f"there must be from 1 to {MAX_STATES} states")
        require(0 < self.length <= MAX_OBSERVATIONS, f"there must be from 1 to {MAX_OBSERVATIONS} observations")
        for table_by_state in (self.transition, self.emission, *self.transition.values()):
            require(table_by_state.keys() == self.initial.keys(), "'transition' and 'emission' must list every state")
        for state, row in self.emission.items():
            require(row.keys() == set(self.symbols), f"'emission' must list the same symbols for '{state}', zeros too")
        for row in (self.initial, *self.transition.values(), *self.emission.values()):
            is_distribution = total(row.values()) == 1 and min(row.values()) >= 0
            require(is_distribution, f"the probabilities of {', '.join(row)} must be 0 or more, and add up to 1")
        for symbol in self.observations:
            require(symbol in self.symbols, f"'{symbol}' is observed, but is not in 'emission'")
        require(self.reachable[-1], "the observations are impossible: their likelihood is 0")

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(self.initial)

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.emission[self.states[0]])

    @property
    def length(self) -> int:
        return len(self.observations)

    @cached_property
    def reachable(self) -> list[list[str]]:
        """The states that are possible at each time, given the observations so far."""
        found: list[list[str]] = []
        for t in range(1, self.length + 1):
            entered = (
                s for s in self.states if (any(self.transition[r][s] for r in found[-1]) if found else self.initial[s])
            )
            found.append([s for s in entered if self.emits(t, s)])
        return found

    def emits(self, t: int, s: str) -> Exact:
        return self.emission[s][self.observations[t - 1]]

    def arrivals(self, t: int, s: str, before: Chances) -> dict[str, Exact]:
        """The probability of each way into `s` at time `t`."""
        return {s: self.initial[s]} if t == 1 else {r: before[r] * self.transition[r][s] for r in self.states}


def _parts(given: Chain) -> list[str]:
    """Time 1 is only a product, and is the same in both algorithms."""
    later = [f"{name}{t}.*" for name in ("forward", "viterbi") for t in range(2, given.length + 1)]
    return [*later, "likelihood", "path"]


hmm = Template(
    "hmm",
    "Hidden Markov model",
    Chain,
    parts_for=_parts,
    closing="The two algorithms differ only in taking a sum or a maximum. << trellis >>",
)

hmm.passage(
    "machine",
    """A machine is sound or worn, and is sometimes serviced. Its state is hidden: only the quality of each part that it
    makes is seen.""",
    when=hmm.has("story", "machine"),
)
hmm.passage(
    "model",
    r"""For each state of a hidden Markov model, the table gives the probabilities of being in it at time 1, of the next
    state, and of what it emits. << model_table >> The observations from time 1 on are << listed(observations) >>.
    There is no end state. Use plain probabilities, with no logarithms or rescaling.""",
)


@hmm.exhibit
def model_table(given: Chain) -> Grid:
    header = (*(tex(r"\text{to } @", s) for s in given.states), *(tex(r"\text{emits } @", o) for o in given.symbols))
    rows = (
        (s, given.initial[s], *map(given.transition[s].get, given.states), *map(given.emission[s].get, given.symbols))
        for s in given.states
    )
    return table(rows, ("State", "At time 1", *header), row_headers=True)


@hmm.index
def t(length: int) -> range:
    return range(1, length + 1)


@hmm.index
def s(states: tuple[str, ...]) -> tuple[str, ...]:
    return states


first = hmm.has("t", 1)


@hmm.form
def explained(states: tuple[str, ...], s: str) -> bool:
    return s == states[0]


def _largest(values: Iterable[Exact]) -> Exact:
    return max(values, key=by_value)


def _products(given: Chain, s: str, before: Chances, between: str) -> Tex:
    return terms(
        r"@ \cdot @", [before[r] for r in given.states], [given.transition[r][s] for r in given.states], between=between
    )


@hmm.exhibit
def summed(given: Chain, s: str, previous_forward: Each[Exact]) -> Tex:
    return _products(given, s, previous_forward, " + ")


@hmm.exhibit
def compared(given: Chain, s: str, previous_viterbi: Each[Exact]) -> Tex:
    return _products(given, s, previous_viterbi, r",\ ")


STARTED = r"<< initial[s] >> \cdot << given.emits(t, s) >>"


@hmm.part(
    r"The forward value $\alpha_<< t >>(<< s >>)$",
    Probability(),
    id="forward{t}.{s}",
    symbol=r"\alpha_<< t >>(<< s >>)",
    hint="Add up the ways into this state, then multiply by its probability of emitting this observation.",
    note={
        explained & first: "A forward value is the probability of the observations so far, and of being in the state.",
        explained & hmm.has("t", 2): "Add up the ways into the state. Then it must emit what was seen.",
    },
    work={first: STARTED, ~first: r"(<< summed >>) \cdot << given.emits(t, s) >>"},
    small=True,
    tolerance_units=2,
)
def forward(given: Chain, t: int, s: str, previous_forward: Each[Exact]) -> Exact:
    return total(given.arrivals(t, s, previous_forward).values()) * given.emits(t, s)


@forward.mistake("taking the maximum in the forward algorithm", when=~first)
def maximised(given: Chain, t: int, s: str, previous_forward: Each[Exact]) -> Exact:
    return _largest(given.arrivals(t, s, previous_forward).values()) * given.emits(t, s)


@forward.mistake("leaving out the first emission", when=first)
def no_first_emission(initial: Chances, s: str) -> Exact:
    return initial[s]


@forward.mistake("making a transition before the first observation", when=first)
def early_transition(given: Chain, s: str) -> Exact:
    return total(given.arrivals(2, s, given.initial).values()) * given.emits(1, s)


@hmm.part(
    "The probability of the observations",
    Probability(),
    symbol="P(O)",
    hint="Use your last forward values.",
    note="Every path ends in some state, so add up the last forward values.",
    work="<< terms('@', forward.of(length)) >>",
    small=True,
    tolerance_units=2,
)
def likelihood(length: int, forward: Each[Exact]) -> Exact:
    return total(forward.of(length))


@hmm.part(
    "The probability that the last state is << s >>, given the observations",
    Probability(),
    id="filtered.{s}",
    formula=r"\frac{\alpha_<< length >>(<< s >>)}{P(O)}",
    work=r"\frac{<< forward[length, s] >>}{<< likelihood >>}",
    tolerance_units=3,
)
def filtered(length: int, s: str, forward: Each[Exact], likelihood: Exact) -> Exact:
    return ratio(forward[length, s], likelihood)


@hmm.part(
    r"The Viterbi value $\delta_<< t >>(<< s >>)$",
    Probability(),
    id="viterbi{t}.{s}",
    symbol=r"\delta_<< t >>(<< s >>)",
    hint="Keep only the best way into this state, then multiply by its probability of emitting this observation.",
    note={
        explained & first: """A Viterbi value is the probability of the best single path into the state, with the
        observations so far. At time 1 there is only one path, so it equals the forward value.""",
        explained & hmm.has("t", 2): "Keep only the best way into the state, since no best path can use another.",
    },
    work={~first: r"\max(<< compared >>) \cdot << given.emits(t, s) >>"},
    small=True,
    tolerance_units=2,
)
def viterbi(given: Chain, t: int, s: str, forward: Each[Exact], previous_viterbi: Each[Exact]) -> Exact:
    return forward[1, s] if t == 1 else _largest(given.arrivals(t, s, previous_viterbi).values()) * given.emits(t, s)


@viterbi.mistake("taking the sum in the Viterbi algorithm", when=~first)
def added(given: Chain, t: int, s: str, previous_viterbi: Each[Exact]) -> Exact:
    return total(given.arrivals(t, s, previous_viterbi).values()) * given.emits(t, s)


TIED = "two paths are equally likely: change a probability, or leave out the paths and backpointers"


@hmm.part(
    "The state at time << t - 1 >> on the best path into << s >> at time << t >>",
    lambda states: Choice(states),
    id="backpointer{t}.{s}",
    when=lambda reachable, t, s: t > 1 and s in reachable[t - 1],
    hint="Which state gave the maximum?",
    note=r"It is the state that gave $\max(<< compared >>)$.",
    quiet=True,
)
def backpointer(given: Chain, t: int, s: str, previous_viterbi: Each[Exact]) -> str:
    return highest(given.arrivals(t, s, previous_viterbi), tie=TIED)


def _at(t: int, values: Each[Exact], states: tuple[str, ...]) -> Chances:
    return dict(zip(states, values.of(t), strict=True))


@hmm.part(
    "The likeliest sequence of states, from time 1 on",
    lambda states: Labels(states),
    hint="Start from the best last state, and follow the maxima backwards.",
    note="""Start from the state with the highest last Viterbi value. Then go back, each time to the state that gave its
    maximum. That need not be the state with the highest value at that time. << trace_table >>""",
)
def path(length: int, states: tuple[str, ...], viterbi: Each[Exact], backpointer: Each[str]) -> list[str]:
    found = [highest(_at(length, viterbi, states), tie=TIED)]
    for time in range(length, 1, -1):
        require((time, found[0]) in backpointer, "the path goes through an impossible state")
        found.insert(0, backpointer[time, found[0]])
    return found


@path.mistake("taking the best state at each time, without going back")
def greedy(length: int, states: tuple[str, ...], viterbi: Each[Exact]) -> list[str]:
    return [highest(_at(time, viterbi, states)) for time in range(1, length + 1)]


@hmm.exhibit
def trace_table(path: tuple[str, ...]) -> Grid:
    return table(
        [(time, path[time - 1], path[time - 2]) for time in range(len(path), 1, -1)] or [(1, *path, "")],
        ("Time", "State", "Came from"),
    )


@hmm.part(
    "The joint probability of the likeliest sequence of states and the observations",
    Probability(),
    formula=r"\max_s \delta_<< length >>(s)",
    work=r"\max(<< listed(viterbi.of(length)) >>)",
    small=True,
    tolerance_units=2,
)
def path_probability(length: int, viterbi: Each[Exact]) -> Exact:
    return _largest(viterbi.of(length))


@hmm.exhibit
def trellis(given: Chain, forward: Each[Exact], viterbi: Each[Exact]) -> Grid:
    header = (tex(symbol + "_t(@)", state) for symbol in (r"\alpha", r"\delta") for state in given.states)
    rows = ((time, seen, *forward.of(time), *viterbi.of(time)) for time, seen in enumerate(given.observations, 1))
    return table(rows, (tex("t"), "Seen", *header))


@hmm.meaning(
    "Given the observations, how likely is it that the likeliest sequence of states is the true one?",
    {
        "certain": "It is certain, since no other sequence fits the observations.",
        "likely": "It is not certain, but more likely than all the others together.",
        "unlikely": "It is the likeliest, but no more likely than all the others together.",
    },
    hint="The forward algorithm adds up all the paths, and the Viterbi algorithm keeps one.",
    note=r"""$P(O)$ adds up all the paths. The best path's share of it is its probability given the observations:
    $<< path_probability >> / << likelihood >> \approx << rounded(path_probability / likelihood) >>$.""",
)
def confidence(path_probability: Exact, likelihood: Exact) -> str:
    if compare(path_probability, likelihood) >= 0:
        return "certain"
    return "likely" if compare(2 * path_probability, likelihood) > 0 else "unlikely"


@hmm.draw
def draw(
    rng: Rng, length: Annotated[int, Field(ge=3, le=4)] = 3, symbols: Literal[2, 3] = 2, story: Story = "machine"
) -> Chain:
    """Probabilities are tenths. The first state is the likelier to emit the first symbol."""
    states, names = NAMES[story]
    # Where going back matters, the best path is almost never more likely than not. The other draws make up for that.
    goes_back = rng.chance(0.45)
    aim = goes_back, not goes_back and rng.chance(0.85)
    for _ in range(MODELS_TRIED):
        initial, *transition = (_tenths(rng, 2) for _ in range(3))
        emission = sorted((_tenths(rng, symbols) for _ in states), reverse=True)
        seen = rng.integers(0, symbols - 1, length)
        is_plausible = transition[0][0] > transition[1][0] != transition[0][1] and emission[0][0] > max(
            4, emission[1][0] + 1
        )
        if is_plausible and len(set(seen)) > 1 and _character(initial, transition, emission, seen) == aim:
            return Chain(
                initial=_named(states, initial),
                transition={state: _named(states, row) for state, row in zip(states, transition, strict=True)},
                emission={state: _named(names, row) for state, row in zip(states, emission, strict=True)},
                observations=tuple(names[symbol] for symbol in seen),
                story=story,
            )
    raise Unfair("every maximum wins clearly, and going back matters in half of the draws")


def _tenths(rng: Rng, count: int) -> list[int]:
    cuts = [0, *sorted(rng.sample(range(1, 10), count - 1)), 10]
    return [high - low for low, high in pairwise(cuts)]


def _named(names: Iterable[str], tenths: list[int]) -> dict[str, Exact]:
    return {name: ratio(share, 10) for name, share in zip(names, tenths, strict=False)}


def _character(
    initial: list[int], transition: list[list[int]], emission: list[list[int]], seen: tuple[int, ...]
) -> tuple[bool, bool] | None:
    """Whether going back changes the path, and whether it is more likely than not. None if anything is close.

    Whole numbers are far quicker than the exact steps at turning models down.
    """
    sums = best = [initial[j] * emission[j][seen[0]] for j in (0, 1)]
    paths, leaders, contests = [[0], [1]], [best[1] > best[0]], [best]
    for symbol in seen[1:]:
        ways = [[best[i] * transition[i][j] for i in (0, 1)] for j in (0, 1)]
        sums = [sum(sums[i] * transition[i][j] for i in (0, 1)) * emission[j][symbol] for j in (0, 1)]
        best = [max(ways[j]) * emission[j][symbol] for j in (0, 1)]
        paths = [[*paths[ways[j][1] > ways[j][0]], j] for j in (0, 1)]
        leaders.append(best[1] > best[0])
        contests += [*ways, best]
    if any(max(pair) < CLEAR_WIN * min(pair) for pair in [*contests, [2 * max(best), sum(sums)]]):
        return None
    return paths[leaders[-1]] != leaders, 2 * max(best) > sum(sums)
