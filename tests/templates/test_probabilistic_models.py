"""Decisions, networks, densities and mixtures agree with SciPy, scikit-learn and brute force."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity

from mlexam.core.dealer import Dealer
from mlexam.core.document import Beside
from mlexam.core.wording.writer import statement
from mlexam.errors import IllPosed
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import marked
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers

BELIEFS = {"priors": {"a": 0.25, "b": 0.75}, "likelihoods": {"a": 0.5, "b": 0.1}}
PAIR = {"A": {"p": 0.5}, "B": {"parents": ["A"], "p": {"T": 1, "F": 1}}}
PLANE = {"mean": [0, 0], "covariance": [[2, 1], [1, 2]], "x": [1, 1]}
CLASSES = {"classes": {"a": [[0], [2]], "b": [[4], [6]]}, "query": [1]}
MIXTURE = {"data": [0, 1, 3], "means": [0, 3], "variances": [1, 1]}


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=1e-12)


@pytest.mark.parametrize(("classes", "actions"), [(2, 2), (3, 4), (5, 1)])
def test_decision(classes, actions):
    rng = np.random.default_rng(classes)
    priors = (1 + rng.multinomial(100 - classes, [1 / classes] * classes)) / 100
    likelihoods, loss = rng.uniform(0, 3, classes).round(3), rng.integers(-5, 20, (actions, classes))
    names = [f"c{number}" for number in range(classes)]

    def by_class(values):
        return dict(zip(names, values.tolist(), strict=True))

    # A row's entries may come in any order.
    losses = {f"a{number}": dict(reversed(by_class(row).items())) for number, row in enumerate(loss)}
    given = {"priors": by_class(priors), "likelihoods": by_class(likelihoods), "loss": losses}
    found = answers("bayes-decision", given)
    posteriors = priors * likelihoods / (priors @ likelihoods)
    assert [found[f"posterior.{name}"] for name in names] == close(posteriors)
    assert [found[f"risk.{action}"] for action in losses] == close(loss @ posteriors)
    assert found["error_probability"] == close(1 - posteriors.max())
    assert (found["map_class"], found["ml_class"]) == (names[posteriors.argmax()], names[likelihoods.argmax()])
    assert found["best_action"] == f"a{(loss @ posteriors).argmin()}"


@pytest.mark.parametrize("seed", range(8))
def test_network_against_the_full_joint_table(seed):
    rng = np.random.default_rng(seed)
    names = list("ABCDEFGH"[: 3 + seed % 6])
    nodes = {}
    for position, name in enumerate(names):
        parents = rng.permutation(names[:position])[: rng.integers(0, 4)].tolist()
        rows = {"".join(key): int(rng.integers(1, 100)) / 100 for key in product("TF", repeat=len(parents))}
        nodes[name] = {"parents": parents, "p": rows if parents else rows[""]}

    def joint(world):
        chance = 1
        for name, node in nodes.items():
            key = "".join("T" if world[parent] else "F" for parent in node["parents"])
            p = node["p"][key] if key else node["p"]
            chance *= p if world[name] else 1 - p
        return chance

    worlds = [dict(zip(names, values, strict=True)) for values in product((True, False), repeat=len(names))]
    world, (query, *others) = worlds[rng.integers(len(worlds))], rng.permutation(names).tolist()
    evidence = {name: world[name] for name in others[: seed % 3]}
    children_first = dict(reversed(nodes.items()))
    found = answers("bayes-net", {"nodes": children_first, "joint": world, "query": query, "evidence": evidence})
    true, false = (
        sum(joint(case) for case in worlds if case.items() >= (evidence | {query: value}).items())
        for value in (True, False)
    )
    assert found == close(
        {
            "parameters": sum(len(node["p"]) if node["parents"] else 1 for node in nodes.values()),
            "joint": joint(world),
            "score.true": true,
            "score.false": false,
            "evidence_probability": true + false,
            "posterior": true / (true + false),
        }
    )


def test_an_observed_query_is_certain():
    assert answers("bayes-net", {"nodes": PAIR, "query": "A", "evidence": {"A": False}})["posterior"] == 0


def test_the_question_shows_the_network_and_its_table():
    blocks = statement(Dealer(find_template("bayes-net")).sample)
    ((graph, entries),) = [block.blocks for block in blocks if isinstance(block, Beside)]
    assert "Burglary to Alarm" in graph.description
    assert len(entries.rows) == 8


def test_a_slip_carried_at_full_precision_costs_one_part():
    nodes = {"A": {"p": 0.4}, "B": {"parents": ["A"], "p": {"T": 0.2, "F": 0.174}}}
    given = {"nodes": nodes, "query": "A", "evidence": {"B": True}}
    dealer = Dealer(find_template("bayes-net"), given=given)
    # 0.0989 / (0.0989 + 0.1044), of which the script shows only three figures.
    typed = {"score.true": "0.0989", "score.false": "0.104", "evidence_probability": "0.203", "posterior": "0.486"}
    statuses = [verdict.status for verdict in marked(dealer.sample, dealer.parts, typed).values()]
    assert statuses == [Status.WRONG, Status.CORRECT, Status.FOLLOW_THROUGH, Status.FOLLOW_THROUGH]


@pytest.mark.parametrize(("dimensions", "divisor"), [(2, "n"), (2, "n-1"), (3, "n"), (5, "n-1")])
def test_multivariate_density(dimensions, divisor):
    rng = np.random.default_rng(dimensions)
    data, x = rng.normal(size=(9, dimensions)).round(1), rng.normal(size=dimensions).round(1)
    mean, covariance = data.mean(0), np.cov(data.T, bias=divisor == "n")
    fitted = {"data": data.tolist(), "divisor": divisor}
    stated = {"mean": mean.round(13).tolist(), "covariance": covariance.round(13).tolist()}
    for given in (fitted, stated):
        found = answers("gaussian-density", given | {"x": x.tolist()})
        assert np.array(found["covariance"]) == close(covariance)
        assert np.array(found["inverse"]) == close(np.linalg.inv(covariance))
        assert found["determinant"] == close(np.linalg.det(covariance))
        assert found["mahalanobis_squared"] == close(mahalanobis(x, mean, np.linalg.inv(covariance)) ** 2)
        assert found["density"] == close(stats.multivariate_normal(mean, covariance).pdf(x))


@pytest.mark.parametrize(
    "given", [{"data": [1, 5]}, {"mean": 3, "variance": 4}, {"mean": [3], "covariance": [[4]]}, {"data": [[1], [5]]}]
)
@pytest.mark.parametrize("x", [3, 0.5, 25, 10**6])
def test_univariate_density(given, x):
    found = answers("gaussian-density", given | {"x": x})
    expected = {"mean": 3, "variance": 4, "mahalanobis_squared": (x - 3) ** 2 / 4, "density": stats.norm(3, 2).pdf(x)}
    assert found == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("options", "first"), [({}, "determinant"), ({"form": "sample-1d"}, "mean"), ({"form": "sample-2d"}, "mean")]
)
def test_parameters_are_asked_only_when_they_are_not_stated(options, first):
    assert Dealer(find_template("gaussian-density"), options).parts[0].id == first


@pytest.mark.parametrize(("classes", "features"), [(2, 1), (3, 2), (4, 5)])
def test_gaussian_naive_bayes(classes, features):
    rng = np.random.default_rng(classes)
    groups = {f"c{number}": rng.normal(number, size=(3 + number, features)).round(2) for number in range(classes)}
    query = rng.normal(1, size=features).round(1)
    given = {"classes": {name: rows.tolist() for name, rows in groups.items()}, "query": query.tolist()}
    found = answers("gaussian-naive-bayes", given | {"divisor": "n"})
    unbiased = answers("gaussian-naive-bayes", given | {"divisor": "n-1"})
    labels = [name for name, rows in groups.items() for _ in rows]
    model = GaussianNB(var_smoothing=0).fit(np.vstack(list(groups.values())), labels)
    for number, (name, rows) in enumerate(groups.items()):
        assert found[f"variance.{name}"] == close(model.var_[number])
        assert found[f"score.{name}"] == close(np.exp(model.predict_joint_log_proba([query])[0, number]))
        assert found[f"posterior.{name}"] == close(model.predict_proba([query])[0, number])
        assert unbiased[f"density.{name}"] == close(stats.norm(rows.mean(0), rows.std(0, ddof=1)).pdf(query))
    assert found["prediction"] == model.predict([query])[0]


@pytest.mark.parametrize(
    ("kernel", "oracle", "reach"),
    [("gaussian", "gaussian", 1), ("box", "tophat", 0.5), ("epanechnikov", "epanechnikov", 1)],
)
@pytest.mark.parametrize("size", [1, 7, 40])
def test_kernel_density(kernel, oracle, reach, size):
    data = np.random.default_rng(size).normal(size=size).round(1)
    found = answers("kde", {"data": data.tolist(), "kernel": kernel, "bandwidth": 1.3, "x": 0.33})
    model = KernelDensity(kernel=oracle, bandwidth=1.3 * reach).fit(data[:, None])
    assert found["scaled_distances"] == close((0.33 - data) / 1.3)
    assert found["density"] == close(np.exp(model.score([[0.33]])))


def test_the_edge_of_a_box_is_inside_it():
    found = answers("kde", {"data": [0.1, 0.7, 0.71], "kernel": "box", "bandwidth": 0.6, "x": 0.4})
    assert found["kernel_values"] == [1, 1, 0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("weights", [[1], [0.3, 0.7], [0.2, 0.5, 0.3], None])
def test_em_step(weights):
    components = len(weights) if weights else 4
    rng = np.random.default_rng(components)
    data, means = rng.normal(0, 3, (8, 1)).round(1), rng.normal(0, 2, components).round(1)
    variances, shares = rng.integers(2, 9, components) / 2, weights or [0.25] * 4
    given = {"data": data[:, 0].tolist(), "means": means.tolist(), "variances": variances.tolist(), "weights": weights}
    found = answers("gmm-em", given)
    start = {"weights_init": shares, "means_init": means[:, None], "precisions_init": 1 / variances}
    model = GaussianMixture(components, covariance_type="spherical", reg_covar=0, max_iter=1, **start).fit(data)
    heights = shares * stats.norm(means, np.sqrt(variances)).pdf(data)
    assert np.array([found[f"responsibility.{n}"] for n in range(1, 9)]) == close(heights / heights.sum(1)[:, None])
    assert found["log_likelihood"] == close(8 * model.lower_bound_)
    assert found["new.weights"] == close(model.weights_)
    assert found["new.means"] == close(model.means_[:, 0])
    assert found["new.variances"] == close(model.covariances_)
    assert found["new.log_likelihood"] == close(8 * model.score(data))


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("bayes-decision", BELIEFS | {"priors": {"a": 0.5, "b": 0.6}}, "add up to 1"),
        ("bayes-decision", BELIEFS | {"likelihoods": {"a": 1, "c": 1}}, "same classes"),
        ("bayes-decision", BELIEFS | {"likelihoods": {"a": 0, "b": 0}}, "impossible"),
        ("bayes-decision", BELIEFS | {"likelihoods": {"a": 0.3, "b": 0.1}}, "tie for the highest posterior"),
        ("bayes-decision", BELIEFS | {"loss": {"go": {"a": 1}}}, "'go' needs a loss for each class"),
        ("bayes-decision", BELIEFS | {"loss": {"x": {"a": 3, "b": 0}, "y": {"a": 0, "b": 5}}}, "least risk"),
        ("bayes-net", {"nodes": PAIR | {"A": {"parents": ["B"], "p": {"T": 1, "F": 0}}}}, "cycle"),
        ("bayes-net", {"nodes": PAIR, "query": "A", "evidence": {"B": False}}, "probability 0"),
        ("bayes-net", {"nodes": PAIR, "query": "a"}, "no node called 'a'"),
        ("bayes-net", {"nodes": PAIR, "joint": {"A": True}}, "every node"),
        ("bayes-net", {"nodes": PAIR | {"B": {"parents": ["A"], "p": {"T": 1}}}}, "keys T to F"),
        ("bayes-net", {"nodes": {"A": {"p": 1.5}}}, "from 0 to 1"),
        ("gaussian-density", PLANE | {"covariance": [[1, 2], [2, 1]]}, "positive definite"),
        ("gaussian-density", PLANE | {"covariance": [[2, 1], [0, 2]]}, "symmetric"),
        ("gaussian-density", PLANE | {"x": 1}, "as many entries"),
        ("gaussian-density", PLANE | {"data": [[1, 2]]}, "either"),
        ("gaussian-density", {"data": [[1, 1], [2, 2], [3, 3]], "x": [0, 0]}, "positive definite"),
        ("gaussian-density", {"data": [3, 3], "x": 3}, "positive definite"),
        ("gaussian-naive-bayes", CLASSES | {"classes": {"a": [[1], [1]], "b": [[4], [6]]}}, "zero variance"),
        ("gaussian-naive-bayes", CLASSES | {"query": [3]}, "tie"),
        ("gaussian-naive-bayes", CLASSES | {"query": [1, 2]}, "as many features"),
        ("gaussian-naive-bayes", CLASSES | {"query": [1000]}, "too far"),
        ("kde", {"data": [], "bandwidth": 1, "x": 0}, "no data"),
        ("kde", {"data": [1], "bandwidth": 0, "x": 0}, "positive"),
        ("gmm-em", MIXTURE | {"variances": [1, 0]}, "positive"),
        ("gmm-em", MIXTURE | {"variances": [1]}, "each component"),
        ("gmm-em", MIXTURE | {"weights": [0.5, 0.6]}, "add up to 1"),
        ("gmm-em", MIXTURE | {"means": [0, 1000]}, "too far"),
        ("gmm-em", MIXTURE | {"data": [0, 1, 40], "means": [0, 40]}, "collapses"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
