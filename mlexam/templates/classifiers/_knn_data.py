"""The data of a nearest-neighbour question."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import Exact, Given, MlexamError, Name, Names, Num, Rng, Unfair, require
from mlexam.authoring.named_points import grid_points, lettered

Metric = Literal["euclidean", "manhattan", "hamming"]
Task = Literal["classification", "regression"]
Story = Literal["fruit", "machines", "flats"]

MAX_POINTS = 500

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
    metric: Metric = "euclidean"
    task: Task = "classification"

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
    )


def _categorical(rng: Rng, features: list[Names], size: int) -> tuple[Names, ...]:
    """The query and then the points. Every distance is as likely as any other, so that none is a good guess."""
    pairs = [rng.shuffled(values) for values in features]
    differing = [(), *(rng.sample(range(len(pairs)), rng.integer(1, len(pairs))) for _ in range(size))]
    rows = tuple(tuple(pair[place in changed] for place, pair in enumerate(pairs)) for changed in differing)
    if len(set(rows)) < len(rows):
        raise Unfair("the points differ")
    return rows
