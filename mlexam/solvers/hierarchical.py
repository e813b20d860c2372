"""Agglomerative clustering. A cluster is a sorted tuple of names."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal, Self

from mlexam.core.exact import Exact, Point, by_value, lowest, mean, real
from mlexam.solvers.geometry import centre, distance

Linkage = Literal["single", "complete", "average", "centroid"]
Cluster = tuple[str, ...]
Pair = tuple[Cluster, Cluster]
Measure = Callable[[Cluster, Cluster], Exact]


@dataclass(frozen=True)
class Stage:
    """The clusters before a merge, in order, and the distance between each two."""

    clusters: tuple[Cluster, ...]
    gaps: Mapping[Pair, Exact]

    @classmethod
    def first(cls, names: Iterable[str], measure: Measure) -> Self:
        clusters = singletons(names)
        return cls(clusters, {pair: measure(*pair) for pair in combinations(clusters, 2)})

    def after(self, members: Collection[str], measure: Measure) -> Self:
        """`measure` gives the distances that the merge changes."""
        clusters = joined(self.clusters, members)
        pairs = combinations(clusters, 2)
        return type(self)(clusters, {pair: self.gaps[pair] if pair in self.gaps else measure(*pair) for pair in pairs})

    def gap(self, first: Cluster, second: Cluster) -> Exact:
        return self.gaps[min(first, second), max(first, second)]

    def closest(self) -> Pair:
        return lowest(self.gaps, tie=f"with {len(self.clusters)} clusters left, two pairs tie for the next merge")

    def halves(self, members: Collection[str]) -> Pair | None:
        """The two clusters that make up `members`, if two do."""
        touched = [cluster for cluster in self.clusters if not set(cluster).isdisjoint(members)]
        return (touched[0], touched[1]) if len(touched) == 2 and sum(map(len, touched)) == len(members) else None


def singletons(names: Iterable[str]) -> tuple[Cluster, ...]:
    return tuple((name,) for name in sorted(names))


def joined(clusters: Iterable[Cluster], members: Collection[str]) -> tuple[Cluster, ...]:
    """`members` leave their clusters and form one."""
    rest = (tuple(name for name in cluster if name not in members) for cluster in clusters)
    return tuple(sorted(filter(None, (*rest, tuple(sorted(members))))))


def cross_distances(first: Cluster, second: Cluster, between: Mapping[tuple[str, str], Exact]) -> list[Exact]:
    return [between[pair] for pair in product(first, second)]


def link(distances: Collection[Exact], linkage: Linkage) -> Exact:
    """The single, complete or average linkage of two clusters, from the distances between their points."""
    if linkage == "average" and len(distances) > 1:
        return mean(map(real, distances))
    return (max if linkage == "complete" else min)(distances, key=by_value)


def centroid(cluster: Cluster, points: Mapping[str, Point]) -> Point:
    return centre([points[name] for name in cluster])


def centroid_distance(first: Cluster, second: Cluster, points: Mapping[str, Point]) -> Exact:
    return distance(centroid(first, points), centroid(second, points))
