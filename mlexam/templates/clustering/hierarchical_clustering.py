"""Agglomerative clustering by single, complete, average or centroid linkage."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import combinations, pairwise
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Groups,
    Members,
    Mistake,
    MlexamError,
    Names,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    compare,
    drawing,
    highest,
    lead,
    listed,
    lowest,
    mean,
    real,
    require,
    table,
    terms,
    tex,
)
from mlexam.authoring.named_points import (
    MetricField,
    NamedPoints,
    braced,
    check_points,
    distance_formula,
    distance_sum,
    grid_points,
    lettered,
    point_table,
    tabulated,
)
from mlexam.solvers import hierarchical as solver
from mlexam.solvers.geometry import Metric, distance
from mlexam.solvers.hierarchical import Cluster, Linkage, Stage

MAX_POINTS = 50
CLEAR_GAP = 0.15
MOST_TABULATED = 10

LINKAGES = {
    "single": "the smallest distance between a point of one and a point of the other",
    "complete": "the largest distance between a point of one and a point of the other",
    "average": "the mean distance over all pairs with one point in each",
    "centroid": "the distance, not squared, between their means",
}
OPPOSITES = {"single": "complete", "complete": "single"}
LinkageField = Annotated[
    Linkage,
    Convention(
        lambda linkage: OPPOSITES.get(linkage, linkage),
        Mistake("other_extreme", "swapping the minimum and the maximum when updating the distances"),
    ),
    Convention("single", Mistake("single_linkage", "using single linkage", guarded=False)),
    Convention("complete", Mistake("complete_linkage", "using complete linkage", guarded=False)),
    Convention("average", Mistake("average_linkage", "using average linkage", guarded=False)),
    Convention("centroid", Mistake("centroid_linkage", "using centroid linkage", guarded=False)),
]

Story = Literal["plain", "villages"]


class Hierarchy(Given):
    points: NamedPoints | None = None
    metric: MetricField = "euclidean"
    names: Names | None = None
    distances: tuple[Nums, ...] | None = None
    linkage: LinkageField
    k: Annotated[int, Field(ge=1)]
    story: Story = "plain"

    def check(self) -> None:
        require(
            (self.points is None) != (self.names is None) and (self.names is None) == (self.distances is None),
            "give either 'points', or 'names' with 'distances'",
        )
        require(2 <= len(self.leaves) <= MAX_POINTS, f"there must be 2 to {MAX_POINTS} points")
        require(self.k <= len(self.leaves), f"{self.k} clusters need at least as many points")
        require(
            self.linkage != "centroid" or (self.points and self.metric == "euclidean"),
            "centroid linkage needs points and the Euclidean metric",
        )
        if self.points:
            check_points(self.points, MAX_POINTS)
        else:
            _check_distances(self.leaves, self.distances or ())

    @cached_property
    def leaves(self) -> Names:
        return tuple(self.points or self.names or ())

    @cached_property
    def between(self) -> dict[tuple[str, str], Exact]:
        """The distance between each two points, either way round."""
        gaps = {}
        for (i, first), (j, second) in combinations(enumerate(self.leaves), 2):
            if self.points:
                gaps[first, second] = distance(self.points[first], self.points[second], self.metric)
            elif self.distances:
                gaps[first, second] = self.distances[i][j]
        return gaps | {(second, first): gap for (first, second), gap in gaps.items()}

    def measure(self, first: Cluster, second: Cluster) -> Exact:
        if self.points and self.linkage == "centroid":
            return solver.centroid_distance(first, second, self.points)
        return solver.link(solver.cross_distances(first, second, self.between), self.linkage)


def _check_distances(names: Names, rows: tuple[Nums, ...]) -> None:
    require(len(set(names)) == len(names), "two points have the same name")
    require({len(rows), *map(len, rows)} == {len(names)}, "'distances' needs one row and one column for each name")
    for i, name in enumerate(names):
        require(rows[i][i] == 0, f"the distance from '{name}' to itself is not 0")
    for (i, first), (j, second) in combinations(enumerate(names), 2):
        require(rows[i][j] == rows[j][i], f"the two distances between '{first}' and '{second}' differ")
        require(compare(rows[i][j], 0) >= 0, f"the distance between '{first}' and '{second}' is negative")


def definition(linkage: Linkage) -> str:
    return LINKAGES[linkage]


def linkage_sum(given: Hierarchy, first: Cluster, second: Cluster) -> Tex:
    if given.points and (given.linkage == "centroid" or len(first + second) == 2):
        return distance_sum(solver.centroid(first, given.points), solver.centroid(second, given.points), given.metric)
    distances = solver.cross_distances(first, second, given.between)
    if len(distances) == 1:
        return tex("@", *distances)
    if given.linkage == "average":
        return tex(r"\frac{1}{@} (@)", len(distances), terms("@", distances))
    return tex(r"\min(@)" if given.linkage == "single" else r"\max(@)", listed(distances))


agglomerate = Template(
    "hierarchical-clustering",
    "Hierarchical clustering",
    Hierarchy,
    parts=["merge1.*", "merge2.*", "merge*.height", "clusters"],
    closing="A long branch in the dendrogram shows a cluster that is far from all the others. << dendrogram >>",
    helpers=[braced, distance_formula, linkage_sum, definition],
)
agglomerate.stories(
    {"villages": "A council groups villages into districts. Each point is a village, and distances are in kilometres."}
)
agglomerate.exhibit(point_table)
from_points = agglomerate.has("points")

agglomerate.passage(
    "points",
    "Cluster these points agglomeratively, using the << metric | capitalize >> distance. << point_table >>",
    when=from_points,
)
agglomerate.passage(
    "distances",
    "Cluster these points agglomeratively, from the distances between them. << given_distances >>",
    when=~from_points,
)
agglomerate.passage(
    "linkage",
    """Start with each point alone, and merge the two closest clusters until one is left. Use << linkage >> linkage: the
    distance between two clusters is << definition(linkage) >>.""",
)
agglomerate.passage(
    "height", "The height of a merge is the distance between the two clusters that it joins.", about=["height"]
)


@agglomerate.index
def m(leaves: Names) -> range:
    return range(1, len(leaves))


later = ~agglomerate.has("m", 1)


@agglomerate.step(id="merge{m}.stage")
def stage(given: Hierarchy, previous_stage: Stage | None, previous_members: Cluster) -> Stage:
    if previous_stage is None:
        return Stage.first(given.leaves, given.measure)
    return previous_stage.after(previous_members, given.measure)


@stage.mistake(
    "averaging the two old distances without weighting them by cluster size",
    when=later & agglomerate.has("linkage", "average"),
)
def plain_mean(previous_stage: Stage, previous_members: Cluster) -> Stage:
    parts = [cluster for cluster in previous_stage.clusters if cluster[0] in previous_members]

    def from_old_entries(first: Cluster, second: Cluster) -> Exact:
        other = second if first == previous_members else first
        return solver.link([previous_stage.gap(part, other) for part in parts], "average")

    return previous_stage.after(previous_members, from_old_entries)


CLOSEST = """<< gap_table >>
    The closest clusters are << braced(stage.closest()[0]) >> and << braced(stage.closest()[1]) >>."""


@agglomerate.part(
    "Merge << m >>: all the points of the new cluster",
    lambda leaves: Members(leaves, never_empty=True),
    id="merge{m}.members",
    hint="Tabulate the distances between the current clusters, and join the closest two.",
    note={
        ~later & from_points: "Tabulate << distance_formula(metric) >> for each two points. " + CLOSEST,
        ~later & ~from_points: CLOSEST,
        later: "Only the distances to the newest cluster change. " + CLOSEST,
    },
)
def members(stage: Stage) -> Cluster:
    return sum(stage.closest(), ())


def first_of_the_closest(stage: Stage) -> Cluster:
    """Under another convention two pairs may tie, which does not stop a student."""
    return sum(lowest(stage.gaps), ())


for convention in agglomerate.conventions:
    members.mistake(convention)(first_of_the_closest)


@members.mistake("merging the two clusters that are furthest apart", when=agglomerate.has("linkage", "complete"))
def furthest(stage: Stage) -> Cluster:
    return sum(highest(stage.gaps), ())


@agglomerate.part(
    "Merge << m >>: its height",
    Number(low=0),
    id="merge{m}.height",
    hint="Between two clusters, take << definition(linkage) >>.",
    formula="d(<< braced(stage.closest()[0]) >>, << braced(stage.closest()[1]) >>)",
    work="<< linkage_sum(given, *stage.closest()) >>",
)
def height(stage: Stage, members: Cluster) -> Exact:
    return stage.gaps[stage.halves(members) or stage.closest()]


@height.mistake("reporting the squared distance", when=from_points & agglomerate.has("metric", "euclidean"))
def squared(stage: Stage, members: Cluster) -> Exact:
    return stage.gaps[stage.halves(members) or stage.closest()] ** 2


@agglomerate.part(
    {
        agglomerate.has("k", 1): "The clusters when 1 is left",
        ~agglomerate.has("k", 1): "The clusters when << k >> are left",
    },
    lambda leaves: Groups(leaves, partition=True),
    hint="Each merge leaves one cluster fewer, so stop after << len(leaves) - k >> of them.",
    note="Each merge leaves one cluster fewer, so stop after << len(leaves) - k >> of them.",
)
def clusters(leaves: Names, k: int, members: Each[Cluster]) -> tuple[Cluster, ...]:
    return reduce(solver.joined, (members[m] for m in range(1, len(leaves) - k + 1)), solver.singletons(leaves))


@agglomerate.step()
def jumps(height: Each[Exact]) -> Point:
    return _jumps(height.values())


def _jumps(heights: Iterable[Exact]) -> Point:
    """How far each merge lies above the one before it."""
    return tuple(real(higher) - real(lower) for lower, higher in pairwise(heights))


@agglomerate.meaning(
    """The dendrogram is cut in the largest gap between the heights of two successive merges (the higher gap, if two are
    equal). How many clusters does that leave?""",
    {"two": "Two.", "three": "Three.", "more": "Four or more."},
    when=lambda leaves: len(leaves) > 3,
    hint="Subtract each height from the next. Merges above the cut are not made.",
    note="""From one merge to the next, the height rises by << listed(jumps) >>. A large rise joins clusters
    that are far apart, so the merging stops before it. Before the last merge there are two clusters, and before each
    earlier one there is one more.""",
)
def natural_number(jumps: Point) -> str:
    return _natural_number(jumps)


def _natural_number(jumps: Point) -> str:
    return ("two", "three", "more")[min(2, highest(dict(enumerate(reversed(jumps)))))]


@agglomerate.exhibit
def given_distances(names: Names, distances: tuple[tuple[Exact, ...], ...]) -> Grid:
    return table(((name, *row) for name, row in zip(names, distances, strict=True)), ("", *names), row_headers=True)


@agglomerate.exhibit
def gap_table(stage: Stage) -> Grid | str:
    """The lower triangle of the distances."""
    if len(stage.clusters) > MOST_TABULATED:
        return ""
    rows, columns = stage.clusters[1:], stage.clusters[:-1]
    return table(
        ((braced(row), *(tabulated(stage.gap(row, to)) if to < row else "" for to in columns)) for row in rows),
        header=("Distance", *map(braced, columns)),
        row_headers=True,
    )


def _top(given: Hierarchy) -> float:
    """A very round number above the greatest distance, since that is the last height under complete linkage."""
    least = 1.05 * float(max(map(real, given.between.values()))) or 1
    decade = 10.0 ** math.floor(math.log10(least))
    return next(digit * decade for digit in (1.5, 2, 3, 5, 10) if digit * decade >= least)


@agglomerate.drawing(
    "Draw the dendrogram. Write the names of the points along the bottom.",
    [
        "Every point is a named leaf, and no branches cross.",
        "Each merge joins the right two clusters.",
        "Each merge is drawn at its height.",
    ],
    on=lambda given: drawing.height_axis(_top(given)),
    height=75,
    hint="Put the points of each cluster next to each other. Then join the clusters, from the lowest merge upwards.",
)
def dendrogram(given: Hierarchy, stage: Each[Stage], members: Each[Cluster], height: Each[Exact]) -> Figure:
    heights, kept = list(height.values()), len(given.leaves) - given.k
    merges = [(*pair, height[m]) for m in stage if (pair := stage[m].halves(members[m]))]
    require(len(merges) == len(heights), "each merge joins two clusters")
    spoken = (f"{{{', '.join(first + second)}}} at {drawing.in_words(at)}" for first, second, at in merges)
    # Under centroid linkage heights may fall, and then no level need leave k clusters.
    can_cut = 0 < kept < len(heights) and all(compare(a, b) < 0 for a in heights[:kept] for b in heights[kept:])
    return drawing.dendrogram(
        given.leaves,
        merges,
        f"The dendrogram joins {'; '.join(spoken)}.",
        top=_top(given),
        cut=mean(map(real, heights[kept - 1 : kept + 1])) if can_cut else None,
    )


@agglomerate.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=7)] = 5,
    linkage: Linkage = "complete",
    form: Literal["points", "distances"] = "points",
    metric: Metric = "euclidean",
    k: Annotated[int, Field(ge=2, le=4)] = 2,
    story: Story = "villages",
) -> Hierarchy:
    if k >= size:
        raise MlexamError(f"hierarchical-clustering: with k = {k}, 'size' must be above {k}, or nothing is merged.")
    if linkage == "centroid" and (form, metric) != ("points", "euclidean"):
        raise MlexamError("hierarchical-clustering: centroid linkage needs points and the Euclidean metric.")
    places = lettered(grid_points(rng, size, 14 if form == "points" else 40))
    if form == "points":
        given = Hierarchy(points=places, metric=metric, linkage=linkage, k=k, story=story)
    else:
        # Rounding up keeps the triangle inequality.
        rows = tuple(tuple(math.ceil(math.dist(here, there)) for there in places.values()) for here in places.values())
        given = Hierarchy(names=tuple(places), distances=rows, linkage=linkage, k=k, story=story)
    if rng.chance(0.6) and _natural_number(_jumps(_heights(given))) == "two":
        raise Unfair("the largest gap is not nearly always below the last merge")
    return given


def _heights(given: Hierarchy) -> Iterator[Exact]:
    current = Stage.first(given.leaves, given.measure)
    while current.gaps:
        yield current.gaps[current.closest()]
        current = current.after(sum(current.closest(), ()), given.measure)


@agglomerate.fair("every merge is a clear winner")
def no_near_tie(stage: Each[Stage]) -> bool:
    return all(lead(before.gaps.values(), lowest_wins=True) >= CLEAR_GAP for before in stage.values())


@agglomerate.fair("one gap between the heights is clearly the largest")
def clear_cut(jumps: Point) -> bool:
    return lead(jumps) >= CLEAR_GAP
