"""Blocks as HTML for a platform's page: no style sheet, mathematics left to its MathJax, and figures as files."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from typing import assert_never

from mlexam.core.document import Beside, Block, Bullets, Equation, Inline, Line, Paragraph, Table, Text
from mlexam.core.figure import Figure
from mlexam.render.characters import tidy
from mlexam.render.maths.breaks import wrapped
from mlexam.render.maths.mathml import WORDS, unescape

PIXELS_PER_MM = 4.2
FORMULA_EMS = 24
"""MathJax does not break a formula, so one longer than this is cut into several."""

_CELL = "padding:.2em .7em;text-align:center;border:1px solid #ccc"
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
class Html:
    """Writes HTML, and collects the `files` that it refers to, by name."""

    pictures: Pictures
    files: dict[str, bytes] = field(default_factory=dict)

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(line):
                return f"<p>{line_html(line)}</p>"
            case Equation(latex):
                return f'<p style="margin-left:1.5em">{_math(latex, display=True)}</p>'
            case Bullets(items, ()):
                return f"<ul>{''.join(f'<li>{line_html(item)}</li>' for item in items)}</ul>"
            case Bullets(items, labels):
                lines = (f"{bold(label)} {line_html(item)}" for label, item in zip(labels, items, strict=True))
                return "".join(f'<p style="margin:.3em 0 .3em 1.5em">{line}</p>' for line in lines)
            case Table():
                return _table(block)
            case Figure():
                return self._figure(block)
            case Beside(blocks):
                style = "display:inline-block;vertical-align:middle;max-width:100%;margin-right:2em"
                cells = "".join(f'<div style="{style}">{self._block(each)}</div>' for each in blocks)
                return f"<div>{cells}</div>"
        assert_never(block)

    def _figure(self, figure: Figure) -> str:
        data = self.pictures.draw(figure)
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.{self.pictures.extension}"
        self.files[name] = data
        return (
            f'<p><img src="{self.pictures.folder}/{name}" alt="{_escaped(figure.description, quote=True)}" '
            f'width="{round((figure.width + 2) * PIXELS_PER_MM)}" style="max-width:100%;height:auto"></p>'
        )


@lru_cache(maxsize=4096)
def text_html(text: str) -> str:
    return _DELIMITER.sub(r"<span>\g<0></span>", _escaped(text))


def bold(text: str) -> str:
    return f"<strong>{text_html(text)}</strong>"


def aside(text: str) -> str:
    return f"<small>{text_html(text)}</small>"


def line_html(line: Line) -> str:
    return "".join(map(_inline, line))


def _escaped(text: str, quote: bool = False) -> str:
    return _MOODLE_MARK.sub(lambda found: f"&#{ord(found[0])};", escape(tidy(text), quote))


def _inline(inline: Inline) -> str:
    if not isinstance(inline, Text):
        return _math(inline.latex, display=False)
    markup = text_html(inline.text)
    for wanted, tag in ((inline.code, "code"), (inline.italic, "em"), (inline.bold, "strong")):
        if wanted:
            markup = f"<{tag}>{markup}</{tag}>"
    return markup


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


def _table(table: Table) -> str:
    def cell(line: Line, scope: str) -> str:
        tag = f'th scope="{scope}"' if scope else "td"
        return f'<{tag} style="{_CELL}">{line_html(line)}</{tag[:2]}>'

    rows = [[cell(line, "col") for line in table.header]]
    rows += ([cell(line, "row" * (table.row_headers and not at)) for at, line in enumerate(row)] for row in table.rows)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows if row)
    return f'<div style="overflow-x:auto;margin:.8em 0"><table style="border-collapse:collapse">{body}</table></div>'
