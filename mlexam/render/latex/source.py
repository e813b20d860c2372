"""A document as LaTeX source that one run of pdflatex finishes."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from itertools import takewhile
from typing import assert_never

from mlexam.core.document import Inline, Line, Picture, Text
from mlexam.core.figure import PALETTE
from mlexam.frozen.sheet import PAGE_SIZES, PageSize
from mlexam.render.latex.escape import latex_math, latex_text
from mlexam.render.latex.figures import latex_figure
from mlexam.render.layout import elements
from mlexam.render.layout.elements import (
    Columns,
    Divider,
    Drawing,
    Element,
    Flow,
    FlowItem,
    Frame,
    MathLine,
    Prose,
    SetTable,
    TextArea,
)
from mlexam.render.layout.flow import flow
from mlexam.render.layout.heights import height
from mlexam.render.layout.page_frame import SMALL, running_head
from mlexam.render.maths.breaks import phrases
from mlexam.render.page import Document, FullPage, Logo, PageBreak, Panel, PdfPage

_PACKAGES = ("amsmath", "amssymb", "mathtools", "array", "longtable", "graphicx", "color", "pict2e")
_COUNTERS = {"{page}": r"\number\Page{}", "{pages}": r"\number\Pages{}"}
_BODY = "BODY"


def to_latex(document: Document) -> str:
    """A character that pdflatex cannot print appears as its code, such as [U+738B]."""
    area = TextArea.of(document)
    lines = [r"\Size{1}"]
    entries = flow(document.blocks, area)
    for position, entry in enumerate(entries):
        if isinstance(entry, PageBreak):
            lines.append(r"\penalty-10000")
        elif isinstance(entry, PdfPage):
            lines.append(rf"\PdfPage{{{entry.filename}}}")
        elif isinstance(entry, FullPage):
            lines += [r"\FreshSheet"] * entry.new_sheet
            lines.append(rf"\FullPage{{{''.join(map(_panel, entry.panels))}}}")
        else:
            if isinstance(entry.element, SetTable) and entry.element.long and (lead := _lead_in(entries[:position])):
                # longtable lets a page end just before it, whatever the penalty there.
                start = replace(entry.element, rows=entry.element.rows[:2])
                room = height([*lead, entry._replace(element=start)], area)
                lines.insert(-len(lead), rf"\penalty9000 \ifdim\dimexpr\pagegoal-\pagetotal<{room:.0f}mm \newpage\fi")
            lines.append(_item(entry))
    left, right = running_head(document, area)
    number = "".join(_COUNTERS.get(part) or latex_text(part) for part in re.split(r"(\{pages?\})", document.page_label))
    lines.append(rf"\PrintPages{{{_line(left)}}}{{{_line(right)}}}{{{latex_text(document.paper_id)}}}{{{number}}}")
    before, _, after = _skeleton(document.size, area).rpartition(_BODY)
    return before + "\n".join(lines) + after + "\n"


@lru_cache(maxsize=1024)
def _panel(panel: Panel) -> str:
    first, *others = panel.items
    left, _, width, height = panel.place
    lengths = "".join(f"{{{length:.2f}}}" for length in (left, panel.place.top, width, height))
    body = "\n".join(map(_item, (first._replace(above=0), *others)))
    return f"\\Panel{lengths}{{{body}}}%\n"


def _lead_in(entries: Flow) -> list[FlowItem]:
    """The last of `entries` that are tied to what follows."""
    tied = takewhile(lambda entry: isinstance(entry, FlowItem) and entry.sticky, reversed(entries))
    return [entry for entry in tied if isinstance(entry, FlowItem)]


@cache
def _skeleton(size: PageSize, area: TextArea) -> str:
    """Everything around the body, made once: PyLaTeX is too slow to build each student's document."""
    import jinja2
    import pylatex

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<!--",
        comment_end_string="-->",
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    width, height = PAGE_SIZES[size]
    preamble = environment.get_template("preamble.tex").render(
        page_width=width,
        page_height=height,
        area=area,
        side=elements.SIDE_MARGIN,
        top=elements.TOP_MARGIN,
        small=SMALL,
        palette=PALETTE,
    )
    skeleton = pylatex.Document(document_options=[f"{size}paper"], page_numbers=True, textcomp=False)
    skeleton.packages.discard(pylatex.Package("lastpage"))
    for name in _PACKAGES:
        skeleton.packages.append(pylatex.Package(name))
    skeleton.preamble.append(pylatex.NoEscape(preamble))
    skeleton.append(_BODY)
    return skeleton.dumps()


@lru_cache(maxsize=1024)
def _item(item: FlowItem) -> str:
    source = _element(item.element)
    if not item.breakable and isinstance(item.element, Prose):
        source = rf"\vbox{{{source}}}"
    return rf"\Gap{{{item.above:.2f}}}{source}" + r"\Keep" * item.sticky


def _element(element: Element) -> str:
    match element:
        case Prose(line, size, align):
            return rf"\Prose{{{size:.3g}}}\{align.title()}{{{_line(line)}}}"
        case MathLine(latex, indent):
            return rf"\Formula{{{indent:.2f}}}{{{latex_math(latex)}}}"
        case SetTable():
            return _grid(element)
        case Drawing(figure, scale, align):
            left, right = r"\hss" * (align != "left"), r"\hss" * (align != "right")
            return rf"\hbox to\hsize{{{left}{latex_figure(figure, scale)}{right}}}"
        case Columns(widths, stacks, middle):
            command = r"\Middle" if middle else r"\Top"
            cells = (r"\Gap0".join(map(_element, stack)) for stack in stacks)
            row = "%\n  ".join(f"{command}{{{width:.2f}}}{{{cell}}}" for width, cell in zip(widths, cells, strict=True))
            return rf"\hbox{{{row}}}"
        case Divider(thickness):
            return rf"\Rule{{{thickness}}}"
        case Frame(label, height):
            return rf"\Frame{{{latex_text(label)}}}{{{height:.1f}}}"
        case Logo():
            return rf"\Logo{{{element.filename}}}"
        case Picture():
            return rf"\hbox{{\includegraphics[width={element.width:.2f}mm]{{{element.filename}}}}}"
    assert_never(element)


def _grid(grid: SetTable) -> str:
    def row(cells: tuple[Line, ...], rule: str) -> str:
        return f"{' & '.join(map(_line, cells))} \\tabularnewline{rule}\n"

    inset = 0.6 if grid.boxed else elements.CELL_INSET
    divider = r"@{\kern-.1mm\vrule width .2mm\kern-.1mm}" if grid.boxed else ""
    columns = divider + "".join(
        rf"K{{{width:.2f}}}\{align.title()}{{{inset}}}{{{grid.padding:.2f}}}{divider}"
        for width, align in zip(grid.widths, grid.aligns, strict=True)
    )
    outer, inner = (r"\RowRule{.2}{black}",) * 2 if grid.boxed else (r"\RowRule{.3}{black}", r"\RowRule{.1}{light}")
    head = f"{outer}\n" + (row(grid.header, r"\RowRule{.18}{black}") if grid.header else "")
    body = "".join(row(cells, inner if index < len(grid.rows) else outer) for index, cells in enumerate(grid.rows, 1))
    size = rf"\Size{{{grid.size:.3g}}}\TableWidth={sum(grid.widths):.2f}mm "
    if grid.long:
        head += "\\endhead\n" * bool(grid.header)
        return rf"{{{size}\Centred\begin{{longtable}}{{{columns}}}{head}{body}\end{{longtable}}}}"
    return rf"\hbox to\hsize{{\hss{size}\begin{{tabular}}{{{columns}}}{head}{body}\end{{tabular}}\hss}}"


def _line(line: Line) -> str:
    return "".join(map(_inline, line))


@lru_cache(maxsize=8192)
def _inline(inline: Inline) -> str:
    if not isinstance(inline, Text):
        return " ".join(rf"\({latex_math(phrase)}\)" for phrase in phrases(inline.latex))
    source = latex_text(inline.text)
    for wanted, command in ((inline.code, "texttt"), (inline.italic, "textit"), (inline.bold, "textbf")):
        if wanted:
            source = rf"\{command}{{{source}}}"
    return source
