"""The layout of what surrounds the questions: title, candidate block, marker's grid, prompts, running head."""

from collections.abc import Callable
from math import ceil

from mlexam.core.document import Blocks, Line, Text
from mlexam.render.characters import text_width
from mlexam.render.layout.elements import (
    Align,
    Columns,
    Divider,
    Flow,
    FlowItem,
    Prose,
    SetTable,
    TextArea,
)
from mlexam.render.layout.lines import shortened
from mlexam.render.page import CandidateBlock, Document, MarkerGrid, PartPrompt, Title

SMALL = 0.85
"""The size of running heads and other small print."""


def title(block: Title, area: TextArea) -> list[FlowItem]:
    def centred(text: str, size: float, above: float, bold: bool = False) -> FlowItem:
        return FlowItem(Prose((Text(text, bold=bold),), size, "center"), above * area.em, sticky=True)

    return [
        *([FlowItem(block.logo, 0, sticky=True)] if block.logo else []),
        *(
            centred(line, 1.15, 0.3) if index else centred(line, max(1.15, 0.7 * block.size), 0.8)
            for index, line in enumerate(block.above)
        ),
        centred(block.title, block.size if area.zoom <= 1 else min(block.size, 1.6), 0.9, bold=True),
        *(centred(line, 1, 0.3 if index else 0.7) for index, line in enumerate(block.below)),
        FlowItem(Divider(0.35), area.em),
    ]


def candidate_block(block: CandidateBlock, area: TextArea) -> list[FlowItem]:
    widest = max((text_width(label) for label, _ in block.fields), default=0)
    left = min(area.width / 2, (max(widest, 7) + 2) * area.em)
    rows = tuple(((Text(label),), (Text(value, bold=True),)) for label, value in block.fields)
    grid = SetTable((left, area.width - left), ("left", "left"), (), rows, padding=0.6 / area.zoom, boxed=True)
    return [FlowItem(grid, 1.5 * area.em)] if rows else []


def marker_grid(block: MarkerGrid, area: TextArea) -> list[FlowItem]:
    first = (max(text_width(label, True) for label in block.labels) + 2) * area.em
    cell = (max((text_width(text, True) for column in block.columns for text in column), default=0) + 1) * area.em
    cell = max(cell, 11)
    strips = ceil(len(block.columns) / max(1, (area.width - first) // cell))
    items = []
    for strip in range(strips):
        across = ceil(len(block.columns) / strips)
        columns = block.columns[strip * across : (strip + 1) * across]
        cells: list[list[Line]] = [
            [(Text(name, bold=True),) for name, _ in columns],
            [(Text(points),) for _, points in columns],
            [()] * len(columns),
        ]
        rows = tuple(((Text(label, bold=True),), *row) for label, row in zip(block.labels, cells, strict=True))
        widths = (first, *[min(30, (area.width - first) / across)] * len(columns))
        aligns: list[Align] = ["left"]
        aligns += ["center"] * len(columns)
        grid = SetTable(widths, tuple(aligns), (), rows, padding=0.5 / area.zoom, boxed=True)
        items.append(FlowItem(grid, 0.8 * area.em))
    return items


def part_prompt(block: PartPrompt, area: TextArea, arrange: Callable[[Blocks, TextArea], Flow]) -> list[FlowItem]:
    """`arrange` sets the blocks under the prompt."""
    left = max(2.1, text_width(block.label, True) + 0.6) * area.em
    right = (text_width(block.aside) * SMALL + 0.6) * area.em
    middle = max(area.width - left - right, 1)
    request = [Text(" — " * bool(block.prompt) + block.request, italic=True)] * bool(block.request)
    stacks = (
        (Prose((Text(block.label, bold=True),)),),
        (Prose((*block.prompt, *request)),),
        (Prose((Text(block.aside),), SMALL, "right"),),
    )
    items = [FlowItem(Columns((left, middle, right), stacks), 0.45 * area.em, sticky=True)]
    for item in arrange((*block.below, *filter(None, [block.canvas])), area._replace(width=middle)):
        if isinstance(item, FlowItem):
            # A table that runs over pages cannot stand in a column.
            is_long = isinstance(item.element, SetTable) and item.element.long
            items.append(
                item if is_long else FlowItem(Columns((left, middle), ((), (item.element,))), item.above, True)
            )
    return [*items[:-1], items[-1]._replace(sticky=False)]


def running_head(document: Document, area: TextArea) -> tuple[Line, Line]:
    """The left and the right end of the line above every page."""
    room = area.width / area.em / SMALL
    right = [Text(f"{document.marking}\u00a0\u00a0\u00a0", bold=True)] if document.marking else []
    right.append(Text(shortened(document.paper_id, room * 0.6)))
    taken = sum(text_width(text.text, text.bold) for text in right)
    return (Text(shortened(document.title, room * 0.95 - taken - 2)),), tuple(right)
