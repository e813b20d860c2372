"""How many right entries make an answer partly right. The grader's own rules are tried, so the page only counts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import eq
from typing import Any

from mlexam.core.accuracy import Accuracy
from mlexam.core.kinds import Comparison, Kind, Labels, Members, Ordering, Reading, widgets
from mlexam.core.kinds.entries import match_all
from mlexam.core.kinds.shares import RIGHT, WRONG, match_sets, realigned

Rule = Callable[[tuple[int, ...], tuple[int, ...]], Comparison]


def part_credit(widget: widgets.Widget, entries: Sequence[Any]) -> dict[str, list[int]]:
    """For each way of counting in marking.js, the fewest right entries that earn something, by how many were given.

    The last number also holds for all longer answers.
    """
    size = len(entries)
    match widget:
        case widgets.NumberGrid() if size > 1:
            return {"place": _fewest(_by_place, size)}
        case widgets.NumberList(ordered=True):
            return {"place": _fewest(_by_place, size), "sequence": _fewest(_in_sequence, size)}
        case widgets.NumberList() | widgets.SetList() | widgets.RuleList():
            return {"members": _fewest(match_sets, size)}
        case widgets.PickMany(options):
            return {"members": _fewest(_rule_of(Members(tuple(range(len(options))))), size, len(options))}
        case widgets.PickEach(options, ranking=True):
            rule, key = _rule_of(Ordering(options)), tuple(range(size))
            return {"pairs": [sum(not rule(order, key).share for order in _towards_order(size))]}
        case widgets.PickEach(options):
            rule, key = _rule_of(Labels(options)), tuple(entries)
            return {"place": [sum(not rule(key[:hits] + (-1,) * (size - hits), key).share for hits in range(size))]}
    return {}


@cache
def _fewest(rule: Rule, size: int, longest: int | None = None) -> list[int]:
    key = tuple(range(size))

    def fewest(length: int) -> int:
        answers = {hits: (*key[:hits], *range(size, size + length - hits)) for hits in range(min(size, length) + 1)}
        # Of tick boxes there are only `longest`, so some answers cannot be given.
        possible = {hits: typed for hits, typed in answers.items() if not longest or max(typed, default=0) < longest}
        return next((hits for hits, typed in possible.items() if rule(typed, key).share), size + 1)

    lengths = [fewest(length) for length in range((longest or max(2 * size, 1)) + 1)]
    while len(lengths) > 1 and lengths[-1] == lengths[-2]:
        lengths.pop()
    return lengths


def _by_place(typed: tuple[int, ...], key: tuple[int, ...]) -> Comparison:
    return match_all([RIGHT] * sum(map(eq, typed, key)), max(len(typed), len(key)))


def _in_sequence(typed: tuple[int, ...], key: tuple[int, ...]) -> Comparison:
    return realigned(WRONG, typed, key, eq)


@cache
def _rule_of(kind: Kind) -> Rule:
    return lambda typed, key: kind.compare(Reading(typed), key, Accuracy())


def _towards_order(size: int) -> Iterator[tuple[int, ...]]:
    """Orders with no pair right, then one, two and so on, short of all."""
    order = list(reversed(range(size)))
    for end in reversed(range(size)):
        for at in range(end):
            yield tuple(order)
            order[at], order[at + 1] = order[at + 1], order[at]
