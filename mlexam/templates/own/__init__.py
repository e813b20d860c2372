"""Questions written as data instead of Python: the theory kinds, and numeric problems with formulas.

A definition is plain JSON, so a frozen exam can hold it. Nothing in one ever runs: its wording is never Jinja, and
its formulas have their own grammar.
"""

from mlexam.templates.own.corrections import corrected_template, has_one_key, option_letter
from mlexam.templates.own.kinds import (
    ADDITIONS,
    DEFINITION_KEYS,
    KINDS,
    read_question,
    template_from_definition,
    with_additions,
    with_first_values,
)
from mlexam.templates.own.question import Earlier
from mlexam.templates.own.shuffled import without_orders

__all__ = [
    "ADDITIONS",
    "DEFINITION_KEYS",
    "KINDS",
    "Earlier",
    "corrected_template",
    "has_one_key",
    "option_letter",
    "read_question",
    "template_from_definition",
    "with_additions",
    "with_first_values",
    "without_orders",
]
