"""Batch gradient descent on a line. `theta` is the intercept and the slope, and the cost is Σ(h - y)²/(2m)."""

from mlexam.core.exact import Exact, Point, mean
from mlexam.core.given import require
from mlexam.solvers.geometry import dot
from mlexam.solvers.networks import moved

MAX_MAGNITUDE = 100
MAX_EXACT_DIGITS = 2000


def residuals(x: Point, y: Point, theta: Point) -> Point:
    """Fitted minus observed."""
    intercept, slope = theta
    return tuple(intercept + slope * at - observed for at, observed in zip(x, y, strict=True))


def cost(errors: Point) -> Exact:
    return dot(errors, errors) / (2 * len(errors))


def gradient(x: Point, errors: Point) -> Point:
    return mean(errors), dot(errors, x) / len(x)


def descend(theta: Point, rate: Exact, slopes: Point) -> Point:
    after = moved(theta, -rate, slopes)
    for value in after:
        require(abs(value.p) < value.q * 10**MAX_MAGNITUDE, f"theta diverges past 1e{MAX_MAGNITUDE}: take fewer steps")
        require(value.q < 10**MAX_EXACT_DIGITS, f"theta needs over {MAX_EXACT_DIGITS} digits: take fewer steps")
    return after
