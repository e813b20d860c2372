import io
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from mlexam import find_template, template_ids
from mlexam.app.exam_text import ExamText
from mlexam.app.forms import exam_form, form_words, question_form
from mlexam.generator.exam_file import read_exam_file
from mlexam.templates.own import KINDS, read_question, with_additions
from tests.support import write

EDIT = "exams/quiz/edit"
FINAL = Path(__file__).parents[2] / "examples/final/exam.toml"
QUIZ = '''\
# For the autumn term.
title = "Quiz"   # keep it short
duration = 5

# An easy start.
[[question]]
template = "confusion-matrix"
points = 8   # agreed with the office
parts = ["prec*", "recall"]

# Uses the same matrix.
[[question]]
data_from = 1
text = """Now with costs.
[[question]]
# is only text here"""
variables.cost = { from = 2, to = 5 }
variables.fee = 3

[[question.steps]]
name = "loss"   # the main step
formula = "fn * 10"
prompt = "The loss, at << cost >> each"

[[question]]
kind = "single"
text = "Which?"
options = ["One", { text = "Two", right = true }, "Three"]

[words]
page = "Sheet {page} of {pages}"
'''


@pytest.fixture
def quiz(tmp_path):
    return write(tmp_path / "quiz.toml", QUIZ)


def values(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def comments(path):
    return sorted(line[line.index("#") :] for line in path.read_text(encoding="utf-8").splitlines() if "#" in line)


def test_a_new_exam_asks_for_meaning_and_never_takes_a_name_in_use(tmp_path, open_page):
    (tmp_path / "sheet-1").mkdir()
    assert "No questions yet" in open_page("", {"title": 'Sheet "1"'}).text("main")
    made = values(tmp_path / "sheet-1-2.toml")
    assert (made["title"], made["also"]) == ('Sheet "1"', ["meaning"])


@pytest.mark.parametrize("table", ["", "?table=0", "?table=1", "?table=2"])
def test_saving_an_untouched_form_changes_nothing(quiz, open_page, table):
    before = values(quiz), comments(quiz)
    assert open_page(EDIT + table).send(do="save").text(".said") == "Saved."
    assert (values(quiz), comments(quiz)) == before


def test_a_change_keeps_comments_patterns_and_line_ends(quiz, open_page):
    quiz.write_bytes(QUIZ.replace("\n", "\r\n").encode())
    before = comments(quiz)
    open_page(f"{EDIT}?table=0").send({"f.points": "6.5", "f.tolerance.abs": "0.01"}, do="save")
    page = open_page(f"{EDIT}?table=1").send(do="add f.steps").send(do="remove f.variables.1")
    new = {"f.steps.1.name": "half", "f.steps.1.formula": "loss / 2", "f.steps.1.prompt": r"$\frac{L}{2}$"}
    page.send(new | {"f.variables.0.value.usual.to": "9", "f.points": "4"}, do="save")
    open_page(f"{EDIT}?table=2").send({"f.options.0.why": "It's not."}, do="up f.options.2").send(do="save")
    first, second, third = values(quiz)["question"]
    assert (first["points"], first["parts"], first["tolerance"]) == (6.5, ["prec*", "recall"], {"abs": 0.01})
    assert (second["variables"], second["points"]) == ({"cost": {"from": 2, "to": 9}}, 4)
    assert second["steps"][1] == {"name": "half", "formula": "loss / 2", "prompt": r"$\frac{L}{2}$"}
    assert [each.get("text") if isinstance(each, dict) else each for each in third["options"]] == [
        "One",
        "Three",
        "Two",
    ]
    assert comments(quiz) == before
    assert b"\n" not in quiz.read_bytes().replace(b"\r\n", b"")


def test_any_question_of_the_final_can_be_turned_into_any_other():
    """So every difference between real tables is written correctly."""
    text = ExamText.read(FINAL)
    tables = [text.values(at) for at in range(len(text.questions))]
    for at, before in enumerate(tables):
        for after in tables:
            assert text.changed(at, before, after).values(at) == after


def test_forms_give_back_what_real_files_hold():
    text = ExamText.read(FINAL)
    for at in (None, *range(len(text.questions))):
        table = text.values(at)
        form = exam_form(table, []) if at is None else question_form(table)
        rewritten = text.changed(at, table, form.value(form.state(table)))
        assert understood(rewritten) == understood(text)


def understood(text):
    file = read_exam_file(text.path, text.text)
    written = (with_additions(each.definition, each.additions) for each in file.questions)
    settings = [each.model_dump(exclude={"definition", "additions"}) for each in file.questions]
    return (
        file.settings.model_dump(exclude={"appendix", "macros"}),
        settings,
        [each and read_question(each) for each in written],
    )


def test_every_option_of_every_family_has_a_field():
    for id in template_ids():
        options = question_form({"template": id}).fields["options"]
        defaults = {
            key: value for key, value in find_template(id).read_options({}).items() if value not in (None, False)
        }
        assert (options.value(options.state(defaults)) or {}) == defaults


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_starts_from_a_sound_example(quiz, open_page, kind):
    page = open_page(f"{EDIT}?kind={kind}")
    assert page.text("#fault") == ""
    assert form_words()["kinds"][kind]["text"][:10] in page.text(".paper")
    page.send(do="save")
    assert read_exam_file(quiz).questions[-1].definition["kind"] == kind


@pytest.mark.parametrize(
    ("table", "field", "typed", "words"),
    [
        ("", "f.decimals", "many", "integer"),
        ("", "f.logo", "lost.png", "cannot be read"),
        ("?table=0", "f.points", "-1", "negative"),
        ("?table=0", "f.parts", '["recal"]', "Did you mean 'recall'"),
        ("?table=0", "f.tolerance.rel", "tight", "number"),
        ("?table=1", "f.steps.0.formula", "fn * cots", "'cost'"),
        ("?table=1", "f.steps.0.prompt", "<< costt >>", "'cost'"),
        ("?table=1", "f.variables.0.value.usual.to", "", "missing"),
        ("?table=2", "f.text", r"$\frac{1$", "frac"),
    ],
)
def test_a_fault_is_shown_at_its_field(quiz, open_page, table, field, typed, words):
    page = open_page(EDIT + table).send({field: typed})
    assert page.soup.select_one("#fault")["data-at"] == field
    assert words in page.text("#fault")
    assert quiz.read_text(encoding="utf-8") == QUIZ


def test_the_preview_and_the_totals_follow_the_form(quiz, open_page):
    page = open_page(f"{EDIT}?table=0")
    assert "3 questions 10 points" in page.text("#totals")
    assert "of 5 min" in page.text("#totals")
    assert "22 points" in page.send({"f.points": "20"}).text("#totals")
    assert page.send(do="variant").text(".paper") != page.text(".paper")


@pytest.mark.parametrize("points", ["8", "many"])
def test_the_asked_parts_are_ticked_even_beside_a_fault(quiz, open_page, points):
    page = open_page(f"{EDIT}?table=0").send({"f.points": points})
    assert {tick["value"] for tick in page.soup.select(".ticks [checked]")} == {"precision", "recall"}


def test_one_faulty_question_does_not_hide_the_others(quiz, open_page):
    write(quiz, QUIZ.replace("right = true", "rihgt = true"))
    page = open_page("exams/quiz/set")
    assert "2 questions 9 points" in page.text("#totals")
    assert "'right'" in page.text(".fault")
    open_page(f"{EDIT}?table=2").send({"f.options.1.rihgt": "", "f.options.1.right.usual": "on"}, do="save")
    assert values(quiz) == tomllib.loads(QUIZ)


def test_an_edit_made_elsewhere_is_never_overwritten(quiz, open_page):
    first, third, settings = (open_page(EDIT + table) for table in ("?table=0", "?table=2", ""))
    elsewhere = QUIZ.replace("points = 8", "points = 7").replace("duration = 5", "duration = 9")
    write(quiz, elsewhere.replace("# Uses", '[[question]]\ntemplate = "knn"\n# Uses'))
    third.send({"f.text": "Which one?"}, do="save")
    assert [each.get("text", "")[:10] for each in values(quiz)["question"]] == ["", "", "Now with c", "Which one?"]

    saved = quiz.read_bytes()
    told = [first.send({"f.points": "3"}, do="save"), settings.send({"f.title": "Test"}, do="save")]
    assert all("changed elsewhere" in page.text("#conflict") for page in told)
    assert quiz.read_bytes() == saved
    for page in told:
        page.send(do="save")
    assert [each.get("points") for each in values(quiz)["question"]] == [7, None, None, None, 3]
    assert (values(quiz)["title"], values(quiz)["duration"]) == ("Test", 9)


def test_a_moved_question_takes_its_comment_and_keeps_its_data(quiz, open_page):
    page = open_page("exams/quiz/set")
    moved = page.send(form="form.card", do="up 2").send(form="form.card", do="up 1")
    assert "to mend" not in moved.text("#totals")
    assert "# An easy start.\n[[question]]\ntemplate" in quiz.read_text(encoding="utf-8")
    _, matrix, costs = values(quiz)["question"]
    assert costs["data_from"] == matrix["id"]
    assert "had changed" in page.send(form="form.card", do="remove 0").text(".notice")
    assert len(values(quiz)["question"]) == 3


def test_a_picture_is_uploaded_beside_one_of_the_same_name(quiz, client, open_page):
    def upload(colour):
        Image.new("RGB", (40, 30), colour).save(data := io.BytesIO(), "png")
        return client.post(
            "/token/exams/quiz/picture", data={"file": (io.BytesIO(data.getvalue()), "../my plot.PNG")}
        ).json

    names = [upload(colour)["file"] for colour in ("red", "blue", "red")]
    assert names == [f"uploads/pictures/my plot{suffix}.png" for suffix in ("", "-2", "")]
    page = open_page(f"{EDIT}?table=2").send({"f.text": f"Which? {upload('red')['markup']}"})
    assert page.soup.select_one(".paper img")


def test_forms_reach_no_python_and_nothing_outside_the_folder(quiz, open_page):
    assert open_page("exams/quiz/picture", {"file": (io.BytesIO(b"1"), "own.py")}).response.status_code == 409
    open_page(EDIT).send({"f.template_files": '["a.png"]', "f.Template-Files": '["a.png"]'}, do="save")
    for table, change in [("", {"f.logo": "../logo.png"}), ("?table=2", {"f.text": "![](%2E%2E/a.png)"})]:
        assert "outside the course's folder" in open_page(EDIT + table).send(change, do="save").text("#refusal")
    assert values(quiz) == tomllib.loads(QUIZ)
