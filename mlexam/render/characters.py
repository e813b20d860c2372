"""The widths of characters in the printed font, and their direction."""

import re
import unicodedata
from functools import lru_cache

from mlexam.core.document import Line, Text

_BOLD = 1.15
_MONOSPACED = 0.53
_WIDTHS = {
    character: width
    for width, characters in {
        0.28: "il.,:;!'|[]·′",
        0.33: " \u00a0fj-",
        0.39: "Irst()",
        0.45: "cez?",
        0.5: '0123456789ago$*/\\{}"–',
        0.55: "bdhknpquvxyJS",
        0.68: "BEFLPZ",
        0.78: "ACDGHKNOQRTUVXYw&@_+=<>~−×≤≥≈≠±",
        0.92: "Mm%#",
        1.03: "W—→←⇒⟹∑∏",
        0.0: "\u2061\u2063",
    }.items()
    for character in characters
}


@lru_cache(maxsize=8192)
def text_width(text: str, bold: bool = False, code: bool = False) -> float:
    """About how many ems `text` takes in Computer Modern."""
    if code:
        return _MONOSPACED * len(text)
    return sum(map(_character_width, text)) * (_BOLD if bold else 1)


def _character_width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.combining(character):
        return 0
    return 1 if unicodedata.east_asian_width(character) in "WF" else 0.75 if character.isupper() else 0.6


def is_right_to_left(line: Line) -> bool:
    """Whether most of its words are in a script such as Arabic or Hebrew."""
    prose = " ".join(inline.text for inline in line if isinstance(inline, Text) and not inline.code)
    if prose.isascii():
        return False
    votes = [unicodedata.bidirectional(word[0]) in ("R", "AL") for word in re.findall(r"[^\W\d_]+", prose)]
    return 2 * (sum(votes) + sum(votes[:1])) > len(votes)


def describe(characters: str) -> str:
    """The first few of `characters`, for a message."""
    named = [f"'{character}' (U+{ord(character):04X})" for character in characters[:5]]
    return ", ".join(named) + (f" and {len(characters) - 5} more" if len(characters) > 5 else "")
