"""Blocks as HTML fragments, and a document as one page that needs no other file."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from itertools import chain, repeat
from typing import assert_never

from mlexam.core.document import (
    Beside,
    Block,
    Bullets,
    Code,
    Equation,
    Inline,
    Line,
    Paragraph,
    Picture,
    Table,
    Text,
    tidy,
)
from mlexam.core.figure import Figure
from mlexam.core.mathml import mathml
from mlexam.render import page
from mlexam.render.characters import is_right_to_left
from mlexam.render.maths.breaks import SHORT, wrapped
from mlexam.render.svg import figure_svg

STYLESHEET = (files(__package__) / "blocks.css").read_text(encoding="utf-8")
"""The CSS that fragments need."""

_PAGE_STYLESHEET = (files(__package__) / "page.css").read_text(encoding="utf-8")
_STOPPED_FORMULA = re.compile(r"<math>(?:(?!</math>).)*</math>[.,;:?!)]+")

_MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg"}


class HtmlWriter:
    """Writes blocks for a page that has `STYLESHEET`. For another page, override what must look otherwise."""

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(map(self.block, blocks))

    def block(self, block: Block) -> str:
        match block:
            case Paragraph(line):
                return f"<p{_direction(line)}>{self.line(line)}</p>"
            case Equation(latex):
                return f"<div{self.look('equation')}>{self.math(latex, display=True)}</div>"
            case Bullets(items, labels):
                entries = [(label, self.line(item) + self.blocks(below)) for label, item, below in block.entries()]
                if labels:
                    return self.labelled(entries, _direction(*items))
                return f"<ul{_direction(*items)}>{''.join(f'<li>{content}</li>' for _, content in entries)}</ul>"
            case Code(lines):
                code = "\n".join(" ".join(map(self.text, line.split(" "))) for line in lines)
                return f'<pre dir="ltr"{self.look("code")}><code>{code}</code></pre>'
            case Picture():
                return f"<div{self.look('picture')}>{self.picture(block)}</div>"
            case Table():
                return self.table(block)
            case Figure():
                return f"<div{self.look('figure')}>{self.figure(block)}</div>"
            case Beside(blocks):
                return f"<div{self.look('beside')}>{self.blocks(blocks)}</div>"
        assert_never(block)

    def line(self, line: Line) -> str:
        if is_right_to_left(line):
            pieces = ((self.inline(one), isinstance(one, Text) and not one.code) for one in line)
            content = "".join(piece if is_prose else f'<span dir="ltr">{piece}</span>' for piece, is_prose in pieces)
            return f'<span dir="rtl">{content}</span>'
        # A browser may otherwise start a new line with the full stop after a formula.
        return _STOPPED_FORMULA.sub(r'<span class="unbroken">\g<0></span>', "".join(map(self.inline, line)))

    def inline(self, inline: Inline) -> str:
        if not isinstance(inline, Text):
            return self.math(inline.latex, display=False)
        markup = self.text(inline.text)
        for wanted, tag in ((inline.code, "code"), (inline.italic, "i"), (inline.bold, "b")):
            if wanted:
                markup = f"<{tag}>{markup}</{tag}>"
        return f'<a href="#{escape(inline.link)}">{markup}</a>' if inline.link else markup

    def table(self, table: Table) -> str:
        def row(lines: Iterable[Line], is_header: bool = False) -> str:
            first = "th" if is_header else 'th scope="row"' if table.row_headers else "td"
            cells = zip(chain([first], repeat("th" if is_header else "td")), map(self.line, lines), strict=False)
            return f"<tr>{''.join(f'<{tag}{in_cell}>{content}</{tag[:2]}>' for tag, content in cells)}</tr>"

        in_cell = self.look("cell")
        head = f"<thead>{row(table.header, is_header=True)}</thead>" if table.header else ""
        body = f"<tbody>{''.join(map(row, table.rows))}</tbody>"
        return f"<div{self.look('table')}><table{self.look('grid')}>{head}{body}</table></div>"

    def labelled(self, items: Iterable[tuple[str, str]], direction: str = "") -> str:
        """`items` pair a label with HTML."""
        pairs = "".join(f"<dt>{self.text(label)}</dt><dd>{content}</dd>" for label, content in items)
        return f'<dl class="labelled"{direction}>{pairs}</dl>'

    def look(self, role: str) -> str:
        """The attribute that styles an element. The style sheet finds a table's grid and cells by their tags."""
        return "" if role in ("grid", "cell") else f' class="{role}"'

    def text(self, text: str) -> str:
        return escape(tidy(text))

    def math(self, latex: str, display: bool) -> str:
        """Browsers do not break a `<math>` element, so a long formula is several, each narrow enough for a phone."""
        start = '<math displaystyle="true">' if display else "<math>"
        return "<wbr>".join(f"{start}{mathml(piece, display)}</math>" for piece, _ in wrapped(latex, SHORT, display))

    def figure(self, figure: Figure) -> str:
        return figure_svg(figure)

    def picture(self, picture: Picture) -> str:
        source = _data_address(picture.data, picture.format)
        return f'<img alt="{self.text(picture.description)}" style="width:{picture.width:.0f}mm" src="{source}">'


def _direction(*lines: Line) -> str:
    return ' dir="rtl"' if any(map(is_right_to_left, lines)) else ""


_HTML = HtmlWriter()
line_html, blocks_html, _text = _HTML.line, _HTML.blocks, _HTML.text


def to_html(document: page.Document) -> str:
    """A logo in PDF is left out, since browsers do not show one as an image."""
    return (
        f'<!doctype html>\n<html lang="{document.language}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(document.title)}</title>\n<style>\n{STYLESHEET}{_PAGE_STYLESHEET}</style></head>\n"
        f'<body class="{"large" * document.large_print}"><header>'
        f'<div class="running"><span>{_text(document.title)}</span>'
        f"<span><b>{_text(document.marking)}</b> {_text(document.paper_id)}</span></div></header>\n"
        f"<main>{_page_blocks(document.blocks)}</main></body></html>\n"
    )


def _page_blocks(blocks: Iterable[page.PageBlock]) -> str:
    return "\n".join(map(_page_block, blocks))


def _page_block(block: page.PageBlock) -> str:
    match block:
        case page.Title():
            return _title(block)
        case page.Heading(line, level, aside):
            return (
                f'<div class="heading"><h{level + 1}>{line_html(line)}</h{level + 1}><span>{_text(aside)}</span></div>'
            )
        case page.Keep(blocks) | page.PromptPair(blocks):
            return f'<div class="keep">{_page_blocks(blocks)}</div>'
        case page.Region(blocks, anchor, style):
            name = f' id="{escape(anchor)}"' if anchor else ""
            return f'<section{name} class="{style}">{_page_blocks(blocks)}</section>'
        case page.PageBreak():
            return '<div class="new-page"></div>'
        case page.WorkingSpace(label, height):
            return f'<div class="working" style="height:{height:g}mm">{_text(label)}</div>'
        case page.PartPrompt(label, prompt, request, aside, below, canvas):
            return (
                f'<div class="answer"><b>{_text(label)}</b><div>{line_html(prompt)}<small>{_text(request)}</small>'
                f"{blocks_html((*below, *filter(None, [canvas])))}</div><span>{_text(aside)}</span></div>"
            )
        case page.CandidateBlock(fields):
            return _HTML.labelled((label, _text(value or "_" * 24)) for label, value in fields)
        case page.MarkerGrid(labels, columns):
            rows = zip(labels, *((*column, "") for column in columns), strict=True)
            return _HTML.table(Table((), tuple(tuple((Text(text),) for text in row) for row in rows), True))
        case page.PdfPage() | page.FullPage():
            return ""
    return _HTML.block(block)


def _data_address(image: bytes, format: str) -> str:
    return f"data:{_MEDIA_TYPES[format]};base64,{b64encode(image).decode()}"


def _title(title: page.Title) -> str:
    image = ""
    if title.logo and title.logo.format in _MEDIA_TYPES:
        image = f'<img alt="" src="{_data_address(title.logo.data, title.logo.format)}">'
    above, below = ("".join(f"<p>{_text(line)}</p>" for line in lines) for lines in (title.above, title.below))
    return f'<div class="title">{image}{above}<h1>{_text(title.title)}</h1>{below}</div>'
