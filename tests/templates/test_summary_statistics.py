"""The confusion-matrix, least-squares and five-number keys agree with scikit-learn, SciPy and NumPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from mlexam.errors import IllPosed
from mlexam.solving import solve
from tests.templates.solving import answers, drawn


def defined(value):
    return "undefined" if np.isnan(value) else pytest.approx(value)


@pytest.mark.parametrize("seed", range(6))
def test_binary_measures(seed):
    rng = np.random.default_rng(seed)
    actual, predicted = rng.integers(0, 2, (2, 1 + 4 * seed**2))
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted, labels=[0, 1]).ravel().tolist()
    found = answers("confusion-matrix", {"tp": tp, "fn": fn, "fp": fp, "tn": tn})
    assert found == {
        "accuracy": defined(metrics.accuracy_score(actual, predicted)),
        "error_rate": defined(metrics.zero_one_loss(actual, predicted)),
        "precision": defined(metrics.precision_score(actual, predicted, zero_division=np.nan)),
        "recall": defined(metrics.recall_score(actual, predicted, zero_division=np.nan)),
        "specificity": defined(metrics.recall_score(actual, predicted, pos_label=0, zero_division=np.nan)),
        "f1": defined(metrics.f1_score(actual, predicted, zero_division=np.nan)),
    }


@pytest.mark.parametrize("rows", ["actual", "predicted"])
@pytest.mark.parametrize(("classes", "cases"), [(2, 30), (3, 4), (4, 7), (5, 200)])
def test_measures_by_class(classes, cases, rows):
    actual, predicted = np.random.default_rng(cases).integers(0, classes, (2, cases))
    labels = list(range(classes))
    matrix = metrics.confusion_matrix(actual, predicted, labels=labels)
    given = {"classes": labels, "matrix": (matrix if rows == "actual" else matrix.T).tolist(), "rows": rows}
    expected = {"accuracy": defined(metrics.accuracy_score(actual, predicted))}
    scores = metrics.precision_recall_fscore_support(actual, predicted, labels=labels, zero_division=np.nan)
    for name, values in zip(("precision", "recall", "f1"), scores, strict=False):
        expected |= {f"{name}.{label}": defined(value) for label, value in enumerate(values)}
        expected[f"macro_{name}"] = defined(values.mean())
    assert answers("confusion-matrix", given) == expected


@pytest.mark.parametrize("size", [2, 3, 5, 12, 40])
def test_least_squares(size):
    x, y = np.random.default_rng(size).normal(0, 5, (2, size)).round(2)
    fit = stats.linregress(x, y)
    residuals = y - fit.intercept - fit.slope * x
    found = answers("least-squares", {"x": x.tolist(), "y": y.tolist(), "predict_at": 0})
    assert found.pop("residuals") == pytest.approx(residuals, abs=1e-9)
    (sxx, sxy), _ = np.cov(x, y) * (size - 1)
    sums = {"mean_x": x.mean(), "mean_y": y.mean(), "sxx": sxx, "sxy": sxy, "sse": residuals @ residuals}
    line = {"slope": fit.slope, "intercept": fit.intercept, "prediction": fit.intercept, "r_squared": fit.rvalue**2}
    assert found == pytest.approx(sums | line)


@pytest.mark.parametrize(
    ("y", "equation"), [([5, 3], "7 − 2x"), ([-1, -2], "−x"), ([4, 4], "4"), ([-2.5, -2], "−3 + 0.5x")]
)
def test_the_fitted_line_is_written_as_a_person_would(y, equation):
    text = solve("least-squares", {"x": [1, 2], "y": y}).text()
    written = text.partition("The fitted line is")[2].partition("=")[2]
    assert written.replace(" ", "").replace("-", "−").startswith(equation.replace(" ", "") + ".")


def test_drawn_lines_need_no_rounding():
    slopes = [found["slope"] for _, found in drawn("least-squares", 30, story="plain")]
    assert slopes == [round(slope, 2) for slope in slopes]
    assert min(slopes) < 0 < max(slopes)


def quartiles(data, method):
    if method in ("linear", "exclusive"):
        return np.quantile(data, [0.25, 0.75], method="linear" if method == "linear" else "weibull")
    ordered, half = np.sort(data), (len(data) + (method == "tukey_hinges")) // 2
    return np.median(ordered[:half]), np.median(ordered[-half:])


@pytest.mark.parametrize("method", ["median_of_halves", "tukey_hinges", "linear", "exclusive"])
@pytest.mark.parametrize("size", [3, 4, 9, 10, 11, 24])
def test_five_number_summary(size, method):
    data = (np.random.default_rng(size).standard_cauchy(size) * 4).round() / 2
    q1, q3 = quartiles(data, method)
    low, high = q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1)
    inside = (low <= data) & (data <= high)
    assert answers("five-number-summary", {"data": data.tolist(), "method": method}) == {
        "min": data.min(),
        "q1": q1,
        "median": np.median(data),
        "q3": q3,
        "max": data.max(),
        "iqr": q3 - q1,
        "lower_fence": low,
        "upper_fence": high,
        "outliers": sorted(data[~inside]),
        "lower_whisker": data[inside].min(),
        "upper_whisker": data[inside].max(),
    }


def test_drawn_samples_have_an_outlier_and_nothing_on_a_fence():
    for given, found in drawn("five-number-summary", 30):
        assert found["outliers"]
        assert not {found["lower_fence"], found["upper_fence"]} & set(given["data"])


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("confusion-matrix", {"tp": 1, "fn": 2}, "give 'tp', 'fn' and 'fp'"),
        ("confusion-matrix", {"tp": 1, "fn": 2, "fp": -3}, "negative"),
        ("confusion-matrix", {"tp": 1.5, "fn": 2, "fp": 3}, "'tp'"),
        ("confusion-matrix", {"classes": ["a", "b"], "matrix": [[1, 2], [3]]}, "one row and one column"),
        ("confusion-matrix", {"classes": ["a", "a"], "matrix": [[1, 2], [3, 4]]}, "same name"),
        ("confusion-matrix", {"tp": 1, "classes": ["a", "b"], "matrix": [[1, 2], [3, 4]]}, "not both"),
        ("least-squares", {"x": [1, 1.0], "y": [1, 2]}, "two different x"),
        ("least-squares", {"x": [], "y": []}, "two different x"),
        ("least-squares", {"x": [1, 2], "y": [1]}, "pair up"),
        ("five-number-summary", {"data": [1]}, "at least 2"),
        ("five-number-summary", {"data": [1, 2], "method": "exclusive"}, "at least 3"),
        ("five-number-summary", {"data": [1, "two"]}, "'data', item 2"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
