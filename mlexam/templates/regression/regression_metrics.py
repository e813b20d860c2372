"""Measure how far predictions are from the actual values."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Given,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    compare,
    drawing,
    mean,
    ratio,
    require,
    sqrt,
)
from mlexam.authoring.samples import deviations
from mlexam.solvers.geometry import difference, dot
from mlexam.solvers.least_squares import cross_sum

Story = Literal["plain", "delivery", "energy", "sales"]
STORIES: dict[Story, str] = {
    "plain": "A regression model is tested on some examples.",
    "delivery": "A model predicts delivery times, in minutes.",
    "energy": "A model predicts a household's daily use of energy, in kWh.",
    "sales": "A model predicts how many bicycles a shop sells in a week.",
}


class Predictions(Given):
    actual: Nums
    predicted: Nums
    story: Story = "plain"

    def check(self) -> None:
        require(self.actual, "there are no actual values")
        counts = f"{len(self.actual)} actual values and {len(self.predicted)} predicted ones"
        require(len(self.actual) == len(self.predicted), f"there are {counts}: they must pair up")

    @property
    def setting(self) -> str:
        return STORIES[self.story]

    @property
    def n(self) -> int:
        return len(self.actual)


metrics = Template(
    "regression-metrics",
    "Regression metrics",
    Predictions,
    r"""
    << setting >>
    The table gives the actual values $y$ and the predictions $\hat y$ for $n = << n >>$ cases.
    << table([(tex("y"),) + actual, (tex("\hat y"),) + predicted], row_headers=True) >>
    A residual is the actual value minus the predicted one. Every mean divides by $n$, and $R^2$ compares the model
    with always predicting the mean of the actual values.
    """,
    closing="Each residual is the vertical gap between a point and the line of perfect predictions. << gaps >>",
)


@metrics.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=4, le=10)] = 5, story: Story = "plain") -> Predictions:
    middle = rng.integer(20, 40)
    actual = [middle + step for step in deviations(rng, size, 12)]
    errors = rng.integers(-7, 7, size)
    if not (min(errors) < 0 < max(errors) and sum(errors) != 0 and errors.count(0) <= 1):
        raise Unfair("the residuals have both signs and do not cancel, and at most one is 0")
    if not 0.05 < sum(error**2 for error in errors) / sum((value - middle) ** 2 for value in actual) < 0.45:
        raise Unfair("the model is useful but not perfect")
    return Predictions(actual=tuple(actual), predicted=difference(actual, errors), story=story)


@metrics.part(
    "The residuals, in the order of the table",
    Vector(),
    formula=r"e_i = y_i - \hat y_i",
    entry="e_<< i + 1 >> = << actual[i] >> - << predicted[i] >>",
)
def residuals(actual: Point, predicted: Point) -> Point:
    return difference(actual, predicted)


@residuals.mistake("subtracting the actual value from the predicted one")
def reversed_sign(actual: Point, predicted: Point) -> Point:
    return difference(predicted, actual)


@metrics.part(
    "The sum of squared errors, SSE",
    Number(low=0),
    formula=r"\mathrm{SSE} = \sum e_i^2",
    work="<< terms('@^2', residuals) >>",
)
def sse(residuals: Point) -> Exact:
    return dot(residuals, residuals)


@metrics.part(
    "The mean squared error, MSE",
    Number(low=0),
    formula=r"\mathrm{MSE} = \frac{\mathrm{SSE}}{n}",
    work=r"\frac{<< sse >>}{<< n >>}",
)
def mse(sse: Exact, n: int) -> Exact:
    return sse / n


@metrics.part(
    "The root mean squared error, RMSE",
    Number(low=0),
    formula=r"\mathrm{RMSE} = \sqrt{\mathrm{MSE}}",
    work=r"\sqrt{<< mse >>}",
)
def rmse(mse: Exact) -> Exact:
    return sqrt(mse)


@rmse.mistake("taking the square root before dividing by n")
def root_first(sse: Exact, n: int) -> Exact:
    return sqrt(sse) / n


@metrics.part(
    "The mean absolute error, MAE",
    Number(low=0),
    formula=r"\mathrm{MAE} = \frac{1}{n} \sum |e_i|",
    work=r"\frac{<< terms('@', residuals | map('abs')) >>}{<< n >>}",
)
def mae(residuals: Point) -> Exact:
    return mean(map(abs, residuals))


@mae.mistake("averaging the residuals without taking absolute values")
def signed(residuals: Point) -> Exact:
    return mean(residuals)


@metrics.step(
    "The mean of the actual values", Number(), formula=r"\bar y", work=r"\frac{<< terms('@', actual) >>}{<< n >>}"
)
def mean_actual(actual: Point) -> Exact:
    return mean(actual)


@metrics.step(
    "The total sum of squares, SST",
    Number(low=0),
    formula=r"\mathrm{SST} = \sum (y_i - \bar y)^2",
    work="<< terms('(@ - @)^2', actual, mean_actual) >>",
)
def sst(actual: Point, mean_actual: Exact) -> Exact:
    return cross_sum(actual, actual, mean_actual, mean_actual)


@metrics.part(
    "The coefficient of determination $R^2$",
    Number(high=1),
    formula=r"R^2 = 1 - \frac{\mathrm{SSE}}{\mathrm{SST}}",
    work=r"1 - \frac{<< sse >>}{<< sst >>}",
)
def r_squared(sse: Exact, sst: Exact) -> Exact:
    require(compare(sst, 0), "R² has no value when the actual values are all equal")
    return 1 - ratio(sse, sst)


@r_squared.mistake("reporting SSE/SST, the share that the model leaves unexplained")
def unexplained(sse: Exact, sst: Exact) -> Exact:
    return ratio(sse, sst)


@metrics.exhibit
def gaps(actual: Point, predicted: Point) -> Figure:
    points = tuple(zip(predicted, actual, strict=True))
    return drawing.plot(
        drawing.Segments([(point, (point[0], point[0])) for point in points], dashed=True),
        drawing.Straight((1, -1), 0, series=1, name="perfect prediction"),
        drawing.Dots(points, name="example"),
        description="The actual values against the predicted ones, with the residuals.",
        x_label="predicted",
        y_label="actual",
    )
