"""The ROC, cross-validation, bias-variance and fit-diagnosis keys agree with scikit-learn and NumPy."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

from mlexam.errors import IllPosed
from mlexam.solving import solve

SEARCH = {"samples": 10, "folds": 2, "grid": {"k": [1, 3]}, "scores": [[1, 2], [3, 4]]}
REFITS = {"true_value": 0, "predictions": {"a": [1, 2], "b": [5]}}


def answers(template, given):
    solution = solve(template, given)
    assert solution.text()
    return solution.answers


@pytest.mark.parametrize("seed", range(8))
def test_roc(seed):
    rng = np.random.default_rng(seed)
    labels = [0, 1, *rng.integers(0, 2, 6 * seed).tolist()]
    scores = rng.integers(-6, 6, len(labels)) / 4
    found = answers("roc-auc", {"scores": scores.tolist(), "labels": labels, "threshold": 0.25})
    fpr, tpr, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    called = scores >= 0.25
    assert np.array(found["points"]) == pytest.approx(np.column_stack([fpr, tpr]))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert found["threshold.tpr"] == pytest.approx(metrics.recall_score(labels, called))
    assert found["threshold.fpr"] == pytest.approx(1 - metrics.recall_score(labels, called, pos_label=0))
    assert found["threshold.accuracy"] == pytest.approx(metrics.accuracy_score(labels, called))


def test_roc_needs_no_threshold():
    found = answers("roc-auc", {"scores": [1, 1], "labels": [0, 1]})
    assert found == {"positives": 1, "negatives": 1, "points": [[0, 0], [1, 1]], "auc": 0.5}


@pytest.mark.parametrize(("samples", "folds", "goal", "sign"), [(101, 3, "max", 1), (88, 5, "min", -1)])
def test_grid_search(samples, folds, goal, sign):
    x, y = make_classification(samples, n_features=6, n_informative=4, random_state=1)
    grid = {"max_depth": [2, 3, 5], "min_impurity_decrease": [0.001, 0.04]}
    tree = DecisionTreeClassifier(random_state=0)
    search = GridSearchCV(tree, grid, cv=KFold(folds), scoring="neg_brier_score").fit(x, y)
    scores = sign * np.column_stack([search.cv_results_[f"split{fold}_test_score"] for fold in range(folds)])
    given = {"samples": samples, "folds": folds, "grid": grid, "scores": scores.round(9).tolist(), "goal": goal}
    found = answers("cross-validation", given)
    assert found["fold_sizes"] == [len(held_out) for _, held_out in KFold(folds).split(x)]
    assert (found["candidates"], found["fits"]) == (len(scores), scores.size + 1)
    assert found["means"] == pytest.approx(sign * search.cv_results_["mean_test_score"])
    assert found["best_mean"] == pytest.approx(sign * search.best_score_)
    assert {name: found[f"best.{name}"] for name in grid} == search.best_params_


@pytest.mark.parametrize("value", [None, True, 0.5, 7, "auto"])
def test_a_winning_value_keeps_its_type(value):
    best = answers("cross-validation", SEARCH | {"grid": {"k": ["other", value]}, "refit": False})["best.k"]
    assert (best, type(best)) == (value, type(value))


@pytest.mark.parametrize("models", [1, 2, 7])
def test_bias_and_variance(models):
    rng = np.random.default_rng(models)
    predictions = {f"m{number}": rng.normal(size=number + 1).round(2) for number in range(models)}
    given = {"true_value": -0.3, "noise_variance": 0.7, "predictions": {k: v.tolist() for k, v in predictions.items()}}
    found = answers("bias-variance", given)
    errors = {name: np.mean((values + 0.3) ** 2) + 0.7 for name, values in predictions.items()}
    for name, values in predictions.items():
        assert found[f"bias.{name}"] == pytest.approx(values.mean() + 0.3)
        assert found[f"variance.{name}"] == pytest.approx(values.var())
        assert found[f"error.{name}"] == pytest.approx(errors[name])
    assert found["best"] == min(errors, key=errors.get)


@pytest.mark.parametrize(
    ("train", "validation", "diagnosis"),
    [
        (80, 75, "good fit"),
        (85.3, 80.3, "good fit"),
        (90, 95, "good fit"),
        (80, 74.9, "overfitting"),
        (79.9, 79, "underfitting"),
        (70, 60, "both"),
    ],
)
def test_diagnosis_at_the_limits(train, validation, diagnosis):
    found = answers("fit-diagnosis", {"train": train, "validation": validation, "test": 50})
    assert found == pytest.approx(
        {"validation_gap": train - validation, "test_gap": train - 50, "diagnosis": diagnosis}
    )


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("roc-auc", {"scores": [1, 2], "labels": [1, 1]}, "both classes"),
        ("roc-auc", {"scores": [1, 2], "labels": [0, 1, 1]}, "pair up"),
        ("roc-auc", {"scores": [1, 2], "labels": [-1, 1]}, "'labels', item 1"),
        ("cross-validation", SEARCH | {"folds": 11}, "from 2 to the number of samples"),
        ("cross-validation", SEARCH | {"grid": {"k": [1, 2, 3]}}, "3 candidates"),
        ("cross-validation", SEARCH | {"grid": {"k": [1, 1.0]}}, "same value twice"),
        ("cross-validation", SEARCH | {"grid": {"k": [1, {"a": 1}]}}, "'grid', 'k', item 2"),
        ("cross-validation", SEARCH | {"scores": [[1, 2], [3]]}, "row 2"),
        ("cross-validation", SEARCH | {"scores": [[0.1, 0.2], [0.3, 0]]}, "tie"),
        ("bias-variance", REFITS | {"noise_variance": -1}, "negative"),
        ("bias-variance", REFITS | {"predictions": {"a": []}}, "no predictions"),
        ("bias-variance", REFITS | {"predictions": {"a": [1, 1], "b": [-1, 1]}}, "tie"),
        ("fit-diagnosis", {"train": 101, "validation": 80, "test": 80}, "from 0 to 100"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
