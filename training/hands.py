"""The shapes of characters, real and synthetic, in a form that any pen can trace."""

from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from training.strokes import STYLES, curve, strokes_of

CANVAS = 64
_SIZE = 44
# Each neighbour of a pixel is one bit, clockwise from the top.
_NEIGHBOURS = np.float32([[128, 1, 2], [64, 0, 4], [32, 16, 8]])


class Glyph(NamedTuple):
    """A character in the middle of the canvas. `stroke` is the width of the pen that wrote it, if there was one."""

    distances: np.ndarray
    """From each pixel to the path of the pen."""
    width: float
    height: float
    stroke: float | None = None


class Hands:
    """Characters from `.npz` files of `images`, where 255 is ink, and `labels`. What they lack is synthetic.

    A file is used in proportion to the cube root of its size, so that a large one does not drown the others.
    Synthetic characters count as a file with `synthetic` of each. They stray from their style by up to `wobble`.
    The `blotted` share of real characters is traced as if the ink had run, which closes small loops and gaps.
    """

    def __init__(self, files=(), synthetic=0, wobble=0.2, blotted=0):
        self._sources = defaultdict(list)
        for file in files:
            with np.load(file) as stored:
                images, labels = stored["images"], stored["labels"].astype(str)
            for symbol in np.unique(labels).tolist():
                examples = images[labels == symbol]
                self._sources[symbol].append((len(examples), _picker(examples, blotted)))
        for symbol in STYLES:
            self._sources[symbol].append((synthetic or 1e-24, partial(_synthetic, symbol, wobble)))
        self.letters = [symbol for symbol in self._sources if symbol not in "0123456789+-/"]

    def __contains__(self, symbol):
        return symbol in self._sources

    def glyph(self, symbol, rng):
        counts, pickers = zip(*self._sources[symbol], strict=True)
        limits = np.cbrt(counts).cumsum()
        return pickers[limits.searchsorted(rng.random() * limits[-1])](rng)


def distances_to(strokes, shape):
    """From each pixel of a picture to the nearest of the strokes, which are given in pixels."""
    paper = np.ones(shape, np.uint8)
    cv2.polylines(paper, [np.round(curve(points)).astype(np.int32) for points in strokes], False, 0)
    return cv2.distanceTransform(paper, cv2.DIST_L2, 3)


def _synthetic(symbol, wobble, rng):
    strokes = [points * _SIZE for points in strokes_of(symbol, rng, wobble * rng.uniform(0.4, 1))]
    low, high = np.vstack(strokes).min(axis=0), np.vstack(strokes).max(axis=0)
    centred = [points + (CANVAS - low - high) / 2 for points in strokes]
    return Glyph(distances_to(centred, (CANVAS, CANVAS)), *(high - low))


def _picker(images, blotted):
    traced = cache(lambda index, spread: _trace(images[index], spread))
    return lambda rng: traced(rng.integers(len(images)), 4 if blotted and rng.random() < blotted else 1)


def _trace(image, spread):
    left, top, width, height = cv2.boundingRect((image > 100).view(np.uint8))
    scale = _SIZE / max(width, height)
    shift = (CANVAS - 1) / 2 - scale * np.array([left + (width - 1) / 2, top + (height - 1) / 2])
    fitted = cv2.warpAffine(image, np.column_stack([np.eye(2) * scale, shift]), (CANVAS, CANVAS))
    fitted = cv2.GaussianBlur(cv2.dilate(fitted, np.ones((spread, spread), np.uint8)), (5, 5), 0.8)
    ink = (fitted > 0.42 * fitted.max()).view(np.uint8)
    path = _centre_line(ink.copy())
    outside, inside, to_path = (cv2.distanceTransform(area, cv2.DIST_L2, 3) for area in (1 - ink, ink, 1 - path))
    half = float(np.median(inside[path > 0])) if path.any() else float(inside.max())
    # The outline keeps the blots and tapers of the writer's own pen, and the path keeps a finer pen from breaking.
    distances = np.minimum(np.maximum(outside - inside + half, 0), to_path)
    return Glyph(distances.astype(np.float16), width * scale, height * scale, 2 * half - 0.5)


def _centre_line(ink):
    """By Zhang and Suen's thinning."""
    while True:
        before = cv2.countNonZero(ink)
        for kept in _KEPT:
            ink &= cv2.LUT(cv2.filter2D(ink, -1, _NEIGHBOURS, borderType=cv2.BORDER_CONSTANT), kept)
        if cv2.countNonZero(ink) == before:
            return ink


def _is_kept(neighbours, sides):
    ring = [neighbours >> bit & 1 for bit in range(8)]
    one_run = sum(ring[bit - 1] < ring[bit] for bit in range(8)) == 1
    # With 2 for the lower bound, as first published, a diagonal stroke would be eaten away from its ends.
    return not (3 <= sum(ring) <= 6 and one_run and not any(all(ring[bit] for bit in side) for side in sides))


_KEPT = [
    np.uint8([_is_kept(neighbours, sides) for neighbours in range(256)])
    for sides in (((0, 2, 4), (2, 4, 6)), ((0, 2, 6), (0, 4, 6)))
]
