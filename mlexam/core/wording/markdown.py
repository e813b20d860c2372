"""Parse wording into blocks. Slots for values pass through as text, so the parse is the same for every student."""

import re
import textwrap
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mlexam.core.document import (
    Block,
    Blocks,
    Bullets,
    Code,
    Equation,
    Inline,
    Line,
    Math,
    Paragraph,
    Picture,
    Table,
    Text,
    in_one_line,
    paragraphs,
)
from mlexam.core.mathml import is_formula
from mlexam.core.wording.macros import standard
from mlexam.core.wording.spans import Span, spans, with_macros
from mlexam.core.wording.typesetter import SLOT

SLOTS = re.compile(f"{SLOT}(\\d+){SLOT}")
# While Markdown is parsed, a numbered mark stands for each span. Its ends count as punctuation, as `$` does.
_MARKS = re.compile("\u2e22\ue001(\\d+)\u2e23")
_RESERVED = re.compile("\ue001|&#(?:x0*e00[01]|0*5734[45]);", re.IGNORECASE)
_FACTOR = re.compile(rf"[A-Za-z0-9)\]{SLOT}\u2e23]\Z")
_EMBEDDED = re.compile(r"data:image/(png|jpeg);base64,((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)")
_EMBEDDED_SIZE = re.compile(r"width=([1-9]\d{0,2}\.\d)mm height=([1-9]\d{0,2}\.\d)mm")

STYLED = re.compile(r"\\(textbf|textit|emph|texttt)\{([^{}]*)\}")
_STYLES = {"textbf": "bold", "textit": "italic", "emph": "italic", "texttt": "code"}
# A small letter follows the sign in "# of errors".
_HEADING = re.compile(r"^[ \t]*(?:# +(?![a-z])|#{2,6} +)([^|\n]+?)[ #]*\n(?=\s*\S)", re.MULTILINE)
LINE_BREAK = re.compile(r"[ \t]*<br ?/?>\n?|(?:\\\\|\\|(?<=[^\s|])  ) *\n")
_LINK = re.compile(r"(?<!!)\[([^][]+)\]\(((?:https?://|www\.|mailto:)(?:[^\s()]|\([^\s()]*\))+)\)")
_LETTERED = re.compile(r"^[ \t]*(?:\(?(?:[a-hA-H]|[ivx]{1,4})\)|\(\d\)|[a-hA-H]\.) ", re.MULTILINE)
_SUBSCRIPT = rf"_\{{[^{{}}]*\}}|{SLOT}\d+{SLOT}"
_TOUCHING = re.compile(rf"(?P<factor>{SLOT}\d+{SLOT}(?=\s*[\d{SLOT}])|\d(?=\s*{SLOT}))|{_SUBSCRIPT}")

Piece = Inline | Block


class _ListEntry(NamedTuple):
    indent: int
    label: str
    blocks: Blocks


@lru_cache(maxsize=2048)
def parse(markup: str, own: bool = True) -> Blocks:
    """Only `own` markup, from an exam file, has products of values, and breaks a line at two spaces."""
    return _Parser(own).parse(markup)


def embedded(picture: Picture) -> str:
    """Markup that holds `picture` itself, so that stored wording needs no other file."""
    address = f"data:image/{picture.format};base64,{b64encode(picture.data).decode()}"
    return f"![{picture.description}]({address}){{width={picture.width:.1f}mm height={picture.height:.1f}mm}}"


def with_products(latex: str) -> str:
    """A value next to a digit or another value multiplies it: `2<< w >>` must not print as 27."""
    return _TOUCHING.sub(lambda found: found[0] + r" \cdot " * bool(found["factor"]), latex)


def is_typeset(span: Span) -> bool:
    """A faulty formula between `$…$` or `$$…$$` is refused later. Other delimiters may not have meant mathematics."""
    is_usual = span.source.startswith("$") and (span.form == "display" or span.content == span.content.strip())
    return is_usual or is_formula(standard(SLOTS.sub("1", span.content)))


class _Parser:
    def __init__(self, own: bool) -> None:
        self._own = own
        self._marked: list[Sequence[Piece]] = []
        self._lines: list[str] = []

    def parse(self, markup: str) -> Blocks:
        text = "".join(map(self._span, spans(with_macros(_RESERVED.sub("", markup), {}))))
        for _ in _STYLES:
            text = STYLED.sub(self._styled, text)
        text = text if self._own else re.sub(r" +\n", "\n", text)
        text = _LINK.sub(lambda link: f"{link[1]} ({self._mark(Text(link[2]))})", text)
        text = _HEADING.sub(lambda found: f"\n{self._mark(*self._inline(found[1], Text('', bold=True)))}\n\n", text)
        text = LINE_BREAK.sub(lambda found: self._mark(Paragraph(())) + "\n" * found[0].endswith("\n"), text)
        if len(_LETTERED.findall(text)) > 1:
            text = _LETTERED.sub(r"\n\g<0>", text)
        self._lines = text.expandtabs(4).splitlines()
        return self._blocks(SyntaxTreeNode(_markdown().parse("\n".join(map(str.strip, self._lines)))))

    def _mark(self, *pieces: Piece) -> str:
        self._marked.append(pieces)
        return f"\u2e22\ue001{len(self._marked) - 1}\u2e23"

    def _span(self, span: Span) -> str:
        if span.form == "prose":
            return span.source
        if span.form == "block":
            lines = textwrap.dedent(span.content.expandtabs(4)).rstrip().lstrip("\r\n").splitlines()
            return self._mark(Code(tuple(line.rstrip() for line in lines)))
        if span.form == "code":
            return self._mark(Text(span.content.strip(), code=True))
        if span.is_maths and is_typeset(span):
            latex = standard(with_products(span.content) if self._own else span.content)
            return self._mark(Equation(latex) if span.form == "display" else Math(latex)) if latex.strip() else ""
        if (address := _EMBEDDED.fullmatch(span.content)) and (size := _EMBEDDED_SIZE.fullmatch(span.size)):
            description = SLOTS.sub("…", span.description)
            return self._mark(Picture(b64decode(address[2]), float(size[1]), description, float(size[2])))
        return self._mark(Text(span.source))

    def _styled(self, found: re.Match[str]) -> str:
        name = _STYLES[found[1]]
        style = Text("", bold=name == "bold", italic=name == "italic", code=name == "code")
        return self._mark(*self._inline(found[2], style))

    def _blocks(self, parent: SyntaxTreeNode) -> Blocks:
        blocks: list[Block] = []
        for is_list, nodes in groupby(parent.children, key=lambda node: node.type.endswith("_list")):
            if is_list:
                blocks += _nested([self._entry(item) for node in nodes for item in node.children])
                continue
            for node in nodes:
                blocks += [self._table(node)] if node.type == "table" else paragraphs(self._pieces(node, Text("")))
        return tuple(blocks)

    def _entry(self, item: SyntaxTreeNode) -> _ListEntry:
        line = self._line_of(item)
        return _ListEntry(len(line) - len(line.lstrip()), item.info and item.info + item.markup, self._blocks(item))

    def _table(self, node: SyntaxTreeNode) -> Table:
        """The cells are cut here, since Markdown drops those that the header has no column for."""
        lines = (self._line_of(row).strip() for section in node.children for row in section.children)
        rows = [tuple(map(self._cell, re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line)))) for line in lines]
        header, *body = (row + ((),) * (max(map(len, rows)) - len(row)) for row in rows)
        return Table(header, tuple(body))

    def _cell(self, text: str) -> Line:
        """As Markdown has it, `\\|` in a table is a plain bar, in code and formulas too."""
        return tuple(
            replace(inline, text=inline.text.replace(r"\|", "|"))
            if isinstance(inline, Text)
            else Math(inline.latex.replace(r"\|", "|"))
            for inline in in_one_line(paragraphs(self._inline(text.strip(), Text(""))))
        )

    def _line_of(self, node: SyntaxTreeNode) -> str:
        assert node.map
        return self._lines[node.map[0]]

    def _inline(self, text: str, style: Text) -> Iterator[Piece]:
        return self._pieces(SyntaxTreeNode(_markdown().parseInline(text)), style)

    def _pieces(self, node: SyntaxTreeNode, style: Text) -> Iterator[Piece]:
        if node.type == "text":
            for position, text in enumerate(_MARKS.split(node.content)):
                yield from _in_style(self._marked[int(text)] if position % 2 else [Text(text)], style)
        elif node.type in ("softbreak", "hardbreak"):
            yield replace(style, text=" ")
        else:
            is_literal = node.type in ("em", "strong") and _is_literal(node)
            signs = [replace(style, text=node.markup)] if is_literal else []
            if not is_literal:
                style = replace(
                    style, bold=style.bold or node.type == "strong", italic=style.italic or node.type == "em"
                )
            yield from (*signs, *(piece for child in node.children for piece in self._pieces(child, style)), *signs)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("zero").enable(["emphasis", "entity", "escape", "list", "newline", "table"])


def _in_style(pieces: Iterable[Piece], style: Text) -> Iterator[Piece]:
    for one in pieces:
        if not isinstance(one, Text):
            yield one
        elif one.text:
            yield Text(one.text, one.bold or style.bold, one.italic or style.italic, one.code or style.code)


def _is_literal(node: SyntaxTreeNode) -> bool:
    """Markdown would take the signs of 3*3*64, or of two COUNT(*), for emphasis."""
    before, first = node.previous_sibling, next((each.content for each in node.walk() if each.content), "")
    return first.startswith(")") or (before is not None and bool(_FACTOR.search(before.content)))


def _nested(entries: Sequence[_ListEntry]) -> Iterator[Bullets]:
    """An entry that is indented further than the one before it stands under that one."""
    outer: list[tuple[_ListEntry, list[_ListEntry]]] = []
    for entry in entries:
        if outer and entry.indent > outer[-1][0].indent + 1:
            outer[-1][1].append(entry)
        else:
            outer.append((entry, []))
    for numbered, group in groupby(outer, key=lambda pair: bool(pair[0].label)):
        items = list(group)
        labels = tuple(entry.label for entry, _ in items if numbered)
        if set(labels) == {"1."}:
            labels = tuple(f"{number}." for number in range(1, len(labels) + 1))
        yield Bullets.of(((*entry.blocks, *_nested(inner)) for entry, inner in items), labels)
