"""Compare attributes by information gain, gain ratio and Gini impurity, from their class counts."""

from mlexam.authoring import (
    UNDEFINED,
    Choice,
    Each,
    Exact,
    Grid,
    Names,
    Number,
    Probability,
    Template,
    highest,
    lead,
    lowest,
    ratio,
    require,
    rounded,
    table,
)
from mlexam.authoring.impurities import add_wrong_logarithms, entropy_sum, gini_sum, weighted_sum
from mlexam.solvers import impurity
from mlexam.solvers.impurity import Counts
from mlexam.templates.classifiers._count_tables import Branches, CountTables, draw

CLEAR_LEAD = 0.01


def score_table(measure: str, scores: Each[Exact]) -> Grid:
    return table(((name, rounded(score)) for name, score in scores.items()), header=("Attribute", measure))


criteria = Template(
    "split-criteria",
    "Split criteria",
    CountTables,
    r"""
    The examples $S$ at a node of a decision tree can be split on any of these attributes. The table counts the examples
    of each class that have each value. << count_table >>
    A split has one branch for each value, whatever the criterion. Entropies are in bits ($\log_2$), and
    $0 \log_2 0 = 0$. The gain ratio is the information gain divided by the split information, and every attribute
    competes for the best ratio, however low its gain.
    """,
    parts=["gain.*", "gain_ratio.*", "weighted_gini.*", "best.gain_ratio"],
    helpers=[entropy_sum, gini_sum, weighted_sum, score_table],
)
criteria.draw(draw)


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
    units=2,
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
    formula=r"\mathrm{Gain}(<< attribute >>) = H(S) - \sum_v \frac{|S_v|}{|S|} H(S_v)",
    work="<< entropy >> - << weighted_sum(branch_entropy.of(attribute), sizes[attribute], ' - ') >>",
    units=2,
    points=2,
)
def gain(sizes: dict[str, Counts], attribute: str, entropy: Exact, branch_entropy: Each[Exact]) -> Exact:
    return entropy - impurity.weighted_mean(branch_entropy.of(attribute), sizes[attribute])


@criteria.part(
    "The split information of << attribute >>",
    Number(low=0),
    id="split_info.{attribute}",
    formula=r"\mathrm{SplitInfo}(<< attribute >>) = -\sum_v \frac{|S_v|}{|S|} \log_2 \frac{|S_v|}{|S|}",
    work="<< entropy_sum(sizes[attribute]) >>",
    units=2,
)
def split_info(sizes: dict[str, Counts], attribute: str) -> Exact:
    return impurity.entropy(sizes[attribute])


add_wrong_logarithms(entropy, branch_entropy, split_info)


@criteria.part(
    "The gain ratio of << attribute >>",
    Number(),
    id="gain_ratio.{attribute}",
    formula=r"\mathrm{GainRatio}(<< attribute >>) = \frac{\mathrm{Gain}}{\mathrm{SplitInfo}}",
    work=r"\frac{<< gain >>}{<< split_info >>}",
    units=2,
)
def gain_ratio(gain: Exact, split_info: Exact) -> Exact:
    return ratio(gain, split_info)


@gain_ratio.mistake("dividing the gain by the class entropy instead of the split information")
def over_entropy(gain: Exact, entropy: Exact) -> Exact:
    return ratio(gain, entropy)


@criteria.step(
    "The Gini impurity of the branch << attribute >> = << value >>",
    Probability(),
    id="gini.{attribute}.{value}",
    formula="G(S_{<< value >>})",
    work="<< gini_sum(branches[attribute][value]) >>",
)
def branch_gini(branches: Branches, attribute: str, value: str) -> Exact:
    return impurity.gini(branches[attribute][value])


@gini.mistake("taking the sum of the squared shares as the Gini impurity")
def purity(totals: Counts) -> Exact:
    return 1 - impurity.gini(totals)


@branch_gini.mistake("taking the sum of the squared shares as the Gini impurity")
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


@criteria.exhibit
def count_table(given: CountTables) -> Grid:
    return table(
        ((name, value, *counts) for name, values in given.attributes.items() for value, counts in values.items()),
        header=("Attribute", "Value", *(f"Class {number}" for number, _ in enumerate(given.totals, 1))),
    )


@criteria.fair("each criterion has a clear winner")
def clear_winners(gain: Each[Exact], gain_ratio: Each[Exact], weighted_gini: Each[Exact]) -> bool:
    leads = lead(gain.values()), lead(gain_ratio.values()), lead(weighted_gini.values(), lowest_wins=True)
    return min(leads) >= CLEAR_LEAD
