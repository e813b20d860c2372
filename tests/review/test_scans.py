import pytest
from pypdf import PdfReader

from mlexam import grade
from mlexam.grader.overrides import read_overrides
from mlexam.review.answers import queued
from mlexam.scan import all_pages
from tests.review.classroom import TOKEN, graded
from tests.support import write


def stray_pages(folder):
    return [page for page in all_pages(folder) if page.is_stray]


def queue(user):
    with user.session.current():
        return [(answer.script.submission.student, answer.label) for answer in queued(user.session)]


def test_an_unchecked_reading_is_queued_only_if_a_later_mark_rests_on_it(empty, lecturer):
    rows = "01,0.85,!0.7,0.889,0.783,-\n02,!0.1,0.8,0.889,0.842,-\n"
    write(empty / "scanned.csv", f"student,1a,1b,1c,1d,2a\n{rows}")
    user = lecturer(empty)
    assert queue(user) == [("01", "1b"), ("01", "1d")]
    assert user.page().select_one("[name=reading][data-proposed]")["value"] == "0.7"
    user.decide("01", "1b", reading="0.7")
    assert queue(user) == []
    assert graded(empty)["01"].parts["1d"].status == "follow_through"


def test_decisions_on_a_numbered_paper_go_with_it(scanned, lecturer):
    user = lecturer(scanned)
    user.post("sitter/spare-1", student="03")
    user.decide("03", "1a", points="0.5")
    assert [row.student for row in read_overrides(scanned)] == ["spare-1"]
    user.post("sitter/spare-1", student="04")
    assert {student: marks.points for student, marks in graded(scanned).items()} == {"01": 4, "04": 6.5}
    assert not user.page().select("#lost p")
    user.post("undo")
    assert user.marks["03"].points == 6.5
    crop = user.client.get(f"/{TOKEN}/crops/{user.session.handle('03')}/1a")
    assert crop.data == (scanned / "scans" / "crops" / "spare-1" / "1a.png").read_bytes()


def test_taking_a_page_away_warns_of_decisions_made_on_it(scanned, lecturer):
    user, (page,) = lecturer(scanned), stray_pages(scanned)
    assert user.post(f"place/{page.id}", choice="assign", paper="03", number=1)["warning"] == ""
    user.decide("03", "1b", reading="0.8")
    assert "no longer apply" in user.post(f"place/{page.id}", choice="assign", paper="02", number=1)["warning"]
    assert "03" not in user.marks and "1b of 03 was made on" in user.page("students").text
    user.post("undo")
    assert set(user.marks) == {"01", "03", "spare-1"}
    assert user.marks["03"].parts["1b"].decided


@pytest.mark.parametrize(("values", "message"), [({"paper": "2"}, "no paper '2'"), ({"number": 7}, "1 to 1")])
def test_a_wrong_place_is_refused(scanned, lecturer, values, message):
    user, (page,) = lecturer(scanned), stray_pages(scanned)
    assert message in user.post(f"place/{page.id}", **{"choice": "assign", "paper": "02"} | values)["error"]
    assert stray_pages(scanned) == [page]


def test_a_damaged_record_does_not_stop_the_queue(scanned, lecturer):
    write(next((scanned / "scans" / "pages").glob("*.json")), "{")
    user = lecturer(scanned)
    assert "is damaged" in user.page("pages").text
    assert user.page().select("img.crop")


@pytest.mark.parametrize(
    ("student", "question"), [("01", "01 already has a script"), ("3", None), ("0", "Do you mean 01 or 02 or 03?")]
)
def test_a_spare_is_not_given_unasked_to_a_stranger_or_to_somebody_with_a_script(scanned, lecturer, student, question):
    user = lecturer(scanned)
    assert user.page("pages").select_one("#students [value='03']").text == "Cy Young"
    reply = user.post("sitter/spare-1", student=student)
    assert question in reply["error"] if question else "Saved" in reply["message"]
    assert set(user.marks) == {"01", "spare-1" if question else "03"}


def test_a_page_does_not_take_a_filled_place_unasked(scanned, lecturer):
    user, (page,) = lecturer(scanned), stray_pages(scanned)
    values = {"choice": "assign", "paper": "01", "number": 1}
    reply = user.post(f"place/{page.id}", **values)
    assert "01 already has a page 1" in reply["error"] and stray_pages(scanned) == [page]
    user.post(f"place/{page.id}", **values, agreed=reply["agreed"])
    assert user.marks["01"].parts["1d"].status == "correct"


def test_an_answer_opens_beside_its_page(scanned, lecturer):
    user = lecturer(scanned)
    sheet = user.page(f"students/{user.session.handle('01')}/1b").select_one(".sheet:has(.place)")
    (page,) = (page for page in all_pages(scanned) if page.paper == "01")
    assert user.client.get(sheet.img["src"]).data == page.picture.read_bytes()


def test_a_grid_leaves_a_reading_that_another_marker_has_decided(empty, lecturer):
    write(empty / "scanned.csv", "student,1a\n01,?0.85\n02,?0.35\n")
    user = lecturer(empty)
    boxes = user.page("grid/1a?all=1").select("[name=reading]")
    user.invite("Ann").decide("02", "1a", reading="0.85")
    answers = {box["data-handle"]: {"reading": box["value"], "seen": box["data-seen"]} for box in boxes}
    assert "meanwhile: 1" in user.post("confirm/1a", answers=answers)["warning"]
    assert [(row.student, row.reading) for row in read_overrides(empty)] == [("02", "0.85"), ("01", "0.85")]


def test_feedback_is_the_students_own_script_with_its_marks(scanned, lecturer):
    user = lecturer(scanned)
    user.decide("01", "1b", reading="0.7")
    user.decide("01", "2a", met=[1], reason="Say why.")
    user.decide("04", "1a", reading="0.85")
    grade(scanned, feedback="script")
    (own,) = (page for page in all_pages(scanned) if page.paper == "01")
    (page,) = (page for page in PdfReader(scanned / "results/feedback/01.pdf").pages if page.images)
    assert page["/Resources"]["/XObject"][page.images.keys()[0]].get_data() == own.picture.read_bytes()
    assert all(text in " ".join(page.extract_text().split()) for text in ("0/2", "2/3", "Say why."))
    assert not any(page.images for page in PdfReader(scanned / "results/feedback/04.pdf").pages)
    listed = " ".join(
        " ".join(each.extract_text() for each in PdfReader(scanned / "results/feedback/01.pdf").pages).split()
    )
    assert "Your answer: 0.7" in listed and "Your answer: –" not in listed
