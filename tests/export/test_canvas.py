import re
import zipfile
from xml.etree import ElementTree

from tests.export.exams import THEORY, exported
from tests.export.platforms import canvas_groups, shown
from tests.support import SCREENING, questions


def test_every_item_has_the_data_and_no_mistake_as_an_answer(tmp_path):
    items = [item for _, [item] in canvas_groups(exported(tmp_path, SCREENING, to="canvas").file)]
    assert [item.points for item in items] == [2] * 4
    assert all(re.search(r"\b45\b", item.html) for item in items)
    recall = items[1]
    assert [recall.accepts(typed) for typed in ("0.799", "0.801", "0.8011", "0.889")] == [True, True, False, False]
    assert "0.889" in recall.feedback["general_incorrect_fb"]
    assert "0.842" in items[3].feedback["general_fb"] and "0.842" not in recall.feedback["general_fb"]


def test_each_group_draws_one_of_the_variants(tmp_path):
    made = exported(tmp_path, questions("least-squares"), to="canvas", count=3)
    groups = canvas_groups(made.file)
    assert {(group.findtext(".//selection_number"), len(items)) for group, items in groups} == {("1", 3)}
    assert len({item.element.get("ident") for _, items in groups for item in items}) == 3 * len(groups)
    assert any("question 1" in notice and "other data in each" in notice for notice in made.notices)


def test_theory_kinds_become_canvas_types_and_small_numbers_are_scaled(tmp_path):
    made = exported(tmp_path, THEORY, to="canvas")
    items = [item for _, [item] in canvas_groups(made.file)]
    assert [item.type.removesuffix("_question") for item in items] == [
        *("multiple_choice", "multiple_answers", "multiple_choice", "multiple_dropdowns", "multiple_dropdowns"),
        *("short_answer", "essay", "numerical"),
    ]
    blanks = [each.findtext("material/mattext") for each in items[3].element.iter("response_lid")]
    assert re.findall(r"\[(\w+)\]", items[3].html) == blanks and len(blanks) == 3
    assert "Multiply your result by 1000 " in shown(items[7].html)
    assert any("question 8" in notice and "8a" in notice and "power of ten" in notice for notice in made.notices)


def test_the_manifest_lists_every_file_and_every_picture_is_there(tmp_path):
    with zipfile.ZipFile(exported(tmp_path, questions("five-number-summary"), to="canvas", count=2).file) as package:
        listed = {
            file.get("href") for file in ElementTree.fromstring(package.read("imsmanifest.xml")).iterfind(".//{*}file")
        }
        pictures = set(re.findall(r"FILEBASE%24/([^\"]+)", package.read("quiz.xml").decode()))
        assert listed == set(package.namelist()) - {"imsmanifest.xml"} == {"quiz.xml", *pictures}
        assert pictures and all(package.read(name).startswith(b"\x89PNG") for name in pictures)
