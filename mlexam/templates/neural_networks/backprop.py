"""One step of backpropagation in a network with one hidden layer of sigmoid units."""

from mlexam.authoring import (
    Exact,
    Matrix,
    Number,
    Point,
    Rows,
    Template,
    Vector,
    approximate,
)
from mlexam.authoring.weights import sigmoid_of, weighted_sum
from mlexam.solvers import networks as solver
from mlexam.solvers.geometry import difference
from mlexam.solvers.linear_algebra import transpose
from mlexam.templates.neural_networks._backprop_data import Example, draw
from mlexam.templates.neural_networks._diagrams import can_draw, diagram

# Three significant figures of a smaller hidden δ would be finer than the rounding of the output's δ allows.
SMALLEST_DELTA = 0.01

training = Template(
    "backprop",
    "One step of backpropagation",
    Example,
    r"""
    A network has hidden units $h = \sigma(Wx + b)$ and outputs $o = \sigma(Vh + c)$, where
    $\sigma(z) = 1 / (1 + e^{-z})$ and each weight matrix has a row for each receiving unit.
    $$W = << hidden_weights >>, \quad b = << hidden_biases >>, \quad V = << output_weights >>, \quad
    c = << output_biases >>$$
    <% if can_draw(sizes) %><< diagram(sizes) >><% endif %>
    Take one step of gradient descent on the error $E = \frac{1}{2} \sum_k (t_k - o_k)^2$, for the input
    $x = << x >>$ and the target $t = << target >>$, with learning rate $\eta = << learning_rate >>$.
    The error term of a unit is $\delta = -\partial E / \partial \mathrm{net}$, where net is its input before $\sigma$.
    The step updates all the weights at once, and the biases << "with them" if update_biases else "stay fixed" >>.
    """,
    parts=["*.activation", "*.delta", "new.output_weights", "new.hidden_weights"],
    helpers=[can_draw, diagram, sigmoid_of, weighted_sum, transpose],
)
training.draw(draw)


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
    units=2,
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


@training.part(
    "The error $E$ before the update",
    Number(low=0),
    formula=r"E = \frac{1}{2} \sum_k (t_k - o_k)^2",
    work=r"\frac{<< terms('(@ - @)^2', target, o) >>}{2}",
    small=True,
)
def error(target: Point, o: Point) -> Exact:
    return solver.half_squared_error(target, o)


@training.part(
    r"The error term $\delta$ of each output unit",
    Vector(),
    id="output.delta",
    formula=r"\delta_{o_k} = o_k (1 - o_k)(t_k - o_k)",
    entry=r"\delta_{o_<< i + 1 >>} = << o[i] >> (1 - << o[i] >>)(<< target[i] >> - << o[i] >>)",
    small=True,
    units=2,
)
def output_delta(target: Point, o: Point) -> Point:
    return solver.sigmoid_deltas(o, difference(target, o))


@output_delta.mistake("taking t − o as the output's error term, without the sigmoid's derivative")
def bare_error(target: Point, o: Point) -> Point:
    return difference(target, o)


@training.part(
    r"The error terms $\delta$ of the hidden units",
    Vector(),
    id="hidden.delta",
    note="The error goes back through the weights as they were before the update.",
    formula=r"\delta_{h_j} = h_j (1 - h_j) \sum_k v_{kj} \delta_{o_k}",
    entry=r"""\delta_{h_<< i + 1 >>} = << h[i] >> (1 - << h[i] >>)
        (<< terms('@ \cdot @', transpose(output_weights)[i], output_delta) >>)""",
    small=True,
    units=3,
)
def hidden_delta(h: Point, output_weights: Rows, output_delta: Point) -> Point:
    return solver.sigmoid_deltas(h, solver.errors_passed_back(output_weights, output_delta))


@hidden_delta.mistake("passing the error back through output weights that are already updated")
def updated_first(h: Point, output_weights: Rows, learning_rate: Exact, output_delta: Point) -> Point:
    updated = solver.delta_rule(output_weights, learning_rate, output_delta, h)
    return solver.sigmoid_deltas(h, solver.errors_passed_back(updated, output_delta))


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


@training.part(
    "The output biases $c$ after the update",
    Vector(),
    id="new.output_biases",
    formula=r"c' = c <% if update_biases %> + \eta \, \delta_o <% endif %>",
    entry=r"""c'_<< i + 1 >> = << output_biases[i] >>
        <% if update_biases %> + << learning_rate >> \cdot << output_delta[i] >><% endif %>""",
)
def new_c(output_biases: Point, bias_rate: Exact, output_delta: Point) -> Point:
    return solver.moved(output_biases, bias_rate, output_delta)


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


@training.part(
    "The hidden biases $b$ after the update",
    Vector(),
    id="new.hidden_biases",
    formula=r"b' = b <% if update_biases %> + \eta \, \delta_h <% endif %>",
    entry=r"""b'_<< i + 1 >> = << hidden_biases[i] >>
        <% if update_biases %> + << learning_rate >> \cdot << hidden_delta[i] >><% endif %>""",
)
def new_b(hidden_biases: Point, bias_rate: Exact, hidden_delta: Point) -> Point:
    return solver.moved(hidden_biases, bias_rate, hidden_delta)


UPHILL = "subtracting the update, although δ already holds the minus sign"


@new_v.mistake(UPHILL)
def v_uphill(output_weights: Rows, learning_rate: Exact, output_delta: Point, h: Point) -> Rows:
    return solver.delta_rule(output_weights, -learning_rate, output_delta, h)


@new_c.mistake(UPHILL, when=lambda update_biases: update_biases)
def c_uphill(output_biases: Point, learning_rate: Exact, output_delta: Point) -> Point:
    return solver.moved(output_biases, -learning_rate, output_delta)


@new_w.mistake(UPHILL)
def w_uphill(hidden_weights: Rows, learning_rate: Exact, hidden_delta: Point, x: Point) -> Rows:
    return solver.delta_rule(hidden_weights, -learning_rate, hidden_delta, x)


@new_b.mistake(UPHILL, when=lambda update_biases: update_biases)
def b_uphill(hidden_biases: Point, learning_rate: Exact, hidden_delta: Point) -> Point:
    return solver.moved(hidden_biases, -learning_rate, hidden_delta)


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
    entry=r"o'_<< i + 1 >> = \sigma(<< weighted_sum(new_v[i], new_h, new_c[i]) >>)",
)
def new_o(new_v: Rows, new_h: Point, new_c: Point) -> Point:
    return solver.activate(solver.net_inputs(new_v, new_h, new_c), "sigmoid")


@training.part(
    "The error $E$ for the same input after the update",
    Number(low=0),
    id="new.error",
    formula=r"E' = \frac{1}{2} \sum_k (t_k - o'_k)^2",
    work=r"\frac{<< terms('(@ - @)^2', target, new_o) >>}{2}",
    small=True,
    units=2,
)
def new_error(target: Point, new_o: Point) -> Exact:
    return solver.half_squared_error(target, new_o)


@training.fair("no net input is 0, and every weight changes visibly")
def visible_update(hidden_net: Point, hidden_delta: Point) -> bool:
    return all(hidden_net) and all(abs(approximate(delta)) >= SMALLEST_DELTA for delta in hidden_delta)
