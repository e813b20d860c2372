"""The k-means keys agree with SciPy's and scikit-learn's Lloyd iterations."""

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed, MlexamError
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import filled_with, marked
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers, drawn


def scattered(size, dimensions, clusters):
    points = np.random.default_rng(size).normal(0, 3, (size, dimensions)).round(2)
    return points, points[:clusters], {"points": points.tolist(), "initial_centroids": points[:clusters].tolist()}


@pytest.mark.parametrize(("size", "dimensions", "clusters"), [(4, 2, 1), (9, 1, 2), (12, 2, 3), (14, 4, 3)])
def test_until_stable(size, dimensions, clusters):
    points, starts, given = scattered(size, dimensions, clusters)
    model = KMeans(clusters, init=starts, n_init=1, tol=0).fit(points)
    found = answers("k-means", given)
    assert found["iterations"] == model.n_iter_
    assert found["sse"] == pytest.approx(model.inertia_)
    assert found["quantisation_error"] == pytest.approx(model.transform(points).min(axis=1).mean())
    for k in range(clusters):
        assert found[f"iteration1.distances_to_centroid{k + 1}"] == pytest.approx(cdist(points, starts)[:, k])
        assert found[f"centroid{k + 1}"] == pytest.approx(model.cluster_centers_[k])
        assert found[f"cluster{k + 1}"] == (np.flatnonzero(model.labels_ == k) + 1).tolist()


@pytest.mark.parametrize("limit", [1, 2])
def test_a_limit_leaves_the_last_assignment(limit):
    points, starts, given = scattered(12, 2, 3)
    centroids, labels = kmeans2(points, starts, iter=limit, minit="matrix")
    found = answers("k-means", given | {"max_iterations": limit})
    assert found["iterations"] == limit
    assert found[f"iteration{limit}.assignment"] == (labels + 1).tolist()
    assert np.array([found[f"iteration{limit}.centroid{k}"] for k in (1, 2, 3)]) == pytest.approx(centroids)
    assert found["sse"] == pytest.approx(np.sum((points - centroids[labels]) ** 2))


def test_a_tie_goes_to_the_first_centroid_and_the_empty_cluster_stays():
    found = answers("k-means", {"points": [0.1, 0.2], "initial_centroids": [0.1, 0.3], "max_iterations": 1})
    assert (found["iteration1.assignment"], found["centroid1"], found["centroid2"]) == ([1, 1], 0.15, 0.3)


def test_drawn_points_move_and_first_centroids_need_no_rounding():
    for _, found in drawn("k-means", 15):
        assert found["iteration1.assignment"] != found["iteration2.assignment"]
        first = found["iteration1.centroid1"] + found["iteration1.centroid2"]
        assert first == [round(entry, 2) for entry in first]


def test_writing_one_number_everywhere_does_not_earn_the_second_assignment():
    dealer = Dealer(find_template("k-means"))
    verdicts = marked(dealer.sample, dealer.parts, filled_with(dealer.parts, ["1"]))
    assert verdicts["iteration2.assignment"].status is Status.REVIEW


def test_impossible_options_name_the_condition():
    with pytest.raises(MlexamError, match="'size' must be at least 7"):
        Dealer(find_template("k-means"), {"size": 6, "clusters": 3})


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"points": [1], "initial_centroids": [1, 2]}, "at least as many points"),
        ({"points": [1], "initial_centroids": []}, "no starting centroid"),
        ({"points": [[1, 2], [3]], "initial_centroids": [[1, 2]]}, "dimensions"),
        ({"points": [[1, 2], [3, "x"]], "initial_centroids": [[1, 2]]}, "'points', item 2, item 2"),
        ({"points": [1], "initial_centroids": [1], "max_iterations": 0}, "'max_iterations'"),
        ({"points": [1] * 501, "initial_centroids": [1, 2, 3]}, "more than 1500 distances"),
    ],
)
def test_refusals(given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve("k-means", given)
