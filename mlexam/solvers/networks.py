"""Units and layers of a neural network. A weight matrix has one row for each receiving unit."""

from collections.abc import Callable, Sequence
from typing import Literal

from mlexam.core.exact import Exact, Point, Rows, approximate, compare, exact, exp, ln
from mlexam.solvers.geometry import dot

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
_SLOPES: dict[Activation, Callable[[Exact], Exact]] = {
    "relu": lambda output: exact(int(compare(output, 0) > 0)),
    "sigmoid": lambda output: output * (1 - output),
    "tanh": lambda output: 1 - output**2,
    "none": lambda _: exact(1),
}


def activate(nets: Sequence[Exact], activation: Activation) -> Point:
    return tuple(map(_FUNCTIONS[activation], nets))


def net_inputs(weights: Rows, inputs: Point, biases: Point) -> Point:
    return tuple(dot(row, inputs) + bias for row, bias in zip(weights, biases, strict=True))


def moved(values: Point, step: Exact, direction: Point) -> Point:
    """`values` + `step` × `direction`."""
    return tuple(value + step * change for value, change in zip(values, direction, strict=True))


def cross_entropy(net: Exact, probability: Exact, target: Exact) -> Exact:
    """The loss of a sigmoid unit for `target`, 0 or 1. `net` stands in where the probability is rounded to 0 or 1."""
    of_target = probability if target else 1 - probability
    if compare(of_target, 0) > 0:
        return -ln(of_target)
    margin = net if target else -net
    return -margin if compare(margin, -SATURATED) < 0 else -ln(sigmoid(margin))


def slopes(outputs: Point, activation: Activation) -> Point:
    """The derivative of each unit's function, from the unit's output. A ReLU's is 0 at exactly 0."""
    return tuple(map(_SLOPES[activation], outputs))


def error_terms(derivatives: Point, errors: Point) -> Point:
    """The chain rule, for each unit."""
    return tuple(slope * error for slope, error in zip(derivatives, errors, strict=True))


def delta_rule(weights: Rows, rate: Exact, deltas: Point, inputs: Point) -> Rows:
    return tuple(moved(row, rate * delta, inputs) for row, delta in zip(weights, deltas, strict=True))
