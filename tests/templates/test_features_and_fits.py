"""Projections, scalings, ridge fits and regression metrics agree with scikit-learn and NumPy."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.errors import IllPosed
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import marked
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers, drawn

TRIANGLE = {"points": {"P": [0, 0], "Q": [1, 3], "R": [5, 3]}}
CLASSES = {"classes": {"a": [[0, 0], [1, 2], [2, 1]], "b": [[4, 4], [5, 6], [6, 5]]}}
LINE = {"inputs": [[1], [2]], "targets": [1, 3], "lambda": 1}


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=1e-11)


def signed(vector):
    return vector / np.linalg.norm(vector) * np.sign(vector[np.abs(vector) > 1e-9][0])


def assert_principal_components(given, found):
    data, ddof = np.array(list(given["points"].values())), int(given["divisor"] == "n-1")
    prepared = (data - data.mean(0)) / (data.std(0, ddof=ddof) if given["standardize"] else 1)
    model = PCA().fit(prepared)
    vectors = np.array([signed(vector) for vector in model.components_])
    assert np.array(found["covariance"]) == close(np.atleast_2d(np.cov(prepared.T, ddof=ddof)))
    assert found["eigenvalues"] == close(model.explained_variance_ * (len(data) - 1) / (len(data) - ddof))
    assert found["explained_ratio"] == close(model.explained_variance_ratio_)
    assert np.array([found[f"eigenvector.{k + 1}"] for k in range(len(vectors))]) == close(vectors)
    projections = np.array([found[f"projection.{name}"] for name in given["points"]])
    assert projections == close(prepared @ vectors[: given["components"]].T)


@pytest.mark.parametrize("features", [1, 2, 3, 5])
@pytest.mark.parametrize(("divisor", "standardize"), [("n", False), ("n-1", False), ("n", True), ("n-1", True)])
def test_pca(features, divisor, standardize):
    data = np.random.default_rng(features).normal(size=(7, features)).cumsum(1).round(1)
    given = {"points": dict(zip("ABCDEFG", data.tolist(), strict=True)), "components": (features + 1) // 2}
    given |= {"divisor": divisor, "standardize": standardize, "variance_target": 0.9}
    found = answers("pca", given)
    assert_principal_components(given, found)
    assert found["components_needed"] == PCA(0.9).fit(data / (data.std(0) if standardize else 1)).n_components_


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 0], [-1, 0], [0, 2], [0, -2]],
        [[1, 1], [2, 2], [4, 4]],
        [[3, 1], [3, 2], [3, 7]],
        [[0, 1, 1], [0, -1, -1], [3, 0, 0], [-3, 0, 0]],
    ],
)
def test_pca_with_zeros_in_its_eigenpairs(rows):
    given = {"points": dict(zip("ABCD", rows, strict=False)), "divisor": "n", "standardize": False, "components": 2}
    assert_principal_components(given, answers("pca", given))


@pytest.mark.parametrize("standardize", [False, True])
def test_drawn_points_never_project_to_zero(standardize):
    for given, found in drawn("pca", 10, standardize=standardize):
        assert_principal_components(given, found)
        assert min(abs(found[f"projection.{name}"][0]) for name in given["points"]) > 0.01


def test_a_share_that_equals_the_target_is_enough():
    points = {"A": [2, 0], "B": [-2, 0], "C": [0, 1], "D": [0, -1]}
    assert answers("pca", {"points": points, "variance_target": 0.8})["components_needed"] == 1


def test_pca_asks_for_the_kept_components_and_the_first_point():
    parts = Dealer(find_template("pca"), given=TRIANGLE | {"components": 2, "standardize": True}).parts
    assert {"std", "eigenvector.2", "projection.P"} <= {part.id for part in parts}


@pytest.mark.parametrize("features", [1, 2, 3, 4])
def test_lda(features):
    rng = np.random.default_rng(features)
    first, second = rng.normal(size=(5, features)).round(1), rng.normal(1, size=(8, features)).round(1)
    query = rng.normal(0.5, size=features).round(1)
    found = answers("lda", {"classes": {"a": first.tolist(), "b": second.tolist()}, "query": query.tolist()})
    model = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(np.vstack([first, second]), ["a"] * 5 + ["b"] * 8)
    direction = signed(model.coef_[0])
    within = np.atleast_2d(4 * np.cov(first.T) + 7 * np.cov(second.T))
    gap = first.mean(0) - second.mean(0)
    assert np.array(found["within_scatter"]) == close(within)
    assert found["direction"] == close(direction)
    assert found["fisher_ratio"] == close(gap @ np.linalg.solve(within, gap))
    assert found["threshold"] == close(-model.intercept_[0] / (model.coef_[0] @ direction))
    assert found["query_projection"] == close(direction @ query)
    assert found["prediction"] == model.predict([query])[0]


def test_fishers_ratio_follows_from_the_students_direction():
    dealer = Dealer(find_template("lda"), demands=Demands(("direction", "fisher_ratio")), given=CLASSES)
    verdicts = marked(dealer.sample, dealer.parts, {"direction": "0.6, 0.8", "fisher_ratio": "5.6^2 / 5.92"})
    assert [verdict.status for verdict in verdicts.values()] == [Status.WRONG, Status.FOLLOW_THROUGH]


@pytest.mark.parametrize(("size", "bounds"), [(2, (0, 1)), (7, (-1, 1)), (30, (0.5, 255))])
def test_scaling(size, bounds):
    values = np.random.default_rng(size).normal(0, 40, (size, 1)).round(2)
    given = {"values": values[:, 0].tolist(), "range": bounds}
    found = answers("feature-scaling", given | {"divisor": "n"})
    assert found["min_max"] == close(MinMaxScaler(bounds).fit_transform(values)[:, 0])
    assert found["z_scores"] == close(StandardScaler().fit_transform(values)[:, 0])
    assert answers("feature-scaling", given | {"divisor": "n-1"})["std"] == close(values.std(ddof=1))


@pytest.mark.parametrize(("size", "features", "strength"), [(5, 1, 2.5), (6, 2, 0), (7, 3, 0.1), (2, 4, 3)])
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge(size, features, strength, intercept):
    rng = np.random.default_rng(size)
    x, y = rng.normal(2, size=(size, features)).round(1), rng.normal(5, 3, size).round(1)
    query = [1.5] * features
    given = {"inputs": x.tolist(), "targets": y.tolist(), "lambda": strength, "intercept": intercept, "query": query}
    found = answers("ridge", given)
    model = Ridge(strength, fit_intercept=intercept).fit(x, y)
    sse, penalty = np.sum((y - model.predict(x)) ** 2), strength * model.coef_ @ model.coef_
    assert found["weights"] == close(model.coef_)
    assert found["matrix"] @ model.coef_ == close(found["vector"])
    assert [found[part] for part in ("bias", "sse", "penalty", "cost", "prediction")] == close(
        [model.intercept_, sse, penalty, sse + penalty, model.predict([query])[0]]
    )


@pytest.mark.parametrize(("size", "noise"), [(2, 1), (6, 0), (9, 0.5), (25, 4)])
def test_regression_metrics(size, noise):
    rng = np.random.default_rng(size)
    actual = rng.normal(size=size).round(2)
    predicted = (actual + rng.normal(0, noise, size)).round(2)
    found = answers("regression-metrics", {"actual": actual.tolist(), "predicted": predicted.tolist()})
    assert found["residuals"] == close(actual - predicted)
    assert found["mse"] == close(metrics.mean_squared_error(actual, predicted))
    assert found["rmse"] == close(metrics.root_mean_squared_error(actual, predicted))
    assert found["mae"] == close(metrics.mean_absolute_error(actual, predicted))
    assert found["r_squared"] == close(metrics.r2_score(actual, predicted))


def test_the_mean_of_one_repeated_number_earns_no_automatic_credit():
    dealer = Dealer(find_template("regression-metrics"), given={"actual": [1, 5, 9], "predicted": [2, 3, 6]})
    assert marked(dealer.sample, dealer.parts, {"residuals": "7, 7, 7", "mae": "7"})["mae"].status is Status.REVIEW


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("pca", {"points": {"A": [1, 0], "B": [-1, 0], "C": [0, 1], "D": [0, -1]}}, "repeated"),
        ("pca", {"points": {"A": [1, 0], "B": [1, 0]}}, "two different points"),
        ("pca", {"points": {"A": [1, 0], "B": [1]}}, "number of features"),
        ("pca", {"points": {"A": [1, 0], "B": [1, 2]}, "standardize": True}, "feature 1 is constant"),
        ("pca", TRIANGLE | {"components": 3}, "no 3 components"),
        ("pca", TRIANGLE | {"variance_target": 95}, "at most 1"),
        ("lda", {"classes": {"a": [[0, 0], [1, 1]], "b": [[3, 0], [5, 2]]}}, "singular"),
        ("lda", {"classes": {"a": [[0], [2]], "b": [[-1], [3]]}}, "same mean"),
        ("lda", {"classes": {"a": [[0], [2]]}}, "exactly two"),
        ("lda", CLASSES | {"query": [2, 4]}, "tie"),
        (
            "lda",
            {"classes": {"a": [[-1, 0], [-2, -3], [-4, -1]], "b": [[1, 0], [2, 3], [4, 1]]}, "query": [0, 0]},
            "tie",
        ),
        ("feature-scaling", {"values": [4, 4]}, "constant"),
        ("feature-scaling", {"values": [1, 2], "range": [1, 0]}, "low below high"),
        ("ridge", LINE | {"lambda": -1}, "negative"),
        ("ridge", LINE | {"targets": [1]}, "2 inputs and 1 targets"),
        ("ridge", LINE | {"inputs": [[1, 2], [2, 4]], "lambda": 0}, "singular"),
        ("ridge", LINE | {"query": [1, 2]}, "as many features"),
        ("regression-metrics", {"actual": [1, 2], "predicted": [1]}, "pair up"),
        ("regression-metrics", {"actual": [2, 2], "predicted": [1, 3]}, "all equal"),
        ("regression-metrics", {"actual": [2, 2], "predicted": [2, 2]}, "all equal"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
