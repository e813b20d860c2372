"""The data of one swap of k-medoids."""

from functools import cached_property
from typing import Annotated

from pydantic import Field

from mlexam.authoring import Given, MlexamError, Name, Names, Rng, Unfair, require
from mlexam.authoring.named_points import NamedPoints, check_points, grid_points, lettered
from mlexam.solvers.geometry import Metric

MAX_POINTS = 300
CLEAR_GAP = 0.15


class Swap(Given):
    out: Name
    incoming: Name = Field(alias="in")


class Proposal(Given):
    points: NamedPoints
    metric: Metric = "manhattan"
    medoids: Names
    swap: Swap

    def check(self) -> None:
        check_points(self.points, MAX_POINTS)
        require(len(set(self.medoids)) == len(self.medoids), "a medoid is listed twice")
        for name in (*self.medoids, self.swap.incoming):
            require(name in self.points, f"'{name}' is not one of the points")
        require(self.swap.out in self.medoids, f"'{self.swap.out}' cannot be swapped out, as it is not a medoid")
        require(self.swap.incoming not in self.medoids, f"'{self.swap.incoming}' is a medoid already")

    @cached_property
    def swapped(self) -> Names:
        """The medoids after the swap, the new one in the place of the old."""
        return tuple(self.swap.incoming if name == self.swap.out else name for name in self.medoids)


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=5, le=10)] = 7,
    clusters: Annotated[int, Field(ge=2, le=3)] = 2,
    metric: Metric = "manhattan",
) -> Proposal:
    """The conditions treat both sets of medoids alike, so that half of the swaps are accepted."""
    if size <= 2 * clusters:
        raise MlexamError(f"k-medoids: {clusters} clusters need a 'size' above {2 * clusters}.")
    points = lettered(grid_points(rng, size, 10))
    names = tuple(points)
    medoids = names[:clusters]
    swap = Swap.model_validate({"out": rng.choice(medoids), "in": rng.choice(names[clusters:])})
    before = _nearest(points, medoids, metric)
    after = _nearest(points, tuple(swap.incoming if name == swap.out else name for name in medoids), metric)
    if before == after:
        raise Unfair("the swap moves some point to another cluster")
    return Proposal(points=points, metric=metric, medoids=medoids, swap=swap)


def _nearest(points: dict[str, tuple[int, ...]], medoids: Names, metric: Metric) -> list[int]:
    """The place in `medoids` of each point's nearest, in floats, which screen a draw quickly."""
    power = 2 if metric == "euclidean" else 1
    centres, places = [points[name] for name in medoids], []
    for x, y in points.values():
        gaps = [(abs(x - u) ** power + abs(y - v) ** power) ** (1 / power) for u, v in centres]
        best, second, *_ = sorted(gaps)
        if second - best < CLEAR_GAP:
            raise Unfair("every point is clearly nearest to one medoid")
        places.append(gaps.index(best))
    if min(map(places.count, range(len(medoids)))) < 2:
        raise Unfair("every cluster has two points or more")
    return places
