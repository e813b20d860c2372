import re

import pytest

from mlexam import MlexamError, grade
from tests.own.lecturing import SatExam
from tests.support import SCREENING, write

SINGLE = '[[question]]\nkind = "single"\ntext = "Well?"\noptions = [{ text = "yes", right = true }, "no", "maybe"]\n'
ORDERING = '[[question]]\nkind = "ordering"\ntext = "Sort."\nitems = ["one", "three", "two"]\n'
PAIRS = 'pairs = [{{ left = "{}", right = "{}" }}, {{ left = "{}", right = "{}" }}, {{ left = "c", right = "z" }}]\n'
MATCHING = '[[question]]\nkind = "matching"\ntext = "Match."\n' + PAIRS.format("a", "x", "b", "y")
CHOICE = '[[section]]\ntitle = "B"\nchoose = 1\n' + (SCREENING + 'section = "B"\n') * 2


def amended(exam, text):
    write(exam.folder / "marking.toml", text)
    return exam


def letters(exam, *texts):
    """By student, the letters that the paper prints beside `texts`."""

    def letter(student, text):
        source = exam.source("papers", student)
        return re.findall(r"\b([ABC])\.", source[: re.search(rf"[{{ ]{text}\b(?=[}}\\])", source).start()])[-1]

    return {student: {"1a": ", ".join(letter(student, text) for text in texts)} for student in exam.keys}


@pytest.mark.parametrize(
    ("question", "correction", "right"),
    [
        (SINGLE, 'options = [{ text = "no", right = true }, "yes", "maybe"]', ["no"]),
        (SINGLE, 'options = ["yes", { text = "never", right = true }, "maybe"]', ["no"]),
        (ORDERING, 'items = ["one", "two", "three"]', ["one", "two", "three"]),
        (MATCHING, PAIRS.format("a", "y", "b", "x"), ["y", "x", "z"]),
    ],
)
def test_a_correction_follows_the_printed_options(tmp_path, question, correction, right):
    exam = amended(SatExam.of(tmp_path, question, count=8), f"[question.1.corrected]\n{correction}")
    assert {student.parts["1a"].status for student in exam.grade(letters(exam, *right))} == {"correct"}
    assert "correct" not in {student.parts["1a"].status for student in exam.grade(exam.keys)}


@pytest.mark.parametrize(
    ("question", "correction", "message"),
    [
        (SINGLE, 'kind = "multiple"', "also_accept"),
        (SINGLE, 'options = [{ text = "yes", right = true }, { text = "no", right = true }, "maybe"]', "also_accept"),
        (SINGLE, 'options = [{ text = "no", right = true }, "yes"]', "list 3 entries"),
        (ORDERING, 'items = ["one", "two", "3"]', "word for word"),
        (SINGLE, 'options = [{ text = "no.", right = true }, "yes.", "maybe."]', "word for word"),
        (MATCHING, PAIRS.format("b", "x", "a", "y"), "keep the pairs in that order"),
    ],
)
def test_a_correction_that_does_not_fit_the_papers_is_refused(tmp_path, question, correction, message):
    with pytest.raises(MlexamError, match=message):
        amended(SatExam.of(tmp_path, question), f"[question.1.corrected]\n{correction}").key_totals()


def test_a_second_option_is_accepted_by_its_text(tmp_path):
    exam = amended(SatExam.of(tmp_path, SINGLE, count=8), '[part.1a]\nalso_accept = ["maybe"]')
    points = [{student.points for student in exam.grade(letters(exam, text))} for text in ("yes", "maybe", "no")]
    assert points == [{1}, {1}, {0}]
    with pytest.raises(MlexamError, match="by its text"):
        amended(exam, '[part.1a]\nalso_accept = ["B"]').key_totals()


def test_a_dropped_part_costs_nothing_to_those_who_chose_its_question(tmp_path):
    exam = amended(SatExam.of(tmp_path, CHOICE), "[part.1a]\ndrop = true")
    student = exam.mark({label: key for label, key in exam.keys["001"].items() if label.startswith("1")})
    assert (student.points, student.max_points, student.parts["1a"].max_points) == (8, 8, 0)


@pytest.mark.parametrize("change", ["[question.1]\ndrop = true", "[question.2]\npoints = 9", "[part.1a]\npoints = 1"])
def test_the_questions_of_a_choice_stay_equal(tmp_path, change):
    with pytest.raises(MlexamError, match="question 1 would be worth less"):
        amended(SatExam.of(tmp_path, CHOICE), change).key_totals()


def test_a_question_of_one_part_is_overridden_by_its_number(tmp_path):
    exam = SatExam.of(tmp_path, SINGLE)
    write(exam.folder / "overrides.csv", "student,part,points\n001,1,0.5\n")
    assert exam.key_totals() == {(0.5, 1)}


def test_boundaries_written_as_fractions_are_pointed_out(tmp_path):
    exam = amended(SatExam.of(tmp_path, SINGLE), "boundaries = { A = 0.85, F = 0 }")
    assert "Write 85" in grade(exam.folder, exam.folder / "key.csv", reports=False).notices[0]


def test_a_coarse_answer_from_a_wrong_one_is_not_called_right(tmp_path):
    part = SatExam.of(tmp_path, SCREENING).mark({"1b": "0.7", "1c": "0.889", "1d": "0.78"}).parts["1d"]
    assert part.status == "imprecise"
    assert re.match("It follows from your own 1[bc], 1[bc]", part.reason)


def test_decisions_on_a_rescaled_part_are_listed(tmp_path):
    exam = amended(SatExam.of(tmp_path, CHOICE), "[part.1d]\ndrop = true")
    write(exam.folder / "overrides.csv", "student,part,points\n001,1a,2\n")
    assert "1a is now worth 2.67 points" in grade(exam.folder, exam.folder / "key.csv", reports=False).notices[0]


def test_a_typed_in_script_may_leave_out_what_was_not_chosen(tmp_path):
    exam = SatExam.of(tmp_path, CHOICE)
    write(exam.folder / "overrides.csv", "student,part,points\n" + "".join(f"001,2{part},2\n" for part in "abcd"))
    (student,) = grade(exam.folder, reports=False).students
    assert (student.points, student.provisional) == (8, False)


def test_on_equal_papers_an_option_is_accepted_by_its_letter(tmp_path):
    exam = SatExam.of(tmp_path, SINGLE)
    other = "A" if exam.keys["001"]["1a"] == "B" else "B"
    assert amended(exam, f'[part.1a]\nalso_accept = ["{other}"]').mark({"1a": other}).points == 1
