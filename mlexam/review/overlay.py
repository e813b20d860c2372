"""Lays a model drawing over the axes that a student drew on."""

import re
from collections import Counter

from mlexam.core.document import Blocks, Picture
from mlexam.core.figure import Figure, Label, Polyline, Position

_NUMBER = re.compile(r"−?\d+([.,]\d+)?")


def overlay(canvas: Figure | Picture | None, drawing: Blocks) -> Figure | None:
    """What `drawing` adds to `canvas`, in the size of the canvas. None unless both have the same scales.

    A tree has no scale, and could be drawn anywhere.
    """
    match canvas, drawing:
        case Figure() as axes, [Figure() as figure] if _has_same_scales(axes, figure):
            printed = set(axes.shapes)
            added = (
                shape
                for shape in figure.shapes
                if not (shape in printed or isinstance(shape, Label))
                if not (isinstance(shape, Polyline) and shape.colour == "light")
            )
            return Figure(axes.width, axes.height, tuple(added), figure.description)
    return None


def _has_same_scales(axes: Figure, figure: Figure) -> bool:
    """Two numbers in the same places fix an axis. Those of the two axes are anchored differently."""
    printed = _numbers(axes)
    shared = Counter(anchor for anchor, _, _ in printed & _numbers(figure))
    return bool(printed) and all(shared[anchor] >= 2 for anchor, _, _ in printed)


def _numbers(figure: Figure) -> set[tuple[str, float, Position]]:
    labels = (shape for shape in figure.shapes if isinstance(shape, Label) and _NUMBER.fullmatch(shape.text))
    return {(label.anchor, float(label.text.replace("−", "-").replace(",", ".")), label.at) for label in labels}
