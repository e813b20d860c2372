"""Draws make each family's idea matter, and a meaning is what solving the changed problem shows."""

import pytest

from mlexam import solve
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.replay import Replay
from mlexam.templates.catalogue import find_template


def drawn(family, **options):
    """The data of a few draws, each with its answers and the id of its right meaning."""
    dealer = Dealer(find_template(family), options, Demands(also=("meaning",)))
    for number in range(6):
        problem = dealer.deal("telling", number)
        node = problem.nodes["meaning"]
        data = problem.given.to_data()
        yield data, solve(family, data).answers, node.step.lettered(problem.seed)[problem.key(node)]


def trend(before, after):
    return "stays" if before == pytest.approx(after) else "rises" if after > before else "falls"


def test_the_gain_and_the_gain_ratio_disagree():
    assert all(answers["best.gain"] != answers["best.gain_ratio"] for _, answers, _ in drawn("split-criteria"))


def test_the_vote_overrules_the_nearest_point():
    for data, answers, _ in drawn("knn"):
        assert solve("knn", data | {"k": 1}).answers["prediction"] != answers["prediction"]


def test_a_run_until_stable_has_two_different_iterations():
    for _, answers, _ in drawn("k-means", until_stable=True):
        assert answers["iteration1.assignment"] != answers["iteration2.assignment"] == answers["iteration3.assignment"]


def test_no_mistake_in_a_neighbourhood_leaves_dbscan_without_a_core_point():
    family = find_template("dbscan")
    dealer = Dealer(family)
    for problem in map(dealer.deal, range(6)):
        for id in ("without_itself", "strictly_inside"):
            rules = problem.wrong_rules(family.mistakes[id])
            wrong = {node: problem.evaluate(node, rule, problem.key)[0] for node, rule in rules.items()}
            assert Replay(problem, wrong).value(problem.nodes["core"])


def test_k_means_has_finished_if_one_more_iteration_changes_nothing():
    for data, answers, meaning in drawn("k-means"):
        further = solve("k-means", data | {"max_iterations": 3}).answers["iteration3.assignment"]
        assert (meaning == "finished") == (further == answers["iteration2.assignment"])


def test_a_new_point_narrows_the_margin_as_the_meaning_says():
    for data, answers, meaning in drawn("svm"):
        side = "positive" if answers["prediction"] == 1 else "negative"
        again = solve("svm", data | {side: [*data[side], data["query"]]}).answers
        assert meaning == trend(answers["margin_width"], again["margin_width"])


def test_a_larger_bias_moves_the_margin_as_the_meaning_says():
    for data, answers, meaning in drawn("margins"):
        again = solve("margins", data | {"b": float(data["b"]) + 0.1}).answers
        assert meaning == trend(answers["geometric_margin"], again["geometric_margin"])


def test_a_corrected_row_moves_the_out_of_bag_error_as_the_meaning_says():
    for data, answers, meaning in drawn("bagging"):
        first, *others = data["labels"]
        again = solve("bagging", data | {"labels": ["No" if first == "Yes" else "Yes", *others]}).answers
        assert meaning == trend(answers["oob_error"], again["oob_error"])
