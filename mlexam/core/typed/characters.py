"""One spelling for each character that keyboards, input methods and word processors vary."""

import unicodedata
from functools import lru_cache

MAX_LENGTH = 2000
"""The most characters in one typed answer or formula."""

_LOOK_ALIKES = {
    "-": "−⁒➖",
    "+": "➕﹢",
    "/": "⁄∕",
    ".": "٫。｡",
    ",": "،、",
    ";": "؛",
    "%": "٪﹪",
    "'": "‘’ʼ٬",
    '"': "“”„",
    "~": "∼〜˜",
    "\n": "\u0085\u2028\u2029",
}
_PLAIN = {variant: plain for plain, variants in _LOOK_ALIKES.items() for variant in variants}


@lru_cache(maxsize=1024)
def _plain(character: str) -> str:
    # NFKC is kept to full-width forms: elsewhere it turns 1½ into 11/2 and 0.5² into 0.52.
    if character in _PLAIN:
        return _PLAIN[character]
    if "！" <= character <= "～":
        return unicodedata.normalize("NFKC", character)
    if "\ufe00" <= character <= "\ufe0f":  # Variation selectors, which phones add to symbols.
        return ""
    if character.isdecimal():
        return str(int(character))
    return {"Cf": "", "Pd": "-", "Zs": " "}.get(unicodedata.category(character), character)


def tidy(text: str) -> str:
    """`text` with ASCII digits, signs and spaces, no invisible marks and no space around it. Line breaks stay."""
    return (text if text.isascii() else "".join(map(_plain, text))).strip()


def is_blank(text: str) -> bool:
    """Whether `text` is empty or a lone dash, which some type as two or three hyphens."""
    return tidy(text) in ("", "-", "--", "---")
