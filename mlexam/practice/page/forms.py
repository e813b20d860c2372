"""Each kind of answer as the page's scripts need it: the fields to offer, and values to compare with.

A number is sent as the ranges that the grader accepts. Names are sent as positions among the options.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from mlexam.core import kinds
from mlexam.core.accuracy import Accuracy, magnitude, round_half_up, unit
from mlexam.core.exact import UNDEFINED, Exact, approximate
from mlexam.core.parts import Part
from mlexam.core.wording.renamed import Renamed

LIMIT_DIGITS = 14
"""The end of a range that is not a short fraction is rounded outwards to this many digits."""


@dataclass(frozen=True)
class Form:
    """`fields` is JSON for fields.js, and `encode` turns a value into JSON for marking.js."""

    fields: dict[str, Any]
    encode: Callable[[Any], Any]


def form_of(part: Part) -> Form | None:
    """None for an answer that the page cannot mark."""
    kind = part.kind
    entry = partial(_entry, accuracy=part.accuracy if kind.numeric else None)

    def table(rows: Iterable[Iterable[Exact]]) -> list[list[Any]]:
        return [list(map(entry, row)) for row in rows]

    def column(numbers: Iterable[Exact]) -> list[list[Any]]:
        return table([number] for number in numbers)

    match kind:
        case Renamed() if form := form_of(replace(part, kind=kind.printed)):
            return Form(form.fields, lambda value: form.encode(kind.as_printed(value)))
        case kinds.Number():
            return Form({"type": "grid", "rows": 1, "columns": 1}, lambda value: table([[value]]))
        case kinds.Vector(length=int(length)) if length:
            return Form({"type": "grid", "rows": 1, "columns": length}, lambda value: table([value]))
        case kinds.Matrix(rows=int(rows), columns=columns):
            return Form({"type": "grid", "rows": rows, "columns": columns}, table)
        case kinds.Vector() | kinds.NumberSet():
            return Form({"type": "list", "ordered": isinstance(kind, kinds.Vector)}, column)
        case kinds.Matrix() | kinds.PointSet():
            width = kind.columns if isinstance(kind, kinds.Matrix) else kind.dimension
            return Form({"type": "points", "ordered": isinstance(kind, kinds.Matrix), "width": width}, table)
        case kinds.ShortText():
            return Form({"type": "text"}, list)
        case kinds.YesNo():
            return Form({"type": "one", "options": kind.box().options}, lambda value: [int(not value)])
        case kinds.Tree():
            attributes = [(column, list(map(str, values))) for column, values in kind.attributes]
            fields = {"type": "tree", "attributes": attributes, "options": list(map(str, kind.classes))}
            return Form(fields, lambda rules: [_rule(kind, *rule) for rule in rules])
        case (
            kinds.Choice() | kinds.Labels() | kinds.Ordering() | kinds.Members() | kinds.Groups() | kinds.Implications()
        ):
            return _named_form(kind, kind.options)
    return None


def _named_form(kind: kinds.Kind, options: Sequence[Any]) -> Form:
    def positions(names: Iterable[Any]) -> list[int]:
        return [options.index(name) for name in names]

    def group(names: Iterable[Any]) -> str:
        return ",".join(map(str, sorted(positions(names))))

    fields: dict[str, Any] = {"type": kind.name, "options": list(map(str, options))}
    match kind:
        case kinds.Choice():
            return Form(fields | {"type": "one"}, lambda value: positions([value]))
        case kinds.Labels() | kinds.Ordering():
            return Form(fields | {"length": kind.box().columns}, positions)
        case kinds.Groups():
            return Form(fields, lambda value: list(map(group, value)))
        case kinds.Implications():
            return Form(fields, lambda value: [">".join(map(group, rule)) for rule in value])
    return Form(fields, positions)


def _rule(kind: kinds.Tree, tests: Iterable[tuple[str, Any]], label: Any) -> str:
    tested = dict(tests)
    picks = [str(values.index(tested[column])) if column in tested else "" for column, values in kind.attributes]
    return ",".join([*picks, str(kind.classes.index(label))])


def _entry(value: Exact, accuracy: Accuracy | None) -> dict[str, Any] | None:
    """None stands for no value. `coarse` has the value as it is when rounded too short, by decimal places."""
    if value is UNDEFINED:
        return None
    number = approximate(value)
    tolerance = accuracy.tolerance(number) if accuracy else 0
    ranges = [[_limit(number - tolerance, math.floor), _limit(number + tolerance, math.ceil)]]
    if accuracy is None:
        return {"ranges": ranges}
    if abs((as_asked := accuracy.precision.round(number)) - number) > tolerance:
        ranges.append([str(as_asked)] * 2)
    shorter = {at: round_half_up(number, at) for at in range(-magnitude(number) - 1, accuracy.precision.places(number))}
    coarse = {places: str(short) for places, short in shorter.items() if accuracy.is_coarse(short, places, number)}
    return {"ranges": ranges} | ({"coarse": coarse} if coarse else {})


def _limit(number: Fraction, outwards: Callable[[Fraction], int]) -> str:
    if number.denominator < 10**LIMIT_DIGITS:
        return str(number)
    step = unit(LIMIT_DIGITS - magnitude(number))
    return str(outwards(number / step) * step)
