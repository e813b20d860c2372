"""Find the best threshold on a numeric attribute, by entropy or Gini impurity."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Exact,
    Figure,
    Given,
    Grid,
    Matrix,
    Names,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Unfair,
    Vector,
    by_value,
    compare,
    drawing,
    highest,
    lead,
    log2,
    lowest,
    mean,
    require,
    strip,
    table,
    tex,
)
from mlexam.authoring.impurities import (
    ENTROPY_FOR_GINI,
    GINI_FOR_ENTROPY,
    add_wrong_logarithms,
    entropy_sum,
    gini_sum,
    weighted_sum,
)
from mlexam.solvers import numeric_split as solver
from mlexam.solvers.impurity import Counts, entropy, gini, weighted_mean

Criterion = Literal["entropy", "gini"]

MAX_ROWS = 500
MOST_IN_A_ROW = 14
CLEAR_LEAD = 0.02

Story = Literal["plain", "customers"]


class Column(Given):
    values: Nums
    labels: Names
    criterion: Annotated[Criterion, Convention("gini", GINI_FOR_ENTROPY), Convention("entropy", ENTROPY_FOR_GINI)] = (
        "entropy"
    )
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.values) == len(self.labels), f"{len(self.values)} values have {len(self.labels)} labels")
        require(len(self.values) <= MAX_ROWS, f"there are {len(self.values)} rows, and the limit is {MAX_ROWS}")
        require(len(set(self.values)) > 1, "a split needs at least two different values")

    @cached_property
    def classes(self) -> Names:
        return tuple(sorted(set(self.labels)))

    @property
    def counts(self) -> Counts:
        return tuple(map(self.labels.count, self.classes))

    @property
    def ascending(self) -> list[tuple[Exact, str]]:
        return sorted(zip(self.values, self.labels, strict=True), key=lambda row: by_value(row[0]))

    def measure(self, counts: Counts) -> Exact:
        return entropy(counts) if self.criterion == "entropy" else gini(counts)

    def sides(self, threshold: Exact) -> tuple[Counts, Counts]:
        return solver.sides(self.values, self.labels, self.classes, threshold)

    def sizes(self, threshold: Exact) -> list[int]:
        return [sum(counts) for counts in self.sides(threshold)]


def row_table(rows: Iterable[tuple[Exact, str]]) -> Grid:
    return strip((tex("x"), "Class"), rows, MOST_IN_A_ROW)


split = Template(
    "numeric-split",
    "Splitting on a numeric attribute",
    Column,
    r"""
    A node of a decision tree holds these examples, and is to be split by a test $x \le t$.
    << row_table(zip(values, labels)) >>
    """,
    parts=["impurity", "thresholds", "gains", "best_threshold"],
    closing="<< threshold_line >>",
    helpers=[entropy_sum, gini_sum, weighted_sum, row_table],
)
split.stories({"customers": "A shop predicts how its customers respond to an offer from their age $x$."})
by_gini = split.has("criterion", "gini")


@split.form
def out_of_order(values: Point) -> bool:
    return list(values) != sorted(values, key=by_value)


split.passage(
    "thresholds",
    "The candidate thresholds $t$ are all the midpoints between adjacent distinct values of $x$.",
    about=["thresholds"],
)
split.passage("gini", "The impurity $I$ is the Gini impurity.", when=by_gini, about=["impurity"])
split.passage(
    "entropy", r"The impurity $I$ is the entropy in bits, with $0 \log_2 0 = 0$.", when=~by_gini, about=["impurity"]
)
split.passage(
    "gain",
    "The gain of a split is the impurity of the node minus that of its two children, weighted by their sizes.",
    about=["gains"],
)


@split.part(
    "The impurity $I(S)$ of the node",
    Number(low=0),
    note="The impurity says how mixed the classes are before the split. It is 0 if there is only one class.",
    symbol="I(S)",
    formula={by_gini: r"1 - \sum_c p_c^2", ~by_gini: r"-\sum_c p_c \log_2 p_c"},
    work={by_gini: "<< gini_sum(counts) >>", ~by_gini: "<< entropy_sum(counts) >>"},
    tolerance_units=2,
)
def impurity(given: Column) -> Exact:
    return given.measure(given.counts)


@split.part(
    "The candidate thresholds, in ascending order",
    Vector(),
    hint="Sort the values, and take the midpoint of each two neighbours that differ.",
    note="""All thresholds between two neighbouring values give the same split, so one of them is enough.
    Sort the examples, and take the midpoint of each two neighbouring values. << row_table(ascending) >>""",
)
def thresholds(values: Point) -> Point:
    return solver.thresholds(values)


@thresholds.mistake("taking midpoints of the rows without sorting them", when=out_of_order)
def unsorted(values: Point) -> Point:
    return solver.midpoints(values)


@split.step("The impurities of the two children at each threshold", Matrix(), quiet=True)
def children(given: Column, thresholds: Point) -> Rows:
    return tuple(tuple(map(given.measure, given.sides(threshold))) for threshold in thresholds)


add_wrong_logarithms(impurity, children, when=~by_gini)


@split.part(
    "The gain at each threshold, in the same order",
    lambda classes: Vector(high=len(classes)),
    note=r"""Count the classes (<< listed(classes) >>) in the left child $L$, where $x \le t$, and in the right child
        $R$. << child_table >>""",
    formula=r"\mathrm{Gain}(t) = I(S) - \frac{|L|}{|S|} I(L) - \frac{|R|}{|S|} I(R)",
    entry=r"""\mathrm{Gain}(<< thresholds[i] >>) =
        << impurity >> - << weighted_sum(children[i], given.sizes(thresholds[i]), ' - ') >>""",
    tolerance_units=2,
    points=3,
)
def gains(given: Column, impurity: Exact, thresholds: Point, children: Rows) -> Point:
    return tuple(impurity - weighted_mean(pair, given.sizes(t)) for t, pair in zip(thresholds, children, strict=True))


@gains.mistake("averaging the children without weighting them by size")
def unweighted(impurity: Exact, children: Rows) -> Point:
    return tuple(impurity - mean(pair) for pair in children)


@split.part(
    "The best threshold",
    Number(),
    hint="Take the threshold with the highest gain.",
    note="The best threshold is the one with the highest gain. It leaves the purest children.",
)
def best_threshold(thresholds: Point, gains: Point) -> Exact:
    return thresholds[highest(dict(enumerate(gains)), tie="two thresholds tie for the highest gain")]


@best_threshold.mistake("choosing the split whose children are the most impure")
def most_impure(thresholds: Point, gains: Point) -> Exact:
    return thresholds[lowest(dict(enumerate(gains)))]


@split.part(
    "The gain at the best threshold",
    Number(),
    formula=r"\mathrm{Gain}(<< best_threshold >>)",
    hint="Read it off the list of gains.",
    tolerance_units=2,
)
def best_gain(thresholds: Point, gains: Point, best_threshold: Exact) -> Exact:
    # A student's threshold need not be one of their candidates.
    gaps = {position: abs(threshold - best_threshold) for position, threshold in enumerate(thresholds)}
    return gains[lowest(gaps)]


@split.meaning(
    "The node is split at the best threshold. Which children still hold more than one class, and need another split?",
    {
        "left": r"Only the child with $x \le t$.",
        "right": "Only the child with $x > t$.",
        "both": "Both children.",
        "neither": "Neither child.",
    },
    hint="List the classes on each side of your best threshold.",
    note="""The children have the class counts $<< given.sides(best_threshold)[0] >>$ and
    $<< given.sides(best_threshold)[1] >>$. A child with only one class is pure, and becomes a leaf.""",
)
def still_mixed(given: Column, best_threshold: Exact) -> str:
    left, right = (sum(map(bool, counts)) > 1 for counts in given.sides(best_threshold))
    return "both" if left and right else "left" if left else "right" if right else "neither"


for amount in (impurity, children, gains, best_gain):
    amount.within(0, lambda classes: log2(len(classes)))
thresholds.within("values")
best_threshold.within("values")


@split.exhibit
def child_table(given: Column, thresholds: Point, children: Rows) -> Grid:
    return table(
        ((t, *given.sides(t), *pair) for t, pair in zip(thresholds, children, strict=True)),
        header=map(tex, ("t", "L", "R", "I(L)", "I(R)")),
    )


@split.exhibit
def threshold_line(given: Column, thresholds: Point, gains: Point) -> Figure:
    # Fixed data may have a tie, if the best threshold is not asked.
    top = max(gains, key=by_value)
    winners = [threshold for threshold, gain in zip(thresholds, gains, strict=True) if compare(gain, top) == 0]
    layers = [
        drawing.Dots([value for value, own in given.ascending if own == label], series, name=label)
        for series, label in enumerate(given.classes)
    ]
    best = drawing.Dots(winners, len(layers), name="best threshold", emphasis=True)
    return drawing.number_line(*layers, best, description="The examples by class, and the best threshold.", label="x")


@split.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=6, le=10)] = 7,
    classes: Literal[2, 3] = 2,
    criterion: Criterion = "entropy",
    story: Story = "customers",
) -> Column:
    names = ("Yes", "No") if classes == 2 else ("A", "B", "C")
    labels = [rng.choice(names) for _ in range(size)]
    if min(map(labels.count, names)) < (2 if classes == 2 else 1):
        raise Unfair("every class is well represented")
    return Column(values=rng.sample(range(18, 90, 2), size), labels=tuple(labels), criterion=criterion, story=story)


@split.fair("one threshold is clearly the best, and does not separate the classes perfectly")
def clear_winner(impurity: Exact, gains: Point) -> bool:
    return lead(gains) >= CLEAR_LEAD and lead([impurity, *gains]) >= CLEAR_LEAD
