"""One swap of partitioning around medoids."""

from collections.abc import Iterable, Mapping

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Grid,
    Names,
    Number,
    Point,
    Template,
    Vector,
    YesNo,
    compare,
    drawing,
    lead,
    lowest,
    real,
    table,
    total,
)
from mlexam.authoring.named_points import (
    can_plot,
    distance_formula,
    distance_sum,
    group_dots,
    point_table,
    some_points,
    tabulated,
)
from mlexam.solvers import geometry
from mlexam.solvers import k_medoids as solver
from mlexam.templates.clustering._medoid_data import CLEAR_GAP, Proposal, draw

pam = Template(
    "k-medoids",
    "k-medoids",
    Proposal,
    r"""
    These points are clustered around the medoid<< "s" if len(medoids) > 1 else "" >> << listed(medoids) >>, by the
    << metric | capitalize >> distance. << point_table(points) >>
    Each point belongs to its nearest medoid, and a medoid to its own cluster. The cost is the sum of the distances, not
    squared, from the points to their medoids. PAM now tries << swap.incoming >> as a medoid in place of
    << swap.out >>, and accepts the swap only if the cost falls.
    """,
    parts=["cluster.*", "cost", "swap.cost", "swap.change", "swap.accepted"],
    closing="<% if can_plot(points) %>The clusters around the final medoids: << cluster_plot >><% endif %>",
    helpers=[can_plot, distance_formula, distance_sum, point_table, solver.least_distances],
)
pam.draw(draw)


@pam.index
def point(points: dict[str, Point]) -> Names:
    return tuple(points)


@pam.index
def medoid(medoids: Names) -> Names:
    return medoids


@pam.part(
    "The distances from << point >> to << listed(medoids) >>, in that order",
    Vector(low=0),
    id="distance.{point}",
    hint="<< distance_formula(metric) >>",
    entry="d(<< point >>, << medoids[i] >>) = << distance_sum(points[point], points[medoids[i]], metric) >>",
    quiet=True,
)
def distance(given: Proposal, point: str) -> Point:
    return tuple(geometry.distance(given.points[point], given.points[name], given.metric) for name in given.medoids)


@pam.part(
    "The cluster of medoid << medoid >> before the swap",
    some_points,
    id="cluster.{medoid}",
    hint="Tabulate the distance from each point to each medoid, and take the smallest.",
    note="""<% if medoid == medoids[0] %>Each point joins its nearest medoid, by << distance_formula(metric) >>.
        << table_before >><% else %>These are the points whose nearest medoid is << medoid >>.<% endif %>""",
)
def cluster(medoids: Names, medoid: str, distance: Each[Point], cluster: Each[Names]) -> list[str]:
    # Sharing out what the earlier clusters left charges a misplaced point once.
    place = medoids.index(medoid)
    taken = {name for earlier in medoids[:place] for name in cluster[earlier]}
    free = (name for name in distance if name not in taken)
    return [name for name in free if solver.nearest_medoid(name, distance[name][place:], medoids[place:]) == medoid]


@pam.step()
def own_distances(medoids: Names, distance: Each[Point], cluster: Each[Names]) -> Point:
    return _to_own_medoids(distance, [cluster[medoid] for medoid in medoids])


def _to_own_medoids(distances: Mapping[str, Point], groups: list[Names]) -> Point:
    return tuple(gaps[place] for name, gaps in distances.items() for place, group in enumerate(groups) if name in group)


@pam.part(
    "The cost before the swap",
    Number(low=0),
    formula=r"E = \sum_p d(p, m(p))",
    work="<< terms('@', own_distances) >>",
    hint="Add up the distance from each point to its own medoid.",
    units=2,
    points=2,
)
def cost(own_distances: Point) -> Exact:
    return total(own_distances)


@pam.step(kind=Vector(low=0), id="swap.distance.{point}")
def new_distance(given: Proposal, point: str, distance: Point) -> Point:
    gap = geometry.distance(given.points[point], given.points[given.swap.incoming], given.metric)
    return tuple(gap if name == given.swap.out else old for name, old in zip(given.medoids, distance, strict=True))


@pam.part(
    "The cost with << swap.incoming >> in place of << swap.out >>",
    Number(low=0),
    id="swap.cost",
    note="Every point is assigned afresh, to the nearest of the new medoids. << table_after >>",
    formula="E'",
    work="<< terms('@', least_distances(new_distance)) >>",
    hint="Assign every point afresh, and add up the distances again.",
    units=2,
    points=2,
)
def new_cost(new_distance: Each[Point]) -> Exact:
    return total(solver.least_distances(new_distance))


@cost.mistake("adding squared distances")
def squared_cost(own_distances: Point) -> Exact:
    return geometry.dot(own_distances, own_distances)


@new_cost.mistake("adding squared distances")
def squared_new_cost(new_distance: Each[Point]) -> Exact:
    return total(gap**2 for gap in solver.least_distances(new_distance))


@new_cost.mistake("not reassigning the points after the swap")
def not_reassigned(new_distance: Each[Point], cluster: Each[Names]) -> Exact:
    return total(_to_own_medoids(new_distance, list(cluster.values())))


@cost.mistake("measuring to the cluster means instead of the medoids")
def to_means(given: Proposal, cluster: Each[Names]) -> Exact:
    return _cost_about_means(given, cluster.values())


@new_cost.mistake("measuring to the cluster means instead of the medoids")
def to_new_means(given: Proposal, new_distance: Each[Point]) -> Exact:
    return _cost_about_means(given, _groups(new_distance, given.swapped).values())


def _cost_about_means(given: Proposal, groups: Iterable[Names]) -> Exact:
    gaps = []
    for group in groups:
        members = [given.points[name] for name in group]
        middle = geometry.centre(members)
        gaps += [real(geometry.distance(member, middle, given.metric)) for member in members]
    return total(gaps)


def _groups(distances: Mapping[str, Point], medoids: Names) -> dict[str, Names]:
    """A tie goes to the first medoid."""
    owners = {name: lowest(dict(zip(medoids, gaps, strict=True))) for name, gaps in distances.items()}
    return {medoid: tuple(name for name in owners if owners[name] == medoid) for medoid in medoids}


@pam.part(
    "The change in cost, new minus old",
    Number(),
    id="swap.change",
    formula=r"\Delta E = E' - E",
    work="<< new_cost >> - << cost >>",
    hint="Subtract the cost before the swap from the cost after it.",
    units=2,
)
def change(cost: Exact, new_cost: Exact) -> Exact:
    return new_cost - cost


@pam.part(
    "Is the swap accepted?",
    YesNo(),
    id="swap.accepted",
    hint="Look at the sign of the change in cost.",
    note="The cost <% if accepted %>falls<% else %>does not fall<% endif %>.",
)
def accepted(change: Exact) -> bool:
    return compare(change, 0) < 0


@pam.part(
    "The medoids after this step",
    some_points,
    id="medoids",
    hint="The medoids change only if the swap is accepted.",
    note="<% if accepted %><< swap.incoming >> replaces << swap.out >><% else %>The medoids stay<% endif %>.",
)
def final_medoids(given: Proposal, accepted: bool) -> Names:
    return given.swapped if accepted else given.medoids


def _distance_table(distances: Mapping[str, Point], medoids: Names) -> Grid:
    owners = {name: medoid for medoid, group in _groups(distances, medoids).items() for name in group}
    return table(
        ((name, *map(tabulated, gaps), owners[name]) for name, gaps in distances.items()),
        header=("Point", *(f"to {medoid}" for medoid in medoids), "Nearest"),
    )


@pam.exhibit
def table_before(medoids: Names, distance: Each[Point]) -> Grid:
    return _distance_table(distance, medoids)


@pam.exhibit
def table_after(swapped: Names, new_distance: Each[Point]) -> Grid:
    return _distance_table(new_distance, swapped)


@pam.exhibit
def cluster_plot(given: Proposal, accepted: bool, distance: Each[Point], new_distance: Each[Point]) -> Figure:
    groups = _groups(new_distance, given.swapped) if accepted else _groups(distance, given.medoids)
    at = given.points
    return drawing.plot(
        drawing.Segments([(at[medoid], at[name]) for medoid, group in groups.items() for name in group], dashed=True),
        *group_dots(at, {f"cluster of {medoid}": group for medoid, group in groups.items()}),
        drawing.Rings([at[medoid] for medoid in groups], "medoid"),
        description="The points, each joined to its final medoid.",
        equal=True,
    )


@pam.fair("the swap clearly changes the cost")
def clear_change(cost: Exact, new_cost: Exact) -> bool:
    return lead([cost, new_cost]) >= CLEAR_GAP
