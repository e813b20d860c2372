"""Lays a model drawing over what a student drew on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from mlexam.core.document import Beside, Blocks, Picture
from mlexam.core.drawing.axes import NUMBERS_BELOW, NUMBERS_LEFT
from mlexam.core.drawing.marks import bounds
from mlexam.core.figure import Circle, Figure, Label, Polyline, Position, Shape
from mlexam.frozen.sheet import Rect

_NUMBER = re.compile(r"−?\d+([.,]\d+)?")
# The share of the canvas that a drawing fills where no axis places it, and of the width where one axis does.
_FILL, _SPREAD = 0.9, 0.75
_NEAR = 0.1
_BORDER = 1
"""Round a figure in a page, in millimetres."""


@dataclass(frozen=True)
class Overlay:
    """`place` is in shares of the canvas. Along the `free` directions, x and y, no printed axis fixes it."""

    shown: Figure | Picture
    place: Rect
    free: str


class _Map(NamedTuple):
    """From the drawing to the canvas, in one direction."""

    scale: float
    shift: float

    def __call__(self, at: float) -> float:
        return at * self.scale + self.shift


class _Axis(NamedTuple):
    """`to_page` places a value. `line` is where the axis runs, in the other direction."""

    to_page: _Map
    line: float


def overlay(canvas: Figure | Picture | None, drawing: Blocks) -> Overlay | None:
    """The first figure or picture of `drawing`, on the axes of `canvas` as far as both have any, and else centred."""
    blocks = (each for block in drawing for each in (block.blocks if isinstance(block, Beside) else [block]))
    model = next((block for block in blocks if isinstance(block, Figure | Picture)), None)
    if not (canvas and model):
        return None
    if isinstance(canvas, Figure) and isinstance(model, Figure) and (scaled := _on_axes(canvas, model)):
        return scaled
    # A picture with the answer drawn into it covers the printed one exactly.
    fill = 1 if isinstance(model, Picture) else _FILL
    scale = fill * min(canvas.width / model.width, canvas.height / model.height)
    return Overlay(model, _place(canvas, model, scale), "xy")


def _place(canvas: Figure | Picture, shown: Figure | Picture, scale: float) -> Rect:
    border = 2 * _BORDER * isinstance(shown, Figure)
    width, height = (shown.width + border) * scale / canvas.width, (shown.height + border) * scale / canvas.height
    return Rect((1 - width) / 2, (1 - height) / 2, width, height)


def _on_axes(canvas: Figure, model: Figure) -> Overlay | None:
    """What `model` adds to `canvas`, in its size and to its scales. None unless they have an axis in common."""
    printed, drawn = _axes(canvas), _axes(model)
    maps = {name: _between(drawn[name].to_page, printed[name].to_page) for name in printed.keys() & drawn.keys()}
    if not maps:
        return None
    added = list(_without_axes(model, {name: drawn[name] for name in maps}))
    # With one axis, a drawing stands on the printed line, or is spread out beside it.
    extent = bounds(added)
    spread = _SPREAD * canvas.width / max(extent.width, 1)
    x = maps.get("x") or _Map(spread, canvas.width / 2 - spread * extent.centre[0])
    y = maps.get("y") or _Map(1, printed["x"].line - drawn["x"].line)
    known = set(map(_rounded, canvas.shapes))
    shapes = tuple(shape for shape in (_moved(each, x, y) for each in added) if _rounded(shape) not in known)
    free = "".join(name for name in "xy" if name not in maps)
    return Overlay(Figure(canvas.width, canvas.height, shapes, model.description), _place(canvas, canvas, 1), free)


def _axes(figure: Figure) -> dict[str, _Axis]:
    """They are known by their numbers: the lowest row of centred ones, and the leftmost column of those set right."""
    labels = [shape for shape in figure.shapes if isinstance(shape, Label) and _NUMBER.fullmatch(shape.text)]
    axes = {}
    for name, along, anchor, gap in (("x", 0, "middle", NUMBERS_BELOW), ("y", 1, "end", NUMBERS_LEFT)):
        lines: dict[float, dict[float, float]] = defaultdict(dict)
        for label in (label for label in labels if label.anchor == anchor):
            lines[label.at[1 - along]][float(label.text.replace("−", "-").replace(",", "."))] = label.at[along]
        if lines and len(places := lines[min(lines)]) > 1:
            low, high = min(places), max(places)
            unit = (places[high] - places[low]) / (high - low)
            axes[name] = _Axis(_Map(unit, places[low] - low * unit), min(lines) + gap)
    return axes


def _between(drawn: _Map, printed: _Map) -> _Map:
    ratio = printed.scale / drawn.scale
    return _Map(ratio, printed.shift - ratio * drawn.shift)


def _without_axes(model: Figure, axes: dict[str, _Axis]) -> Iterator[Shape]:
    """Nor the grid, nor the titles and the legend round it."""
    lines = [shape for shape in model.shapes if isinstance(shape, Polyline) and shape.colour in ("light", "grey")]
    grid = {line for line in lines if line.colour == "light"}
    frame = bounds(lines if grid else model.shapes).grown(_NEAR)
    left, bottom = (axes[name].line + _NEAR if name in axes else -inf for name in "yx")
    for shape in model.shapes:
        box = bounds([shape])
        is_inside = left < box.right and box.left < frame.right and bottom < box.top and box.bottom < frame.top
        if is_inside and shape not in grid:
            yield shape


def _rounded(shape: Shape) -> tuple[object, ...]:
    return type(shape), *(round(edge, 2) for edge in bounds([shape]))


def _moved(shape: Shape, x: _Map, y: _Map) -> Shape:
    """Text and markers keep their size."""

    def to(at: Position) -> Position:
        return x(at[0]), y(at[1])

    if isinstance(shape, Label):
        return replace(shape, at=to(shape.at))
    if isinstance(shape, Circle):
        return replace(shape, centre=to(shape.centre))
    return replace(shape, points=tuple(map(to, shape.points)))
