"""One swap of partitioning around medoids."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    MlexamError,
    Name,
    Names,
    Number,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    YesNo,
    by_value,
    compare,
    drawing,
    lead,
    lowest,
    real,
    require,
    table,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.named_points import (
    MetricField,
    NamedPoints,
    at_least_one_point,
    can_plot,
    check_points,
    distance_formula,
    distance_sum,
    grid_points,
    group_dots,
    lettered,
    point_table,
    tabulated,
)
from mlexam.solvers import geometry
from mlexam.solvers.geometry import Metric

MAX_POINTS = 300
CLEAR_GAP = 0.15

Story = Literal["plain", "shops"]


class Swap(Given):
    out: Name
    incoming: Name = Field(alias="in")


class Proposal(Given):
    points: NamedPoints
    metric: MetricField = "manhattan"
    medoids: Names
    swap: Swap
    story: Story = "plain"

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

    @property
    def last(self) -> str:
        """The last point that takes no part in the swap, if there is one."""
        others = [name for name in self.points if name not in (*self.medoids, self.swap.incoming)]
        return (others or list(self.points))[-1]


def least_distances(distances: Mapping[str, Point]) -> Point:
    """What each point adds to the cost. A tie between medoids does not change it."""
    return tuple(min(gaps, key=by_value) for gaps in distances.values())


pam = Template(
    "k-medoids",
    "k-medoids",
    Proposal,
    """
    These points are clustered around the medoid<< "s" if len(medoids) > 1 else "" >> << listed(medoids) >>, by the
    << metric | capitalize >> distance. << point_table >>
    Each point belongs to its nearest medoid, and a medoid to its own cluster.
    """,
    parts=["cluster.*", "cost", "swap.cost", "swap.change", "swap.accepted"],
    helpers=[distance_formula, distance_sum, least_distances],
)
pam.stories(
    {"shops": "A chain chooses some of its shops to supply the others. Each point is a shop on a map, in kilometres."}
)
pam.exhibit(point_table)

pam.passage(
    "cost",
    "The cost is the sum of the distances, not squared, from the points to their medoids.",
    about=["cost", "new_cost"],
)
pam.passage(
    "swap",
    """PAM now tries << swap.incoming >> as a medoid in place of << swap.out >>, and accepts the swap only if the cost
    falls.""",
    about=["new_distance"],
)
pam.closing_passage("plot", "The clusters around the final medoids: << cluster_plot >>", when=pam.form(can_plot))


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


@pam.form
def first_medoid(medoid: str, medoids: Names) -> bool:
    return medoid == medoids[0]


@pam.part(
    "The cluster of medoid << medoid >> before the swap",
    at_least_one_point,
    id="cluster.{medoid}",
    hint="Tabulate the distance from each point to each medoid, and take the smallest.",
    note={
        first_medoid: "Each point joins its nearest medoid, by << distance_formula(metric) >>. << table_before >>",
        ~first_medoid: "These are the points whose nearest medoid is << medoid >>.",
    },
)
def cluster(medoids: Names, medoid: str, distance: Each[Point], cluster: Each[Names]) -> list[str]:
    # Sharing out what the earlier clusters left charges a misplaced point once.
    place = medoids.index(medoid)
    taken = {name for earlier in medoids[:place] for name in cluster[earlier]}
    free = {
        name: dict(zip(medoids[place:], distance[name][place:], strict=True)) for name in distance if name not in taken
    }
    return [name for name, gaps in free.items() if lowest(gaps, f"'{name}' is equally near to two medoids") == medoid]


def first_if_tied(medoids: Names, medoid: str, distance: Each[Point]) -> Names:
    """By the other metric a point may be equally near to two medoids, which does not stop a student."""
    return _groups(distance, medoids)[medoid]


for convention in pam.conventions:
    cluster.mistake(convention)(first_if_tied)


@pam.step()
def own_distances(medoids: Names, distance: Each[Point], cluster: Each[Names]) -> Point:
    return _to_own_medoids(distance, [cluster[medoid] for medoid in medoids])


def _to_own_medoids(distances: Mapping[str, Point], groups: list[Names]) -> Point:
    return tuple(gaps[place] for name, gaps in distances.items() for place, group in enumerate(groups) if name in group)


cost = pam.formula(
    "cost = sum(own_distances)",
    "The cost before the swap",
    Number(low=0),
    note="The cost says how well the medoids stand for their clusters: the lower it is, the nearer they are.",
    symbol=r"\text{cost}",
    formula=r"\sum_p d(p, m(p))",
    hint="Add up the distance from each point to its own medoid.",
    tolerance_units=2,
    points=2,
)


@pam.step(
    "The distances from << point >> to << listed(swapped) >>", Vector(low=0), id="swap.distance.{point}", quiet=True
)
def new_distance(given: Proposal, point: str, distance: Point) -> Point:
    gap = geometry.distance(given.points[point], given.points[given.swap.incoming], given.metric)
    return tuple(gap if name == given.swap.out else old for name, old in zip(given.medoids, distance, strict=True))


@pam.part(
    "The cost with << swap.incoming >> in place of << swap.out >>",
    Number(low=0),
    id="swap.cost",
    note="Every point is assigned afresh, to the nearest of the new medoids. << table_after >>",
    symbol=r"\text{new cost}",
    work="<< terms('@', least_distances(new_distance)) >>",
    hint="Assign every point afresh, and add up the distances again.",
    tolerance_units=2,
    points=2,
)
def new_cost(new_distance: Each[Point]) -> Exact:
    return total(least_distances(new_distance))


SQUARED = Mistake("squared", "adding squared distances")
cost.wrong_formula(SQUARED, "sum(own_distances^2)")


@new_cost.mistake(SQUARED)
def squared_new_cost(new_distance: Each[Point]) -> Exact:
    return total(gap**2 for gap in least_distances(new_distance))


@new_cost.mistake("not reassigning the points after the swap")
def not_reassigned(new_distance: Each[Point], cluster: Each[Names]) -> Exact:
    return total(_to_own_medoids(new_distance, list(cluster.values())))


TO_MEANS = Mistake("to_means", "measuring to the cluster means instead of the medoids")


@cost.mistake(TO_MEANS)
def to_means(given: Proposal, cluster: Each[Names]) -> Exact:
    return _cost_about_means(given, cluster.values())


@new_cost.mistake(TO_MEANS)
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


pam.formula(
    "change = new_cost - cost",
    "The change in cost, new minus old",
    id="swap.change",
    symbol=r"\text{change}",
    hint="Subtract the cost before the swap from the cost after it.",
    tolerance_units=2,
)


@pam.form
def falls(change: Exact) -> bool:
    return compare(change, 0) < 0


@pam.part(
    "Is the swap accepted?",
    YesNo(),
    id="swap.accepted",
    hint="Look at the sign of the change in cost.",
    note={
        falls: "The cost falls. The new medoids are nearer to the points on the whole.",
        ~falls: "The cost does not fall. PAM keeps its medoids, and would try another swap.",
    },
)
def accepted(change: Exact) -> bool:
    return compare(change, 0) < 0


@pam.part(
    "The medoids after this step",
    at_least_one_point,
    id="medoids",
    hint="The medoids change only if the swap is accepted.",
    note={falls: "<< swap.incoming >> replaces << swap.out >>.", ~falls: "The medoids stay."},
)
def final_medoids(given: Proposal, accepted: bool) -> Names:
    return given.swapped if accepted else given.medoids


@pam.meaning(
    "If the swap is made, what happens to the distance from << last >> to its medoid?",
    TRENDS,
    hint="Find its nearest medoid before the swap, and again after it.",
    note="""Before the swap its distances are $<< distance[last] >>$, and after it $<< new_distance[last] >>$. It goes
    to the nearest medoid each time. A swap can help some points and harm others, so PAM decides by the total.""",
)
def one_point(last: str, distance: Each[Point], new_distance: Each[Point]) -> str:
    return trend(min(distance[last], key=by_value), min(new_distance[last], key=by_value))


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


@pam.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=5, le=10)] = 7,
    clusters: Annotated[int, Field(ge=2, le=3)] = 2,
    metric: Metric = "manhattan",
    story: Story = "shops",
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
    return Proposal(points=points, metric=metric, medoids=medoids, swap=swap, story=story)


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


@pam.fair("the swap clearly changes the cost")
def clear_change(cost: Exact, new_cost: Exact) -> bool:
    return lead([cost, new_cost]) >= CLEAR_GAP
