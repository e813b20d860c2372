"""Reads one handwritten character with a small convolutional network, in NumPy."""

from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

SYMBOLS = "0123456789-+?"
"""The network's classes. `?` is anything else: a cross-out, two characters in one cell, a scrawl."""
SIDE = 28
STRIDES = (2, 1, 2, 1, 2)
_FITTED_SIDE = 24


def normalise(ink: Array) -> Array:
    """The character in `ink` (0 is paper), centred in the network's square at full contrast, keeping its shape."""
    left, top, width, height = cv2.boundingRect((ink > 0.4 * ink.max()).astype(np.uint8))
    scale = _FITTED_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    fitted = cv2.resize(ink[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA)
    glyph = np.zeros((SIDE, SIDE), np.float32)
    left, top = (SIDE - size[0]) // 2, (SIDE - size[1]) // 2
    glyph[top : top + size[1], left : left + size[0]] = fitted / fitted.max()
    return glyph


def classify(glyphs: Array) -> Array:
    """For each normalised glyph, the chance of each of SYMBOLS."""
    *convolutions, hidden, output = _layers()
    values = glyphs[..., np.newaxis]
    for (weights, bias), stride in zip(convolutions, STRIDES, strict=True):
        values = np.maximum(_convolve(values, weights, stride) + bias, 0)
    values = np.maximum(values.reshape(len(values), -1) @ hidden[0] + hidden[1], 0)
    scores = (values @ output[0] + output[1]).astype(np.float64)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _convolve(values: Array, weights: Array, stride: int) -> Array:
    """`values` is (glyph, row, column, channel) and `weights` is (row, column, channel in, channel out)."""
    side, margin = len(weights), len(weights) // 2
    count, height, width, channels = values.shape
    # On arrays this small, np.pad takes half as long as the multiplying.
    padded = np.zeros((count, height + 2 * margin, width + 2 * margin, channels), np.float32)
    padded[:, margin:-margin, margin:-margin] = values
    windows = sliding_window_view(padded, (side, side), axis=(1, 2))[:, ::stride, ::stride]
    return np.tensordot(windows.transpose(0, 1, 2, 4, 5, 3), weights, axes=3)


@cache
def _layers() -> list[tuple[Array, Array]]:
    with (files("mlexam.scan") / "model" / "digits.npz").open("rb") as file, np.load(file) as stored:
        arrays = [stored[name].astype(np.float32) for name in stored.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
