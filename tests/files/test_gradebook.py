import csv
import io
from fractions import Fraction
from pathlib import Path

import pytest

from mlexam.errors import MlexamError
from mlexam.files.gradebook import fill_gradebook

CANVAS = Path(__file__).parents[1] / "data" / "rosters" / "canvas-gradebook.csv"
MOODLE = """First name;Last name;ID number;Email address;Quiz: Midterm (Real);Quiz: Midterm (Percentage);\
Last downloaded from this course
Ada;King;0012345;ada@x.edu;-;-;1790000000
=Bo;Li;;bo@x.edu;-;-;1790000000
Cy;Wu;12345;cy@x.edu;3,5;17,5 %;1790000000
"""


def rows(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode()), delimiter=delimiter))


@pytest.fixture
def moodle(tmp_path):
    (tmp_path / "moodle.csv").write_text(MOODLE, encoding="utf-8")
    return tmp_path / "moodle.csv"


def test_canvas_changes_only_the_marked_cells():
    marks = {"0012345": Fraction(35, 2), "0098765": Fraction(2, 3), "240000031907": Fraction(5), "7": Fraction(1)}
    data, notices = fill_gradebook(CANVAS, marks, "midterm", Fraction(20))
    expected = rows(CANVAS.read_bytes())
    expected[3][5], expected[4][5] = "17.5", "0.66667"
    assert rows(data) == expected
    excused, missing = notices
    assert "excused" in excused and "no row for 7" in missing


def test_a_new_canvas_item_goes_before_the_totals():
    header, _, possible, first, second, *_ = rows(fill_gradebook(CANVAS, {"0012345": Fraction(0)}, "Final", 100)[0])
    assert header[5:8] == ["Midterm (5501)", "Final", "Assignments Current Points"]
    assert (possible[6], first[6], second[6]) == ("100", "0", "")


def test_other_points_and_replaced_grades_are_reported():
    points, replaced = fill_gradebook(CANVAS, {"0012345": Fraction(3)}, "Midterm (5501)", Fraction(40))[1]
    assert "out of 20.00" in points and "17.50" in replaced


@pytest.mark.parametrize("column", ["Midterm", "Quiz: Midterm", "quiz: midterm (real)"])
def test_moodle(moodle, column):
    marks = {"0012345": Fraction(15, 2), "b": Fraction(10)}
    data, notices = fill_gradebook(moodle, marks, column, Fraction(20), {"b": ["BO@x.edu"]})
    assert rows(data, ";")[1:] == [
        ["Ada", "King", "0012345", "ada@x.edu", "7.5", "-"],
        ["'=Bo", "Li", "", "bo@x.edu", "10", "-"],
        ["Cy", "Wu", "12345", "cy@x.edu", "3,5", "17,5 %"],
    ]
    assert notices == []


def test_a_new_moodle_item_and_an_id_without_its_zeros(moodle):
    moodle.write_text(MOODLE.replace("0012345", "7"), encoding="utf-8")
    data, (added, altered) = fill_gradebook(moodle, {"0012345": Fraction(1)}, "Resit", Fraction(5))
    assert [row[6:] for row in rows(data, ";")] == [["Resit"], [""], [""], ["1"]]
    assert "added" in added and "altered" in altered


@pytest.mark.parametrize(
    ("student", "column", "message"),
    [("0012345", "Final Score", "totals"), ("0012345", "id", "who the students are"), ("9", "Midterm", "none of")],
)
def test_refusals(student, column, message):
    with pytest.raises(MlexamError, match=message):
        fill_gradebook(CANVAS, {student: Fraction(1)}, column, Fraction(20))
