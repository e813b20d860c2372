"""No tolerance or precision lets 0, or a named mistake, pass for a key unremarked."""

import re

import pytest

import mlexam
from tests.export.exams import exported
from tests.own.lecturing import SatExam, planned
from tests.support import CORE, HEAD, questions, write


def numeric(variables, *formulas, settings="", mistake=""):
    wrong = f', mistakes."the slip" = "{mistake}"' if mistake else ""
    steps = ", ".join(
        f'{{ name = "s{n}", formula = "{formula}", prompt = "Step {n}"{wrong * (n == 1)} }}'
        for n, formula in enumerate(formulas, 1)
    )
    return (
        f'[[question]]\nkind = "numeric"\ntext = "<< a >>"\nvariables.a = {variables}\nsteps = [{steps}]\n{settings}\n'
    )


def statuses(tmp_path, question, *answers, head=HEAD):
    exam = SatExam.of(tmp_path, question, count=len(answers), head=head)
    rows = {f"{number:03}": {"1a": typed} for number, typed in enumerate(answers, 1)}
    return [student.parts["1a"].status for student in exam.grade(rows)]


def notices(tmp_path, question):
    return [notice for notice in planned(tmp_path, HEAD + question).notices if "full marks" in notice]


@pytest.mark.parametrize("settings", ["", "tolerance = { rel = 0.01 }"])
def test_a_tiny_key_is_asked_to_significant_figures(tmp_path, settings):
    question = numeric(0.03, "a / 100", settings=settings)
    assert statuses(tmp_path, question, "0", "0.0001", "0.0003") == ["wrong", "wrong", "correct"]


def test_more_digits_than_asked_pass_a_tight_tolerance(tmp_path):
    question = numeric(10, "a / 81", settings="tolerance = { abs = 0.00001 }")
    typed = {"0.123": "correct", "0.1235": "correct", "0.12346": "correct", "0.1234": "wrong", "0.124": "wrong"}
    assert statuses(tmp_path, question, *typed) == list(typed.values())


RARE = questions("confusion-matrix") + 'parts = ["precision"]\ngiven = { tp = 1, fn = 2, fp = 4999, tn = 7 }\n'


def test_so_is_that_of_a_family_with_fixed_data(tmp_path):
    assert statuses(tmp_path, RARE, "0.000", "0.0002") == ["wrong", "correct"]


@pytest.mark.parametrize("settings", ["decimals = 3", "tolerance = { abs = 0.01 }"])
def test_where_the_lecturer_insists_it_is_said(tmp_path, settings):
    assert "1a (precision): the answer 0" in notices(tmp_path, RARE + settings)[0]
    with pytest.raises(mlexam.MlexamError, match="told from 0"):
        planned(tmp_path, HEAD + numeric(0.03, "a / 100", settings=settings))


def test_a_relative_tolerance_round_zero(tmp_path):
    question = numeric(2, "a - 2", settings="tolerance = { rel = 0.01 }")
    assert statuses(tmp_path, question, "0", "-0.001", "0.002") == ["correct", "correct", "wrong"]


@pytest.mark.parametrize(
    "question",
    [
        numeric("[201]", "100 / (a - 1)", mistake="100 / a", settings="tolerance = { abs = 0.01 }"),
        numeric("{ from = 2000, to = 3000 }", "1 + 1 / (a - 1)", mistake="1 + 1 / a"),
        numeric("{ from = 900, to = 990 }", "100 / (a - 1)", "1000 * s1", mistake="100 / a"),
        numeric(2, "a ^ 2", mistake="2 * a"),
    ],
)
def test_a_mistake_that_costs_nothing_is_named(tmp_path, question):
    made = mlexam.generate(write(tmp_path / "exam.toml", HEAD + question), tmp_path / "out", count=1, pdf=False)
    for told in (made.notices, exported(tmp_path, question).notices):
        assert any(notice.startswith("1a (s1): the mistake 'the slip'") for notice in told)


def test_also_in_a_family(tmp_path):
    data = "given = { tp = 400, fn = 101, fp = 100, tn = 450 }\ntolerance = { abs = 0.01 }"
    assert notices(tmp_path, f'[[question]]\ntemplate = "confusion-matrix"\nparts = ["recall"]\n{data}')


def test_sound_questions_draw_no_warning(tmp_path):
    assert not notices(tmp_path, questions(*CORE) + numeric("{ from = 2, to = 9 }", "a ^ 2", mistake="2 * a"))


@pytest.mark.parametrize("head", [HEAD, HEAD + 'decimal_mark = ","\n'])
def test_a_mark_that_may_group_thousands(tmp_path, head):
    typed = ("1.500", "x = 1.500 euros", "1,500", "1.500,0", "1.600")
    assert statuses(tmp_path, numeric(3, "500 * a"), *typed, head=head) == [*["review"] * 3, "correct", "wrong"]


def orders(tmp_path, *options):
    listed = ", ".join(option if option.startswith("{") else f'"{option}"' for option in options)
    text = f'[[question]]\nkind = "single"\ntext = "Which?"\noptions = [{{ text = "LDA", right = true }}, {listed}]\n'
    question = planned(tmp_path, HEAD + text).questions[0]
    return {question.deal("seed", str(number)).given.order for number in range(40)}


@pytest.mark.parametrize(
    "last",
    [
        "All of the above",
        "None of these.",
        "none of the other options",
        "Neither",
        '{ text = "Keine", pinned = true }',
        "All are correct",
        "Keine der genannten",
        "Ninguna de las anteriores",
        "Aucune de ces réponses",
    ],
)
def test_an_option_about_the_others_keeps_its_place(tmp_path, last):
    assert orders(tmp_path, "SVM", last) == {(0, 1, 2), (1, 0, 2)}


def test_what_stood_above_stays_above(tmp_path):
    assert {order[2:] for order in orders(tmp_path, "SVM", "Both of the above", "PCA")} == {(2, 3)}
    for last in ("Both A and C", "A und C", "Only the first two"):
        assert orders(tmp_path, "SVM", "PCA", last) == {(0, 1, 2, 3)}


@pytest.mark.parametrize("last", ["Points above the line", "All of the data", '{ text = "A and B", pinned = false }'])
def test_other_options_move(tmp_path, last):
    assert len(orders(tmp_path, "SVM", last)) == 6


@pytest.mark.parametrize(
    ("tolerance", "passing"), [(0.01, []), (0.2, ["the mistake"]), (1, ["the answer", "the mistake"])]
)
def test_a_tolerance_that_is_widened_after_the_exam(tmp_path, tolerance, passing):
    exam = SatExam.of(tmp_path, numeric(5, "2 / (a - 1)", mistake="2 / a"))
    write(exam.folder / "marking.toml", f"tolerance = {{ abs = {tolerance} }}")
    told = mlexam.grade(exam.folder, [exam.folder / "key.csv"], reports=False).notices
    assert re.findall(r"marking.toml, 1a \(s1\): (the \w+)", " ".join(told)) == passing


def test_a_mistake_that_passes_only_on_some_draws(tmp_path):
    assert any("on some papers" in each for each in notices(tmp_path, questions("backprop") + "tolerance.rel = 0.1"))
