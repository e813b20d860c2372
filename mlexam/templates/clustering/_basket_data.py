"""The data of a question on association rules."""

from functools import cached_property
from itertools import combinations
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Given, Name, Names, Num, Rng, Unfair, compare, exact, require
from mlexam.solvers import apriori as solver
from mlexam.solvers.apriori import Baskets, Level

Story = Literal["letters", "groceries"]

ITEMS: dict[Story, Names] = {
    "letters": ("A", "B", "C", "D", "E", "F"),
    "groceries": ("Bread", "Cheese", "Eggs", "Jam", "Milk", "Tea"),
}


class Rule(Given):
    condition: Names = Field(alias="if")
    then: Names


class Market(Given):
    transactions: dict[Name, Names]
    min_count: Annotated[int, Field(ge=1)]
    min_confidence: Num
    rule: Rule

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
    condition, then = rng.choice(by_strength[rng.chance()])
    return Market(
        transactions={f"T{number}": tuple(sorted(basket)) for number, basket in enumerate(baskets, 1)},
        min_count=min_count,
        min_confidence=least,
        rule=Rule.model_validate({"if": condition, "then": then}),
    )
