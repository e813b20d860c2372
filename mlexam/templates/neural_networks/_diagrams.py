"""Diagrams of small fully connected networks."""

from mlexam.authoring import drawing

MAX_UNITS_DRAWN = 6
MAX_LAYERS_DRAWN = 5


def can_draw(sizes: list[int]) -> bool:
    return len(sizes) <= MAX_LAYERS_DRAWN and max(sizes) <= MAX_UNITS_DRAWN


def unit_names(symbol: str, count: int) -> list[drawing.Text]:
    return [(symbol, str(unit)) for unit in range(1, count + 1)]
