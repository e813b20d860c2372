"""The shapes, parameters and receptive fields of a stack of convolutional, pooling and dense layers."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Given,
    Grid,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    require,
    table,
    terms,
    tex,
)
from mlexam.authoring.weights import WITHOUT_BIASES
from mlexam.solvers.convolution import positions

MAX_LAYERS = 60
# The settings that each type of layer must have, and those that it may have.
SETTINGS = {
    "conv": ({"filters", "size"}, {"stride", "padding"}),
    "pool": ({"size"}, {"stride"}),
    "flatten": (set[str](), set[str]()),
    "dense": ({"units"}, set[str]()),
}

Size = Annotated[int, Field(ge=1, le=10**6)]
Story = Literal["plain", "device"]
Change = Literal["sides", "channels", "filters", "examples"]


class Layer(Given):
    type: Literal["conv", "pool", "flatten", "dense"]
    filters: Size | None = None
    size: Size | None = None
    stride: Size | None = None
    padding: Annotated[int, Field(ge=0, le=10**6)] | None = None
    units: Size | None = None

    def check(self) -> None:
        needed, allowed = SETTINGS[self.type]
        present = {name for name, value in self if value is not None} - {"type"}
        for name in sorted((needed - present) | (present - needed - allowed)):
            require(False, f"a {self.type} layer {'needs' if name in needed else 'cannot have'} '{name}'")

    @property
    def window(self) -> int:
        return self.size or 1

    @property
    def step(self) -> int:
        return self.stride or (self.window if self.type == "pool" else 1)

    @property
    def zeros(self) -> int:
        return self.padding or 0

    def output(self, shape: Point) -> Point:
        if not self.size:
            return (self.units or math.prod(shape),)
        return (*(positions(side, self.size, self.step, self.zeros) for side in shape[:2]), self.filters or shape[2])

    def parameters(self, inputs: Exact, biases: int = 1) -> Exact:
        """`inputs` is the number of channels, or of a dense layer's inputs."""
        return (self.window**2 * inputs + biases) * (self.filters or self.units or 0)


class Stack(Given):
    """`change` is what the `meaning` part asks about."""

    input_shape: tuple[Size, Size, Size]
    layers: tuple[Layer, ...]
    story: Story = "plain"
    change: Change = "sides"

    def check(self) -> None:
        require(0 < len(self.layers) <= MAX_LAYERS, f"there must be from 1 to {MAX_LAYERS} layers")
        for k, (layer, shape) in enumerate(self.with_inputs(), 1):
            if layer.type == "dense":
                require(len(shape) == 1, f"layer {k} is dense, so a flatten layer must come before it")
            else:
                require(len(shape) == 3, f"layer {k} is {layer.type}, so it cannot come after a flatten layer")
                fits = layer.window <= min(shape[:2]) + 2 * layer.zeros
                require(fits, f"the window of layer {k} is larger than its padded input")

    def with_inputs(self) -> Iterator[tuple[Layer, Point]]:
        shape: Point = self.input_shape
        for layer in self.layers:
            yield layer, shape
            shape = layer.output(shape)

    def numbers(self, *types: str) -> list[int]:
        return [k for k, layer in enumerate(self.layers, 1) if layer.type in types]

    def jump(self, k: int) -> int:
        """How many pixels of the image lie between two neighbouring inputs of layer `k`."""
        return math.prod(layer.step for layer in self.layers[: k - 1])

    @property
    def last_conv(self) -> int:
        return max(self.numbers("conv"), default=0)


def _parts(given: Stack) -> list[str]:
    return [
        *(f"layer{k}.shape" for k in given.numbers("conv", "flatten")),
        *(f"layer{k}.parameters" for k in given.numbers("conv") + given.numbers("dense")[:1]),
        *(f"layer{k}.receptive_field" for k in given.numbers("conv", "pool")[-1:]),
        "parameters",
    ]


cnn = Template("cnn-architecture", "The size of a convolutional network", Stack, parts_for=_parts)

cnn.passage(
    "device",
    "A network that reads symbols in photos must fit in the memory of a small device.",
    when=cnn.has("story", "device"),
)
cnn.passage(
    "layers",
    r"""The network's input has the shape $<< terms('@', input_shape, between=' \times ') >>$: height, width and
    channels. << layer_table >>""",
)
cnn.passage(
    "padding", "Padding adds that many zeros on each side, and a window that does not fit is dropped.", about=["shape"]
)
cnn.passage("biases", "Each filter and each dense unit has one bias.", about=["count"])
cnn.closing_passage("summary", "The whole network: << summary_table >>")


@cnn.index
def k(layers: tuple[Layer, ...]) -> range:
    return range(1, len(layers) + 1)


@cnn.step(id="layer{k}")
def layer(layers: tuple[Layer, ...], k: int) -> Layer:
    return layers[k - 1]


@cnn.form
def conv(given: Stack, k: int) -> bool:
    return k in given.numbers("conv")


@cnn.form
def pool(given: Stack, k: int) -> bool:
    return k in given.numbers("pool")


@cnn.form
def flatten(given: Stack, k: int) -> bool:
    return k in given.numbers("flatten")


@cnn.form
def dense(given: Stack, k: int) -> bool:
    return k in given.numbers("dense")


sliding, fixed = ~flatten & ~dense, ~conv & ~dense


@cnn.part(
    {
        sliding: "Layer << k >>: the height, width and channels of its output",
        ~sliding: "Layer << k >>: the length of its output",
    },
    Vector(low=1, whole=True),
    id="layer{k}.shape",
    hint="Start from the shape of this layer's input.",
    note={
        conv: "Count the places where the window fits along each padded side. Each filter makes one channel.",
        pool: "Count the places where the window fits along each side. Pooling keeps the channels.",
        flatten: "Flattening puts all the values of all the channels in one list.",
        dense: "Each unit gives one output.",
    },
    work={
        sliding: r"""\left(<< terms('\left\lfloor \frac{@ + 2 \cdot @ - @}{@} \right\rfloor + 1', previous_shape[:2],
            layer.zeros, layer.size, layer.step, between=',\ ') >>,\ << shape[2] >>\right)""",
        flatten: "<< factors('@', previous_shape) >>",
    },
)
def shape(layer: Layer, previous_shape: Point) -> Point:
    return layer.output(previous_shape)


shape.initially("input_shape")


@shape.mistake("adding the padding on one side only", when=conv)
def padded_once(layer: Layer, previous_shape: Point) -> Point:
    return layer.output((*(side - layer.zeros for side in previous_shape[:2]), previous_shape[2]))


@shape.mistake("leaving out the channels when flattening", when=flatten)
def one_channel(previous_shape: Point) -> Point:
    return (previous_shape[0] * previous_shape[1],)


@cnn.part(
    "Layer << k >>: the number of parameters",
    Count(),
    id="layer{k}.parameters",
    hint="Count the weights and the bias of one filter or unit first.",
    note={
        conv: "A filter has a weight for each cell of its window in each input channel. All positions share them.",
        dense: "Each unit has a weight for every input.",
        fixed: "This layer has nothing to learn.",
    },
    work={
        conv: r"(<< layer.size >>^2 \cdot << previous_shape[-1] >> + 1) \cdot << layer.filters >>",
        dense: r"(<< previous_shape[-1] >> + 1) \cdot << layer.units >>",
    },
)
def count(layer: Layer, previous_shape: Point) -> Exact:
    return layer.parameters(previous_shape[-1])


@count.mistake(WITHOUT_BIASES, when=~fixed)
def weights_only(layer: Layer, previous_shape: Point) -> Exact:
    return layer.parameters(previous_shape[-1], biases=0)


@count.mistake("leaving the input channels out of a filter", when=conv)
def no_channels(layer: Layer) -> Exact:
    return layer.parameters(1)


@count.mistake("giving every filter the channels of the image", when=conv)
def image_channels(layer: Layer, input_shape: Point) -> Exact:
    return layer.parameters(input_shape[2])


@count.mistake("counting a filter again at each position", when=conv)
def unshared(layer: Layer, previous_shape: Point) -> Exact:
    return layer.parameters(previous_shape[-1]) * math.prod(layer.output(previous_shape)[:2])


@cnn.part(
    "Layer << k >>: the side of its receptive field in input pixels, unclipped",
    Count(1),
    id="layer{k}.receptive_field",
    when=sliding,
    hint="Each further cell of a window reaches as many pixels as the product of the earlier strides.",
    note={
        cnn.has("k", 1): "An output of the first layer sees just its window.",
        ~cnn.has("k", 1): """The earlier strides put this layer's inputs << given.jump(k) >> apart in the image, so each
        further cell of its window widens the field by that much.""",
    },
    symbol="r_<< k >>",
    work=r"<< previous_field >> + (<< layer.size >> - 1) \cdot << given.jump(k) >>",
)
def field(given: Stack, k: int, layer: Layer, previous_field: Exact) -> Exact:
    return previous_field + (layer.window - 1) * given.jump(k)


field.initially(lambda: 1)


@field.mistake("leaving the strides out of the receptive field")
def no_strides(layer: Layer, previous_field: Exact) -> Exact:
    return previous_field + layer.window - 1


@cnn.step()
def learnt(given: Stack, count: Each[Exact]) -> Point:
    return tuple(count[k] for k in given.numbers("conv", "dense"))


@cnn.part(
    "The number of parameters in the whole network",
    Count(),
    hint="Only convolutional and dense layers have parameters.",
    work="<< terms('@', learnt) >>",
)
def parameters(learnt: Point) -> Exact:
    return sum(learnt)


@cnn.exhibit
def layer_table(layers: tuple[Layer, ...]) -> Grid:
    names = {"conv": "Convolution", "pool": "Max pooling", "flatten": "Flatten", "dense": "Dense"}

    def window(layer: Layer) -> tuple[object, ...]:
        return (tex(r"@ \times @", layer.size, layer.size), layer.step, layer.zeros) if layer.size else ("", "", "")

    rows = ((k, names[each.type], each.filters or each.units or "", *window(each)) for k, each in enumerate(layers, 1))
    return table(rows, ("Layer", "Type", "Filters or units", "Window", "Stride", "Padding"))


@cnn.exhibit
def summary_table(shape: Each[Point], count: Each[Exact], field: Each[Exact]) -> Grid:
    rows = ((k, terms("@", shape[k], between=r" \times "), count[k], field.get(k, "")) for k in shape)
    return table(rows, ("Layer", "Output", "Parameters", "Receptive field"))


sides, channels, filters, examples = (cnn.has("change", name) for name in ("sides", "channels", "filters", "examples"))


@cnn.meaning(
    {
        sides: "The height and width of the input are doubled.",
        channels: "The input gets one more channel.",
        filters: "Layer << last_conv >> gets twice as many filters.",
        examples: "The network is trained on batches that are twice as large.",
        cnn.has("change"): "Which layers then need more parameters?",
    },
    {
        "conv": "A convolutional layer, but no dense layer.",
        "dense": "A dense layer, but no convolutional layer.",
        "both": "A convolutional layer and a dense layer.",
        "none": "No convolutional layer and no dense layer.",
    },
    when=cnn.has("last_conv"),
    hint="Which numbers did you use to count the parameters of each type of layer?",
    note="""A convolutional layer shares its weights across positions, so they depend only on its window, its filters
    and its input channels. A dense layer has weights for every value that it receives, so it grows with the output
    of the layer before it. All the examples of a batch use the same weights.""",
)
def growth(given: Stack) -> str:
    (height, width, depth), layers = given.input_shape, list(given.layers)
    if given.change == "filters":
        last = layers[given.last_conv - 1]
        layers[given.last_conv - 1] = last.model_copy(update={"filters": 2 * (last.filters or 0)})
    shapes = {"sides": (2 * height, 2 * width, depth), "channels": (height, width, depth + 1)}
    changed = given.model_copy(update={"input_shape": shapes.get(given.change, given.input_shape), "layers": layers})
    pairs = zip(given.with_inputs(), changed.with_inputs(), strict=True)
    grown = {old.type for (old, fed), (new, now) in pairs if new.parameters(now[-1]) > old.parameters(fed[-1])}
    return "both" if len(grown) > 1 else next(iter(grown), "none")


@cnn.draw
def draw(rng: Rng, pools: Literal[1, 2] = 2, dense: Literal[1, 2] = 1, story: Story = "device") -> Stack:
    """Two convolutions, of which one is padded, with pooling after the first or after both."""
    padded, layers = rng.integer(0, 1), []
    for number, choices in enumerate(((4, 6, 8, 10, 12), (14, 16, 20, 24, 32))):
        size = rng.choice((3, 5))
        padding = rng.integer(1, size // 2) if number == padded else 0
        layers.append(
            Layer(type="conv", filters=rng.choice(choices), size=size, stride=rng.integer(1, 2), padding=padding)
        )
        layers += [Layer(type="pool", size=rng.integer(2, 3), stride=2)] * (number < pools)
    layers.append(Layer(type="flatten"))
    layers += [
        Layer(type="dense", units=units) for units in (rng.choice((20, 32, 50, 64)), rng.integer(4, 12))[-dense:]
    ]
    side, change = rng.integer(16, 64), rng.choice(get_args(Change))
    stack = Stack(input_shape=(side, side, rng.choice((1, 3))), layers=tuple(layers), story=story, change=change)
    windows = [(each, fed[0]) for each, fed in stack.with_inputs() if each.size]
    floors = sum(bool((length + 2 * each.zeros - each.window) % each.step) for each, length in windows)
    if floors > 1 or windows[-1][0].output((windows[-1][1], 1, 1))[0] < 2:
        raise Unfair("at most one division is rounded down, and the last feature map is more than one cell")
    return stack
