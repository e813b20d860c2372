"""Read the markup of wording: paragraphs, emphasis, code, lists, pipe tables and `$`maths`$`.

Values are never pasted into markup. A slot stands for each, so nothing in a value can act as markup, and the
parse is the same for every student.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mlexam.core.document import Block, Blocks, Bullets, Equation, Inline, Line, Math, Paragraph, Table, Text
from mlexam.core.figure import Figure
from mlexam.core.wording.phrasebook import in_sentences
from mlexam.core.wording.pieces import Equations, Grid, SideBySide
from mlexam.core.wording.typesetter import SLOT, Typesetter
from mlexam.core.words import Phrasebook

_SLOTS = re.compile(f"{SLOT}(\\d+){SLOT}")
_FACTOR = re.compile(rf"[A-Za-z0-9)\]{SLOT}]\Z")


def slot(number: int) -> str:
    return f"{SLOT}{number}{SLOT}"


def fill_math(latex: str, values: Sequence[Any], setter: Typesetter) -> str:
    fragments, slots = _split(latex)
    return setter.fill(fragments, [values[number] for number in slots])


@lru_cache(maxsize=2048)
def _split(latex: str) -> tuple[Sequence[str], Sequence[int]]:
    pieces = _SLOTS.split(" ".join(latex.split()))
    return pieces[::2], list(map(int, pieces[1::2]))


def fill_markup(
    markup: str, values: Sequence[Any], setter: Typesetter, own: bool = True, sentences: bool = True
) -> Blocks:
    """The blocks of `markup`, with `values` in its slots. A table or figure ends the paragraph that it is in.

    In a lecturer's `own` markup, only the values are translated. Without `sentences`, paragraphs are left out.
    """
    phrases = None if own else setter.language.phrases

    def filled(skeleton: Line) -> Iterator[Inline | Block]:
        return _filled(_translated(skeleton, values, setter, phrases) if phrases else skeleton, values, setter)

    def line(skeleton: Line) -> Line:
        return _trimmed([item for item in filled(skeleton) if isinstance(item, Text | Math)])

    blocks: list[Block] = []
    for block in _parse(markup):
        match block:
            case Paragraph(skeleton) if sentences:
                blocks += _paragraphs(filled(skeleton))
            case Paragraph(skeleton):
                slots = (number for each in skeleton if isinstance(each, Text) for number in _SLOTS.findall(each.text))
                blocks += (display for number in slots for display in setter.blocks(values[int(number)]) or ())
            case Equation(latex):
                blocks.append(Equation(fill_math(latex if own else setter.translated(latex), values, setter)))
            case Bullets(items, labels):
                blocks.append(Bullets(tuple(map(line, items)), labels))
            case Table(header, rows):
                blocks.append(Table(tuple(map(line, header)), tuple(tuple(map(line, row)) for row in rows)))
    return tuple(blocks)


def _translated(skeleton: Line, values: Sequence[Any], setter: Typesetter, phrases: Phrasebook) -> Line:
    pieces: list[str | tuple[Inline, bool]] = []
    for inline in skeleton:
        if isinstance(inline, Math):
            pieces.append((Math(setter.translated(inline.latex)), False))
        elif any(_style(inline)):
            pieces.append((replace(inline, text=phrases.within(inline.text)), False))
        else:
            for position, piece in enumerate(_SLOTS.split(inline.text)):
                pieces.append((Text(slot(int(piece))), _stands_alone(values[int(piece)])) if position % 2 else piece)
    return in_sentences(pieces, phrases)


def _stands_alone(value: Any) -> bool:
    """Whether `value` is a display or a sentence, and so no part of the sentence next to it."""
    if isinstance(value, str):
        return value.endswith((".", ":"))
    return isinstance(value, Grid | SideBySide | Figure | Bullets | Table | Equation | Equations)


def _filled(skeleton: Line, values: Sequence[Any], setter: Typesetter) -> Iterator[Inline | Block]:
    for inline in skeleton:
        if isinstance(inline, Math):
            yield Math(fill_math(inline.latex, values, setter))
            continue
        if SLOT not in inline.text:
            yield inline
            continue
        style = _style(inline)
        for position, piece in enumerate(_SLOTS.split(inline.text)):
            if not position % 2:
                yield Text(piece, *style)
            elif (blocks := setter.blocks(value := values[int(piece)])) is not None:
                yield from blocks
            else:
                yield from (Text(one.text, *style) if isinstance(one, Text) else one for one in setter.line(value))


def _paragraphs(items: Iterator[Inline | Block]) -> Iterator[Block]:
    inlines: list[Inline] = []
    for item in (*items, None):
        if isinstance(item, Text | Math):
            inlines.append(item)
            continue
        if line := _trimmed(inlines):
            yield Paragraph(line)
        inlines = []
        if item is not None:
            yield item


def _trimmed(inlines: Sequence[Inline]) -> Line:
    """Without space at either end, and with neighbouring text of one style joined."""
    line: list[Inline] = []
    for inline in inlines:
        last = line[-1] if line else None
        if isinstance(inline, Text) and isinstance(last, Text) and _style(inline) == _style(last):
            line[-1] = Text(last.text + inline.text, *_style(last))
        else:
            line.append(inline)
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if line and isinstance(text := line[end], Text):
            line[end] = Text(strip(text.text), *_style(text))
    return tuple(inline for inline in line if isinstance(inline, Math) or inline.text)


def _style(text: Text) -> tuple[bool, bool, bool]:
    return text.bold, text.italic, text.code


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "list", "newline", "table"])
    # As in Pandoc, "$5 and $10" is not mathematics.
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)


@lru_cache(maxsize=2048)
def _parse(markup: str) -> Blocks:
    unindented = "\n".join(line.strip() for line in markup.splitlines())
    return tuple(block for node in SyntaxTreeNode(_markdown().parse(unindented)).children for block in _blocks(node))


def _blocks(node: SyntaxTreeNode) -> Iterator[Block]:
    match node.type:
        case "math_block":
            yield Equation(node.content)
        case "bullet_list" | "ordered_list":
            labels = tuple(item.info + item.markup for item in node.children) if node.type == "ordered_list" else ()
            yield Bullets(tuple(map(_line, node.children)), labels)
        case "table":
            header, *rows = (tuple(map(_line, row.children)) for section in node.children for row in section.children)
            yield Table(header, tuple(rows))
        case _:
            yield from _paragraphs(_inlines(node, Text("")))


def _line(node: SyntaxTreeNode) -> Line:
    return _trimmed([Math(item.latex) if isinstance(item, Equation) else item for item in _inlines(node, Text(""))])


def _follows_a_factor(node: SyntaxTreeNode) -> bool:
    """Markdown would take the signs of 3*3*64 for emphasis."""
    before = node.previous_sibling
    return before is not None and (before.type == "math_inline" or bool(_FACTOR.search(before.content)))


def _inlines(node: SyntaxTreeNode, style: Text) -> Iterator[Inline | Equation]:
    match node.type:
        case "text":
            yield replace(style, text=node.content)
        case "code_inline":
            yield replace(style, text=node.content, code=True)
        case "softbreak" | "hardbreak":
            yield replace(style, text=" ")
        case "math_inline":
            yield Math(node.content)
        case "math_inline_double" | "math_block":
            yield Equation(node.content)
        case "em" | "strong" if _follows_a_factor(node):
            stars = replace(style, text=node.markup)
            yield from (stars, *(inline for child in node.children for inline in _inlines(child, style)), stars)
        case _:
            inner = replace(style, bold=style.bold or node.type == "strong", italic=style.italic or node.type == "em")
            for child in node.children:
                yield from _inlines(child, inner)
