"""One time step of a gated recurrent unit."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Count,
    Given,
    Grid,
    Mistake,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    approximate,
    ratio,
    require,
    table,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.weights import (
    NO_BIAS,
    SIGMOID_REVERSED,
    WITHOUT_BIASES,
    check_matrix,
    sigmoid_of,
    signed,
    signed_rows,
    weighted_sum,
)
from mlexam.solvers import networks as solver

GATES = "zrh"

Biases = Annotated[Nums, Convention(0, NO_BIAS)]
Story = Literal["plain", "river"]


class Cell(Given):
    x: Nums
    h: Nums
    w_z: tuple[Nums, ...]
    u_z: tuple[Nums, ...]
    b_z: Biases
    w_r: tuple[Nums, ...]
    u_r: tuple[Nums, ...]
    b_r: Biases
    w_h: tuple[Nums, ...]
    u_h: tuple[Nums, ...]
    b_h: Biases
    story: Story = "plain"

    def check(self) -> None:
        require(self.x and self.h, "'x' and 'h' each need at least one value")
        for gate, (w, u, b) in self.gates.items():
            check_matrix(f"'w_{gate}'", w, len(self.h), len(self.x))
            check_matrix(f"'u_{gate}'", u, len(self.h), len(self.h))
            require(len(b) == len(self.h), f"'b_{gate}' has {len(b)} values for {len(self.h)} units")

    @property
    def gates(self) -> dict[str, tuple[Rows, Rows, Point]]:
        return {
            "z": (self.w_z, self.u_z, self.b_z),
            "r": (self.w_r, self.u_r, self.b_r),
            "h": (self.w_h, self.u_h, self.b_h),
        }

    def net(self, gate: str, state: Point) -> Point:
        w, u, b = self.gates[gate]
        return solver.net_inputs(w, self.x, solver.net_inputs(u, state, b))


cell = Template(
    "gru",
    "One step of a GRU",
    Cell,
    r"""
    A gated recurrent unit in the state $h = << h if len(h) > 1 else h[0] >>$ receives the input
    $x = << x if len(x) > 1 else x[0] >>$. Its update gate, reset gate, candidate state and new state are
    $$z = \sigma(W_z x + U_z h + b_z), \quad r = \sigma(W_r x + U_r h + b_r),$$
    $$\tilde h = \tanh(W_h x + U_h (r \odot h) + b_h), \quad h' = (1 - z) \odot h + z \odot \tilde h,$$
    where $\sigma(a) = 1 / (1 + e^{-a})$ and $\odot$ multiplies entry by entry. The parameters are:
    $$W_z = << w_z >>, \quad U_z = << u_z >>, \quad b_z = << b_z >>$$
    $$W_r = << w_r >>, \quad U_r = << u_r >>, \quad b_r = << b_r >>$$
    $$W_h = << w_h >>, \quad U_h = << u_h >>, \quad b_h = << b_h >>$$
    """,
    parts=["update_gate", "reset_gate", "candidate", "new_state"],
    helpers=[sigmoid_of, weighted_sum],
    closing="Each unit moves the share $z$ of the way from its old state to its candidate. << blend >>",
)
cell.stories({"river": "A recurrent network follows the level of a river, and receives new scaled readings each hour."})


@cell.step(
    "The net input of the update gate",
    Vector(),
    formula="a = W_z x + U_z h + b_z",
    entry="a_<< i + 1 >> = << weighted_sum(w_z[i] + u_z[i], x + h, b_z[i]) >>",
)
def update_net(given: Cell) -> Point:
    return given.net("z", given.h)


@cell.part(
    "The update gate $z$",
    Vector(low=0, high=1),
    symbol="z",
    formula=r"\sigma(W_z x + U_z h + b_z)",
    entry="z_<< i + 1 >> = << sigmoid_of(update_net[i]) >>",
    note="The update gate says how much of each unit's state to replace: 0 keeps it, and 1 replaces it all.",
)
def update_gate(update_net: Point) -> Point:
    return solver.activate(update_net, "sigmoid")


@cell.step(
    "The net input of the reset gate",
    Vector(),
    formula="a = W_r x + U_r h + b_r",
    entry="a_<< i + 1 >> = << weighted_sum(w_r[i] + u_r[i], x + h, b_r[i]) >>",
)
def reset_net(given: Cell) -> Point:
    return given.net("r", given.h)


@cell.part(
    "The reset gate $r$",
    Vector(low=0, high=1),
    symbol="r",
    formula=r"\sigma(W_r x + U_r h + b_r)",
    entry="r_<< i + 1 >> = << sigmoid_of(reset_net[i]) >>",
    note="The reset gate says how much of the old state the candidate may see.",
)
def reset_gate(reset_net: Point) -> Point:
    return solver.activate(reset_net, "sigmoid")


reset_state = cell.formula(
    "reset_state = reset_gate * h", r"The state after the reset, $r \odot h$", Vector(), askable=False, symbol="r_@ h_@"
)
reset_state.wrong_formula(Mistake("not_reset", "leaving the reset gate out of the candidate"), "h")


@cell.step(
    "The net input of the candidate",
    Vector(),
    formula=r"a = W_h x + U_h (r \odot h) + b_h",
    entry="a_<< i + 1 >> = << weighted_sum(w_h[i] + u_h[i], x + reset_state, b_h[i]) >>",
)
def candidate_net(given: Cell, reset_state: Point) -> Point:
    return given.net("h", reset_state)


@cell.part(
    r"The candidate state $\tilde h$",
    Vector(low=-1, high=1),
    symbol=r"\tilde h",
    formula=r"\tanh(W_h x + U_h (r \odot h) + b_h)",
    entry=r"\tilde h_<< i + 1 >> = \tanh(<< candidate_net[i] >>)",
    tolerance_units=2,
    note="The candidate is the proposed new state. Tanh keeps it between $-1$ and 1.",
)
def candidate(candidate_net: Point) -> Point:
    return solver.activate(candidate_net, "tanh")


@candidate.mistake("using the sigmoid instead of tanh for the candidate")
def sigmoid_candidate(candidate_net: Point) -> Point:
    return solver.activate(candidate_net, "sigmoid")


new_state = cell.formula(
    "new_state = (1 - update_gate) * h + update_gate * candidate",
    "The new state $h'$",
    Vector(),
    symbol="h'",
    tolerance_units=2,
    note="The new state is a weighted mean of the old state and the candidate. A small $z$ lets a unit remember.",
)
new_state.wrong_formula(
    Mistake("gate_swapped", "swapping z and 1 − z"), "update_gate * h + (1 - update_gate) * candidate"
)


@cell.part(
    "The number of parameters, weights and biases together",
    Count(),
    note="With $d$ inputs and $n$ units, each of the three has $nd$ entries in $W$, $n^2$ in $U$ and $n$ in $b$.",
    hint="Count the entries of the three matrices $W$, the three matrices $U$ and the three vectors $b$.",
    formula="3n(d + n + 1)",
    work=r"3 \cdot << len(h) >> (<< len(x) >> + << len(h) >> + 1)",
)
def parameters(x: Point, h: Point) -> int:
    return len(GATES) * len(h) * (len(x) + len(h) + 1)


@parameters.mistake(WITHOUT_BIASES)
def weights_only(x: Point, h: Point) -> int:
    return len(GATES) * len(h) * (len(x) + len(h))


update_gate.wrong_formula(SIGMOID_REVERSED, "sigmoid(-update_net)")
reset_gate.wrong_formula(SIGMOID_REVERSED, "sigmoid(-reset_net)")
reset_state.within(0, "h")
new_state.within(-1, 1, "h")


@cell.exhibit
def blend(h: Point, candidate: Point, update_gate: Point, new_state: Point) -> Grid:
    rows = zip(range(1, len(h) + 1), h, candidate, update_gate, new_state, strict=True)
    return table(rows, ("Unit", *map(tex, ("h", r"\tilde h", "z", "h'"))))


@cell.meaning(
    "The first entry of the bias $b_z$ is increased. What happens to the first entry of the new state $h'$?",
    TRENDS,
    hint="What does the update gate do, and on which side of the old state is the candidate?",
    note="""A larger bias opens the update gate further. That moves $h'_1$ away from the old state, $<< h[0] >>$,
    and towards the candidate, $<< rounded(candidate[0]) >>$.""",
)
def wider_gate(h: Point, candidate: Point) -> str:
    return trend(h[0], candidate[0])


@cell.draw
def draw(
    rng: Rng,
    inputs: Annotated[int, Field(ge=1, le=3)] = 1,
    units: Annotated[int, Field(ge=1, le=3)] = 2,
    story: Story = "river",
) -> Cell:
    parameters: dict[str, Rows | Point] = {}
    for gate in GATES:
        parameters[f"w_{gate}"] = signed_rows(rng, units, inputs, 1, 6, per=10)
        parameters[f"u_{gate}"] = signed_rows(rng, units, units, 1, 2, per=2)
        parameters[f"b_{gate}"] = signed(rng, units, 0, 4, per=10)
    state = tuple(ratio(rng.choice((1, -1)) * tenths, 10) for tenths in rng.sample(range(2, 9), units))
    return Cell(x=signed(rng, inputs, 1, 2), h=state, story=story, **parameters)


@cell.fair("no net input is near 0, and no gate is saturated")
def responsive(update_net: Point, reset_net: Point, candidate_net: Point) -> bool:
    return all(0.05 <= abs(approximate(net)) <= 2.5 for net in update_net + reset_net + candidate_net)


@cell.fair("each candidate differs clearly from the old state")
def visible_update(h: Point, candidate: Point) -> bool:
    return all(abs(approximate(new) - approximate(old)) >= 0.05 for old, new in zip(h, candidate, strict=True))
