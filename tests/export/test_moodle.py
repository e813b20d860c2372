import re
from base64 import b64decode
from fractions import Fraction
from xml.etree import ElementTree
from xml.parsers import expat

import pytest

from mlexam.frozen.store import load_exam
from mlexam.grader.grade import grade
from tests.export.exams import THEORY, exported
from tests.export.platforms import moodle_pools, shown, write_report
from tests.support import HEAD, SCREENING, questions

CHAIN = """
[[question]]
kind = "numeric"
text = "Take << n >>."
variables = { n = 3 }
steps = [
    { name = "third", formula = "1 / n", prompt = "A third", points = 0.5 },
    { name = "many", formula = "100 * third", prompt = "A hundred thirds", points = 1.25 },
]
"""
OUTLIERS = """
[[question]]
template = "five-number-summary"
parts = ["outliers"]
given = { data = [-70, 10, 11, 12, 13, 14, 15, 16, 17, 90.5] }
"""


def only(made):
    [[question]] = moodle_pools(made.file).values()
    return question


@pytest.fixture(scope="module")
def theory(tmp_path_factory):
    made = exported(tmp_path_factory.mktemp("theory"), THEORY, count=6)
    return made, list(moodle_pools(made.file).values())


@pytest.mark.parametrize(
    ("typed", "credit"),
    [("0.889", 1), ("0.888", 1), ("0.8898", 1), ("0.8899", 0), ("0.8878", 0), ("0.89", 0.5), ("0.9", 0), ("8/9", 0)],
)
def test_a_number_is_marked_as_the_grader_would(tmp_path, typed, credit):
    assert only(exported(tmp_path, SCREENING)).fields[2].mark(typed)[0] == credit


def test_a_relative_tolerance_becomes_an_absolute_one(tmp_path):
    recall = only(exported(tmp_path, SCREENING + "tolerance = { rel = 0.05 }\n")).fields[1]
    assert [recall.mark(typed)[0] for typed in ("0.7599", "0.76", "0.84", "0.8401")] == [0, 1, 1, 0]


def test_a_named_mistake_earns_nothing_and_is_explained_as_in_the_report(tmp_path):
    made = exported(tmp_path, SCREENING)
    question = only(made)
    report = write_report(tmp_path / "report.csv", [("1", [(question, ["", "0.889", "", ""])])])
    mistake = grade(made.folder, report, reports=False).students[0].parts["1b"].mistake
    assert question.fields[1].mark("0.889") == (0, f"It is consistent with {mistake}.")


def test_working_from_a_rounded_earlier_answer_is_accepted(tmp_path):
    many = only(exported(tmp_path, CHAIN)).fields[1]
    assert [many.mark(typed)[0] for typed in ("33.333", "33.300", "33.310")] == [1, 1, 0]


def test_weights_are_whole_and_in_proportion_to_the_points(tmp_path):
    assert [field.weight for field in only(exported(tmp_path, CHAIN)).fields] == [2, 5]


def test_weights_too_fine_for_moodle_are_rounded_with_a_warning(tmp_path):
    made = exported(tmp_path, CHAIN.replace("1.25", "1.000001"))
    first, second = (field.weight for field in only(made).fields)
    assert first + second < 100_000 and second / first == pytest.approx(2, rel=1e-3)
    assert any("question 1" in notice and "rounded" in notice for notice in made.notices)


def test_the_wording_asks_for_decimals_and_the_feedback_works_it_out(tmp_path):
    question = only(exported(tmp_path, SCREENING))
    assert "decimal with a point" in question.summary
    assert "0.842" in question.feedback and "0.842" not in question.summary


def test_keys_have_points_even_where_the_exam_prints_commas(tmp_path):
    head = HEAD + 'decimal_mark = ","\nwords = { quiz_decimals = "Mit Punkt.", quiz_code = "Kennung" }\n'
    made = exported(tmp_path, SCREENING, head=head)
    question = only(made)
    assert question.keys == ["0.850", "0.800", "0.889", "0.842"] and "Mit Punkt." in question.summary
    report = write_report(tmp_path / "report.csv", [("1", [(question, question.keys)])])
    assert grade(made.folder, report, reports=False).students[0].points == 8


def test_boxes_are_equally_wide_whatever_the_key(tmp_path):
    fields = only(exported(tmp_path, SCREENING)).fields
    assert len({max(len(answer.partition(":")[0]) for _, answer, _ in field.alternatives) for field in fields}) == 1


def test_an_undefined_key_is_typed_as_a_word(tmp_path):
    question = only(exported(tmp_path, SCREENING.replace("tp = 40", "tp = 0").replace("fp = 5", "fp = 0")))
    assert [question.fields[2].mark(typed)[0] for typed in ("undefined", "0")] == [1, 0]


@pytest.mark.parametrize(
    ("typed", "credit"), [("-70, 90.5", 1), ("90.5,-70", 1), ("{-70, 90.5}", 1), ("90.5", 0), ("none", 0)]
)
def test_a_set_is_accepted_in_any_order_with_a_warning(tmp_path, typed, credit):
    made = exported(tmp_path, OUTLIERS)
    assert only(made).fields[0].mark(typed)[0] == credit
    assert any("question 1" in notice and "1a" in notice and "spellings" in notice for notice in made.notices)


def test_a_lecturers_text_is_never_markup_a_field_or_a_wildcard(theory):
    single, _, true_false, _, _, short = (pool[0] for pool in theory[1][:6])
    assert "Which is a <b>loss</b>? {1:SA:=x} {#1} (y) @@PLUGINFILE@@/a.png" in single.summary
    assert not re.search(r"<b>|\{1:SA|\{#|\(y\)|@@P", single.html)
    assert any("a ~ b # c } 50%" in feedback for _, _, feedback in single.fields[0].alternatives)
    assert r"\({\text{var}\_\text{x}}\)" in true_false.html and r"\(&lt; 0\)" in true_false.html
    assert [short.fields[0].mark(typed)[0] for typed in ("a* SEARCH", "A big search", "a~b#c}&")] == [1, 0, 1]


def test_no_space_stands_between_two_escapes_where_moodle_would_drop_it(theory):
    parser, pieces = expat.ParserCreate(), []
    parser.CharacterDataHandler = pieces.append
    parser.Parse(theory[0].file.read_bytes(), True)
    assert pieces and " " not in pieces


def test_wrong_ticks_cancel_right_ones(theory):
    [field] = theory[1][1][0].fields
    ticks = (field.key, field.key[0], f"{field.key}; {field.wrong}", "A; B; C; D", f"{field.key}; none")
    assert [field.mark(each)[0] for each in ticks] == [1, Fraction(1, 2), Fraction(1, 2), 0, 0]


def test_an_open_question_is_an_essay_with_its_rubric(theory):
    made, pools = theory
    [essay] = pools[6]
    assert (essay.type, essay.element.findtext("defaultgrade")) == ("essay", "2")
    assert "Names new data" in shown(essay.element.findtext("graderinfo/text"))
    assert any("question 7" in notice and "essay" in notice for notice in made.notices)


def test_a_pool_holds_each_different_variant_once(theory):
    made, pools = theory
    variants = load_exam(made.folder).variants.values()
    different = [len({str(instance.given) for instance in column}) for column in zip(*variants, strict=True)]
    assert [len(pool) for pool in pools] == [pool.size for pool in made.pools] == different
    assert different[2] == 1 and different[-1] > 1


def test_each_question_has_its_own_category(tmp_path):
    made = exported(tmp_path, SCREENING * 2, head=HEAD.replace("Quiz", "AI/ML <1>"))
    levels = [path.split("/") for path in moodle_pools(made.file)]
    assert [(len(each), each[3][:2], each[3][-8:]) for each in levels] == [(4, f"Q{n}", "(mark 8)") for n in (1, 2)]


def test_figures_are_files_beside_the_text_that_shows_them(tmp_path):
    question = only(exported(tmp_path, questions("five-number-summary")))
    texts = [question.element.find(tag) for tag in ("questiontext", "generalfeedback")]
    for text in texts:
        files = {file.get("name"): b64decode(file.text) for file in text.iterfind("file")}
        assert set(re.findall(r'src="@@PLUGINFILE@@/([^"]+)"', text.findtext("text"))) == set(files)
        assert all(ElementTree.fromstring(data).tag == "{http://www.w3.org/2000/svg}svg" for data in files.values())
    assert texts[1].find("file") is not None
