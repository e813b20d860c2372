"""Mistakes, rubrics and model answers are kept as text, with LaTeX between dollar signs."""

from functools import lru_cache

from mlexam.core.document import Inline, Line, Math, Text
from mlexam.core.mathml import is_formula
from mlexam.core.steps import Mistake
from mlexam.core.wording.macros import read_macros, standard
from mlexam.core.wording.spans import Span, spans, with_macros
from mlexam.core.words import Language
from mlexam.render import line_text


def typeset(text: str) -> Line:
    return tuple(map(_inline, (span for span in spans(text) if span.source)))


@lru_cache(maxsize=4096)
def readable(text: str) -> str:
    """`text` with its formulas as one would type them."""
    return line_text(typeset(text)) if "$" in text or "\\" in text else text


def mistake_name(mistake: Mistake, language: Language) -> str:
    """As a student reads it."""
    return readable(with_macros(language.translated_whole(mistake.name), read_macros(language.macros)))


def _inline(span: Span) -> Inline:
    latex = standard(span.content) if span.is_maths else ""
    return Math(latex) if latex and is_formula(latex) else Text(span.source)
