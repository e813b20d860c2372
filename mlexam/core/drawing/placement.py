"""Finds room for labels beside the things they name."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from mlexam.core.drawing.geometry import Box, towards
from mlexam.core.drawing.text import SMALL, Text, label, text_height, text_width
from mlexam.core.figure import Polyline, Position, Shape

_DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (1, 0), (-1, 0), (0, -1))
_STEP_OUT = 2.5
_GAP = 0.2


@dataclass(slots=True)
class Placer:
    """Labels stay within `frame` and off what is `taken`, and keep off `lines` where they can."""

    frame: Box
    taken: list[Box] = field(default_factory=list)
    lines: list[tuple[Position, Position]] = field(default_factory=list)

    def place(self, text: Text, at: Position, clearance: float) -> list[Shape]:
        """A label near `at`, with a leader if it had to move away. Nothing if the frame has no room left."""
        width, height = text_width(text, SMALL) + 2 * _GAP, text_height(text, SMALL) + _GAP
        for ring in count():
            distance = clearance + _GAP + ring * _STEP_OUT
            if distance > max(self.frame.width, self.frame.height):
                break
            if box := self._best(_around(at, distance, width, height), at):
                self.taken.append(box)
                name = label(box.centre, text, size=SMALL)
                if not ring:
                    return [name]
                nearest = min(max(at[0], box.left), box.right), min(max(at[1], box.bottom), box.top)
                leader = towards(at, nearest, clearance), nearest
                self.lines.append(leader)
                return [Polyline(leader, "grey", 0.15), name]
        return []

    def _best(self, boxes: Iterator[Box], at: Position) -> Box | None:
        """The first free box that is off the lines and next to nothing else, or the nearest thing to that."""
        best, least = None, math.inf
        for box in boxes:
            if not (self.frame.holds(box[:2]) and self.frame.holds(box[2:])):
                continue
            near = box.grown(1).overlapping(self.taken)
            if box.overlapping(near):
                continue
            faults = sum(not other.holds(at) for other in near) + 2 * box.crossed_by(self.lines)
            if not faults:
                return box
            if faults < least:
                best, least = box, faults
        return best


def _around(at: Position, distance: float, width: float, height: float) -> Iterator[Box]:
    for across, up in _DIRECTIONS:
        # A corner label tucks in beside its mark, just clear of a level line through it.
        rise = max(distance, height / 2 + _GAP) if across else distance + height / 2
        yield Box.around((at[0] + across * (distance + width / 2), at[1] + up * rise), width, height)
