"""Frequent itemsets by Apriori, and the support, confidence and lift of rules."""

from typing import Any

from mlexam.authoring import (
    UNDEFINED,
    Each,
    Exact,
    Grid,
    Groups,
    Implications,
    Names,
    Number,
    Point,
    Probability,
    Template,
    Tex,
    Vector,
    YesNo,
    beside,
    compare,
    listed,
    ratio,
    rounded,
    table,
    tex,
)
from mlexam.authoring.named_points import braced
from mlexam.solvers import apriori as solver
from mlexam.solvers.apriori import Itemset, Level
from mlexam.templates.clustering._basket_data import Market, draw

HEADER = ("Transaction", "Items")
MOST_IN_ONE_TABLE = 6
WIDEST_HALF = 24

Itemsets = tuple[Itemset, ...]


def arrow(condition: Names, consequence: Names) -> Tex:
    return tex(r"@ \to @", braced(condition), braced(consequence))


apriori = Template(
    "association-rules",
    "Association rules",
    Market,
    r"""
    Mine these transactions with the Apriori algorithm. << transaction_table >>
    An itemset is frequent if at least << min_count >> of the transactions hold it. The candidates of each size are
    those left after joining and pruning. Support is a fraction of all the transactions. A rule is strong if its items
    together are frequent and its confidence is at least << min_confidence >>.
    """,
    parts=["level2.frequent", "level3.candidates", "strong_rules", "rule.support", "rule.confidence", "rule.lift"],
    helpers=[arrow],
)
apriori.draw(draw)


@apriori.index
def n(levels: list[Level]) -> range:
    return range(1, len(levels) + 1)


def itemsets(items: Names) -> Groups:
    return Groups(items)


@apriori.part(
    "The candidate itemsets of size << n >>",
    itemsets,
    id="level{n}.candidates",
    hint="""<% if n == 1 %>Every item is a candidate.<% else %>Join the frequent itemsets of size << n - 1 >> that
        differ only in their last item, and prune any result that has an infrequent subset.<% endif %>""",
    note="""<% if n == 1 %>Every item is a candidate.<% elif n == 2 %>Every pair of frequent items is a candidate.
        <% else %>Join the frequent itemsets of size << n - 1 >> that differ only in their last item, and prune any
        result that has an infrequent subset. << pruning_table >><% endif %>""",
)
def candidates(given: Market, n: int, frequent: Each[Itemsets]) -> list[Itemset]:
    return list(solver.join_and_prune(frequent[n - 1])) if n > 1 else solver.singletons(given.baskets)


@candidates.mistake("joining without pruning", when=lambda n: n > 2)
def unpruned(n: int, frequent: Each[Itemsets]) -> list[Itemset]:
    return list(solver.join(frequent[n - 1]))


@apriori.part(
    "The counts of the candidates of size << n >>, in dictionary order (the items in the order << listed(items) >>)",
    Vector(low=0, whole=True, open=True),
    id="level{n}.counts",
    hint="Count the transactions that hold every item of the candidate.",
    note="<< count_table >>",
    quiet=True,
)
def counts(given: Market, candidates: Itemsets) -> list[int]:
    return [given.count(itemset) for itemset in candidates]


@apriori.part(
    "The frequent itemsets of size << n >>",
    itemsets,
    id="level{n}.frequent",
    hint="Count each candidate, and keep those with a count of at least << min_count >>.",
    note="Keep the candidates with a count of at least << min_count >>. << count_table >>",
)
def frequent(candidates: Itemsets, counts: Point, min_count: int) -> list[Itemset]:
    return [itemset for itemset, count in zip(candidates, counts, strict=True) if compare(count, min_count) >= 0]


@frequent.mistake("dropping itemsets whose count equals the minimum")
def strictly_above(candidates: Itemsets, counts: Point, min_count: int) -> list[Itemset]:
    return [itemset for itemset, count in zip(candidates, counts, strict=True) if compare(count, min_count) > 0]


@apriori.part(
    "The support of the rule $<< arrow(rule.condition, rule.then) >>$",
    Probability(),
    id="rule.support",
    formula=r"\mathrm{supp}(X \to Y) = \frac{\mathrm{count}(X \cup Y)}{N}",
    work=r"\frac{<< given.count(rule_items) >>}{<< len(baskets) >>}",
)
def support(given: Market) -> Exact:
    return ratio(given.count(given.rule_items), len(given.baskets))


@apriori.part(
    "The confidence of the rule $<< arrow(rule.condition, rule.then) >>$",
    Probability(),
    id="rule.confidence",
    formula=r"\mathrm{conf}(X \to Y) = \frac{\mathrm{supp}(X \to Y)}{\mathrm{supp}(X)}",
    work=r"\frac{<< support >>}{<< given.count(rule.condition) >> / << len(baskets) >>}",
)
def confidence(given: Market, support: Exact) -> Exact:
    return ratio(support * len(given.baskets), given.count(given.rule.condition))


@confidence.mistake("dividing by the count of the rule's right side for the confidence")
def reversed_confidence(given: Market, support: Exact) -> Exact:
    return ratio(support * len(given.baskets), given.count(given.rule.then))


@apriori.part(
    "The lift of the rule $<< arrow(rule.condition, rule.then) >>$",
    Number(low=0),
    id="rule.lift",
    formula=r"\mathrm{lift}(X \to Y) = \frac{\mathrm{conf}(X \to Y)}{\mathrm{supp}(Y)}",
    work=r"\frac{<< confidence >>}{<< given.count(rule.then) >> / << len(baskets) >>}",
)
def lift(given: Market, confidence: Exact) -> Exact:
    return ratio(confidence * len(given.baskets), given.count(given.rule.then))


@lift.mistake("dividing by the support of the rule's left side for the lift")
def over_condition(given: Market, confidence: Exact) -> Exact:
    return ratio(confidence * len(given.baskets), given.count(given.rule.condition))


@apriori.part(
    "Is the rule $<< arrow(rule.condition, rule.then) >>$ strong?",
    YesNo(),
    id="rule.strong",
    hint="Check both its count and its confidence against the minimum.",
    note="""It needs a count of at least << min_count >> and a confidence of at least << min_confidence >>. Its count
        is << given.count(rule_items) >>, and its confidence << rounded(confidence) >>.""",
)
def strong(given: Market, support: Exact, confidence: Exact) -> bool:
    # To the nearest transaction, so that a rounded support still reaches the minimum.
    is_frequent = compare(2 * support * len(given.baskets), 2 * given.min_count - 1) >= 0
    return is_frequent and confidence is not UNDEFINED and compare(confidence, given.min_confidence) >= 0


@apriori.step()
def largest(frequent: Each[Itemsets]) -> Itemsets:
    return next(filter(None, (frequent[n] for n in reversed(list(frequent)))), ())


@apriori.part(
    "All the strong rules that use every item of a frequent itemset of the largest size",
    lambda items: Implications(items),
    hint="Divide each of those itemsets into a left and a right side in every way, and find each confidence.",
    note="""<% if largest and len(largest[0]) > 1 %>Each of these rules is frequent, so it is strong if its confidence
        is at least << min_confidence >>. << rule_table >>
        <% else %>No itemset of two items or more is frequent, so there is no rule.<% endif %>""",
    points=2,
)
def strong_rules(given: Market, largest: Itemsets) -> list[solver.Rule]:
    return [rule for rule in solver.rules(largest) if solver.is_confident(rule, given.baskets, given.min_confidence)]


@strong_rules.mistake("dividing by the count of the rule's right side for the confidence")
def reversed_rules(given: Market, largest: Itemsets) -> list[solver.Rule]:
    rules = solver.rules(largest)
    return [
        (left, right)
        for right, left in rules
        if solver.is_confident((right, left), given.baskets, given.min_confidence)
    ]


@apriori.exhibit
def transaction_table(transactions: dict[str, Names]) -> Any:
    """In two halves side by side, if they fit."""
    rows, half = [(name, listed(items)) for name, items in transactions.items()], (len(transactions) + 1) // 2
    width = max(len(", ".join([name, *items])) for name, items in transactions.items())
    if len(rows) <= MOST_IN_ONE_TABLE or width > WIDEST_HALF:
        return table(rows, HEADER)
    return beside(table(rows[:half], HEADER), table(rows[half:], HEADER))


@apriori.exhibit
def count_table(candidates: Itemsets, counts: Point) -> Grid:
    return table(zip(map(braced, candidates), counts, strict=True), header=("Candidate", "Count"))


@apriori.exhibit
def pruning_table(n: int, frequent: Each[Itemsets]) -> Grid:
    known = set(frequent[n - 1])
    missing = {itemset: solver.missing_subsets(itemset, known) for itemset in solver.join(known)}
    return table(
        (
            (braced(itemset), listed(map(braced, gaps)), "pruned" if gaps else "kept")
            for itemset, gaps in missing.items()
        ),
        header=("Joined", "Infrequent subsets", "Result"),
    )


@apriori.exhibit
def rule_table(given: Market, largest: Itemsets, strong_rules: tuple[solver.Rule, ...]) -> Grid:
    lines, kept = [], set(strong_rules)
    for rule in solver.rules(largest):
        both, cases = given.count(rule[0] + rule[1]), given.count(rule[0])
        lines.append((arrow(*rule), both, cases, rounded(ratio(both, cases)), "yes" if rule in kept else "no"))
    return table(lines, header=("Rule", "Count of both sides", "Count of left side", "Confidence", "Strong"))
