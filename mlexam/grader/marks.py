"""Marks, as plain values: what `grade` returns, prints and saves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

Points: TypeAlias = int | float
"""Whole points stay whole when they are read back."""

_PLACES = 9


def plain_points(points: Fraction) -> float:
    return points.numerator if points.denominator == 1 else round(float(points), _PLACES)


@lru_cache(maxsize=4096)
def exact_points(points: float) -> Fraction:
    """The inverse of `plain_points`, so that three thirds reach a grade's boundary."""
    simple = Fraction(points).limit_denominator(100_000)
    return simple if plain_points(simple) == points else Fraction(str(points))


@dataclass(frozen=True, slots=True)
class PartMark:
    """`value` is what was read from `typed`, or from the lecturer's `reading`. `key` is written as it was asked.

    `expected` is what the answer was held against: the key, or what follows from the `carried` answers (by label).
    `decided` marks a lecturer's override. `mistake` is a name that may be reworded, and `mistake_id` never changes.
    `rule` names the marking rule that gave the status.
    """

    typed: str
    value: Any
    status: str
    points: Points
    max_points: Points
    mistake: str | None
    key: str
    expected: Any
    carried: Mapping[str, Any]
    reason: str
    reading: str | None = None
    decided: bool = False
    mistake_id: str | None = None
    rule: str = ""

    @property
    def outcome(self) -> tuple[str, float]:
        return self.status, self.points


@dataclass(frozen=True, slots=True)
class StudentMarks:
    """`parts` is by label and `questions` by id. `not_counted` are the questions beyond a section's best k.

    A `provisional` total has parts still in review. `variants` names the variant of each question.
    `earlier_points` is the total before it last changed, unless that was provisional. `late`: the learning platform
    says so of the script.
    """

    id: str
    name: str
    paper: str
    points: Points
    max_points: Points
    provisional: bool
    grade: str | None
    matches_paper_of: str | None
    chance_of_match: float | None
    questions: Mapping[str, Points]
    not_counted: tuple[str, ...]
    variants: tuple[str, ...]
    parts: Mapping[str, PartMark]
    earlier_points: Points | None = field(default=None, compare=False)
    late: bool = False

    def lost(self, question: str, labels: Sequence[str]) -> dict[str, float]:
        """The points lost in each of a question's parts. Penalties count only as far as they lowered its total."""
        marks = {label: self.parts[label] for label in labels}
        penalties = sum(max(0, -mark.points) for mark in marks.values())
        waived = self.questions[question] - sum(mark.points for mark in marks.values())
        share = waived / penalties if penalties else 0
        return {label: mark.max_points - mark.points + share * min(0, mark.points) for label, mark in marks.items()}


@dataclass(frozen=True, slots=True)
class MarkChange:
    """A student's total in the last run and in this one, None without a script, and the parts that differ.

    `reasons` says why, for each of `parts`.
    """

    student: str
    before: Points | None
    after: Points | None
    parts: tuple[str, ...]
    reasons: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        """Each reason once, after the parts that it holds for."""
        parts: dict[str, list[str]] = {}
        for label, reason in zip(self.parts, self.reasons, strict=False):
            parts.setdefault(reason, []).append(label)
        return [f"{', '.join(labels)}: {reason}" for reason, labels in parts.items()]


@dataclass(frozen=True, slots=True)
class Marks:
    """`students` are those who handed in."""

    exam: str
    students: tuple[StudentMarks, ...]
    absent: tuple[str, ...] = ()
    changes: tuple[MarkChange, ...] = ()
    notices: tuple[str, ...] = ()
