"""Linear expressions, as in the equation of a line or a hyperplane."""

from collections.abc import Iterable

from mlexam.authoring import Exact, Tex, compare, terms, tex


def linear_form(coefficients: Iterable[Exact], names: Iterable[Tex | None]) -> Tex:
    """A sum as a person writes it: no zero term, no factor of 1, no `+ -`. The name None makes a constant."""
    pieces: list[Tex] = []
    for coefficient, name in zip(coefficients, names, strict=True):
        if sign := compare(coefficient, 0):
            size = abs(coefficient)
            term = size if name is None else name if size == 1 else tex("@ @", size, name)
            pieces.append(tex("- @" if sign < 0 else "+ @" if pieces else "@", term))
    return terms("@", pieces, between=" ")
