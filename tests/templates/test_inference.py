"""The keys of the hypothesis tests and of Bayesian estimation agree with SciPy and with numerical integration."""

import numpy as np
import pytest
from scipy import stats

from mlexam.core.dealer import Dealer
from mlexam.errors import IllPosed
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template
from tests.templates.solving import answers, drawn

TEST = {"null_value": 0, "alternative": "less", "alpha": 0.05}


def number(value):
    return float(np.divide(*map(int, value.split("/")))) if isinstance(value, str) else value


@pytest.mark.parametrize(
    "options", [{}, {"test": "one-sample"}, {"test": "two-sample"}, {"test": "two-sample", "summaries": True}]
)
def test_t_tests(options):
    for given, found in drawn("mean-test", 4, **options):
        side, alpha = {"alternative": given["alternative"]}, number(given["alpha"])
        if "summaries" in given:
            figures = (number(each[name]) for each in given["summaries"] for name in ("mean", "std", "n"))
            result = stats.ttest_ind_from_stats(*figures, **side)
        else:
            samples = given["samples"] if len(given["samples"]) == 2 else [*given["samples"], given["null_value"]]
            oracle = {"one-sample": stats.ttest_1samp, "two-sample": stats.ttest_ind}.get(options.get("test"))
            result = (oracle or stats.ttest_rel)(*samples, **side)
            assert found["df"] == result.df
            ends = (oracle or stats.ttest_rel)(*samples).confidence_interval(1 - alpha)
            assert found["interval"] == pytest.approx(ends, abs=0.0005 * found["standard_error"])
        assert found["statistic"] == pytest.approx(result.statistic)
        assert found["reject"] == (result.pvalue < alpha)
        tail = alpha / (1 + (given["alternative"] == "two-sided"))
        assert found["critical_value"] == round(stats.t.isf(tail, found["df"]), 3)


@pytest.mark.parametrize("test", ["z", "proportion"])
def test_z_tests(test):
    for given, found in drawn("mean-test", 6, test=test):
        null, alpha = number(given["null_value"]), number(given["alpha"])
        if test == "z":
            (each,) = given["summaries"]
            estimate, error = number(each["mean"]), each["std"] / each["n"] ** 0.5
            z = (estimate - null) / error
        else:
            k, n = given["successes"], given["trials"]
            estimate, error = k / n, stats.bernoulli(k / n).std() / n**0.5
            z = (k - n * null) / stats.binom(n, null).std()
        below = round(stats.norm.cdf(round(z, 2)), 4)
        p = {"less": below, "greater": 1 - below, "two-sided": 2 * min(below, 1 - below)}[given["alternative"]]
        assert (found["statistic"], found["p_value"], found["reject"]) == (
            pytest.approx(z),
            pytest.approx(p),
            p < alpha,
        )
        assert found["interval"] == pytest.approx(stats.norm.interval(1 - alpha, estimate, error), abs=0.0005 * error)


@pytest.mark.parametrize("options", [{}, {"rows": 3}, {"test": "goodness-of-fit"}, {"test": "mcnemar"}])
def test_chi_square(options):
    for given, found in drawn("chi-square", 4, **options):
        if given["test"] == "independence":
            result = stats.chi2_contingency(given["table"], correction=False)
            assert found["df"] == result.dof
            np.testing.assert_allclose(found["expected"], result.expected_freq)
        elif given["test"] == "mcnemar":
            result = stats.chisquare([given["table"][0][1], given["table"][1][0]])
        else:
            shares = np.divide(given["ratios"], sum(given["ratios"]))
            result = stats.chisquare(given["counts"], shares * sum(given["counts"]))
        assert found["statistic"] == pytest.approx(result.statistic)
        assert found["critical_value"] == round(stats.chi2.isf(number(given["alpha"]), found["df"]), 3)
        assert found["reject"] == (result.pvalue < number(given["alpha"]))


@pytest.mark.parametrize("model", ["bernoulli", "poisson", "exponential", "normal"])
def test_the_map_estimate_moves_as_the_meaning_says(model):
    dealer = Dealer(find_template("estimation"), {"model": model})
    for problem in (dealer.deal("more data", number) for number in range(4)):
        given = problem.given.to_data()
        more = given | {name: 100 * given[name] for name in ("successes", "trials", "data") if name in given}
        rises = solve("estimation", more).answers["map"] > solve("estimation", given).answers["map"]
        assert problem.key(problem.nodes["with_more_data"]) == ("rises" if rises else "falls")


def test_the_continuity_correction_stops_at_zero():
    given = {"test": "mcnemar", "table": [[9, 4], [4, 1]], "correction": True, "alpha": 0.1}
    assert answers("chi-square", given)["statistic"] == 0


@pytest.mark.parametrize("model", ["bernoulli", "poisson", "exponential", "normal"])
def test_estimation_on_a_grid(model):
    theta = np.linspace(0, {"bernoulli": 1, "exponential": 4, "poisson": 20, "normal": 70}[model], 40_001)[1:-1]
    for given, found in drawn("estimation", 2, model=model):
        (a, b), x, noise = given["prior"], np.c_[given.get("data", [0])], given.get("noise_variance", 1)
        if model == "bernoulli":
            likelihood, prior = stats.binom.pmf(given["successes"], given["trials"], theta), stats.beta(a, b)
        elif model == "normal":
            likelihood, prior = stats.norm.pdf(x, theta, noise**0.5).prod(axis=0), stats.norm(a, b**0.5)
        else:
            each = stats.poisson.pmf(x, theta) if model == "poisson" else stats.expon.pdf(x, scale=1 / theta)
            likelihood, prior = each.prod(axis=0), stats.gamma(a, scale=1 / b)
        posterior = likelihood * prior.pdf(theta)
        posterior /= posterior.sum()
        mean = posterior @ theta
        predicted = {
            "success": theta,
            "zero": np.exp(-theta),
            "mean": 1 / theta,
            "variance": (theta - mean) ** 2 + noise,
        }
        expected = {"mle": theta[likelihood.argmax()], "map": theta[posterior.argmax()], "posterior_mean": mean}
        (part,) = (name for name in predicted if f"predictive.{name}" in found)
        expected[f"predictive.{part}"] = posterior @ predicted[part]
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("family", "given", "reason"),
    [
        ("mean-test", TEST | {"samples": [[1, 2], [2, 3]], "paired": True}, "standard error is 0"),
        ("mean-test", TEST | {"samples": [[1, 2], [2, 3, 5]], "paired": True}, "equal length"),
        ("mean-test", TEST | {"samples": [[1]]}, "at least two"),
        ("mean-test", TEST | {"samples": []}, "one or two"),
        ("mean-test", TEST | {"samples": [[1, 2]], "alpha": 0.2}, "0.1, 0.05 or 0.01"),
        ("mean-test", TEST | {"successes": 5, "trials": 4, "null_value": 0.5}, "more successes"),
        ("mean-test", TEST | {"successes": 2, "trials": 4}, "between 0 and 1"),
        ("mean-test", TEST | {"successes": 2}, "either"),
        ("chi-square", {"test": "goodness-of-fit", "alpha": 0.1, "counts": [3]}, "two categories"),
        ("chi-square", {"test": "goodness-of-fit", "alpha": 0.1, "counts": [3, -1]}, "negative"),
        ("chi-square", {"test": "goodness-of-fit", "alpha": 0.1, "counts": [3, 1], "ratios": [1]}, "one entry"),
        ("chi-square", {"test": "independence", "alpha": 0.1, "table": [[3, 0], [1, 0]]}, "expected count is 0"),
        ("chi-square", {"test": "independence", "alpha": 0.1, "table": [[3, 2], [1]]}, "differ in length"),
        ("chi-square", {"test": "mcnemar", "alpha": 0.1, "table": [[3, 0], [0, 1]]}, "differ"),
        ("estimation", {"model": "poisson", "prior": [1, 1], "data": []}, "empty"),
        ("estimation", {"model": "poisson", "prior": [1, 1], "data": [1.5]}, "not whole"),
        ("estimation", {"model": "poisson", "prior": [0.5, 1], "data": [0]}, "no mode"),
        ("estimation", {"model": "exponential", "prior": [1, 1], "data": [0]}, "above 0"),
        ("estimation", {"model": "normal", "prior": [1, 1], "data": [0]}, "noise_variance"),
        ("estimation", {"model": "bernoulli", "prior": [0, 1], "successes": 1, "trials": 2}, "above 0"),
    ],
)
def test_refusals(family, given, reason):
    with pytest.raises(IllPosed, match=reason):
        answers(family, given)
