"""Boxes and clipping on the page."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from sympy import Expr, Rational

from mlexam.core.exact import Exact, approximate
from mlexam.core.figure import Position

Number: TypeAlias = Exact | Fraction | float
Pair: TypeAlias = Sequence[Number]
Path: TypeAlias = tuple[Position, ...]


def to_float(value: Number) -> float:
    """Raises ArithmeticError for what has no place on a page: infinite, undefined or complex."""
    if isinstance(value, Rational):
        return value.p / value.q
    number = float(approximate(value) if isinstance(value, Expr) else value)
    if not math.isfinite(number):
        raise ArithmeticError(f"{value} cannot be drawn")
    return number


def to_positions(points: Iterable[Pair]) -> Path:
    return tuple([(to_float(x), to_float(y)) for x, y in points])


def between(start: Position, end: Position, share: float) -> Position:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def towards(start: Position, end: Position, distance: float) -> Position:
    length = math.dist(start, end)
    return between(start, end, distance / length) if length else start


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, centre: Position, width: float, height: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> Position:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def corners(self) -> Path:
        left, bottom, right, top = self
        return (left, bottom), (right, bottom), (right, top), (left, top)

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.bottom - margin, self.right + margin, self.top + margin)

    def holds(self, point: Position) -> bool:
        return self.left <= point[0] <= self.right and self.bottom <= point[1] <= self.top

    def overlapping(self, others: Iterable["Box"]) -> list["Box"]:
        left, bottom, right, top = self
        return [box for box in others if box[0] < right and left < box[2] and box[1] < top and bottom < box[3]]

    def crossed_by(self, segments: Iterable[tuple[Position, Position]]) -> bool:
        left, bottom, right, top = self
        for (x1, y1), (x2, y2) in segments:
            to_one_side = x1 < left > x2 or x1 > right < x2 or y1 < bottom > y2 or y1 > top < y2
            if not to_one_side and self.clip_segment((x1, y1), (x2, y2)):
                return True
        return False

    def clip_segment(self, start: Position, end: Position) -> tuple[Position, Position] | None:
        """The part of a segment inside the box (Liang and Barsky's method)."""
        enters, leaves = 0.0, 1.0
        for axis in (0, 1):
            low, high, run = self[axis] - start[axis], self[axis + 2] - start[axis], end[axis] - start[axis]
            if run:
                first, last = (low / run, high / run) if run > 0 else (high / run, low / run)
                enters, leaves = max(enters, first), min(leaves, last)
            if enters > leaves or not (run or low <= 0 <= high):
                return None
        return between(start, end, enters) if enters else start, between(start, end, leaves) if leaves < 1 else end

    def clip_path(self, points: Path) -> list[Path]:
        """The stretches of a path inside the box."""
        if len(points) > 1 and all(map(self.holds, points)):
            return [points]
        stretches: list[list[Position]] = []
        for start, end in pairwise(points):
            if piece := self.clip_segment(start, end):
                if stretches and stretches[-1][-1] == piece[0]:
                    stretches[-1].append(piece[1])
                else:
                    stretches.append(list(piece))
        return [tuple(stretch) for stretch in stretches]

    def clip_polygon(self, points: Path) -> Path:
        """The part of a polygon inside the box (Sutherland and Hodgman's method)."""
        if all(map(self.holds, points)):
            return points
        for side, limit in enumerate(self):
            axis, inward = side % 2, 1 if side < 2 else -1
            kept = []
            for start, end in pairwise(points + points[:1]):
                before, after = inward * (start[axis] - limit), inward * (end[axis] - limit)
                if before >= 0:
                    kept.append(start)
                if before * after < 0:
                    kept.append(between(start, end, before / (before - after)))
            points = tuple(kept)
        return points
