import openpyxl
import pytest

from mlexam.demo import ABSENT, COPIER, SOURCE, STUDENTS
from tests.grader.reports.pages import feedback_file, table, words
from tests.support import read_grid, run, write


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    return out, run("demo", "--out", out)


def test_everything_that_it_points_to_exists(demo):
    out, result = demo
    listed = [line.strip().rpartition(": ")[0] for line in result.stdout.partition("Have a look at:\n")[2].splitlines()]
    assert (result.exit_code, len(listed)) == (0, 5)
    assert all((out / name).exists() for name in listed)
    assert list(table(out / "results" / "report.html", "Grade")) == list("ABCDF")


def test_every_report_says_that_the_class_is_simulated(demo):
    out, _ = demo
    pages = [out / "results" / "report.html", *(feedback_file(out, id) for id in STUDENTS if id != ABSENT)]
    assert all("simulated class" in words(path) for path in pages)
    names = openpyxl.load_workbook(out / "results" / "marks.xlsx").active["B"][1:]
    assert [cell.value.startswith("Simulated") for cell in names] == [True] * len(STUDENTS)


def test_copying_is_found_but_no_report_names_another_student(demo):
    out, _ = demo
    rows = read_grid(out / "results" / "marks.csv")
    assert {id: row["matches_paper_of"] for id, row in rows.items() if row["matches_paper_of"]} == {COPIER: SOURCE}
    for path in set((out / "results").rglob("*.html")) - {out / "results" / "report-students.html"}:
        source = path.read_text(encoding="utf-8")
        assert [id for id in STUDENTS if id in source] == [path.stem] * (path.stem in STUDENTS)


def test_a_folder_with_other_files_is_refused(tmp_path):
    write(tmp_path / "thesis.txt", "mine")
    result = run("demo", "--out", tmp_path)
    assert (result.exit_code, "not empty" in result.stderr) == (1, True)
