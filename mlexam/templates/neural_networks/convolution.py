"""A convolutional layer: its shapes and parameters, and its values on a small input."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Count, Exact, Figure, Matrix, Point, Rng, Rows, Template, Vector, drawing
from mlexam.authoring.weights import WITHOUT_BIASES, weighted_sum
from mlexam.solvers import convolution as solver
from mlexam.solvers.convolution import Pooling
from mlexam.solvers.networks import activate
from mlexam.templates.neural_networks._convolution_layer import Layer, Pool, draw_shapes, draw_values

MAX_SIDE_DRAWN = 12

layer = Template(
    "convolution",
    "Convolution and pooling",
    Layer,
    r"""
    <% if image %>
    A convolutional layer has one filter, with the kernel $K$ and the bias $b = << bias >>$. Its input $X$ has one
    channel.
    $$X = << image >>, \quad K = << kernel >>$$
    The kernel is not flipped, and the feature map includes the bias.
    <% if activation == "relu" %>The activation is ReLU.<% else %>There is no activation function.<% endif %>
    <% else %>
    A convolutional layer receives an input of shape $<< terms('@', shape, between=' \times ') >>$. It has
    << depth >> << "filter" if depth == 1 else "filters" >> of size $<< k >> \times << k >>$, each with one bias.
    <% endif -%>
    The stride is << stride >>, with <% if padding %>zero padding of << padding >> on every side<% else %>no
    padding<% endif %>.
    <%- if pool %> Then comes << pool.type >> pooling over $<< pool.size >> \times << pool.size >>$ windows, with stride
    << pool.step >> and no padding.<% endif %>
    A window that does not fit completely is left out. Shapes are written as height, width, channels.
    """,
    # The answer boxes of the maps would give their shapes away.
    parts_for=lambda given: ["feature_map", "activated", "pooled"] if given.image else [],
    helpers=[solver.flat, solver.window_at, weighted_sum],
)


@layer.draw
def draw(
    rng: Rng,
    form: Literal["shapes", "values"] = "shapes",
    size: Annotated[int, Field(ge=3, le=7)] = 5,
    kernel_size: Annotated[int, Field(ge=2, le=7)] | None = None,
    stride: Annotated[int, Field(ge=1, le=3)] | None = None,
    padding: Annotated[int, Field(ge=0, le=3)] | None = None,
    pooling: Pooling = "max",
) -> Layer:
    """`size` is the side of an input of values. Left unset, the kernel's size, the stride and the padding are 2, 1
    and 0 for values, and vary between students for shapes.
    """
    if form == "shapes":
        return draw_shapes(rng, kernel_size, stride, padding, pooling)
    return draw_values(rng, size, kernel_size or 2, stride or 1, padding or 0, pooling)


@layer.part(
    "The shape of the convolution's output",
    Vector(low=1, whole=True),
    note="Each filter gives one channel. Along a side of length $n$, the number of positions of the kernel is",
    formula=r"\left\lfloor \frac{n + 2p - k}{s} \right\rfloor + 1",
    entry=r"""<< ("height", "width", "channels")[i] >> = <% if i == 2 %><< depth >><% else %>
        \left\lfloor \frac{<< shape[i] >> + 2 \cdot << padding >> - << k >>}{<< stride >>} \right\rfloor + 1
        <% endif %>""",
)
def output_shape(map_size: list[int], depth: int) -> Point:
    return (*map_size, depth)


@layer.part(
    "The number of parameters of the convolutional layer",
    Count(),
    formula=r"(k^2 \cdot \text{input channels} + 1) \cdot \text{filters}",
    work=r"(<< k >>^2 \cdot << shape[2] >> + 1) \cdot << depth >>",
)
def parameters(k: int, shape: Point, depth: int) -> int:
    return (k**2 * shape[2] + 1) * depth


@parameters.mistake(WITHOUT_BIASES)
def weights_only(k: int, shape: Point, depth: int) -> int:
    return k**2 * shape[2] * depth


@parameters.mistake("leaving the input channels out of the count", when=lambda shape: shape[2] > 1)
def one_channel(k: int, depth: int) -> int:
    return (k**2 + 1) * depth


@layer.part(
    "The shape after pooling",
    Vector(low=1, whole=True),
    when=lambda pool: pool,
    note="Pooling keeps the channels. Along a side of length $n$, the number of positions of a window of size $k$ is",
    formula=r"\left\lfloor \frac{n - k}{s} \right\rfloor + 1",
    entry=r"""<< ("height", "width", "channels")[i] >> = <% if i == 2 %><< output_shape[2] >><% else %>
        \left\lfloor \frac{<< output_shape[i] >> - << pool.size >>}{<< pool.step >>} \right\rfloor + 1<% endif %>""",
)
def pooled_shape(output_shape: Point, pool: Pool) -> Point:
    *sides, channels = output_shape
    return (*(solver.positions(side, pool.size, pool.step) for side in sides), channels)


@output_shape.mistake("adding the padding on one side only", when=lambda padding: padding > 0)
def padded_once(given: Layer) -> Point:
    return (*(solver.positions(side + given.padding, given.k, given.stride) for side in given.shape[:2]), given.depth)


ONE_SHORT = "leaving the + 1 out of the size"


@output_shape.mistake(ONE_SHORT)
def map_one_short(map_size: list[int], depth: int) -> Point:
    return (*(side - 1 for side in map_size), depth)


@pooled_shape.mistake(ONE_SHORT)
def pooled_one_short(output_shape: Point, pool: Pool) -> Point:
    *sides, channels = output_shape
    return (*(solver.positions(side, pool.size, pool.step) - 1 for side in sides), channels)


@layer.part(
    "The feature map, before any activation",
    lambda whole: Matrix(whole=whole),
    when=lambda image: image,
    hint="Lay the kernel on each window of the padded input, add up the products, and add the bias.",
    note="Each entry is the sum of the products of the kernel with one window, plus the bias."
    f"<% if shape[0] + shape[1] + 4 * padding <= {2 * MAX_SIDE_DRAWN} %><< first_window >><% endif %>",
    entry="""z_{<< i + 1 >>,<< j + 1 >>} =
        << weighted_sum(flat(kernel), window_at(image, i, j, k, stride, padding), bias) >>""",
    points=5,
)
def feature_map(image: Rows, kernel: Rows, bias: Exact, stride: int, padding: int) -> Rows:
    return solver.convolve(image, kernel, bias, stride, padding)


@feature_map.mistake("flipping the kernel")
def flipped(image: Rows, kernel: Rows, bias: Exact, stride: int, padding: int) -> Rows:
    return solver.convolve(image, tuple(row[::-1] for row in kernel[::-1]), bias, stride, padding)


@feature_map.mistake("leaving the bias out of the feature map", when=lambda bias: bias != 0)
def unbiased(image: Rows, kernel: Rows, stride: int, padding: int) -> Rows:
    return solver.convolve(image, kernel, 0, stride, padding)


@layer.part(
    "The feature map after the activation",
    lambda whole: Matrix(whole=whole),
    when=lambda image: image,
    formula=r"a = <% if activation == 'relu' %>\max(0, z)<% else %>z<% endif %>",
    points=Fraction(1, 2),
)
def activated(given: Layer, feature_map: Rows) -> Rows:
    return tuple(activate(row, given.activation) for row in feature_map)


@layer.part(
    "The map after pooling",
    lambda whole, pool: Matrix(whole=whole and pool.type == "max"),
    when=lambda image, pool: image and pool,
    hint="Take the << 'largest value' if pool.type == 'max' else 'mean' >> of each window of the activated map.",
    entry=r"""<% set window = window_at(activated, i, j, pool.size, pool.step) %>p_{<< i + 1 >>,<< j + 1 >>} =
        <% if pool.type == "max" %>\max << window >>
        <% else %>\frac{<< terms('@', window) >>}{<< len(window) >>}<% endif %>""",
    points=Fraction(1, 2),
)
def pooled(activated: Rows, pool: Pool) -> Rows:
    return solver.pool(activated, pool.type, pool.size, pool.step)


@layer.exhibit
def first_window(image: Rows, k: int, padding: int) -> Figure:
    height, width = len(image) + 2 * padding, len(image[0]) + 2 * padding
    cells = [[solver.window_at(image, i, j, 1, 1, padding)[0] for j in range(width)] for i in range(height)]
    return drawing.grid_diagram(
        [[f"{float(cell):g}".replace("-", "−") for cell in row] for row in cells],
        "The input with any padding. The first window is shaded.",
        highlight={(i, j) for i in range(k) for j in range(k)},
        caption="the first window",
    )


@layer.fair("ReLU changes some of the feature map, and leaves at least as much")
def mixed_signs(feature_map: Rows | None) -> bool:
    values = [int(value) for value in solver.flat(feature_map or ())]
    return not values or 0 < sum(value < 0 for value in values) <= sum(value > 0 for value in values)
