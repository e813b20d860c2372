"""Put values into parsed wording.

Values are never pasted into markup. A slot stands for each, so nothing in a value can act as markup.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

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
from mlexam.core.figure import Figure
from mlexam.core.wording.markdown import SLOTS, parse
from mlexam.core.wording.phrasebook import in_sentences
from mlexam.core.wording.pieces import Equations, Grid, SideBySide
from mlexam.core.wording.typesetter import SLOT, Typesetter
from mlexam.core.words import Phrasebook


def slot(number: int) -> str:
    return f"{SLOT}{number}{SLOT}"


def fill_math(latex: str, values: Sequence[Any], setter: Typesetter) -> str:
    fragments, slots = _split(latex)
    return setter.fill(fragments, [values[number] for number in slots])


@lru_cache(maxsize=2048)
def _split(latex: str) -> tuple[Sequence[str], Sequence[int]]:
    pieces = SLOTS.split(" ".join(latex.split()))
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

    def fill(block: Block) -> Iterator[Block]:
        match block:
            case Paragraph(skeleton) if sentences:
                yield from paragraphs(filled(skeleton))
            case Paragraph(skeleton):
                slots = (number for each in skeleton if isinstance(each, Text) for number in SLOTS.findall(each.text))
                yield from (display for number in slots for display in setter.blocks(values[int(number)]) or ())
            case Equation(latex):
                yield Equation(fill_math(latex if own else setter.translated(latex), values, setter))
            case Bullets():
                items = (
                    [*paragraphs(filled(item)), *(each for inner in below for each in fill(inner))]
                    for _, item, below in block.entries()
                )
                yield Bullets.of(items, block.labels)
            case Table():
                cells = [[list(paragraphs(filled(cell))) for cell in row] for row in (block.header, *block.rows)]
                header, *rows = (tuple(in_one_line(filter(_is_text, cell)) for cell in row) for row in cells)
                yield Table(header, tuple(rows))
                # A table or figure that does not fit in its cell goes below.
                yield from (each for row in cells for cell in row for each in cell if not _is_text(each))
            case Code(lines):
                yield Code(tuple(SLOTS.sub(lambda found: setter.code(values[int(found[1])]), line) for line in lines))
            case _:
                yield block

    return tuple(each for block in parse(markup, own) for each in fill(block))


def _is_text(block: Block) -> bool:
    return isinstance(block, Paragraph | Equation)


def _translated(skeleton: Line, values: Sequence[Any], setter: Typesetter, phrases: Phrasebook) -> Line:
    pieces: list[str | tuple[Inline, bool]] = []
    for inline in skeleton:
        if isinstance(inline, Math):
            pieces.append((Math(setter.translated(inline.latex)), False))
        elif inline.bold or inline.italic or inline.code:
            pieces.append((inline.with_text(phrases.within(inline.text)), False))
        else:
            for position, piece in enumerate(SLOTS.split(inline.text)):
                pieces.append((Text(slot(int(piece))), _stands_alone(values[int(piece)])) if position % 2 else piece)
    return in_sentences(pieces, phrases)


def _stands_alone(value: Any) -> bool:
    """Whether `value` is a display or a sentence, and so no part of the sentence next to it."""
    if isinstance(value, str):
        return value.endswith((".", ":"))
    return isinstance(value, Grid | SideBySide | Figure | Bullets | Table | Equation | Equations | Picture | Code)


def _filled(skeleton: Line, values: Sequence[Any], setter: Typesetter) -> Iterator[Inline | Block]:
    for inline in skeleton:
        if isinstance(inline, Math):
            yield Math(fill_math(inline.latex, values, setter))
            continue
        if SLOT not in inline.text:
            yield inline
            continue
        for position, piece in enumerate(SLOTS.split(inline.text)):
            if not position % 2:
                yield inline.with_text(piece)
            elif (blocks := setter.blocks(value := values[int(piece)])) is not None:
                yield from blocks
            else:
                yield from (inline.with_text(one.text) if isinstance(one, Text) else one for one in setter.line(value))
