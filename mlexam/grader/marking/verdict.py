"""The outcome for one part, with its reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any, Self

from mlexam.core.kinds.base import Tally
from mlexam.core.routes import Route
from mlexam.core.steps import Mistake


class Status(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow_through"
    IMPRECISE = "imprecise"
    PARTIAL = "partial"
    WRONG = "wrong"
    BLANK = "blank"
    REVIEW = "review"


@dataclass(frozen=True, slots=True)
class Reason:
    """`id` is a key of `REASON_WORDS`. Its sentence is filled from `fields`, and from the verdict's own values."""

    id: str
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Slip:
    """The student seems to have `taken` a value that has no box for its `true` one. Both are plain JSON.

    `step` is the id of its step, and `entry` its place in a vector or matrix, counted from 0.
    """

    step: str
    entry: tuple[int, ...]
    taken: Any
    true: Any


@dataclass(frozen=True, slots=True)
class Verdict:
    """`value` is what was read, and `expected` what it was held against: the key, or what follows from `carried`.

    `share` is the part of the answer that is right. `rule` names the marking rule that gave the verdict.
    Where one error shows in several parts, the later ones have the id of the first in `charged_in`, and all of them
    have the `mistake` or the `slip`, if it is known.
    """

    status: Status
    reason: Reason
    typed: str
    value: Any
    expected: Any
    share: Fraction = Fraction(0)
    carried: Mapping[str, Any] = field(default_factory=dict)
    mistake: Mistake | None = None
    rule: str = ""
    charged_in: str | None = None
    slip: Slip | None = None
    tally: Tally | None = None
    own_working: Route | None = None
    """For a wrong answer, what would have followed from the student's earlier ones."""

    def held(self, cause: str) -> Self:
        """This verdict, earning nothing until a person has looked."""
        return replace(self, status=Status.REVIEW, reason=Reason(cause), share=Fraction(0))
