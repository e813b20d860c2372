"""What every kind of definition has, and the checks on a lecturer's wording."""

import re
from collections.abc import Collection
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from mlexam.core.document import (
    Blocks,
    Bullets,
    Equation,
    Inline,
    Line,
    Paragraph,
    Table,
    Text,
    in_one_line,
)
from mlexam.core.exact import approximate
from mlexam.core.given import Num
from mlexam.core.typed import parse_formula
from mlexam.core.wording.expressions import BRACKETED, is_name, names_in, substituted
from mlexam.core.wording.spans import spans
from mlexam.core.wording.writer import own_blocks
from mlexam.errors import MlexamError, suggestion

# What TOML makes of \beta, \frac, \rho and \theta between double quotes.
_ESCAPED = re.compile(r"[\b\f\r\t]")


def check_expressions(
    markup: str, known: Collection[str], place: str, strict: bool = True, shown: Collection[str] = ()
) -> None:
    """Unless `strict`, what is in brackets may be text, provided that it is no name and has no `known` one.

    What is `shown` can be printed, but is of no use in a formula.
    """
    for expression in BRACKETED.findall(markup):
        if is_name(expression):
            if expression not in (*known, *shown):
                raise ValueError(f"{place} cannot print << {expression} >>. {suggestion(expression, [*known, *shown])}")
        elif strict or names_in(expression).intersection(known):
            try:
                has_names = parse_formula(expression, known).names
            except MlexamError as error:
                raise ValueError(f"{place} cannot print << {expression} >>. {error}") from None
            if not has_names:
                raise ValueError(f"{place} cannot print << {expression} >>, which uses no data. Write its value")


def static_blocks(markup: str) -> Blocks:
    """`markup` where it has to serve every student, with dots for their values."""
    return own_blocks(substituted(markup, lambda _: "…"))


def line_of(blocks: Blocks) -> Line:
    """`blocks` with their paragraphs run together."""
    if any(isinstance(block, Bullets | Table) for block in blocks):
        raise ValueError(r"should be one line, not a list or a table. Write '1\.' or '\-' to start with those")
    return in_one_line(blocks)


def as_option(blocks: Blocks) -> Blocks:
    """An option is one line, unless it has a picture, a figure or lines of code."""
    is_line = all(isinstance(block, Paragraph | Equation) for block in blocks)
    return (Paragraph(line_of(blocks)),) if is_line else blocks


def plain(markup: str | Blocks) -> str:
    """`markup` for places that cannot typeset it. Mathematics with a LaTeX command keeps its dollar signs."""
    blocks = static_blocks(markup) if isinstance(markup, str) else markup
    return " ".join("".join(map(_as_text, in_one_line(blocks))).split())


def _as_text(inline: Inline) -> str:
    if isinstance(inline, Text):
        return inline.text
    return f"${inline.latex}$" if "\\" in inline.latex else inline.latex


def _unescaped(markup: str) -> str:
    without_code = "".join(span.source for span in spans(markup) if span.form != "block")
    if any(_ESCAPED.search(line.strip(" \t")) for line in without_code.split("\n")):
        raise ValueError(r"holds a tab or another control character. Put LaTeX in single quotes, as in '$\theta$'")
    return markup


def _one_line(markup: str) -> str:
    line_of(static_blocks(markup))
    return markup


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _positive(number: Any) -> Fraction:
    if number <= 0:
        raise ValueError("should be more than 0")
    return approximate(number)


Markup = Annotated[str, Field(min_length=1), AfterValidator(_unescaped)]
MarkupLine = Annotated[Markup, AfterValidator(_one_line)]
OneOrMore = BeforeValidator(as_list)
Points = Annotated[Num, AfterValidator(_positive)]


class Entry(BaseModel):
    """A table that a lecturer writes."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )
