"""The tables, equations and figures of an SVM question."""

from mlexam.authoring import Exact, Figure, Grid, Point, Rows, Tex, drawing, table, terms, tex
from mlexam.authoring.linear_forms import linear_form
from mlexam.solvers.geometry import difference, dot
from mlexam.templates.classifiers._hyperplanes import class_dots, plane, subscripted
from mlexam.templates.classifiers._svm_data import Classes


def bisector_work(given: Classes, support_vectors: Rows) -> Tex:
    (positive,), (negative,) = given.by_class(support_vectors)
    gap = difference(positive, negative)
    formula = r"w = \frac{2\,(x_+ - x_-)}{\lVert x_+ - x_- \rVert^2} = \frac{2\,[@ - @]}{@}"
    return tex(formula, positive, negative, terms("@^2", gap))


def margin_equations(given: Classes, support_vectors: Rows) -> list[Tex]:
    """w·x + b = y at each support vector."""
    unknowns = [*subscripted("w", given.dimension), tex("b")]
    return [
        tex("@ = @", linear_form((*point, 1), unknowns), label)
        for label, points in zip((1, -1), given.by_class(support_vectors), strict=True)
        for point in points
    ]


def without_b(given: Classes, support_vectors: Rows) -> list[Tex]:
    """The first margin equation minus each of the others."""
    (first, *positive), negative = given.by_class(support_vectors)
    return [
        tex("@ = @", linear_form(difference(first, point), subscripted("w", given.dimension)), target)
        for target, points in ((0, positive), (2, negative))
        for point in points
    ]


def alpha_equations(given: Classes, w: Point, support_vectors: Rows) -> list[Tex]:
    """Each coordinate of sum(alpha y x) = w, and then sum(alpha y) = 0."""
    columns = [
        [label * x if point in support_vectors else 0 for x in (*point, 1)]
        for point, label in zip(given.points, given.labels, strict=True)
    ]
    unknowns = subscripted(r"\alpha", len(columns))
    rows = zip(zip(*columns, strict=True), (*w, 0), strict=True)
    return [tex("@ = @", linear_form(row, unknowns), target) for row, target in rows if any(row)]


def check_table(given: Classes, w: Point, b: Exact) -> Grid:
    rows = zip(given.points, given.labels, strict=True)
    return table(
        ((point, label, label * (dot(w, point) + b)) for point, label in rows),
        header=(tex("x"), tex("y"), tex(r"y\,(w \cdot x + b)")),
    )


def data_plot(given: Classes) -> Figure:
    return plane(*class_dots(given.points, given.labels), description="The points of the two classes.", height=62)


def margin_plot(given: Classes, w: Point, b: Exact, support_vectors: Rows) -> Figure:
    dots = class_dots(given.points, given.labels)
    if given.dimension == 1:
        boundary = drawing.Dots([-b / w[0]], 2, name="boundary", emphasis=True)
        return drawing.number_line(*dots, boundary, description="The two classes and the boundary between them.")
    return plane(
        *dots,
        *([drawing.Dots([given.query], 2, name="query", emphasis=True)] if given.query else []),
        drawing.Rings(support_vectors, "support vector"),
        drawing.Straight(w, b, series=2, name="boundary"),
        drawing.Straight(w, b - 1, dashed=True, series=2, name="margin"),
        drawing.Straight(w, b + 1, dashed=True, series=2),
        description="The two classes, the boundary and its margins, with the support vectors ringed.",
    )
