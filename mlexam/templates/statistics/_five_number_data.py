"""The values of a five-number question, their stories, and how they are drawn."""

import math
from fractions import Fraction
from typing import Literal

from mlexam.authoring import Given, Nums, Point, Rng, Unfair, require
from mlexam.solvers import quartiles as solver
from mlexam.solvers.quartiles import Method

Story = Literal["plain", "journeys", "marks", "sales"]
STORIES: dict[Story, str] = {
    "plain": "A sample has these values",
    "journeys": "Some journeys to work took these times, in minutes",
    "marks": "Some students scored these marks out of 100",
    "sales": "On successive days, a shop sold these numbers of loaves",
}


class Sample(Given):
    data: Nums
    method: Method = "median_of_halves"
    story: Story = "plain"

    def check(self) -> None:
        fewest = 3 if self.method == "exclusive" else 2
        require(self.n >= fewest, f"the quartiles by {self.method} need at least {fewest} values, not {self.n}")

    @property
    def setting(self) -> str:
        return STORIES[self.story]

    @property
    def n(self) -> int:
        return len(self.data)

    def position(self, quartile: int) -> Fraction:
        return solver.position(quartile, self.n, self.method)

    def half(self, quartile: int, ordered: Point) -> Point:
        """The values whose median is quartile 1 or 3, under a method that takes halves."""
        size = int(2 * self.position(1) - 1)
        return ordered[:size] if quartile == 1 else ordered[-size:]


def draw_sample(rng: Rng, size: int, method: Method, story: Story) -> Sample:
    """Each end has an outlier, or a value just inside its fence, or both. At least one end has an outlier."""
    start = rng.integer(22, 58)
    data = sorted(rng.sample(range(start, start + max(size + 4, rng.integer(16, 26))), size))
    q1, median, q3 = (float(solver.quartile(which, data, method)) for which in (1, 2, 3))
    free = math.floor(solver.position(1, size, method)) - 1  # values at each end that no quartile depends on
    reach = 1.5 * (q3 - q1)
    low_outlier, high_outlier = rng.choice([(True, False), (False, True), (False, True), (True, True)])
    low = _tail(rng, reach - q1, median - q1, low_outlier)[:free]
    high = _tail(rng, q3 + reach, q3 - median, high_outlier)[:free]
    data[: len(low)] = (-value for value in low)
    data[-len(high) :] = high
    if min(data) < 1 or max(data) > 100:
        raise Unfair("the values lie from 1 to 100")
    if {q1 - reach, q3 + reach} & set(data):
        raise Unfair("no value lies on a fence")
    return Sample(data=rng.shuffled(data), method=method, story=story)


def _tail(rng: Rng, fence: float, slack: float, outlier: bool) -> list[int]:
    """Whole numbers near an upper fence, largest first: perhaps one beyond it, and one within `slack` inside it."""
    inside = math.floor(fence - 1) - rng.integer(0, max(0, int(slack) - 2))
    return [math.ceil(fence) + rng.integer(2, 9), inside] if outlier else [inside]
