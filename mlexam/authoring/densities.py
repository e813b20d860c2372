"""Mistakes in the normal density, and figures of densities, whose curves are sampled in floating point."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from mlexam.authoring import Exact, Figure, Mistake, Point, drawing, ratio
from mlexam.solvers import gaussian

__all__ = ["WRONG_DENSITIES", "density_plot", "height_marker", "mixture_curve"]

_SPREAD = [step / 8 for step in range(-26, 27)]


def _variance_as_deviation(x: Exact, mean: Exact, variance: Exact) -> Exact:
    return gaussian.density(x, mean, variance**2)


def _without_root(x: Exact, mean: Exact, variance: Exact) -> Exact:
    return gaussian.bell(ratio((x - mean) ** 2, variance), variance**2)


def _without_deviation(x: Exact, mean: Exact, variance: Exact) -> Exact:
    return gaussian.bell(ratio((x - mean) ** 2, variance))


def _without_half(x: Exact, mean: Exact, variance: Exact) -> Exact:
    return gaussian.bell(ratio(2 * (x - mean) ** 2, variance), variance)


WRONG_DENSITIES = {
    Mistake(
        "variance_as_deviation", "using the variance as the standard deviation", guarded=False
    ): _variance_as_deviation,
    Mistake("without_root", "dividing by the variance instead of its square root", guarded=False): _without_root,
    Mistake("without_deviation", "not dividing by the standard deviation", guarded=False): _without_deviation,
    Mistake("without_half", "leaving the 2 out of the exponent", guarded=False): _without_half,
}
"""What students make of the normal density at x."""


def mixture_curve(weights: Iterable[Exact], means: Point, variances: Point) -> list[tuple[float, float]]:
    """Points for a `drawing.Curve` of a weighted sum of normal densities."""
    bells = [NormalDist(float(m), math.sqrt(v)) for m, v in zip(means, variances, strict=True)]
    shares = list(map(float, weights))
    spots = sorted({bell.mean + step * bell.stdev for bell in bells for step in _SPREAD})
    return [(x, sum(share * bell.pdf(x) for share, bell in zip(shares, bells, strict=True))) for x in spots]


def density_plot(*layers: drawing.Layer, data: Sequence[Exact], description: str) -> Figure:
    """The `layers`, with any `data` along the foot."""
    rug = [drawing.Dots([(value, 0) for value in data], 2, name="data")] if data else []
    return drawing.plot(*layers, *rug, description=description, x_label="x", y_label="density", width=100, height=50)


def height_marker(x: Exact, height: Exact) -> tuple[drawing.Layer, ...]:
    """The layers that mark the density at `x`: a dashed line up to a dot."""
    return drawing.Segments([((x, 0), (x, height))], dashed=True), drawing.Dots([(x, height)], 3, ["p(x)"])
