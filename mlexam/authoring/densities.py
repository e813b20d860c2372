"""Figures of densities. Curves are sampled in floating point."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from mlexam.authoring import Exact, Figure, Point, drawing

__all__ = ["density_plot", "height_marker", "mixture_curve"]

_SPREAD = [step / 8 for step in range(-26, 27)]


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
