import numpy as np
import pytest
from scipy import stats

from mlexam.core.accuracy import Precision
from mlexam.core.figure import Figure
from mlexam.core.mathml import check_math
from mlexam.core.typed import parse_formula
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import ENGLISH

DATA = {
    "x": (4, 9, 2, 4, 7, 15),
    "y": (1.5, -2, 0, 3, 8, 6),
    "A": ((2, 1), (5, 3)),
    "B": ((1, 0, 2), (4, -1, 3)),
    "v": (3, -1),
    "p": (0.5, 0, 0.25, 0.25),
    "wide": True,
    "winner": "spam",
}
x, y, A, B, v, p = (np.array(DATA[name]) for name in "xyABvp")

EXPECTED = {
    "median(x)": np.median(x), "mode(x)": 4, "var(x)": x.var(ddof=1), "sd(x - y)": (x - y).std(ddof=1),
    "var_pop(y)": y.var(), "sd_pop(y)": y.std(),
    "cov(x, y)": np.cov(x, y)[0, 1], "cor(x, -y)": stats.pearsonr(x, -y)[0],
    "cor(rank(x), rank(y))": stats.spearmanr(x, y)[0], "quantile(x, [0.1, 0.75])": np.quantile(x, [0.1, 0.75]),
    "sort(x)": np.sort(x), "reverse(sort(x))[1:2]": [15, 9], "unique(x)": np.unique(x), "x[2] + B[2, 3]": 12,
    "x[x > 4 and y > 0]": [7, 15], "count(x > 4)": 3, "mean(x > 4)": 0.5, "len(x[not y > 0])": 2, "x[argmax(y)]": 7,
    "argmin(x)": 3, "cumsum(x)": x.cumsum(), "diff(x)": np.diff(x), "concat(v, 1, v)": [3, -1, 1, 3, -1],
    "A @ B": A @ B, "A %*% v + 1": A @ v + 1, "v @ B": v @ B, "2 * dot(x, y)": 2 * x @ y, "transpose(B) @ B": B.T @ B,
    "inverse(A)": np.linalg.inv(A), "det(A)": np.linalg.det(A), "solve(A, v)": np.linalg.solve(A, v), "trace(A)": 5,
    "A + diag(v)": A + np.diag(v), "norm(v)": np.linalg.norm(v), "row(B, 2)": B[1], "column(B, 3)": B[:, 2],
    "outer(row_sums(B), col_sums(B)) / sum(B)": np.outer(B.sum(1), B.sum(0)) / B.sum(), "col_means(B)": B.mean(0),
    "[[1, v[1]], [0, 2]] * A": [[2, 3], [0, 6]], "relu(y)": np.maximum(y, 0), "mod(y + 1, 3)": (y + 1) % 3,
    "-sum(if(p > 0, p * log2(p), 0))": stats.entropy(p, base=2), "if(wide, 1, 1/0)": 1, "sign(v)": [1, -1],
    "wide and all(x > 0) and not any(x > 20)": True, 'winner == "spam"': True, "sin(pi) + cos(v)": np.cos(v),
    "2 * (1 - pt(abs(v), 5))": 2 * stats.t.sf(abs(v), 5), "sum(dbinom(seq(0, 2), 9, 0.2))": stats.binom.cdf(2, 9, 0.2),
    "qchisq(0.95, 3)": stats.chi2.ppf(0.95, 3),
}  # fmt: skip


@pytest.mark.parametrize("text", EXPECTED)
def test_functions_agree_with_numpy_and_scipy_and_can_be_typeset(text):
    formula = parse_formula(text, DATA)
    value = np.array(formula.evaluate(DATA), dtype=float)
    np.testing.assert_allclose(value, EXPECTED[text])
    assert value.shape == np.shape(EXPECTED[text])
    check_math(formula.latex())
    check_math(working(text, (0,) * value.ndim))


def working(text, entry=()):
    numbers = []
    latex = parse_formula(text).working(DATA, lambda number: numbers.append(number) or "@", entry)
    return Typesetter(ENGLISH, Precision()).fill(latex.split("@"), numbers)


def test_working_shows_what_a_function_does():
    assert working("var(v)") == r"\frac{\left(3 - 1\right)^{2} + \left(-1 - 1\right)^{2}}{2 - 1}"
    assert working("A @ B", (1, 1)) == r"5 \cdot 0 + 3 \cdot (-1)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x[0]", "from 1 to 6"), ("x[v > 0]", "do not pair up"), ("B @ A", "rows on the left"), ("x @ 2", "rows on"),
        ("A - v", "a list and a matrix"), ("inverse(B)", "square"), ("inverse(A - A)", "singular"), ("mode(y)", "tie"),
        ("median(A)", "in median, it needs a list"), ("mean(x[x > 99])", "empty list"), ("[x, v]", "use concat"),
        ("wide and x", "condition is needed"), ("winner + 1", "not a number"), ("quantile(x, 75)", "from 0 to 1"),
        ("outer(seq(1, 40), seq(1, 40))", "more than 1000"), ("scatter(x, v)", "do not pair up"), ("table(3)", "lists"),
        ("histogram(x, [0, 5])", "cover all the data"), ("tan(pi / 2)", "division by zero"),
    ],
)  # fmt: skip
def test_a_formula_without_a_value_says_why(text, cause):
    with pytest.raises(ArithmeticError, match=cause):
        parse_formula(text).evaluate(DATA)


def test_tables_have_headings_and_lists_of_any_length():
    assert parse_formula('table("Hours", v, "Score", [1])').evaluate(DATA).rows == (("Hours", 3, -1), ("Score", 1, ""))
    matrix = parse_formula('table("Yes", "No", A)').evaluate(DATA)
    assert (matrix.header, matrix.rows) == (("Yes", "No"), DATA["A"])


@pytest.mark.parametrize("text", ["scatter(x, y)", "line(y)", "histogram(y)", "histogram([2], 3)", "boxplot(x)"])
def test_plots(text):
    assert isinstance(parse_formula(text).evaluate(DATA), Figure)


@pytest.mark.parametrize(
    ("bins", "edges"), [("", [0, 5, 10, 15, 20]), (", [2, 4, 15]", [2, 4, 15]), (", 2", [2, 8.5, 15])]
)
def test_a_histogram_counts_as_numpy_does(bins, edges, monkeypatch):
    monkeypatch.setattr("mlexam.core.drawing.plot", lambda bars, **_: bars)
    bars = parse_formula(f"histogram(x{bins})").evaluate(DATA)
    assert (bars.edges, bars.heights) == (edges, list(np.histogram(x, edges)[0]))
