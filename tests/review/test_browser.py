"""The whole flow in Chromium, by keyboard. A script error or a blocked resource fails the test."""

import webbrowser

import pytest
from playwright.sync_api import expect

from mlexam.grader.overrides import read_overrides
from mlexam.review.server import opened_in_browser
from tests.review.classroom import graded
from tests.support import write


@pytest.fixture
def page(new_page):
    return new_page()


def settle(page):
    page.wait_for_selector("body:not([aria-busy=true]), body > dialog[open]")


def press(page, *keys, text=""):
    page.keyboard.type(text)
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def answer(page, question, key):
    expect(page.locator("dialog[open]")).to_contain_text(question)
    page.keyboard.press(key)
    expect(page.locator("dialog[open]")).to_have_count(0)
    settle(page)


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    settle(page)


def test_a_scanned_class_from_queue_to_final_marks(scanned, serve, page, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda address: None)
    with opened_in_browser(address := serve(scanned).address, scanned):
        page.goto((scanned / ".review.html").as_uri(), wait_until="commit")
        page.wait_for_url(address)
    assert page.locator("img.crop").evaluate("image => image.naturalWidth") > 100
    press(page, "Enter", text="0.8")
    assert [row.reading for row in read_overrides(scanned)] == ["0.8"]
    press(page, "Control+z")
    expect(page.locator(".stepper")).to_contain_text("1 of 2")
    press(page, "Enter", text="0.7")
    expect(page.locator("h1")).to_have_text("The queue is empty")

    follow(page, "Open answers to mark")
    press(page, "2", "Enter")
    follow(page, "Pages and papers to assign")
    press(page, "Enter", text="02")
    press(page, "Enter", text="03")
    expect(page.locator("nav .count")).to_have_count(0)
    marks = graded(scanned)
    assert {student: each.points for student, each in marks.items()} == {"01": 8, "02": 8, "03": 8}
    assert marks["01"].parts["1d"].status == "follow_through"

    press(page, "Control+z", "Control+z")
    page.get_by_role("button", name="Set aside").click()
    expect(page.locator("nav .count")).to_have_text("1")
    assert set(graded(scanned)) == {"01", "spare-1"}


def test_typed_answers_are_shown_as_text_and_given_points(typed, serve, page):
    page.goto(serve(typed).address)
    expect(page.locator(".typed")).to_have_text("<i>most</i>")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("or give points")
    press(page, "ArrowDown")
    expect(page.locator(".bar")).to_contain_text("<b>Bo</b> Müller")
    press(page, "ArrowUp", "Tab")
    press(page, "Enter", text="3")
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 2")
    press(page, "Backspace")
    press(page, "Tab", text="0.5")
    press(page, "Enter", text="Half right")
    expect(page.locator(".typed")).to_have_text("0.7 or so")
    assert graded(typed)["03"].parts["1a"].reason == "Marked by the examiner. Half right"


def test_open_answers_are_marked_without_names(typed, serve, page):
    page.goto(serve(typed).address + "open")
    given = {}
    for keys, points in [(["1", "2"], 3), (["Enter", "1", "0"], 0)]:
        assert not any(name in page.content() for name in ("Ada", "Müller", ">01<", ">02<"))
        given["01" if "overfitting" in page.locator(".typed").inner_text() else "02"] = points
        press(page, *keys, "Enter")
    expect(page.locator("h1")).to_have_text("No answer to 2a is left to mark")
    assert {student: graded(typed)[student].parts["2a"].points for student in ("01", "02")} == given


def test_an_automatic_mark_is_inspected_overridden_and_withdrawn(typed, serve, page):
    page.goto(serve(typed).address + "students")
    press(page, "Enter", text="muller")
    follow(page, "1c")
    press(page, "Enter", text="1")
    expect(page.locator("#verdict")).to_contain_text("partial")
    assert graded(typed)["02"].parts["1c"].points == 1
    page.get_by_text("worked solution").click()
    expect(page.locator("details math").first).to_be_visible()
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#verdict")).to_contain_text("correct")
    assert read_overrides(typed) == []


def test_papers_are_typed_in_without_waiting(empty, serve, page):
    page.goto(serve(empty).address)
    follow(page, "type in the papers")
    press(page, "Enter", text="03")
    press(page, "Enter", text="\n7/10\n0.889\n0.783\n9")
    expect(page.get_by_role("alert")).to_contain_text("Not saved: 2a takes from 0 to 3")
    expect(page.locator("#mark-1d")).to_contain_text("follow-through")
    press(page, "Tab", text="2\n01\n0.58")
    expect(page.locator("#mark-1a")).to_contain_text("wrong")
    press(page, "Control+z")
    press(page, "Enter", text="0.85")
    follow(page, "Students")
    expect(page.locator("tr", has_text="Ada")).to_contain_text("4 not entered")
    marks = graded(empty)
    assert [part.points for part in marks["03"].parts.values()] == [0, 0, 2, 2, 2]
    assert (marks["01"].points, len(read_overrides(empty))) == (2, 6)


def test_a_held_key_decides_once(empty, serve, page):
    (empty / "scanned.csv").write_text("student,1a\n01,?0.85\n02,?0.85\n")
    page.goto(serve(empty).address)
    for _ in range(3):
        page.keyboard.down("Enter")
        settle(page)
    assert len(read_overrides(empty)) == 1


def test_the_page_says_when_the_server_has_stopped(typed, serve, page):
    page.goto(serve(typed).address)
    page.route("**/*", lambda route: route.abort())
    press(page, "Enter", text="0.85")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("[name=reading]")).to_have_value("0.85")


def test_two_markers_share_an_open_question_by_keyboard(typed, serve, new_page):
    lecturer, ann, ben = new_page(), new_page(), new_page()
    lecturer.goto(serve(typed).address + "team")
    for name, page in [("Ann", ann), ("Ben", ben)]:
        press(lecturer, "Enter", text=name)
        page.goto(lecturer.get_by_label(f"The link of {name}").input_value() + "open")
    first, second = ("01", "02") if "overfitting" in ann.locator(".typed").inner_text() else ("02", "01")
    assert ann.locator(".typed").inner_text() != ben.locator(".typed").inner_text()

    press(ann, "1", "c")
    press(ann, "ArrowUp", "Escape", "e", text="Say why.")
    press(ann, "Tab", text="Names overfitting")
    press(ann, "Enter", text="0.5")
    press(ann, "3", "Enter")
    expect(ann.locator("h1")).to_have_text("The rest of 2a is with other markers")
    mark = graded(typed)[first].parts["2a"]
    assert mark.points == 1.5 and mark.reason.endswith("[x] Names overfitting Say why.")

    follow(ann, "Open the answer that Ben has")
    press(ann, "2", "a", "Enter")
    assert graded(typed)[second].parts["2a"].reason.endswith("Say why.")
    press(ben, "1", "2", "Enter")
    answer(ben, "Ann has already decided", "Enter")
    expect(ben.get_by_role("alert")).to_have_text("Nothing was changed.")
    press(ben, "Enter")
    answer(ben, "Ann has already decided", "Escape")
    assert graded(typed)[second].parts["2a"].points == 2
    press(ben, "Enter")
    answer(ben, "given 2", "Control+Enter")
    expect(ben.locator("h1")).to_have_text("No answer to 2a is left to mark")
    press(ann, "Control+z")
    expect(ann.get_by_role("alert")).to_contain_text("changed by Ben")

    lecturer.get_by_role("row", name="Ben").get_by_role("button", name="Withdraw").click()
    answer(lecturer, "will stop working", "Control+Enter")
    expect(lecturer.get_by_role("row", name="Ben")).to_contain_text("No link")
    press(ben, "Control+z")
    expect(ben.get_by_role("alert")).to_contain_text("no longer works")
    follow(lecturer, "Scheme")
    follow(lecturer, "Question 2")
    lecturer.get_by_label("Points", exact=True).first.focus()
    press(lecturer, "Enter", text="6")
    answer(lecturer, "Totals that rise: 2", "Control+Enter")
    expect(lecturer.get_by_role("status")).to_contain_text("Saved")
    assert [graded(typed)[student].parts["2a"].points for student in (first, second)] == [3, 6]


def test_two_browsers_with_one_link_get_different_answers(typed, serve, new_page):
    address, pages = serve(typed).address, (new_page(), new_page())
    for page in (*pages, *pages):
        page.goto(address)
    assert [page.locator(".typed").inner_text() for page in pages] == ["<i>most</i>", "0.7 or so"]


def test_a_screenful_of_readings_is_confirmed_with_one_key(scanned, serve, page):
    write(scanned / "scanned.csv", "student,1a,1b\n01,?0.85,?0.7\nspare-1,?0.35,0.8\n")
    page.goto(serve(scanned).address + "grid")
    if page.locator(":focus").input_value() == "0.85":
        press(page, "ArrowDown")
    press(page, "Enter", text="0.850")
    expect(page.locator("h1")).to_contain_text("1b")
    assert {(row.student, row.reading) for row in read_overrides(scanned)} == {("01", "0.85"), ("spare-1", "0.850")}
    press(page, "Control+z")
    assert read_overrides(scanned) == []
    page.locator(".cells a").first.click()
    width = page.locator(".sheet").first.bounding_box()["width"]
    press(page, "PageUp")
    assert page.locator(".sheet").first.bounding_box()["width"] > 1.2 * width
    expect(page.locator(".place")).to_be_in_viewport()
