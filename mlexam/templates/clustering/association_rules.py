"""Frequent itemsets by Apriori, and the support, confidence and lift of rules."""

from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    UNDEFINED,
    Each,
    Exact,
    Given,
    Grid,
    Groups,
    Implications,
    Mistake,
    Name,
    Names,
    Num,
    Number,
    Point,
    Probability,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    YesNo,
    beside,
    compare,
    exact,
    listed,
    ratio,
    require,
    rounded,
    table,
    tex,
)
from mlexam.authoring.meanings import trend
from mlexam.authoring.named_points import braced
from mlexam.solvers import apriori as solver
from mlexam.solvers.apriori import Baskets, Itemset, Level

Story = Literal["letters", "groceries"]

ITEMS: dict[Story, Names] = {
    "letters": ("A", "B", "C", "D", "E", "F"),
    "groceries": ("Bread", "Cheese", "Eggs", "Jam", "Milk", "Tea"),
}


HEADER = ("Transaction", "Items")
MOST_IN_ONE_TABLE = 6
WIDEST_HALF = 24

Itemsets = tuple[Itemset, ...]


class Rule(Given):
    condition: Names = Field(alias="if")
    then: Names


class Market(Given):
    transactions: dict[Name, Names]
    min_count: Annotated[int, Field(ge=1)]
    min_confidence: Num
    rule: Rule
    story: Literal["plain", Story] = "plain"

    def check(self) -> None:
        require(self.items, "no transaction holds an item")
        require(
            compare(self.min_confidence, 0) >= 0 >= compare(self.min_confidence, 1),
            "'min_confidence' must be from 0 to 1",
        )
        require(self.rule.condition and self.rule.then, "the rule needs items under both 'if' and 'then'")
        require(set(self.rule.condition).isdisjoint(self.rule.then), "an item is on both sides of the rule")
        for item in self.rule_items:
            require(item in self.items, f"the rule names '{item}', which is in no transaction")

    @cached_property
    def baskets(self) -> Baskets:
        return tuple(map(frozenset, self.transactions.values()))

    @cached_property
    def items(self) -> Names:
        return tuple(item for (item,) in solver.singletons(self.baskets))

    @cached_property
    def levels(self) -> list[Level]:
        return solver.levels(self.baskets, self.min_count)

    @property
    def rule_items(self) -> Names:
        return self.rule.condition + self.rule.then

    def count(self, itemset: Names) -> int:
        return solver.count(itemset, self.baskets)


def arrow(condition: Names, consequence: Names) -> Tex:
    return tex(r"@ \to @", braced(condition), braced(consequence))


apriori = Template(
    "association-rules",
    "Association rules",
    Market,
    "Mine these transactions with the Apriori algorithm. << transaction_table >>",
    parts=["level2.frequent", "level3.candidates", "strong_rules", "rule.support", "rule.confidence", "rule.lift"],
    helpers=[arrow],
)
apriori.stories(
    {
        "letters": "An online shop looks for products that are bought together. Each letter stands for a product.",
        "groceries": "A grocer looks for products that are bought together. Each transaction is one customer's basket.",
    }
)
apriori.passage(
    "frequent",
    "An itemset is frequent if at least << min_count >> of the transactions hold it.",
    about=["frequent", "strong"],
)
apriori.passage(
    "candidates", "The candidates of each size are those left after joining and pruning.", about=["candidates"]
)
apriori.passage("support", "Support is a fraction of all the transactions.", about=["support"])
apriori.passage(
    "strong",
    "A rule is strong if its items together are frequent and its confidence is at least << min_confidence >>.",
    about=["strong", "strong_rules"],
)


@apriori.index
def n(levels: list[Level]) -> range:
    return range(1, len(levels) + 1)


def itemsets(items: Names) -> Groups:
    return Groups(items)


singles, pairs, larger = apriori.has("n", 1), apriori.has("n", 2), ~apriori.has("n", 1, 2)
EVERY_ITEM = "Every item is a candidate."
JOIN_AND_PRUNE = """Join the frequent itemsets of size << n - 1 >> that differ only in their last item, and prune any
    result that has an infrequent subset."""


@apriori.part(
    "The candidate itemsets of size << n >>",
    itemsets,
    id="level{n}.candidates",
    hint={singles: EVERY_ITEM, ~singles: JOIN_AND_PRUNE},
    note={
        singles: EVERY_ITEM,
        pairs: "Every pair of frequent items is a candidate.",
        larger: """Join the frequent itemsets of size << n - 1 >> that differ only in their last item, and prune any
            result that has an infrequent subset. An itemset cannot occur more often than any of its subsets, so a
            pruned one needs no count. << pruning_table >>""",
    },
)
def candidates(given: Market, n: int, previous_frequent: Itemsets) -> list[Itemset]:
    return list(solver.join_and_prune(previous_frequent)) if n > 1 else solver.singletons(given.baskets)


@candidates.mistake("joining without pruning", when=larger)
def unpruned(previous_frequent: Itemsets) -> list[Itemset]:
    return list(solver.join(previous_frequent))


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
    note="The support says how often the rule applies: the share of transactions that hold both of its sides.",
    formula=r"\mathrm{supp}(X \to Y) = \frac{\mathrm{count}(X \cup Y)}{N}",
    work=r"\frac{<< given.count(rule_items) >>}{<< len(baskets) >>}",
)
def support(given: Market) -> Exact:
    return ratio(given.count(given.rule_items), len(given.baskets))


@apriori.part(
    "The confidence of the rule $<< arrow(rule.condition, rule.then) >>$",
    Probability(),
    id="rule.confidence",
    note="Of the transactions that hold the left side $X$, this is the share that hold the right side $Y$ too.",
    formula=r"\mathrm{conf}(X \to Y) = \frac{\mathrm{supp}(X \to Y)}{\mathrm{supp}(X)}",
    work=r"\frac{<< support >>}{<< given.count(rule.condition) >> / << len(baskets) >>}",
)
def confidence(given: Market, support: Exact) -> Exact:
    return ratio(support * len(given.baskets), given.count(given.rule.condition))


REVERSED_RULE = Mistake("reversed_rule", "dividing by the count of the rule's right side for the confidence")


@confidence.mistake(REVERSED_RULE)
def reversed_confidence(given: Market, support: Exact) -> Exact:
    return ratio(support * len(given.baskets), given.count(given.rule.then))


@apriori.part(
    "The lift of the rule $<< arrow(rule.condition, rule.then) >>$",
    Number(low=0),
    id="rule.lift",
    note="A high confidence may only mean that $Y$ is common. The lift compares it with the support of $Y$ alone.",
    formula=r"\mathrm{lift}(X \to Y) = \frac{\mathrm{conf}(X \to Y)}{\mathrm{supp}(Y)}",
    work=r"\frac{<< confidence >>}{<< given.count(rule.then) >> / << len(baskets) >>}",
)
def lift(given: Market, confidence: Exact) -> Exact:
    return ratio(confidence * len(given.baskets), given.count(given.rule.then))


@lift.mistake("dividing by the support of the rule's left side for the lift")
def over_condition(given: Market, confidence: Exact) -> Exact:
    return ratio(confidence * len(given.baskets), given.count(given.rule.condition))


COUNTED = Mistake("counted", "taking a count as a support, without dividing by the transactions", guarded=False)


@support.mistake(COUNTED)
def count_as_support(given: Market) -> Exact:
    return exact(given.count(given.rule_items))


@confidence.mistake(COUNTED)
def confidence_from_counts(given: Market, support: Exact) -> Exact:
    return ratio(support, given.count(given.rule.condition))


@lift.mistake(COUNTED)
def lift_from_counts(given: Market, confidence: Exact) -> Exact:
    return ratio(confidence, given.count(given.rule.then))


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


@apriori.form
def has_rules(largest: Itemsets) -> bool:
    return bool(largest) and len(largest[0]) > 1


@apriori.part(
    "All the strong rules that use every item of a frequent itemset of the largest size",
    lambda items: Implications(items),
    hint="Divide each of those itemsets into a left and a right side in every way, and find each confidence.",
    note={
        has_rules: """Each of these rules is frequent, so it is strong if its confidence is at least
            << min_confidence >>. << rule_table >>""",
        ~has_rules: "No itemset of two items or more is frequent, so there is no rule.",
    },
    points=2,
)
def strong_rules(given: Market, largest: Itemsets) -> list[solver.Rule]:
    return [rule for rule in solver.rules(largest) if solver.is_confident(rule, given.baskets, given.min_confidence)]


@strong_rules.mistake(REVERSED_RULE)
def reversed_rules(given: Market, largest: Itemsets) -> list[solver.Rule]:
    rules = solver.rules(largest)
    return [
        (left, right)
        for right, left in rules
        if solver.is_confident((right, left), given.baskets, given.min_confidence)
    ]


@apriori.meaning(
    """Compared with all transactions, how often do those that hold << listed(rule.condition) >> also hold
    << listed(rule.then) >>?""",
    {
        "rises": "More often: the two sides go together.",
        "falls": "Less often: the two sides tend to replace each other.",
        "stays": "Equally often: the two sides are independent.",
    },
    when=lambda given: given.count(given.rule.condition) and given.count(given.rule.then),
    hint="Compare your lift with 1.",
    note="""The lift is << rounded(lift) >>. Above 1, the left side makes the right side more likely, and below 1 less
    likely.""",
)
def association(lift: Exact) -> str:
    return trend(1, lift)


counts.within(0, lambda baskets: len(baskets))


@lift.route
def from_the_support(given: Market, support: Exact) -> Exact:
    return ratio(support * len(given.baskets) ** 2, given.count(given.rule.condition) * given.count(given.rule.then))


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
def pruning_table(previous_frequent: Itemsets) -> Grid:
    known = set(previous_frequent)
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


@apriori.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=7, le=12)] = 10,
    items: Annotated[int, Field(ge=5, le=6)] = 5,
    min_confidence: Annotated[float, Field(ge=0.6, le=0.75, multiple_of=0.05)] = 0.7,
    story: Story = "letters",
) -> Market:
    """One item is rare, pruning removes a triple, and one triple is frequent."""
    min_count, least = size // 3, exact(min_confidence)
    rare, *common = rng.shuffled(ITEMS[story][:items])
    buyers = {item: rng.sample(range(size), rng.integer(min_count + 1, size * 3 // 4)) for item in common}
    buyers[rare] = rng.sample(range(size), min_count - 1)
    baskets = [frozenset(item for item in buyers if row in buyers[item]) for row in range(size)]
    levels = solver.levels(baskets, min_count)
    if not all(baskets) or len(levels) != 3 or len(levels[2].frequent) != 1:
        raise Unfair("no transaction is empty, and exactly one triple is frequent")
    if len(list(solver.join(levels[1].frequent))) == len(levels[2].candidates):
        raise Unfair("pruning removes a triple")
    if not 0 < sum(solver.is_confident(rule, baskets, least) for rule in solver.rules(levels[2].frequent)) < 6:
        raise Unfair("some rules of the frequent triple are strong, and some are not")
    by_strength: dict[bool, list[solver.Rule]] = {True: [], False: []}
    for rule in solver.rules([*combinations(sorted(common), 2), *levels[2].candidates]):
        cases, others, both = (solver.count(itemset, baskets) for itemset in (*rule, rule[0] + rule[1]))
        if 0 < both < cases != others and both * size != cases * others:
            by_strength[both >= min_count and solver.is_confident(rule, baskets, least)].append(rule)
    if not all(by_strength.values()):
        raise Unfair("the rule asked about is as likely to be strong as not")
    # Strong rules mostly have a lift above 1, so most weak ones are given a lift below it.
    is_strong = rng.chance()
    suitable = [rule for rule in by_strength[is_strong] if is_strong or _lift_is_below_one(rule, baskets)]
    condition, then = rng.choice(suitable if suitable and rng.chance(0.8) else by_strength[is_strong])
    return Market(
        transactions={f"T{number}": tuple(sorted(basket)) for number, basket in enumerate(baskets, 1)},
        min_count=min_count,
        min_confidence=least,
        rule=Rule.model_validate({"if": condition, "then": then}),
        story=story,
    )


def _lift_is_below_one(rule: solver.Rule, baskets: list[frozenset[str]]) -> bool:
    cases, others, both = (solver.count(itemset, baskets) for itemset in (*rule, rule[0] + rule[1]))
    return both * len(baskets) < cases * others
