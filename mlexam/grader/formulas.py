"""Mistakes, rubrics and model answers are kept as text, with LaTeX between dollar signs."""

from functools import lru_cache

from mlexam.core.steps import Mistake
from mlexam.core.wording.macros import read_macros
from mlexam.core.wording.spans import typeset, with_macros
from mlexam.core.words import Language
from mlexam.render import line_text


@lru_cache(maxsize=4096)
def readable(text: str) -> str:
    """`text` with its formulas as one would type them."""
    return line_text(typeset(text)) if "$" in text or "\\" in text else text


def mistake_name(mistake: Mistake, language: Language) -> str:
    """As a student reads it."""
    return readable(with_macros(language.translated_whole(mistake.name), read_macros(language.macros)))
