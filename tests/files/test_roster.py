import json
from pathlib import Path

import pytest
import xlsxwriter

from mlexam.errors import MlexamError
from mlexam.files.roster import read_roster

SAMPLES = Path(__file__).parents[1] / "data" / "rosters"
EXPECTED = json.loads((SAMPLES / "expected-ids.json").read_text(encoding="utf-8"))
PAIR = [("0012345", "Ada King"), ("0098765", "Zoë Müller")]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "class.csv").write_text(text, encoding="utf-8")
        return read_roster(tmp_path / "class.csv", **options)

    return read


def people(roster):
    return [(student.id, student.name) for student in roster.students]


@pytest.mark.parametrize(("name", "ids"), EXPECTED.items())
def test_exports(name, ids):
    roster = read_roster(SAMPLES / name)
    assert [student.id for student in roster.students] == ids
    assert "José" in roster.students[0].name and "García Núñez" in roster.students[0].name
    assert not any("left out" in notice for notice in roster.notices)


def test_aliases_other_columns_and_summary():
    roster = read_roster(SAMPLES / "canvas-gradebook.csv")
    assert roster.students[0].aliases == ("48101", "jgarcia", "García Núñez, José")
    assert roster.students[0].columns["Section"] == "ML 101 Section 1"
    assert roster.summary.endswith("5 students, ids from 'SIS User ID', names from 'Student'.")


@pytest.mark.parametrize(
    "text",
    [
        " STUDENT_ID ; Full Name \n\n0012345;Ada  King\n;\n'0098765;Zoe\u0308 Müller\n",
        "Students\nCourse:,ML 101\nName:,Prof. Bayes\n\nid,name\n0012345,Ada King\nid,name\n0098765,Zoë Müller\n",
        "Nr.;Name;Vorname;Matr.-Nr.\n1;King;Ada;0012345\n2;Müller;Zoë;0098765\n",
        "Apellido(s),Nombre,Número de ID\nKing,Ada,0012345\nMüller,Zoë,0098765\n",
        "Α/Α,Όνομα,Επώνυμο,Μητρώο\n1,Ada,King,0012345\n2,Zoë,Müller,0098765\n",
        "Τάξη 2026\nΜητρώο,Όνομα\n0012345,Ada King\n0098765,Zoë Müller\n",
        "student,id\nAda King,0012345\nZoë Müller,0098765\n",
        "student,name,email\n0012345,Ada King,a@x.edu\n0098765,Zoë Müller,z@x.edu\n",
        "id,name\n0012345.0,Ada King\n0098765.0,Zoë Müller\n",
        "```csv\nid,name\n0012345,Ada King\n0098765,Zoë Müller\n```\n",
    ],
)
def test_ways_of_saving_give_the_same_class(read, text):
    roster = read(text)
    assert (people(roster), roster.notices) == (PAIR, ())


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("0012345,Ada King\n0098765,Zoë Müller\n", "no header"),
        ("Class list\nAda King,0012345,Student\nZoë Müller,0098765,Student\n", "row 2 is the first"),
        ("id,name\n0012345,Ada King\n,Bo Li\n0098765,Zoë Müller\n", "row 3 (Bo Li) was left out: it has no id"),
        ("id,name\n0012345,Ada King\n0098765,Zoë Müller\nTotal,2\n", "not a student"),
        ("id,name\n0012345,Ada King\n0098765,Zoë Müller\nPrinted on 3 May\n", "not a student"),
        ("id,name\n0012345,Ada King\n0098765,Zoë Müller\n0012345,Ada King\n", "duplicate of row 2"),
        ("id,name,role\n7,T Bayes,Teacher\n0012345,Ada King,Student\n0098765,Zoë Müller,Student\n", "role"),
    ],
)
def test_what_is_left_out_or_assumed_is_reported(read, text, notice):
    roster = read(text)
    assert people(roster) == PAIR
    assert [notice in given for given in roster.notices] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0012345\n0098765\n", [("0012345", ""), ("0098765", "")]),
        ("ML, 2026\nid\nab\ncd\n", [("ab", ""), ("cd", "")]),
        ("name\nAda King\nBo Li\n", [("Ada King", ""), ("Bo Li", "")]),
        ("Last,First\nLee,Ann\nLee,Bo\n", [("Ann Lee", ""), ("Bo Lee", "")]),
        ("Name;Vorname\nLee;Ann\nLi;Bo\n", [("Ann Lee", ""), ("Bo Li", "")]),
        ("Code_etudiant;Nom_patronymique;Prenom\n1;LEE;ANN\n", [("1", "ANN LEE")]),
        ("id,name\n1,Ada\n", [("1", "Ada")]),
        ("id,name\n1,King, Ada\n2,Bo\n", [("1", "King, Ada"), ("2", "Bo")]),
        ("username,name\nnan,Nan Li\nsum,Su Ma\n", [("nan", "Nan Li"), ("sum", "Su Ma")]),
        ("id,name\n../x,A\n=1+1,B\nCON,C\n12,D\n", [("../x", "A"), ("=1+1", "B"), ("CON", "C"), ("12", "D")]),
        ("name,ID number,email\nA,,a@x.edu\nB,,b@x.edu\n", [("a@x.edu", "A"), ("b@x.edu", "B")]),
    ],
)
def test_small_and_odd_lists(read, text, expected):
    assert people(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,A\n1,B\n", r"row 3: the id '1' is a duplicate of '1' in row 2"),
        ("id,name\nab1,A\nAB1,A\n", "letter case"),
        ("id;name\n2,4E+11;A\n", r"row 2: '2,4E\+11'.*Format the column as text"),
        ("Όνομα,Μητρώο,Τηλέφωνο\nA,0012345,5550101\nB,0098765,5550102\n", "not clear.*--id-column"),
        ("name,id\nKing, Ada,1\nBo,2\n", "row 2 has more cells"),
        ("id,name\n", "lists no students"),
        ("", "lists no students"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(MlexamError, match=message):
        read(text)


def test_damage_by_a_spreadsheet(read):
    with pytest.raises(MlexamError, match="row 6"):
        read_roster(SAMPLES / "german-excel-damaged-cp1252.csv")
    zeros, letters = read("id,name\n12345,A\n2400117,??\n2400258,C\n").notices
    assert "12345" in zeros and "2400117" in letters


def test_students_who_seem_to_have_left_are_named(read):
    roster = read("id,name,Status,Suspended\n1,Drop Li,Enrolled,\n2,Bo,Withdrawn,\n3,Cy,dropped,\n4,Di,Active,Yes\n")
    assert len(roster.students) == 4
    assert "papers: 2 (Bo, Withdrawn), 3 (Cy, dropped), 4 (Di, Suspended)." in roster.notices[0]


def test_half_a_name_is_pointed_out(read):
    assert "'Prenom' alone" in read("id,Patronyme,Prenom\n1,LEE,ANN\n").notices[0]


def test_chosen_columns(read):
    text = "id,Badge,Nick\n1,b7,Ada\n2,b8,Bo\n"
    assert people(read(text, id_column="badge", name_columns=["3"])) == [("b7", "Ada"), ("b8", "Bo")]
    with pytest.raises(MlexamError, match="Did you mean 'Badge'"):
        read(text, id_column="Bagde")


def test_a_cover_sheet_and_a_hidden_one_do_no_harm(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "class.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["Midterm", "Room 4", "Monday", "Closed book"])
        old = book.add_worksheet()
        old.write_column(0, 0, ["id", "1", "2", "3"])
        old.write_column(0, 1, ["name", "A", "B", "C"])
        old.hide()
        sheet = book.add_worksheet()
        for number, row in enumerate([("id", "name"), *PAIR]):
            sheet.write_row(number + 2, 1, row)
    assert people(read_roster(tmp_path / "class.xlsx")) == PAIR


@pytest.mark.parametrize(
    "text",
    [
        "0012345 Ada King\n0098765 Zoë Müller\n",
        "ID       Name\n0012345  Ada King\n0098765  Zoë Müller\n",
        "Machine learning\n1. Ada King (0012345)\n2. Zoë Müller - 0098765\n",
        '"id,name"\n"0012345,Ada King"\n"0098765,Zoë Müller"\n',
        "| id | name |\n|---|---|\n| 0012345 | Ada King |\n| 0098765 | Zoë Müller |\n",
        "<table><tr><th>ID<th>Name<tr><td>0012345<td>Ada&nbsp;King<tr><td>0098765<td>Zo&euml; Müller</table>",
        "Student ID,Name,\n,First,Last\n0012345,Ada,King\n0098765,Zoë,Müller\n",
        "ML101 Machine Learning\n0012345 Ada King\n0098765 Zoë Müller\n",
        "Class list 2026/27\n0012345 Ada King ada@x.edu\n0098765 Zoë Müller zoe@x.edu\n",
        "Student,,Tutor,\nID,Name,ID,Name\n0012345,Ada King,9001,Dr X\n0098765,Zoë Müller,9001,Dr X\n",
        "<table><tr><th>id<th>name<tr><td>0012345<sup>*</sup><td>Ada King<tr><td>0098765<td>Zoë Müller</table>",
        "id,name,,id,name,notes\n0012345,Ada King,,0098765,Zoë Müller,extra time\n",
        "id,name,,id,name\n0012345,Ada King,,0098765,Zoë Müller\n",
        "id,name\n0012345,Ada King\n\nID,Name,\n0098765,Zoë Müller\n",
        "id,name\n0012345,Ada King\n\nname,id\nZoë Müller,0098765\n",
        "Name:,Dr Li\nDate:,2026-01-05\n\n0012345,Ada King\n0098765,Zoë Müller\n",
        "ID,Name,Enrolment No.\n1,Ada King,0012345\n2,Zoë Müller,0098765\n",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#0012345,King,Ada,#\n#0098765,Müller,Zoë,#\n",
    ],
)
def test_lists_that_are_not_one_plain_table(read, text):
    assert people(read(text)) == PAIR


@pytest.mark.parametrize("names", [("King, Ada", "Li, Bo"), ("Ada King", "Martin King, Jr."), ("LI", "Bo Li")])
def test_typed_names_keep_their_commas_and_capitals(read, names):
    expected = list(zip(("0012345", "0098765"), names, strict=True))
    assert people(read("\n".join(map(" ".join, expected)))) == expected


def test_addresses_pasted_from_a_mail(read):
    assert people(read("zoe@x.edu; Bo Li <bo@x.edu>")) == [("zoe@x.edu", ""), ("bo@x.edu", "Bo Li")]
    pasted = read('Ada King <ada@x.edu>; "Müller, Zoë" <zoe@x.edu>')
    assert people(pasted) == [("ada@x.edu", "Ada King"), ("zoe@x.edu", "Müller, Zoë")]
    assert people(read("a@x.edu; b@x.edu; c@x.edu")) == [("a@x.edu", ""), ("b@x.edu", ""), ("c@x.edu", "")]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('title = "Midterm"\n\n[[question]]\ntemplate = "id3"\n', "TOML"),
        ('[[question]]\ntemplate = "id3"\n', "TOML"),
        ("# After the exam\n[part.1a]\ndrop = true\n", "TOML"),
        ('[\n{"id": "0012345", "name": "Ada"},\n{"id": "0098765", "name": "Zoë"}]', "JSON"),
        ('{"format": 1}', "JSON"),
        ("students:\n  - id: 0012345\n    name: Ada\n", "YAML"),
        ('<?xml version="1.0"?>\n<quiz>\n</quiz>', "XML"),
        ("# Midterm\nstudent: 0012345\n\n# The slope\n1a: \n", "a form"),
    ],
)
def test_another_kind_of_file_is_refused(read, text, kind):
    with pytest.raises(MlexamError, match=f"is {kind}.*not a class list"):
        read(text)


@pytest.mark.parametrize(("name", "encoding"), [("Małgorzata", "cp1250"), ("Müller", "mac-roman"), ("Иван", "cp1251")])
def test_a_name_in_another_code_page_is_pointed_out(tmp_path, name, encoding):
    (tmp_path / "class.csv").write_bytes(f"id,name\n1,{name}\n".encode(encoding))
    assert "--encoding" in read_roster(tmp_path / "class.csv").notices[0]
    roster = read_roster(tmp_path / "class.csv", encoding=encoding)
    assert (people(roster), roster.notices) == ([("1", name)], ())
