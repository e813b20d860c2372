"""Find principal components, and project points onto them."""

from itertools import accumulate

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Figure,
    Grid,
    Matrix,
    Point,
    Rows,
    Template,
    Vector,
    compare,
    ratio,
    real,
    require,
    sqrt,
    table,
    total,
)
from mlexam.authoring.samples import (
    WRONG_DIVISOR,
    WRONG_SIGN,
    average,
    feature_rows,
    products,
    to_unit_length,
)
from mlexam.solvers import eigen, moments
from mlexam.solvers.geometry import centre, difference, dot
from mlexam.solvers.linear_algebra import transpose
from mlexam.solvers.moments import Divisor
from mlexam.templates.features._pca_data import Cloud, draw
from mlexam.templates.features._pca_exhibits import axes_plot, characteristic_roots, first_row


def usual_parts(given: Cloud) -> list[str]:
    """The components that are kept, and the projection of the first point."""
    kept = [f"eigenvector.{k}" for k in range(1, given.components + 1)]
    first = next(iter(given.points))
    return ["mean", "std", "covariance", "eigenvalues", *kept, "explained_ratio", f"projection.{first}"]


pca = Template(
    "pca",
    "Principal component analysis",
    Cloud,
    r"""
    Carry out a principal component analysis of these points. << point_table >>
    <% if standardize %>Standardise each feature first, and use the standardised data for the covariance matrix and the
    projections.<% else %>Centre the data, but do not scale it; projections use the centred data.<% endif %>
    Variances and covariances divide by $<< tex(divisor) >>$. Components go from the largest eigenvalue to the
    smallest. An eigenvector has length 1, and its first non-zero entry is positive.
    """,
    parts=["mean", "std", "covariance", "eigenvalues", "eigenvector.*", "explained_ratio", "projection.*"],
    parts_for=usual_parts,
    closing="<% if features == 2 %><< principal_axes >><% endif %>",
    helpers=[accumulate, average, characteristic_roots, first_row, products, to_unit_length],
)
pca.draw(draw)


@pca.index
def k(features: int) -> range:
    return range(1, features + 1)


@pca.index
def name(points: dict[str, Point]) -> list[str]:
    return list(points)


@pca.part(
    r"The mean $\bar x$ of the points",
    Vector(),
    hint="Average each feature over the points.",
    entry=r"\bar x_<< i + 1 >> = << average(rows, i) >>",
)
def mean(rows: Rows) -> Point:
    return centre(rows)


@pca.part(
    "The standard deviation of each feature",
    Vector(low=0),
    when=lambda standardize: standardize,
    formula=r"s_j = \sqrt{\frac{\sum (x_j - \bar x_j)^2}{<< tex(divisor) >>}}",
    entry=r"s_<< i + 1 >> = \sqrt{\frac{<< products(rows, mean, i, i) >>}{<< denominator >>}}",
)
def std(rows: Rows, mean: Point, divisor: Divisor) -> Point:
    return tuple(map(sqrt, moments.variances(rows, mean, divisor)))


@std.mistake(WRONG_DIVISOR)
def other_std(rows: Rows, mean: Point, divisor: Divisor) -> Point:
    return tuple(map(sqrt, moments.variances(rows, mean, moments.other(divisor))))


@pca.part(
    "The covariance matrix $C$<% if standardize %> of the standardised data<% endif %>",
    Matrix(),
    formula=r"""C_{jk} = \frac{\sum (x_j - \bar x_j)(x_k - \bar x_k)}
        {<% if standardize %>(<< tex(divisor) >>) s_j s_k<% else %><< tex(divisor) >><% endif %>}""",
    entry=r"""C_{<< i + 1 >><< j + 1 >>} = \frac{<< products(rows, mean, i, j) >>}
        {<< denominator >><% if standardize %> \cdot << std[i] >> \cdot << std[j] >><% endif %>}""",
    note="Subtract the mean from each point. << centred_table >>",
)
def covariance(rows: Rows, mean: Point, std: Point | None, divisor: Divisor) -> Rows:
    return _rescaled(moments.covariance(rows, mean, divisor), std)


@covariance.mistake(WRONG_DIVISOR)
def other_covariance(rows: Rows, mean: Point, std: Point | None, divisor: Divisor) -> Rows:
    return _rescaled(moments.covariance(rows, mean, moments.other(divisor)), std)


def _rescaled(matrix: Rows, std: Point | None) -> Rows:
    halfway = transpose([_scaled(row, std) for row in matrix])
    return tuple(tuple(map(real, _scaled(row, std))) for row in halfway)


def _scaled(point: Point, std: Point | None) -> Point:
    return tuple(map(ratio, point, std)) if std else point


@pca.part(
    "The eigenvalues of the covariance matrix, largest first",
    Vector(low=0),
    hint=r"Solve $\det(C - \lambda I) = 0$.",
    note=r"""They solve $\det(C - \lambda I) = 0$<% if features == 2 %>, so
        $$\lambda = \frac{C_{11} + C_{22} \pm \sqrt{(C_{11} - C_{22})^2 + 4 C_{12}^2}}{2}
        = << characteristic_roots(covariance) >>$$<% else %>.<% endif %>""",
    formula=r"(<% for k in range(1, features + 1) %>\lambda_<< k >><% if k < features %>, <% endif %><% endfor %>)",
    units=2,
)
def eigenvalues(covariance: Rows) -> Point:
    return eigen.eigenvalues(covariance)


@pca.step(id="unscaled.{k}")
def unscaled(k: int, covariance: Rows, eigenvalues: Point) -> Point:
    require(not eigen.is_repeated(eigenvalues, k - 1), f"eigenvalue {k} is repeated, so its eigenvector is not unique")
    return eigen.eigenvector(covariance, eigenvalues, k - 1)


@pca.part(
    "The eigenvector $v_<< k >>$ of component << k >>",
    Vector(),
    id="eigenvector.{k}",
    hint=r"Solve $(C - \lambda_<< k >> I) v = 0$, then scale $v$ to length 1.",
    note=r"""Solve $(C - \lambda_<< k >> I) v = 0$ and scale $v$ to length 1.
        <% if features == 2 and covariance[0][1] != 0 %>For $v = (p, q)$ the first row reads
        $$<< first_row(covariance, eigenvalues[k - 1]) >>$$ One solution is $<< unscaled >>$.<% endif %>""",
    formula="v_<< k >>",
    work="<% if features == 2 %><< to_unit_length(unscaled) >><% endif %>",
    units=2,
)
def eigenvector(unscaled: Point) -> Point:
    return eigen.direction(unscaled)


@eigenvector.mistake(WRONG_SIGN)
def opposite(unscaled: Point) -> Point:
    return tuple(-entry for entry in eigen.direction(unscaled))


@eigenvector.mistake("not scaling the eigenvector to length 1", when=lambda features: features > 1)
def first_entry_one(unscaled: Point) -> Point:
    return tuple(entry / eigen.first_non_zero(unscaled) for entry in unscaled)


@pca.part(
    "The share of the variance that each component explains",
    Vector(low=0, high=1),
    formula=r"r_k = \frac{\lambda_k}{\sum_j \lambda_j}",
    entry=r"r_<< i + 1 >> = \frac{<< eigenvalues[i] >>}{<< terms('@', eigenvalues) >>}",
)
def explained_ratio(eigenvalues: Point) -> Point:
    return tuple(ratio(value, total(eigenvalues)) for value in eigenvalues)


@pca.part(
    "The fewest components that together explain a share of at least << variance_target >> of the variance",
    lambda features: Count(1, features),
    when=lambda variance_target: variance_target is not None,
    hint="Add up the shares, largest first, until they reach the target.",
    note="The running totals of the shares are << listed(accumulate(explained_ratio)) >>.",
    formula=r"\text{components needed}",
)
def components_needed(explained_ratio: Point, variance_target: Exact) -> int:
    return 1 + sum(compare(share, variance_target) < 0 for share in accumulate(explained_ratio[:-1]))


@pca.step(id="prepared.{name}")
def prepared(name: str, points: dict[str, Point], mean: Point, std: Point | None) -> Point:
    return tuple(map(real, _scaled(difference(points[name], mean), std)))


@prepared.mistake("projecting a point without centring it")
def uncentred(name: str, points: dict[str, Point], std: Point | None) -> Point:
    return tuple(map(real, _scaled(points[name], std)))


@pca.part(
    """The projection of point << name >> onto the first
    <% if components == 1 %>component<% else %><< components >> components<% endif %>""",
    Vector(),
    id="projection.{name}",
    hint="Take the dot product of the <% if standardize %>standardised<% else %>centred<% endif %> point with $v_k$.",
    note="""The <% if standardize %>standardised<% else %>centred<% endif %> point is $z = << prepared >>$.""",
    entry=r"z \cdot v_<< i + 1 >> = << terms('@ \cdot @', prepared, eigenvector[i + 1]) >>",
    units=2,
)
def projection(prepared: Point, eigenvector: Each[Point], components: int) -> Point:
    return tuple(dot(prepared, eigenvector[k]) for k in range(1, components + 1))


@pca.exhibit
def point_table(points: dict[str, Point], rows: Rows) -> Grid:
    return table(feature_rows(rows), header=("Point", *points), row_headers=True)


@pca.exhibit
def centred_table(points: dict[str, Point], rows: Rows, mean: Point) -> Grid:
    return table(feature_rows(moments.centred(rows, mean)), header=("Centred", *points), row_headers=True)


@pca.exhibit
def principal_axes(prepared: Each[Point], covariance: Rows, eigenvalues: Point, standardize: bool) -> Figure:
    return axes_plot(prepared, covariance, eigenvalues, "standardised" if standardize else "centred")
