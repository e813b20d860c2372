"""One step of batch gradient descent for logistic regression."""

from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Given,
    Labels,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    approximate,
    compare,
    exact,
    mean,
    tex,
)
from mlexam.authoring.weights import (
    NO_BIAS,
    UPHILL,
    LearningRate,
    boundary_plot,
    check_examples,
    check_rate,
    examples_table,
    sigmoid_of,
    signed,
    weighted_sum,
)
from mlexam.solvers import networks as solver
from mlexam.solvers.geometry import dot
from mlexam.solvers.linear_algebra import transpose

SMALLEST_GRADIENT = 0.05
# Beyond this net input, a printed probability has too few digits to give the loss.
CONFIDENT = 5

Story = Literal["plain", "loans"]


class Batch(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    weights: Nums
    bias: Num = exact(0)
    learning_rate: LearningRate
    story: Story = "plain"

    def check(self) -> None:
        check_examples(self.inputs, self.targets, self.weights)
        check_rate(self.learning_rate)

    @property
    def m(self) -> int:
        return len(self.inputs)

    @property
    def columns(self) -> Rows:
        return transpose(self.inputs)

    def nets(self, weights: Point, bias: Exact) -> Point:
        return tuple(dot(weights, row) + bias for row in self.inputs)


def loss_of(net: Exact, probability: Exact, target: Exact) -> Tex:
    if abs(approximate(net)) > CONFIDENT:
        return tex(r"\ln(1 + e^{@})", -net if target else net)
    return tex(r"-\ln @" if target else r"-\ln(1 - @)", probability)


model = Template(
    "logistic-regression",
    "Logistic regression",
    Batch,
    r"""
    A logistic regression model gives class 1 the probability $p = \sigma(w \cdot x + b)$, where
    $\sigma(z) = 1 / (1 + e^{-z})$. It has $w = << weights >>$ and $b = << bias >>$.
    << examples_table(inputs, targets, "y") >>
    """,
    parts=["probabilities", "loss", "gradient.*", "new.weights", "new.bias"],
    helpers=[examples_table, loss_of, mean, sigmoid_of, weighted_sum],
    symbols={"targets": "y", "weights": "w", "bias": "b", "learning_rate": r"\eta"},
)
model.stories({"loans": "A bank predicts from scaled features of a customer whether a loan will be repaid (class 1)."})
model.passage("threshold", r"The model predicts class 1 when $p \ge 0.5$.", about=["predictions"])
model.passage(
    "loss",
    "The loss $L$ is the mean cross-entropy of these rows, with the natural logarithm.",
    about=["losses", "errors"],
)
model.passage(
    "step",
    r"Take one step of batch gradient descent on $L$, with learning rate $\eta = << learning_rate >>$.",
    about=["new_weights", "new_bias"],
)
several_rows = ~model.has("m", 1)


@model.form
def can_plot(weights: Point) -> bool:
    return len(weights) == 2


@model.form
def has_class_zero(targets: Point) -> bool:
    return 0 in targets


model.closing_passage(
    "plot",
    "The boundary is the line on which $p = 0.5$. After the step, the shaded side is class 1. << boundaries >>",
    when=can_plot,
)

ALL_POSITIVE = Mistake("all_positive", "using −ln p also where y = 0")
SUMMED = Mistake("summed", "summing over the rows instead of averaging")


@model.part(
    "The net input $z$ of each row, in order",
    Vector(),
    formula=r"z_i = w \cdot x_i + b",
    entry="z_<< i + 1 >> = << weighted_sum(weights, inputs[i], bias) >>",
    note="The net input is the log-odds of class 1, so its sign says which class is more likely.",
)
def net(given: Batch) -> Point:
    return given.nets(given.weights, given.bias)


@net.mistake(NO_BIAS)
def without_bias(given: Batch) -> Point:
    return given.nets(given.weights, 0)


@model.part(
    "The probability $p$ of class 1 for each row, in order",
    Vector(low=0, high=1),
    symbol="p_@",
    formula=r"\sigma(w \cdot x_i + b)",
    entry="p_<< i + 1 >> = << sigmoid_of(net[i]) >>",
    note="The sigmoid turns each net input into a probability.",
)
def probabilities(net: Point) -> Point:
    return solver.activate(net, "sigmoid")


@model.part(
    "The predicted class of each row, in order",
    Labels((0, 1)),
    hint="Compare each probability with 0.5.",
    note=r"A row goes to class 1 when $p \ge 0.5$.",
)
def predictions(probabilities: Point) -> tuple[int, ...]:
    return tuple(int(compare(2 * probability, 1) >= 0) for probability in probabilities)


@model.part(
    "The cross-entropy of each row, in order",
    Vector(low=0),
    symbol=r"\ell_@",
    formula=r"-y_i \ln p_i - (1 - y_i) \ln(1 - p_i)",
    entry=r"\ell_<< i + 1 >> = << loss_of(net[i], probabilities[i], targets[i]) >>",
    note="A row costs minus the logarithm of the probability of its true class, so confident errors cost most.",
)
def losses(net: Point, probabilities: Point, targets: Point) -> Point:
    return tuple(map(solver.cross_entropy, net, probabilities, targets))


@losses.mistake(ALL_POSITIVE, when=has_class_zero)
def as_class_one(net: Point, probabilities: Point) -> Point:
    return tuple(solver.cross_entropy(*row, 1) for row in zip(net, probabilities, strict=True))


loss = model.formula(
    "loss = mean(losses)",
    "The loss $L$ before the step",
    Number(low=0),
    symbol="L",
    hint=r"Average $-y \ln p - (1 - y) \ln(1 - p)$ over the rows.",
)
loss.wrong_formula(SUMMED, "sum(losses)", when=several_rows)

errors = model.formula(
    "errors = probabilities - targets",
    "The error of each row",
    Vector(),
    askable=False,
    symbol="p_@ - y_@",
    note="""By the chain rule, the derivative of a row's loss with respect to $z$ is $p - y$. The sigmoid's slope
    $p(1 - p)$ cancels against the derivative of the logarithm.""",
)
errors.within(-1, 1)
errors.wrong_formula(
    Mistake("error_reversed", "using y − p instead of p − y", guarded=False), "targets - probabilities"
)
errors.wrong_formula(
    Mistake("damped", "putting an extra factor p(1 − p) in the gradient"),
    "probabilities * (1 - probabilities) * (probabilities - targets)",
)


@model.part(
    "The gradient of $L$ with respect to the weights",
    Vector(),
    id="gradient.weights",
    symbol=r"\frac{\partial L}{\partial w_@}",
    formula=r"\frac{1}{n} \sum_k (p_k - y_k) x_{ki}",
    entry=r"""\frac{\partial L}{\partial w_<< i + 1 >>} =
        \frac{1}{<< m >>} (<< terms('@ \cdot @', errors, columns[i]) >>)""",
    small=True,
    note="A weight changes $z$ in proportion to its input, so each error is multiplied by that input.",
)
def weight_gradient(given: Batch, errors: Point) -> Point:
    return tuple(dot(errors, column) / given.m for column in given.columns)


@weight_gradient.mistake(SUMMED, when=several_rows)
def summed_weight_gradient(columns: Rows, errors: Point) -> Point:
    return tuple(dot(errors, column) for column in columns)


bias_gradient = model.formula(
    "bias_gradient = mean(errors)",
    "The gradient of $L$ with respect to the bias",
    id="gradient.bias",
    symbol=r"\frac{\partial L}{\partial b}",
    formula=r"\frac{1}{n} \sum_k (p_k - y_k)",
    small=True,
    note="The bias is a weight whose input is always 1.",
)
bias_gradient.within(-1, 1)
bias_gradient.wrong_formula(SUMMED, "sum(errors)", when=several_rows)

new_weights = model.formula(
    "new_weights = weights - learning_rate * weight_gradient",
    "The weights after the step",
    Vector(),
    id="new.weights",
    symbol="w'",
    note="The gradient points to where the loss rises fastest, so the step goes the opposite way.",
)
new_bias = model.formula(
    "new_bias = bias - learning_rate * bias_gradient", "The bias after the step", id="new.bias", symbol="b'"
)
new_weights.wrong_formula(UPHILL, "weights + learning_rate * weight_gradient")
new_bias.wrong_formula(UPHILL, "bias + learning_rate * bias_gradient")


@model.step()
def new_net(given: Batch, new_weights: Point, new_bias: Exact) -> Point:
    return given.nets(new_weights, new_bias)


@model.step(
    "The probabilities after the step",
    Vector(low=0, high=1),
    entry=r"p'_<< i + 1 >> = \sigma(<< weighted_sum(new_weights, inputs[i], new_bias) >>)",
)
def new_probabilities(new_net: Point) -> Point:
    return solver.activate(new_net, "sigmoid")


@model.step(
    "The cross-entropy of each row after the step",
    Vector(low=0),
    symbol=r"\ell'",
    entry=r"\ell'_<< i + 1 >> = << loss_of(new_net[i], new_probabilities[i], targets[i]) >>",
)
def new_losses(new_net: Point, new_probabilities: Point, targets: Point) -> Point:
    return tuple(map(solver.cross_entropy, new_net, new_probabilities, targets))


@new_losses.mistake(ALL_POSITIVE, when=has_class_zero)
def new_as_class_one(new_net: Point, new_probabilities: Point) -> Point:
    return as_class_one(new_net, new_probabilities)


new_loss = model.formula(
    "new_loss = mean(new_losses)",
    "The loss $L$ after the step",
    Number(low=0),
    id="new.loss",
    symbol="L'",
    hint="Work out the probabilities again with the new weights and bias, and average the cross-entropies.",
    tolerance_units=2,
)
new_loss.wrong_formula(SUMMED, "sum(new_losses)", when=several_rows)


@model.exhibit
def boundaries(given: Batch, new_weights: Point, new_bias: Exact) -> Figure:
    return boundary_plot(given.inputs, given.targets, (given.weights, given.bias), (new_weights, new_bias))


@model.meaning(
    "What does the gradient with respect to the bias show about the model before the step?",
    {
        "over": "On average, it gives class 1 too high a probability.",
        "under": "On average, it gives class 1 too low a probability.",
        "level": "Its mean probability equals the share of rows in class 1.",
    },
    hint="Write this gradient as the difference between two means.",
    note="""This gradient is the mean of $p$, which is $<< rounded(mean(probabilities)) >>$, minus the share of
    rows in class 1, which is $<< mean(targets) >>$. If it is positive, the probabilities are too high on average,
    and the step lowers the bias.""",
)
def calibration(bias_gradient: Exact) -> str:
    return {1: "over", -1: "under", 0: "level"}[compare(bias_gradient, 0)]


@model.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=2, le=5)] = 3,
    features: Annotated[int, Field(ge=1, le=3)] = 2,
    story: Story = "loans",
) -> Batch:
    batch = Batch(
        inputs=rng.sample([spot for spot in product(range(-2, 4), repeat=features) if any(spot)], size),
        targets=rng.shuffled([0, 1, *rng.integers(0, 1, size - 2)]),
        weights=signed(rng, features, 1, 8, per=10),
        bias=signed(rng, 1, 1, 6, per=10)[0],
        learning_rate=rng.choice(("0.1", "0.2", "0.5")),
        story=story,
    )
    nets = [approximate(net) for net in batch.nets(batch.weights, batch.bias)]
    if not all(0.05 < abs(net) <= 2.5 for net in nets):
        raise Unfair("no probability is near 0, 0.5 or 1")
    if len(set(map(abs, nets))) < size:
        raise Unfair("each row's probability needs its own working")
    if not min(nets) < 0 < max(nets):
        raise Unfair("the boundary passes between the rows")
    return batch


@model.fair("every parameter changes visibly")
def visible_step(weight_gradient: Point, bias_gradient: Exact) -> bool:
    return all(abs(approximate(slope)) >= SMALLEST_GRADIENT for slope in (*weight_gradient, bias_gradient))
