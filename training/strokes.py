"""Synthetic handwriting: characters as wobbly pen strokes.

MNIST has no signs, and few of the flagged ones, barred sevens and hooked nines that are usual in Europe.
"""

import cv2
import numpy as np

# Styles of each character. A style is strokes parted by `|`; a stroke is points `xy` on a 10 x 10 grid, y downwards,
# which are joined by a smooth curve. A point given twice is a corner.
STYLES = {
    "0": ["50 21 04 17 49 88 94 71 40", "60 21 15 28 59 87 83 50 31", "40 12 06 39 78 95 81 50"],
    "1": ["50 55 59", "14 42 60 60 65 69", "23 50 50 55 59|19 59 99", "32 50 50 55 59", "04 33 60 60 65 69|29 69 99"],
    "2": ["12 30 70 82 55 09 09 49 99", "12 40 81 74 48 19 07 36 68 99", "11 50 71 54 18 29 69 98"],
    "3": ["11 40 81 73 44 44 85 97 59 18", "10 50 80 80 44 44 85 87 49 08", "21 50 71 34 34 75 77 49 19"],
    "4": [
        "20 13 05 05 55 95|70 75 79",
        "70 33 06 06 56 96|70 75 79",
        "50 23 06 36 96|64 67 69",
        "10 13 25 55 74|80 75 79",
    ],
    "5": ["80 50 20 20 14 14 53 85 87 59 18", "20 22 24 24 64 86 68 39 08|20 50 90", "90 40 21 23 65 77 49 18"],
    "6": ["70 31 14 17 49 88 86 55 16", "60 23 06 29 69 97 75 36 28", "81 50 22 16 39 78 76 45 17"],
    "7": [
        "00 40 90 90 64 39",
        "10 40 80 80 64 49|25 55 95",
        "12 10 10 50 80 80 74 69",
        "11 20 51 80 80 65 49|15 55 94",
    ],
    "8": ["71 40 11 23 65 87 59 18 26 63 81 60", "50 21 23 54 83 81 50|54 15 18 59 98 85 54"],
    "9": ["81 50 11 13 45 83 81 81 85 89", "81 50 11 13 45 83 81 81 85 78 49 18", "80 30 02 24 63 80 80 65 39"],
    "-": ["05 55 95"],
    "+": ["05 55 95|50 55 59"],
    "x": ["00 55 99|90 55 09"],
}
CANVAS = 64
_STEPS = np.linspace(0, 1, 6)[:, np.newaxis] ** np.arange(4)
_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def write(symbol, rng, wobble=0.4):
    """A square picture of `symbol` in a random style; 255 is ink."""
    style = rng.choice(STYLES[symbol])
    offsets = rng.normal(0, wobble / (2 if symbol in "-+" else 1), (10, 10, 2))
    width = rng.uniform(2.4, 4.0) if symbol.isdigit() else 4.8
    strokes = []
    for stroke in style.split("|"):
        points = np.array([(int(x), int(y)) for x, y in stroke.split()])
        strokes.append((points + offsets[points[:, 0], points[:, 1]] - 4.5) * (width, 4.8) + CANVAS / 2)
    return _draw(strokes, rng)


def scribble(rng):
    """What people draw over a character that they take back: a zigzag, loops, a cross or a few slashes."""
    style = rng.integers(4)
    if style == 0:
        turns = rng.integers(5, 14)
        points = np.column_stack([np.resize([12, 52], turns), np.linspace(10, 54, turns)])
        return _draw([points[:, :: rng.choice([1, -1])] + rng.normal(0, 3, (turns, 2))], rng)
    if style == 1:
        return _draw([rng.uniform(8, 56, (rng.integers(8, 20), 2))], rng)
    if style == 2:
        return write("x", rng, wobble=0.7)
    line = np.array([(10, 32), (54, 32)]) + np.array([(0, 1), (0, -1)]) * rng.uniform(-20, 20)
    return _draw([line + np.array([0, rise]) + rng.normal(0, 2, (2, 2)) for rise in (-6, 6)], rng)


def _draw(strokes, rng):
    picture = np.zeros((CANVAS, CANVAS), np.uint8)
    thickness = int(rng.integers(2, 6))
    for points in strokes:
        padded = np.vstack([points[0], points, points[-1]])
        spans = np.lib.stride_tricks.sliding_window_view(padded, 4, axis=0).transpose(0, 2, 1)
        curve = (_STEPS @ _CATMULL_ROM @ spans).reshape(-1, 2)
        cv2.polylines(picture, [np.round(curve * 8).astype(np.int32)], False, 255, thickness, cv2.LINE_AA, shift=3)
    return picture
