import os
import shutil

import openpyxl
import pytest

from mlexam import MlexamError, generate, grade, totals
from tests.support import HEAD, SCREENING, read_grid, run, write

KEYS = ["0.85", "0.8", "0.889", "0.842"]
# How many of the four parts each student has right. A half is an answer that waits for review.
RIGHT = {
    "one": {"01": 4, "02": 1, "03": 2},
    "two": {"01": 2, "02": 3},
    "final": {"01": 3, "02": 1, "03": 2.5},
    "resit": {"1": 1, "02": 4},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    for name, students in RIGHT.items():
        exam = write(home / f"{name}.toml", HEAD + SCREENING.replace("8", "16" if name == "resit" else "8"))
        ids = students if name == "resit" else ["01", "02", "03", "04"]
        roster = write(home / "class.csv", "id,name\n" + "".join(f"{id},=Student {int(id)}\n" for id in ids))
        generate(exam, home / name, roster=roster, pdf=False, solutions=False)
        rows = [[id, *KEYS[: int(n)], *["0.1 or 0.2"] * (n % 1 > 0), "", "", "", ""][:5] for id, n in students.items()]
        answers = write(home / "answers.csv", "student,1a,1b,1c,1d\n" + "\n".join(map(",".join, rows)))
        grade(home / name, answers, reports=False)
    return home


@pytest.fixture(autouse=True)
def in_course(course, monkeypatch):
    monkeypatch.chdir(course)


def points(**options):
    return [student.points for student in totals(["one", "two", "final"], **options).students]


def test_the_plain_sum_flags_absent_and_provisional(tmp_path):
    assert run("totals", "one", "two", "final", "--out", tmp_path / "all.csv").exit_code == 0
    rows = read_grid(tmp_path / "all.csv")
    assert [(row["points"], row["status"], row["absent"], row["provisional"]) for row in rows.values()] == [
        ("18", "marked", "", ""),
        ("10", "marked", "", ""),
        ("8", "provisional", "two", "final"),
        ("0", "absent", "one; two; final", ""),
    ]


def test_weights_and_dropping_the_lowest():
    weights = {"one": 10, "two": 10, "final": "80%"}
    assert points(weights=weights) == [10 + 5 + 60, 2.5 + 7.5 + 20, 5 + 40, 0]
    assert points(weights=weights, drop_lowest=1, among=["one", "two"]) == [20 + 60, 15 + 20, 10 + 40, 0]
    assert points(drop_lowest=1) == [14, 8, 8, 0]


def test_a_resit_is_scaled_and_finds_an_id_without_its_zero():
    assert points(resits={"final": "resit"}) == [14, 16, 8, 0]
    assert points(resits={"final": "resit"}, keep_better=True) == [18, 16, 8, 0]
    result = totals(["final", "resit"], resits={"final": "resit"})
    assert [(each.points, each.resits) for each in result.students[1:3]] == [(8, ("resit",)), (4, ())]
    assert "'1' is taken to be the student '01'" in result.notices[0]


def test_grades_in_a_workbook(tmp_path):
    options = ["--boundary", "A=75", "--boundary", "B=41.67", "--boundary", "F=0"]
    assert run("totals", "one", "two", "final", *options, "--out", tmp_path / "all.xlsx").exit_code == 0
    _, *rows = openpyxl.load_workbook(tmp_path / "all.xlsx").active.rows
    assert [(row[0].value, row[5].value, row[6].value or None) for row in rows] == [
        ("01", 75, "A"),
        ("02", 41.66, "F"),
        ("03", 33.33, "F"),
        ("04", 0, None),
    ]
    assert rows[0][1].data_type == "s"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"one": 1}}, "two has no weight"),
        ({"weights": {"on": 1}}, "Did you mean 'one'"),
        ({"weights": {"one": "nan"}}, "should be a number"),
        ({"drop_lowest": 3}, "from 0 to 2"),
        ({"resits": {"one": "one"}}, "cannot be a resit"),
        ({"out": "class.csv"}, "already exists"),
        ({"out": "all.pdf"}, ".csv or .xlsx"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(MlexamError, match=message):
        points(**options)


def test_decisions_that_are_not_in_the_marks_yet(tmp_path):
    folder = shutil.copytree("one", tmp_path / "one")
    os.utime(write(folder / "marking.toml", ""), (2**32, 2**32))
    assert "newer than its marks" in totals([folder]).notices[0]
