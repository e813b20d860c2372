"""Papers that are written on: their working, their drawings, and pages that are missing."""

import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from mlexam import generate, scan_sheets
from mlexam.frozen.store import load_exam
from mlexam.grader.scanned_scripts import ScannedScript
from mlexam.review.session import ReviewSession
from tests.review.classroom import graded
from tests.support import SCREENING, write
from training.simulation import print_pages
from training.writer import Writer

EXAM = f"""title = "Quiz"
seed = 470918236554017382
{SCREENING}
[[question.steps]]
name = "spread"
kind = "drawing"
prompt = "Draw a box plot of the counts."
model_answer = "<< boxplot([tp, fp, fn, tn]) >>"
rubric = [{{ points = 1, text = "The box is right." }}]

[[question]]
template = "least-squares"
parts = ["slope"]
also = ["drawing"]
"""


@pytest.fixture(scope="module")
def _sat(tmp_path_factory):
    """Both have 1a wrong. Only 01 shows working, and the last page of 02 is lost."""
    folder = tmp_path_factory.mktemp("write-on")
    roster = write(folder / "roster.csv", "id,name\n01,Ada\n02,Bo\n")
    generate(write(folder / "exam.toml", EXAM), folder, roster=roster, solutions=False, jobs=1)
    for paper in ("01", "02"):
        sheet, pen = load_exam(folder).sheet_of(paper), Writer(np.random.default_rng(0))
        pages, first = print_pages(folder / "papers" / f"{paper}.pdf", last=9), sheet.slots[0]
        pen.fill(pages[first.page - 1], first, ["0.111"])
        if paper == "01":
            pen.write(pages[first.page - 1], "17/20", [first.working.grown(-7)._replace(width=60, height=10)])
        for number in sheet.answer_pages[: None if paper == "01" else -1]:
            Image.fromarray(pages[number - 1]).save(folder / f"{paper}-{number}.png", compress_level=1)
    scan_sheets(folder, sorted(folder.glob("*.png")))
    return folder


@pytest.fixture
def sat(_sat, tmp_path):
    return shutil.copytree(_sat, tmp_path / "exam")


def test_a_wrong_answer_with_working_is_queued_for_method_marks(sat, lecturer):
    user = lecturer(sat)
    for student in ("01", "02"):
        user.decide(student, "1a", reading="0.111")
    assert user.marks["01"].parts["1a"].status == "wrong"
    user.agree("amend/question/1", changes={"method_marks": True})
    assert [marks.parts["1a"].status for marks in graded(sat).values()] == ["review", "wrong"]
    assert user.page().select_one(".place") and user.page().select_one("[name=points]").has_attr("autofocus")
    user.decide("01", "1a", points="0.5", reason="The formula is right.")
    assert graded(sat)["01"].parts["1a"].outcome == ("partial", 0.5) and user.marks == graded(sat)


def test_working_that_was_not_seen_is_not_taken_for_none(sat):
    scheme = ReviewSession(sat).scheme
    assert ScannedScript(worked={"2a": False, "2b": False}).unworked(scheme) == {"2a", "2b"}
    assert not ScannedScript(worked={"2a": False}).unworked(scheme)


def test_zooming_keeps_the_answer_in_view(sat, serve, new_page):
    page, address = new_page(), serve(sat).address
    page.goto(address)
    page.goto(f"{address}students/{ReviewSession(sat).handle('01')}/1a")
    width = page.locator(".place").bounding_box()["width"]
    for _ in range(4):
        page.keyboard.press("PageUp")
    assert page.locator(".place").bounding_box()["width"] > 2.5 * width
    expect(page.locator(".place")).to_be_in_viewport(ratio=0.5)


def test_a_missing_page_is_listed(sat, lecturer):
    last = load_exam(sat).sheet_of("02").answer_pages[-1]
    assert [item.text for item in lecturer(sat).page("pages").select("#missing li")] == [f"Paper 02: page {last}"]


def test_the_right_drawing_can_be_fitted_to_the_students_and_switched_off(sat, serve, new_page):
    page, address = new_page(), serve(sat).address
    page.goto(address)
    page.goto(f"{address}students/{ReviewSession(sat).handle('01')}/2b")
    expect(page.locator(".layer.right circle")).to_have_count(5)
    expect(page.locator("[data-grow]")).to_have_count(0)

    page.goto(f"{address}open/1e")
    layer = page.locator(".layer.right")
    before = layer.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y + 10)
    page.mouse.up()
    assert layer.bounding_box() == pytest.approx(before | {"x": before["x"] + 30, "y": before["y"] + 10}, abs=0.5)
    page.get_by_label("Larger").click()
    assert layer.bounding_box()["width"] == pytest.approx(1.1 * before["width"], abs=0.5)
    for key in ("r", "1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".chip[aria-current]")).to_have_text("1e: 1 left")
    expect(layer).to_be_hidden()
    page.keyboard.press("r")
    assert layer.bounding_box()["width"] == pytest.approx(before["width"], abs=0.5)
