"""The hierarchical, DBSCAN, k-medoids and Apriori keys agree with SciPy, scikit-learn and exhaustive search."""

from fractions import Fraction
from itertools import combinations, count

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import DBSCAN
from sklearn.neighbors import radius_neighbors_graph

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed, MlexamError
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template

SCIPY_METRIC = {"euclidean": "euclidean", "manhattan": "cityblock"}
LINE = {"A": 0, "B": 1, "C": 4, "D": 9}
TREE = {"points": LINE, "linkage": "single", "k": 2}
TABLE = {"names": ["A", "B"], "distances": [[0, 1], [1, 0]], "linkage": "single", "k": 1}
SCATTER = {"points": LINE, "eps": 1, "min_points": 2}
SWAP = {"points": LINE, "medoids": ["A", "D"], "swap": {"out": "A", "in": "B"}}
MARKET = {
    "transactions": {"T1": ["a", "b"], "T2": ["c"]},
    "min_count": 1,
    "min_confidence": 0.5,
    "rule": {"if": ["a"], "then": ["b"]},
}


def answers(template, given):
    solution = solve(template, given)
    assert solution.text()
    return solution.answers


def named(points):
    return {f"X{row + 1}": point for row, point in enumerate(points.tolist())}


def names_of(rows):
    return sorted(f"X{row + 1}" for row in rows)


def groups(labels):
    return sorted(names_of(np.flatnonzero(labels == label)) for label in set(labels) - {-1})


@pytest.mark.parametrize(
    ("linkage", "metric"),
    [("centroid", "euclidean"), *((how, by) for how in ("single", "complete", "average") for by in SCIPY_METRIC)],
)
@pytest.mark.parametrize(("size", "dimensions", "k"), [(2, 1, 2), (7, 2, 3), (11, 3, 1)])
def test_hierarchical_clustering(linkage, metric, size, dimensions, k):
    points = np.random.default_rng(size).integers(-999, 999, (size, dimensions)) / 10
    found = answers("hierarchical-clustering", {"points": named(points), "metric": metric, "linkage": linkage, "k": k})
    _, nodes = hierarchy.to_tree(hierarchy.linkage(points, linkage, SCIPY_METRIC[metric]), rd=True)
    for merge, node in enumerate(nodes[size:], 1):
        assert found[f"merge{merge}.members"] == names_of(node.pre_order())
        assert found[f"merge{merge}.height"] == pytest.approx(node.dist)
    labels = np.arange(size)
    for node in nodes[size : 2 * size - k]:
        labels[node.pre_order()] = node.id
    assert found["clusters"] == groups(labels)


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_hierarchical_clustering_from_distances(linkage):
    distances = pdist(np.random.default_rng(0).normal(size=(8, 3))).round(3)
    given = {
        "names": list(named(np.arange(8))),
        "distances": squareform(distances).tolist(),
        "linkage": linkage,
        "k": 3,
    }
    found, merges = answers("hierarchical-clustering", given), hierarchy.linkage(distances, linkage)
    assert [found[f"merge{merge}.height"] for merge in range(1, 8)] == pytest.approx(merges[:, 2])
    assert found["clusters"] == groups(hierarchy.fcluster(merges, 3, "maxclust"))


@pytest.mark.parametrize("metric", SCIPY_METRIC)
@pytest.mark.parametrize(("dimensions", "eps", "min_points"), [(1, 1, 4), (2, 2, 1), (2, 3, 4), (2, 1, 9), (3, 5, 3)])
def test_dbscan(metric, dimensions, eps, min_points):
    points = np.random.default_rng(1).integers(0, 14, (18, dimensions))
    found = answers("dbscan", {"points": named(points), "eps": eps, "min_points": min_points, "metric": metric})
    model = DBSCAN(eps, min_samples=min_points, metric=metric).fit(points)
    for row, near in enumerate(radius_neighbors_graph(points, eps, metric=metric, include_self=True).tolil().rows):
        assert found[f"neighbours.X{row + 1}"] == names_of(near)
    assert found["core"] == names_of(model.core_sample_indices_)
    assert found["border"] == names_of(np.setdiff1d(np.flatnonzero(model.labels_ >= 0), model.core_sample_indices_))
    assert found["noise"] == names_of(np.flatnonzero(model.labels_ < 0))
    assert found["clusters"] == groups(model.labels_)


def test_the_radius_is_compared_exactly():
    found = answers("dbscan", {"points": {"A": [0.1, 0.7], "B": [0.4, 1.1]}, "eps": 0.5, "min_points": 2})
    assert found["clusters"] == [["A", "B"]]


@pytest.mark.parametrize("metric", SCIPY_METRIC)
@pytest.mark.parametrize(("dimensions", "medoids"), [(1, [4]), (2, [9, 1]), (2, [0, 1]), (3, [10, 2, 5])])
def test_k_medoids(metric, dimensions, medoids):
    points = np.random.default_rng(sum(medoids)).integers(-99, 99, (11, dimensions)) / 10
    names, swapped = list(named(points)), [*medoids[:-1], 7]
    swap = {"out": names[medoids[-1]], "in": names[7]}
    given = {"points": named(points), "metric": metric, "medoids": [names[row] for row in medoids], "swap": swap}
    found = answers("k-medoids", given)
    before, after = (cdist(points, points[rows], SCIPY_METRIC[metric]) for rows in (medoids, swapped))
    old, new = before.min(axis=1).sum(), after.min(axis=1).sum()
    assert np.array([found[f"distance.{name}"] for name in names]) == pytest.approx(before)
    for place, row in enumerate(medoids):
        assert found[f"cluster.{names[row]}"] == names_of(np.flatnonzero(before.argmin(axis=1) == place))
    assert (found["cost"], found["swap.cost"], found["swap.change"]) == pytest.approx((old, new, new - old))
    assert (found["swap.accepted"], found["medoids"]) == (new < old, names_of(swapped if new < old else medoids))


def test_a_swap_that_changes_nothing_is_rejected():
    found = answers("k-medoids", SWAP | {"points": {"A": 0, "B": 1, "D": 9}})
    assert (found["swap.change"], found["swap.accepted"], found["medoids"]) == (0, False, ["A", "D"])


@pytest.mark.parametrize(("seed", "min_count"), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 7), (6, 13)])
def test_association_rules(seed, min_count):
    items = ["I1", "I10", "I2", "I3", "I4", "I5"]
    holds = np.random.default_rng(seed).random((12, len(items))) < 0.6
    baskets = {f"T{row}": [items[column] for column in np.flatnonzero(line)][::-1] for row, line in enumerate(holds)}
    rule = {"if": ["I2", "I10"], "then": ["I1"]}
    found = answers(
        "association-rules", {"transactions": baskets, "min_count": min_count, "min_confidence": 0.6, "rule": rule}
    )

    def tally(itemset):
        return int(holds[:, [items.index(item) for item in itemset]].all(axis=1).sum())

    largest = []
    for size in count(1):
        candidates = [
            list(itemset)
            for itemset in combinations(items, size)
            if size == 1 or min(map(tally, combinations(itemset, size - 1))) >= min_count
        ]
        assert found.get(f"level{size}.candidates") == (candidates or None)
        if not candidates:
            break
        frequent = [list(itemset) for itemset in combinations(items, size) if tally(itemset) >= min_count]
        assert (found[f"level{size}.counts"], found[f"level{size}.frequent"]) == ([*map(tally, candidates)], frequent)
        largest = frequent or largest
    assert found["strong_rules"] == sorted(
        [list(left), sorted(set(itemset) - set(left))]
        for itemset in largest
        for size in range(1, len(itemset))
        for left in combinations(itemset, size)
        if Fraction(tally(itemset), tally(left)) >= Fraction(3, 5)
    )
    both, left, right = tally(rule["if"] + rule["then"]), tally(rule["if"]), tally(rule["then"])
    expected = both / 12, both / left, 12 * both / (left * right)
    assert (found["rule.support"], found["rule.confidence"], found["rule.lift"]) == pytest.approx(expected)
    assert found["rule.strong"] == (both >= min_count and 5 * both >= 3 * left)


def test_a_rule_that_never_applies_has_no_confidence():
    found = answers("association-rules", MARKET | {"rule": {"if": ["a", "c"], "then": ["b"]}})
    assert (found["rule.confidence"], found["rule.lift"], found["rule.strong"]) == ("undefined", "undefined", False)


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("hierarchical-clustering", TREE | {"points": {"A": 0, "B": 1, "C": 2}}, "tie for the next merge"),
        ("hierarchical-clustering", TREE | {"k": 5}, "at least as many points"),
        ("hierarchical-clustering", TREE | {"points": {"A": [0, 1], "B": 1}}, "dimensions"),
        ("hierarchical-clustering", TREE | {"linkage": "centroid", "metric": "manhattan"}, "Euclidean"),
        ("hierarchical-clustering", TREE | TABLE, "either"),
        ("hierarchical-clustering", TABLE | {"linkage": "centroid"}, "needs points"),
        ("hierarchical-clustering", TABLE | {"distances": [[0, 1], [2, 0]]}, "differ"),
        ("hierarchical-clustering", TABLE | {"distances": [[0, -1], [-1, 0]]}, "negative"),
        ("hierarchical-clustering", TABLE | {"distances": [[0, 1]]}, "one row and one column"),
        ("dbscan", SCATTER | {"points": {}}, "no points"),
        ("dbscan", SCATTER | {"eps": 0}, "above 0"),
        (
            "dbscan",
            {"points": dict(zip("ABCDEFG", (0, 0, 1, 2, 3, 4, 4), strict=True)), "eps": 1, "min_points": 4},
            "'D' is a border point of two clusters",
        ),
        ("k-medoids", SWAP | {"points": LINE | {"C": 4.5}}, "'C' is equally near"),
        ("k-medoids", SWAP | {"medoids": ["A", "A"]}, "twice"),
        ("k-medoids", SWAP | {"medoids": ["A", "Z"]}, "not one of the points"),
        ("k-medoids", SWAP | {"swap": {"out": "C", "in": "B"}}, "not a medoid"),
        ("k-medoids", SWAP | {"swap": {"out": "A", "in": "D"}}, "medoid already"),
        ("association-rules", MARKET | {"transactions": {"T1": []}}, "no transaction holds"),
        ("association-rules", MARKET | {"min_confidence": 70}, "from 0 to 1"),
        ("association-rules", MARKET | {"rule": {"if": ["a"], "then": ["a"]}}, "both sides"),
        ("association-rules", MARKET | {"rule": {"if": ["a"], "then": ["z"]}}, "in no transaction"),
        ("association-rules", MARKET | {"transactions": {"T1": list("abcdefghijklmnopqrst")}}, "raise 'min_count'"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)


@pytest.mark.parametrize(
    ("template", "options", "reason"),
    [
        ("hierarchical-clustering", {"size": 4, "k": 4}, "must be above 4"),
        ("hierarchical-clustering", {"linkage": "centroid", "form": "distances"}, "needs points"),
        ("dbscan", {"size": 8}, "above 8"),
        ("k-medoids", {"size": 6, "clusters": 3}, "above 6"),
    ],
)
def test_impossible_options(template, options, reason):
    with pytest.raises(MlexamError, match=reason):
        Dealer(find_template(template), options)
