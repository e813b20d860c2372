"""The usual ways to type a list or a set, for platforms that can only compare text."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.base import Kind
from mlexam.core.kinds.widgets import Writing
from mlexam.core.words import Language

MAX_PERMUTED = 4
"""A set of up to this many members is accepted in every order."""


def list_spellings(kind: Kind, value: Any, precision: Precision, language: Language) -> Iterator[str]:
    """With and without spaces and trailing zeros and, where the widget's example has none, the outer brackets."""
    widget = kind.widget()
    if not (isinstance(widget, Writing) and value):
        yield kind.write(value, precision, language)
        return
    for order in [value] if widget.ordered or len(value) > MAX_PERMUTED else permutations(value):
        text = kind.write(order, precision, language)
        wrapped = [text[1:-1], text] if widget.example else [text]
        for form in (*wrapped, *(re.sub(r"(\.\d*?)0+\b", lambda m: m[1].rstrip("."), each) for each in wrapped)):
            yield from (form, re.sub(r"(?<=[,;]) ", "", form), re.sub(r" ?([,;&]|->) ?", r"\1", form))
