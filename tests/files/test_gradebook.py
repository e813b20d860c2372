from fractions import Fraction
from pathlib import Path

import pytest

from mlexam.errors import MlexamError
from mlexam.files.exports import participant_numbers
from mlexam.files.gradebook import fill_gradebook

SAMPLES = Path(__file__).parents[1] / "data" / "rosters"
CANVAS = SAMPLES / "canvas-gradebook.csv"
MOODLE = """First name;Last name;ID number;Email address;Quiz: Midterm (Real);Quiz: Midterm (Percentage);\
Essay (Real);Last downloaded from this course
Ada;King;0012345;ada@x.edu;-;-;4;1790000000
=Bo;Li;;bo@x.edu;-;-;5;1790000000
Cy;Wu;12345;cy@x.edu;3,5;17,5 %;6;1790000001
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,Essay Points Grade <Numeric MaxPoints:5>,\
Quiz Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator
#0012345,#ada,King,4,,#
#0098765,#bo,Li,5,,#
"""


@pytest.fixture
def fill(tmp_path):
    """The lines of the file to import, and the notices. Unless told, student 0012345 has 7.5 of 20."""

    def fill(export, item, marks=None, aliases=None):
        if isinstance(export, str):
            (tmp_path / "export.csv").write_text(export, encoding="utf-8")
            export = tmp_path / "export.csv"
        data, notices = fill_gradebook(export, marks or {"0012345": Fraction(15, 2)}, item, Fraction(20), aliases)
        return data.decode().splitlines(), notices

    return fill


def test_canvas_gets_one_item_and_only_the_marked_students(fill):
    marks = {"0012345": Fraction(35, 2), "0098765": Fraction(2, 3), "240000031907": Fraction(5), "7": Fraction(1)}
    lines, (missing, excused) = fill(CANVAS, "midterm", marks)
    assert lines == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Midterm (5501)",
        "Points Possible,,,,,20.00",
        '"García Núñez, José",48101,0012345,jgarcia,ML 101 Section 1,17.5',
        '"Müller, Zoë",48102,0098765,zmueller,ML 101 Section 1,0.66667',
    ]
    assert "excused" in excused and "no row for 7" in missing


def test_a_new_canvas_item_has_the_exams_points(fill):
    assert [line.split(",")[-1] for line in fill(CANVAS, "Final")[0]] == ["Final", "20", "7.5"]


def test_other_points_and_replaced_grades_are_reported():
    replaced, points = fill_gradebook(CANVAS, {"0012345": Fraction(3)}, "Midterm (5501)", Fraction(40))[1]
    assert "out of 20.00" in points and "17.50" in replaced


def test_canvass_own_id_is_no_student_number(fill):
    export = 'Student,ID,SIS User ID,Section,Quiz (1)\n"King, Ada",1002,1001,A,\n"Wu, Cy",1003,,A,\n"Li, Bo",7,,A,\n'
    marks = {"1001": Fraction(1), "1002": Fraction(2), "1003": Fraction(3), "1004": Fraction(4)}
    lines, [missing] = fill(export, "Quiz", marks, {"1003": ["Di Fox"], "1004": ["7"]})
    assert lines[1:] == ['"King, Ada",1002,1001,A,1', '"Li, Bo",7,,A,4']
    assert "no row for 1002, 1003" in missing


@pytest.mark.parametrize("item", ["Midterm", "Quiz: Midterm", "quiz: midterm (real)"])
def test_moodle_gets_one_item_and_no_time_of_download(fill, item):
    header = "First name;Last name;ID number;Email address;Quiz: Midterm (Real)"
    assert fill(MOODLE, item) == ([header, "Ada;King;0012345;ada@x.edu;7.5"], [])


@pytest.mark.parametrize(
    "item",
    ["Cuestionario:Quiz (Real)", "Test : Quiz (Brut)", "Quiz (Punkte)", "小テスト：Quiz（実数）", "Τεστ: Quiz (Τιμή)"],
)
def test_moodles_item_is_found_in_any_language(fill, item):
    export = f"Όνομα,Επώνυμο,Ταχυδρομείο,{item},Λήψη,Remarks\nAda,King,ada@x.edu,-,1790000000,resit\n"
    lines, notices = fill(export, "Quiz", aliases={"0012345": ["ADA@x.edu"]})
    assert (lines, notices) == ([f"Όνομα,Επώνυμο,Ταχυδρομείο,{item},Remarks", "Ada,King,ada@x.edu,7.5,resit"], [])


def test_moodle_is_never_given_an_empty_identifier(fill):
    marks = {"0012345": Fraction(1), "b": Fraction(2)}
    lines, [advice] = fill(MOODLE, "Midterm", marks, {"b": ["bo@x.edu"]})
    assert lines[1:] == ["Ada;King;ada@x.edu;1", "'=Bo;Li;bo@x.edu;2"]
    assert "by 'Email address'" in advice
    lines, [_, by_hand] = fill(MOODLE.replace("ada@x.edu", ""), "Midterm", marks, {"b": ["bo@x.edu"]})
    assert lines[1:] == ["Ada;King;0012345;1"] and "row 3" in by_hand


def test_a_new_moodle_item_and_an_id_without_its_zeros(fill):
    lines, (added, altered) = fill(MOODLE.replace("0012345", "7"), "Resit")
    assert lines == ["First name;Last name;ID number;Email address;Resit", "Cy;Wu;12345;cy@x.edu;7.5"]
    assert "out of 100" in added and "altered" in altered


def test_of_two_rows_with_one_id_the_address_decides_or_neither_is_filled(fill):
    export, marks = MOODLE.replace(";12345", ";0012345").replace("Li;", "Li;9"), {"0012345": 1, "9": 2}
    assert fill(export, "Midterm", marks, {"0012345": ["cy@x.edu"]})[0][2] == "Cy;Wu;0012345;cy@x.edu;1"
    lines, [several] = fill(export, "Midterm", marks)
    assert len(lines) == 2 and "several rows for 0012345" in several


def test_blackboard_keeps_the_items_number(fill):
    lines, _ = fill(SAMPLES / "blackboard-grade-center.xls", "Midterm")
    assert len(lines) == 2 and lines[1].endswith(',"7.5"')
    assert '"Username"' in lines[0] and lines[0].endswith('"Midterm [Total Pts: 20] |700123"')
    export = "Username,Student ID,A [Total Pts: 5 Score] |1,B [Total Pts: 9 Score] |2\nada,0012345,3,\n"
    lines, [points] = fill(export, "B")
    assert lines == ['"Username","Student ID","B [Total Pts: 9 Score] |2"', '"ada","0012345","7.5"']
    assert "out of 9" in points and "text column" in fill(export, "C")[1][0]


@pytest.mark.parametrize(("item", "heading"), [("Quiz", " <Numeric MaxPoints:20 Weight:10>"), ("Resit", "")])
@pytest.mark.parametrize("student", ["0012345", "ada"])
def test_brightspace_ends_each_line_with_its_indicator(fill, item, heading, student):
    assert fill(BRIGHTSPACE, item, {student: Fraction(3)})[0] == [
        f"OrgDefinedId,Username,{item} Points Grade{heading},End-of-Line Indicator",
        "#0012345,#ada,3,#",
    ]


def test_moodle_is_known_by_its_headings_alone(fill):
    export = "Vorname,Nachname,ID-Nummer,Test: Quiz (Punkte),Kurs gesamt (Punkte)\nAda,King,0012345,-,3\n"
    assert fill(export, "Quiz")[0] == ["Vorname,Nachname,ID-Nummer,Test: Quiz (Punkte)", "Ada,King,0012345,7.5"]


def test_a_list_of_names_alone_is_filled(fill):
    lines, _ = fill("Last,First\nLee,Ann\nLee,Bo\n", "Quiz", {"Bo Lee": 3})
    assert lines == ["Last,First,Quiz", "Lee,Ann,", "Lee,Bo,3"]


def test_any_other_table_is_copied_whole(fill):
    export = "\nXX_CONTEXTE_XX\nSession;1\n\nCode_etudiant;Prenom;Note;Bareme\n0012345;ADA;;20\n0098765;BO;9;20\n"
    assert fill(export, "Note") == (export.replace("ADA;", "ADA;7.5").splitlines(), [])


@pytest.mark.parametrize(
    ("export", "item", "message"),
    [
        (CANVAS, "Final Score", "totals"),
        (CANVAS, "id", "who the students are"),
        (MOODLE.replace("12345", "9"), "Midterm", "none of"),
        (MOODLE.replace("Essay", "Assignment: Midterm"), "Midterm", "could be"),
    ],
    ids=range(4),
)
def test_refusals(fill, export, item, message):
    with pytest.raises(MlexamError, match=message):
        fill(export, item)


@pytest.mark.parametrize(
    ("heading", "word"), [("Identifier", "Participant "), ("Kennung", "Teilnehmer/in"), ("ID", "参加者")]
)
def test_a_worksheet_gives_participants_numbers_and_never_takes_them_for_ids(tmp_path, heading, word):
    worksheet = tmp_path / "grades.csv"
    worksheet.write_text(f"{heading},Name,Mail,Grade\n{word}7,Ada,a@x.edu,\n{word}8,Bo,b@x.edu,\n", encoding="utf-8")
    assert participant_numbers(worksheet, ["8", "7"], {"8": ["a@x.edu"]}, notices := []) == {"8": "7"}
    assert "no row for 7" in notices[0]


@pytest.mark.parametrize("text", ["id,name\nstu7,Ada\nstu8,Bo\n", MOODLE])
def test_a_class_list_is_no_worksheet(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    with pytest.raises(MlexamError, match="not a grading worksheet"):
        participant_numbers(tmp_path / "class.csv", ["stu7"], {}, [])
