"""Layers of data on a pair of axes."""

from dataclasses import replace

from mlexam.core.drawing.axes import NUMBERS_HEIGHT, Axis, bottom_axis, left_axis, numbers_width, title_room
from mlexam.core.drawing.geometry import Box, Pair
from mlexam.core.drawing.layers import Bars, Layer
from mlexam.core.drawing.legend import legend_above, legend_beside, needs_markers
from mlexam.core.drawing.marks import MARGIN, bounds
from mlexam.core.drawing.painter import Painter, data_points, depth
from mlexam.core.drawing.text import SMALL, Text, text_width
from mlexam.core.figure import Figure

# Room for a large marker on the edge of the frame.
_OVERHANG = 2.6
_USUAL_NUMBERS_WIDTH = 6
_LEGEND_OVERRUN = 8


def plot(
    *layers: Layer,
    description: str,
    x_label: Text = "",
    y_label: Text = "",
    equal: bool = False,
    x_range: Pair | None = None,
    y_range: Pair | None = None,
    width: float = 80,
    height: float = 60,
    grid: bool = True,
) -> Figure:
    """A plot of about `width` by `height`, and a legend. What lies outside a given range is cut off.

    `equal` gives both axes one scale, so that distances and angles are true; one side then comes out shorter.
    The legend goes in the width that this frees, if it fits there, and otherwise adds to the height.
    """
    data = [(layer, data_points(layer)) for layer in sorted(layers, key=depth)]
    xs, ys = ([point[axis] for _, points in data for point in points] for axis in (0, 1))
    histogram = any(isinstance(layer, Bars) for layer in layers)
    y = Axis.covering(ys, height - NUMBERS_HEIGHT - title_room(x_label, width) - _OVERHANG, y_range, histogram)
    x = Axis.covering(xs, width - _USUAL_NUMBERS_WIDTH - title_room(y_label, y.length) - _OVERHANG, x_range)
    if equal:
        scale = min(x.scale, y.scale)
        shortest = 0.6 * min(x.length, y.length)
        x = x.rescaled(scale, shortest if x_range is None else 0)
        y = y.rescaled(scale, shortest if y_range is None else 0)
    x_step, y_step = x.step(horizontal=True), y.step(horizontal=False)
    if equal:
        x_step = y_step = max(x_step, y_step)

    y = replace(y, start=MARGIN + NUMBERS_HEIGHT + title_room(x_label, x.length))
    y_ticks = y.ticks(y_step)
    half_number = max((text_width(text, SMALL) / 2 for _, text in x.ticks(x_step)), default=0)
    x = replace(x, start=MARGIN + max(numbers_width(y_ticks) + title_room(y_label, y.length), half_number))
    frame = Box(x.start, y.start, x.start + x.length, y.start + y.length)

    painter = Painter(x, y, needs_markers(layers))
    for layer, points in data:
        painter.paint(layer, points)
    spare = Box(frame.right + _OVERHANG + 0.5, frame.bottom, width + _LEGEND_OVERRUN * equal, frame.top)
    key = legend_beside(layers, spare) or legend_above(layers, frame.left, frame.top + _OVERHANG - 1, frame.width)
    shapes = (
        *painter.fills,
        *bottom_axis(frame, x.ticks(x_step), x_label, grid and not histogram),
        *left_axis(frame, y_ticks, y_label, grid),
        *painter.shapes,
        *painter.labels(),
        *key,
    )
    reach = bounds(key).grown(MARGIN)
    right, top = frame.right + max(_OVERHANG, half_number), frame.top + _OVERHANG
    return Figure(max(right, reach.right), max(top, reach.top), shapes, description)
