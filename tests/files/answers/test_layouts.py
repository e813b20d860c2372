"""Grids and forms that are laid out otherwise than ours, and must give the same answers."""

import pytest

from mlexam.errors import MlexamError
from tests.files.answers.test_hand_made import answers, workbook

ADA = {"1a": "1", "1b": "2", "2a": "a", "2b": "b", "3a": "3"}
ZOE = {"1a": "5", "1b": "6", "2a": "b", "2b": "a", "3a": "7"}
CLASS = {"0012345": ADA, "0098765": ZOE}
ROWS = "0012345,1,2,a,b,3\n0098765,5,6,b,a,7\n"
COLUMNS = "1a,1,5\n1b,2,6\n2a,a,b\n2b,b,a\n3a,3,7\n"

TABLES = [
    "student,Question 1,,Question 2,,Question 3\n,a,b,a,b,\n" + ROWS,
    ",Q1,,Q2,,Q3\nStudent ID,(a),(b),(a),(b),(a)\n" + ROWS,
    "Midterm\n\nstudent,1,1,2,2,3\nstudent,A,B,A,B,3\n" + ROWS,
    "Student,,Q1 (4 points),,Q2 (2 points),Q3\nID,a) Slope,b) Intercept,Part a,Part b,Error\n" + ROWS,
    "Midterm,1. Lines,,2. Trees,,3\nstudent,a,b,a,b,\n" + ROWS,
    "student,Question 1,,Question 2,,Question 3\n,1a,1b,2a,2b,3a\n" + ROWS,
    "name,id,Q1,,,Q2,,Q3,\n,,a,b,Total,a,b,answer,points\nAda,0012345,1,2,9,a,b,3,9\nZoe,0098765,5,6,9,b,a,7,9\n",
    "id,Q1,,Q2,,Q3\n,a,b,a,b\n0012345,1,2,a,b,3\nid,Q3,Q2,,Q1\n,,a,b,a,b\n0098765,7,b,a,5,6\n",
    "id,Q1,,Q2,,Q3,Q1 points,\n,a,b,a,b,a,a,b\n" + ROWS.replace("\n", ",9,9\n"),
    "part,0012345,0098765\n" + COLUMNS,
    "student,0012345,0098765\n" + COLUMNS,
    ",0012345,0098765\n" + COLUMNS,
    "Midterm,0012345,0098765\n" + COLUMNS,
    "Midterm 2026\n\nName,Ada King,Zoe Li\nStudent ID,0012345,0098765\n" + COLUMNS,
    "Part / Student,0012345,0098765\nname,Ada King,Zoe Li\n" + COLUMNS.replace("a,", "a:,", 1),
    "Question,Points,0012345,0098765\n1 (a),9,1,5\n1 (b),9,2,6\n2 (a),9,a,b\n2 (b),9,b,a\n3,9,3,7\n",
    "Question,Part,0012345,0098765\n1,a,1,5\n,b,2,6\n2,a,a,b\n,b,b,a\n3,,3,7\n",
    "student,1a,1b,2a,2b,3a,,student,1a,1b,2a,2b,3a\n0012345,1,2,a,b,3,,0098765,5,6,b,a,7\n",
    "student,1a,1b,2a,2b,3a\n---,---,---,---,---,---\n" + ROWS,
    "Student ID,Question No,Student answer\n"
    + "".join(f"{id * (part == '1a')},{part},{typed}\n" for id, own in CLASS.items() for part, typed in own.items()),
]


def as_page(text):
    rows = ("".join(f"<td>\n<p>{cell}</p></td>" for cell in line.split(",")) for line in text.splitlines())
    return "<html><table>" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table></html>"


SAVED = {
    "commas": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "workbook": lambda text: workbook([line.split(",") for line in text.splitlines()]),
    "one column": lambda text: workbook([[line] for line in text.splitlines()]),
    "web page": as_page,
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("text", TABLES)
def test_every_layout_gives_the_same_answers(read, text, saved):
    found = read(SAVED[saved](text))
    assert (answers(found), found.notices) == (CLASS, [])


def test_merged_headings(read):
    rows = [["student", "Question 1", None, "Question 3"], [None, "a", "b"], ["0012345", 1, 2, 3]]
    page = (
        "<table><tr><th rowspan=2>student<th colspan=2>Question 1<th rowspan=2>Question 3"
        "<tr><th>a<th>b<tr><td>0012345<td>1<td>2<td>3</table>"
    )
    for content in (workbook(rows, merged=["A1:A2", "B1:C1", "D1:D2"]), page):
        assert answers(read(content)) == {"0012345": {"1a": "1", "1b": "2", "3a": "3"}}


def test_choices_under_numbers_are_no_second_header(read):
    found = read("student,1a,2a,3\n1,1,2,a\n2,a,b,a\n")
    assert answers(found) == {"1": {"1a": "1", "2a": "2", "3a": "a"}, "2": {"1a": "a", "2a": "b", "3a": "a"}}


def test_a_letter_that_the_question_lacks_is_reported(read):
    found = read("student,Q1,,\n,a,b,c\n0012345,1,2,3\n")
    assert "unknown column '1c'" in found.notices[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("part;A1;B2\n1a;0,85;(1,3)\n1b;3,3;\n", {"A1": {"1a": "0,85", "1b": "3,3"}, "B2": {"1a": "(1,3)", "1b": ""}}),
        ("student,1,2,3\n1a,4,,6\n1b,7,,9\n", {"1": {"1a": "4", "1b": "7"}, "3": {"1a": "6", "1b": "9"}}),
        ('student,0012345\n1a,0,85\n1b,"(1, 2)"\n', {"0012345": {"1a": "0,85", "1b": "(1, 2)"}}),
        ("Question,Result,Working\n1a,0.5,\n1b,0.7,\n", {"answers": {"1a": "0.5", "1b": "0.7"}}),
        ("part,result,answer\n1a,wrong,0.5\n", {"answers": {"1a": "0.5"}}),
        ("Li, Zoe\n1a, 0.5\n1b, 0.7\n", {"answers": {"1a": "0.5", "1b": "0.7"}}),
    ],
)
def test_columns_of_students(read, text, expected):
    assert answers(read(text)) == expected


def test_a_transposed_grid_names_the_users_own_rows_and_columns(read):
    found = read("part,0012345,0098765\n1a,1,2\n9z,3,4\n")
    assert [script.place for script in found.scripts] == ["column 2", "column 3"]
    assert "column 1: unknown row '9z'" in found.notices[0]
    with pytest.raises(MlexamError, match="row 3 has more cells than the row of students"):
        read("part,0012345,0098765\n1a,1,2\n1b,0,5,4\n")


def test_a_sheet_for_each_student(read):
    book = workbook([], [["part", "answer"], ["1a", 1]], [["part", "answer"], ["1a", 5]], names=["Notes", *CLASS])
    assert answers(read(book)) == {"0012345": {"1a": "1"}, "0098765": {"1a": "5"}}


def test_a_forgotten_id_is_not_taken_from_the_row_above(read):
    found = read("student,part,answer\n0012345,1a,1\n,1a,5\n")
    assert answers(found) == {"0012345": {"1a": "1"}, "": {"1a": "5"}}
    found = read("student,part,answer\n0012345,1a,1\n0098765,1a,2\n0012345,1b,3\n,2a,4\n")
    assert answers(found)[""] == {"2a": "4"}


@pytest.mark.parametrize(
    "rest", ["2\nb) b", "2.\nb) b", "Trees (question 2)\nb) b", "Question 2 Trees\n- b) b", "Question 2\n2b: b"]
)
def test_a_heading_counts_when_its_first_part_is_skipped(read, rest):
    assert answers(read(f"student: 0012345\n1a: 1\n{rest}\n")) == {"0012345": {"1a": "1", "2b": "b"}}


@pytest.mark.parametrize(
    "text",
    [
        "student: 0012345\nQuestion 1\na) 1\nb) 2\n\nQuestion 2: Trees\n(a) a\n(b) b\nQuestion 3\n3\n",
        "student: 0012345\n1. a) 1\n   b) 2\n2. a) a\n   b) b\n3. 3\n",
        "student: 0012345\n1) a) 1\n   b) 2\n2) a) a\n   b) b\n3) 3\n",
        "student: 0012345\n1\na)\n1\nb) 2\n2\na) a\nb) b\n3: 3\n",
        "Student ID 0012345\n1a) 1\nb) 2\n2a: a\nb: b\n3a) 3\n",
        "student: 0012345\n1.\na. 1\nb.\n2\n2. Trees\na. a\nb. b\n3: 3\n",
        "student: 0012345\n## Question 1\na) 1\nb) 2\n## Question 2\na) a\nb) b\n3a) 3\n",
        "**student:** 0012345\n**1a:** 1\n**1b**: 2\n\n-----\nQuestion 2\n2a: a\n2b: b\n3a: 3\n",
    ],
)
def test_forms_typed_freely(read, text):
    for content in (text, workbook([[line] for line in text.splitlines()])):
        found = read(content)
        assert (answers(found), found.notices) == ({"0012345": ADA}, [])


@pytest.mark.parametrize(
    "rest", ["a) bias\nb) variance", "b) variance\n1b:", "2. Count the rows\nb) again", "Question 2 has the same data"]
)
def test_a_list_in_a_long_answer_stays_there(read, rest):
    [script] = read(f"student: 0012345\n1a: Reasons\n{rest}\n").scripts
    assert script.answers["1a"] == "Reasons\n" + rest.removesuffix("\n1b:")


@pytest.mark.parametrize("last", ["2. Variance", "2.", "Question 2 has the same data", "2. Variance\na) of the data"])
def test_the_last_line_of_an_answer_is_no_heading_of_the_next_question(read, last):
    [script] = read(f"Paper 2026\nstudent: 0012345\n1b:\n{last}\n\n# The slope\n2a: 3\n").scripts
    assert (script.answers, script.paper) == ({"1b": last, "2a": "3"}, None)


@pytest.mark.parametrize("line", ["3. A", "3) A", "Q3 A", "3: A"])
def test_a_letter_after_a_question_of_one_part_is_its_answer(read, line):
    assert answers(read(f"student: 0012345\n1a: 1\n{line}\n")) == {"0012345": {"1a": "1", "3a": "A"}}
