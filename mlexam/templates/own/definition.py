"""What every kind of definition has, and the checks on a lecturer's wording."""

import re
from abc import abstractmethod
from collections.abc import Collection
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from mlexam.core.document import (
    Blocks,
    Bullets,
    Code,
    Inline,
    Line,
    Paragraph,
    Picture,
    Table,
    Text,
    in_one_line,
)
from mlexam.core.exact import approximate
from mlexam.core.given import Given, Num
from mlexam.core.template import Template
from mlexam.core.wording.spans import spans
from mlexam.core.wording.writer import own_blocks
from mlexam.core.words import OwnText
from mlexam.errors import suggestion

_PLACEHOLDER = re.compile(r"<<\s*(\w+)\s*>>")
# What TOML makes of \beta, \frac, \rho and \theta between double quotes.
_ESCAPED = re.compile(r"[\b\f\r\t]")


def placeholders(markup: str) -> list[str]:
    return _PLACEHOLDER.findall(markup)


def check_placeholders(markup: str, known: Collection[str], place: str) -> None:
    if formula := re.search(r"<<[^<>]*>>", _PLACEHOLDER.sub("", markup)):
        raise ValueError(f"{place} cannot print {formula[0]}. Give the formula a name, and print that")
    for name in placeholders(markup):
        if name not in known:
            raise ValueError(f"{place} cannot print << {name} >>. {suggestion(name, known)}")


def line_of(markup: str) -> Line:
    """`markup` with its paragraphs run together."""
    blocks = own_blocks(markup)
    if any(isinstance(block, Bullets | Table) for block in blocks):
        raise ValueError(r"should be one line, not a list or a table. Write '1\.' or '\-' to start with those")
    return in_one_line(blocks)


def option_blocks(markup: str) -> Blocks:
    """An option is one line, unless it has a picture or lines of code."""
    blocks = own_blocks(markup)
    return blocks if any(isinstance(block, Code | Picture) for block in blocks) else (Paragraph(line_of(markup)),)


def plain(markup: str) -> str:
    """`markup` for places that cannot typeset it. Mathematics with a LaTeX command keeps its dollar signs."""
    return " ".join("".join(map(_as_text, in_one_line(own_blocks(markup)))).split())


def _as_text(inline: Inline) -> str:
    if isinstance(inline, Text):
        return inline.text
    return f"${inline.latex}$" if "\\" in inline.latex else inline.latex


def _unescaped(markup: str) -> str:
    without_code = "".join(span.source for span in spans(markup) if span.form != "block")
    if any(_ESCAPED.search(line.strip(" \t")) for line in without_code.split("\n")):
        raise ValueError(r"holds a tab or another control character. Put LaTeX in single quotes, as in '$\theta$'")
    return markup


def _fixed(markup: str) -> str:
    if names := placeholders(markup):
        raise ValueError(f'cannot print << {names[0]} >>: only kind = "numeric" has variables')
    return markup


def _one_line(markup: str) -> str:
    line_of(markup)
    return markup


def _positive(number: Any) -> Fraction:
    if number <= 0:
        raise ValueError("should be more than 0")
    return approximate(number)


Markup = Annotated[str, Field(min_length=1), AfterValidator(_unescaped)]
MarkupLine = Annotated[Markup, AfterValidator(_one_line)]
Fixed = Annotated[Markup, AfterValidator(_fixed)]
"""Markup that is the same for every student."""
FixedLine = Annotated[Fixed, AfterValidator(_one_line)]
OneOrMore = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
Points = Annotated[Num, AfterValidator(_positive)]


class Entry(BaseModel):
    """A table that a lecturer writes."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )


class Definition(Entry):
    """A question of one `kind`. Only `title` and `text` are printed, since an id may give the answer away."""

    kind: str
    id: str = ""
    title: str = ""
    topic: str = ""
    text: Markup

    @abstractmethod
    def template(self) -> Template: ...

    def _blank(self, given: type[Given], below_text: str = "") -> Template:
        return Template(self.id or self.kind, self.title, given, OwnText(f"{self.text}\n\n{below_text}"))
