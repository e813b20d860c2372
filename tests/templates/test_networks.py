"""The keys of the neural network families agree with scikit-learn, SciPy, NumPy and finite differences."""

from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, special
from sklearn.linear_model import Perceptron

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed, MlexamError
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers, drawn

FUNCTIONS = {"relu": lambda z: np.maximum(z, 0), "sigmoid": special.expit, "tanh": np.tanh, "none": lambda z: z}
GATE = {"inputs": [[0, 0], [1, 1]], "targets": [0, 1], "weights": [0, 0], "bias": 0, "learning_rate": 1}
UNIT = {"weights": [[1, 2]], "biases": [0], "activation": "relu"}
CHAIN = {"x": [1], "target": [1], "learning_rate": 1, "hidden_weights": [[1]], "hidden_biases": [0]}
CHAIN |= {"output_weights": [[1]], "output_biases": [0]}
SHAPES = {"input_shape": [8, 8, 3], "kernel_size": 3, "filters": 2}
CELL = {"x": [1], "h": [0]} | {f"{name}_{gate}": [0] if name == "b" else [[1]] for name in "wub" for gate in "zrh"}
DROPPED = {"activations": [1, 2], "mask": [1, 0], "drop_rate": 0.5, "weights": [1, 1]}


def decimals(rng, *shape):
    return rng.normal(size=shape).round(3)


def plain(given):
    return {name: np.asarray(value).tolist() for name, value in given.items()}


def assert_close(found, expected):
    for part, value in expected.items():
        np.testing.assert_allclose(found[part], value, rtol=1e-7, atol=1e-9, err_msg=part)


@pytest.mark.parametrize("seed", range(6))
def test_perceptron(seed):
    rng = np.random.default_rng(seed)
    x, w, epochs = decimals(rng, 4 + seed % 2, seed + 1), decimals(rng, seed + 1), seed % 3 + 1
    t = np.arange(len(x)) % 2
    given = {"inputs": x, "targets": t, "weights": w, "bias": 0.13, "learning_rate": 0.3, "epochs": epochs}
    found = answers("perceptron", plain(given))
    model = Perceptron(eta0=0.3, shuffle=False, max_iter=epochs, tol=None)
    model.fit(x, t, coef_init=w.copy(), intercept_init=[0.13])
    assert_close(found, {"weights": model.coef_[0], "bias": model.intercept_[0], "step1.net": x[0] @ w + 0.13})
    assert found["converged"] == (model.score(x, t) == 1)
    outputs = np.reshape([found[f"step{n + 1}.output"] for n in range(epochs * len(x))], (epochs, -1))
    assert [found[f"epoch{epoch + 1}.errors"] for epoch in range(epochs)] == list((outputs != t).sum(axis=1))


def test_a_perceptron_fires_on_a_net_input_of_exactly_zero():
    # In floating point, 0.3 - 0.1 - 0.2 is below 0.
    found = answers("perceptron", GATE | {"inputs": [[1, 1]], "targets": [0], "weights": [0.3, -0.1], "bias": -0.2})
    assert (found["step1.net"], found["step1.output"], found["bias"]) == (0, 1, -1.2)


@pytest.mark.parametrize("boundary", [False, True])
def test_drawn_net_inputs_are_zero_only_on_request(boundary):
    for _, found in drawn("perceptron", 10, boundary=boundary):
        assert [found[f"step{n}.net"] for n in range(1, 5)].count(0) == boundary


@pytest.mark.parametrize("functions", [["none"], ["relu", "sigmoid"], ["tanh", "relu", "none"], ["sigmoid"] * 6])
def test_forward_pass(functions):
    rng = np.random.default_rng(len(functions))
    x = values = decimals(rng, 3)
    layers, expected = [], {"parameters": 0}
    for number, function in enumerate(functions, 1):
        units = rng.integers(1, 5)
        w, b = decimals(rng, units, len(values)), decimals(rng, units)
        layers.append(plain({"weights": w, "biases": b, "activation": function}))
        net = expected[f"layer{number}.net"] = w @ values + b
        values = expected[f"layer{number}.activation"] = FUNCTIONS[function](net)
        expected["parameters"] += w.size + b.size
    assert_close(answers("forward-pass", {"x": x.tolist(), "layers": layers}), expected)


@pytest.mark.parametrize(
    ("sizes", "update_biases", "inner", "outer"),
    [
        ((1, 1, 1), True, "sigmoid", "sigmoid"),
        ((3, 2, 2), False, "sigmoid", "sigmoid"),
        ((2, 7, 3), True, "sigmoid", "sigmoid"),
        ((2, 6, 2), True, "relu", "linear"),
        ((3, 4, 4), True, "tanh", "relu"),
        ((2, 2, 2), False, "linear", "tanh"),
    ],
)
def test_backprop_follows_the_numerical_gradient(sizes, update_biases, inner, outer):
    f, g = (FUNCTIONS.get(name, FUNCTIONS["none"]) for name in (inner, outer))
    rng, (inputs, hidden, outputs) = np.random.default_rng(sizes), sizes
    x, target = decimals(rng, inputs), rng.random(outputs).round(2)
    old = {"hidden_weights": decimals(rng, hidden, inputs), "hidden_biases": decimals(rng, hidden)}
    old |= {"output_weights": decimals(rng, outputs, hidden), "output_biases": decimals(rng, outputs)}

    def error(hidden_weights, hidden_biases, output_weights, output_biases):
        output = g(output_weights @ f(hidden_weights @ x + hidden_biases) + output_biases)
        return np.sum((target - output) ** 2) / 2

    def downhill(name):
        nudges = 1e-5 * np.eye(old[name].size).reshape(-1, *old[name].shape)
        falls = [error(**old | {name: old[name] - by}) - error(**old | {name: old[name] + by}) for by in nudges]
        return np.reshape(falls, old[name].shape) / 2e-5

    new = {name: old[name] + 0.7 * downhill(name) * (update_biases or "weights" in name) for name in old}
    given = old | {"x": x, "target": target, "learning_rate": 0.7, "update_biases": update_biases}
    given |= {"hidden_activation": inner, "output_activation": outer}
    expected = {f"new.{name}": value for name, value in new.items()}
    expected |= {f"{layer}.delta": downhill(f"{layer}_biases") for layer in ("hidden", "output")}
    assert_close(answers("backprop", plain(given)), expected | {"error": error(**old), "new.error": error(**new)})


@pytest.mark.parametrize("logits", [[0, 1], [-2.5, 0.31, 4, 0.31], [-30, 30, 0], [600, 601, 602], [0, -100, -90]])
def test_softmax(logits):
    names = "abcd"[: len(logits)]
    found = answers("softmax", {"logits": dict(zip(names, logits, strict=True)), "target": "a"})
    p = special.softmax(logits)
    assert found["prediction"] == names[p.argmax()]
    assert found["exp_sum"] == pytest.approx(np.exp(logits).sum())
    assert found["loss"] == pytest.approx(-special.log_softmax(logits)[0])
    assert [found[f"probability.{name}"] for name in names] == pytest.approx(p, rel=1e-9, abs=0)
    gradient = [-p[1:].sum(), *p[1:]]
    assert [found[f"gradient.{name}"] for name in names] == pytest.approx(gradient, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("shape", "k", "stride", "padding", "pool"),
    [
        ((4, 4), 1, 1, 0, {"type": "max", "size": 2, "stride": 2}),
        ((5, 7), 2, 1, 0, {"type": "average", "size": 3, "stride": 2}),
        ((8, 5), 3, 2, 1, {"type": "max", "size": 2, "stride": 1}),
        ((2, 3), 4, 3, 3, {"type": "average", "size": 1, "stride": 1}),
    ],
)
@pytest.mark.parametrize("activation", ["relu", "none"])
def test_convolution(shape, k, stride, padding, pool, activation):
    rng = np.random.default_rng(k)
    image, kernel = decimals(rng, *shape), decimals(rng, k, k)
    feature_map = signal.correlate2d(np.pad(image, padding), kernel, "valid")[::stride, ::stride] - 0.5
    activated = FUNCTIONS[activation](feature_map)
    windows = sliding_window_view(activated, (pool["size"],) * 2)[:: pool["stride"], :: pool["stride"]]
    pooled = (np.max if pool["type"] == "max" else np.mean)(windows, axis=(2, 3))
    geometry = {"stride": stride, "padding": padding, "pool": pool}
    values = plain({"input": image, "kernel": kernel, "bias": -0.5, "activation": activation})
    expected = {"feature_map": feature_map, "activated": activated, "pooled": pooled, "parameters": kernel.size + 1}
    assert_close(answers("convolution", values | geometry), expected)
    assert answers("convolution", {"input_shape": [*shape, 3], "kernel_size": k, "filters": 5} | geometry) == {
        "output_shape": [*feature_map.shape, 5],
        "parameters": 5 * 3 * kernel.size + 5,
        "pooled_shape": [*pooled.shape, 5],
    }


@pytest.mark.parametrize(
    ("form", "parts"),
    [("shapes", ["output_shape", "parameters", "pooled_shape"]), ("values", ["feature_map", "activated", "pooled"])],
)
def test_no_shape_is_asked_beside_a_box_of_that_shape(form, parts):
    assert [part.id for part in Dealer(find_template("convolution"), {"form": form}).parts] == parts


@pytest.mark.parametrize("options", [{"size": 3, "kernel_size": 7}, {"size": 7, "kernel_size": 3, "padding": 2}])
def test_a_feature_map_must_suit_hand_working(options):
    with pytest.raises(MlexamError, match="the feature map would be"):
        Dealer(find_template("convolution"), {"form": "values"} | options)


@pytest.mark.parametrize(("inputs", "units"), [(1, 1), (3, 2), (2, 4)])
def test_gru(inputs, units):
    rng = np.random.default_rng(units)
    x, h = decimals(rng, inputs), decimals(rng, units)
    shapes = {"w": (units, inputs), "u": (units, units), "b": (units,)}
    cell = {f"{name}_{gate}": decimals(rng, *shape) for name, shape in shapes.items() for gate in "zrh"}

    def net(gate, state):
        return np.column_stack([cell[f"{name}_{gate}"] for name in shapes]) @ np.r_[x, state, 1]

    z, r = special.expit(net("z", h)), special.expit(net("r", h))
    candidate = np.tanh(net("h", r * h))
    expected = {"update_gate": z, "reset_gate": r, "candidate": candidate, "new_state": h + z * (candidate - h)}
    expected["parameters"] = sum(array.size for array in cell.values())
    assert_close(answers("gru", plain(cell | {"x": x, "h": h})), expected)


@pytest.mark.parametrize(("scaling", "at_test"), [("inverted", 1), ("classic", 0.7)])
def test_dropout_tests_with_the_expected_value_of_training(scaling, at_test):
    a, w = np.array([1.5, -2, 0.4]), np.array([2, 0.3, -1])
    given = {"activations": a, "weights": w, "bias": 0.6, "drop_rate": 0.3, "scaling": scaling}
    passes = {mask: answers("dropout", plain(given | {"mask": mask})) for mask in product((0, 1), repeat=3)}
    chances = np.array([found["mask_probability"] for found in passes.values()])
    assert (chances.sum(), chances[0]) == pytest.approx((1, 0.3**3))
    for mask, found in passes.items():
        assert [value != 0 for value in found["train.activations"]] == list(mask)
        assert_close(found, {"test.activations": at_test * a, "test.output": at_test * a @ w + 0.6})
        for part in ("activations", "output"):
            assert_close(found, {f"test.{part}": chances @ [each[f"train.{part}"] for each in passes.values()]})


@pytest.mark.parametrize("patience", [1, 2, 3])
def test_early_stopping_on_every_short_record(patience):
    for losses in product((0.1, 0.2, 0.3), repeat=4):
        late = [epoch for epoch in range(1, 5) if epoch - 1 - np.argmin(losses[:epoch]) >= patience]
        stop = min(late, default=4)
        assert solve("early-stopping", {"validation_loss": losses, "patience": patience}).answers == {
            "stop_epoch": stop,
            "triggered": bool(late),
            "best_epoch": np.argmin(losses[:stop]) + 1,
            "best_loss": min(losses[:stop]),
        }


@pytest.mark.parametrize(
    ("template", "given", "reason"),
    [
        ("perceptron", GATE | {"targets": [-1, 1]}, "0 or 1"),
        ("perceptron", GATE | {"targets": [1]}, "2 rows of inputs and 1 targets"),
        ("perceptron", GATE | {"inputs": [[0, 0], [1]]}, "row 2"),
        ("perceptron", GATE | {"epochs": 0}, "'epochs'"),
        ("perceptron", GATE | {"epochs": 10**9}, "limit is 400"),
        ("perceptron", GATE | {"learning_rate": -1}, "negative"),
        ("forward-pass", {"x": [1], "layers": [UNIT]}, "layer 1 should be 1 by 1"),
        ("forward-pass", {"x": [1, 2], "layers": [UNIT, UNIT]}, "layer 2 should be 1 by 1"),
        ("forward-pass", {"x": [1, 2], "layers": [UNIT | {"activation": "softmax"}]}, "'activation'"),
        ("forward-pass", {"x": [1, 2], "layers": []}, "1 to 30 layers"),
        ("backprop", CHAIN | {"target": [0, 1]}, "2 targets"),
        ("backprop", CHAIN | {"hidden_weights": [[1], [2]]}, "'hidden_weights' should be 1 by 1"),
        ("backprop", CHAIN | {"x": []}, "a value for every unit"),
        ("softmax", {"logits": {"a": 1}, "target": "a"}, "two classes"),
        ("softmax", {"logits": {"a": 1, "b": 2}, "target": "c"}, "'c' is not one of the classes"),
        ("softmax", {"logits": {"a": 2, "b": 2}, "target": "a"}, "share the largest logit"),
        ("softmax", {"logits": {"a": 1000, "b": 2}, "target": "a"}, "within ±700"),
        ("convolution", SHAPES | {"input": [[1]], "kernel": [[1]]}, "give either"),
        ("convolution", SHAPES | {"kernel_size": 9}, "larger than the padded input"),
        ("convolution", SHAPES | {"pool": {"size": 7}}, "larger than the feature map"),
        ("convolution", SHAPES | {"stride": 0}, "'stride'"),
        ("convolution", {"input": [[1, 2], [3]], "kernel": [[1]]}, "same length"),
        ("convolution", {"input": [[1, 2], [3, 4]], "kernel": [[1, 2]]}, "square"),
        ("convolution", {"input": [[1]], "kernel": [[1]], "padding": 1000}, "products"),
        ("gru", CELL | {"u_r": [[1, 2]]}, "'u_r' should be 1 by 1"),
        ("gru", CELL | {"b_h": [1, 2]}, "'b_h' has 2 values"),
        ("dropout", DROPPED | {"drop_rate": 1}, "below 1"),
        ("dropout", DROPPED | {"mask": [1, 2]}, "1 for a kept unit"),
        ("dropout", DROPPED | {"weights": [1]}, "need 2 values"),
        ("early-stopping", {"validation_loss": [], "patience": 1}, "empty"),
        ("early-stopping", {"validation_loss": [1], "patience": 0}, "'patience'"),
    ],
)
def test_refusals(template, given, reason):
    with pytest.raises(IllPosed, match=reason):
        solve(template, given)
