"""The merges of a hierarchical clustering."""

from collections.abc import Collection, Hashable, Sequence
from typing import TypeAlias

from mlexam.core.drawing.axes import Axis, left_axis
from mlexam.core.drawing.geometry import Box, Number, to_float
from mlexam.core.drawing.marks import fitted
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, block_width, label, wrap
from mlexam.core.figure import Figure, Polyline

Merge: TypeAlias = tuple[Collection[Hashable], Collection[Hashable], Number]

_HEIGHT = 42
_USUAL_WIDTH = 60
_WIDEST = 135
_NAME_WIDTH = 30


def dendrogram(
    names: Sequence[Text],
    merges: Sequence[Merge],
    description: str,
    cut: Number | None = None,
    y_label: Text = "Height",
    top: Number = 0,
) -> Figure:
    """Members are names or their positions in `names`. Leaves are reordered so that no branches cross.

    The axis reaches at least to `top`.
    """
    position: dict[Hashable, int] = {key: index for index, name in enumerate(names) for key in (index, name)}
    joins = [
        (frozenset(position[member] for member in left), frozenset(position[member] for member in right), to_float(at))
        for left, right, at in merges
    ]
    cuts = [] if cut is None else [to_float(cut)]
    axis = Axis.covering([0.0, to_float(top), *(height for _, _, height in joins), *cuts], _HEIGHT, from_zero=True)

    captions = [wrap(name, _NAME_WIDTH) for name in names]
    pitch = max(_USUAL_WIDTH / len(names), max(map(block_width, captions)) + 2)
    upward = pitch * len(names) > _WIDEST
    if upward:
        pitch = max(_WIDEST / len(names), LINE_HEIGHT * max(map(len, captions)) + 0.5)
    frame = Box(0, 0, pitch * len(names), _HEIGHT)
    shapes = left_axis(frame, axis.ticks(axis.step(horizontal=False)), y_label, grid=True)

    tops = {}
    for place, leaf in enumerate(_leaf_order(len(names), [(left, right) for left, right, _ in joins])):
        x, lines = (place + 0.5) * pitch, captions[leaf]
        tops[frozenset([leaf])] = x, axis.place(0)
        shapes += (
            block((x, -1), lines, "end", upward=True)
            if upward
            else block((x, -1 - LINE_HEIGHT * len(lines) / 2), lines)
        )
    for left, right, height in joins:
        first, second, y = tops[left], tops[right], axis.place(height)
        shapes.append(Polyline((first, (first[0], y), (second[0], y), second), "blue", 0.4))
        tops[left | right] = (first[0] + second[0]) / 2, y
    for y in map(axis.place, cuts):
        shapes.append(Polyline(((0, y), (frame.right, y)), "orange", 0.35, dashed=True))
        shapes.append(label((frame.right + 1, y), "cut", "start", SMALL))
    return fitted(shapes, description)


def height_axis(top: Number, y_label: Text = "Height") -> Figure:
    """The axis of a dendrogram, without the leaves, whose order would give the merges away."""
    frame = Box(0, 0, _WIDEST, 1.5 * _HEIGHT)
    axis = Axis.covering([0.0, to_float(top)], frame.height, from_zero=True)
    shapes = left_axis(frame, axis.ticks(axis.step(horizontal=False)), y_label, grid=True)
    room_for_names = Polyline(((0, -8), (1, -8)), "white")
    return fitted([*shapes, room_for_names], "An axis of heights to draw on.")


def _leaf_order(leaves: int, joins: Sequence[tuple[frozenset[int], frozenset[int]]]) -> list[int]:
    clusters = {frozenset([leaf]): [leaf] for leaf in range(leaves)}
    for left, right in joins:
        first, second = sorted((clusters.pop(left), clusters.pop(right)), key=min)
        clusters[left | right] = first + second
    return [leaf for cluster in sorted(clusters.values(), key=min) for leaf in cluster]
