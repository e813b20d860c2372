"""Fully connected layers of units."""

from collections.abc import Sequence
from itertools import pairwise

from mlexam.core.drawing.geometry import between, towards
from mlexam.core.drawing.marks import arrow, fitted, oval
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, block_width, label, label_box, wrap
from mlexam.core.figure import Figure, Polygon, Shape

_NAME_WIDTH = 24
_WEIGHT_PITCH = 4.6


def network(
    layers: Sequence[Sequence[Text]], description: str, weights: Sequence[Sequence[Sequence[Text]]] | None = None
) -> Figure:
    """Layers from left to right. `weights[layer][to][source]` labels an edge, legibly for up to three units a layer."""
    names = [[wrap(name, _NAME_WIDTH) for name in layer] for layer in layers]
    height = max(8, LINE_HEIGHT * max(len(lines) for layer in names for lines in layer) + 3)
    widths = [max(height, max(map(block_width, layer)) + 3) for layer in names]
    pitch = max(height + 3, _WEIGHT_PITCH * (max(map(len, layers[1:])) + 1) if weights else 0)

    xs = [0.0]
    for index, (sources, targets) in enumerate(pairwise(layers)):
        gap = 16.0
        if weights:
            widest = max(block_width(row, SMALL) for row in weights[index])
            # Wide labels need flat edges, or they would cover their neighbours' lines.
            climb = pitch * (len(sources) + len(targets) - 2) / 2
            gap = max(1.5 * gap + widest, (widest / 2 + 2) * (len(targets) + 1), climb * widest / 6)
        xs.append(xs[-1] + (widths[index] + widths[index + 1]) / 2 + gap)
    rows = [[pitch * ((len(layer) - 1) / 2 - unit) for unit in range(len(layer))] for layer in layers]

    edges: list[Shape] = []
    captions: list[Shape] = []
    for index in range(len(layers) - 1):
        # Edges run between the centres of the facing round ends of two units.
        left, right = xs[index] + (widths[index] - height) / 2, xs[index + 1] - (widths[index + 1] - height) / 2
        # At this share of the way the edges are evenly spaced, so their labels are too.
        share = 1 / (len(rows[index + 1]) + 1)
        for target, target_y in enumerate(rows[index + 1]):
            for source, source_y in enumerate(rows[index]):
                start, end = (left, source_y), (right, target_y)
                edges += arrow((start, towards(end, start, height / 2)), 0.2)
                if weights and (text := weights[index][target][source]):
                    caption = label(between(start, end, share), text, size=SMALL)
                    captions += [Polygon(label_box(caption).grown(0.25).corners, "white", None), caption]
    units: list[Shape] = []
    for index, layer in enumerate(names):
        for y, lines in zip(rows[index], layer, strict=True):
            units.append(oval((xs[index], y), widths[index], height, "pale" if index else "white"))
            units += block((xs[index], y), lines)
    return fitted([*edges, *units, *captions], description)
