"""What users stored with a release must open and mark alike in every later one. Never regenerate these samples."""

import json
import runpy
import shutil
from functools import wraps
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mlexam import export_quiz, generate, grade, scan_sheets
from mlexam.authoring import Mistake, Unfair
from mlexam.frozen.store import load_exam
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import plan_exam
from mlexam.templates.catalogue import find_template
from mlexam.templates.regression import least_squares
from tests.support import read_grid, write
from training.filling import symbols_for
from training.simulation import cropped_foot, print_pages
from training.writer import Writer

RELEASED = Path(__file__).parents[1] / "data/released"
GRADED = {
    "format-1": "answers.csv",
    "0.1.0/whole": "answers.csv",
    "0.1.0/printed": "scanned.csv",
    "0.1.0/quiz/quiz-exam": "../report.csv",
    "format-2/final": "answers.csv",
}
EARNED = ("correct", "follow_through")
SLIPS_ON_SHEETS = ["wrong", "correct", "follow_through"] * 2 + ["wrong", "correct"]


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def stored(path):
    return json.loads(path.read_bytes())


def outcome(folder):
    marks = stored(folder / "results/marks.json")
    return marks["absent"], [
        (each["id"], each["points"], each["grade"], [(p["status"], p["points"]) for p in each["parts"].values()])
        for each in marks["students"]
    ]


def statuses(marks, student):
    return {label: p.status for each in marks.students if each.id == student for label, p in each.parts.items()}


@pytest.mark.parametrize("named", [False, True], ids=["stored scripts", "answer file"])
@pytest.mark.parametrize("name", GRADED)
def test_it_keeps_its_marks(samples, name, named):
    folder = samples / name
    before = outcome(folder)
    marks = grade(folder, [folder / GRADED[name]] * named, reports=False, template_files=folder.glob("*.py"))
    assert (outcome(folder), marks.changes) == (before, ())


def test_new_answers_get_follow_through_and_worked_solutions(samples):
    folder = samples / "0.1.0/whole"
    marks = grade(folder, [folder / "answers.csv", folder / "late.csv"], template_files=[folder / "z_score.py"])
    earned = {label: s for label, s in read_grid(folder / "late-statuses.csv")["0003"].items() if s in EARNED}
    impossible = dict.fromkeys(("9b", "18e", "44f"), "wrong")  # Such as an interquartile range of -0.58.
    assert {label: statuses(marks, "0003")[label] for label in earned} == earned | impossible
    feedback = (folder / "results/feedback/0003.html").read_text(encoding="utf-8")
    assert all(f'id="step-{label}"' in feedback for label in earned)


@pytest.mark.parametrize(
    ("name", "spares"), [("format-1", 0), ("0.1.0/whole", 0), ("0.1.0/printed", 1), ("format-2/final", 0)]
)
def test_a_late_student_gets_the_folders_own_questions(samples, name, spares, monkeypatch):
    monkeypatch.setattr("mlexam.templates.theory.questions._built_in", dict)  # The bank has lost every question.
    folder = samples / name
    before, labels = stored(folder / "exam.json"), list(read_grid(folder / GRADED[name])["0001"])
    with (folder / "roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("0004,Late Example\n")
    assert generate(folder / "exam.toml", folder, roster=folder / "roster.csv", spares=spares, pdf=False).new == (
        "0004",
    )
    after = stored(folder / "exam.json")
    assert before["variants"].items() <= after["variants"].items()
    assert (after["id"], after.get("sheet")) == (before["id"], before.get("sheet"))
    assert [q["parts"] for q in after["questions"]] == [q["parts"] for q in before["questions"]]
    assert list(read_grid(folder / "key.csv")["0004"]) == labels


def test_a_released_exam_file_asks_the_same_parts_in_a_new_folder(samples):
    old = samples / "0.1.0/whole"
    questions = plan_exam(read_exam_file(old / "exam.toml"), load_exam(old).seed).frozen().questions

    def asked(questions):
        return [([(part.label, part.id) for part in each.parts], each.points) for each in questions]

    assert asked(questions) == asked(load_exam(old).questions)


def test_a_printed_sheet_is_read(samples):
    folder = samples / "format-1/printed"
    scan_sheets(folder, [folder / "sheet.png"])
    read = {label: text.lstrip("?!") for label, text in read_grid(folder / "scanned.csv")["0001"].items()}
    assert read == {"1a": "0.850", "1b": "0.800", "1c": "0.700", "1d": "0.747"}


def test_a_printed_write_on_page_is_read(samples):
    folder = samples / "format-2/printed"
    scan_sheets(folder, [folder / "page.png"])
    read = {label: text.lstrip("?!") for label, text in read_grid(folder / "scanned.csv")["0001"].items()}
    assert read == read_grid(folder / "key.csv")["0001"]


def test_a_sheet_joins_those_scanned_earlier_and_feedback_keeps_its_phrases(samples):
    folder = samples / "0.1.0/printed"
    assert scan_sheets(folder, [folder / "sheet-0002.png"]).papers == 2
    read = read_grid(folder / "scanned.csv")
    assert {id: {label: text.lstrip("?!") for label, text in row.items()} for id, row in read.items()} == read_grid(
        folder / "written.csv"
    )
    marks = grade(folder)
    found = [status for id in read for status in statuses(marks, id).values()]
    assert found == SLIPS_ON_SHEETS * 2
    assert not list(folder.glob("results/edited-*"))
    feedback = (folder / "results/feedback/0002.html").read_text(encoding="utf-8")
    assert "Aufgabe 3" in feedback and "Zz The information gain of" in feedback and "Outlookx" in feedback


def test_a_quiz_is_exported_again_and_its_old_questions_are_still_marked(samples):
    home = samples / "0.1.0/quiz"
    before = stored(home / "quiz-exam/exam.json")["variants"]
    made = export_quiz(home / "exam.toml", home / "quiz.xml", to="moodle", count=3)
    after = stored(made.folder / "exam.json")["variants"]
    assert len(after) == 3 and all(
        (old["given"], old["keys"]) == (new["given"], new["keys"])
        for name in before
        for old, new in zip(before[name], after[name], strict=True)
    )
    marks = grade(made.folder, home / "late.csv", reports=False)
    assert list(statuses(marks, "0002").values()) == ["wrong", "correct", "follow_through"] + ["correct"] * 8


@pytest.fixture
def improved_family(monkeypatch):
    """A later `least-squares`, with a reworded mistake, a new mistake, a new part and another draw."""
    family = runpy.run_path(least_squares.__file__)
    line, draw = family["line"], family["line"].drawer
    reworded = Mistake("inverted", "turning the quotient upside down")
    line.mistakes["inverted"] = reworded
    line.steps["slope"].mistakes[reworded] = line.steps["slope"].mistakes.pop(reworded)
    family["slope"].wrong_formula(Mistake("halved", "halving the slope"), "sxy / sxx / 2")
    line.formula("twice = 2 * slope", "Twice the slope")
    line.parts = ["twice", *line.parts]
    line.drawer = wraps(draw)(lambda rng, **options: [draw(rng, **options) for _ in range(2)][1])
    for name, value in vars(line).items():
        monkeypatch.setattr(find_template("least-squares"), name, value, raising=False)
    return line


def add_late_student(folder, **options):
    with (folder / "roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("0004,Late Example\n")
    return generate(folder / "exam.toml", folder, roster=folder / "roster.csv", spares=1, **options)


def test_an_improved_family_marks_new_answers_to_old_papers(samples, improved_family):
    folder = samples / "0.1.0/printed"
    marks = grade(folder, folder / "written.csv")
    assert list(statuses(marks, "0002").values()) == SLIPS_ON_SHEETS
    assert "There is no worked solution" not in (folder / "results/feedback/0002.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("force", [False, True])
def test_an_improved_family_gives_a_late_student_the_old_parts(samples, improved_family, force):
    folder = samples / "0.1.0/printed"
    before = load_exam(folder)
    add_late_student(folder, pdf=False, force=force)
    after = load_exam(folder)
    assert (after.id, after.questions, after.sheet) == (before.id, before.questions, before.sheet)
    assert before.variants.items() < after.variants.items() and len(set(after.fingerprints.values())) == len(
        after.papers
    )
    assert all(each.points == each.max_points for each in grade(folder, folder / "key.csv", reports=False).students)
    assert scan_sheets(folder, folder / "sheet-0002.png").papers == 2


def test_a_late_student_gets_the_released_sheet_and_it_scans_without_its_foot(samples):
    folder = samples / "0.1.0/printed"
    add_late_student(folder, solutions=False)
    exam, keys = load_exam(folder), read_grid(folder / "key.csv")["0004"]
    (page,), writer = print_pages(folder / "papers/0004.pdf"), Writer(np.random.default_rng(0))
    assert exam.sheet_of("0004") is exam.sheet
    slot, (_, part) = exam.sheet.slots[0], next(exam.parts)
    writer.fill(page, slot, symbols_for(slot, part.kind, keys["1a"].replace(",", ".")))
    Image.fromarray(cropped_foot(page)).save(folder / "late.png")
    scan_sheets(folder, folder / "late.png")
    assert read_grid(folder / "scanned.csv")["0004"]["1a"] == keys["1a"]


def test_a_late_student_shares_data_if_the_family_no_longer_draws_such_data(samples, monkeypatch):
    def never_fair(rng, **options):
        raise Unfair("it fits")

    folder, family = samples / "0.1.0/printed", find_template("least-squares")
    monkeypatch.setattr(family, "drawer", wraps(family.drawer)(never_fair))
    assert any("same data in it as '0001'" in notice for notice in add_late_student(folder, pdf=False).notices)
    late, first = (load_exam(folder).variants[name] for name in ("0004", "0001"))
    assert [new.given == old.given for new, old in zip(late, first, strict=True)].count(True) == 1


def test_a_late_student_gets_an_own_question_that_would_now_be_refused(tmp_path, monkeypatch):
    question = '[[question]]\nkind = "numeric"\ntext = "<< p >>"\nvariables.p = 0.0003\n'
    exam = write(tmp_path / "exam.toml", question + 'steps = [{ name = "r", formula = "p", prompt = "It" }]')
    monkeypatch.setattr("mlexam.core.dealer.MAX_ATTEMPTS", 20)
    with monkeypatch.context() as as_released:
        as_released.setattr("mlexam.core.dealer.vanishing_keys", lambda *_: [])
        generate(exam, tmp_path / "out", count=1, pdf=False)
    assert generate(exam, tmp_path / "out", count=2, pdf=False).new == ("002",)
    assert read_grid(tmp_path / "out/key.csv") == {"001": {"1a": "0.000"}, "002": {"1a": "0.000"}}


def test_a_released_sheet_is_for_other_data_once_its_paper_is_replaced(samples):
    folder = samples / "0.1.0/printed"
    add_late_student(folder, pdf=False, versions=2, force=True)
    report = scan_sheets(folder, folder / "sheet-0002.png")
    assert ([page.status for page in report.pages], report.papers) == (["foreign"] * 2, 0)
    assert scan_sheets(folder / "replaced/1", folder / "sheet-0002.png").papers == 2


def test_a_released_sheet_follows_a_corrected_id(samples):
    folder = samples / "0.1.0/printed"
    roster = folder / "roster.csv"
    roster.write_text(roster.read_text(encoding="utf-8").replace("000", "00000"), encoding="utf-8")
    add_late_student(folder, pdf=False)
    assert (folder / "scans/crops/000001/1a.png").is_file()
    scan_sheets(folder, folder / "sheet-0002.png")
    assert list(read_grid(folder / "scanned.csv")) == ["000001", "000002"]
