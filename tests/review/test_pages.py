import pytest

from mlexam import grade
from tests.export.exams import exported
from tests.export.platforms import moodle_pools, write_report
from tests.review.classroom import TOKEN, graded
from tests.support import SCREENING


@pytest.fixture
def quiz(tmp_path):
    made = exported(tmp_path, SCREENING)
    ((question,),) = moodle_pools(made.file).values()
    attempt = "s1", [(question, ["0.85", "0.7 or so", "0.889", "0.783"])]
    grade(made.folder, write_report(tmp_path / "report.csv", [attempt]), reports=False)
    return made.folder


@pytest.mark.parametrize("kind", ["empty", "typed", "scanned", "quiz"])
def test_every_link_leads_somewhere(request, lecturer, kind):
    user, seen, ahead = lecturer(request.getfixturevalue(kind)), set(), {f"/{TOKEN}/"}
    while ahead:
        seen.add(address := ahead.pop())
        with user.client.get(address) as response:
            assert response.status_code == 200, address
        if response.mimetype == "text/html":
            page = user.page(address.removeprefix(f"/{TOKEN}/"))
            links = {tag[name] for name in ("href", "src", "data-load") for tag in page.select(f"[{name}^='/']")}
            ahead |= links - seen
    assert len(seen) > 10


def test_a_moodle_quiz_is_reviewed_like_a_paper(quiz, lecturer):
    user = lecturer(quiz)
    assert user.page().select_one(".typed").text == "0.7 or so"
    user.decide("s1", "1b", reading="0.7")
    assert user.marks == graded(quiz)
    assert user.marks["s1"].parts["1d"].status == "follow_through"
