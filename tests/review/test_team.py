"""Several markers at once, and changes to the scheme while they mark."""

import os
import tomllib

import pytest
from flask import Flask

from mlexam.grader.overrides import read_overrides
from mlexam.review import holds
from mlexam.review.app import Site
from mlexam.review.markers import Markers
from mlexam.review.web import Link
from tests.review.classroom import TOKEN, graded
from tests.support import write


@pytest.fixture
def team(typed, lecturer):
    user = lecturer(typed)
    return user, user.invite("Ann"), user.invite("Ben")


def shown(user, path):
    form = user.page(path).select_one("form.decision")
    return form and form["action"].split("/", 2)[2]


def essays(folder):
    return [graded(folder)[student].parts["2a"].points for student in ("01", "02")]


def test_a_markers_link_opens_only_marking_and_can_be_withdrawn(typed, team, lecturer):
    user, ann, _ = team
    assert os.name == "nt" or (typed / "markers.json").stat().st_mode & 0o077 == 0
    assert "link already" in user.post("team/add", name="ann")["error"]
    assert all("Only the lecturer" in ann.page(path).text for path in ("team", "scheme"))
    for path in ("team/add", "team/withdraw", "amend", "amend/part/1a", "sat", "restore"):
        assert "Only the lecturer" in ann.post(path, name="Cy")["error"]
    assert lecturer(typed).client.get(f"/{ann.token}/").status_code == 200, "a link outlasts the server"
    user.agree("team/withdraw", name="Ann")
    assert ann.client.get(f"/{ann.token}/").status_code == 403


def test_in_a_course_a_marker_reaches_one_exam_and_the_lecturer_everything(typed):
    home = Flask(__name__)
    home.get("/<path:rest>")(lambda rest: "home")
    (markers := Markers()).add("Ann")
    markers.save(typed)
    site = Site(lambda: {"é 1": typed}, home, lambda root, name: [Link("Mark", f"{root}/mark/{name}/", True)])
    client, ann = site.application(TOKEN).test_client(), markers.tokens["Ann"]
    assert client.get(f"/{TOKEN}/set").text == client.get(f"/{TOKEN}/mark/other/").text == "home"
    assert f"/{TOKEN}/mark/%C3%A9%201/open" in client.get(f"/{TOKEN}/mark/é 1/").text
    assert [client.get(f"/{ann}/{path}").status_code for path in ("", "set", "mark/é 1/")] == [200, 404, 404]
    assert TOKEN not in client.get(f"/{ann}/").text


@pytest.mark.parametrize("path", ["", "open"])
def test_markers_get_different_answers_until_one_has_been_away_for_long(team, path, monkeypatch):
    user, ann, ben = team
    first, second = shown(ann, path), shown(ben, path)
    assert first != second and (shown(ben, path), shown(ann, path)) == (second, first)
    assert "with other markers" in user.page(path).text
    later = holds.monotonic() + holds.HOLD_SECONDS
    monkeypatch.setattr(holds, "monotonic", lambda: later)
    assert shown(user, path) == first


def test_a_save_over_anothers_decision_shows_it_and_asks(typed, team):
    user, ann, ben = team
    ann.decide("01", "2a", met=[1], reason="Half.")
    reply = ben.decide("01", "2a", met=[0, 1])
    assert "Ann has already decided" in reply["error"] and "Half." in reply["details"][0]
    assert "Ann has already" in ben.decide("01", "2a", "withdraw")["error"]
    ann.decide("01", "2a", met=[0])
    reply = ben.decide("01", "2a", met=[0, 1], agreed=reply["agreed"])
    assert essays(typed)[0] == 1, "Ben had agreed to replace another decision"
    ben.decide("01", "2a", met=[0, 1], agreed=reply["agreed"])
    assert essays(typed)[0] == 3
    history = user.page(f"students/{user.session.handle('01')}").select("#log td:nth-child(2)")
    assert [cell.text for cell in history if cell.text in ("Ann", "Ben")] == ["Ann", "Ann", "Ben"]


def test_a_stale_page_asks_even_its_own_marker(team):
    _, ann, _ = team
    seen = ann.page(f"students/{ann.session.handle('01')}/2a").select_one("[name=seen]")["value"]
    assert "Saved" in ann.decide("01", "2a", met=[0], seen=seen)["message"]
    assert "already decided" in ann.decide("01", "2a", met=[1], seen=seen)["error"]


def test_undo_is_each_markers_own(typed, team):
    user, ann, ben = team
    ann.decide("02", "2a", met=[0])
    ann.decide("01", "2a", met=[0])
    ben.agree(f"decide/{ben.session.handle('01')}/2a", met=[0])
    assert "Nothing is left" in user.post("undo")["error"]
    assert "changed by Ben" in ann.post("undo")["error"]
    ann.post("undo")
    assert [row.student for row in read_overrides(typed)] == ["01", "01"]


def test_earlier_marks_follow_the_rubric(typed, team):
    user, ann, ben = team
    write(typed / "marking.toml", "# Agreed on Monday\n[Part.2A]\nreason = 'Too hard'  # by all\n")
    ann.decide("01", "2a", met=[0, 1])
    ben.decide("02", "2a", met=[0], reason="Thin.")
    assert (
        "Saved"
        in ann.post("rubric/2a", changes={"text.0": "Optimism", "text.new": "Vague", "points.new": "-1"})["message"]
    )
    ann.decide("01", "2a", met=[0, 1, 2])
    reply = ben.post("rubric/2a", changes={"points.0": "0,5"})
    assert reply["details"] == ["Totals that fall: 2."] and essays(typed) == [2, 1]
    ben.post("rubric/2a", changes={"points.0": "0,5"}, agreed=reply["agreed"])
    assert essays(typed) == [1.5, 0.5] and user.marks == graded(typed)
    assert graded(typed)["02"].parts["2a"].reason.endswith("[x] Optimism [ ] Unseen data is fair Thin.")
    assert {"# Agreed on Monday", "reason = 'Too hard'  # by all"} < {
        *(typed / "marking.toml").read_text().splitlines()
    }
    ben.post("undo")
    assert essays(typed) == [2, 1]
    assert "needs a text and points" in ann.post("rubric/2a", changes={"text.new": "More"})["error"]


def test_marks_keep_their_share_when_an_open_question_is_lowered(typed, lecturer):
    ticks = "[x] Training error is optimistic [x] Unseen data is fair"
    write(typed / "overrides.csv", f"student,part,points,reading,reason\n03,2a,3,,{ticks}\n")
    user = lecturer(typed)
    user.decide("01", "2a", met=[1])
    user.decide("02", "2a", points="3")
    write(typed / "marking.toml", "[part.2a]\npoints = 1.5")
    assert [marks.parts["2a"].points for marks in user.marks.values()] == [1, 1.5, 1.5]
    user.decide("02", "2a", "withdraw")
    user.post("undo")
    assert essays(typed) == [1, 1.5] and user.marks == graded(typed)


@pytest.mark.parametrize(
    ("path", "values", "effect", "saved"),
    [
        (
            "amend/part/1a",
            {"changes": {"full_marks": True}},
            "03 Cy Young: 6 of 11",
            {"part": {"1a": {"full_marks": True}}},
        ),
        ("amend/question/1", {"changes": {"points": "4"}}, "fall: 3", {"question": {"1": {"points": 4}}}),
        (
            "amend/part/1d",
            {"changes": {"also_accept": "0.783\n"}},
            "rise: 1",
            {"part": {"1d": {"also_accept": ["0.783"]}}},
        ),
        ("amend", {"changes": {"tolerance.abs": "0,1"}}, "rise: 1", {"tolerance": {"abs": 0.1}}),
        (
            "amend",
            {"changes": {"boundaries": "A+ 72,5%, Very poor = 0"}},
            "Grades that change: 3",
            {"boundaries": {"A+": 72.5, "Very poor": 0}},
        ),
        ("sat", {"student": "01", "paper": "02"}, "Nobody", {"papers": {"01": "02"}}),
        (
            "amend/question/2",
            {"changes": {"corrected": "lines = 4\nmodel_answer = 'New'"}},
            "Nobody",
            {"question": {"2": {"corrected": {"model_answer": "New"}}}},
        ),
    ],
)
def test_a_change_to_the_scheme_shows_its_effect_before_it_is_saved(typed, lecturer, path, values, effect, saved):
    user = lecturer(typed)
    before, reply = user.marks, user.post(path, **values)
    assert effect in " ".join(reply["details"])
    assert user.marks == before and not (typed / "marking.toml").exists()
    user.post(path, **values, agreed=reply["agreed"])
    assert tomllib.loads((typed / "marking.toml").read_text()) == saved
    assert user.marks == graded(typed)
    assert all(user.page(page).select("form") for page in ("scheme", "scheme/1", "scheme/2"))
    user.post("undo")
    assert user.marks == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"points": "-1"}, "cannot be negative"),
        ({"points": "many"}, "not a number"),
        ({"credits.partial": "2"}, "from 0 to 1"),
        ({"key": "about"}, "cannot be read"),
        ({"key.inner": "1"}, "Not saved"),
        ({"boundaries": "A"}, "as in A 85"),
    ],
)
def test_a_bad_setting_is_refused_and_not_written(typed, lecturer, changes, message):
    assert message in lecturer(typed).post("amend/part/1a", changes=changes)["error"]
    assert not (typed / "marking.toml").exists()


def test_an_edit_never_moves_the_lecturers_other_settings(typed, lecturer):
    write(typed / "marking.toml", 'part.1a.points = 2\npart.1b.points = 1\nreason = "Late"\n')
    assert "cannot be edited safely" in lecturer(typed).post("amend/part/1c", changes={"drop": True})["error"]
