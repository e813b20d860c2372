"""Maximum likelihood, MAP and the posterior of one parameter with a conjugate prior."""

from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Vector,
    compare,
    require,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend

Model = Literal["bernoulli", "poisson", "exponential", "normal"]
Story = Literal["plain", "website"]


class Observations(Given):
    """`prior` is Beta [a, b], Gamma [shape, rate] or Normal [mean, variance]."""

    model: Model
    prior: tuple[Num, Num]
    successes: Annotated[int, Field(ge=0)] | None = None
    trials: Annotated[int, Field(ge=1, le=10**9)] | None = None
    data: Nums | None = None
    noise_variance: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        wanted = {"bernoulli": ["successes", "trials"], "normal": ["data", "noise_variance"]}.get(self.model, ["data"])
        present = [
            name for name in ("successes", "trials", "data", "noise_variance") if getattr(self, name) is not None
        ]
        require(present == wanted, f"the {self.model} model needs {' and '.join(map(repr, wanted))}, and no other data")
        require(self.n, "'data' is empty")
        positive = (self.noise_variance or 0, self.b) if self.model == "normal" else self.prior
        require(min(positive) > 0, "a variance, and each parameter of a Beta or Gamma prior, must be above 0")
        values = self.data or ()
        if self.model == "bernoulli":
            require(self.k <= self.n, "there are more successes than trials")
            require(min(self.a + self.k, self.b + self.n - self.k) >= 1, "the posterior has no mode: raise the prior")
        elif self.model == "poisson":
            require(all(count >= 0 and count.is_integer for count in values), "a count is negative or not whole")
            require(self.a + self.k >= 1, "the posterior has no mode: raise the prior's shape")
        elif self.model == "exponential":
            require(min(values) > 0, "every waiting time must be above 0")

    @property
    def n(self) -> int:
        return self.trials or len(self.data or ())

    @property
    def k(self) -> Exact:
        """The number of successes, or the sum of the data."""
        return total(self.data or [self.successes])

    @property
    def a(self) -> Exact:
        return self.prior[0]

    @property
    def b(self) -> Exact:
        return self.prior[1]


def _parts(given: Observations) -> list[str]:
    """Parts that only repeat another are left out."""
    repeated = {"bernoulli": "predictive.*", "normal": "posterior_mean"}.get(given.model)
    return [part for part in ("mle", "posterior", "map", "posterior_mean", "predictive.*") if part != repeated]


bayes = Template(
    "estimation",
    "Maximum likelihood and MAP estimation",
    Observations,
    parts_for=_parts,
    symbols={"data": "x", "noise_variance": r"\sigma^2"},
)
bernoulli, poisson, exponential, normal = (
    bayes.has("model", name) for name in ("bernoulli", "poisson", "exponential", "normal")
)
gamma, told = bayes.has("model", "poisson", "exponential"), bayes.has("story", "website")

bayes.passage("advert", "Each showing of a new advert is a trial, and a click is a success.", when=told & bernoulli)
bayes.passage("errors", "A website counts its failed requests on each of << n >> days.", when=told & poisson)
bayes.passage("orders", "A web shop records the minutes from one order to the next.", when=told & exponential)
bayes.passage("loading", "A website measures how long a page takes to load, in milliseconds.", when=told & normal)
bayes.passage(
    "bernoulli",
    r"""There are $k = << k >>$ successes in $n = << n >>$ independent trials, each with the probability $\theta$. The
    prior is a Beta distribution with $a = << a >>$ and $b = << b >>$:
    $$p(\theta) \propto \theta^{a - 1} (1 - \theta)^{b - 1}$$""",
    when=bernoulli,
)
bayes.passage(
    "poisson",
    r"The counts << listed(data) >> are independent, and follow a Poisson distribution with the rate $\theta$.",
    when=poisson,
)
bayes.passage(
    "exponential",
    r"The waiting times << listed(data) >> are independent, each with the density $\theta e^{-\theta x}$.",
    when=exponential,
)
bayes.passage(
    "gamma",
    r"""The prior is a Gamma distribution with the shape $a = << a >>$ and the rate $b = << b >>$:
    $$p(\theta) \propto \theta^{a - 1} e^{-b \theta}$$""",
    when=gamma,
)
bayes.passage(
    "normal",
    r"""The values << listed(data) >> are independent and normal, with the unknown mean $\theta$ and the known variance
    $\sigma^2 = << noise_variance >>$. The prior is normal, with the mean $a = << a >>$ and the variance $b = << b >>$:
    $$p(\theta) \propto e^{-(\theta - a)^2 / (2b)}$$""",
    when=normal,
)

share, mean_count, rate, average = bayes.cases(
    "mle",
    {bernoulli: "k / n", poisson: "mean(data)", exponential: "n / sum(data)", normal: "mean(data)"},
    r"The maximum likelihood estimate of $\theta$",
    lambda model: _range(model),
    symbol=r"\hat\theta_{\mathrm{ML}}",
    note={
        bernoulli: r"The likelihood is $\theta^k (1 - \theta)^{n - k}$.",
        poisson: r"The likelihood is proportional to $\theta^{\sum x_i} e^{-n \theta}$.",
        exponential: r"The likelihood is $\theta^n e^{-\theta \sum x_i}$.",
        normal: r"The likelihood is proportional to $e^{-\sum (x_i - \theta)^2 / (2 \sigma^2)}$.",
        bayes.has("model"): "It is highest where the derivative of its logarithm is 0. The prior plays no part.",
    },
)
rate.wrong_formula(Mistake("mean_as_rate", "giving the mean waiting time as the rate"), "mean(data)")
mean_count.within("data")
average.within("data")


def _range(model: Model) -> Number:
    return {"bernoulli": Probability(), "normal": Number()}.get(model, Number(low=0))


def _posterior_kind(given: Observations) -> Vector:
    is_whole = all(value.is_integer for value in (*given.prior, given.k))
    return Vector() if given.model == "normal" else Vector(low=0, whole=is_whole)


PRECISION = "(1 / b + n / noise_variance)"
of_beta, of_counts, of_waits, of_normal = bayes.cases(
    "posterior",
    {
        bernoulli: "[a + k, b + n - k]",
        poisson: "[a + sum(data), b + n]",
        exponential: "[a + n, b + sum(data)]",
        normal: f"[(a / b + sum(data) / noise_variance) / {PRECISION}, 1 / {PRECISION}]",
    },
    "The parameters $a'$ and $b'$ of the posterior, which has the same form as the prior",
    _posterior_kind,
    symbol="(a', b')",
    note={
        ~normal: "The posterior is proportional to the likelihood times the prior, so their exponents add up.",
        normal: """The precision, which is 1 over the variance, is the prior's plus the data's. The mean is the average
        of the prior mean and the data, weighted by their precisions.""",
    },
    work={
        bernoulli: "(<< a >> + << k >>, << b >> + << n >> - << k >>)",
        poisson: "(<< a >> + << k >>, << b >> + << n >>)",
        exponential: "(<< a >> + << n >>, << b >> + << k >>)",
        normal: r"""\left(\frac{<< a / b >> + << k / noise_variance >>}{<< 1 / b >> + << n / noise_variance >>},
            \frac{1}{<< 1 / b >> + << n / noise_variance >>}\right)""",
    },
)
SWAPPED = Mistake("swapped", "swapping the number and the sum of the data in the update")
of_beta.wrong_formula(Mistake("all_trials", "adding all the trials to b, not only the failures"), "[a + k, b + n]")
of_counts.wrong_formula(SWAPPED, "[a + n, b + k]")
of_waits.wrong_formula(SWAPPED, "[a + k, b + n]")
of_normal.wrong_formula(
    Mistake("one_observation", "giving the sample mean the variance of one observation"),
    "[(a / b + mean(data) / noise_variance) / (1 / b + 1 / noise_variance), 1 / (1 / b + 1 / noise_variance)]",
)
of_normal.possible(lambda posterior_model_normal: compare(posterior_model_normal[1], 0) > 0)


@bayes.step(symbol="a'")
def new_a(posterior: Point) -> Exact:
    return posterior[0]


@bayes.step(symbol="b'")
def new_b(posterior: Point) -> Exact:
    return posterior[1]


MEANS = {bernoulli: "new_a / (new_a + new_b)", gamma: "new_a / new_b", normal: "new_a"}
modes = bayes.cases(
    "map",
    {bernoulli: "(new_a - 1) / (new_a + new_b - 2)", gamma: "(new_a - 1) / new_b", normal: "new_a"},
    r"The MAP estimate of $\theta$",
    lambda model: _range(model),
    symbol=r"\hat\theta_{\mathrm{MAP}}",
    note="The MAP estimate is the mode of the posterior: the value at which its density is highest.",
)
for mode, form in zip(modes, (bernoulli, gamma), strict=False):
    mode.wrong_formula(Mistake("mean_as_mode", "giving the posterior mean as the MAP estimate"), MEANS[form])

bayes.cases(
    "posterior_mean",
    MEANS,
    r"The posterior mean of $\theta$",
    lambda model: _range(model),
    symbol=r"\mathrm{E}[\theta]",
    note={
        ~normal: "The mean takes in the whole posterior. It differs from the mode where the posterior is skewed.",
        normal: "A normal density is symmetric, so its mean is its mode.",
    },
)

PLUG_IN = Mistake("plug_in", "predicting from the maximum likelihood estimate")
AVERAGED = r"The prediction averages over every $\theta$ that the posterior allows, not over one estimate."
bayes.formula(
    "next_success = posterior_mean",
    "The posterior probability that the next trial is a success",
    Probability(),
    id="predictive.success",
    symbol=r"P(\text{success})",
    note=AVERAGED,
    when=bernoulli,
).wrong_formula(PLUG_IN, "k / n")
bayes.formula(
    "next_zero = (new_b / (new_b + 1))^new_a",
    "The posterior probability that the next count is 0, which is $(b' / (b' + 1))^{a'}$",
    Probability(),
    id="predictive.zero",
    symbol="P(0)",
    note=AVERAGED,
    when=poisson,
    small=True,
).wrong_formula(PLUG_IN, "exp(-k / n)")
bayes.formula(
    "next_wait = new_b / (new_a - 1)",
    "The posterior mean of the next waiting time, which is $b' / (a' - 1)$",
    Number(low=0),
    id="predictive.mean",
    symbol=r"\mathrm{E}[x]",
    note=AVERAGED,
    when=exponential,
).wrong_formula(PLUG_IN, "k / n")
bayes.formula(
    "next_variance = new_b + noise_variance",
    "The variance of the next value, given the data",
    Number(low=0),
    id="predictive.variance",
    symbol=r"\mathrm{Var}(x)",
    note="The next value is uncertain for two independent reasons: its mean is not known, and it has its own noise.",
    when=normal,
).wrong_formula(Mistake("no_noise", "leaving the noise out of the predictive variance"), "new_b")


@bayes.meaning(
    "The same average is seen in 100 times as much data, with the same prior. What happens to the MAP estimate?",
    TRENDS,
    hint="Which of your estimates takes no notice of the prior?",
    note="""The prior counts for a fixed number of observations, so more data outweigh it. The MAP estimate
    << rounded(map) >> moves towards the maximum likelihood estimate << rounded(mle) >>, which does not change.""",
)
def with_more_data(mle: Exact, map: Exact) -> str:
    return trend(map, mle)


@bayes.draw
def draw(
    rng: Rng, model: Model = "bernoulli", size: Annotated[int, Field(ge=3, le=6)] = 4, story: Story = "website"
) -> Observations:
    """`size` is the number of values. The Bernoulli model has 8 to 20 trials instead."""
    data: dict[str, Any]
    if model == "bernoulli":
        trials = rng.integer(8, 20)
        data = {
            "trials": trials,
            "successes": rng.integer(2, trials - 1),
            "prior": (rng.integer(2, 4), rng.integer(4, 10)),
        }
    elif model == "poisson":
        data = {"data": rng.integers(0, rng.integer(3, 7), size), "prior": (rng.integer(3, 20), rng.integer(1, 7))}
    elif model == "exponential":
        data = {"data": rng.integers(1, 9, size), "prior": (rng.integer(2, 10), rng.integer(4, 40))}
    else:
        middle = rng.integer(15, 40)
        data = {
            "data": tuple(middle + step for step in rng.integers(-4, 4, size)),
            "noise_variance": rng.choice((4, 5, 6, 8, 9, 10, 12, 16)),
            "prior": (middle + rng.integer(-7, 7), rng.integer(2, 9)),
        }
    return Observations(model=model, story=story, **data)


@bayes.fair("the estimates differ by 3% or more")
def estimates_differ(model: Model, mle: Exact, map: Exact, posterior_mean: Exact) -> bool:
    low, *higher = sorted(float(value) for value in ([mle, map] if model == "normal" else [mle, map, posterior_mean]))
    return low > 0 and all(above >= 1.03 * below for below, above in zip([low, *higher], higher, strict=False))


@bayes.fair("a count of 0 is not rare")
def zero_is_possible(next_zero: Exact | None) -> bool:
    return next_zero is None or next_zero >= 0.01
