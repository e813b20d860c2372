from itertools import combinations

import pytest
import segno

from mlexam.core.accuracy import Precision
from mlexam.core.document import Table, Text
from mlexam.core.kinds.widgets import NumberGrid, PickEach, PickMany, PickOne, Writing, number_list
from mlexam.render import Candidate, Cover, PaperPart, PaperQuestion, Style, paper_document
from mlexam.sheets import Field, Printout, SheetLayout
from mlexam.sheets.code import NO_PAPER, PageCode, exam_tag, paper_tag
from mlexam.sheets.drawing import code_figure
from tests.sheets.printing import answer_sheets

PLACES, FIGURES = Precision(3), Precision(3, significant=True)
# A box and its precision, then the form and the number of cells that it must get.
CASES = [
    (NumberGrid(), PLACES, "numbers", 7),
    (NumberGrid(whole=True), PLACES, "numbers", 3),
    (NumberGrid(), FIGURES, "numbers", 9),
    (NumberGrid((9,)), PLACES, "numbers", 63),
    (NumberGrid((3, 2)), PLACES, "numbers", 42),
    (NumberGrid((6, 6)), PLACES, "free", 0),
    (NumberGrid((40, 2)), PLACES, "free", 0),
    (PickOne(("Yes", "No")), PLACES, "one", 2),
    (PickMany(tuple("ABCDEFGHIJKLMNOP")), PLACES, "many", 17),
    (PickMany(()), PLACES, "free", 0),
    (PickEach(("1", "2", "3"), 8), PLACES, "digits", 8),
    (PickEach(("core", "border", "noise"), 8), PLACES, "one", 24),
    (Writing(90), PLACES, "free", 0),
]
FIELDS = [Field(f"{index}a", box, precision) for index, (box, precision, _, _) in enumerate(CASES)]
FIELDS += [
    Field(f"{size}s", number_list(1, False, width=size), digits) for size in (1, 2, 3) for digits in (PLACES, FIGURES)
]


def overlap(first, second):
    across = min(first.right, second.right) - max(first.left, second.left)
    return min(across, min(first.top, second.top) - max(first.bottom, second.bottom)) > 0.02


@pytest.mark.parametrize(("box", "precision", "form", "cells"), CASES)
def test_each_box_gets_its_cells(box, precision, form, cells):
    (slot,) = answer_sheets([Field("1a", box, precision)])[1].slots
    assert (slot.form, sum(len(cell.spaces) for cell in slot.cells)) == (form, cells)


@pytest.mark.parametrize(
    ("dimension", "form", "numbers"), [(1, "members", 6), (2, "members", 10), (3, "members", 15), (4, "free", 0)]
)
def test_a_set_gets_a_fixed_number_of_places_unless_its_points_are_too_wide(dimension, form, numbers):
    (slot,) = answer_sheets([Field("1a", number_list(1, False, width=dimension), PLACES)])[1].slots
    assert slot.form == form
    assert [cell.role for cell in slot.cells] == ["number"] * numbers + ["tick"] * bool(numbers)


def assert_nothing_overlaps(document, layout):
    """Of the marks, the places for answers and the panels of text."""
    for number, page in enumerate(document.blocks[-layout.pages :], 1):
        slots = [slot for slot in (layout.student, *layout.slots) if slot and slot.page == number]
        boxes = [slot.box for slot in slots if slot.form == "free"]
        text = [panel.place for panel in page.panels[1:] if not any(overlap(panel.place, box) for box in boxes)]
        frames = [*layout.marks.values(), *text, *(slot.frame for slot in slots), *{s.working for s in slots} - {None}]
        assert not [pair for pair in combinations(frames, 2) if overlap(*pair)]
        assert all(6 < rect.left < rect.right < layout.width - 6 for rect in frames)
        assert all(14 < rect.bottom < rect.top < layout.height - 10 for rect in frames)
        for slot in slots:
            assert slot.box or not slot.label
            assert not any(overlap(*pair) for pair in combinations(slot.outlines, 2))
            assert all(slot.frame.left < rect.left < rect.right < slot.frame.right for rect in slot.outlines)
            assert all(slot.frame.bottom < rect.bottom < rect.top < slot.frame.top for rect in slot.outlines)


@pytest.mark.parametrize(("size", "large_print"), [("a4", False), ("letter", False), ("a4", True), ("letter", True)])
def test_nothing_overlaps_or_leaves_the_page(size, large_print):
    assert_nothing_overlaps(*answer_sheets(FIELDS, 16, size=size, large_print=large_print))
    long_table = Table(((Text("x"),),), (((Text("1"),),),) * 120)
    parts = tuple(
        PaperPart(field.label, (Text("word " * 3 * at),), 1, "", field.widget) for at, field in enumerate(FIELDS)
    )
    question = PaperQuestion(1, "", 1, (long_table,), parts, working=220)
    paper = paper_document(Cover("Exam"), Candidate("7"), [question], Style(size, large_print))
    assert_nothing_overlaps(*Printout(paper, "exam", NO_PAPER, id_digits=16).write_on({f.label: f for f in FIELDS}))


def written_on(*questions, working=15):
    """Each question is its parts' prompts, and the working that each part calls for."""
    asked, fields = [], {}
    for number, (prompts, work) in enumerate(questions, 1):
        parts = [
            PaperPart(f"{number}{chr(97 + at)}", (Text(text),), 1, "", NumberGrid()) for at, text in enumerate(prompts)
        ]
        asked.append(PaperQuestion(number, "", 1, (), tuple(parts), working=working))
        fields |= {part.label: Field(part.label, part.widget, PLACES, work=work) for part in parts}
    return Printout(paper_document(Cover("Exam"), Candidate("7"), asked), "exam", NO_PAPER).write_on(fields)


def test_the_room_on_a_page_is_shared_by_the_work():
    short, long = (slot.working.height for slot in written_on((["Add"], 20), (["Solve"], 80))[1].slots)
    assert long > 4 * short > 80


def test_questions_that_would_have_no_room_to_work_share_more_pages():
    pages = [written_on(*[(["Solve"], work)] * 5)[1].answer_pages for work in (10, 200)]
    assert len(pages[0]) == 1 < len(pages[1])


def test_a_table_that_goes_on_overleaf_has_its_headings_and_working_space_on_both_pages():
    prompts = [f"Step {step}: the {name}" for step in range(12) for name in ("weight", "bias")]
    document, layout = written_on((prompts, 8))
    assert layout.answer_pages == [2, 3] and all(slot.working for slot in layout.slots)
    assert [repr(page.panels).count("the bias") for page in document.blocks[1:]] == [1, 1]
    assert_nothing_overlaps(document, layout)


def test_no_small_working_space_stands_in_for_one_that_fills_the_next_page():
    _, layout = written_on((["Solve"], 8), working=250)
    assert (layout.pages, layout.slots[0].working) == (3, None)


def test_a_layout_survives_json():
    _, layout = answer_sheets(FIELDS, 8)
    assert SheetLayout.model_validate_json(layout.model_dump_json()) == layout


def test_the_code_tells_layouts_apart():
    code = PageCode(exam_tag(answer_sheets(FIELDS)[1], "exam"), paper_tag("李:1", ""), 12)
    assert PageCode.parse(code.text) == code
    assert PageCode.parse("https://example.org") is None
    assert exam_tag(answer_sheets(FIELDS[1:])[1], "exam") != code.exam


@pytest.mark.parametrize("page", [0, 1, 2, 9, 10, 99, 100, 9999])
@pytest.mark.parametrize("student", ["001", "Ñ 42"])
def test_a_code_has_the_modules_that_segno_gives_for_its_text(student, page):
    code = PageCode(paper_tag(student, "exam")[:8], paper_tag(student, "data"), page)
    matrix = segno.make_qr(code.text, error="q", mask=2).matrix
    runs = [shape.points for shape in code_figure(code, len(matrix)).shapes]
    drawn = {(int(len(matrix) - y), x) for (left, y), (right, _) in runs for x in range(int(left), int(right))}
    assert drawn == {(y, x) for y, row in enumerate(matrix) for x, black in enumerate(row) if black}
