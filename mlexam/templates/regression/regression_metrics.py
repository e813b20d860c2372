"""Measure how far predictions are from the actual values."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Given,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    compare,
    drawing,
    exact,
    mean,
    ratio,
    require,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.samples import deviations
from mlexam.solvers.geometry import difference

Story = Literal["plain", "delivery", "energy", "sales"]


class Predictions(Given):
    actual: Nums
    predicted: Nums
    story: Story = "plain"

    def check(self) -> None:
        require(self.actual, "there are no actual values")
        counts = f"{len(self.actual)} actual values and {len(self.predicted)} predicted ones"
        require(len(self.actual) == len(self.predicted), f"there are {counts}: they must pair up")

    @property
    def n(self) -> int:
        return len(self.actual)


metrics = Template(
    "regression-metrics",
    "Regression metrics",
    Predictions,
    r"""
    The table gives the actual values $y$ and the predictions $\hat y$ for $n = << n >>$ cases.
    << table([(tex("y"),) + actual, (tex("\hat y"),) + predicted], row_headers=True) >>
    """,
    closing="Each residual is the vertical gap between a point and the line of perfect predictions. << gaps >>",
    helpers=[mean],
    symbols={"actual": "y", "predicted": r"\hat y"},
)
metrics.stories(
    {
        "plain": "A regression model is tested on some examples.",
        "delivery": "A model predicts delivery times, in minutes.",
        "energy": "A model predicts a household's daily use of energy, in kWh.",
        "sales": "A model predicts how many bicycles a shop sells in a week.",
    }
)
metrics.passage("residual", "A residual is the actual value minus the predicted one.", about=["residuals"])
metrics.passage("means", "Every mean divides by $n$.", about=["mse", "mae"])
metrics.passage(
    "baseline", "$R^2$ compares the model with always predicting the mean of the actual values.", about=["r_squared"]
)


residuals = metrics.formula(
    "residuals = actual - predicted",
    "The residuals, in the order of the table",
    Vector(),
    symbol="e",
    note="A residual is positive where the prediction is too low.",
)
residuals.wrong_formula(
    Mistake("reversed_sign", "subtracting the actual value from the predicted one"), "predicted - actual"
)

metrics.formula(
    "sse = sum(residuals^2)",
    "The sum of squared errors, SSE",
    Number(low=0),
    symbol=r"\mathrm{SSE}",
    note="Squaring stops errors of opposite sign from cancelling, and makes large errors count most.",
)
mse = metrics.formula(
    "mse = sse / n",
    "The mean squared error, MSE",
    Number(low=0),
    symbol=r"\mathrm{MSE}",
    note="Dividing by $n$ lets us compare test sets of different sizes.",
)

rmse = metrics.formula(
    "rmse = sqrt(mse)",
    "The root mean squared error, RMSE",
    Number(low=0),
    symbol=r"\mathrm{RMSE}",
    note="The square root brings the error back to the units of $y$.",
)
rmse.wrong_formula(Mistake("root_first", "taking the square root before dividing by n"), "sqrt(sse) / n")

mae = metrics.formula(
    "mae = mean(abs(residuals))",
    "The mean absolute error, MAE",
    Number(low=0),
    symbol=r"\mathrm{MAE}",
    note="Here each error counts by its size, so one large error matters less. The MAE never exceeds the RMSE.",
)
mae.wrong_formula(Mistake("signs_kept", "averaging the residuals without taking absolute values"), "mean(residuals)")

mean_actual = metrics.formula(
    "mean_actual = mean(actual)", "The mean of the actual values", askable=False, symbol=r"\bar y"
)
metrics.formula(
    "sst = sum((actual - mean_actual)^2)",
    "The total sum of squares, SST",
    Number(low=0),
    askable=False,
    symbol=r"\mathrm{SST}",
    note="This is the SSE of a model that always predicts the mean.",
)


@metrics.part(
    "The coefficient of determination $R^2$",
    Number(high=1),
    formula=r"R^2 = 1 - \frac{\mathrm{SSE}}{\mathrm{SST}}",
    work=r"1 - \frac{<< sse >>}{<< sst >>}",
    note="$R^2$ is 1 for a perfect model, and 0 for a model that is no better than the mean.",
)
def r_squared(sse: Exact, sst: Exact) -> Exact:
    require(compare(sst, 0), "R² has no value when the actual values are all equal")
    return 1 - ratio(sse, sst)


r_squared.wrong_formula(
    Mistake("unexplained", "reporting SSE/SST, the share that the model leaves unexplained"), "sse / sst"
)


SAMPLE_MEAN = Mistake("sample_mean", "dividing by n − 1 instead of n", guarded=False)
mse.wrong_formula(SAMPLE_MEAN, "sse / (n - 1)", when=~metrics.has("n", 1))
mae.wrong_formula(SAMPLE_MEAN, "sum(abs(residuals)) / (n - 1)", when=~metrics.has("n", 1))
rmse.route("sqrt(sse / n)")
r_squared.route("1 - n * mse / sst")
mean_actual.within("actual")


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


@metrics.meaning(
    "Every prediction is increased by 0.1. What happens to the MSE?",
    TRENDS,
    hint="Are the predictions too high or too low, on average?",
    note=r"""Every residual falls by 0.1, so the MSE changes by $0.01 - 0.2 \, \bar e$. Here the mean residual is
    $\bar e = << mean(residuals) >>$. A small increase helps only a model that predicts too low on average.""",
)
def shifted_error(residuals: Point) -> str:
    return trend(0, exact(0.01) - exact(0.2) * mean(residuals))


@metrics.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=4, le=10)] = 5, story: Story = "delivery") -> Predictions:
    middle = rng.integer(20, 40)
    actual = [middle + step for step in deviations(rng, size, 12)]
    errors = rng.integers(-7, 7, size)
    if not (min(errors) < 0 < max(errors) and sum(errors) != 0 and errors.count(0) <= 1):
        raise Unfair("the residuals have both signs and do not cancel, and at most one is 0")
    if not 0.05 < sum(error**2 for error in errors) / sum((value - middle) ** 2 for value in actual) < 0.45:
        raise Unfair("the model is useful but not perfect")
    return Predictions(actual=tuple(actual), predicted=difference(actual, errors), story=story)
