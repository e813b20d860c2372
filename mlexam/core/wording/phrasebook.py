"""Find the phrases in a family's sentences, formulas and figures, and put a lecturer's in their place."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mlexam.core.document import Inline, Line, Math, Text
from mlexam.core.drawing.text import text_width
from mlexam.core.figure import Figure, Label, Shape
from mlexam.core.words import Phrasebook

# While a line is cut into sentences, one private-use character stands for each of its values and formulas.
_FIRST_CODE = 0xF0000
_CODE = "[\U000f0000-\U000ffffd]"
_GAP = re.compile(rf"{_CODE}(?:\W*{_CODE})*")
_BREAK = "\0"
_SENTENCE = re.compile(r"[^\s\0](?:[^\0]*?[^\s\0])??(?=(?<=[.?!])\s|\s*\0|\s*$)")
_UPRIGHT = re.compile(r"\\(?:text|mathrm|operatorname)\{([^{}\\$]*)\}")

# A figure is laid out for its English labels, which have this much room to spare.
_SPARE_ROOM = 1.2
_SMALLEST_LABEL = 0.75


def in_sentences(pieces: Sequence[str | tuple[Inline, bool]], phrases: Phrasebook) -> Line:
    """A line of wording, replaced sentence by sentence. The phrase for a sentence has `{1}`, `{2}`, ... in its gaps.

    `pieces` are the words and what fills the gaps. That is paired with whether it stands between sentences.
    """

    def coded(position: int, piece: str | tuple[Inline, bool]) -> str:
        return piece if isinstance(piece, str) else chr(_FIRST_CODE + position).center(1 + 2 * piece[1], _BREAK)

    def replaced(sentence: re.Match[str]) -> str:
        gaps: dict[str, str] = {}

        def numbered(gap: re.Match[str]) -> str:
            gaps[name := f"{{{len(gaps) + 1}}}"] = gap[0]
            return name

        own = phrases.whole(" ".join(_GAP.sub(numbered, sentence[0]).split()))
        return re.sub(r"\{\d+\}", lambda name: gaps.get(name[0], name[0]), own) if own else sentence[0]

    def decoded(text: str) -> Iterator[Inline]:
        for position, run in enumerate(re.split(f"({_CODE})", text.replace(_BREAK, ""))):
            piece = pieces[ord(run) - _FIRST_CODE] if position % 2 else run
            yield Text(piece) if isinstance(piece, str) else piece[0]

    line = decoded(_SENTENCE.sub(replaced, "".join(coded(*each) for each in enumerate(pieces))))
    return tuple(inline for inline in line if isinstance(inline, Math) or inline.text)


def in_formula(latex: str, phrases: Phrasebook, as_text: Callable[[str], str]) -> str:
    """Only upright words are replaced, never symbols. `as_text` makes LaTeX of literal text."""
    return _UPRIGHT.sub(
        lambda found: found[0] if (own := phrases.within(found[1])) == found[1] else as_text(own), latex
    )


def in_figure(figure: Figure, phrases: Phrasebook) -> Figure:
    shapes = tuple(_in_label(shape, phrases) for shape in figure.shapes)
    return replace(figure, shapes=shapes, description=phrases.within(figure.description))


def _in_label(shape: Shape, phrases: Phrasebook) -> Shape:
    if not isinstance(shape, Label):
        return shape
    text, subscript = phrases.within(shape.text), phrases.within(shape.subscript)
    scale = 1 if text == shape.text else _SPARE_ROOM * text_width(shape.text) / text_width(text)
    return replace(shape, text=text, subscript=subscript, size=shape.size * min(1, max(_SMALLEST_LABEL, scale)))
