"""The outline of a typed list: its brackets, its separators and the words for an empty one."""

import re
import unicodedata

from mlexam.core.typed import tidy
from mlexam.errors import Unreadable

MAX_LIST_LENGTH = 20_000
"""Characters in any answer but a single number or an open one."""
MAX_NESTING = 12

_OPENING, _CLOSING = "([{", ")]}"
_HIDDEN = "\0"
_PLAIN_FORMS = str.maketrans("⟨⟩〈〉【】«»‚′", "()()[]\"\"''")
_WRAPPING = re.compile(
    r"^\[\d+\] (?=[-\d\"])"  # R numbers each line that it prints
    r"|\b(?:(?:np|numpy|torch|sympy)\.)?(?:array|[Mm]atrix|tensor|c)(?=\()|, ?dtype ?= ?[\w.]+"
    r"|\\left|\\right\b|\\(?=[{}])|\$(?=\\)|(?<=\\\})\$|(?<=\\to)\$",
    re.MULTILINE,
)
_EMPTY = re.compile(
    r"(?:none|nothing|nil|(?:the )?empty(?: set| list)?|[∅⌀Ø]|\$?\\(?:emptyset|varnothing)\$?|set\(\)|[({\[] ?[)}\]]"
    r"|(?-i:[Nn]o)|there (?:is|are) none|none of (?:them|these|the above)"
    # Only the things that such sets hold: "no idea" is not the empty set.
    r"|(?:there (?:is|are) )?no (?:\w+ ){0,2}"
    r"(?:outlier|point|row|item|itemset|set|rule|cluster|member|value|candidate|vector|example|noise)s?(?: found)?)",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[^\W\d][^,;:=≈\n{\[]{0,60}(?<![!<>])[:=≈](?!>)\s*")


def clean(text: str) -> str:
    """`text` with plain punctuation, single spaces, and no empty lines or invisible characters."""
    if len(text) > MAX_LIST_LENGTH:
        raise Unreadable(f"the answer is longer than {MAX_LIST_LENGTH} characters")
    if not text.isascii():
        text = unicodedata.normalize("NFC", tidy(text)).translate(_PLAIN_FORMS)
        text = "".join(character for character in text if unicodedata.category(character) != "Co")
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def excerpt(text: str) -> str:
    """The start of a student's text, for a message."""
    line = " ".join(text.split())
    return f"'{line[:40]}{'...' if len(line) > 40 else ''}'"


def without_label(text: str) -> str:
    """`text` without a leading name such as `root =` or `Answer:`."""
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def without_wrapping(text: str) -> str:
    """`text` without what NumPy, R and LaTeX put around a list, but for the brackets."""
    return _WRAPPING.sub("", text)


def says_none(text: str, word: str) -> bool:
    """Whether clean `text` names the empty set, in English or by the exam's own `word`."""
    text = without_label(text).strip("\"'. ")
    return any(_EMPTY.fullmatch(form) or form.casefold() == word.casefold() for form in (text, text.strip("()[]{} ")))


def outline(text: str) -> str:
    """`text` with all inside its outermost brackets hidden, so that a search finds only the top level."""
    shown, depth = [], 0
    for character in text:
        depth -= character in _CLOSING
        if depth < 0:
            raise Unreadable("a bracket is closed but never opened")
        shown.append(_HIDDEN if depth else character)
        depth += character in _OPENING
        if depth > MAX_NESTING:
            raise Unreadable(f"brackets are nested more than {MAX_NESTING} deep")
    if depth:
        raise Unreadable("a bracket is opened but never closed")
    return "".join(shown)


def split(text: str, separator: str) -> list[str]:
    """The pieces of `text` between matches of the pattern `separator` that lie outside all brackets."""
    pieces, start = [], 0
    for found in re.finditer(separator, outline(text)):
        pieces.append(text[start : found.start()])
        start = found.end()
    pieces.append(text[start:])
    return [piece.strip() for piece in pieces if piece.strip()]


def bracketed(text: str) -> list[str]:
    """The contents of each pair of brackets if `text` is just a series of them, else nothing."""
    shown, pair = outline(text), r"[(\[{]\0*[)\]}]"
    if re.sub(pair, "", shown).strip(",;| \n"):
        return []
    return [text[found.start() + 1 : found.end() - 1].strip() for found in re.finditer(pair, shown)]


def unbracketed(text: str) -> str:
    """`text` without the brackets that enclose all of it."""
    while len(inside := bracketed(text)) == 1:
        text = inside[0]
    return text
