"""Samples for the digit model: real and synthetic characters, and things that are no character."""

import cv2
import numpy as np

from mlexam.scan.glyphs import SIDE, SYMBOLS, normalise
from training.crossing import MARKS, cross, scribble
from training.distorting import BROAD, FINE, as_path, bend, centre_line, scan, widen
from training.strokes import CANVAS, write

DIGITS = {"mnist": 0.52, "semeion": 0.13, "synthetic": 0.2}
OTHERS = {
    "slash": 0.037,
    "slashes": 0.015,
    "cross": 0.015,
    "scribble": 0.025,
    "blot": 0.005,
    "overwritten": 0.005,
    "pair": 0.01,
    "scrawl": 0.008,
}
SHARES = DIGITS | OTHERS | {"sign": 0.03}
# Semeion names no writers, but comes in batches of them. The last batch starts here, and is not trained on.
_LAST_BATCH = 1195
_PATH_WIDTH = 2
# Under a broader pen a cross-out is a blob, and so is an honest 8.
_OTHER_PENS = 2.5, 7


def read_digits(mnist_folder, semeion_file, held_out):
    """The images and labels of each source: those to train on, or those that are kept out of training."""
    part = "t10k" if held_out else "train"
    images = np.fromfile(mnist_folder / f"{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)
    labels = np.fromfile(mnist_folder / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)
    rows = slice(_LAST_BATCH, None) if held_out else slice(_LAST_BATCH)
    with np.load(semeion_file) as stored:
        return {"mnist": (images, labels), "semeion": (stored["images"][rows], stored["labels"][rows])}


class Samples:
    def __init__(self, digits, rng):
        self.digits, self.rng = digits, rng
        self._paths = {}

    def draw(self, count, shares=SHARES):
        """Normalised glyphs as bytes, and their labels."""
        glyphs, labels = np.empty((count, SIDE, SIDE), np.uint8), np.empty(count, np.int64)
        chances = np.divide(list(shares.values()), sum(shares.values()))
        for index, source in enumerate(self.rng.choice(list(shares), count, p=chances).tolist()):
            picture, labels[index] = self.picture(source)
            glyphs[index] = normalise(scan(picture, self.rng)) * 255
        return glyphs, labels

    def picture(self, source):
        """What is on the paper, and its label."""
        rng = self.rng
        if source in OTHERS:
            return self._inked(self._other(source), *_OTHER_PENS), SYMBOLS.index("?")
        if source == "sign":
            sign = "--+"[rng.integers(3)]
            return self._inked(as_path(write(sign, rng, thickness=1))), SYMBOLS.index(sign)
        if source != "synthetic" and rng.random() < 0.45:
            # Thinning loses the blots and tapers of the writer's own pen.
            index = rng.integers(len(self.digits[source][1]))
            picture = widen(bend(self._original(source, index), rng), rng, rng.uniform(-7, 5.5))
            return picture, self.digits[source][1][index]
        path, label = self._path(source)
        return self._inked(path), label

    def _inked(self, path, finest=FINE, broadest=BROAD):
        width = finest + (broadest - finest) * self.rng.random() ** 1.3
        return widen(bend(path, self.rng), self.rng, width - _PATH_WIDTH)

    def _path(self, source):
        if source == "synthetic":
            label = self.rng.integers(10)
            return as_path(write(SYMBOLS[label], self.rng, self.rng.uniform(0.2, 0.55), thickness=1)), label
        index = self.rng.integers(len(self.digits[source][1]))
        if (source, index) not in self._paths:
            self._paths[source, index] = centre_line(self._original(source, index))
        return self._paths[source, index], self.digits[source][1][index]

    def _original(self, source, index):
        image, label = (column[index] for column in self.digits[source])
        if source == "mnist":
            return cv2.resize(image, (CANVAS, CANVAS))
        # Semeion's digits were stretched to fill a square, so give them back a likely width.
        width = 22 if label == 1 else 34
        picture = np.zeros((CANVAS, CANVAS), np.uint8)
        picture[9:55, (CANVAS - width) // 2 :][:, :width] = cv2.resize(image, (width, 46))
        return picture

    def _any_path(self):
        return self._path(("mnist", "mnist", "semeion", "synthetic")[self.rng.integers(4)])

    def _other(self, source):
        rng = self.rng
        if source == "scrawl":
            return as_path((scribble, cross)[rng.integers(2)](rng, 1))
        if source == "pair":
            pair = np.hstack([self._any_path()[0][:, 10:-10] for _ in range(2)])
            return as_path(cv2.resize(pair, (CANVAS, CANVAS)))
        while True:
            first, label = self._any_path()
            if source == "overwritten":
                second, other = self._any_path()
                second = np.roll(second, rng.choice([-1, 1], 2) * rng.integers(2, 6, 2), (0, 1))
            else:
                second, other = as_path(MARKS[source](rng, 1)), None
            # A mark that only retraces the digit, or makes a 7 of a 1, must not teach the model to doubt digits.
            hidden = source in ("slash", "overwritten") and min(_apart(first, second), _apart(second, first)) < 0.45
            if not hidden and label != other and not (source == "overwritten" and 1 in (label, other)):
                return np.maximum(first, second)


def _apart(path, other):
    """The share of `path` that keeps clear of `other`."""
    near = cv2.dilate(other, np.ones((5, 5), np.uint8))
    return np.count_nonzero(path > near) / np.count_nonzero(path)
