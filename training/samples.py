"""Training samples: real and synthetic characters, distorted as pens, scanners and cell lines distort them."""

import cv2
import numpy as np

from mlexam.scan.glyphs import SYMBOLS, normalise
from training.strokes import CANVAS, scribble, write

SHARES = {"mnist": 0.53, "semeion": 0.17, "digit": 0.17, "sign": 0.04, "other": 0.09}
_GRID = np.dstack(np.meshgrid(np.arange(CANVAS), np.arange(CANVAS))).astype(np.float32) - CANVAS / 2


def read_mnist(folder, part):
    """`part` is `train` or `t10k`, as in the names of MNIST's uncompressed IDX files."""
    images = np.fromfile(folder / f"{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)
    return images, np.fromfile(folder / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)


class Samples:
    def __init__(self, mnist, semeion, rng):
        self.data = {"mnist": mnist, "semeion": semeion}
        self.rng = rng

    def batch(self, size):
        sources = self.rng.choice(list(SHARES), size, p=list(SHARES.values()))
        pictures, labels = zip(*map(self._character, sources), strict=True)
        return np.stack([normalise(self._distort(picture)) for picture in pictures]), np.array(labels, np.int64)

    def _character(self, source):
        rng = self.rng
        if source == "other":
            return self._other(), SYMBOLS.index("?")
        if source in ("digit", "sign"):
            label = rng.integers(10) if source == "digit" else SYMBOLS.index(rng.choice(list("--+")))
            return write(SYMBOLS[label], rng), label
        images, labels = self.data[source]
        index = rng.integers(len(images))
        if source == "mnist":
            return cv2.resize(images[index], (CANVAS, CANVAS)), labels[index]
        # Semeion's digits were stretched to fill a square, so give them back a likely width.
        width = int(rng.uniform(14, 30) if labels[index] == 1 else rng.uniform(24, 42))
        picture = np.zeros((CANVAS, CANVAS), np.uint8)
        picture[9:55, (CANVAS - width) // 2 :][:, :width] = cv2.resize(images[index], (width, 46))
        return picture, labels[index]

    def _other(self):
        first, second = (self._character("mnist")[0] for _ in range(2))
        chance = self.rng.random()
        if chance < 0.1:
            return scribble(self.rng)
        if chance < 0.8:
            return np.maximum(first, scribble(self.rng))
        return cv2.resize(np.hstack([first[:, 10:-10], second[:, 10:-10]]), (CANVAS, CANVAS))

    def _distort(self, picture):
        rng = self.rng
        turn, slant, stretch = rng.normal(0, 0.09), rng.normal(0, 0.16), np.exp(rng.normal(0.04, 0.16))
        matrix = np.array([[stretch, slant - turn], [turn, 1]], np.float32) * 1.08
        ripple = cv2.resize(rng.normal(0, 1.6, (4, 4, 2)).astype(np.float32), (CANVAS, CANVAS))
        places = cv2.transform(_GRID, matrix) + ripple + CANVAS / 2
        ink = cv2.remap(picture.astype(np.float32), places, None, cv2.INTER_LINEAR)

        # A low cut through the blurred stroke is a broad pen, a high cut a fine one.
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.8, 2.0))
        ink = np.clip((ink / ink.max() - rng.uniform(0.1, 0.62)) * rng.uniform(3, 10) + 0.3, 0, 1)
        side = int(rng.uniform(30, 60))
        ink = cv2.resize(ink, (side, side))
        if rng.random() < 0.3:
            ink = (ink > ink.max() * rng.uniform(0.3, 0.6)).astype(np.float32)
        if rng.random() < 0.5:
            ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.1))
        return self._clip(ink) if rng.random() < 0.15 else ink

    def _clip(self, ink):
        """Rubbing out a cell's line takes with it the edge of a character that touches the line."""
        turns = self.rng.integers(4)
        ink = np.rot90(ink, turns)
        rows = np.flatnonzero(ink.max(axis=1) > 0.4 * ink.max())
        return np.ascontiguousarray(np.rot90(ink[rows[0] + int(len(rows) * self.rng.uniform(0, 0.1)) :], -turns))
