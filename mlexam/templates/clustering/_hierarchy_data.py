"""The data of a hierarchical clustering: points, or a table of distances."""

import math
from functools import cached_property
from itertools import combinations
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Exact, Given, MlexamError, Names, Nums, Rng, compare, require
from mlexam.authoring.named_points import NamedPoints, check_points, grid_points, lettered
from mlexam.solvers import hierarchical as solver
from mlexam.solvers.geometry import Metric, distance
from mlexam.solvers.hierarchical import Cluster, Linkage

MAX_POINTS = 50


class Hierarchy(Given):
    points: NamedPoints | None = None
    metric: Metric = "euclidean"
    names: Names | None = None
    distances: tuple[Nums, ...] | None = None
    linkage: Linkage
    k: Annotated[int, Field(ge=1)]

    def check(self) -> None:
        require(
            (self.points is None) != (self.names is None) and (self.names is None) == (self.distances is None),
            "give either 'points', or 'names' with 'distances'",
        )
        require(2 <= len(self.leaves) <= MAX_POINTS, f"there must be 2 to {MAX_POINTS} points")
        require(self.k <= len(self.leaves), f"{self.k} clusters need at least as many points")
        require(
            self.linkage != "centroid" or (self.points and self.metric == "euclidean"),
            "centroid linkage needs points and the Euclidean metric",
        )
        if self.points:
            check_points(self.points, MAX_POINTS)
        else:
            _check_distances(self.leaves, self.distances or ())

    @cached_property
    def leaves(self) -> Names:
        return tuple(self.points or self.names or ())

    @cached_property
    def between(self) -> dict[tuple[str, str], Exact]:
        """The distance between each two points, either way round."""
        gaps = {}
        for (i, first), (j, second) in combinations(enumerate(self.leaves), 2):
            if self.points:
                gaps[first, second] = distance(self.points[first], self.points[second], self.metric)
            elif self.distances:
                gaps[first, second] = self.distances[i][j]
        return gaps | {(second, first): gap for (first, second), gap in gaps.items()}

    def measure(self, first: Cluster, second: Cluster) -> Exact:
        if self.points and self.linkage == "centroid":
            return solver.centroid_distance(first, second, self.points)
        return solver.link(solver.cross_distances(first, second, self.between), self.linkage)


def _check_distances(names: Names, rows: tuple[Nums, ...]) -> None:
    require(len(set(names)) == len(names), "two points have the same name")
    require({len(rows), *map(len, rows)} == {len(names)}, "'distances' needs one row and one column for each name")
    for i, name in enumerate(names):
        require(rows[i][i] == 0, f"the distance from '{name}' to itself is not 0")
    for (i, first), (j, second) in combinations(enumerate(names), 2):
        require(rows[i][j] == rows[j][i], f"the two distances between '{first}' and '{second}' differ")
        require(compare(rows[i][j], 0) >= 0, f"the distance between '{first}' and '{second}' is negative")


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=7)] = 5,
    linkage: Linkage = "complete",
    form: Literal["points", "distances"] = "points",
    metric: Metric = "euclidean",
    k: Annotated[int, Field(ge=2, le=4)] = 2,
) -> Hierarchy:
    if k >= size:
        raise MlexamError(f"hierarchical-clustering: with k = {k}, 'size' must be above {k}, or nothing is merged.")
    if linkage == "centroid" and (form, metric) != ("points", "euclidean"):
        raise MlexamError("hierarchical-clustering: centroid linkage needs points and the Euclidean metric.")
    if form == "points":
        return Hierarchy(points=lettered(grid_points(rng, size, 14)), metric=metric, linkage=linkage, k=k)
    places = lettered(grid_points(rng, size, 40))
    # Rounding up keeps the triangle inequality.
    rows = tuple(tuple(math.ceil(math.dist(here, there)) for there in places.values()) for here in places.values())
    return Hierarchy(names=tuple(places), distances=rows, linkage=linkage, k=k)
