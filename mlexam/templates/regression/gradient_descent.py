"""Fit a line by a few steps of batch gradient descent."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Formula,
    Given,
    Grid,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    drawing,
    mean,
    require,
    table,
    terms,
    tex,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.weights import UPHILL, LearningRate, check_rate
from mlexam.solvers.geometry import dot
from mlexam.solvers.networks import moved

MAX_UPDATES = 200
MAX_MAGNITUDE = 100
MAX_EXACT_DIGITS = 2000

Story = Literal["plain", "chamber"]


class Descent(Given):
    x: Nums
    y: Nums
    theta: Nums
    learning_rate: LearningRate
    steps: Annotated[int, Field(ge=1, le=MAX_UPDATES)] = 1
    story: Story = "plain"

    def check(self) -> None:
        require(self.x, "there are no points")
        require(len(self.x) == len(self.y), f"x has {len(self.x)} values and y has {len(self.y)}: they must pair up")
        require(len(self.theta) == 2, "'theta' needs two values: the intercept, then the slope")
        check_rate(self.learning_rate)

    @property
    def m(self) -> int:
        return len(self.x)

    def errors(self, theta: Point) -> Point:
        return tuple(theta[0] + theta[1] * at - observed for at, observed in zip(self.x, self.y, strict=True))


def mean_square(errors: Point) -> Exact:
    return dot(errors, errors) / len(errors)


def gradient_sum(i: int, errors: Point, x: Point) -> Tex:
    return terms(r"@ \cdot @", errors, x) if i else terms("@", errors)


descent = Template(
    "gradient-descent",
    "Gradient descent on a line",
    Descent,
    r"""
    Fit the line $h(x) = \theta_0 + \theta_1 x$ to these data by batch gradient descent on the cost
    $$J = \frac{1}{2m} \sum_i (h(x_i) - y_i)^2,$$
    where $m$ is the number of points.
    << table([(tex("x"),) + x, (tex("y"),) + y], row_headers=True) >>
    """,
    parts=["initial_cost", "step1.gradient", "step1.theta", "step1.cost", "step*.gradient", "step*.theta"],
    closing="""The table follows the cost from step to step. If the learning rate is small enough, every step lowers it.
    << progress >> << lines >>""",
    helpers=[gradient_sum],
)
descent.stories({"chamber": "The dial of a climate chamber is set to $x$, and the temperature inside is $y$, in °C."})
descent.passage("start", r"Start from $(\theta_0, \theta_1) = << theta >>$.")
for form, text in {
    descent.has("steps", 1): r"Take 1 step with learning rate $\alpha = << learning_rate >>$.",
    ~descent.has("steps", 1): r"Take << steps >> steps with learning rate $\alpha = << learning_rate >>$.",
}.items():
    descent.passage(form.name, text, when=form, about=["parameters"])
descent.passage("at_once", "A step updates both parameters at once.", about=["parameters"])


@descent.index
def n(steps: int) -> range:
    return range(1, steps + 1)


first_step = descent.has("n", 1)


@descent.part(
    r"Step << n >>: the residuals $h(x_i) - y_i$ before the update, in the order of the table",
    Vector(),
    id="step{n}.residuals",
    formula=r"e_i = \theta_0 + \theta_1 x_i - y_i",
    entry=r"e_<< i + 1 >> = << previous_parameters[0] >> + << previous_parameters[1] >> \cdot << x[i] >> - << y[i] >>",
    note={first_step: "A residual is positive where the line is too high, and negative where it is too low."},
)
def residuals(previous_new_residuals: Point) -> Point:
    return previous_new_residuals


residuals.wrong_formula(
    Mistake("reversed_sign", "subtracting the prediction from y", guarded=False), "-previous_new_residuals"
)


@descent.part(
    "The cost $J$ at the start",
    Number(low=0),
    formula=r"J = \frac{1}{2m} \sum e_i^2",
    work=r"\frac{1}{2 \cdot << m >>} (<< terms('@^2', residuals[1]) >>)",
    note="The cost measures how badly the line fits. Squaring stops errors of opposite sign from cancelling.",
)
def initial_cost(residuals: Each[Point]) -> Exact:
    return mean_square(residuals[1]) / 2


NOT_HALVED = Mistake("not_halved", "dividing the cost by m instead of 2m")


@initial_cost.mistake(NOT_HALVED)
def initial_mean_square(residuals: Each[Point]) -> Exact:
    return mean_square(residuals[1])


@descent.part(
    r"Step << n >>: the gradient $(\partial J / \partial \theta_0, \partial J / \partial \theta_1)$ before the update",
    Vector(),
    id="step{n}.gradient",
    formula=r"\nabla J = \left(\frac{1}{m} \sum e_i, \; \frac{1}{m} \sum e_i x_i\right)",
    entry=r"\frac{\partial J}{\partial \theta_<< i >>} = \frac{1}{<< m >>} (<< gradient_sum(i, residuals, x) >>)",
    note={
        first_step: r"""By the chain rule, the 2 from each square cancels the half, and each residual is multiplied by
        the derivative of $h$. That is 1 for $\theta_0$, and $x_i$ for $\theta_1$."""
    },
)
def gradient(x: Point, residuals: Point) -> Point:
    return mean(residuals), dot(residuals, x) / len(x)


@gradient.mistake("working out the slope's gradient from the new intercept")
def one_at_a_time(x: Point, learning_rate: Exact, residuals: Point) -> Point:
    for_intercept = mean(residuals)
    return for_intercept, dot([error - learning_rate * for_intercept for error in residuals], x) / len(x)


SUMMED = Mistake("summed", "not dividing the gradient by m")


@gradient.mistake(SUMMED, when=~descent.has("m", 1))
def summed(x: Point, residuals: Point) -> Point:
    return total(residuals), dot(residuals, x)


@descent.part(
    r"Step << n >>: the parameters $(\theta_0, \theta_1)$ after the update",
    Vector(),
    id="step{n}.theta",
    formula=r"\theta_{\text{new}} = \theta - \alpha \nabla J",
    entry=r"\theta_<< i >> = << previous_parameters[i] >> - << learning_rate >> \cdot << gradient[i] >>",
    note={first_step: "The gradient points to where the cost rises fastest, so the step goes the opposite way."},
)
def parameters(previous_parameters: Point, learning_rate: Exact, gradient: Point) -> Point:
    theta = moved(previous_parameters, -learning_rate, gradient)
    for value in theta:
        require(abs(value.p) < value.q * 10**MAX_MAGNITUDE, f"theta diverges past 1e{MAX_MAGNITUDE}: take fewer steps")
        require(value.q < 10**MAX_EXACT_DIGITS, f"theta needs over {MAX_EXACT_DIGITS} digits: take fewer steps")
    return theta


parameters.initially("theta")
parameters.wrong_formula(UPHILL, "previous_parameters + learning_rate * gradient")


@descent.step("Step << n >>: the residuals after the update", Vector(), id="step{n}.new_residuals", quiet=True)
def new_residuals(given: Descent, parameters: Point) -> Point:
    return given.errors(parameters)


new_residuals.initially(lambda given: given.errors(given.theta))


@descent.part(
    "Step << n >>: the cost $J$ after the update",
    Number(low=0),
    id="step{n}.cost",
    note=r"""The line is now $h(x) = << parameters[0] >> + << parameters[1] >> \, x$, and its residuals
        $h(x_i) - y_i$ are $<< new_residuals >>$.""",
    formula=r"J = \frac{1}{2m} \sum e_i^2",
    work=r"\frac{1}{2 \cdot << m >>} (<< terms('@^2', new_residuals) >>)",
    tolerance_units=2,
)
def cost(new_residuals: Point) -> Exact:
    return mean_square(new_residuals) / 2


@cost.mistake(NOT_HALVED)
def new_mean_square(new_residuals: Point) -> Exact:
    return mean_square(new_residuals)


equation = descent.formula(
    "equation = theta_0 * mean(x) + theta_1 * mean(x^2) - mean(x * y)",
    r"$\partial J / \partial \theta_1$ for these data, as a formula in $\theta_0$ and $\theta_1$",
    Formula({"theta_0": (-5, 5), "theta_1": (-5, 5)}),
    symbol=r"\frac{\partial J}{\partial \theta_1}",
    formula=r"""\frac{1}{m} \sum (\theta_0 + \theta_1 x_i - y_i) \, x_i
        = \theta_0 \, \overline{x} + \theta_1 \, \overline{x^2} - \overline{xy}""",
    also="equation",
)
equation.wrong_formula(SUMMED, "sum((theta_0 + theta_1 * x - y) * x)", when=~descent.has("m", 1))
equation.wrong_formula(
    Mistake("no_chain_rule", "leaving out the factor x that the chain rule gives"), "mean(theta_0 + theta_1 * x - y)"
)


@descent.exhibit
def progress(theta: Point, initial_cost: Exact, parameters: Each[Point], cost: Each[Exact]) -> Grid:
    rows = [(0, *theta, initial_cost), *((n, *parameters[n], cost[n]) for n in parameters)]
    return table(rows, ("Step", tex(r"\theta_0"), tex(r"\theta_1"), tex("J")))


@descent.exhibit
def lines(given: Descent, parameters: Each[Point]) -> Figure:
    def line(theta: Point, name: str, dashed: bool) -> drawing.Curve:
        ends = [(at, theta[0] + theta[1] * at) for at in (min(given.x), max(given.x))]
        return drawing.Curve(ends, series=1, dashed=dashed, name=name)

    return drawing.plot(
        line(given.theta, "start", dashed=True),
        line(parameters[given.steps], "end", dashed=False),
        drawing.Dots(list(zip(given.x, given.y, strict=True)), name="data"),
        description="The points, with the line at the start and after the last step.",
        x_label="x",
        y_label="y",
    )


@descent.meaning(
    r"After the last step, one more step is taken. What happens to the intercept $\theta_0$?",
    TRENDS,
    hint="Is your last line too high or too low, on average?",
    note=r"""After the last step the residuals are $<< rounded(new_residuals[steps]) >>$, and their mean is
    $\partial J / \partial \theta_0$. If it is positive, the line is too high on average, and the next step lowers
    it. If it is negative, the next step raises it.""",
)
def next_intercept(steps: int, learning_rate: Exact, new_residuals: Each[Point]) -> str:
    return trend(0, -learning_rate * mean(new_residuals[steps]))


@descent.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=3, le=6)] = 4,
    steps: Annotated[int, Field(ge=1, le=3)] = 2,
    story: Story = "chamber",
) -> Descent:
    x = sorted(rng.sample(range(-1, size + 1), size))
    intercept, slope = rng.integer(-2, 5), rng.choice((-2, -1, 1, 2, 3))
    y = [intercept + slope * at + rng.integer(-1, 1) for at in x]
    theta = (rng.integer(-2, 3), slope + rng.choice((-2, -1, 1, 2)))
    errors = [theta[0] + theta[1] * at - observed for at, observed in zip(x, y, strict=True)]
    sums = sum(errors), sum(error * at for error, at in zip(errors, x, strict=True))
    if not all(sums) or any(2 * value % size for value in sums):
        raise Unfair("the first gradient is in halves, and moves both parameters")
    return Descent(
        x=tuple(x), y=tuple(y), theta=theta, learning_rate=rng.choice(("0.05", "0.1")), steps=steps, story=story
    )


@descent.fair("the first step lowers the cost")
def downhill(initial_cost: Exact, cost: Each[Exact]) -> bool:
    return cost[1] < initial_cost
