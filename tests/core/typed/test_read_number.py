import math
import re
from fractions import Fraction

import pytest

from mlexam.core.typed import MAX_LENGTH, decimal_mark_in, is_blank, read_number, tidy
from mlexam.errors import Unreadable

EXACT = {
    "1/2": [
        "0{,}5", ",5", "[0.5]", "'0.5", "$0.5$.", "०.५", "array([0.5])", "tensor(0.5000, grad_fn=<MulBackward0>)",
        "Out[3]: 0.5", "Fraction(1, 2)", "The answer is 0.5", "ca. 0,5", "Ans. 0.5", "1a: 0.5", "(b) 0.5", "θ = 0.5",
        "e = 0.5", "π = 0.5", "P(X > 1, Y = 2) = 0.5", "Class 1 recall = 0.5", "Area under curve = 0.5", "||w|| = 0.5",
        "P = TP/(TP+FP) = 4/8", "x = 1 - p = 0.5", "4/8\n= 0.5", "4/8*100 = 50%", "0.5 bits (3 d.p.)", "0.5 to 1 dp",
        r"0.5\text{ nats}", r"50\%", r"\boxed{0.5}", r"\(\tfrac12\)", r"-\frac{1}{2}\log_2\frac{1}{2}", "1-1/2", "½",
        "0,25*2", "0.25 x 2", r"\max(0.5, -1)", "sigmoid(0)", "=1/2", "5 x 10^-1", "5 e-1",
    ],
    "3": [
        "3 support vectors", "k = 3 clusters", "log_10(1000)", "log2 8", "ln 8/ln 2", "LN(e^3)", "√3·√3", "2(1.5)",
        r"\sqrt[3]{27}", r"\binom{3}{2}", "|1-2| + |2-4|", r"\left|1 - 4\right|", "np.int64(3)", "=SQRT(9)", "9^0.5",
    ],
    "1234567": ["1,234,567", "1.234.567", "1'234'567", "12,34,567", r"1\,234\,567"],
    "12345": ["12\u202f345", "12\u00a0345", r"12\,345", "12 345.0"],
    "12045": ["12 045"],
    "-3/2": ["-1½", "-1 ½", r"-1\frac{1}{2}", "b = 0.5-2 = -1.5", "3/-2"],
    "1/3": ["33 1/3%"],
    "1/4": ["0.5²", "(0.5)(0.5)"],
    "-4": ["-2^2"],
    "512": ["2^3^2"],
}  # fmt: skip

REFUSED = {
    "more than one|two answers": [
        "0.5 or so", "P = 0.8, R = 0.9", "P=0.8 R=0.8", "precision: 0.8 recall: 0.9", "P = 0.8 P(A|B) = 0.9", "1 2",
        "a = sqrt(2) b = 3", "H = 1 bit G = 0.5", "P = 0.8\nR = 0.9", "P = 80% / R = 90%", "0.5 ± 0.1", "0.5 -0.3",
    ],
    "differ": ["0.8 = 0.9", "0.889 = 88.9", "1 = 0.5", "40/45 = 0.5"],
    "range": ["0.8-0.9", "0.8 – 0.9", "80-90%", "3-4", "0.85~0.9", "p ≤ 0.05", "at least 3", "less than: 3"],
    "date": ["4 Mar", "03. Apr", "Mrz 25", "4. März", "4 déc.", "3/4/2026", "3/4/26", "03.04.2026", "04-03", "3月4日"],
    "spreadsheet error": ["#DIV/0!", "#NV", "#N/A", "#WERT!", "#####"],
    "other cells": ["=A1", "=2*$B$2"],
    "could": [
        "1,234", "3 e", "8:9", "3x3", "0·5", "(1,2)", "0.889 (8/9)", "0.8(3)", "1/2%", "1 100/200", "1 3/2", "0.5½",
        "1.92e^-1", r"\log(8)", "100 200", "50 100%", "100 200 300", "1.4x10-2", "1,4 × 10−2",
    ],
    "not clear": ["log2 1/2", "√2π"],
    "words": ["not 0.5", "x != 3", "it isn't: 3"],
    "not a number": ["5 thousand", "5k", "0.5 negative", "1/2(3)", "12\n345", r"\sigma(0.5)", "2x + 1", r"2\pi_1"],
    "one number": ["1,2,1", "0.123 456", "0.8,0.9"],
    "no value": ["sqrt(-1)", "(-8)^(1/3)", "1/(sqrt(2)^2-2)", "0^-1"],
    "too large": ["10^400", "0.5^2000", "exp(exp(99))", "1e400", "9" * 400, r"\binom{10000}{5000}"],
    "longer than": ["1" * (MAX_LENGTH + 1)],
}  # fmt: skip


def rows(table):
    return [pytest.param(text, key, id=text[:40]) for key, texts in table.items() for text in texts]


@pytest.mark.parametrize(("text", "value"), rows(EXACT))
def test_exact_values(text, value):
    assert read_number(text).value == Fraction(value)


@pytest.mark.parametrize(("text", "cause"), rows(REFUSED))
def test_doubtful_answers_name_their_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read_number(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 pi", 2 * math.pi),
        (r"\frac{1}{\sqrt{2\pi}}e^{-0.5}", math.exp(-0.5) / math.sqrt(2 * math.pi)),
        (r"0.5\,\tanh\left(-\frac{1}{4}\right)", 0.5 * math.tanh(-0.25)),
        ("-9/14 log2(9/14) - 5/14 log2(5/14)", -9 / 14 * math.log2(9 / 14) - 5 / 14 * math.log2(5 / 14)),
        ("ln(2)^2", math.log(2) ** 2),
        ("ln 2^3", math.log(8)),
        ("1.0001^10000", 1.0001**10000),
    ],
)
def test_irrational_values(text, value):
    assert float(read_number(text).value) == pytest.approx(value, rel=1e-11)


def test_irrationals_have_thirty_digits():
    assert abs(read_number("√2").value ** 2 - 2) < Fraction(1, 10**29)


@pytest.mark.parametrize(
    ("text", "places"),
    [("0.80", 2), ("89%", 2), ("1.9e-1", 2), ("1.9×10⁻¹", 2), ("24", 0), ("1.2e3", -2), ("8/9 ≈ -(-0,89)", 2),
     ("8/9", None), ("1½", None), ("0.4*2", None)],
)  # fmt: skip
def test_places(text, places):
    assert read_number(text).places == places


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [("1,234", ",", "1.234"), ("1,234", ".", "1234"), ("0,500", ".", "0.5"), ("1.234", ",", "1.234")],
)
def test_the_decimal_mark_settles_only_what_is_in_doubt(text, mark, value):
    assert read_number(text, mark).value == Fraction(value)


@pytest.mark.parametrize(
    ("text", "mark"),
    rows(
        {
            ",": ["0,5", "88,9 %", "1.234,5", "P = 0,25"],
            ".": ["0.5", "1,234.5", "(0.5, 2)", "0.5,1.5", "０．５"],
            None: ["(1, 2)", "(1,2)", "1,2,1", "1,234", "1,2;3,4", "1,234,567", "03.04.2026", "3", "0,5 = 0.5"],
        }
    ),
)
def test_decimal_mark_in(text, mark):
    assert decimal_mark_in(text) == mark


@pytest.mark.parametrize(("text", "blank"), rows({True: ["—", " − ", "\u200b\u00a0", "－", "--"], False: ["0", "?"]}))
def test_is_blank(text, blank):
    assert is_blank(text) == blank


def test_tidy_keeps_what_carries_meaning():
    assert tidy("\u200e（−１½，\u00a0٥²）\n2 ") == "(-1½, 5²)\n2"


def test_deep_nesting_needs_no_recursion():
    depth = MAX_LENGTH // 2 - 1
    assert read_number("(" * depth + "7" + ")" * depth).value == 7


def test_causes_are_plain_words():
    for text in ("1/0", "ln(0)", "9^9^9", "2 +"):
        with pytest.raises(Unreadable) as refusal:
            read_number(text)
        assert re.fullmatch(r"it [\w ,:()^-]+", str(refusal.value))
