"""Mistakes, rubrics and model answers are kept as text, with LaTeX between dollar signs."""

import re
from functools import lru_cache

from mlexam.core.document import Inline, Line, Math, Text
from mlexam.core.steps import Mistake
from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.render import check_math, line_text

# As in wording, "$5 and $10" is not mathematics.
_FORMULA = re.compile(r"\$(?!\s)([^$]+)(?<!\s)\$(?!\d)")


def typeset(text: str) -> Line:
    pieces = enumerate(_FORMULA.split(text))
    return tuple(_formula(piece) if position % 2 else Text(piece) for position, piece in pieces if piece)


@lru_cache(maxsize=4096)
def readable(text: str) -> str:
    """`text` with its formulas as one would type them."""
    return line_text(typeset(text)) if "$" in text else text


def mistake_name(mistake: Mistake, language: Language) -> str:
    """As a student reads it."""
    return readable(language.translated_whole(mistake.name))


def _formula(latex: str) -> Inline:
    try:
        check_math(latex)
    except MlexamError:
        return Text(f"${latex}$")
    return Math(latex)
