"""Share a question's points among its parts."""

import math
from collections.abc import Hashable, Mapping
from fractions import Fraction

from mlexam.errors import MlexamError

_STEPS = (Fraction(1, 2), Fraction(1, 4), Fraction(1, 10), Fraction(1, 20), Fraction(1, 100))
# How far rounding may move a part's points, as a share of them.
_MOST_MOVED = Fraction(1, 4)


def share_points(
    weights: Mapping[str, Fraction],
    fixed: Mapping[str, Fraction],
    total: Fraction | None,
    sorts: Mapping[str, Hashable] | None = None,
) -> dict[str, Fraction]:
    """Parts keep their `fixed` points. The others share the rest of `total` by weight, in amounts that print well.

    Parts of one weight and one of the `sorts` get the same points, even if no round amount allows that.
    """
    free = {part: weight for part, weight in weights.items() if part not in fixed}
    if total is None:
        return {**weights, **fixed}
    rest = total - sum(fixed.values())
    if rest < 0 or (rest and not free):
        raise MlexamError(
            f"the parts' points add up to {float(total - rest):g}, but the question has {float(total):g}."
        )
    ideal = {part: rest * weight / sum(free.values()) for part, weight in free.items()}
    if all((100 * points).denominator == 1 for points in ideal.values()):
        return {**weights, **fixed, **ideal}
    alike: dict[Hashable, list[str]] = {}
    for part, points in ideal.items():
        alike.setdefault((points, sorts[part] if sorts else part), []).append(part)
    groups = [(ideal[parts[0]], len(parts)) for parts in alike.values()]
    for step in _STEPS:
        if amounts := _round_amounts(groups, rest, step):
            shares = {part: amount for parts, amount in zip(alike.values(), amounts, strict=True) for part in parts}
            return {**weights, **fixed, **shares}
    return {**weights, **fixed, **ideal}


def _round_amounts(groups: list[tuple[Fraction, int]], total: Fraction, step: Fraction) -> tuple[Fraction, ...]:
    """For each (ideal points, number of parts), the nearest multiple of `step` such that all make `total`, if any."""
    # By the sum so far, the least squared error and its amounts. Among equals, the later, harder parts get more.
    best: dict[Fraction, tuple[Fraction, tuple[Fraction, ...]]] = {Fraction(0): (Fraction(0), ())}
    for ideal, count in groups:
        near = (step * (math.floor(ideal / step) + shift) for shift in (-1, 0, 1, 2))
        allowed = [amount for amount in near if abs(amount - ideal) <= _MOST_MOVED * ideal]
        before, best = best, {}
        for used, (error, amounts) in before.items():
            for amount in allowed:
                way = error + count * (amount - ideal) ** 2, (*amounts, amount)
                best[used + count * amount] = min(way, best.get(used + count * amount, way))
    return best[total][1] if total in best else ()
