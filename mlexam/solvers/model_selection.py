"""Judging models: folds and grids, bias and variance, and over- and underfitting."""

from collections.abc import Sequence
from typing import Literal

from mlexam.core.exact import Exact, by_value, compare, highest, lowest

Goal = Literal["max", "min"]
Diagnosis = Literal["overfitting", "underfitting", "both", "good fit"]


def fold_sizes(samples: int, folds: int) -> tuple[int, ...]:
    """As equal as they can be, the larger first."""
    size, left_over = divmod(samples, folds)
    return (size + 1,) * left_over + (size,) * (folds - left_over)


def best_score(scores: Sequence[Exact], goal: Goal) -> Exact:
    return (max if goal == "max" else min)(scores, key=by_value)


def winner(scores: Sequence[Exact], goal: Goal) -> int:
    """The position of the best score. A tie is refused."""
    return (highest if goal == "max" else lowest)(dict(enumerate(scores)), tie="two candidates tie for the best score")


def diagnose(train: Exact, gap: Exact, min_train: Exact, max_gap: Exact) -> Diagnosis:
    """A value that equals its limit is acceptable."""
    overfits, underfits = compare(gap, max_gap) > 0, compare(train, min_train) < 0
    if overfits:
        return "both" if underfits else "overfitting"
    return "underfitting" if underfits else "good fit"
