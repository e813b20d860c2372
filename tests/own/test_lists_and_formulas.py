import json

import numpy as np
import pytest
from scipy import stats

from mlexam.checks import marking
from mlexam.checks.trial import Trial
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.wording.hints import hints
from mlexam.errors import MlexamError
from mlexam.frozen.store import load_exam
from mlexam.templates.catalogue import find_template
from mlexam.templates.own import template_from_definition
from tests.own.lecturing import SatExam, example, examples
from tests.support import HEAD, run, write

PEARSON, T_TEST, DERIVATIVE = (example("formulas.md", words) for words in ("Pearson", "t_quantile", "dL/dw"))


def sat(home, text, count=1):
    """The exam, and each student's data."""
    exam = SatExam.of(home, text, count)
    stored = load_exam(exam.folder)
    return exam, {name: variant[0].given for name, variant in stored.variants.items()}


def statuses(exam, *typed):
    parts = exam.mark(dict(zip(exam.keys["001"], typed, strict=True))).parts
    return [part.status for part in parts.values()]


def own(formula="sum(x)", variables=None, **step):
    variables = variables or {"x": {"from": 1, "to": 9, "count": 3}}
    steps = [{"name": "s", "formula": formula, "prompt": "S", **step}]
    text = " ".join(f"<< {name} >>" for name in variables)
    return Dealer(template_from_definition({"kind": "numeric", "text": text, "variables": variables, "steps": steps}))


def test_pearsons_r_agrees_with_scipy(tmp_path):
    exam, data = sat(tmp_path, PEARSON, 3)
    assert len(PEARSON.splitlines()) < 20 and exam.key_totals() == {(4, 4)}
    for student, given in data.items():
        assert exam.keys[student]["1d"] == f"{stats.pearsonr(given['x'], given['y'])[0]:.3f}"
        assert len(set(given["x"])) == 6


def test_a_t_test_agrees_with_scipy_and_its_decision_follows_through(tmp_path):
    exam, data = sat(tmp_path, T_TEST, 8)
    assert len(T_TEST.splitlines()) < 20 and {keys["1d"] for keys in exam.keys.values()} == {"yes", "no"}
    for student, given in data.items():
        test = stats.ttest_1samp(given["x"], 500)
        assert float(exam.keys[student]["1c"]) == pytest.approx(test.statistic, abs=5e-4)
        assert exam.keys[student]["1d"] == ("yes" if test.pvalue < 0.05 else "no")
    mean, sd, _, decision = exam.keys["001"].values()
    wrong = ("0.123", "no") if decision == "yes" else ("7.123", "yes")
    assert statuses(exam, mean, sd, *wrong) == ["correct", "correct", "wrong", "follow_through"]
    assert exam.mark({"1b": f"{np.std(data['001']['x']):.3f}"}).parts["1b"].mistake == "dividing by n"


def test_lists_and_formulas_follow_through(tmp_path):
    exam, _ = sat(
        tmp_path,
        """[[question]]
text = "<< table(x) >>"
variables.x = { values = [2, 4, 9] }
steps = [
  { name = "m", formula = "mean(x)", prompt = "The mean" },
  { name = "d", formula = "x - m", prompt = "The deviations" },
  { name = "wide", formula = "sum(d^2) > 28", prompt = "Above 28?" },
  { name = "slope", kind = "formula", formula = "2 * m * w", symbols = { w = [-3, 3] }, prompt = "The derivative" },
  { name = "o", formula = "outer(d[1:2], [1, 2])", prompt = "A matrix", whole = true },
]""",
    )
    assert list(exam.keys["001"].values()) == ["5.000", "(-3.000, -1.000, 4.000)", "no", "10*w", "[(-3, -6), (-1, -2)]"]
    assert statuses(exam, "6", "-4, -2, 3", "yes", "12w", "-4 -8; -2 -4") == ["wrong", *["follow_through"] * 4]
    assert statuses(exam, "0", "", "", "0", "")[3] == "review"
    assert statuses(exam, "5", "", "", "10w (slope)", "")[3] == "review"


def test_a_students_own_formula_is_diagnosed_and_carried_on(tmp_path):
    exam, data = sat(tmp_path, DERIVATIVE)
    x, y = data["001"]["x"], data["001"]["y"]
    assert statuses(exam, f"dL/dw = {2 * x * x}w - {2 * x * y}", exam.keys["001"]["1b"]) == ["correct", "correct"]
    parts = exam.mark({"1a": f"2({x}w - {y})", "1b": f"{2 - 0.02 * (2 * x - y):.3f}"}).parts
    assert (parts["1a"].mistake, parts["1b"].status) == ("leaving out the inner derivative", "follow_through")
    assert statuses(exam, "1/(w - 2)", "7") == ["wrong", "review"]


def test_a_hint_does_not_give_a_formula_away():
    assert hints(own("2 * w", kind="formula", symbols={"w": [0, 1]}).sample, "s") == {}


def test_every_form_of_list_is_drawn_and_stored():
    variables = {
        "a": {"from": 0.1, "to": 0.6, "step": 0.1, "count": [3, 2], "distinct": True},
        "b": {"values": [0, 1], "count": 4},
        "c": {"values": [[1, "1/3"], [2, 4]]},
        "d": [[1, 2], [3, 4]],
    }
    given = own("sum(a) + sum(b)", variables).deal(1).given
    data = json.loads(json.dumps(given.to_data()))
    assert sorted(float(entry) for row in given.a for entry in row) == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    assert len(data["b"]) == 4 and data["c"] == [[1, "1/3"], [2, 4]] and data["d"] in variables["d"]
    assert type(given).from_data(data).to_data() == data


W = {"kind": "formula", "symbols": {"w": [-1, 1]}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variables": {"x": {"from": 1, "to": 3, "count": 4, "distinct": True}}}, "only 3"),
        ({"variables": {"x": {"from": 1, "to": 3, "count": [99, 99]}}}, "more than 1,000"),
        ({"variables": {"x": {"from": 1, "to": 3, "count": 0}}}, "'count'"),
        ({"variables": {"x": {"values": [[1, 2], [3]]}}}, "rows have one length"),
        ({"variables": {"x": {"values": []}}}, "a list of numbers"),
        ({"variables": {"x": {"values": [1], "to": 3}}}, "either 'values' or a range"),
        ({"formula": "seq(1, 40)"}, "more than 36"),
        ({"formula": "x > 2"}, "Count them with sum"),
        ({"formula": "table(x)"}, "can only be printed"),
        ({"formula": "x", "mistakes": {"adding": "sum(x)"}}, "'adding' gives a number, but the step gives a list"),
        ({"formula": "w", "kind": "formula"}, "'symbols' is missing"),
        ({"formula": "w", "kind": "formula", "symbols": {"w": [3, 1]}}, "the lowest and the highest"),
        ({"formula": "x * w", **W}, "one formula in each step"),
        ({"formula": "y = 2 * w", **W}, "'y' is not a variable"),
        ({"formula": "ln(w)", **W}, "all over the ranges"),
    ],
)
def test_faults_are_named(settings, message, monkeypatch):
    monkeypatch.setattr("mlexam.core.dealer.MAX_ATTEMPTS", 3)
    with pytest.raises(MlexamError, match=message):
        own(**settings)


@pytest.mark.parametrize(
    ("family", "parts"),
    [("least-squares", ["slope", "intercept"]), ("svm", ["w", "b"]), ("gradient-descent", ["initial_cost"])],
)
def test_families_ask_for_an_equation_only_by_name(family, parts):
    dealer = Dealer(find_template(family), demands=Demands((*parts, "equation")))
    assert "equation" not in [node.id for node in dealer.sample.select(["*"]) + dealer.sample.select()]
    trial = Trial(dealer, [dealer.deal(number) for number in range(4)])
    for check in marking.key_earns_full_marks, marking.one_slip_costs_one_part, marking.mistakes_are_diagnosed:
        check(trial)


@pytest.mark.parametrize(
    ("family", "given", "right", "wrong"),
    [
        ("least-squares", "x = [1, 2, 3], y = [1, 2, 2]", "ŷ = 0.667 + 0.5x", "0.5 + 0.667x"),
        ("svm", "positive = [[3, 3]], negative = [[1, 1]]", "x2 = 4 - x1", "x1 + x2 = 6"),
        ("gradient-descent", "x = [1, 2], y = [1, 3], theta = [0, 0], learning_rate = 0.1",
         "((θ0 + θ1 - 1) + 2(θ0 + 2θ1 - 3))/2", "3θ₀ + 5θ₁ - 7"),
    ],
)  # fmt: skip
def test_equations_worked_out_by_hand(family, given, right, wrong, tmp_path):
    exam = SatExam.of(tmp_path, f'[[question]]\ntemplate = "{family}"\nparts = ["equation"]\ngiven = {{ {given} }}')
    [label] = exam.keys["001"]
    assert exam.mark({label: right}).parts[label].status == "correct"
    assert exam.mark({label: wrong}).parts[label].mistake


def test_check_takes_an_exam_file(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + DERIVATIVE)
    assert "mistakes are diagnosed: 1 of 1" in run("check", exam, "--draws", "5").output


def test_the_python_example():
    exec(examples("formulas.md", "python")[0], namespace := {})
    problem = Problem(namespace["family"], namespace["Penalty"](strength=3))
    assert list(map(problem.key, problem.parts)) == ["12*w^3", "36*w^2"]
