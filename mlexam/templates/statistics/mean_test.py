"""A t test or z test of a mean, a difference of means or a proportion, with its confidence interval."""

import math
import statistics
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from mlexam.authoring import (
    Count,
    Exact,
    Given,
    Grid,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Unfair,
    Vector,
    YesNo,
    compare,
    distributions,
    exact,
    ratio,
    require,
    sqrt,
    table,
    tex,
)
from mlexam.authoring.significance import LEVELS, Alpha, is_clear_of, printed, share_of_critical, tabulated

TAILS = tuple(map(exact, ("0.1", "0.05", "0.025", "0.01", "0.005")))
TABLE_ROWS = 5

Alternative = Literal["two-sided", "greater", "less"]
Story = Literal["plain", "models"]
Size = Annotated[int, Field(ge=1, le=10**6)]


class Summary(Given):
    n: Size
    mean: Num
    std: Num


class Evidence(Given):
    """One of `samples`, `summaries`, and `successes` with `trials`."""

    samples: tuple[Nums, ...] | None = None
    paired: bool = False
    summaries: tuple[Summary, ...] | None = None
    known_std: bool = False
    successes: Annotated[int, Field(ge=0)] | None = None
    trials: Size | None = None
    null_value: Num
    alternative: Alternative
    alpha: Alpha
    story: Story = "plain"

    def check(self) -> None:
        forms = [each for each in (self.samples, self.summaries, self.trials) if each is not None]
        require(
            len(forms) == 1 and (self.successes is None) == (self.trials is None),
            "give either 'samples', or 'summaries', or 'successes' and 'trials'",
        )
        require(len(self.sizes) in (1, 2), "give one or two samples")
        require(self.summaries or not self.known_std, "'known_std' needs 'summaries'")
        is_pairs = self.samples and self.sizes == [self.n] * 2
        require(is_pairs or not self.paired, "'paired' needs two samples of equal length")
        require(self.is_z or min(self.sizes) > 1, "a t test needs at least two values in each sample")
        require(all(each.std >= 0 for each in self.summaries or ()), "'std' cannot be negative")
        if self.trials:
            require((self.successes or 0) <= self.trials, "there are more successes than trials")
            require(0 < self.null_value < 1, "the 'null_value' of a proportion must lie between 0 and 1")
        else:
            lists = [[a - b for a, b in zip(self.x, self.y, strict=True)]] if self.paired else self.samples or ()
            varies = any(len(set(values)) > 1 for values in lists) or any(each.std for each in self.summaries or ())
            require(varies, "the standard error is 0, since the values do not vary")

    @property
    def sizes(self) -> list[int]:
        return [self.trials] if self.trials else [*map(len, self.samples or ()), *(s.n for s in self.summaries or ())]

    @property
    def n(self) -> int:
        return self.sizes[0]

    @property
    def x(self) -> Point:
        return self.samples[0] if self.samples else ()

    @property
    def y(self) -> Point:
        return self.samples[-1] if self.samples else ()

    @property
    def means(self) -> Point:
        return tuple(each.mean for each in self.summaries or ())

    @property
    def stds(self) -> Point:
        return tuple(each.std for each in self.summaries or ())

    @property
    def is_z(self) -> bool:
        return self.known_std or bool(self.trials)

    @property
    def has_two_groups(self) -> bool:
        return len(self.sizes) == 2 and not self.paired

    @property
    def tail(self) -> Exact:
        return self.alpha / 2 if self.alternative == "two-sided" else self.alpha

    @property
    def hypotheses(self) -> Any:
        subject = "p" if self.trials else r"\mu" if len(self.sizes) == 1 else r"\mu_1 - \mu_2"
        relation = {"two-sided": r"\ne", "greater": ">", "less": "<"}[self.alternative]
        return [tex(f"{subject} {sign} @", self.null_value) for sign in ("=", relation)]

    def rows_around(self, row: int, lowest: int) -> range:
        """Rows of a table, among which `row` has no fixed place."""
        first = max(lowest, row - Rng(self.model_dump_json()).integer(0, TABLE_ROWS - 2))
        return range(first, first + TABLE_ROWS)


def table_value(tail: Exact, df: Exact | None) -> Exact:
    """Without `df`, the normal distribution's."""
    require(df is None or exact(df).is_integer, "the table has only whole degrees of freedom")
    return tabulated(distributions.normal_quantile(1 - tail) if df is None else distributions.t_quantile(1 - tail, df))


def phi(z: Exact) -> Exact:
    """As read from the table."""
    upper = tabulated(distributions.normal_cdf(tabulated(abs(z), 2)), 4)
    return upper if compare(z, 0) >= 0 else 1 - upper


def _parts(given: Evidence) -> list[str]:
    # One summary's estimate and variance are only copied.
    start = ["estimate", "variance"] if given.samples or given.has_two_groups else []
    return [*start, "standard_error", "statistic", "critical_value", "p_value", "reject", "interval"]


test = Template(
    "mean-test",
    "Testing a mean or a proportion",
    Evidence,
    parts_for=_parts,
    helpers=[phi],
    symbols={"null_value": r"\theta_0", "sizes": "n", "means": r"\bar x", "stds": "s", "successes": "k"},
)
paired, raw, summarised, proportion = (test.has(name) for name in ("paired", "samples", "summaries", "trials"))
two, is_z, known = test.has("has_two_groups"), test.has("is_z"), test.has("known_std")
told = test.has("story", "models")
two_sided, greater, less = (test.has("alternative", name) for name in ("two-sided", "greater", "less"))


@test.form
def one(sizes: list[int], trials: int | None) -> bool:
    return len(sizes) == 1 and not trials


test.passage(
    "folds",
    """Two classifiers were scored on the same << n >> folds. The samples are their accuracies in per cent. Treat the
    folds as independent, although their training sets overlap.""",
    when=told & paired,
)
test.passage("latency", "A model was timed on << n >> random requests, in milliseconds.", when=told & one)
test.passage(
    "runs",
    "Two networks were each trained several times from random starts. The samples are their accuracies in per cent.",
    when=told & two,
)
test.passage(
    "accuracy",
    "A classifier is right on << successes >> of << trials >> random test examples. Its true accuracy is $p$.",
    when=told & proportion,
)
test.passage(
    "trials",
    "There are << successes >> successes in << trials >> independent trials, each with the probability $p$.",
    when=~told & proportion,
)
test.passage("samples", "<< sample_table >>", when=raw)
test.passage("summaries", "<< summary_table >>", when=summarised)
test.passage(
    "task",
    r"Test $H_0$: $<< hypotheses[0] >>$ against $H_1$: $<< hypotheses[1] >>$ at the level $\alpha = << alpha >>$.",
)
test.passage("paired", "Use a paired $t$ test, with differences taken as sample 1 minus sample 2.", when=paired)
test.passage("one_sample", "Use a one-sample $t$ test.", when=one & ~is_z)
test.passage("pooled", "Use a $t$ test for independent samples with equal variances.", when=two & ~is_z)
test.passage("divisor", "A sample variance divides by $n - 1$.", when=~is_z, about=["variance"])
test.passage("known", "Use a $z$ test: the standard deviation in the table is the known true one.", when=known)
test.passage(
    "proportion",
    "Use a $z$ test with the standard error that holds under $H_0$, and no continuity correction.",
    when=proportion,
)
test.passage(
    "table",
    "This table gives critical values by the probability in the upper tail. << critical_table >>",
    about=["critical_value", "two_tailed"],
)


@test.exhibit
def sample_table(samples: tuple[Point, ...], sizes: list[int]) -> Grid:
    rows = [(tex(r"\text{Sample } @", k), *row, *[""] * (max(sizes) - len(row))) for k, row in enumerate(samples, 1)]
    return table(rows if max(sizes) <= 12 else zip(*rows, strict=True), row_headers=max(sizes) <= 12)


@test.exhibit
def summary_table(summaries: tuple[Summary, ...]) -> Grid:
    rows = ((k, each.n, each.mean, each.std) for k, each in enumerate(summaries, 1))
    return table(rows, ("Sample", tex("n"), "Mean", "Standard deviation"))


@test.exhibit
def critical_table(given: Evidence) -> Grid:
    """It also has the rows to which the named mistakes lead."""
    values = given.n if given.paired else sum(given.sizes)
    wrong = {values, sum(given.sizes) - len(given.sizes)}
    dfs = [] if given.is_z else sorted({*given.rows_around(values - 1 - given.has_two_groups, 1), *wrong})
    labels = [*(tex(r"t,\ \mathrm{df} = @", df) for df in dfs), "Normal"]
    rows = (printed(table_value(tail, df) for tail in TAILS) for df in [*dfs, None])
    return table(((label, *row) for label, row in zip(labels, rows, strict=True)), ("", *TAILS), row_headers=True)


@test.exhibit
def phi_table(given: Evidence) -> Grid:
    null = given.null_value
    if given.trials:
        share = ratio(given.successes, given.trials)
        gap, variances = share - null, [p * (1 - p) / given.n for p in (null, share)]
    else:
        gap = given.means[0] - sum(given.means[1:]) - null
        variances = [sum(each.std**2 / each.n**power for each in given.summaries or ()) for power in (1, 0)]
    right, *wrong = (int(10 * tabulated(abs(gap) / sqrt(variance), 2)) for variance in variances if variance)
    tenths = [ratio(row, 10) for row in sorted({*given.rows_around(right, 0), *wrong})]
    hundredths = [ratio(column, 100) for column in range(10)]
    rows = ((*printed([row], 1), *printed((phi(row + column) for column in hundredths), 4)) for row in tenths)
    return table(rows, (tex("z"), *printed(hundredths, 2)), row_headers=True)


test.formula(
    "differences = x - y",
    "The differences",
    lambda x, y: Vector(whole=all(value.is_integer for value in x + y)),
    symbol="d",
    work="<< x >> - << y >>",
    when=paired,
    note="Each pair shares its conditions. Subtracting removes what they have in common, and leaves one sample.",
)
test.formula("mean_x = mean(x)", "The mean of sample 1", askable=False, symbol=r"\bar x", when=raw & two).within("x")
test.formula("mean_y = mean(y)", "The mean of sample 2", askable=False, symbol=r"\bar y", when=raw & two).within("y")
for number, name in enumerate("xy", 1):
    test.formula(
        f"variance_{name} = sum(({name} - mean_{name})^2) / (sizes[{number}] - 1)",
        {"x": "The variance of sample 1", "y": "The variance of sample 2"}[name],
        Number(low=0),
        askable=False,
        symbol=f"s_{number}^2",
        when=raw & two,
    )

test.cases(
    "estimate",
    {
        paired: "mean(differences)",
        raw & one: "mean(x)",
        raw & two: "mean_x - mean_y",
        summarised & one: "means[1]",
        summarised & two: "means[1] - means[2]",
        proportion: "successes / n",
    },
    "The estimate of the quantity in $H_0$",
    symbol={proportion: r"\hat p", ~proportion: r"\hat\theta"},
)[-1].within(0, 1)

of_pairs, of_one, of_two, *_ = test.cases(
    "variance",
    {
        paired: "sum((differences - estimate)^2) / (n - 1)",
        raw & one: "sum((x - estimate)^2) / (n - 1)",
        raw & two: "((sizes[1] - 1) * variance_x + (sizes[2] - 1) * variance_y) / (sizes[1] + sizes[2] - 2)",
        summarised & one & ~is_z: "stds[1]^2",
        summarised & two & ~is_z: "sum((sizes - 1) * stds^2) / (sizes[1] + sizes[2] - 2)",
    },
    {
        one: "The sample variance $s^2$",
        paired: "The sample variance $s^2$ of the differences",
        two: "The pooled variance $s^2$",
    },
    Number(low=0),
    symbol="s^2",
    note="The true variance is unknown, so the data must estimate it. That is why the test uses $t$, not the normal.",
)
BY_N = Mistake("by_n", "dividing the variance by n")
UNPAIRED = Mistake("unpaired", "treating paired data as two independent samples")
of_pairs.wrong_formula(BY_N, "mean((differences - estimate)^2)")
of_one.wrong_formula(BY_N, "mean((x - estimate)^2)")
of_two.wrong_formula(BY_N, "(sum((x - mean_x)^2) + sum((y - mean_y)^2)) / sum(sizes)")
of_pairs.wrong_formula(UNPAIRED, "(sum((x - mean(x))^2) + sum((y - mean(y))^2)) / (2 * n - 2)")

one_t, two_t, of_known, of_share = test.cases(
    "standard_error",
    {
        ~two & ~is_z: "sqrt(variance / n)",
        two & ~is_z: "sqrt(variance * sum(1 / sizes))",
        known: "sqrt(sum(stds^2 / sizes))",
        proportion: "sqrt(null_value * (1 - null_value) / n)",
    },
    "The standard error of the estimate",
    Number(low=0),
    symbol=r"\mathrm{SE}",
    note="This is how much the estimate would vary from one sample to the next. It shrinks as the sample grows.",
    small=True,
)
NO_ROOT_N = Mistake("no_root_n", "using the standard deviation as the standard error")
one_t.wrong_formula(NO_ROOT_N, "sqrt(variance)")
two_t.wrong_formula(NO_ROOT_N, "sqrt(variance)")
of_known.wrong_formula(NO_ROOT_N, "sqrt(sum(stds^2))")
one_t.wrong_formula(UNPAIRED, "sqrt(2 * variance / n)", when=paired)
of_share.wrong_formula(
    Mistake("observed_share", "using the observed proportion in the test's standard error"),
    "sqrt(estimate * (1 - estimate) / n)",
)

test.formula(
    "statistic = (estimate - null_value) / standard_error",
    "The test statistic, with its sign",
    symbol={is_z: "z", ~is_z: "t"},
    note=r"The statistic counts the standard errors from the value $\theta_0$ in $H_0$ to the estimate.",
    tolerance_units=3,
)

DF_IS_N = Mistake("df_is_n", "taking the number of values as the degrees of freedom")
df_of_one, df_of_two = test.cases(
    "df",
    {~two & ~is_z: "n - 1", two & ~is_z: "sizes[1] + sizes[2] - 2"},
    "The degrees of freedom",
    Count(1),
    symbol=r"\mathrm{df}",
    note="Each mean that was estimated for the variance uses up one degree of freedom.",
)
df_of_one.wrong_formula(DF_IS_N, "n")
df_of_two.wrong_formula(DF_IS_N, "sum(sizes)")
df_of_one.wrong_formula(UNPAIRED, "2 * n - 2", when=paired)


@test.part(
    "The critical value $c$ from the table, as a positive number",
    Number(1, 64),
    symbol="c",
    hint="Does the alternative hypothesis have one tail or two?",
    note={
        two_sided: r"$H_1$ has two tails, which share $\alpha$. So read the column << tail >>.",
        ~two_sided: r"$H_1$ has one tail, which takes all of $\alpha$. So read the column << tail >>.",
    },
)
def critical_value(tail: Exact, df: Exact | None) -> Exact:
    return table_value(tail, df)


@critical_value.mistake("confusing the one-tailed and the two-tailed critical value")
def other_tail(alpha: Exact, tail: Exact, df: Exact | None) -> Exact:
    return table_value(alpha / 2 if tail == alpha else alpha, df)


@critical_value.mistake("using the normal distribution in place of t", when=~is_z)
def normal_for_t(tail: Exact) -> Exact:
    return table_value(tail, None)


@test.part(
    "The $p$-value. Round $z$ to 2 decimals, and use this table of $\\Phi(z)$.\n\n<< phi_table >>",
    Probability(),
    when=is_z,
    note=r"""This is the probability under $H_0$ of a statistic at least as extreme. For a negative $z$, use
    $\Phi(z) = 1 - \Phi(-z)$.""",
    formula={two_sided: r"2 (1 - \Phi(|z|))", greater: r"1 - \Phi(z)", less: r"\Phi(z)"},
    work={two_sided: "2 (1 - << phi(statistic | abs) >>)", greater: "1 - << phi(statistic) >>"},
)
def p_value(statistic: Exact, alternative: Alternative) -> Exact:
    return {"two-sided": 2 * (1 - phi(abs(statistic))), "greater": 1 - phi(statistic), "less": phi(statistic)}[
        alternative
    ]


@test.part(
    "Is $H_0$ rejected?",
    YesNo(),
    hint="Compare your statistic with the critical value, in the direction of the alternative hypothesis.",
    note={
        two_sided: "Reject if the size of the statistic << rounded(statistic) >> is above << critical_value >>.",
        greater: "Reject if the statistic << rounded(statistic) >> is above << critical_value >>.",
        less: "Reject if the statistic << rounded(statistic) >> is below << -critical_value >>.",
    },
)
def reject(statistic: Exact, critical_value: Exact, alternative: Alternative) -> bool:
    towards = {"two-sided": abs(statistic), "greater": statistic, "less": -statistic}[alternative]
    return compare(towards, critical_value) > 0


reject.route(lambda p_value, alpha: compare(p_value, alpha) < 0, when=is_z)


@test.step(symbol=r"c_{\alpha/2}")
def two_tailed(given: Evidence, critical_value: Exact, df: Exact | None) -> Exact:
    return critical_value if given.alternative == "two-sided" else table_value(given.alpha / 2, df)


test.cases(
    "margin",
    {~proportion: "two_tailed * standard_error", proportion: "two_tailed * sqrt(estimate * (1 - estimate) / n)"},
    "The half-width of the interval",
    Number(low=0),
    askable=False,
    symbol="m",
    note="The interval has two tails whatever $H_1$ says, so it uses the column << alpha / 2 >>.",
)


@test.part(
    {
        ~proportion: "The two-sided << 100 - 100 * alpha >>% confidence interval, lower end first",
        proportion: """The two-sided << 100 - 100 * alpha >>% confidence interval, lower end first. Take its standard
        error from the observed proportion""",
    },
    Vector(),
    hint="Go a table value times the standard error to each side of the estimate.",
    note="These are the values that the data leave plausible: the estimate, less and plus the half-width.",
    entry="<< estimate >> << tex('+' if i else '-') >> << margin >>",
    tolerance_units=4,
)
def interval(estimate: Exact, margin: Exact) -> Point:
    return estimate - margin, estimate + margin


@test.meaning(
    "What may be concluded from the test?",
    {
        "unusual": "Data like these would be unusual if $H_0$ were true, which is evidence for $H_1$.",
        "open": "Data like these would not be unusual if $H_0$ were true, so the question stays open.",
        "proved": "The data agree with $H_0$ well enough to show that it is true, and that $H_1$ is false.",
        "probability": r"Given these data, the probability that $H_0$ is true is less than $\alpha$.",
    },
    hint="A test asks how surprising the data would be if the null hypothesis were true.",
    note="""A test assumes $H_0$ and asks how unusual the data are. So it gives no probability for $H_0$ itself. To
    reject is to find the data unusual. Not to reject proves nothing, since more data might show a difference.""",
)
def conclusion(reject: bool) -> str:
    return "unusual" if reject else "open"


@test.draw
def draw(
    rng: Rng,
    test: Literal["paired", "one-sample", "two-sample", "z", "proportion"] = "paired",
    size: Annotated[int, Field(ge=4, le=6)] = 5,
    summaries: bool = False,
    alternative: Literal["any", "two-sided", "greater", "less"] = "any",
    story: Story = "models",
) -> Evidence:
    """With `summaries`, a one-sample or two-sample test gives means and standard deviations in place of values."""
    side: Alternative = rng.choice(get_args(Alternative)) if alternative == "any" else alternative
    alpha, groups = rng.choice(LEVELS), 2 if test == "two-sample" else 1
    is_summary = test == "z" or (summaries and test in ("one-sample", "two-sample"))
    n = rng.integer(3, 10 if test == "z" else 5) ** 2 if is_summary else size
    df = None if test in ("z", "proportion") else groups * (n - 1)
    aim = share_of_critical(rng) * float(table_value(alpha / 2 if side == "two-sided" else alpha, df))
    aim *= {"greater": 1, "less": -1}.get(side) or rng.choice((1, -1))
    data: dict[str, Any] = {"null_value": rng.integer(20, 60) if test in ("one-sample", "z") else 0}
    level = data["null_value"] or rng.integer(70, 82)
    if test == "proportion":
        null, n = rng.decimal(0.6, 0.85, 0.05), 10 * rng.integer(7, 40)
        successes = min(n, round(n * float(null) + aim * math.sqrt(n * null * (1 - null))))
        data = {"null_value": null, "trials": n, "successes": successes}
    elif is_summary:
        stds = rng.integers(2, 9 if groups == 1 else 6, groups)
        means = (level + ratio(round(10 * aim * math.hypot(*stds) / math.sqrt(n)), 10), level)
        summarised = tuple(Summary(n=n, mean=mean, std=std) for mean, std in zip(means, stds, strict=False))
        data |= {"summaries": summarised, "known_std": test == "z"}
    else:
        noise = [_noise(rng, n) for _ in range(groups)]
        gap = aim * math.sqrt(sum(statistics.variance(each) for each in noise) / n)
        base = [level + step for step in rng.integers(-6, 6, n)] if test == "paired" else [level] * n
        shift = round(gap - statistics.mean(noise[0]) + (statistics.mean(noise[1]) if groups == 2 else 0))
        first = tuple(at + shift + step for at, step in zip(base, noise[0], strict=True))
        second = tuple(base) if test == "paired" else tuple(level + step for step in noise[-1])
        data |= {"samples": (first,) if test == "one-sample" else (first, second), "paired": test == "paired"}
        if max(first) >= 100:
            raise Unfair("accuracies are below 100%")
    return Evidence(**data, alternative=side, alpha=alpha, story=story)


def _noise(rng: Rng, size: int) -> Sequence[int]:
    """Whole numbers that vary, and whose mean has one decimal at most."""
    while True:
        values = rng.integers(-4, 4, size)
        if 10 * sum(values) % size == 0 and len(set(values)) > 2:
            return values


@test.fair("the statistic is of a usual size, and clear of the critical value")
def clear_decision(statistic: Exact, critical_value: Exact, is_z: bool) -> bool:
    return 0.5 <= abs(float(statistic)) <= (3.5 if is_z else 7) and is_clear_of(statistic, critical_value)


@test.fair("rounding z twice leads to the same entry of the table")
def clear_entry(statistic: Exact, is_z: bool) -> bool:
    return not is_z or abs(abs(100 * float(statistic)) % 1 - 0.5) > 0.2
