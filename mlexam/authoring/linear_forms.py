"""Linear expressions, as in the equation of a line or a hyperplane."""

from collections.abc import Iterable

from mlexam.authoring import Exact, Point, Tex, compare, terms, tex

__all__ = ["hyperplane", "linear_form", "numbered"]


def linear_form(coefficients: Iterable[Exact], names: Iterable[Tex | None]) -> Tex:
    """A sum as a person writes it: no zero term, no factor of 1, no `+ -`. The name None makes a constant."""
    pieces: list[Tex] = []
    for coefficient, name in zip(coefficients, names, strict=True):
        if sign := compare(coefficient, 0):
            size = abs(coefficient)
            term = size if name is None else name if size == 1 else tex("@ @", size, name)
            pieces.append(tex("- @" if sign < 0 else "+ @" if pieces else "@", term))
    return terms("@", pieces, between=" ")


def numbered(symbol: str, count: int) -> list[Tex]:
    """The names x_1, x_2, ... for the LaTeX `symbol` x."""
    return [tex(symbol + "_@", number) for number in range(1, count + 1)]


def hyperplane(w: Point, b: Exact) -> Tex:
    """The equation w·x + b = 0, written out in x_1, x_2, ..."""
    return tex("@ = 0", linear_form((*w, b), (*numbered("x", len(w)), None)))
