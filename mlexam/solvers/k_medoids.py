"""Assignment to medoids, from each point's distances to them."""

from collections.abc import Mapping, Sequence

from mlexam.core.exact import Exact, Point, by_value, lowest


def nearest_medoid(name: str, distances: Sequence[Exact], medoids: Sequence[str]) -> str:
    return lowest(dict(zip(medoids, distances, strict=True)), tie=f"'{name}' is equally near to two medoids")


def least_distances(distances: Mapping[str, Point]) -> Point:
    """What each point adds to the cost. A tie between medoids does not change it."""
    return tuple(min(gaps, key=by_value) for gaps in distances.values())
