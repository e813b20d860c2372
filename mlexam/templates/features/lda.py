"""Find Fisher's linear discriminant for two classes, and classify with it."""

from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Figure,
    Given,
    Matrix,
    Mistake,
    Name,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Unfair,
    Vector,
    approximate,
    compare,
    drawing,
    highest,
    ratio,
    require,
)
from mlexam.authoring.meanings import trend
from mlexam.authoring.samples import (
    WRONG_SIGN,
    average,
    check_classes,
    class_table,
    cloud,
    column,
    has_no_negative_variance,
    inverted,
    plane_scatter,
    products,
    to_unit_length,
)
from mlexam.solvers import eigen, moments
from mlexam.solvers.geometry import centre, difference, dot
from mlexam.solvers.linear_algebra import add, apply, determinant, inverse, quadratic_form, solve

SINGULAR = "the within-class scatter matrix is singular: add more points"

Classes = dict[str, Rows]
Story = Literal["plain", "suppliers", "flowers", "coins"]
STORIES: dict[Story, tuple[str, tuple[str, str]]] = {
    # The scatter of a class B would read as the between-class scatter.
    "plain": ("The table gives examples of two classes.", ("P", "Q")),
    "suppliers": ("The table gives two measurements of screws from two suppliers.", ("P", "Q")),
    "flowers": ("The table gives two measurements of flowers from two habitats.", ("meadow", "marsh")),
    "coins": ("The table gives two measurements of old coins from two mints.", ("north", "south")),
}


class TwoClasses(Given):
    classes: dict[Name, tuple[Nums, ...]]
    query: Nums | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.classes) == 2, f"Fisher's discriminant needs exactly two classes, not {len(self.classes)}")
        check_classes(self.classes, self.query)

    @property
    def setting(self) -> str:
        return STORIES[self.story][0]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.classes)

    @property
    def features(self) -> int:
        return len(self.classes[self.names[0]][0])


fisher = Template(
    "lda",
    "Linear discriminant analysis",
    TwoClasses,
    "<< setting >> Find Fisher's linear discriminant. << class_table(classes) >>",
    parts=["mean.*", "within_scatter", "direction", "threshold", "query_projection", "prediction"],
    helpers=[average, class_table, column, inverted, products, to_unit_length],
)
has_query = fisher.has("query")

fisher.passage("scatter", "A scatter matrix is a sum over points, not divided by their number.", about=["scatter"])
fisher.passage("sign", "The direction $w$ has length 1, and its first non-zero entry is positive.", about=["direction"])
fisher.passage(
    "projection",
    r"A point $x$ projects to $w \cdot x$, without centring.",
    about=["projected_mean", "query_projection"],
)
fisher.passage("threshold", "The threshold lies midway between the projected class means.", about=["threshold"])
fisher.closing_passage(
    "plot", "The boundary is at right angles to $w$. << boundary_plot >>", when=fisher.has("features", 2)
)


@fisher.index
def c(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


@fisher.part(
    "The mean $m_<< c >>$ of class << c >>",
    Vector(),
    id="mean.{c}",
    hint="Average each feature over the points of the class.",
    entry=r"m_{<< c >>,<< i + 1 >>} = << average(classes[c], i) >>",
)
def mean(c: str, classes: Classes) -> Point:
    return centre(classes[c])


@fisher.part(
    "The scatter matrix of class << c >>",
    Matrix(),
    id="scatter.{c}",
    formula=r"S_<< c >> = \sum (x - m_<< c >>)(x - m_<< c >>)^\top",
    entry="S_{<< i + 1 >><< j + 1 >>} = << products(classes[c], mean, i, j) >>",
)
def scatter(c: str, classes: Classes, mean: Point) -> Rows:
    return moments.scatter(classes[c], mean)


@scatter.mistake("taking the scatter about the overall mean")
def about_overall_mean(c: str, classes: Classes) -> Rows:
    return moments.scatter(classes[c], centre([point for points in classes.values() for point in points]))


@fisher.part(
    "The within-class scatter matrix $S_W$",
    Matrix(),
    note="This is the spread of the points about their own class means, which blurs the gap between the classes.",
    formula="S_W = S_<< names[0] >> + S_<< names[1] >>",
    work="<< scatter[names[0]] >> + << scatter[names[1]] >>",
    points=2,
)
def within_scatter(scatter: Each[Rows]) -> Rows:
    return add(*scatter.values())


@fisher.step(
    "The difference of the means",
    Vector(),
    formula="d = m_<< names[0] >> - m_<< names[1] >>",
    work="<< mean[names[0]] >> - << mean[names[1]] >>",
)
def gap(mean: Each[Point]) -> Point:
    first, second = mean.values()
    require(first != second, "the classes have the same mean, so no direction separates them")
    return difference(first, second)


@fisher.step("The inverse of the within-class scatter matrix", Matrix(), quiet=True)
def inverse_scatter(within_scatter: Rows) -> Rows:
    require(compare(determinant(within_scatter), 0), SINGULAR)
    return inverse(within_scatter)


@fisher.step(
    "The direction before scaling",
    Vector(),
    note="""A good direction keeps the means far apart and each class narrow. Multiplying $d$ by $S_W^{-1}$ turns it
    away from the directions in which the classes spread most.""",
    formula="S_W^{-1} d",
    work="<< inverted(within_scatter) >> << column(gap) >>",
    small=True,
)
def unscaled(within_scatter: Rows, gap: Point) -> Point:
    require(compare(determinant(within_scatter), 0), SINGULAR)
    return solve(within_scatter, gap)


unscaled.wrong_formula(Mistake("scatter_ignored", "using the difference of the means as the direction"), "gap")


@unscaled.mistake("multiplying by the within-class scatter instead of its inverse")
def not_inverted(within_scatter: Rows, gap: Point) -> Point:
    return apply(within_scatter, gap)


@fisher.form
def points_backwards(unscaled: Point) -> bool:
    return bool(eigen.first_non_zero(unscaled) < 0)


@fisher.part(
    "The direction $w$",
    Vector(),
    hint="Multiply the difference of the class means by $S_W^{-1}$, then scale the result to length 1.",
    note={
        ~points_backwards: "Only the direction matters, so scale it to length 1.",
        points_backwards: """Only the line matters, so scale the vector to length 1. Its first non-zero entry is
            negative, so change every sign, as the question asks.""",
    },
    formula="w",
    work="<< to_unit_length(unscaled) >>",
    tolerance_units=2,
    points=2,
)
def direction(unscaled: Point) -> Point:
    return eigen.direction(unscaled)


@direction.mistake(WRONG_SIGN)
def opposite(unscaled: Point) -> Point:
    return tuple(-entry for entry in eigen.direction(unscaled))


@fisher.part(
    r"Fisher's ratio $J = (w \cdot d)^2 / (w^\top S_W w)$, where $d$ is the difference of the class means",
    Number(low=0),
    formula=r"J = \frac{(w \cdot d)^2}{w^\top S_W w}",
    work=r"""\frac{(<< terms('@ \cdot @', direction, gap) >>)^2}
        {<< (direction,) >> << within_scatter >> << column(direction) >>}""",
    tolerance_units=2,
)
def fisher_ratio(direction: Point, gap: Point, within_scatter: Rows) -> Exact:
    return ratio(dot(direction, gap) ** 2, quadratic_form(within_scatter, direction))


fisher.formula(
    "projected_mean = sum(direction * mean)",
    "The projected mean of class << c >>",
    id="projected_mean.{c}",
    formula=r"w \cdot m_<< c >>",
)
fisher.formula(
    "threshold = mean(projected_mean)",
    "The threshold $t$",
    note="Along $w$, each point is a single number. Halfway between the means, both classes are equally near.",
    formula=r"t = \frac{w \cdot m_<< names[0] >> + w \cdot m_<< names[1] >>}{2}",
)
fisher.formula(
    "query_projection = sum(direction * query)",
    "The projection of the new point $x = << query >>$",
    when=has_query,
    formula=r"w \cdot x",
)


@fisher.form
def is_above(query_projection: Exact, threshold: Exact) -> bool:
    return compare(query_projection, threshold) > 0


@fisher.part(
    "The class predicted for $x = << query >>$",
    lambda names: Choice(names),
    when=has_query,
    hint="Choose the class whose projected mean is on the same side of the threshold as the projected point.",
    note={
        is_above: """The projection << rounded(query_projection) >> is above the threshold << rounded(threshold) >>, as
            is the projected mean of class << prediction >>.""",
        ~is_above: """The projection << rounded(query_projection) >> is below the threshold << rounded(threshold) >>, as
            is the projected mean of class << prediction >>.""",
    },
)
def prediction(query_projection: Exact, threshold: Exact, projected_mean: Each[Exact]) -> str:
    lower, upper = sorted(projected_mean, key=lambda c: approximate(projected_mean[c]))
    # Measured from a class mean, so that rounding noise cannot hide a tie at a threshold of 0.
    side = compare(query_projection - projected_mean[lower], threshold - projected_mean[lower])
    require(side, "the query projects exactly onto the threshold, so the classes tie")
    return upper if side > 0 else lower


@fisher.meaning(
    "The measurement $x_2$ of a point grows, and nothing else changes. Which class does the point become more like?",
    {"rises": "Class << names[0] >>.", "falls": "Class << names[1] >>.", "stays": "Neither: $x_2$ plays no part."},
    when=~fisher.has("features", 1),
    hint="Does the projection rise or fall? Which class has the higher projected mean?",
    note="""Each unit of $x_2$ changes the projection by << direction[1] >>. The projected means are
    << projected_mean[names[0]] >> for << names[0] >> and << projected_mean[names[1]] >> for << names[1] >>, so the sign
    of that change decides.""",
)
def second_feature(direction: Point, projected_mean: Each[Exact]) -> str:
    first, second = projected_mean.values()
    return trend(0, direction[1] * (first - second))


unscaled.route(lambda inverse_scatter, gap: apply(inverse_scatter, gap))
mean.within(lambda classes, c: classes[c])
scatter.possible(lambda scatter: has_no_negative_variance(scatter))
within_scatter.possible(lambda within_scatter: has_no_negative_variance(within_scatter))
direction.within(-1, 1)


@fisher.exhibit
def boundary_plot(given: TwoClasses, mean: Each[Point], direction: Point, threshold: Exact) -> Figure:
    middle = centre(list(mean.values()))
    reach = abs(dot(direction, mean[given.names[0]]) - threshold) * 2 / 3
    upper = highest({name: dot(direction, mean[name]) for name in given.names})
    layers: list[drawing.Layer] = [
        drawing.Straight(direction, -threshold, dashed=True, series=2, name="boundary", ahead=upper),
        drawing.Arrow(middle, [at + reach * step for at, step in zip(middle, direction, strict=True)], "w"),
    ]
    for series, (name, points) in enumerate(given.classes.items()):
        layers += [
            drawing.Dots(points, series, name=name),
            drawing.Dots([mean[name]], series, name=("m", name), emphasis=True),
        ]
    if given.query:
        layers.append(drawing.Dots([given.query], 3, name="new point"))
    description = "The two classes with their means, the discriminant direction and the boundary."
    return drawing.plot(*layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True)


@fisher.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=3, le=6)] = 4, story: Story = "suppliers") -> TwoClasses:
    """`size` is the number of points in each class."""
    while True:
        first, second = rng.integers(2, 9, 2), rng.integers(2, 9, 2)
        p, q = first[0] - second[0], first[1] - second[1]
        if p and q and 13 <= p * p + q * q <= 41:
            break
    clouds = cloud(rng, size, 2, first), cloud(rng, size, 2, second)
    a, b, d = map(sum, zip(plane_scatter(clouds[0], first), plane_scatter(clouds[1], second), strict=True))
    u, v = d * p - b * q, a * q - b * p
    if not (b and a * d > b * b and 4 * min(abs(u), abs(v)) >= max(abs(u), abs(v))) or set(clouds[0]) & set(clouds[1]):
        raise Unfair("the features are correlated, both matter, and the classes share no point")
    between = product(*(range(min(pair) - 1, max(pair) + 2) for pair in zip(first, second, strict=True)))
    way_across = {(x, y): (u * (x - second[0]) + v * (y - second[1])) / (u * p + v * q) for x, y in between}
    taken = clouds[0] + clouds[1]
    queries = [at for at, share in way_across.items() if 0.08 <= abs(share - 0.5) <= 0.35 and at not in taken]
    if not queries:
        raise Unfair("the query is a new point between the classes, clearly off the boundary")
    classes = dict(zip(STORIES[story][1], clouds, strict=True))
    return TwoClasses(classes=classes, query=rng.choice(queries), story=story)
