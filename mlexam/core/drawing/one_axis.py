"""Figures of one variable: the number line and the box plot."""

from collections.abc import Sequence

from mlexam.core.drawing.axes import Axis, bottom_axis
from mlexam.core.drawing.geometry import Box, Number, Pair, to_float
from mlexam.core.drawing.layers import Dots
from mlexam.core.drawing.legend import legend_above
from mlexam.core.drawing.marks import DOT_RADIUS, EMPHASIS_RADIUS, MARKER_REACH, fitted, marker
from mlexam.core.drawing.text import SMALL, Text, label, text_height, text_width
from mlexam.core.figure import Circle, Figure, Polygon, Polyline, Shape

_BOX_PLOT_FRAME = Box(0, 0, 140, 20)


def number_line(*layers: Dots, description: str, label: Text = "", width: float = 110) -> Figure:
    """Dots above an axis, each with its label on top. Those that would collide are stacked, large ones highest."""
    ordered = sorted(layers, key=lambda dots: dots.emphasis)
    values = [[to_float(p[0] if isinstance(p, Sequence) else p) for p in dots.points] for dots in ordered]
    axis = Axis.covering([value for group in values for value in group], width)
    stems: list[Shape] = []
    marks: list[Shape] = []
    taken: list[Box] = []
    for dots, group in zip(ordered, values, strict=True):
        radius = EMPHASIS_RADIUS if dots.emphasis else DOT_RADIUS
        size = 2 * MARKER_REACH * radius
        for value, text in zip(group, dots.labels or [""] * len(group), strict=True):
            x, caption = axis.place(value), text_height(text, SMALL) + 0.4 if text else 0
            box = _stack(x, max(size, text_width(text, SMALL) + 0.6), size + caption, taken, floor=0.6)
            marks.append(marker((x, box.bottom + size / 2), dots.series, radius, dots.emphasis))
            if text:
                marks.append(_small_label(x, box.top - caption / 2, text))
            if dots.emphasis and not Box(x, 0, x, box.bottom).overlapping(taken):
                stems.append(Polyline(((x, 0), (x, box.bottom + size / 2)), "grey", 0.15))
    key = legend_above(layers, 0, max((box.top for box in taken), default=0) + 1.5, width)
    ruler = bottom_axis(Box(0, 0, width, 0), axis.ticks(axis.step(horizontal=True)), label)
    return fitted([*ruler, *stems, *marks, *key], description)


def box_plot(
    lower_whisker: Number,
    q1: Number,
    median: Number,
    q3: Number,
    upper_whisker: Number,
    outliers: Sequence[Number] = (),
    fences: Pair = (),
    description: str = "",
    label: Text = "",
    limits: Pair = (),
) -> Figure:
    """A horizontal box plot. `fences` are dashed lines, and `label` names the axis, which covers `limits` too."""
    summary, far, dashed = (
        [to_float(value) for value in group]
        for group in ((lower_whisker, q1, median, q3, upper_whisker), outliers, fences)
    )
    frame, middle = _BOX_PLOT_FRAME, _BOX_PLOT_FRAME.top / 2
    axis = Axis.covering([*summary, *far, *dashed, *map(to_float, limits)], frame.width)
    low, left, centre, right, high = map(axis.place, summary)
    shapes = bottom_axis(frame, axis.ticks(axis.step(horizontal=True)), label, grid=True)
    captions: list[Box] = []
    for x in map(axis.place, dashed):
        shapes.append(Polyline(((x, 0), (x, frame.top)), "orange", 0.3, dashed=True))
        box = _stack(x, text_width("fence", SMALL) + 1, 3, captions, floor=frame.top + 0.2)
        shapes.append(_small_label(*box.centre, "fence"))
    shapes += [
        Polyline(((low, middle), (high, middle)), width=0.3),
        *(Polyline(((x, middle - 2), (x, middle + 2)), width=0.3) for x in (low, high)),
        Polygon(Box(left, middle - 4, right, middle + 4).corners, "pale", "black", 0.3),
        Polyline(((centre, middle - 4), (centre, middle + 4)), "blue", 0.7),
    ]
    circles: list[Box] = []
    for x in map(axis.place, far):
        box = _stack(x, 2 * DOT_RADIUS, 2 * DOT_RADIUS + 0.3, circles, floor=middle - DOT_RADIUS - 0.15)
        shapes.append(Circle(box.centre, DOT_RADIUS, "white", "black", 0.3))
    return fitted(shapes, description)


def value_axis(limits: Pair, label: Text = "") -> Figure:
    """The axis of `box_plot` with these `limits`, with nothing on it."""
    frame = _BOX_PLOT_FRAME
    axis = Axis.covering(list(map(to_float, limits)), frame.width)
    return fitted(bottom_axis(frame, axis.ticks(axis.step(horizontal=True)), label, grid=True), "An axis to draw on.")


def _small_label(x: float, y: float, text: Text) -> Shape:
    return label((x, y), text, size=SMALL)


def _stack(x: float, width: float, height: float, taken: list[Box], floor: float) -> Box:
    """The lowest free box centred on `x`, which is added to `taken`."""
    box = Box(x - width / 2, floor, x + width / 2, floor + height)
    while blockers := box.overlapping(taken):
        floor = max(blocker.top for blocker in blockers)
        box = Box(box.left, floor, box.right, floor + height)
    taken.append(box)
    return box
