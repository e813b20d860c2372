"""Similarities and distances agree with SciPy, and tf-idf with scikit-learn."""

import numpy as np
import pytest
from scipy.spatial import distance
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from mlexam.errors import IllPosed
from tests.templates.solving import answers, drawn

SEARCH = {"form": "tf-idf", "terms": ["a", "b"], "query": [1, 1], "tf": "raw", "log_base": 2}


@pytest.mark.parametrize("form", ["binary", "numeric"])
def test_vectors(form):
    for given, found in drawn("similarity", 5, form=form):
        x, y = given["x"], given["y"]
        expected = {"cosine": 1 - distance.cosine(x, y)}
        if form == "binary":
            differing = distance.hamming(x, y)
            expected |= {"smc": 1 - differing, "hamming": differing * len(x), "jaccard": 1 - distance.jaccard(x, y)}
        else:
            expected |= {"correlation": 1 - distance.correlation(x, y), "supremum": distance.chebyshev(x, y)}
            expected |= {
                name: distance.minkowski(x, y, p) for p, name in enumerate(("manhattan", "euclidean", "minkowski"), 1)
            }
        assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("tf", "log_base"), [("raw", 10), ("relative", 2)])
def test_tf_idf(tf, log_base):
    for given, found in drawn("similarity", 3, form="tf-idf", tf=tf, log_base=log_base):
        names, counts = list(given["documents"]), np.array([*given["documents"].values(), given["query"]])
        # scikit-learn adds 1 to a natural logarithm.
        idf = (TfidfTransformer(smooth_idf=False).fit(counts[:-1]).idf_ - 1) / np.log(log_base)
        weights = idf * counts / (counts.sum(axis=1, keepdims=True) if tf == "relative" else 1)
        cosines = cosine_similarity(weights)[-1, :-1]
        np.testing.assert_allclose([*(found[f"weights.{name}"] for name in names), found["query_weights"]], weights)
        assert [found[f"cosine.{name}"] for name in names] == pytest.approx(cosines)
        assert found["best"] == names[cosines.argmax()]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"form": "binary", "x": [0, 0], "y": [1, 0]}, "zeros"),
        ({"form": "binary", "x": [0, 2], "y": [1, 0]}, "only 0 and 1"),
        ({"form": "numeric", "x": [2, 2], "y": [1, 0]}, "constant"),
        ({"form": "numeric", "x": [2, 1], "y": [1, 0, 3]}, "differ in length"),
        ({"form": "numeric", "x": [2, 1], "y": [1, 0], "p": 0.5}, "'p'"),
        (SEARCH | {"documents": {"D": [1, 0], "E": [2, 0]}}, "some document"),
        (SEARCH | {"documents": {"D": [1, 0], "E": [2, 1]}}, "all weights are 0"),
    ],
)
def test_refusals(given, reason):
    with pytest.raises(IllPosed, match=reason):
        answers("similarity", given)
