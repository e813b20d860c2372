"""Rescale one feature by min-max scaling and by standardisation."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam import authoring
from mlexam.authoring import (
    Exact,
    Given,
    MlexamError,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    exact,
    ratio,
    real,
    require,
    sqrt,
)
from mlexam.authoring.samples import WRONG_DIVISOR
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
    divisor: Divisor = "n"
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


scaling = Template(
    "feature-scaling",
    "Feature scaling",
    Feature,
    r"""
    << setting >>: << listed(values) >>.

    Min-max scaling maps them linearly onto the range from << bounds[0] >> to << bounds[1] >>.
    The variance of the $n$ values is the sum of their squared deviations from the mean, divided by
    $<< tex(divisor) >>$.
    """,
    helpers=[moments.denominator],
)


@scaling.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=4, le=10)] = 5,
    low: int = 0,
    high: int = 1,
    divisor: Divisor = "n",
    story: Story = "plain",
) -> Feature:
    """`low` and `high` are the range of min-max scaling."""
    if low >= high:
        raise MlexamError(f"options of feature-scaling: low ({low}) must be below high ({high}).")
    least, span = rng.integer(12, 40), rng.choice(PLEASANT_SPANS)
    values = rng.shuffled([least, least + span, *rng.sample(range(least + 1, least + span), size - 2)])
    if sum(values) % size or sum(values) // size in values:
        raise Unfair("the mean is a whole number, and not one of the values")
    return Feature.model_validate({"values": values, "range": (low, high), "divisor": divisor, "story": story})


@scaling.part(
    "The min-max scaled values, in the order given",
    Vector(),
    formula=r"""x' = <% if bounds != (0, 1) %><< bounds[0] >> + << bounds[1] - bounds[0] >> \cdot<% endif %>
        \frac{x - \min}{\max - \min}""",
    entry=r"""x'_<< i + 1 >> = <% if bounds != (0, 1) %><< bounds[0] >> + << bounds[1] - bounds[0] >> \cdot<% endif %>
        \frac{<< values[i] >> - << extremes[0] >>}{<< extremes[1] >> - << extremes[0] >>}""",
)
def min_max(values: Point, bounds: Point, extremes: Point) -> Point:
    return _stretched(values, bounds, extremes[0], extremes[1] - extremes[0])


@min_max.mistake(
    "dividing by the maximum instead of the maximum minus the minimum", when=lambda extremes: all(extremes)
)
def by_maximum(values: Point, bounds: Point, extremes: Point) -> Point:
    return _stretched(values, bounds, *extremes)


def _stretched(values: Point, bounds: Point, least: Exact, span: Exact) -> Point:
    low, high = bounds
    return tuple(low + (high - low) * (value - least) / span for value in values)


@scaling.part(
    r"The mean $\bar x$",
    Number(),
    formula=r"\bar x = \frac{1}{n} \sum x_i",
    work=r"\frac{<< terms('@', values) >>}{<< len(values) >>}",
)
def mean(values: Point) -> Exact:
    return authoring.mean(values)


@scaling.step(
    "The variance",
    Number(low=0),
    formula=r"s^2 = \frac{\sum (x_i - \bar x)^2}{<< tex(divisor) >>}",
    work=r"\frac{<< terms('(@ - @)^2', values, mean) >>}{<< denominator(len(values), divisor) >>}",
)
def variance(values: Point, mean: Exact, divisor: Divisor) -> Exact:
    return moments.variance(values, mean, divisor)


@variance.mistake(WRONG_DIVISOR)
def other_divisor(values: Point, mean: Exact, divisor: Divisor) -> Exact:
    return moments.variance(values, mean, moments.other(divisor))


@scaling.part(
    "The standard deviation $s$",
    Number(low=0),
    formula="s",
    work=r"\sqrt{<< variance >>}",
    hint=r"Add the squared deviations from the mean, divide by $<< tex(divisor) >>$, and take the square root.",
)
def std(variance: Exact) -> Exact:
    return real(sqrt(variance))


@scaling.part(
    "The z-scores, in the order given",
    Vector(),
    formula=r"z = \frac{x - \bar x}{s}",
    entry=r"z_<< i + 1 >> = \frac{<< values[i] >> - << mean >>}{<< std >>}",
)
def z_scores(values: Point, mean: Exact, std: Exact) -> Point:
    return tuple(ratio(value - mean, std) for value in values)


@z_scores.mistake("dividing by the variance instead of the standard deviation")
def by_variance(values: Point, mean: Exact, std: Exact) -> Point:
    return tuple(ratio(value - mean, std**2) for value in values)
