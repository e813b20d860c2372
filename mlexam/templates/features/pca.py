"""Find principal components, and project points onto them."""

import math
from itertools import accumulate
from string import ascii_uppercase
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Matrix,
    Mistake,
    Name,
    Num,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Vector,
    compare,
    drawing,
    exact,
    ratio,
    real,
    require,
    sqrt,
    table,
    tex,
    total,
)
from mlexam.authoring.samples import (
    WRONG_SIGN,
    DivisorField,
    average,
    check_points,
    cloud,
    feature_rows,
    has_no_negative_variance,
    plane_scatter,
    products,
    to_unit_length,
)
from mlexam.solvers import eigen, moments
from mlexam.solvers.geometry import centre, difference, dot
from mlexam.solvers.linear_algebra import transpose
from mlexam.solvers.moments import Divisor

Story = Literal["plain", "tests"]


class Cloud(Given):
    points: dict[Name, Nums]
    divisor: DivisorField = "n-1"
    standardize: bool = False
    components: Annotated[int, Field(ge=1)] = 1
    variance_target: Num | None = None
    story: Story = "plain"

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


def characteristic_roots(matrix: Rows) -> Tex:
    (a, b), (_, d) = matrix
    return tex(r"\frac{@ + @ \pm \sqrt{(@ - @)^2 + 4 \cdot @^2}}{2}", a, d, a, d, b)


def first_row(matrix: Rows, value: Exact) -> Tex:
    return tex(r"(@ - @)\,p + @\,q = 0", matrix[0][0], value, matrix[0][1])


def usual_parts(given: Cloud) -> list[str]:
    """The components that are kept, and the projection of the first point."""
    kept = [f"eigenvector.{k}" for k in range(1, given.components + 1)]
    first = next(iter(given.points))
    return ["mean", "std", "covariance", "eigenvalues", *kept, "explained_ratio", f"projection.{first}"]


pca = Template(
    "pca",
    "Principal component analysis",
    Cloud,
    "Carry out a principal component analysis of these points. << point_table >>",
    parts=["mean", "std", "covariance", "eigenvalues", "eigenvector.*", "explained_ratio", "projection.*"],
    parts_for=usual_parts,
    helpers=[accumulate, average, characteristic_roots, first_row, products, to_unit_length],
)
pca.stories(
    {"tests": "A teacher wants to sum up the scores $x_1$ and $x_2$ of two tests in one number. Each point is a pupil."}
)
standardised, in_plane, keeps_one = pca.has("standardize"), pca.has("features", 2), pca.has("components", 1)

pca.passage(
    "standardised",
    "Standardise each feature first, and use the standardised data for the covariance matrix and the projections.",
    when=standardised,
    about=["covariance"],
)
pca.passage(
    "centred",
    "Centre the data, but do not scale it; projections use the centred data.",
    when=~standardised,
    about=["covariance"],
)
pca.passage("divisor", "Variances and covariances divide by $<< tex(divisor) >>$.", about=["std", "covariance"])
pca.passage("order", "Components go from the largest eigenvalue to the smallest.", about=["eigenvalues"])
pca.passage("sign", "An eigenvector has length 1, and its first non-zero entry is positive.", about=["eigenvector"])
pca.closing_passage("plot", "<< principal_axes >>", when=in_plane)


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
    when=standardised,
    formula=r"s_j = \sqrt{\frac{\sum (x_j - \bar x_j)^2}{<< tex(divisor) >>}}",
    entry=r"s_<< i + 1 >> = \sqrt{\frac{<< products(rows, mean, i, i) >>}{<< denominator >>}}",
)
def std(rows: Rows, mean: Point, divisor: Divisor) -> Point:
    return tuple(map(sqrt, moments.variances(rows, mean, divisor)))


@pca.part(
    {standardised: "The covariance matrix $C$ of the standardised data", ~standardised: "The covariance matrix $C$"},
    Matrix(),
    symbol="C_{jk}",
    formula={
        standardised: r"\frac{\sum (x_j - \bar x_j)(x_k - \bar x_k)}{(<< tex(divisor) >>) s_j s_k}",
        ~standardised: r"\frac{\sum (x_j - \bar x_j)(x_k - \bar x_k)}{<< tex(divisor) >>}",
    },
    entry={
        standardised: r"""C_{<< i + 1 >><< j + 1 >>} =
            \frac{<< products(rows, mean, i, j) >>}{<< denominator >> \cdot << std[i] >> \cdot << std[j] >>}""",
        ~standardised: r"C_{<< i + 1 >><< j + 1 >>} = \frac{<< products(rows, mean, i, j) >>}{<< denominator >>}",
    },
    note="""The covariance matrix describes how the points spread about their mean.
    Subtract the mean from each point. << centred_table >>""",
)
def covariance(rows: Rows, mean: Point, std: Point | None, divisor: Divisor) -> Rows:
    return _rescaled(moments.covariance(rows, mean, divisor), std)


def _rescaled(matrix: Rows, std: Point | None) -> Rows:
    halfway = transpose([_scaled(row, std) for row in matrix])
    return tuple(tuple(map(real, _scaled(row, std))) for row in halfway)


def _scaled(point: Point, std: Point | None) -> Point:
    return tuple(map(ratio, point, std)) if std else point


@pca.part(
    "The eigenvalues of the covariance matrix, largest first",
    Vector(low=0),
    hint=r"Solve $\det(C - \lambda I) = 0$.",
    note={
        pca.has("points"): "The eigenvalues are the variances of the data along the principal components.",
        in_plane: r"""They solve $\det(C - \lambda I) = 0$, so
            $$\lambda = \frac{C_{11} + C_{22} \pm \sqrt{(C_{11} - C_{22})^2 + 4 C_{12}^2}}{2}
            = << characteristic_roots(covariance) >>$$""",
        ~in_plane: r"They solve $\det(C - \lambda I) = 0$.",
    },
    symbol=r"\lambda",
    formula=r"(<< terms('\lambda_@', range(1, features + 1), between=', ') >>)",
    tolerance_units=2,
)
def eigenvalues(covariance: Rows) -> Point:
    return eigen.eigenvalues(covariance)


@pca.step(id="unscaled.{k}")
def unscaled(k: int, covariance: Rows, eigenvalues: Point) -> Point:
    require(not eigen.is_repeated(eigenvalues, k - 1), f"eigenvalue {k} is repeated, so its eigenvector is not unique")
    return eigen.eigenvector(covariance, eigenvalues, k - 1)


@pca.form
def first_row_suffices(covariance: Rows) -> bool:
    return len(covariance) == 2 and covariance[0][1] != 0


@pca.form
def points_backwards(unscaled: Point) -> bool:
    return bool(eigen.first_non_zero(unscaled) < 0)


@pca.part(
    "The eigenvector $v_<< k >>$ of component << k >>",
    Vector(),
    id="eigenvector.{k}",
    hint=r"Solve $(C - \lambda_<< k >> I) v = 0$, then scale $v$ to length 1.",
    note={
        pca.has("points"): r"Solve $(C - \lambda_<< k >> I) v = 0$ and scale $v$ to length 1.",
        first_row_suffices: """For $v = (p, q)$ the first row reads
            $$<< first_row(covariance, eigenvalues[k - 1]) >>$$ One solution is $<< unscaled >>$.""",
        points_backwards & in_plane: """The opposite vector is a solution too, and the question asks for the one whose
            first non-zero entry is positive. So change every sign.""",
    },
    symbol="v_<< k >>",
    work={in_plane: "<< to_unit_length(unscaled) >>"},
    tolerance_units=2,
)
def eigenvector(unscaled: Point) -> Point:
    return eigen.direction(unscaled)


@eigenvector.mistake(WRONG_SIGN)
def opposite(unscaled: Point) -> Point:
    return tuple(-entry for entry in eigen.direction(unscaled))


@eigenvector.mistake("not scaling the eigenvector to length 1", when=~pca.has("features", 1))
def not_unit_length(unscaled: Point) -> Point:
    return tuple(entry / eigen.first_non_zero(unscaled) for entry in unscaled)


explained_ratio = pca.formula(
    "explained_ratio = eigenvalues / sum(eigenvalues)",
    "The share of the variance that each component explains",
    Vector(low=0, high=1),
    note="The eigenvalues add up to the total variance. Leaving out a component loses its share.",
    symbol="r",
    formula=r"\frac{\lambda}{\sum_j \lambda_j}",
)


@pca.part(
    "The fewest components that together explain a share of at least << variance_target >> of the variance",
    lambda features: Count(1, features),
    when=pca.has("variance_target"),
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
    {
        keeps_one: "The projection of point << name >> onto the first component",
        ~keeps_one: "The projection of point << name >> onto the first << components >> components",
    },
    Vector(),
    id="projection.{name}",
    hint={
        standardised: "Take the dot product of the standardised point with $v_k$.",
        ~standardised: "Take the dot product of the centred point with $v_k$.",
    },
    note={
        pca.has("points"): "The projection says how far the point lies from the mean, along the component.",
        standardised: "The standardised point is $z = << prepared >>$.",
        ~standardised: "The centred point is $z = << prepared >>$.",
    },
    entry=r"z \cdot v_<< i + 1 >> = << terms('@ \cdot @', prepared, eigenvector[i + 1]) >>",
    tolerance_units=2,
)
def projection(prepared: Point, eigenvector: Each[Point], components: int) -> Point:
    return tuple(dot(prepared, eigenvector[k]) for k in range(1, components + 1))


@pca.meaning(
    "A point lies far out along the first component, on its positive side. What are its two features like?",
    {
        "together": "Both are above their means.",
        "contrast": "$x_1$ is above its mean, and $x_2$ is below its mean.",
        "reversed": "$x_1$ is below its mean, and $x_2$ is above its mean.",
        "single": "One is above its mean, and the other is at its mean.",
    },
    when=in_plane,
    hint="Look at the signs in your first eigenvector.",
    note="""Such a point is the mean plus a positive multiple of $v_1 = << eigenvector[1] >>$. With equal signs, the
    component measures the overall level of the features. With opposite signs, it measures the contrast between
    them.""",
)
def first_component(eigenvector: Each[Point]) -> str:
    p, q = (compare(entry, 0) for entry in eigenvector[1])
    return "single" if not p * q else "together" if p == q else "contrast" if p > 0 else "reversed"


NOT_STANDARDISED = Mistake("not_standardised", "centring the data without standardising it", guarded=False)


@covariance.mistake(NOT_STANDARDISED, when=standardised)
def plain_covariance(rows: Rows, mean: Point, divisor: Divisor) -> Rows:
    return moments.covariance(rows, mean, divisor)


@prepared.mistake(NOT_STANDARDISED, when=standardised)
def only_centred(name: str, points: dict[str, Point], mean: Point) -> Point:
    return difference(points[name], mean)


def from_second_row(k: int, covariance: Rows, eigenvalues: Point) -> Point:
    return eigen.direction((eigenvalues[k - 1] - covariance[1][1], covariance[1][0]))


def at_right_angles(eigenvector: Each[Point]) -> Point:
    p, q = eigenvector[1]
    return eigen.direction((q, -p))


def share_of_trace(covariance: Rows, eigenvalues: Point) -> Point:
    return tuple(ratio(value, total(row[at] for at, row in enumerate(covariance))) for value in eigenvalues)


eigenvector.route(from_second_row, when=first_row_suffices)
eigenvector.route(at_right_angles, when=in_plane & pca.has("k", 2))
explained_ratio.route(share_of_trace)
mean.within("rows")
covariance.possible(lambda covariance: has_no_negative_variance(covariance))
eigenvector.within(-1, 1)


@pca.exhibit
def point_table(points: dict[str, Point], rows: Rows) -> Grid:
    return table(feature_rows(rows), header=("Point", *points), row_headers=True)


@pca.exhibit
def centred_table(points: dict[str, Point], rows: Rows, mean: Point) -> Grid:
    return table(feature_rows(moments.centred(rows, mean)), header=("Centred", *points), row_headers=True)


@pca.exhibit
def principal_axes(prepared: Each[Point], covariance: Rows, eigenvalues: Point, standardize: bool) -> Figure:
    """Each arrow is two standard deviations long. Equal eigenvalues have no axes to draw."""
    arrows, treatment = [], "standardised" if standardize else "centred"
    for position, value in enumerate(eigenvalues):
        if compare(value, 0) > 0 and not eigen.is_repeated(eigenvalues, position):
            unit = eigen.direction(eigen.eigenvector(covariance, eigenvalues, position))
            arrows.append(drawing.Arrow((0, 0), [2 * real(sqrt(value)) * at for at in unit], ("v", str(position + 1))))
    return drawing.plot(
        *arrows,
        drawing.Dots(list(prepared.values()), labels=list(prepared)),
        description=f"The {treatment} points with arrows along their principal axes.",
        x_label=(f"{treatment} x", "1"),
        y_label=(f"{treatment} x", "2"),
        equal=True,
    )


@pca.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=8)] = 5,
    divisor: Divisor = "n-1",
    standardize: bool = False,
    components: Literal[1, 2] = 1,
    story: Story = "tests",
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
                points=named,
                divisor=divisor,
                standardize=standardize,
                components=components,
                variance_target=share,
                story=story,
            )
