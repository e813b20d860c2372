"""The verbs that every kind of answer has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, ClassVar, Literal, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line
from mlexam.core.kinds.values import freeze
from mlexam.core.words import ENGLISH, Language


@dataclass(frozen=True, slots=True)
class Reading:
    """What a student typed, as a value of the kind. `places` has the decimals written for each number in it."""

    value: Any
    places: tuple[int | None, ...] = ()


@dataclass(frozen=True, slots=True)
class Match:
    """`share` is the part of the answer that is right. `coarse`: all the rest is only rounded too short."""

    share: Fraction
    coarse: bool = False

    @property
    def right(self) -> bool:
        return self.share.numerator == self.share.denominator


@dataclass(frozen=True, slots=True)
class Box:
    """The place for an answer. It depends on the kind alone, so it gives nothing away.

    `numbers` and `labels` are a grid of `rows` by `columns`; `one` and `many` are tick boxes for `options`;
    `free` has `rows` lines to write on. For `labels`, `options` are the labels allowed.
    """

    form: Literal["numbers", "labels", "one", "many", "free"]
    rows: int = 1
    columns: int = 1
    options: tuple[str, ...] = ()
    whole: bool = False


@dataclass(frozen=True)
class Kind(ABC):
    """A kind of answer. Its fields are public: they may be printed on the paper."""

    name: ClassVar[str]
    numeric: ClassVar[bool] = False
    """Whether values are compared within a tolerance."""
    guessable: ClassVar[bool] = False
    """Whether the answer is picked from a few options, so that keys must be balanced across students."""
    automatic: ClassVar[bool] = True
    """False where a person must mark."""

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, freeze(getattr(self, field.name)))

    def worded(self, language: Language) -> Self:
        """This kind, also reading and writing the language's words for yes, no, none and undefined."""
        return self

    def fitted(self, key: Any) -> Self:
        """This kind with the sizes that it left open taken from `key`."""
        return self

    def normal(self, value: Any) -> Any:
        """What a step returned, in the kind's one hashable form: exact numbers, tuples, sets in order."""
        return value

    @abstractmethod
    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        """Parse an answer that is not blank, or raise Unreadable. `decimal_mark` settles `1,234` when known."""

    @abstractmethod
    def possible(self, value: Any) -> bool:
        """Whether later steps can carry `value`: the right shape, in range."""

    @abstractmethod
    def compare(self, reading: Reading, expected: Any, accuracy: Accuracy) -> Match: ...

    def doubtful(self, reading: Reading, expected: Any) -> bool:
        """Whether an answer that is not right is so near that a person should judge it."""
        return False

    def rounded(self, value: Any, precision: Precision) -> Any:
        """`value` as a student would carry it after rounding as asked."""
        return value

    @abstractmethod
    def write(self, value: Any, precision: Precision, language: Language = ENGLISH) -> str:
        """One line that `read` takes and that earns full marks against `value`."""

    @abstractmethod
    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        """`value`, rounded as asked and typeset."""

    @abstractmethod
    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        """The form and precision wanted, as printed by the box."""

    @abstractmethod
    def box(self) -> Box: ...

    @abstractmethod
    def slip(self, value: Any, accuracy: Accuracy) -> Any:
        """A possible value that is plainly not `value`, for self-checks and simulated students."""

    @abstractmethod
    def plain(self, value: Any) -> Any:
        """`value` as ordinary JSON, with floats for numbers."""

    @abstractmethod
    def store(self, value: Any) -> Any:
        """`value` as JSON that `load` restores without loss."""

    @abstractmethod
    def load(self, stored: Any) -> Any: ...
