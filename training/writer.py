"""A simulated student, who writes on a page: a grey array. Lengths are millimetres, as in `mlexam.frozen.sheet`."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from mlexam.frozen.sheet import Rect, bounds
from mlexam.scan.transcript import TICK
from training import marks
from training.hands import CANVAS, Hands, distances_to
from training.simulation import DOTS_PER_MM, dots


class Pen(NamedTuple):
    """Without a `width`, real characters keep the strokes that they were written with."""

    width: float | None
    darkness: float
    grain: float = 0.05


BALLPOINT, FELT_TIP, PENCIL = Pen(0.35, 0.75, 0.15), Pen(0.8, 0.92), Pen(0.45, 0.5, 0.25)
HARD_PENCIL, OWN_PEN = Pen(0.3, 0.25, 0.25), Pen(None, 0.8)


class Manner(NamedTuple):
    """How a class writes. Each writer takes one of the pens and of the ways to choose, and a height of digits."""

    height: float = 5.4
    height_spread: float = 0.3
    unevenness: float = 0.05
    """How much one writer's characters differ in size, slant and shape."""
    off_centre: tuple[float, float] = 0.3, 0.3
    """The least and the most that a writer's characters stray, as a standard deviation."""
    pens: tuple[Pen, ...] = (Pen(0.4, 0.8),)
    choices: tuple = (marks.cross,)
    freehand: float = 0
    """The share of writers who ignore the cells."""
    tight_points: float = 0
    """The share who give the point no cell of its own."""
    commas: float = 0


NEAT = Manner()
UNTIDY = Manner(
    height=5.3,
    height_spread=0.8,
    unevenness=0.08,
    off_centre=(0.3, 0.65),
    pens=(BALLPOINT, FELT_TIP, PENCIL),
    choices=(*[marks.cross] * 5, *[marks.tick] * 3, marks.ring, marks.fill),
    freehand=0.05,
    tight_points=0.15,
    commas=0.3,
)
UNEVEN = UNTIDY._replace(unevenness=0.16, off_centre=(0.8, 1.1))
TOUCHING = UNTIDY._replace(height=8.5, off_centre=(0.8, 1.1))
CROSSING = UNTIDY._replace(height=9, off_centre=(1.3, 1.7))

# Points of a stroke, in heights of a digit from its middle, and the least and the most that it is scaled by.
_SIGNS = {
    "-": ([(-0.3, 0), (0, 0), (0.3, 0)], 0.55, 1.4),
    "/": ([(-0.27, -0.6), (0, 0), (0.27, 0.6)], 0.85, 1.3),
    ",": ([(0.05, 0.12), (0.03, -0.04), (-0.07, -0.22)], 0.6, 1.4),
    ".": ([(-0.02, 0.01), (0.02, 0.02), (0.01, -0.02), (-0.02, -0.01), (0.01, 0.01)], 0.4, 3),
    "(": ([(0.12, 0.6), (-0.07, 0.25), (-0.07, -0.25), (0.12, -0.6)], 0.95, 1.3),
    ")": ([(-0.12, 0.6), (0.07, 0.25), (0.07, -0.25), (-0.12, -0.6)], 0.95, 1.3),
}
_POINTS = ".,"
_USUAL_CELL_HEIGHT = 12
_SYNTHETIC = Hands()


class Character(NamedTuple):
    symbol: str
    rect: Rect


class Writer:
    def __init__(self, rng, manner=NEAT, hands=_SYNTHETIC):
        self.rng, self.manner, self.hands = rng, manner, hands
        self.pen, self.choice = self.pick(manner.pens), self.pick(manner.choices)
        self.height = max(rng.normal(manner.height, manner.height_spread), 2.5)
        self._off_centre = rng.uniform(*manner.off_centre)
        self._slant, self._stretch = rng.normal(0, manner.unevenness), np.exp(rng.normal(0, manner.unevenness))
        self._spacing = rng.uniform(-0.06, 0.25) if rng.random() < 0.5 else rng.uniform(0.15, 0.55)
        self._freehand, self._tight_points, commas = rng.random(3) < (
            manner.freehand,
            manner.tight_points,
            manner.commas,
        )
        self._point = "," if commas else "."

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def write(self, page, text, cells, height=None):
        """Writes in a row of cells or in one plain box, and returns the characters. A space leaves a gap."""
        frame = bounds(cells)
        height = height or self.height * max(frame.height / _USUAL_CELL_HEIGHT, 1) ** 0.7
        shapes = [self._shape(self._point if symbol == "." else symbol, height) for symbol in text]
        in_cells = len(text) <= len(cells) and (len(cells) == 1 or not self._freehand) and cells[0].width < frame.height
        places = self._in_cells(text, shapes, cells) if in_cells else self._freely(text, shapes, frame, height)
        level, slope = self.rng.normal(0, self._off_centre * 0.7), self.rng.normal(0, 0.01 if in_cells else 0.025)
        characters = []
        for symbol, (shape, size), (x, width) in zip(text, shapes, places, strict=True):
            y = (
                level
                + slope * (x - frame.centre[0])
                + self.rng.normal(0, self._off_centre * (0.7 if in_cells else 0.35))
            )
            # Nobody writes a character that is mostly outside the box.
            y = frame.centre[1] + np.clip(y, -0.3 * frame.height, 0.3 * frame.height)
            if symbol in _POINTS:
                y -= height * (self.rng.uniform(0.3, 0.55) if self._point == "," or self.rng.random() < 0.9 else 0)
            rect = Rect(x - width / 2, y - size[1] / 2, width, size[1])
            if isinstance(shape, np.ndarray):
                self.draw(page, [shape * (width / size[0], 1) + (x, y)])
            elif shape:
                self.stamp(page, shape, rect)
            characters.append(Character(symbol, rect))
        return characters

    def fill(self, page, slot, symbols):
        """Writes one of `symbols` in each cell of a slot: a number, a character, TICK or nothing."""
        for cell, symbol in zip(slot.cells, symbols, strict=True):
            if symbol == TICK:
                self.choose(page, cell.rect)
            elif symbol:
                self.write(page, symbol, cell.spaces)

    def choose(self, page, box, mark=None):
        mark = mark or self.choice
        growth = {marks.fill: (-0.12, 0.05), marks.ring: (0, 0.05)}.get(mark, (-0.16, 0.14))
        stray = self.rng.normal(0, min(self._off_centre, 0.8) * (0.3 if mark is marks.fill else 0.7), 2)
        self.mark(page, box.grown(box.height * self.rng.uniform(*growth)).moved(*stray), mark)

    def mark(self, page, rect, mark):
        """`mark` is one of `training.marks`."""
        self.draw(page, [points + rect.centre for points in mark(self.rng, np.array([rect.width, rect.height]))])

    def draw(self, page, strokes):
        strokes = [dots(page, points) for points in strokes]
        corner = np.vstack(strokes).min(axis=0).astype(int) - 12
        size = np.vstack(strokes).max(axis=0).astype(int) + 12 - corner
        distances = distances_to([points - corner for points in strokes], size[::-1])
        self._ink(page, distances, corner, (self.pen.width or 0.11 * self.height) * DOTS_PER_MM)

    def _shape(self, symbol, height):
        """A glyph, a stroke or nothing, with its width and height."""
        rng, unevenness = self.rng, self.manner.unevenness
        if symbol == " ":
            return None, (height * rng.uniform(1.2, 1.8), height)
        if symbol in _SIGNS and (symbol not in self.hands or rng.random() < 0.75):
            points, *scales = _SIGNS[symbol]
            points = (points + rng.normal(0, 0.012, np.shape(points))) * height * rng.uniform(*scales)
            points = points @ [[1, rng.normal(0, 0.1)], [self._slant + rng.normal(0, 0.1), 1]]
            return points, np.ptp(points, axis=0) + 0.4
        glyph = self.hands.glyph(symbol, rng)
        height *= np.exp(rng.normal(0, unevenness)) * (
            0.65 if symbol in "+-=acemnruvwx" else 1.2 if symbol == "/" else 1
        )
        scale = height / max(glyph.height, glyph.width / (1 if symbol == "-" else 1.25))
        return glyph, (glyph.width * scale * self._stretch * np.exp(rng.normal(0, unevenness)), glyph.height * scale)

    def _in_cells(self, text, shapes, cells):
        """The middle and the width of each character."""
        # A text that names every cell is written as it stands.
        tight = self._tight_points and len(text) < len(cells)
        spare, places = len(cells) - len(text), []
        free = iter(cells[self.pick((0, 0, 0, spare, self.rng.integers(spare + 1))) :])
        for symbol, (_, size) in zip(text, shapes, strict=True):
            if symbol in _POINTS and tight and places:
                x, width = places[-1]
                places.append((x + max(width / 2 + 0.7, cells[0].width * self.rng.uniform(0.3, 0.5)), size[0]))
            else:
                cell = next(free)
                stray = np.clip(self.rng.normal(0, self._off_centre), -0.33 * cell.width, 0.33 * cell.width)
                places.append((cell.centre[0] + stray, min(size[0], max(0.7 * cell.width, 0.8 * size[1]))))
        return places

    def _freely(self, text, shapes, frame, height):
        widths = np.array([size[0] for _, size in shapes])
        # Broad characters may touch, but a narrow one would be lost in its neighbour.
        gaps = (self._spacing + self.rng.normal(0, 0.05, len(text))) * height
        steps = widths + np.where(widths < 0.3 * height, np.maximum(gaps, 0.2 * height) + 0.3, gaps)
        room = max(frame.width - 0.5, 0.3)
        squeeze = room / max(steps.sum(), room)
        left = frame.left + 0.25 + (room - steps.sum() * squeeze) * self.rng.beta(1.2, 2)
        return list(zip(left + (steps.cumsum() - steps / 2) * squeeze, widths * squeeze, strict=True))

    def stamp(self, page, glyph, rect):
        """The glyph in `rect`: turned, slanted, and with its parts in slightly other proportions."""
        rng, unevenness = self.rng, self.manner.unevenness
        scales = np.array([rect.width / glyph.width, rect.height / glyph.height]) * DOTS_PER_MM
        side = int(max(rect.width, rect.height) * DOTS_PER_MM * 1.2) + 12
        turn, slant = rng.normal(0, unevenness / 2), self._slant + rng.normal(0, unevenness / 2)
        x, y = np.meshgrid(*[np.linspace(-side / 2, side / 2, 5)] * 2)
        knots = np.array([(x + (slant - turn) * y) / scales[0], (y + turn * x) / scales[1]]) + (CANVAS - 1) / 2
        knots += rng.normal(0, 11 * unevenness, knots.shape)
        places = _spread(side) @ knots.astype(np.float32) @ _spread(side).T
        distances = cv2.remap(glyph.distances.astype(np.float32), *places, cv2.INTER_LINEAR, borderValue=CANVAS)
        scale = np.sqrt(scales.prod())
        width = self.pen.width * DOTS_PER_MM if self.pen.width else (glyph.stroke or 4.5) * scale
        self._ink(page, distances * float(scale), dots(page, rect.centre).astype(int) - side // 2, width)

    def _ink(self, page, distances, corner, width):
        left, top = corner
        distances = distances[max(-top, 0) :, max(-left, 0) :]
        patch = page[max(top, 0) :, max(left, 0) :][: len(distances), : distances.shape[1]]
        if not patch.size:
            return
        # Where the pressure drops, a stroke grows pale and thin.
        pressure = cv2.resize(1 + self.rng.standard_normal((5, 5), np.float32) * self.pen.grain, patch.shape[::-1])
        cover = np.clip(float(width) / 2 * pressure + 0.4 - distances[: len(patch), : patch.shape[1]], 0, 1)
        texture = pressure + (self.rng.random(patch.shape, np.float32) - 0.5) * (3 * self.pen.grain)
        np.minimum(patch, (255 - 255 * np.clip(cover * texture * self.pen.darkness, 0, 1)).astype(np.uint8), out=patch)


@cache
def _spread(side):
    """Interpolates from 5 knots to `side` pixels."""
    return np.maximum(1 - np.abs(np.linspace(0, 4, side)[:, np.newaxis] - np.arange(5)), 0).astype(np.float32)
