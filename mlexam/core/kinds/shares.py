"""Part credit that does not reward guessing."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from mlexam.core.kinds.base import Comparison, Tally

RIGHT = Comparison(Fraction(1))
WRONG = Comparison(Fraction(0))
COARSE = Comparison(Fraction(0), coarse=True)


def net_share(hits: int, typed: int, wanted: int) -> Fraction:
    """The share of a set with `wanted` members, when each wrong member typed cancels a right one."""
    if not wanted:
        return Fraction(not typed)
    return Fraction(max(0, hits - (typed - hits)), wanted)


def positions_of(flags: Iterable[object]) -> tuple[int, ...]:
    return tuple(place for place, flag in enumerate(flags) if flag)


def wrong_length(expected: Sequence[object]) -> Comparison:
    return Comparison(Fraction(0), tally=Tally("length", total=len(expected)))


def match_sets(typed: Sequence[object], expected: Sequence[object]) -> Comparison:
    given, wanted = set(typed), set(expected)
    hits = len(given & wanted)
    extra, missing = (
        positions_of(each not in wanted for each in typed),
        positions_of(each not in given for each in expected),
    )
    return Comparison(
        net_share(hits, len(given), len(wanted)), tally=Tally("members", hits, len(wanted), extra, missing)
    )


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
    return Comparison(share, match.coarse, Tally("sequence", hits, len(expected))) if share > match.share else match


def above_chance(tally: Tally, chance: Fraction) -> Comparison:
    share = Fraction(tally.right, tally.total)
    if share == 1:
        return RIGHT
    return Comparison((share - chance) / (1 - chance) if share > chance else Fraction(0), tally=tally)
