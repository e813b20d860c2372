"""Find the spans of wording that Markdown must not touch: code, formulas and pictures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlexam.core.document import Inline, Line, Math, Text
from mlexam.core.mathml import is_formula
from mlexam.core.wording.macros import Macro, Macros, expanded, standard, take_definitions
from mlexam.core.wording.typesetter import SLOT

_IN_PARAGRAPH = r"(?!\n\s*\n)"
_SPAN = re.compile(
    rf"""
    (?P<fence>`{{3,}}|~{{3,}})(?:[ \t]*(?:[\w+\#-]*|\{{[^}}\n]*\}})[ \t]*\n|(?=[^`\n]*\n))(?P<block>.*?)(?P=fence)
    | \\begin\{{(?P<verbatim>verbatim|lstlisting)\}}(?:\[[^]]*\])?(?P<block_2>.*?)\\end\{{(?P=verbatim)\}}
    | (?<!`)(?P<ticks>`++)(?P<code>(?:{_IN_PARAGRAPH}.)+?)(?<!`)(?P=ticks)(?!`)
    | !\[(?P<description>(?:[^][]|\[[^]]*\])*)\]\((?P<picture>(?:[^()\n]++|\([^()\n]*\))++)\)(?:\{{(?P<size>[^}}]*)\}})?
    | \$\$(?P<display>(?:\\.|{_IN_PARAGRAPH}[^\\])+?)\$\$
    | \\\[(?P<display_2>(?:\\.|[^\\])+?)\\\]
    | (?P<display_3>\\begin\{{(?P<name>(?:align|eqnarray|gather|multline|equation|displaymath)\*?)\}}.*?
        \\end\{{(?P=name)\}})
    | \\\((?P<formula>(?:\\.|{_IN_PARAGRAPH}[^\\])+?)\\\)
    | \$(?P<formula_2>(?:\\.|{_IN_PARAGRAPH}[^\\$])++)\$
    | \\.
    """,
    re.VERBOSE | re.DOTALL,
)
_CONTENTS = [name for name in _SPAN.groupindex if name.startswith(("block", "code", "picture", "display", "formula"))]


class Span(NamedTuple):
    """`form` is prose, block (of code), code, picture, display or formula.

    `source` is the `content` with its delimiters. A picture's content is its address.
    """

    form: str
    content: str
    source: str
    description: str = ""
    size: str = ""

    @property
    def is_maths(self) -> bool:
        return self.form in ("display", "formula")

    def holding(self, content: str) -> str:
        """The source of a formula with other content."""
        return self.source.replace(self.content, content, 1) if content.strip() else ""


def spans(markup: str) -> Iterator[Span]:
    """All of `markup`, in order."""
    done = position = 0
    while found := _SPAN.search(markup, position):
        group = next((name for name in _CONTENTS if found[name] is not None), None)
        position = found.end()
        if group == "formula_2" and not _is_formula(found):
            position = found.start() + 1
        elif group:
            yield Span("prose", markup[done : found.start()], markup[done : found.start()])
            yield Span(group.partition("_")[0], found[group], found[0], found["description"] or "", found["size"] or "")
            done = position
    yield Span("prose", markup[done:], markup[done:])


def with_macros(markup: str, macros: Macros) -> str:
    """`markup` with `macros`, and those that it defines itself, expanded in its formulas."""
    known: dict[str, Macro] = dict(macros)

    def rewritten(span: Span) -> str:
        if not (span.is_maths or span.form == "prose"):
            return span.source
        defined, rest = take_definitions(span.content)
        known.update(defined)
        if not span.is_maths:
            return rest
        latex = expanded(rest, known)
        return span.source if latex == span.content else span.holding(latex.strip())

    return "".join(map(rewritten, spans(markup))) if "\\" in markup else markup


def _is_formula(pair: re.Match[str]) -> bool:
    """Whether two dollar signs hold mathematics. They may be prices, or columns in R."""
    content = pair["formula_2"]
    before, after = pair.string[max(0, pair.start() - 2) : pair.start()], pair.string[pair.end() : pair.end() + 2]
    in_r = re.search(r"[A-Za-z0-9_)\]]\Z", before) and content[0].isalpha() and re.match(r"[A-Za-z]", after)
    if in_r or re.match(r"\)|[\d.,]+ *\| ", content):
        return False
    if content == content.strip() and not (
        before[-1:].isdigit() or after[:1].isdigit() or content[0] == after[:1] == SLOT
    ):
        return True
    # A value may be the amount of a price.
    content, before, after = (text.replace(SLOT, "0") for text in (content, before, after))
    opens_another = content[-1].isspace() and re.match(r"[\w\\]", after)
    follows_a_price = content[0].isspace() and before.rstrip()[-1:].isdigit()
    if opens_another or follows_a_price:
        return False
    if re.search(r"[\\^_=]", content):
        return True
    is_price = content[0].isdigit() or after.lstrip()[:1].isdigit()
    return not is_price and any(map(str.isalnum, content)) and not re.search(r"[^\W\d]{2}", content)


def typeset(text: str) -> Line:
    """Plain text, such as a stored model answer, with the formulas between its dollar signs."""
    return tuple(map(_inline, (span for span in spans(text) if span.source)))


def _inline(span: Span) -> Inline:
    latex = standard(span.content) if span.is_maths else ""
    return Math(latex) if latex and is_formula(latex) else Text(span.source)
