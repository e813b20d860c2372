import pytest

from mlexam import MlexamError, grade
from mlexam.core.accuracy import Accuracy
from mlexam.core.kinds import Count, Matrix, Number, NumberSet, PointSet, Probability, Vector
from mlexam.core.parts import Part
from mlexam.core.words import ENGLISH
from mlexam.grader.formulas import readable
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.overrides import read_overrides
from mlexam.grader.reasons import cause_text
from tests.own.lecturing import SatExam
from tests.support import SCREENING, write

THEORY = r"""
[[question]]
kind = "open"
text = "Why?"
model_answer = 'Since $\alpha \le 1$.'
rubric = [{ points = 1, text = "Says so" }]

[[question]]
kind = "single"
text = "Which?"
options = [{ text = 'Both $\beta$', right = true }, { text = 'Only $\lambda^2$' }]
"""


@pytest.mark.parametrize(
    ("kind", "key", "typed", "cause"),
    [
        (Probability(), "3/4", "46115", "date"),
        (Vector(2), [3, 4], "46115", "date"),
        (Number(), 46000, "46115", None),
        (Probability(), "133/200", "66.5", "percentage"),
        (Probability(), "133/200", "67", "percentage"),
        (Probability(), "133/200", "70", None),
        (Number(), "133/200", "66.5", "percentage"),
        (Number(), 0, "0.05", None),
        (Vector(2), ["1/4", "3/4"], "25; 75", "percentage"),
        (Vector(2), ["1/4", "3/4"], "75; 25", None),
        (Number(), "54/5", "10.8%", "unit"),
        (Number(), "54/5", "12%", None),
        (Count(), 12544, "12.544", "thousands"),
        (Count(), 12544, "12.500", None),
        (Vector(2), [8, 7], "8.7", "one decimal"),
        (NumberSet(), [3, 71], "3.71", "one decimal"),
        (Vector(2), [8, 7], "8.5", None),
        (Vector(2), [8, 7], "(8/7)", "slash"),
        (Vector(2), [8, 7], "(1/2, 1/3)", None),
        (Matrix(2, 2), [[1, 2], [3, 4]], "1 2 / 3 4", "slash"),
        (PointSet(2), [[5, 4], [7, 6]], "(5/4), (7/6), (1/2)", "slash"),
    ],
)
def test_a_wrong_answer_that_may_be_misread_goes_to_a_person(kind, key, typed, cause):
    verdict = mark_question([Part("x", kind, Accuracy())], {"x": kind.normal(key)}, {"x": typed}, lambda: None)["x"]
    assert (verdict.status, verdict.share) == ("review" if cause else "wrong", 0)
    assert (cause or "") in cause_text(verdict.reason, ENGLISH)


@pytest.fixture
def folder(tmp_path):
    return SatExam.of(tmp_path, SCREENING, count=2).folder


def test_marking_again_keeps_a_file_named_like_the_scans(folder):
    grade(folder, write(folder.parent / "late-scanned.csv", "student,1a\n001,0.85\n"), reports=False)
    assert [student.points for student in grade(folder, reports=False).students] == [2]


def test_the_exams_own_files_are_not_taken_for_answers(folder):
    marks = grade(folder, [write(folder / "in.csv", "student,1a\n001,0.1\n"), folder / "key.csv"], reports=False)
    assert "full marks to every student" in marks.notices[0]
    for path, cause in [(folder, "keys"), (folder.parent, "keys"), (folder / "results" / "marks.csv", "holds marks")]:
        with pytest.raises(MlexamError, match=cause):
            grade(folder, path)


@pytest.mark.parametrize(("row", "cause"), [("001,1a,0,5,,", "quotes"), ("001,1a,50%,,", "percentage")])
def test_points_with_two_readings_are_refused(folder, row, cause):
    write(folder / "overrides.csv", f"student,part,points,reading,reason\n{row}\n")
    with pytest.raises(MlexamError, match=cause):
        grade(folder, folder / "key.csv")


def test_students_see_no_latex_in_a_diagnosis_or_a_model_answer(tmp_path):
    exam = SatExam.of(tmp_path, THEORY)
    other = "B" if exam.keys["001"]["2a"] == "A" else "A"
    [student] = grade(exam.folder, write(tmp_path / "in.csv", f"student,1a,2a\n001,No idea,{other}\n")).students
    assert (student.parts["1a"].key, student.parts["2a"].mistake) == ("Since α ≤ 1.", "choosing “Only λ²”")
    page = next((exam.folder / "results").rglob("001.html")).read_text(encoding="utf-8")
    assert ("Only λ²" in page, r"$\alpha" in page, r"$\lambda" in page) == (True, False, False)


def test_dollar_signs_around_no_formula_stay():
    assert readable(r"$5 or $6, in C:\nosuch for $7") == r"$5 or $6, in C:\nosuch for $7"


@pytest.mark.parametrize(
    "text",
    [
        "Student ID;Question;Mark;Comment\n001;Q1 (a);0,5;Shown\n",
        "student,part,points,reading,answer,score\n001,1a,0.5,,0.123,2\n001,1b,-,,0.123,2\n",
    ],
)
def test_overrides_under_other_headings(folder, text):
    write(folder / "overrides.csv", text)
    [decision] = read_overrides(folder)
    assert (decision.student, decision.part, decision.points, decision.reading) == ("001", "1a", 0.5, None)


def test_a_misspelt_column_of_overrides_is_not_ignored(folder):
    write(folder / "overrides.csv", "student,part,points,reeding\n001,1a,,0.5\n")
    with pytest.raises(MlexamError, match="Head it 'reading'"):
        read_overrides(folder)


def test_a_decimal_comma_that_fits_the_columns_is_pointed_out(folder):
    write(folder / "overrides.csv", "student,part,points,reading,reason\n001,1a,0,5,Shown\n")
    assert any("write 0.5" in notice for notice in grade(folder, folder / "key.csv", reports=False).notices)


@pytest.mark.parametrize("family", ["dbscan", "association-rules"])
@pytest.mark.parametrize("word", ["none", "all"])
def test_one_word_everywhere_earns_no_follow_through(tmp_path, family, word):
    exam = SatExam.of(tmp_path, f'[[question]]\ntemplate = "{family}"\n', count=5)
    students = exam.grade({student: dict.fromkeys(key, word) for student, key in exam.keys.items()})
    assert "follow_through" not in {part.status for student in students for part in student.parts.values()}


def test_a_slip_that_lands_on_the_key_is_still_followed_through(tmp_path):
    classes = "P = [[2, 2], [2, 3], [6, 3], [6, 0]], Q = [[7, 9], [7, 8], [5, 5], [9, 6]]"
    exam = SatExam.of(
        tmp_path, f'[[question]]\ntemplate = "lda"\ngiven = {{ classes = {{ {classes} }}, query = [4, 3] }}'
    )
    answers = ["(4, 2)", "(8.61, 7)", "[(34.368, -2), (-2, 16)]", "(0.420, 0.908)", "6.731", "4.402", "P"]
    parts = list(exam.mark(dict(zip(exam.keys["001"], answers, strict=True))).parts.values())
    assert [part.status for part in parts[3:6]] == ["correct", "follow_through", "follow_through"]
