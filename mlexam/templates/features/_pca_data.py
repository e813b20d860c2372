"""The points of a principal component analysis, and how they are drawn."""

import math
from string import ascii_uppercase
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Given,
    Name,
    Num,
    Nums,
    Rng,
    Rows,
    exact,
    require,
)
from mlexam.authoring.samples import (
    check_points,
    cloud,
    plane_scatter,
)
from mlexam.solvers import moments
from mlexam.solvers.linear_algebra import transpose
from mlexam.solvers.moments import Divisor


class Cloud(Given):
    points: dict[Name, Nums]
    divisor: Divisor = "n-1"
    standardize: bool = False
    components: Annotated[int, Field(ge=1)] = 1
    variance_target: Num | None = None

    def check(self) -> None:
        check_points(self.rows)
        require(len(set(self.rows)) > 1, "principal components need two different points")
        require(self.components <= self.features, f"{self.features} features have no {self.components} components")
        target = self.variance_target
        require(target is None or 0 < target <= 1, "'variance_target' is a share: above 0 and at most 1")
        for number, values in enumerate(transpose(self.rows), 1):
            require(len(set(values)) > 1 or not self.standardize, f"feature {number} is constant: it has no z-scores")

    @property
    def rows(self) -> Rows:
        return tuple(self.points.values())

    @property
    def features(self) -> int:
        return len(self.rows[0])

    @property
    def denominator(self) -> int:
        return moments.denominator(len(self.points), self.divisor)


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=8)] = 5,
    divisor: Divisor = "n-1",
    standardize: bool = False,
    components: Literal[1, 2] = 1,
) -> Cloud:
    middle, target = rng.integers(4, 9, 2), rng.choice([75, 80, 85, 90])
    while True:
        points = cloud(rng, size, 4, middle)
        a, b, d = plane_scatter(points, middle)
        gap = math.sqrt((a - d) ** 2 + 4 * b * b)
        percent = 50 + 50 * (abs(b) / math.sqrt(a * d) if standardize else gap / (a + d))
        # With equal variances every student would have the eigenvectors (1, 1) and (1, -1).
        pleasant = standardize or (gap.is_integer() and a != d)
        if not (pleasant and b and 68 <= percent <= 97 and abs(percent - target) >= 1):
            continue
        # The weights of the centred features in the first projection, up to a factor.
        p, q = (math.sqrt(d), math.copysign(math.sqrt(a), b)) if standardize else (2 * b, d - a + gap)
        if all(abs(p * (x - middle[0]) + q * (y - middle[1])) > 0.1 * math.hypot(p, q) for x, y in points):
            named = dict(zip(ascii_uppercase, points, strict=False))
            share = exact(target) / 100
            return Cloud(
                points=named, divisor=divisor, standardize=standardize, components=components, variance_target=share
            )
