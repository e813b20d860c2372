import re
import zipfile
from xml.etree import ElementTree

import pytest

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
        quiz = ElementTree.fromstring(package.read("quiz.xml")).find("{*}assessment").get("ident")
        settings = f"{quiz}/assessment_meta.xml"
        chosen = ElementTree.fromstring(package.read(settings))
        assert [chosen.findtext(f"{{*}}{tag}") for tag in ("hide_results", "show_correct_answers")] == [
            "always",
            "false",
        ]
        assert listed == set(package.namelist()) - {"imsmanifest.xml"} == {"quiz.xml", settings, *pictures}
        assert pictures and all(package.read(name).startswith(b"\x89PNG") for name in pictures)


def division(settings="", text=""):
    return f"""
[[question]]
kind = "numeric"
text = '''Divide << a >> by 81. {text}'''
variables.a = 10
steps = [{{ name = "r", formula = "a / 81", prompt = "The value" }}]
{settings}"""


@pytest.mark.parametrize("tolerance", ["abs = 0.00001", "rel = 0.00002", "abs = 0.00009"])
def test_a_band_is_scaled_until_four_decimals_can_hit_it(tmp_path, tolerance):
    made = exported(tmp_path, division(f"tolerance = {{ {tolerance} }}"), to="canvas")
    [(_, [item])] = canvas_groups(made.file)
    factor = int(re.search(r"Multiply your result by (\d+)", shown(item.html))[1])
    assert item.accepts(f"{factor * 10 / 81:.4f}") and item.accepts(f"{factor * 0.123:.4f}")
    assert not item.accepts(f"{factor * 0.1236:.4f}")
    assert any("1a" in notice and "power of ten" in notice for notice in made.notices)


@pytest.mark.parametrize("decimals", [2, 3, 4])
def test_three_decimals_may_be_read_as_thousands(tmp_path, decimals):
    made = exported(tmp_path, division(f"decimals = {decimals}"), to="canvas")
    [(_, [item])] = canvas_groups(made.file)
    assert "add a zero" in shown(item.html)
    assert any("as 889" in notice for notice in made.notices) == (decimals == 3)


@pytest.mark.parametrize(("words", "too_long"), [(2000, False), (3400, True)])
def test_a_text_that_canvas_would_drop(tmp_path, words, too_long):
    made = exported(tmp_path, division(text="word " * words), to="canvas")
    assert any("1a" in notice and "16,384" in notice for notice in made.notices) == too_long
