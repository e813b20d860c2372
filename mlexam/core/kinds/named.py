"""What the kinds share whose values are names and labels."""

from dataclasses import dataclass
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.document import Line, Text
from mlexam.core.kinds.base import Kind
from mlexam.core.kinds.values import freeze, thaw
from mlexam.core.words import ENGLISH, Language


@dataclass(frozen=True)
class Named(Kind):
    """A kind whose values are already JSON, but for tuples in place of lists, and are shown as they are typed."""

    def normal(self, value: Any) -> Any:
        return freeze(value)

    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(self.write(value, precision, language)),)

    def plain(self, value: Any) -> Any:
        return thaw(value)

    def store(self, value: Any) -> Any:
        return thaw(value)

    def load(self, stored: Any) -> Any:
        return freeze(stored)
