import json
import random
from pathlib import Path

import pytest
import sympy

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds import Formula, load_kind
from mlexam.core.typed import algebra, parse_formula
from mlexam.core.words import Language
from mlexam.errors import Unreadable
from mlexam.render.html import line_html

CASES = json.loads((Path(__file__).parents[2] / "data" / "typed-formulas.json").read_text(encoding="utf-8"))
ASKED = Accuracy()


def outcome(kind, key, typed, decimal_mark=None):
    key = kind.normal(algebra(key))
    try:
        reading = kind.read(typed, decimal_mark)
    except Unreadable:
        return "review"
    if (match := kind.compare(reading, key, ASKED)).right:
        return "correct"
    return "imprecise" if match.coarse else "review" if kind.misreading(typed, reading, key, ASKED) else "wrong"


def kind_for(key, **settings):
    return Formula(dict.fromkeys(parse_formula(key).names, (0.5, 3)), **settings)


@pytest.mark.parametrize("exact", [True, False])
def test_typed_formulas(exact):
    found = [(case, outcome(Formula(case["variables"], exact), case["key"], case["typed"])) for case in CASES]
    assert [(case["typed"], result) for case, result in found if result not in case["outcome"].split("|")] == []


@pytest.mark.parametrize(
    ("key", "outcomes"),
    [
        ("y_hat - x_bar", {"correct": ["ŷ - x̄", r"\hat{y} - \bar x", r"\hat y-\overline{x}", "yhat - xbar"]}),
        ("mu1 * epsilon", {"correct": ["µ₁ϵ", r"\mu_1\varepsilon", "mu_{1} epsilon"], "review": ["mu epsilon"]}),
        ("exp(-x) * y", {"correct": ["ye⁻ˣ", "e^-x y", "𝑦/𝑒^𝑥", "y*np.exp(-x)", "=y*EXP(-x)"], "review": ["e^-xy"]}),
        ("x^2 * y", {"correct": ["x²y", "x^2 y", "x^2(y)", "f(x,y) = yx^2."], "review": ["x^2y", "x2y", "X^2 y"]}),
        ("ln(2 * x)", {"correct": ["ln 2 + ln x", "log_e(2x)"], "review": ["ln 2x", "ln x/2", "ln^-1(x)"]}),
        ("w - eta * w", {"correct": ["w ← w - ηw", "w := (1-η)w"], "review": ["w - beta", "2w = w - ηw"]}),
        ("2 * x", {"review": ["x or y = 2x", "x + q = 2x", "2x (x > 0)", "±2x", "2x, x", "2x?", "1½x", "#NAME?"]}),
        ("x / 2", {"correct": ["0,5x", "5e-1x", r"\frac12 x", "x÷2"], "review": ["1,500x"], "wrong": ["0.5005x + x"]}),
        ("max(0, x - 1.5)", {"correct": ["max(0; x-1,5)", "relu(x-1.5)", "max{0,x-1.5}"], "review": ["max(0,x-1,5)"]}),
        ("x / 3", {"correct": ["0.33333333x"], "review": ["0.333x", "0.33x"], "wrong": ["0.3x", "0.335x"]}),
        ("1000000 * x + 1", {"wrong": ["1000000x + 1.001"]}),
        ("cos(x)^2", {"correct": ["1 - sin^2 x", r"(1 + \cos(2x))/2"]}),
    ],
)
def test_ways_of_typing(key, outcomes):
    expected = {typed: name for name, texts in outcomes.items() for typed in texts}
    assert {typed: outcome(kind_for(key, exact=True), key, typed) for typed in expected} == expected


@pytest.mark.parametrize(
    ("key", "equation", "outcomes"),
    [
        ("11/6 + 2*x/3", False, {
            "correct": ["1.833 + 0.667x", "y = 0.6667x + 1.8333", "(11+4x)/6", "0.667(x + 2.75)", "1.833 + 2x/3"],
            "imprecise": ["1.83 + 0.67x", "1.8 + 0.667x"],
            "wrong": ["1.833 + 0.668x", "1.8 + 0.68x", "2 + 0.7x", "1.833", "1000(0.501x - 0.500x) + 1.833"],
        }),
        ("2.5 + x/2", False, {"correct": ["2.500 + 0.500x"], "wrong": ["2.5 + 0.501x", "2.501 + 0.5x"]}),
        ("exp(-x^2/2) / sqrt(2*pi)", False, {"correct": ["0.399e^(-0.5x^2)"], "wrong": ["0.399e^(-0.6x^2)"]}),
        ("x/5000 + 1", False, {"correct": ["0.0002x + 1"], "wrong": ["1"]}),
        ("x1/3 - x2 + 2", True, {
            "correct": ["x1 - 3x2 + 6 = 0", "3x₂ = x₁ + 6", "x2 = 0.333x1 + 2", "-x1/3 + x2 - 2", "H: x1 - 3x2 = -6"],
            "imprecise": ["x2 = 0.33x1 + 2"],
            "wrong": ["x1 - 3x2 + 2 = 0", "0 = 0", "x1 = x1", "0.001x1 - 0.001x2 + 0.002 = 0", "x2 = 0.35x1 + 2"],
            "review": ["y = x1/3 + 2", "x1 = 3x2 = 6", "x1 - 3x2 + 6 > 0"],
        }),
    ],
)  # fmt: skip
def test_rounded_numbers_and_equations(key, equation, outcomes):
    kind = Formula(dict.fromkeys(parse_formula(key).names, (-10, 10)), equation=equation)
    expected = {typed: name for name, texts in outcomes.items() for typed in texts}
    assert {typed: outcome(kind, key, typed, ".") for typed in expected} == expected


def test_a_key_is_written_as_a_person_would():
    assert algebra("a + b*x + 0*x + 1*x^2", a=-2, b=-1) == "-2 - x + x^2"
    assert algebra("2 * m * w - (w - m) / sqrt(2 * pi)", m=1.5) == "3*w - (w - 1.5)/sqrt(2*pi)"
    assert algebra("sum(w * x - y)", x=(2, -1), y=(0, -3)) == "2*w + (-w + 3)"


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "x", "y", "2", "3", "0.5", "(1/3)", "(-1)", "0"])
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} / (1 + {}^2))", "(-{})", "tanh({})", "max({}, {})", "({}^2)"]
    return rng.choice(forms).format(*(random_formula(rng, rng.randrange(depth)) for _ in range(2)))


def test_random_keys_agree_with_sympy_and_can_be_written_read_and_stored():
    rng, kind = random.Random(1), Formula({"x": (-2, 2), "y": (-2, 2)}, exact=True)
    for _ in range(60):
        text = random_formula(rng, 4)
        key, theirs = kind.normal(algebra(text)), sympy.sympify(text.replace("max", "Max"), rational=True)
        at_a_point = parse_formula("g(x = 0.7, y = -1.3)").evaluate({"g": key})
        assert float(at_a_point) == pytest.approx(float(theirs.subs({"x": 0.7, "y": -1.3})), abs=1e-12), text
        assert kind.compare(kind.read(str(theirs).replace("Max", "max")), key, ASKED).right, text
        for mark in ".,":
            written = kind.write(key, Precision(), Language(decimal_mark=mark))
            assert kind.compare(kind.read(written, mark), key, ASKED).right, written
        stored = json.loads(json.dumps([kind.record(), kind.store(key)]))
        assert kind.store(load_kind(stored[0]).load(stored[1])) == stored[1]


def test_fuzzed_text_is_unreadable_or_has_a_verdict(monkeypatch):
    monkeypatch.setattr(sympy, "parse_expr", None)
    pieces = [*"xxxyy+-*/^^()()[]{}|,;=. 0129_²₁√½σπ\\'\n\x00", "9^9", "1e300", "1e-300",
              "+1.234e-300", "0.667", "exp(", "ln", "max(",
              "\\frac", "log_", "tan(", "floor", "normal_cdf(", "e", "sigmoid(", "__import__", "9" * 99]  # fmt: skip
    rng, read = random.Random(2), 0
    kinds = [Formula({"x": (-2, 2), "y": (1, 3)}, *settings) for settings in ((True,), (False,), (False, True))]
    for _ in range(3000):
        kind, text = rng.choice(kinds), list(random_formula(rng, 3) if rng.random() < 0.5 else "")
        for _ in range(rng.choice([1, 2, 5])):
            text.insert(rng.randint(0, len(text)), rng.choice(pieces) * rng.choice([1] * 9 + [300]))
        try:
            value = (reading := kind.read("".join(text))).value
        except Unreadable:
            continue
        read += 1
        assert not kind.compare(reading, algebra("17.3 * x - y / 7"), ASKED).right
        assert kind.load(json.loads(json.dumps(kind.store(value)))) == value
        kind.possible(value), kind.plain(value), kind.write(value, Precision())
        assert line_html(kind.show(value, Precision()))
    assert read > 300
