"""Compare attributes by information gain, gain ratio and Gini impurity, from their class counts."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise, permutations
from typing import Annotated, Literal, NamedTuple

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
    compare,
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
LEAST_GAIN = 0.015
CLEAR_GAP = 0.004
CLEAR_LEAD = 0.004
SPLITS_TRIED = 40
TOTALS_TRIED = 30

Branches = dict[str, dict[str, Counts]]

Story = Literal["plain", "loans"]


class CountTables(Given):
    attributes: dict[Name, dict[Name, tuple[Annotated[int, Field(ge=0, le=MAX_COUNT)], ...]]]
    story: Story = "plain"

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
criteria.stories({"loans": "A bank learns from earlier customers whether a loan is repaid (class 1) or not (class 2)."})
criteria.passage("branches", "A split has one branch for each value, whatever the criterion.")
criteria.passage("bits", r"Entropies are in bits ($\log_2$), and $0 \log_2 0 = 0$.", about=["entropy", "split_info"])
criteria.passage(
    "gain_ratio",
    """The gain ratio is the information gain divided by the split information, and every attribute competes for the
    best ratio, however low its gain.""",
    about=["gain_ratio"],
)


@criteria.index
def attribute(branches: Branches) -> Names:
    return tuple(branches)


@criteria.index
def value(branches: Branches, attribute: str) -> Names:
    return tuple(branches[attribute])


@criteria.form
def first_attribute(attribute: str, branches: Branches) -> bool:
    return attribute == next(iter(branches))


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
    formula="H(S_{<< attribute >> = << value >>})",
    work="<< entropy_sum(branches[attribute][value]) >>",
)
def branch_entropy(branches: Branches, attribute: str, value: str) -> Exact:
    return impurity.entropy(branches[attribute][value])


@criteria.part(
    "The information gain of << attribute >>",
    Number(),
    id="gain.{attribute}",
    note={first_attribute: "The gain is the entropy that the split removes. A branch counts by its size."},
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
    note={first_attribute: "This is the entropy of the branch sizes. It is high for many branches, or for even ones."},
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
    formula="G(S_{<< attribute >> = << value >>})",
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
    note={first_attribute: "This is the impurity that the split leaves, so here a lower score is better."},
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
    note="""The highest gain ratio wins. It need not have the highest gain, since a split with uneven branches has
    little split information. << score_table('Gain ratio', gain_ratio) >>""",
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


criteria.formula("record_ratio = entropy / log2(sum(totals))", kind=Probability())


@criteria.meaning(
    """A further attribute, the record number, has a different value for each example.
    Which criteria would prefer it to every attribute in the table?""",
    {
        "both": "Both the information gain and the gain ratio.",
        "gain": "The information gain, but not the gain ratio.",
        "ratio": "The gain ratio, but not the information gain.",
        "neither": "Neither of them.",
    },
    when=lambda totals: max(totals) < sum(totals),
    hint="Each of its branches holds one example. Work out its gain and its split information.",
    note=r"""Each branch is pure, so the gain is all of $H(S)$, which is << entropy >>, although the number predicts
    nothing. With $n$ examples the split information is $\log_2 n$, so the gain ratio is << record_ratio >>. Compare
    both with the scores above: the ratio works against such an attribute, but is not always enough.""",
)
def record_number(entropy: Exact, record_ratio: Exact, gain: Each[Exact], gain_ratio: Each[Exact]) -> str:
    by_gain = all(compare(entropy, score) > 0 for score in gain.values())
    by_ratio = all(score is UNDEFINED or compare(record_ratio, score) > 0 for score in gain_ratio.values())
    return "both" if by_gain and by_ratio else "gain" if by_gain else "ratio" if by_ratio else "neither"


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
    story: Story = "loans",
) -> CountTables:
    """The gain and the gain ratio choose different attributes."""
    # The record number of the meaning has the best gain ratio for half of the students.
    side = rng.choice([1, -1])
    for _ in range(TOTALS_TRIED):
        # Even classes would have an entropy of 1, which takes no work.
        minority = rng.integer(size // 6, 9 * size // 20)
        totals = rng.shuffled((minority, size - minority))
        record_ratio = _bits(totals) / math.log2(size)
        for splits in _disagreeing([_split(rng, totals, values) for _ in range(SPLITS_TRIED)], attributes):
            if side * (splits[0].ratio - record_ratio) > CLEAR_GAP:
                named = zip(ATTRIBUTES, rng.shuffled(splits), strict=False)
                tables = {name: dict(zip(LEVELS[values], each.branches, strict=True)) for name, each in named}
                return CountTables(attributes=tables, story=story)
    raise Unfair("every attribute has some gain, and the gain and the gain ratio clearly disagree")


def _disagreeing(splits: list["_Split"], count: int) -> Iterator[list["_Split"]]:
    """Lists of `count` splits, of which the first has the best gain ratio and the second the best gain."""
    useful = [each for each in splits if each.gain >= LEAST_GAIN and abs(each.ratio - each.gain) >= CLEAR_GAP]
    for by_ratio, by_gain in permutations(useful, 2):
        most_gain, most_ratio = by_gain.gain - CLEAR_LEAD, by_ratio.ratio - CLEAR_LEAD
        if by_ratio.gain < most_gain and by_gain.ratio < most_ratio:
            others = [each for each in useful if each.gain < most_gain and each.ratio < most_ratio][: count - 2]
            if len(others) == count - 2:
                yield [by_ratio, by_gain, *others]


class _Split(NamedTuple):
    """Scored in floats, which screen many splits quickly."""

    branches: tuple[Counts, ...]
    gain: float
    ratio: float


def _split(rng: Rng, totals: Counts, values: int) -> _Split:
    branches: tuple[Counts, ...] = ((0,),)
    while not all(map(sum, branches)):
        branches = tuple(zip(*(_shared_out(rng, count, values) for count in totals), strict=True))
    gain = _bits(totals) - sum(sum(counts) * _bits(counts) for counts in branches) / sum(totals)
    return _Split(branches, gain, gain / _bits(tuple(map(sum, branches))))


def _bits(counts: Counts) -> float:
    return -sum(count / sum(counts) * math.log2(count / sum(counts)) for count in counts if count)


def _shared_out(rng: Rng, count: int, shares: int) -> list[int]:
    cuts = sorted(rng.sample(range(count + 1), shares - 1))
    return [end - start for start, end in pairwise([0, *cuts, count])]


@criteria.fair("each criterion has a clear winner")
def clear_winners(gain: Each[Exact], gain_ratio: Each[Exact], weighted_gini: Each[Exact]) -> bool:
    leads = lead(gain.values()), lead(gain_ratio.values()), lead(weighted_gini.values(), lowest_wins=True)
    return min(leads) >= CLEAR_LEAD
