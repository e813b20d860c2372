"""What the hypothesis tests share. Students have no computer, so a key uses the values that the paper's table has."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from mlexam.authoring import Exact, Num, Precision, Rng, Tex, exact, require, tex

__all__ = ["LEVELS", "Alpha", "is_clear_of", "printed", "share_of_critical", "tabulated"]

LEVELS = (exact("0.1"), exact("0.05"), exact("0.01"))


def _has_a_column(alpha: Exact) -> Exact:
    require(alpha in LEVELS, "'alpha' must be 0.1, 0.05 or 0.01, for which the printed table has columns")
    return alpha


Alpha = Annotated[Num, AfterValidator(_has_a_column)]
"""A field for the significance level."""


def tabulated(value: Exact, places: int = 3) -> Exact:
    """`value` as a table has it."""
    return exact(Precision(places).round(value))


def printed(values: Iterable[Exact], places: int = 3) -> list[Tex]:
    """The cells of a table, with their trailing zeros."""
    return [tex(Precision(places).text(value)) for value in values]


def share_of_critical(rng: Rng) -> float:
    """The size to aim at for a drawn statistic, in critical values. It rejects half of the time."""
    return (rng.integer(115, 160) if rng.chance() else rng.integer(40, 85)) / 100


def is_clear_of(statistic: Exact, critical_value: Exact) -> bool:
    """Whether no rounding can change the decision."""
    return abs(abs(float(statistic)) / float(critical_value) - 1) >= 0.1
