"""The key to named layers, above the data or beside it."""

from collections.abc import Iterable, Sequence

from mlexam.core.drawing.geometry import Box
from mlexam.core.drawing.layers import Curve, Dots, Layer, Rings, Straight
from mlexam.core.drawing.marks import marker, series_colour
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, block_width, label, wrap
from mlexam.core.figure import Circle, Polyline, Position, Shape

LINE_WIDTH = 0.4
LINE_MARKER_RADIUS = 0.7
_SAMPLE_LENGTH = 6
_SPACING = 3
_ROW = 4.4

Named = Dots | Rings | Curve | Straight


def needs_markers(layers: Iterable[Layer]) -> bool:
    """Whether two named lines differ only in colour, and so would look alike in black and white."""
    styles = {(line.dashed, line.series) for line in layers if isinstance(line, Curve | Straight) and line.name}
    return len(styles) > len({dashed for dashed, _ in styles})


def _named(layers: Iterable[Layer]) -> dict[Text, Named]:
    """A repeated name is listed once."""
    named: dict[Text, Named] = {}
    for layer in layers:
        if isinstance(layer, Named) and layer.name:
            named.setdefault(layer.name, layer)
    return named


def legend_beside(layers: Sequence[Layer], room: Box) -> list[Shape]:
    """One entry to a row from the top of `room`, or nothing if they do not fit."""
    named, marked = _named(layers), needs_markers(layers)
    sample = max(map(_sample_width, named.values()), default=0)
    if sample + 1 + block_width(list(named), SMALL) > room.width or _ROW * len(named) > room.height:
        return []
    shapes: list[Shape] = []
    for row, (name, layer) in enumerate(named.items()):
        y = room.top - _ROW * (row + 0.5)
        shapes += _sample(layer, (room.left + sample / 2, y), marked)
        shapes.append(label((room.left + sample + 1, y), name, "start", SMALL))
    return shapes


def legend_above(layers: Sequence[Layer], left: float, bottom: float, width: float) -> list[Shape]:
    """Entries flowing in rows, the last of which stands on `bottom`."""
    rows: list[list[tuple[float, Named, list[Text]]]] = []
    used = width
    for name, layer in _named(layers).items():
        lines = wrap(name, width - _sample_width(layer) - 1, SMALL)
        needed = _sample_width(layer) + 1 + block_width(lines, SMALL)
        if used + needed > width:
            rows.append([])
            used = 0
        rows[-1].append((left + used, layer, lines))
        used += needed + _SPACING
    shapes: list[Shape] = []
    top, marked = bottom, needs_markers(layers)
    for row in reversed(rows):
        height = LINE_HEIGHT * max(len(lines) for _, _, lines in row) + 0.6
        for x, layer, lines in row:
            shapes += _sample(layer, (x + _sample_width(layer) / 2, top + height / 2), marked)
            shapes += block((x + _sample_width(layer) + 1, top + height / 2), lines, "start", SMALL)
        top += height
    return shapes


def _sample_width(layer: Named) -> float:
    return _SAMPLE_LENGTH if isinstance(layer, Curve | Straight) else 3


def _sample(layer: Named, at: Position, marked: bool) -> list[Shape]:
    if isinstance(layer, Dots):
        return [marker(at, layer.series, 1.25, hollow=True) if layer.emphasis else marker(at, layer.series)]
    if isinstance(layer, Rings):
        return [Circle(at, 1.4)]
    x, y = at
    ends = (x - _SAMPLE_LENGTH / 2, y), (x + _SAMPLE_LENGTH / 2, y)
    line = Polyline(ends, series_colour(layer.series), LINE_WIDTH, layer.dashed)
    return [line, marker(at, layer.series, LINE_MARKER_RADIUS, hollow=True)] if marked else [line]
