"""From a document's blocks to a flow of printable elements."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import assert_never

from mlexam.core.document import Beside, Bullets, Code, Equation, Paragraph, Picture, Table, Text
from mlexam.core.figure import Figure
from mlexam.render.characters import is_right_to_left, text_width
from mlexam.render.layout.elements import (
    Columns,
    Divider,
    Drawing,
    Element,
    Entry,
    Flow,
    FlowItem,
    Frame,
    MathLine,
    Prose,
    SetTable,
    TextArea,
)
from mlexam.render.layout.heights import height
from mlexam.render.layout.lines import bold
from mlexam.render.layout.page_frame import candidate_block, marker_grid, part_prompt, title
from mlexam.render.layout.tables import grids
from mlexam.render.maths.breaks import wrapped
from mlexam.render.page import (
    CandidateBlock,
    FlowingBlock,
    FullPage,
    Heading,
    Keep,
    MarkerGrid,
    PageBlock,
    PageBreak,
    PartPrompt,
    PdfPage,
    PromptPair,
    Region,
    Title,
    WorkingSpace,
)

_FULL_PAGE = 0.95
_WIDEST_BESIDE_TEXT = 0.62
_SMALLEST_CODE = 0.75
_CODE_KEPT_WHOLE = 25

# In ems.
_TEXT_GAP = 0.45
_DISPLAY_GAP = 0.8
_PARAGRAPH_GAP = Prose((), _TEXT_GAP / 1.26)
_INDENT = 1.5
_HEADINGS = {1: (1.4, 2.0), 2: (1.2, 1.5), 3: (1.0, 0.9)}
"""The size of each level, and the space above it."""


def flow(blocks: Iterable[PageBlock], area: TextArea) -> Flow:
    result: Flow = []
    for entry in _entries(blocks, area):
        previous = result[-1] if result else None
        if isinstance(previous, FlowItem):
            result[-1:] = _joined(previous, entry, area)
        elif isinstance(entry, FullPage | PdfPage) and isinstance(previous, PageBreak):
            result[-1] = entry
        elif not isinstance(entry, PageBreak):
            result.append(entry)
    return result[:-1] if result and isinstance(result[-1], PageBreak) else result


def _joined(first: FlowItem, second: Entry, area: TextArea) -> tuple[FlowItem, Entry]:
    """Two neighbours, with the space and the tie between them settled."""
    if not isinstance(second, FlowItem):
        return first._replace(sticky=False), second
    gap = _DISPLAY_GAP * area.em
    if isinstance(first.element, SetTable | Drawing | Picture):
        return first, second._replace(above=max(second.above, gap))
    # A sentence stays with the list, table, figure or equation that it introduces.
    if isinstance(first.element, Prose) and not isinstance(second.element, Prose) and second.above <= gap:
        return FlowItem(first.element, first.above, sticky=True), second
    return first, second


def _entries(blocks: Iterable[PageBlock], area: TextArea) -> Flow:
    entries: Flow = []
    for block in blocks:
        if isinstance(block, Keep):
            entries += _kept(block, area)
        elif isinstance(block, Region):
            entries += _entries(block.blocks, area)
        elif isinstance(block, PageBreak | FullPage | PdfPage):
            entries.append(block)
        else:
            entries += _arranged(block, area)
    return entries


def _kept(keep: Keep, area: TextArea) -> Flow:
    entries = _text_beside_display(_entries(keep.blocks, area), area)
    # Ties that no page can hold all give way alike, even that of a sentence to its table or figure.
    has_display = any(isinstance(block, Table | Figure | Beside | Picture) for block in keep.blocks)
    if has_display and height((one for one in entries if isinstance(one, FlowItem)), area) > _FULL_PAGE * area.height:
        return entries
    tied = [FlowItem(one.element, one.above, sticky=True) if isinstance(one, FlowItem) else one for one in entries[:-1]]
    return tied + entries[-1:]


def _text_beside_display(entries: Flow, area: TextArea) -> Flow:
    """The paragraphs round a tall, narrow table or figure move to its left, if there is only one."""
    elements = [entry.element if isinstance(entry, FlowItem) else None for entry in entries]
    displays = [(at, one) for at, one in enumerate(elements) if isinstance(one, SetTable | Drawing)]
    if len(displays) != 1 or _width(displays[0][1], area) > _WIDEST_BESIDE_TEXT * area.width:
        return entries
    at, display = displays[0]
    is_text = [isinstance(one, Prose) and one.size == 1 and one.align == "left" for one in elements]
    start = at - sum(1 for _ in takewhile(bool, reversed(is_text[:at])))
    end = at + 1 + sum(1 for _ in takewhile(bool, is_text[at + 1 :]))
    items = tuple(entry for entry in entries[start:end] if isinstance(entry, FlowItem))
    return [*entries[:start], *_side_by_side(items, display, area), *entries[end:]]


@lru_cache(maxsize=256)
def _side_by_side(items: tuple[FlowItem, ...], display: SetTable | Drawing, area: TextArea) -> tuple[FlowItem, ...]:
    text = [element for item in items if item.element is not display for element in (_PARAGRAPH_GAP, item.element)]
    width = _width(display, area) + 1
    widths = area.width - width - area.em, area.em, width
    both = (FlowItem(Columns(widths, (tuple(text[1:]), (), (display,))), _DISPLAY_GAP * area.em),)
    return both if height(both, area) < min(height(items, area) - 1.5 * area.em, area.height / 2) else items


def _width(element: SetTable | Drawing, area: TextArea) -> float:
    if isinstance(element, Drawing):
        return element.figure.width * element.scale
    return area.width if element.long else sum(element.widths)


@lru_cache(maxsize=1024)
def _arranged(block: FlowingBlock, area: TextArea) -> Sequence[Entry]:
    match block:
        case Paragraph(line):
            return [FlowItem(Prose(line, align="right" if is_right_to_left(line) else "left"), _TEXT_GAP * area.em)]
        case Equation(latex):
            return _equation(latex, area)
        case Heading():
            return _heading(block, area)
        case Table() | Figure():
            return [FlowItem(element, _DISPLAY_GAP * area.em) for element in _displayed(block, area)]
        case Beside(blocks):
            return _beside([element for inner in blocks for element in _displayed(inner, area)], area)
        case Bullets():
            return _bullets(block, area)
        case Code(lines):
            return _code(lines or [""], area)
        case Picture():
            scale = min(area.zoom, area.width / block.width, 0.8 * area.height / max(1, block.height))
            return [
                FlowItem(replace(block, width=block.width * scale, height=block.height * scale), _TEXT_GAP * area.em)
            ]
        case PartPrompt():
            return part_prompt(block, area, _entries)
        case PromptPair(parts):
            half = area._replace(width=area.width / 2 - area.em)
            left, right = (part_prompt(part, half, _entries)[0] for part in parts)
            stacks = (left.element,), (), (right.element,)
            return [left._replace(element=Columns((half.width, 2 * area.em, half.width), stacks))]
        case WorkingSpace(label, least):
            return [FlowItem(Frame(label, min(least, area.height - 10)), 1.2 * area.em)]
        case Title():
            return title(block, area)
        case CandidateBlock():
            return candidate_block(block, area)
        case MarkerGrid():
            return marker_grid(block, area)
    assert_never(block)


def _equation(latex: str, area: TextArea) -> list[FlowItem]:
    room = round(area.width / area.em * 0.97 - 2 * _INDENT)
    lines = wrapped(latex, room)
    return [
        FlowItem(
            MathLine(line, _INDENT * area.em * (2 if index else 1), min(1, room / max(1, width))),
            _TEXT_GAP * area.em,
            sticky=index < len(lines) - 1 <= 3,
        )
        for index, (line, width) in enumerate(lines)
    ]


def _heading(heading: Heading, area: TextArea) -> list[FlowItem]:
    size, above = _HEADINGS[heading.level]
    element: Element = Prose(bold(heading.line), size)
    if heading.aside:
        width = min(area.width / 2, (text_width(heading.aside) + 1) * area.em)
        aside = Prose((Text(heading.aside),), align="right")
        element = Columns((area.width - width, width), ((element,), (aside,)), middle=True)
    rule = [FlowItem(Divider(0.2), 0.15 * area.em, sticky=True)] if heading.level == 2 else []
    return [FlowItem(element, above * area.em, sticky=True), *rule]


def _displayed(block: Table | Figure, area: TextArea) -> list[SetTable] | list[Drawing]:
    if isinstance(block, Table):
        return grids(block, area)
    return [Drawing(block, min(area.zoom, area.width / max(1, block.width), 0.8 * area.height / max(1, block.height)))]


def _beside(elements: list[SetTable | Drawing], area: TextArea) -> list[FlowItem]:
    width = partial(_width, area=area)
    rows: list[list[SetTable | Drawing]] = []
    for element in elements:
        if rows and sum(width(other) + area.em for other in rows[-1]) + width(element) <= area.width:
            rows[-1].append(element)
        else:
            rows.append([element])
    items = []
    for row in rows:
        spare = (area.width - sum(map(width, row))) / len(row)
        columns = Columns(tuple(width(one) + spare for one in row), tuple((one,) for one in row), middle=True)
        items.append(FlowItem(columns if len(row) > 1 else row[0], _DISPLAY_GAP * area.em))
    return items


def _code(lines: Sequence[str], area: TextArea) -> list[FlowItem]:
    """Long lines are set smaller. Those that still do not fit go on after a sign."""
    room = (area.width / area.em - _INDENT) / text_width("x", code=True)
    size = min(1, max(_SMALLEST_CODE, room / max(1, *map(len, lines))))
    fit = max(8, round(room / size))
    rows: list[str] = []
    for line in lines:
        rows += line[:fit], *(f"» {line[start : start + fit - 2]}" for start in range(fit, len(line), fit - 2))
    return [
        FlowItem(
            Prose((Text(f"  {row}".replace(" ", "\u00a0"), code=True),), size),
            0 if index else _TEXT_GAP * area.em,
            sticky=index < len(rows) - 1 < _CODE_KEPT_WHOLE,
        )
        for index, row in enumerate(rows)
    ]


def _bullets(bullets: Bullets, area: TextArea) -> list[FlowItem]:
    width = min(area.width / 2, (max((text_width(label, True) for label in bullets.labels), default=0.5) + 1) * area.em)
    inner = area._replace(width=max(area.width - width - 0.6 * area.em, 4 * area.em))
    order = -1 if any(map(is_right_to_left, bullets.items)) else 1
    items: list[FlowItem] = []
    for index, (label, line, below) in enumerate(bullets.entries()):
        mark = Prose((Text(label, bold=True) if label else Text("•"),), align="left" if order > 0 else "right")
        content = [FlowItem(Prose(line, align=mark.align), 0, sticky=bool(below))] if line or not below else []
        content += (each for each in _entries(below, inner) if isinstance(each, FlowItem))
        for position, item in enumerate(content):
            stacks = ((), () if position else (mark,), (item.element,))
            columns = Columns((0.6 * area.em, width, inner.width)[::order], stacks[::order])
            above = item.above if position else (0.25 if index and not bullets.below else _TEXT_GAP) * area.em
            # A table that runs over pages cannot stand in a column.
            is_long = isinstance(item.element, SetTable) and item.element.long
            items.append(item if is_long else FlowItem(columns, above, item.sticky))
    return items
