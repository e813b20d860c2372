"""Find Fisher's linear discriminant for two classes, and classify with it."""

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Figure,
    Matrix,
    Number,
    Point,
    Rows,
    Template,
    Vector,
    approximate,
    compare,
    drawing,
    ratio,
    require,
    total,
)
from mlexam.authoring.samples import (
    WRONG_SIGN,
    average,
    class_table,
    column,
    inverted,
    products,
    to_unit_length,
)
from mlexam.solvers import eigen, moments
from mlexam.solvers.geometry import centre, difference, dot
from mlexam.solvers.linear_algebra import add, apply, determinant, quadratic_form, solve
from mlexam.templates.features._lda_data import TwoClasses, draw

Classes = dict[str, Rows]

fisher = Template(
    "lda",
    "Linear discriminant analysis",
    TwoClasses,
    r"""
    << setting >> Find Fisher's linear discriminant. << class_table(classes) >>
    A scatter matrix is a sum over points, not divided by their number. The direction $w$ has length 1, and its first
    non-zero entry is positive. A point $x$ projects to $w \cdot x$, without centring. The threshold lies midway
    between the projected class means.
    """,
    parts=["mean.*", "within_scatter", "direction", "threshold", "query_projection", "prediction"],
    closing="<% if features == 2 %>The boundary is at right angles to $w$. << boundary_plot >><% endif %>",
    helpers=[average, class_table, column, inverted, products, to_unit_length],
)
fisher.draw(draw)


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


@fisher.step(
    "The direction before scaling",
    Vector(),
    formula="S_W^{-1} d",
    work="<< inverted(within_scatter) >> << column(gap) >>",
    small=True,
)
def unscaled(within_scatter: Rows, gap: Point) -> Point:
    require(compare(determinant(within_scatter), 0), "the within-class scatter matrix is singular: add more points")
    return solve(within_scatter, gap)


@unscaled.mistake("using the difference of the means as the direction")
def plain_gap(gap: Point) -> Point:
    return gap


@unscaled.mistake("multiplying by the within-class scatter instead of its inverse")
def not_inverted(within_scatter: Rows, gap: Point) -> Point:
    return apply(within_scatter, gap)


@fisher.part(
    "The direction $w$",
    Vector(),
    hint="Multiply the difference of the class means by $S_W^{-1}$, then scale the result to length 1.",
    formula="w",
    work="<< to_unit_length(unscaled) >>",
    units=2,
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
    units=2,
)
def fisher_ratio(direction: Point, gap: Point, within_scatter: Rows) -> Exact:
    return ratio(dot(direction, gap) ** 2, quadratic_form(within_scatter, direction))


@fisher.part(
    "The projected mean of class << c >>",
    Number(),
    id="projected_mean.{c}",
    formula=r"w \cdot m_<< c >>",
    work=r"<< terms('@ \cdot @', direction, mean) >>",
)
def projected_mean(direction: Point, mean: Point) -> Exact:
    return dot(direction, mean)


@fisher.part(
    "The threshold $t$",
    Number(),
    formula=r"t = \frac{w \cdot m_<< names[0] >> + w \cdot m_<< names[1] >>}{2}",
    work=r"\frac{<< terms('@', projected_mean) >>}{2}",
)
def threshold(projected_mean: Each[Exact]) -> Exact:
    return total(projected_mean.values()) / 2


@fisher.part(
    "The projection of the new point $x = << query >>$",
    Number(),
    when=lambda query: query is not None,
    formula=r"w \cdot x",
    work=r"<< terms('@ \cdot @', direction, query) >>",
)
def query_projection(direction: Point, query: Point) -> Exact:
    return dot(direction, query)


@fisher.part(
    "The class predicted for $x = << query >>$",
    lambda names: Choice(names),
    when=lambda query: query is not None,
    hint="Choose the class whose projected mean is on the same side of the threshold as the projected point.",
    note="""The projection << rounded(query_projection) >> is << "above" if query_projection > threshold else "below" >>
        the threshold << rounded(threshold) >>, as is the projected mean of class << prediction >>.""",
)
def prediction(query_projection: Exact, threshold: Exact, projected_mean: Each[Exact]) -> str:
    lower, upper = sorted(projected_mean, key=lambda c: approximate(projected_mean[c]))
    # Measured from a class mean, so that rounding noise cannot hide a tie at a threshold of 0.
    side = compare(query_projection - projected_mean[lower], threshold - projected_mean[lower])
    require(side, "the query projects exactly onto the threshold, so the classes tie")
    return upper if side > 0 else lower


@fisher.exhibit
def boundary_plot(given: TwoClasses, mean: Each[Point], direction: Point, threshold: Exact) -> Figure:
    middle = centre(list(mean.values()))
    reach = abs(dot(direction, mean[given.names[0]]) - threshold) * 2 / 3
    layers: list[drawing.Layer] = [
        drawing.Straight(direction, -threshold, dashed=True, series=2, name="boundary"),
        drawing.Arrow(middle, [at + reach * step for at, step in zip(middle, direction, strict=True)], "w"),
    ]
    for series, (name, points) in enumerate(given.classes.items()):
        layers += [drawing.Dots(points, series, name=name), drawing.Dots([mean[name]], series, ["mean"], emphasis=True)]
    if given.query:
        layers.append(drawing.Dots([given.query], 3, name="new point"))
    description = "The two classes with their means, the discriminant direction and the boundary."
    return drawing.plot(*layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True)
