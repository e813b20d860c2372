import json
from dataclasses import replace

import pytest

from mlexam import MlexamError, generate, grade
from mlexam.core.steps import Rule
from mlexam.frozen.store import load_exam
from mlexam.templates.catalogue import find_template
from tests.support import HEAD, questions, write, write_grid

LINE = (
    questions("least-squares") + 'parts = ["sxy", "sxx", "slope"]\ngiven = { x = [1, 2, 3, 4, 5], y = [2, 4, 5, 6, 8] }'
)
SLIP = {"001": {"1a": "12", "1b": "10", "1c": "1.2"}}
OWN_TEMPLATE = """
from pathlib import Path
from mlexam.authoring import Given, Num, Number, Template

Path(__file__).with_suffix(".ran").touch()

class Side(Given):
    side: Num

square = Template("square", "Square", Side, "The side is << side >>.")

@square.part("The area", Number())
def area(side):
    return side * side

@square.part("Twice the area", Number())
def double(area):
    return 2 * area
"""


@pytest.fixture
def folder(tmp_path):
    return generate(write(tmp_path / "exam.toml", HEAD + LINE), tmp_path / "out", count=1, pdf=False).folder


def statuses(folder, answers, **options):
    marks = grade(folder, write_grid(folder.parent / "a.csv", answers), **options)
    return [part.status for part in marks.students[0].parts.values()], " ".join(marks.notices)


def test_unchanged_code_gives_follow_through(folder):
    assert statuses(folder, SLIP) == (["wrong", "correct", "follow_through"], "")


def test_a_step_that_gives_another_key_gives_no_follow_through(folder, monkeypatch):
    steps = find_template("least-squares").steps
    monkeypatch.setitem(steps, "slope", replace(steps["slope"], rule=Rule.of(lambda sxy, sxx: sxx / sxy)))
    assert statuses(folder, SLIP)[0] == ["review", "correct", "review"]


def test_a_new_revision_changes_nothing(folder, monkeypatch):
    monkeypatch.setattr(find_template("least-squares"), "revision", 99)
    assert statuses(folder, SLIP) == (["wrong", "correct", "follow_through"], "")


def test_a_template_file_runs_only_when_named(tmp_path):
    code = write(tmp_path / "mine.py", OWN_TEMPLATE)
    exam = write(
        tmp_path / "exam.toml", 'template_files = ["mine.py"]\n' + HEAD + questions("square") + "given = { side = 3 }"
    )
    out = generate(exam, tmp_path / "out", count=1, pdf=False).folder
    copy = write(out / "mine.py", code.read_text(encoding="utf-8"))
    answers = {"001": {"1a": "6", "1b": "12"}}
    found, notices = statuses(out, answers)
    assert (found, "--templates mine.py" in notices, (out / "mine.ran").exists()) == (["wrong", "review"], True, False)
    assert statuses(out, answers, template_files=[copy])[0] == ["wrong", "follow_through"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[1]", "is damaged"),
        (lambda text: text.replace('"format":2', '"format":3'), "Upgrade"),
        (lambda text: json.dumps({**json.loads(text), "variants": {}}), "data of paper '001' is missing"),
        (lambda text: text.replace('"label":"1a"', '"label":"1b"'), "'1b' occurs twice"),
        (lambda text: text.replace('"number":1', '"number":7'), "not numbered in order"),
        (lambda text: text.replace('"units":', '"units":-'), "is damaged.*units"),
        (lambda text: text.replace('"kind":"number"', '"kind":"novel"'), "does not know the answer kind"),
    ],
)
def test_a_damaged_exam_gets_a_clear_message(folder, damage, message):
    path = folder / "exam.json"
    write(path, damage(path.read_text(encoding="utf-8")))
    with pytest.raises(MlexamError, match=f"exam.json.*{message}"):
        load_exam(folder)


def test_a_stored_key_that_the_code_disputes_costs_no_marks_in_silence(folder):
    stored = json.loads((folder / "exam.json").read_text(encoding="utf-8"))
    stored["variants"]["001"][0]["keys"][0] = "99"
    write(folder / "exam.json", json.dumps(stored))
    assert statuses(folder, {"001": {"1a": "14", "1b": "10", "1c": "1.4"}})[0] == ["review", "correct", "correct"]


def test_old_scripts_are_not_marked_against_new_papers(folder):
    statuses(folder, SLIP)
    generate(write(folder.parent / "new.toml", HEAD + questions("svm")), folder, count=1, pdf=False, force=True)
    with pytest.raises(MlexamError, match="since been replaced"):
        grade(folder)


def test_the_answers_of_another_class_do_not_wipe_the_marks(folder):
    statuses(folder, SLIP)
    before = (folder / "results/marks.json").read_bytes()
    with pytest.raises(MlexamError, match=r"last marks were kept.*stranger"):
        statuses(folder, {"stranger": SLIP["001"]})
    assert (folder / "results/marks.json").read_bytes() == before
