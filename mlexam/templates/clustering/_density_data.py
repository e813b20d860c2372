"""The data of a DBSCAN question."""

from functools import cache, cached_property
from itertools import combinations_with_replacement, product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Given, MlexamError, Names, Num, Rng, Unfair, compare, require
from mlexam.authoring.named_points import NamedPoints, check_points, lettered
from mlexam.solvers import dbscan as solver
from mlexam.solvers.geometry import Metric

MAX_POINTS = 300
RADII_ACROSS = 5

Cell = tuple[int, int]


class Scatter(Given):
    points: NamedPoints
    eps: Num
    min_points: Annotated[int, Field(ge=1)]
    metric: Metric = "euclidean"

    def check(self) -> None:
        check_points(self.points, MAX_POINTS)
        require(compare(self.eps, 0) > 0, "'eps' must be above 0")

    @property
    def names(self) -> Names:
        return tuple(self.points)

    @cached_property
    def reach(self) -> dict[str, dict[str, int]]:
        """For each two points, -1, 0 or 1 as their distance is below, at or above `eps`."""
        signs: dict[str, dict[str, int]] = {name: {} for name in self.points}
        for (first, here), (second, there) in combinations_with_replacement(self.points.items(), 2):
            signs[first][second] = signs[second][first] = solver.against_radius(here, there, self.eps, self.metric)
        return signs


def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=7, le=14)] | None = None,
    min_points: Annotated[int, Field(ge=3, le=5)] = 4,
    eps: Literal[2, 3] = 2,
    metric: Metric = "euclidean",
) -> Scatter:
    """Two clusters, with some border points and some noise. By default there are 2 `min_points` + 2 points."""
    size = size or 2 * min_points + 2
    if size <= 2 * min_points:
        raise MlexamError(f"dbscan: two clusters and some noise need a 'size' above {2 * min_points}.")
    around = _surroundings(eps, metric)
    cells: list[Cell] = []
    for seed in rng.sample(around, 2):
        cells += [seed, *rng.sample((cell for cell in around[seed] if cell != seed), min_points - 1)]
    while len(cells) < size:
        spot = rng.choice(list(around[rng.choice(cells)] if rng.chance(0.8) else around))
        if spot not in cells:
            cells.append(spot)
    if len(set(cells)) < size:
        raise Unfair("the points differ")
    points = lettered(rng.shuffled(cells))
    near = {name: [other for other, cell in points.items() if cell in around[at]] for name, at in points.items()}
    _check_roles(near, min_points)
    # A and B are asked by default, so neither is alone, and A has a neighbour at exactly the radius.
    on_rim = [name for name, at in points.items() if any(around[at].get(cell) for cell in cells)]
    if not on_rim:
        raise Unfair("two points are exactly the radius apart")
    first = rng.choice(on_rim)
    second = rng.choice([name for name in points if name != first and len(near[name]) > 1])
    order = [points[name] for name in dict.fromkeys([first, second, *points])]
    return Scatter(points=lettered(order), eps=eps, min_points=min_points, metric=metric)


def _check_roles(near: solver.Neighbours, min_points: int) -> None:
    core = solver.core_points(near, min_points)
    border = solver.border_points(near, core)
    noise = set(near).difference(core, border)
    reached = [solver.border_points(near, group) for group in solver.components(near, core, core)]
    if not (border and noise and len(reached) == 2 and reached[0].isdisjoint(reached[1])):
        raise Unfair("there are two separate clusters, with some border points and some noise")
    # With fewer, a point between a core point and noise would be a core point itself.
    if min_points > 3 and all(noise.isdisjoint(near[name]) for name in border):
        raise Unfair("some noise lies within reach of a border point")


@cache
def _surroundings(eps: int, metric: Metric) -> dict[Cell, dict[Cell, bool]]:
    """For each cell of the grid, the cells within `eps` of it, and whether each is exactly that far."""
    power = 2 if metric == "euclidean" else 1
    grid = list(product(range(RADII_ACROSS * eps + 1), repeat=2))
    return {
        (x, y): {
            (u, v): room == 0 for u, v in grid if (room := eps**power - abs(x - u) ** power - abs(y - v) ** power) >= 0
        }
        for x, y in grid
    }
