"""No script is lost, left out in silence, or marked against data that its student did not see."""

import re
import zipfile

import openpyxl
import pytest

from mlexam import MlexamError, generate, grade
from tests.support import HEAD, SCREENING, questions, read_grid, run, write, write_grid

HEADER, RIGHT = "student,1a,1b,1c,1d\n", "0.85,0.8,0.889,0.842"


@pytest.fixture
def folder(tmp_path):
    return generate(write(tmp_path / "exam.toml", HEAD + SCREENING), tmp_path / "out", count=3, pdf=False).folder


def marked(folder, *files, **options):
    marks = grade(folder, files, reports=False, **options)
    return {student.id: student.points for student in marks.students}, " ".join(marks.notices)


def right(path, *students):
    return write(path, HEADER + "".join(f"{student},{RIGHT}\n" for student in students))


def type_into_grid(folder, row, answers):
    book = openpyxl.load_workbook(folder / "answers.xlsx")
    for column, text in enumerate(answers.split(","), [cell.value for cell in book.active[1]].index("1a") + 1):
        book.active.cell(row + 1, column, text)
    book.save(folder / "answers.xlsx")


def test_a_corrected_grid_is_read_again(folder):
    type_into_grid(folder, 1, RIGHT.replace("0.85", "0.58"))
    assert marked(folder, folder / "answers.xlsx") == ({"001": 6}, "")
    type_into_grid(folder, 1, RIGHT)
    assert marked(folder) == ({"001": 8}, "")


def test_a_student_typed_in_beside_scanned_ones_is_marked_or_named(folder):
    scanned = right(folder / "scanned.csv", "001")
    assert marked(folder) == ({"001": 8}, "")
    type_into_grid(folder, 2, RIGHT)
    assert "answers.xlsx was not named" in marked(folder, scanned)[1]
    assert marked(folder) == ({"001": 8, "002": 8}, "")


def test_a_changed_file_outside_the_folder_is_named_and_not_read(folder):
    file = right(folder.parent / "download.csv", "001")
    marked(folder, file)
    right(file, "002")
    totals, notices = marked(folder)
    assert (totals, "download.csv has changed" in notices) == ({"001": 8}, True)
    assert marked(folder, file, add=True) == marked(folder) == ({"001": 8, "002": 8}, "")
    file.unlink()
    assert marked(folder) == ({"001": 8, "002": 8}, "")


def test_a_late_file_alone_can_be_undone_with_the_command_that_is_shown(folder):
    first, late = right(folder.parent / "first.csv", "001", "002"), right(folder.parent / "late.csv", "003")
    write(folder / "overrides.csv", "student,part,points\n001,1a,1\n")
    marked(folder, first)
    first.unlink()
    totals, notices = marked(folder, late)
    assert totals == {"003": 8}
    assert run(*re.search(r"bring them back: mlexam (.*) \(", notices)[1].split(), "--no-reports").exit_code == 0
    assert marked(folder) == ({"001": 7, "002": 8, "003": 8}, "")


def test_add_keeps_the_earlier_scripts_and_a_new_attempt_counts(folder):
    marked(folder, right(folder.parent / "first.csv", "001", "002"))
    late = write(folder.parent / "late.csv", f"{HEADER}002,0.85,-,-,-\n003,{RIGHT}\n")
    assert "more than one attempt" in run("grade", folder, late, "--add", "--no-reports").stderr
    assert marked(folder)[0] == {"001": 8, "002": 2, "003": 8}


@pytest.mark.parametrize("name", ["other", "other/key.csv", "other/results", "other/results/marks.csv", "out", "."])
def test_an_exam_folder_is_no_answer_file(folder, name):
    other = generate(folder.parent / "exam.toml", folder.parent / "other", count=3, pdf=False).folder
    marked(other, other / "key.csv")
    marked(folder, right(folder.parent / "first.csv", "001"))
    with pytest.raises(MlexamError, match=r"keys|holds marks"):
        marked(folder, folder.parent / name)
    assert marked(folder)[0] == {"001": 8}


def test_a_students_file_may_be_called_exam_json(folder):
    write(folder.parent / "in/ada/exam.json", '{"student": "001", "answers": {"1a": 0.85}}')
    assert marked(folder, folder.parent / "in")[0] == {"001": 2}


def test_answers_to_another_seed_draw_a_warning(tmp_path):
    first, second = (
        generate(
            write(tmp_path / "e.toml", head + questions("least-squares")), tmp_path / name, count=8, pdf=False
        ).folder
        for name, head in (("a", HEAD), ("b", HEAD.replace("830", "831")))
    )
    answers = write_grid(tmp_path / "answers.csv", read_grid(first / "key.csv"))
    assert marked(first, answers)[1] == ""
    assert "seem to be for another exam" in marked(second, answers)[1]


def test_stored_scripts_are_never_marked_against_other_data(tmp_path):
    exam = write(tmp_path / "e.toml", HEAD + questions("least-squares"))
    folder = generate(exam, tmp_path / "out", count=4, pdf=False).folder
    keys = read_grid(folder / "key.csv")
    before = marked(folder, write_grid(folder / "typed.csv", keys))[0]
    generate(exam, folder, count=4, versions=2, pdf=False, force=True)
    keys["004"]["1a"] = "1"
    write_grid(folder / "typed.csv", keys)
    with pytest.raises(MlexamError, match="since been replaced"):
        marked(folder)
    assert set(before.values()) == {5}


@pytest.mark.parametrize("name", ["marks.csv", "review.csv"])
def test_edits_in_the_tables_are_kept(folder, name):
    marked(folder, right(folder.parent / "first.csv", "001"))
    write(folder / "results" / name, "my notes")
    assert "edited-1" in marked(folder)[1]
    assert (folder / "results/edited-1" / name).read_text() == "my notes"
    assert marked(folder)[1] == ""


def test_a_late_copy_does_not_replace_the_script_that_was_on_time(folder):
    with zipfile.ZipFile(path := folder.parent / "submissions.zip", "w") as archive:
        for name, student in (("lee_501_9001", "001"), ("lee_LATE_501_9002", "001"), ("marsh_LATE_502_9003", "002")):
            archive.writestr(f"{name}_form.txt", f"student: {student}\n1a: 0.85\n1b: -\n1c: -\n1d: -\n")
    marks = grade(folder, path, reports=False)
    assert [student.late for student in marks.students] == [False, True]
    assert [notice.partition(":")[0] for notice in marks.notices] == ["'002' handed in late"]
    assert [row["late"] for row in read_grid(folder / "results/marks.csv").values()] == ["", "late", ""]
    assert "Late (1): 002" in run("grade", folder, "--no-reports").stdout
