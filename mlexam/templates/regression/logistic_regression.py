"""One step of batch gradient descent for logistic regression."""

from mlexam.authoring import (
    Exact,
    Figure,
    Labels,
    Number,
    Point,
    Rows,
    Template,
    Tex,
    Vector,
    approximate,
    compare,
    mean,
    tex,
    total,
)
from mlexam.authoring.weights import (
    boundary_plot,
    examples_table,
    sigmoid_of,
    weighted_sum,
)
from mlexam.solvers import networks as solver
from mlexam.solvers.geometry import difference, dot
from mlexam.templates.regression._logistic_data import Batch, draw

SMALLEST_GRADIENT = 0.05
# Beyond this net input, a printed probability has too few digits to give the loss.
CONFIDENT = 5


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
    $\sigma(z) = 1 / (1 + e^{-z})$, and predicts class 1 when $p \ge 0.5$. It has $w = << weights >>$ and
    $b = << bias >>$.
    << examples_table(inputs, targets, "y") >>
    The loss $L$ is the mean cross-entropy of these rows, with the natural logarithm. Take one step of batch gradient
    descent on $L$, with learning rate $\eta = << learning_rate >>$.
    """,
    parts=["probabilities", "loss", "gradient.*", "new.weights", "new.bias"],
    closing="<% if len(weights) == 2 %><< boundaries >><% endif %>",
    helpers=[examples_table, loss_of, sigmoid_of, weighted_sum],
)
model.draw(draw)


@model.part(
    "The net input $z$ of each row, in order",
    Vector(),
    formula=r"z_i = w \cdot x_i + b",
    entry="z_<< i + 1 >> = << weighted_sum(weights, inputs[i], bias) >>",
)
def net(given: Batch) -> Point:
    return given.nets(given.weights, given.bias)


@model.part(
    "The probability $p$ of class 1 for each row, in order",
    Vector(low=0, high=1),
    formula=r"p_i = \sigma(w \cdot x_i + b)",
    entry="p_<< i + 1 >> = << sigmoid_of(net[i]) >>",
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
    formula=r"\ell_i = -y_i \ln p_i - (1 - y_i) \ln(1 - p_i)",
    entry=r"\ell_<< i + 1 >> = << loss_of(net[i], probabilities[i], targets[i]) >>",
)
def losses(net: Point, probabilities: Point, targets: Point) -> Point:
    return tuple(map(solver.cross_entropy, net, probabilities, targets))


@model.part(
    "The loss $L$ before the step",
    Number(low=0),
    formula=r"L = \frac{1}{m} \sum \ell_i",
    work=r"\frac{<< terms('@', losses) >>}{<< m >>}",
    hint=r"Average $-y \ln p - (1 - y) \ln(1 - p)$ over the rows.",
)
def loss(losses: Point) -> Exact:
    return mean(losses)


@model.step(
    "The error of each row", Vector(), entry="p_<< i + 1 >> - y_<< i + 1 >> = << probabilities[i] >> - << targets[i] >>"
)
def errors(probabilities: Point, targets: Point) -> Point:
    return difference(probabilities, targets)


@errors.mistake("putting an extra factor p(1 − p) in the gradient")
def damped(probabilities: Point, targets: Point) -> Point:
    return solver.sigmoid_deltas(probabilities, difference(probabilities, targets))


@model.part(
    "The gradient of $L$ with respect to the weights",
    Vector(),
    id="gradient.weights",
    formula=r"\frac{\partial L}{\partial w_j} = \frac{1}{m} \sum_i (p_i - y_i) x_{ij}",
    entry=r"""\frac{\partial L}{\partial w_<< i + 1 >>} =
        \frac{1}{<< m >>} (<< terms('@ \cdot @', errors, columns[i]) >>)""",
    small=True,
)
def weight_gradient(given: Batch, errors: Point) -> Point:
    return given.column_means(errors)


@model.part(
    "The gradient of $L$ with respect to the bias",
    Number(),
    id="gradient.bias",
    formula=r"\frac{\partial L}{\partial b} = \frac{1}{m} \sum_i (p_i - y_i)",
    work=r"\frac{1}{<< m >>} (<< terms('@', errors) >>)",
    small=True,
)
def bias_gradient(errors: Point) -> Exact:
    return mean(errors)


@model.part(
    "The weights after the step",
    Vector(),
    id="new.weights",
    formula=r"w'_j = w_j - \eta \frac{\partial L}{\partial w_j}",
    entry=r"w'_<< i + 1 >> = << weights[i] >> - << learning_rate >> \cdot << weight_gradient[i] >>",
)
def new_weights(weights: Point, learning_rate: Exact, weight_gradient: Point) -> Point:
    return solver.moved(weights, -learning_rate, weight_gradient)


@model.part(
    "The bias after the step",
    Number(),
    id="new.bias",
    formula=r"b' = b - \eta \frac{\partial L}{\partial b}",
    work=r"<< bias >> - << learning_rate >> \cdot << bias_gradient >>",
)
def new_bias(bias: Exact, learning_rate: Exact, bias_gradient: Exact) -> Exact:
    return bias - learning_rate * bias_gradient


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
    entry=r"\ell'_<< i + 1 >> = << loss_of(new_net[i], new_probabilities[i], targets[i]) >>",
)
def new_losses(new_net: Point, new_probabilities: Point, targets: Point) -> Point:
    return tuple(map(solver.cross_entropy, new_net, new_probabilities, targets))


@model.part(
    "The loss $L$ after the step",
    Number(low=0),
    id="new.loss",
    formula=r"L' = \frac{1}{m} \sum \ell'_i",
    work=r"\frac{<< terms('@', new_losses) >>}{<< m >>}",
    hint="Work out the probabilities again with the new weights and bias, and average the cross-entropies.",
    units=2,
)
def new_loss(new_losses: Point) -> Exact:
    return mean(new_losses)


ALL_POSITIVE = "using −ln p also where y = 0"


@losses.mistake(ALL_POSITIVE, when=lambda targets: 0 in targets)
def as_class_one(net: Point, probabilities: Point) -> Point:
    return tuple(solver.cross_entropy(*row, 1) for row in zip(net, probabilities, strict=True))


@new_losses.mistake(ALL_POSITIVE, when=lambda targets: 0 in targets)
def new_as_class_one(new_net: Point, new_probabilities: Point) -> Point:
    return as_class_one(new_net, new_probabilities)


SUMMED = "summing over the rows instead of averaging"


@loss.mistake(SUMMED, when=lambda m: m > 1)
def summed_loss(losses: Point) -> Exact:
    return total(losses)


@weight_gradient.mistake(SUMMED, when=lambda m: m > 1)
def summed_weight_gradient(columns: Rows, errors: Point) -> Point:
    return tuple(dot(errors, column) for column in columns)


@bias_gradient.mistake(SUMMED, when=lambda m: m > 1)
def summed_bias_gradient(errors: Point) -> Exact:
    return total(errors)


@new_loss.mistake(SUMMED, when=lambda m: m > 1)
def summed_new_loss(new_losses: Point) -> Exact:
    return total(new_losses)


@model.exhibit
def boundaries(given: Batch, new_weights: Point, new_bias: Exact) -> Figure:
    return boundary_plot(given.inputs, given.targets, (given.weights, given.bias), (new_weights, new_bias))


@model.fair("every parameter changes visibly")
def visible_step(weight_gradient: Point, bias_gradient: Exact) -> bool:
    return all(abs(approximate(slope)) >= SMALLEST_GRADIENT for slope in (*weight_gradient, bias_gradient))
