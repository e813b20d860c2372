"""Marking Moodle's Responses report against an export."""

import shutil

import pytest

from mlexam.errors import MlexamError
from mlexam.frozen.model import Instance
from mlexam.frozen.quiz import variant_code
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from mlexam.grader.grade import grade
from tests.export.exams import THEORY, exported
from tests.export.platforms import moodle_pools, write_report
from tests.support import HEAD, SCREENING, run, write

CENTROID = """
[[question]]
template = "k-means"
parts = ["iteration1.assignment", "iteration1.centroid1"]
given = { points = [[0, 0], [1, 3], [8, 8], [9, 9]], initial_centroids = [[0, 0], [9, 9]] }
"""


class Quiz:
    def __init__(self, made, folder):
        self.pools = list(moodle_pools(made.file).values())
        self.folder = shutil.copytree(made.folder, folder / "exam")

    def report(self, *attempts):
        return write_report(self.folder.parent / "report.csv", attempts)

    def grade(self, *attempts):
        return grade(self.folder, self.report(*attempts), reports=False)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("quiz"), SCREENING + THEORY + CENTROID, count=3)


@pytest.fixture
def quiz(made, tmp_path):
    return Quiz(made, tmp_path)


def statuses(student, question):
    return [part.status for label, part in student.parts.items() if label[:-1] == str(question)]


def test_each_question_is_marked_against_the_variant_that_was_drawn_in_any_order(quiz):
    first, _, third = quiz.pools[8]
    screening = quiz.pools[0][0], quiz.pools[0][0].keys
    marks = quiz.grade(("001", [screening, (third, third.keys)]), ("002", [(first, third.keys), screening]))
    assert [(each.id, each.variants[8], each.parts["9a"].status) for each in marks.students] == [
        ("001", "v3", "correct"),
        ("002", "v1", "wrong"),
    ]
    assert [each.questions["confusion-matrix-1"] for each in marks.students] == [8, 8]
    assert any("no file mentions 2a" in notice for notice in marks.notices)


def test_fractions_follow_through_and_diagnosis_are_recovered(quiz):
    marks = quiz.grade(
        ("1", [(quiz.pools[0][0], ["85%", "8/9", "8/9", ""])]),
        ("2", [(quiz.pools[0][0], ["", "0.7", "0.889", "0.783"])]),
    )
    assert statuses(marks.students[0], 1) == ["correct", "wrong", "correct", "blank"]
    assert "the key of 1c" in marks.students[0].parts["1b"].reason
    assert statuses(marks.students[1], 1) == ["blank", "wrong", "correct", "follow_through"]


@pytest.mark.parametrize(
    ("responses", "expected"),
    [
        (["1", "1", "2", "2", "1/2", "1,5"], ["correct", "correct"]),
        (["1", "1", "2", "2", "", "1.5"], ["correct", "partial"]),
        (["1", "", "2", "2", "", ""], ["review", "blank"]),
        (["", "", "", "", "-", "-"], ["blank", "blank"]),
        ("-", ["blank", "blank"]),
    ],
)
def test_the_fields_of_one_part_are_joined(quiz, responses, expected):
    assert statuses(quiz.grade(("1", [(quiz.pools[9][0], responses)])).students[0], 10) == expected


def test_an_essay_is_kept_whole_for_review(quiz):
    essay = "Step 1: split; Step 2: test.\nThat is all."
    part = quiz.grade(("1", [(quiz.pools[7][0], essay)])).students[0].parts["8a"]
    assert (part.typed, part.status) == (essay, "review")


def test_the_latest_attempt_counts_and_a_shared_id_is_not_an_attempt(quiz):
    question = quiz.pools[0][0]
    right, blank = [(question, question.keys)], [(question, "-")]
    marks = quiz.grade(
        ("1", right), ("1", blank), (("2", "a@x.org"), right), (("2", "b@x.org"), blank), (("", "c@x.org"), right)
    )
    assert {each.id: each.points for each in marks.students} == {"1": 0, "a@x.org": 8, "b@x.org": 0, "c@x.org": 8}
    assert any("more than one attempt" in notice for notice in marks.notices)
    assert any("several accounts have the id '2'" in notice for notice in marks.notices)


def test_overrides_apply_when_the_last_report_is_marked_again(quiz):
    quiz.grade(("007", [(quiz.pools[7][0], "To test fairly.")]))
    write(quiz.folder / "overrides.csv", "student,part,points\n007,8a,1.5\n")
    assert grade(quiz.folder, reports=False).students[0].points == 1.5


def test_the_command_writes_the_reports_too(quiz):
    drawn = [pool[-1] for pool in quiz.pools]
    report = quiz.report(*((id, [(each, each.keys or "Because.") for each in drawn]) for id in ("1", "2")))
    result = run("grade", quiz.folder, report)
    assert result.exit_code == 0 and "Marked 2 scripts" in result.stdout
    assert list((quiz.folder / "results").glob("*.html"))


def test_a_class_without_one_wrong_answer_may_be_the_column_of_right_answers(quiz):
    question = quiz.pools[0][0]
    marks = quiz.grade(*((str(id), [(question, question.keys)]) for id in range(5)))
    assert any("the right answers, not the responses" in notice for notice in marks.notices)


def test_other_questions_and_repeats_are_reported(quiz):
    question = quiz.pools[0][0]
    marks = quiz.grade(("1", [(question, question.keys), ("What is your name?", "Ada"), (question, "-")]))
    assert marks.students[0].points == 8
    assert any("What is your name?" in notice for notice in marks.notices)
    assert any("question 1 twice" in notice for notice in marks.notices)


@pytest.mark.parametrize("responses", [["0.85", "0.8", ""], ["0.85", "0.8", "0.889", "0.1; part 5: 0.842"]])
def test_a_response_that_does_not_fit_the_boxes_goes_to_review(quiz, responses):
    question = quiz.pools[0][0]
    marks = quiz.grade(("1", [(question, responses)]), ("2", [(question, question.keys)]))
    assert [statuses(student, 1) for student in marks.students] == [["review"] * 4, ["correct"] * 4]
    assert any("row 2: question 1 has 4 boxes" in notice and "HTML" in notice for notice in marks.notices)


def test_an_option_has_nothing_that_moodle_strips_from_its_reports(tmp_path):
    rows = '[["a", "<=30"], ["b", "-"]]'
    exam = f"""[[question]]
        template = "id3"
        parts = ["prediction"]
        given = {{ columns = ["X", "Age"], rows = {rows}, query = {{ X = "a" }} }}"""
    quiz = Quiz(exported(tmp_path, exam), tmp_path)
    [[question]] = quiz.pools
    assert "<" not in question.keys[0]
    marks = quiz.grade(("1", [(question, question.keys)]), ("2", [(question, ["-"])]))
    assert [statuses(student, 1) for student in marks.students] == [["correct"], ["wrong"]]


def test_files_of_another_exam_are_refused(quiz, tmp_path):
    [[foreign]] = moodle_pools(exported(tmp_path, SCREENING, head=HEAD.replace("113", "114")).file).values()
    with pytest.raises(MlexamError, match="has a code of this exam"):
        quiz.grade(("1", [(foreign, foreign.keys)]))
    with pytest.raises(MlexamError, match="not Moodle's Responses report"):
        grade(quiz.folder, write(tmp_path / "grid.csv", "student,1a,1b\n1,0.85,0.8\n"))
    generate(tmp_path / "quiz.toml", tmp_path / "paper", count=1, pdf=False)
    with pytest.raises(MlexamError, match="set on paper"):
        grade(tmp_path / "paper", quiz.report(("1", [(foreign, foreign.keys)])))


def test_codes_that_are_already_in_quizzes_never_change(made):
    instance = Instance(given={"n": 3, "x": ["1/2", "é"]}, keys=(), text="", prompts=())
    assert variant_code("1", "AB", load_exam(made.folder).questions[0], instance) == "0858-00AD-D442"
