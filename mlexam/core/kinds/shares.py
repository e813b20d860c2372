"""Part credit that does not reward guessing."""

from collections.abc import Iterable
from fractions import Fraction

from mlexam.core.kinds.base import Match

RIGHT = Match(Fraction(1))
WRONG = Match(Fraction(0))
COARSE = Match(Fraction(0), coarse=True)


def net_share(hits: int, typed: int, wanted: int) -> Fraction:
    """The share of a set with `wanted` members, when each wrong member typed cancels a right one."""
    if not wanted:
        return Fraction(not typed)
    return Fraction(max(0, hits - (typed - hits)), wanted)


def match_sets(typed: Iterable[object], expected: Iterable[object]) -> Match:
    given, wanted = set(typed), set(expected)
    return Match(net_share(len(given & wanted), len(given), len(wanted)))


def above_chance(share: Fraction, chance: Fraction) -> Match:
    if share == 1:
        return RIGHT
    return Match((share - chance) / (1 - chance)) if share > chance else WRONG
