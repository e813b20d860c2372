"""Horizontal bar charts."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from mlexam.core.drawing.axes import Axis, bottom_axis
from mlexam.core.drawing.geometry import Box, Number, Pair, to_float
from mlexam.core.drawing.marks import fitted
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, label, numeral, wrap
from mlexam.core.figure import Figure, Polygon, Polyline, Shape

_NAME_WIDTH = 55
_THICKNESS = 3.2


def bar_chart(
    labels: Sequence[Text],
    values: Sequence[Number],
    description: str,
    x_label: Text = "",
    x_range: Pair | None = None,
    value_labels: Sequence[Text] | None = None,
    length: float = 70,
) -> Figure:
    """A bar to a row, from the top, on an axis `length` long. The values stand in a column on the right.

    They are printed to three significant figures unless `value_labels` gives their text.
    """
    numbers = [to_float(value) for value in values]
    texts = [_short(number) for number in numbers] if value_labels is None else value_labels
    axis = Axis.covering([0.0, *numbers], length, x_range, from_zero=True)
    zero, *ends = (min(max(axis.place(number), 0), length) for number in (0, *numbers))
    shapes: list[Shape] = []
    bottom = 0.0
    for name, end, text in zip(labels, ends, texts, strict=True):
        lines = wrap(name, _NAME_WIDTH)
        row = LINE_HEIGHT * max(len(lines), 1) + 1.4
        y, bottom = bottom - row / 2, bottom - row
        shapes += block((-1.5, y), lines, "end")
        if end != zero:
            bar = Box(zero, y - _THICKNESS / 2, end, y + _THICKNESS / 2)
            shapes.append(Polygon(bar.corners, "blue" if end > zero else "orange", None))
        shapes.append(label((length + 1.5, y), text, "start", SMALL))
    frame = Box(0, bottom - 0.5, length, 0)
    ruler = bottom_axis(frame, axis.ticks(axis.step(horizontal=True)), x_label, grid=True)
    baseline = Polyline(((zero, frame.bottom), (zero, frame.top)), "grey")
    # A report lists every part of an exam, on a page that scrolls.
    return fitted([*ruler, *shapes, baseline], description, max_height=math.inf)


def _short(number: float) -> str:
    """Three significant figures, except that counts keep every digit."""
    value = Decimal(repr(number))
    digits = value.adjusted() + 1 if 1000 <= abs(number) < 1e9 else 3
    rounded = Context(digits, ROUND_HALF_UP).normalize(value)
    return numeral(rounded, scientific=not 1e-5 <= abs(number) < 1e9)
