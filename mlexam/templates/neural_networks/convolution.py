"""A convolutional layer: its shapes and parameters, and its values on a small input."""

from fractions import Fraction
from itertools import product
from math import prod
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Count,
    Exact,
    Figure,
    Given,
    Matrix,
    Mistake,
    MlexamError,
    Num,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Vector,
    drawing,
    exact,
    require,
    terms,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.weights import WITHOUT_BIASES, weighted_sum
from mlexam.solvers import convolution as solver
from mlexam.solvers.convolution import Pooling, flat, positions, window_at
from mlexam.solvers.networks import activate

MAX_SIZE = 100_000
MAX_PRODUCTS = 50_000
MAX_PRODUCTS_BY_HAND = 150
MAX_SIDE_DRAWN = 12
AXES = ("height", "width", "channels")

Size = Annotated[int, Field(ge=1, le=MAX_SIZE)]
Story = Literal["plain", "signs"]


class Pool(Given):
    type: Pooling = "max"
    size: Size
    stride: Size | None = None

    @property
    def step(self) -> int:
        return self.stride or self.size


class Layer(Given):
    """Either one filter on an `input` of one channel, or only the shapes."""

    image: tuple[Nums, ...] | None = Field(default=None, alias="input")
    kernel: tuple[Nums, ...] | None = None
    bias: Annotated[Num, Convention(0, Mistake("without_bias", "leaving the bias out of the feature map"))] = exact(0)
    activation: Literal["relu", "none"] = "none"
    input_shape: tuple[Size, Size, Size] | None = None
    kernel_size: Size | None = None
    filters: Size | None = None
    stride: Size = 1
    padding: Annotated[int, Field(ge=0, le=MAX_SIZE)] = 0
    pool: Pool | None = None
    story: Story = "plain"

    def check(self) -> None:
        values, shapes = (self.image, self.kernel), (self.input_shape, self.kernel_size, self.filters)
        require(
            (all(values) and not any(shapes)) or (all(shapes) and not any(values)),
            "give either 'input' and 'kernel', or 'input_shape', 'kernel_size' and 'filters'",
        )
        if self.image and self.kernel:
            require(all(self.image) and len(set(map(len, self.image))) == 1, "the input's rows need the same length")
            require(all(len(row) == self.k for row in self.kernel), "the kernel must be square")
        height, width = self.map_size
        require(min(height, width) >= 1, "the kernel is larger than the padded input")
        require(not self.pool or self.pool.size <= min(height, width), "the pool is larger than the feature map")
        windows = self.k**2 + (self.pool.size**2 if self.pool else 0)
        require(not self.image or height * width * windows <= MAX_PRODUCTS, f"this takes over {MAX_PRODUCTS} products")

    @property
    def shape(self) -> tuple[int, int, int]:
        if self.image:
            return len(self.image), len(self.image[0]), 1
        assert self.input_shape
        return self.input_shape

    @property
    def channels(self) -> int:
        return self.shape[2]

    @property
    def k(self) -> int:
        return self.kernel_size or len(self.kernel or ())

    @property
    def pooling(self) -> Pooling | None:
        return self.pool.type if self.pool else None

    @property
    def depth(self) -> int:
        return self.filters or 1

    @property
    def map_size(self) -> list[int]:
        return [positions(length, self.k, self.stride, self.padding) for length in self.shape[:2]]

    @property
    def whole(self) -> bool:
        return all(value.is_Integer for value in (*flat(self.image or ()), *flat(self.kernel or ()), self.bias))


def size_working(i: int, shape: Point, window: int, stride: int, padding: int | None = None) -> Tex:
    """One entry of the shape that a sliding window leaves."""
    if AXES[i] == "channels":
        return tex("@ = @", AXES[i], shape[i])
    side = shape[i] if padding is None else tex(r"@ + 2 \cdot @", shape[i], padding)
    return tex(r"@ = \left\lfloor \frac{@ - @}{@} \right\rfloor + 1", AXES[i], side, window, stride)


def pool_working(grid: Rows, i: int, j: int, pool: Pool) -> Tex:
    window = window_at(grid, i, j, pool.size, pool.step)
    return tex(r"\max @", window) if pool.type == "max" else tex(r"\frac{@}{@}", terms("@", window), len(window))


layer = Template(
    "convolution",
    "Convolution and pooling",
    Layer,
    # The answer boxes of the maps would give their shapes away.
    parts_for=lambda given: ["feature_map", "activated", "pooled"] if given.image else [],
    helpers=[flat, pool_working, prod, size_working, weighted_sum, window_at],
    symbols={"channels": r"\text{input channels}", "depth": r"\text{filters}"},
)
layer.stories({"signs": "A network reads road signs from camera images."})
has_values, has_pool = layer.has("image"), layer.has("pool")
one_filter = layer.has("depth", 1)
padded, relu = ~layer.has("padding", 0), layer.has("activation", "relu")


@layer.form
def can_draw(shape: Point, padding: int) -> bool:
    return shape[0] + shape[1] + 4 * padding <= 2 * MAX_SIDE_DRAWN


layer.passage(
    "values",
    r"""A convolutional layer has one filter, with the kernel $K$ and the bias $b = << bias >>$. Its input $X$ has one
    channel. $$X = << image >>, \quad K = << kernel >>$$""",
    when=has_values,
)
layer.passage("kernel", "The kernel is not flipped, and the feature map includes the bias.", about=["feature_map"])
layer.passage("relu", "The activation is ReLU.", when=relu, about=["activated", "corner_weight"])
layer.passage("linear", "There is no activation function.", when=~relu, about=["activated", "corner_weight"])
layer.passage(
    "shapes",
    r"""A convolutional layer receives an input of shape $<< terms('@', shape, between=' \times ') >>$.""",
    when=~has_values,
)
layer.passage(
    "filter", r"It has 1 filter of size $<< k >> \times << k >>$, with one bias.", when=~has_values & one_filter
)
layer.passage(
    "filters",
    r"It has << depth >> filters of size $<< k >> \times << k >>$, each with one bias.",
    when=~has_values & ~one_filter,
)
layer.passage("padded", "The stride is << stride >>, with zero padding of << padding >> on every side.", when=padded)
layer.passage("unpadded", "The stride is << stride >>, with no padding.", when=~padded)
by_max = layer.has("pooling", "max")
for form, text in {
    by_max: r"""Then comes max pooling over $<< pool.size >> \times << pool.size >>$ windows, with stride
    << pool.step >> and no padding.""",
    ~by_max: r"""Then comes average pooling over $<< pool.size >> \times << pool.size >>$ windows, with stride
    << pool.step >> and no padding.""",
}.items():
    layer.passage(f"pool.{form.name}", text, when=form, about=["pooled", "pooled_shape"])
layer.passage("windows", "A window that does not fit completely is left out.", about=["output_shape", "feature_map"])
layer.passage("order", "Shapes are written as height, width, channels.", when=~has_values)
layer.passage("order_of_output", "Shapes are written as height, width, channels.", has_values, about=["output_shape"])

ONE_SHORT = Mistake("one_short", "leaving the + 1 out of the size")


@layer.part(
    "The shape of the convolution's output",
    Vector(low=1, whole=True),
    note="Each filter gives one channel. Along a side of length $n$, the number of positions of the kernel is",
    formula=r"\left\lfloor \frac{n + 2p - k}{s} \right\rfloor + 1",
    entry="<< size_working(i, (shape[0], shape[1], depth), k, stride, padding) >>",
)
def output_shape(map_size: list[int], depth: int) -> Point:
    return (*map_size, depth)


@output_shape.mistake("adding the padding on one side only", when=padded)
def padded_once(given: Layer) -> Point:
    return (*(positions(side + given.padding, given.k, given.stride) for side in given.shape[:2]), given.depth)


@output_shape.mistake(ONE_SHORT)
def map_one_short(map_size: list[int], depth: int) -> Point:
    return (*(side - 1 for side in map_size), depth)


parameters = layer.formula(
    "parameters = (k^2 * channels + 1) * depth",
    "The number of parameters of the convolutional layer",
    Count(),
    symbol="N",
    note="""A filter has a weight for each place of the kernel in each input channel, and one bias. All positions
    share these weights, so the height and width of the input do not matter.""",
)
parameters.wrong_formula(WITHOUT_BIASES, "k^2 * channels * depth")
parameters.wrong_formula(
    Mistake("one_channel", "leaving the input channels out of the count"),
    "(k^2 + 1) * depth",
    when=~layer.has("channels", 1),
)


@layer.part(
    "The shape after pooling",
    Vector(low=1, whole=True),
    when=has_pool,
    note="Pooling keeps the channels. Along a side of length $n$, the number of positions of a window of size $k$ is",
    formula=r"\left\lfloor \frac{n - k}{s} \right\rfloor + 1",
    entry="<< size_working(i, output_shape, pool.size, pool.step) >>",
)
def pooled_shape(output_shape: Point, pool: Pool) -> Point:
    *sides, channels = output_shape
    return (*(positions(side, pool.size, pool.step) for side in sides), channels)


@pooled_shape.mistake(ONE_SHORT)
def pooled_one_short(output_shape: Point, pool: Pool) -> Point:
    *sides, channels = output_shape
    return (*(positions(side, pool.size, pool.step) - 1 for side in sides), channels)


@layer.part(
    "The feature map, before any activation",
    lambda whole: Matrix(whole=whole),
    when=has_values,
    hint="Lay the kernel on each window of the padded input, add up the products, and add the bias.",
    note={
        has_values: """Each entry is the sum of the products of the kernel with one window, plus the bias. It is large
        where the window looks like the kernel.""",
        can_draw: "<< first_window >>",
    },
    entry="""z_{<< i + 1 >>,<< j + 1 >>} =
        << weighted_sum(flat(kernel), window_at(image, i, j, k, stride, padding), bias) >>""",
    points=5,
)
def feature_map(image: Rows, kernel: Rows, bias: Exact, stride: int, padding: int) -> Rows:
    return solver.convolve(image, kernel, bias, stride, padding)


@feature_map.mistake("flipping the kernel")
def flipped(image: Rows, kernel: Rows, bias: Exact, stride: int, padding: int) -> Rows:
    return solver.convolve(image, tuple(row[::-1] for row in kernel[::-1]), bias, stride, padding)


@layer.part(
    "The feature map after the activation",
    lambda whole: Matrix(whole=whole),
    when=has_values,
    formula={relu: r"a = \max(0, z)", ~relu: "a = z"},
    points=Fraction(1, 2),
    note={relu: "ReLU keeps the places where the filter responds, and sets the others to 0."},
)
def activated(given: Layer, feature_map: Rows) -> Rows:
    return tuple(activate(row, given.activation) for row in feature_map)


@layer.part(
    "The map after pooling",
    lambda whole, pool: Matrix(whole=whole and pool.type == "max"),
    when=has_values & has_pool,
    hint={
        by_max: "Take the largest value of each window of the activated map.",
        ~by_max: "Take the mean of each window of the activated map.",
    },
    note="Pooling keeps one value for each window, so the exact place of a response matters less.",
    entry="p_{<< i + 1 >>,<< j + 1 >>} = << pool_working(activated, i, j, pool) >>",
    points=Fraction(1, 2),
)
def pooled(activated: Rows, pool: Pool) -> Rows:
    return solver.pool(activated, pool.type, pool.size, pool.step)


activated.possible(lambda activated, activation: activation != "relu" or min(flat(activated)) >= 0)
pooled.possible(lambda pooled, activation: activation != "relu" or min(flat(pooled)) >= 0)


@layer.exhibit
def first_window(image: Rows, k: int, padding: int) -> Figure:
    height, width = len(image) + 2 * padding, len(image[0]) + 2 * padding
    cells = [[window_at(image, i, j, 1, 1, padding)[0] for j in range(width)] for i in range(height)]
    return drawing.grid_diagram(
        [[f"{float(cell):g}".replace("-", "−") for cell in row] for row in cells],
        "The input with any padding. The first window is shaded.",
        highlight={(i, j) for i in range(k) for j in range(k)},
        caption="the first window",
    )


@layer.meaning(
    "What does the convolution do to the number of values that the network must hold?",
    TRENDS,
    when=~has_values,
    hint="Multiply out the shape of the input, and the shape of the convolution's output.",
    note="""The input has << prod(shape) >> values, and the convolution's output has << prod(output_shape) >>. A
    stride shrinks the height and the width, while each filter adds a channel.""",
)
def volume(shape: Point, output_shape: Point) -> str:
    return trend(prod(shape), prod(output_shape))


@layer.step(when=has_values)
def corner_weight(kernel: Rows, k: int, padding: int) -> Exact:
    """The weight that the first window lays on the top left entry of the input."""
    return kernel[padding][padding] if padding < k else exact(0)


@layer.meaning(
    "The top left entry of $X$ increases by 1. What happens to the top left entry of the map after the activation?",
    TRENDS,
    when=has_values,
    hint="Which weight lies on that entry in the first window? Then apply the activation.",
    note="""In the first window, that entry has the weight $<< corner_weight >>$. So the map's entry goes from
    $<< feature_map[0][0] >>$ to $<< feature_map[0][0] + corner_weight >>$ before the activation. A ReLU hides any
    change that stays at or below 0.""",
)
def when_brighter(given: Layer, feature_map: Rows, corner_weight: Exact) -> str:
    return trend(*activate((feature_map[0][0], feature_map[0][0] + corner_weight), given.activation))


@layer.draw
def draw(
    rng: Rng,
    form: Literal["shapes", "values"] = "shapes",
    size: Annotated[int, Field(ge=3, le=7)] = 5,
    kernel_size: Annotated[int, Field(ge=2, le=7)] | None = None,
    stride: Annotated[int, Field(ge=1, le=3)] | None = None,
    padding: Annotated[int, Field(ge=0, le=3)] | None = None,
    pooling: Pooling = "max",
    story: Story = "signs",
) -> Layer:
    """`size` is the side of an input of values. Left unset, the kernel's size, the stride and the padding are 2, 1
    and 0 for values, and vary between students for shapes.
    """
    if form == "shapes":
        drawn = draw_shapes(rng, kernel_size, stride, padding, pooling)
    else:
        drawn = draw_values(rng, size, kernel_size or 2, stride or 1, padding or 0, pooling)
    return drawn.model_copy(update={"story": story})


def draw_shapes(rng: Rng, kernel_size: int | None, stride: int | None, padding: int | None, pooling: Pooling) -> Layer:
    k = kernel_size or rng.choice((3, 5, 7))
    height, width = rng.sample(range(24, 132, 4), 2)
    stride, grows = stride or rng.integer(2, 3), rng.chance()
    pairs = product((3, 4, 6, 8, 12, 16, 24, 32), (8, 10, 12, 16, 20, 24, 32, 48, 64))
    # Half of the layers give more values than they receive.
    channels, filters = rng.choice([(c, f) for c, f in pairs if c != f and (f > c * stride**2) == grows])
    return Layer(
        input_shape=(height, width, channels),
        kernel_size=k,
        filters=filters,
        stride=stride,
        padding=rng.integer(1, k // 2) if padding is None else padding,
        pool=Pool(type=pooling, size=rng.integer(2, 3), stride=2),
    )


def draw_values(rng: Rng, size: int, k: int, stride: int, padding: int, pooling: Pooling) -> Layer:
    side = positions(size, k, stride, padding)
    if side < 2 or (side * k) ** 2 > MAX_PRODUCTS_BY_HAND:
        raise MlexamError(
            f"options of convolution: the feature map would be {max(side, 0)} by {max(side, 0)}. It must be at least "
            f"2 by 2 and take at most {MAX_PRODUCTS_BY_HAND} products: change size, kernel_size, stride or padding."
        )
    weights = rng.shuffled([rng.integer(1, 2), -rng.integer(1, 2), *rng.integers(-2, 2, k * k - 2)])
    return Layer(
        input=tuple(rng.integers(0, 9, size) for _ in range(size)),
        kernel=tuple(weights[start : start + k] for start in range(0, k * k, k)),
        bias=rng.choice((-2, -1, 1, 2)),
        activation="relu",
        stride=stride,
        padding=padding,
        pool=Pool(type=pooling, size=2, stride=1 if side % 2 else 2),
    )


@layer.fair("ReLU changes some of the feature map, and leaves at least as much")
def mixed_signs(feature_map: Rows | None) -> bool:
    values = [int(value) for value in flat(feature_map or ())]
    return not values or 0 < sum(value < 0 for value in values) <= sum(value > 0 for value in values)
