"""From an empty folder to returned marks, in Chromium."""

import io
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from mlexam.app.site import course_site
from mlexam.review.server import listen
from tests.support import read_grid, write_grid

PATIENCE = 60_000


@pytest.fixture
def address(tmp_path):
    (tmp_path / "course").mkdir()
    server = listen(course_site(tmp_path / "course"))
    threading.Thread(target=server.run).start()
    yield server.address
    server.stop()


def click(page, *names):
    for name in names:
        page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name)).first.click()
        page.wait_for_load_state()


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)


def drop(page, name, content, on=".drop input"):
    page.locator(on).first.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def set_exam(page):
    page.get_by_label("Title of the new exam").fill("Quiz")
    click(page, "New exam", "Add the first question")
    page.get_by_role("searchbox").fill("confusion")
    expect(page.get_by_role("link", name="AdaBoost", exact=True)).to_be_hidden()
    click(page, "Confusion matrix")
    shows(page, ".paper", "Confusion matrix")
    page.get_by_role("button", name="Add to the exam").dblclick()
    shows(page, "#totals", "1 question ")

    click(page, "Open")
    Image.new("RGB", (60, 40), "red").save(picture := io.BytesIO(), "png")
    drop(page, "curve.png", picture.getvalue(), on='[data-into="f.text"]')
    expect(page.locator(".paper img")).to_be_visible()
    click(page, "Add a rubric item")
    expect(page.locator('[name="f.rubric.1.points"]')).to_be_focused()
    page.keyboard.type("one")
    page.locator('[name="f.rubric.1.text"]').fill("Names overfitting.")
    expect(page.locator('[name="f.rubric.1.points"]')).to_have_attribute("aria-invalid", "true")
    page.locator('[name="f.rubric.1.points"]').fill("1")
    shows(page, ".solution", "Names overfitting.")
    page.keyboard.press("Control+s")

    click(page, "Confusion matrix")
    page.get_by_label("Points", exact=True).fill("7")
    page.get_by_label("The accuracy").uncheck()
    expect(page.locator(".paper")).not_to_contain_text("The accuracy")
    click(page, "Save")
    shows(page, ".said", "Saved")
    shows(page, "#totals", "10 points")


def test_from_an_empty_folder_to_returned_marks(tmp_path, address, new_page):
    page = new_page()
    page.goto(address)
    set_exam(page)

    click(page, "Next: print")
    drop(page, "class.csv", b"id,name\n01,Ada Example\n02,Ben Example\n03,Cy Example\n")
    click(page, "Make the papers")
    shows(page, "#job", "close the tab")
    page.close()
    page = new_page()
    page.goto(f"{address}exams/quiz/print")
    shows(page, "#job", "The papers and solutions are ready")
    printed = page.request.get(page.get_by_role("link", name="All papers").evaluate("link => link.href"))
    assert "Ada Example" in PdfReader(io.BytesIO(printed.body())).pages[0].extract_text()

    keys = read_grid(tmp_path / "course/quiz/key.csv")
    answers = write_grid(tmp_path / "answers.csv", {id: keys[id] | {"2a": f"Essay of {id}"} for id in ("01", "02")})
    click(page, "Next: collect")
    drop(page, "answers.csv", answers.read_bytes())
    shows(page, "#job", "read and marked")
    shows(page, "#missing tbody", "Cy Example")
    expect(page.locator("#missing tbody tr")).to_have_count(1)

    click(page, "Next: mark", "Team")
    markers = {"Ann": new_page(), "Bob": new_page()}
    for name, marker in markers.items():
        page.get_by_label("A new marker's name").fill(name)
        click(page, "Make a link")
        link = page.get_by_label(f"The link of {name}").input_value()
        assert marker.request.get(f"{link}exams/quiz/files/key.csv").status == 404
        marker.goto(f"{link}open")
    for marker in markers.values():
        marker.keyboard.press("1")
        marker.keyboard.press("Enter")
        expect(marker.locator(".typed")).to_have_count(0)

    click(page, "Return", "Make the results")
    shows(page, "#job", "The results are ready")
    expect(page.locator("#results td.number")).to_have_text(["9", "9"])
    with page.expect_popup() as feedback:
        click(page, "Feedback")
    shows(feedback.value, "body", "Essay of 01")

    click(page, "All exams", "Totals")
    shows(page, "#students tbody tr:last-child", "absent")
