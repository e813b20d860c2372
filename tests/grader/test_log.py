"""The log of decisions, and which decisions still apply."""

import json

import pytest

from mlexam import generate, grade
from tests.support import HEAD, SCREENING, questions, read_grid, write, write_grid

OPEN = """
[[question]]
kind = "open"
text = "Why keep a test set?"
model_answer = "It estimates the error on new data."
rubric = [{ points = 4, text = "New data." }]
"""
FIRST = "student,1a\n001,No idea\n002,To estimate the error\n"
AGAIN = "student,1a\n001,It estimates the error on unseen data\n002,To  estimate the error\n"
DECIDED = "student,part,points,reading,reason\n001,1a,0,,Nothing relevant\n002,1a,4,,Good\n"


@pytest.fixture
def folder(tmp_path):
    folder = generate(write(tmp_path / "exam.toml", HEAD + OPEN), tmp_path / "out", count=2, pdf=False).folder
    marked(folder, FIRST)
    write(folder / "overrides.csv", DECIDED)
    return folder


def marked(folder, answers=None):
    marks = grade(folder, [write(folder.parent / "a.csv", answers)] if answers else [], reports=False)
    return [student.parts["1a"].status for student in marks.students], " ".join(marks.notices)


def logged(folder):
    return [json.loads(line) for line in (folder / "log.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("applied_before", [True, False])
def test_a_decision_on_an_old_answer_does_not_apply_to_a_new_one(folder, applied_before):
    if applied_before:
        assert marked(folder) == (["wrong", "correct"], "")
    statuses, notices = marked(folder, AGAIN)
    assert statuses == ["review", "correct"] == marked(folder)[0]
    assert "row 2: the decision on 1a of 001 was made on 'No idea'" in notices
    assert marked(folder, FIRST) == (["wrong", "correct"], "")


def test_the_same_decision_can_be_made_again_and_survives_a_spreadsheet(folder):
    marked(folder, AGAIN)
    write(folder / "overrides.csv", DECIDED.replace("00", "").replace(",", ";"))
    assert marked(folder)[0] == ["review", "correct"]
    write(folder / "overrides.csv", DECIDED + "001,1a,0,,Nothing relevant\n")
    assert marked(folder) == (["wrong", "correct"], "")


def test_edits_enter_the_log_which_only_grows(folder, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    marked(folder)
    first = logged(folder)
    marked(folder)
    assert logged(folder) == first
    write(folder / "overrides.csv", DECIDED.replace("4,,Good", "3,,Fair"))
    marked(folder)
    assert logged(folder)[: len(first)] == first
    added = logged(folder)[len(first) :]
    assert [(each["event"], each["points"], each["why"]) for each in added] == [
        ("withdrawn", 4, "Good"),
        ("decided", 3, "Fair"),
        ("changed", 3, "a decision"),
    ]
    assert all((each["who"], each["answer"]) == ("ada", "To estimate the error") and each["when"] for each in added)


def test_half_a_line_from_a_killed_run_costs_nothing_else(folder):
    write(folder / "log.jsonl", '{"event":"deci')
    assert "line 1 is damaged" in marked(folder)[1]
    assert marked(folder, AGAIN)[0] == ["review", "correct"]


def test_a_decision_does_not_pass_to_the_question_that_takes_its_label(tmp_path):
    exam, line = tmp_path / "exam.toml", questions("least-squares")
    folder = generate(write(exam, HEAD + line + SCREENING), tmp_path / "out", count=3, pdf=False).folder
    answers = write_grid(tmp_path / "a.csv", read_grid(folder / "key.csv"))
    write(folder / "overrides.csv", "student,part,points\n001,1a,1\n001,1e,1\n")
    grade(folder, answers, reports=False)
    generate(write(exam, HEAD + SCREENING + line), folder, count=3, pdf=False, force=True)
    write(folder / "overrides.csv", "student,part,points\n001,1a,1\n001,1e,1\n")
    marks = grade(folder, answers, reports=False)
    assert not marks.students[0].parts["1a"].decided
    assert sum("another question" in notice for notice in marks.notices) == 2
    assert any("seem to be for another exam" in notice for notice in marks.notices)
