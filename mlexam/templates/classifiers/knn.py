"""Classify a query, or predict its value, from its k nearest neighbours."""

from typing import Any

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Figure,
    Grid,
    Names,
    Number,
    Point,
    Template,
    Tex,
    drawing,
    highest,
    lead,
    lowest,
    mean,
    table,
    terms,
)
from mlexam.authoring.named_points import can_plot, distance_formula, distance_sum, group_dots, some_points, tabulated
from mlexam.solvers import geometry
from mlexam.solvers import knn as solver
from mlexam.templates.classifiers._knn_data import Metric, Neighbourhood, draw

CLEAR_GAP = 0.2


def gap_sum(row: Point, position: Point, metric: Metric) -> Tex:
    if metric == "hamming":
        return terms("@", [int(a != b) for a, b in zip(row, position, strict=True)])
    return distance_sum(row, position, metric)


def picked(outcomes: dict[str, Any], names: Names) -> list[Any]:
    return [outcomes[name] for name in names]


knn = Template(
    "knn",
    "k-nearest neighbours",
    Neighbourhood,
    r"""
    Predict the << "value" if task == "regression" else "class" >> of the query $q$ from its $k = << k >>$ nearest
    neighbour<< "s" if k > 1 else "" >> among these points. << data_table >>
    Use the << metric | capitalize >> distance<% if metric == "hamming" %>: the number of features whose values
    differ<% else %>, without scaling the features<% endif %>.
    <% if task == "regression" %>The prediction is the plain mean of the neighbours' values.
    <% else %>Each neighbour has one vote.<% endif %>
    """,
    parts=["distance.*", "neighbours", "prediction"],
    closing="<% if metric != 'hamming' and can_plot(points) %><< neighbour_plot >><% endif %>",
    helpers=[can_plot, distance_formula, gap_sum, picked],
)
knn.draw(draw)


@knn.index
def point(points: dict[str, Point]) -> Names:
    return tuple(points)


@knn.index
def label(classes: Names) -> Names:
    return classes


@knn.part(
    "The distance from the query to << point >>",
    lambda metric: Count() if metric == "hamming" else Number(low=0),
    id="distance.{point}",
    note="<% if metric == 'hamming' %>Each feature adds 1 if the values differ.<% endif %>",
    formula="d(<< point >>, q)",
    work="<< gap_sum(points[point], position, metric) >>",
    hint="""<% if metric == "hamming" %>Count the features in which the point and the query differ.
        <% else %><< distance_formula(metric) >><% endif %>""",
)
def distance(points: dict[str, Point], point: str, position: Point, metric: Metric) -> Exact:
    if metric == "hamming":
        return solver.mismatches(points[point], position)
    return geometry.distance(points[point], position, metric)


@distance.mistake("reporting the squared distance", when=lambda metric: metric == "euclidean")
def squared(points: dict[str, Point], point: str, position: Point) -> Exact:
    return geometry.squared_distance(points[point], position)


@distance.mistake("using the Euclidean distance", when=lambda metric: metric == "manhattan")
def euclidean(points: dict[str, Point], point: str, position: Point) -> Exact:
    return geometry.distance(points[point], position)


@distance.mistake("counting the features that match", when=lambda metric: metric == "hamming")
def matches(points: dict[str, Point], point: str, position: Point) -> int:
    return len(position) - solver.mismatches(points[point], position)


@knn.part(
    "The <% if k > 1 %><< k >> nearest neighbours<% else %>nearest neighbour<% endif %> of the query",
    some_points,
    hint="Sort the points by their distance from the query, and keep the first << k >>.",
    note="Sort the points by distance, and keep the first << k >>. << ranking >>",
    points=2,
)
def neighbours(distance: Each[Exact], k: int) -> list[str]:
    return solver.nearest(dict(distance), k)


@knn.part(
    "The number of votes for << label >>",
    Count(),
    id="votes.{label}",
    hint="Count the nearest neighbours that have this class.",
    note="The neighbours' classes are << listed(picked(outcomes, neighbours)) >>.",
    quiet=True,
)
def votes(neighbours: Names, labels: dict[str, str], label: str) -> int:
    return picked(labels, neighbours).count(label)


@knn.part(
    "The predicted class of the query",
    lambda classes: Choice(classes),
    id="prediction",
    when=lambda task: task == "classification",
    hint="Take the commonest class among the nearest neighbours.",
    note="The class with the most votes wins. << tally >>",
)
def predicted_class(votes: Each[Exact]) -> str:
    return highest(votes, tie="the neighbours' vote is tied")


@knn.part(
    "The predicted value at the query",
    Number(),
    id="prediction",
    when=lambda task: task == "regression",
    formula=r"\hat y = \frac{1}{k} \sum_{p \in N} y_p",
    work=r"\frac{<< terms('@', picked(outcomes, neighbours)) >>}{<< k >>}",
    hint="Average the values of the nearest neighbours.",
)
def predicted_value(neighbours: Names, outcomes: dict[str, Exact]) -> Exact:
    return mean(picked(outcomes, neighbours))


@predicted_class.mistake("going by the single nearest point", when=lambda k: k > 1)
@predicted_value.mistake("going by the single nearest point", when=lambda k: k > 1)
def nearest_only(distance: Each[Exact], outcomes: dict[str, Any]) -> Any:
    return outcomes[lowest(distance)]


@knn.exhibit
def data_table(given: Neighbourhood) -> Grid:
    rows = [(name, *row, given.outcomes[name]) for name, row in given.points.items()]
    header = ("Point", *given.features, "Class" if given.classes else "Value")
    return table([*rows, ("Query", *given.position, "?")], header)


@knn.exhibit
def ranking(given: Neighbourhood, distance: Each[Exact]) -> Grid:
    order = enumerate(solver.ranked(dict(distance)), 1)
    return table(
        ((rank, name, tabulated(distance[name]), given.outcomes[name]) for rank, name in order),
        header=("Rank", "Point", "Distance", "Class" if given.classes else "Value"),
    )


@knn.exhibit
def tally(votes: Each[Exact]) -> Grid:
    return table(votes.items(), header=("Class", "Votes"))


@knn.exhibit
def neighbour_plot(given: Neighbourhood, neighbours: Names) -> Figure:
    groups = {label: [name for name in given.points if given.labels[name] == label] for label in given.classes}
    near = picked(given.points, neighbours)
    return drawing.plot(
        *group_dots(given.points, groups or {"": list(given.points)}),
        drawing.Segments([(given.position, point) for point in near], dashed=True),
        drawing.Rings(near, "neighbour"),
        drawing.Dots([given.position], len(groups) or 1, ["q"], "query", emphasis=True),
        description="The points and the query, joined to its nearest neighbours.",
        x_label=given.features[0],
        y_label=given.features[1],
        equal=True,
    )


@knn.fair("the last neighbour is clearly nearer than the next point")
def clear_cut(distance: Each[Exact], k: int) -> bool:
    last_in, first_out = solver.ranked(dict(distance))[k - 1 : k + 1]
    return lead([distance[last_in], distance[first_out]]) >= CLEAR_GAP
