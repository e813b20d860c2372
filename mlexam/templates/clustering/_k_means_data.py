"""The points and starting centroids of a k-means question, and how they are drawn."""

import math
from functools import cached_property
from itertools import islice, product
from typing import Annotated, Any

from pydantic import Field

from mlexam.authoring import Each, Given, Num, Number, Nums, Point, Rng, Rows, Unfair, Vector, require
from mlexam.solvers import k_means as solver
from mlexam.solvers.k_means import Iteration

MAX_DISTANCES = 1500
# How much nearer a drawn point is to its own centroid than to any other.
CLEAR_GAP = 0.15
STARTS_TRIED = 100

Spot = tuple[float, ...]
SPOTS: dict[int, list[Spot]] = {1: list(product(range(1, 41))), 2: list(product(range(10), repeat=2))}


def as_point(value: Any) -> Point:
    return value if isinstance(value, tuple) else (value,)


class Start(Given):
    """In one dimension, points and centroids may be plain numbers, and then the answers are too."""

    points: tuple[Nums | Num, ...]
    initial_centroids: tuple[Nums | Num, ...]
    max_iterations: Annotated[int, Field(ge=1, le=10**9)] | None = None

    def check(self) -> None:
        require(self.initial_centroids, "there is no starting centroid")
        require(
            len(self.rows) * len(self.starts) <= MAX_DISTANCES,
            f"each iteration would need more than {MAX_DISTANCES} distances: give fewer points or centroids",
        )
        require(len(self.starts) <= len(self.rows), f"{len(self.starts)} clusters need at least as many points")
        dimensions = {len(point) for point in self.rows + self.starts}
        require(len(dimensions) == 1 and 0 not in dimensions, "points and centroids differ in their dimensions")

    @cached_property
    def rows(self) -> Rows:
        return tuple(map(as_point, self.points))

    @cached_property
    def starts(self) -> Rows:
        return tuple(map(as_point, self.initial_centroids))

    @cached_property
    def run(self) -> list[Iteration]:
        return list(islice(solver.iterations(self.rows, self.starts), self.max_iterations))

    @property
    def clusters(self) -> range:
        return range(1, len(self.starts) + 1)

    @property
    def point_kind(self) -> Vector | Number:
        return Vector() if isinstance(self.points[0], tuple) else Number()

    def as_written(self, point: Point) -> Any:
        return point if isinstance(self.points[0], tuple) else point[0]

    def before(self, t: int, k: int, update: Each[Any]) -> Point:
        """Centroid `k` at the start of iteration `t`."""
        return as_point(update[t - 1, k]) if t > 1 else self.starts[k - 1]


def draw_start(rng: Rng, size: int, clusters: int, dimensions: int, iterations: int, until_stable: bool) -> Start:
    for _ in range(STARTS_TRIED):
        points = rng.sample(SPOTS[dimensions], size)
        centroids = rng.sample(points, clusters)
        if _runs_clearly(points, centroids, iterations, until_stable):
            as_written = (lambda spot: spot[0]) if dimensions == 1 else tuple
            return Start(
                points=tuple(map(as_written, points)),
                initial_centroids=tuple(map(as_written, centroids)),
                max_iterations=None if until_stable else iterations,
            )
    raise Unfair(
        f"the run takes {iterations} iterations, with no near-tie, two points or more in every cluster, and first "
        "centroids that need no rounding"
    )


def _runs_clearly(points: tuple[Spot, ...], centroids: tuple[Spot, ...], iterations: int, until_stable: bool) -> bool:
    """Whether some point moves in every iteration but a stable last one, and no choice is close.

    Floats are far quicker than the exact solver at turning starts down, and agree with it where nothing is close.
    """
    previous: list[list[Spot]] = []
    for iteration in range(1, iterations + 1):
        groups: list[list[Spot]] = [[] for _ in centroids]
        for point in points:
            (best, k), (second, _), *_ = sorted((math.dist(point, centroid), k) for k, centroid in enumerate(centroids))
            if second - best < CLEAR_GAP:
                return False
            groups[k].append(point)
        if min(map(len, groups)) < 2 or (groups == previous) != (until_stable and iteration == iterations):
            return False
        sums = [([sum(axis) for axis in zip(*group, strict=True)], len(group)) for group in groups]
        # The next pass measures every point from these means, which is tedious with thirds or sevenths.
        if iteration == 1 < iterations and any(100 * axis % count for axes, count in sums for axis in axes):
            return False
        centroids = tuple(tuple(axis / count for axis in axes) for axes, count in sums)
        previous = groups
    return True
