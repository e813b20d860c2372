"""Every split of an ID3 tree is the one that SciPy's entropy and scikit-learn's mutual information choose."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from mlexam.errors import IllPosed
from mlexam.solving import solve
from tests.templates.solving import answers, drawn

CRITERIA = ["entropy", "gain_ratio", "gini"]
TABLE = {"columns": ["f", "g", "class"], "rows": [["x", "p", "a"], ["y", "p", "b"], ["x", "q", "a"]]}


def entropy(values):
    return stats.entropy(list(Counter(values).values()), base=2)


def gini(labels):
    """The chance that two labels drawn with replacement differ."""
    return np.mean(labels[:, None] != labels)


def score(values, labels, criterion):
    if criterion == "gini":
        return np.mean([gini(labels[values == value]) for value in values])
    gain = mutual_info_score(values, labels) / np.log(2)
    return gain if criterion == "entropy" else gain / entropy(values)


def grown(table, labels, here, criterion, tests=()):
    varying = [name for name, values in table.items() if len(set(values[here])) > 1]
    majority = max(labels, key=list(labels[here]).count)
    if len(set(labels[here])) == 1 or not varying:
        return [f"{' & '.join(tests)} -> {majority}"]
    sign = -1 if criterion == "gini" else 1
    best = max(varying, key=lambda name: round(sign * score(table[name][here], labels[here], criterion), 9))
    rules = []
    for value in set(table[best]):
        path, branch = (*tests, f"{best}={value}"), here & (table[best] == value)
        rules += (
            grown(table, labels, branch, criterion, path) if branch.any() else [f"{' & '.join(path)} -> {majority}"]
        )
    return sorted(rules)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("size", [6, 9, 14, 25])
def test_random_tables(size, criterion):
    *columns, labels = cells = np.random.default_rng(size).integers(0, [3, 2, 3, 2 + size % 2], (size, 4)).astype(str).T
    table = dict(zip("fgh", columns, strict=True))
    found = answers("id3", {"columns": [*table, "class"], "rows": cells.T.tolist(), "criterion": criterion})
    assert found["rules"] == grown(table, labels, np.full(size, True), criterion)
    assert found["root"] == found["rules"][0][0]
    part = {"entropy": "gain", "gain_ratio": "gain_ratio", "gini": "weighted_gini"}[criterion]
    for name, values in table.items():
        assert found[f"{part}.{name}"] == pytest.approx(score(values, labels, criterion), abs=1e-12)
    if criterion == "gini":
        assert found["gini"] == pytest.approx(gini(labels))
    else:
        assert found["entropy"] == pytest.approx(entropy(labels))
        assert found["entropy.g.1"] == pytest.approx(entropy(labels[table["g"] == "1"]))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_drawn_trees_have_two_splits_and_any_root(criterion):
    students = drawn("id3", 20, criterion=criterion)
    assert len({found["root"] for _, found in students}) == 3
    for given, found in students:
        paths = {rule: rule.partition(" -> ")[0].split(" & ") for rule in found["rules"]}
        assert len({tuple(path[:-1]) for path in paths.values()}) == 2
        passed = {"=".join(test) for test in given["query"].items()}
        (rule,) = (rule for rule, path in paths.items() if set(path) <= passed)
        assert len(paths[rule]) == 2
        assert rule.endswith(f"-> {found['prediction']}")


@pytest.mark.parametrize("query", [{"f": "y"}, {"f": "y", "g": "unseen"}])
def test_a_query_needs_only_the_attributes_on_its_way(query):
    assert answers("id3", TABLE | {"query": query})["prediction"] == "b"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (TABLE | {"rows": [["x", "a"]]}, "row 1 has 2 values"),
        (TABLE | {"rows": [[number, "p", "a"] for number in range(51)]}, "more than 50 different"),
        (TABLE | {"rows": []}, "no rows"),
        (TABLE | {"columns": ["f", "f", "class"]}, "same name"),
        (TABLE | {"query": {"h": "x"}}, "not an attribute"),
        (TABLE | {"query": {"f": "unseen"}}, "reaches no leaf"),
        (TABLE | {"query": {"g": "p"}}, "reaches no leaf"),
    ],
)
def test_refusals(given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve("id3", given)
