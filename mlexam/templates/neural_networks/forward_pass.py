"""Pass one input through a fully connected network."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Equations,
    Exact,
    Given,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    approximate,
    compare,
    equations,
    require,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.weights import (
    NO_BIAS,
    WITHOUT_BIASES,
    can_draw_network,
    check_matrix,
    network_diagram,
    sigmoid_of,
    signed,
    signed_rows,
    weighted_sum,
)
from mlexam.solvers import networks as solver
from mlexam.solvers.linear_algebra import apply, transpose
from mlexam.solvers.networks import Activation

Story = Literal["plain", "machine"]

MAX_LAYERS = 30
LARGEST_SQUASHED = {"sigmoid": 3, "tanh": 2}
FUNCTIONS: dict[Activation, Tex] = {
    "relu": tex(r"\max(0, z)"),
    "sigmoid": tex(r"1 / (1 + e^{-z})"),
    "tanh": tex(r"\tanh z"),
    "none": tex("z"),
}
RANGES: dict[Activation, Vector] = {
    "relu": Vector(low=0),
    "sigmoid": Vector(low=0, high=1),
    "tanh": Vector(low=-1, high=1),
    "none": Vector(),
}


class Layer(Given):
    weights: tuple[Nums, ...]
    biases: Nums
    activation: Activation

    def applied_to(self, net: Exact) -> Tex:
        if self.activation == "sigmoid":
            return sigmoid_of(net)
        return tex({"relu": r"\max(0, @)", "tanh": r"\tanh(@)", "none": "@"}[self.activation], net)


class Network(Given):
    x: Nums
    layers: tuple[Layer, ...]
    story: Story = "plain"

    def check(self) -> None:
        require(self.x, "'x' is empty")
        require(0 < len(self.layers) <= MAX_LAYERS, f"there must be 1 to {MAX_LAYERS} layers")
        for number, (inputs, units) in enumerate(pairwise(self.sizes), 1):
            require(units, f"layer {number} has no biases: give one for each unit, even if it is 0")
            check_matrix(f"the weights of layer {number}", self.layer(number).weights, units, inputs)

    @property
    def sizes(self) -> list[int]:
        return [len(self.x), *(len(layer.biases) for layer in self.layers)]

    @property
    def depth(self) -> int:
        return len(self.layers)

    def layer(self, k: int) -> Layer:
        return self.layers[k - 1]


def worth_asking(given: Network) -> list[str]:
    """A layer without an activation function only repeats its net inputs."""
    return [f"layer{k}.{'net' if layer.activation == 'none' else '*'}" for k, layer in enumerate(given.layers, 1)]


network = Template(
    "forward-pass",
    "Forward pass through a network",
    Network,
    r"""
    A fully connected network receives the input $a^{(0)} = x = << x >>$. Layer $k$ forms the net inputs
    $z^{(k)} = W^{(k)} a^{(k-1)} + b^{(k)}$, where $W^{(k)}$ has a row for each of its units, and applies its
    activation function $f_k$ to each of them to give $a^{(k)}$.
    << layer_equations >>
    """,
    parts_for=worth_asking,
    helpers=[network_diagram, weighted_sum],
)
network.stories({"machine": "The condition of a machine is rated from scaled readings of its sensors."})
can_draw = network.form(can_draw_network)


@network.form
def has_hidden_layer(layers: tuple[Layer, ...]) -> bool:
    return len(layers) > 1


network.passage(
    "outputs",
    "In the diagram, the outputs $o$ are the activations of the last layer.",
    when=can_draw & ~has_hidden_layer,
)
network.passage(
    "hidden",
    "In the diagram, the outputs $o$ are the activations of the last layer, and the hidden units $h$ give the others.",
    when=can_draw & has_hidden_layer,
)
network.passage("diagram", "<< network_diagram(sizes) >>", when=can_draw)


@network.index
def k(layers: tuple[Layer, ...]) -> range:
    return range(1, len(layers) + 1)


@network.step(id="layer{k}.function")
def function(given: Network, k: int) -> Activation:
    return given.layer(k).activation


first_layer = network.has("k", 1)


@network.step(id="layer{k}.biases")
def biases(given: Network, k: int) -> Point:
    return given.layer(k).biases


@network.part(
    "The net inputs $z^{(<< k >>)}$ of layer << k >>",
    Vector(),
    id="layer{k}.net",
    formula="z^{(<< k >>)} = W^{(<< k >>)} a^{(<< k - 1 >>)} + b^{(<< k >>)}",
    entry="""z^{(<< k >>)}_<< i + 1 >> =
        << weighted_sum(given.layer(k).weights[i], previous_activation, given.layer(k).biases[i]) >>""",
    tolerance_units=2,
    points=2,
    note={
        first_layer: "Each unit weights the inputs by its own row of the matrix, and adds its bias.",
        ~first_layer: "This layer receives the activations of the layer before it, not its net inputs.",
    },
)
def net(given: Network, k: int, previous_activation: Point, biases: Point) -> Point:
    return solver.net_inputs(given.layer(k).weights, previous_activation, biases)


@network.form
def follows_a_function(given: Network, k: int) -> bool:
    return k > 1 and given.layer(k - 1).activation != "none"


@net.mistake("passing the net inputs on without the activation function", when=follows_a_function)
def not_activated(given: Network, k: int, previous_net: Point, biases: Point) -> Point:
    return solver.net_inputs(given.layer(k).weights, previous_net, biases)


@net.mistake(NO_BIAS)
def without_biases(given: Network, k: int, previous_activation: Point) -> Point:
    return apply(given.layer(k).weights, previous_activation)


@network.form
def is_square(sizes: list[int], k: int) -> bool:
    return sizes[k] == sizes[k - 1] > 1


@net.mistake("using the columns of the weight matrix as its rows", when=is_square)
def by_columns(given: Network, k: int, previous_activation: Point, biases: Point) -> Point:
    return solver.net_inputs(transpose(given.layer(k).weights), previous_activation, biases)


@network.part(
    "The activations $a^{(<< k >>)}$ of layer << k >>",
    lambda given, k: RANGES[given.layer(k).activation],
    id="layer{k}.activation",
    formula="a^{(<< k >>)} = f_<< k >>(z^{(<< k >>)})",
    entry="a^{(<< k >>)}_<< i + 1 >> = << given.layer(k).applied_to(net[i]) >>",
    note={
        network.has(
            "function", "relu"
        ): "ReLU switches off a unit whose net input is negative, so it passes nothing on.",
        network.has("function", "sigmoid"): "The sigmoid squeezes each net input into the range from 0 to 1.",
        network.has(
            "function", "tanh"
        ): "Tanh squeezes each net input into the range from $-1$ to 1, and keeps its sign.",
    },
)
def activation(given: Network, k: int, net: Point) -> Point:
    return solver.activate(net, given.layer(k).activation)


activation.initially("x")


@network.part(
    "The number of parameters, weights and biases together",
    Count(),
    formula=r"\sum_{\text{layers}} (\text{inputs} + 1) \cdot \text{units}",
    work=r"<< terms('(@ + 1) \cdot @', sizes[:-1], sizes[1:]) >>",
    note="Each unit has one weight for each of its inputs, and one bias.",
)
def parameters(sizes: list[int]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


@parameters.mistake(WITHOUT_BIASES)
def weights_only(sizes: list[int]) -> int:
    return sum(inputs * units for inputs, units in pairwise(sizes))


@network.exhibit
def layer_equations(layers: tuple[Layer, ...]) -> Equations:
    latex = r"W^{(@)} = @, \quad b^{(@)} = @, \quad f_@(z) = @"
    return equations(
        tex(latex, k, layer.weights, k, layer.biases, k, FUNCTIONS[layer.activation])
        for k, layer in enumerate(layers, 1)
    )


@network.meaning(
    """The first entry of the bias $b^{(<< depth - 1 >>)}$ is increased very slightly. What happens to the
    network's first output?""",
    TRENDS,
    when=has_hidden_layer,
    hint="Does that unit's activation change? If so, which weight carries the change to the first output?",
    note="""That unit has the net input $<< every('net')[depth - 1][0] >>$, and reaches the first output through
    the weight $<< layers[-1].weights[0][0] >>$. No activation function here ever decreases, so the sign of this
    weight gives the direction. But if a ReLU on the way is switched off, no change gets through.""",
)
def nudged_bias(given: Network, depth: int, net: Each[Point]) -> str:
    change = 1
    for k, weight in ((depth - 1, 1), (depth, given.layer(depth).weights[0][0])):
        change *= compare(weight, 0)
        # A ReLU at exactly 0 passes on only an increase.
        if given.layer(k).activation == "relu" and (compare(net[k][0], 0) or change) < 0:
            return "stays"
    return trend(0, change)


@network.draw
def draw(
    rng: Rng,
    inputs: Annotated[int, Field(ge=2, le=4)] = 3,
    hidden: Annotated[int, Field(ge=2, le=4)] = 3,
    outputs: Annotated[int, Field(ge=1, le=3)] = 2,
    hidden_layers: Annotated[int, Field(ge=1, le=2)] = 1,
    hidden_activation: Literal["relu", "sigmoid", "tanh"] = "relu",
    output_activation: Literal["sigmoid", "tanh", "none"] = "sigmoid",
    story: Story = "machine",
) -> Network:
    x = values = signed(rng, inputs, 1, 3)
    layers = []
    for units, function in [(hidden, hidden_activation)] * hidden_layers + [(outputs, output_activation)]:
        weights, biases = signed_rows(rng, units, len(values), 1, 9, per=10), signed(rng, units, 1, 9, per=10)
        nets = solver.net_inputs(weights, values, biases)
        amounts = [float(approximate(net)) for net in nets]
        if not all(0.1 <= abs(amount) <= LARGEST_SQUASHED.get(function, 6) for amount in amounts):
            raise Unfair("no net input is near 0, and no unit is saturated")
        if function == "relu" and sum(amount < 0 for amount in amounts) != 1:
            raise Unfair("ReLU switches off one unit in each layer")
        layers.append(Layer(weights=weights, biases=biases, activation=function))
        values = solver.activate(nets, function)
    return Network(x=x, layers=tuple(layers), story=story)
