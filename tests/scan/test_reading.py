"""From a printed sheet, through simulated writing and scanning, to what each cell holds."""

import cv2
import numpy as np
import pytest

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.widgets import NumberGrid, PickEach, PickMany, PickOne, Writing, number_list
from mlexam.core.words import ENGLISH
from mlexam.frozen.sheet import bounds
from mlexam.render import Document, FullPage, latex_pdfs, to_pdf
from mlexam.scan.locating import locate
from mlexam.scan.reading import Sheet
from mlexam.sheets import Field, draw_sheets, lay_out
from mlexam.sheets.code import PageCode, exam_tag, paper_tag
from training.simulation import DOTS_PER_MM, Pen, black_and_white, flatbed, photograph, print_pages

# A box, and what is written in its cells; a space is an empty cell.
ANSWERS = [
    (NumberGrid(), "-12345"),
    (NumberGrid(), "  0678"),
    (NumberGrid(), "      "),
    (NumberGrid(whole=True), "  9"),
    (PickOne(("WEST", "Mm")), " x"),
    (PickMany(tuple("ABC")), "x x "),
    (NumberGrid((2, 2), whole=True), "  1- 2 30  4"),
    (PickEach(("1", "2"), 4), "1221"),
    (PickEach(("core", "noise"), 3), "x  xx "),
    (Writing(4), ""),
]
# The same for sets, by the numbers in a member. The last cell is the tick for "none".
SETS = [(1, "x".rjust(37)), (2, " 12   - 35  ".ljust(61))]
LAYOUT = lay_out(
    [Field(f"1{chr(97 + index)}", box, Precision()) for index, (box, _) in enumerate(ANSWERS)]
    + [Field(f"2{chr(96 + size)}", number_list(1, False, width=size), Precision()) for size, _ in SETS]
)
DOCUMENT = Document("Test", tuple(map(FullPage, draw_sheets(LAYOUT, "exam", paper_tag("7", ""), ["Test"]))))
CODE = PageCode(exam_tag(LAYOUT, "exam"), paper_tag("7", ""), 1)
WRITTEN = [tuple(symbol.strip() for symbol in text) for _, text in ANSWERS + SETS]
NUMBER, EMPTY, CHOICE, FREE, NONE, POINTS = (LAYOUT.slots[index] for index in (0, 2, 4, 9, 10, 11))


@pytest.fixture(scope="module")
def blank():
    return print_pages(to_pdf(DOCUMENT))[0]


def filled(blank, seed=0, darkness=None):
    page, pen = blank.copy(), Pen(np.random.default_rng(seed), darkness=darkness)
    for slot, symbols in zip(LAYOUT.slots, WRITTEN, strict=True):
        pen.fill(page, slot, symbols)
    return page, pen


def read(picture):
    located = locate(picture, LAYOUT)
    assert located.code == CODE
    sheet = Sheet(located.sheet, LAYOUT.slots, LAYOUT, ENGLISH)
    return {slot.label: sheet.read(slot) for slot in LAYOUT.slots}


def assert_read_cleanly(picture):
    transcripts = read(picture).values()
    assert [transcript.likeliest for transcript in transcripts] == WRITTEN
    assert not any(transcript.doubts for transcript in transcripts)


def paint(page, rect, shade):
    left, right = round(rect.left * DOTS_PER_MM), round(rect.right * DOTS_PER_MM)
    page[len(page) - round(rect.top * DOTS_PER_MM) : len(page) - round(rect.bottom * DOTS_PER_MM), left:right] = shade


@pytest.mark.parametrize("degrade", [flatbed, black_and_white, photograph])
def test_degraded_pages_are_read(blank, degrade):
    page, pen = filled(blank)
    assert_read_cleanly(degrade(page, pen.rng))


@pytest.mark.parametrize("turns", range(4))
def test_any_side_may_be_up(blank, turns):
    assert_read_cleanly(np.rot90(filled(blank)[0], turns))


def test_light_pencil_at_100_dots_an_inch_is_read(blank):
    page, _ = filled(blank, darkness=0.45)
    assert_read_cleanly(cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def test_latex_prints_the_same_layout(pdflatex):
    (pdf,) = latex_pdfs([DOCUMENT])
    assert_read_cleanly(filled(print_pages(pdf)[0])[0])


@pytest.mark.parametrize("corner", range(4))
def test_one_corner_may_be_torn_off(blank, corner):
    page, pen = filled(blank)
    paint(page, LAYOUT.marks[corner].grown(2), 255)
    assert_read_cleanly(flatbed(page, pen.rng))


def test_two_sheets_in_one_picture_are_not_mixed_up(blank):
    located = locate(np.hstack([blank, blank]), LAYOUT)
    assert (located.marks, located.sheet) == (8, None)


def test_digits_that_only_come_near_a_line_are_not_doubted(blank):
    page, pen = blank.copy(), Pen(np.random.default_rng(0))
    for cell, shift in zip(NUMBER.cells[3:5], (1.15, -1.15), strict=True):
        centre = np.add(cell.rect.centre, (shift, 0)) * (1, -1) * DOTS_PER_MM + (0, len(page))
        cv2.ellipse(page, np.round(centre).astype(int).tolist(), (11, 20), 0, 0, 360, 40, 2, cv2.LINE_AA)
    transcript = read(flatbed(page, pen.rng))[NUMBER.label]
    assert ("".join(transcript.likeliest), transcript.doubts) == ("00", ())


def span(slot):
    return bounds([cell.rect for cell in slot.cells])


@pytest.mark.parametrize(
    ("slot", "spoil", "doubt"),
    [
        (NUMBER, lambda page, pen: pen.strike(page, span(NUMBER)), "across lines"),
        (NUMBER, lambda page, pen: pen.scrawl(page, NUMBER.cells[3].rect), "no character"),
        (NUMBER, lambda page, pen: paint(page, NUMBER.cells[3].rect.grown(-0.6), 30), "no character"),
        (NUMBER, lambda page, pen: pen.write(page, "7", NUMBER.box.centre), "writing in the box"),
        (NUMBER, lambda page, pen: pen.write(page, "1", (NUMBER.box.left - 1.5, NUMBER.box.centre[1])), "stray ink"),
        (NUMBER, lambda page, pen: paint(page, NUMBER.cells[5].rect.grown(0.5), 255), "hidden"),
        (EMPTY, lambda page, pen: pen.write(page, "5", EMPTY.cells[3].rect.moved(3.2, 0).centre), "across lines"),
        (EMPTY, lambda page, pen: pen.write(page, "5", EMPTY.cells[0].rect.centre), "no character"),
        (EMPTY, lambda page, pen: pen.write(page, "-", EMPTY.cells[1].rect.centre), "no character"),
        (EMPTY, lambda page, pen: Pen(pen.rng, darkness=0.16).write(page, "8", EMPTY.cells[3].rect.centre), "faint"),
        (CHOICE, lambda page, pen: paint(page, CHOICE.cells[1].rect, 30), "no character"),
        (NONE, lambda page, pen: pen.write(page, "5", NONE.cells[3].rect.moved(3.2, 0).centre), "across lines"),
        (NONE, lambda page, pen: paint(page, NONE.cells[-1].rect, 30), "no character"),
        (POINTS, lambda page, pen: pen.write(page, "7", POINTS.box.centre), "writing in the box"),
        (FREE, lambda page, pen: pen.write(page, "1", FREE.box.centre), "writing in the box"),
    ],
)
def test_what_needs_a_person_is_noticed_in_that_answer_alone(blank, slot, spoil, doubt):
    page, pen = filled(blank)
    spoil(page, pen)
    transcripts = read(page)
    assert doubt in transcripts[slot.label].doubts
    assert [label for label, transcript in transcripts.items() if transcript.doubts] == [slot.label]
