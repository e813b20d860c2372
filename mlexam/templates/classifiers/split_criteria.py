"""Compare attributes by information gain, gain ratio and Gini impurity, from their class counts."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    UNDEFINED,
    Choice,
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    Name,
    Names,
    Number,
    Probability,
    Rng,
    Template,
    Unfair,
    approximate,
    highest,
    lead,
    log2,
    lowest,
    mean,
    require,
    rounded,
    table,
)
from mlexam.authoring.impurities import GINI_FOR_ENTROPY, add_wrong_logarithms, entropy_sum, gini_sum, weighted_sum
from mlexam.solvers import impurity
from mlexam.solvers.impurity import Counts

ATTRIBUTES = ("Income", "Debt", "Savings", "Rent")
LEVELS = {2: ("Low", "High"), 3: ("Low", "Medium", "High")}
MAX_COUNT = 10**9
LEAST_GAIN = 0.03
CLEAR_GAP = 0.005
CLEAR_LEAD = 0.01
ATTEMPTS = 50

Branches = dict[str, dict[str, Counts]]


class CountTables(Given):
    attributes: dict[Name, dict[Name, tuple[Annotated[int, Field(ge=0, le=MAX_COUNT)], ...]]]

    def check(self) -> None:
        require(self.attributes and all(self.attributes.values()), "there must be attributes, each with its values")
        lengths = {len(counts) for values in self.attributes.values() for counts in values.values()}
        require(len(lengths) == 1, "every value needs one count for each class")
        require(sum(self.totals), "there are no examples")
        for name, values in self.attributes.items():
            own = _class_totals(values.values())
            require(own == self.totals, f"the class totals of '{name}' are {own}, but the first's are {self.totals}")

    @cached_property
    def totals(self) -> Counts:
        return _class_totals(next(iter(self.attributes.values())).values())

    @cached_property
    def branches(self) -> Branches:
        """Without the values that no example has."""
        return {
            name: {value: counts for value, counts in values.items() if any(counts)}
            for name, values in self.attributes.items()
        }

    @cached_property
    def sizes(self) -> dict[str, Counts]:
        return {name: tuple(map(sum, values.values())) for name, values in self.branches.items()}


def _class_totals(branches: Iterable[Counts]) -> Counts:
    return tuple(map(sum, zip(*branches, strict=True)))


def score_table(measure: str, scores: Each[Exact]) -> Grid:
    return table(((name, rounded(score)) for name, score in scores.items()), header=("Attribute", measure))


criteria = Template(
    "split-criteria",
    "Split criteria",
    CountTables,
    """
    The examples $S$ at a node of a decision tree can be split on any of these attributes. The table counts the examples
    of each class that have each value. << count_table >>
    """,
    parts=["gain.*", "gain_ratio.*", "weighted_gini.*", "best.gain_ratio"],
    helpers=[entropy_sum, gini_sum, weighted_sum, score_table],
)
criteria.passage("branches", "A split has one branch for each value, whatever the criterion.")
criteria.passage("bits", r"Entropies are in bits ($\log_2$), and $0 \log_2 0 = 0$.")
criteria.passage(
    "gain_ratio",
    """The gain ratio is the information gain divided by the split information, and every attribute competes for the
    best ratio, however low its gain.""",
)


@criteria.index
def attribute(branches: Branches) -> Names:
    return tuple(branches)


@criteria.index
def value(branches: Branches, attribute: str) -> Names:
    return tuple(branches[attribute])


@criteria.part(
    "The entropy $H(S)$ of all the examples",
    Number(low=0),
    formula=r"H(S) = -\sum_c p_c \log_2 p_c",
    work="<< entropy_sum(totals) >>",
    tolerance_units=2,
)
def entropy(totals: Counts) -> Exact:
    return impurity.entropy(totals)


@criteria.part(
    "The Gini impurity $G(S)$ of all the examples",
    Probability(),
    formula=r"G(S) = 1 - \sum_c p_c^2",
    work="<< gini_sum(totals) >>",
)
def gini(totals: Counts) -> Exact:
    return impurity.gini(totals)


@criteria.step(
    "The entropy of the branch << attribute >> = << value >>",
    Number(low=0),
    id="entropy.{attribute}.{value}",
    formula="H(S_{<< value >>})",
    work="<< entropy_sum(branches[attribute][value]) >>",
)
def branch_entropy(branches: Branches, attribute: str, value: str) -> Exact:
    return impurity.entropy(branches[attribute][value])


@criteria.part(
    "The information gain of << attribute >>",
    Number(),
    id="gain.{attribute}",
    symbol=r"\mathrm{Gain}(<< attribute >>)",
    formula=r"H(S) - \sum_v \frac{|S_v|}{|S|} H(S_v)",
    work="<< entropy >> - << weighted_sum(branch_entropy.of(attribute), sizes[attribute], ' - ') >>",
    tolerance_units=2,
    points=2,
)
def gain(sizes: dict[str, Counts], attribute: str, entropy: Exact, branch_entropy: Each[Exact]) -> Exact:
    return entropy - impurity.weighted_mean(branch_entropy.of(attribute), sizes[attribute])


@criteria.part(
    "The split information of << attribute >>",
    Number(low=0),
    id="split_info.{attribute}",
    symbol=r"\mathrm{SplitInfo}(<< attribute >>)",
    formula=r"-\sum_v \frac{|S_v|}{|S|} \log_2 \frac{|S_v|}{|S|}",
    work="<< entropy_sum(sizes[attribute]) >>",
    tolerance_units=2,
)
def split_info(sizes: dict[str, Counts], attribute: str) -> Exact:
    return impurity.entropy(sizes[attribute])


add_wrong_logarithms(entropy, branch_entropy, split_info)


gain_ratio = criteria.formula(
    "gain_ratio = gain / split_info",
    "The gain ratio of << attribute >>",
    id="gain_ratio.{attribute}",
    symbol=r"\mathrm{GainRatio}(<< attribute >>)",
    tolerance_units=2,
)
gain_ratio.wrong_formula(
    Mistake("over_entropy", "dividing the gain by the class entropy instead of the split information"), "gain / entropy"
)


@criteria.step(
    "The Gini impurity of the branch << attribute >> = << value >>",
    Probability(),
    id="gini.{attribute}.{value}",
    formula="G(S_{<< value >>})",
    work="<< gini_sum(branches[attribute][value]) >>",
)
def branch_gini(branches: Branches, attribute: str, value: str) -> Exact:
    return impurity.gini(branches[attribute][value])


PURITY = Mistake("purity", "taking the sum of the squared shares as the Gini impurity")


@gini.mistake(PURITY)
def purity(totals: Counts) -> Exact:
    return 1 - impurity.gini(totals)


@branch_gini.mistake(PURITY)
def branch_purity(branches: Branches, attribute: str, value: str) -> Exact:
    return 1 - impurity.gini(branches[attribute][value])


@criteria.part(
    "The weighted Gini impurity after splitting on << attribute >>",
    Probability(),
    id="weighted_gini.{attribute}",
    formula=r"G(<< attribute >>) = \sum_v \frac{|S_v|}{|S|} G(S_v)",
    work="<< weighted_sum(branch_gini.of(attribute), sizes[attribute]) >>",
    points=2,
)
def weighted_gini(sizes: dict[str, Counts], attribute: str, branch_gini: Each[Exact]) -> Exact:
    return impurity.weighted_mean(branch_gini.of(attribute), sizes[attribute])


def one_attribute(branches: Branches) -> Choice:
    return Choice(tuple(branches))


@criteria.part(
    "The best attribute by information gain",
    one_attribute,
    id="best.gain",
    hint="A good split removes much entropy.",
    note="The highest gain wins. << score_table('Gain', gain) >>",
)
def best_by_gain(gain: Each[Exact]) -> str:
    return highest(gain, tie="two attributes tie for the highest gain")


@criteria.part(
    "The best attribute by gain ratio",
    one_attribute,
    id="best.gain_ratio",
    hint="A good split has much gain for its split information.",
    note="The highest gain ratio wins. << score_table('Gain ratio', gain_ratio) >>",
)
def best_by_ratio(gain_ratio: Each[Exact]) -> str:
    defined = {name: score for name, score in gain_ratio.items() if score is not UNDEFINED}
    require(defined, "no attribute splits the examples, so none has a gain ratio")
    return highest(defined, tie="two attributes tie for the highest gain ratio")


@criteria.part(
    "The best attribute by weighted Gini impurity",
    one_attribute,
    id="best.weighted_gini",
    hint="A good split leaves little impurity.",
    note="The lowest impurity wins. << score_table('Weighted Gini', weighted_gini) >>",
)
def best_by_gini(weighted_gini: Each[Exact]) -> str:
    return lowest(weighted_gini, tie="two attributes tie for the lowest weighted Gini impurity")


@best_by_gini.mistake("choosing the highest weighted Gini impurity")
def most_impure(weighted_gini: Each[Exact]) -> str:
    return highest(weighted_gini)


UNWEIGHTED = Mistake("unweighted", "averaging the branches without weighting them by size", guarded=False)


@gain.mistake(UNWEIGHTED)
def unweighted_gain(attribute: str, entropy: Exact, branch_entropy: Each[Exact]) -> Exact:
    return entropy - mean(branch_entropy.of(attribute))


@gain.mistake(Mistake("not_subtracted", "reporting the weighted entropy of the branches as the gain", guarded=False))
def not_subtracted(sizes: dict[str, Counts], attribute: str, branch_entropy: Each[Exact]) -> Exact:
    return impurity.weighted_mean(branch_entropy.of(attribute), sizes[attribute])


weighted_gini.wrong_formula(UNWEIGHTED, "mean(branch_gini)")
entropy.mistake(GINI_FOR_ENTROPY)(gini.rule.function)
branch_entropy.mistake(GINI_FOR_ENTROPY)(branch_gini.rule.function)
for in_bits in (entropy, branch_entropy, gain):
    in_bits.within(0, lambda totals: log2(len(totals)))
gain_ratio.within(0, 1)


@criteria.exhibit
def count_table(given: CountTables) -> Grid:
    return table(
        ((name, value, *counts) for name, values in given.attributes.items() for value, counts in values.items()),
        header=("Attribute", "Value", *(f"Class {number}" for number, _ in enumerate(given.totals, 1))),
    )


@criteria.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=24, le=60)] = 30,
    attributes: Annotated[int, Field(ge=2, le=4)] = 2,
    values: Annotated[int, Field(ge=2, le=3)] = 2,
) -> CountTables:
    # Even classes would have an entropy of 1, which takes no work.
    minority = rng.integer(size // 4, 2 * size // 5)
    totals = rng.shuffled((minority, size - minority))
    return CountTables(attributes={name: _branches(rng, totals, values) for name in ATTRIBUTES[:attributes]})


def _branches(rng: Rng, totals: Counts, values: int) -> dict[str, Counts]:
    for _ in range(ATTEMPTS):
        branches = tuple(zip(*(_shared_out(rng, count, values) for count in totals), strict=True))
        gain = approximate(impurity.gain(branches))
        if gain >= LEAST_GAIN and abs(gain / approximate(impurity.split_info(branches)) - gain) >= CLEAR_GAP:
            return dict(zip(LEVELS[values], branches, strict=True))
    raise Unfair("every attribute has some gain, and a gain ratio that differs from it")


def _shared_out(rng: Rng, count: int, shares: int) -> list[int]:
    """No share is empty, so no branch is pure and every student has as many logarithms to take."""
    cuts = sorted(rng.sample(range(1, count), shares - 1))
    return [end - start for start, end in pairwise([0, *cuts, count])]


@criteria.fair("each criterion has a clear winner")
def clear_winners(gain: Each[Exact], gain_ratio: Each[Exact], weighted_gini: Each[Exact]) -> bool:
    leads = lead(gain.values()), lead(gain_ratio.values()), lead(weighted_gini.values(), lowest_wins=True)
    return min(leads) >= CLEAR_LEAD
