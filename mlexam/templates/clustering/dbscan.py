"""DBSCAN: neighbourhoods, core, border and noise points, and clusters."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import combinations_with_replacement, product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Groups,
    Mistake,
    MlexamError,
    Names,
    Num,
    Point,
    Rng,
    Template,
    Unfair,
    compare,
    drawing,
    listed,
    require,
    table,
)
from mlexam.authoring.named_points import (
    MetricField,
    NamedPoints,
    at_least_one_point,
    can_plot,
    check_points,
    group_dots,
    lettered,
    point_table,
    some_points,
    tabulated,
)
from mlexam.solvers import dbscan as solver
from mlexam.solvers.geometry import Metric, distance

MAX_POINTS = 300
RADII_ACROSS = 5

Cell = tuple[int, int]

Story = Literal["plain", "leaks"]


class Scatter(Given):
    points: NamedPoints
    eps: Num
    min_points: Annotated[int, Field(ge=1)]
    metric: MetricField = "euclidean"
    story: Story = "plain"

    def check(self) -> None:
        check_points(self.points, MAX_POINTS)
        require(compare(self.eps, 0) > 0, "'eps' must be above 0")

    @property
    def names(self) -> Names:
        return tuple(self.points)

    @property
    def other_minimum(self) -> int:
        return _other_minimum(len(self.points), self.min_points)

    @cached_property
    def reach(self) -> dict[str, dict[str, int]]:
        """For each two points, -1, 0 or 1 as their distance is below, at or above `eps`."""
        signs: dict[str, dict[str, int]] = {name: {} for name in self.points}
        for (first, here), (second, there) in combinations_with_replacement(self.points.items(), 2):
            signs[first][second] = signs[second][first] = solver.against_radius(here, there, self.eps, self.metric)
        return signs


def _other_minimum(size: int, min_points: int) -> int:
    """One more, unless there are so few points that this would leave nothing but noise."""
    return min_points + 1 if size > 2 * min_points + 1 or min_points == 1 else min_points - 1


scan = Template(
    "dbscan",
    "DBSCAN",
    Scatter,
    r"""
    Cluster these points by DBSCAN, with $\varepsilon = << eps >>$, $\mathrm{MinPts} = << min_points >>$ and the
    << metric | capitalize >> distance. << point_table >>
    """,
    parts=["neighbours.A", "neighbours.B", "core", "border", "noise", "clusters"],
)
scan.stories(
    {"leaks": "A water company looks for areas with many leaks. Each point is a leak on its map, in kilometres."}
)
scan.exhibit(point_table)
plotted = scan.form(can_plot)

scan.passage("plot", "<< point_plot >>", when=plotted)
scan.passage(
    "neighbourhood",
    r"""The neighbourhood of a point holds every point at a distance of at most $\varepsilon$, the point itself
    included.""",
)
scan.passage("core", r"A core point has at least $\mathrm{MinPts}$ points in its neighbourhood.", about=["core"])
scan.passage("clusters", "Clusters include their border points, and noise is in no cluster.", about=["clusters"])


@scan.index
def point(names: Names) -> Names:
    return names


@scan.part(
    "The neighbourhood of << point >>",
    at_least_one_point,
    id="neighbours.{point}",
    hint=r"Find every point within $\varepsilon$ of this one, and count the point itself.",
    note=r"""These points are within $\varepsilon = << eps >>$ of << point >>, and all others are further.
        << near_table >>""",
    quiet=True,
)
def neighbours(reach: dict[str, dict[str, int]], point: str) -> list[str]:
    return [name for name, sign in reach[point].items() if sign <= 0]


@neighbours.mistake("leaving a point out of its own neighbourhood")
def without_itself(reach: dict[str, dict[str, int]], point: str) -> list[str]:
    return [name for name, sign in reach[point].items() if sign <= 0 and name != point]


@neighbours.mistake("leaving out points at exactly the radius")
def strictly_inside(reach: dict[str, dict[str, int]], point: str) -> list[str]:
    return [name for name, sign in reach[point].items() if sign < 0]


@scan.part(
    "The core points",
    some_points,
    hint="Count the points in each neighbourhood.",
    note="""Clusters grow from the places where points are dense.
    A core point has at least << min_points >> points in its neighbourhood. << neighbour_table >>""",
    points=2,
)
def core(neighbours: Each[Names], min_points: int) -> list[str]:
    return solver.core_points(neighbours, min_points)


@scan.part(
    "The border points",
    some_points,
    hint="Look in the neighbourhoods of the core points.",
    note="A border point is not a core point, but lies in the neighbourhood of one.",
)
def border(neighbours: Each[Names], core: Names) -> set[str]:
    return solver.border_points(neighbours, core)


THROUGH_BORDER = Mistake("through_border", "growing a cluster through a border point")


@border.mistake(THROUGH_BORDER)
def all_reached(neighbours: Each[Names], core: Names, names: Names) -> set[str]:
    return {name for group in solver.components(neighbours, core, names) for name in group}.difference(core)


@scan.part(
    "The noise points",
    some_points,
    hint="Find the points that no core point reaches.",
    note="The points that are neither core nor border points are noise. No dense area reaches them.",
)
def noise(names: Names, core: Names, border: Names) -> set[str]:
    return set(names).difference(core, border)


@scan.part(
    "The clusters",
    lambda names: Groups(names, partition=True),
    hint="Join the core points that are neighbours, and then add their border points.",
    note="""Core points that are neighbours share a cluster. A border point joins the cluster of a core point that it is
        near, and does not extend it.""",
)
def clusters(neighbours: Each[Names], core: Names, border: Names) -> list[set[str]]:
    return solver.clusters(neighbours, core, border)


@clusters.mistake(THROUGH_BORDER)
def grown(neighbours: Each[Names], core: Names, names: Names) -> list[set[str]]:
    return solver.components(neighbours, core, names)


@scan.step()
def other_core(neighbours: Each[Names], other_minimum: int) -> Names:
    return tuple(solver.core_points(neighbours, other_minimum))


@scan.meaning(
    r"$\mathrm{MinPts}$ is changed to << other_minimum >>. What is << names[0] >> then?",
    {"core": "A core point.", "border": "A border point.", "noise": "Noise."},
    hint="The neighbourhoods stay the same. Which of them are large enough now?",
    note="""The neighbourhoods stay the same, and only the size that they need changes. The core points are now
    << listed(other_core) >>. A point that is not one of them is a border point if it is near one, and otherwise noise.
    Its neighbourhood holds << listed(neighbours[names[0]]) >>.""",
)
def other_role(neighbours: Each[Names], other_core: Names, names: Names) -> str:
    return _role(names[0], neighbours[names[0]], other_core)


def _role(name: str, near: Iterable[str], core: Names) -> str:
    return "core" if name in core else "noise" if set(core).isdisjoint(near) else "border"


scan.closing_passage(
    "legend",
    "Lines join each core point to its neighbours, and the dashed outline is the neighbourhood of << core[0] >>.",
    when=plotted & scan.has("core"),
)
scan.closing_passage("plot", "<< cluster_plot >>", when=plotted)


@scan.exhibit
def point_plot(points: dict[str, Point]) -> Figure:
    return drawing.plot(*group_dots(points, {"": list(points)}), description="The points.", equal=True, height=70)


@scan.exhibit
def near_table(points: dict[str, Point], metric: Metric, point: str, neighbours: Names) -> Grid:
    gaps = ((name, tabulated(distance(points[point], points[name], metric))) for name in neighbours)
    return table(gaps, header=("Point", "Distance"))


@scan.exhibit
def neighbour_table(neighbours: Each[Names], core: Names) -> Grid:
    return table(
        ((name, listed(near), len(near), "yes" if name in core else "no") for name, near in neighbours.items()),
        header=("Point", "Neighbourhood", "Size", "Core"),
    )


@scan.exhibit
def cluster_plot(
    given: Scatter, neighbours: Each[Names], core: Names, noise: Names, clusters: tuple[Names, ...]
) -> Figure:
    groups = {f"cluster {number}": names for number, names in enumerate(clusters, 1)} | {"noise": noise}
    links = sorted({tuple(sorted((name, other))) for name in core for other in neighbours[name] if other != name})
    return drawing.plot(
        *(_outline(given.points[name], given.eps, given.metric) for name in core[:1]),
        drawing.Segments([[given.points[name] for name in link] for link in links]),
        *group_dots(given.points, groups),
        drawing.Rings([given.points[name] for name in core], "core"),
        description="The points by cluster, with each core point joined to its neighbours.",
        equal=True,
    )


def _outline(centre: Point, eps: Exact, metric: Metric) -> drawing.Layer:
    if metric == "euclidean":
        return drawing.Disc(centre, eps)
    x, y = centre
    corners = [(x + eps, y), (x, y + eps), (x - eps, y), (x, y - eps)]
    return drawing.Segments(list(zip(corners, corners[1:] + corners[:1], strict=True)), dashed=True)


@scan.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=7, le=14)] | None = None,
    min_points: Annotated[int, Field(ge=3, le=5)] = 4,
    eps: Literal[2, 3] = 2,
    metric: Metric = "euclidean",
    story: Story = "leaks",
) -> Scatter:
    """Two clusters, with some border points and some noise. By default there are 2 `min_points` + 2 points."""
    size = size or 2 * min_points + 2
    if size <= 2 * min_points:
        raise MlexamError(f"dbscan: two clusters and some noise need a 'size' above {2 * min_points}.")
    around = _surroundings(eps, metric)
    dense, sparse = rng.sample(around, 2)
    # One point stays a core point for a student who leaves out the point itself, or the points on the rim.
    inside = [cell for cell, is_on_rim in around[dense].items() if not is_on_rim and cell != dense]
    if len(inside) < min_points - 1:
        raise Unfair("the denser cluster has room on the grid")
    cells = [dense, *rng.sample(inside, min_points - 1)]
    cells += rng.sample((cell for cell in around[dense] if cell not in cells), int(size > 2 * min_points + 1))
    cells += [sparse, *rng.sample((cell for cell in around[sparse] if cell != sparse), min_points - 1)]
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
    cores = tuple(solver.core_points(near, _other_minimum(size, min_points)))
    roles = {name: _role(name, near[name], cores) for name in on_rim}
    role = rng.choice(sorted(set(roles.values())))
    first = rng.choice([name for name in on_rim if roles[name] == role])
    second = rng.choice([name for name in points if name != first and len(near[name]) > 1])
    order = [points[name] for name in dict.fromkeys([first, second, *points])]
    return Scatter(points=lettered(order), eps=eps, min_points=min_points, metric=metric, story=story)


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
