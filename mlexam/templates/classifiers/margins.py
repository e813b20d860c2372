"""Measure the functional and geometric margins of labelled points from a given hyperplane."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Name,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Unfair,
    compare,
    drawing,
    lowest,
    ratio,
    require,
    table,
    tex,
)
from mlexam.authoring.linear_forms import hyperplane
from mlexam.authoring.meanings import TRENDS
from mlexam.authoring.named_points import (
    NamedPoints,
    at_least_one_point,
    check_points,
    group_dots,
    lettered,
    some_points,
)
from mlexam.authoring.weights import NO_BIAS
from mlexam.solvers import geometry

MAX_POINTS = 100
LEGENDS = {1: "class +1", -1: "class −1"}
SUBTRACTED = Mistake("bias_subtracted", "subtracting b instead of adding it", guarded=False)

Label = Literal[1, -1]

Story = Literal["plain", "parts"]


class Separator(Given):
    w: Nums
    b: Annotated[Num, Convention(0, NO_BIAS), Convention(lambda b: -b, SUBTRACTED)]
    points: NamedPoints
    labels: dict[Name, Label]
    story: Story = "plain"

    def check(self) -> None:
        require(any(self.w), "w is 0, so there is no hyperplane")
        check_points(self.points, MAX_POINTS)
        for name, point in self.points.items():
            require(len(point) == len(self.w), f"point {name} has {len(point)} coordinates, and w has {len(self.w)}")
        require(self.labels.keys() == self.points.keys(), "'labels' must give one label for each point")


margins = Template(
    "margins",
    "Functional and geometric margins",
    Separator,
    r"""
    A linear classifier has $w = << w >>$ and $b = << b >>$. It predicts $+1$ when $w \cdot x + b > 0$, and otherwise
    $-1$. The table gives some points and their true labels. << labelled_points >>
    """,
    parts=["norm", "functional.*", "geometric_margin", "misclassified"],
    closing="The boundary is $<< hyperplane(w, b) >>$.",
    helpers=[hyperplane],
    symbols={"name": "i"},
)
margins.stories({"parts": "A factory sorts parts by their measurements $x$ into good ($+1$) and faulty ($-1$)."})


@margins.form
def in_the_plane(w: Point) -> bool:
    return len(w) == 2


margins.passage(
    "signed", "Margins are signed: they are negative on the wrong side of the boundary.", about=["functional"]
)
margins.passage(
    "whole_set", "The margin of the whole set is the smallest margin of any point.", about=["functional_margin"]
)
margins.closing_passage("plot", "<< distances >>", when=in_the_plane)


@margins.index
def name(points: dict[str, Point]) -> list[str]:
    return list(points)


@margins.form
def first_point(points: dict[str, Point], name: str) -> bool:
    return name == next(iter(points))


norm = margins.formula(
    "norm = sqrt(sum(w^2))",
    r"The length $\lVert w \rVert$",
    Number(low=0),
    symbol=r"\lVert w \rVert",
    note="The bias $b$ only shifts the boundary, so it is no part of the length.",
)
norm.wrong_formula(
    Mistake("with_bias", "including b in the length of w"), "sqrt(sum(w^2) + b^2)", when=~margins.has("b", 0)
)


@margins.part(
    "The functional margin of << name >>",
    Number(),
    id="functional.{name}",
    note={first_point: "Multiplying by the label $y$ makes the margin positive on the point's own side."},
    symbol=r"\hat\gamma_{<< name >>}",
    formula=r"y\,(w \cdot x + b)",
    work=r"<< labels[name] >> \cdot \left(<< terms('@ \cdot @', w, points[name]) >> + << b >>\right)",
)
def functional(given: Separator, name: str) -> Exact:
    return given.labels[name] * (geometry.dot(given.w, given.points[name]) + given.b)


@margins.form
def on_the_wrong_side(functional: Exact) -> bool:
    return compare(functional, 0) < 0


@margins.form
def in_the_negative_class(labels: dict[str, int], name: str) -> bool:
    return labels[name] == -1


@functional.mistake("taking the absolute value instead of multiplying by the label", when=on_the_wrong_side)
def unsigned(w: Point, b: Exact, points: dict[str, Point], name: str) -> Exact:
    return abs(geometry.dot(w, points[name]) + b)


@functional.mistake("not multiplying by the label", when=in_the_negative_class)
def unlabelled(w: Point, b: Exact, points: dict[str, Point], name: str) -> Exact:
    return geometry.dot(w, points[name]) + b


@functional.mistake(
    Mistake("geometric_for_functional", "giving the geometric margin as the functional one", guarded=False)
)
def divided_by_length(given: Separator, name: str, norm: Exact) -> Exact:
    return ratio(functional.rule.function(given, name), norm)


geometric = margins.formula(
    "geometric = functional / norm",
    "The geometric margin of << name >>",
    id="geometric.{name}",
    symbol=r"\gamma_{<< name >>}",
)
margins.formula("functional_margin = min(functional)", "The functional margin of the whole set", symbol=r"\hat\gamma")
geometric_margin = margins.formula(
    "geometric_margin = functional_margin / norm",
    "The geometric margin of the whole set",
    note=r"""Doubling $w$ and $b$ doubles each functional margin, but leaves the boundary where it is. Dividing by
    $\lVert w \rVert$ gives a true distance. It is negative if some point is on the wrong side.""",
    symbol=r"\gamma",
    hint=r"Divide the smallest functional margin by $\lVert w \rVert$.",
)

SQUARED_NORM = Mistake("squared_norm", "dividing by the squared length of w")
geometric.wrong_formula(SQUARED_NORM, "functional / norm^2")
geometric_margin.route("min(geometric)")
geometric_margin.wrong_formula(SQUARED_NORM, "functional_margin / norm^2")


@margins.part(
    "The points with the smallest margin",
    at_least_one_point,
    note="The smallest functional margin is << functional_margin >>, and the geometric margins are in the same order.",
    hint="Compare the signed margins: a negative one is smaller than any positive one.",
    quiet=True,
)
def minimum_points(functional: Each[Exact]) -> list[str]:
    least = functional[lowest(functional)]
    return [name for name, margin in functional.items() if compare(margin, least) == 0]


@margins.part(
    "The misclassified points",
    some_points,
    note="A point is misclassified when its margin is negative, or when its margin is 0 and its label is $+1$.",
    hint=r"Compare the sign of $w \cdot x + b$ with each point's label.",
)
def misclassified(functional: Each[Exact], labels: dict[str, int]) -> list[str]:
    signs = {name: compare(margin, 0) for name, margin in functional.items()}
    return [name for name, sign in signs.items() if sign < 0 or (sign == 0 and labels[name] == 1)]


@margins.meaning(
    "The bias $b$ is increased a little, and $w$ stays. What happens to the margin of the whole set?",
    TRENDS,
    hint="Which point has the smallest margin, and what is its label?",
    note="""A larger $b$ raises the margin of each point with label $+1$, and lowers that of each point with label $-1$.
    Only the smallest margin counts, and it belongs to << listed(minimum_points) >>.""",
)
def larger_bias(minimum_points: tuple[str, ...], labels: dict[str, int]) -> str:
    return "rises" if all(labels[name] == 1 for name in minimum_points) else "falls"


@margins.exhibit
def labelled_points(points: dict[str, Point], labels: dict[str, int]) -> Grid:
    rows = ((name, point, tex("+1" if labels[name] == 1 else "-1")) for name, point in points.items())
    return table(rows, header=("Point", tex("x"), tex("y")), row_headers=True)


@margins.exhibit
def distances(w: Point, b: Exact, points: dict[str, Point], labels: dict[str, int]) -> Figure:
    def foot(point: Point) -> Point:
        overshoot = (geometry.dot(w, point) + b) / geometry.dot(w, w)
        return geometry.difference(point, [overshoot * weight for weight in w])

    classes = {legend: [name for name in points if labels[name] == label] for label, legend in LEGENDS.items()}
    return drawing.plot(
        drawing.Segments([(point, foot(point)) for point in points.values()], dashed=True),
        *group_dots(points, classes),
        drawing.Straight(w, b, series=2, name="boundary", ahead="+1"),
        description="The points and the boundary. A dashed line from each point is as long as its geometric margin.",
        x_label=("x", "1"),
        y_label=("x", "2"),
        equal=True,
        height=70,
    )


@margins.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=3, le=8)] = 4, dimensions: Literal[2, 3] = 2, story: Story = "parts"
) -> Separator:
    """One or two points are on the wrong side."""
    w = [rng.integer(1, 6) * rng.choice([1, -1]) for _ in range(dimensions)]
    points = [rng.integers(0, 8, dimensions) for _ in range(size)]
    heights = [sum(weight * x for weight, x in zip(w, point, strict=True)) for point in points]
    b = rng.integer(-3, 3) - sum(heights) // size
    sizes = {abs(height + b) for height in heights}
    if abs(b) < 2 or len(sizes) < size or not 3 <= min(sizes) <= max(sizes) <= 30:
        raise Unfair("b is clearly not 0, and the margins are all different and neither tiny nor huge")
    wrong = rng.sample(range(size), rng.integer(1, min(2, size // 2)))
    labels: list[Label] = [1 if (height + b > 0) != (number in wrong) else -1 for number, height in enumerate(heights)]
    if len(set(labels)) < 2:
        raise Unfair("both classes occur")
    return Separator(w=tuple(w), b=b, points=lettered(points), labels=lettered(labels), story=story)
