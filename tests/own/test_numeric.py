import json
import math
from fractions import Fraction

import pytest

import mlexam
from mlexam.core.dealer import Dealer
from mlexam.templates.own import template_from_definition
from tests.own.lecturing import SatExam, example, planned

GRADIENT_STEP = example("own-questions.md", 'kind = "numeric"')


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    return SatExam.of(tmp_path_factory.mktemp("numeric"), GRADIENT_STEP, count=20)


def data(sat, student="001"):
    exam = json.loads((sat.folder / "exam.json").read_text(encoding="utf-8"))
    variant = next(paper["variant"] for paper in exam["papers"] if paper["id"] == student)
    given = exam["variants"][variant][0]["given"]
    return [float(Fraction(given[name])) for name in ("w", "x", "y", "eta")]


def typed(*values):
    return {f"1{letter}": f"{value:.3f}" for letter, value in zip("abc", values, strict=True)}


def statuses(student):
    return [mark.status for mark in student.parts.values()]


def test_three_parts_take_under_25_lines():
    assert len(GRADIENT_STEP.splitlines()) < 25


def test_keys_agree_with_plain_arithmetic_and_meet_the_conditions(sat):
    for student, key in sat.keys.items():
        w, x, y, eta = data(sat, student)
        assert w != 0
        assert abs(w * x - y) > 0.999
        expected = [w * x, (w * x - y) * x, w - eta * (w * x - y) * x]
        assert [float(value) for value in key.values()] == pytest.approx(expected, abs=0.00051)
    assert sat.key_totals() == {(4, 4)}


def test_one_slip_costs_one_part(sat):
    w, x, y, eta = data(sat)
    student = sat.mark(typed(17, (17 - y) * x, w - eta * (17 - y) * x))
    assert (statuses(student), student.points) == (["wrong", "follow_through", "follow_through"], 3)


def test_a_named_mistake_is_diagnosed(sat):
    w, x, y, eta = data(sat)
    student = sat.mark(typed(w * x, w * x - y, w - eta * (w * x - y)))
    assert statuses(student) == ["correct", "wrong", "follow_through"]
    assert student.parts["1b"].mistake == "leaving out x"


def test_it_passes_the_common_checks(tmp_path):
    report = mlexam.check(planned(tmp_path, GRADIENT_STEP).questions[0].dealer.template, draws=30)
    assert [finding for finding in report.findings if not finding.passed] == []


def test_derived_variables_bounds_and_steps_without_a_value():
    definition = {
        "kind": "numeric",
        "text": "<< hits >> and << misses >>",
        "variables": {"n": 12, "hits": {"from": 0, "to": 12}, "misses": "n - hits"},
        "conditions": "odds != 1",
        "steps": [
            {"name": "odds", "formula": "hits / misses", "prompt": "Odds", "whole": True, "high": 5},
            {"name": "logit", "formula": "ln(odds)", "prompt": "Logit"},
        ],
    }
    dealer = Dealer(template_from_definition(definition))
    problems = [dealer.deal(student) for student in range(30)]
    assert {problem.given.hits for problem in problems} == {8, 9, 10}
    for problem in problems:
        hits = int(problem.given.hits)
        assert float(problem.key(problem.nodes["logit"])) == pytest.approx(math.log(hits / (12 - hits)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"w * x"', '"w * z"', "step 'y_hat'.*'z' is not a variable"),
        ('"w * x"', '"2x"', r"To multiply, write \*"),
        ('"w * x"', '"w.real"', "is not a variable"),
        ('"w * x"', '"w / (x - x)"', "division by zero"),
        ("<< eta >>", "0.1", "uses 'eta', which students never see"),
        ("<< eta >>", "<< y_hat >>", "cannot print << y_hat >>"),
        ("<< eta >>", "<< 2 * etta >>", "Did you mean 'eta'"),
        ('"w != 0"', '"w > 5"', "could not be met: w > 5"),
        ('"w != 0"', '"w"', "Compare it with something"),
        ("from = 2, to = 6", "from = 6, to = 2", "two values or more"),
        ("[0.01, 0.02, 0.05]", '"eta + 1"', "defined by one another"),
        ("[0.01, 0.02, 0.05]", '"sqrt(2)"', "cannot be printed exactly"),
        ('name = "g"', 'name = "x"', "has that name"),
        ("points = 2", "pionts = 2", "Did you mean 'points'"),
        ("conditions =", "given = { w = 1, x = 2, y = 3, eta = 1 }\nconditions =", "under 'variables'"),
    ],
)
def test_a_fault_is_refused_with_its_place(tmp_path, old, new, message):
    with pytest.raises(mlexam.MlexamError, match=rf"exam.toml, line \d+, question 1: .*{message}"):
        planned(tmp_path, GRADIENT_STEP.replace(old, new))
