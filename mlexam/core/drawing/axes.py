"""Scales from data to the page, their ticks, and the lines and numbers that show them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import count

from mlexam.core.drawing.geometry import Box, Pair, to_float
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, block_width, numeral, text_width, wrap
from mlexam.core.figure import Label, Polyline, Shape

TICK = 0.9
NUMBERS_HEIGHT = 4.4
NUMBERS_BELOW, NUMBERS_LEFT = 2.7, 1.5
"""From the line of an axis to where its numbers are anchored."""
_PADDING = 4.5
_CLOSEST_WHOLE_TICKS = 4.2
_CLOSEST_TICKS = 7.5
# Values that agree to about nine digits are drawn as one: their ticks would be too long to read.
_RESOLUTION = 1e-9


@dataclass(frozen=True, slots=True)
class Axis:
    """`low` to `high` in data units, laid along `length` millimetres from `start`."""

    low: float
    high: float
    length: float
    whole: bool = False
    start: float = 0

    @classmethod
    def covering(
        cls, values: Sequence[float], length: float, limits: Pair | None = None, from_zero: bool = False
    ) -> "Axis":
        """An axis over `limits`, or else with room round `values`. `from_zero` leaves none beyond an end at 0."""
        whole = bool(values) and all(map(float.is_integer, values))
        if limits is not None:
            values = [to_float(limit) for limit in limits]
        low, high = min(values, default=0.0), max(values, default=1.0)
        if high - low <= _RESOLUTION * abs(high):
            room = max(1, abs(high) // 10) if whole or not high else abs(high) / 2
        elif limits is None:
            room = (high - low) * _PADDING / max(length - 2 * _PADDING, _PADDING)
        else:
            return cls(low, high, length, whole and high - low > 1)
        if from_zero and low == 0:
            return cls(0, high + room, length, whole)
        return cls(low - room, high + room, length, whole)

    @property
    def scale(self) -> float:
        return self.length / (self.high - self.low)

    def place(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * self.length

    def rescaled(self, scale: float, shortest: float) -> "Axis":
        """The same data at `scale` millimetres a unit, with more range if it would be under `shortest` long."""
        extra = max(0, shortest / scale - (self.high - self.low)) / 2
        low, high = self.low - extra, self.high + extra
        return replace(self, low=low, high=high, length=(high - low) * scale)

    def step(self, horizontal: bool) -> Decimal:
        """The finest of 1, 2, 5, 10, ... (in any decade) at which the numbers stand clear of each other."""
        steps = _steps(_CLOSEST_WHOLE_TICKS / self.scale, self.whole)
        return next(step for step in steps if self._has_room(step, horizontal))

    def _has_room(self, step: Decimal, horizontal: bool) -> bool:
        apart = float(step) * self.scale
        # A step of 1 may be tighter, so that whole coordinates can be read off the grid.
        if step != 1 and apart < min(_CLOSEST_TICKS, self.length / 3):
            return False
        return not horizontal or block_width([text for _, text in self.ticks(step)], SMALL) + 1.6 <= apart

    def ticks(self, step: Decimal) -> list[tuple[float, str]]:
        """The place on the page and the text of each multiple of `step`."""
        size = float(step)
        first, last = math.ceil(self.low / size - 1e-6), math.floor(self.high / size + 1e-6)
        start, low, scale = self.start, self.low, self.scale
        return [(start + (value - low) * scale, text) for value, text in _numbers(first, last, step)]


def _steps(least: float, whole: bool) -> Iterator[Decimal]:
    decade = math.floor(math.log10(least))
    for exponent in count(max(decade, 0) if whole else decade):
        yield from (Decimal(digit).scaleb(exponent) for digit in (1, 2, 5) if digit * 10.0**exponent >= least)


@lru_cache(maxsize=1024)
def _numbers(first: int, last: int, step: Decimal) -> tuple[tuple[float, str], ...]:
    values = [multiple * step for multiple in range(first, last + 1)]
    return tuple((float(value), numeral(value, scientific=abs(step.adjusted()) > 5)) for value in values)


def bottom_axis(frame: Box, ticks: Sequence[tuple[float, str]], title: Text = "", grid: bool = False) -> list[Shape]:
    """The line along the bottom of `frame`, with its numbers and title below."""
    y = frame.bottom
    shapes: list[Shape] = [
        Polyline(((x, y - TICK), (x, frame.top)), "light", 0.15) if grid else Polyline(((x, y - TICK), (x, y)), "grey")
        for x, _ in ticks
    ]
    shapes.append(Polyline(((frame.left, y), (frame.right, y)), "grey"))
    shapes += [Label((x, y - NUMBERS_BELOW), text, "middle", SMALL) for x, text in ticks]
    lines = wrap(title, frame.width)
    return shapes + block((frame.centre[0], y - NUMBERS_HEIGHT - LINE_HEIGHT * len(lines) / 2), lines)


def left_axis(frame: Box, ticks: Sequence[tuple[float, str]], title: Text = "", grid: bool = False) -> list[Shape]:
    """The line up the left of `frame`, with its numbers and title beside it."""
    x = frame.left
    shapes: list[Shape] = [
        Polyline(((x - TICK, y), (frame.right, y)), "light", 0.15)
        if grid
        else Polyline(((x - TICK, y), (x, y)), "grey")
        for y, _ in ticks
    ]
    shapes.append(Polyline(((x, frame.bottom), (x, frame.top)), "grey"))
    shapes += [Label((x - NUMBERS_LEFT, y), text, "end", SMALL) for y, text in ticks]
    lines = wrap(title, frame.height)
    middle = x - numbers_width(ticks) - max(LINE_HEIGHT * len(lines), _upright_width(title)) / 2
    return shapes + block((middle, frame.centre[1]), lines, upward=not _upright_width(title))


def _upright_width(title: Text) -> float:
    """The width of a title so short, such as a variable, that it need not be turned. Otherwise 0."""
    width = text_width(title)
    return width if width < 4.5 else 0


def numbers_width(ticks: Sequence[tuple[float, str]]) -> float:
    return block_width([text for _, text in ticks], SMALL) + TICK + 1.6


def title_room(title: Text, length: float) -> float:
    """How much a title adds across an axis of `length`."""
    return max(LINE_HEIGHT * len(wrap(title, length)), _upright_width(title))
