"""Every numeric step has a range that holds its keys, and every further route gives the key."""

from contextlib import suppress

import pytest

from mlexam.core.dealer import Dealer
from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds.values import leaves
from mlexam.errors import IllPosed
from mlexam.templates.catalogue import find_template, template_ids
from tests.templates.test_cases import CASES, solved

# The steps that can be any real number.
UNBOUNDED = {
    "attention": "made_q made_k made_v scores scaled_scores",
    "backprop": "h o new_h new_o hidden_net output_net output_delta hidden_delta new_v new_c new_w new_b",
    "batch-norm": "normalized output test_output",
    "bias-variance": "bias",
    "dropout": "in_training training_output in_testing test_output",
    "estimation": "map_model_normal posterior_mean_model_normal",
    "feature-scaling": "z_scores",
    "five-number-summary": "lower_fence upper_fence",
    "forward-pass": "net activation",
    "gmm-em": "log_likelihood new_log_likelihood",
    "gradient-descent": "equation residuals gradient parameters new_residuals",
    "gru": "update_net reset_net candidate_net",
    "k-medoids": "change",
    "kde": "scaled_distances",
    "lda": "gap inverse_scatter unscaled projected_mean threshold query_projection",
    "least-squares": "sxy slope intercept prediction residuals equation",
    "logistic-regression": "net weight_gradient new_weights new_bias",
    "margins": "functional geometric functional_margin geometric_margin",
    "mean-test": "differences estimate_paired estimate_summaries_and_one statistic interval",
    "optimizer-steps": """initial_loss gradient velocity m m_hat loss theta_optimizer_momentum theta_optimizer_adam""",
    "pca": "projection",
    "perceptron": "net w b final_weights final_bias",
    "q-learning": "target td_error updated final",
    "regression-metrics": "residuals",
    "ridge": "vector inverse_matrix weights bias residuals prediction",
    "similarity": "inner",
    "svm": "b decision_value equation",
    "value-iteration": "q value worth q_of_policy",
}


def numeric_steps(template):
    """Those of three draws and of the worked cases, each with its problem and key."""
    dealer = Dealer(find_template(template))
    cases = [solved(case)[0] for case in CASES.values() if case["template"] == template and "expect" in case]
    for problem in [*(dealer.deal("ranges", number) for number in range(3)), *cases]:
        for node in problem.nodes.values():
            with suppress(IllPosed):
                if (kind := problem.kind(node)) and kind.is_quantity and problem.key(node) is not UNDEFINED:
                    yield problem, node, problem.key(node)


def floats(value):
    return [float(approximate(number)) for number in leaves(value)]


@pytest.mark.parametrize("template", template_ids())
def test_ranges_and_routes(template):
    without_range = set()
    for problem, node, key in numeric_steps(template):
        kind = problem.kind(node)
        if not node.step.limits and (getattr(kind, "low", None), getattr(kind, "high", None)) == (None, None):
            without_range.add(node.step.name)
        assert problem.is_possible(node, key), node.id
        for route in problem.further_rules(node):
            assert floats(problem.evaluate(node, route, problem.key)[0]) == pytest.approx(floats(key)), node.id
    assert without_range <= set(UNBOUNDED.get(template, "").split())
