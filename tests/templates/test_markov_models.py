"""Hidden Markov models agree with listing every path, and value iteration with NumPy's matrix form."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

from mlexam.errors import IllPosed
from tests.templates.solving import answers, drawn

COIN = {"initial": {"A": 1, "B": 0}, "transition": {"A": {"A": 0, "B": 1}, "B": {"A": 0.5, "B": 0.5}}}
COIN |= {"emission": {"A": {"x": 1, "y": 0}, "B": {"x": 0.2, "y": 0.8}}, "observations": ["x", "y", "x"]}
LOOP = {"state": "a", "action": "go", "next": "a", "probability": 1, "reward": 1}


@pytest.mark.parametrize("options", [{}, {"length": 4, "symbols": 3}])
def test_hmm(options):
    for given, found in drawn("hmm", 5, **options):
        joint = {}
        for path in product(given["initial"], repeat=len(given["observations"])):
            chances = [given["initial"][path[0]], *(given["transition"][a][b] for a, b in pairwise(path))]
            chances += [given["emission"][s][o] for s, o in zip(path, given["observations"], strict=True)]
            joint[path] = float(np.prod([Fraction(chance) for chance in chances]))
        assert tuple(found["path"]) == max(joint, key=joint.get)
        assert (found["likelihood"], found["path_probability"]) == pytest.approx(
            (sum(joint.values()), max(joint.values()))
        )
        ending_worn = sum(chance for path, chance in joint.items() if path[-1] == "worn")
        assert found["filtered.worn"] == pytest.approx(ending_worn / sum(joint.values()))


def test_an_impossible_state_has_no_backpointer():
    found = answers("hmm", COIN)
    assert "backpointer2.A" not in found
    assert list(found["path"]) == ["A", "B", "A"]


@pytest.mark.parametrize("options", [{"sweeps": 3}, {"states": 3}, {"task": "policy", "states": 3}])
def test_value_iteration(options):
    for given, found in drawn("value-iteration", 3, **options):
        states, actions = (list(dict.fromkeys(row[key] for row in given["transitions"])) for key in ("state", "action"))
        moves, rewards = np.zeros((len(states), 2, len(states))), np.zeros((len(states), 2))
        for row in given["transitions"]:
            at, chance = (states.index(row["state"]), actions.index(row["action"])), float(Fraction(row["probability"]))
            moves[*at, states.index(row["next"])] += chance
            rewards[at] += chance * row["reward"]
        values, policy = np.zeros(len(states)), given.get("policy")
        for _ in range(given.get("sweeps", 400)):
            q = rewards + float(Fraction(given["discount"])) * moves @ values
            values = q[range(len(states)), [actions.index(policy[s]) for s in states]] if policy else q.max(axis=1)
        last, best = ("", "improved") if policy else (f"sweep{given['sweeps']}.", "policy")
        assert [found[f"{last}value.{state}"] for state in states] == pytest.approx(values)
        assert [found[f"{last}q.{state}.{action}"] for state in states for action in actions] == pytest.approx(
            q.ravel()
        )
        assert [found[f"{best}.{state}"] for state in states] == [actions[best] for best in q.argmax(axis=1)]


def test_sweeps_start_from_the_initial_values():
    given = {"transitions": [LOOP], "discount": 0.5, "sweeps": 2, "initial": {"a": 10}}
    assert answers("value-iteration", given)["sweep2.value.a"] == 4


@pytest.mark.parametrize(
    ("family", "given", "reason"),
    [
        ("hmm", COIN | {"observations": ["y"]}, "likelihood is 0"),
        ("hmm", COIN | {"observations": ["z"]}, "'z' is observed"),
        ("hmm", COIN | {"initial": {"A": 0.5, "B": 0.6}}, "add up to 1"),
        ("hmm", COIN | {"transition": {"A": {"B": 1}, "B": {"A": 1}}}, "every state"),
        ("value-iteration", {"transitions": [LOOP], "discount": 1, "policy": {"a": "go"}}, "never end"),
        ("value-iteration", {"transitions": [LOOP], "discount": 0.5, "policy": {}}, "must give 'a'"),
        ("value-iteration", {"transitions": [LOOP], "discount": 2, "sweeps": 1}, "from 0 to 1"),
        ("value-iteration", {"transitions": [LOOP, LOOP], "discount": 1, "sweeps": 1}, "add up to 1"),
        ("value-iteration", {"transitions": [LOOP | {"next": "b"}], "discount": 1, "sweeps": 1}, "not terminal"),
    ],
)
def test_refusals(family, given, reason):
    with pytest.raises(IllPosed, match=reason):
        answers(family, given)
