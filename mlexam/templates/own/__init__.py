"""Questions written as data instead of Python: the theory kinds, and numeric problems with formulas.

A definition is plain JSON, so a frozen exam can hold it. Nothing in one ever runs: its wording is never Jinja, and
its formulas have their own grammar.
"""

from mlexam.templates.own.corrections import corrected_template, option_letter
from mlexam.templates.own.kinds import DEFINITION_KEYS, KINDS, template_from_definition

__all__ = [
    "DEFINITION_KEYS",
    "KINDS",
    "corrected_template",
    "option_letter",
    "template_from_definition",
]
