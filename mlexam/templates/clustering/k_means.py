"""Run k-means by hand from given starting centroids."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice, product
from statistics import median
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Labels,
    Members,
    Mistake,
    MlexamError,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    drawing,
    highest,
    listed,
    mean,
    real,
    require,
    rounded,
    table,
    terms,
    tex,
    total,
)
from mlexam.solvers import k_means as solver
from mlexam.solvers.geometry import centre, distance, squared_distance
from mlexam.solvers.k_means import Assignment, Iteration

MAX_DISTANCES = 1500
# How much nearer a drawn point is to its own centroid than to any other.
CLEAR_GAP = 0.15
STARTS_TRIED = 5000
# Up to this many points fit across the page.
WIDEST_TABLE = 12

Spot = tuple[float, ...]
Spots = tuple[Spot, ...]
SPOTS: dict[int, list[Spot]] = {1: list(product(range(1, 41))), 2: list(product(range(10), repeat=2))}


def as_point(value: Any) -> Point:
    return value if isinstance(value, tuple) else (value,)


Story = Literal["plain", "depots"]


class Start(Given):
    """In one dimension, points and centroids may be plain numbers, and then the answers are too."""

    points: tuple[Nums | Num, ...]
    initial_centroids: tuple[Nums | Num, ...]
    max_iterations: Annotated[int, Field(ge=1, le=10**9)] | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(self.initial_centroids, "there is no starting centroid")
        require(
            len(self.rows) * len(self.starts) <= MAX_DISTANCES,
            f"each iteration would need more than {MAX_DISTANCES} distances: give fewer points or centroids",
        )
        require(len(self.starts) <= len(self.rows), f"{len(self.starts)} clusters need at least as many points")
        dimensions = {len(point) for point in self.rows + self.starts}
        require(len(dimensions) == 1 and 0 not in dimensions, "points and centroids differ in their dimensions")

    @cached_property
    def rows(self) -> Rows:
        return tuple(map(as_point, self.points))

    @cached_property
    def starts(self) -> Rows:
        return tuple(map(as_point, self.initial_centroids))

    @cached_property
    def run(self) -> list[Iteration]:
        return list(islice(solver.iterations(self.rows, self.starts), self.max_iterations))

    @property
    def named_starts(self) -> tuple[Any, Tex]:
        """All but the last, and the last."""
        *others, last = (tex("c_@ = @", k, start) for k, start in enumerate(self.initial_centroids, 1))
        return listed(others), last

    @property
    def clusters(self) -> range:
        return range(1, len(self.starts) + 1)

    @property
    def point_kind(self) -> Vector | Number:
        return Vector() if isinstance(self.points[0], tuple) else Number()

    def as_written(self, point: Point) -> Any:
        return point if isinstance(self.points[0], tuple) else point[0]


def mean_of(points: Sequence[Point]) -> Tex:
    coordinates = [tex(r"\frac{@}{@}", terms("@", values), len(points)) for values in zip(*points, strict=True)]
    if not coordinates:
        return tex(r"\text{unchanged}")
    return tex("@", tuple(coordinates) if len(coordinates) > 1 else coordinates[0])


def squared_gap(point: Point, centroid: Any) -> Tex:
    return terms(r"\left(@ - @\right)^2", point, as_point(centroid))


def squared_gaps(pairs: Sequence[tuple[Point, Point]]) -> list[Tex]:
    return [squared_gap(*pair) for pair in pairs]


lloyd = Template(
    "k-means",
    "k-means clustering",
    Start,
    "Cluster these points by k-means. << point_table >>",
    parts=["iteration*.assignment", "iteration*.centroid*", "sse"],
    helpers=[mean_of, squared_gap, squared_gaps, solver.members],
)
lloyd.stories(
    {"depots": "A courier firm wants a depot in the middle of each group of customers. Positions are in kilometres."}
)


@lloyd.form
def can_plot(rows: Rows) -> bool:
    return len(rows[0]) <= 2


@lloyd.form
def on_a_line(rows: Rows) -> bool:
    return len(rows[0]) == 1


@lloyd.form
def one_cluster(starts: Rows) -> bool:
    return len(starts) == 1


lloyd.passage("start", "Start from the centroids << named_starts[1] >>.", when=one_cluster)
lloyd.passage("starts", "Start from the centroids << named_starts[0] >> and << named_starts[1] >>.", when=~one_cluster)
lloyd.passage(
    "iteration",
    """An iteration assigns each point to its nearest centroid by Euclidean distance, then moves each centroid to the
    mean of its points. A tie goes to the lower-numbered centroid, and an empty cluster keeps its centroid.""",
)
lloyd.passage("one", "\n\nCarry out one iteration.", when=lloyd.has("max_iterations", 1))
lloyd.passage("two", "\n\nCarry out two iterations.", when=lloyd.has("max_iterations", 2))
lloyd.passage(
    "several",
    "\n\nCarry out << max_iterations >> iterations, but stop sooner if one repeats the previous assignment.",
    when=~lloyd.has("max_iterations", None, 1, 2),
)
lloyd.passage(
    "until_stable",
    "\n\nStop after the first iteration that repeats the previous assignment, and count that iteration too.",
    when=lloyd.has("max_iterations", None),
)
lloyd.passage("final", "The final clusters are the last assignment, with the updated centroids.", about=["history"])
lloyd.closing_passage("plot", "The final clusters, with hollow centroids: << cluster_plot >>", when=can_plot)


@lloyd.index
def t(run: list[Iteration]) -> range:
    return range(1, len(run) + 1)


@lloyd.index
def k(clusters: range) -> range:
    return clusters


@lloyd.part(
    "Iteration << t >>: the distance of each point from $c_<< k >>$, before the update",
    Vector(low=0),
    id="iteration{t}.distances_to_centroid{k}",
    formula=r"d(p, c) = \sqrt{\sum_j (p_j - c_j)^2}",
    entry=r"d_<< i + 1 >> = \sqrt{<< squared_gap(rows[i], previous_update) >>}",
    quiet=True,
)
def distances(rows: Rows, previous_update: Any) -> Point:
    return solver.distances(rows, as_point(previous_update))


@distances.mistake("using the Manhattan distance", when=~on_a_line)
def manhattan(rows: Rows, previous_update: Any) -> Point:
    return tuple(distance(point, as_point(previous_update), "manhattan") for point in rows)


@lloyd.part(
    "Iteration << t >>: the cluster of each point, in order",
    lambda clusters: Labels(tuple(clusters)),
    id="iteration{t}.assignment",
    hint="Tabulate the distance from each point to each current centroid, and take the smallest.",
    note="Find the distance from each point to each centroid. A point joins the nearest. << distance_table >>",
)
def assignment(t: int, distances: Each[Point]) -> Assignment:
    return tuple(map(solver.nearest, zip(*distances.of(t), strict=True)))


@assignment.mistake("moving a centroid after each point instead of after each pass")
def online(rows: Rows, previous_update: tuple[Any, ...]) -> Assignment:
    return solver.assign_online(rows, tuple(map(as_point, previous_update)))


@lloyd.part(
    "Iteration << t >>: the centroid $c_<< k >>$ after the update",
    lambda point_kind: point_kind,
    id="iteration{t}.centroid{k}",
    hint="Average the points that this iteration assigned to the cluster, one coordinate at a time.",
    note={
        lloyd.has("t", 1)
        & lloyd.has("k", 1): """The mean is the place with the smallest sum of squared distances to the
            cluster's points, so each centroid moves there."""
    },
    formula="c_<< k >>",
    work="<< mean_of(members(rows, assignment, k)) >>",
)
def update(given: Start, k: int, assignment: Assignment, previous_update: Each[Any]) -> Any:
    moved = solver.cluster_mean(given.rows, assignment, k)
    return given.as_written(moved) if moved else previous_update[k]


@update.initially
def start(given: Start, k: int) -> Any:
    return given.as_written(given.starts[k - 1])


@update.mistake("averaging the old centroid in as an extra point")
def old_centroid_kept(given: Start, k: int, assignment: Assignment, previous_update: Any) -> Any:
    return given.as_written(centre([*solver.members(given.rows, assignment, k), as_point(previous_update)]))


@update.mistake(Mistake("median", "taking the median of each coordinate instead of the mean", guarded=False))
def median_point(given: Start, k: int, assignment: Assignment, previous_update: Any) -> Any:
    points = solver.members(given.rows, assignment, k)
    return given.as_written(tuple(map(median, zip(*points, strict=True)))) if points else previous_update


@lloyd.step()
def history(given: Start, assignment: Each[Assignment], update: Each[Any]) -> list[Iteration]:
    # After a slip, a student's run may end sooner or later than the true one.
    run: list[Iteration] = []
    for t in assignment:
        run.append(Iteration(assignment[t], tuple(map(as_point, update.of(t)))))
        if t > 1 and assignment[t] == assignment[t - 1]:
            return run
    further = solver.iterations(given.rows, run[-1].centroids, run[-1].assignment)
    return run + list(islice(further, given.max_iterations and given.max_iterations - len(run)))


@lloyd.form
def goes_on(run: list[Iteration]) -> bool:
    return len(run) > 1


@history.mistake("stopping after the first update", when=goes_on)
def first_pass(assignment: Each[Assignment], update: Each[Any]) -> list[Iteration]:
    return [Iteration(assignment[1], tuple(map(as_point, update.of(1))))]


@lloyd.form
def settles(run: list[Iteration]) -> bool:
    return len(run) > 1 and run[-1].assignment == run[-2].assignment


@lloyd.part(
    "The number of iterations",
    Count(1),
    id="iterations",
    hint="Count the last pass too.",
    note={
        settles: "The run ends when iteration << len(run) >> repeats the assignment before it.",
        ~settles: "The run ends at the limit.",
    },
)
def iteration_count(history: list[Iteration]) -> int:
    return len(history)


@lloyd.part(
    "The numbers of the points in final cluster << k >>",
    lambda rows: Members(tuple(range(1, len(rows) + 1))),
    id="cluster{k}",
    hint="Read the cluster off the last assignment.",
    quiet=True,
)
def cluster(k: int, history: list[Iteration]) -> list[int]:
    return [number for number, label in enumerate(history[-1].assignment, 1) if label == k]


@lloyd.part(
    "The final centroid $c_<< k >>$",
    lambda point_kind: point_kind,
    id="centroid{k}",
    hint="Average the points of the final cluster.",
    formula="c_<< k >>",
    work="<< mean_of(members(rows, history[-1].assignment, k)) >>",
    quiet=True,
)
def centroid(given: Start, k: int, cluster: tuple[int, ...], history: list[Iteration]) -> Any:
    last = history[-1]
    # The centroid is the last update, unless the student's cluster is not the last assignment.
    if cluster and set(cluster) != {number for number, label in enumerate(last.assignment, 1) if label == k}:
        return given.as_written(centre([given.rows[number - 1] for number in cluster]))
    return given.as_written(last.centroids[k - 1])


@lloyd.step()
def pairs(rows: Rows, cluster: Each[tuple[int, ...]], centroid: Each[Any]) -> list[tuple[Point, Point]]:
    return [(rows[number - 1], as_point(centroid[k])) for k in cluster for number in cluster[k]]


@lloyd.part(
    "The sum of squared distances from the points to their final centroids, SSE",
    Number(low=0),
    note="This is what k-means makes small: neither assigning the points nor moving the centroids can raise it.",
    formula=r"\mathrm{SSE} = \sum_p \lVert p - c(p) \rVert^2",
    work="<< terms('@', squared_gaps(pairs)) >>",
    tolerance_units=3,
)
def sse(pairs: list[tuple[Point, Point]]) -> Exact:
    return total(squared_distance(*pair) for pair in pairs)


@sse.mistake("adding the distances without squaring them")
def unsquared(pairs: list[tuple[Point, Point]]) -> Exact:
    return total(real(distance(*pair)) for pair in pairs)


@sse.mistake("measuring to the starting centroids")
def to_the_starts(rows: Rows, starts: Rows, cluster: Each[tuple[int, ...]]) -> Exact:
    return total(squared_distance(rows[number - 1], starts[k - 1]) for k in cluster for number in cluster[k])


@lloyd.part(
    "The quantisation error: the mean distance from a point to its final centroid",
    Number(low=0),
    formula=r"\frac{1}{n} \sum_p \lVert p - c(p) \rVert",
    work=r"\frac{1}{<< len(pairs) >>} (<< terms('\sqrt{@}', squared_gaps(pairs)) >>)",
    tolerance_units=2,
)
def quantisation_error(pairs: list[tuple[Point, Point]]) -> Exact:
    return mean(distance(*pair) for pair in pairs)


@quantisation_error.mistake("averaging the squared distances")
def mean_square(pairs: list[tuple[Point, Point]]) -> Exact:
    return mean(squared_distance(*pair) for pair in pairs)


@lloyd.form
def may_go_on(rows: Rows, starts: Rows, max_iterations: int | None) -> bool:
    return _may_go_on(len(rows), len(starts), max_iterations)


def _may_go_on(size: int, clusters: int, limit: int | None) -> bool:
    """Whether the run is so short that it is often unfinished."""
    return limit is not None and limit <= 2 and size >= 2 * clusters + limit


@lloyd.step()
def movers(rows: Rows, cluster: Each[tuple[int, ...]], centroid: Each[Any]) -> list[int]:
    """The points that one more iteration would put in another cluster."""
    further = next(solver.iterations(rows, tuple(map(as_point, centroid.values()))))
    return [number for number, k in enumerate(further.assignment, 1) if number not in cluster[k]]


@lloyd.meaning(
    "Has k-means finished, or would one more iteration change the clusters?",
    {
        "finished": "It has finished: every point is nearest to its own centroid.",
        "unfinished": "It has not finished: some point is now nearer to another centroid.",
    },
    when=may_go_on,
    hint="Look at the points between the clusters. Which of your final centroids is each nearest to?",
    note="""The centroids have moved since the points were last assigned, so measure again.
    The points that would change their cluster: << listed(movers) >>.""",
)
def finished(movers: list[int]) -> str:
    return "unfinished" if movers else "finished"


@lloyd.step()
def spreads(rows: Rows, cluster: Each[tuple[int, ...]], centroid: Each[Any]) -> Point:
    """The part of the SSE that each cluster adds."""
    return tuple(total(squared_distance(rows[n - 1], as_point(centroid[k])) for n in cluster[k]) for k in cluster)


@lloyd.meaning(
    "A further centroid will split the final cluster that adds most to the SSE. Is that cluster 1?",
    {"first": "Yes: no other cluster adds more.", "other": "No: another cluster adds more."},
    when=~may_go_on & ~one_cluster,
    hint="Add up the squared distances for each cluster by itself.",
    note="""In order, the clusters add << listed(spreads) >> to the SSE. The one that adds most is described worst by a
    single centroid.""",
)
def widest(spreads: Point) -> str:
    return "first" if highest(dict(enumerate(spreads))) == 0 else "other"


for moved in (update, centroid):
    moved.within("rows", "starts")


@lloyd.exhibit
def point_table(rows: Rows) -> Grid:
    axes = [tex("x")] if len(rows[0]) == 1 else [tex("x_@", axis) for axis in range(1, len(rows[0]) + 1)]
    lines = [("Point", *axes), *((number, *point) for number, point in enumerate(rows, 1))]
    header, *body = zip(*lines, strict=True) if len(rows) <= WIDEST_TABLE else lines
    return table(body, header, row_headers=True)


@lloyd.exhibit
def distance_table(
    given: Start, t: int, distances: Each[Point], assignment: Assignment, previous_update: Each[Any]
) -> Grid:
    header = [tex(r"\text{to } c_@ = @", k, previous_update[k]) for k in given.clusters]
    rows = zip(given.points, zip(*distances.of(t), strict=True), assignment, strict=True)
    return table(
        ((number, point, *map(rounded, gaps), label) for number, (point, gaps, label) in enumerate(rows, 1)),
        header=("Point", "Position", *header, "Cluster"),
    )


@lloyd.exhibit
def cluster_plot(rows: Rows, cluster: Each[tuple[int, ...]], centroid: Each[Any]) -> Figure:
    layers = [
        drawing.Dots([rows[n - 1] for n in cluster[k]], k - 1, [str(n) for n in cluster[k]], f"cluster {k}")
        for k in cluster
    ] + [drawing.Dots([as_point(centroid[k])], k - 1, name=("c", str(k)), emphasis=True) for k in centroid]
    description = "The points, marked by their final cluster, with the centroids."
    if len(rows[0]) == 1:
        return drawing.number_line(*layers, description=description, label="x")
    return drawing.plot(*layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True)


@lloyd.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=5, le=10)] = 6,
    clusters: Annotated[int, Field(ge=2, le=3)] = 2,
    dimensions: Literal[1, 2] = 2,
    iterations: Annotated[int, Field(ge=1, le=4)] | None = None,
    until_stable: bool = False,
    story: Story = "depots",
) -> Start:
    """With `until_stable`, the paper gives no limit and every run takes exactly `iterations` iterations.

    By default there are 2, or 3 until stable if there are points enough, so that the second differs from the first.
    """
    iterations = iterations or (3 if until_stable and size > 2 * clusters else 2)
    if until_stable and iterations < 2:
        raise MlexamError("k-means: a run until stable takes at least 2 iterations, since the last is a repeat.")
    if size < (fewest := 2 * clusters + iterations - until_stable - 1):
        raise MlexamError(
            f"k-means: for points to keep moving through {iterations} iterations, with two or more in each of "
            f"{clusters} clusters, 'size' must be at least {fewest}."
        )
    limit = None if until_stable else iterations
    # Half of the short runs are unfinished.
    last_moves = rng.chance() if _may_go_on(size, clusters, limit) else None
    moves = [True] * (iterations - until_stable) + [False] * until_stable
    for _ in range(STARTS_TRIED):
        points = rng.sample(SPOTS[dimensions], size)
        centroids = rng.sample(points, clusters)
        if _runs_clearly(points, centroids, moves, last_moves):
            as_written = (lambda spot: spot[0]) if dimensions == 1 else tuple
            return Start(
                points=tuple(map(as_written, points)),
                initial_centroids=tuple(map(as_written, centroids)),
                max_iterations=limit,
                story=story,
            )
    raise Unfair(
        f"the run takes {iterations} iterations, with no near-tie, two points or more in every cluster, and first "
        "centroids that need no rounding"
    )


def _runs_clearly(points: Spots, centroids: Spots, moves: list[bool], next_moves: bool | None) -> bool:
    """Whether points change their cluster in just the iterations that the two `moves` say, with no close choice.

    In a short run in the plane, the Manhattan distance must also put some point in another cluster.
    Floats are far quicker than the exact solver at turning starts down, and agree with it where nothing is close.
    """
    previous: list[int] | None = []
    passes = []
    for iteration, moving in enumerate(moves, 1):
        labels = _nearest(points, centroids, math.dist)
        if labels is None or (labels != previous) != moving or min(map(labels.count, range(len(centroids)))) < 2:
            return False
        passes.append((centroids, labels))
        groups = [
            [point for point, label in zip(points, labels, strict=True) if label == k] for k in range(len(centroids))
        ]
        sums = [([sum(axis) for axis in zip(*group, strict=True)], len(group)) for group in groups]
        # The next pass measures every point from these means, which is tedious with thirds or sevenths.
        if iteration == 1 < len(moves) and any(100 * axis % count for axes, count in sums for axis in axes):
            return False
        centroids = tuple(tuple(axis / count for axis in axes) for axes, count in sums)
        previous = labels
    following = _nearest(points, centroids, math.dist)
    if next_moves is not None and (following is None or (following != previous) != next_moves):
        return False
    metric_matters = (_nearest(points, start, _city_blocks) not in (None, labels) for start, labels in passes)
    return len(points[0]) == 1 or sum(moves) > 2 or any(metric_matters)


def _nearest(points: Spots, centroids: Spots, measure: Callable[[Spot, Spot], float]) -> list[int] | None:
    """None if some choice is close."""
    labels = []
    for point in points:
        distances = [measure(point, centroid) for centroid in centroids]
        ranked = sorted(distances)
        if ranked[1] - ranked[0] < CLEAR_GAP:
            return None
        labels.append(distances.index(ranked[0]))
    return labels


def _city_blocks(first: Spot, second: Spot) -> float:
    return sum(abs(a - b) for a, b in zip(first, second, strict=True))
