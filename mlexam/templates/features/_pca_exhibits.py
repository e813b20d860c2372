"""Working and the figure for principal components in two dimensions."""

from collections.abc import Mapping

from mlexam.authoring import Exact, Figure, Point, Rows, Tex, compare, drawing, real, sqrt, tex
from mlexam.solvers import eigen


def characteristic_roots(matrix: Rows) -> Tex:
    (a, b), (_, d) = matrix
    return tex(r"\frac{@ + @ \pm \sqrt{(@ - @)^2 + 4 \cdot @^2}}{2}", a, d, a, d, b)


def first_row(matrix: Rows, value: Exact) -> Tex:
    return tex(r"(@ - @)\,p + @\,q = 0", matrix[0][0], value, matrix[0][1])


def axes_plot(points: Mapping[str, Point], covariance: Rows, values: Point, treatment: str) -> Figure:
    """Each arrow is two standard deviations long. Equal eigenvalues have no axes to draw."""
    arrows = []
    for position, value in enumerate(values):
        if compare(value, 0) > 0 and not eigen.is_repeated(values, position):
            unit = eigen.direction(eigen.eigenvector(covariance, values, position))
            arrows.append(drawing.Arrow((0, 0), [2 * real(sqrt(value)) * at for at in unit], ("v", str(position + 1))))
    return drawing.plot(
        *arrows,
        drawing.Dots(list(points.values()), labels=list(points)),
        description=f"The {treatment} points with arrows along their principal axes.",
        x_label=(f"{treatment} x", "1"),
        y_label=(f"{treatment} x", "2"),
        equal=True,
    )
