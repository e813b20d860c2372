"""The functions of formulas that take a list or a matrix whole. Places count from 1, as on paper."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from mlexam.core.exact import UNDEFINED, Exact, Point, Rows, approximate, by_value, compare, exact, is_number
from mlexam.core.typed.lists import depth, is_list, leaves
from mlexam.core.typed.operations import apply, whole_number

MAX_ENTRIES = 1000
"""The most numbers in one list or matrix of an exam file."""
MAX_INVERTED = 10

Apply = Callable[..., Any]


def numbers_in(value: Any) -> Point:
    if depth(value) != 1 or not value or not all(is_number(entry) and entry is not UNDEFINED for entry in value):
        raise ArithmeticError("it needs a list of numbers")
    return tuple(value)


def _rows(value: Any) -> Rows:
    if depth(value) != 2 or len(set(map(len, value))) != 1:
        raise ArithmeticError("it needs a matrix")
    return tuple(value)


def _transpose(value: Any) -> Any:
    return value if depth(value) == 1 else tuple(zip(*_rows(value), strict=True))


def _list(*entries: Any) -> tuple[Any, ...]:
    if any(map(is_list, entries)) and (set(map(depth, entries)) != {1} or len(set(map(len, entries))) > 1):
        raise ArithmeticError("the rows of a matrix should be lists of one length. To join lists, use concat")
    return entries


def _index(value: Any, place: Any, *further: Any) -> Any:
    """`place` is a number, a list of numbers, or a condition for each entry."""
    if not is_list(value):
        raise ArithmeticError("only a list or a matrix has entries")

    def entry(at: Any) -> Any:
        if not is_number(at) or at is UNDEFINED:
            raise ArithmeticError("an index should be a number, a list of numbers or a condition on the list")
        found = value[whole_number(at, 1, len(value), "an index") - 1]
        return _index(found, *further) if further else found

    if is_list(place) and place and all(isinstance(each, bool) for each in place):
        if len(place) != len(value):
            raise ArithmeticError(f"lists of {len(place)} and {len(value)} entries do not pair up")
        place = [exact(at) for at, holds in enumerate(place, 1) if holds]
    return tuple(map(entry, place)) if is_list(place) else entry(place)


def _seq(first: Any, last: Any) -> Point:
    start, end = (whole_number(each, -MAX_ENTRIES, MAX_ENTRIES, "a sequence") for each in numbers_in((first, last)))
    return tuple(map(exact, range(start, end + 1)))


def _sort(values: Any) -> Point:
    return tuple(sorted(numbers_in(values), key=by_value))


def quantile(values: Any, share: Any) -> Any:
    """By linear interpolation, as R and NumPy do by default."""
    if is_list(share):
        return tuple(quantile(values, each) for each in share)
    ordered = _sort(values)
    place = approximate(*numbers_in((share,))) * (len(ordered) - 1)
    if not 0 <= place <= len(ordered) - 1:
        raise ArithmeticError("it needs a share from 0 to 1")
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + exact(place % 1) * (above - below)


def _rank(values: Any) -> Point:
    """Equal values share the mean of their ranks."""
    orders = ([compare(value, other) for other in values] for value in numbers_in(values))
    return tuple(order.count(1) + exact(order.count(0) + 1) / 2 for order in orders)


def _place_of(extreme: str, values: Any) -> Exact:
    best = apply(extreme, *numbers_in(values))
    first, *others = (at for at, value in enumerate(values, 1) if compare(value, best) == 0)
    if others:
        raise ArithmeticError("there is a tie")
    return exact(first)


def _mode(values: Any) -> Exact:
    counts = Counter(numbers_in(values))
    return list(counts)[_place_of("max", tuple(map(exact, counts.values()))) - 1]


def _square(value: Any) -> DomainMatrix:
    rows = [[QQ(*approximate(entry).as_integer_ratio()) for entry in numbers_in(row)] for row in _rows(value)]
    if not len(rows) == len(rows[0]) <= MAX_INVERTED:
        raise ArithmeticError(f"it needs a square matrix of up to {MAX_INVERTED} rows")
    return DomainMatrix(rows, (len(rows), len(rows)), QQ)


def _inverse(value: Any) -> Rows:
    if not (matrix := _square(value)).det():
        raise ZeroDivisionError("the matrix is singular")
    return tuple(tuple(map(QQ.to_sympy, row)) for row in matrix.inv().to_list())


def _diag(value: Any) -> Any:
    if depth(value) == 1:
        return tuple(
            tuple(entry if at == row else exact(0) for at in range(len(value))) for row, entry in enumerate(value)
        )
    return tuple(row[at] for at, row in enumerate(_rows(value)) if at < len(row))


def factor_pairs(left: Any, right: Any, position: tuple[int, ...]) -> list[tuple[Any, Any]]:
    """The numbers whose products add up to one entry of `left @ right`."""
    row = left[position[0]] if depth(left) == 2 else left
    column = _transpose(right)[position[depth(left) - 1]] if depth(right) == 2 else right
    if depth(row) != 1 or depth(column) != 1 or len(row) != len(column):
        raise ArithmeticError("the rows on the left should be as long as the columns on the right")
    return list(zip(row, column, strict=True))


def _matmul(work: Apply, left: Any, right: Any, *position: int) -> Any:
    shape = [len(left)] if depth(left) == 2 else []
    shape += [len(right[0])] if depth(right) == 2 else []
    if len(position) < len(shape):
        return tuple(_matmul(work, left, right, *position, at) for at in range(shape[len(position)]))
    return work("sum", *(work("multiply", *pair) for pair in factor_pairs(left, right, position)))


def _by_row(operation: str, turn: Callable[[Any], Any] = _rows) -> Apply:
    return lambda work, matrix: tuple(work(operation, *row) for row in turn(_rows(matrix)))


def _plain(function: Apply) -> Apply:
    return lambda _, *operands: function(*operands)


LIST_FUNCTIONS: dict[str, Apply] = {
    "list": _plain(_list),
    "index": _plain(_index),
    "seq": _plain(_seq),
    "concat": _plain(lambda *values: tuple(leaves(values))),
    "sort": _plain(_sort),
    "reverse": _plain(lambda values: numbers_in(values)[::-1]),
    "unique": _plain(lambda values: tuple(dict.fromkeys(_sort(values)))),
    "rank": _plain(_rank),
    "median": _plain(lambda values: quantile(values, exact(0.5))),
    "quantile": _plain(quantile),
    "mode": _plain(_mode),
    "argmax": _plain(partial(_place_of, "max")),
    "argmin": _plain(partial(_place_of, "min")),
    "cumsum": lambda work, values: tuple(accumulate(numbers_in(values), partial(work, "add"))),
    "diff": lambda work, values: tuple(work("subtract", later, first) for first, later in pairwise(numbers_in(values))),
    "matmul": _matmul,
    "outer": lambda work, xs, ys: tuple(tuple(work("multiply", x, y) for y in numbers_in(ys)) for x in numbers_in(xs)),
    "transpose": _plain(_transpose),
    "column": _plain(lambda matrix, place: _index(_transpose(_rows(matrix)), place)),
    "diag": _plain(_diag),
    "det": _plain(lambda matrix: QQ.to_sympy(_square(matrix).det())),
    "inverse": _plain(_inverse),
    "row_sums": _by_row("sum"),
    "col_sums": _by_row("sum", _transpose),
    "row_means": _by_row("mean"),
    "col_means": _by_row("mean", _transpose),
}
"""Each takes first the function that does one operation on numbers, within the limits of the formula."""
