"""A `meaning` part reasons from the student's answers. Here the change that it asks about is really made."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax
from scipy.stats import gaussian_kde, multivariate_normal, norm
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from mlexam.core.dealer import Dealer
from mlexam.core.problem import Problem
from mlexam.templates.catalogue import find_template

DRAWS = 12


def floats(values):
    return np.array(values, dtype=float)


def key(problem, part, **changes):
    fields = {name: getattr(problem.given, name) for name in type(problem.given).model_fields}
    changed = Problem(problem.template, type(problem.given)(**fields | changes))
    return floats(changed.key(changed.nodes[part]))


def descent(problem, data):
    now = key(problem, f"step{data.steps}.theta")
    return now[0], key(problem, f"step{data.steps + 1}.theta", steps=data.steps + 1)[0]


def metrics(problem, data):
    return [np.mean((floats(data.actual) - floats(data.predicted) - shift) ** 2) for shift in (0, 0.1)]


def ridge(problem, data):
    models = (Ridge(alpha, fit_intercept=data.intercept) for alpha in (float(data.strength), 1e14))
    return [model.fit(floats(data.inputs), floats(data.targets)).predict(floats([data.query]))[0] for model in models]


def confusion(problem, data):
    return key(problem, "accuracy"), key(problem, "accuracy", tp=2 * data.tp, fn=2 * data.fn)


def roc(problem, data):
    more = [*data.labels, 1], floats([*data.scores, data.threshold - 0.001])
    return roc_auc_score(data.labels, floats(data.scores)), roc_auc_score(*more)


def belief(problem, data):
    return key(problem, "posterior", evidence={}), key(problem, "posterior")


def kde(problem, data):
    samples, h = (floats(data.data), floats(data.data[1:])), float(data.bandwidth)
    return [gaussian_kde(each, h / each.std(ddof=1))(float(data.x))[0] for each in samples]


def gaussian(problem, data):
    return [multivariate_normal(floats(data.mean), s * floats(data.covariance)).pdf(floats(data.x)) for s in (1, 1.001)]


def gaussian_bayes(problem, data):
    def posterior(start):
        classes = [floats(rows)[:, start:] for rows in data.classes.values()]
        scores = [len(c) * norm(c.mean(0), c.std(0, ddof=1)).pdf(floats(data.query[start:])).prod() for c in classes]
        return scores[0] / sum(scores)

    return posterior(0), posterior(1)


def bayes(problem, data):
    present = {name: True for name, value in data.query.items() if value}
    return key(problem, "posterior.spam"), key(problem, "posterior.spam", query=present)


def convolution(problem, data):
    brighter = [[data.image[0][0] + 1, *data.image[0][1:]], *data.image[1:]]
    return key(problem, "activated")[0, 0], key(problem, "activated", image=brighter)[0, 0]


def forward(problem, data):
    def output(nudge):
        first, last = data.layers
        hidden = np.maximum(0, floats(first.weights) @ floats(data.x) + floats(first.biases) + [nudge, 0, 0])
        return expit(floats(last.weights) @ hidden + floats(last.biases))[0]

    return output(0), output(0.001)


def gru(problem, data):
    return key(problem, "new_state")[0], key(problem, "new_state", b_z=(data.b_z[0] + 1, *data.b_z[1:]))[0]


def softmax(problem, data):
    true = list(data.logits).index(data.target)
    return [-log_softmax(factor * floats(list(data.logits.values())))[true] for factor in (1, 2)]


def meanings(family, **options):
    dealer = Dealer(find_template(family), options)
    for number in range(DRAWS):
        problem = dealer.deal("test", number)
        (node,) = problem.closing_parts(["meaning"])
        yield problem, node.step.lettered(problem.seed)[problem.key(node)]


@pytest.mark.parametrize(
    ("family", "options", "experiment"),
    [
        ("gradient-descent", {}, descent),
        ("regression-metrics", {}, metrics),
        ("ridge", {}, ridge),
        ("ridge", {"intercept": False}, ridge),
        ("confusion-matrix", {}, confusion),
        ("roc-auc", {}, roc),
        ("bayes-net", {}, belief),
        ("kde", {}, kde),
        ("gaussian-density", {}, gaussian),
        ("gaussian-naive-bayes", {}, gaussian_bayes),
        ("naive-bayes", {}, bayes),
        ("convolution", {"form": "values", "size": 3, "padding": 1}, convolution),
        ("forward-pass", {}, forward),
        ("gru", {}, gru),
        ("softmax", {}, softmax),
    ],
)
def test_a_trend_is_what_happens_when_the_change_is_made(family, options, experiment):
    for problem, meaning in meanings(family, **options):
        before, after = experiment(problem, problem.given)
        assert meaning == ("stays" if abs(after - before) < 1e-9 else "rises" if after > before else "falls")


def test_more_patience_is_tried():
    for problem, meaning in meanings("early-stopping"):
        improves = key(problem, "best_loss", patience=problem.given.patience + 1) < key(problem, "best_loss")
        assert meaning == ("better" if improves else "longer")


def test_another_epoch_is_run():
    for problem, meaning in meanings("perceptron"):
        outputs = [key(problem, f"step{n}.output", epochs=2) for n in range(5, 9)]
        wrong = floats(outputs) != floats(problem.given.targets)
        assert meaning == ("first" if wrong[0] else "later" if wrong.any() else "never")


def test_the_losses_often_change_a_bayesian_decision():
    changed = [meaning in ("losses", "both") for _, meaning in meanings("bayes-decision")]
    assert DRAWS / 3 <= sum(changed) < DRAWS


@pytest.mark.parametrize("goal", ["max", "min"])
def test_the_best_single_fold_misleads_and_the_finalists_are_compared(goal):
    for problem, meaning in meanings("cross-validation", goal=goal):
        scores = floats(problem.given.scores) * (1 if goal == "max" else -1)
        best, second, *_ = np.argsort(-scores.mean(1))
        assert scores[best].max() < scores.max()
        assert meaning == {4: "every", 3: "most"}.get(sum(scores[best] > scores[second]), "few")
