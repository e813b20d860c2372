"""A lecturer's own drawing, on a blank space, a grid, axes or a picture."""

import re
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field, model_validator

from mlexam.core import drawing
from mlexam.core.figure import Figure
from mlexam.core.given import Num
from mlexam.core.kinds import Drawing
from mlexam.core.steps import Rule
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import Entry, Markup
from mlexam.templates.own.step import Draft
from mlexam.templates.own.written import MarkedByHand

_SPACES = ("blank", "grid")
_ONE_DISPLAY = re.compile(r"!\[.*\]\(.*\)(\{.*\})?|<<.*>>", re.DOTALL)


class Axes(Entry):
    x: tuple[Num, Num]
    y: tuple[Num, Num]
    x_label: str = ""
    y_label: str = ""

    @model_validator(mode="after")
    def _run_upwards(self) -> Self:
        if any(low >= high for low, high in (self.x, self.y)):
            raise ValueError("give each axis its lowest value and then its highest, as in x = [0, 10]")
        return self

    def figure(self, height: int) -> Figure:
        return drawing.plot(
            description="Axes to draw on.",
            x_label=self.x_label,
            y_label=self.y_label,
            x_range=self.x,
            y_range=self.y,
            width=120,
            height=height,
        )


class DrawingQuestion(MarkedByHand):
    """`on` is "blank", "grid", a picture, or a plot of the data."""

    model_answer: Markup = ""
    on: Markup = "blank"
    axes: Axes | None = None
    height: Annotated[int, Field(ge=20, le=200)] = 80

    @model_validator(mode="after")
    def _has_one_canvas(self) -> Self:
        if self.on not in _SPACES and not _ONE_DISPLAY.fullmatch(self.on):
            raise ValueError(''''on' should be "blank", "grid", or a picture such as "![A map](map.png)"''')
        if self.axes and self.on not in _SPACES:
            raise ValueError("set 'on' or 'axes', not both")
        return self

    def on_paper(self) -> Iterable[str]:
        return (self.on,)

    def add_to(self, draft: Draft) -> None:
        canvas = self.on
        if canvas in _SPACES:
            figure = self.axes.figure(self.height) if self.axes else drawing.empty_frame(self.height, canvas == "grid")
            draft.template.exhibits[f"_{self.name}_canvas"] = Rule(lambda: figure, ())
            canvas = f"<< _{self.name}_canvas >>"
        # A picture alone would make a key that is easy to guess.
        key = "\n\n".join(self.in_solution())
        self.ask_by_rubric(draft, Drawing(height=self.height), key, canvas=OwnText(canvas))
