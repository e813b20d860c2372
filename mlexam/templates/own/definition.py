"""What every kind of definition has, and the checks on a lecturer's wording."""

import re
from abc import abstractmethod
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from mlexam.core.document import Block, Bullets, Equation, Inline, Line, Math, Paragraph, Table, Text
from mlexam.core.exact import approximate
from mlexam.core.given import Given, Num
from mlexam.core.template import Template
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
    inlines: list[Inline] = []
    for block in own_blocks(markup):
        if not isinstance(block, Paragraph | Equation):
            raise ValueError(r"should be one line, not a list or a table. Write '1\.' or '\-' to start with those")
        inlines += [Text(" "), *(block.line if isinstance(block, Paragraph) else [Math(block.latex)])]
    return tuple(inlines[1:])


def plain(markup: str) -> str:
    """`markup` for places that cannot typeset it. Mathematics with a LaTeX command keeps its dollar signs."""
    lines = (line for block in own_blocks(markup) for line in _lines(block))
    return " ".join(" ".join("".join(map(_as_text, line)) for line in lines).split())


def _lines(block: Block) -> Sequence[Line]:
    match block:
        case Paragraph(line):
            return [line]
        case Equation(latex):
            return [(Math(latex),)]
        case Bullets(items):
            return items
        case Table(header, rows):
            return [cell for row in (header, *rows) for cell in row]
    return []


def _as_text(inline: Inline) -> str:
    if isinstance(inline, Text):
        return inline.text
    return f"${inline.latex}$" if "\\" in inline.latex else inline.latex


def _unescaped(markup: str) -> str:
    if any(_ESCAPED.search(line.strip(" \t")) for line in markup.split("\n")):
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
