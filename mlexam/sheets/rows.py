"""Arranges the parts of a question with the places for their answers: alone, side by side, or as a table to fill in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from mlexam.core.document import Line, Paragraph, Text
from mlexam.core.figure import Figure
from mlexam.frozen.sheet import CELL_HEIGHT, Rect, Slot
from mlexam.render.layout.elements import Divider, Drawing, FlowItem, TextArea
from mlexam.render.layout.flow import flow
from mlexam.render.layout.heights import height
from mlexam.render.page import PageBlock, Panel, PartPrompt
from mlexam.sheets.paging import TIED, Band, text_bands
from mlexam.sheets.shaping import Field
from mlexam.sheets.slots import CANVAS_MARGIN, LABEL_WIDTH, PADDING, answer_slot, box_room, canvas_slot, least_width

LARGE_ZOOM = 1.5
_GUTTER = 1.0
_PROMPT_INSET = 2.0
_ROW_GAP = 0.8
# In ems.
_NARROWEST_PROMPT = 17
_TALLEST_PROMPT = 3
_TALLEST_SLOT = 0.9
"""As a share of the page."""


@dataclass(frozen=True)
class Rows:
    """`fields` are by label."""

    fields: Mapping[str, Field] = field(hash=False)
    area: TextArea

    @property
    def zoom(self) -> float:
        return LARGE_ZOOM if self.area.zoom > 1 else 1

    def beside_prompts(self, parts: Sequence[PartPrompt]) -> Iterator[Band]:
        """Parts that begin alike, such as with "Step 1:", are a row. Rows that ask for the same things are a table."""
        rows = [list(row) for _, row in groupby(parts, lambda part: _split(part.prompt)[0] or part.label)]
        loose: list[PartPrompt] = []
        for _, group in groupby(rows, lambda row: [self.fields[part.label].widget for part in row]):
            alike = list(group)
            if widths := self._columns(alike):
                yield from self._loose(loose)
                yield from self._table(alike, widths)
                loose = []
            else:
                loose += (part for row in alike for part in row)
        yield from self._loose(loose)

    def bare(self, part: PartPrompt, labelled: bool = False) -> Band:
        """The place for an answer, with no prompt."""
        if not part.canvas:
            slot = self._slot(part, self.area.width, labelled)
            return Band(slot.frame.height, _ROW_GAP, slots=(slot,))
        canvas, edges = part.canvas, 2 * (PADDING + CANVAS_MARGIN)
        room = self.area.width - LABEL_WIDTH - edges
        scale = min(self.zoom, room / canvas.width, 0.8 * self.area.height / canvas.height)
        width, tall = canvas.width * scale, canvas.height * scale
        shown = Drawing(canvas, scale) if isinstance(canvas, Figure) else replace(canvas, width=width, height=tall)
        slot = canvas_slot(part.label, width, tall, labelled)
        panel = Panel((slot.box or slot.frame).grown(-CANVAS_MARGIN), (FlowItem(shown, 0),))
        return Band(slot.frame.height, _ROW_GAP, panels=(panel,), slots=(slot,))

    def _loose(self, parts: Sequence[PartPrompt]) -> Iterator[Band]:
        waiting = list(parts)
        while waiting:
            if widths := self._abreast(waiting, 3) or self._abreast(waiting, 2):
                yield self._tiles(waiting[: len(widths)], widths)
                del waiting[: len(widths)]
            else:
                yield from self._alone(waiting.pop(0))

    def _alone(self, part: PartPrompt) -> Iterator[Band]:
        least = least_width(self.fields[part.label], self.zoom)
        half = (self.area.width - _GUTTER) / 2
        width = max(half, least + box_room(self.zoom)) if least else self.area.width
        left = self.area.width - width
        if left >= _NARROWEST_PROMPT * self.area.em and not part.below:
            prompt, slot = self._panel(part, 0, left - _GUTTER), _moved(self._slot(part, width), left, 0)
            # The prompt is level with the middle of the first cells.
            drop = max(min(slot.frame.height, (CELL_HEIGHT + 2 * PADDING) * self.zoom) - prompt.place.height, 0) / 2
            if prompt.place.height < self.area.height / 4:
                panels = (Panel(prompt.place.moved(0, -drop), prompt.items),)
                yield Band(max(slot.frame.height, prompt.place.height), 2 * _ROW_GAP, panels=panels, slots=(slot,))
                return
        items = self._items(replace(part, canvas=None), self.area.width)
        yield from text_bands((item._replace(sticky=True) for item in items), self.area)
        yield replace(self.bare(part), above=0.5)

    def _table(self, rows: Sequence[Sequence[PartPrompt]], widths: Sequence[float]) -> Iterator[Band]:
        """What a whole column asks heads it, and its cells name only their row."""
        rule = Panel(Rect(0, -0.3, self.area.width, 0.3), (FlowItem(Divider(0.15), 0),))
        heads, columns = [], []
        for column, left, width in zip(zip(*rows, strict=True), _lefts(widths), widths, strict=True):
            names, asked = zip(*(_split(part.prompt) for part in column), strict=True)
            if len({*zip(asked, (part.request for part in column), strict=True)}) > 1:
                columns.append(list(column))
                continue
            request = [Text(f" — {column[0].request}", italic=True)] * bool(column[0].request)
            heads.append(self._panel(Paragraph((*asked[0], *request)), left, width))
            pairs = zip(column, names, strict=True)
            columns.append([replace(part, prompt=(Text(name),), request="") for part, name in pairs])
        head: tuple[Band, ...] = ()
        if heads:
            tallest = max(each.place.height for each in heads)
            head = Band(0.3, 2 * _ROW_GAP, TIED, panels=(rule,)), Band(tallest, 0.8, TIED, panels=tuple(heads))
        yield from head
        for row in zip(*columns, strict=True):
            yield Band(0.3, 0.8, TIED, panels=(rule,), head=head)
            yield replace(self._tiles(row, widths), above=0.3)

    def _columns(self, rows: Sequence[Sequence[PartPrompt]]) -> tuple[float, ...]:
        """The widths of a table's columns, if these parts can be one. Lists are stacked where they must be."""
        if min(len(rows), len(rows[0])) < 2 or any(part.below for row in rows for part in row):
            return ()
        room = self.area.width - _GUTTER * (len(rows[0]) - 1)
        for stack in (False, True):
            least = [
                max(least_width(self.fields[part.label], self.zoom, stack) or room for part in column)
                for column in zip(*rows, strict=True)
            ]
            if sum(least) <= room:
                return tuple(width + (room - sum(least)) / len(least) for width in least)
        return ()

    def _tiles(self, parts: Sequence[PartPrompt], widths: Sequence[float]) -> Band:
        """Side by side, each under its prompt."""
        places = list(zip(parts, _lefts(widths), widths, strict=True))
        prompts = tuple(self._panel(part, left, width) for part, left, width in places)
        slots = [self._slot(part, width) for part, _, width in places]
        total = max(prompt.place.height + slot.frame.height for prompt, slot in zip(prompts, slots, strict=True))
        # The places are level at the top, or at the foot if that makes the row shorter.
        level = max(prompt.place.height for prompt in prompts)
        is_shorter = total < level + max(slot.frame.height for slot in slots) - 1
        tops = [total - slot.frame.height if is_shorter else level for slot in slots]
        moved = tuple(_moved(slot, left, -top) for slot, left, top in zip(slots, _lefts(widths), tops, strict=True))
        return Band(-min(slot.frame.bottom for slot in moved), _ROW_GAP, panels=prompts, slots=moved)

    def _abreast(self, parts: Sequence[PartPrompt], count: int) -> list[float]:
        """The widths of the first `count` parts, if they fit side by side. They are equal if they can be."""
        parts, room = parts[:count], self.area.width - _GUTTER * (count - 1)
        least = [(least_width(self.fields[part.label], self.zoom) or room) + box_room(self.zoom) for part in parts]
        if len(parts) < count or sum(least) > room or any(part.below for part in parts):
            return []
        is_even = max(least) <= room / count
        widths = [room / count if is_even else width + (room - sum(least)) / count for width in least]
        tallest = max(self._panel(part, 0, width).place.height for part, width in zip(parts, widths, strict=True))
        return widths if tallest <= _TALLEST_PROMPT * self.area.em else []

    def _slot(self, part: PartPrompt, width: float, labelled: bool = False) -> Slot:
        return answer_slot(self.fields[part.label], width, _TALLEST_SLOT * self.area.height, self.zoom, labelled)

    def _items(self, block: PageBlock, width: float) -> list[FlowItem]:
        return [item for item in flow([block], self.area._replace(width=width)) if isinstance(item, FlowItem)]

    def _panel(self, block: PageBlock, left: float, width: float) -> Panel:
        width -= _PROMPT_INSET
        items = self._items(block, width)
        tall = height(items, self.area._replace(width=width)) - items[0].above
        return Panel(Rect(left, -tall, width, tall), tuple(items))


def _split(prompt: Line) -> tuple[str, Line]:
    """A prompt such as "Step 1: the bias", as the name of its row and the rest."""
    match prompt:
        case (Text(text) as first, *rest) if ": " in text[:30]:
            name, _, asked = text.partition(": ")
            return name, (replace(first, text=asked), *rest)
    return "", prompt


def _lefts(widths: Sequence[float]) -> list[float]:
    return [sum(widths[:index]) + index * _GUTTER for index in range(len(widths))]


def _moved(slot: Slot, right: float, up: float) -> Slot:
    return slot.mapped(lambda rect: rect.moved(right, up))
