"""The whole loop, on a generated exam with two pages of answer sheets."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from mlexam.cli import main
from mlexam.errors import MlexamError
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from mlexam.scan import (
    all_pages,
    assign_page,
    assign_student,
    intake,
    numbered_papers,
    run,
    scan_sheets,
    set_page_aside,
    unassign_page,
)
from training.filling import symbols_for
from training.simulation import DOTS_PER_MM, print_pages
from training.writer import Writer

EXAM = """
title = "Test"
seed = {seed}
id_digits = 4
layout = "sheet"

[[question]]
template = "confusion-matrix"
parts = ["recall", "precision", "f1"]

[[question]]
kind = "open"
text = "Why?"
lines = 17
model_answer = "Because."
rubric = [{{ points = 1, text = "A reason" }}]

[[question]]
template = "least-squares"
parts = ["slope"]
"""


def make_exam(folder, seed):
    (folder / "exam.toml").write_text(EXAM.format(seed=seed), encoding="utf-8")
    (folder / "roster.csv").write_text("id\ns101\ns202\ns303\n", encoding="utf-8")
    generate(folder / "exam.toml", folder, roster=folder / "roster.csv", spares=1, solutions=False)
    return folder


def grid(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


def answer(folder, paper, student_id="", **changes):
    """The paper's two sheets, with the key written in all cells unless `changes` (`q1a="0.1"`) say otherwise."""
    exam = load_exam(folder)
    pages, pen = print_pages(folder / "papers" / f"{paper}.pdf", last=2), Writer(np.random.default_rng(0))
    layout = exam.sheet_of(paper)
    assert layout.pages == 2
    for slot, (_, part) in zip(layout.slots, exam.parts, strict=True):
        text = changes.get(f"q{slot.label}", grid(folder / "key.csv")[paper][slot.label])
        if symbols := symbols_for(slot, part.kind, text):
            pen.fill(pages[slot.page - 1], slot, symbols)
    if layout.student:
        pen.fill(pages[0], layout.student, [digit.strip() for digit in student_id.ljust(4)])
    return pages


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return make_exam(tmp_path_factory.mktemp("exam"), 830174655209113)


@pytest.fixture(scope="module")
def sheets(printed):
    return {paper: answer(printed, paper) for paper in ("s101", "s202")}


@pytest.fixture(scope="module")
def right(printed):
    """The rows of students who wrote the key, and nothing for the open question."""
    essay = load_exam(printed).questions[1].parts[0].label
    return {paper: row | {essay: "-"} for paper, row in grid(printed / "key.csv").items()}


@pytest.fixture
def folder(printed, tmp_path):
    shutil.copy(printed / "exam.json", tmp_path)
    return tmp_path


def save(path, *pages):
    first, *others = map(Image.fromarray, pages)
    first.save(path, **({"save_all": True, "append_images": others} if others else {}))
    return path


def scanned(folder):
    return grid(folder / "scanned.csv")


def stray(folder):
    return [page for page in all_pages(folder) if page.is_stray]


def crop(folder, paper, label):
    return folder / "scans" / "crops" / paper / f"{label}.png"


def without(page, *rects):
    page = page.copy()
    for rect in rects:
        left, bottom, width, height = (round(length * DOTS_PER_MM) for length in rect.grown(1))
        page[len(page) - bottom - height : len(page) - bottom, left : left + width] = 255
    return page


def test_shuffled_pages_in_batches_reach_their_students(folder, printed, sheets, right):
    question_page = print_pages(printed / "papers" / "s101.pdf", last=9)[0]
    first = save(folder / "a.pdf", sheets["s202"][1], question_page, np.rot90(sheets["s101"][0], 2), sheets["s101"][1])
    report = scan_sheets(folder, [first])
    assert [page.status for page in report.pages] == ["read", "other", "read", "read"]
    assert all(page.picture.is_file() for page in report.pages)
    assert (report.missing, report.absent) == ((("s202", 1),), ("s303",))
    assert scanned(folder)["s101"] == right["s101"]
    assert scanned(folder)["s202"]["1a"] == "?"

    report = scan_sheets(folder, [save(folder / "b.jpg", sheets["s202"][0]), first])
    assert (report.new_pages, report.missing) == (1, ())
    assert scanned(folder) == {paper: right[paper] for paper in sheets}
    assert all(crop(folder, "s202", label).is_file() for label in right["s202"])


def test_a_second_copy_changes_nothing_unless_it_says_otherwise(folder, printed, sheets, right):
    scan_sheets(folder, [save(folder / "a.tif", *sheets["s101"]), save(folder / "b.jpg", sheets["s101"][0])])
    assert scanned(folder)["s101"] == right["s101"]

    scan_sheets(folder, [save(folder / "c.jpg", answer(printed, "s101", q1a="9.876")[0])])
    assert scanned(folder)["s101"] == right["s101"] | {"1a": "?" + right["s101"]["1a"]}
    assert Image.open(crop(folder, "s101", "1a")).height > 1.9 * Image.open(crop(folder, "s101", "1b")).height
    copies = stray(folder)
    assert [(page.source, page.status) for page in copies] == [("b.jpg", "repeated"), ("c.jpg", "repeated")]

    set_page_aside(folder, copies[1].id)
    assert scanned(folder)["s101"] == right["s101"]
    assign_page(folder, copies[1].id, "s101", 1)
    assert scanned(folder)["s101"]["1a"] == "9.876"


def test_a_page_without_its_code_waits_for_a_person(folder, sheets, right):
    torn = save(folder / "torn.jpg", without(sheets["s101"][0], load_exam(folder).sheet_of("s101").code))
    scan_sheets(folder, [torn])
    (page,) = stray(folder)
    assert (page.status, scanned(folder)) == ("unidentified", {})

    assign_page(folder, page.id, "s101", 1)
    scan_sheets(folder, [torn, save(folder / "rest.jpg", sheets["s101"][1])])
    assert (stray(folder), scanned(folder)) == ([], {"s101": right["s101"]})

    unassign_page(folder, page.id)
    assert scanned(folder)["s101"]["1a"] == "?"
    assert not crop(folder, "s101", "1a").exists()
    for arguments, message in [
        (("x", "s101", 1), "No scanned page"),
        ((page.id, "s10", 1), "Did you mean"),
        ((page.id, "s101", 3), "1 to 2"),
    ]:
        with pytest.raises(MlexamError, match=message):
            assign_page(folder, *arguments)


def test_an_unreadable_page_goes_to_review_until_it_is_scanned_again(folder, sheets, right):
    cut = without(sheets["s101"][0], *list(load_exam(folder).sheet_of("s101").marks.values())[1:])
    (page,) = scan_sheets(folder, [save(folder / "cut.jpg", cut)]).pages
    assert (page.status, page.paper) == ("unreadable", "s101")
    assert set(scanned(folder)["s101"].values()) == {"?"}
    assert crop(folder, "s101", "1a").is_file()
    scan_sheets(folder, [save(folder / "whole.tif", *sheets["s101"])])
    assert scanned(folder) == {"s101": right["s101"]}


def test_foreign_pages_and_other_files_are_listed(folder, tmp_path_factory):
    other = make_exam(tmp_path_factory.mktemp("other"), 111174655209113)
    (folder / "in").mkdir()
    with pytest.raises(MlexamError, match="holds no files"):
        scan_sheets(folder, folder / "in")
    (folder / "in" / "notes.txt").write_text("hello", encoding="utf-8")
    save(folder / "in" / "other.jpg", answer(other, "s101")[0])
    result = CliRunner().invoke(main, ["scan", str(folder), str(folder / "in")])
    assert result.exit_code == 0
    assert "notes.txt was skipped" in result.stderr
    assert "other.jpg, page 1: foreign" in result.stderr
    assert scanned(folder) == {}


def test_a_numbered_paper_goes_to_the_student_whose_id_it_bears(folder, printed, right):
    scan_sheets(folder, [save(folder / "a.tif", *answer(printed, "spare-1", "303"))])
    assert scanned(folder) == {"s303": {"paper": "spare-1", **right["spare-1"]}}
    assign_student(folder, "spare-1", "S202")
    assert list(scanned(folder)) == ["s202"]
    assign_student(folder, "spare-1", None)
    assert list(scanned(folder)) == ["s303"]


def test_an_unknown_id_is_not_trusted_until_a_roster_has_it(folder, printed):
    pages = save(folder / "a.jpg", answer(printed, "spare-1", "404")[0])
    assert [submission.written for submission in scan_sheets(folder, [pages]).unassigned] == ["404"]
    assert list(scanned(folder)) == ["spare-1"]
    (folder / "late.csv").write_text("id\n0404\n0505\n", encoding="utf-8")
    scan_sheets(folder, [pages], roster=folder / "late.csv")
    assert [submission.student for submission in numbered_papers(folder)] == ["0404"]
    with pytest.raises(MlexamError, match="not on the roster"):
        assign_student(folder, "spare-1", "606")


def test_unused_papers_may_be_scanned_with_the_rest(folder, printed):
    (folder / "scans").mkdir()
    for paper in ("s303", "spare-1"):
        save(folder / "scans" / f"{paper}.tif", *print_pages(printed / "papers" / f"{paper}.pdf", last=2))
    scan_sheets(folder, folder / "scans")
    report = scan_sheets(folder, folder / "scans")
    assert (list(scanned(folder)), report.blank, report.unassigned) == (["s303"], ("s303",), ())
    assert [notice.split(":")[1].split(".")[0] for notice in report.notices] == [" s101, s202", " s303"]


def test_many_blanks_draw_a_warning(folder, printed, sheets):
    hurried = answer(printed, "s202", q1b="-", q1c="-")
    report = scan_sheets(folder, [save(folder / "a.tif", *sheets["s101"], *hurried)])
    assert "blank on the papers of: s202 (3 of 5)." in report.notices[-1]


def test_strict_mode_lasts_until_it_is_switched_off(folder, printed):
    pages = save(folder / "a.jpg", answer(printed, "s101", q1c="9.876")[0])
    for strict, doubtful in [(None, False), (True, True), (None, True), (False, False)]:
        scan_sheets(folder, pages, strict=strict)
        assert (scanned(folder)["s101"]["1c"] == "?9.876") == doubtful


def test_an_interrupted_run_is_taken_up_where_it_stopped(folder, sheets, right, monkeypatch):
    pages, calls, locate = save(folder / "a.tif", *sheets["s101"]), iter(["first"]), intake.locate

    def interrupted(*arguments):
        if not next(calls, None):
            raise KeyboardInterrupt
        return locate(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(intake, "locate", interrupted)
        scan_sheets(folder, [pages])
    assert scan_sheets(folder, [pages]).new_pages == 1
    assert scanned(folder) == {"s101": right["s101"]}


def test_several_processes_give_the_same(folder, sheets, right, monkeypatch):
    monkeypatch.setattr(run, "_PAGES_PER_JOB", 1)
    scan_sheets(folder, [save(folder / f"{paper}.tif", *pages) for paper, pages in sheets.items()], jobs=2)
    assert scanned(folder) == {paper: right[paper] for paper in sheets}


def test_an_edited_file_is_kept(folder, sheets):
    pages = save(folder / "a.jpg", sheets["s101"][1])
    assert "edited" not in "".join(scan_sheets(folder, [pages]).notices)
    (folder / "scanned.csv").write_text("my own work", encoding="utf-8")
    assert "edited-1.csv" in scan_sheets(folder, [pages]).notices[0]
    assert (folder / "scans" / "edited-1.csv").read_text(encoding="utf-8") == "my own work"


def test_without_the_extra_pages_are_set_aside_and_scanning_says_what_to_install(folder, sheets, right):
    scan_sheets(folder, save(folder / "a.tif", *sheets["s101"], sheets["s202"][1]))
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['cv2', 'zxingcpp']));"
        "from mlexam.scan import *; set_page_aside('.', all_pages('.')[-1].id);"
        "from mlexam.cli import main; main(['scan', '.', 'a.tif'])"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
    assert (result.returncode, scanned(folder)) == (1, {"s101": right["s101"]})
    assert 'pip install ".[scan]"' in result.stderr
