"""The tables and plots that a lecturer's wording can print, such as `<< scatter(x, y) >>`."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from mlexam.core import drawing
from mlexam.core.exact import Exact, approximate, exact
from mlexam.core.figure import Figure
from mlexam.core.typed.formula_latex import symbol
from mlexam.core.typed.list_functions import numbers_in, quantile
from mlexam.core.typed.lists import depth, is_list
from mlexam.core.typed.operations import whole_number
from mlexam.core.wording.pieces import Grid, strip, table, tex

MOST_ACROSS = 14
MAX_BINS = 50


class Column(NamedTuple):
    """One argument: its value, its name if it is a variable, and the texts in quotes before it."""

    values: Any
    name: str
    labels: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.labels[0] if self.labels else self.name


def _table(*columns: Column) -> Grid:
    first = columns[0]
    if len(columns) == 1 and depth(first.values) == 2:
        if len(first.labels) not in (0, len(first.values[0])):
            raise ArithmeticError(f"give a heading for each of the {len(first.values[0])} columns, or none")
        return table(first.values, first.labels)
    if any(depth(column.values) != 1 for column in columns):
        raise ArithmeticError("it needs lists, or one matrix")
    header = [column.title if column.labels or not column.name else tex(symbol(column.name)) for column in columns]
    longest = max(len(column.values) for column in columns)
    rows = [[column.values[at] if at < len(column.values) else "" for column in columns] for at in range(longest)]
    if len(columns) == 1 and longest > MOST_ACROSS:  # One long column would fill the page.
        padded = [*first.values, *[""] * (-longest % 10)]
        lines = ([header[0] if not at else "", *padded[at : at + 10]] for at in range(0, longest, 10))
        return table(lines, row_headers=True)
    return strip(header, rows, MOST_ACROSS)


def _points(layers: Callable[[list[tuple[Exact, Exact]]], list[drawing.Layer]], x: Column, y: Column) -> Figure:
    if len(numbers_in(x.values)) != len(numbers_in(y.values)):
        raise ArithmeticError(f"lists of {len(x.values)} and {len(y.values)} entries do not pair up")
    points = list(zip(x.values, y.values, strict=True))
    description = f"A plot of {y.title or 'y'} against {x.title or 'x'}"
    return drawing.plot(*layers(points), description=description, x_label=x.title, y_label=y.title)


def _line(*columns: Column) -> Figure:
    """With one list, its entries stand at 1, 2, 3 and so on."""
    places = Column(tuple(exact(at + 1) for at in range(len(numbers_in(columns[0].values)))), "", ())
    x, y = (places, *columns)[-2:]
    return _points(lambda points: [drawing.Curve(sorted(points)), drawing.Dots(points)], x, y)


def _histogram(data: Column, bins: Column | None = None) -> Figure:
    """A bin holds its left edge, and the last one its right edge too. `bins` are the edges, or how many there are."""
    values = sorted(map(approximate, numbers_in(data.values)))
    low, span = values[0], values[-1] - values[0] or 1
    edges: Sequence[Any]
    if bins is None:
        rough = span / math.ceil(math.log2(len(values)) + 1)
        power = approximate(exact(10) ** math.floor(math.log10(rough)))
        width = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        width = max(width, Fraction(1)) if all(value.denominator == 1 for value in values) else width
        edges = [width * at for at in range(low // width, values[-1] // width + 2)]
    elif is_list(bins.values):
        edges = list(map(approximate, numbers_in(bins.values)))
    else:
        count = whole_number(numbers_in((bins.values,))[0], 1, MAX_BINS, "the number of bins")
        edges = [low + span * at / count for at in range(count + 1)]
    if len(edges) < 2 or edges != sorted(set(edges)) or not edges[0] <= low <= values[-1] <= edges[-1]:
        raise ArithmeticError("the edges of the bins should rise, and cover all the data")
    heights = [sum(left <= x < right or x == right == edges[-1] for x in values) for left, right in pairwise(edges)]
    return drawing.plot(
        drawing.Bars(edges, heights), description=f"A histogram of {data.title or 'x'}", x_label=data.title
    )


def _boxplot(data: Column) -> Figure:
    """The quartiles are those of `quantile`, and the whiskers end at the last values within 1.5 IQR of the box."""
    q1, median, q3 = map(approximate, quantile(data.values, tuple(map(exact, (0.25, 0.5, 0.75)))))
    values, reach = list(map(approximate, data.values)), (q3 - q1) * 3 / 2
    inside = [value for value in values if q1 - reach <= value <= q3 + reach]
    outliers = [value for value in values if value not in inside]
    ends, description = (min(*inside, q1), max(*inside, q3)), f"A box plot of {data.title or 'x'}"
    return drawing.box_plot(ends[0], q1, median, q3, ends[1], outliers, description=description, label=data.title)


DISPLAYS: dict[str, Callable[..., Grid | Figure]] = {
    "table": _table,
    "scatter": lambda x, y: _points(lambda points: [drawing.Dots(points)], x, y),
    "line": _line,
    "histogram": _histogram,
    "boxplot": _boxplot,
}
