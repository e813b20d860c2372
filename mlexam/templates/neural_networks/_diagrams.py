"""Diagrams of small fully connected networks."""

from mlexam.authoring import Figure, drawing

MAX_UNITS_DRAWN = 6
MAX_LAYERS_DRAWN = 5


def can_draw(sizes: list[int]) -> bool:
    return len(sizes) <= MAX_LAYERS_DRAWN and max(sizes) <= MAX_UNITS_DRAWN


def diagram(sizes: list[int]) -> Figure:
    """Inputs are x, outputs o and hidden units h, with the layer's number first if several layers are hidden."""
    inputs, *hidden, outputs = sizes
    layers = [_units("h", size, f"{number}," if len(hidden) > 1 else "") for number, size in enumerate(hidden, 1)]
    return drawing.network(
        [_units("x", inputs), *layers, _units("o", outputs)],
        "The network, with its inputs on the left and each unit joined to all of the next layer.",
    )


def _units(symbol: str, count: int, prefix: str = "") -> list[drawing.Text]:
    return [(symbol, f"{prefix}{unit}") for unit in range(1, count + 1)]
