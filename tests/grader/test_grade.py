import json
from fractions import Fraction

import pytest

from mlexam import MlexamError, generate, grade
from mlexam.grader.overrides import Override, OverridesFile, read_overrides
from tests.support import HEAD, SCREENING, questions, read_grid, run, write, write_grid

ANSWERS = """student,1a,1b,1c,1d
01,0.85,4/5,88.9%,0.842
02,0.85,0.7,0.889,0.783
03,-,0.8 or 0.9,0.89,0.844
04,,,,
"""


@pytest.fixture
def folder(tmp_path):
    roster = write(tmp_path / "class.csv", "id,name\n01,Ada\n02,Bo\n03,Cy\n04,Di\n")
    out = generate(write(tmp_path / "exam.toml", HEAD + SCREENING), tmp_path / "out", roster=roster, pdf=False).folder
    grade(out, write(tmp_path / "answers.csv", ANSWERS))
    return out


def totals(marks):
    return {student.id: student.points for student in marks.students}


def test_json_output(folder):
    result = run("grade", folder, folder.parent / "answers.csv", "--json")
    first, second, third = json.loads(result.stdout)["students"]
    assert (first["id"], first["points"], first["max_points"], first["matches_paper_of"]) == ("01", 8, 8, None)
    assert first["parts"]["1c"].items() >= {"typed": "88.9%", "value": 0.889, "status": "correct", "points": 2}.items()
    assert second["parts"]["1d"]["carried"] == {"1b": 0.7, "1c": 0.889}
    assert [part["status"] for part in third["parts"].values()] == ["blank", "review", "imprecise", "wrong"]
    assert "consistent with" in third["parts"]["1d"]["reason"]
    assert (result.exit_code, third["provisional"], "0.8 or 0.9" in result.stderr) == (0, True, True)


def test_an_absent_student_is_not_a_zero(folder):
    rows = read_grid(folder / "results" / "marks.csv")
    assert [(row["status"], row["points"]) for row in rows.values()] == [
        ("marked", "8"),
        ("marked", "6"),
        ("provisional", "1"),
        ("absent", ""),
    ]


def test_nothing_becomes_a_silent_zero(folder):
    marks = grade(folder, write(folder.parent / "odd.csv", "student,1a,1b,1c,9z\n01,0.85,0.8,0.889,1\n77,1,1,1,1\n"))
    assert [any(word in notice for notice in marks.notices) for word in ("9z", "'77'", "1d")] == [True] * 3


def test_a_filled_in_form_and_a_json_file_merge(folder):
    form = folder / "papers" / "01.txt"
    write(form, form.read_text(encoding="utf-8").replace("1a: ", "1a: 17/20"))
    other = write(folder.parent / "02.json", '{"student": "02", "answers": {"1b": 0.8, "1d": 0.842}}')
    assert totals(grade(folder, [folder / "papers" / "01.txt", other])) == {"01": 2, "02": 4}


@pytest.mark.parametrize(
    ("amendment", "expected", "out_of"),
    [
        ("[part.1b]\ntolerance = { abs = 0.1 }", [8, 8, 1], 8),
        ("tolerance = { rel = 0.01 }", [8, 6, 4], 8),
        ("credits = { follow_through = 0.5 }", [8, 5, 1], 8),
        ("[question.1]\npoints = 16", [16, 12, 2], 16),
        ("[part.1A]\npoints = 1", [7, 5, 1], 7),
        ("[part.1b]\ndrop = true", [6, 6, 1], 6),
        ("[part.1b]\nfull_marks = true", [8, 8, 3], 8),
        ('[part.1b]\nkey = "0.7"', [6, 8, 1], 8),
        ("[part.1d]\nalso_accept = 0.844", [8, 6, 3], 8),
        ('[question."confusion-matrix-1"]\nrecompute = true', [8, 6, 1], 8),
    ],
)
def test_regrading(folder, amendment, expected, out_of):
    frozen = (folder / "exam.json").read_bytes()
    write(folder / "marking.toml", amendment)
    marks = grade(folder)
    assert (list(totals(marks).values()), marks.students[0].max_points) == (expected, out_of)
    moved = [(id, old, new) for id, old, new in zip(totals(marks), (8, 6, 1), expected, strict=True) if old != new]
    assert [(change.student, change.before, change.after) for change in marks.changes] == moved
    assert (folder / "exam.json").read_bytes() == frozen


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("marking.toml", "[part.1z]\ndrop = true", "no part '1z'"),
        ("marking.toml", "[part.1a]\ndorp = true", "line 2.*Did you mean 'drop'"),
        ("marking.toml", '[part.1a]\nkey = "lots"', "cannot be read"),
        ("marking.toml", '[papers]\n"01" = "99"', "no paper '99'"),
        ("overrides.csv", "student,part,points\n01,1a,3", "row 2.*0 to 2"),
        ("overrides.csv", "student,part,points\n99,1a,1", "row 2.*'99'"),
        ("overrides.csv", "student,part,points,reason\n01,1a,1,5,fine", "more cells"),
        ("overrides.csv", "01,1a,1", "header"),
    ],
)
def test_a_bad_amendment_is_refused_and_loses_nothing(folder, name, text, message):
    before = (folder / "results" / "marks.json").read_bytes()
    write(folder / name, text)
    with pytest.raises(MlexamError, match=message):
        grade(folder)
    assert (folder / "results" / "marks.json").read_bytes() == before


def test_overrides_give_points_or_a_reading(folder):
    text = "Student;Part;Points;Reading;Reason;Mine\n"
    text += "3;1B;;0,800;clear on paper;x\n02;1b;1,5;;method shown;y\n04;1a;;0.85;late;\n"
    write(folder / "overrides.csv", text)
    marks = grade(folder)
    assert totals(marks) == {"01": 8, "02": 7.5, "03": 3, "04": 2}
    assert not marks.students[2].provisional
    assert (folder / "overrides.csv").read_text(encoding="utf-8") == text
    before = [(o.student, o.points, o.reading) for o in read_overrides(folder)]
    OverridesFile.read(folder).adding(Override("02", "1b", Fraction(1, 2), reason="=again")).save()
    assert totals(grade(folder))["02"] == 6.5
    OverridesFile.read(folder).withdrawing(read_overrides(folder)[-1]).save()
    assert [(o.student, o.points, o.reading) for o in read_overrides(folder)] == before
    assert "Mine" in (folder / "overrides.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(("other", "status"), [("2,5", "correct"), ("2.5", "wrong"), ("3", "review")])
def test_other_answers_settle_a_comma(tmp_path, other, status):
    question = questions("least-squares") + 'parts = ["mean_x", "mean_y"]\ngiven = { x = [1, 1.468], y = [2, 3] }'
    out = generate(write(tmp_path / "exam.toml", HEAD + question), tmp_path / "out", count=1, pdf=False).folder
    (student,) = grade(out, write_grid(tmp_path / "a.csv", {"001": {"1a": "1,234", "1b": other}})).students
    assert student.parts["1a"].status == status


def test_a_student_who_sat_a_spare_or_another_paper(tmp_path):
    roster = write(tmp_path / "class.csv", "id,name\n01,Ada\n02,Bo\n03,Cy\n")
    exam = write(tmp_path / "exam.toml", HEAD + questions("least-squares"))
    out = generate(exam, tmp_path / "out", roster=roster, spares=2, pdf=False).folder
    keys = read_grid(out / "key.csv")
    write(out / "marking.toml", '[papers]\n"01" = "02"\n"03" = "spare-1"')
    marks = grade(out, write_grid(tmp_path / "a.csv", {"01": keys["02"], "spare-1": keys["spare-1"]}))
    assert (totals(marks), marks.absent) == ({"01": 5, "03": 5}, ("02",))


def test_a_corrected_theory_key_follows_each_students_shuffle(tmp_path):
    options = '[{{ text = "yes", right = {} }}, {{ text = "no", right = {} }}, {{ text = "maybe" }}]'
    question = f'[[question]]\nkind = "single"\ntext = "Well?"\noptions = {options.format("true", "false")}\n'
    out = generate(write(tmp_path / "exam.toml", HEAD + question), tmp_path / "out", count=8, pdf=False).folder
    assert set(totals(grade(out, out / "key.csv")).values()) == {1}
    write(out / "marking.toml", '[part.1a]\nkey = "B"')
    with pytest.raises(MlexamError, match="one key cannot fit all"):
        grade(out)
    write(out / "marking.toml", f"[question.1.corrected]\noptions = {options.format('false', 'true')}")
    marks = grade(out)
    assert set(totals(marks).values()) == {0}
    corrected = {student.id: {"1a": student.parts["1a"].key} for student in marks.students}
    assert set(totals(grade(out, write_grid(tmp_path / "a.csv", corrected))).values()) == {1}


def test_scanned_doubts_are_never_used(folder):
    write(folder / "scanned.csv", "student,1a,1b,1c,1d\n01,?0.85,!0.7,0.889,0.783\n")
    (student,) = grade(folder, folder / "scanned.csv").students
    assert [part.status for part in student.parts.values()] == ["review", "wrong", "correct", "review"]
