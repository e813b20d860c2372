"""Calculations as multiple choice, and penalties."""

import json
import re
from collections import Counter
from fractions import Fraction

import pytest

import mlexam
from mlexam.errors import MlexamError
from tests.own.lecturing import SatExam, planned
from tests.support import HEAD, write

AREA = """
[[question]]
kind = "numeric"
text = "A field is << a >> m by << b >> m."
variables = { a = { from = 11, to = 40 }, b = { from = 11, to = 40 } }
steps = [
  { name = "area", formula = "a * b", prompt = "Its area", whole = true, mistakes = { adding = "2 * (a + b)" } },
  { name = "share", formula = "area / 7", prompt = "A seventh of that" },
]
"""
TRUTH = '[[question]]\nkind = "true-false"\ntext = "Water is wet."\nanswer = true\n'


def offered(exam, student="001"):
    """By label and letter, from the wording that is stored with the paper."""
    prompts = json.loads((exam.folder / "exam.json").read_text(encoding="utf-8"))["variants"][student][0]["prompts"]
    found = (re.findall(r"([A-H])\.\s+([\d.]+)", prompt) for prompt in prompts)
    return {f"1{label}": {letter: float(n) for letter, n in pairs} for label, pairs in zip("ab", found, strict=True)}


def sides(exam, student):
    return map(int, re.search(r"(\d+)\D+(\d+)", exam.source("papers", student).partition("A field is")[2]).groups())


def other(letter):
    return "B" if letter == "A" else "A"


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    return SatExam.of(tmp_path_factory.mktemp("fields"), "choices = 4\n" + AREA, count=24)


def test_the_key_is_the_letter_of_the_right_value(fields):
    for student, keys in fields.keys.items():
        (a, b), options = sides(fields, student), offered(fields, student)
        assert (options["1a"][keys["1a"]], options["1b"][keys["1b"]]) == (a * b, round(a * b / 7, 3))
        assert [len(set(each.values())) for each in options.values()] == [4, 4]
    assert {keys["1a"] for keys in fields.keys.values()} == set("ABCD")
    assert fields.key_totals() == {(2, 2)}


def test_a_wrong_tick_is_diagnosed_and_followed(fields):
    rows, named = {}, set()
    for student, keys in fields.keys.items():
        (a, b), options = sides(fields, student), offered(fields, student)
        wrong = next((k for k, value in options["1a"].items() if value == 2 * (a + b)), None)
        named |= {student} if wrong else set()
        wrong = wrong or other(keys["1a"])
        followed = min(options["1b"], key=lambda k: abs(options["1b"][k] - options["1a"][wrong] / 7))
        rows[student] = {"1a": wrong, "1b": followed}
    marks = fields.grade(rows)
    assert len(named) >= 12
    assert {each.id for each in marks if each.parts["1a"].mistake == "adding"} == named
    assert {(each.parts["1a"].status, each.points) for each in marks} == {("wrong", 1)}
    assert Counter(each.parts["1b"].status for each in marks)["follow_through"] > 20


def test_only_the_key_and_what_follows_earn_marks(fields):
    keys = fields.keys["001"]
    for first, earning in (keys["1a"], 1), (other(keys["1a"]), 2):
        marks = [fields.mark({"1a": first, "1b": letter}).parts["1b"] for letter in "ABCD"]
        assert sorted(mark.points for mark in marks) == [0] * (4 - earning) + [1] * earning


def test_the_option_may_be_copied(fields):
    key = fields.keys["001"]["1a"]
    value = int(offered(fields)["1a"][key])
    typed = [f"({key.lower()})", f"{value}", f"{key}. {value}", f"{key} ({value})", "7", "E"]
    assert [fields.mark({"1a": text, "1b": ""}).parts["1a"].status for text in typed] == ["correct"] * 4 + [
        "review"
    ] * 2


def test_a_typed_number_follows_from_a_tick(tmp_path):
    exam = SatExam.of(tmp_path, AREA + "part.area = { choices = 3 }")
    wrong = other(exam.keys["001"]["1a"])
    marks = exam.mark({"1a": wrong, "1b": f"{offered(exam)['1a'][wrong] / 7:.3f}"}).parts
    assert (marks["1b"].status, marks["1b"].carried) == ("follow_through", {"1a": wrong})


def test_a_late_student_changes_nobody_s_options(tmp_path):
    first = offered(SatExam.of(tmp_path, "choices = 4\n" + AREA))
    exam = SatExam.of(tmp_path, "choices = 4\n" + AREA, count=2)
    assert offered(exam) == first
    assert exam.key_totals() == {(2, 2)}
    with pytest.raises(MlexamError, match="choices or penalty"):
        SatExam.of(tmp_path, "choices = 5\n" + AREA, count=3)


@pytest.mark.parametrize(
    ("setting", "questions", "total"), [("", [0, 0, 1], 1), ("below_zero = true", [-0.25, -0.25, 1], 0.5)]
)
def test_a_penalty(tmp_path, setting, questions, total):
    exam = SatExam.of(tmp_path, f"choices = 4\npenalty = 0.25\n{setting}\n{AREA}{TRUTH}{TRUTH}")
    marks = exam.mark({"1a": other(exam.keys["001"]["1a"]), "1b": "", "2a": "false", "3a": "true"})
    assert [part.points for part in marks.parts.values()] == [-0.25, 0, -0.25, 1]
    assert (list(marks.questions.values()), marks.points) == (questions, total)
    assert "loses 1/4 of the part's points" in marks.parts["2a"].reason
    assert "Leaving it blank loses none" in exam.source("papers")


@pytest.mark.parametrize(("setting", "lost"), [("", "1"), ("below_zero = true", "1.25")])
def test_a_penalty_is_lost_only_as_far_as_it_lowers_the_question(tmp_path, setting, lost):
    exam = SatExam.of(tmp_path, f"penalty = 0.25\n{setting}\n{TRUTH}{TRUTH}")
    exam.mark({"1a": "false", "2a": "true"})
    mlexam.grade(exam.folder, feedback="html")
    assert f"(−{lost})" in (exam.folder / "results/feedback/001.html").read_text(encoding="utf-8")
    report = (exam.folder / "results/report.html").read_text(encoding="utf-8")
    assert re.search(r"<td>([\d.]+)</td><td>\S+ of 1</td>", report)[1] == lost


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("choices = 1\n" + AREA, "line 1.*from 2 to 8"),
        ("penalty = 25\n" + AREA, "line 1.*from 0 to 1"),
        (AREA + "penalty = 0.25", "add choices = 4"),
        (TRUTH + "choices = 4", "line 5.*a number, a vector or a matrix"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(tmp_path, text, message):
    with pytest.raises(MlexamError, match=message):
        planned(tmp_path, text)


def test_fixed_data_has_its_own_options_on_each_paper(tmp_path):
    question = (
        '[[question]]\ntemplate = "confusion-matrix"\ngiven = { tp = 40, fn = 10, fp = 5, tn = 45 }\nchoices = 4\n'
    )
    dealt = planned(tmp_path, question + 'parts = ["precision"]').questions[0]
    papers = [sorted(dealt.deal("seed", str(paper)).options["precision"]) for paper in range(60)]
    assert all(0 <= value <= 1 for options in papers for value in options)
    assert {options.index(Fraction("0.889")) for options in papers} == {0, 1, 2, 3}


def test_a_quiz_has_the_options_and_says_what_it_loses(tmp_path):
    exam = write(tmp_path / "exam.toml", f"{HEAD}choices = 4\npenalty = 0.25\n{AREA}")
    exported = mlexam.export_quiz(exam, tmp_path / "quiz.xml", to="moodle", count=8)
    lists = re.findall(r"MULTICHOICE:(.*?)}", exported.file.read_text(encoding="utf-8"))
    variants = json.loads((exported.folder / "exam.json").read_text(encoding="utf-8"))["variants"].values()
    assert [re.findall(r"(?:^|~)=(.)", each) for each in lists] == [
        [key] for each in variants for key in each[0]["keys"]
    ]
    assert any("consistent with adding" in each for each in lists)
    assert any("Moodle's own marks leave it out" in notice for notice in exported.notices)


def test_no_guess_finds_the_key_of_a_least_error(tmp_path):
    """Every wrong mean gives a larger sum of squares, so the key would be the smallest of what follows."""
    text = """choices = 4
[[question]]
kind = "numeric"
text = "<< a >> and << b >>"
variables = { a = { from = 1, to = 30 }, b = { from = 31, to = 60 } }
steps = [
  { name = "m", formula = "(a + b) / 2", prompt = "The mean" },
  { name = "sse", formula = "(a - m)^2 + (b - m)^2", prompt = "The sum of squares" },
]"""
    question = planned(tmp_path, text).questions[0]
    papers = [question.deal("seed", str(paper)) for paper in range(80)]
    ranks = Counter(sorted(each.options["sse"]).index(each.key(each.nodes["sse"])) for each in papers)
    assert max(ranks.values()) <= 32
