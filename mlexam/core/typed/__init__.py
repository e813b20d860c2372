"""Reading what people type, without ever running it.

A student's number goes from `characters` through `answer` (labels and working), `value` (units and doubtful forms) and
`notation` (one spelling for each operation) to the grammar in `arithmetic`. A lecturer's `formula` has a stricter
grammar, and shares the bounded `operations`. A student's formula is read by `formula_answer` into the same trees
(`symbolic`), and compared with the key by `sampling`.
"""

from mlexam.core.typed.answer import decimal_mark_in, read_number
from mlexam.core.typed.characters import MAX_LENGTH, is_blank, tidy
from mlexam.core.typed.formula import Formula, algebra, parse_formula
from mlexam.core.typed.literals import TypedNumber

__all__ = [
    "MAX_LENGTH",
    "Formula",
    "TypedNumber",
    "algebra",
    "decimal_mark_in",
    "is_blank",
    "parse_formula",
    "read_number",
    "tidy",
]
