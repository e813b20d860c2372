"""Rescale one feature by min-max scaling and by standardisation."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Mistake,
    MlexamError,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    exact,
    require,
    tex,
)
from mlexam.authoring.samples import DivisorField
from mlexam.solvers import moments
from mlexam.solvers.moments import Divisor

Story = Literal["plain", "ages", "journeys", "prices"]
STORIES: dict[Story, str] = {
    "plain": "A feature takes these values",
    "ages": "These are the ages of some customers, in years",
    "journeys": "These are the lengths of some journeys, in kilometres",
    "prices": "These are the prices of some books, in euros",
}
PLEASANT_SPANS = (16, 20, 25, 40, 50)


class Feature(Given):
    values: Nums
    bounds: tuple[Num, Num] = Field((exact(0), exact(1)), alias="range")
    divisor: DivisorField = "n"
    story: Story = "plain"

    def check(self) -> None:
        require(len(set(self.values)) > 1, "scaling needs two different values: a constant feature has no spread")
        require(self.bounds[0] < self.bounds[1], "'range' should be [low, high], with low below high")

    @property
    def setting(self) -> str:
        return STORIES[self.story]

    @property
    def extremes(self) -> Point:
        return min(self.values), max(self.values)

    @property
    def denominator(self) -> int:
        return moments.denominator(len(self.values), self.divisor)


scaling = Template(
    "feature-scaling",
    "Feature scaling",
    Feature,
    "<< setting >>: << listed(values) >>.",
    closing="""Either way the feature has lost its unit, so it cannot outweigh others just because its numbers are
    large.""",
    symbols={"values": "x", "denominator": "<< tex(divisor) >>"},
)
scaling.passage(
    "purpose",
    "A model will compare them with features in other units, so they must be scaled.",
    when=~scaling.has("story", "plain"),
)
scaling.passage(
    "range",
    "\n\nMin-max scaling maps them linearly onto the range from << bounds[0] >> to << bounds[1] >>.",
    about=["min_max"],
)
scaling.passage(
    "variance",
    """The variance of the $n$ values is the sum of their squared deviations from the mean, divided by
    $<< tex(divisor) >>$.""",
    about=["variance"],
)


@scaling.part(
    "The min-max scaled values, in the order given",
    Vector(),
    note="""The smallest value goes to the lower end of the range, the largest to the upper end, and the rest in
    between.""",
    formula=r"x' = << stretch >> \frac{x - \min}{\max - \min}",
    entry=r"""x'_<< i + 1 >> =
        << stretch >> \frac{<< values[i] >> - << extremes[0] >>}{<< extremes[1] >> - << extremes[0] >>}""",
)
def min_max(values: Point, bounds: Point, extremes: Point) -> Point:
    return _stretched(values, bounds, extremes[0], extremes[1] - extremes[0])


@scaling.form
def no_extreme_is_zero(extremes: Point) -> bool:
    return all(extremes)


@min_max.mistake("dividing by the maximum instead of the maximum minus the minimum", when=no_extreme_is_zero)
def by_maximum(values: Point, bounds: Point, extremes: Point) -> Point:
    return _stretched(values, bounds, *extremes)


def _stretched(values: Point, bounds: Point, least: Exact, span: Exact) -> Point:
    low, high = bounds
    return tuple(low + (high - low) * (value - least) / span for value in values)


mean = scaling.formula("mean = mean(values)", r"The mean $\bar x$", symbol=r"\bar x")
variance = scaling.formula(
    "variance = sum((values - mean)^2) / denominator", "The variance", Number(low=0), askable=False, symbol="s^2"
)


scaling.formula(
    "std = sqrt(variance)",
    "The standard deviation $s$",
    Number(low=0),
    symbol="s",
    hint=r"Add the squared deviations from the mean, divide by $<< tex(divisor) >>$, and take the square root.",
)

z_scores = scaling.formula(
    "z_scores = (values - mean) / std",
    "The z-scores, in the order given",
    Vector(),
    symbol="z",
    note="A z-score says how many standard deviations a value lies above the mean. It is negative below the mean.",
)
z_scores.wrong_formula(
    Mistake("by_variance", "dividing by the variance instead of the standard deviation"), "(values - mean) / std^2"
)


@scaling.meaning(
    """The value << values[0] >> is removed, and both scalings are done again. Which results change for the other
    values?""",
    {
        "both": "Both the min-max scaled values and the z-scores.",
        "z_scores": "Only the z-scores.",
        "min_max": "Only the min-max scaled values.",
        "neither": "Neither of them.",
    },
    when=lambda values: len(set(values[1:])) > 1,
    hint="Which of the values does each scaling take its numbers from?",
    note="""The mean and the standard deviation depend on every value, so the z-scores change. Min-max scaling depends
    only on the extremes, << extremes[0] >> and << extremes[1] >>, so it changes only if one of them is lost.""",
)
def without_the_first(values: Point, extremes: Point) -> str:
    return "z_scores" if set(extremes) <= set(values[1:]) else "both"


min_max.within("bounds")
mean.within("values")
variance.route("(sum(values^2) - count(values) * mean^2) / denominator")


@scaling.exhibit
def stretch(bounds: Point) -> Tex:
    """What takes a share from 0 to 1 onto the range."""
    low, high = bounds
    return tex("") if bounds == (0, 1) else tex(r"@ + @ \cdot", low, high - low)


@scaling.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=10)] = 5,
    low: int = 0,
    high: int = 1,
    divisor: Divisor = "n",
    story: Story = "ages",
) -> Feature:
    """`low` and `high` are the range of min-max scaling."""
    if low >= high:
        raise MlexamError(f"options of feature-scaling: low ({low}) must be below high ({high}).")
    least, span = rng.integer(18, 40), rng.choice(PLEASANT_SPANS)
    ends, inner = rng.shuffled([least, least + span]), rng.sample(range(least + 1, least + span), size - 2)
    # The first value is an extreme for half of the students.
    first, *others = (*ends, *inner) if rng.chance() else (*inner, *ends)
    values = (first, *rng.shuffled(others))
    if sum(values) % size or sum(values) // size in values:
        raise Unfair("the mean is a whole number, and not one of the values")
    return Feature.model_validate({"values": values, "range": (low, high), "divisor": divisor, "story": story})
