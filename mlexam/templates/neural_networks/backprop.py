"""One step of backpropagation in a network with one hidden layer."""

from typing import Annotated, Any, Literal, NamedTuple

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
    Tex,
    Vector,
    approximate,
    compare,
    require,
    terms,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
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
from mlexam.solvers.geometry import difference, dot
from mlexam.solvers.linear_algebra import apply, transpose

# Three significant figures of a smaller hidden δ would be finer than the rounding of the output's δ allows.
SMALLEST_DELTA = 0.01

Function = Literal["sigmoid", "relu", "tanh", "linear"]
Story = Literal["plain", "flats"]


class Unit(NamedTuple):
    """An activation function, with the LaTeX of its name, its definition and its slope at the output @."""

    function: solver.Activation
    name: Tex
    definition: Tex
    derivative: str
    outputs: Vector

    def at(self, net: Exact) -> Tex:
        return sigmoid_of(net) if self.function == "sigmoid" else tex("@(@)", self.name, net)

    def slope(self, output: Any) -> Tex:
        if self.function == "relu" and not isinstance(output, Tex):
            return tex("@", *solver.slopes((output,), "relu"))
        return tex(self.derivative, *[output] * self.derivative.count("@"))


UNITS: dict[Function, Unit] = {
    "sigmoid": Unit("sigmoid", tex(r"\sigma"), tex("1 / (1 + e^{-z})"), "@ (1 - @)", Vector(low=0, high=1)),
    "tanh": Unit("tanh", tex(r"\tanh"), tex("(e^{2z} - 1) / (e^{2z} + 1)"), "(1 - @^2)", Vector(low=-1, high=1)),
    "relu": Unit("relu", tex(r"\mathrm{ReLU}"), tex(r"\max(0, z)"), r"\operatorname{sign}(@)", Vector(low=0)),
    "linear": Unit("none", tex(r"\mathrm{id}"), tex("z"), "1", Vector()),
}


class Example(Given):
    x: Nums
    target: Nums
    learning_rate: LearningRate
    hidden_weights: tuple[Nums, ...]
    hidden_biases: Nums
    output_weights: tuple[Nums, ...]
    output_biases: Nums
    update_biases: bool = True
    hidden_activation: Function = "sigmoid"
    output_activation: Function = "sigmoid"
    story: Story = "plain"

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
    def inner(self) -> Unit:
        return UNITS[self.hidden_activation]

    @property
    def outer(self) -> Unit:
        return UNITS[self.output_activation]

    @property
    def definitions(self) -> Tex:
        units = dict.fromkeys((self.inner, self.outer))
        return terms("@(z) = @", [unit.name for unit in units], [unit.definition for unit in units], between=r",\ ")

    @property
    def bias_rate(self) -> Exact:
        return self.learning_rate if self.update_biases else 0


training = Template(
    "backprop",
    "One step of backpropagation",
    Example,
    r"""
    A network has hidden units $h = << inner.name >>(Wx + b)$ and outputs $o = << outer.name >>(Vh + c)$, where
    $<< definitions >>$ and each weight matrix has a row for each receiving unit.
    $$W = << hidden_weights >>, \quad b = << hidden_biases >>, \quad V = << output_weights >>, \quad
    c = << output_biases >>$$
    """,
    parts=["*.activation", "*.delta", "new.output_weights", "new.hidden_weights"],
    helpers=[network_diagram, weighted_sum, transpose],
    symbols={"target": "t"},
)
UPDATES = ["new_v", "new_c", "new_w", "new_b", "first_unit"]
biases_move = training.has("update_biases")
all_sigmoid = training.has("hidden_activation", "sigmoid") & training.has("output_activation", "sigmoid")

training.passage("diagram", "<< network_diagram(sizes) >>", when=training.form(can_draw_network))
told, classifies = training.has("story", "flats"), training.has("output_activation", "sigmoid")
training.stories({"flats": "An estate agent trains a network on scaled features of flats, such as their size."})
training.passage("input", "The input is $x = << x if len(x) > 1 else x[0] >>$.")
TARGETS = ["error", "output_delta"]
training.passage(
    "let", "A target says whether something holds, such as being let in a week.", told & classifies, TARGETS
)
training.passage("rent", "A target is a scaled quantity, such as the rent.", told & ~classifies, TARGETS)
training.passage(
    "target",
    r"""The target is $t = << target if len(target) > 1 else target[0] >>$, and the error is
    $E = \frac{1}{2} \sum_k (t_k - o_k)^2$.""",
    about=TARGETS,
)
training.passage(
    "step", r"Take one step of gradient descent on $E$, with learning rate $\eta = << learning_rate >>$.", about=UPDATES
)
training.passage(
    "delta",
    r"""The error term of a unit is $\delta = -\partial E / \partial \mathrm{net}$, where net is its input before
    $\sigma$.""",
    when=all_sigmoid,
    about=["output_delta"],
)
training.passage(
    "error_term",
    r"""The error term of a unit is $\delta = -\partial E / \partial \mathrm{net}$, where net is its input before its
    function.""",
    when=~all_sigmoid,
    about=["output_delta"],
)


@training.form
def has_relu(hidden_activation: Function, output_activation: Function) -> bool:
    return "relu" in (hidden_activation, output_activation)


training.passage("kink", "The slope of a ReLU at exactly 0 is taken as 0.", when=has_relu, about=["output_delta"])
training.passage("update", "The step updates all the weights at once, and the biases with them.", biases_move, UPDATES)
training.passage("fixed", "The step updates all the weights at once, and the biases stay fixed.", ~biases_move, UPDATES)


@training.part(
    "The net inputs of the hidden units",
    Vector(),
    id="hidden.net",
    formula=r"\mathrm{net}_h = Wx + b",
    entry=r"\mathrm{net}_{h_<< i + 1 >>} = << weighted_sum(hidden_weights[i], x, hidden_biases[i]) >>",
    note="First pass the input forwards, because the gradients need the value of every unit.",
)
def hidden_net(hidden_weights: Rows, x: Point, hidden_biases: Point) -> Point:
    return solver.net_inputs(hidden_weights, x, hidden_biases)


@training.part(
    "The hidden activations $h$",
    lambda inner: inner.outputs,
    id="hidden.activation",
    formula="h = << inner.name >>(Wx + b)",
    entry="h_<< i + 1 >> = << inner.at(hidden_net[i]) >>",
)
def h(inner: Unit, hidden_net: Point) -> Point:
    return solver.activate(hidden_net, inner.function)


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
    lambda outer: outer.outputs,
    id="output.activation",
    formula="o = << outer.name >>(Vh + c)",
    entry="o_<< i + 1 >> = << outer.at(output_net[i]) >>",
)
def o(outer: Unit, output_net: Point) -> Point:
    return solver.activate(output_net, outer.function)


training.formula(
    "error = sum((target - o)^2) / 2", "The error $E$ before the update", Number(low=0), symbol="E", small=True
)


@training.part(
    r"The error term $\delta$ of each output unit",
    Vector(),
    id="output.delta",
    note=r"""By the chain rule, $\delta$ is the slope of the unit's function $f$ times $-\partial E / \partial o$, which
    is $t - o$. Here $f' = << outer.slope(tex('o')) >>$.""",
    formula=r"\delta_o = f'(\mathrm{net}_o) \, (t - o)",
    entry=r"\delta_{o_<< i + 1 >>} = << outer.slope(o[i]) >> \cdot (<< target[i] >> - << o[i] >>)",
    small=True,
    tolerance_units=2,
)
def output_delta(outer: Unit, o: Point, target: Point) -> Point:
    return solver.error_terms(solver.slopes(o, outer.function), difference(target, o))


@training.part(
    r"The error terms $\delta$ of the hidden units",
    Vector(),
    id="hidden.delta",
    note="By the chain rule, the error goes back through the weights as they were before the update.",
    formula=r"""\delta_{h_j} = f'(\mathrm{net}_{h_j}) \sum_k v_{kj} \delta_{o_k}
        = << inner.slope(tex('h_j')) >> \sum_k v_{kj} \delta_{o_k}""",
    entry=r"""\delta_{h_<< i + 1 >>} = << inner.slope(h[i]) >> \cdot
        (<< terms('@ \cdot @', transpose(output_weights)[i], output_delta) >>)""",
    small=True,
    tolerance_units=3,
)
def hidden_delta(inner: Unit, h: Point, output_weights: Rows, output_delta: Point) -> Point:
    return solver.error_terms(solver.slopes(h, inner.function), apply(transpose(output_weights), output_delta))


@hidden_delta.mistake("passing the error back through output weights that are already updated")
def updated_first(inner: Unit, h: Point, output_weights: Rows, learning_rate: Exact, output_delta: Point) -> Point:
    updated = solver.delta_rule(output_weights, learning_rate, output_delta, h)
    return hidden_delta.rule.function(inner, h, updated, output_delta)


def wrong_slope(mistake: Mistake, slope: str, *functions: Function) -> None:
    """Declare a wrong derivative in both layers, for units with one of `functions`."""
    for step, field, error, names in (
        (output_delta, "output_activation", "(target - o)", {"a": "o", "net": "output_net"}),
        (hidden_delta, "hidden_activation", "(output_delta @ output_weights)", {"a": "h", "net": "hidden_net"}),
    ):
        step.wrong_formula(mistake, f"{slope.format_map(names)} * {error}", when=training.has(field, *functions))


wrong_slope(Mistake("no_derivative", "leaving the function's derivative out of an error term"), "1", "sigmoid", "tanh")
wrong_slope(Mistake("sigmoid_slope", "using the sigmoid's derivative"), "{a} * (1 - {a})", "relu", "tanh", "linear")
wrong_slope(Mistake("relu_as_slope", "using the ReLU's value as its derivative"), "{a}", "relu")
wrong_slope(Mistake("net_squared", "using 1 − net² as the derivative of tanh"), "(1 - {net}^2)", "tanh")
hidden_delta.wrong_formula(
    Mistake("through_inactive", "passing the error through an inactive ReLU"),
    "output_delta @ output_weights",
    when=training.has("hidden_activation", "relu"),
)
hidden_net.mistake(NO_BIAS)(lambda hidden_weights, x: apply(hidden_weights, x))
output_net.mistake(NO_BIAS)(lambda output_weights, h: apply(output_weights, h))
h.wrong_formula(SIGMOID_REVERSED, "sigmoid(-hidden_net)", when=training.has("hidden_activation", "sigmoid"))
o.wrong_formula(SIGMOID_REVERSED, "sigmoid(-output_net)", when=classifies)

UPHILL = Mistake("uphill", "subtracting the update, although δ already holds the minus sign")


@training.part(
    "The output weights $V$ after the update",
    Matrix(),
    id="new.output_weights",
    note=r"A weight's gradient is $-\delta$ times its input, so the step downhill adds $\eta \delta$ times that input.",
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
    note=r"The rule is the same, with the hidden unit's $\delta$ and the input $x$.",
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
    lambda inner: inner.outputs,
    entry=r"h'_<< i + 1 >> = << inner.name >>(<< weighted_sum(new_w[i], x, new_b[i]) >>)",
)
def new_h(inner: Unit, new_w: Rows, x: Point, new_b: Point) -> Point:
    return solver.activate(solver.net_inputs(new_w, x, new_b), inner.function)


@training.step(
    "The output after the update",
    lambda outer: outer.outputs,
    symbol="o'",
    entry=r"o'_<< i + 1 >> = << outer.name >>(<< weighted_sum(new_v[i], new_h, new_c[i]) >>)",
)
def new_o(outer: Unit, new_v: Rows, new_h: Point, new_c: Point) -> Point:
    return solver.activate(solver.net_inputs(new_v, new_h, new_c), outer.function)


training.formula(
    "new_error = sum((target - new_o)^2) / 2",
    "The error $E$ for the same input after the update",
    Number(low=0),
    id="new.error",
    symbol="E'",
    small=True,
    tolerance_units=2,
    note="If the learning rate is small enough, this is below the error before the update.",
)


@training.meaning(
    "The same input is shown again after the update. What happens to the net input of $h_1$?",
    TRENDS,
    hint="Look at the sign of this unit's error term.",
    note=r"""Each weight moves by $\eta \delta$ times its own input, so the net input moves in the direction of
    $\delta$, which is << hidden_delta[0] >>. A unit whose slope is 0, such as an inactive ReLU, learns nothing from
    this example. One whose slope is near 0 learns slowly.""",
)
def first_unit(x: Point, learning_rate: Exact, bias_rate: Exact, hidden_delta: Point) -> str:
    return trend(0, (learning_rate * dot(x, x) + bias_rate) * hidden_delta[0])


@training.draw
def draw(
    rng: Rng,
    inputs: Annotated[int, Field(ge=1, le=3)] = 2,
    hidden: Annotated[int, Field(ge=1, le=3)] = 2,
    outputs: Annotated[int, Field(ge=1, le=2)] = 1,
    update_biases: bool = True,
    hidden_activation: Function = "sigmoid",
    output_activation: Function = "sigmoid",
    story: Story = "flats",
) -> Example:
    low, high = {"sigmoid": (0, 1), "tanh": (-1, 1)}.get(output_activation, (1, 3))
    # Without a sigmoid's small slope, a large rate overshoots.
    rates = ("0.5", "0.8", "1") if output_activation == "sigmoid" else ("0.1",)
    return Example(
        x=signed(rng, inputs, 1, 2),
        target=rng.integers(low, high, outputs),
        learning_rate=rng.choice(rates),
        hidden_weights=signed_rows(rng, hidden, inputs, 1, 6, per=10),
        hidden_biases=signed(rng, hidden, 1, 5, per=10),
        output_weights=signed_rows(rng, outputs, hidden, 6, 12, per=10),
        output_biases=signed(rng, outputs, 1, 5, per=10),
        update_biases=update_biases,
        hidden_activation=hidden_activation,
        output_activation=output_activation,
        story=story,
    )


@training.fair("no net input is 0, and the weights of every active unit change visibly")
def visible_update(hidden_net: Point, h: Point, hidden_delta: Point) -> bool:
    deltas = (delta for delta, output in zip(hidden_delta, h, strict=True) if output)
    return all(hidden_net) and all(abs(approximate(delta)) >= SMALLEST_DELTA for delta in deltas)


@training.fair("ReLU outputs are active, some hidden ReLU is and some is not, and no tanh is saturated")
def telling_units(given: Example, hidden_net: Point, output_net: Point) -> bool:
    mixed = max(hidden_net) > 0 and (min(hidden_net) < 0 or len(hidden_net) == 1)
    layers = (given.hidden_activation, hidden_net, mixed), (given.output_activation, output_net, min(output_net) > 0)
    return all(
        {"relu": is_active and min(map(abs, nets)) > 0.1, "tanh": max(map(abs, nets)) <= 1.5}.get(function, True)
        for function, nets, is_active in layers
    )


@training.fair("the step lowers the error")
def downhill(error: Exact, new_error: Exact) -> bool:
    return compare(new_error, error) < 0
