"""What the families that train or apply weights share: checks, draws, working and figures."""

from typing import Annotated

from mlexam.authoring import (
    Convention,
    Exact,
    Figure,
    Grid,
    Mistake,
    Num,
    Point,
    Rng,
    Rows,
    Tex,
    drawing,
    ratio,
    require,
    table,
    terms,
    tex,
)

__all__ = [
    "NO_BIAS",
    "SIGMOID_REVERSED",
    "UPHILL",
    "WITHOUT_BIASES",
    "LearningRate",
    "boundary_plot",
    "can_draw_network",
    "check_examples",
    "check_matrix",
    "check_rate",
    "examples_table",
    "network_diagram",
    "sigmoid_of",
    "signed",
    "signed_rows",
    "weighted_sum",
]

_MAX_UNITS_DRAWN = 6
_MAX_LAYERS_DRAWN = 5
WITHOUT_BIASES = Mistake("without_biases", "leaving the biases out of the count")
NO_BIAS = Mistake("no_bias", "leaving the bias out of the net input", guarded=False)
SIGMOID_REVERSED = Mistake("sigmoid_reversed", "leaving the minus sign out of the sigmoid", guarded=False)
UPHILL = Mistake("uphill", "adding the gradient instead of subtracting it", guarded=False)

LearningRate = Annotated[Num, Convention(1, Mistake("no_rate", "leaving out the learning rate", guarded=False))]
"""A field for the learning rate. A student who leaves it out of every update loses marks once."""


def check_rate(learning_rate: Exact) -> None:
    """Refuse a negative learning rate."""
    require(learning_rate >= 0, "'learning_rate' cannot be negative")


def check_matrix(name: str, matrix: Rows, rows: int, columns: int) -> None:
    """Refuse a weight matrix of the wrong shape. `name` begins the message."""
    require(
        len(matrix) == rows and all(len(row) == columns for row in matrix),
        f"{name} should be {rows} by {columns}: a row for each receiving unit, and a column for each of its inputs",
    )


def check_examples(inputs: Rows, targets: Point, weights: Point) -> None:
    """Refuse examples unless each has a target of 0 or 1, and an input for each weight."""
    require(inputs, "'inputs' has no rows")
    require(weights, "'weights' is empty")
    require(len(inputs) == len(targets), f"there are {len(inputs)} rows of inputs and {len(targets)} targets")
    require(all(target in (0, 1) for target in targets), "every target must be 0 or 1")
    for number, row in enumerate(inputs, 1):
        require(len(row) == len(weights), f"row {number} has {len(row)} inputs for {len(weights)} weights")


def signed(rng: Rng, count: int, low: int, high: int, per: int = 1) -> Point:
    """Numbers of either sign, from `low`/`per` to `high`/`per` in size."""
    return tuple(ratio(rng.choice((1, -1)) * rng.integer(low, high), per) for _ in range(count))


def signed_rows(rng: Rng, rows: int, columns: int, low: int, high: int, per: int = 1) -> Rows:
    """A matrix of `signed` numbers."""
    return tuple(signed(rng, columns, low, high, per) for _ in range(rows))


def weighted_sum(weights: Point, inputs: Point, bias: Exact) -> Tex:
    """The working of a net input."""
    return tex("@ + @", terms(r"@ \cdot @", weights, inputs), bias)


def sigmoid_of(net: Exact) -> Tex:
    """The working of the sigmoid of a net input."""
    return tex(r"\frac{1}{1 + e^{@}}", -net)


def examples_table(inputs: Rows, targets: Point, target_symbol: str) -> Grid:
    """A numbered row for each example. `target_symbol` is the LaTeX that heads the last column."""
    return table(
        ((number, *row, target) for number, (row, target) in enumerate(zip(inputs, targets, strict=True), 1)),
        header=("Row", *(tex("x_@", j + 1) for j in range(len(inputs[0]))), tex(target_symbol)),
    )


def boundary_plot(inputs: Rows, targets: Point, before: tuple[Point, Exact], after: tuple[Point, Exact]) -> Figure:
    """Examples with two inputs, and the boundaries of two pairs of weights and bias. Class 1's side is shaded."""
    classes = {label: [row for row, target in zip(inputs, targets, strict=True) if target == label] for label in (0, 1)}
    across, up = ((min(values) - 1, max(values) + 1) for values in zip(*inputs, strict=True))
    return drawing.plot(
        *_positive_side(*after, reach=float(max(map(abs, (*across, *up))))),
        drawing.Straight(*before, dashed=True, series=2, name="before"),
        drawing.Straight(*after, series=2, name="after"),
        *(drawing.Dots(rows, label, name=f"class {label}") for label, rows in classes.items() if rows),
        description="The examples by class, with the decision boundary before and after training.",
        x_label=("x", "1"),
        y_label=("x", "2"),
        x_range=across,
        y_range=up,
    )


def _positive_side(weights: Point, bias: Exact, reach: float) -> list[drawing.Area]:
    """Where the net input is positive, at least as far as `reach` along both axes."""
    if not (normal := complex(*map(float, weights))):
        return []
    nearest = -float(bias) * normal / abs(normal) ** 2
    outward = normal / abs(normal) * (2 * reach + abs(nearest))
    corners = (nearest + outward * turn for turn in (1j, -1j, 1 - 1j, 1 + 1j))
    return [drawing.Area([(corner.real, corner.imag) for corner in corners])]


def can_draw_network(sizes: list[int]) -> bool:
    """Whether layers of these `sizes`, inputs first, are few and small enough for `network_diagram`."""
    return len(sizes) <= _MAX_LAYERS_DRAWN and max(sizes) <= _MAX_UNITS_DRAWN


def network_diagram(sizes: list[int]) -> Figure:
    """Inputs are x, outputs o and hidden units h, with the layer's number first if several layers are hidden."""
    inputs, *hidden, outputs = sizes
    layers = [_units("h", size, f"{number}," if len(hidden) > 1 else "") for number, size in enumerate(hidden, 1)]
    return drawing.network(
        [_units("x", inputs), *layers, _units("o", outputs)],
        "The network, with its inputs on the left and each unit joined to all of the next layer.",
    )


def _units(symbol: str, count: int, prefix: str = "") -> list[drawing.Text]:
    return [(symbol, f"{prefix}{unit}") for unit in range(1, count + 1)]
