"""No report outlives the marks that it was made from."""

import subprocess
import sys

import pytest

from mlexam import grade
from tests.grader.reports.pages import feedback_file, words
from tests.support import digests, run, write

MARKS = {"changes.csv", "marks.csv", "marks.json", "review.csv", "scripts.json", "stored-marks.json"}


def files(folder):
    return set(digests(folder / "results"))


def test_a_regrade_renews_the_reports_and_drops_those_of_others(folder, answers, tmp_path):
    grade(folder, answers, feedback="pdf", gradebook=write(tmp_path / "export.csv", "ID number,Quiz\ns202,-\n"))
    write(folder / "marking.toml", "[part.1b]\nfull_marks = true\n")
    marks = grade(folder, write(tmp_path / "one.csv", "student,1a,1b,1c,1d\ns202,0.85,0.7,0.889,0.783\n"))
    assert files(folder) == MARKS | {
        "marks.xlsx",
        "report.html",
        "report-students.html",
        "feedback/s202.html",
        "log.csv",
        "earlier/scripts-1.json",
    }
    assert "Your total: 8 of 8" in words(feedback_file(folder, "s202"))
    assert marks.notices[1:] == ("the last run's gradebook.csv was removed. Add --gradebook FILE for a new one.",)


def test_no_reports_leaves_only_the_marks(folder, answers):
    grade(folder, answers)
    first, second = (run("grade", folder, "--no-reports") for _ in range(2))
    assert files(folder) == MARKS
    assert ("were removed" in first.stderr, "were removed" in second.stderr) == (True, False)
    assert "feedback" not in first.stdout


def test_a_report_that_somebody_changed_is_kept_apart(folder, answers):
    grade(folder, answers)
    for number in (1, 2):
        write(feedback_file(folder, "s101"), f"Well done {number}")
        (notice,) = grade(folder).notices
        assert f"edited-{number}" in notice
    kept = sorted((folder / "results").glob("edited-*/*/*"))
    assert [path.read_text(encoding="utf-8") for path in kept] == ["Well done 1", "Well done 2"]
    assert "Your total" in words(feedback_file(folder, "s101"))


def test_an_interrupted_run_leaves_nothing_stale_and_the_next_finishes(folder, answers):
    def interrupt(task, done, total):
        if task == "Writing feedback":
            raise KeyboardInterrupt

    grade(folder, answers)
    whole = files(folder)
    write(folder / "marking.toml", "[question.1]\npoints = 16\n")
    with pytest.raises(KeyboardInterrupt):
        grade(folder, progress=interrupt)
    assert ["16 of 16" in words(path) for path in (folder / "results" / "feedback").iterdir()] == [True]
    assert (grade(folder).notices, files(folder)) == ((), whole | {"log.csv"})


def test_no_reports_loads_no_writer(folder, answers):
    script = "import sys, mlexam; mlexam.grade(*sys.argv[1:], reports=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, folder, answers], text=True).split()
    assert [name for name in loaded if ".reports." in name or name in ("xlsxwriter", "typst", "pylatex")] == [
        "mlexam.grader.reports.folder",
        "mlexam.grader.reports.uploads",
    ]


def test_review_items_are_summed_up_with_an_example_of_each_cause(folder, tmp_path):
    rows = "".join(f"{student}{',1 or 2' * 4}\n" for student in ("s101", "s202", "s303"))
    rows += "s404,0.85,0.8,0.889,see my working\n"
    lines = run("grade", folder, write(tmp_path / "a.csv", f"student,1a,1b,1c,1d\n{rows}")).stderr.splitlines()[1:]
    assert (len(lines), lines[-1]) == (7, "  and 8 more")
    assert "13 answers for review" in lines[0]
    assert "s404 1d: typed 'see my working', key '0.842'" in lines[-2]


def test_only_the_feedback_that_changed_is_written_again(folder, answers):
    def written():
        done = []
        grade(folder, progress=lambda task, *_: done.append(task))
        return done.count("Writing feedback")

    grade(folder, answers)
    write(folder / "overrides.csv", "student,part,points,reason\ns202,1a,1,Half is shown.\n")
    assert (written(), written()) == (1, 0)
    assert "Half is shown." in words(feedback_file(folder, "s202"))
    feedback_file(folder, "s101").unlink()
    assert written() == 1
    write(folder / "marking.toml", 'reason = "See the notice."')
    assert written() == 3
