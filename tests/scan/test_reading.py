"""From a printed sheet, through simulated writing and scanning, to what each cell holds."""

import cv2
import numpy as np
import pytest

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.widgets import NumberGrid, PickEach, PickMany, PickOne, Writing, number_list
from mlexam.core.words import ENGLISH
from mlexam.render import latex_pdfs, to_pdf
from mlexam.scan.locating import locate
from mlexam.scan.reading import Sheet
from mlexam.scan.spelling import spell
from mlexam.sheets import Field
from mlexam.sheets.code import PageCode, exam_tag, paper_tag
from tests.sheets.printing import answer_sheets
from training.simulation import DOTS_PER_MM, black_and_white, flatbed, photograph, print_pages
from training.writer import NEAT, PENCIL, Writer

# A widget, and what is written in each of its cells.
ANSWERS = [
    (NumberGrid(), ["-12.345"]),
    (NumberGrid(), [""]),
    (PickOne(("WEST", "Mm")), ["", "x"]),
    (PickMany(tuple("ABC")), ["x", "", "x", ""]),
    (NumberGrid((2, 2), whole=True), ["1", "-2", "30", "4"]),
    (PickEach(("1", "2"), 4), "1221"),
    (PickEach(("core", "noise"), 3), ["x", "", "", "x", "x", ""]),
    (Writing(1), []),
    (number_list(1, False), ["12", "-3.5", *[""] * 5]),
]
DOCUMENT, LAYOUT = answer_sheets([Field(f"1{chr(97 + at)}", box, Precision()) for at, (box, _) in enumerate(ANSWERS)])
CODE = PageCode(exam_tag(LAYOUT, "exam"), paper_tag("7", ""), 1)
WRITTEN = [tuple(symbols) for _, symbols in ANSWERS]


@pytest.fixture(scope="module")
def blank():
    return print_pages(to_pdf(DOCUMENT))[0]


def filled(blank, seed=0, manner=NEAT):
    page, pen = blank.copy(), Writer(np.random.default_rng(seed), manner)
    for slot, symbols in zip(LAYOUT.slots, WRITTEN, strict=True):
        pen.fill(page, slot, symbols)
    return page, pen


def read(picture):
    located = locate(picture, LAYOUT.width, LAYOUT.height)
    assert located.code == CODE
    sheet = Sheet(located.sheet, LAYOUT.slots, LAYOUT, ENGLISH)
    return {slot.label: sheet.read(slot) for slot in LAYOUT.slots}


def assert_read_cleanly(picture):
    transcripts = read(picture).values()
    for slot, transcript, symbols in zip(LAYOUT.slots, transcripts, WRITTEN, strict=True):
        assert spell(slot, transcript.likeliest, ENGLISH) == spell(slot, symbols, ENGLISH)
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
    page, _ = filled(blank, manner=NEAT._replace(pens=(PENCIL,)))
    assert_read_cleanly(cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def test_latex_prints_the_same_layout(pdflatex):
    (pdf,) = latex_pdfs([DOCUMENT])
    assert_read_cleanly(filled(print_pages(pdf)[0])[0])


@pytest.mark.parametrize("marks", [(4, 5), (7, 8), (4, 7)])
def test_two_corners_may_be_torn_off(blank, marks):
    page, pen = filled(blank)
    for mark in marks:
        paint(page, LAYOUT.marks[mark].grown(2), 255)
    assert_read_cleanly(flatbed(page, pen.rng))


def test_two_sheets_in_one_picture_are_not_mixed_up(blank):
    located = locate(np.hstack([blank, blank]), LAYOUT.width, LAYOUT.height)
    assert (located.marks, located.sheet) == (12, None)


def test_a_place_that_is_covered_is_noticed_in_that_answer_alone(blank):
    page, _ = filled(blank)
    paint(page, LAYOUT.slots[0].cells[0].rect.grown(0.5), 255)
    assert [label for label, each in read(page).items() if "hidden" in each.doubts] == ["1a"]
