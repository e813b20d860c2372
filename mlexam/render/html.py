"""Blocks as HTML fragments, and a document as one page that needs no other file."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import assert_never

from mlexam.core.document import Beside, Block, Bullets, Equation, Inline, Line, Paragraph, Table, Text
from mlexam.core.figure import Figure
from mlexam.render import page
from mlexam.render.characters import tidy
from mlexam.render.layout.boxes import box_figures
from mlexam.render.maths.breaks import SHORT, wrapped
from mlexam.render.maths.mathml import mathml
from mlexam.render.svg import figure_svg

STYLESHEET = (files(__package__) / "blocks.css").read_text(encoding="utf-8")
"""The CSS that fragments need."""

_PAGE_STYLESHEET = (files(__package__) / "page.css").read_text(encoding="utf-8")
_STOPPED_FORMULA = re.compile(r"<math>(?:(?!</math>).)*</math>[.,;:?!)]+")
_BOX_ROOM = 140
_MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg"}


def line_html(line: Line) -> str:
    # A browser may otherwise start a new line with the full stop after a formula.
    return _STOPPED_FORMULA.sub(r'<span class="unbroken">\g<0></span>', "".join(map(_inline, line)))


def blocks_html(blocks: Iterable[Block]) -> str:
    return "".join(map(_block, blocks))


def to_html(document: page.Document) -> str:
    """A logo in PDF is left out, since browsers do not show one as an image."""
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(document.title)}</title>\n<style>\n{STYLESHEET}{_PAGE_STYLESHEET}</style></head>\n"
        f'<body class="{"large" * document.large_print}"><header class="running"><span>{_text(document.title)}</span>'
        f"<span><b>{_text(document.marking)}</b> {_text(document.paper_id)}</span></header>\n"
        f"<main>{_page_blocks(document.blocks)}</main></body></html>\n"
    )


def _text(text: str) -> str:
    return escape(tidy(text))


def _inline(inline: Inline) -> str:
    if not isinstance(inline, Text):
        return _math(inline.latex, display=False)
    markup = _text(inline.text)
    for wanted, tag in ((inline.code, "code"), (inline.italic, "i"), (inline.bold, "b")):
        if wanted:
            markup = f"<{tag}>{markup}</{tag}>"
    return markup


def _math(latex: str, display: bool) -> str:
    """Browsers do not break a `<math>` element, so a long formula is several, each narrow enough for a phone."""
    start = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{start}{mathml(piece, display)}</math>" for piece, _ in wrapped(latex, SHORT, display))


def _block(block: Block) -> str:
    match block:
        case Paragraph(line):
            return f"<p>{line_html(line)}</p>"
        case Equation(latex):
            return f'<div class="equation">{_math(latex, display=True)}</div>'
        case Bullets(items, ()):
            return f"<ul>{''.join(f'<li>{line_html(item)}</li>' for item in items)}</ul>"
        case Bullets(items, labels):
            return _labelled(zip(labels, items, strict=True))
        case Table():
            return _table(block)
        case Figure():
            return f'<div class="figure">{figure_svg(block)}</div>'
        case Beside(blocks):
            return f'<div class="beside">{blocks_html(blocks)}</div>'
    assert_never(block)


def _labelled(items: Iterable[tuple[str, Line]]) -> str:
    pairs = "".join(f"<dt>{_text(label)}</dt><dd>{line_html(item)}</dd>" for label, item in items)
    return f'<dl class="labelled">{pairs}</dl>'


def _table(table: Table) -> str:
    def cell(line: Line, names_row: bool) -> str:
        return f'<th scope="row">{line_html(line)}</th>' if names_row else f"<td>{line_html(line)}</td>"

    head = "".join(f"<th>{line_html(line)}</th>" for line in table.header)
    rows = ("".join(cell(line, table.row_headers and not at) for at, line in enumerate(row)) for row in table.rows)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="table"><table>{head and f"<thead><tr>{head}</tr></thead>"}<tbody>{body}</tbody></table></div>'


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
        case page.Picture(data, width, description):
            source = _data_address(data, "png")
            return f'<img class="picture" alt="{_text(description)}" style="width:{width:.0f}mm" src="{source}">'
        case page.Keep(blocks):
            return f'<div class="keep">{_page_blocks(blocks)}</div>'
        case page.PageBreak():
            return '<div class="new-page"></div>'
        case page.WorkingSpace(label, height):
            return f'<div class="working" style="height:{height:g}mm">{_text(label)}</div>'
        case page.AnswerBox(label, prompt, request, widget, aside):
            return (
                f'<div class="answer"><b>{_text(label)}</b><div>{line_html(prompt)}<small>{_text(request)}</small>'
                f"{blocks_html(box_figures(widget, _BOX_ROOM))}</div><span>{_text(aside)}</span></div>"
            )
        case page.CandidateBlock(fields):
            return _labelled((label, (Text(value or "_" * 24),)) for label, value in fields)
        case page.MarkerGrid(labels, columns):
            rows = zip(labels, *((*column, "") for column in columns), strict=True)
            return _table(Table((), tuple(tuple((Text(text),) for text in row) for row in rows), row_headers=True))
        case page.FullPage(figure):
            return f'<div class="new-page">{_block(figure)}</div>'
    return _block(block)


def _data_address(image: bytes, format: str) -> str:
    return f"data:{_MEDIA_TYPES[format]};base64,{b64encode(image).decode()}"


def _title(title: page.Title) -> str:
    image = ""
    if title.logo and title.logo.format in _MEDIA_TYPES:
        image = f'<img alt="" src="{_data_address(title.logo.data, title.logo.format)}">'
    above, below = ("".join(f"<p>{_text(line)}</p>" for line in lines) for lines in (title.above, title.below))
    return f'<div class="title">{image}{above}<h1>{_text(title.title)}</h1>{below}</div>'
