"""Frequent itemsets by Apriori, and the rules that they give. An itemset is a sorted tuple."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, islice

from mlexam.core.exact import Exact
from mlexam.errors import IllPosed

Itemset = tuple[str, ...]
Baskets = Sequence[frozenset[str]]
Rule = tuple[Itemset, Itemset]

MAX_CANDIDATES = 5000


@dataclass(frozen=True)
class Level:
    candidates: list[Itemset]
    frequent: list[Itemset]


def count(itemset: Iterable[str], baskets: Baskets) -> int:
    return sum(map(frozenset(itemset).issubset, baskets))


def singletons(baskets: Baskets) -> list[Itemset]:
    return [(item,) for item in sorted(frozenset().union(*baskets))]


def join(frequent: Iterable[Itemset]) -> Iterator[Itemset]:
    """The union of each two itemsets that differ only in their last item."""
    for _, alike in groupby(sorted(frequent), key=lambda itemset: itemset[:-1]):
        yield from ((*first, second[-1]) for first, second in combinations(alike, 2))


def missing_subsets(itemset: Itemset, frequent: Collection[Itemset]) -> list[Itemset]:
    return [subset for subset in combinations(itemset, len(itemset) - 1) if subset not in frequent]


def join_and_prune(frequent: Iterable[Itemset]) -> Iterator[Itemset]:
    known = set(frequent)
    return (itemset for itemset in join(known) if not missing_subsets(itemset, known))


def levels(baskets: Baskets, min_count: int) -> list[Level]:
    """Every level that has candidates."""
    found: list[Level] = []
    candidates, room = singletons(baskets), MAX_CANDIDATES
    while candidates:
        room -= len(candidates)
        if room < 0:
            raise IllPosed(f"there are more than {MAX_CANDIDATES} candidate itemsets: raise 'min_count'")
        found.append(Level(candidates, [itemset for itemset in candidates if count(itemset, baskets) >= min_count]))
        candidates = list(islice(join_and_prune(found[-1].frequent), room + 1))
    return found


def rules(itemsets: Iterable[Itemset]) -> list[Rule]:
    """Every way to divide each itemset into a condition and a consequence."""
    return [
        (condition, tuple(item for item in itemset if item not in condition))
        for itemset in itemsets
        for size in range(1, len(itemset))
        for condition in combinations(itemset, size)
    ]


def is_confident(rule: Rule, baskets: Baskets, min_confidence: Exact) -> bool:
    condition, consequence = rule
    cases = count(condition, baskets)
    return cases > 0 and count(condition + consequence, baskets) * min_confidence.q >= cases * min_confidence.p
