"""Attention, normalisation, optimizers and network sizes agree with SciPy, scikit-learn and counting by brute force."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special, stats
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from mlexam.errors import IllPosed
from mlexam.templates.neural_networks.batch_norm import REACHED
from tests.templates.solving import answers, drawn
from tests.templates.test_networks import assert_close, decimals, plain

ONE_TOKEN = {"queries": [[1]], "keys": [[1]], "values": [[1]]}
BATCH = {"mode": "batch", "x": [[1, 2], [3, 5]], "gamma": [1, 1], "beta": [0, 0], "epsilon": 0}
RUNNING = {"mean": [1, 2], "variance": [3, 4], "momentum": 0.8}
BOWL = {
    "hessian": [[1]],
    "start": [1],
    "learning_rate": 1,
    "steps": 1,
    "optimizer": "rmsprop",
    "beta": 0.5,
    "epsilon": 0,
}


@pytest.mark.parametrize("causal", [False, True])
def test_attention(causal):
    rng = np.random.default_rng(1)
    x, w_q, w_k, w_v = (decimals(rng, *shape) for shape in ((4, 3), (3, 5), (3, 5), (3, 2)))
    scaled = np.einsum("id,jd->ij", x @ w_q, x @ w_k) / 5**0.5
    weights = special.softmax(np.where(np.tri(4) + (not causal), scaled, -np.inf), axis=1)
    found = answers("attention", plain({"x": x, "w_q": w_q, "w_k": w_k, "w_v": w_v, "causal": causal}))
    assert_close(found, {"scaled_scores": scaled, "weights": weights, "output": weights @ x @ w_v})


@pytest.mark.parametrize(("mode", "axis"), [("batch", 0), ("layer", 1)])
def test_normalisation(mode, axis):
    rng = np.random.default_rng(axis)
    x, gamma, beta = decimals(rng, 5, 3), decimals(rng, 3), decimals(rng, 3)
    found = answers("batch-norm", plain({"mode": mode, "x": x, "gamma": gamma, "beta": beta, "epsilon": 0}))
    assert_close(found, {"mean": x.mean(axis), "variance": x.var(axis), "output": gamma * stats.zscore(x, axis) + beta})


@pytest.mark.parametrize("mode", ["batch", "layer"])
def test_which_outputs_a_change_reaches(mode):
    x, axis = decimals(np.random.default_rng(0), 3, 3), int(mode == "layer")
    cells = {"entry": np.s_[0, 0], "column": np.s_[:, 0], "row": np.s_[0], "all": np.s_[:], "none": np.s_[:0]}
    for change in ("entry", "column", "row"):
        moved, reached = x.copy(), np.zeros((3, 3), bool)
        moved[cells[change]] += 3
        reached[cells[REACHED[mode][change]]] = True
        assert (~np.isclose(stats.zscore(x, axis), stats.zscore(moved, axis)) == reached).all()


@pytest.mark.parametrize("optimizer", ["momentum", "rmsprop", "adam"])
def test_optimizers(optimizer):
    hessian, linear, theta = (
        np.array([[2, 1, 0], [1, 8, -1], [0, -1, 3]]),
        np.array([1, -2, 0.5]),
        np.array([3.0, -1, 2]),
    )
    settings = {"momentum": {"beta": 0.8}, "rmsprop": {"beta": 0.9, "epsilon": 0}}
    settings["adam"] = {"beta1": 0.8, "beta2": 0.9, "epsilon": 0}
    given = {"hessian": hessian, "linear": linear, "start": theta, "learning_rate": 0.1, "steps": 5}
    found = answers("optimizer-steps", plain(given | settings[optimizer] | {"optimizer": optimizer}))
    adam = AdamOptimizer([theta], 0.1, 0.8 * (optimizer == "adam"), 0.9, 0)
    oracle = SGDOptimizer([theta], 0.1, momentum=0.8, nesterov=False) if optimizer == "momentum" else adam
    for step in range(1, 6):
        if optimizer == "rmsprop":  # It is Adam with no momentum, long after the start.
            adam.t = 1000
        oracle.update_params([theta], [hessian @ theta + linear])
        loss = theta @ hessian @ theta / 2 + linear @ theta
        assert_close(found, {f"step{step}.theta": theta, f"step{step}.loss": loss})


def test_network_sizes_by_sliding_windows_over_pixel_numbers():
    for given, found in drawn("cnn-architecture", 5, dense=2):
        side, _, channels = given["input_shape"]
        # The first and last pixel that each cell sees, along one side.
        spans, flat, counts = np.c_[range(side), range(side)], None, []
        for k, layer in enumerate(given["layers"], 1):
            weights = np.empty((0, 0))
            if "size" in layer:
                padded = np.pad(spans, [(layer.get("padding", 0),) * 2, (0, 0)], "reflect", reflect_type="odd")
                windows = sliding_window_view(padded, layer["size"], axis=0)[:: layer["stride"]]
                spans = np.c_[windows[:, 0, 0], windows[:, 1, -1]]
                if layer["type"] == "conv":
                    weights, channels = np.empty((layer["filters"], *[layer["size"]] * 2, channels)), layer["filters"]
                assert list(found[f"layer{k}.shape"]) == [len(spans), len(spans), channels]
                assert found[f"layer{k}.receptive_field"] == np.ptp(spans[0]) + 1
            elif layer["type"] == "flatten":
                flat = len(spans) ** 2 * channels
            else:
                weights, flat = np.empty((layer["units"], flat)), layer["units"]
            counts.append(weights.size + len(weights))
            assert found[f"layer{k}.parameters"] == counts[-1]
        assert found["parameters"] == sum(counts)


def stack(*layers):
    return {"input_shape": [4, 4, 1], "layers": list(layers)}


@pytest.mark.parametrize(
    ("family", "given", "reason"),
    [
        ("attention", ONE_TOKEN | {"keys": [[1, 2]]}, "same length"),
        ("attention", ONE_TOKEN | {"values": [[1], [2]]}, "one value for each key"),
        ("attention", ONE_TOKEN | {"queries": [[1], [2]], "causal": True}, "one query for each key"),
        ("attention", ONE_TOKEN | {"x": [[1]]}, "either"),
        ("attention", ONE_TOKEN | {"keys": []}, "rows of equal length"),
        ("batch-norm", BATCH | {"x": [[1, 2], [1, 3]]}, "variance is 0"),
        ("batch-norm", BATCH | {"beta": [1]}, "one entry per feature"),
        ("batch-norm", BATCH | {"query": [1, 2]}, "needs 'running'"),
        ("batch-norm", BATCH | {"mode": "layer", "running": RUNNING}, "keeps no"),
        ("optimizer-steps", BOWL | {"hessian": [[1, 2], [3, 4]], "start": [1, 1]}, "symmetric"),
        ("optimizer-steps", BOWL | {"beta": 1}, "below 1"),
        ("optimizer-steps", BOWL | {"optimizer": "adam"}, "beta1"),
        ("optimizer-steps", BOWL | {"start": [0]}, "divides by 0"),
        ("cnn-architecture", stack({"type": "pool", "size": 5}), "larger"),
        ("cnn-architecture", stack({"type": "dense", "units": 5}), "flatten"),
        ("cnn-architecture", stack({"type": "flatten"}, {"type": "pool", "size": 1}), "after a flatten"),
        ("cnn-architecture", stack({"type": "conv", "size": 2}), "needs 'filters'"),
        ("cnn-architecture", stack({"type": "pool", "size": 2, "padding": 1}), "cannot have 'padding'"),
    ],
)
def test_refusals(family, given, reason):
    with pytest.raises(IllPosed, match=reason):
        answers(family, given)
