"""The k-NN, split, AdaBoost and bagging keys agree with scikit-learn, SciPy and NumPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed, MlexamError
from mlexam.grader.simulation import marked, worked_answers
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template

NEAR = {
    "features": ["x"],
    "points": {"A": [0], "B": [3], "C": [4]},
    "labels": {"A": "u", "B": "v", "C": "v"},
    "query": {"x": 1},
    "k": 1,
}
ROUND = {"labels": [1, 1, -1], "predictions": [1, 1, 1]}
BAG = {
    "labels": ["u", "v"],
    "samples": [[1, 1]],
    "predictions": [["u", "u"]],
    "query_predictions": ["u"],
}


def answers(template, given):
    solution = solve(template, given)
    assert solution.text()
    return solution.answers


def neighbourhood(points, labels, query, **settings):
    names, features = [f"P{row}" for row in range(len(points))], [f"f{column}" for column in range(len(query))]
    return names, {
        "features": features,
        "points": dict(zip(names, points.tolist(), strict=True)),
        "labels": dict(zip(names, labels.tolist(), strict=True)),
        "query": dict(reversed([*zip(features, query.tolist(), strict=True)])),
        **settings,
    }


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(
    ("task", "learner"), [("classification", KNeighborsClassifier), ("regression", KNeighborsRegressor)]
)
@pytest.mark.parametrize(("dimensions", "k"), [(1, 1), (2, 5), (4, 3)])
def test_knn(metric, task, learner, dimensions, k):
    rng = np.random.default_rng(k)
    query, *points = rng.integers(-999, 999, (13, dimensions)) / 100
    labels = np.arange(12) % 2 if task == "classification" else rng.integers(-50, 50, 12) / 10
    names, given = neighbourhood(np.array(points), labels, query, k=k, metric=metric, task=task)
    found = answers("knn", given)
    model = learner(k, metric=metric).fit(points, labels)
    (distances,), (order,) = model.kneighbors([query], len(points))
    assert [found[f"distance.{names[row]}"] for row in order] == pytest.approx(distances)
    assert found["neighbours"] == sorted(names[row] for row in order[:k])
    assert float(found["prediction"]) == pytest.approx(model.predict([query])[0])
    if task == "classification":
        assert [found["votes.0"], found["votes.1"]] == pytest.approx(k * model.predict_proba([query])[0])


@pytest.mark.parametrize("story", ["fruit", "machines", "flats"])
def test_knn_on_categories(story):
    given = Dealer(find_template("knn"), {"metric": "hamming", "story": story}).deal(story).given.to_data()
    found = answers("knn", given)
    query = [given["query"][feature] for feature in given["features"]]
    for name, row in given["points"].items():
        assert found[f"distance.{name}"] == pytest.approx(metrics.hamming_loss(row, query) * len(query))


def test_a_tie_among_the_neighbours_decides_nothing():
    assert answers("knn", NEAR | {"query": {"x": 3.5}, "k": 2})["neighbours"] == ["B", "C"]


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 3), (3, 4)])
def test_numeric_split(criterion, seed, classes):
    rng = np.random.default_rng(seed)
    values, labels = rng.integers(-8, 8, 21) / 4, rng.integers(0, classes, 21)
    found = answers("numeric-split", {"values": values.tolist(), "labels": labels.tolist(), "criterion": criterion})

    def stump(column):
        tree = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(column[:, None], labels).tree_
        return tree, tree.impurity[0] - np.average(tree.impurity[1:], weights=tree.n_node_samples[1:])

    best, gain = stump(values)
    distinct = np.unique(values)
    assert found["thresholds"] == pytest.approx((distinct[1:] + distinct[:-1]) / 2)
    assert found["gains"] == pytest.approx([stump(values <= threshold)[1] for threshold in found["thresholds"]])
    assert found["impurity"] == pytest.approx(best.impurity[0])
    assert (found["best_threshold"], found["best_gain"]) == pytest.approx((best.threshold[0], gain))


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 3), (3, 4)])
def test_split_criteria(seed, classes):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, classes, 25)
    columns = {f"a{values}": rng.integers(0, values, 25) for values in (2, 3, 5)}
    tables = {name: stats.contingency.crosstab(column, labels).count for name, column in columns.items()}
    found = answers("split-criteria", {"attributes": {name: dict(enumerate(t.tolist())) for name, t in tables.items()}})

    def disagreement(sample):
        return np.mean(sample[:, None] != sample)

    gain = {name: metrics.mutual_info_score(column, labels) / np.log(2) for name, column in columns.items()}
    split_info = {name: stats.entropy(np.bincount(column), base=2) for name, column in columns.items()}
    gain_ratio = {name: gain[name] / split_info[name] for name in columns}
    gini = {name: np.mean([disagreement(labels[column == at]) for at in column]) for name, column in columns.items()}
    for part, scores in {
        "gain": gain,
        "split_info": split_info,
        "gain_ratio": gain_ratio,
        "weighted_gini": gini,
    }.items():
        assert {name: found[f"{part}.{name}"] for name in columns} == pytest.approx(scores)
    assert found["entropy"] == pytest.approx(stats.entropy(np.bincount(labels), base=2))
    assert found["gini"] == pytest.approx(disagreement(labels))
    assert found["best.gain"] == max(gain, key=gain.get)
    assert found["best.gain_ratio"] == max(gain_ratio, key=gain_ratio.get)
    assert found["best.weighted_gini"] == min(gini, key=gini.get)


def test_an_attribute_with_one_value_has_no_gain_ratio():
    found = answers(
        "split-criteria", {"attributes": {"a": {"x": [3, 2], "y": [0, 0]}, "b": {"x": [3, 1], "y": [0, 1]}}}
    )
    assert (found["gain_ratio.a"], found["best.gain_ratio"]) == ("undefined", "b")


@pytest.mark.parametrize("seed", range(4))
def test_adaboost_round_after_round(seed):
    rng = np.random.default_rng(seed)
    x, labels = rng.normal(size=(14, 2)), rng.choice([-1, 1], 14)
    weights = rng.integers(1, 20, 14)
    model = AdaBoostClassifier(n_estimators=3, random_state=0).fit(x, labels, weights)
    assert len(model.estimators_) == 3
    for stump, error, vote in zip(model.estimators_, model.estimator_errors_, model.estimator_weights_, strict=True):
        predictions = stump.predict(x)
        given = {"labels": labels.tolist(), "predictions": predictions.tolist(), "weights": weights.tolist()}
        found = answers("adaboost", given)
        assert found["misclassified"] == (np.flatnonzero(predictions != labels) + 1).tolist()
        # SAMME leaves out the half.
        assert (found["error"], found["alpha"]) == pytest.approx((error, vote / 2))
        assert found["normalizer"] == pytest.approx(2 * np.sqrt(error * (1 - error)))
        weights = np.array(found["new_weights"])
        assert weights.sum() == pytest.approx(1)


def test_five_equal_weights_give_both_possible_errors():
    dealer = Dealer(find_template("adaboost"), {"size": 5, "equal_weights": True})
    errors = {worked_answers(dealer.deal(seed), dealer.parts)["error"] for seed in range(12)}
    assert errors == {"0.200", "0.400"}


def test_a_neighbours_normaliser_is_not_credited_by_another_method():
    given = {"labels": [1, 1, 1, 1, -1, -1], "predictions": [-1, 1, -1, 1, -1, -1], "weights": [4, 13, 8, 6, 10, 59]}
    dealer = Dealer(find_template("adaboost"), given=given)
    typed = {"misclassified": "4, 5", "error": "0.290", "alpha": "0.448", "normalizer": "0.908"}
    assert marked(dealer.sample, dealer.parts, typed)["normalizer"].rule == "too_many_errors"


def test_a_new_weight_on_a_rounding_boundary_rounds_up():
    given = {"labels": [1, 1, 1], "predictions": [-1, -1, 1], "weights": [0.13, 0.27, 0.6]}
    dealer = Dealer(find_template("adaboost"), given=given)
    assert worked_answers(dealer.sample, dealer.parts)["new_weights"] == "(0.163, 0.338, 0.500)"


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores", "ignore:invalid value")
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_bagging(seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(9) % 2
    x, query = rng.normal(labels[:, None], 0.6, (9, 2)), [[0.5, 0.5]]
    for state in range(50):
        model = BaggingClassifier(n_estimators=5, oob_score=True, random_state=state).fit(x, labels)
        shares = model.oob_decision_function_[:, 1]
        if 0.5 not in shares:
            break
    found = answers(
        "bagging",
        {
            "labels": labels.tolist(),
            "samples": [(sample + 1).tolist() for sample in model.estimators_samples_],
            "predictions": [tree.predict(x).tolist() for tree in model.estimators_],
            "query_predictions": [tree.predict(query).item() for tree in model.estimators_],
        },
    )
    judged = np.flatnonzero(~np.isnan(shares))
    assert {part: key for part, key in found.items() if part.startswith("oob_prediction")} == {
        f"oob_prediction.{row + 1}": str(round(shares[row])) for row in judged
    }
    assert found["oob_error"] == pytest.approx(metrics.zero_one_loss(labels[judged], shares[judged].round()))
    assert found["model1.out_of_bag"] == (np.setdiff1d(range(9), model.estimators_samples_[0]) + 1).tolist()
    assert found["votes.1"] == pytest.approx(5 * model.predict_proba(query)[0, 1])
    assert found["prediction"] == str(model.predict(query).item())
    assert found["left_out_probability"] == pytest.approx(stats.binom.pmf(0, 9, 1 / 9))


def test_no_row_out_of_bag_leaves_the_error_undefined():
    assert answers("bagging", BAG | {"samples": [[2, 1]]})["oob_error"] == "undefined"


def test_the_wrong_logarithm_is_charged_once():
    dealer = Dealer(find_template("numeric-split"))
    mistake = next(each for each in dealer.template.mistakes.values() if "natural logarithms" in each.name)
    verdicts = marked(dealer.sample, dealer.parts, worked_answers(dealer.sample, dealer.parts, mistakes=[mistake]))
    assert [(part, v.mistake) for part, v in verdicts.items() if v.share < 1] == [("impurity", mistake)]


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("knn", NEAR | {"query": {"x": 1.5}}, "tie for the last place"),
        ("knn", NEAR | {"k": 2}, "vote is tied"),
        ("knn", NEAR | {"k": 4}, "at least as many points"),
        ("knn", NEAR | {"query": {"y": 1}}, "query's features"),
        ("knn", NEAR | {"query": {"x": "red"}}, "hamming"),
        ("knn", NEAR | {"labels": {"A": "u"}}, "each of the points"),
        ("knn", NEAR | {"task": "regression"}, "should be a number"),
        ("numeric-split", {"values": [1, 1], "labels": ["u", "v"]}, "two different values"),
        ("numeric-split", {"values": [1, 2], "labels": ["u"]}, "2 values have 1 labels"),
        ("numeric-split", {"values": [1, 2, 3], "labels": ["u", "v", "u"]}, "tie"),
        ("split-criteria", {"attributes": {}}, "must be attributes"),
        ("split-criteria", {"attributes": {"a": {"x": [1, 2]}, "b": {"x": [2, 1]}}}, "class totals"),
        ("split-criteria", {"attributes": {"a": {"x": [1, 2], "y": [1]}}}, "one count for each class"),
        ("split-criteria", {"attributes": {"a": {"x": [1, 0], "y": [1, 2]}, "b": {"x": [2, 1], "y": [0, 1]}}}, "tie"),
        ("adaboost", ROUND | {"predictions": [1, 1, -1]}, "error is 0"),
        ("adaboost", ROUND | {"weights": [1, 1, 2]}, "below 1/2"),
        ("adaboost", ROUND | {"weights": [1, -1, 2]}, "negative"),
        ("adaboost", ROUND | {"weights": [0, 0, 0]}, "every weight is 0"),
        ("adaboost", ROUND | {"labels": [1, 1, 0]}, "-1 or 1"),
        ("bagging", BAG | {"samples": [[0, 1]]}, "rows from 1 to 2"),
        ("bagging", BAG | {"predictions": [["u"]]}, "1 predictions for 2 rows"),
        ("bagging", BAG | {"query_predictions": []}, "one entry for each model"),
        (
            "bagging",
            BAG | {"samples": [[1], [1]], "predictions": [["u", "u"], ["u", "v"]], "query_predictions": ["u", "u"]},
            "row 2 is tied",
        ),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)


@pytest.mark.parametrize(("options", "reason"), [({"k": 2}, "odd k"), ({"k": 5, "size": 5}, "must be above 5")])
def test_impossible_options(options, reason):
    with pytest.raises(MlexamError, match=reason):
        Dealer(find_template("knn"), options)
