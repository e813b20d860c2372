"""Shows a place on a page to a small convolutional network, in NumPy."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from mlexam.frozen.sheet import Rect, bounds
from mlexam.scan.locating import SCALE, Array, window

LINE_MARGIN = 0.7
"""Millimetres to each side of a printed line, where ink may be the line's own."""
# The height of a line of digits with some room to spare, in standard deviations of its ink.
_SPREADS = 4.6


class Layer(NamedTuple):
    """A convolution; pairs are down and across. An even kernel spans the whole of its input, and is not padded."""

    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)

    @property
    def padding(self) -> tuple[int, ...]:
        return tuple(side // 2 if side % 2 else 0 for side in self.kernel)


class Network(NamedTuple):
    """It sees a place scaled to `height` pixels, with `margins` above and beside it, so print of any size looks alike.

    Each layer but the last is followed by a ReLU, and one that keeps the shape of its input adds to that input.
    """

    name: str
    height: int
    margins: tuple[int, int]
    layers: tuple[Layer, ...]

    def view(
        self, ink: Array, cells: Sequence[Rect], page_height: float, others: Sequence[Rect] = (), zoom: float = 1
    ) -> Array:
        """Two pictures of bytes: the ink that is not in `others`, and where the lines of the cells were printed.

        Writing that leaves room above and below it is enlarged, by at most `zoom`, and not beyond the page's pixels.
        """
        frame, (down, across) = bounds(cells), self.margins
        # A minus may stand before the cells, so a closer view shows no less of what is beside them.
        beside = across * frame.height / self.height
        if (least := max(frame.height / zoom, self.height / SCALE)) < frame.height:
            frame = _written_band(ink, cells, page_height, least)
        scale = self.height / frame.height
        above = down / scale
        seen = Rect(frame.left - beside, frame.bottom - above, frame.width + 2 * beside, frame.height + 2 * above)
        size = round(seen.width * scale), self.height + 2 * down
        shades = cv2.resize(cut_out(ink, seen, others, page_height), size, interpolation=cv2.INTER_AREA)
        # Pale writing is darkened, but not so far that an empty place would look written in.
        paper = int(np.median(shades[::4, ::4]))
        curve = np.sqrt(np.clip((np.arange(256) - paper) / (int(shades.max()) - paper + 40), 0, 1)) * 255
        lines = np.zeros_like(shades)
        for cell in cells:
            left, right = (round((x - seen.left) * scale) for x in (cell.left, cell.right))
            top, bottom = (round((seen.top - y) * scale) for y in (cell.top, cell.bottom))
            cv2.rectangle(lines, (left, top), (right, bottom), 128)
        return np.dstack([cv2.LUT(shades, curve.astype(np.uint8)), lines])

    def chances(self, view: Array, classes: int) -> Array:
        """The chance of each class, in rows from left to right."""
        values = view * np.float32(1 / 255)
        for layer, (weights, bias) in zip(self.layers, _weights(self.name), strict=True):
            scores = _convolve(values, layer, weights) + bias
            values = np.maximum(scores, 0) + values if scores.shape == values.shape else np.maximum(scores, 0)
        scores = scores.reshape(-1, classes).astype(np.float64)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _written_band(ink: Array, cells: Sequence[Rect], page_height: float, least: float) -> Rect:
    """As wide as the cells, and as high as the writing. Its mean and spread are used, since dust hardly moves them."""
    frame = bounds(cells)
    inside = np.hstack([ink[window(cell.grown(-LINE_MARGIN), page_height)] for cell in cells])
    # A speck may be darker than pale writing, but it is smaller than a square millimetre.
    paper, pen = np.quantile(inside, [0.5, max(1 - SCALE**2 / inside.size, 0.5)])
    weights = np.count_nonzero(inside > (paper + pen) / 2, axis=1) + 1e-9
    levels = np.linspace(frame.top - LINE_MARGIN, frame.bottom + LINE_MARGIN, len(weights))
    middle = np.average(levels, weights=weights)
    spread = np.sqrt(np.average((levels - middle) ** 2, weights=weights))
    height = np.clip(_SPREADS * spread, least, frame.height)
    bottom = np.clip(middle - height / 2, frame.bottom, frame.top - height)
    return Rect(frame.left, float(bottom), frame.width, float(height))


def cut_out(ink: Array, rect: Rect, without: Sequence[Rect], page_height: float) -> Array:
    rows, columns = window(rect, page_height)
    piece = ink[rows, columns].copy()
    for other in without:
        down, across = window(other, page_height)
        piece[_from(down, rows.start), _from(across, columns.start)] = 0
    return piece


def _from(span: slice, origin: int) -> slice:
    return slice(max(span.start - origin, 0), max(span.stop - origin, 0))


def _convolve(values: Array, layer: Layer, weights: Array) -> Array:
    """`values` is (row, column, channel) and `weights` is (row, column, channel in, channel out)."""
    height, width, channels = values.shape
    down, across = layer.padding
    # On arrays this small, np.pad takes half as long as the multiplying.
    padded = np.zeros((height + 2 * down, width + 2 * across, channels), np.float32)
    padded[down : down + height, across : across + width] = values
    rows, columns = ((padded.shape[axis] - layer.kernel[axis]) // layer.stride[axis] + 1 for axis in (0, 1))
    steps = (padded.strides[0] * layer.stride[0], padded.strides[1] * layer.stride[1], *padded.strides)
    windows = as_strided(padded, (rows, columns, *layer.kernel, channels), steps).reshape(rows * columns, -1)
    return (windows @ weights.reshape(-1, layer.channels)).reshape(rows, columns, -1)


@cache
def _weights(name: str) -> list[tuple[Array, Array]]:
    with (files("mlexam.scan") / "model" / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        arrays = [stored[key].astype(np.float32) for key in stored.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
