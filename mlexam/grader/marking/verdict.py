"""The outcome for one part, with its reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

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
class Verdict:
    """`value` is what was read, and `expected` what it was held against: the key, or what follows from `carried`.

    `share` is the part of the answer that is right. `cause` says why a person must look.
    """

    status: Status
    typed: str
    value: Any
    expected: Any
    share: Fraction = Fraction(0)
    carried: Mapping[str, Any] = field(default_factory=dict)
    mistake: Mistake | None = None
    cause: str = ""
