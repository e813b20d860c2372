"""Blocks as HTML for a platform's page: no style sheet, mathematics left to its MathJax, and figures as files."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape

from mlexam.core.document import Picture, tidy
from mlexam.core.figure import Figure
from mlexam.core.mathml import WORDS, unescape
from mlexam.render.html import HtmlWriter
from mlexam.render.maths.breaks import wrapped

PIXELS_PER_MM = 4.2
FORMULA_EMS = 24
"""MathJax does not break a formula, so one longer than this is cut into several."""

_STYLES = {
    "equation": "margin:.8em 0 .8em 1.5em",
    "option": "margin:.3em 0 .3em 1.5em",
    "figure": "margin:.8em 0",
    "picture": "margin:.8em 0",
    "beside": "display:flex;flex-wrap:wrap;align-items:center;column-gap:2em",
    "table": "overflow-x:auto;margin:.8em 0",
    "grid": "border-collapse:collapse;text-align:center",
    "cell": "padding:.2em .7em;border:1px solid #ccc",
}
# MathJax would take these for the start of a formula, unless a tag parts them.
_DELIMITER = re.compile(r"\\(?=[(\[$]|begin|(?:eq)?ref)|\$(?=\$)")
# Moodle would take these for a cloze field or its place, for a file, or for part of a smiley.
_MOODLE_MARK = re.compile(r"\{(?=\d*:|#)|@(?=@)|(?<=\(\w)\)|(?<=[-:;])[()]|(?<=:)P")
# MathJax prints `\text{a\_b}` with its backslash, so these stand outside the text.
_SPECIAL = re.compile(r"([\\{}$&#%_^~])")
_SYMBOLS = {"\\": r"\backslash ", "~": r"{\sim}", "^": r"\hat{\ }"}


@dataclass(frozen=True)
class Pictures:
    """How a platform takes figures: where its pages look for them, and in what format."""

    folder: str
    extension: str
    draw: Callable[[Figure], bytes]


@dataclass
class Html(HtmlWriter):
    """Collects the `files` that its HTML refers to, by name."""

    pictures: Pictures
    files: dict[str, bytes] = field(default_factory=dict)

    def look(self, role: str) -> str:
        return f' style="{_STYLES[role]}"' if role in _STYLES else ""

    def labelled(self, items: Iterable[tuple[str, str]], direction: str = "") -> str:
        return "".join(f"<div{self.look('option')}{direction}>{bold(label)} {item}</div>" for label, item in items)

    def text(self, text: str) -> str:
        return text_html(text)

    def math(self, latex: str, display: bool) -> str:
        return _math(latex, display)

    def figure(self, figure: Figure) -> str:
        return self._image(self.pictures.draw(figure), self.pictures.extension, figure.description, figure.width + 2)

    def picture(self, picture: Picture) -> str:
        return self._image(picture.data, picture.format, picture.description, picture.width)

    def _image(self, data: bytes, extension: str, description: str, width: float) -> str:
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.{extension}"
        self.files[name] = data
        return (
            f'<img src="{self.pictures.folder}/{name}" alt="{_escaped(description, quote=True)}" '
            f'width="{round(width * PIXELS_PER_MM)}" style="max-width:100%;height:auto">'
        )


@lru_cache(maxsize=4096)
def text_html(text: str) -> str:
    return _DELIMITER.sub(r"<span>\g<0></span>", _escaped(text))


def bold(text: str) -> str:
    return f"<strong>{text_html(text)}</strong>"


def aside(text: str) -> str:
    return f"<small>{text_html(text)}</small>"


def _escaped(text: str, quote: bool = False) -> str:
    return _MOODLE_MARK.sub(lambda found: f"&#{ord(found[0])};", escape(tidy(text), quote))


@lru_cache(maxsize=4096)
def _math(latex: str, display: bool) -> str:
    start = r"\(\displaystyle " if display else r"\("
    pieces = (WORDS.sub(_words, piece) for piece, _ in wrapped(latex, FORMULA_EMS, display))
    return " ".join(rf"{start}{_escaped(piece)}\)" for piece in pieces)


def _words(found: re.Match[str]) -> str:
    if "\\" not in found[2]:
        return found[0]
    pieces = (
        _SYMBOLS.get(piece, f"\\{piece}") if _SPECIAL.fullmatch(piece) else f"{found[1]}{{{piece}}}"
        for piece in filter(None, _SPECIAL.split(unescape(found[2])))
    )
    return f"{{{''.join(pieces)}}}"
