"""Equations and figures that the families on separating hyperplanes share."""

from collections.abc import Sequence

from mlexam.authoring import Exact, Figure, Point, Tex, drawing, tex
from mlexam.authoring.linear_forms import linear_form


def subscripted(letter: str, count: int) -> list[Tex]:
    return [tex(letter + "_@", number) for number in range(1, count + 1)]


def hyperplane(w: Point, b: Exact) -> Tex:
    return tex("@ = 0", linear_form((*w, b), (*subscripted("x", len(w)), None)))


def class_dots(points: Sequence[Point], labels: Sequence[int], names: Sequence[str] = ()) -> list[drawing.Dots]:
    """One layer for each of the labels +1 and -1 that occurs."""
    layers = []
    for series, (label, legend) in enumerate(((1, "class +1"), (-1, "class −1"))):
        if members := [index for index, own in enumerate(labels) if own == label]:
            captions = [names[index] for index in members] if names else []
            layers.append(drawing.Dots([points[index] for index in members], series, captions, legend))
    return layers


def plane(*layers: drawing.Layer, description: str, height: float = 70) -> Figure:
    return drawing.plot(
        *layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True, height=height
    )
