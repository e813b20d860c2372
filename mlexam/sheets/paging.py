"""Breaks a paper into pages before it is typeset, so that every engine puts each answer in the same, known place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

from mlexam.frozen.sheet import Rect, Slot
from mlexam.render.layout.elements import FlowItem, SetTable, TextArea
from mlexam.render.layout.heights import height
from mlexam.render.page import Panel

# Costs, where one more page costs 1. First, those of a break after a band.
EASY, RELUCTANT, TIED = 0.08, 0.25, 3.0
# Answers on a page that has no room for their working, and a page's height of working that finds no room at all.
_NO_WORKING, _CRAMPED = 0.5, 3.0
_EMPTY_PAGE = 0.25
SMALLEST_WORKING = 18.0
_WORKING_GAP = 2.5
_WORKING_LABEL = 4.0


@dataclass(frozen=True)
class Band:
    """A strip across the page, built downwards from (0, 0). `tie` is what it costs to end a page after it.

    A band with an `item` is running text. One with a label for `working` shares the room that its page has left, by
    the `work` that its question's `slots` on that page call for. A band that begins a page gets its `head` above it.
    """

    height: float
    above: float = 0
    tie: float = EASY
    item: FlowItem | None = None
    panels: tuple[Panel, ...] = ()
    slots: tuple[Slot, ...] = ()
    working: str = ""
    work: float = 0
    head: "tuple[Band, ...]" = ()


class _Size(NamedTuple):
    """All that the breaks depend on. `end` is the cost of a break after the band."""

    question: int
    above: float
    height: float
    end: float
    work: float
    is_working: bool
    head: float


@dataclass
class PlacedPage:
    panels: list[Panel] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    working: list[tuple[Rect, str]] = field(default_factory=list)


def text_bands(items: Iterable[FlowItem], area: TextArea) -> Iterator[Band]:
    for item in items:
        for piece in _pieces(item, area):
            yield Band(
                min(height([piece], area) - piece.above, area.height),
                piece.above,
                TIED if piece.sticky else EASY,
                piece,
            )


def _pieces(item: FlowItem, area: TextArea) -> list[FlowItem]:
    """A table that no page can hold becomes several, each with the header."""
    table = item.element
    if not (isinstance(table, SetTable) and table.long):
        return [item]
    step = ceil(len(table.rows) / ceil(height([item], area) / (0.8 * area.height)))
    starts = range(0, len(table.rows), step)
    return [FlowItem(replace(table, rows=table.rows[at : at + step], long=False), item.above) for at in starts]


def paginate(groups: Sequence[Sequence[Band]], place: Rect, first_page: int) -> list[PlacedPage]:
    """Fills `place` on as many pages as it takes. A group is a question, and is kept whole where that costs little."""
    bands = [(number, band) for number, group in enumerate(groups) for band in group]
    sizes = tuple(size for number, group in enumerate(groups) for size in _sizes(number, group))
    pages = []
    for page, (start, end) in enumerate(_breaks(sizes, place.height), first_page):
        own = [*((bands[start][0], band) for band in bands[start][1].head), *bands[start:end]]
        number, last = own[-1]
        # A question whose answers go on overleaf has working space on this page too. Working is looked for only on
        # pages with answers, so an empty space here must not stand in for one that is alone overleaf.
        rest = [band for group, band in bands[end:] if group == number]
        label = rest[-1].working if any(band.slots for band in rest) else ""
        if label and last.slots and place.height - _height(own) >= SMALLEST_WORKING + _WORKING_GAP:
            own.append((number, working_band(SMALLEST_WORKING, label)))
        pages.append(_placed(own, place, page))
    return pages


def working_band(least: float, label: str) -> Band:
    return Band(least, _WORKING_GAP, working=label)


def _sizes(number: int, group: Sequence[Band]) -> Iterator[_Size]:
    """A break costs more for each answer that it parts from the data."""
    left = count = sum(len(band.slots) for band in group)
    for band in group:
        left -= len(band.slots)
        end = band.tie * (band is not group[-1] or band.tie > EASY) + EASY * left / max(count, 1)
        yield _Size(
            number,
            band.above,
            band.height,
            end,
            band.work,
            bool(band.working),
            sum(each.above + each.height for each in band.head),
        )


@lru_cache(maxsize=256)
def _breaks(sizes: tuple[_Size, ...], room: float) -> list[tuple[int, int]]:
    """The cheapest way to share the bands among pages."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for end, last in enumerate(sizes, 1):
        cheapest, chosen, taken = inf, end - 1, 0.0
        work, working, lacks_working = 0.0, 0.0, False
        for start in reversed(range(end)):
            question, above, tall, _, wanted, is_working, head = sizes[start]
            taken += tall
            if taken > room and start < end - 1:
                break
            work, working, left = work + wanted, working + tall * is_working, room - taken - head
            lacks_working |= bool(wanted) and question == last.question and not last.is_working
            is_stranded = lacks_working and left < SMALLEST_WORKING + _WORKING_GAP
            # What is left of the page once the work has its room, or else how much is missing.
            spare = left - max(work - working, 0)
            fit = _EMPTY_PAGE * (spare / room) ** 2 if spare >= 0 else _CRAMPED * spare**2 / (max(work, 1) * room)
            cost = best[start][0] + 1 + last.end + fit + _NO_WORKING * is_stranded
            if left >= 0 or start == end - 1:
                cheapest, chosen = min((cheapest, chosen), (cost, start))
            taken += above
        best.append((cheapest, [*best[chosen][1], (chosen, end)]))
    return best[-1][1]


def _height(bands: Sequence[tuple[int, Band]]) -> float:
    return sum(band.above + band.height for _, band in bands) - bands[0][1].above


def _working_heights(bands: Sequence[tuple[int, Band]], room: float) -> dict[int, float]:
    """By question: in proportion to its work on this page, but never under its least height."""
    least = {group: band.height for group, band in bands if band.working}
    work = {group: sum(band.work for own, band in bands if own == group) or least[group] for group in least}
    left, heights = sum(least.values()) + max(room - _height(bands), 0), {}
    for group in sorted(least, key=lambda group: work[group] / least[group]):
        heights[group] = max(least[group], left * work[group] / sum(work.values()))
        left -= heights[group]
        del work[group]
    return heights


def _placed(bands: Sequence[tuple[int, Band]], place: Rect, number: int) -> PlacedPage:
    heights = _working_heights(bands, place.height)
    page, top, in_text = PlacedPage(), place.top + bands[0][1].above, False
    slots: list[tuple[int, Slot, float]] = []
    working: dict[int, Rect] = {}
    for group, band in bands:
        top -= band.above
        tall = heights[group] if band.working else band.height
        strip = Rect(place.left, top - tall, place.width, tall).moved(0, 0)
        if band.item:
            # Text runs on in one panel, so that what its estimates have to spare gathers below it.
            earlier = page.panels.pop() if in_text else Panel(strip, ())
            whole = strip._replace(height=earlier.place.top - strip.bottom)
            page.panels.append(Panel(whole, (*earlier.items, band.item)))
        if band.working:
            page.working.append((strip, band.working))
            working[group] = strip._replace(height=tall - _WORKING_LABEL).grown(-_WORKING_GAP).moved(0, 0)
        page.panels += (Panel(panel.place.moved(place.left, top), panel.items) for panel in band.panels)
        slots += ((group, slot, top) for slot in band.slots)
        top, in_text = top - tall, bool(band.item)
    page.slots = [_slot_at(slot, number, place.left, top, working.get(group)) for group, slot, top in slots]
    return page


@lru_cache(maxsize=4096)
def _slot_at(slot: Slot, page: int, left: float, top: float, working: Rect | None) -> Slot:
    return slot.mapped(lambda rect: rect.moved(left, top), page=page, working=working)
