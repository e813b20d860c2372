"""The hard-margin support vector machine, exactly.

The widest margin is the gap between the convex hulls of the classes. Wolfe's algorithm (1976) finds that gap in a
finite number of rational steps. Inside, points are scaled to whole numbers, which is far quicker than fractions.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from operator import mul, sub
from typing import NamedTuple, TypeVar

from sympy import ZZ, Rational
from sympy.polys.matrices.dense import ddm_irref_den

from mlexam.core.exact import Exact, Point, Rows, exact
from mlexam.errors import IllPosed
from mlexam.solvers.geometry import difference, dot

Whole = tuple[int, ...]
Corner = TypeVar("Corner", bound=Hashable)


class Machine(NamedTuple):
    """`alphas` are for the positive points and then the negative ones, and None where they are not unique."""

    w: Point
    b: Exact
    support_vectors: frozenset[Point]
    alphas: Point | None


def train(positive: Rows, negative: Rows) -> Machine:
    """Raises IllPosed unless the classes are strictly separable."""
    points = positive + negative
    scale, whole = _whole_numbers(points)
    above, below = range(len(positive)), range(len(positive), len(points))

    def furthest_back(direction: Whole) -> tuple[tuple[int, int], Whole]:
        heights = [_dot(direction, point) for point in whole]
        i, j = min(above, key=heights.__getitem__), max(below, key=heights.__getitem__)
        return (i, j), tuple(map(sub, whole[i], whole[j]))

    weights, normal = _nearest_to_origin(furthest_back, tuple(map(sub, whole[0], whole[-1])))
    if not any(normal):
        raise IllPosed("the classes are not linearly separable, so there is no hard-margin classifier")
    heights = [_dot(normal, point) for point in whole]
    top, bottom = (heights[index] for index in next(iter(weights)))
    w = tuple(Rational(2 * scale * entry, top - bottom) for entry in normal)

    shares = dict.fromkeys((index for index, height in enumerate(heights) if height in (top, bottom)), Fraction(0))
    for pair, weight in weights.items():
        for index in pair:
            shares[index] += weight
    columns = {index: tuple(x if index in above else -x for x in (*whole[index], 1)) for index in shares}
    each_class = dot(w, w) / 2
    alphas = tuple(each_class * exact(shares[index]) if index in shares else exact(0) for index in range(len(points)))
    return Machine(
        w,
        Rational(top + bottom, bottom - top),
        frozenset(points[index] for index in shares),
        alphas if _is_only_mixture(columns, shares) else None,
    )


@lru_cache(maxsize=256)
def normal_through(positive: Rows, negative: Rows) -> Point | None:
    """The shortest w that puts every one of these points exactly on its margin, if there is any."""
    if not positive or not negative:
        return None
    scale, (anchor, *others) = _whole_numbers(positive + negative)
    rows = [tuple(map(sub, anchor, point)) for point in others]
    targets = [0] * (len(positive) - 1) + [2 * scale] * len(negative)
    mixture, _ = _solve(_gram(rows), targets)
    return (
        None if mixture is None else tuple(exact(sum(map(mul, mixture, column))) for column in zip(*rows, strict=True))
    )


def multipliers(w: Point, labelled: Sequence[tuple[Point, int]]) -> Point | None:
    """The alphas that give w = sum(alpha y x) and sum(alpha y) = 0, if these equations have exactly one solution."""
    rows = [[label * point[axis] for point, label in labelled] for axis in range(len(w))]
    alphas, rank = _solve([*rows, [label for _, label in labelled]], [*w, 0])
    return tuple(map(exact, alphas)) if alphas is not None and rank == len(labelled) else None


def bisector(positive: Point, negative: Point) -> tuple[Point, Exact]:
    """The w and b of the hyperplane midway between two points, with both on its margins."""
    gap = difference(positive, negative)
    factor = 2 / dot(gap, gap)
    w = tuple(factor * entry for entry in gap)
    return w, 1 - dot(w, positive)


def closest_pair(positive: Rows, negative: Rows) -> tuple[Point, Point]:
    _, whole = _whole_numbers(positive + negative)
    above, below = whole[: len(positive)], whole[len(positive) :]
    gaps = ((tuple(map(sub, p, n)), i, j) for i, p in enumerate(above) for j, n in enumerate(below))
    _, i, j = min((_dot(gap, gap), i, j) for gap, i, j in gaps)
    return positive[i], negative[j]


def smallest_whole_multiple(vector: Sequence[Exact | Fraction]) -> Whole:
    scale = math.lcm(*[x.denominator for x in vector])
    whole = [x.numerator * (scale // x.denominator) for x in vector]
    divisor = math.gcd(*whole) or 1
    return tuple(entry // divisor for entry in whole)


def _nearest_to_origin(
    furthest_back: Callable[[Whole], tuple[Corner, Whole]], start: Whole
) -> tuple[dict[Corner, Fraction], Whole]:
    """The point of a polytope nearest to the origin: its positive weights on some corners, and its direction.

    `furthest_back` gives the name and position of a corner that lies least far along a direction.
    """
    name, position = furthest_back(start)
    corners, weights, direction = {name: position}, {name: Fraction(1)}, position
    while True:
        name, position = furthest_back(direction)
        if _dot(direction, position) >= _dot(direction, corners[next(iter(weights))]):
            return weights, direction
        corners[name] = position
        weights = _descend(corners, {**weights, name: Fraction(0)})
        coordinates = zip(*(corners[name] for name in weights), strict=True)
        shares = smallest_whole_multiple(list(weights.values()))
        direction = tuple(_dot(shares, column) for column in coordinates)


def _descend(corners: Mapping[Corner, Whole], weights: dict[Corner, Fraction]) -> dict[Corner, Fraction]:
    """Move towards the nearest point of the corners' affine hull, dropping each corner whose weight runs out."""
    while True:
        gram = _gram([corners[name] for name in weights])
        solution, _ = _solve([*([*row, 1] for row in gram), [1] * len(gram) + [0]], [0] * len(gram) + [1])
        assert solution is not None, "the corners are affinely independent"
        target = dict(zip(weights, solution, strict=False))
        if min(target.values()) > 0:
            return target
        step = min(weights[name] / (weights[name] - goal) for name, goal in target.items() if goal <= 0)
        moved = {name: weight + step * (target[name] - weight) for name, weight in weights.items()}
        weights = {name: weight for name, weight in moved.items() if weight}


def _is_only_mixture(columns: Mapping[int, Whole], shares: Mapping[int, Fraction]) -> bool:
    """Whether no other non-negative `shares` give the same sum of `columns`.

    They would if the columns in use were dependent, or if some mixture of the idle ones lay in their span.
    """
    used = [columns[index] for index, share in shares.items() if share]
    gram = _gram(used)
    if _solve(gram, [0] * len(used))[1] < len(used):
        return False
    remainders = []
    for idle in (columns[index] for index, share in shares.items() if not share):
        mixture, _ = _solve(gram, [_dot(column, idle) for column in used])
        projection = [sum(map(mul, mixture or (), row)) for row in zip(*used, strict=True)]
        remainders.append(smallest_whole_multiple(list(map(sub, idle, projection))))

    def furthest_back(direction: Whole) -> tuple[Whole, Whole]:
        corner = min(remainders, key=lambda remainder: _dot(direction, remainder))
        return corner, corner

    return not remainders or any(_nearest_to_origin(furthest_back, remainders[0])[1])


def _solve(rows: Sequence[Sequence[Exact]], targets: Sequence[Exact]) -> tuple[list[Fraction] | None, int]:
    """One solution of a linear system, or None if it has none, and its rank."""
    unknowns = len(rows[0])
    table = [list(smallest_whole_multiple([*row, target])) for row, target in zip(rows, targets, strict=True)]
    # This reduces the table in place, several times quicker than by way of a SymPy matrix.
    denominator, pivots = ddm_irref_den(table, ZZ)
    if unknowns in pivots:
        return None, len(pivots) - 1
    solution = [Fraction(0)] * unknowns
    for pivot, row in zip(pivots, table, strict=False):
        solution[pivot] = Fraction(int(row[-1]), int(denominator))
    return solution, len(pivots)


def _whole_numbers(points: Rows) -> tuple[int, list[Whole]]:
    """The smallest factor that makes every coordinate whole, and the points multiplied by it."""
    scale = math.lcm(*(x.denominator for point in points for x in point))
    return scale, [tuple(x.numerator * (scale // x.denominator) for x in point) for point in points]


def _gram(vectors: Sequence[Whole]) -> list[list[int]]:
    return [[_dot(first, second) for second in vectors] for first in vectors]


def _dot(first: Whole, second: Whole) -> int:
    return sum(map(mul, first, second))
