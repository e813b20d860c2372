"""One round of AdaBoost: the weak classifier's error and vote, and the new weights."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Grid,
    Members,
    Mistake,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    compare,
    exact,
    lead,
    ratio,
    require,
    strip,
    terms,
    tex,
    total,
)
from mlexam.authoring.meanings import trend
from mlexam.solvers import adaboost as solver

MAX_EXAMPLES = 500
MOST_IN_A_ROW = 12
LEAST_PERCENT = 3
MOST_SLIPS = 2

RowNumbers = tuple[int, ...]
Sign = Literal[-1, 1]

SIGNS: tuple[Sign, ...] = (-1, 1)

Story = Literal["plain", "spam"]


class Round(Given):
    labels: tuple[Sign, ...]
    predictions: tuple[Sign, ...]
    weights: Nums | None = None
    story: Story = "plain"

    def check(self) -> None:
        size = len(self.labels)
        require(size, "there are no examples")
        require(size <= MAX_EXAMPLES, f"there are {size} examples, and the limit is {MAX_EXAMPLES}")
        require(len(self.predictions) == size, f"{size} labels have {len(self.predictions)} predictions")
        if self.weights is not None:
            require(len(self.weights) == size, f"{size} labels have {len(self.weights)} weights")
            require(all(compare(weight, 0) >= 0 for weight in self.weights), "a weight is negative")
            require(any(self.weights), "every weight is 0")
        error = solver.weighted_error(self.shares, solver.misclassified(self.labels, self.predictions))
        require(error, "the weighted error is 0, so alpha is infinite")
        require(compare(2 * error, 1) < 0, f"the weighted error is {error}, and AdaBoost needs it below 1/2")

    @cached_property
    def shares(self) -> Point:
        return solver.normalised(self.weights or [1] * len(self.labels))

    @property
    def first_third(self) -> range:
        return range(1, max(1, len(self.labels) // 3) + 1)

    @property
    def needs_scaling(self) -> bool:
        return self.weights is not None and self.weights != self.shares


def reweighting(weight: Exact, is_wrong: bool, alpha: Exact) -> Tex:
    return tex(r"@ \cdot e^{@}" if is_wrong else r"@ \cdot e^{-@}", weight, alpha)


boost = Template(
    "adaboost",
    "AdaBoost",
    Round,
    """In one round of AdaBoost, a weak classifier $h$ makes these predictions for examples with labels $y_i$.
    << example_table >>""",
    closing=r"As a check, the new weights of the misclassified examples add up to $\frac{1}{2}$. "
    "On the new weights $h$ is no better than chance, so the next classifier must learn something else.",
    helpers=[reweighting],
)
boost.stories({"spam": "A spam filter combines simple rules. Each example is an email: $+1$ is spam, and $-1$ is not."})
unscaled = boost.has("needs_scaling")


@boost.form
def uneven(shares: Point) -> bool:
    return len(set(shares)) > 1


boost.passage("equal", "The examples start with equal weights $w_i$ that sum to 1.", when=~boost.has("weights"))
boost.passage("scale", "First scale the weights $w_i$ to sum to 1.", when=unscaled)
boost.passage(
    "vote",
    r"""With weighted error $\varepsilon$, the classifier's vote is
    $\alpha = \frac{1}{2} \ln \frac{1 - \varepsilon}{\varepsilon}$.""",
    about=["alpha"],
)
boost.passage(
    "update",
    r"""Each weight is then multiplied by $e^{-\alpha y_i h(x_i)}$ and divided by the normaliser $Z$, which makes the
    new weights sum to 1.""",
    about=["unnormalised"],
)


@boost.part(
    "The examples that $h$ misclassifies",
    lambda labels: Members(tuple(range(1, len(labels) + 1))),
    hint="Compare each prediction with its label.",
    note=r"These are the examples with $h(x_i) \ne y_i$.",
)
def misclassified(labels: tuple[int, ...], predictions: tuple[int, ...]) -> list[int]:
    return solver.misclassified(labels, predictions)


@boost.step()
def missed(labels: tuple[int, ...], predictions: tuple[int, ...], misclassified: RowNumbers) -> RowNumbers:
    # With equal weights nothing else ties the later parts to this paper, so a neighbour's answers would all follow.
    slips = set(solver.misclassified(labels, predictions)).symmetric_difference(misclassified)
    require(len(slips) <= MOST_SLIPS, "these are not the examples that this classifier misclassifies")
    # Otherwise ticking every example and writing 1 would earn the error.
    require(len(misclassified) < len(labels), "every example is misclassified")
    return misclassified


@boost.part(
    r"The weighted error $\varepsilon$",
    Probability(),
    note={
        unscaled: "Scaled to sum to 1, the weights are << listed(shares) >>.",
        boost.has("labels"): "Each error counts with the weight of its example.",
    },
    formula=r"\varepsilon = \sum_{h(x_i) \ne y_i} w_i",
    work="<< missed_weights >>",
)
def error(shares: Point, missed: RowNumbers) -> Exact:
    return solver.weighted_error(shares, missed)


@error.mistake("counting the errors without their weights", when=uneven)
def unweighted(shares: Point, missed: RowNumbers) -> Exact:
    return ratio(len(missed), len(shares))


@boost.part(
    r"The classifier's vote $\alpha$",
    Number(),
    note=r"The smaller the error, the larger the vote. A classifier that guesses, with $\varepsilon = 0.5$, gets none.",
    formula=r"\alpha = \frac{1}{2} \ln \frac{1 - \varepsilon}{\varepsilon}",
    work=r"\frac{1}{2} \ln \frac{1 - << error >>}{<< error >>}",
)
def alpha(error: Exact) -> Exact:
    return solver.vote_weight(error)


@alpha.mistake("leaving out the half in the classifier's vote")
def doubled(error: Exact) -> Exact:
    return 2 * solver.vote_weight(error)


@boost.step(r"The factors $e^{\alpha}$ and $e^{-\alpha}$", Vector(low=0), quiet=True, small=True)
def multipliers(alpha: Exact) -> Point:
    return solver.factors(alpha)


@boost.step(
    "The weights before normalising",
    Vector(low=0),
    note=r"A misclassified example has $y_i h(x_i) = -1$, so its weight grows. The others shrink.",
    formula=r"u_i = w_i \, e^{-\alpha y_i h(x_i)}",
    entry="u_<< i + 1 >> = << reweighting(shares[i], i + 1 in missed, alpha) >>",
    small=True,
)
def unnormalised(shares: Point, missed: RowNumbers, multipliers: Point) -> Point:
    return solver.reweighted(shares, missed, *multipliers)


@unnormalised.mistake("reversing the sign in the exponent")
def reversed_sign(shares: Point, missed: RowNumbers, multipliers: Point) -> Point:
    return solver.reweighted(shares, missed, *reversed(multipliers))


normalizer = boost.formula(
    "normalizer = sum(unnormalised)",
    "The normaliser $Z$",
    Number(low=0),
    note="The changed weights no longer add up to 1. Dividing them by their sum will put that right.",
    symbol="Z",
    formula=r"\sum_i w_i \, e^{-\alpha y_i h(x_i)}",
    tolerance_units=2,
)

new_weights = boost.formula(
    "new_weights = unnormalised / normalizer",
    "The new weights, in the order of the examples",
    Vector(low=0),
    symbol="w_@'",
    formula=r"\frac{w_i \, e^{-\alpha y_i h(x_i)}}{Z}",
    points=2,
)
new_weights.wrong_formula(Mistake("not_normalised", "not dividing by the normaliser"), "unnormalised")


normalizer.route("2 * sqrt(error * (1 - error))")
alpha.possible("alpha >= 0")
new_weights.within(0, 1)


@new_weights.route
def from_the_error(shares: Point, missed: RowNumbers, error: Exact) -> Point:
    return tuple(ratio(share / 2, error if row in missed else 1 - error) for row, share in enumerate(shares, 1))


@boost.step("The weighted error of the second classifier", Probability(), quiet=True)
def next_error(new_weights: Point, first_third: range) -> Exact:
    return total(new_weights[: len(first_third)])


@boost.meaning(
    """In the next round, a second classifier misclassifies only these examples: << listed(first_third) >>.
    How does its vote compare with that of $h$?""",
    {"rises": "It is smaller.", "falls": "It is larger.", "stays": "It is the same."},
    hint="Work out its weighted error with your new weights.",
    note="""The next round uses the new weights, so its error is << next_error >>. That of $h$ was << error >>.
    The classifier with the smaller error has the larger vote.""",
)
def next_vote(error: Exact, next_error: Exact) -> str:
    return trend(error, next_error)


@boost.exhibit
def missed_weights(shares: Point, missed: RowNumbers) -> Tex:
    return terms("@", [shares[row - 1] for row in missed])


@boost.exhibit
def example_table(given: Round) -> Grid:
    columns = {"i": range(1, len(given.labels) + 1), "y_i": given.labels, "h(x_i)": given.predictions}
    columns |= {"w_i": given.weights} if given.weights else {}
    return strip([*map(tex, columns)], zip(*columns.values(), strict=True), MOST_IN_A_ROW)


@boost.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=5, le=12)] | None = None, equal_weights: bool = False, story: Story = "spam"
) -> Round:
    """By default there are 6 examples, or 12 with equal weights, which allow only a few different errors."""
    size = size or (12 if equal_weights else 6)
    labels = rng.shuffled([*SIGNS, *SIGNS, *(rng.choice(SIGNS) for _ in range(size - 4))])
    # With equal weights the number of wrong examples fixes the error, so a small table needs every possible number.
    fewest = 1 if equal_weights and size < 10 else 2
    wrong = rng.sample(range(size), rng.integer(fewest, (size - 1) // 2))
    spare = 100 - LEAST_PERCENT * size
    cuts = sorted(rng.integers(0, spare, size - 1))
    percents = [LEAST_PERCENT + end - start for start, end in pairwise([0, *cuts, spare])]
    if not equal_weights and not 10 <= sum(percents[row] for row in wrong) <= 42:
        raise Unfair("the classifier is clearly better than chance, and clearly not perfect")
    return Round(
        labels=labels,
        predictions=tuple(-label if row in wrong else label for row, label in enumerate(labels)),
        weights=None if equal_weights else tuple(exact(percent) / 100 for percent in percents),
        story=story,
    )


@boost.fair("the second classifier is better than chance, and clearly better or worse than the first")
def clear_next_round(error: Exact, next_error: Exact) -> bool:
    return lead([error, next_error]) >= 0.005 and compare(2 * next_error, 1) < 0
