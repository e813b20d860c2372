"""Part credit that does not reward guessing."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from mlexam.core.kinds.base import Comparison

RIGHT = Comparison(Fraction(1))
WRONG = Comparison(Fraction(0))
COARSE = Comparison(Fraction(0), coarse=True)


def net_share(hits: int, typed: int, wanted: int) -> Fraction:
    """The share of a set with `wanted` members, when each wrong member typed cancels a right one."""
    if not wanted:
        return Fraction(not typed)
    return Fraction(max(0, hits - (typed - hits)), wanted)


def match_sets(typed: Iterable[object], expected: Iterable[object]) -> Comparison:
    given, wanted = set(typed), set(expected)
    return Comparison(net_share(len(given & wanted), len(given), len(wanted)))


def realigned(
    match: Comparison, typed: Sequence[Any], expected: Sequence[Any], same: Callable[[Any, Any], bool]
) -> Comparison:
    """The better of `match`, by position, and the longest common subsequence: an item left out shifts the rest."""
    if match.right:
        return match
    longest = [0] * (len(expected) + 1)
    for item in typed:
        before = longest.copy()
        for position, wanted in enumerate(expected):
            longest[position + 1] = max(before[position] + same(item, wanted), before[position + 1], longest[position])
    # A few items need no work, such as the two ends of a curve.
    hits = longest[-1] if 2 * longest[-1] > len(expected) else 0
    share = net_share(hits, len(typed), len(expected))
    return Comparison(share, match.coarse) if share > match.share else match


def above_chance(share: Fraction, chance: Fraction) -> Comparison:
    if share == 1:
        return RIGHT
    return Comparison((share - chance) / (1 - chance)) if share > chance else WRONG
