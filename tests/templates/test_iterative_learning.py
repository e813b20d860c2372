"""The gradient descent, logistic regression and Q-learning keys agree with closed forms, scikit-learn and NumPy."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.metrics import log_loss, mean_squared_error

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers, drawn

LINE = {"x": [1, 2], "y": [1, 3], "theta": [0, 0], "learning_rate": 0.1}
BATCH = {"inputs": [[1], [2]], "targets": [0, 1], "weights": [1], "learning_rate": 0.1}
MOVE = {"state": "A", "action": "go", "reward": 1, "next": "End"}
AGENT = {"q": {"A": {"go": 0, "stay": 0}}, "terminal": ["End"], "learning_rate": 1, "discount": 0.5}
AGENT |= {"transitions": [MOVE]}


@pytest.mark.parametrize(("size", "rate", "steps"), [(2, 0.1, 1), (3, 0.03, 4), (7, 0.2, 12), (5, 3, 5)])
def test_gradient_descent_matches_its_closed_form(size, rate, steps):
    rng = np.random.default_rng(size)
    x, y, start = (rng.normal(size=count).round(2) for count in (size, size, 2))
    given = {"x": x.tolist(), "y": y.tolist(), "theta": start.tolist(), "learning_rate": rate, "steps": steps}
    found = answers("gradient-descent", given)
    design = np.column_stack([np.ones(size), x])
    best, hessian = np.linalg.lstsq(design, y)[0], design.T @ design / size
    path = [best + np.linalg.matrix_power(np.eye(2) - rate * hessian, n) @ (start - best) for n in range(steps + 1)]
    assert found["initial_cost"] == pytest.approx(mean_squared_error(y, design @ start) / 2)
    for n in range(1, steps + 1):
        assert found[f"step{n}.residuals"] == pytest.approx(design @ path[n - 1] - y)
        assert found[f"step{n}.gradient"] == pytest.approx(hessian @ (path[n - 1] - best))
        assert found[f"step{n}.theta"] == pytest.approx(path[n])
        assert found[f"step{n}.cost"] == pytest.approx(mean_squared_error(y, design @ path[n]) / 2)


def test_the_steps_of_a_descent_are_asked_in_order():
    asked = [part.id for part in Dealer(find_template("gradient-descent")).parts]
    assert asked == sorted(asked, key=lambda id: id.partition(".")[0])


@pytest.mark.parametrize(("size", "features"), [(1, 1), (2, 2), (5, 3), (9, 2)])
def test_logistic_regression(size, features):
    rng = np.random.default_rng(size)
    x, y, old = rng.normal(size=(size, features)).round(2), rng.integers(0, 2, size), rng.normal(size=features + 1)
    given = {"inputs": x.tolist(), "targets": y.tolist(), "weights": old[1:].tolist(), "bias": old[0].item()}
    found = answers("logistic-regression", given | {"learning_rate": 0.4})

    def loss(parameters):
        return log_loss(y, special.expit(x @ parameters[1:] + parameters[0]), labels=[0, 1])

    gradient = optimize.approx_fprime(old, loss)
    assert found["predictions"] == list(x @ old[1:] + old[0] >= 0)
    assert found["loss"] == pytest.approx(loss(old))
    assert [found["gradient.bias"], *found["gradient.weights"]] == pytest.approx(gradient, abs=1e-6)
    assert [found["new.bias"], *found["new.weights"]] == pytest.approx(old - 0.4 * gradient, abs=1e-6)
    assert found["new.loss"] == pytest.approx(loss(old - 0.4 * gradient), abs=1e-6)


def test_logistic_regression_at_one_half_and_far_from_it():
    given = BATCH | {"inputs": [[0], [15], [90], [-90], [5000]], "targets": [0, 0, 1, 0, 0]}
    found = answers("logistic-regression", given)
    assert found["predictions"] == [1, 1, 1, 0, 1]
    assert found["losses"] == pytest.approx(np.logaddexp(0, [0, 15, -90, -90, 5000]))


def test_drawn_rows_lie_on_both_sides_of_the_boundary():
    assert all(set(found["predictions"]) == {0, 1} for _, found in drawn("logistic-regression", 10))


@pytest.mark.parametrize("seed", range(4))
def test_q_learning(seed):
    rng = np.random.default_rng(seed)
    table = np.vstack([rng.normal(size=(3, 3)).round(2), np.zeros(3)])
    q = {f"s{state}": {f"a{action}": table[state, action].item() for action in range(3)} for state in range(3)}
    moves = rng.integers([0, 0, -5, 0], [3, 3, 5, 4], (12, 4)).tolist()
    transitions = [{"state": f"s{s}", "action": f"a{a}", "reward": r, "next": f"s{to}"} for s, a, r, to in moves]
    given = {"q": q, "terminal": ["s3"], "learning_rate": 0.3, "discount": 0.9, "transitions": transitions}
    found = answers("q-learning", given)
    for n, (state, action, reward, to) in enumerate(moves, 1):
        target, old = reward + 0.9 * table[to].max(), table[state, action]
        table[state, action] = 0.7 * old + 0.3 * target
        step = [found[f"step{n}.{part}"] for part in ("target", "td_error", "q")]
        assert step == pytest.approx([target, target - old, table[state, action]])
    for state, row in enumerate(table[:3]):
        assert [found[f"q.s{state}.a{action}"] for action in range(3)] == pytest.approx(row)
        assert found[f"policy.s{state}"] == f"a{row.argmax()}"


def test_q_learning_converges_to_the_discounted_return():
    found = answers("q-learning", AGENT | {"transitions": [MOVE | {"action": "stay", "next": "A"}] * 40})
    assert found["q.A.stay"] == pytest.approx(1 / (1 - 0.5))


def test_a_tied_policy_matters_only_when_asked():
    given = AGENT | {"q": AGENT["q"] | {"B": {"go": 0, "stay": 0}}}
    assert [part.id for part in Dealer(find_template("q-learning"), given=given).parts] == ["step1.q"]
    with pytest.raises(IllPosed, match="share the highest final value in state 'B'"):
        solve("q-learning", given)


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("gradient-descent", LINE | {"y": [1]}, "pair up"),
        ("gradient-descent", LINE | {"x": [], "y": []}, "no points"),
        ("gradient-descent", LINE | {"theta": [0]}, "the intercept, then the slope"),
        ("gradient-descent", LINE | {"steps": 201}, "'steps'"),
        ("gradient-descent", LINE | {"learning_rate": 1000, "steps": 50}, "diverges past"),
        ("logistic-regression", BATCH | {"targets": [-1, 1]}, "0 or 1"),
        ("logistic-regression", BATCH | {"weights": [1, 2]}, "1 inputs for 2 weights"),
        ("q-learning", AGENT | {"discount": 1.1}, "'discount'"),
        ("q-learning", AGENT | {"learning_rate": -0.1}, "'learning_rate'"),
        ("q-learning", AGENT | {"terminal": ["End", "A"]}, "'A' is terminal"),
        ("q-learning", AGENT | {"terminal": []}, "'End' is neither"),
        ("q-learning", AGENT | {"transitions": [MOVE | {"action": "jump"}]}, "no action 'jump'"),
        ("q-learning", AGENT | {"transitions": []}, "1 to 300 transitions"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
