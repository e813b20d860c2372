"""Signed margins of labelled points from a hyperplane. Labels are +1 and -1, and the hyperplane itself counts as -1."""

from collections.abc import Mapping

from mlexam.core.exact import Exact, Point, compare, lowest
from mlexam.solvers.geometry import dot


def functional_margin(w: Point, b: Exact, point: Point, label: int) -> Exact:
    return label * (dot(w, point) + b)


def is_misclassified(margin: Exact, label: int) -> bool:
    sign = compare(margin, 0)
    return sign < 0 or (sign == 0 and label == 1)


def all_lowest(margins: Mapping[str, Exact]) -> list[str]:
    least = margins[lowest(margins)]
    return [name for name, margin in margins.items() if compare(margin, least) == 0]
