"""Kernels for density estimation. A point on the edge of a window is inside it."""

from fractions import Fraction
from statistics import NormalDist
from typing import Literal

from mlexam.core.exact import Exact, approximate, exact
from mlexam.solvers.gaussian import bell

Kernel = Literal["gaussian", "box", "epanechnikov"]

_STANDARD_NORMAL = NormalDist()


def height(kernel: Kernel, u: Exact) -> Exact:
    return bell(u**2) if kernel == "gaussian" else exact(_window(kernel, approximate(u)))


def rough_height(kernel: Kernel, u: float) -> float:
    """`height` in floating point, which is quick enough for the hundreds of points of a curve."""
    return _STANDARD_NORMAL.pdf(u) if kernel == "gaussian" else float(_window(kernel, u))


def _window(kernel: Kernel, u: Fraction | float) -> Fraction | float:
    return int(-1 <= 2 * u <= 1) if kernel == "box" else max(0, 3 * (1 - u * u) / 4)
