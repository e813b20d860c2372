"""Lloyd's algorithm. Clusters are numbered from 1, a tie goes to the lower number, and an empty cluster stays put."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mlexam.core.exact import Exact, Point, Rows, lowest
from mlexam.solvers.geometry import centre, distance, squared_distance

Assignment = tuple[int, ...]
# Checking a draw or marking a script goes through the same iterations many times.
_remembered = lru_cache(maxsize=256)


class Iteration(NamedTuple):
    """The assignment of one pass, and the centroids after its update."""

    assignment: Assignment
    centroids: Rows


def nearest(distances: Sequence[Exact]) -> int:
    return lowest(dict(enumerate(distances, 1)))


@_remembered
def distances(points: Rows, centroid: Point) -> Point:
    return tuple(distance(point, centroid) for point in points)


def members(points: Rows, assignment: Assignment, cluster: int) -> list[Point]:
    return [point for point, label in zip(points, assignment, strict=True) if label == cluster]


@_remembered
def cluster_mean(points: Rows, assignment: Assignment, cluster: int) -> Point | None:
    """None for an empty cluster."""
    return centre(members(points, assignment, cluster)) or None


def iterations(points: Rows, centroids: Rows, previous: Assignment = ()) -> Iterator[Iteration]:
    """Up to and including the first iteration that repeats the assignment before it."""
    while True:
        assignment = tuple(nearest([squared_distance(point, centroid) for centroid in centroids]) for point in points)
        centroids = tuple(cluster_mean(points, assignment, k) or old for k, old in enumerate(centroids, 1))
        yield Iteration(assignment, centroids)
        if assignment == previous:
            return
        previous = assignment


@_remembered
def assign_online(points: Rows, centroids: Rows) -> Assignment:
    """MacQueen's variant, which moves a centroid as soon as a point joins it."""
    moving = list(centroids)
    assignment: Assignment = ()
    for count, point in enumerate(points, 1):
        cluster = nearest([squared_distance(point, centroid) for centroid in moving])
        assignment += (cluster,)
        moving[cluster - 1] = centre(members(points[:count], assignment, cluster))
    return assignment
