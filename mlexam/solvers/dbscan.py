"""DBSCAN, from the neighbourhood of each named point."""

from collections.abc import Collection, Iterable, Mapping

from mlexam.core.exact import Exact, Point, compare
from mlexam.errors import IllPosed
from mlexam.solvers.geometry import Metric, distance, squared_distance

Neighbours = Mapping[str, Collection[str]]


def against_radius(first: Point, second: Point, eps: Exact, metric: Metric) -> int:
    """-1, 0 or 1 as the distance is below, at or above `eps`."""
    if metric == "euclidean":
        return compare(squared_distance(first, second), eps * eps)
    return compare(distance(first, second, metric), eps)


def core_points(neighbours: Neighbours, min_points: int) -> list[str]:
    return [name for name, near in neighbours.items() if len(near) >= min_points]


def border_points(neighbours: Neighbours, core: Collection[str]) -> set[str]:
    return {name for centre in core for name in neighbours[centre]}.difference(core)


def components(neighbours: Neighbours, starts: Iterable[str], through: Collection[str]) -> list[set[str]]:
    """The groups reached from `starts` by steps to neighbours that are in `through`."""
    unseen, groups = set(through), []
    for start in starts:
        if start in unseen:
            unseen.remove(start)
            group = [start]
            for name in group:
                found = unseen.intersection(neighbours[name])
                unseen -= found
                group += found
            groups.append(set(group))
    return groups


def clusters(neighbours: Neighbours, core: Collection[str], border: Collection[str]) -> list[set[str]]:
    """Refuses a border point of two clusters, since the order of the visit would decide it."""
    groups = [
        group | border_points(neighbours, group).intersection(border) for group in components(neighbours, core, core)
    ]
    for name in sorted(border):
        if sum(name in group for group in groups) > 1:
            raise IllPosed(f"'{name}' is a border point of two clusters")
    return groups
