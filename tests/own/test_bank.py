import re
from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from mlexam.core.dealer import Dealer
from mlexam.core.typed import parse_formula
from mlexam.core.wording.writer import statement
from mlexam.core.words import OwnText
from mlexam.render.text import blocks_text
from mlexam.templates.own import KINDS, template_from_definition, with_first_values
from mlexam.templates.theory import Bank
from tests.own.lecturing import ROOT, SatExam, planned

BANK = Bank.load()
AS_WRITTEN = [question for topic in BANK.topics() for question in BANK.on_topic(topic)]


def variants(question, count):
    """The data, and the options as they are printed, each with whether it is right."""
    dealer = Dealer(template_from_definition(question))
    for problem in (dealer.deal("bank", number) for number in range(count)):
        data = dict(problem.given)
        options = [
            option
            | {"text": blocks_text(statement(problem, wording=OwnText(option["text"]))).strip()}
            | {"right": parse_formula(right).evaluate(data) if isinstance(right := is_right(option), str) else right}
            for option in question.get("options", ())
        ]
        yield data, options


def is_right(option):
    return option.get("right", False)


def as_first_printed(question):
    if "variables" not in question or "options" not in question:
        return question
    ((_, options),) = variants(with_first_values(question), 1)
    return question | {"options": options}


QUESTIONS = list(map(as_first_printed, AS_WRITTEN))

# Each theme is a pattern that a question of the topic must ask about or have in its key. Distractors do not count.
THEMES = {
    "foundations": """performance measure; unsupervised; semi-supervised; reinforcement; regression task; policy;
        hyperparameter; lazy; no free lunch; size of the data; explain each decision""",
    "building-a-system": """stages; imputation; encoding; standardis; as a feature; validation; test set; deploy;
        retrain; monitor""",
    "generalisation": """overfits; non-linear features; bias; variance; noise; complexity; more examples; L1; dropout;
        stopping; irrelevant; cross-validation; random search""",
    "evaluation": """confusion matri; accuracy and recall; far worse; sensitivity; specificity; precision; F1;
        threshold; true positive rate; AUC; cat, dog and fox""",
    "descriptive-statistics": "box plot; quartile; fence; outlier; skew; scatter plot",
    "regression": r"""least squares; residual; slope; intercept; variance in; normal equation; learning rate; convex;
        old values; stopping; stochastic; mini-batch""",
    "probabilistic-methods": """prior; likelihood; evidence; posterior; most probable class; Bayes error; risk;
        non-parametric; covariance; independent given; free parameters; unsmoothed; too extreme; SVM; factorisation;
        table conditioned; belief network relaxes""",
    "trees": """root; greedy; make a node a leaf; entropy; information gain; C4.5; CART; threshold; prun; rules;
        very different tree; many-valued; standardising""",
    "neighbours": "steps by which; Euclidean; unordered category; bias; odd; NN regression",
    "svm": r"farthest; support vector; functional margin; dual; soft-margin; kernel trick; z \+ 1\)\^2; gamma",
    "ensembles": "bagging; random forest; reweighted; stacking; meta-classifier; differ in their errors",
    "neural-networks": """perceptron; XOR; trainable parameters; activation; output layer and loss; training iteration;
        epoch; backpropagation; compose; convolution; pooling; recurrent; GRU; dropout; augment""",
    "clustering": """aim of clustering; partitioning; density-based; grid-based; model-based; minimises; limitations;
        divisive; linkage; cut at height; stray points; generative; likelihood; association rules""",
    "dimensionality": """curse; reducing; extraction; steps of PCA; eigenvalue; eigenvector; number of principal; LDA;
        t-SNE""",
    "inference": "p\\$-value; confidence interval; MAP; McNemar; paired; significance level; conjugate",
    "deep-learning": "attention; causal mask; receptive field; batch normalisation; RMSProp; Adam; ReLU",
    "markov-models": "discount; value iteration; Bellman; forward; Viterbi",
    "proximity": "Jaccard; tf-idf; cosine; correlation; Minkowski",
}
HEDGE = r"\b(can|may|need not|typically|usually|often)\b"
ABSOLUTE = r"\b(always|never|only|all|every|any|cannot|must|no)\b"


def of_kind(*kinds):
    return [question for question in QUESTIONS if question["kind"] in kinds]


def taught(question):
    pairs = (pair[side] for pair in question.get("pairs", ()) for side in ("left", "right"))
    options = (option["text"] for option in question.get("options", ()) if is_right(option))
    keys = (*question.get("items", ()), *question.get("accept", ()), question.get("model_answer", ""))
    return " ".join([question["text"], *pairs, *options, *keys])


def luck_by_length(pick):
    """What picking the longest or the shortest option earns, guessing among equals."""
    shares = []
    for question in of_kind("single"):
        length = pick(len(option["text"]) for option in question["options"])
        shares.append(fmean(is_right(option) for option in question["options"] if len(option["text"]) == length))
    return fmean(shares)


@pytest.mark.parametrize("topic", sorted({*THEMES, *BANK.topics()}))
def test_every_theme_is_covered(topic):
    text = " ".join(map(taught, BANK.on_topic(topic)))
    assert [theme for theme in re.split(r";\s+", THEMES[topic]) if not re.search(theme, text, re.IGNORECASE)] == []


def test_no_question_hides_another_with_its_id():
    files = (ROOT / "mlexam/templates/theory/bank").glob("*.toml")
    assert sum(path.read_text(encoding="utf-8").count("[[question]]") for path in files) == len(QUESTIONS) >= 150
    assert {question["kind"] for question in QUESTIONS} == set(KINDS) - {"numeric", "drawing"}


def test_every_key_and_distractor_is_explained():
    for question in QUESTIONS:
        entries = question.get("options") or question.get("pairs") or [question]
        assert all(entry.get("why") or entry.get("model_answer") for entry in entries), question["id"]


@pytest.mark.parametrize("pick", [max, min])
def test_length_does_not_give_a_single_choice_away(pick):
    assert 0.18 < luck_by_length(pick) < 0.32


def test_multiple_select_varies_in_count_and_not_in_length():
    counts = Counter(sum(map(is_right, question["options"])) for question in of_kind("multiple"))
    assert len(counts) >= 4
    assert max(counts.values()) < counts.total() / 2
    options = [option for question in of_kind("multiple") for option in question["options"]]
    right, wrong = (fmean(len(o["text"]) for o in options if is_right(o) == side) for side in (True, False))
    assert 0.85 < right / wrong < 1.15


@pytest.mark.parametrize("words", ["", HEDGE, ABSOLUTE])
def test_statements_are_as_often_true_as_false_whatever_their_tone(words):
    answers = [question["answer"] for question in of_kind("true-false") if re.search(words, question["text"], re.I)]
    assert 0.4 <= fmean(answers) <= 0.6


@pytest.mark.parametrize("words", [HEDGE, ABSOLUTE])
def test_tone_does_not_give_an_option_away(words):
    options = [option for question in of_kind("single", "multiple") for option in question["options"]]
    toned = [option for option in options if re.search(words, option["text"], re.IGNORECASE)]
    assert abs(fmean(map(is_right, toned)) - fmean(map(is_right, options))) < 0.25


def test_no_wording_depends_on_the_order_of_options():
    for question in of_kind("single", "multiple"):
        for option in question["options"]:
            assert not re.search(r"of the above|options? [A-E]\b", option["text"] + option["why"]), question["id"]


KEYS = {
    "dendrogram-cut": lambda h, cut, **_: 6 - np.searchsorted(h, cut),
    "whisker-end": lambda q1, q3, a, b, c, **_: max(x for x in (a, b, c) if x <= q3 + 1.5 * (q3 - q1)),
    "pca-components-for-variance": lambda v, share, **_: np.argmax(100 * v.cumsum() >= share * v.sum() - 1e-9) + 1,
    "majority-of-three": lambda p, **_: round(100 * stats.binom.sf(1, 3, p)),
    "knn-regression-extrapolation": lambda slope, n, **_: slope * np.arange(1, n + 1)[-3:].mean(),
    "risk-overrides-map": lambda p, cost, **_: min(p * cost, 1 - p),
    "rare-disease-posterior": lambda n, found, alarms, **_: round(100 / (1 + alarms * (1 - 1 / n) / (found / n))),
    "discounted-forever": lambda r, gamma, **_: (r * gamma ** np.arange(2000)).sum(),
}


@pytest.mark.parametrize("question", [q for q in AS_WRITTEN if "variables" in q], ids=lambda question: question["id"])
def test_drawn_numbers_change_the_key(question):
    keys = set()
    for data, options in variants(question, 12):
        (key,) = [option["text"] for option in options if option["right"]] or [str(data)]
        keys.add(key)
        if oracle := KEYS.get(question["id"]):
            expected = oracle(**{name: np.array(value, dtype=float)[()] for name, value in data.items()})
            assert float(re.search(r"\d[\d.]*", key)[0]) == pytest.approx(expected)
    assert len(keys) > 2


def test_own_text_with_typed_numbers_keeps_the_options_for_them(tmp_path):
    (question,) = planned(tmp_path, '[[question]]\nbank = "dense-layer-parameters"\ntext = "4 in, 3 out?"').questions
    for variant in "123":
        printed = blocks_text(statement(question.deal("seed", variant)))
        assert sorted(re.findall(r"\d\d", printed)) == ["12", "13", "15", "16"]


def test_the_docs_give_the_true_figures():
    page = " ".join((ROOT / "docs/own-questions.md").read_text(encoding="utf-8").split())
    statements = [question["answer"] for question in of_kind("true-false")]
    assert f"the {len(QUESTIONS)} questions" in page
    assert f"{sum('variables' in question for question in QUESTIONS)} of them draw" in page
    assert f"Of {len(of_kind('single'))} single-choice" in page
    assert f"right in {luck_by_length(max):.0%} and the shortest in {luck_by_length(min):.0%}" in page
    assert f"Of {len(statements)} statements, {sum(statements)} are true" in page


@pytest.mark.parametrize("half", [QUESTIONS[::2], QUESTIONS[1::2]], ids=["even", "odd"])
@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_the_whole_bank_is_typeset_and_its_keys_earn_full_marks(tmp_path, engine, half, request):
    if engine == "latex":
        request.getfixturevalue("pdflatex")
    tables = "".join(f'[[question]]\nbank = "{question["id"]}"\n' for question in half)
    ((points, most),) = SatExam.of(tmp_path, "answer_sheet = false\n" + tables, pdf=True, engine=engine).key_totals()
    assert points == most >= len(half)
