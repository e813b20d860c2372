"""Lloyd's algorithm. Clusters are numbered from 1, a tie goes to the lower number, and an empty cluster stays put."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mlexam.core.exact import Exact, Point, Rows, lowest
from mlexam.solvers.geometry import centre, distance, squared_distance

Assignment = tuple[int, ...]


class Iteration(NamedTuple):
    """The assignment of one pass, and the centroids after its update."""

    assignment: Assignment
    centroids: Rows


def nearest(distances: Sequence[Exact]) -> int:
    return lowest(dict(enumerate(distances, 1)))


@lru_cache(maxsize=64)
def distances(points: Rows, centroid: Point) -> Point:
    """Cached, since checking a draw or marking a script goes through the same iterations several times."""
    return tuple(distance(point, centroid) for point in points)


def members(points: Rows, assignment: Assignment, cluster: int) -> list[Point]:
    return [point for point, label in zip(points, assignment, strict=True) if label == cluster]


def iterations(points: Rows, centroids: Rows, previous: Assignment = ()) -> Iterator[Iteration]:
    """Up to and including the first iteration that repeats the assignment before it."""
    while True:
        assignment = tuple(nearest([squared_distance(point, centroid) for centroid in centroids]) for point in points)
        clusters = (members(points, assignment, cluster) for cluster in range(1, len(centroids) + 1))
        centroids = tuple(centre(cluster) if cluster else old for cluster, old in zip(clusters, centroids, strict=True))
        yield Iteration(assignment, centroids)
        if assignment == previous:
            return
        previous = assignment


def assign_online(points: Rows, centroids: Rows) -> Assignment:
    """MacQueen's variant, which moves a centroid as soon as a point joins it."""
    moving = list(centroids)
    assignment: Assignment = ()
    for count, point in enumerate(points, 1):
        cluster = nearest([squared_distance(point, centroid) for centroid in moving])
        assignment += (cluster,)
        moving[cluster - 1] = centre(members(points[:count], assignment, cluster))
    return assignment
