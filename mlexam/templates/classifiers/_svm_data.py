"""The two classes of an SVM question, and how they are drawn backwards from a pleasant hyperplane."""

import math
from collections.abc import Container
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator

from mlexam.authoring import Exact, Given, Nums, Point, Rng, Rows, Unfair, exact, real, require
from mlexam.solvers import svm as solver
from mlexam.solvers.geometry import centre, dot, norm

MAX_POINTS = 300
# The exact solver works in the span of the points, so the smaller of their number and their dimension sets its time.
MAX_SPAN = 20

Spot = tuple[int, int]
SIDE = range(11)
GRID = [(x, y) for x in SIDE for y in SIDE]
# For each direction n, the differences in n·x between the margins that make w = 2n/gap a short decimal.
GAPS = {(1, 1): (4, 5, 8), (1, 2): (5, 8, 10), (1, 3): (5, 8, 10), (2, 3): (8, 10, 16)}
# How far beyond its margin any other point lies: enough to see on a sketch, and not so far as to be idle.
CLEARANCE, REACH = 0.7, 3.5

Position = Annotated[Nums, BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value,))]


class Classes(Given):
    """In one dimension, a point may be a plain number."""

    positive: tuple[Position, ...]
    negative: tuple[Position, ...]
    query: Position | None = None

    def check(self) -> None:
        require(self.positive and self.negative, "each class needs at least one point")
        sizes = {len(point) for point in (*self.points, *([] if self.query is None else [self.query]))}
        require(len(sizes) == 1 and 0 not in sizes, "every point, and the query, must have the same dimension")
        require(len(self.points) <= MAX_POINTS, f"there are more than {MAX_POINTS} points")
        require(
            min(len(self.points) - 1, self.dimension) <= MAX_SPAN,
            f"more than {MAX_SPAN + 1} points may have at most {MAX_SPAN} dimensions",
        )
        _ = self.machine  # Training refuses classes that cannot be separated.

    @property
    def points(self) -> Rows:
        return self.positive + self.negative

    @property
    def labels(self) -> tuple[int, ...]:
        return (1,) * len(self.positive) + (-1,) * len(self.negative)

    @property
    def dimension(self) -> int:
        return len(self.positive[0])

    @cached_property
    def machine(self) -> solver.Machine:
        return solver.train(self.positive, self.negative)

    @cached_property
    def closest_pair(self) -> tuple[Point, Point]:
        return solver.closest_pair(self.positive, self.negative)

    # The w and b of four hyperplanes that students give in error.

    @cached_property
    def between_closest(self) -> tuple[Point, Exact]:
        return solver.bisector(*self.closest_pair)

    @cached_property
    def between_means(self) -> tuple[Point, Exact]:
        return solver.bisector(centre(self.positive), centre(self.negative))

    @cached_property
    def in_whole_numbers(self) -> tuple[Point, Exact]:
        whole = tuple(map(exact, solver.smallest_whole_multiple(self.machine.w)))
        return whole, self.machine.b * dot(whole, whole) / dot(whole, self.machine.w)

    @cached_property
    def at_unit_length(self) -> tuple[Point, Exact]:
        length = real(norm(self.machine.w))
        return tuple(entry / length for entry in self.machine.w), self.machine.b / length

    def by_class(self, chosen: Container[Point]) -> tuple[Rows, Rows]:
        """The distinct positive and negative points that are among `chosen`."""
        positive, negative = (
            tuple(point for point in dict.fromkeys(points) if point in chosen)
            for points in (self.positive, self.negative)
        )
        return positive, negative

    def normal_from(self, chosen: Rows) -> Point | None:
        """The w that has `chosen` on its margins, if they are data points that determine one."""
        positive, negative = self.by_class(chosen)
        return solver.normal_through(positive, negative) if len(positive + negative) == len(chosen) else None


def draw_classes(rng: Rng, size: int, support_vectors: int) -> Classes:
    """Whole points around a sloping boundary, with exactly `support_vectors` on the margins, and a query."""
    normal, gap, lower, upper = _margins(rng, support_vectors)
    floor, length = _height(normal, lower[0]), math.hypot(*normal)
    # Each spot's distance from the boundary, which is positive on the side of `upper`.
    sides = {spot: (_height(normal, spot) - floor - gap / 2) / length for spot in GRID}
    half_width = gap / 2 / length
    if abs(floor + gap / 2) < gap / 10:
        raise Unfair("the bias is clearly not 0")
    flip = rng.choice([1, -1])
    classes: list[tuple[Spot, ...]] = []
    for side, on_margin in ((1, upper), (-1, lower))[::flip]:
        spots = [spot for spot in GRID if CLEARANCE <= side * sides[spot] - half_width <= REACH]
        count = (size + (not classes)) // 2
        if len(spots) < count + 3:
            raise Unfair("both classes have room on the grid")
        classes.append(rng.shuffled([*on_margin, *rng.sample(spots, count - len(on_margin))]))
    taken = {*classes[0], *classes[1]}
    queries = [spot for spot in GRID if 0.4 < abs(sides[spot]) < 2.5 and abs(abs(sides[spot]) - half_width) > 0.1]
    return Classes(positive=classes[0], negative=classes[1], query=rng.choice([q for q in queries if q not in taken]))


def _margins(rng: Rng, support_vectors: int) -> tuple[Spot, int, list[Spot], list[Spot]]:
    """A direction, the gap along it, and the points on the lower and the upper margin."""
    while True:
        shape = rng.choice(list(GAPS))
        a, b = (entry * rng.choice([1, -1]) for entry in rng.shuffled(shape))
        gap, square = rng.choice(GAPS[shape]), a * a + b * b
        x, y = rng.integers(2, 8, 2)
        if support_vectors == 2:
            lower = [(x, y)]
            apexes = [] if gap % square else [(x + a * gap // square, y + b * gap // square)]
        else:
            stride = rng.integer(1, 4)
            lower = [(x, y), (x - stride * b, y + stride * a)]
            # The third point lies opposite the inside of that pair, so that all three alphas are positive.
            level = [(u, y + (gap - a * (u - x)) // b) for u in SIDE if (gap - a * (u - x)) % b == 0]
            apexes = [(u, v) for u, v in level if 0 < a * (v - y) - b * (u - x) < stride * square]
        if apexes and all(entry in SIDE for spot in lower + apexes for entry in spot):
            return (a, b), gap, lower, [rng.choice(apexes)]


def _height(normal: Spot, spot: Spot) -> int:
    return normal[0] * spot[0] + normal[1] * spot[1]
