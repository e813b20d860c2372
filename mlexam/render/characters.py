"""Characters as every renderer needs them: tidied, and with their widths in the printed font."""

import re
import unicodedata
from functools import lru_cache

_BLANKS = re.compile("[ \x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NOT_TEXT = re.compile("[\u00ad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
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


@lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """`text` with accents composed, and each run of spaces, line ends and control characters as one space."""
    return _BLANKS.sub(" ", _NOT_TEXT.sub("", unicodedata.normalize("NFC", text)))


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


def describe(characters: str) -> str:
    """The first few of `characters`, for a message."""
    named = [f"'{character}' (U+{ord(character):04X})" for character in characters[:5]]
    return ", ".join(named) + (f" and {len(characters) - 5} more" if len(characters) > 5 else "")
