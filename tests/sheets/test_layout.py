from itertools import combinations

import pytest

from mlexam.core.accuracy import Precision
from mlexam.core.figure import Label
from mlexam.core.kinds.widgets import NumberGrid, PickEach, PickMany, PickOne, Writing, number_list
from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.sheets import Field, SheetLayout, draw_sheets, lay_out
from mlexam.sheets.code import PageCode, exam_tag, paper_tag

PLACES, FIGURES = Precision(3), Precision(3, significant=True)
# A box and its precision, then the form and the number of cells that it must get.
CASES = [
    (NumberGrid(), PLACES, "numbers", 6),
    (NumberGrid(whole=True), PLACES, "numbers", 3),
    (NumberGrid(), FIGURES, "numbers", 11),
    (NumberGrid((9,)), PLACES, "numbers", 54),
    (NumberGrid((3, 4)), PLACES, "numbers", 72),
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
    (slot,) = lay_out([Field("1a", box, precision)]).slots
    assert (slot.form, sum(map(len, slot.entries))) == (form, cells)


@pytest.mark.parametrize(
    ("dimension", "form", "numbers"), [(1, "members", 6), (2, "members", 10), (3, "members", 15), (4, "free", 0)]
)
def test_a_set_gets_a_fixed_number_of_places_unless_its_points_are_too_wide(dimension, form, numbers):
    (slot,) = lay_out([Field("1a", number_list(1, False, width=dimension), PLACES)]).slots
    assert slot.form == form
    assert [len(entry) for entry in slot.entries] == [6] * numbers + [1] * bool(numbers)


@pytest.mark.parametrize("size", ["a4", "letter"])
def test_nothing_overlaps_or_leaves_the_page(size):
    layout = lay_out(FIELDS, size, id_cells=16)
    for page in range(1, layout.pages + 1):
        slots = layout.on_page(page) + [layout.student] * (page == 1)
        frames = [*layout.marks, layout.code, *(slot.frame for slot in slots)]
        assert not any(overlap(*pair) for pair in combinations(frames, 2))
        assert all(10 < rect.left < rect.right < layout.width - 10 for rect in frames)
        assert all(10 < rect.bottom < rect.top < layout.height - 10 for rect in frames)
        for slot in slots:
            rects = [slot.box, *(cell.rect for entry in slot.entries for cell in entry)]
            assert not any(overlap(*pair) for pair in combinations(rects, 2))
            assert all(slot.frame.left < rect.left < rect.right < slot.frame.right for rect in rects)
            assert all(slot.frame.bottom < rect.bottom < rect.top < slot.frame.top for rect in rects)


@pytest.mark.parametrize(("count", "pages"), [(0, 1), (38, 1), (39, 2)])
def test_a_page_holds_38_numbers(count, pages):
    assert lay_out([Field(str(index), NumberGrid(), PLACES) for index in range(count)]).pages == pages


def test_a_layout_survives_json():
    layout = lay_out(FIELDS, id_cells=8)
    assert SheetLayout.model_validate_json(layout.model_dump_json()) == layout


def test_too_long_an_id_is_refused():
    with pytest.raises(MlexamError, match="16 digits"):
        lay_out(FIELDS, id_cells=17)


def test_the_code_tells_layouts_apart():
    code = PageCode(exam_tag(lay_out(FIELDS), "exam"), paper_tag("李:1", ""), 12)
    assert PageCode.parse(code.text) == code
    assert PageCode.parse("https://example.org") is None
    assert exam_tag(lay_out(FIELDS[1:]), "exam") != code.exam


@pytest.mark.parametrize("numbered", [False, True])
def test_words_follow_the_language_and_only_numbered_papers_ask_for_an_id(numbered):
    language = Language({"sheet_id": "Matrikelnummer"}, ",")
    first, *_ = draw_sheets(lay_out(FIELDS, id_cells=8), "exam", "7", ["Klausur"], numbered, language)
    texts = {shape.text for shape in first.shapes if isinstance(shape, Label)}
    assert {"Klausur", ","} <= texts
    assert ("Matrikelnummer" in texts) == numbered
