import csv
import json
import zipfile

import openpyxl
import pytest

from mlexam import MlexamError, generate, grade
from tests.support import HEAD, SCREENING, digests, read_grid, run, write

MOODLE = """First name,Last name,Email address,Quiz: Quiz (Real),Course total (Real)
Cy,C,cy@example.org,-,-
Ada,A,ada@example.org,-,-
Bo,B,bo@example.org,-,-
Di,D,di@example.org,-,-
"""
CANVAS = """Student,ID,SIS User ID,Section,Test 1 (5501),Final Score
    Points Possible,,,,8,
"B, Bo",1,s202,A,,
"A, Ada",2,s101,A,,
"""


def filled(folder, position):
    with (folder / "results" / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        return [row[position] for row in csv.reader(file)]


def sheet(folder):
    return openpyxl.load_workbook(folder / "results" / "marks.xlsx")["Marks"]


def test_the_workbook_has_the_marks_of_the_csv_as_numbers(folder, answers):
    grade(folder, answers)
    header, *rows = sheet(folder).values
    listed = read_grid(folder / "results" / "marks.csv")
    assert [[str("" if cell is None else cell) for cell in row] for row in rows] == [
        [student, *row.values()] for student, row in listed.items()
    ]
    assert [row[header.index("points")] for row in rows] == [8, 6, 1, None]
    shaded = [(cell.row, header[cell.column - 1]) for row in sheet(folder)[2:5] for cell in row if cell.fill.fill_type]
    assert shaded == [(4, "points"), (4, "1b")]


def test_ids_and_names_stay_text_in_the_workbook(tmp_path):
    people = {"007": "=1+1", "1e5": "https://example.org", "=2+2": "<r><t>x & y</r>"}
    roster = write(tmp_path / "class.csv", "id,name\n" + "".join(f"{id},{name}\n" for id, name in people.items()))
    out = generate(write(tmp_path / "e.toml", HEAD + SCREENING), tmp_path / "out", roster=roster, pdf=False).folder
    grade(out, out / "key.csv")
    cells = [row[:2] for row in sheet(out)[2:4]]
    assert {id.value: name.value.strip() for id, name in cells} == people
    assert {(cell.data_type, cell.hyperlink) for row in cells for cell in row} == {("s", None)}


def test_moodle_s_export_is_filled_in_a_copy(folder, answers, tmp_path):
    export = write(tmp_path / "moodle.csv", MOODLE)
    result = run("grade", folder, answers, "--gradebook", export)
    assert filled(folder, 3) == ["Quiz: Quiz (Real)", "1", "8", "6"]
    assert export.read_text(encoding="utf-8") == MOODLE
    assert "1 of the gradebook's totals are provisional" in result.stderr


def test_canvas_s_export_is_filled_under_the_named_item(folder, answers, tmp_path):
    export = write(tmp_path / "canvas.csv", CANVAS)
    result = run(
        "grade", folder, answers, "--gradebook", export, "--gradebook-item", "Test 1", "--no-reports", "--json"
    )
    assert filled(folder, 4) == ["Test 1 (5501)", "8", "6", "8"]
    assert "no row for s303" in result.stderr
    assert len(json.loads(result.stdout)["students"]) == 3


def test_many_replaced_grades_are_counted(tmp_path):
    rows = "".join(f"s{number},3\n" for number in range(8))
    export = write(tmp_path / "export.csv", f"ID number,Quiz\n{rows}")
    out = generate(write(tmp_path / "e.toml", HEAD + SCREENING), tmp_path / "out", roster=export, pdf=False).folder
    notices = grade(out, out / "key.csv", gradebook=export, reports=False).notices
    assert (len(notices), notices[-1]) == (6, f"{export}: 3 more earlier grades are replaced.")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("out/results/gradebook.csv", MOODLE, "Move it"),
        ("other.csv", MOODLE.replace("example", "elsewhere"), "lists none"),
        ("lost.csv", None, "lost.csv"),
    ],
)
def test_a_refused_export_changes_nothing(folder, answers, tmp_path, name, text, message):
    grade(folder, answers)
    if text:
        write(tmp_path / name, text)
    write(folder / "marking.toml", "[part.1b]\nfull_marks = true\n")
    before = digests(tmp_path)
    with pytest.raises(MlexamError, match=message):
        grade(folder, gradebook=tmp_path / name)
    assert digests(tmp_path) == before


def test_a_paper_s_number_is_not_taken_for_a_student(tmp_path):
    out = generate(write(tmp_path / "e.toml", HEAD + SCREENING), tmp_path / "out", count=2, pdf=False).folder
    with pytest.raises(MlexamError, match="no script has a student's id"):
        grade(out, out / "key.csv", gradebook=write(tmp_path / "canvas.csv", CANVAS))


def test_moodle_s_zip_gives_each_student_their_own_feedback(folder, answers, tmp_path):
    rows = (
        "Participant 71,Bo B,bo@example.org,\nParticipant 72,Ada A,ada@example.org,\nParticipant 73,D,di@example.org,"
    )
    worksheet = write(tmp_path / "grades.csv", f"Identifier,Full name,Email address,Grade\n{rows}\n")
    result = run("grade", folder, answers, "--moodle-worksheet", worksheet)
    assert "no row for s303" in result.stderr and "moodle-feedback.zip" in result.stdout
    with zipfile.ZipFile(folder / "results" / "moodle-feedback.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            f"Participant_{number}_assignsubmission_file_feedback.html": (
                folder / "results" / "feedback" / f"{student}.html"
            ).read_bytes()
            for student, number in (("s101", 72), ("s202", 71))
        }
    with pytest.raises(MlexamError, match="--no-reports"):
        grade(folder, moodle_worksheet=worksheet, reports=False)
    assert "moodle-feedback.zip was removed" in grade(folder).notices[-1]
