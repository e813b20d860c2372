"""The data of a question on a normal density, and how it is drawn."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field

from mlexam.authoring import (
    Given,
    Num,
    Nums,
    Point,
    Rng,
    Rows,
    Unfair,
    require,
)
from mlexam.authoring.samples import (
    check_points,
    cloud,
    plane_scatter,
)
from mlexam.solvers import linear_algebra, moments
from mlexam.solvers.geometry import centre
from mlexam.solvers.moments import Divisor

PLEASANT_COVARIANCES = [
    ((a, b), (b, d))
    for a in range(1, 10)
    for d in range(1, 10)
    for b in range(-6, 7)
    if b and a * d - b * b in (2, 4, 5, 8, 10, 16, 20, 25, 40, 50)
]


def as_point(value: Any) -> Point:
    return value if isinstance(value, tuple) else (value,)


class Normal(Given):
    """In one dimension the data are a flat list, and `x`, the mean and the variance are plain numbers."""

    data: tuple[Num | Nums, ...] | None = None
    divisor: Divisor = "n"
    mean: Num | Nums | None = None
    covariance: Num | tuple[Nums, ...] | None = Field(
        default=None, validation_alias=AliasChoices("covariance", "variance")
    )
    x: Num | Nums

    def check(self) -> None:
        stated = [self.mean is not None, self.covariance is not None]
        require(stated == [self.data is None] * 2, "give either 'data', or 'mean' and 'covariance'")
        check_points(self.rows if self.estimated else [as_point(self.mean)])
        require(len(self.point) == self.dimensions, f"x needs as many entries as the mean: {self.dimensions}")
        if self.estimated:
            require(len(self.rows) > 1, "a variance needs at least two data points")
        matrix = moments.scatter(self.rows, centre(self.rows)) if self.estimated else self.stated_covariance
        shape = [len(row) for row in matrix]
        require(shape == [self.dimensions] * self.dimensions, "the covariance needs a row and a column per dimension")
        require(matrix == linear_algebra.transpose(matrix), "the covariance matrix is not symmetric")
        require(
            linear_algebra.is_positive_definite(matrix), "the covariance is not positive definite: no density exists"
        )

    @property
    def estimated(self) -> bool:
        return self.data is not None

    @cached_property
    def rows(self) -> Rows:
        return tuple(map(as_point, self.data or ()))

    @property
    def stated_covariance(self) -> Rows:
        return tuple(map(as_point, as_point(self.covariance)))

    @property
    def point(self) -> Point:
        return as_point(self.x)

    @property
    def dimensions(self) -> int:
        return len(self.rows[0] if self.estimated else as_point(self.mean))

    @property
    def flat(self) -> bool:
        return self.dimensions == 1

    @property
    def denominator(self) -> int:
        return moments.denominator(len(self.rows), self.divisor)


def draw(
    rng: Rng,
    form: Literal["parameters", "sample-1d", "sample-2d"] = "parameters",
    size: Annotated[int, Field(ge=4, le=8)] = 5,
    divisor: Divisor = "n",
) -> Normal:
    """`parameters` states a mean and a 2 x 2 covariance matrix. The other forms give a sample of `size` points."""
    if form == "sample-1d":
        middle = rng.integer(8, 30)
        values = tuple(value for (value,) in cloud(rng, size, 7, [middle]))
        return Normal(data=values, divisor=divisor, x=middle + rng.choice([-1, 1]) * rng.integer(2, 7))
    mean = rng.integers(3, 8, 2)
    x = tuple(at + rng.choice([-3, -2, -1, 1, 2, 3]) for at in mean)
    if form == "parameters":
        return Normal(mean=mean, covariance=rng.choice(PLEASANT_COVARIANCES), x=x)
    points = cloud(rng, size, 3, mean)
    a, b, d = plane_scatter(points, mean)
    if not 0 < b * b < 0.8 * a * d:
        raise Unfair("the features are correlated, but not closely")
    return Normal(data=points, divisor=divisor, x=x)
