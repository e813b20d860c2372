"""The verbs that every kind of answer has, and the register of kinds."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from fractions import Fraction
from itertools import permutations
from typing import Any, ClassVar, NamedTuple, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Text
from mlexam.core.exact import exact, is_number, load_number, store_number
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.values import freeze, mapped, plain_entry, thaw
from mlexam.core.kinds.widgets import NumberGrid, Widget, Writing
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import TemplateError

MAX_PERMUTED = 4
"""Platforms accept a set of up to this many members in every order."""
KINDS: dict[str, type["Kind"]] = {}
"""Every kind that has been defined, by name."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What a student typed, as a value of the kind. `places` has the decimals written for each number in it."""

    value: Any
    places: tuple[int | None, ...] = ()


class Tally(NamedTuple):
    """How a share was counted, so that feedback can explain it. `rule` completes the word id `reason_tally_`.

    `wrong` are places in the answer and `missing` in what was expected. The first `free` right ones earn nothing.
    """

    rule: str
    right: int = 0
    total: int = 0
    wrong: tuple[int, ...] = ()
    missing: tuple[int, ...] = ()
    free: int = 0


@dataclass(frozen=True, slots=True)
class Comparison:
    """`share` is the part of the answer that is right. `coarse`: all the rest is only rounded too short."""

    share: Fraction
    coarse: bool = False
    tally: Tally | None = field(default=None, compare=False)

    @property
    def right(self) -> bool:
        return self.share.numerator == self.share.denominator


@dataclass(frozen=True)
class Kind(ABC):
    """A kind of answer. A new one needs a `name`, `read` and `write`.

    Its fields are public: they may be printed on the paper. Its values are text, numbers, and tuples of those.
    """

    name: ClassVar[str]
    """What exams store it under. Giving a subclass a name registers it."""
    numeric: ClassVar[bool] = False
    """Whether values are compared within a tolerance."""
    arithmetic: ClassVar[bool] = False
    """Whether a value is a number, vector or matrix, and so can end an equation."""
    automatic: ClassVar[bool] = True
    """False where a person must mark."""
    on_paper: ClassVar[bool] = False
    """True where the answer cannot be typed, so that an answer file says nothing about it."""

    def __init_subclass__(cls) -> None:
        if name := vars(cls).get("name"):
            # A template file may be run more than once, and then defines its class again.
            known = KINDS.get(name, cls)
            if known.__name__ != cls.__name__ or (known is not cls and known.__module__.startswith(__package__)):
                raise TemplateError(f"the answer kind '{name}' exists already. Give {cls.__name__} another name.")
            KINDS[name] = cls

    def __post_init__(self) -> None:
        for each in fields(self):
            if not isinstance(setting := getattr(self, each.name), Kind):
                object.__setattr__(self, each.name, freeze(setting))

    # Settings

    def worded(self, language: Language) -> "Kind":
        """This kind, reading and writing the language's words for yes, no, none, undefined and the options."""
        return self

    def fitted(self, key: Any) -> Self:
        """This kind with the sizes that it left open taken from `key`."""
        return self

    def record(self) -> dict[str, Any]:
        """This kind as JSON for `load_kind`: its name under `kind`, and each field that is not at its default."""
        if not hasattr(self, "name"):
            raise TemplateError(f"the answer kind {type(self).__name__} needs a `name`, under which exams store it.")
        own = {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}
        return {"kind": self.name} | {name: v.record() if isinstance(v, Kind) else thaw(v) for name, v in own.items()}

    @property
    def is_quantity(self) -> bool:
        """Whether answers are calculated, as opposed to chosen."""
        return self.numeric or isinstance(self.widget(), NumberGrid)

    @property
    def alternatives(self) -> tuple[Any, ...]:
        """Every value, if there are so few that one can be guessed. Keys must then be balanced across students."""
        return ()

    @property
    def option_names(self) -> tuple[str, ...]:
        """The names that answers are made of, which a lecturer may replace."""
        return ()

    @property
    def symbol_names(self) -> tuple[str, ...]:
        """The letters that stay in an answer. A step's formula may use them, and no word round them is dropped."""
        return ()

    # Reading and comparing

    def normal(self, value: Any) -> Any:
        """What a step returned, in the kind's one hashable form: exact numbers, tuples, sets in order."""
        return freeze(value, exact)

    @abstractmethod
    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        """Parse an answer that is not blank, or raise Unreadable. `decimal_mark` settles `1,234` when known."""

    def compare(self, reading: Reading, expected: Any, accuracy: Accuracy) -> Comparison:
        return Comparison(Fraction(self.normal(reading.value) == expected))

    def possible(self, value: Any) -> bool:
        """Whether later steps can carry `value`: the right shape, in range."""
        return True

    def doubtful(self, reading: Reading, expected: Any) -> bool:
        """Whether an answer that is not right is so near that a person should judge it."""
        return False

    def misreading(self, typed: str, reading: Reading, key: Any, accuracy: Accuracy) -> str:
        """What else an answer that earns nothing may have meant. This sends it to a person, and never earns a mark."""
        return ""

    def is_all_or_none(self, value: Any) -> bool:
        """Whether `value` is a set with nothing or everything in it."""
        return bool(value == ())

    def rounded(self, value: Any, precision: Precision) -> Any:
        """`value` as a student would carry it after rounding as asked."""
        return value

    def slip(self, value: Any, accuracy: Accuracy) -> Any:
        """A possible value that is plainly not `value`, for self-checks and simulated students."""
        if isinstance(value, tuple):
            return (*value[:-1], self.slip(value[-1], accuracy)) if value else value
        return value + 1 if is_number(value) else not value if isinstance(value, bool) else f"{value}x"

    # Asking and printing

    def widget(self) -> Widget:
        return Writing()

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        """The form and precision wanted, as printed by the box."""
        return say(language, "request_answer")

    @abstractmethod
    def write(self, value: Any, precision: Precision, language: Language = ENGLISH) -> str:
        """One line that `read` takes and that earns full marks against `value`."""

    def spellings(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Iterable[str]:
        """The texts that count as `value` on a platform or page, which cannot `read`. The model answer comes first."""
        widget = self.widget()
        if not (isinstance(widget, Writing) and value and (widget.example or not widget.ordered)):
            yield self.write(value, precision, language)
            return
        # A list, with and without its spaces, its trailing zeros and, where the example has none, its outer brackets.
        for order in [value] if widget.ordered or len(value) > MAX_PERMUTED else permutations(value):
            text = self.write(order, precision, language)
            wrapped = [text[1:-1], text] if widget.example else [text]
            for form in (*wrapped, *(re.sub(r"(\.\d*?)0+\b", lambda m: m[1].rstrip("."), each) for each in wrapped)):
                yield from (form, re.sub(r"(?<=[,;]) ", "", form), re.sub(r" ?([,;&]|->) ?", r"\1", form))

    def as_entered(self, value: Any) -> Any:
        """`value` as the numbers or options that a student enters in the widget."""
        return value

    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        """`value`, rounded as asked and typeset."""
        return (Text(self.write(value, precision, language)),)

    # Storing

    def plain(self, value: Any) -> Any:
        """`value` as ordinary JSON, with floats for numbers."""
        return thaw(mapped(value, lambda entry: plain_entry(entry) if _is_exact(entry) else entry))

    def store(self, value: Any) -> Any:
        """`value` as JSON that `load` restores without loss."""
        return thaw(mapped(value, lambda entry: {"number": store_number(entry)} if _is_exact(entry) else entry))

    def load(self, stored: Any) -> Any:
        return mapped(stored, lambda entry: load_number(entry["number"]) if isinstance(entry, dict) else entry)


def _is_exact(entry: Any) -> bool:
    """Whether `entry` is a number that JSON cannot hold."""
    return not (entry is None or isinstance(entry, str | int | float))
