"""Reads a tick box."""

from mlexam.frozen.sheet import Rect
from mlexam.scan.locating import Array
from mlexam.scan.network import Layer, Network
from mlexam.scan.transcript import CROSSED_OUT, FILLED, ILLEGIBLE, TICK, Chances

MARKS = "", TICK, FILLED, CROSSED_OUT, ILLEGIBLE
NETWORK = Network(
    "ticks",
    height=20,
    margins=(14, 14),
    layers=(
        Layer(16, (5, 5), (2, 2)),
        Layer(24, (3, 3), (2, 2)),
        Layer(24, (3, 3)),
        Layer(40, (3, 3), (2, 2)),
        Layer(40, (3, 3)),
        Layer(32, (6, 6)),
        Layer(len(MARKS), (1, 1)),
    ),
)
CLEAR = 0.9
"""A mark with a lesser chance is illegible."""


def read_tick(ink: Array, box: Rect, page_height: float) -> Chances:
    """`ink` is a straightened page. The key must not settle a tick, since a guess hits it so often."""
    (chances,) = NETWORK.chances(NETWORK.view(ink, [box], page_height), len(MARKS))
    return {MARKS[chances.argmax()] if chances.max() >= CLEAR else ILLEGIBLE: 1}
