"""Evaluate a normal density, from its parameters or from data."""

import math
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field

from mlexam.authoring import (
    Equations,
    Exact,
    Figure,
    Given,
    Grid,
    Matrix,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    compare,
    drawing,
    equations,
    ratio,
    require,
    table,
    tex,
)
from mlexam.authoring.densities import density_plot, height_marker, mixture_curve
from mlexam.authoring.meanings import TRENDS
from mlexam.authoring.samples import (
    DivisorField,
    average,
    check_points,
    cloud,
    column,
    feature_rows,
    has_no_negative_variance,
    plane_scatter,
    products,
)
from mlexam.solvers import gaussian, linear_algebra, moments
from mlexam.solvers.geometry import centre, difference
from mlexam.solvers.moments import Divisor

Story = Literal["plain", "parts"]

FULL_TURN = [math.tau * step / 60 for step in range(61)]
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
    divisor: DivisorField = "n"
    mean: Num | Nums | None = None
    covariance: Num | tuple[Nums, ...] | None = Field(
        default=None, validation_alias=AliasChoices("covariance", "variance")
    )
    x: Num | Nums
    story: Story = "plain"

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


def contour(mean: Point, covariance: Rows, mahalanobis_squared: Exact) -> list[tuple[float, float]]:
    """The ellipse of the points at this distance: a circle, mapped by the Cholesky factor."""
    (a, b), _ = covariance
    radius, wide, tall = (
        math.sqrt(mahalanobis_squared),
        math.sqrt(a),
        math.sqrt(linear_algebra.determinant(covariance) / a),
    )
    x, y, shear = float(mean[0]), float(mean[1]), float(b) / wide
    circle = [(radius * math.cos(angle), radius * math.sin(angle)) for angle in FULL_TURN]
    return [(x + wide * p, y + shear * p + tall * q) for p, q in circle]


normal = Template(
    "gaussian-density",
    "Gaussian density",
    Normal,
    parts=["determinant", "inverse", "mahalanobis_squared", "density"],
    parts_for=lambda given: ["*"] if given.estimated else [],
    helpers=[linear_algebra.adjugate, as_point, column, difference, products],
)
normal.stories({"parts": "A factory models the measurements of its parts, and inspects any part that is unusual."})
estimated, flat, in_plane = normal.has("estimated"), normal.has("flat"), normal.has("dimensions", 2)
by_n = normal.has("divisor", "n")

normal.passage(
    "sample", "Fit a normal distribution to these $n = << len(rows) >>$ points. << data_table >>", when=estimated
)
for form, text in {
    flat & by_n: "The variance divides by $<< tex(divisor) >>$, which gives the maximum-likelihood estimate.",
    flat & ~by_n: "The variance divides by $<< tex(divisor) >>$.",
    ~flat & by_n: """Variances and covariances divide by $<< tex(divisor) >>$, which gives the maximum-likelihood
    estimate.""",
    ~flat & ~by_n: "Variances and covariances divide by $<< tex(divisor) >>$.",
}.items():
    normal.passage(f"divisor.{form.name}", text, when=estimated & form, about=["variance", "sigma"])
normal.passage(
    "variance",
    r"""A normal distribution has mean $\mu = << as_point(mean)[0] >>$ and variance
    $\sigma^2 = << stated_covariance[0][0] >>$.""",
    when=~estimated & flat,
)
normal.passage(
    "covariance",
    r"""A normal distribution has this mean and covariance matrix:
    $$\mu = << mean >>, \qquad \Sigma = << covariance >>$$""",
    when=~estimated & ~flat,
)
normal.passage(
    "task", "Evaluate the density at $x = << point[0] if flat else point >>$.", about=["mahalanobis_squared"]
)
normal.closing_passage(
    "bell",
    "A density is the height of this curve, not a probability. Probabilities are areas under it. << bell_plot >>",
    when=flat,
)
normal.closing_passage(
    "contour",
    "Every point on this ellipse has the same $D^2$, and so the same density. << contour_plot >>",
    when=in_plane,
)


@normal.part(
    r"The mean $\mu$",
    lambda flat: Number() if flat else Vector(),
    id="mean",
    hint={estimated: "Average the data.", ~estimated: "The question states it."},
    symbol=r"\mu",
    work={estimated: "<< averages >>"},
)
def mu(given: Normal) -> Any:
    point = centre(given.rows) if given.estimated else as_point(given.mean)
    return point[0] if given.flat else point


def _spread(given: Normal, mu: Any) -> Rows:
    return moments.covariance(given.rows, as_point(mu), given.divisor) if given.estimated else given.stated_covariance


@normal.part(
    r"The variance $\sigma^2$",
    Number(low=0),
    when=flat,
    symbol=r"\sigma^2",
    formula={estimated: r"\frac{\sum (x_i - \mu)^2}{<< tex(divisor) >>}"},
    work={estimated: r"\frac{<< products(rows, (mu,), 0, 0) >>}{<< denominator >>}"},
)
def variance(given: Normal, mu: Exact) -> Exact:
    return _spread(given, mu)[0][0]


@normal.part(
    r"The covariance matrix $\Sigma$",
    Matrix(),
    id="covariance",
    when=~flat,
    note={estimated: "The sums of products of the deviations from the mean are: << scatter_sums >>"},
    symbol=r"\Sigma",
    formula={estimated: r"\frac{1}{<< tex(divisor) >>} \sum (x_i - \mu)(x_i - \mu)^\top"},
    work={estimated: r"\frac{1}{<< denominator >>} << scatter >>"},
)
def sigma(given: Normal, mu: Point) -> Rows:
    return _spread(given, mu)


@normal.step(when=estimated & ~flat)
def scatter(rows: Rows, mu: Point) -> Rows:
    return moments.scatter(rows, mu)


@normal.part(
    r"The determinant of the covariance matrix, $\det \Sigma$",
    Number(low=0),
    when=~flat,
    hint="For a 2 × 2 matrix, take the product of the diagonal minus the product of the other two entries.",
    symbol=r"\det \Sigma",
    work={in_plane: r"<< sigma[0][0] >> \cdot << sigma[1][1] >> - << sigma[0][1] >>^2", ~in_plane: r"\det << sigma >>"},
    note="The determinant measures how widely the distribution is spread. A wider one has a lower peak.",
)
def determinant(sigma: Rows) -> Exact:
    return linear_algebra.determinant(sigma)


@normal.part(
    r"The inverse of the covariance matrix, $\Sigma^{-1}$",
    Matrix(),
    when=~flat,
    formula=r"\Sigma^{-1} = \frac{1}{\det \Sigma} \operatorname{adj} \Sigma",
    work=r"\frac{1}{<< determinant >>} << adjugate(sigma) >>",
    note={in_plane: "Swap the diagonal entries, change the sign of the other two, and divide by the determinant."},
)
def inverse(sigma: Rows, determinant: Exact) -> Rows:
    return linear_algebra.scale(linear_algebra.adjugate(sigma), ratio(1, determinant))


@normal.part(
    r"The squared Mahalanobis distance $D^2$ of $x$ from the mean",
    Number(low=0),
    symbol="D^2",
    formula={flat: r"\frac{(x - \mu)^2}{\sigma^2}", ~flat: r"(x - \mu)^\top \Sigma^{-1} (x - \mu)"},
    work={
        flat: r"\frac{(<< point[0] >> - << mu >>)^2}{<< variance >>}",
        ~flat: "<< (difference(point, mu),) >> << inverse >> << column(difference(point, mu)) >>",
    },
    note="This distance is measured in standard deviations, so a gap counts less where the data vary more.",
)
def mahalanobis_squared(point: Point, mu: Any, variance: Exact | None, inverse: Rows | None) -> Exact:
    return linear_algebra.quadratic_form(inverse or [[ratio(1, variance)]], difference(point, as_point(mu)))


@mahalanobis_squared.mistake("multiplying by the covariance instead of its inverse")
def not_inverted(point: Point, mu: Any, variance: Exact | None, sigma: Rows | None) -> Exact:
    return linear_algebra.quadratic_form(sigma or [[variance]], difference(point, as_point(mu)))


@normal.step()
def volume(variance: Exact | None, determinant: Exact | None) -> Exact:
    return determinant if variance is None else variance


@normal.part(
    "The density $p(x)$",
    Number(low=0),
    symbol="p(x)",
    formula={
        flat: r"\frac{e^{-D^2/2}}{\sqrt{2\pi\sigma^2}}",
        ~flat: r"\frac{e^{-D^2/2}}{\sqrt{(2\pi)^<< dimensions >> \det \Sigma}}",
    },
    work={
        flat: r"\frac{e^{-<< mahalanobis_squared >>/2}}{\sqrt{2\pi \cdot << volume >>}}",
        ~flat: r"\frac{e^{-<< mahalanobis_squared >>/2}}{\sqrt{(2\pi)^<< dimensions >> \cdot << volume >>}}",
    },
    small=True,
    tolerance_units=2,
    note="The exponential falls with the distance from the mean. The denominator makes the total probability 1.",
)
def density(mahalanobis_squared: Exact, volume: Exact, dimensions: int) -> Exact:
    return gaussian.bell(mahalanobis_squared, volume, dimensions)


@density.mistake("dividing by the variance or determinant instead of its square root")
def without_root(mahalanobis_squared: Exact, volume: Exact, dimensions: int) -> Exact:
    return gaussian.bell(mahalanobis_squared, volume**2, dimensions)


variance.route("(sum(rows^2) - count(rows) * mu^2) / denominator", when=estimated)
mu.within(lambda rows, mean: rows or mean)
sigma.possible(lambda sigma: has_no_negative_variance(sigma))
inverse.possible(lambda inverse: has_no_negative_variance(inverse))


@normal.exhibit
def averages(rows: Rows, dimensions: int) -> Tex:
    means = tuple(average(rows, i) for i in range(dimensions))
    return tex("@", means) if dimensions > 1 else means[0]


@normal.exhibit
def scatter_sums(rows: Rows, mu: Point, scatter: Rows) -> Equations:
    pairs = combinations_with_replacement(range(len(mu)), 2)
    return equations(tex("S_{@@} = @ = @", i + 1, j + 1, products(rows, mu, i, j), scatter[i][j]) for i, j in pairs)


@normal.exhibit
def data_table(rows: Rows, flat: bool) -> Grid:
    return table(linear_algebra.transpose(rows)) if flat else table(feature_rows(rows), row_headers=True)


@normal.exhibit
def bell_plot(rows: Rows, point: Point, mu: Exact, variance: Exact, density: Exact) -> Figure:
    return density_plot(
        drawing.Curve(mixture_curve([1], (mu,), (variance,)), name="normal density"),
        *height_marker(point[0], density),
        data=[value for (value,) in rows],
        description="The normal density, with its height at x.",
    )


@normal.exhibit
def contour_plot(rows: Rows, point: Point, mu: Point, sigma: Rows, mahalanobis_squared: Exact) -> Figure:
    return drawing.plot(
        drawing.Curve(contour(mu, sigma, mahalanobis_squared), name="same density as x"),
        *([drawing.Dots(rows, 2, name="data")] if rows else []),
        drawing.Dots([mu], 1, ["mean"], emphasis=True),
        drawing.Dots([point], 0, ["x"]),
        description="The ellipse around the mean on which the density is the same as at x.",
        x_label=("x", "1"),
        y_label=("x", "2"),
        equal=True,
    )


@normal.meaning(
    """The distribution is made very slightly wider, by the same factor in every direction. What happens to
    the density at $x$?""",
    TRENDS,
    hint="Is $x$ near the peak, or out in the tail? Compare $D^2$ with the number of dimensions.",
    note=r"""Widening moves probability from the centre to the tails. Multiply the variances and covariances by $s$. In
    $d$ dimensions, the slope at $s = 1$ is then
    $$\frac{\partial \ln p}{\partial s} = \frac{D^2 - d}{2}
    = \frac{<< mahalanobis_squared >> - << dimensions >>}{2}.$$""",
)
def when_wider(mahalanobis_squared: Exact, dimensions: int) -> str:
    return "rises" if compare(mahalanobis_squared, dimensions) > 0 else "falls"


@normal.draw
def draw(
    rng: Rng,
    form: Literal["parameters", "sample-1d", "sample-2d"] = "parameters",
    size: Annotated[int, Field(ge=4, le=8)] = 5,
    divisor: Divisor = "n",
    story: Story = "parts",
) -> Normal:
    """`parameters` states a mean and a 2 x 2 covariance matrix. The other forms give a sample of `size` points."""
    if form == "sample-1d":
        middle = rng.integer(8, 30)
        values = tuple(value for (value,) in cloud(rng, size, 7, [middle]))
        return Normal(data=values, divisor=divisor, x=middle + rng.choice([-1, 1]) * rng.integer(2, 7), story=story)
    mean = rng.integers(3, 8, 2)
    x = tuple(at + rng.choice([-3, -2, -1, 1, 2, 3]) for at in mean)
    if form == "parameters":
        return Normal(mean=mean, covariance=rng.choice(PLEASANT_COVARIANCES), x=x, story=story)
    points = cloud(rng, size, 3, mean)
    a, b, d = plane_scatter(points, mean)
    if not 0 < b * b < 0.8 * a * d:
        raise Unfair("the features are correlated, but not closely")
    return Normal(data=points, divisor=divisor, x=x, story=story)


@normal.fair("x is neither at the mean nor far out in the tail, nor where widening hardly changes its density")
def moderate_distance(mahalanobis_squared: Exact, dimensions: int) -> bool:
    return 0.25 <= mahalanobis_squared <= 2.5 * dimensions and abs(mahalanobis_squared - dimensions) >= 0.1
