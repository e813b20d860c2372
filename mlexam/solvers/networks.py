"""Units and layers of a neural network. A weight matrix has one row for each receiving unit."""

from collections.abc import Callable, Sequence
from typing import Literal

from mlexam.core.exact import Exact, Point, Rows, approximate, compare, exact, exp, ln, total
from mlexam.solvers.geometry import difference, dot
from mlexam.solvers.linear_algebra import apply, transpose

Activation = Literal["relu", "sigmoid", "tanh", "none"]

# Beyond this net input the sigmoid is within 1e-434 of 0 or 1, and is taken to be there.
SATURATED = 1000
_NEARLY_ONE = 20


def sigmoid(net: Exact) -> Exact:
    if compare(net, -SATURATED) < 0:
        return exact(0)
    if compare(net, _NEARLY_ONE) > 0:
        # A fraction keeps the digits of 1 - σ, which losses and derivatives need and a 30-digit real would lose.
        return 1 - exact(approximate(sigmoid(-net)))
    return 1 / (1 + exp(-net))


def tanh(net: Exact) -> Exact:
    return 2 * sigmoid(2 * net) - 1


def relu(net: Exact) -> Exact:
    return net if compare(net, 0) > 0 else exact(0)


_FUNCTIONS: dict[Activation, Callable[[Exact], Exact]] = {"relu": relu, "sigmoid": sigmoid, "tanh": tanh, "none": exact}


def activate(nets: Sequence[Exact], activation: Activation) -> Point:
    return tuple(map(_FUNCTIONS[activation], nets))


def net_inputs(weights: Rows, inputs: Point, biases: Point) -> Point:
    return tuple(dot(row, inputs) + bias for row, bias in zip(weights, biases, strict=True))


def moved(values: Point, step: Exact, direction: Point) -> Point:
    """`values` + `step` × `direction`."""
    return tuple(value + step * change for value, change in zip(values, direction, strict=True))


def half_squared_error(targets: Point, outputs: Point) -> Exact:
    return total(gap**2 for gap in difference(targets, outputs)) / 2


def cross_entropy(net: Exact, probability: Exact, target: Exact) -> Exact:
    """The loss of a sigmoid unit for `target`, 0 or 1. `net` stands in where the probability is rounded to 0 or 1."""
    of_target = probability if target else 1 - probability
    if compare(of_target, 0) > 0:
        return -ln(of_target)
    margin = net if target else -net
    return -margin if compare(margin, -SATURATED) < 0 else -ln(sigmoid(margin))


def sigmoid_deltas(activations: Point, errors: Point) -> Point:
    """The errors at the outputs of sigmoid units, taken back to their net inputs."""
    return tuple(value * (1 - value) * error for value, error in zip(activations, errors, strict=True))


def errors_passed_back(weights: Rows, deltas: Point) -> Point:
    return apply(transpose(weights), deltas)


def delta_rule(weights: Rows, rate: Exact, deltas: Point, inputs: Point) -> Rows:
    return tuple(moved(row, rate * delta, inputs) for row, delta in zip(weights, deltas, strict=True))


def blend(first: Point, second: Point, shares: Point) -> Point:
    """Entry by entry, the given share of `second` and the rest of `first`."""
    return tuple((1 - share) * a + share * b for a, b, share in zip(first, second, shares, strict=True))
