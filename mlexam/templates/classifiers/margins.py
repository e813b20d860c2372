"""Measure the functional and geometric margins of labelled points from a given hyperplane."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Members,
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
    real,
    require,
    table,
    tex,
)
from mlexam.authoring.named_points import NamedPoints, check_points, lettered
from mlexam.solvers import geometry
from mlexam.solvers import margins as solver
from mlexam.templates.classifiers._hyperplanes import class_dots, hyperplane, plane

MAX_POINTS = 100
SQUARED_NORM = "dividing by the squared length of w"

Label = Literal[1, -1]


class Separator(Given):
    w: Nums
    b: Num
    points: NamedPoints
    labels: dict[Name, Label]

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
    Margins are signed: they are negative on the wrong side of the boundary. The margin of the whole set is the smallest
    margin of any point.
    """,
    parts=["norm", "functional.*", "geometric_margin", "misclassified"],
    closing="The boundary is $<< hyperplane(w, b) >>$. <% if len(w) == 2 %><< distances >><% endif %>",
    helpers=[hyperplane],
)


@margins.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=3, le=8)] = 4, dimensions: Literal[2, 3] = 2) -> Separator:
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
    return Separator(w=tuple(w), b=b, points=lettered(points), labels=lettered(labels))


@margins.index
def name(points: dict[str, Point]) -> list[str]:
    return list(points)


@margins.part(
    r"The length $\lVert w \rVert$",
    Number(low=0),
    formula=r"\lVert w \rVert = \sqrt{w \cdot w}",
    work=r"\sqrt{<< terms('@^2', w) >>}",
)
def norm(w: Point) -> Exact:
    return geometry.norm(w)


@norm.mistake("including b in the length of w", when=lambda b: b != 0)
def with_bias(w: Point, b: Exact) -> Exact:
    return geometry.norm((*w, b))


@margins.part(
    "The functional margin of << name >>",
    Number(),
    id="functional.{name}",
    formula=r"\hat\gamma_{<< name >>} = y\,(w \cdot x + b)",
    work=r"<< labels[name] >> \cdot \left(<< terms('@ \cdot @', w, points[name]) >> + << b >>\right)",
)
def functional(given: Separator, name: str) -> Exact:
    return solver.functional_margin(given.w, given.b, given.points[name], given.labels[name])


@functional.mistake(
    "taking the absolute value instead of multiplying by the label", when=lambda functional: compare(functional, 0) < 0
)
def unsigned(w: Point, b: Exact, points: dict[str, Point], name: str) -> Exact:
    return abs(geometry.dot(w, points[name]) + b)


@functional.mistake("not multiplying by the label", when=lambda labels, name: labels[name] == -1)
def unlabelled(w: Point, b: Exact, points: dict[str, Point], name: str) -> Exact:
    return geometry.dot(w, points[name]) + b


@margins.part(
    "The geometric margin of << name >>",
    Number(),
    id="geometric.{name}",
    formula=r"\gamma_{<< name >>} = \frac{\hat\gamma_{<< name >>}}{\lVert w \rVert}",
    work=r"\frac{<< functional >>}{<< norm >>}",
)
def geometric(functional: Exact, norm: Exact) -> Exact:
    return ratio(functional, real(norm))


geometric.mistake(SQUARED_NORM)(lambda functional, norm: ratio(functional, norm**2))


@margins.part(
    "The functional margin of the whole set",
    Number(),
    formula=r"\hat\gamma = \min_i \hat\gamma_i",
    work=r"\min\left(<< listed(functional.values()) >>\right)",
)
def functional_margin(functional: Each[Exact]) -> Exact:
    return functional[lowest(functional)]


@margins.part(
    "The geometric margin of the whole set",
    Number(),
    formula=r"\gamma = \frac{\hat\gamma}{\lVert w \rVert}",
    work=r"\frac{<< functional_margin >>}{<< norm >>}",
    hint=r"Divide the smallest functional margin by $\lVert w \rVert$.",
)
def geometric_margin(functional_margin: Exact, norm: Exact) -> Exact:
    return ratio(functional_margin, real(norm))


geometric_margin.mistake(SQUARED_NORM)(lambda functional_margin, norm: ratio(functional_margin, norm**2))


@margins.part(
    "The points with the smallest margin",
    lambda points: Members(tuple(points)),
    note="The smallest functional margin is << functional_margin >>, and the geometric margins are in the same order.",
    hint="Compare the signed margins: a negative one is smaller than any positive one.",
)
def minimum_points(functional: Each[Exact]) -> list[str]:
    return solver.all_lowest(functional)


@margins.part(
    "The misclassified points",
    lambda points: Members(tuple(points)),
    note="A point is misclassified when its margin is negative, or when its margin is 0 and its label is $+1$.",
    hint=r"Compare the sign of $w \cdot x + b$ with each point's label.",
)
def misclassified(functional: Each[Exact], labels: dict[str, int]) -> list[str]:
    return [name for name, margin in functional.items() if solver.is_misclassified(margin, labels[name])]


@margins.exhibit
def labelled_points(points: dict[str, Point], labels: dict[str, int]) -> Grid:
    rows = ((name, point, tex("+1" if labels[name] == 1 else "-1")) for name, point in points.items())
    return table(rows, header=("Point", tex("x"), tex("y")), row_headers=True)


@margins.exhibit
def distances(w: Point, b: Exact, points: dict[str, Point], labels: dict[str, int]) -> Figure:
    def foot(point: Point) -> Point:
        overshoot = (geometry.dot(w, point) + b) / geometry.dot(w, w)
        return geometry.difference(point, [overshoot * weight for weight in w])

    return plane(
        drawing.Segments([(point, foot(point)) for point in points.values()], dashed=True),
        *class_dots(list(points.values()), [labels[name] for name in points], list(points)),
        drawing.Straight(w, b, series=2, name="boundary"),
        description="The points and the boundary. A dashed line from each point is as long as its geometric margin.",
    )
