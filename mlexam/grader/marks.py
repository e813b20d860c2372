"""Marks, as plain values: what `grade` returns, prints and saves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class PartMark:
    """`value` is what was read from `typed`, or from the lecturer's `reading`. `key` is written as it was asked.

    `expected` is what the answer was held against: the key, or what follows from the `carried` answers (by label).
    `decided` marks a lecturer's override.
    """

    typed: str
    value: Any
    status: str
    points: float
    max_points: float
    mistake: str | None
    key: str
    expected: Any
    carried: Mapping[str, Any]
    reason: str
    reading: str | None = None
    decided: bool = False


@dataclass(frozen=True, slots=True)
class StudentMarks:
    """`parts` is by label and `questions` by id. `not_counted` are the questions beyond a section's best k.

    A `provisional` total has parts still in review. `variants` names the variant of each question.
    """

    id: str
    name: str
    paper: str
    points: float
    max_points: float
    provisional: bool
    grade: str | None
    matches_paper_of: str | None
    chance_of_match: float | None
    questions: Mapping[str, float]
    not_counted: tuple[str, ...]
    variants: tuple[str, ...]
    parts: Mapping[str, PartMark]


@dataclass(frozen=True, slots=True)
class MarkChange:
    """A student's total in the last run and in this one, None without a script, and the parts that differ."""

    student: str
    before: float | None
    after: float | None
    parts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Marks:
    """`students` are those who handed in."""

    exam: str
    students: tuple[StudentMarks, ...]
    absent: tuple[str, ...] = ()
    changes: tuple[MarkChange, ...] = ()
    notices: tuple[str, ...] = ()
