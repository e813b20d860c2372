import math
import pickle
from fractions import Fraction

import pytest
import sympy
from scipy import special, stats

from mlexam.core.accuracy import Precision
from mlexam.core.exact import UNDEFINED, exact
from mlexam.core.typed import parse_formula
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import ENGLISH
from mlexam.errors import MlexamError

VALUES = {"a": exact(-2), "b": exact("1/2"), "n": exact(5), "order": exact(0)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", "3/10"), ("-a^2", "-4"), ("2**3^2", "512"), ("n - a - 1", "6"), ("n / b / 2", "5"),
        ("b^-2 × 1e-1", "2/5"), ("a^3", "-8"), ("sqrt(2) * sqrt(8)", "4"), ("log2(b)", "-1"), ("log10(1000)", "3"),
        ("8^(1/3)", "2"), ("floor(ln(8) / ln(2))", "3"), ("ceil(-b)", "0"), ("round(2.5)", "3"), ("ln(e)", "1"),
        ("round(-1/8, 2)", "-13/100"), ("abs(a) + min(a, b, n) + max(b, n)", "5"), ("binomial(n, 2)", "10"),
        ("factorial(n)", "120"), ("sigmoid(0) + normal_cdf(0) + tanh(0)", "1"), ("sigmoid(1e9) + tanh(-1e9)", "0"),
    ],
)  # fmt: skip
def test_exact_values(text, value):
    result = parse_formula(text).evaluate(VALUES)
    assert result.is_Rational
    assert Fraction(result.p, result.q) == Fraction(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("exp(a) * pi", math.exp(-2) * math.pi),
        ("tanh(b)", math.tanh(0.5)),
        ("sigmoid(a)", special.expit(-2)),
        ("normal_cdf(a)", stats.norm.cdf(-2)),
        ("n^0.3", 5**0.3),
    ],
)
def test_real_values(text, value):
    assert float(parse_formula(text).evaluate(VALUES)) == pytest.approx(value, rel=1e-13)


def test_roots_stay_exact():
    assert parse_formula("sqrt(n) / 2").evaluate(VALUES) == sympy.sqrt(5) / 2


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("a < b <= n", True), ("a < n < b", False), ("sqrt(2)^2 = 2", True), ("a ≠ -2", False),
        ("not a > 0 and n == 5", True), ("n > 0 or a > 0 and b > 1", True), ("(n > 0 or a > 0) and b > 1", False),
        ("order != 0 and 1 / order > 1", False),
    ],
)  # fmt: skip
def test_conditions(text, truth):
    formula = parse_formula(text)
    assert formula.is_condition
    assert formula.evaluate(VALUES) is truth


@pytest.mark.parametrize(
    "text",
    ["1 / order", "sqrt(a)", "ln(order)", "a^b", "9^9^9^9", "factorial(b)", "factorial(1e9)", "round(b, 1e9)",
     "binomial(1e9, 1e8)", "undefined > 1", "((((((((((((0.7071067811*sqrt(2))^7)^7)^7)^7)^7)^7)^7)^7)^7)^7)^7)^1e5"],
)  # fmt: skip
def test_undefined_values(text):
    with pytest.raises(ArithmeticError):
        parse_formula(text).evaluate({**VALUES, "undefined": UNDEFINED})


def test_a_variable_replaces_a_constant():
    assert parse_formula("e * pi * sqrt(n)").names == {"n"}
    formula = parse_formula("e * n", variables=["e", "n", "unused"])
    assert formula.names == {"e", "n"}
    assert formula.evaluate({"e": exact(2), "n": exact(3)}) == 6


def test_a_missing_value_is_named():
    with pytest.raises(MlexamError, match=r"needs 'ordre'\. Did you mean 'order'"):
        parse_formula("ordre + 1").evaluate(VALUES)


def test_a_formula_can_be_sent_to_a_worker():
    formula = parse_formula("max(a, 1) > 0")
    assert pickle.loads(pickle.dumps(formula)) == formula


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 a", r"column 3: .*write \*"),
        ("a(b + 1)", r"column 1: .*a\*\("),
        ("1 + sqr(a)", "column 5: .*Did you mean 'sqrt'"),
        ("1 + ordre", "column 5: .*Did you mean 'order'"),
        ("log(a)", "ln, log2 or log10"),
        ("0,5 * a", "column 2: .*decimals use a point"),
        ("sqrt(0,5)", "takes one argument, not 2"),
        ("(a + 1", "column 7: .*closing bracket"),
        ("a +", "ends too early"),
        ("", "ends too early"),
        ("a²", r"column 2: .*x\^2"),
        (r"\frac{a}{b}", "not LaTeX"),
        ("a.real", "'a.real' is not a variable"),
        ("std(a)", "sd for n - 1, or sd_pop"),
        ("2 * table(a)", "column 5: table can only be printed"),
        ('table(a, "b")', "a heading stands before its list"),
        ("t_cdf(a)", "takes two arguments, not 1"),
        ("var(" * 12 + "a" + ")" * 12, "Split it into steps"),
        ("a > 0 and b + 1", "column 11: 'and' needs a condition"),
        ("1e999", "too large"),
        ("(" * 900 + "a" + ")" * 900, "Split it into steps"),
        ("1" * 3000, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_give_the_place_and_a_remedy(text, message):
    with pytest.raises(MlexamError, match=message):
        parse_formula(text, VALUES)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(b + a) / (n - 1)", r"\frac{b + a}{n - 1}"),
        ("2 * mu * x1 + w_12^2 - σ", r"2 \mu x_{1} + w_{12}^{2} - \sigma"),
        ("tp * mean_x", r"\mathrm{tp} \cdot \mathrm{mean\_x}"),
        ("y_hat - n_test", r"\hat{y} - n_{\mathrm{test}}"),
        ("2 * (1/2) * x * 3", r"2 \left(\frac{1}{2}\right) x \cdot 3"),
        ("e^(-x) - -1", r"e^{-x} - \left(-1\right)"),
        ("log2(p)^2", r"\left(\log_{2}\left(p\right)\right)^{2}"),
        ("factorial(n - 1)", r"\left(n - 1\right)!"),
        ("0 < p <= 1 and not p == .5", r"0 < p \le 1 \text{ and } \text{not } p = 0.5"),
    ],
)
def test_symbols(text, latex):
    assert parse_formula(text).latex() == latex


LISTS = {"x": (1, -2, 4), "y": (2, 0, 1), "m": ((1, 2), (3, 4)), "undefined": UNDEFINED}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x - mean(x)", (0, -3, 3)),
        ("sum(x * y) + count(x)", 9),
        ("product(x) + max(x) - min(y)", -4),
        ("max(x, 0)", (1, 0, 4)),
        ("m * 2 - sum(m)", ((-8, -6), (-4, -2))),
        ("y / y", (1, UNDEFINED, 1)),
        ("undefined + 1", UNDEFINED),
    ],
)
def test_lists_are_worked_by_entry(text, value):
    assert parse_formula(text).evaluate(LISTS) == value


def test_lists_of_two_lengths_have_no_result():
    with pytest.raises(ArithmeticError, match="do not pair up"):
        parse_formula("x + m").evaluate(LISTS)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("n * b - a", r"5 \cdot 0.5 - (-2)"),
        ("a^2 + n^a", r"(-2)^{2} + 5^{-2}"),
        ("a / abs(a)", r"\frac{-2}{\left|-2\right|}"),
        ("pi * n", r"\pi \cdot 5"),
        ("mean(x^2)", r"\frac{1^{2} + (-2)^{2} + 4^{2}}{3}"),
        ("n * sum(y)", r"5 \cdot \left(2 + 0 + 1\right)"),
        ("n - sum(y)", r"5 - \left(2 + 0 + 1\right)"),
        ("n / product(y)", r"\frac{5}{2 \cdot 0 \cdot 1}"),
    ],
)
def test_numbers_put_in(text, latex):
    numbers = []
    working = parse_formula(text).working(VALUES | LISTS, lambda number: numbers.append(number) or "@")
    assert Typesetter(ENGLISH, Precision()).fill(working.split("@"), numbers) == latex
