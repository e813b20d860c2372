"""Answers that are drawn by hand."""

from dataclasses import dataclass
from typing import ClassVar

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.text import Open
from mlexam.core.kinds.widgets import Canvas, Widget
from mlexam.core.words import ENGLISH, Language


@dataclass(frozen=True)
class Drawing(Open):
    """A drawing that a person marks, in a space `height` millimetres high. The key describes the right one in words."""

    name: ClassVar[str] = "drawing"
    on_paper: ClassVar[bool] = True

    height: int = 80

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_drawing")

    def widget(self) -> Widget:
        return Canvas(self.height)
