"""Share a question's points among its parts."""

import math
from collections.abc import Mapping
from fractions import Fraction

from mlexam.errors import MlexamError

_STEPS = (Fraction(1, 2), Fraction(1, 4), Fraction(1, 10), Fraction(1, 100))


def share_points(
    weights: Mapping[str, Fraction], fixed: Mapping[str, Fraction], total: Fraction | None
) -> dict[str, Fraction]:
    """Parts keep their `fixed` points. The others share the rest of `total` by weight, in amounts that print well."""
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
    fine_enough = (step for step in _STEPS if 2 * step <= min(ideal.values()) and rest % step == 0)
    step = next(fine_enough, None)
    if step is None:
        return {**weights, **fixed, **ideal}
    shares = {part: math.floor(points / step) * step for part, points in ideal.items()}
    # The largest remainders get what is left, and among equals the later, harder parts.
    by_remainder = sorted(shares, key=lambda part: ideal[part] - shares[part])
    for part in by_remainder[-int((rest - sum(shares.values())) / step) :]:
        shares[part] += step
    return {**weights, **fixed, **shares}
