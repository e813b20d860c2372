"""Simulated handwriting and scanning of printed pages, for the tests and the benchmark. Pages are grey arrays."""

import cv2
import numpy as np
import pypdfium2

from mlexam.scan.transcript import TICK
from training.crossing import scribble
from training.strokes import write

DOTS_PER_MM = 200 / 25.4


def print_pages(pdf, last=1):
    """The last pages of a PDF, given as a path or as bytes."""
    with pypdfium2.PdfDocument(pdf) as document:
        return [
            page.render(scale=200 / 72, grayscale=True).to_numpy().squeeze().copy() for page in list(document)[-last:]
        ]


class Pen:
    """One writer. `digits` gives the picture of a digit (255 is ink); by default they are synthetic."""

    def __init__(self, rng, digits=None, darkness=None):
        self.rng = rng
        self.digits = digits or (lambda digit: write(digit, rng, wobble=0.2))
        self.darkness = darkness or rng.uniform(0.6, 0.95)

    def fill(self, page, slot, symbols):
        """Writes one of `symbols` in each cell: a digit, `-`, TICK or nothing."""
        for cell, symbol in zip(slot.cells, symbols, strict=True):
            if symbol:
                self.write(page, symbol, np.add(cell.rect.centre, self.rng.normal(0, 0.3, 2)))

    def write(self, page, symbol, centre):
        if symbol.isdigit():
            self._stamp(page, self.digits(symbol), centre, (4.6, self.rng.uniform(4.5, 6.3)))
        elif symbol == TICK:
            self._stamp(page, write("x", self.rng), centre, (self.rng.uniform(3.5, 5.5),) * 2)
        else:
            self._line(page, centre, self.rng.uniform(2, 3.4), tilt=0.15)

    def strike(self, page, rect):
        """A line through the length of `rect`."""
        self._line(page, rect.centre, rect.width, tilt=0.8)

    def scrawl(self, page, rect, mark=scribble):
        """`mark` is one of `training.crossing`."""
        self._stamp(page, mark(self.rng, 3), rect.centre, (rect.width - 1, rect.height - 1))

    def _line(self, page, centre, length, tilt):
        ends = [_dots(page, np.add(centre, (side * length, self.rng.normal(0, tilt)))) for side in (-0.5, 0.5)]
        cv2.line(page, *ends, round(255 * (1 - self.darkness)), 2, cv2.LINE_AA)

    def _stamp(self, page, picture, centre, room):
        left, top, width, height = cv2.boundingRect((picture > 64).astype(np.uint8))
        scale = min(room[0] / width, room[1] / height) * DOTS_PER_MM
        ink = cv2.resize(picture[top : top + height, left : left + width], None, fx=scale, fy=scale)
        x, y = _dots(page, centre)
        patch = page[y - len(ink) // 2 :, x - ink.shape[1] // 2 :][: len(ink), : ink.shape[1]]
        patch[:] = np.minimum(patch, 255 - ink * self.darkness)


def digits_from(file, rng):
    """For a Pen: random digits from a file of `images`, where 255 is ink, and `labels`."""
    with np.load(file) as stored:
        images, labels = stored["images"], stored["labels"]
    return lambda digit: cv2.resize(images[rng.choice(np.flatnonzero(labels == int(digit)))], (64, 64))


def flatbed(page, rng):
    """A grey scan: shifted, skewed by up to 3 degrees, upside down half the time, soft and noisy."""
    height, width = page.shape
    turn = rng.uniform(-3, 3) + 180 * rng.integers(2)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), turn, rng.uniform(0.95, 1))
    matrix[:, 2] += rng.uniform(-2, 2, 2) * DOTS_PER_MM
    moved = cv2.warpAffine(_curled(page, rng, 0.5), matrix, (width, height), borderValue=255)
    return _sensed(moved * np.float32(rng.uniform(0.85, 1)), rng, blur=0.7, noise=4)


def black_and_white(page, rng):
    """A scan cut to two shades, with dust."""
    grey = flatbed(page, rng)
    scan = np.where(grey > rng.uniform(0.62, 0.78) * np.median(grey[::16, ::16]), 255, 0).astype(np.uint8)
    for centre in rng.integers(0, scan.shape[::-1], (200, 2)):
        cv2.circle(scan, centre.tolist(), int(rng.integers(2)), 0, -1)
    return scan


def photograph(page, rng):
    """A phone's picture: curled by 2 mm, in perspective on a dark desk, turned any way, in uneven light and shadow."""
    height, width = page.shape
    size = 1950, 2600
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    places = (corners - corners.mean(axis=0)) * rng.uniform(0.85, 0.98) + np.divide(size, 2)
    homography = cv2.getPerspectiveTransform(corners, np.float32(places + rng.uniform(-110, 110, (4, 2))))
    photo = cv2.warpPerspective(_curled(page, rng, 2), homography, size, borderValue=70)
    light = cv2.resize(rng.uniform(0.6, 0.95, (3, 3)).astype(np.float32), size)
    shadow = np.ones((130, 98), np.float32)
    cv2.ellipse(shadow, rng.integers(0, 98, 2).tolist(), (50, 25), rng.uniform(0, 180), 0, 360, 0.7, -1)
    light *= cv2.resize(cv2.GaussianBlur(shadow, (0, 0), 1.5), size)
    return np.rot90(_sensed(photo * light, rng, blur=rng.uniform(0.8, 1.3), noise=5), rng.integers(4))


def _dots(page, place):
    return round(place[0] * DOTS_PER_MM), round(len(page) - place[1] * DOTS_PER_MM)


def _curled(page, rng, millimetres):
    """Bent by up to `millimetres` in each direction, most in the middle of the page."""
    height, width = page.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, np.newaxis]
    across, down = (float(sign * millimetres * DOTS_PER_MM) for sign in rng.choice([-1, 1], 2))
    places = x + across * np.sin(np.pi * y / height), y + down * np.sin(np.pi * x / width)
    return cv2.remap(page, *places, cv2.INTER_LINEAR, borderValue=255)


def _sensed(light, rng, blur, noise):
    grain = rng.standard_normal(light.shape, np.float32) * noise
    return np.clip(cv2.GaussianBlur(light, (0, 0), blur) + grain, 0, 255).astype(np.uint8)
