"""Equations and figures that the families on separating hyperplanes share."""

from collections.abc import Iterable, Sequence

from mlexam.authoring import Exact, Figure, Point, Tex, compare, drawing, terms, tex


def linear_form(coefficients: Iterable[Exact], names: Iterable[Tex | None]) -> Tex:
    """A sum as a person writes it: no zero term, no factor of 1, no `+ -`. The name None makes a constant."""
    pieces: list[Tex] = []
    for coefficient, name in zip(coefficients, names, strict=True):
        if sign := compare(coefficient, 0):
            size = abs(coefficient)
            term = size if name is None else name if size == 1 else tex("@ @", size, name)
            pieces.append(tex("- @" if sign < 0 else "+ @" if pieces else "@", term))
    return terms("@", pieces, between=" ")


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


def plane(*layers: drawing.Layer, description: str) -> Figure:
    return drawing.plot(*layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True, height=70)
