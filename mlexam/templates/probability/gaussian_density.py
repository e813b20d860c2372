"""Evaluate a normal density, from its parameters or from data."""

from typing import Any

from mlexam.authoring import (
    Exact,
    Figure,
    Grid,
    Matrix,
    Number,
    Point,
    Rows,
    Template,
    Vector,
    drawing,
    ratio,
    table,
)
from mlexam.authoring.densities import contour, density_plot, height_marker, mixture_curve
from mlexam.authoring.samples import (
    WRONG_DIVISOR,
    average,
    column,
    feature_rows,
    products,
)
from mlexam.solvers import gaussian, linear_algebra, moments
from mlexam.solvers.geometry import centre, difference
from mlexam.solvers.moments import Divisor
from mlexam.templates.probability._normal_data import Normal, as_point, draw

normal = Template(
    "gaussian-density",
    "Gaussian density",
    Normal,
    r"""
    <% if estimated %>Fit a normal distribution to these $n = << len(rows) >>$ points. << data_table >>
    <% if flat %>The variance divides<% else %>Variances and covariances divide<% endif %> by $<< tex(divisor) >>$
    <%- if divisor == "n" %>, which gives the maximum-likelihood estimate<% endif %>.
    <% elif flat %>A normal distribution has mean $\mu = << as_point(mean)[0] >>$ and variance
    $\sigma^2 = << stated_covariance[0][0] >>$.
    <% else %>A normal distribution has this mean and covariance matrix:
    $$\mu = << mean >>, \qquad \Sigma = << covariance >>$$
    <% endif %>Evaluate the density at $x = << point[0] if flat else point >>$.
    """,
    parts=["determinant", "inverse", "mahalanobis_squared", "density"],
    parts_for=lambda given: ["*"] if given.estimated else [],
    closing="<% if flat %><< bell_plot >><% elif dimensions == 2 %><< contour_plot >><% endif %>",
    helpers=[linear_algebra.adjugate, as_point, average, column, difference, products],
)
normal.draw(draw)


@normal.part(
    r"The mean $\mu$",
    lambda flat: Number() if flat else Vector(),
    id="mean",
    hint="<% if estimated %>Average the data.<% else %>The question states it.<% endif %>",
    formula=r"\mu",
    work=r"""<% if estimated and flat %><< average(rows, 0) >><% elif estimated %>\left(<% for i in range(dimensions) %>
        << average(rows, i) >><% if not loop.last %>, <% endif %><% endfor %>\right)<% endif %>""",
)
def mu(given: Normal) -> Any:
    point = centre(given.rows) if given.estimated else as_point(given.mean)
    return point[0] if given.flat else point


def _spread(given: Normal, mu: Any, divisor: Divisor) -> Rows:
    return moments.covariance(given.rows, as_point(mu), divisor) if given.estimated else given.stated_covariance


@normal.part(
    r"The variance $\sigma^2$",
    Number(low=0),
    when=lambda flat: flat,
    formula=r"\sigma^2<% if estimated %> = \frac{\sum (x_i - \mu)^2}{<< tex(divisor) >>}<% endif %>",
    work=r"<% if estimated %>\frac{<< products(rows, (mu,), 0, 0) >>}{<< denominator >>}<% endif %>",
)
def variance(given: Normal, mu: Exact, divisor: Divisor) -> Exact:
    return _spread(given, mu, divisor)[0][0]


@variance.mistake(WRONG_DIVISOR, when=lambda estimated: estimated)
def other_variance(given: Normal, mu: Exact, divisor: Divisor) -> Exact:
    return _spread(given, mu, moments.other(divisor))[0][0]


@normal.part(
    r"The covariance matrix $\Sigma$",
    Matrix(),
    id="covariance",
    when=lambda flat: not flat,
    formula=r"\Sigma<% if estimated %> = \frac{1}{<< tex(divisor) >>} \sum (x_i - \mu)(x_i - \mu)^\top<% endif %>",
    note=r"""<% if estimated %>The sums of products of the deviations from the mean are:
        <% for i in range(dimensions) %><% for j in range(i, dimensions) %>
        $$S_{<< i + 1 >><< j + 1 >>} = << products(rows, mu, i, j) >> = << scatter[i][j] >>$$
        <% endfor %><% endfor %><% endif %>""",
    work=r"<% if estimated %>\frac{1}{<< denominator >>} << scatter >><% endif %>",
)
def sigma(given: Normal, mu: Point, divisor: Divisor) -> Rows:
    return _spread(given, mu, divisor)


@sigma.mistake(WRONG_DIVISOR, when=lambda estimated: estimated)
def other_sigma(given: Normal, mu: Point, divisor: Divisor) -> Rows:
    return _spread(given, mu, moments.other(divisor))


@normal.step(when=lambda estimated, flat: estimated and not flat)
def scatter(rows: Rows, mu: Point) -> Rows:
    return moments.scatter(rows, mu)


@normal.part(
    r"The determinant of the covariance matrix, $\det \Sigma$",
    Number(low=0),
    when=lambda flat: not flat,
    hint="For a 2 × 2 matrix, take the product of the diagonal minus the product of the other two entries.",
    formula=r"\det \Sigma",
    work=r"""<% if dimensions == 2 %><< sigma[0][0] >> \cdot << sigma[1][1] >> - << sigma[0][1] >>^2
        <% else %>\det << sigma >><% endif %>""",
)
def determinant(sigma: Rows) -> Exact:
    return linear_algebra.determinant(sigma)


@normal.part(
    r"The inverse of the covariance matrix, $\Sigma^{-1}$",
    Matrix(),
    when=lambda flat: not flat,
    formula=r"\Sigma^{-1} = \frac{1}{\det \Sigma} \operatorname{adj} \Sigma",
    work=r"\frac{1}{<< determinant >>} << adjugate(sigma) >>",
)
def inverse(sigma: Rows, determinant: Exact) -> Rows:
    return linear_algebra.scale(linear_algebra.adjugate(sigma), ratio(1, determinant))


@normal.part(
    r"The squared Mahalanobis distance $D^2$ of $x$ from the mean",
    Number(low=0),
    formula=r"""D^2 = <% if flat %>\frac{(x - \mu)^2}{\sigma^2}
        <% else %>(x - \mu)^\top \Sigma^{-1} (x - \mu)<% endif %>""",
    work=r"""<% if flat %>\frac{(<< point[0] >> - << mu >>)^2}{<< variance >>}
        <% else %><< (difference(point, mu),) >> << inverse >> << column(difference(point, mu)) >><% endif %>""",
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
    formula=r"""p(x) = \frac{e^{-D^2/2}}
        {\sqrt{<% if flat %>2\pi\sigma^2<% else %>(2\pi)^<< dimensions >> \det \Sigma<% endif %>}}""",
    work=r"""\frac{e^{-<< mahalanobis_squared >>/2}}
        {\sqrt{<% if flat %>2\pi<% else %>(2\pi)^<< dimensions >><% endif %> \cdot << volume >>}}""",
    small=True,
    units=2,
)
def density(mahalanobis_squared: Exact, volume: Exact, dimensions: int) -> Exact:
    return gaussian.bell(mahalanobis_squared, volume, dimensions)


@density.mistake("dividing by the variance or determinant instead of its square root")
def without_root(mahalanobis_squared: Exact, volume: Exact, dimensions: int) -> Exact:
    return gaussian.bell(mahalanobis_squared, volume**2, dimensions)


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


@normal.fair("x is neither at the mean nor far out in the tail")
def moderate_distance(mahalanobis_squared: Exact) -> bool:
    return 0.25 <= mahalanobis_squared <= 8
