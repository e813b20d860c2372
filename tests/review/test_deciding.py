"""Decisions, sent as the page sends them, and checked against what `grade` makes of the folder."""

import threading

import pytest

from mlexam.files.storage import locked
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.overrides import read_overrides
from tests.review.classroom import graded
from tests.support import write


def statuses(marks):
    return [part.status for part in marks.parts.values()]


def test_a_corrected_reading_is_followed_through(typed, lecturer):
    user = lecturer(typed)
    assert user.decide("02", "1b", reading="0.7") == {"message": "Saved: 1b read as 0.7. It earns 0."}
    assert statuses(user.marks["02"]) == ["correct", "wrong", "correct", "follow_through", "review"]
    assert user.marks == graded(typed)


def test_only_the_script_that_changed_is_marked_again(typed, lecturer, monkeypatch):
    user, marked, marks = lecturer(typed), [], ClassAnswers.marks
    monkeypatch.setattr(
        ClassAnswers, "marks", lambda work, submission: marked.append(submission.student) or marks(work, submission)
    )
    user.decide("01", "1a", points="1")
    user.decide("02", "1a", points="1")
    user.decide("01", "1a", "withdraw")
    (typed / "results" / "scripts.json").touch()
    with (typed / "overrides.csv").open("a") as file:
        file.write("3,1a,2\n")
    user.page()
    assert marked == ["01", "02", "01", "03"]


def test_undo_goes_back_one_decision_at_a_time(typed, lecturer):
    user = lecturer(typed)
    seen = []
    for student, label, action, values in [
        ("02", "1b", "decide", {"reading": "0.7"}),
        ("02", "1b", "decide", {"points": "1,5", "reason": "=method"}),
        ("04", "1a", "decide", {"reading": "85%"}),
        ("02", "1b", "withdraw", {}),
    ]:
        seen.append(user.marks)
        user.decide(student, label, action, **values)
        assert seen[-1] != user.marks == graded(typed)
    for marks in reversed(seen):
        assert user.post("undo")["message"].startswith("Undone")
        assert user.marks == marks == graded(typed)
    assert read_overrides(typed) == []
    assert "Nothing is left" in user.post("undo")["error"]


def test_a_decision_of_an_earlier_run_can_be_withdrawn(typed, lecturer):
    write(typed / "overrides.csv", "student,part,points\n1,1A,0\n")
    user = lecturer(typed)
    assert user.marks["01"].points == 6
    user.decide("01", "1a", "withdraw")
    assert graded(typed)["01"].points == 8


@pytest.mark.parametrize(
    ("label", "values", "message"),
    [
        ("1a", {"points": "2.5"}, "from 0 to 2"),
        ("1a", {"points": "-1"}, "from 0 to 2"),
        ("1a", {"points": "lots"}, "not a number"),
        ("1a", {"reading": " "}, "Type the answer"),
        ("1a", {"reading": "\u200b"}, "Type the answer"),
        ("1a", {"reading": "\0"}, "Type the answer"),
        ("1a", {"reading": "1" * 10_001}, "10,000 characters"),
        ("1a", {"reading": 5}, "not one of this page's"),
        ("1c", {"points": "1"}, "everyone the same points"),
        ("2a", {"met": []}, "press 0"),
        ("9z", {"points": "1"}, "no part '9z'"),
    ],
)
def test_a_bad_decision_is_refused_and_not_written(typed, lecturer, label, values, message):
    write(typed / "marking.toml", "[part.1c]\nfull_marks = true")
    assert message in lecturer(typed).decide("01", label, **values)["error"]
    assert not (typed / "overrides.csv").exists()


def test_points_as_shown_are_the_whole_of_a_part(typed, lecturer):
    write(typed / "marking.toml", '[part.1a]\npoints = "4/3"')
    lecturer(typed).decide("03", "1a", points="1.333")
    assert graded(typed)["03"].parts["1a"].status == "correct"


def test_a_rubric_follows_amended_points_and_keeps_its_ticks(typed, lecturer):
    write(typed / "marking.toml", "[part.2a]\npoints = 6")
    lecturer(typed).decide("01", "2a", met=[1], reason="Good.")
    mark = graded(typed)["01"].parts["2a"]
    assert mark.points == 4
    assert mark.reason.endswith("[ ] Training error is optimistic [x] Unseen data is fair Good.")
    user = lecturer(typed)
    page = user.page(f"students/{user.session.handle('01')}/2a")
    assert [box.has_attr("checked") for box in page.select("[name=met]")] == [False, True]
    assert page.select_one("[name=reason]")["value"] == "Good."


def test_an_edit_by_hand_is_kept_and_not_undone(typed, lecturer):
    user = lecturer(typed)
    user.decide("03", "1a", points="1")
    user.decide("01", "1a", points="1")
    with (typed / "overrides.csv").open("a") as file:
        file.write("01,1a,0.5\n")
    assert "has since been changed" in user.post("undo")["error"]
    user.post("undo")
    assert [(row.student, row.points) for row in read_overrides(typed)] == [("01", 1), ("01", 0.5)]
    assert user.marks == graded(typed)


@pytest.mark.parametrize(("choice", "points"), [("restore", 1), ("accept-losses", 0)])
def test_decisions_that_an_editor_saved_over_are_offered_again(typed, lecturer, choice, points):
    user = lecturer(typed)
    user.decide("03", "1a", points="1")
    assert not user.page().select("#lost p")
    write(typed / "overrides.csv", "student,part,points\n01,1a,0\n")
    assert "no longer has 1 of" in user.page().select_one("#lost").text
    user.post(choice)
    assert not user.page().select("#lost p")
    assert [graded(typed)[student].parts["1a"].points for student in ("01", "03")] == [0, points]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("overrides.csv", "student,part,points\n99,1a,1\n", "row 2"),
        ("marking.toml", "[part.1a]\ndorp = true", "line 2"),
    ],
)
def test_a_broken_file_is_reported_and_left_until_it_is_mended(typed, lecturer, name, text, message):
    user = lecturer(typed)
    write(typed / name, text)
    assert message in user.page().text
    assert message in user.decide("01", "1a", points="1")["error"]
    assert (typed / name).read_text() == text
    write(typed / name, "")
    user.decide("01", "1a", points="1")
    assert graded(typed)["01"].points == 7


def test_a_change_to_the_marking_is_taken_up(typed, lecturer):
    user = lecturer(typed)
    write(typed / "marking.toml", "[part.1b]\nfull_marks = true")
    assert user.marks == graded(typed)
    assert user.page().select_one(".stepper").text.split()[1:4] == ["1", "of", "1"]


def test_a_decision_waits_for_another_command_while_pages_are_shown(typed, lecturer):
    user = lecturer(typed)
    deciding = threading.Thread(target=user.decide, args=("01", "1a"), kwargs={"points": "1"})
    with locked(typed):
        deciding.start()
        deciding.join(0.2)
        assert user.page().select(".card")
        assert read_overrides(typed) == []
    deciding.join()
    assert graded(typed)["01"].points == 7


def test_two_servers_on_one_folder_lose_nothing(typed, lecturer):
    def mark(student):
        for label in ("1a", "1b", "1c", "1d"):
            users[student].decide(student, label, points="0.5")

    users = {student: lecturer(typed) for student in ("01", "02", "03")}
    threads = [threading.Thread(target=mark, args=[student]) for student in users]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [student.points for student in graded(typed).values()] == [2, 2, 2]


def test_a_typed_in_spare_goes_to_the_student_recorded_for_it(empty, lecturer):
    user = lecturer(empty)
    user.decide("spare-1", "1a", reading="0.85")
    write(empty / "marking.toml", '[papers]\n"03" = "spare-1"')
    assert {student: marks.points for student, marks in user.marks.items()} == {"03": 2}
    assert user.marks == graded(empty)


def test_a_rubrics_formulas_are_typeset(typed, lecturer):
    exam = typed / "exam.json"
    write(exam, exam.read_text(encoding="utf-8").replace('"Unseen data is fair"', r'"<b>A fair $\\eta$"'))
    user = lecturer(typed)
    user.decide("01", "2a", met=[1])
    criterion = user.page(f"students/{user.session.handle('01')}/2a").select(".criterion span")[1]
    assert criterion.select_one("math").text == "η"
    assert criterion.text.startswith("<b>A fair")
    assert graded(typed)["01"].parts["2a"].reason.endswith("[x] <b>A fair η")


def test_a_typed_in_answer_cannot_be_withdrawn(empty, lecturer):
    user = lecturer(empty)
    user.decide("01", "1a", reading="0.85")
    user.decide("01", "1a", points="1")
    user.decide("01", "1a", "withdraw")
    assert "no decision" in user.decide("01", "1a", "withdraw")["error"]
    assert graded(empty)["01"].parts["1a"].status == "correct"


def test_an_essay_that_was_skipped_in_typing_waits_under_open_questions(empty, lecturer):
    user = lecturer(empty)
    user.decide("01", "1a", reading="0.85")
    assert "Read it from the paper of 01" in " ".join(user.page("open").text.split())


def test_other_points_keep_the_ticks_and_the_comment(typed, lecturer):
    user = lecturer(typed)
    user.decide("01", "2a", met=[1], reason="Good.")
    user.decide("01", "2a", points="2.5")
    mark = graded(typed)["01"].parts["2a"]
    assert mark.points == 2.5 and mark.reason.endswith("[x] Unseen data is fair Good.")


def test_an_appeal_is_refused_with_a_reason_alone(typed, lecturer):
    user = lecturer(typed)
    user.decide("02", "1b", reading="0.7")
    user.decide("01", "2a", met=[0])
    before = user.marks
    for student, label in [("02", "1d"), ("02", "1b"), ("01", "2a")]:
        user.decide(student, label, reason="The mark stands.")
        mark = graded(typed)[student].parts[label]
        assert mark.outcome == before[student].parts[label].outcome and mark.reason.endswith("The mark stands.")
    assert "Read as" not in graded(typed)["02"].parts["1d"].reason
    assert "give points" in user.decide("03", "1a", reason="It still waits.")["error"]


def test_a_reading_keeps_its_lines_and_their_indentation(typed, lecturer):
    lecturer(typed).decide("03", "1a", reading="A = x\r\n\r\n  B = y:  yes \n\tB = z: no\n")
    assert read_overrides(typed)[0].reading == "A = x\n  B = y: yes\n    B = z: no"
