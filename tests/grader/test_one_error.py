"""Scripts worked with plain arithmetic, each with one error, or with two that must not pass for one."""

from math import exp, log, tanh

import pytest

from mlexam import grade
from mlexam.core.dealer import Dealer
from mlexam.core.kinds import Choice
from mlexam.core.parts import Demands
from mlexam.core.replay import Replay
from mlexam.errors import MlexamError, StepFault
from mlexam.grader.simulation import marked
from mlexam.templates.catalogue import find_template
from tests.own.lecturing import SatExam
from tests.support import write_grid

RIGHT, WRONG, FOLLOWS, REVIEW = "correct", "wrong", "follow_through", "review"


def sit(template, given, answers):
    """Numbers are typed to three places, and text as it is."""
    template = find_template(template) if isinstance(template, str) else template
    dealer = Dealer(template, demands=Demands(tuple(answers)), given=given)

    def typed(value):
        return (
            "; ".join(map(typed, value))
            if isinstance(value, list)
            else f"{value:.3f}"
            if isinstance(value, float)
            else str(value)
        )

    return list(marked(dealer.sample, dealer.parts, {part: typed(value) for part, value in answers.items()}).values())


def statuses(verdicts):
    return [verdict.status for verdict in verdicts]


SCORES = """
[[question]]
kind = "numeric"
text = "Standardise << a >> and << b >>, with the mean of << p >> and << q >> and the variance << v >>. Add << c >>."
variables = { a = 31, b = 12, p = 14, q = 22, v = 7, c = 1.25 }
steps = [
  { name = "m", formula = "(p + q) / 2", why = "The mean." },
  { name = "za", formula = "(a - m) / sqrt(v) + c", prompt = "The first score" },
  { name = "zb", formula = "(b - m) * b / sqrt(v) + c", prompt = "The second score" },
]
"""


def scores(m=18, sd=7**0.5, c=1.25, factor=1):
    return [factor * ((31 - m) / sd + c), factor * ((12 - m) * 12 / sd + c)]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return SatExam.of(tmp_path_factory.mktemp("own"), SCORES)


def mark(own, values):
    return list(
        own.mark({label: f"{value:.3f}" for label, value in zip(("1a", "1b"), values, strict=True)}).parts.values()
    )


@pytest.mark.parametrize(
    "error", [{"m": 17}, {"m": 18.37}, {"sd": 7}, {"sd": 1}, {"c": 0}, {"c": 1.52}, {"factor": -1}]
)
def test_one_error_in_a_lecturers_own_question_costs_once(own, error):
    assert statuses(mark(own, scores(**error))) == [WRONG, FOLLOWS]


def test_the_student_is_told_the_value_and_where_it_was_charged(own):
    first, second = mark(own, scores(m=17))
    assert "as 17, not 18" in first.reason
    assert "same slip as in 1a" in second.reason


def test_two_errors_cost_twice_and_two_equal_slips_go_to_review(own):
    assert statuses(mark(own, [scores(m=17)[0], scores(m=19)[1]])) == [WRONG, WRONG]
    assert statuses(mark(own, [score + 1 for score in scores()])) == [WRONG, REVIEW]


def test_a_fault_in_a_step_reaches_the_lecturer_as_a_notice(own, monkeypatch, tmp_path):
    def fault(*_):
        raise StepFault("the step 'zb' fails with NameError")

    monkeypatch.setattr(Replay, "work_out", fault)
    marks = grade(own.folder, [write_grid(tmp_path / "answers.csv", {"001": {"1a": "77"}})], reports=False)
    assert marks.students[0].parts["1a"].status == REVIEW
    assert any("part 1a" in notice and "NameError" in notice for notice in marks.notices)


COUNTS = {"tp": 45, "fn": 10, "fp": 37, "tn": 108}


def test_a_count_that_is_copied_wrongly_costs_once():
    answers = {"accuracy": 162 / 209, "precision": 54 / 91, "recall": 54 / 64, "specificity": 108 / 145}
    assert statuses(sit("confusion-matrix", COUNTS, answers)) == [WRONG, FOLLOWS, FOLLOWS, RIGHT]


def test_rounding_short_costs_once():
    answers = {"precision": "0.55", "recall": "0.82", "specificity": "0.7", "f1": "0.66"}
    assert statuses(sit("confusion-matrix", COUNTS, answers)) == ["imprecise", FOLLOWS, FOLLOWS, FOLLOWS]


@pytest.mark.parametrize("number", ["0", "0.001", "0.5", "1"])
def test_one_number_everywhere_earns_nothing(number):
    given = {"data": [15, 18, 12, 14, 22, 41], "kernel": "gaussian", "bandwidth": 2, "x": 17}
    answers = {"scaled_distances": [number] * 6, "kernel_values": [number] * 6, "density": number}
    assert not any(verdict.share for verdict in sit("kde", given, answers))


def test_a_wrong_base_in_every_entropy_costs_once():
    def entropy(*counts):
        return -sum(n / sum(counts) * log(n / sum(counts), 3) for n in counts)

    given = {"attributes": {"Income": {"Low": [4, 21], "High": [4, 1]}, "Debt": {"Low": [1, 19], "High": [7, 3]}}}
    income = entropy(8, 22) - 25 / 30 * entropy(4, 21) - 5 / 30 * entropy(4, 1)
    debt = entropy(8, 22) - 20 / 30 * entropy(1, 19) - 10 / 30 * entropy(7, 3)
    first, second = sit("split-criteria", given, {"gain.Income": income, "gain.Debt": debt})
    assert (first.status, second.status in (FOLLOWS, REVIEW), second.charged_in) == (WRONG, True, "gain.Income")


def test_a_miscounted_itemset_costs_once():
    baskets = ["E", "CD", "ABCD", "AC", "C", "BC", "ABC", "AE", "ABE", "ABCE"]
    given = {
        "transactions": {f"T{n}": list(items) for n, items in enumerate(baskets, 1)},
        **{"min_count": 3, "min_confidence": 0.7, "rule": {"if": ["A"], "then": ["C"]}},
    }
    answers = {"rule.support": 5 / 10, "rule.confidence": 5 / 6, "rule.lift": 5 / 6 / 0.7}
    assert statuses(sit("association-rules", given, answers)) == [WRONG, FOLLOWS, FOLLOWS]


def test_a_sign_left_out_of_both_gates_costs_once():
    given = {"x": [-2], "h": [0.4], "w_z": [[0.6]], "u_z": [[1]], "b_z": [0.1], "w_r": [[-0.4]], "u_r": [[-1]]}
    given |= {"b_r": [0.3], "w_h": [[0.6]], "u_h": [[0.5]], "b_h": [-0.1]}
    update, reset = 1 / (1 + exp(-0.7)), 1 / (1 + exp(0.7))
    answers = {"update_gate": [update], "reset_gate": [reset], "candidate": [tanh(-1.3 + 0.2 * reset)]}
    assert statuses(sit("gru", given, answers)) == [WRONG, FOLLOWS, FOLLOWS]


LAYER = {
    "activations": [0.8, 5.6, 4.8, 6.4],
    "mask": [0, 1, 0, 1],
    "drop_rate": 0.2,
    "weights": [1, -0.5, 1.5, -2],
    "bias": 0,
}


@pytest.mark.parametrize("scaling", ["inverted", "classic"])
@pytest.mark.parametrize("at_test", [1, 0.8])
def test_a_student_who_does_not_scale_in_training_is_never_told_that_they_scaled_twice(scaling, at_test):
    answers = {"train.activations": [0, 5.6, 0, 6.4], "test.output": at_test * -7.6}
    verdicts = sit("dropout", LAYER | {"scaling": scaling}, answers)
    assert sum(verdict.share < 1 for verdict in verdicts) <= 1
    assert not any("both" in verdict.mistake.name for verdict in verdicts if verdict.mistake)


def test_a_missing_update_is_not_blamed_on_its_sign():
    # The updates of the bias cancel, so with both signs reversed it would end where the student has left it.
    given = {
        "inputs": [[1, 2], [2, 1]],
        "targets": [1, 0],
        "weights": [-1, -1],
        "bias": 0.5,
        "learning_rate": 1,
        "epochs": 1,
    }
    for second in (-0.5, 0.5, 1.5):
        verdicts = sit("perceptron", given, {"step1.bias": 1.5, "step2.bias": second})
        assert not any(verdict.mistake and "reversed" in verdict.mistake.id for verdict in verdicts)


SIBLINGS = """
[[question]]
kind = "numeric"
text = "Update << w1 >> and << w2 >> by << g1 >> and << g2 >>, at the rate << eta >>."
variables = { w1 = [1.3], w2 = [-0.7], g1 = [2.3], g2 = [0.9], eta = [0.2] }
steps = [
  { name = "n1", formula = "w1 - eta * g1", prompt = "The first" },
  { name = "n2", formula = "w2 - eta * g2", prompt = "The second" },
  { name = "far", formula = "17 * n1", prompt = "The first, 17 times" },
]
"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ((-0.46, -0.18, -7.82), [WRONG, FOLLOWS, FOLLOWS]),  # Each old weight is left out.
        ((-0.46, -0.9, -7.82), [WRONG, WRONG, FOLLOWS]),
        ((0.973, -0.88, 17 * 0.97347), [WRONG, RIGHT, FOLLOWS]),  # The calculator kept more of the slip.
        ((0.973, -0.88, 17 * 0.9738), [WRONG, RIGHT, WRONG]),  # That would have been written as 0.974.
    ],
)
def test_a_lecturers_like_formulas_and_unwritten_digits(tmp_path, answers, expected):
    typed = dict(zip(("1a", "1b", "1c"), (f"{answer:.3f}" for answer in answers), strict=True))
    assert statuses(SatExam.of(tmp_path, SIBLINGS).mark(typed).parts.values()) == expected


@pytest.mark.parametrize("typed", [".1", "0.10", "C = .1"])
def test_a_choice_of_numbers_keeps_a_leading_point(typed):
    assert Choice((0.1, 1, 10)).read(typed).value == 0.1


def test_a_lecturers_step_has_a_range_that_rests_on_the_data(tmp_path):
    exam = SatExam.of(tmp_path, SIBLINGS.replace('"17 * n1",', '"17 * n1", possible = "far <= 17 * w1",'))
    later = [exam.mark({"1a": first, "1c": 17 * first}).parts["1c"] for first in (1.25, 1.5)]
    assert [mark.rule for mark in later] == ["follow_through", "impossible"]
    with pytest.raises(MlexamError, match="'possible' of step 'far'"):
        SatExam.of(tmp_path, SIBLINGS.replace('"17 * n1",', '"17 * n1", possible = "17 * w1",'), force=True)
