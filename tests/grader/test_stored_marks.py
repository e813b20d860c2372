"""A mark stays as it was given until its basis changes, or until `--remark`."""

import json
import shutil
from pathlib import Path

import pytest

from mlexam import MlexamError, generate, grade
from mlexam.grader import marker
from mlexam.templates.catalogue import unchecked_templates_in_file
from tests.support import HEAD, SCREENING, questions, read_grid, run, write, write_grid

RELEASED = Path(__file__).parents[1] / "data/released/0.1.0"
FAMILY = """
from mlexam.authoring import Given, Num, Number, Template

class Side(Given):
    side: Num

square = Template("square", "Square", Side, "The side is << side >>.")

@square.draw
def draw(rng):
    return Side(side=rng.integer(3, 9))

@square.part("The area", Number())
def area(side):
    return side * side

@area.mistake("doubling the side")
def doubled(side):
    return 2 * side

@square.part("Ten times the area", Number())
def tenfold(area):
    return 10 * area

@square.part("The area and 100", Number())
def more(area):
    return area + 100
"""
IMPROVED = (
    FAMILY.replace("doubling the side", "taking twice the side")
    .replace("integer(3, 9)", "integer(11, 19)")
    .replace('"Square", Side,', '"Square", Side, revision=2, text=')
    .replace("def more(area):\n    return area + 100", "def more(area, hundred):\n    return area + hundred")
    .replace(
        '@square.part("Ten',
        '@area.mistake("taking the perimeter")\ndef perimeter(side):\n    return 4 * side\n\n'
        '@square.step()\ndef hundred(side):\n    return 100 + 0 * side\n\n@square.part("Ten',
    )
    + '\n@more.mistake(square.mistakes["doubled"])\ndef doubled_again(side):\n    return 2 * side + 1000\n'
)
# The side is 5. The second student makes the mistake that is added later, and the third repeats one in a new way.
ANSWERS = "student,1a,1b,1c\n001,10,100,110\n002,20,200,120\n003,10,100,1010\n"


def outcomes(marks):
    return {each.id: [(part.status, part.points) for part in each.parts.values()] for each in marks.students}


@pytest.fixture
def marked_questions(monkeypatch):
    """The student and the number of each question that goes through the rules."""
    seen, verdicts = [], marker.question_verdicts

    def noted(scheme, question, submission, *rest):
        seen.append((submission.student, question.question.number))
        return verdicts(scheme, question, submission, *rest)

    monkeypatch.setattr(marker, "question_verdicts", noted)
    return seen


@pytest.fixture
def improved(tmp_path):
    """An exam that was marked before its family was improved, those marks, and `grade` for it."""
    code = write(tmp_path / "mine.py", FAMILY)
    exam = write(
        tmp_path / "e.toml", f'template_files = ["mine.py"]\n{HEAD}{questions("square")}given = {{ side = 5 }}'
    )
    folder = generate(exam, tmp_path / "out", count=3, pdf=False).folder
    first = grade(folder, write(tmp_path / "a.csv", ANSWERS), template_files=[code], reports=False)
    write(code, IMPROVED)
    unchecked_templates_in_file.cache_clear()
    return folder, first, lambda **options: grade(folder, **{"template_files": [code], "reports": False} | options)


def test_an_improved_family_moves_nothing_and_says_once_what_it_would(improved):
    _, first, again = improved
    second, third = again(), again()
    assert outcomes(first) == outcomes(second) == outcomes(third)
    assert (second.changes, third.notices) == ((), ())
    assert ["would move 1 mark, of 1 of the students" in notice for notice in second.notices] == [True]
    assert [student.parts["1a"].mistake_id for student in third.students] == ["doubled", None, "doubled"]


def test_a_reworded_mistake_reaches_marks_that_stay(improved):
    folder, _, again = improved
    write(folder.parent / "mine.py", FAMILY.replace("doubling the side", "taking twice the side"))
    assert again().students[0].parts["1a"].mistake == "taking twice the side"


def test_remark_moves_marks_lists_why_and_loses_no_follow_through(improved):
    folder, _, again = improved
    marks = again(remark=True)
    assert all(statuses[1:] == [("follow_through", 1)] * 2 for statuses in outcomes(marks).values())
    assert marks.students[1].parts["1a"].mistake_id == "perimeter"
    (change,) = marks.changes
    assert (change.student, change.before, change.after, change.parts) == ("003", 1, 2, ("1c",))
    assert "follow-through, not wrong" in change.reasons[0]
    assert change.reasons[0] in read_grid(folder / "results/changes.csv")["003"]["why"]
    assert read_grid(folder / "results/log.csv")["003"]["why"] == change.reasons[0]
    assert [student.earlier_points for student in again().students] == [None, None, 1]
    assert again(remark=True).changes == ()


def test_remark_without_the_template_keeps_what_it_cannot_redo(improved):
    _, first, again = improved
    assert outcomes(again(remark=True, template_files=[])) == outcomes(first)


def test_a_decision_does_not_bring_in_new_rules(improved):
    folder, _, again = improved
    write(folder / "overrides.csv", "student,part,points\n003,1a,0.5\n")
    assert outcomes(again())["003"] == [("partial", 0.5), ("follow_through", 1), ("wrong", 0)]


def test_only_a_question_whose_basis_changed_is_marked_again(tmp_path, marked_questions):
    folder = generate(write(tmp_path / "e.toml", HEAD + SCREENING * 2), tmp_path / "out", count=2, pdf=False).folder
    keys = read_grid(folder / "key.csv")
    grade(folder, write_grid(folder / "a.csv", keys), reports=False)
    for name, text, expected in [
        ("overrides.csv", "student,part,points\n001,1a,1", []),
        ("marking.toml", 'boundaries = { A = 50 }\nreason = "Why not"', []),
        ("overrides.csv", "student,part,reading\n001,2a,0.8500", [("001", 2)]),
        ("marking.toml", "[part.1b]\ntolerance = { abs = 0.1 }", [("001", 1), ("002", 1)]),
    ]:
        marked_questions.clear()
        write(folder / name, text)
        kept = grade(folder, reports=False)
        assert marked_questions == expected
        assert kept.students == grade(folder, remark=True, reports=False).students


def test_a_reason_for_an_amendment_is_listed(tmp_path):
    folder = generate(write(tmp_path / "e.toml", HEAD + SCREENING), tmp_path / "out", count=1, pdf=False).folder
    grade(folder, folder / "key.csv", reports=False)
    write(folder / "marking.toml", '[part.1b]\ndrop = true\nreason = "It was misprinted."')
    assert "1b: the marking scheme changed: It was misprinted." in run("grade", folder, "--no-reports").stdout


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED / "printed", tmp_path / "printed")


def test_released_marks_outlast_a_change_of_the_rules(released, monkeypatch):
    before = json.loads((released / "results/marks.json").read_bytes())["students"][0]["points"]
    monkeypatch.setattr("mlexam.grader.scheme.PartScheme.earned", lambda part, verdict: part.points)
    marks = grade(released, reports=False)
    assert (marks.students[0].points, marks.changes) == (before, ())
    assert any("would move 3 marks" in notice for notice in marks.notices)
    assert grade(released, remark=True, reports=False).students[0].points == 8


@pytest.mark.parametrize(
    "amendment",
    [
        "tolerance = { rel = 0.9 }",
        "tolerance = { abs = 0.0000001 }",
        "credits = { follow_through = 0.5 }",
        "[question.2]\npoints = 9",
        "[part.1a]\nfull_marks = true",
        "[part.1b]\ndrop = true",
    ],
)
def test_an_amendment_made_at_the_upgrade_is_applied_to_released_marks(released, amendment):
    write(released / "marking.toml", amendment)
    assert outcomes(grade(released, reports=False)) == outcomes(grade(released, remark=True, reports=False))


def test_released_decisions_can_be_withdrawn_and_other_marks_stay(tmp_path):
    folder = shutil.copytree(RELEASED / "whole", tmp_path / "whole")
    write(folder / "overrides.csv", "student,part,points,reading,reason\n0002,39a,,81.000,Crossed out.\n")
    marks = grade(folder, reports=False, template_files=[folder / "z_score.py"])
    assert {(change.student, label[:2]) for change in marks.changes for label in change.parts} == {
        ("0001", "42"),
        ("0001", "52"),
    }
    assert marks.students[1].parts["39a"].reason.count("81.000") == 1
    assert not list(folder.glob("results/edited-*"))


@pytest.mark.parametrize("name", ["stored-marks.json", "marks.json", "scripts.json"])
def test_results_of_a_newer_release_are_left_alone(released, name):
    write(released / "results" / name, '{"format": 99}')
    with pytest.raises(MlexamError, match="Upgrade"):
        grade(released)
    assert (released / "results" / name).read_text() == '{"format": 99}'
