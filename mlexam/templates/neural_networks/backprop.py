"""One step of backpropagation in a network with one hidden layer of sigmoid units."""

from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Matrix,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    approximate,
    require,
)
from mlexam.authoring.weights import (
    NO_BIAS,
    SIGMOID_REVERSED,
    LearningRate,
    can_draw_network,
    check_matrix,
    check_rate,
    network_diagram,
    sigmoid_of,
    signed,
    signed_rows,
    weighted_sum,
)
from mlexam.solvers import networks as solver
from mlexam.solvers.linear_algebra import apply, transpose

# Three significant figures of a smaller hidden δ would be finer than the rounding of the output's δ allows.
SMALLEST_DELTA = 0.01


class Example(Given):
    x: Nums
    target: Nums
    learning_rate: LearningRate
    hidden_weights: tuple[Nums, ...]
    hidden_biases: Nums
    output_weights: tuple[Nums, ...]
    output_biases: Nums
    update_biases: bool = True

    def check(self) -> None:
        inputs, hidden, outputs = self.sizes
        require(all(self.sizes), "'x', 'hidden_biases' and 'output_biases' each need a value for every unit")
        require(len(self.target) == outputs, f"there are {len(self.target)} targets for {outputs} output biases")
        check_matrix("'hidden_weights'", self.hidden_weights, hidden, inputs)
        check_matrix("'output_weights'", self.output_weights, outputs, hidden)
        check_rate(self.learning_rate)

    @property
    def sizes(self) -> list[int]:
        return [len(self.x), len(self.hidden_biases), len(self.output_biases)]

    @property
    def bias_rate(self) -> Exact:
        return self.learning_rate if self.update_biases else 0


training = Template(
    "backprop",
    "One step of backpropagation",
    Example,
    r"""
    A network has hidden units $h = \sigma(Wx + b)$ and outputs $o = \sigma(Vh + c)$, where
    $\sigma(z) = 1 / (1 + e^{-z})$ and each weight matrix has a row for each receiving unit.
    $$W = << hidden_weights >>, \quad b = << hidden_biases >>, \quad V = << output_weights >>, \quad
    c = << output_biases >>$$
    """,
    parts=["*.activation", "*.delta", "new.output_weights", "new.hidden_weights"],
    helpers=[network_diagram, sigmoid_of, weighted_sum, transpose],
    symbols={"target": "t"},
)
biases_move = training.has("update_biases")

training.passage("diagram", "<< network_diagram(sizes) >>", when=training.form(can_draw_network))
training.passage(
    "task",
    r"""Take one step of gradient descent on the error $E = \frac{1}{2} \sum_k (t_k - o_k)^2$, for the input
    $x = << x >>$ and the target $t = << target >>$, with learning rate $\eta = << learning_rate >>$.""",
)
training.passage(
    "delta",
    r"""The error term of a unit is $\delta = -\partial E / \partial \mathrm{net}$, where net is its input before
    $\sigma$.""",
)
training.passage(
    "update",
    'The step updates all the weights at once, and the biases << "with them" if update_biases else "stay fixed" >>.',
)


@training.part(
    "The net inputs of the hidden units",
    Vector(),
    id="hidden.net",
    formula=r"\mathrm{net}_h = Wx + b",
    entry=r"\mathrm{net}_{h_<< i + 1 >>} = << weighted_sum(hidden_weights[i], x, hidden_biases[i]) >>",
)
def hidden_net(hidden_weights: Rows, x: Point, hidden_biases: Point) -> Point:
    return solver.net_inputs(hidden_weights, x, hidden_biases)


@training.part(
    "The hidden activations $h$",
    Vector(low=0, high=1),
    id="hidden.activation",
    formula=r"h = \sigma(Wx + b)",
    entry="h_<< i + 1 >> = << sigmoid_of(hidden_net[i]) >>",
)
def h(hidden_net: Point) -> Point:
    return solver.activate(hidden_net, "sigmoid")


@training.part(
    "The net input of each output unit",
    Vector(),
    id="output.net",
    formula=r"\mathrm{net}_o = Vh + c",
    entry=r"\mathrm{net}_{o_<< i + 1 >>} = << weighted_sum(output_weights[i], h, output_biases[i]) >>",
    tolerance_units=2,
)
def output_net(output_weights: Rows, h: Point, output_biases: Point) -> Point:
    return solver.net_inputs(output_weights, h, output_biases)


@training.part(
    "The output $o$",
    Vector(low=0, high=1),
    id="output.activation",
    formula=r"o = \sigma(Vh + c)",
    entry="o_<< i + 1 >> = << sigmoid_of(output_net[i]) >>",
)
def o(output_net: Point) -> Point:
    return solver.activate(output_net, "sigmoid")


training.formula(
    "error = sum((target - o)^2) / 2", "The error $E$ before the update", Number(low=0), symbol="E", small=True
)

output_delta = training.formula(
    "output_delta = o * (1 - o) * (target - o)",
    r"The error term $\delta$ of each output unit",
    Vector(),
    id="output.delta",
    symbol=r"\delta_{o_@}",
    small=True,
    tolerance_units=2,
)
NO_DERIVATIVE = Mistake("no_derivative", "leaving the sigmoid's derivative out of an error term")
output_delta.wrong_formula(NO_DERIVATIVE, "target - o")


@training.part(
    r"The error terms $\delta$ of the hidden units",
    Vector(),
    id="hidden.delta",
    note="The error goes back through the weights as they were before the update.",
    formula=r"\delta_{h_j} = h_j (1 - h_j) \sum_k v_{kj} \delta_{o_k}",
    entry=r"""\delta_{h_<< i + 1 >>} = << h[i] >> (1 - << h[i] >>)
        (<< terms('@ \cdot @', transpose(output_weights)[i], output_delta) >>)""",
    small=True,
    tolerance_units=3,
)
def hidden_delta(h: Point, output_weights: Rows, output_delta: Point) -> Point:
    return solver.deltas_passed_back(h, output_weights, output_delta)


@hidden_delta.mistake("passing the error back through output weights that are already updated")
def updated_first(h: Point, output_weights: Rows, learning_rate: Exact, output_delta: Point) -> Point:
    return solver.deltas_passed_back(h, solver.delta_rule(output_weights, learning_rate, output_delta, h), output_delta)


@hidden_delta.mistake(NO_DERIVATIVE)
def passed_straight_back(output_weights: Rows, output_delta: Point) -> Point:
    return apply(transpose(output_weights), output_delta)


hidden_net.mistake(NO_BIAS)(lambda hidden_weights, x: apply(hidden_weights, x))
output_net.mistake(NO_BIAS)(lambda output_weights, h: apply(output_weights, h))
h.wrong_formula(SIGMOID_REVERSED, "sigmoid(-hidden_net)")
o.wrong_formula(SIGMOID_REVERSED, "sigmoid(-output_net)")

UPHILL = Mistake("uphill", "subtracting the update, although δ already holds the minus sign")


@training.part(
    "The output weights $V$ after the update",
    Matrix(),
    id="new.output_weights",
    formula=r"v'_{kj} = v_{kj} + \eta \, \delta_{o_k} h_j",
    entry=r"""v'_{<< i + 1 >><< j + 1 >>} =
        << output_weights[i][j] >> + << learning_rate >> \cdot << output_delta[i] >> \cdot << h[j] >>""",
)
def new_v(output_weights: Rows, learning_rate: Exact, output_delta: Point, h: Point) -> Rows:
    return solver.delta_rule(output_weights, learning_rate, output_delta, h)


@new_v.mistake(UPHILL)
def v_uphill(output_weights: Rows, learning_rate: Exact, output_delta: Point, h: Point) -> Rows:
    return solver.delta_rule(output_weights, -learning_rate, output_delta, h)


new_c = training.formula(
    "new_c = output_biases + bias_rate * output_delta",
    "The output biases $c$ after the update",
    Vector(),
    id="new.output_biases",
    symbol="c'",
    formula={biases_move: r"c + \eta \, \delta_o", ~biases_move: "c"},
    entry={
        biases_move: r"c'_<< i + 1 >> = << output_biases[i] >> + << learning_rate >> \cdot << output_delta[i] >>",
        ~biases_move: "c'_<< i + 1 >> = << output_biases[i] >>",
    },
)
new_c.wrong_formula(UPHILL, "output_biases - learning_rate * output_delta", when=biases_move)


@training.part(
    "The hidden weights $W$ after the update",
    Matrix(),
    id="new.hidden_weights",
    formula=r"w'_{ji} = w_{ji} + \eta \, \delta_{h_j} x_i",
    entry=r"""w'_{<< i + 1 >><< j + 1 >>} =
        << hidden_weights[i][j] >> + << learning_rate >> \cdot << hidden_delta[i] >> \cdot << x[j] >>""",
)
def new_w(hidden_weights: Rows, learning_rate: Exact, hidden_delta: Point, x: Point) -> Rows:
    return solver.delta_rule(hidden_weights, learning_rate, hidden_delta, x)


@new_w.mistake(UPHILL)
def w_uphill(hidden_weights: Rows, learning_rate: Exact, hidden_delta: Point, x: Point) -> Rows:
    return solver.delta_rule(hidden_weights, -learning_rate, hidden_delta, x)


new_b = training.formula(
    "new_b = hidden_biases + bias_rate * hidden_delta",
    "The hidden biases $b$ after the update",
    Vector(),
    id="new.hidden_biases",
    symbol="b'",
    formula={biases_move: r"b + \eta \, \delta_h", ~biases_move: "b"},
    entry={
        biases_move: r"b'_<< i + 1 >> = << hidden_biases[i] >> + << learning_rate >> \cdot << hidden_delta[i] >>",
        ~biases_move: "b'_<< i + 1 >> = << hidden_biases[i] >>",
    },
)
new_b.wrong_formula(UPHILL, "hidden_biases - learning_rate * hidden_delta", when=biases_move)


@training.step(
    "The hidden activations after the update",
    Vector(low=0, high=1),
    entry=r"h'_<< i + 1 >> = \sigma(<< weighted_sum(new_w[i], x, new_b[i]) >>)",
)
def new_h(new_w: Rows, x: Point, new_b: Point) -> Point:
    return solver.activate(solver.net_inputs(new_w, x, new_b), "sigmoid")


@training.step(
    "The output after the update",
    Vector(low=0, high=1),
    symbol="o'",
    entry=r"o'_<< i + 1 >> = \sigma(<< weighted_sum(new_v[i], new_h, new_c[i]) >>)",
)
def new_o(new_v: Rows, new_h: Point, new_c: Point) -> Point:
    return solver.activate(solver.net_inputs(new_v, new_h, new_c), "sigmoid")


training.formula(
    "new_error = sum((target - new_o)^2) / 2",
    "The error $E$ for the same input after the update",
    Number(low=0),
    id="new.error",
    symbol="E'",
    small=True,
    tolerance_units=2,
)


@training.draw
def draw(
    rng: Rng,
    inputs: Annotated[int, Field(ge=1, le=3)] = 2,
    hidden: Annotated[int, Field(ge=1, le=3)] = 2,
    outputs: Annotated[int, Field(ge=1, le=2)] = 1,
    update_biases: bool = True,
) -> Example:
    return Example(
        x=signed(rng, inputs, 1, 2),
        target=rng.integers(0, 1, outputs),
        learning_rate=rng.choice(("0.5", "0.8", "1")),
        hidden_weights=signed_rows(rng, hidden, inputs, 1, 6, per=10),
        hidden_biases=signed(rng, hidden, 1, 5, per=10),
        output_weights=signed_rows(rng, outputs, hidden, 6, 12, per=10),
        output_biases=signed(rng, outputs, 1, 5, per=10),
        update_biases=update_biases,
    )


@training.fair("no net input is 0, and every weight changes visibly")
def visible_update(hidden_net: Point, hidden_delta: Point) -> bool:
    return all(hidden_net) and all(abs(approximate(delta)) >= SMALLEST_DELTA for delta in hidden_delta)
