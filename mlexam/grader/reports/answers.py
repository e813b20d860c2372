"""Name an answer so that it can be counted across papers with different data and shuffled options."""

import re
from collections.abc import Mapping
from typing import Any

from mlexam.core.kinds.widgets import Pick, PickMany, PickOne
from mlexam.core.words import ENGLISH
from mlexam.frozen.model import Instance
from mlexam.grader.marks import PartMark
from mlexam.grader.reasons import relation
from mlexam.grader.scheme import PartScheme

_LETTERED_OPTION = re.compile(r"^ +([A-Z])\. +(.+)$", re.MULTILINE)


def named_answer(part: PartScheme, marks: Mapping[str, PartMark], instance: Instance, is_shared: bool) -> str:
    """`marks` are a student's for the whole question. `is_shared`: everyone had the same data."""
    mark, widget = marks[part.label], part.kind.widget()
    if isinstance(widget, Pick) and (options := dict(_LETTERED_OPTION.findall(instance.text))):
        letters = [mark.value] if isinstance(widget, PickOne) else mark.value
        texts = [options.get(letter, str(letter)) for letter in letters]
        return "; ".join(sorted(texts) if isinstance(widget, PickMany) else texts)
    if is_shared or isinstance(widget, PickOne) or mark.value == 0:
        return _written(part, mark.value)
    keys = {label: other.expected for label, other in marks.items()}
    found = relation(mark.value, mark.expected, keys, part.accuracy.precision, ENGLISH)
    return found or f"{_written(part, mark.value)} in place of {_written(part, mark.expected)}"


def _written(part: PartScheme, value: Any) -> str:
    precision = part.accuracy.precision
    if isinstance(value, list):
        return f"({', '.join(_written(part, entry) for entry in value)})" if value else "none"
    if isinstance(value, float):
        return f"{value if precision.significant else round(value, precision.digits):z.6g}"
    return part.kind.write(value, precision) if isinstance(value, bool) else str(value)
