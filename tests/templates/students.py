"""Students who work each family in NumPy, sharing no arithmetic with the product.

Each function gives the answers by part. `err(name, wrong, right)` is `wrong` for a student who makes that error.
"""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import expit
from scipy.stats import norm

STUDENTS = {}


def sits(template, **options):
    def add(student):
        STUDENTS[student.__name__] = (template, options, student)

    return add


def numeric(value):
    """Stored data with its numbers as floats, and its lists of them as arrays."""
    if isinstance(value, dict):
        return {name: numeric(item) for name, item in value.items()}
    try:
        return np.array(list(map(numeric, value)), float) if isinstance(value, list) else float(Fraction(value))
    except (TypeError, ValueError):
        return list(map(numeric, value)) if isinstance(value, list) else value


def answers(student, given, err):
    return student(SimpleNamespace(**numeric(given)), err)


def first_off(values, by):
    """A slip in the first entry."""
    return values + by * (np.arange(values.size) == 0).reshape(values.shape)


def by_name(prefix, values):
    return {f"{prefix}.{name}": value for name, value in values.items()}


def posteriors(scores):
    return by_name("posterior", {name: score / sum(scores.values()) for name, score in scores.items()})


def impurity(counts, err):
    p = np.array([count for count in counts if count]) / sum(counts)
    return err("gini", 1 - p @ p, -p @ err("nats", np.log(p), np.log2(p)))


@sits("adaboost")
def adaboost(g, err):
    missed = g.labels != g.predictions
    error = g.weights @ missed + err("sum", 0.03, 0)
    alpha, weights = np.log((1 - error) / error) / 2, g.weights / (2 * np.where(missed, error, 1 - error))
    return {"error": error, "alpha": alpha, "normalizer": 2 * np.sqrt(error * (1 - error)), "new_weights": weights}


@sits("adaboost")
def adaboost_by_exponentials(g, err):
    missed = g.labels != g.predictions
    alpha = np.log(1 / (g.weights @ missed) - 1) / err("no_half", 1, 2)
    weights = g.weights * np.where(missed, np.exp(alpha) + err("power", 0.3, 0), np.exp(-alpha))
    return {"alpha": alpha, "normalizer": weights.sum(), "new_weights": weights / weights.sum()}


@sits("split-criteria")
def split_criteria(g, err):
    result = {}
    for name, branches in g.attributes.items():
        table = np.array(list(branches.values()))
        whole, sizes = impurity(table.sum(0), err) + err("entropy", 0.036, 0), table.sum(1)
        result[f"gain.{name}"] = whole - np.average([impurity(row, err) for row in table], 0, err("mean", None, sizes))
    return result


@sits("numeric-split")
def numeric_split(g, err):
    def of(labels):
        return impurity(np.unique(labels, return_counts=True)[1], err)

    labels, cuts = np.array(g.labels)[np.argsort(g.values)], range(1, len(g.values))
    gains = [
        of(labels) - (cut * of(labels[:cut]) + (len(labels) - cut) * of(labels[cut:])) / len(labels) for cut in cuts
    ]
    return {"impurity": of(labels), "gains": gains}


@sits("knn")
def knn(g, err):
    query, order = np.array(list(g.query.values())), err("manhattan", 1, 2)
    return by_name(
        "distance", {n: np.linalg.norm(p - query, order) ** err("squared", 2, 1) for n, p in g.points.items()}
    )


@sits("margins")
def margins(g, err):
    length, b = np.linalg.norm(g.w), err("no_bias", 0, err("bias_sign", -g.b, g.b))
    values = {
        n: err("no_label", 1, g.labels[n]) * (g.w @ p + b) / err("geometric", length, 1) for n, p in g.points.items()
    }
    return {"norm": length, **by_name("functional", values)}


@sits("k-medoids")
def k_medoids(g, err):
    def cost(medoids):
        order = err("euclidean", 2, 1)
        return sum(min(np.linalg.norm(p - g.points[name], order) for name in medoids) for p in g.points.values())

    before, after = cost(g.medoids), cost({*g.medoids, g.swap["in"]} - {g.swap["out"]})
    return {"cost": before, "swap.cost": after, "swap.change": after - before}


@sits("hierarchical-clustering")
def hierarchy(g, err):
    method = err("single", "single", err("average", "average", "complete"))
    heights = linkage(list(g.points.values()), method, err("manhattan", "cityblock", "euclidean"))[:, 2]
    return {f"merge{m}.height": height ** err("squared", 2, 1) for m, height in enumerate(heights, 1)}


@sits("gmm-em")
def gmm(g, err):
    deviations = err("variance", g.variances, np.sqrt(g.variances))
    heights = (
        norm.pdf(g.data[:, None], g.means, deviations)
        * err("no_deviation", deviations, 1)
        * err("no_weights", 1, g.weights)
    )
    r = heights / heights.sum(1, keepdims=True)
    counts = r.sum(0) + err("count", np.array([0.2, 0]), 0)
    means = g.data @ r / counts
    variances = (r * (g.data[:, None] - means) ** 2).sum(0) / counts
    shares = by_name("responsibility", dict(enumerate(r, 1)))
    return shares | {"new.weights": counts / len(r), "new.means": means, "new.variances": variances}


@sits("bias-variance")
def bias_variance(g, err):
    result = {}
    for name, values in g.predictions.items():
        mean = values.mean() + err("mean", 0.4 * (name == "A"), 0)
        bias = (mean - g.true_value) * err("sign", -1, 1)
        variance = ((values - mean) ** 2).sum() / (len(values) - err("sample", 1, 0))
        error = err("unsquared", abs(bias), bias**2) + variance + err("no_noise", 0, g.noise_variance)
        result |= {f"bias.{name}": bias, f"variance.{name}": variance, f"error.{name}": error}
    return result


@sits("confusion-matrix", form="matrix")
def confusion(g, err):
    matrix = err("transposed", g.matrix.T, g.matrix)
    precision, recall = matrix.diagonal() / matrix.sum(0), matrix.diagonal() / matrix.sum(1)
    f1 = err("halved", 1, 2) * precision * recall / (precision + recall)
    columns = {"precision": precision, "recall": recall, "f1": f1}
    return {f"{n}.{c}": x for n, xs in columns.items() for c, x in zip(g.classes, xs, strict=True)} | {
        "macro_f1": f1.mean()
    }


@sits("roc-auc")
def roc(g, err):
    labels, called = (
        err("classes", 1 - g.labels, g.labels),
        err("strict", g.scores > g.threshold, g.scores >= g.threshold),
    )
    tp, fp, p, n = called @ labels - err("count", 1, 0), called @ (1 - labels), labels.sum(), (1 - labels).sum()
    return by_name("threshold", {"tpr": tp / p, "fpr": fp / n, "accuracy": (tp + n - fp) / (p + n)})


@sits("five-number-summary", size=12)
def five_numbers(g, err):
    method = err("linear", "linear", err("exclusive", "weibull", "hazen"))
    q1, q3 = np.percentile(g.data, [25, 75], method=method)
    reach = err("one", 1, err("three", 3, 1.5)) * (q3 - q1)
    return {"q1": q1, "q3": q3, "iqr": q3 - q1, "lower_fence": q1 - reach, "upper_fence": q3 + reach}


@sits("feature-scaling")
def scaling(g, err):
    mean = g.values.mean() + err("mean", 1, 0)
    std = np.sqrt(((g.values - mean) ** 2).sum() / (len(g.values) - err("sample", 1, 0)))
    return {"std": std, "z_scores": (g.values - mean) / std}


@sits("lda")
def lda(g, err):
    means = {name: points.mean(0) for name, points in g.classes.items()}
    scatters = {n: (p - means[n]).T @ (p - means[n]) / err("covariance", len(p) - 1, 1) for n, p in g.classes.items()}
    within, (first, second) = sum(scatters.values()), means.values()
    w = np.linalg.solve(within, first - second)
    w = w * np.sign(w[0]) / err("unscaled", 1, np.linalg.norm(w))
    return by_name("scatter", scatters) | {
        "within_scatter": within,
        "direction": w,
        "threshold": w @ (first + second) / 2,
    }


@sits("pca", components=2)
def pca(g, err):
    points = np.array(list(g.points.values()))
    mean = first_off(points.mean(0), err("mean", 1, 0))
    covariance = (points - mean).T @ (points - mean) / (len(points) - err("by_n", 0, 1))
    values, vectors = np.linalg.eigh(covariance)
    vectors = vectors[:, ::-1] * np.sign(vectors[0, ::-1]) * err("sign", -1, 1)
    projections = dict(zip("AB", (points - err("uncentred", 0, mean)) @ vectors, strict=False))
    directions = by_name("eigenvector", dict(enumerate(vectors.T, 1)))
    return {"covariance": covariance, "eigenvalues": values[::-1], **directions, **by_name("projection", projections)}


@sits("backprop")
def backprop(g, err):
    def slope(a):
        return err("no_derivative", 1, a * (1 - a))

    bias, sign, rate = (
        err("no_bias", 0, 1),
        err("sigmoid", -1, 1),
        err("no_rate", 1, err("uphill", -1, 1) * g.learning_rate),
    )
    h = expit(sign * (g.hidden_weights @ g.x + bias * g.hidden_biases))
    o = expit(sign * (g.output_weights @ h + bias * g.output_biases))
    outer = slope(o) * (g.target - o)
    inner = slope(h) * (outer @ g.output_weights)
    return {
        **{"hidden.activation": h, "output.activation": o, "output.delta": outer, "hidden.delta": inner},
        "new.output_weights": g.output_weights + rate * np.outer(outer, h),
        "new.hidden_weights": g.hidden_weights + rate * np.outer(inner, g.x),
    }


@sits("forward-pass", hidden_activation="sigmoid")
def forward_pass(g, err):
    a, result = g.x, {}
    for k, layer in enumerate(g.layers, 1):
        z = layer["weights"] @ a + err("no_bias", 0, err("bias_sign", -1, 1)) * layer["biases"]
        a = expit(err("sigmoid", -z, z))
        result |= {f"layer{k}.net": z, f"layer{k}.activation": a}
    return result


@sits("gru")
def gru(g, err):
    bias, sign = err("no_bias", 0, 1), err("sigmoid", -1, 1)
    z = expit(sign * (g.w_z @ g.x + g.u_z @ g.h + bias * g.b_z))
    r = expit(sign * (g.w_r @ g.x + g.u_r @ g.h + bias * g.b_r))
    new = np.tanh(g.w_h @ g.x + g.u_h @ (r * g.h) + bias * g.b_h)
    return {"update_gate": z, "reset_gate": r, "candidate": new, "new_state": (1 - z) * g.h + z * new}


@sits("dropout")
def dropout(g, err):
    keep, bias = err("rate", g.drop_rate, 1 - g.drop_rate), err("no_bias", 0, g.bias)
    training = g.mask * g.activations / err("never", 1, err("classic", 1, keep))
    testing = g.activations * err("classic", keep, 1)
    return {
        "train.activations": training,
        "train.output": g.weights @ training + bias,
        "test.output": g.weights @ testing + bias,
    }


@sits("perceptron")
def perceptron(g, err):
    w, b, result = g.weights, g.bias, {}
    for n, (x, target) in enumerate(zip(g.inputs, g.targets, strict=True), 1):
        net = round(w @ x + err("no_bias", 0, b), 9)
        step = err("no_rate", 1, g.learning_rate) * err("reversed", -1, err("doubled", 2, 1)) * (target - (net >= 0))
        w, b = w + step * x, b + err("bias_kept", 0, err("bias_rate", step / g.learning_rate, step))
        result |= by_name(f"step{n}", {"net": net, "weights": w, "bias": b})
    return result


@sits("softmax")
def softmax(g, err):
    powers = {c: np.exp(err("sign", -z, z)) + err("power", 0.5 * (c == "B"), 0) for c, z in g.logits.items()}
    whole = sum(powers.values())
    shares = {c: power / whole for c, power in powers.items()}
    return {"exp_sum": whole, **by_name("probability", shares), "loss": -np.log(shares[g.target])}


@sits("bayes-decision")
def bayes_decision(g, err):
    scores = {
        c: err("no_prior", 1, p) * g.likelihoods[c] * err("product", 1 + (c == "A"), 1) for c, p in g.priors.items()
    }
    after = posteriors(scores)
    weights = err("scores", list(scores.values()), list(after.values()))
    risks = {action: np.dot(list(row.values()), weights) for action, row in g.loss.items()}
    return {"evidence_probability": sum(scores.values()), **after, **by_name("risk", risks)}


@sits("gaussian-naive-bayes")
def gaussian_naive_bayes(g, err):
    result, scores = {}, {}
    for c, points in g.classes.items():
        mean = first_off(points.mean(0), err("mean", c == "A", 0))
        variance = ((points - mean) ** 2).sum(0) / (len(points) - err("by_n", 0, 1))
        density = norm.pdf(g.query, mean, err("variance", variance, np.sqrt(variance))) * err(
            "no_pi", np.sqrt(2 * np.pi), 1
        )
        density = density / err("no_root", np.sqrt(variance), 1)
        scores[c] = err("no_prior", 1, len(points)) * density.prod()
        result |= {f"variance.{c}": variance, f"density.{c}": density}
    return result | posteriors(scores)


@sits("naive-bayes", form="multinomial")
def naive_bayes(g, err):
    vocabulary, scores = {word for text, _ in g.documents for word in text.split()}, {}
    added, size = err("unsmoothed", 0, 1), len(vocabulary) + err("vocabulary", 1, 0)
    for c in dict.fromkeys(label for _, label in g.documents):
        texts = [text for text, label in g.documents if label == c]
        words = " ".join(texts).split()
        shares = [
            (words.count(w) + added) / (len(words) + err("words", c == "spam", 0) + added * size)
            for w in g.query.split()
            if w in vocabulary
        ]
        scores[c] = err("no_prior", 1, len(texts) / len(g.documents)) * np.prod(shares)
    return by_name("score", scores)


@sits("gradient-descent")
def gradient_descent(g, err):
    design, theta, result = np.column_stack([g.x**0, g.x]), g.theta, {}
    for n in (1, 2):
        errors = first_off(design @ theta - g.y, err(f"residual{n}", 2, 0))
        gradient = err("sign", -1, err("doubled", 2, 1)) * errors @ design / err("summed", 1, len(errors))
        theta = theta - err("uphill", -1, 1) * err("no_rate", 1, g.learning_rate) * gradient
        cost = (errors**2).mean() / err("not_halved", 1, 2)
        result |= {("initial_cost", "step1.cost")[n - 1]: cost, f"step{n}.gradient": gradient, f"step{n}.theta": theta}
    return result


@sits("least-squares")
def least_squares(g, err):
    x, y, divisor = g.x.mean() + err("mean", 1, 0), g.y.mean(), err("by_n", len(g.x), err("sample", len(g.x) - 1, 1))
    sxy, sxx = (g.x - x) @ (g.y - y) / divisor, (g.x - x) @ (g.x - x) / divisor
    return {"sxy": sxy, "sxx": sxx, "slope": sxy / sxx, "intercept": y - sxy / sxx * x}


@sits("least-squares")
def least_squares_by_shortcuts(g, err):
    x, y, n = g.x.mean(), g.y.mean(), len(g.x)
    sxy, sxx, syy = (
        g.x @ g.y - n * x * y + err("sum", -2 * np.sign(g.x @ g.y - n * x * y), 0),
        g.x @ g.x - n * x * x,
        g.y @ g.y - n * y * y,
    )
    return {"sxy": sxy, "sxx": sxx, "slope": sxy / sxx, "r_squared": sxy**2 / (sxx * syy)}


@sits("logistic-regression")
def logistic(g, err):
    p = expit(first_off(g.inputs @ g.weights + err("no_bias", 0, g.bias), err("net", 0.5, 0)))
    errors = err("sign", -1, 1) * (p - g.targets) / err("summed", 1, len(p))
    rate = err("no_rate", 1, err("uphill", -1, 1) * g.learning_rate)
    gradients = by_name("gradient", {"weights": errors @ g.inputs, "bias": errors.sum()})
    new = by_name("new", {"weights": g.weights - rate * errors @ g.inputs, "bias": g.bias - rate * errors.sum()})
    return {"probabilities": p, **gradients, **new}


@sits("regression-metrics")
def regression_metrics(g, err):
    errors, n = first_off(g.actual - g.predicted, err("residual", 3, 0)), len(g.actual) - err("sample", 1, 0)
    return {
        "sse": errors @ errors,
        "mse": errors @ errors / n,
        "rmse": np.sqrt(errors @ errors / n),
        "mae": sum(abs(errors)) / n,
    }


@sits("ridge")
def ridge(g, err):
    design = g.inputs - err("uncentred", 0, first_off(g.inputs.mean(0), err("mean", 1, 0)))
    matrix, vector = design.T @ design + err("no_penalty", 0, getattr(g, "lambda")) * np.eye(2), g.targets @ design
    w = np.linalg.inv(matrix).round(3) @ vector
    return {"matrix": matrix, "vector": vector, "weights": w}


@sits("q-learning")
def q_learning(g, err):
    q, result, rate = {state: dict(row) for state, row in g.q.items()}, {}, g.learning_rate
    for n, move in enumerate(g.transitions, 1):
        ahead = q.get(move["next"], {move["action"]: 0})
        ahead = err("same_action", ahead[move["action"]], max(ahead.values()))
        target = err("no_reward", 0, move["reward"]) + err("no_discount", 1, g.discount) * ahead
        row, share = q[move["state"]], err("no_rate", 1, err("swapped", 1 - rate, rate))
        row[move["action"]] = result[f"step{n}.q"] = (1 - share) * row[move["action"]] + share * target
    return result


@sits("id3")
def id3(g, err):
    rows = np.array(g.rows)

    def of(labels):
        return impurity(np.unique(labels, return_counts=True)[1], err)

    result = {"entropy": of(rows[:, -1])}
    for column, name in zip(rows.T, g.columns[:-1], strict=False):
        branches = [rows[column == value, -1] for value in set(column)]
        rest = np.average(list(map(of, branches)), weights=err("mean", None, list(map(len, branches))))
        result[f"gain.{name}"] = result["entropy"] - rest
    return result


@sits("k-means")
def k_means(g, err):
    result, centres = {}, g.initial_centroids
    for number in (1, 2):
        gaps = g.points[:, None] - centres
        squared = (gaps**2).sum(2)
        labels = err("manhattan", abs(gaps).sum(2), squared).argmin(1)
        result[f"iteration{number}.assignment"] = labels + 1
        groups = [g.points[labels == cluster] for cluster in (0, 1)]
        centres = np.array([err("median", np.median(group, 0), group.mean(0)) for group in groups])
        result |= {f"iteration{number}.centroid{cluster + 1}": centres[cluster] for cluster in (0, 1)}
    return result | {"sse": ((g.points - centres[labels]) ** 2).sum()}


@sits("kde")
def kde(g, err):
    scaled = (g.x - g.data) / err("unscaled", 1, g.bandwidth)
    values = np.exp(-(scaled**2) / err("no_half", 1, 2)) / err("no_root", 2 * np.pi, np.sqrt(2 * np.pi))
    return {"scaled_distances": scaled, "kernel_values": values, "density": values.mean() / g.bandwidth}


@sits("kernel")
def kernel(g, err):
    points = np.array(list(g.points.values()))
    points[0, 0] += err("misread", 1, 0)
    return {"dot_products": points @ points.T, "gram": (points @ points.T + g.c) ** g.degree}


@sits("association-rules")
def association_rules(g, err):
    def count(items):
        return sum(set(items) <= set(basket) for basket in g.transactions.values())

    both, size = count(g.rule["if"] + g.rule["then"]) + err("count", -1, 0), err("counts", 1, len(g.transactions))
    confidence = both / count(g.rule["if"])
    lift = confidence / (count(g.rule["then"]) / size)
    return {"rule.support": both / size, "rule.confidence": confidence, "rule.lift": lift}


@sits("cross-validation")
def cross_validation(g, err):
    means = first_off(g.scores.mean(1), err("sum", 0.1, 0))
    return {"means": means, "best_mean": means.max()}


@sits("convolution")
def convolution(g, err):
    padding, stride = err("no_padding", 0, g.padding), err("no_stride", 1, g.stride)
    side = (g.input_shape[:2] + 2 * padding - g.kernel_size) // stride + err("one_short", 0, 1)
    pooled = (side - g.pool["size"]) // g.pool["stride"] + err("one_short", 0, 1)
    return {"output_shape": np.append(side, g.filters), "pooled_shape": np.append(pooled, g.filters)}


@sits("bayes-net")
def bayes_net(g, err):
    def joint(state):
        factors = []
        for name, node in g.nodes.items():
            row = "".join("FT"[int(state[parent])] for parent in node["parents"])
            p = node["p"][row] if row else node["p"]
            factors.append(p if state[name] else err("no_complement", p, 1 - p))
        return np.prod(factors[err("no_prior", 1, 0) :])

    (hidden,) = g.nodes.keys() - g.evidence.keys() - {g.query}
    yes, no = (sum(joint(g.evidence | {g.query: value, hidden: other}) for other in (0, 1)) for value in (1, 0))
    return {"score.true": yes, "score.false": no, "evidence_probability": yes + no, "posterior": yes / (yes + no)}


@sits("gaussian-density")
def gaussian_density(g, err):
    (a, b), (_, d) = g.covariance
    determinant, gap = a * d - err("plus", -1, 1) * b * b, first_off(g.x - g.mean, err("gap", 1, 0))
    inverse = np.array([[d, -b], [-b, a]]) / determinant
    distance = gap @ inverse @ gap
    density = np.exp(-distance / 2) / (2 * np.pi * np.sqrt(determinant))
    return {"determinant": determinant, "inverse": inverse, "mahalanobis_squared": distance, "density": density}


@sits("dbscan")
def dbscan(g, err):
    def near(name):
        gaps = {other: np.linalg.norm(at - g.points[name], err("manhattan", 1, 2)) for other, at in g.points.items()}
        return [other for other, gap in gaps.items() if gap <= g.eps and err("itself", other != name, True)]

    core = [name for name in g.points if len(near(name)) >= g.min_points + err("more_than", 1, 0)]
    border = [name for name in g.points if name not in core and set(near(name)) & set(core)]
    sets = {"neighbours.A": near("A"), "neighbours.B": near("B"), "core": core, "border": border}
    return {part: ", ".join(names) or "none" for part, names in sets.items()}
