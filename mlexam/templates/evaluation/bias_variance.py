"""Split the expected squared error of some models at one point into bias, variance and noise."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Name,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    compare,
    drawing,
    exact,
    lead,
    lowest,
    require,
    table,
)
from mlexam.authoring.samples import deviations

MOST_MODELS_DRAWN = 6
# The sizes that the bias may have, and the largest swing of a prediction: a rigid, a flexible and a middling model.
TEMPERAMENTS = (((2, 2.5, 3, 3.5, 4), 3), ((0.2, 0.4, 0.5, 0.6, 0.8), 6), ((1.8, 2.2, 2.5), 4))

Predictions = Mapping[str, Point]
Story = Literal["plain", "greenhouse"]


class Refits(Given):
    true_value: Num
    noise_variance: Num = exact(0)
    predictions: dict[Name, Nums]
    story: Story = "plain"

    def check(self) -> None:
        require(self.noise_variance >= 0, "'noise_variance' cannot be negative")
        require(self.predictions, "'predictions' needs at least one model")
        for name, values in self.predictions.items():
            require(values, f"model '{name}' has no predictions")

    @property
    def first(self) -> str:
        return next(iter(self.predictions))


split = Template(
    "bias-variance",
    "Bias and variance",
    Refits,
    r"""
    Each model below was fitted to several training sets, and each fit made a prediction $\hat y$ at the same input.
    << fits >>
    At that input the true function has the value $f = << true_value >>$, and the noise in an observation has variance
    $\sigma^2 = << noise_variance >>$.
    """,
    parts=["bias.*", "variance.*", "error.*", "best"],
    closing="The table shows where each error comes from. No model can remove the noise. << sources >> << spread >>",
    symbols={"true_value": "f", "noise_variance": r"\sigma^2"},
)
split.stories({"greenhouse": "A grower compares models that predict the temperature in a greenhouse, in °C."})
split.passage("loss", "The loss is squared error.", about=["error"])
split.passage("bias", "Bias is the mean prediction minus $f$.", about=["bias"])
split.passage("variance", "A variance divides by the number of predictions, $n$.", about=["variance"])


@split.index
def model(predictions: Predictions) -> list[str]:
    return list(predictions)


@split.step(id="predictions.{model}", symbol=r"\hat y")
def own(predictions: Predictions, model: str) -> Point:
    return predictions[model]


@split.form
def refitted(predictions: Predictions, model: str) -> bool:
    return len(predictions[model]) > 1


@split.form
def first_model(model: str, first: str) -> bool:
    return model == first


centre = split.formula(
    "centre = mean(own)", "The mean prediction of model << model >>", id="mean.{model}", symbol=r"\bar y"
)
bias = split.formula(
    "bias = centre - true_value",
    "The bias of model << model >>",
    id="bias.{model}",
    symbol=r"\text{bias}",
    note={first_model: "The bias is the error that remains when we average over training sets."},
)
centre.within(lambda predictions, model: predictions[model])
bias.wrong_formula(
    Mistake("reversed_sign", "subtracting the mean prediction from the true value", guarded=False),
    "true_value - centre",
)

bias_squared = split.formula(
    "bias_squared = bias^2",
    "The squared bias of model << model >>",
    Number(low=0),
    id="bias_squared.{model}",
    symbol=r"\text{bias}^{2}",
)
bias_squared.wrong_formula(Mistake("unsquared", "leaving the bias unsquared"), "bias")

variance = split.formula(
    "variance = mean((own - centre)^2)",
    "The variance of model << model >>",
    Number(low=0),
    id="variance.{model}",
    symbol=r"\text{variance}",
    work=r"\frac{1}{<< len(own) >>} (<< terms('(@ - @)^2', own, centre) >>)",
    note={first_model: "The variance shows how much a prediction depends on the training set. It does not use $f$."},
)
variance.route("mean(own^2) - centre^2")
ABOUT_THE_TRUTH = Mistake("about_the_truth", "taking the variance about the true value instead of the mean prediction")
variance.wrong_formula(ABOUT_THE_TRUTH, "mean((own - true_value)^2)")
variance.wrong_formula(
    Mistake("sample_variance", "dividing the variance by n − 1"), "sum((own - centre)^2) / (count(own) - 1)", refitted
)

error = split.formula(
    "error = bias_squared + variance + noise_variance",
    "The expected squared error of model << model >> on a new observation",
    Number(low=0),
    id="error.{model}",
    symbol=r"\text{error}",
    note={first_model: "These three sources of error are uncorrelated, so their mean squares add up."},
)
error.wrong_formula(
    Mistake("noiseless", "leaving out the noise"), "bias_squared + variance", when=~split.has("noise_variance", 0)
)


@split.part(
    "The model to prefer at this input",
    lambda predictions: Choice(tuple(predictions)),
    note="Model << best >> has the lowest expected error, $<< rounded(error[best]) >>$.",
    hint="Neither bias nor variance decides alone: compare the expected errors.",
)
def best(error: Each[Exact]) -> str:
    return lowest(error, tie="two models tie for the lowest expected error")


@split.exhibit
def fits(predictions: Predictions) -> Grid:
    count = max(map(len, predictions.values()))
    rows = ((name, *values, *[""] * (count - len(values))) for name, values in predictions.items())
    return table(rows, ("Model", *(f"Set {number}" for number in range(1, count + 1))), row_headers=True)


@split.exhibit
def sources(bias_squared: Each[Exact], variance: Each[Exact], noise_variance: Exact, error: Each[Exact]) -> Grid:
    rows = ((name, bias_squared[name], variance[name], noise_variance, error[name]) for name in error)
    return table(rows, ("Model", "Squared bias", "Variance", "Noise", "Error"), row_headers=True)


@split.exhibit
def spread(predictions: Predictions, true_value: Exact) -> Figure | str:
    if len(predictions) > MOST_MODELS_DRAWN:
        return ""
    series = (
        drawing.Dots(list(enumerate(values, 1)), series=number, name=name)
        for number, (name, values) in enumerate(predictions.items())
    )
    return drawing.plot(
        drawing.Straight((0, 1), -true_value, dashed=True, series=len(predictions), name="true value"),
        *series,
        description="Each model's predictions, against the true value.",
        x_label="training set",
        y_label="prediction",
        y_range=_covering([true_value, *(value for values in predictions.values() for value in values)]),
    )


def _covering(values: list[Exact]) -> tuple[Exact, Exact]:
    margin = (max(values) - min(values)) / 10 or 1
    return min(values) - margin, max(values) + margin


@split.meaning(
    "Which change could remove more of the error of model << first >>?",
    {
        "bias": "Making it flexible enough to follow the true function on average.",
        "variance": "Averaging very many of its fits, each to a new training set.",
        "neither": "Both could remove the same amount.",
    },
    hint="One change removes the bias and the other removes the variance. Compare their shares of the error.",
    note="""A flexible model could remove the squared bias, $<< bias_squared[first] >>$. Averaging removes the
    variance, $<< variance[first] >>$, and leaves the bias as it is.""",
)
def remedy(first: str, bias_squared: Each[Exact], variance: Each[Exact]) -> str:
    return {1: "bias", -1: "variance", 0: "neither"}[compare(bias_squared[first], variance[first])]


@split.draw
def draw(
    rng: Rng,
    models: Annotated[int, Field(ge=2, le=3)] = 2,
    training_sets: Annotated[int, Field(ge=4, le=8)] = 5,
    story: Story = "greenhouse",
) -> Refits:
    true_value = rng.integer(12, 40)
    predictions = {}
    for name, (biases, reach) in zip("ABC", rng.shuffled(TEMPERAMENTS[:models]), strict=False):
        centre = true_value + exact(rng.choice(biases)) * rng.choice([1, -1])
        swings = deviations(rng, training_sets, reach, distinct=3)
        predictions[name] = tuple(centre + swing for swing in swings)
    return Refits(true_value=true_value, noise_variance=rng.decimal(0.5, 3, 0.25), predictions=predictions, story=story)


@split.fair("one model is clearly the best")
def clear_winner(error: Each[Exact]) -> bool:
    return lead(error.values(), lowest_wins=True) >= 0.5
