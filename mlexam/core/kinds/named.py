"""What the kinds share whose values are names and labels, and how a lecturer's own names stand in for those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line
from mlexam.core.kinds.base import Comparison, Kind, Reading
from mlexam.core.kinds.values import freeze, mapped, texts_in
from mlexam.core.kinds.widgets import Widget
from mlexam.core.words import ENGLISH, Language


@dataclass(frozen=True)
class Named(Kind):
    name_fields: ClassVar[tuple[str, ...]] = ("options",)
    """The fields that hold the names."""

    @property
    def option_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(texts_in([getattr(self, field) for field in self.name_fields])))

    def worded(self, language: Language) -> Kind:
        names = self.option_names if language.phrases else ()
        return self.renamed({name: own for name in names if (own := language.translated(name)) != name})

    def renamed(self, names: Mapping[str, str]) -> Kind:
        return _Renamed(self, tuple(names.items())) if names else self

    def normal(self, value: Any) -> Any:
        return freeze(value)


@dataclass(frozen=True)
class _Renamed(Kind):
    """Values keep the family's names, so that keys, steps and follow-through are those of the `original`.

    Only the printed names are read: one of them may be the family's name for another option.
    """

    original: Named
    names: tuple[tuple[str, str], ...]

    @cached_property
    def _printed(self) -> Kind:
        kind = self.original
        return replace(kind, **{field: _swapped(getattr(kind, field), dict(self.names)) for field in kind.name_fields})

    def _as_printed(self, value: Any) -> Any:
        return self._printed.normal(_swapped(value, dict(self.names)))

    def record(self) -> dict[str, Any]:
        return self.original.record() | {"printed": dict(self.names)}

    @property
    def alternatives(self) -> tuple[Any, ...]:
        return self.original.alternatives

    def normal(self, value: Any) -> Any:
        return self.original.normal(value)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        value = self._printed.read(text, decimal_mark).value
        return Reading(self.normal(_swapped(value, {own: name for name, own in self.names})))

    def compare(self, reading: Reading, expected: Any, accuracy: Accuracy) -> Comparison:
        return self.original.compare(reading, expected, accuracy)

    def possible(self, value: Any) -> bool:
        return self.original.possible(value)

    def doubtful(self, reading: Reading, expected: Any) -> bool:
        return self.original.doubtful(reading, expected)

    def is_all_or_none(self, value: Any) -> bool:
        return self.original.is_all_or_none(value)

    def slip(self, value: Any, accuracy: Accuracy) -> Any:
        return self.original.slip(value, accuracy)

    def plain(self, value: Any) -> Any:
        return self.original.plain(value)

    def widget(self) -> Widget:
        return self._printed.widget()

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return self._printed.request(precision, language)

    def write(self, value: Any, precision: Precision, language: Language = ENGLISH) -> str:
        return self._printed.write(self._as_printed(value), precision, language)

    def spellings(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Iterable[str]:
        return self._printed.spellings(self._as_printed(value), precision, language)

    def as_entered(self, value: Any) -> Any:
        return self._printed.as_entered(self._as_printed(value))

    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        return self._printed.show(self._as_printed(value), precision, language)


def _swapped(value: Any, names: Mapping[str, str]) -> Any:
    return mapped(value, lambda name: names.get(name, name))
