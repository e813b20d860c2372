"""A lecturer's wording is printed as they meant it, or draws a warning."""

import random
import re

import pytest

from mlexam.core.document import Bullets, Code, Equation, Math, Paragraph, Table, Text
from mlexam.core.mathml import check_math
from mlexam.core.wording.doubts import doubts
from mlexam.core.wording.macros import expanded, read_macros
from mlexam.core.wording.markdown import parse
from mlexam.errors import MlexamError
from mlexam.render.text import blocks_text, line_text
from mlexam.templates.theory import Bank


def formulas(markup):
    pieces = (piece for block in parse(markup) for piece in getattr(block, "line", [block]))
    return [piece.latex.strip() for piece in pieces if isinstance(piece, Math | Equation)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (r"With \(\eta = 1\), it is \[w - g\]", [r"\eta = 1", "w - g"]),
        ("Let $ x $ be $y $, and $ y = wx + b $.", ["x", "y", "y = wx + b"]),
        (r"It is 3$\times$4, the $i$th, H$_2$O and 学习率$x$是", [r"\times", "i", "_2", "x"]),
        ("$$\na\n- b\n$$", ["a\n- b"]),
        (r"It costs $5 or $10, with $\alpha$.", [r"\alpha"]),
        ("From 5 $ to 10 $, or $ 5 - $ 10, or $5k-$10k", []),
        ("Cost ($) and gain ($)", []),
        ("$\ue0000\ue000, $\ue0001\ue000-$\ue0002\ue000", []),
        ("cor(d$age, d$income), f(x)$a + f(x)$b and $y$", ["y"]),
        (r"\$x\$ and `$x$`", []),
        (r"$$\begin{align} a &= b \nonumber \end{align}$$", [r"\begin{aligned} a &= b  \end{aligned}"]),
        (r"\begin{eqnarray*}a &=& b\end{eqnarray*}", [r"\begin{aligned}a &=  b\end{aligned}"]),
        (r"\begin{equation} a \tag{2}\label{x} \end{equation}", [r"a \qquad\text{(2)}"]),
        (r"$\mathbbm{1}$", [r"\mathbb{1}"]),
        (r"$\newcommand{\w}{\theta}$ \def\b{c} $\w + \b$", [r"\theta + c"]),
    ],
)
def test_formulas(markup, expected):
    assert formulas(markup) == expected
    assert doubts(markup) == []
    for latex in expected:
        check_math(latex)


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| $P(W|S)$ | 0.25 |", ["P(W|S)", "0.25"]),
        (r"| $P(W\|S)$ | a \| b |", ["P(W|S)", "a | b"]),
        (r"| \(|x|\) | `a | b` |", ["|x|", "a | b"]),
        ("| $5 | 6$ |", ["$5", "6$"]),
        ("| P(W|S) | 0.25 |", ["P(W", "S)", "0.25"]),
        ("| a |", ["a", ""]),
    ],
)
def test_no_cell_is_lost(row, cells):
    (table,) = parse(f"| A | B |\n|---|---|\n{row}")
    assert isinstance(table, Table)
    assert list(map(line_text, table.rows[0])) == cells


@pytest.mark.parametrize(
    "markup",
    [
        "Run\n```python\nif a:\n    b = '$x$ *y*'\n\n- c\n```\nnow",
        "  Run\n  ~~~\n  if a:\n  \tb = '$x$ *y*'\n\n  - c\n  ~~~\n  now".replace("\t", "    "),
        "Run ```{r}\nif a:\n\tb = '$x$ *y*'\n\n- c``` now",
        "Run \\begin{verbatim}\nif a:\n    b = '$x$ *y*'\n\n- c\n\\end{verbatim} now",
    ],
)
def test_code_keeps_its_lines(markup):
    code = Code(("if a:", "    b = '$x$ *y*'", "", "- c"))
    assert parse(markup) == (Paragraph((Text("Run"),)), code, Paragraph((Text("now"),)))
    assert doubts(markup) == []


def test_lists_nest():
    inner = Bullets(((Text("b"),), (Text("c"),)), ("1.", "2."))
    assert parse("- a\n  1. b\n  1. c\n- d") == (Bullets(((Text("a"),), (Text("d"),)), (), ((inner,), ())),)


@pytest.mark.parametrize("markup", [r"\textbf{a \emph{b}}", "**a *b***", "## a *b*\nc"])
def test_styles(markup):
    assert parse(markup)[0].line == (Text("a ", bold=True), Text("b", bold=True, italic=True))


@pytest.mark.parametrize(
    ("markup", "printed"),
    [
        ("See [the notes](https://example.org/_a_).", "See the notes (https://example.org/_a_)."),
        ("(a) one\n(b) two", "(a) one\n\n(b) two"),
        ("one\\\\\ntwo<br>three  \nfour\nfive", "one\n\ntwo\n\nthree\n\nfour five"),
        ("# of errors\nis 3", "# of errors is 3"),
        ("> 0.5", "> 0.5"),
        ("We set k = 3 and\nthen use p = 2.", "We set k = 3 and then use p = 2."),
        ("(a) k = 1\n(b) k = 2", "(a) k = 1\n\n(b) k = 2"),
        ("COUNT(*), (___) and (___), or COUNT(*)", "COUNT(*), (___) and (___), or COUNT(*)"),
        (r"<s> a &lt; b, 5\% and x[i](y) </s>", "<s> a < b, 5% and x[i](y) </s>"),
    ],
)
def test_prose(markup, printed):
    assert blocks_text(parse(markup)) == printed
    assert doubts(markup) == []


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        (r"\underline{a}", "dollar signs"),
        ("\\begin{itemize}\n\\item a\n\\end{itemize}", "each item"),
        (r"\begin{tabular}{c} a \end{tabular}", "table"),
        (r"\includegraphics{a.png}", "![description]"),
        ('<img src="a.png">', "![description]"),
        ("x<sub>1</sub>", "HTML"),
        ("<b>not</b>", "HTML"),
        ("a <!-- the answer is 3 -->", "students see this"),
        ("```\nx = 1", "Close a block"),
        ("~~a~~", "struck"),
        ("$$x = 1", "Write a formula"),
        ("So $x^2 grows", "Write a formula"),
        ("So $ log(x) $ grows", "Write a formula"),
        ("a[^1]\n\n[^1]: b", "footnotes"),
        ("[notes](notes.pdf)", "full address"),
        ("He said:\n\n> No.", "block quotes"),
        ("a\n\n---\n\nb", "ruled"),
        (r"5\,kg", "loses a backslash"),
        ("call __init__ first", "underscores"),
        ("Say ``yes'' or ``no''.", "quotation"),
        ("Run:\n\n    x = 1\n    print(x)", "If it is code"),
        ("| a | b |\n| 1 | 2 |", "one line"),
        ("Run this:\nx = c(1, 2)\ny <- x^2", "one line"),
        ("x    y\n1    2", "one line"),
        ("The grid is\n1 2 3\n4 5 6", "one line"),
        ("| a |\n|---|---|\n| b | c |", "same number of cells"),
        ("| a | b |\n|---|---|\n| P(a|b) | c |", "more cells"),
        ("| a | b |\n|---|---|\n| $\\|w\\|$ | c |", r"\lVert"),
        (r"\(\nosuch\)", r"\nosuch is not a command"),
        ("Set $HOME/$USER", "set as mathematics"),
        ("$2<< w >>$", "'$2<< w >>$' is printed as a product"),
        ("$x << w >>$", "subtraction"),
        ("2<< w >>", "one number"),
    ],
)
def test_doubts(markup, words):
    (doubt,) = doubts(markup)
    assert words in doubt


def test_the_bank_raises_no_doubt():
    def texts(value):
        inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return [value] if isinstance(value, str) else [text for each in inner for text in texts(each)]

    bank = Bank.load()
    questions = [question for topic in bank.topics() for question in bank.on_topic(topic)]
    assert [doubt for text in texts(questions) for doubt in doubts(text)] == []


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\R^2 \Rightarrow \\R", r"\mathbb{R}^2 \Rightarrow \\R"),
        (r"\norm{\R} \norm[1] x", r"|\mathbb{R}|_{2} |x|_{1}"),
        (r"\times{x}", r"\cdot x"),
        (r"\tr \abs*{a}", r"\operatorname*{tr} \left\lvert a \right\rvert"),
    ],
)
def test_macros(latex, expected):
    preamble = r"""\newcommand\R{\mathbb{R}} % \def\R{no}
        \newcommand{\norm}[2][2]{|#2|_{#1}} \def\times#1{\cdot#1}
        \DeclareMathOperator*{\tr}{tr} \DeclarePairedDelimiter{\abs}{\lvert}{\rvert}"""
    assert expanded(latex, read_macros(preamble)) == expected


@pytest.mark.parametrize(
    ("preamble", "words"),
    [
        (r"\def\a{\a\a}", "cannot use itself"),
        (r"\def\a#1{#1}", "lacks an argument"),
        (r"\def\a{x", "closing brace"),
        (r"\usepackage{bm}", "does not define"),
    ],
)
def test_faulty_macros(preamble, words):
    with pytest.raises(MlexamError, match=words):
        expanded(r"\a", read_macros(preamble))


def test_no_word_is_ever_dropped():
    signs = [*"$`*_|\\{}<>[]()!#", "\n", "\n\n", "\n- ", "\n    1. ", "\n|---|---|\n", "\n## ", " ", r"\(", r"\)", "$$"]
    signs += [
        r"\textbf{",
        "<b>",
        "</b>",
        "<br>",
        "\n```\n",
        "\r",
        "\f",
        "\u2028",
        "\ue001",
        "\u2e22",
        "&#x2e22;&#xe001;9&#x2e23;",
    ]
    rng = random.Random(1)
    for _ in range(1500):
        markup = "".join(rng.choice(signs) if rng.random() < 0.7 else f" word{at}." for at in range(rng.randint(1, 20)))
        doubts(markup)
        assert re.findall(r"word\d+", repr(parse(markup))) == re.findall(r"word\d+", markup), markup
