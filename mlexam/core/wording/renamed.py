"""An answer whose options are printed, typed and ticked under a lecturer's names for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line
from mlexam.core.kinds import Box, Kind, Match, Reading
from mlexam.core.kinds.named import Named
from mlexam.core.words import ENGLISH, Language

_FIELDS_WITH_NAMES = ("options", "attributes", "classes")


@dataclass(frozen=True)
class Renamed(Named):
    """Values keep the family's names, so that keys, steps and follow-through are those of the `original`.

    Only the printed names are read: one of them may be the family's name for another option.
    """

    original: Kind
    names: tuple[tuple[str, str], ...]

    def __post_init__(self) -> None:
        for trait in ("name", "guessable"):
            object.__setattr__(self, trait, getattr(self.original, trait))

    @cached_property
    def printed(self) -> Kind:
        fields = {field: getattr(self.original, field, None) for field in _FIELDS_WITH_NAMES}
        names = dict(self.names)
        return replace(self.original, **{field: _mapped(value, names) for field, value in fields.items() if value})

    def as_printed(self, value: Any) -> Any:
        return self.printed.normal(_mapped(value, dict(self.names)))

    def normal(self, value: Any) -> Any:
        return self.original.normal(value)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        value = self.printed.read(text, decimal_mark).value
        return Reading(self.normal(_mapped(value, {own: name for name, own in self.names})))

    def possible(self, value: Any) -> bool:
        return self.original.possible(value)

    def compare(self, reading: Reading, expected: Any, accuracy: Accuracy) -> Match:
        return self.original.compare(reading, expected, accuracy)

    def doubtful(self, reading: Reading, expected: Any) -> bool:
        return self.original.doubtful(reading, expected)

    def write(self, value: Any, precision: Precision, language: Language = ENGLISH) -> str:
        return self.printed.write(self.as_printed(value), precision, language)

    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        return self.printed.show(self.as_printed(value), precision, language)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return self.printed.request(precision, language)

    def box(self) -> Box:
        return self.printed.box()

    def slip(self, value: Any, accuracy: Accuracy) -> Any:
        return self.original.slip(value, accuracy)

    def plain(self, value: Any) -> Any:
        return self.original.plain(value)


def option_names(kind: Kind) -> list[str]:
    """The names that an answer of this kind is made of."""
    return list(dict.fromkeys(texts_in([getattr(kind, field, ()) for field in _FIELDS_WITH_NAMES])))


def own_names(kind: Kind, language: Language) -> dict[str, str]:
    """What `language` calls each option that it renames."""
    names = option_names(kind) if language.phrases else ()
    return {name: own for name in names if (own := language.translated(name)) != name}


def renamed(kind: Kind, names: Mapping[str, str]) -> Kind:
    return Renamed(kind, tuple(names.items())) if names else kind


def printed_kind(kind: Kind) -> Kind:
    """The kind as a student meets it."""
    return kind.printed if isinstance(kind, Renamed) else kind


def printed_value(kind: Kind, value: Any) -> Any:
    """`value` of `kind` as a value of `printed_kind(kind)`."""
    return kind.as_printed(value) if isinstance(kind, Renamed) else value


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _mapped(value: Any, names: Mapping[str, str]) -> Any:
    return tuple(_mapped(item, names) for item in value) if isinstance(value, tuple) else names.get(value, value)
