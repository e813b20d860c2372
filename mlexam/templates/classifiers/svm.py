"""Find the maximum-margin hyperplane between two classes."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Exact,
    Number,
    Point,
    PointSet,
    Rng,
    Rows,
    Template,
    Vector,
    compare,
    ratio,
    sqrt,
)
from mlexam.solvers import svm as solver
from mlexam.solvers.geometry import dot
from mlexam.solvers.svm import Machine
from mlexam.templates.classifiers import _svm_exhibits as exhibits
from mlexam.templates.classifiers._hyperplanes import hyperplane
from mlexam.templates.classifiers._svm_data import Classes, draw_classes

WHOLE_NUMBERS = "leaving w in whole numbers, so that the margins are not at +1 and −1"
UNIT_LENGTH = "scaling w to length 1, so that the margins are not at +1 and −1"
CLOSEST_PAIR = "taking the perpendicular bisector of the closest opposite pair as the boundary"
CLASS_MEANS = "taking the perpendicular bisector of the class means as the boundary"

svm = Template(
    "svm",
    "Support vector machine",
    Classes,
    r"""
    Find the hard-margin linear support vector machine for these points.

    Class $+1$: << listed(positive) >>

    Class $-1$: << listed(negative) >>

    <% if dimension == 2 %><< data_plot(given) >><% endif %>
    The boundary is $w \cdot x + b = 0$, scaled so that $w \cdot x + b$ is $+1$ and $-1$ on the two margins.
    Every point on a margin counts as a support vector. With labels $y_i = \pm 1$, the Lagrange multipliers give
    $w = \sum_i \alpha_i y_i x_i$.
    <% if query %>The prediction is $1$ when $w \cdot x + b > 0$, and otherwise $-1$.<% endif %>
    """,
    parts=["support_vectors", "w", "b", "margin_width", "decision_value", "prediction"],
    closing=r"""
    The boundary is $<< hyperplane(w, b) >>$. As a check, $y\,(w \cdot x + b)$ is 1 at the support vectors and more at
    any other point.
    <% if dimension == 2 %><< beside(check_table(given, w, b), margin_plot(given, w, b, support_vectors)) >>
    <% else %><< check_table(given, w, b) >><% endif %>
    <% if dimension == 1 %><< margin_plot(given, w, b, support_vectors) >><% endif %>
    """,
    helpers=[
        hyperplane,
        exhibits.alpha_equations,
        exhibits.bisector_work,
        exhibits.check_table,
        exhibits.data_plot,
        exhibits.margin_equations,
        exhibits.margin_plot,
        exhibits.without_b,
    ],
)


@svm.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=4, le=14)] = 8, support_vectors: Literal[2, 3] | None = None
) -> Classes:
    """Unless `support_vectors` is set, some students get two and others three, so the number cannot be passed on."""
    return draw_classes(rng, size, support_vectors or rng.integer(2, 3))


@svm.part(
    "The support vectors",
    PointSet(),
    note="Find the widest empty band between the classes. Its edges are the margins, and the points that they touch "
    "are the support vectors.",
    hint="Sketch the convex hull of each class, and find where the two hulls come closest.",
    points=2,
)
def support_vectors(machine: Machine) -> Iterable[Point]:
    return machine.support_vectors


@svm.part(
    "The weight vector $w$",
    Vector(),
    note=r"""
    <% if len(support_vectors) == 2 %>
    With two support vectors, the boundary is their perpendicular bisector, and $w$ points from $x_-$ to $x_+$.
    $$<< bisector_work(given, support_vectors) >> = << w >>$$
    <% else %>
    Each support vector lies on its margin, where $w \cdot x + b = y$.
    <% for equation in margin_equations(given, support_vectors) %>$$<< equation >>$$ <% endfor %>
    Subtracting each of the others from the first removes $b$.
    <% for equation in without_b(given, support_vectors) %>$$<< equation >>$$ <% endfor %>
    The <% if dimension > 2 %>shortest <% endif %>solution is $w = << w >>$.
    <% endif %>""",
    hint=r"Write $w \cdot x + b = \pm 1$ at each support vector. With only two, $w$ lies along the line between them.",
    points=2,
)
def w(given: Classes, support_vectors: Rows) -> Point:
    # Points that determine no hyperplane leave nothing to follow through.
    return given.normal_from(support_vectors) or given.machine.w


@svm.step()
def anchor(given: Classes, support_vectors: Rows) -> Point:
    """A point on the positive margin."""
    return (given.by_class(support_vectors)[0] or given.by_class(given.machine.support_vectors)[0])[0]


@svm.part(
    # After a slip in w each support vector gives another b, so follow-through needs to know which was used.
    "The bias $b$, from the first support vector listed in class $+1$",
    Number(),
    note=r"At the support vector $x_+ = << anchor >>$, $w \cdot x_+ + b = 1$.",
    formula=r"b = 1 - w \cdot x_+",
    work=r"1 - \left(<< terms('@ \cdot @', w, anchor) >>\right)",
    points=2,
)
def b(w: Point, anchor: Point) -> Exact:
    return 1 - dot(w, anchor)


@b.mistake("giving b the opposite sign")
def flipped(w: Point, anchor: Point) -> Exact:
    return dot(w, anchor) - 1


def _add_wrong_hyperplane(name: str, wrong: Callable[[Classes], tuple[Point, Exact]]) -> None:
    def differs(given: Classes) -> bool:
        return wrong(given) != (given.machine.w, given.machine.b)

    w.mistake(name, when=differs)(lambda given: wrong(given)[0])
    b.mistake(name, when=differs)(lambda given: wrong(given)[1])


_add_wrong_hyperplane(WHOLE_NUMBERS, lambda given: given.in_whole_numbers)
_add_wrong_hyperplane(UNIT_LENGTH, lambda given: given.at_unit_length)
_add_wrong_hyperplane(CLOSEST_PAIR, lambda given: given.between_closest)
_add_wrong_hyperplane(CLASS_MEANS, lambda given: given.between_means)


@support_vectors.mistake(CLOSEST_PAIR, when=lambda between_closest, machine: between_closest[0] != machine.w)
def only_the_closest(closest_pair: Rows) -> Rows:
    return closest_pair


@svm.part(
    "The margin width: the distance from one margin to the other",
    Number(low=0),
    formula=r"\text{width} = \frac{2}{\lVert w \rVert}",
    work=r"\frac{2}{\sqrt{<< terms('@^2', w) >>}}",
    points=2,
)
def margin_width(w: Point) -> Exact:
    return sqrt(ratio(4, dot(w, w)))


@margin_width.mistake("taking 1/|w|, which is half the width")
def half_width(w: Point) -> Exact:
    return sqrt(ratio(1, dot(w, w)))


@margin_width.mistake("dividing by the squared length of w")
def no_root(w: Point) -> Exact:
    return ratio(2, dot(w, w))


def _alphas_are_unique(machine: Machine) -> bool:
    return machine.alphas is not None


@svm.step(
    "The multipliers",
    when=_alphas_are_unique,
    note=r"""Number the points in the order given, class $+1$ first. A point off the margins has $\alpha_i = 0$. For the
    others, solve $\sum_i \alpha_i y_i x_i = w$ and $\sum_i \alpha_i y_i = 0$ with every $\alpha_i \ge 0$.
    <% for equation in alpha_equations(given, w, support_vectors) %>$$<< equation >>$$ <% endfor %>""",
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


@svm.part(ALPHA_PROMPT.format("+1"), Vector(low=0), when=_alphas_are_unique, hint=ALPHA_HINT)
def alphas_positive(alphas: Point, positive: Rows) -> Point:
    return alphas[: len(positive)]


@svm.part(ALPHA_PROMPT.format("-1"), Vector(low=0), when=_alphas_are_unique, hint=ALPHA_HINT)
def alphas_negative(alphas: Point, positive: Rows) -> Point:
    return alphas[len(positive) :]


@svm.part(
    r"The value of $w \cdot x + b$ at $x = << query >>$",
    Number(),
    when=lambda query: query is not None,
    formula=r"w \cdot x + b",
    work=r"<< terms('@ \cdot @', w, query) >> + << b >>",
)
def decision_value(w: Point, b: Exact, query: Point) -> Exact:
    return dot(w, query) + b


@decision_value.mistake("leaving out b when classifying")
def no_bias(w: Point, query: Point) -> Exact:
    return dot(w, query)


@svm.part(
    "The predicted class of $x = << query >>$",
    Choice((1, -1)),
    when=lambda query: query is not None,
    note=r"Here $w \cdot x + b = << decision_value >>$, which is <% if prediction < 0 %>not <% endif %>positive.",
    hint=r"Look at the sign of $w \cdot x + b$.",
)
def prediction(decision_value: Exact) -> int:
    return 1 if compare(decision_value, 0) > 0 else -1
