"""Labels and the room they take. Each output has its own font, so widths are generous estimates."""

import textwrap
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from mlexam.core.drawing.geometry import Box, to_float
from mlexam.core.figure import Colour, Label, Position

Text: TypeAlias = str | tuple[str, str | int]
"""Literal text, or text and its subscript. A single letter in a pair is a variable, and is set in italics."""

SIZE = 8
SMALL = 7
LINE_HEIGHT = 3.4
_POINT = 25.4 / 72
_SUBSCRIPT_SCALE = 0.75
_EMS = {
    **dict.fromkeys(" .,:;!'|ijl", 0.3),
    **dict.fromkeys("()[]-frtI", 0.41),
    **dict.fromkeys("+−=<>≤≥×≈wω", 0.82),
    **dict.fromkeys("mMW%@…—→", 1.0),
}


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    return sum(
        _EMS.get(letter)
        or (1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.78 if letter.isupper() else 0.56)
        for letter in text
    )


def text_width(text: Text, size: float = SIZE) -> float:
    ems = _ems(text) if isinstance(text, str) else _ems(text[0]) + _SUBSCRIPT_SCALE * _ems(str(text[1]))
    return ems * size * _POINT


def text_height(text: Text, size: float = SIZE) -> float:
    return size * _POINT * (1 if isinstance(text, str) else 1.2)


def numeral(value: Decimal, scientific: bool) -> str:
    if not value:
        return "0"
    text = f"{value.normalize():e}" if scientific else f"{value:f}"
    return text.replace("+", "").replace("-", "−")


def in_words(value: Any) -> str:
    """A number, or a list of numbers or points, for the description of a figure."""
    return f"({', '.join(map(in_words, value))})" if isinstance(value, tuple | list) else f"{to_float(value):.4g}"


def label(
    at: Position,
    text: Text,
    anchor: Literal["start", "middle", "end"] = "middle",
    size: float = SIZE,
    colour: Colour = "black",
    upward: bool = False,
) -> Label:
    if isinstance(text, str):
        return Label(at, text, anchor, size, colour, upward=upward)
    return Label(at, text[0], anchor, size, colour, str(text[1]), italic=len(text[0]) == 1, upward=upward)


def label_box(shape: Label) -> Box:
    text = (shape.text, shape.subscript) if shape.subscript else shape.text
    length, height = text_width(text, shape.size), text_height(text, shape.size)
    shift = {"start": length / 2, "middle": 0, "end": -length / 2}[shape.anchor]
    x, y = shape.at
    return Box.around((x, y + shift), height, length) if shape.upward else Box.around((x + shift, y), length, height)


def wrap(text: Text, width: float, size: float = SIZE) -> list[Text]:
    """Lines no wider than `width`, broken at newlines, then between words, then inside them. Pairs stay whole."""
    if not isinstance(text, str):
        return [text]
    lines: list[Text] = []
    for paragraph in text.splitlines():
        pieces, letters = [paragraph], len(paragraph)
        while letters > 1 and (widest := max((text_width(piece, size) for piece in pieces), default=0)) > width:
            letters = max(1, min(letters - 1, int(max(map(len, pieces)) * width / widest)))
            pieces = textwrap.wrap(paragraph, letters)
        lines += pieces
    return lines


def block_width(lines: Sequence[Text], size: float = SIZE) -> float:
    return max((text_width(line, size) for line in lines), default=0)


def block(
    at: Position,
    lines: Sequence[Text],
    anchor: Literal["start", "middle", "end"] = "middle",
    size: float = SIZE,
    upward: bool = False,
) -> list[Label]:
    """Lines of text, together centred across `at`."""
    x, y = at
    shifts = (LINE_HEIGHT * ((len(lines) - 1) / 2 - row) for row in range(len(lines)))
    return [
        label((x - shift, y) if upward else (x, y + shift), line, anchor, size, upward=upward)
        for shift, line in zip(shifts, lines, strict=True)
    ]
