"""Steps of momentum, RMSProp or Adam on a quadratic loss."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Vector,
    exact,
    real,
    require,
    rounded,
    table,
    tex,
)
from mlexam.authoring.linear_forms import linear_form, numbered
from mlexam.authoring.weights import LearningRate, check_rate, signed, weighted_sum
from mlexam.solvers.geometry import dot
from mlexam.solvers.linear_algebra import quadratic_form, transpose
from mlexam.solvers.networks import net_inputs

Optimizer = Literal["momentum", "rmsprop", "adam"]
Story = Literal["plain", "valley"]
Change = Literal["steeper", "flatter", "steeper-slower", "flatter-faster"]
SETTINGS = {"momentum": ["beta"], "rmsprop": ["beta", "epsilon"], "adam": ["beta1", "beta2", "epsilon"]}
# The powers of 10 by which each change multiplies the loss and the learning rate.
POWERS = {"steeper": (1, 0), "flatter": (-1, 0), "steeper-slower": (1, -1), "flatter-faster": (-1, 1)}


class Descent(Given):
    """The loss is ½ θᵀ `hessian` θ + `linear`ᵀ θ. `change` is what the `meaning` part asks about."""

    hessian: tuple[Nums, ...]
    linear: Nums | None = None
    start: Nums
    learning_rate: LearningRate
    steps: Annotated[int, Field(ge=1, le=20)]
    optimizer: Optimizer
    beta: Num | None = None
    beta1: Num | None = None
    beta2: Num | None = None
    epsilon: Num | None = None
    story: Story = "plain"
    change: Change = "steeper"

    def check(self) -> None:
        sizes = {len(self.hessian), len(self.b), *map(len, self.hessian)}
        require(self.start and sizes == {len(self.start)}, "'hessian' and 'linear' must fit the length of 'start'")
        require(self.hessian == transpose(self.hessian), "'hessian' must be symmetric")
        check_rate(self.learning_rate)
        wanted = SETTINGS[self.optimizer]
        present = {name: value for name, value in self if name.startswith(("beta", "epsilon")) and value is not None}
        require(list(present) == wanted, f"{self.optimizer} takes exactly these settings: {', '.join(wanted)}")
        for name, value in present.items():
            require(value >= 0, f"'{name}' cannot be negative")
            require(value < 1 or name == "epsilon", f"'{name}' must be below 1")

    @property
    def b(self) -> Point:
        return self.zeros if self.linear is None else self.linear

    @property
    def zeros(self) -> Point:
        return (exact(0),) * len(self.start)

    @property
    def weight_names(self) -> list[Tex]:
        return numbered(r"\theta", len(self.start))

    def loss_at(self, theta: Point) -> Exact:
        return quadratic_form(self.hessian, theta) / 2 + dot(self.b, theta)

    def polynomial(self, theta: Sequence[Any], bracket: str = "@") -> Tex:
        """The loss, written out in symbols or in numbers."""
        pairs = list(combinations_with_replacement(range(len(theta)), 2))
        at = [tex(bracket, each) for each in theta]
        products = [tex("@^2", at[i]) if i == j else tex("@ @", at[i], at[j]) for i, j in pairs]
        return linear_form([*(self.hessian[i][j] / (1 + (i == j)) for i, j in pairs), *self.b], [*products, *at])


def _parts(given: Descent) -> list[str]:
    """The accumulators of step 1 are only multiples of the gradient."""
    later = [f"step{t}.{name}" for t in range(2, given.steps + 1) for name in ("velocity", "mean_square", "m", "v")]
    return ["step*.gradient", *later, "step*.theta"]


run = Template(
    "optimizer-steps",
    "Momentum, RMSProp and Adam",
    Descent,
    parts_for=_parts,
    closing="The weights and the loss, step by step: << path_table >>",
    helpers=[weighted_sum],
    symbols={"learning_rate": r"\eta"},
)
momentum, rmsprop, adam = (run.has("optimizer", name) for name in get_args(Optimizer))

run.passage(
    "valley",
    r"The weights $\theta$ of a model belong to features of different scales, so its loss is steeper one way.",
    when=run.has("story", "valley") & run.form(lambda start: len(start) > 1),
)
run.passage(
    "loss",
    r"""Minimise this loss, starting from $\theta = << start >>$, with the learning rate $\eta = << learning_rate >>$.
    $$L = << given.polynomial(weight_names) >>$$ Each step takes the gradient $g$, and then works entry by entry.""",
)
run.passage(
    "momentum",
    r"""Use momentum with $\beta = << beta >>$. The velocity $v$ starts at 0.
    $$v \leftarrow \beta v + g, \qquad \theta \leftarrow \theta - \eta v$$""",
    when=momentum,
)
run.passage(
    "rmsprop",
    r"""Use RMSProp with $\beta = << beta >>$ and $\epsilon = << epsilon >>$. The mean square $s$ starts at 0.
    $$s \leftarrow \beta s + (1 - \beta) g^2, \qquad
    \theta \leftarrow \theta - \frac{\eta g}{\sqrt{s} + \epsilon}$$""",
    when=rmsprop,
)
run.passage(
    "adam",
    r"""Use Adam with $\beta_1 = << beta1 >>$, $\beta_2 = << beta2 >>$ and $\epsilon = << epsilon >>$. Both $m$ and $v$
    start at 0, and $t$ is the number of the step.
    $$m \leftarrow \beta_1 m + (1 - \beta_1) g, \qquad v \leftarrow \beta_2 v + (1 - \beta_2) g^2$$
    $$\hat m = \frac{m}{1 - \beta_1^t}, \qquad \hat v = \frac{v}{1 - \beta_2^t}, \qquad
    \theta \leftarrow \theta - \frac{\eta \hat m}{\sqrt{\hat v} + \epsilon}$$""",
    when=adam,
)


@run.index
def t(steps: int) -> range:
    return range(1, steps + 1)


first = run.has("t", 1)
LOSS_OF = r"<< given.polynomial(%s, '\left(@\right)') >>"


@run.part("The loss at the start", Number(), symbol="L^{(0)}", work=LOSS_OF % "start")
def initial_loss(given: Descent) -> Exact:
    return given.loss_at(given.start)


def _gradient_kind(given: Descent, t: int) -> Vector:
    numbers = (*given.start, *given.b, *(entry for row in given.hessian for entry in row))
    return Vector(whole=t == 1 and all(number.is_integer for number in numbers))


@run.part(
    "Step << t >>: the gradient $g$",
    _gradient_kind,
    id="step{t}.gradient",
    symbol="g^{(<< t >>)}",
    hint="Differentiate the loss with respect to each weight, and put in the current weights.",
    note={
        first: "Differentiate the loss with respect to each weight: $g = << derivatives >>$.",
        ~first: "The weights have moved, so take the gradient again.",
    },
    entry="g^{(<< t >>)}_<< i + 1 >> = << weighted_sum(hessian[i], previous_theta, b[i]) >>",
    tolerance_units=3,
)
def gradient(given: Descent, t: int, previous_theta: Point) -> Point:
    slopes = net_inputs(given.hessian, tuple(map(real, previous_theta)), given.b)
    has_memory = t > 1 and (given.beta or given.beta2)
    require(all(slopes) or has_memory or given.epsilon != 0, f"step {t} divides by 0: make 'epsilon' more than 0")
    return slopes


@run.exhibit
def derivatives(hessian: Rows, b: Point, weight_names: list[Tex]) -> tuple[Tex, ...]:
    return tuple(linear_form((*row, c), (*weight_names, None)) for row, c in zip(hessian, b, strict=True))


gradient.wrong_formula(Mistake("stale", "using the first gradient again"), "hessian @ start + b", when=~first)

velocity = run.formula(
    "velocity = beta * previous_velocity + gradient",
    "Step << t >>: the velocity $v$",
    Vector(),
    id="step{t}.velocity",
    symbol="v^{(<< t >>)}",
    note={~first: "Gradients that keep their sign build up speed, and those that change their sign cancel."},
    when=momentum,
    tolerance_units=2,
)
velocity.wrong_formula(
    Mistake("damped", "multiplying the gradient by 1 − β"), "beta * previous_velocity + (1 - beta) * gradient"
)
SQUARES = "This is a moving average of the squared gradient. It measures how steep the loss is for each weight."
mean_square = run.formula(
    "mean_square = beta * previous_mean_square + (1 - beta) * gradient^2",
    "Step << t >>: the mean square $s$",
    Vector(low=0),
    id="step{t}.mean_square",
    symbol="s^{(<< t >>)}",
    note={first: SQUARES},
    when=rmsprop,
    tolerance_units=3,
)
m = run.formula(
    "m = beta1 * previous_m + (1 - beta1) * gradient",
    "Step << t >>: $m$",
    Vector(),
    id="step{t}.m",
    symbol="m^{(<< t >>)}",
    note={first: "This is a moving average of the gradient. It smooths the direction."},
    when=adam,
)
v = run.formula(
    "v = beta2 * previous_v + (1 - beta2) * gradient^2",
    "Step << t >>: $v$",
    Vector(low=0),
    id="step{t}.v",
    symbol="v^{(<< t >>)}",
    note={first: SQUARES},
    when=adam,
    tolerance_units=2,
)
RESET = Mistake("reset", "starting the accumulator from 0 again in each step")
for accumulator, afresh in (
    (velocity, "gradient"),
    (mean_square, "(1 - beta) * gradient^2"),
    (m, "(1 - beta1) * gradient"),
    (v, "(1 - beta2) * gradient^2"),
):
    accumulator.initially("zeros")
    accumulator.wrong_formula(RESET, afresh, when=~first)

m_hat = run.formula(
    "m_hat = m / (1 - beta1^t)",
    r"Step << t >>: $\hat m$",
    Vector(),
    id="step{t}.m_hat",
    symbol=r"\hat m^{(<< t >>)}",
    note={first: "An average that starts at 0 is too small at first. The division corrects this bias."},
    when=adam,
    tolerance_units=3,
)
v_hat = run.formula(
    "v_hat = v / (1 - beta2^t)",
    r"Step << t >>: $\hat v$",
    Vector(low=0),
    id="step{t}.v_hat",
    symbol=r"\hat v^{(<< t >>)}",
    when=adam,
    tolerance_units=3,
)
for corrected, average, decay in ((m_hat, "m", "beta1"), (v_hat, "v", "beta2")):
    corrected.wrong_formula(Mistake("uncorrected", "leaving out the bias correction"), average)
    corrected.wrong_formula(
        Mistake("no_power", "leaving the power t out of the bias correction"), f"{average} / (1 - {decay})", when=~first
    )

_, by_rmsprop, by_adam = run.cases(
    "theta",
    {
        momentum: "previous_theta - learning_rate * velocity",
        rmsprop: "previous_theta - learning_rate * gradient / (sqrt(mean_square) + epsilon)",
        adam: "previous_theta - learning_rate * m_hat / (sqrt(v_hat) + epsilon)",
    },
    r"Step << t >>: the new weights $\theta$",
    Vector(),
    id="step{t}.theta",
    symbol=r"\theta^{(<< t >>)}",
    note={
        first & momentum: "The velocity starts at 0, so the first step is one of plain gradient descent.",
        first & ~momentum: "Each gradient is divided by its own recent size, so steep and flat directions move alike.",
    },
    tolerance_units=2,
)
run.steps["theta"].initially("start")
NO_ROOT = Mistake("no_root", "leaving out the square root")
by_rmsprop.wrong_formula(NO_ROOT, "previous_theta - learning_rate * gradient / (mean_square + epsilon)")
by_adam.wrong_formula(NO_ROOT, "previous_theta - learning_rate * m_hat / (v_hat + epsilon)")


@run.part(
    "Step << t >>: the loss after the step",
    Number(),
    id="step{t}.loss",
    symbol="L^{(<< t >>)}",
    work=LOSS_OF % "theta",
    tolerance_units=5,
)
def loss(given: Descent, theta: Point) -> Exact:
    return given.loss_at(tuple(map(real, theta)))


@run.exhibit
def path_table(start: Point, initial_loss: Exact, theta: Each[Point], loss: Each[Exact]) -> Grid:
    rows = ((t, rounded(theta[t]), rounded(loss[t])) for t in theta)
    return table(((0, start, initial_loss), *rows), ("Step", tex(r"\theta"), "Loss"))


@run.meaning(
    {
        run.has("change", "steeper"): "The loss is multiplied by 10.",
        run.has("change", "flatter"): "The loss is divided by 10.",
        run.has("change", "steeper-slower"): "The loss is multiplied by 10, and the learning rate is divided by 10.",
        run.has("change", "flatter-faster"): "The loss is divided by 10, and the learning rate is multiplied by 10.",
        run.has("change"): "What happens to the first step?",
        ~run.has("epsilon", None, 0): r"Ignore $\epsilon$.",
    },
    {"longer": "It is 10 times as long.", "shorter": "It is a tenth as long.", "same": "It has the same length."},
    hint="The gradient changes by the same factor as the loss. Follow that factor through the rule.",
    note={
        momentum: "With momentum, the step is the learning rate times the gradient, which grows with the loss.",
        ~momentum: """The gradient is divided by its own size, so the scale of the loss cancels. Only the learning rate
        sets the length of the step.""",
    },
)
def first_step(optimizer: Optimizer, change: Change) -> str:
    of_loss, of_rate = POWERS[change]
    return {1: "longer", -1: "shorter", 0: "same"}[of_rate + of_loss * (optimizer == "momentum")]


@run.draw
def draw(
    rng: Rng,
    optimizer: Optimizer = "momentum",
    steps: Literal[2, 3] = 2,
    weights: Literal[1, 2] = 2,
    story: Story = "valley",
) -> Descent:
    flat, steep, coupling = rng.integer(1, 2), rng.choice((4, 6, 8)), rng.integer(-1, 1)
    first, second = rng.shuffled((flat, steep))
    decay = rng.choice(("0.5", "0.8", "0.9"))
    settings = {"beta": decay, "beta1": decay, "beta2": rng.choice(("0.9", "0.99")), "epsilon": 0}
    return Descent(
        hessian=((first, coupling), (coupling, second)) if weights == 2 else ((rng.integer(2, 8),),),
        linear=rng.integers(-6, 6, weights),
        start=signed(rng, weights, 1, 5 - weights),
        learning_rate=rng.choice(
            {"momentum": ("0.1", "0.2"), "rmsprop": ("0.1", "0.2", "0.5"), "adam": ("0.5", "1")}[optimizer]
        ),
        steps=steps,
        optimizer=optimizer,
        story=story,
        change=rng.choice(get_args(Change)),
        **{name: settings[name] for name in SETTINGS[optimizer]},
    )


@run.fair("no gradient is near 0, and one changes by 30% or more in each step")
def changing_gradient(gradient: Each[Point]) -> bool:
    sizes = [[float(entry) for entry in each] for each in gradient.values()]
    return all(abs(entry) >= 0.5 for each in sizes for entry in each) and all(
        any(abs(new / old - 1) >= 0.3 for old, new in zip(*pair, strict=True)) for pair in pairwise(sizes)
    )
