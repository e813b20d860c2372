"""Agglomerative clustering by single, complete, average or centroid linkage."""

from functools import reduce

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Grid,
    Groups,
    Members,
    Names,
    Number,
    Template,
    Tex,
    compare,
    drawing,
    highest,
    lead,
    listed,
    mean,
    real,
    table,
    terms,
    tex,
)
from mlexam.authoring.named_points import braced, distance_formula, distance_sum, point_table, tabulated
from mlexam.solvers import hierarchical as solver
from mlexam.solvers.hierarchical import Cluster, Linkage, Stage
from mlexam.templates.clustering._hierarchy_data import Hierarchy, draw

CLEAR_GAP = 0.15
MOST_TABULATED = 10

LINKAGES = {
    "single": "the smallest distance between a point of one and a point of the other",
    "complete": "the largest distance between a point of one and a point of the other",
    "average": "the mean distance over all pairs with one point in each",
    "centroid": "the distance, not squared, between their means",
}


def meaning(linkage: Linkage) -> str:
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
    r"""
    <% if points %>Cluster these points agglomeratively, using the << metric | capitalize >> distance.
    << point_table(points) >>
    <% else %>Cluster these points agglomeratively, from the distances between them. << given_distances >><% endif %>
    Start with each point alone, and merge the two closest clusters until one is left. Use << linkage >> linkage: the
    distance between two clusters is << meaning(linkage) >>. The height of a merge is the distance between the two
    clusters that it joins.
    """,
    parts=["merge1.*", "merge2.*", "merge*.height", "clusters"],
    closing="<< dendrogram >>",
    helpers=[braced, distance_formula, linkage_sum, meaning, point_table],
)
agglomerate.draw(draw)


@agglomerate.index
def m(leaves: Names) -> range:
    return range(1, len(leaves))


@agglomerate.step(id="merge{m}.stage")
def stage(given: Hierarchy, m: int, stage: Each[Stage], members: Each[Cluster]) -> Stage:
    return stage[m - 1].after(members[m - 1], given.measure) if m > 1 else Stage.first(given.leaves, given.measure)


@stage.mistake(
    "averaging the two old distances without weighting them by cluster size",
    when=lambda linkage, m: linkage == "average" and m > 1,
)
def plain_mean(m: int, stage: Each[Stage], members: Each[Cluster]) -> Stage:
    return _updated(stage[m - 1], members[m - 1], "average")


@stage.mistake(
    "swapping the minimum and the maximum when updating the distances",
    when=lambda linkage, m: linkage in ("single", "complete") and m > 1,
)
def other_extreme(linkage: Linkage, m: int, stage: Each[Stage], members: Each[Cluster]) -> Stage:
    return _updated(stage[m - 1], members[m - 1], "single" if linkage == "complete" else "complete")


def _updated(before: Stage, members: Cluster, linkage: Linkage) -> Stage:
    """The next stage by `linkage` over the old entries, as if each old cluster were one point."""
    parts = [cluster for cluster in before.clusters if cluster[0] in members]

    def from_old_entries(first: Cluster, second: Cluster) -> Exact:
        return solver.link([before.gap(part, second if first == members else first) for part in parts], linkage)

    return before.after(members, from_old_entries)


@agglomerate.part(
    "Merge << m >>: all the points of the new cluster",
    lambda leaves: Members(leaves),
    id="merge{m}.members",
    hint="Tabulate the distances between the current clusters, and join the closest two.",
    note="""<% if m > 1 %>Only the distances to the newest cluster change.
        <% elif points %>Tabulate << distance_formula(metric) >> for each two points.<% endif %> << gap_table >>
        The closest clusters are << braced(stage.closest()[0]) >> and << braced(stage.closest()[1]) >>.""",
)
def members(stage: Stage) -> Cluster:
    return sum(stage.closest(), ())


@members.mistake("merging the two clusters that are furthest apart", when=lambda linkage: linkage == "complete")
def furthest(stage: Stage) -> Cluster:
    return sum(highest(stage.gaps), ())


@agglomerate.part(
    "Merge << m >>: its height",
    Number(low=0),
    id="merge{m}.height",
    hint="Between two clusters, take << meaning(linkage) >>.",
    formula="d(<< braced(stage.closest()[0]) >>, << braced(stage.closest()[1]) >>)",
    work="<< linkage_sum(given, *stage.closest()) >>",
)
def height(stage: Stage, members: Cluster) -> Exact:
    return stage.gaps[stage.halves(members) or stage.closest()]


@height.mistake("reporting the squared distance", when=lambda points, metric: points and metric == "euclidean")
def squared(stage: Stage, members: Cluster) -> Exact:
    return stage.gaps[stage.halves(members) or stage.closest()] ** 2


@agglomerate.part(
    "The clusters when << k >> << 'are' if k > 1 else 'is' >> left",
    lambda leaves: Groups(leaves, partition=True),
    hint="Each merge leaves one cluster fewer, so stop after << len(leaves) - k >> of them.",
    note="Each merge leaves one cluster fewer, so stop after << len(leaves) - k >> of them.",
)
def clusters(leaves: Names, k: int, members: Each[Cluster]) -> tuple[Cluster, ...]:
    return reduce(solver.joined, (members[m] for m in range(1, len(leaves) - k + 1)), solver.singletons(leaves))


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


@agglomerate.exhibit
def dendrogram(leaves: Names, k: int, stage: Each[Stage], height: Each[Exact]) -> Figure:
    heights, kept = list(height.values()), len(leaves) - k
    # Under centroid linkage heights may fall, and then no level need leave k clusters.
    can_cut = 0 < kept < len(heights) and all(compare(a, b) < 0 for a in heights[:kept] for b in heights[kept:])
    return drawing.dendrogram(
        leaves,
        [(*stage[m].closest(), height[m]) for m in stage],
        "The dendrogram of the merges.",
        cut=mean(map(real, heights[kept - 1 : kept + 1])) if can_cut else None,
    )


@agglomerate.fair("every merge is a clear winner")
def no_near_tie(stage: Each[Stage]) -> bool:
    return all(lead(before.gaps.values(), lowest_wins=True) >= CLEAR_GAP for before in stage.values())
