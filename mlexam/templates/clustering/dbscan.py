"""DBSCAN: neighbourhoods, core, border and noise points, and clusters."""

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Grid,
    Groups,
    Names,
    Point,
    Template,
    drawing,
    listed,
    table,
)
from mlexam.authoring.named_points import can_plot, group_dots, point_table, some_points, tabulated
from mlexam.solvers import dbscan as solver
from mlexam.solvers.geometry import Metric, distance
from mlexam.templates.clustering._density_data import Scatter, draw

scan = Template(
    "dbscan",
    "DBSCAN",
    Scatter,
    r"""
    Cluster these points by DBSCAN, with $\varepsilon = << eps >>$, $\mathrm{MinPts} = << min_points >>$ and the
    << metric | capitalize >> distance. << point_table(points) >>
    <% if can_plot(points) %><< point_plot >><% endif %>
    The neighbourhood of a point holds every point at a distance of at most $\varepsilon$, the point itself included.
    A core point has at least $\mathrm{MinPts}$ points in its neighbourhood. Clusters include their border
    points, and noise is in no cluster.
    """,
    parts=["neighbours.A", "neighbours.B", "core", "border", "noise", "clusters"],
    closing="""<% if can_plot(points) %><% if core %>Lines join each core point to its neighbours, and the dashed
        outline is the neighbourhood of << core[0] >>.<% endif %> << cluster_plot >><% endif %>""",
    helpers=[can_plot, point_table],
)
scan.draw(draw)


@scan.index
def point(names: Names) -> Names:
    return names


@scan.part(
    "The neighbourhood of << point >>",
    some_points,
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
    note="A core point has at least << min_points >> points in its neighbourhood. << neighbour_table >>",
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


@border.mistake("growing a cluster through a border point")
def all_reached(neighbours: Each[Names], core: Names, names: Names) -> set[str]:
    return {name for group in solver.components(neighbours, core, names) for name in group}.difference(core)


@scan.part(
    "The noise points",
    some_points,
    hint="Find the points that no core point reaches.",
    note="The points that are neither core nor border points are noise.",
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


@clusters.mistake("growing a cluster through a border point")
def grown(neighbours: Each[Names], core: Names, names: Names) -> list[set[str]]:
    return solver.components(neighbours, core, names)


@scan.exhibit
def point_plot(points: dict[str, Point]) -> Figure:
    return drawing.plot(*group_dots(points, {"": list(points)}), description="The points.", equal=True)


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
