"""The naive Bayes keys agree with scikit-learn in every form."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB

from mlexam.errors import IllPosed
from mlexam.solving import solve
from tests.templates.solving import answers, drawn

STATED = {"priors": {"a": 0.4, "b": 0.6}, "likelihoods": {"f": {"a": 0.9, "b": 0.2}}, "query": {"f": True}}
TABLE = {"columns": ["f", "class"], "rows": [["x", "a"], ["y", "b"], ["x", "a"]], "query": {"f": "x"}}
TEXTS = {"documents": [["p q", "a"], ["r", "b"]], "model": "multinomial", "query": "p"}


def assert_agrees(found, model, query):
    scores = np.exp(model.predict_joint_log_proba(query))[0]
    assert [found[f"score.{label}"] for label in model.classes_] == pytest.approx(scores)
    assert [found[f"posterior.{label}"] for label in model.classes_] == pytest.approx(model.predict_proba(query)[0])
    assert found["evidence"] == pytest.approx(scores.sum())
    assert found["prediction"] == model.predict(query)[0]


@pytest.mark.parametrize("features", [1, 3, 6])
def test_stated_probabilities(features):
    rng = np.random.default_rng(features)
    # Each class has ten rows, so their frequencies are exact decimals.
    rows = rng.permuted(np.arange(10) < rng.integers(1, 10, (3, features, 1)), axis=2).transpose(0, 2, 1)
    priors = {"a": 0.2, "b": 0.35, "c": 0.45}
    model = BernoulliNB(alpha=0, class_prior=list(priors.values())).fit(np.vstack(rows), np.repeat(list(priors), 10))
    query = rng.random(features) < 0.5
    given = {
        "priors": priors,
        "likelihoods": {f"f{i}": dict(zip(priors, row, strict=True)) for i, row in enumerate(rows.mean(1).T.tolist())},
        "query": {f"f{i}": present for i, present in enumerate(query.tolist())},
    }
    assert_agrees(answers("naive-bayes", given), model, [query])


@pytest.mark.parametrize(("seed", "laplace"), list(enumerate([0, 0.5, 1, 3])))
def test_table(seed, laplace):
    rng = np.random.default_rng(seed)
    cells, labels = rng.integers(0, [2, 3, 4], (90, 3)), rng.choice(["a", "b", "c"], 90)
    model = CategoricalNB(alpha=laplace).fit(cells, labels)
    given = {
        "columns": ["f0", "f1", "f2", "class"],
        "rows": np.column_stack([cells, labels]).tolist(),
        "query": {f"f{i}": value for i, value in reversed(list(enumerate(cells[0].tolist())))},
        "laplace": laplace,
    }
    found = answers("naive-bayes", given)
    assert_agrees(found, model, cells[:1])
    assert [found[f"prior.{label}"] for label in "abc"] == pytest.approx(np.exp(model.class_log_prior_))
    likelihoods = np.exp(model.feature_log_prob_[2][:, cells[0, 2]])
    assert [found[f"likelihood.f2.{label}"] for label in "abc"] == pytest.approx(likelihoods)


@pytest.mark.parametrize("laplace", [0.1, 1, 2])
@pytest.mark.parametrize(("name", "estimator"), [("multinomial", MultinomialNB), ("bernoulli", BernoulliNB)])
def test_documents(name, estimator, laplace):
    rng = np.random.default_rng(int(10 * laplace))
    texts = [" ".join(rng.choice(["win", "Win", "cash", "note", "a.m."], rng.integers(1, 7))) for _ in range(9)]
    labels, query = list("aabbbcccc"), "cash unseen  win cash"
    counter = CountVectorizer(analyzer=str.split).fit(texts)
    model = estimator(alpha=laplace).fit(counter.transform(texts), labels)
    given = {"documents": list(zip(texts, labels, strict=True)), "model": name, "query": query, "laplace": laplace}
    found = answers("naive-bayes", given)
    assert_agrees(found, model, counter.transform([query]))
    assert found["vocabulary_size"] == len(counter.vocabulary_)
    assert found["likelihood.cash.b"] == pytest.approx(np.exp(model.feature_log_prob_[1, counter.vocabulary_["cash"]]))


@pytest.mark.parametrize("form", ["probabilities", "table", "multinomial", "bernoulli"])
def test_either_class_wins_and_does_so_clearly(form):
    keys = [found for _, found in drawn("naive-bayes", 12, form=form)]
    assert len({found["prediction"] for found in keys}) == 2
    assert all(0.55 < found[f"posterior.{found['prediction']}"] < 0.96 for found in keys)


def test_the_question_says_what_to_do_with_a_feature_that_the_query_omits():
    omitting = STATED | {"likelihoods": STATED["likelihoods"] | {"g": {"a": 0.5, "b": 0.1}}}
    assert answers("naive-bayes", omitting) == answers("naive-bayes", STATED)
    assert ["Nothing is known" in solve("naive-bayes", given).text() for given in (omitting, STATED)] == [True, False]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (STATED | TABLE, "give 'priors'"),
        (STATED | {"priors": {"a": 0.4, "b": 0.4}}, "sum to 1"),
        (STATED | {"likelihoods": {"f": {"a": 1.2, "b": 0.2}}}, "from 0 to 1"),
        (STATED | {"likelihoods": {"f": {"a": 0.2}}}, "each class"),
        (STATED | {"likelihoods": {"f": {"a": 0.3, "b": 0.2}}}, "tie"),
        (STATED | {"query": {"g": True}}, "no likelihoods"),
        (STATED | {"query": {"f": "maybe"}}, "true or false"),
        (TABLE | {"query": {"f": "z"}}, "every class scores 0"),
        (TABLE | {"query": {"class": "a"}}, "not an attribute"),
        (TABLE | {"laplace": -1}, "negative"),
        (TEXTS | {"query": "p r"}, "every class scores 0"),
        (TEXTS | {"query": {"p": True}}, "is a text"),
    ],
)
def test_refusals(given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve("naive-bayes", given)
