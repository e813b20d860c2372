"""Name an answer so that it can be counted across papers with different data and shuffled options."""

import re
from collections.abc import Mapping
from math import isclose
from typing import Any

from mlexam.core.kinds.widgets import Pick, PickMany, PickOne
from mlexam.frozen.model import Instance
from mlexam.grader.marks import PartMark
from mlexam.grader.scheme import PartScheme

_LETTERED_OPTION = re.compile(r"^ +([A-Z])\. +(.+)$", re.MULTILINE)
_CLOSE = 0.005
_FACTORS = {
    -1: "the key with the opposite sign",
    2: "twice the key",
    0.5: "half the key",
    10: "10 times the key",
    0.1: "a tenth of the key",
    100: "100 times the key",
    0.01: "a hundredth of the key",
}


def named_answer(part: PartScheme, marks: Mapping[str, PartMark], instance: Instance, is_shared: bool) -> str:
    """`marks` are a student's for the whole question. `is_shared`: everyone had the same data."""
    mark, widget = marks[part.label], part.kind.widget()
    if isinstance(widget, Pick) and (options := dict(_LETTERED_OPTION.findall(instance.text))):
        letters = [mark.value] if isinstance(widget, PickOne) else mark.value
        texts = [options.get(letter, str(letter)) for letter in letters]
        return "; ".join(sorted(texts) if isinstance(widget, PickMany) else texts)
    if is_shared or isinstance(widget, PickOne):
        return _written(part, mark.value)
    return _relation(mark, marks) or f"{_written(part, mark.value)} in place of {_written(part, mark.expected)}"


def _written(part: PartScheme, value: Any) -> str:
    precision = part.accuracy.precision
    if isinstance(value, list):
        return f"({', '.join(_written(part, entry) for entry in value)})" if value else "none"
    if isinstance(value, float):
        return f"{value if precision.significant else round(value, precision.digits):z.6g}"
    return part.kind.write(value, precision) if isinstance(value, bool) else str(value)


def _relation(mark: PartMark, marks: Mapping[str, PartMark]) -> str:
    """How a wrong number comes from the right one, if it does."""
    key = mark.expected
    if not (_is_number(mark.value) and _is_number(key) and key):
        return ""
    guesses = {
        "0": 0,
        **{f"the answer to {label}": other.expected for label, other in marks.items() if other.expected != key},
        **{name: factor * key for factor, name in _FACTORS.items()},
        "1 minus the key": 1 - key,
        "1 divided by the key": 1 / key,
        "the square of the key": key * key,
        "the square root of the key": abs(key) ** 0.5,
        "the key plus 1": key + 1,
        "the key minus 1": key - 1,
    }
    fitting = (
        name for name, guess in guesses.items() if _is_number(guess) and isclose(mark.value, guess, rel_tol=_CLOSE)
    )
    return next(fitting, "")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
