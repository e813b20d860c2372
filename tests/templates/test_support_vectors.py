"""The SVM, margin and kernel keys agree with scikit-learn, SciPy's linear programming and NumPy."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.metrics import pairwise
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from mlexam.errors import IllPosed
from mlexam.solving import solve
from tests.templates.solving import answers, drawn

PAIR = {"positive": [[1, 1]], "negative": [[0, 0]]}
SEPARATOR = {"w": [1, 1], "b": 0, "points": {"A": [1, 2]}, "labels": {"A": 1}}
RBF = {"points": {"A": [1, 2], "B": [0, 0]}, "kernel": "rbf", "gamma": 0.5}


def labelled(given):
    points = np.array([*given["positive"], *given["negative"]], float)
    return points, np.repeat([1, -1], [len(given["positive"]), len(given["negative"])])


def assert_agrees(given, found):
    points, labels = labelled(given)
    model = SVC(kernel="linear", C=1e6, tol=1e-8).fit(points, labels)
    close = {"rel": 1e-3, "abs": 1e-3}
    assert [*found["w"], found["b"]] == pytest.approx([*model.coef_[0], *model.intercept_], **close)
    assert found["margin_width"] == pytest.approx(2 / np.linalg.norm(model.coef_), **close)
    assert found["decision_value"] == pytest.approx(model.decision_function([given["query"]])[0], **close)
    on_margin = points[labels * model.decision_function(points) < 1.002]
    assert found["support_vectors"] == np.unique(on_margin, axis=0).tolist()
    if "alphas_positive" in found:
        alphas = np.zeros(len(points))
        alphas[model.support_] = abs(model.dual_coef_[0])
        assert found["alphas_positive"] + found["alphas_negative"] == pytest.approx(alphas, **close)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
@pytest.mark.parametrize("seed", range(10))
def test_small_grids_with_their_ties_and_overlaps(seed, dimensions):
    rng = np.random.default_rng([seed, dimensions])
    positive, negative = rng.integers(0, 4, (2, 2 + seed // 2, dimensions))
    positive[:, 0] += seed % 5
    given = {"positive": positive.tolist(), "negative": negative.tolist(), "query": [1.5] * dimensions}
    points, labels = labelled(given)
    constraints = -labels[:, None] * np.column_stack([points, np.ones(len(points))])
    if linprog(np.zeros(dimensions + 1), constraints, -np.ones(len(points)), bounds=(None, None)).success:
        assert_agrees(given, answers("svm", given))
    else:
        with pytest.raises(IllPosed, match="not linearly separable"):
            solve("svm", given)


@pytest.mark.parametrize("count", [2, 3])
def test_drawn_boundaries_slope_and_need_every_support_vector(count):
    for given, found in drawn("svm", 12, support_vectors=count):
        assert_agrees(given, found)
        assert all(found["w"])
        assert len(found["support_vectors"]) == count
        assert np.count_nonzero(found["alphas_positive"] + found["alphas_negative"]) == count


def test_multipliers_that_are_not_unique_are_not_asked():
    found = answers("svm", {"positive": [[0, 2], [1, 2]], "negative": [[0, 0], [1, 0]], "query": [5, 1]})
    assert "alphas_positive" not in found
    assert (found["decision_value"], found["prediction"]) == (0, -1)


def test_the_negative_class_has_a_minus_sign():
    assert "Answer: −1" in solve("svm", PAIR | {"query": [0, 0]}).text()


@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_margins(dimensions):
    rng = np.random.default_rng(dimensions)
    w, points, labels = rng.integers(1, 5, dimensions), rng.integers(-3, 4, (6, dimensions)), rng.choice([1, -1], 6)
    b, names = -int(w @ points[0]), np.array(list("ABCDEF"))
    given = {
        "w": w.tolist(),
        "b": b,
        "points": dict(zip(names.tolist(), points.tolist(), strict=True)),
        "labels": dict(zip(names.tolist(), labels.tolist(), strict=True)),
    }
    found = answers("margins", given)
    functional = labels * (points @ w + b)
    geometric = functional / np.linalg.norm(w)
    assert [found[f"functional.{name}"] for name in names] == functional.tolist()
    assert [found[f"geometric.{name}"] for name in names] == pytest.approx(geometric)
    assert [found["functional_margin"], found["geometric_margin"]] == pytest.approx([min(functional), min(geometric)])
    assert found["minimum_points"] == names[functional == functional.min()].tolist()
    assert found["misclassified"] == names[np.where(points @ w + b > 0, 1, -1) != labels].tolist()


def sample(dimensions):
    points = np.random.default_rng(dimensions).normal(size=(4, dimensions)).round(1)
    return points, dict(zip("DCBA", points.tolist(), strict=True))


@pytest.mark.parametrize(("dimensions", "degree", "c"), [(1, 1, 0), (2, 2, 1), (3, 3, 0), (4, 5, 0.5)])
def test_polynomial_kernel(dimensions, degree, c):
    points, named = sample(dimensions)
    found = answers("kernel", {"points": named, "kernel": "polynomial", "degree": degree, "c": c})
    assert np.array(found["dot_products"]) == pytest.approx(pairwise.linear_kernel(points))
    assert np.array(found["gram"]) == pytest.approx(pairwise.polynomial_kernel(points, degree=degree, gamma=1, coef0=c))
    monomials = PolynomialFeatures((0 if c else degree, degree), include_bias=bool(c)).fit(points)
    assert found["feature_dimension"] == monomials.n_output_features_


@pytest.mark.parametrize(("dimensions", "gamma"), [(1, 2), (3, 0.05), (2, 3000)])
def test_rbf_kernel(dimensions, gamma):
    points, named = sample(dimensions)
    found = answers("kernel", {"points": named, "kernel": "rbf", "gamma": gamma})
    assert np.array(found["squared_distances"]) == pytest.approx(pairwise.euclidean_distances(points, squared=True))
    assert np.array(found["gram"]) == pytest.approx(pairwise.rbf_kernel(points, gamma=gamma))


def test_drawn_rbf_values_do_not_vanish():
    assert all(np.min(found["gram"]) > 0.01 for _, found in drawn("kernel", 30, kernel="rbf"))


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("svm", PAIR | {"negative": []}, "at least one point"),
        ("svm", PAIR | {"negative": [[1, 1]]}, "not linearly separable"),
        ("svm", PAIR | {"query": [1]}, "same dimension"),
        ("margins", SEPARATOR | {"w": [0, 0]}, "no hyperplane"),
        ("margins", SEPARATOR | {"w": [1]}, "2 coordinates"),
        ("margins", SEPARATOR | {"labels": {"B": 1}}, "one label for each point"),
        ("margins", SEPARATOR | {"labels": {"A": 0}}, "'labels', 'A'"),
        ("kernel", {"points": {"A": [1e9]}, "kernel": "polynomial", "degree": 20, "c": 0}, "more than 100 digits"),
        ("kernel", RBF | {"gamma": 0}, "above 0"),
        ("kernel", RBF | {"kernel": "polynomial"}, "needs 'degree' and 'c'"),
        ("kernel", RBF | {"points": {"A": [1], "B": [1, 2]}}, "dimensions"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
