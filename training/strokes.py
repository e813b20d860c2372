"""Synthetic handwriting: characters as wobbly pen strokes.

MNIST has no signs, and few of the flagged ones, barred sevens and hooked nines that are usual in Europe.
"""

from functools import cache

import cv2
import numpy as np

# Styles of each character. A style is strokes parted by `|`; a stroke is points `xy` on a 10 x 10 grid, y downwards,
# which are joined by a smooth curve. A point given twice is a corner.
STYLES = {
    "0": [
        "50 21 04 17 49 88 94 71 40",
        "60 21 15 28 59 87 83 50 31",
        "40 12 06 39 78 95 81 50",
        "31 04 08 49 87 93 70 30 12",
        "30 03 07 39 78 94 71",
        "52 30 03 17 49 88 94 71 41 23",
    ],
    "1": [
        "50 55 59",
        "14 42 60 60 65 69",
        "23 50 50 55 59|19 59 99",
        "32 50 50 55 59",
        "04 33 60 60 65 69|29 69 99",
        "06 43 70 70 75 79",
        "24 43 60 60 55 59|39 59 79",
        "13 32 50 50 55 59 59 29 29 99",
        "25 53 60 60 64 68 89",
    ],
    "2": [
        "12 30 70 82 55 09 09 49 99",
        "12 40 81 74 48 19 07 36 68 99",
        "11 50 71 54 18 29 69 98",
        "10 40 70 70 44 09 09 59 99",
        "23 11 40 71 65 39 08 27 59 98",
        "21 40 61 54 27 19 19 48 98",
        "02 20 50 63 46 19 19 38 69 97",
    ],
    "3": [
        "11 40 81 73 44 44 85 97 59 18",
        "10 50 80 80 44 44 85 87 49 08",
        "21 50 71 34 34 75 77 49 19",
        "12 20 60 72 34 34 74 96 78 39 07",
        "10 50 62 34 34 64 86 68 19",
        "01 40 71 53 24 24 64 96 88 49 29",
    ],
    "4": [
        "20 13 05 05 55 95|70 75 79",
        "70 33 06 06 56 96|70 75 79",
        "50 23 06 36 96|64 67 69",
        "10 13 25 55 74|80 75 79",
        "40 13 06 26 65 83 83 76 69",
        "60 33 07 07 47 97|75 77 69",
        "69 65 60 60 33 06 06 56 96",
        "30 12 04 25 65 95|72 66 59",
        "50 22 05 16 56 74 74 77 79",
    ],
    "5": [
        "80 50 20 20 14 14 53 85 87 59 18",
        "20 22 24 24 64 86 68 39 08|20 50 90",
        "90 40 21 23 65 77 49 18",
        "21 13 14 14 54 76 68 39 18|31 60 90",
        "90 50 10 10 12 14 44 75 78 49 19",
        "30 22 13 13 53 85 88 49 07|41 70 90",
    ],
    "6": [
        "70 31 14 17 49 88 86 55 16",
        "60 23 06 29 69 97 75 36 28",
        "81 50 22 16 39 78 76 45 17",
        "40 13 06 28 69 98 86 56 39",
        "50 22 15 18 49 78 66 37 29",
        "60 32 15 18 59 87 75 45 07",
    ],
    "7": [
        "00 40 90 90 64 39",
        "10 40 80 80 64 49|25 55 95",
        "12 10 10 50 80 80 74 69",
        "11 20 51 80 80 65 49|15 55 94",
        "01 30 70 70 65 59|05 45 95",
        "13 10 10 40 70 70 65 59|35 65 95",
        "10 50 71 64 49|26 55 94",
        "10 40 70 70 55 39 39 26 26 55 95",
    ],
    "8": [
        "71 40 11 23 65 87 59 18 26 63 81 60",
        "50 21 23 54 83 81 50|54 15 18 59 98 85 54",
        "60 20 12 44 77 59 29 17 44 91",
        "44 12 30 71 63 35 17 39 78 76 44",
        "70 30 22 55 68 39 18 45 72 70",
        "50 31 43 76 88 49 07 35 62 50",
    ],
    "9": [
        "81 50 11 13 45 83 81 81 85 89",
        "81 50 11 13 45 83 81 81 85 78 49 18",
        "80 30 02 24 63 80 80 65 39",
        "71 40 11 13 44 72 72 85 88 59 19",
        "73 44 13 11 50 81 85 68 29",
        "60 21 03 34 62 70 70 84 87 59 08",
        "70 30 12 34 73 71 71 76 69 38",
    ],
    "-": ["05 55 95"],
    "+": ["05 55 95|50 55 59"],
    "x": ["00 55 99|90 55 09"],
}
CANVAS = 64
_STEPS = np.linspace(0, 1, 6)[:, np.newaxis] ** np.arange(4)
_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def write(symbol, rng, wobble=0.4, thickness=None):
    """A square picture of `symbol` in a random style; 255 is ink."""
    styles = _styles(symbol)
    offsets = rng.normal(0, wobble / (2 if symbol in "-+" else 1), (10, 10, 2))
    width = rng.uniform(2.4, 4.0) if symbol.isdigit() else 4.8
    strokes = [
        (points + offsets[points[:, 0], points[:, 1]] - 4.5) * (width, 4.8) + CANVAS / 2
        for points in styles[rng.integers(len(styles))]
    ]
    return draw(strokes, thickness or int(rng.integers(2, 6)))


def draw(strokes, thickness):
    """A smooth curve through the points of each stroke."""
    picture = np.zeros((CANVAS, CANVAS), np.uint8)
    for points in strokes:
        spans = points[np.clip(np.arange(len(points) - 1)[:, np.newaxis] + (-1, 0, 1, 2), 0, len(points) - 1)]
        curve = (_STEPS @ _CATMULL_ROM @ spans).reshape(-1, 2)
        cv2.polylines(picture, [np.round(curve * 8).astype(np.int32)], False, 255, thickness, cv2.LINE_AA, shift=3)
    return picture


@cache
def _styles(symbol):
    return [
        [np.array([(int(x), int(y)) for x, y in stroke.split()]) for stroke in style.split("|")]
        for style in STYLES[symbol]
    ]
