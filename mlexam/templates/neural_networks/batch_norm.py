"""Batch normalisation, in training and at test time, and layer normalisation."""

from typing import Any, Literal, get_args

from mlexam.authoring import (
    Count,
    Exact,
    Given,
    Grid,
    Matrix,
    Mistake,
    MlexamError,
    Num,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Vector,
    exact,
    mean,
    ratio,
    real,
    require,
    rounded,
    sqrt,
    table,
    tex,
)
from mlexam.solvers import moments
from mlexam.solvers.linear_algebra import transpose

Mode = Literal["batch", "layer"]
Story = Literal["plain", "photos"]
Change = Literal["entry", "column", "row", "gamma"]
# Which outputs a change can reach. A shift of all that is normalised together moves its mean too, and so cancels.
REACHED: dict[Mode, dict[Change, str]] = {
    "batch": {"entry": "column", "column": "none", "row": "all", "gamma": "column"},
    "layer": {"entry": "row", "column": "all", "row": "none", "gamma": "column"},
}


class Running(Given):
    mean: Nums
    variance: Nums
    momentum: Num


class Batch(Given):
    """`change` is what the `meaning` part asks about."""

    mode: Mode
    x: tuple[Nums, ...]
    gamma: Nums
    beta: Nums
    epsilon: Num
    running: Running | None = None
    query: Nums | None = None
    story: Story = "plain"
    change: Change = "entry"

    def check(self) -> None:
        require(self.x and self.gamma, "'x' needs an example, and 'gamma' a feature")
        require(self.running or self.query is None, "'query' needs 'running', whose values are used at test time")
        lists = [*self.x, self.beta, self.gamma if self.query is None else self.query, self.old_mean, self.old_variance]
        require(
            {*map(len, lists)} == {self.features}, "each row of 'x', and every other list, needs one entry per feature"
        )
        require(self.epsilon >= 0, "'epsilon' cannot be negative")
        varies = all(len(set(group)) > 1 for group in self.groups)
        require(varies or self.epsilon, "a variance is 0, so 'epsilon' must be above 0")
        if self.running:
            require(self.mode == "batch", "layer normalisation keeps no 'running' values")
            require(0 <= self.momentum <= 1, "'momentum' must be from 0 to 1")
            require(min(self.old_variance) >= 0, "a running variance cannot be negative")

    @property
    def features(self) -> int:
        return len(self.gamma)

    @property
    def groups(self) -> Rows:
        """The values that are normalised together."""
        return turned(self.x, self.mode)

    @property
    def old_mean(self) -> Point:
        return self.running.mean if self.running else self.gamma

    @property
    def old_variance(self) -> Point:
        return self.running.variance if self.running else self.gamma

    @property
    def momentum(self) -> Exact:
        return self.running.momentum if self.running else 1


def turned(rows: Any, mode: Mode) -> Rows:
    """From examples to groups, or back."""
    return transpose(list(rows)) if mode == "batch" else tuple(rows)


def _standardised(x: Rows, mode: Mode, centres: Point, spreads: Point) -> Rows:
    groups = zip(turned(x, mode), centres, spreads, strict=True)
    return turned((tuple(ratio(value - mu, real(spread)) for value in group) for group, mu, spread in groups), mode)


norm = Template(
    "batch-norm",
    "Batch and layer normalisation",
    Batch,
    parts=["mean", "variance", "normalized", "output", "running.*", "query.output"],
    symbols={"old_mean": r"\bar\mu", "old_variance": r"\bar\sigma_@^2", "momentum": "m", "query": "x"},
)
by_batch, tracked, tested = norm.has("mode", "batch"), norm.has("running"), norm.has("query")

norm.passage(
    "photos",
    "In an image classifier, the examples are photos and the features are the outputs of hidden units.",
    when=norm.has("story", "photos"),
)
norm.passage("batch", "This batch goes through **batch** normalisation in training.", when=by_batch)
norm.passage("layer", "This batch goes through **layer** normalisation.", when=~by_batch)
norm.passage("data", "<< batch_table >>")
norm.passage("divisor", "A variance divides by the number of values.", about=["variance"])
norm.passage(
    "epsilon",
    r"Add $\epsilon = << epsilon >>$ to it under the root. In practice, $\epsilon$ is tiny.",
    about=["normalized", "test_output"],
)
norm.passage(
    "affine",
    r"The features have the scales $\gamma = << gamma >>$ and the shifts $\beta = << beta >>$.",
    about=["output", "test_output"],
)
norm.passage(
    "running",
    r"""

    Before this batch, the running means are $\bar\mu = << old_mean >>$ and the running variances are
    $\bar\sigma^2 = << old_variance >>$. With $m = << momentum >>$, each becomes $m$ times its old value plus $1 - m$
    times the batch's value.""",
    when=tracked,
    about=["new_mean", "new_variance"],
)


@norm.exhibit
def batch_table(x: Rows, features: int) -> Grid:
    header = ("Example", *(tex(r"\text{Feature } @", j) for j in range(1, features + 1)))
    return table(((i, *row) for i, row in enumerate(x, 1)), header, row_headers=True)


@norm.part(
    "The means that the layer uses, in order",
    lambda groups: Vector(whole=all(mean(group).is_integer for group in groups)),
    id="mean",
    hint="Does this kind of normalisation work on each feature, or on each example?",
    note={
        by_batch: "Batch normalisation works on each feature, across the examples of the batch.",
        ~by_batch: "Layer normalisation works on each example, across its features.",
    },
    entry=r"\mu_<< i + 1 >> = \frac{<< terms('@', groups[i]) >>}{<< len(groups[i]) >>}",
)
def mu(groups: Rows) -> Point:
    return tuple(map(mean, groups))


@norm.part(
    r"The variances that the layer uses, in order, without $\epsilon$",
    Vector(low=0),
    hint="Average the squared distances from each mean.",
    entry=r"\sigma_<< i + 1 >>^2 = \frac{<< terms('(@ - @)^2', groups[i], mu[i]) >>}{<< len(groups[i]) >>}",
    symbol=r"\sigma_@^2",
)
def variance(groups: Rows, mu: Point) -> Point:
    return moments.variances(transpose(groups), mu, "n")


@variance.mistake("dividing by n − 1")
def by_n_minus_one(groups: Rows, mu: Point) -> Point:
    return moments.variances(transpose(groups), mu, "n-1")


@norm.part(
    r"The normalised values $\hat x$, with a row for each example",
    Matrix(),
    formula=r"\hat x = \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}}",
    note="This keeps the centre and spread of the values steady, however the earlier layers change. << z_table >>",
)
def normalized(x: Rows, mode: Mode, mu: Point, variance: Point, epsilon: Exact) -> Rows:
    return _standardised(x, mode, mu, tuple(sqrt(each + epsilon) for each in variance))


NO_ROOT = Mistake("no_root", "dividing by the variance without taking its root")


@normalized.mistake(NO_ROOT)
def by_variance(x: Rows, mode: Mode, mu: Point, variance: Point, epsilon: Exact) -> Rows:
    return _standardised(x, mode, mu, tuple(each + epsilon for each in variance))


@normalized.mistake(Mistake("other_axis", "confusing batch and layer normalisation", guarded=False))
def on_other_axis(x: Rows, mode: Mode, epsilon: Exact) -> Rows:
    other: Mode = "layer" if mode == "batch" else "batch"
    centres = tuple(map(mean, turned(x, other)))
    variances = moments.variances(turned(x, mode), centres, "n")
    return _standardised(x, other, centres, tuple(sqrt(each + epsilon) for each in variances))


@norm.exhibit
def z_table(given: Batch, mu: Point, variance: Point, normalized: Rows) -> Grid:
    groups = zip(given.groups, mu, variance, turned(normalized, given.mode), strict=True)
    return table(
        (
            (number, tuple(value - centre for value in group), tex(r"\sqrt{@}", each + given.epsilon), rounded(result))
            for number, (group, centre, each, result) in enumerate(groups, 1)
        ),
        (
            "Feature" if given.mode == "batch" else "Example",
            tex(r"x - \mu"),
            tex(r"\sqrt{\sigma^2 + \epsilon}"),
            tex(r"\hat x"),
        ),
    )


@norm.part(
    "The output, with a row for each example",
    Matrix(),
    formula=r"y = \gamma \hat x + \beta",
    note=r"""The learnt $\gamma$ and $\beta$ let the network choose each feature's spread and centre. By column:
    $$<< terms('@ \hat x + @', gamma, beta, between=', \qquad ') >>$$""",
    tolerance_units=3,
)
def output(normalized: Rows, gamma: Point, beta: Point) -> Rows:
    return tuple(tuple(g * z + b for z, g, b in zip(row, gamma, beta, strict=True)) for row in normalized)


@output.mistake("adding β before multiplying by γ")
def shifted_first(normalized: Rows, gamma: Point, beta: Point) -> Rows:
    return tuple(tuple(g * (z + b) for z, g, b in zip(row, gamma, beta, strict=True)) for row in normalized)


norm.formula(
    "parameters = 2 * features",
    "The number of trainable parameters in this layer",
    Count(),
    note=r"Each feature has a $\gamma$ and a $\beta$. Means and variances are measured, not trained.",
)

ON_THE_BATCH = Mistake("momentum_on_batch", "putting the momentum on the batch's value")
norm.formula(
    "new_mean = momentum * old_mean + (1 - momentum) * mu",
    "The running means after this batch",
    Vector(),
    id="running.mean",
    symbol=r"\bar\mu'",
    note="Running values average over many batches, for use when there is no batch to measure.",
    when=tracked,
).wrong_formula(ON_THE_BATCH, "momentum * mu + (1 - momentum) * old_mean")
norm.formula(
    "new_variance = momentum * old_variance + (1 - momentum) * variance",
    "The running variances after this batch",
    Vector(low=0),
    id="running.variance",
    symbol=r"\bar\sigma_@^{\prime 2}",
    when=tracked,
).wrong_formula(ON_THE_BATCH, "momentum * variance + (1 - momentum) * old_variance")

at_test = norm.formula(
    "test_output = gamma * (query - new_mean) / sqrt(new_variance + epsilon) + beta",
    "Training ends after this batch. The output at test time for the example $x = << query >>$",
    Vector(),
    id="query.output",
    symbol="y",
    note="At test time the output must not depend on other examples, so the layer uses its latest running values.",
    when=tested,
    tolerance_units=3,
)
at_test.wrong_formula(
    Mistake("batch_at_test", "using the batch's mean and variance at test time"),
    "gamma * (query - mu) / sqrt(variance + epsilon) + beta",
)
at_test.wrong_formula(NO_ROOT, "gamma * (query - new_mean) / (new_variance + epsilon) + beta")
at_test.wrong_formula(
    norm.mistakes["shifted_first"], "gamma * ((query - new_mean) / sqrt(new_variance + epsilon) + beta)"
)
mu.within("x")
norm.steps["new_mean"].within("x", "old_mean")


@norm.meaning(
    {
        norm.has("change", "entry"): "Feature 1 of example 1 is increased by 3.",
        norm.has("change", "column"): "Feature 1 is increased by 3 in every example.",
        norm.has("change", "row"): "Every feature of example 1 is increased by 3.",
        norm.has("change", "gamma"): r"The scale $\gamma_1$ is increased by 3.",
        norm.has("change"): "Which outputs of this batch can change?",
    },
    {
        "none": "None of the outputs.",
        "column": "Only feature 1, but in every example.",
        "row": "Only example 1, but in every feature.",
        "all": "Every feature in every example.",
    },
    when=lambda x, features: min(len(x), features) > 1,
    hint="Which values share a mean and a variance?",
    note={
        by_batch: "The values of one feature share a mean and a variance.",
        ~by_batch: "The values of one example share a mean and a variance.",
        norm.has("change"): r"""So a change to one of them reaches them all. The same shift in all of them moves their
        mean too, and cancels. A scale $\gamma$ belongs to one feature, and acts after the normalisation.""",
    },
)
def reach(mode: Mode, change: Change) -> str:
    return REACHED[mode][change]


@norm.draw
def draw(rng: Rng, mode: Mode = "batch", running: bool | None = None, story: Story = "photos") -> Batch:
    """`running` adds running values and an example at test time. Batch normalisation has them unless it is false."""
    if running and mode == "layer":
        raise MlexamError("batch-norm: layer normalisation keeps no running values. Remove 'running'.")
    epsilon = rng.integer(0, 1)
    x = turned(rng.shuffled((_group(rng, epsilon, True), _group(rng, epsilon, False))), mode)
    features, later = len(x[0]), dict[str, Any]()
    if mode == "batch" and running is not False:
        old = Running(mean=rng.integers(1, 6, 2), variance=rng.integers(2, 9, 2), momentum=rng.choice(("0.8", "0.9")))
        later = {"running": old, "query": rng.integers(0, 9, 2)}
    return Batch(
        mode=mode,
        x=x,
        gamma=tuple(exact(rng.choice(("0.5", "1.5", "2", "3"))) for _ in range(features)),
        beta=tuple(rng.choice((-2, -1, 1, 2, 3)) for _ in range(features)),
        epsilon=epsilon,
        story=story,
        change=rng.choice(get_args(Change)),
        **later,
    )


def _group(rng: Rng, epsilon: int, has_whole_root: bool) -> tuple[int, ...]:
    """Four whole numbers with a whole mean."""
    while True:
        gaps = rng.integers(-6, 6, 3)
        gaps += (-sum(gaps),)
        spread = (sum(gap**2 for gap in gaps) / 4 + epsilon) ** 0.5
        if spread.is_integer() == has_whole_root and 1.5 < spread <= 5:
            centre = rng.integer(2, 9)
            return tuple(centre + gap for gap in gaps)
