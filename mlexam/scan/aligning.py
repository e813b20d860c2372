"""Takes the lighting and the curl out of an upright sheet, so that every printed line lies where the layout says."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from mlexam.frozen.sheet import Rect
from mlexam.scan.locating import SCALE, Array, window

REACH = 4 * SCALE
"""The farthest that a line is sought from its place, in pixels."""
_PIECE_PITCH = 8 * SCALE
_NODE_PITCH = 10 * SCALE
# Wider than a cell, so that a cell inked all over is not taken for a shadow.
_SHADOW_WIDTH = 12 * SCALE
# Handwriting is darker than the thin printed lines, and must not outweigh them.
_LINE_CEILING = 70
_FAINTEST_LINE = 4
# The share of an outline that must be seen.
_ENOUGH = 0.7


def darkness(sheet: Array) -> Array:
    """How much darker each pixel is than the paper around it, from 0 to 255."""
    shrink = 4
    height, width = (length // shrink * shrink for length in sheet.shape)
    small = cv2.resize(sheet[:height, :width], None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((_SHADOW_WIDTH // shrink | 1,) * 2, np.uint8))
    return cv2.bitwise_not(cv2.divide(sheet, cv2.resize(paper, sheet.shape[::-1]), scale=255))


def straighten(ink: Array, outlines: Sequence[Rect], page_height: float, floor: int) -> tuple[Array, set[Rect]]:
    """The sheet with `outlines` in their places, and those of them that are hidden, bleached or cut off.

    A line that is no darker than `floor` is on the other side of the paper.
    """
    level, upright = _pieces(tuple(outlines), page_height)
    capped = np.clip(ink, floor, floor + _LINE_CEILING)
    down, level_seen = _shifts(capped, level)
    right, upright_seen = _shifts(cv2.transpose(capped), upright)
    owners = np.concatenate([level[0], upright[0]])
    shares = np.bincount(owners, np.concatenate([level_seen, upright_seen])) / np.bincount(owners)

    rows, columns = down.shape
    # A linear ramp survives the enlargement, except in the outer half pitch, where nothing is printed.
    nodes = (np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5) * _NODE_PITCH - 0.5
    shifted = (nodes + np.dstack([right.T, down])).astype(np.float32)
    places = cv2.resize(shifted, (columns * _NODE_PITCH, rows * _NODE_PITCH))[: ink.shape[0], : ink.shape[1]]
    hidden = {rect for rect, share in zip(outlines, shares, strict=True) if share < _ENOUGH}
    return cv2.remap(ink, places, None, cv2.INTER_NEAREST), hidden


def _shifts(ink: Array, pieces: Array) -> tuple[Array, Array]:
    """How far down the print has moved at each node of a coarse grid, and whether each piece is seen there.

    Each short piece of level line votes for the shifts at which it sees a line, and each node follows the votes nearby.
    """
    _, y, x = pieces
    by_millimetre = cv2.resize(ink, None, fx=1 / SCALE, fy=1, interpolation=cv2.INTER_AREA)
    smooth = cv2.blur(by_millimetre, (5, 3))
    ridges = cv2.subtract(smooth, cv2.blur(smooth, (1, 11)))
    profiles = ridges[y[:, np.newaxis] + np.arange(-REACH, REACH + 1), x[:, np.newaxis] // SCALE]

    rows, columns = (-(-length // _NODE_PITCH) for length in ink.shape)
    nodes = y // _NODE_PITCH, x // _NODE_PITCH
    votes = np.zeros((rows, columns, 2 * REACH + 1), np.float32)
    np.add.at(votes, nodes, profiles.astype(np.float32))
    pooled = _pooling(columns) @ np.tensordot(_pooling(rows), votes, axes=1)
    best = cv2.medianBlur(pooled.argmax(axis=2).astype(np.uint8), 3).astype(int)
    near = np.clip(best[nodes][:, np.newaxis] + np.arange(-2, 3), 0, 2 * REACH)
    return best - REACH, np.take_along_axis(profiles, near, axis=1).max(axis=1) >= _FAINTEST_LINE


@lru_cache(maxsize=16)
def _pieces(outlines: tuple[Rect, ...], page_height: float) -> tuple[Array, Array]:
    """Short pieces of the level sides and of the upright sides: whose they are, where across, and where along."""
    level, upright = [], []
    for owner, rect in enumerate(outlines):
        rows, columns = window(rect, page_height)
        level += [(owner, y, x) for y in (rows.start, rows.stop) for x in _middles(columns)]
        upright += [(owner, x, y) for x in (columns.start, columns.stop) for y in _middles(rows)]
    return np.array(level).T, np.array(upright).T


def _middles(side: slice) -> list[int]:
    length = side.stop - side.start
    count = max(length // _PIECE_PITCH, 1)
    return [side.start + length * (2 * index + 1) // (2 * count) for index in range(count)]


def _pooling(count: int) -> Array:
    """Weights that fall quickly with distance but never to nothing, so that empty places follow their neighbours."""
    nodes = np.arange(count)
    return np.exp(-np.minimum(np.abs(nodes - nodes[:, np.newaxis]), 12), dtype=np.float32)
