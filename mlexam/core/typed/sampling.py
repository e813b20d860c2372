"""Compare formulas by their values at seeded points. Nothing is simplified, so the time depends on their size alone."""

import decimal
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

import mpmath
import numpy as np

from mlexam.core.exact import approximate, exact
from mlexam.core.rng import Rng
from mlexam.core.typed.formula_syntax import Expression
from mlexam.core.typed.operations import CONSTANTS, MAX_POWER_OF_TEN
from mlexam.core.typed.symbolic import tree_of, with_constants

Ranges: TypeAlias = tuple[tuple[str, tuple[float, float]], ...]
Samples: TypeAlias = tuple[Decimal | None, ...]
"""A formula's value at each point, or None where it has none."""

POINTS = 64
MAX_FITTING_WORK = 400
"""Rounded numbers are looked for only while their count, times the size of the formula, is within this."""

_CONTEXT = decimal.Context(prec=34, Emax=MAX_POWER_OF_TEN, Emin=-MAX_POWER_OF_TEN)
_SAME, _NOISE = Decimal("1e-14"), Decimal("1e-27")
_LN2 = _CONTEXT.ln(2)


def _sigmoid(z: Decimal) -> Decimal:
    return 1 / (1 + (-z).exp()) if z > 0 else (small := z.exp()) / (1 + small)


def _through_mpmath(function: Callable[[Any], Any], value: Decimal) -> Decimal:
    if abs(value) > 10**9:
        raise OverflowError
    with mpmath.workdps(_CONTEXT.prec):
        return +Decimal(str(function(mpmath.mpf(str(value)))))


# A formula is worked out at every point, and the exact operations would take thirty times as long.
_OPERATIONS: Mapping[str, Callable[..., Decimal]] = {
    **{name: getattr(_CONTEXT, name) for name in ("add", "subtract", "multiply", "divide", "power", "abs")},
    **{name: getattr(_CONTEXT, name) for name in ("sqrt", "exp", "ln", "log10")},
    "group": lambda value: value,
    "negate": _CONTEXT.minus,
    **{name: partial(_through_mpmath, getattr(mpmath, name)) for name in ("sin", "cos", "tan")},
    "normal_cdf": lambda value: _through_mpmath(mpmath.ncdf, max(Decimal(-30), min(value, Decimal(30)))),
    "floor": lambda value: value.to_integral_value(decimal.ROUND_FLOOR),
    "ceil": lambda value: value.to_integral_value(decimal.ROUND_CEILING),
    "sign": lambda value: value.compare(0),
    "min": min,
    "max": max,
    "log2": lambda value: value.ln() / _LN2,
    "sigmoid": _sigmoid,
    "tanh": lambda value: 2 * _sigmoid(2 * value) - 1,
}


@lru_cache(maxsize=256)
def _points(ranges: Ranges) -> dict[str, Samples]:
    """Each symbol falls once in every 64th of its range, and never on a round number."""
    points = {name: (_decimal(value),) * POINTS for name, value in CONSTANTS.items()}
    for name, ends in ranges:
        rng, (low, high) = Rng("formula", name), map(exact, ends)
        shares = (exact(Fraction(at * 10**9 + rng.integer(1, 10**9 - 1), POINTS * 10**9)) for at in range(POINTS))
        points[name] = rng.shuffled(_decimal(low + (high - low) * share) for share in shares)
    return dict(points)


def _decimal(value: Any) -> Decimal:
    return _CONTEXT.divide(*approximate(value).as_integer_ratio())


def _at_point(operation: str, *operands: Any) -> Decimal | None:
    if None in operands:
        return None
    try:
        value = _OPERATIONS[operation](*operands)
    except ArithmeticError:
        return None
    return value if value.is_finite() else None


@lru_cache(maxsize=2048)
def sampled(tree: Expression, ranges: Ranges) -> Samples:
    if tree.operation == "number":
        return (Decimal(tree.text),) * POINTS
    if tree.operation == "name":
        return _points(ranges).get(tree.text, (None,) * POINTS)
    rows = list(zip(*(sampled(operand, ranges) for operand in tree.operands), strict=True))
    with decimal.localcontext(_CONTEXT):
        values = {row: _at_point(tree.operation, *row) for row in set(rows)}
    return tuple(map(values.__getitem__, rows))


def _pairs(typed: Samples, key: Samples) -> list[tuple[Decimal, Decimal]]:
    """Both values wherever the key has one. Empty if the answer lacks any."""
    pairs = [(given, wanted) for given, wanted in zip(typed, key, strict=True) if wanted is not None]
    return [(given, wanted) for given, wanted in pairs if given is not None] * all(x is not None for x, _ in pairs)


def agree(typed: Samples, key: Samples, any_scale: bool = False) -> bool:
    if not (pairs := _pairs(typed, key)):
        return False
    with decimal.localcontext(prec=_CONTEXT.prec):
        given, largest = max(pairs, key=lambda pair: abs(pair[1]))
        if any_scale and not (abs(given) > _NOISE and largest):
            return False
        scale, noise = largest / given if any_scale else 1, _NOISE * (min(abs(largest), Decimal(1)) or 1)
        return all(abs(given * scale - wanted) <= _SAME * abs(wanted) + noise for given, wanted in pairs)


def agrees_within(
    tree: Expression, key: Samples, ranges: Ranges, slack: Mapping[int, Fraction], reach: float, any_scale: bool
) -> bool:
    """Whether `tree` would equal the key if its numbers moved, each by less than its `slack` (by `id`).

    Together they may move the value by `reach` times the size of the key and the symbols, so that terms which nearly
    cancel cannot fit any key.
    """
    pairs = _pairs(sampled(tree, ranges), key)
    if not pairs or not 0 < len(slack) * tree.size <= MAX_FITTING_WORK:
        return False

    def moved(chosen: int) -> list[float]:
        def change(number: Expression) -> Expression:
            if id(number) != chosen:
                return number
            return tree_of(exact(Fraction(number.text) + slack[chosen] / 1000))

        after = _pairs(sampled(with_constants(tree, change), ranges), key) or pairs
        return [1000 * float(new - old) for (new, _), (old, _) in zip(after, pairs, strict=True)]

    with np.errstate(all="ignore"):
        given, wanted = np.array(pairs, dtype=float).T
        scale = given @ wanted / (wanted @ wanted) if any_scale else 1
        effects, gaps = np.array(list(map(moved, slack))).T / scale, wanted - given / scale
        room = abs(effects).sum(axis=1)
        size = 1 + abs(wanted).max() + sum(max(map(abs, ends)) for _, ends in ranges)
        if not room.max() <= reach * size:
            return False
        # Each point counts in proportion to how closely it pins the numbers down. The scale may move freely.
        weights = 1 / (room + 1e-12 * size)
        system = np.column_stack([effects, *[wanted * 1e3] * any_scale]) * weights[:, None]
        if not (np.isfinite(system).all() and np.isfinite(gaps * weights).all()):
            return False
        moves = np.linalg.lstsq(system, gaps * weights, rcond=1e-9)[0]
        left = abs(system @ moves - gaps * weights).max()
        return bool(abs(moves).max() < 0.999 and left <= 0.05 * min(abs(gaps * weights).max(), 1) + 1e-6)
