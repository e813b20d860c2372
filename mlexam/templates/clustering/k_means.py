"""Run k-means by hand from given starting centroids."""

from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Labels,
    Members,
    Number,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    mean,
    real,
    total,
)
from mlexam.errors import MlexamError
from mlexam.solvers import k_means as solver
from mlexam.solvers.geometry import centre, distance, squared_distance
from mlexam.solvers.k_means import Assignment, Iteration
from mlexam.templates.clustering import _k_means_exhibits as exhibits
from mlexam.templates.clustering._k_means_data import Start, as_point, draw_start

lloyd = Template(
    "k-means",
    "k-means clustering",
    Start,
    r"""
    Cluster these points by k-means. << point_table >>
    Start from the centroids
    <% for start in initial_centroids %>$c_<< loop.index >> = << start >>$<<
    "." if loop.last else " and" if loop.revindex == 2 else "," >> <% endfor %>
    An iteration assigns each point to its nearest centroid by Euclidean distance, then moves each centroid to the mean
    of its points. A tie goes to the lower-numbered centroid, and an empty cluster keeps its centroid.

    <% if max_iterations == 1 %>Carry out one iteration.
    <% elif max_iterations == 2 %>Carry out two iterations.
    <% elif max_iterations %>Carry out << max_iterations >> iterations, but stop sooner if one repeats the previous
    assignment.
    <% else %>Stop after the first iteration that repeats the previous assignment, and count that iteration too.
    <% endif %>The final clusters are the last assignment, with the updated centroids.
    """,
    parts=["iteration*.assignment", "iteration*.centroid*", "sse"],
    closing="<% if len(rows[0]) <= 2 %>The final clusters, with hollow centroids: << cluster_plot >><% endif %>",
    helpers=[exhibits.mean_of, exhibits.squared_gap, solver.members],
)


@lloyd.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=5, le=10)] = 6,
    clusters: Annotated[int, Field(ge=2, le=3)] = 2,
    dimensions: Literal[1, 2] = 2,
    iterations: Annotated[int, Field(ge=1, le=4)] = 2,
    until_stable: bool = False,
) -> Start:
    """With `until_stable`, the paper gives no limit and every run takes exactly `iterations` iterations."""
    if until_stable and iterations < 2:
        raise MlexamError("k-means: a run until stable takes at least 2 iterations, since the last is a repeat.")
    if size < (fewest := 2 * clusters + iterations - until_stable - 1):
        raise MlexamError(
            f"k-means: for points to keep moving through {iterations} iterations, with two or more in each of "
            f"{clusters} clusters, 'size' must be at least {fewest}."
        )
    return draw_start(rng, size, clusters, dimensions, iterations, until_stable)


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
    entry=r"d_<< i + 1 >> = \sqrt{<< squared_gap(rows[i], given.before(t, k, every('update'))) >>}",
    quiet=True,
)
def distances(given: Start, t: int, k: int, update: Each[Any]) -> Point:
    return solver.distances(given.rows, given.before(t, k, update))


@distances.mistake("using the Manhattan distance", when=lambda rows: len(rows[0]) > 1)
def manhattan(given: Start, t: int, k: int, update: Each[Any]) -> Point:
    centroid = given.before(t, k, update)
    return tuple(distance(point, centroid, "manhattan") for point in given.rows)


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
def online(given: Start, t: int, update: Each[Any]) -> Assignment:
    return solver.assign_online(given.rows, tuple(given.before(t, k, update) for k in given.clusters))


@lloyd.part(
    "Iteration << t >>: the centroid $c_<< k >>$ after the update",
    lambda point_kind: point_kind,
    id="iteration{t}.centroid{k}",
    hint="Average the points that this iteration assigned to the cluster, one coordinate at a time.",
    formula="c_<< k >>",
    work="<< mean_of(members(rows, assignment, k)) >>",
)
def update(given: Start, t: int, k: int, assignment: Assignment, update: Each[Any]) -> Any:
    return given.as_written(solver.cluster_mean(given.rows, assignment, k) or given.before(t, k, update))


@update.mistake("averaging the old centroid in as an extra point")
def old_centroid_kept(given: Start, t: int, k: int, assignment: Assignment, update: Each[Any]) -> Any:
    return given.as_written(centre([*solver.members(given.rows, assignment, k), given.before(t, k, update)]))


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


@history.mistake("stopping after the first update", when=lambda run: len(run) > 1)
def first_pass(assignment: Each[Assignment], update: Each[Any]) -> list[Iteration]:
    return [Iteration(assignment[1], tuple(map(as_point, update.of(1))))]


@lloyd.part(
    "The number of iterations",
    Count(1),
    id="iterations",
    hint="Count the last pass too.",
    note="""The run ends <% if len(run) > 1 and run[-1].assignment == run[-2].assignment %>when iteration << len(run) >>
    repeats the assignment before it<% else %>at the limit<% endif %>.""",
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
    formula=r"\mathrm{SSE} = \sum_p \lVert p - c(p) \rVert^2",
    work="<% for point, own in pairs %><% if not loop.first %> + <% endif %><< squared_gap(point, own) >><% endfor %>",
    units=3,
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
    work=r"""\frac{1}{<< len(pairs) >>} (<% for point, own in pairs %><% if not loop.first %> + <% endif %>
        \sqrt{<< squared_gap(point, own) >>}<% endfor %>)""",
    units=2,
)
def quantisation_error(pairs: list[tuple[Point, Point]]) -> Exact:
    return mean(distance(*pair) for pair in pairs)


@quantisation_error.mistake("averaging the squared distances")
def mean_square(pairs: list[tuple[Point, Point]]) -> Exact:
    return mean(squared_distance(*pair) for pair in pairs)


lloyd.exhibit(exhibits.point_table)
lloyd.exhibit(exhibits.distance_table)
lloyd.exhibit(exhibits.cluster_plot)
