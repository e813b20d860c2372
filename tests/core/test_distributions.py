import pytest
from scipy import stats

from mlexam.core import distributions
from mlexam.core.exact import exact

CONTINUOUS = [
    ("normal", stats.norm, (0, 1)), ("normal", stats.norm, (170, 8.5)),
    ("t", stats.t, (1,)), ("t", stats.t, (7.3,)), ("t", stats.t, (2000,)),
    ("chi2", stats.chi2, (1,)), ("chi2", stats.chi2, (12,)), ("chi2", stats.chi2, (2000,)),
    ("f", stats.f, (1, 1)), ("f", stats.f, (3, 27)), ("f", stats.f, (150, 2000)),
]  # fmt: skip


def ours(name, *arguments):
    return getattr(distributions, name)(*map(exact, arguments))


@pytest.mark.parametrize(("name", "theirs", "parameters"), CONTINUOUS)
def test_continuous_distributions_agree_with_scipy(name, theirs, parameters):
    for p in 1e-6, 0.05, 0.5, 0.975:
        x = float(theirs.ppf(p, *parameters))
        assert float(ours(f"{name}_quantile", p, *parameters)) == pytest.approx(x, rel=1e-8, abs=1e-15)
        assert float(ours(f"{name}_cdf", x, *parameters)) == pytest.approx(theirs.cdf(x, *parameters), rel=1e-9)
    assert (ours(f"{name}_cdf", -1e300, *parameters), ours(f"{name}_cdf", 1e300, *parameters)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "theirs", "parameters"),
    [("binomial", stats.binom, (10, 0.3)), ("binomial", stats.binom, (4, 1)), ("binomial", stats.binom, (2000, 0.003)),
     ("poisson", stats.poisson, (2.5,)), ("poisson", stats.poisson, (300,))],
)  # fmt: skip
def test_counts_agree_with_scipy(name, theirs, parameters):
    for k in -1, 0, 2.5, 4, 11, 290:
        for function in "pmf", "cdf":
            expected = pytest.approx(getattr(theirs, function)(k, *parameters), rel=1e-9, abs=1e-270)
            assert float(ours(f"{name}_{function}", k, *parameters)) == expected


def test_simple_values_are_exact():
    assert ours("binomial_cdf", 1, 3, 0.5) == ours("t_cdf", 0, 5) == exact(0.5)
    assert ours("t_quantile", 0.5, 5) == 0
    assert float(ours("normal_pdf", 1, 3, 2)) == pytest.approx(stats.norm.pdf(1, 3, 2))


@pytest.mark.parametrize(
    "call",
    [("t_cdf", 1, 0), ("t_cdf", 1, 1e9), ("t_quantile", 1, 4), ("chi2_quantile", 95, 4), ("normal_cdf", 1, 0, -1),
     ("binomial_pmf", 1, 2.5, 0.5), ("binomial_cdf", 1, 5, 1.5), ("poisson_pmf", 1, 0), ("t_quantile", 0.01, 0.001)],
)  # fmt: skip
def test_parameters_out_of_range_have_no_result(call):
    with pytest.raises(ArithmeticError):
        ours(*call)
