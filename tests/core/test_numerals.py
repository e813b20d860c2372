from fractions import Fraction

import pytest
import sympy

from mlexam.core.accuracy import Precision
from mlexam.core.exact import UNDEFINED, exact, exp
from mlexam.core.numerals import number_latex, number_text, short_decimal
from mlexam.core.words import Language

FIGURES = Precision(3, significant=True)


@pytest.mark.parametrize(
    ("value", "precision", "text", "latex"),
    [
        ("4/5", Precision(3), "0.800", "0.800"),
        ("-0.125", Precision(2), "-0.13", "-0.13"),
        ("-0.0001", Precision(3), "0.000", "0.000"),
        ("2.5", Precision(0), "3", "3"),
        ("12345678", Precision(1), "12345678.0", "12345678.0"),
        ("0", FIGURES, "0.00", "0.00"),
        ("0.9996", FIGURES, "1.00", "1.00"),
        ("0.00009996", FIGURES, "0.000100", "0.000100"),
        ("-0.0000192", FIGURES, "-1.92e-5", r"-1.92 \times 10^{-5}"),
        ("123456", FIGURES, "123000", "123000"),
        ("999999", FIGURES, "1.00e6", r"1.00 \times 10^{6}"),
        ("3e-26", Precision(1, significant=True), "3e-26", r"3 \times 10^{-26}"),
    ],
)
def test_numbers_are_rounded_as_asked(value, precision, text, latex):
    comma = Language(decimal_mark=",")
    assert number_text(exact(value), precision) == text
    assert number_latex(exact(value), precision) == latex
    assert number_text(exact(value), precision, comma) == text.replace(".", ",")
    assert number_latex(exact(value), precision, comma) == latex.replace(".", "{,}")


def test_the_word_for_undefined_stays_text():
    assert number_text(UNDEFINED, FIGURES) == "undefined"
    assert number_latex(UNDEFINED, FIGURES, Language({"undefined": r"a}\b"})) == r"\text{ab}"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (100, "100"),
        (10**9, "1000000000"),
        (Fraction(-1, 8), "-0.125"),
        (exact("1234.567"), "1234.567"),
        (exact("1e-9"), "0.000000001"),
        (exact("1234.5678"), None),
        (Fraction(1, 3), None),
        (sympy.sqrt(2), None),
        (exp(exact(1)), None),
        (UNDEFINED, None),
    ],
)
def test_short_decimal(value, text):
    assert short_decimal(value) == text
