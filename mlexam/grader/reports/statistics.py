"""The statistics of the class report. One that is not defined is None, and a test without evidence gives 1."""

from math import erfc, sqrt

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Group = NDArray[np.bool_]

# Two scores always lie on a line, so their correlation says nothing.
FEWEST_STUDENTS = 3
# Marks are kept to nine decimals, so a smaller difference is only rounding.
_DECIMALS = 7


def correlation(first: Scores, second: Scores) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if _varies(first) and _varies(second) else None


def alpha(scores: Scores) -> float | None:
    """Cronbach's alpha, from a row for each item."""
    if len(scores) < 2 or not _varies(totals := scores.sum(axis=0)):
        return None
    return float(len(scores) / (len(scores) - 1) * (1 - scores.var(axis=1).sum() / totals.var()))


def chance_of_at_most(count: int, trials: int, rate: float) -> float:
    """The binomial distribution function, summed from logarithms so that a large class cannot underflow it."""
    steps = np.arange(count)
    ratios = np.log((trials - steps) / (steps + 1) * rate / (1 - rate))
    return min(1.0, float(np.exp(trials * np.log(1 - rate) + np.append(0, ratios.cumsum())).sum()))


def chance_of_so_low(scores: Scores, group: Group) -> float:
    """The one-sided Mann-Whitney test that `group` scores below the others, corrected for ties and continuity."""
    size, others = int(group.sum()), int((~group).sum())
    if not (size and others and _varies(scores)):
        return 1.0
    _, places, ties = np.unique(scores.round(_DECIMALS), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[places]
    spread = sqrt(size * others / len(scores) * ranks.var(ddof=1))
    return erfc((size * ranks.mean() - ranks[group].sum() - 0.5) / spread / sqrt(2)) / 2


def _varies(scores: Scores) -> bool:
    return len(scores) >= FEWEST_STUDENTS and bool(np.ptp(scores).round(_DECIMALS))
