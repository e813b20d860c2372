"""The data and starting mixture of an EM step, and how they are drawn."""

import math
from itertools import pairwise
from statistics import NormalDist
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Given,
    Nums,
    Point,
    Rng,
    Unfair,
    exact,
    ratio,
    require,
    total,
)

MAX_COMPONENTS = 20
MAX_POINTS = 500


class Mixture(Given):
    data: Nums
    means: Nums
    variances: Nums
    weights: Nums | None = None

    def check(self) -> None:
        require(len(set(self.data)) > 1, "a mixture needs two different data values")
        require(len(self.data) <= MAX_POINTS, f"there are more than {MAX_POINTS} data values")
        require(1 <= len(self.means) <= MAX_COMPONENTS, f"a mixture needs 1 to {MAX_COMPONENTS} components")
        sizes = {len(self.means), len(self.variances), len(self.mixing)}
        require(len(sizes) == 1, "'means', 'variances' and 'weights' need one entry for each component")
        require(min(self.variances) > 0, "every variance must be positive")
        require(min(self.mixing) > 0, "every weight must be positive")
        require(total(self.mixing) == 1, 'the weights must add up to 1; write a third as "1/3"')

    @property
    def mixing(self) -> Point:
        return (ratio(1, len(self.means)),) * len(self.means) if self.weights is None else self.weights

    @property
    def n(self) -> int:
        return len(self.data)


def draw(rng: Rng, size: Annotated[int, Field(ge=3, le=6)] = 4, components: Literal[2, 3] = 2) -> Mixture:
    # Large values would magnify the rounding of the responsibilities.
    start = rng.integer(0, 2)
    data = sorted(rng.sample(range(start, start + size + 4), size))
    means = rng.sample(range(data[0], data[-1] + 1), components)
    variances = [rng.choice([2, 4, 5, 8, 10]) for _ in means]
    cuts = [0, *sorted(rng.sample(range(2, 9), components - 1)), 10]
    tenths = [high - low for low, high in pairwise(cuts)]
    if len(set(tenths)) == 1 or max(means) - min(means) < 2:
        raise Unfair("the weights differ, and the means are apart")
    for x in data:
        heights = [w * NormalDist(m, math.sqrt(v)).pdf(x) for w, m, v in zip(tenths, means, variances, strict=True)]
        if min(heights) < 0.03 * sum(heights):
            raise Unfair("every component takes a visible share of every point")
    weights = tuple(exact(tenth) / 10 for tenth in tenths)
    return Mixture(data=tuple(data), means=means, variances=tuple(variances), weights=weights)
