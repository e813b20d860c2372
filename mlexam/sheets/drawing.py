"""Draws what a scanner looks for: the marks, the QR code and the places for answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import segno

from mlexam.core.drawing.marks import placed
from mlexam.core.figure import Figure, Label, Polygon, Polyline, Shape
from mlexam.core.numerals import with_minus_sign
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.sheet import Entry, Rect, SheetLayout, Slot
from mlexam.sheets.code import NO_PAPER, PageCode
from mlexam.sheets.shaping import BRACKET_WIDTH, CAPTION_SIZE, LETTER_WIDTH, caption_width
from mlexam.sheets.slots import ID_LABEL_WIDTH, LABEL_WIDTH

SCAN_WORDS = {
    "sheet_title": "Answer sheet, page {page} of {pages}",
    "sheet_only": "Only this sheet is marked. Nothing that you write on the question pages counts.",
    "sheet_cells": (
        "Use a dark pen. Write one character in each cell: a minus sign, a decimal mark or the / of a fraction takes "
        "a cell of its own. Choose with a cross. To change an answer, or if it does not fit, strike it out and write "
        "the whole answer in the correction box."
    ),
    "sheet_example": "Examples:",
    "sheet_extra": "Extra working",
    "sheet_extra_instructions": (
        "Write the id that is printed at the top of your paper, and your name. Say which question each piece of "
        "working is for. Final answers belong in their places on the paper."
    ),
    # For the sheets of format 1, which late students still get.
    "sheet_instructions": (
        "Use a dark pen. Write one digit in each cell, clear of the lines. The narrow cell is for a minus sign, and "
        "the decimal mark is already printed. Choose with a cross. To change an answer, or if it does not fit the "
        "cells, strike it out and write the whole answer in its correction box."
    ),
    "sheet_order": "Fill in lists and tables from left to right, line by line.",
    "sheet_powers": "Leave the power of ten empty if you do not need it.",
    "sheet_members": "Any order. Leave spare places empty.",
    "sheet_correction": "correction",
    "sheet_none": "none",
    "sheet_id": "Id (digits only)",
    "sheet_name": "Name",
}

LINE_WIDTH = 0.2
# The first markers of OpenCV's ArUco dictionary DICT_4X4_50: the rows within the black border, with 1 for white.
_MARKS = ("b532", "0f9a", "332d", "9946", "549e", "79cd", "9e2e", "c4f2", "feda", "cf56")
_BLACK = re.compile("1+")
_POINT = 25.4 / 72
_HINT_WIDTH = 56.0


def code_figure(code: PageCode, side: float) -> Figure:
    """With a fixed mask and tags of a fixed size, another page number flips the same modules on every paper.

    So only one code of each paper is encoded.
    """
    anybody = PageCode("A" * len(code.exam), NO_PAPER, 1)
    terms = map(_qr_rows, (replace(code, page=1), anybody, replace(anybody, page=code.page)))
    rows = [one ^ two ^ three for one, two, three in zip(*terms, strict=True)]
    return Figure(side, side, tuple(_modules([f"{row:0{len(rows)}b}" for row in rows], Rect(0, 0, side, side))), "")


@lru_cache(maxsize=256)
def _qr_rows(code: PageCode) -> list[int]:
    # Trying all the masks takes longer than the rest of the page, and digests leave little to choose between them.
    return [int("".join(map(str, row)), 2) for row in segno.make_qr(code.text, error="q", mask=2).matrix]


def page_shapes(layout: SheetLayout, page: int, language: Language) -> Iterator[Shape]:
    """The marks and the places for answers."""
    for number, place in layout.marks.items():
        rows = [f"1{int(row, 16) ^ 0b1111:04b}1" for row in _MARKS[number]]
        yield from _modules(["1" * 6, *rows, "1" * 6], place)
    slots = [slot for slot in (layout.student, *layout.slots) if slot and slot.page == page]
    # Shapes of one sort are quicker to print when they follow one another.
    yield from sorted((shape for slot in slots for shape in slot_shapes(slot, language)), key=_sort)


def _sort(shape: Shape) -> int:
    return (Polyline, Polygon, Label).index(type(shape))


@lru_cache(maxsize=2048)
def slot_shapes(slot: Slot, language: Language = ENGLISH) -> tuple[Shape, ...]:
    """All that is printed in a slot."""
    shapes: list[Shape] = [Polyline(guide.corners[::2], "light") for guide in slot.guides]
    shapes += (Polygon(rect.corners, width=LINE_WIDTH) for rect in slot.outlines)
    captions = _captions(slot.mapped(lambda rect: rect.scaled(1 / slot.zoom)), language)
    return *shapes, *placed(Figure(0, 0, tuple(captions), ""), 0, 0, slot.zoom)


def _captions(slot: Slot, language: Language) -> Iterator[Label]:
    at = slot.frame.left + 0.5, slot.frame.top - 5.85
    if not slot.label:
        text = language.say(SCAN_WORDS, "sheet_id")
        yield Label(at, text, "start", _size(text, CAPTION_SIZE, ID_LABEL_WIDTH))
    elif slot.labelled:
        yield Label(at, slot.label, "start", _size(slot.label, 9, LABEL_WIDTH - 1.5), bold=True)
    if slot.entries and slot.box:
        text = language.say(SCAN_WORDS, "sheet_correction" if slot.label else "sheet_name")
        yield Label((slot.box.left + 0.8, slot.box.top - 1.3), text, "start", _size(text, 5, slot.box.width - 2))
    for entry in slot.entries:
        yield from _punctuation(entry, language)
    if slot.form == "members":
        yield from _member_captions(slot, language)
    elif slot.form == "one" and len(slot.entries) > 1:
        yield from _table_captions(slot.entries)
    elif slot.form in ("one", "many"):
        for _, rect, option in slot.entries[0]:
            text = with_minus_sign(option) or language.say(SCAN_WORDS, "sheet_none")
            size = _size(text, CAPTION_SIZE, caption_width(option))
            yield Label((rect.right + 1.5, rect.centre[1]), text, "start", size, italic=not option)


def label_bounds(label: Label) -> Rect:
    """Room enough for `label` in any font that a renderer may choose."""
    em = label.size * _POINT
    width = em * (
        0.2
        + sum(0.3 if letter in ".," else 0.6 if letter <= "z" and not letter.isupper() else 1 for letter in label.text)
    )
    left = label.at[0] - width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    return Rect(left, label.at[1] - 0.7 * em, width, 1.3 * em).grown(0.4)


def _size(text: str, largest: float, room: float) -> float:
    return round(min(largest, CAPTION_SIZE * room / (max(len(text), 1) * LETTER_WIDTH)), 1)


def _punctuation(entry: Entry, language: Language) -> Iterator[Label]:
    """What format 1 printed between the cells of a number."""
    for before, after in pairwise(entry):
        middle = (before.rect.right + after.rect.left) / 2
        if (before.role, after.role) == ("whole", "decimal"):
            yield Label((middle, before.rect.bottom + 2.8), language.decimal_mark, size=14, bold=True)
        elif after.role == "power_sign":
            yield Label((middle, before.rect.bottom + 2), "×10", size=CAPTION_SIZE)


def _member_captions(slot: Slot, language: Language) -> Iterator[Label]:
    *numbers, (none,) = slot.entries
    if slot.columns > 1:
        for first, last in zip(numbers[:: slot.columns], numbers[slot.columns - 1 :: slot.columns], strict=True):
            level = first[0].rect.centre[1]
            yield Label((first[0].rect.left - 0.6 * BRACKET_WIDTH, level), "(", size=12)
            yield Label((last[-1].rect.right + 0.6 * BRACKET_WIDTH, level), ")", size=12)
    left, level = none.rect.right + 1.5, none.rect.centre[1]
    text = language.say(SCAN_WORDS, "sheet_none")
    yield Label((left, level), text, "start", _size(text, CAPTION_SIZE, caption_width("")), italic=True)
    if numbers[0][0].role != "number":
        text = language.say(SCAN_WORDS, "sheet_members")
        yield Label((left + caption_width("") + 2, level), text, "start", _size(text, 7, _HINT_WIDTH - 2))


def _table_captions(entries: Sequence[Entry]) -> Iterator[Label]:
    for _, rect, option in entries[0]:
        yield Label(
            (rect.left - 1.5, rect.centre[1]), option, "end", _size(option, CAPTION_SIZE, caption_width(option))
        )
    for number, (first, *_) in enumerate(entries, 1):
        yield Label((first.rect.centre[0], first.rect.top + 2.3), str(number), size=7)


def _modules(rows: Sequence[str], place: Rect) -> list[Polyline]:
    """A square pattern, with 1 for black, as runs of black."""
    return [_run(place, len(rows), row, *run.span()) for row, bits in enumerate(rows) for run in _BLACK.finditer(bits)]


@lru_cache(maxsize=8192)
def _run(place: Rect, size: int, row: int, start: int, end: int) -> Polyline:
    """Runs overlap slightly, or viewers would show seams between the rows."""
    side = place.width / size
    left, level = place.left + start * side, place.top - (row + 0.5) * side
    return Polyline(((left, level), (left + (end - start) * side, level)), width=side + 0.04)
