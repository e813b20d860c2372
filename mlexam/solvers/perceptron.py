"""The perceptron rule for targets 0 and 1. Plain integers work too, which lets draws be screened quickly."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlexam.core.exact import Exact, Point, Rows
from mlexam.solvers.networks import moved


class Update(NamedTuple):
    """What one row does: `error` is the target minus the output, and the parameters are those afterwards."""

    net: Exact
    error: Exact
    weights: Point
    bias: Exact


def net_input(weights: Point, bias: Exact, row: Point) -> Exact:
    return sum(weight * value for weight, value in zip(weights, row, strict=True)) + bias


def output(net: Exact) -> int:
    return 1 if net >= 0 else 0


def train(
    inputs: Rows, targets: Sequence[Exact], weights: Point, bias: Exact, rate: Exact, epochs: int
) -> Iterator[Update]:
    for row, target in list(zip(inputs, targets, strict=True)) * epochs:
        net = net_input(weights, bias, row)
        error = target - output(net)
        weights, bias = moved(weights, rate * error, row), bias + rate * error
        yield Update(net, error, weights, bias)


def separates(weights: Point, bias: Exact, inputs: Rows, targets: Sequence[Exact]) -> bool:
    return all(output(net_input(weights, bias, row)) == target for row, target in zip(inputs, targets, strict=True))
