"""A document as Typst source."""

import re
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from itertools import groupby
from typing import assert_never

from mlexam.core.document import Inline, Line, Picture, Text
from mlexam.frozen.sheet import PAGE_SIZES
from mlexam.render.characters import is_right_to_left
from mlexam.render.layout import elements
from mlexam.render.layout.elements import (
    Columns,
    Divider,
    Drawing,
    Element,
    FlowItem,
    Frame,
    MathLine,
    Prose,
    SetTable,
    TextArea,
)
from mlexam.render.layout.flow import flow
from mlexam.render.layout.page_frame import SMALL, running_head
from mlexam.render.maths.breaks import is_kept_whole, phrases
from mlexam.render.maths.typst import typst_math
from mlexam.render.page import Document, FullPage, Logo, Panel, PdfPage
from mlexam.render.typst.figures import COLOURS, typst_figure
from mlexam.render.typst.literals import mm, string

PRELUDE = (files(__package__) / "prelude.typ").read_text(encoding="utf-8") + COLOURS
_DEFINED = [name for names in re.findall(r"#let \(?([-\w, ]+)", PRELUDE) for name in re.findall(r"[-\w]+", names)]
_SCOPE = ",".join(f"{name}:{name}" for name in _DEFINED)
_NUMBER = r"-?[0-9]+(?:(?:\.|\{,\})[0-9]+)?"
_COMMA = r"([,;])(?: |\\[ ,;])*"
_NUMBERS = re.compile(rf"(\\left\(|\()?{_NUMBER}({_COMMA}{_NUMBER})*(\\right\)|\)|{_COMMA})?")
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT, _END_DIRECTION = (f'#"\\u{{{code}}}"' for code in (2066, 2067, 2069))


def to_typst(document: Document) -> str:
    """Source that compiles alone, given the logo's file beside it."""
    area = TextArea.of(document)
    width, height = PAGE_SIZES[document.size]
    left, right = running_head(document, area)
    settings = [
        PRELUDE,
        f"#let number = context {_page_label(document, 'here().page()', 'counter(page).final().first()')}",
        f'#let evaluated(lines) = for line in lines.split("\\n") {{eval(line,mode:"markup",scope:({_SCOPE}))}}',
        f"#set document(title:{string(document.title)},date:none)",
        f"#set text({area.points}pt)",
        f"#set page(width:{mm(width)},height:{mm(height)},header-ascent:6mm,footer-descent:6mm,"
        f"margin:(x:{elements.SIDE_MARGIN}mm,top:{elements.TOP_MARGIN}mm,bottom:{elements.BOTTOM_MARGIN}mm),"
        f"header:text({SMALL}em,running-head)+line(length:100%,stroke:.15mm+ink-grey),"
        f"footer:align(center,text({SMALL}em,number)))",
    ]
    entries = flow(document.blocks, area)
    # Typst lays everything out again to count the pages, so they are counted here where that is possible.
    is_counted = all(isinstance(one, PdfPage) or (isinstance(one, FullPage) and not one.new_sheet) for one in entries)
    lines = []
    for is_full, run in groupby(entries, lambda entry: isinstance(entry, FullPage | PdfPage)):
        if not is_full:
            lines.append("#" + _remembered(_item(one) if isinstance(one, FlowItem) else "#pagebreak()" for one in run))
            continue
        for page in run:
            if isinstance(page, FullPage):
                lines += ['#pagebreak(weak:true,to:"odd")'] * page.new_sheet
                content = _remembered(_panel(one, height) for one in page.panels)
            elif isinstance(page, PdfPage):
                content = f'place(image("{page.filename}",width:100%,height:100%,fit:"contain"))'
            number = _page_label(document, len(lines) + 1, len(entries)) if is_counted else "number"
            foot = f"place(bottom+center,dy:-7mm,text(8pt,{string(document.paper_id)}+h(2em)+{number}))"
            lines.append(f"#page(margin:0mm,header:none,footer:none,{content}+{foot})")
    lines.append("#" + _remembered([f"#metadata({_line(left)}+h(1fr)+{_line(right)})<running-head>"]))
    return "\n".join([*settings, *lines]) + "\n"


def _page_label(document: Document, page: int | str, pages: int | str) -> str:
    """`page` and `pages` are numbers, or Typst code that gives them."""
    numbers = {"{page}": f"str({page})", "{pages}": f"str({pages})"}
    return "+".join(numbers.get(part) or string(part) for part in re.split(r"(\{pages?\})", document.page_label))


def _remembered(lines: Iterable[str]) -> str:
    """Typst remembers its work by content and place in the source. Within `eval` all lines have one place, so those
    that students have in common are read and laid out once."""
    quoted = "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"')
    return f'evaluated("{quoted}")'


@lru_cache(maxsize=1024)
def _panel(panel: Panel, page_height: float) -> str:
    left, _, width, height = panel.place
    body = f"panel({mm(width)},{mm(height)},[{''.join(map(_item, panel.items))}])"
    return f"#place(top+left,dx:{mm(left)},dy:{mm(page_height - panel.place.top)},{body})"


@lru_cache(maxsize=1024)
def _item(item: FlowItem) -> str:
    element = item.element
    options = ",sticky:true" * item.sticky + ",breakable:false" * (not item.breakable)
    if isinstance(element, MathLine):
        options += f",inset:(left:{mm(element.indent)})"
    return f"#block(width:100%,above:{mm(item.above)}{options},{_element(element)})"


def _element(element: Element) -> str:
    match element:
        case Prose(line, size, align):
            text = _sized(_line(line), size)
            return text if align == "left" else f"align({align},{text})"
        case MathLine(latex, _, size):
            return _sized(f"${typst_math(latex, True)}$", size)
        case SetTable():
            plain = not (element.long or element.wraps or element.boxed)
            return f"align(center,{_sized(_rows_of_boxes(element) if plain else _grid(element), element.size)})"
        case Drawing(figure, scale, align):
            return f"align({align},{typst_figure(figure, scale)})"
        case Columns(widths, stacks, middle):
            cells = ("+parbreak()+".join(map(_element, stack)) or "[]" for stack in stacks)
            columns = (f"column({mm(width)},{cell})" for width, cell in zip(widths, cells, strict=True))
            return f"stack(dir:ltr,{','.join(f'align(horizon,{column})' if middle else column for column in columns)})"
        case Divider(thickness):
            return f"line(length:100%,stroke:{mm(thickness)})"
        case Frame(label, height):
            return f"frame({string(label)},{mm(height)})"
        case Logo():
            return f'align(center,image("{element.filename}",width:70mm,height:20mm,fit:"contain"))'
        case Picture():
            return f'image("{element.filename}",width:{mm(element.width)})'
    assert_never(element)


def _grid(grid: SetTable) -> str:
    rows = [",".join(map(_line, row)) for row in grid.rows]
    if grid.boxed:
        style = f"stroke:.2mm,inset:(x:.6em,y:{grid.padding:.2f}em)"
    else:
        style = f"stroke:(y:.1mm+ink-light),inset:(x:{elements.CELL_INSET}em,y:{grid.padding}em)"
        head = "grid.hline(stroke:.3mm+black)"
        if grid.header:
            head = f"grid.header({head},{','.join(map(_line, grid.header))},grid.hline(stroke:.18mm+black))"
        rows = [head, *rows, "grid.hline(stroke:.3mm+black)"]
    aligns = "".join(f"{align}+horizon," for align in grid.aligns)
    return f"grid(columns:({_lengths(grid.widths)}),align:({aligns}),{style},{','.join(rows)})"


def _rows_of_boxes(grid: SetTable) -> str:
    """Twice as quick as a `grid`: Typst reuses the layout of a box wherever it recurs, but a cell's only in place."""
    starts = [f"{align}-cell({mm(width)}," for width, align in zip(grid.widths, grid.aligns, strict=True)]

    def row(cells: tuple[Line, ...]) -> str:
        return "+".join(f"{start}{_line(cell)})" for start, cell in zip(starts, cells, strict=True))

    head = f"{row(grid.header)};head-rule;" if grid.header else ""
    body = f"outer-rule;{head}{';inner-rule;'.join(map(row, grid.rows))};outer-rule"
    spacing = f"set block(spacing:{grid.padding}em);set par(spacing:{grid.padding}em)"
    return f"block(width:{mm(sum(grid.widths) + 0.1)},{{{spacing};{body}}})"


def _lengths(lengths: tuple[float, ...]) -> str:
    return "".join(f"{mm(length)}," for length in lengths)


def _sized(content: str, size: float) -> str:
    return content if size == 1 else f"text({size:.3f}em,{content})"


def _line(line: Line) -> str:
    if is_right_to_left(line):
        pieces = (_inline(one, False) if isinstance(one, Text) and not one.code else _isolated(one) for one in line)
        return f"[{_RIGHT_TO_LEFT}{''.join(pieces)}{_END_DIRECTION}]"
    source = "".join(map(_inline, line)) or "~"
    # Typst reads a string or a call more quickly by itself than as markup.
    return source[1:] if len(line) == 1 and isinstance(line[0], Text) else f"[{source}]"


def _isolated(inline: Inline) -> str:
    return f"{_LEFT_TO_RIGHT}{_inline(inline)}{_END_DIRECTION}"


@lru_cache(maxsize=8192)
def _inline(inline: Inline, isolated: bool = True) -> str:
    if not isinstance(inline, Text):
        return " ".join(map(_phrase, phrases(inline.latex)))
    style = "weight:700," * inline.bold + 'style:"italic",' * inline.italic
    style += 'font:"DejaVu Sans Mono",size:.87em,' * inline.code
    text = string(inline.text or "\u00a0" * inline.bold, isolated)
    return f"#text({style}{text})" if style else f"#{text}"


def _phrase(latex: str) -> str:
    if not _NUMBERS.fullmatch(latex):
        formula = f"${typst_math(latex, False)}$"
        return f"#box({formula});" if is_kept_whole(latex) else formula
    # Tables are full of plain numbers and points. As text they look the same, and take far less time.
    text = re.sub(rf"{_COMMA}(?=[-0-9])", "\\1\u00a0", latex).replace("{,}", ",").replace("-", "−")
    return "#" + string(re.sub(r"\\left|\\right|\\[ ,;]| ", "", text))
