"""Varies a character as hands, pens, scanners and cell lines vary it."""

import cv2
import numpy as np

from training.strokes import CANVAS

FINE, BROAD = 1.5, 13
"""Widths of a pen, where a digit is about 46 high: from a sharp pencil to a felt tip that fills small loops."""
_SIDE = 84
_GRID = np.dstack(np.meshgrid(np.arange(_SIDE), np.arange(_SIDE))).astype(np.float32) - _SIDE / 2
# Each neighbour of a pixel is one bit, clockwise from the top.
_NEIGHBOURS = np.float32([[128, 1, 2], [64, 0, 4], [32, 16, 8]])


def centre_line(picture):
    """The path of the pen, by Zhang and Suen's thinning."""
    ink = (picture > 110).view(np.uint8)
    while True:
        before = cv2.countNonZero(ink)
        for kept in _KEPT:
            ink &= cv2.LUT(cv2.filter2D(ink, -1, _NEIGHBOURS, borderType=cv2.BORDER_CONSTANT), kept)
        if cv2.countNonZero(ink) == before:
            return as_path(ink * 255)


def as_path(hairline):
    """Two pixels wide and fully dark, so that real and drawn strokes look alike and neither fades first."""
    return cv2.dilate((hairline > 130).view(np.uint8) * 255, np.ones((2, 2), np.uint8))


def bend(picture, rng):
    """In another hand: turned, slanted, narrower or wider, and with its parts in other proportions."""
    turn, slant, stretch = rng.normal(0, 0.09), rng.normal(-0.03, 0.19), np.exp(np.clip(rng.normal(0, 0.2), -0.4, 0.5))
    matrix = np.array([[stretch, slant - turn, CANVAS / 2], [turn, 1, CANVAS / 2]], np.float32)
    ripple = rng.standard_normal((5, 5, 2), np.float32) * np.float32(rng.uniform(0.8, 2.8))
    places = cv2.transform(_GRID, matrix) + cv2.resize(ripple, (_SIDE, _SIDE))
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR)


def widen(picture, rng, extra):
    """With strokes about `extra` wider, from a nib that need not be round."""
    if extra < 1:
        return picture
    flatness = np.exp(rng.normal(0, 0.22))
    size = round(extra * flatness) + 1, round(extra / flatness) + 1
    return cv2.dilate(picture, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, size))


def scan(picture, rng):
    """As the reader gets it, from 0 to 1: unevenly inked, coarse, soft or in two shades, and cut out of its paper."""
    ink = cv2.GaussianBlur(picture.astype(np.float32), (7, 7), rng.uniform(0.7, 1.8))
    # Where the pressure drops, a stroke grows thin or breaks.
    pressure = 1 + rng.standard_normal((9, 9), np.float32) * np.float32(rng.uniform(0, 0.2))
    ink *= cv2.resize(pressure, ink.shape) / ink.max()
    ink = np.clip((ink - rng.uniform(0.2, 0.5)) * rng.uniform(2, 8) + 0.4, 0, 1)
    if rng.random() < 0.3:
        ink = _resized(ink, rng.uniform(24, 56), rng.random() < 0.6, rng)
    ink = _resized(ink, rng.uniform(40, 72), rng.random() < 0.3, rng)
    if rng.random() < 0.6:
        ink = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.4, 1.2))
    ink *= ink > ink.max() * rng.uniform(0.1, 0.35)
    return _clip(ink, rng) if rng.random() < 0.12 else ink


def _resized(ink, side, two_shades, rng):
    ink = cv2.resize(ink, (int(side), int(side)))
    return (ink > ink.max() * rng.uniform(0.2, 0.55)).astype(np.float32) if two_shades else ink


def _clip(ink, rng):
    """Rubbing out a cell's line takes with it the edge of a character that touches the line."""
    turns = rng.integers(4)
    ink = np.rot90(ink, turns)
    rows = np.flatnonzero(ink.max(axis=1) > 0.4 * ink.max())
    return np.ascontiguousarray(np.rot90(ink[rows[0] + int(len(rows) * rng.uniform(0, 0.1)) :], -turns))


def _is_kept(neighbours, sides):
    ring = [neighbours >> bit & 1 for bit in range(8)]
    one_run = sum(ring[bit - 1] < ring[bit] for bit in range(8)) == 1
    # With 2 for the lower bound, as first published, a diagonal stroke would be eaten away from its ends.
    return not (3 <= sum(ring) <= 6 and one_run and not any(all(ring[bit] for bit in side) for side in sides))


_KEPT = [
    np.uint8([_is_kept(neighbours, sides) for neighbours in range(256)])
    for sides in (((0, 2, 4), (2, 4, 6)), ((0, 2, 6), (0, 4, 6)))
]
