"""The tables, working and figure of a k-means question."""

from collections.abc import Sequence
from typing import Any

from mlexam.authoring import Each, Figure, Grid, Point, Rows, Tex, drawing, rounded, table, terms, tex
from mlexam.solvers.k_means import Assignment
from mlexam.templates.clustering._k_means_data import Start, as_point

# Up to this many points fit across the page.
WIDEST_TABLE = 12


def mean_of(points: Sequence[Point]) -> Tex:
    coordinates = [tex(r"\frac{@}{@}", terms("@", values), len(points)) for values in zip(*points, strict=True)]
    if not coordinates:
        return tex(r"\text{unchanged}")
    return tex("@", tuple(coordinates) if len(coordinates) > 1 else coordinates[0])


def squared_gap(point: Point, centroid: Any) -> Tex:
    return terms(r"\left(@ - @\right)^2", point, as_point(centroid))


def point_table(rows: Rows) -> Grid:
    axes = [tex("x")] if len(rows[0]) == 1 else [tex("x_@", axis) for axis in range(1, len(rows[0]) + 1)]
    lines = [("Point", *axes), *((number, *point) for number, point in enumerate(rows, 1))]
    header, *body = zip(*lines, strict=True) if len(rows) <= WIDEST_TABLE else lines
    return table(body, header, row_headers=True)


def distance_table(given: Start, t: int, distances: Each[Point], assignment: Assignment, update: Each[Any]) -> Grid:
    header = [tex(r"\text{to } c_@ = @", k, given.as_written(given.before(t, k, update))) for k in given.clusters]
    rows = zip(given.points, zip(*distances.of(t), strict=True), assignment, strict=True)
    return table(
        ((number, point, *map(rounded, gaps), label) for number, (point, gaps, label) in enumerate(rows, 1)),
        header=("Point", "Position", *header, "Cluster"),
    )


def cluster_plot(rows: Rows, cluster: Each[tuple[int, ...]], centroid: Each[Any]) -> Figure:
    layers = [
        drawing.Dots([rows[n - 1] for n in cluster[k]], k - 1, [str(n) for n in cluster[k]], f"cluster {k}")
        for k in cluster
    ] + [drawing.Dots([as_point(centroid[k])], k - 1, [("c", str(k))], emphasis=True) for k in centroid]
    description = "The points, marked by their final cluster, with the centroids."
    if len(rows[0]) == 1:
        return drawing.number_line(*layers, description=description, label="x")
    return drawing.plot(*layers, description=description, x_label=("x", "1"), y_label=("x", "2"), equal=True)
