"""Draws the answer sheets of one paper, each as a figure that covers the whole page."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import segno

from mlexam.core.figure import Figure, Label, Polygon, Shape
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.sheet import MARGIN, Entry, Rect, SheetLayout, Slot
from mlexam.sheets.code import PageCode, exam_tag
from mlexam.sheets.placing import ID_LABEL_WIDTH, LABEL_WIDTH, PADDING
from mlexam.sheets.shaping import BRACKET_WIDTH, CAPTION_SIZE, CELL_HEIGHT, HINT_WIDTH, LETTER_WIDTH, caption_width

SCAN_WORDS = {
    "sheet_title": "Answer sheet, page {page} of {pages}",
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

LINE_WIDTH = 0.25
# Markers 0 to 3 of OpenCV's ArUco dictionary DICT_4X4_50, row by row; `#` is black.
_MARKS = (
    ("######", "#.#..#", "##.#.#", "###..#", "###.##", "######"),
    ("######", "######", "#....#", "#.##.#", "#.#.##", "######"),
    ("######", "###..#", "###..#", "###.##", "#..#.#", "######"),
    ("######", "#.##.#", "#.##.#", "##.###", "##..##", "######"),
)
_POINT = 25.4 / 72
_INSTRUCTION_SIZE = 7.5
_INSTRUCTION_LINES = 3


def draw_sheets(
    layout: SheetLayout,
    exam_id: str,
    paper_tag: str,
    heading: Sequence[str],
    numbered: bool = False,
    language: Language = ENGLISH,
) -> list[Figure]:
    """`heading` is up to two lines: the exam's title, and whose paper it is. A `numbered` paper asks for an id."""
    figures = []
    for page in range(1, layout.pages + 1):
        title = language.say(SCAN_WORDS, "sheet_title", page=page, pages=layout.pages)
        code = PageCode(exam_tag(layout, exam_id), paper_tag, page)
        shapes: list[Shape] = [*_modules(segno.make_qr(code.text, error="q").matrix, layout.code)]
        shapes += _header(layout, page, [*heading, title], language)
        shapes += _same_for_all(layout, page, numbered, language)
        figures.append(Figure(layout.width, layout.height, tuple(shapes), title))
    return figures


@lru_cache(maxsize=32)
def _same_for_all(layout: SheetLayout, page: int, numbered: bool, language: Language) -> tuple[Shape, ...]:
    shapes: list[Shape] = []
    for rows, place in zip(_MARKS, layout.marks, strict=True):
        shapes += _modules([[module == "#" for module in row] for row in rows], place)
    if numbered and page == 1 and layout.student:
        shapes += slot_shapes(layout.student, language)
    for slot in layout.on_page(page):
        shapes += slot_shapes(slot, language)
    return tuple(shapes)


def slot_shapes(slot: Slot, language: Language = ENGLISH) -> Iterator[Polygon | Label]:
    """All that is printed in a slot."""
    for rect in slot.outlines:
        yield Polygon(rect.corners, width=LINE_WIDTH)
    at = slot.frame.left + 0.5, slot.frame.top - PADDING - CELL_HEIGHT / 2
    if slot.label:
        yield Label(at, slot.label, "start", _size(slot.label, 9, LABEL_WIDTH - 1.5), bold=True)
    else:
        text = language.say(SCAN_WORDS, "sheet_id")
        yield Label(at, text, "start", _size(text, CAPTION_SIZE, ID_LABEL_WIDTH))
    if slot.entries:
        text = language.say(SCAN_WORDS, "sheet_correction" if slot.label else "sheet_name")
        yield Label((slot.box.left + 0.8, slot.box.top - 1.3), text, "start", _size(text, 5, slot.box.width - 2))
    if slot.form == "numbers":
        for entry in slot.entries:
            yield from _punctuation(entry, language)
    elif slot.form == "members":
        yield from _member_captions(slot, language)
    elif slot.form == "one" and len(slot.entries) > 1:
        yield from _table_captions(slot.entries)
    elif slot.form in ("one", "many"):
        for _, rect, option in slot.entries[0]:
            text = option or language.say(SCAN_WORDS, "sheet_none")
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
    for before, after in pairwise(entry):
        middle = (before.rect.right + after.rect.left) / 2
        if (before.role, after.role) == ("whole", "decimal"):
            yield Label((middle, before.rect.bottom + 2.8), language.decimal_mark, size=14, bold=True)
        elif after.role == "power_sign":
            yield Label((middle, before.rect.bottom + 2), "×10", size=CAPTION_SIZE)


def _member_captions(slot: Slot, language: Language) -> Iterator[Label]:
    *numbers, (none,) = slot.entries
    for entry in numbers:
        yield from _punctuation(entry, language)
    if slot.columns > 1:
        for first, last in zip(numbers[:: slot.columns], numbers[slot.columns - 1 :: slot.columns], strict=True):
            level = first[0].rect.centre[1]
            yield Label((first[0].rect.left - 0.6 * BRACKET_WIDTH, level), "(", size=12)
            yield Label((last[-1].rect.right + 0.6 * BRACKET_WIDTH, level), ")", size=12)
    left, level = none.rect.right + 1.5, none.rect.centre[1]
    text = language.say(SCAN_WORDS, "sheet_none")
    yield Label((left, level), text, "start", _size(text, CAPTION_SIZE, caption_width("")), italic=True)
    left += caption_width("") + 2
    text = language.say(SCAN_WORDS, "sheet_members")
    yield Label((left, level), text, "start", _size(text, 7, HINT_WIDTH - 2))


def _table_captions(entries: Sequence[Entry]) -> Iterator[Label]:
    for _, rect, option in entries[0]:
        yield Label(
            (rect.left - 1.5, rect.centre[1]), option, "end", _size(option, CAPTION_SIZE, caption_width(option))
        )
    for number, (first, *_) in enumerate(entries, 1):
        yield Label((first.rect.centre[0], first.rect.top + 2.3), str(number), size=7)


def _header(layout: SheetLayout, page: int, lines: Sequence[str], language: Language) -> Iterator[Label]:
    left, top = layout.marks[0].right + 5, layout.marks[0].top
    room = layout.code.left - 6 - left
    for row, line in enumerate(lines):
        text = textwrap.shorten(line, 110, placeholder="...") if " " in line else line[:110]
        yield Label((left, top - 2.5 - 6 * row), text, "start", _size(text, 10 if row else 12, room), bold=not row)

    instructions = language.say(SCAN_WORDS, "sheet_instructions")
    per_line = max(130, len(instructions) // _INSTRUCTION_LINES + 15)
    wrapped = textwrap.wrap(instructions, per_line)
    size = _size(max(wrapped, key=len, default=""), _INSTRUCTION_SIZE, 1.15 * (layout.width - 2 * MARGIN))
    for row, line in enumerate(wrapped):
        yield Label((MARGIN, top - 25 - 3.4 * row), line, "start", size)

    footer = " ".join(language.say(SCAN_WORDS, key) for key in _hints(layout.on_page(page)))
    if footer:
        room = layout.marks[2].left - layout.marks[3].right - 6
        yield Label((layout.width / 2, MARGIN + 3), footer, size=_size(footer, _INSTRUCTION_SIZE, 1.15 * room))


def _hints(slots: Sequence[Slot]) -> Iterator[str]:
    if any(len(slot.entries) > 1 and slot.form != "members" for slot in slots):
        yield "sheet_order"
    if any(cell.role == "power" for slot in slots for cell in slot.cells):
        yield "sheet_powers"


def _modules(rows: Sequence[Iterable[int]], place: Rect) -> Iterator[Polygon]:
    """A square pattern as runs of black."""
    for row, modules in enumerate(rows):
        column = 0
        for black, run in groupby(modules):
            length = len(list(run))
            if black:
                yield _run(place, len(rows), row, column, length)
            column += length


@lru_cache(maxsize=8192)
def _run(place: Rect, size: int, row: int, column: int, length: int) -> Polygon:
    """Runs overlap slightly, or viewers would show seams between the rows."""
    side = place.width / size
    rect = Rect(place.left + column * side, place.top - (row + 1) * side, length * side, side)
    return Polygon(rect.grown(0.02).moved(0, 0).corners, fill="black", outline=None)
