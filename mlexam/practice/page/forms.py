"""Each widget as the page's scripts need it: the fields to offer, and values to compare with.

A number is sent as the ranges that the grader accepts. Names are sent as positions among the options.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from mlexam.core.accuracy import magnitude, unit
from mlexam.core.earnings import Earnings
from mlexam.core.exact import UNDEFINED, Exact, approximate
from mlexam.core.kinds import Kind, widgets
from mlexam.core.kinds.values import leaves
from mlexam.core.typed.formula_answer import spellings
from mlexam.core.typed.sampling import Ranges, sampled
from mlexam.core.typed.symbolic import Algebra, tree_of
from mlexam.core.words import Language

FORMULA_POINTS = 24
LIMIT_DIGITS = 14
"""The end of a range that is not a short fraction is rounded outwards to this many digits."""


def widget_of(kind: Kind) -> widgets.Widget:
    widget = kind.widget()
    return (isinstance(widget, widgets.Writing) and widget.on_screen) or widget


def form_of(earnings: Earnings, language: Language) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """JSON for fields.js, and a function that turns a value into the entries that marking.js compares."""
    kind, precision = earnings.part.kind, earnings.part.accuracy.precision
    widget, entered = widget_of(kind), kind.as_entered

    def table(rows: Iterable[Any]) -> list[list[Any]]:
        return [[_entry(number, earnings) for number in leaves(row)] for row in rows]

    def picked(form: dict[str, Any], options: Sequence[str]) -> tuple[dict[str, Any], Callable[[Any], Any]]:
        return form | {"options": options}, lambda value: _positions(entered(value), options)

    match widget:
        case widgets.NumberGrid():
            grid = {"type": "grid", "rows": widget.rows, "columns": widget.columns}
            return grid, lambda value: table(leaves(entered(value)))
        case widgets.NumberList(points=points, ordered=ordered, width=width):
            form = {"type": "points" if points else "list", "ordered": ordered, "width": width or 2}
            return form, lambda value: table(entered(value))
        case widgets.PickOne(options):
            return picked({"type": "one"}, options)
        case widgets.PickMany(options):
            return picked({"type": "members"}, options)
        case widgets.PickEach(options, length, ranking):
            return picked({"type": "ordering" if ranking else "labels", "length": length}, options)
        case widgets.SetList(options=options, pairs=pairs):
            sets = {"type": "implications" if pairs else "groups", "options": options}
            return sets, lambda value: [_sets(row if pairs else [row], options) for row in entered(value)]
        case widgets.RuleList(attributes=attributes, classes=classes):
            tree = {"type": "tree", "attributes": attributes, "options": classes}
            return tree, lambda value: [_rule(widget, *rule) for rule in entered(value)]
        case widgets.FormulaLine(ranges=ranges, equation=equation):
            columns = {text: _floats(Algebra(name), ranges) for name, _ in ranges for text in sorted(spellings(name))}
            at_points = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            formula = {"type": "formula", "points": at_points, "equation": equation}
            return formula, lambda value: [_floats(each, ranges) for each in (value, kind.rounded(value, precision))]
    text = {"type": "text" if isinstance(widget, widgets.Phrase) else "notation"}
    return text, lambda value: list(dict.fromkeys(kind.spellings(value, precision, language)))


def _floats(formula: Any, ranges: Ranges) -> list[float]:
    return [float(value or 0) for value in sampled(tree_of(formula), ranges)[:FORMULA_POINTS]]


def _positions(names: Any, options: Sequence[str]) -> list[int]:
    return [options.index(str(name)) for name in leaves(names)]


def _sets(sides: Iterable[Any], options: Sequence[str]) -> str:
    return ">".join(",".join(map(str, sorted(_positions(side, options)))) for side in sides)


def _rule(widget: widgets.RuleList, tests: Iterable[tuple[str, Any]], label: Any) -> str:
    tested = dict(tests)
    picks = [values.index(str(tested[column])) if column in tested else "" for column, values in widget.attributes]
    return ",".join(map(str, [*picks, widget.classes.index(str(label))]))


def _entry(value: Exact, earnings: Earnings) -> dict[str, Any] | None:
    """None stands for no value. `coarse` has the value as it is when rounded too short, by decimal places."""
    if value is UNDEFINED:
        return None
    number = approximate(value)
    ranges = [[_limit(low, math.floor), _limit(high, math.ceil)] for low, high in earnings.ranges(number)]
    coarse = {places: str(short) for places, short in earnings.too_short(number).items()}
    return {"ranges": ranges} | ({"coarse": coarse} if coarse else {})


def _limit(number: Fraction, outwards: Callable[[Fraction], int]) -> str:
    if number.denominator < 10**LIMIT_DIGITS:
        return str(number)
    step = unit(LIMIT_DIGITS - magnitude(number))
    return str(outwards(number / step) * step)
