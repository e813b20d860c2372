import json
import re
from pathlib import Path

import pytest

from mlexam import render
from mlexam.core.document import Equation, Math, Paragraph
from mlexam.errors import MlexamError
from mlexam.render.maths.breaks import phrases, wrapped
from mlexam.render.maths.typst import typst_math
from tests.render.samples import pages

FORMULAS = json.loads((Path(__file__).parents[1] / "data" / "formulas.json").read_text(encoding="utf-8"))
UNSAFE = [
    r"\input{other}",
    r"\label{\input{other}}",
    r"\def\frac{x}",
    r"\newcommand{\a}{b}",
    r"x % \input{other}",
    "^^5cinput",
    r"\text{\input{other}}",
    "a $ b",
    r"\ket{a}",
    r"\textcolor{purple}{a}",
    r"\begin{darray}{c} a \end{darray}",
    "{" * 21 + "x" + "}" * 21,
    "x" * 20_001,
]
WORDS = r"\text{a\_b \& 5\% \$ \# \{ \} \textbackslash{}x é it's --}"


@pytest.mark.parametrize("latex", FORMULAS["malformed"] + UNSAFE, ids=lambda latex: latex[:24])
def test_a_bad_formula_reaches_no_output(latex):
    with pytest.raises(MlexamError, match="cannot be typeset"):
        render.check_math(latex)
    for block in (Equation(latex), Paragraph((Math(latex),))):
        for write in (render.to_latex, render.to_typst, render.to_html):
            with pytest.raises(MlexamError):
                write(render.Document("Title", (block,)))


def test_every_valid_formula_prints_all_its_digits(pdf):
    blocks = [block for latex in FORMULAS["valid"] for block in (Equation(latex), Paragraph((Math(latex),)))]
    printed = "".join(pages(pdf(render.Document("", tuple(blocks), page_label=""))))
    for digit in "0123456789":
        assert printed.count(digit) == 2 * "".join(FORMULAS["valid"]).count(digit)


def test_web_names_for_symbols_print_in_every_engine(pdf):
    latex = r"f: \Reals^n \rarr \natnums,\ x^\infin \isin \Alpha,\ \erf z"
    printed = pages(pdf(render.Document("", (Equation(latex),))))[0]
    assert all(symbol in printed for symbol in ("→", "∞", "∈", "erf"))


def test_an_indicator_prints_as_a_one(pdf):
    printed = pages(pdf(render.Document("", (Equation(r"z\mathbb{1}\mathbb 1z"),))))[0]
    assert re.search(r"[1𝟙] ?[1𝟙] ?[z𝑧]", printed)


def test_words_in_formulas_survive(pdf):
    literal = r"a_b & 5% $ # { } \x é it's --"
    line = (Math(WORDS),)
    assert render.line_text(line) == literal
    assert literal.replace("&", "&amp;") in render.line_html(line).replace("\u00a0", " ")
    assert literal in pages(pdf(render.Document("", (Equation(WORDS),))))[0]


@pytest.mark.parametrize(
    ("latex", "typst"),
    [
        (r"\frac{1}{n}(x+1)", r"frac(1,n)\(x\+1\)"),
        (r"x_12 + \frac12", r"attach(x,b:1)2\+frac(1,2)"),
        (r"\sqrt[3]{27.5}", "root(3,27.5)"),
        (r"x^{25}_{17}", "attach(x,b:17,t:25)"),
        (r"0{,}75", r'0 class("normal",\,)75'),
        (r"TP <- a/b", r"T P\<\−a\/b"),
        (r"\text{987000001 apples}", '"987000001\u00a0apples"'),
        (r"\text{\textasciitilde{}\textasciicircum{}}", '"~^"'),
    ],
)
def test_typst_source(latex, typst):
    assert typst_math(latex, display=False) == typst


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{TP}{TP + FP}", "TP/(TP + FP)"),
        (r"\frac{1}{2x}", "1/(2x)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"\frac{\frac{1}{2}}{\frac{3}{4}}", "(1/2)/(3/4)"),
        (r"3 - (-2) = 5", "3 − (−2) = 5"),
        (r"\sqrt{(1-4)^2 + 2}", "√((1 − 4)² + 2)"),
        (r"e^{-z}", "e^(−z)"),
        (r"p_i \log_2 p_i", "pᵢ log₂ pᵢ"),
        (r"\left(\frac{7}{3},\ -2\right)", "(7/3, −2)"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"0{,}75", "0,75"),
    ],
)
def test_plain_text(latex, text):
    assert render.line_text((Math(latex),)) == text


@pytest.mark.parametrize(
    ("latex", "width", "lines"),
    [
        ("a = b + c", 20, ["a = b + c"]),
        ("a + 10 = 20 + 30", 6, ["a + 10 ", "{}= 20 + 30"]),
        ("(10 + 20) - (30 + 40)", 7, ["(10 + 20) ", "{}- (30 + 40)"]),
        ("S = 100 + 200 + 300 + 400", 7, ["S = 100 + 200 ", "{}+ 300 + 400"]),
        (r"\frac{1 + 2}{3 + 4}", 1, [r"\frac{1 + 2}{3 + 4}"]),
        (r"\left(1 + 2\right)", 1, [r"\left(1 + 2\right)"]),
        (r"a \overset{d}= b", 1, [r"a \overset{d}= b"]),
    ],
)
def test_equations_wrap_at_the_outermost_places(latex, width, lines):
    assert [line for line, _ in wrapped(latex, width)] == lines


def test_a_long_list_is_cut_between_its_items():
    assert phrases(", ".join(["(1{,}5, -2)"] * 6)) == ["(1{,}5, -2), "] * 5 + ["(1{,}5, -2)"]
