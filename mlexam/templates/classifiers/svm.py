"""Find the maximum-margin hyperplane between two classes."""

import math
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mlexam.authoring import (
    Choice,
    Equations,
    Exact,
    Figure,
    Formula,
    Given,
    Grid,
    Mistake,
    Number,
    Nums,
    Point,
    PointSet,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    algebra,
    approximate,
    compare,
    drawing,
    equations,
    exact,
    real,
    require,
    table,
    terms,
    tex,
)
from mlexam.authoring.linear_forms import hyperplane, linear_form, numbered
from mlexam.authoring.meanings import TRENDS
from mlexam.solvers import svm as solver
from mlexam.solvers.geometry import centre, difference, dot, norm
from mlexam.solvers.svm import Machine

MAX_POINTS = 300
# The exact solver works in the span of the points, so the smaller of their number and their dimension sets its time.
MAX_SPAN = 20
# How far from 2 the difference in w·x between the margins may be, when w is rounded.
ROUNDED_MARGIN = 0.2

MAX_WRITTEN_OUT = 6

Spot = tuple[int, int]
SIDE = range(11)
GRID = [(x, y) for x in SIDE for y in SIDE]
# For each direction n, the differences in n·x between the margins that make w = 2n/gap a short decimal.
GAPS = {(1, 1): (4, 5, 8), (1, 2): (5, 8, 10), (1, 3): (5, 8, 10), (2, 3): (8, 10, 16)}
# How far beyond its margin any other point lies: enough to see on a sketch, and not so far as to be idle.
CLEARANCE, REACH = 0.7, 3.5

Position = Annotated[Nums, BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value,))]

Story = Literal["plain", "cells"]


class Classes(Given):
    """In one dimension, a point may be a plain number."""

    positive: tuple[Position, ...]
    negative: tuple[Position, ...]
    query: Position | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(self.positive and self.negative, "each class needs at least one point")
        sizes = {len(point) for point in (*self.points, *([] if self.query is None else [self.query]))}
        require(len(sizes) == 1 and 0 not in sizes, "every point, and the query, must have the same dimension")
        require(len(self.points) <= MAX_POINTS, f"there are more than {MAX_POINTS} points")
        require(
            min(len(self.points) - 1, self.dimension) <= MAX_SPAN,
            f"more than {MAX_SPAN + 1} points may have at most {MAX_SPAN} dimensions",
        )
        _ = self.machine  # Training refuses classes that cannot be separated.

    @property
    def points(self) -> Rows:
        return self.positive + self.negative

    @property
    def labels(self) -> tuple[int, ...]:
        return (1,) * len(self.positive) + (-1,) * len(self.negative)

    @property
    def dimension(self) -> int:
        return len(self.positive[0])

    @cached_property
    def machine(self) -> solver.Machine:
        return solver.train(self.positive, self.negative)

    @cached_property
    def closest_pair(self) -> tuple[Point, Point]:
        return solver.closest_pair(self.positive, self.negative)

    # The w and b of four hyperplanes that students give in error.

    @cached_property
    def between_closest(self) -> tuple[Point, Exact]:
        return solver.bisector(*self.closest_pair)

    @property
    def intruders(self) -> list[Point]:
        """The points that are inside the margins of `between_closest`, or beyond them on the wrong side."""
        w, b = self.between_closest
        return [point for point, y in zip(self.points, self.labels, strict=True) if y * (dot(w, point) + b) < 1]

    @cached_property
    def between_means(self) -> tuple[Point, Exact]:
        return solver.bisector(centre(self.positive), centre(self.negative))

    @cached_property
    def in_whole_numbers(self) -> tuple[Point, Exact]:
        whole = tuple(map(exact, solver.smallest_whole_multiple(self.machine.w)))
        return whole, self.machine.b * dot(whole, whole) / dot(whole, self.machine.w)

    @cached_property
    def at_unit_length(self) -> tuple[Point, Exact]:
        length = real(norm(self.machine.w))
        return tuple(entry / length for entry in self.machine.w), self.machine.b / length

    def by_class(self, chosen: Container[Point]) -> tuple[Rows, Rows]:
        """The distinct positive and negative points that are among `chosen`."""
        positive, negative = (
            tuple(point for point in dict.fromkeys(points) if point in chosen)
            for points in (self.positive, self.negative)
        )
        return positive, negative

    def normal_from(self, chosen: Rows) -> Point | None:
        """The w that has `chosen` on its margins, if they are data points that determine one."""
        positive, negative = self.by_class(chosen)
        return solver.normal_through(positive, negative) if len(positive + negative) == len(chosen) else None


svm = Template(
    "svm",
    "Support vector machine",
    Classes,
    """
    Find the hard-margin linear support vector machine for these points.

    Class $1$: << listed(positive) >>

    Class $-1$: << listed(negative) >>
    """,
    parts=["support_vectors", "w", "b", "margin_width", "decision_value", "prediction"],
    closing=r"""The boundary is $<< hyperplane(w, b) >>$. As a check, $y\,(w \cdot x + b)$ is 1 at the support vectors
    and more at any other point.""",
    helpers=[hyperplane],
)
svm.stories({"cells": "A laboratory measures cells, to tell healthy ones (class $1$) from diseased ones (class $-1$)."})
on_a_line, in_the_plane, has_query = svm.has("dimension", 1), svm.has("dimension", 2), svm.has("query")

svm.passage("plot", "\n\n<< data_plot >>", when=in_the_plane)
svm.passage(
    "scale",
    "\n\n"
    r"The boundary is $w \cdot x + b = 0$, scaled so that $w \cdot x + b$ is $+1$ and $-1$ on the two margins.",
    about=["w"],
)
svm.passage("support_vectors", "Every point on a margin counts as a support vector.", about=["support_vectors"])
svm.passage(
    "multipliers",
    r"With labels $y_i = \pm 1$, the Lagrange multipliers give $w = \sum_i \alpha_i y_i x_i$.",
    about=["alphas"],
)
svm.passage(
    "prediction",
    r"The prediction is $1$ when $w \cdot x + b > 0$, and otherwise $-1$.",
    when=has_query,
    about=["prediction"],
)
svm.closing_passage("table_and_plot", "<< beside(check_table, margin_plot) >>", when=in_the_plane)
svm.closing_passage("table", "<< check_table >>", when=~in_the_plane)
svm.closing_passage("line", "<< margin_line >>", when=on_a_line)


@svm.form
def closest_pair_misleads(between_closest: tuple[Point, Exact], machine: Machine) -> bool:
    return between_closest[0] != machine.w


@svm.part(
    "The support vectors",
    PointSet(),
    note={
        svm.has("points"): """Find the widest empty band between the classes. Its edges are the margins, and the points
            that they touch are the support vectors. No band is wider than the gap between the closest points of
            opposite classes, $<< closest_pair[0] >>$ and $<< closest_pair[1] >>$. So first try the band at right angles
            to the line between them.""",
        ~closest_pair_misleads: "No point lies inside it, so it is the widest.",
        closest_pair_misleads: """That band is not empty: it holds << listed(intruders) >>. The widest band must
            therefore rest on more than two points. Stretch a string round each class, and find where the two outlines
            come closest. The band is at right angles to that shortest link.""",
    },
    hint="Sketch the convex hull of each class, and find where the two hulls come closest.",
    points=2,
)
def support_vectors(machine: Machine) -> Iterable[Point]:
    return machine.support_vectors


@svm.form
def by_bisector(support_vectors: Rows) -> bool:
    return len(support_vectors) == 2


@svm.form
def in_space(dimension: int) -> bool:
    return dimension > 2


@svm.part(
    "The weight vector $w$",
    Vector(),
    note={
        by_bisector: """With two support vectors, the boundary is their perpendicular bisector, and $w$ points from
            $x_-$ to $x_+$. $$<< bisector_work >> = << w >>$$""",
        ~by_bisector: r"""Each support vector lies on its margin, where $w \cdot x + b = y$. << margin_equations >>
            Subtracting each of the others from the first removes $b$. << without_b >>""",
        ~by_bisector & ~in_space: "The solution is $w = << w >>$.",
        ~by_bisector & in_space: "The shortest solution is $w = << w >>$.",
    },
    hint=r"Write $w \cdot x + b = \pm 1$ at each support vector. With only two, $w$ lies along the line between them.",
    points=2,
)
def w(given: Classes, support_vectors: Rows) -> Point:
    # Points that determine no hyperplane leave nothing to follow through.
    return given.normal_from(support_vectors) or given.machine.w


@w.possible
def separates(w: Point, positive: Rows, negative: Rows) -> bool:
    """Whether `w` puts a point of each class on its margin, with the boundary between the classes."""
    above, below = ([approximate(dot(w, point)) for point in points] for points in (positive, negative))
    boundaries = ((high + low) / 2 for high in above for low in below if abs(high - low - 2) < ROUNDED_MARGIN)
    floor, ceiling = max(below), min(above)
    return any(floor < boundary < ceiling for boundary in boundaries)


support_vectors.within("points")


@svm.step()
def anchor(given: Classes, support_vectors: Rows) -> Point:
    """A point on the positive margin."""
    return (given.by_class(support_vectors)[0] or given.by_class(given.machine.support_vectors)[0])[0]


b = svm.formula(
    "b = 1 - sum(w * anchor)",
    # After a slip in w each support vector gives another b, so follow-through needs to know which was used.
    "The bias $b$, from the first support vector listed in class $1$",
    note=r"At the support vector $x_+ = << anchor >>$, $w \cdot x_+ + b = 1$.",
    symbol="b",
    formula=r"1 - w \cdot x_+",
    points=2,
)
b.wrong_formula(Mistake("opposite_bias", "giving b the opposite sign"), "sum(w * anchor) - 1")


def _add_wrong_hyperplane(mistake: Mistake, wrong: Callable[[Classes], tuple[Point, Exact]]) -> None:
    @svm.form
    def differs(given: Classes) -> bool:
        return wrong(given) != (given.machine.w, given.machine.b)

    w.mistake(mistake, when=differs)(lambda given: wrong(given)[0])
    b.mistake(mistake, when=differs)(lambda given: wrong(given)[1])


WHOLE_NUMBERS = Mistake("whole_numbers", "leaving w in whole numbers, so that the margins are not at +1 and −1")
UNIT_LENGTH = Mistake("unit_length", "scaling w to length 1, so that the margins are not at +1 and −1")
CLOSEST_PAIR = Mistake("closest_pair", "taking the perpendicular bisector of the closest opposite pair as the boundary")
CLASS_MEANS = Mistake("class_means", "taking the perpendicular bisector of the class means as the boundary")
_add_wrong_hyperplane(WHOLE_NUMBERS, lambda given: given.in_whole_numbers)
_add_wrong_hyperplane(UNIT_LENGTH, lambda given: given.at_unit_length)
_add_wrong_hyperplane(CLOSEST_PAIR, lambda given: given.between_closest)
_add_wrong_hyperplane(CLASS_MEANS, lambda given: given.between_means)


@support_vectors.mistake(CLOSEST_PAIR, when=closest_pair_misleads)
def only_the_closest(closest_pair: Rows) -> Rows:
    return closest_pair


def _boundary(w: Point, b: Exact) -> str:
    return algebra(f"sum(w * [{', '.join(f'x{at + 1}' for at in range(len(w)))}]) + b", w=w, b=b)


@svm.part(
    "The equation of the boundary. Any multiple of it is right too",
    lambda dimension: Formula({f"x{at + 1}": (-10, 10) for at in range(dimension)}, equation=True),
    formula=r"w \cdot x + b = 0",
    when=lambda dimension: dimension <= MAX_WRITTEN_OUT,
    also="equation",
)
def equation(w: Point, b: Exact) -> str:
    return _boundary(w, b)


@equation.mistake("writing the equation of a margin, not of the boundary")
def margin_equation(w: Point, b: Exact) -> str:
    return _boundary(w, b - 1)


margin_width = svm.formula(
    "margin_width = 2 / sqrt(sum(w^2))",
    "The margin width: the distance from one margin to the other",
    Number(low=0),
    note=r"""From one margin to the other, $w \cdot x + b$ changes by 2. It changes by $\lVert w \rVert$ with each unit
    of distance, so a shorter $w$ means a wider band.""",
    symbol=r"\text{width}",
    formula=r"\frac{2}{\lVert w \rVert}",
    points=2,
)
margin_width.wrong_formula(Mistake("half_width", "taking 1/|w|, which is half the width"), "1 / sqrt(sum(w^2))")
margin_width.wrong_formula(Mistake("squared_norm", "dividing by the squared length of w"), "2 / sum(w^2)")


@svm.form
def unique_alphas(machine: Machine) -> bool:
    return machine.alphas is not None


@svm.step(
    "The multipliers",
    when=unique_alphas,
    note=r"""Number the points in the order given, class $1$ first. A point off the margins has $\alpha_i = 0$. For the
    others, solve $\sum_i \alpha_i y_i x_i = w$ and $\sum_i \alpha_i y_i = 0$ with every $\alpha_i \ge 0$.
    << alpha_equations >>""",
)
def alphas(given: Classes, w: Point, support_vectors: Rows) -> Point | None:
    chosen = [index for index, point in enumerate(given.points) if point in support_vectors]
    solved = solver.multipliers(w, [(given.points[index], given.labels[index]) for index in chosen])
    if solved is None:
        return given.machine.alphas
    by_index = dict(zip(chosen, solved, strict=True))
    return tuple(by_index.get(index, 0) for index in range(len(given.points)))


ALPHA_PROMPT = r"The multipliers $\alpha_i$ of class ${}$, in the order given"
ALPHA_HINT = (
    r"Only support vectors have $\alpha_i > 0$. Use $\sum_i \alpha_i y_i x_i = w$ and $\sum_i \alpha_i y_i = 0$."
)


@svm.part(ALPHA_PROMPT.format("1"), Vector(low=0), when=unique_alphas, hint=ALPHA_HINT)
def alphas_positive(alphas: Point, positive: Rows) -> Point:
    return alphas[: len(positive)]


@svm.part(ALPHA_PROMPT.format("-1"), Vector(low=0), when=unique_alphas, hint=ALPHA_HINT)
def alphas_negative(alphas: Point, positive: Rows) -> Point:
    return alphas[len(positive) :]


decision_value = svm.formula(
    "decision_value = sum(w * query) + b",
    r"The value of $w \cdot x + b$ at $x = << query >>$",
    when=has_query,
    formula=r"w \cdot x + b",
)
decision_value.wrong_formula(Mistake("no_bias", "leaving out b when classifying"), "sum(w * query)")


@svm.form
def is_positive(decision_value: Exact) -> bool:
    return compare(decision_value, 0) > 0


@svm.part(
    "The predicted class of $x = << query >>$",
    Choice((1, -1)),
    when=has_query,
    note={
        is_positive: r"Here $w \cdot x + b = << decision_value >>$, which is positive.",
        ~is_positive: r"Here $w \cdot x + b = << decision_value >>$, which is not positive.",
    },
    hint=r"Look at the sign of $w \cdot x + b$.",
)
def prediction(decision_value: Exact) -> int:
    return 1 if compare(decision_value, 0) > 0 else -1


@svm.meaning(
    """The point $<< query >>$ is added to the data, with the class that is predicted for it, and the machine is trained
    again. What happens to the margin width?""",
    TRENDS,
    when=has_query,
    hint=r"Does the point lie between the margins, where $w \cdot x + b$ is between $-1$ and $1$?",
    note=r"""Here $w \cdot x + b = << decision_value >>$. Between $-1$ and $1$, the point is inside the band, which must
    become narrower to stay empty. Otherwise the band is still empty, and so still the widest.""",
)
def with_the_query(decision_value: Exact) -> str:
    return "falls" if compare(abs(decision_value), 1) < 0 else "stays"


@svm.exhibit
def bisector_work(given: Classes, support_vectors: Rows) -> Tex:
    (positive,), (negative,) = given.by_class(support_vectors)
    formula = r"w = \frac{2\,(x_+ - x_-)}{\lVert x_+ - x_- \rVert^2} = \frac{2\,[@ - @]}{@}"
    return tex(formula, positive, negative, terms("@^2", difference(positive, negative)))


@svm.exhibit
def margin_equations(given: Classes, support_vectors: Rows) -> Equations:
    """w·x + b = y at each support vector."""
    unknowns = [*numbered("w", given.dimension), tex("b")]
    return equations(
        tex("@ = @", linear_form((*point, 1), unknowns), label)
        for label, points in zip((1, -1), given.by_class(support_vectors), strict=True)
        for point in points
    )


@svm.exhibit
def without_b(given: Classes, support_vectors: Rows) -> Equations:
    """The first margin equation minus each of the others."""
    (first, *positive), negative = given.by_class(support_vectors)
    return equations(
        tex("@ = @", linear_form(difference(first, point), numbered("w", given.dimension)), target)
        for target, points in ((0, positive), (2, negative))
        for point in points
    )


@svm.exhibit
def alpha_equations(given: Classes, w: Point, support_vectors: Rows) -> Equations:
    """Each coordinate of sum(alpha y x) = w, and then sum(alpha y) = 0."""
    columns = [
        [label * x if point in support_vectors else 0 for x in (*point, 1)]
        for point, label in zip(given.points, given.labels, strict=True)
    ]
    unknowns = numbered(r"\alpha", len(columns))
    rows = zip(zip(*columns, strict=True), (*w, 0), strict=True)
    return equations(tex("@ = @", linear_form(row, unknowns), target) for row, target in rows if any(row))


@svm.exhibit
def check_table(points: Rows, labels: tuple[int, ...], w: Point, b: Exact) -> Grid:
    return table(
        ((point, label, label * (dot(w, point) + b)) for point, label in zip(points, labels, strict=True)),
        header=(tex("x"), tex("y"), tex(r"y\,(w \cdot x + b)")),
    )


@svm.exhibit
def data_plot(given: Classes) -> Figure:
    return _plane(*_class_dots(given), description=THE_POINTS, height=72, width=85)


THE_POINTS = "The points of the two classes."
DRAW = "Draw the boundary and its two margins, and ring the support vectors."
DRAWING_RUBRIC = [
    "The boundary is where w·x + b = 0.",
    "The two margins are where w·x + b = ±1, at the same distance on each side of the boundary.",
    "The support vectors, and no other points, are ringed.",
]
DRAWING_HINT = "The margins go through the support vectors, and the boundary lies halfway between them."


def _large_plane(given: Classes, *layers: drawing.Layer, description: str = THE_POINTS) -> Figure:
    """There is room for the query. It is not marked, since it need not be asked."""
    xs, ys = zip(*given.points, *([given.query] if given.query else []), strict=True)
    ranges = {"x_range": drawing.round_range(xs), "y_range": drawing.round_range(ys)}
    return _plane(*_class_dots(given), *layers, description=description, height=80, width=100, **ranges)


@svm.drawing(DRAW, DRAWING_RUBRIC, on=lambda given: _large_plane(given), when=in_the_plane, hint=DRAWING_HINT)
def margin_plot(given: Classes, w: Point, b: Exact, support_vectors: Rows) -> Figure:
    return _large_plane(
        given,
        drawing.Rings(support_vectors, "support vector"),
        drawing.Straight(w, b, series=2, name="boundary", ahead="1"),
        drawing.Straight(w, b - 1, dashed=True, series=2, name="margin"),
        drawing.Straight(w, b + 1, dashed=True, series=2),
        description=_spoken(w, b, support_vectors),
    )


@svm.drawing(
    DRAW,
    DRAWING_RUBRIC,
    on=lambda given: drawing.number_line(*_class_dots(given), description=THE_POINTS),
    height=30,
    when=on_a_line,
    hint=DRAWING_HINT,
)
def margin_line(given: Classes, w: Point, b: Exact, support_vectors: Rows) -> Figure:
    boundary = drawing.Dots([-b / w[0]], 2, name="boundary", emphasis=True)
    margins = drawing.Dots([(side - b) / w[0] for side in (1, -1)], 3, name="margin", emphasis=True)
    return drawing.number_line(*_class_dots(given), boundary, margins, description=_spoken(w, b, support_vectors))


def _spoken(w: Point, b: Exact, support_vectors: Rows) -> str:
    ringed = ", ".join(map(drawing.in_words, support_vectors))
    return f"The boundary and margins for w = {drawing.in_words(w)} and b = {drawing.in_words(b)}, on {ringed}."


def _class_dots(given: Classes) -> list[drawing.Dots]:
    return [drawing.Dots(given.positive, 0, name="class +1"), drawing.Dots(given.negative, 1, name="class −1")]


def _plane(*layers: drawing.Layer, **settings: Any) -> Figure:
    return drawing.plot(*layers, x_label=("x", "1"), y_label=("x", "2"), equal=True, **settings)


@svm.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=14)] = 8,
    support_vectors: Literal[2, 3] | None = None,
    story: Story = "cells",
) -> Classes:
    """Unless `support_vectors` is set, some students get two and others three, so the number cannot be passed on."""
    normal, gap, lower, upper = _margins(rng, support_vectors or rng.integer(2, 3))
    floor, length = _height(normal, lower[0]), math.hypot(*normal)
    # Each spot's distance from the boundary, which is positive on the side of `upper`.
    sides = {spot: (_height(normal, spot) - floor - gap / 2) / length for spot in GRID}
    half_width = gap / 2 / length
    if abs(floor + gap / 2) < gap / 10:
        raise Unfair("the bias is clearly not 0")
    flip = rng.choice([1, -1])
    classes: list[tuple[Spot, ...]] = []
    for side, on_margin in ((1, upper), (-1, lower))[::flip]:
        spots = [spot for spot in GRID if CLEARANCE <= side * sides[spot] - half_width <= REACH]
        count = (size + (not classes)) // 2
        if len(spots) < count + 3:
            raise Unfair("both classes have room on the grid")
        classes.append(rng.shuffled([*on_margin, *rng.sample(spots, count - len(on_margin))]))
    taken = {*classes[0], *classes[1]}
    # Half of the queries lie inside the band.
    nearest, furthest = rng.choice([(0.4, half_width - 0.1), (half_width + 0.1, half_width + 1.5)])
    queries = [spot for spot in GRID if nearest < abs(sides[spot]) < furthest and spot not in taken]
    if not queries:
        raise Unfair("the query is clearly off the boundary and the margins")
    return Classes(positive=classes[0], negative=classes[1], query=rng.choice(queries), story=story)


def _margins(rng: Rng, support_vectors: int) -> tuple[Spot, int, list[Spot], list[Spot]]:
    """A sloping direction, the gap along it, and whole points on the lower and the upper margin."""
    while True:
        shape = rng.choice(list(GAPS))
        a, b = (entry * rng.choice([1, -1]) for entry in rng.shuffled(shape))
        gap, square = rng.choice(GAPS[shape]), a * a + b * b
        x, y = rng.integers(2, 8, 2)
        if support_vectors == 2:
            lower = [(x, y)]
            apexes = [] if gap % square else [(x + a * gap // square, y + b * gap // square)]
        else:
            stride = rng.integer(1, 4)
            lower = [(x, y), (x - stride * b, y + stride * a)]
            # The third point lies opposite the inside of that pair, so that all three alphas are positive.
            level = [(u, y + (gap - a * (u - x)) // b) for u in SIDE if (gap - a * (u - x)) % b == 0]
            apexes = [(u, v) for u, v in level if 0 < a * (v - y) - b * (u - x) < stride * square]
        if apexes and all(entry in SIDE for spot in lower + apexes for entry in spot):
            return (a, b), gap, lower, [rng.choice(apexes)]


def _height(normal: Spot, spot: Spot) -> int:
    return normal[0] * spot[0] + normal[1] * spot[1]
