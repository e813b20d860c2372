"""Classify a query, or predict its value, from its k nearest neighbours."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Convention,
    Count,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    MlexamError,
    Name,
    Names,
    Num,
    Number,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    drawing,
    highest,
    lead,
    lowest,
    mean,
    require,
    table,
    terms,
)
from mlexam.authoring.meanings import TRENDS
from mlexam.authoring.named_points import (
    MANHATTAN,
    at_least_one_point,
    can_plot,
    distance_formula,
    distance_sum,
    grid_points,
    group_dots,
    lettered,
    tabulated,
)
from mlexam.solvers import geometry
from mlexam.solvers import knn as solver

Metric = Literal["euclidean", "manhattan", "hamming"]
Task = Literal["classification", "regression"]
Story = Literal["fruit", "machines", "flats"]

MAX_POINTS = 500
CLEAR_GAP = 0.2

# Two measured features, the two classes, and categorical features with their two values.
STORIES: dict[Story, tuple[Names, Names, dict[str, Names]]] = {
    "fruit": (
        ("Sweetness", "Firmness"),
        ("Apple", "Pear"),
        {
            "Colour": ("Green", "Red"),
            "Size": ("Small", "Large"),
            "Skin": ("Thin", "Thick"),
            "Stem": ("Short", "Long"),
            "Taste": ("Sweet", "Sour"),
            "Flesh": ("Soft", "Firm"),
            "Crop": ("Early", "Late"),
            "Pips": ("Few", "Many"),
        },
    ),
    "machines": (
        ("Vibration", "Noise"),
        ("Faulty", "Sound"),
        {
            "Age": ("New", "Old"),
            "Load": ("Light", "Heavy"),
            "Shift": ("Day", "Night"),
            "Site": ("North", "South"),
            "Speed": ("Slow", "Fast"),
            "Oil": ("Clean", "Dirty"),
            "Belt": ("Tight", "Loose"),
            "Air": ("Dry", "Damp"),
        },
    ),
    "flats": (
        ("Floor", "Age"),
        ("Let", "Vacant"),
        {
            "Area": ("Centre", "Suburb"),
            "Lift": ("Yes", "No"),
            "View": ("Park", "Road"),
            "Size": ("Small", "Large"),
            "Age": ("New", "Old"),
            "Floor": ("Low", "High"),
            "Pets": ("Yes", "No"),
            "Rent": ("Low", "High"),
        },
    ),
}


class Targets(Given):
    labels: dict[Name, Num]


class Neighbourhood(Given):
    features: Names
    points: dict[Name, tuple[Num | Name, ...]]
    labels: dict[Name, Name]
    query: dict[Name, Num | Name]
    k: Annotated[int, Field(ge=1)]
    metric: Annotated[
        Metric, MANHATTAN, Convention("euclidean", Mistake("euclidean", "using the Euclidean distance"))
    ] = "euclidean"
    task: Task = "classification"
    story: Literal["plain", Story] = "plain"

    def check(self) -> None:
        require(self.features, "there are no features")
        require(len(set(self.features)) == len(self.features), "two features have the same name")
        require(
            set(self.query) == set(self.features),
            f"the query's features ({', '.join(self.query)}) are not the table's ({', '.join(self.features)})",
        )
        require(len(self.points) <= MAX_POINTS, f"there are {len(self.points)} points, and the limit is {MAX_POINTS}")
        require(self.k <= len(self.points), f"k = {self.k} needs at least as many points")
        require(set(self.labels) == set(self.points), "'labels' must name each of the points, and no others")
        for name, row in (*self.points.items(), ("query", self.position)):
            require(len(row) == len(self.features), f"'{name}' has {len(row)} values for {len(self.features)} features")
            require(
                self.metric == "hamming" or not any(isinstance(value, str) for value in row),
                f"'{name}' has a value that is not a number: categories need the hamming metric",
            )
        require(self.outcomes, "there are no labels")

    @cached_property
    def position(self) -> tuple[Any, ...]:
        """The query's values, in the table's order."""
        return tuple(self.query[feature] for feature in self.features)

    @cached_property
    def outcomes(self) -> dict[str, str | Exact]:
        """The labels, as numbers in a regression."""
        return dict(Targets.from_data({"labels": self.labels}).labels if self.task == "regression" else self.labels)

    @cached_property
    def classes(self) -> Names:
        return tuple(sorted(set(self.labels.values()))) if self.task == "classification" else ()

    @cached_property
    def doubted(self) -> str:
        """The point that the meaning asks about. It is a neighbour for some students, and not for others."""
        order = solver.ranked({name: measure(row, self.position, self.metric) for name, row in self.points.items()})
        return (order[self.k % len(order)], order[self.k - 1], order[0])[list(self.points).index(order[0]) % 3]


def measure(row: Point, position: Point, metric: Metric) -> Exact:
    return solver.mismatches(row, position) if metric == "hamming" else geometry.distance(row, position, metric)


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
    """Predict the << "value" if task == "regression" else "class" >> of the query $q$ from its $k = << k >>$ nearest
    neighbour<< "s" if k > 1 else "" >> among these points. << data_table >>""",
    parts=["distance.*", "neighbours", "prediction"],
    helpers=[distance_formula, gap_sum, picked],
)
knn.stories(
    {
        "fruit": "A packing plant judges each new fruit by the earlier fruits that are most like it.",
        "machines": "A factory judges each machine by the inspected machines that are most like it.",
        "flats": "A letting agent judges each new flat by the known flats that are most like it.",
    }
)
hamming, regression, single = knn.has("metric", "hamming"), knn.has("task", "regression"), knn.has("k", 1)

knn.passage(
    "hamming", "Use the << metric | capitalize >> distance: the number of features whose values differ.", when=hamming
)
knn.passage("unscaled", "Use the << metric | capitalize >> distance, without scaling the features.", when=~hamming)
knn.passage(
    "mean", "The prediction is the plain mean of the neighbours' values.", when=regression, about=["prediction"]
)
knn.passage("vote", "Each neighbour has one vote.", when=~regression, about=["votes"])
knn.closing_passage("plot", "<< neighbour_plot >>", when=~hamming & knn.form(can_plot))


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
    note={hamming: "Each feature adds 1 if the values differ."},
    formula="d(<< point >>, q)",
    work="<< gap_sum(points[point], position, metric) >>",
    hint={
        hamming: "Count the features in which the point and the query differ.",
        ~hamming: "<< distance_formula(metric) >>",
    },
)
def distance(points: dict[str, Point], point: str, position: Point, metric: Metric) -> Exact:
    return measure(points[point], position, metric)


@distance.mistake("reporting the squared distance", when=knn.has("metric", "euclidean"))
def squared(points: dict[str, Point], point: str, position: Point) -> Exact:
    return geometry.squared_distance(points[point], position)


@distance.mistake("counting the features that match", when=hamming)
def matches(points: dict[str, Point], point: str, position: Point) -> int:
    return len(position) - solver.mismatches(points[point], position)


@knn.part(
    {single: "The nearest neighbour of the query", ~single: "The << k >> nearest neighbours of the query"},
    at_least_one_point,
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
    when=~regression,
    hint="Take the commonest class among the nearest neighbours.",
    note="The class with the most votes wins. A neighbour has one vote, however near it is. << tally >>",
)
def predicted_class(votes: Each[Exact]) -> str:
    return highest(votes, tie="the neighbours' vote is tied")


@knn.part(
    "The predicted value at the query",
    Number(),
    id="prediction",
    when=regression,
    note="Points that are near each other should have similar values, and the mean evens out their noise.",
    formula=r"\hat y = \frac{1}{k} \sum_{p \in N} y_p",
    work=r"\frac{<< terms('@', picked(outcomes, neighbours)) >>}{<< k >>}",
    hint="Average the values of the nearest neighbours.",
)
def predicted_value(neighbours: Names, outcomes: dict[str, Exact]) -> Exact:
    return mean(picked(outcomes, neighbours))


NEAREST_ONLY = Mistake("nearest_only", "going by the single nearest point")


@predicted_class.mistake(NEAREST_ONLY, when=~single)
@predicted_value.mistake(NEAREST_ONLY, when=~single)
def nearest_only(distance: Each[Exact], outcomes: dict[str, Any]) -> Any:
    return outcomes[lowest(distance)]


votes.within(0, "k")
predicted_value.within("outcomes")


@knn.meaning(
    "The class of << doubted >> was recorded wrongly, and is the other one. What does correcting it change?",
    {
        "nothing": "Neither the votes nor the prediction.",
        "votes": "The votes, but not the prediction.",
        "prediction": "The votes and the prediction.",
    },
    when=lambda classes, k: len(classes) == 2 and k % 2 == 1,
    hint="Is this point one of your nearest neighbours? If so, count the votes again.",
    note="""Only the neighbours vote: << listed(neighbours) >>. The class of any other point does not matter. If a
    neighbour's class changes, one vote moves, and that turns the result only if the winner loses its majority.""",
)
def corrected_class(neighbours: Names, labels: dict[str, str], doubted: str) -> str:
    if doubted not in neighbours:
        return "nothing"
    lead_of_its_class = 2 * picked(labels, neighbours).count(labels[doubted]) - len(neighbours)
    return "prediction" if lead_of_its_class == 1 else "votes"


@knn.meaning(
    "The value of << doubted >> was recorded too low. What happens to the prediction when it is corrected?",
    TRENDS,
    when=regression,
    hint="Is this point one of your nearest neighbours?",
    note="The prediction is the mean of the values of << listed(neighbours) >>. No other value plays any part.",
)
def corrected_value(neighbours: Names, doubted: str) -> str:
    return "rises" if doubted in neighbours else "stays"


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


@knn.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=10)] | None = None,
    k: Annotated[int, Field(ge=1, le=7)] = 3,
    metric: Metric = "euclidean",
    task: Task = "classification",
    story: Story = "fruit",
) -> Neighbourhood:
    """By default there are two points more than `k`, and five at least."""
    size = size or max(5, k + 2)
    if k >= size:
        raise MlexamError(f"knn: with k = {k}, 'size' must be above {k}, or every point is a neighbour.")
    if k % 2 == 0 and task == "classification":
        raise MlexamError("knn: choose an odd k, so that the vote between the two classes cannot tie.")
    features, classes, categories = STORIES[story]
    spots: tuple[tuple[Any, ...], ...]
    if metric == "hamming":
        features, spots = tuple(categories), _categorical(rng, list(categories.values()), size)
    else:
        spots = grid_points(rng, size + 1, 12)
    labels: tuple[int | str, ...]
    if task == "regression":
        labels = rng.integers(10, 60, size)
    else:
        labels = rng.shuffled([*classes, *classes, *(rng.choice(classes) for _ in range(size - 4))])
    return Neighbourhood(
        features=features,
        points=lettered(spots[1:]),
        labels=lettered(map(str, labels)),
        query=dict(zip(features, spots[0], strict=True)),
        k=k,
        metric=metric,
        task=task,
        story=story,
    )


def _categorical(rng: Rng, features: list[Names], size: int) -> tuple[Names, ...]:
    """The query and then the points. Every distance is as likely as any other, so that none is a good guess."""
    pairs = [rng.shuffled(values) for values in features]
    differing = [(), *(rng.sample(range(len(pairs)), rng.integer(1, len(pairs))) for _ in range(size))]
    rows = tuple(tuple(pair[place in changed] for place, pair in enumerate(pairs)) for changed in differing)
    if len(set(rows)) < len(rows):
        raise Unfair("the points differ")
    return rows


@knn.fair("the last neighbour is clearly nearer than the next point")
def clear_cut(distance: Each[Exact], k: int) -> bool:
    last_in, first_out = solver.ranked(dict(distance))[k - 1 : k + 1]
    return lead([distance[last_in], distance[first_out]]) >= CLEAR_GAP


@knn.fair("the nearest point alone would give another class")
def vote_matters(distance: Each[Exact], labels: dict[str, str], k: int, task: Task) -> bool:
    first, second, *_ = order = solver.ranked(dict(distance))
    is_outvoted = 2 * picked(labels, tuple(order[:k])).count(labels[first]) < k
    return k == 1 or task == "regression" or (is_outvoted and distance[first] != distance[second])
