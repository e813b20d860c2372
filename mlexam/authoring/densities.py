"""Figures of densities, sampled in floating point."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from mlexam.authoring import Exact, Figure, Point, Rows, drawing
from mlexam.solvers.linear_algebra import determinant

_SPREAD = [step / 8 for step in range(-26, 27)]
_TURN = [math.tau * step / 60 for step in range(61)]


def mixture_curve(weights: Iterable[Exact], means: Point, variances: Point) -> list[tuple[float, float]]:
    bells = [NormalDist(float(m), math.sqrt(v)) for m, v in zip(means, variances, strict=True)]
    shares = list(map(float, weights))
    spots = sorted({bell.mean + step * bell.stdev for bell in bells for step in _SPREAD})
    return [(x, sum(share * bell.pdf(x) for share, bell in zip(shares, bells, strict=True))) for x in spots]


def density_plot(*layers: drawing.Layer, data: Sequence[Exact], description: str) -> Figure:
    """The `layers`, with any `data` along the foot."""
    rug = [drawing.Dots([(value, 0) for value in data], 2, name="data")] if data else []
    return drawing.plot(*layers, *rug, description=description, x_label="x", y_label="density", width=100, height=50)


def height_marker(x: Exact, height: Exact) -> tuple[drawing.Layer, ...]:
    return drawing.Segments([((x, 0), (x, height))], dashed=True), drawing.Dots([(x, height)], 3, ["p(x)"])


def contour(mean: Point, covariance: Rows, mahalanobis_squared: Exact) -> list[tuple[float, float]]:
    """The ellipse of the points at this distance: a circle, mapped by the Cholesky factor."""
    (a, b), _ = covariance
    radius, wide, tall = math.sqrt(mahalanobis_squared), math.sqrt(a), math.sqrt(determinant(covariance) / a)
    x, y, shear = float(mean[0]), float(mean[1]), float(b) / wide
    circle = [(radius * math.cos(angle), radius * math.sin(angle)) for angle in _TURN]
    return [(x + wide * p, y + shear * p + tall * q) for p, q in circle]
