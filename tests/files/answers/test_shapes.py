import io
from datetime import datetime

import pytest
import xlsxwriter

from mlexam.errors import MlexamError

SCRIPT = ("007", {"1a": "0.50", "1b": ""})


def found(scripts):
    return [(script.student, script.answers) for script in scripts.scripts]


@pytest.mark.parametrize(
    "text",
    [
        "student,1a,1b\n007,0.50,-\n008,,\n",
        "Midterm, May\nQ1 results\n\n;Student ID;Name;Q1A;1 (b)\n;007;Ada;0.50;\n",
        "1b\t1a\tstudent\n\t0.50\t007\n",
        "student,1a,1b\n007,0.50\n",
        "student,1a,1a points,1b,\n007,0.50,2,,\n",
        "Timestamp,Username,Total score,What is your student ID?,1a) Slope,1a) Slope [Score],1b) Why?\n"
        "2026/10/04 10:15:00 AM GMT+5:30,a@x.edu,0 / 2,007,0.50,-- / 1,\n",
        "student,part,answer\n007,1a,0.50\n007,1B,\n",
        "Answer;Question;Part;ID\n0.50;1;a;007\n-;1;b;007\n",
        "# Midterm\nStudent: 007\nname: ____\n\n# 3 decimals\n1a: 0.50\n1b:\n",
        "student id = 007\n1A) 0.50\n1 (b)\n",
        "- 1a (slope): 0.50\n- 1b: -\nstudent: 007\n",
        "student:\n007\n1a:\n  0.50\n1b: ____\n",
        "<!DOCTYPE html><title>1b: x</title><p>student:&nbsp;007<br>1a: <s>3</s> <b>0.50</b></p><p>1b:</p>",
        "<table><tr><th>student</th><th>1a</th><th>1b</th></tr><tr><td>007</td><td>0.50</td><td></td></tr></table>",
        '{"student": "007", "answers": {"1a": 0.50, "1b": null}}',
        '// mine\n{"Student": "007", "1a": "0.50", "1b": "-"}',
        '[{"id": "007", "name": "Ada", "answers": [{"part": "1a", "answer": 0.50}, {"part": "1b"}]}]',
        '{"student": "007", "part": "1a", "answer": 0.50}\n{"student": "007", "part": "1b", "answer": ""}',
        '{"007": {"1a": 0.50, "1b": null}, "008": {"1a": null}}',
        '{"answers": {"007": {"1a": 0.50, "1b": null}}}',
        '```json\n{"exam": "Midterm", "students": [{"student": {"id": "007"}, "1a": 0.50, "1b": ""}]}\n```',
    ],
)
def test_every_shape_gives_the_same_script(read, text):
    scripts = read(text)
    assert (found(scripts), scripts.notices) == ([SCRIPT], [])


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("student: 1\n3a: It\n\n2b + 3 grows\n3: so\n2b: x\n", {"3a": "It\n\n2b + 3 grows\n3: so", "2b": "x"}),
        ('student: 1\n3a: "age, name, 1b\n', {"3a": '"age, name, 1b'}),
        ("student: 1\n1a .5\n3: yes", {"1a": ".5", "3a": "yes"}),
        ('student,3a\n1,"See\n1a: there"\n', {"3a": "See\n1a: there"}),
        ("<p>student: 1</p><![x]><p>1a: 2×10<sup>-3</sup> &lt; 1</p>", {"1a": "2×10^(-3) < 1"}),
        ("student,part,answer\n1,1a,0,5\n", {"1a": "0,5"}),
        ("student,1a,1b\n1,-,-\n", {"1a": "", "1b": ""}),
        ('{"student": 1, "1a": [[1, 2.0], [3, 4]], "1b": true}', {"1a": "[[1, 2.0], [3, 4]]", "1b": "true"}),
    ],
)
def test_answers_stay_as_typed(read, text, answers):
    assert found(read(text)) == [("1", answers)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("student: 1\n1a: x\nstudent: 2\n1a: y\n", [("1", {"1a": "x"}), ("2", {"1a": "y"})]),
        ("student,1a\n1,x\n\nstudent,1b,1a\n2,y,z\n", [("1", {"1a": "x"}), ("2", {"1b": "y", "1a": "z"})]),
        ("student,attempt,part,answer\n1,1,1a,x\n1,2,1a,y\n", [("1", {"1a": "x"}), ("1", {"1a": "y"})]),
        ('{"3": {"1a": "x"}, "4": {"1a": "y"}}', [("3", {"1a": "x"}), ("4", {"1a": "y"})]),
    ],
)
def test_several_scripts_in_a_file(read, text, expected):
    assert found(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "students", "notice"),
    [
        ("student,1a,9z\n1,x,y\n", ["1"], "unknown column '9z'"),
        ("student,1a,1A\n1,x,\n", ["1"], "2 columns are headed 1a"),
        ("student,1a\n,x\n", [""], "row 2 has answers but no student id"),
        ("Μητρώο,1a,1b\n1,x,y\n", ["1"], "taken from 'Μητρώο'"),
        ("student,1a,1b\n1,0,5,7\n2,3,4\n", ["2"], "row 2: the row of '1' has 4 cells"),
        ("student,1a,1b\n1,0,5,\n2,3,4\n", ["2"], "decimal commas"),
        ("student,part,answer\n1,1a,x\n1,9z,y\n", ["1"], "row 3: '9z' is not a part"),
        ("student,question,part,answer\n1,1,1a,x\n1,3,b,y\n", ["1"], "'3 b' is not a part"),
        ("student,part,answer\n1,1a,x\n1,1a,y\n", ["1"], "The later 'y' counts"),
        ("student: 1\n1a: x\n9z: y\n", ["1"], "line 3: '9z: y'"),
        ("student: 1\n1a:\n1b:\n", [], "no answers to mark"),
        ("student,1a\n1,\n", [], "no answers to mark"),
        ('{"student": 1, "1a": 2, "9z": 3}', ["1"], "'9z' not read"),
        ('{"student": 1, "1a": 2, "1a": 3}', ["1"], "answered twice"),
        ('[{"student": 1, "1a": 2}, {"1a": 3}]', ["1", ""], "entry 2 has answers but no student id"),
    ],
)
def test_notices(read, text, students, notice):
    scripts = read(text)
    assert [script.student for script in scripts.scripts] == students
    assert [notice in given for given in scripts.notices] == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no answers"),
        ("id,name\n1,Ada\n", "holds no answers"),
        ("007,1a,0.5\n007,1b,3\n", "holds no answers"),
        ("1a,1b\n1,2\n4,5\n", "no column says whose"),
        ('{"title": "Midterm"}', "holds no answers"),
        ('{"student": 1,\n"1a": }', "line 2, column 7"),
        ('{"1a":' + "[" * 50 + "]" * 50 + "}", "nested"),
        pytest.param('{"1a":' + "[" * 100_000, "nested", id="past the recursion limit"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(MlexamError, match=message):
        read(text)


def test_the_paper_that_was_sat(read):
    assert read("student: 1\npaper: spare-2\n1a: x").scripts[0].paper == "spare-2"


def test_microsoft_forms(read):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "m/d/yy h:mm:ss"}) as book:
        book.add_worksheet().write(0, 0, "Midterm")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ID", "Start time", "Completion time", "Email", "Name", "1a) Why", "Points - 1a) Why"])
        sheet.write_row(1, 0, [1, datetime(2026, 3, 4, 9), datetime(2026, 3, 4, 10), "a@x.edu", "Ada", 0.5, 1])
    scripts = read(data.getvalue())
    assert (found(scripts), scripts.notices) == ([("a@x.edu", {"1a": "0.5"})], [])
    assert (scripts.scripts[0].time, scripts.scripts[0].aliases) == (datetime(2026, 3, 4, 10), ())
