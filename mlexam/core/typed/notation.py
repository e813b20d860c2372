"""Rewrites LaTeX, Unicode mathematics and console output into the one spelling that the grammar takes."""

import re
import unicodedata
from collections.abc import Callable

_Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]

_SYMBOLS = {
    "*": r"\\cdot|\\times|\\ast|[×✕✖⋅∙•∗]",
    "/": r"\\div|÷",
    "^": r"\*\*|ˆ",
    "%": r"\\%|(?i:per ?cent|pct|prozent|pour ?cent|por ?ciento|per ?cento|procent)\b",
    "≈": r"\\approx|\\simeq|\\sim|[≃≅≒≐]|~=|=~",
    "=": r"&=|:=|==?>|-+>|==|[→⇒≡]|\\Rightarrow|\\implies",
    "<": r"\\leq?|\\lt|[≤≦⩽]",
    ">": r"\\geq?|\\gt|[≥≧⩾]",
    "!=": r"\\neq?|≠",
    "±": r"\\pm|\\mp|\+/-|∓",
    " pi ": r"\\pi|π",
    " sqrt ": r"√",
    " sqrt[3] ": r"∛",
    ",": r"\{,\}",
    "(": r"\\\{",
    ")": r"\\\}",
}


def _symbol(plain: str, spellings: str) -> _Rule:
    # A command ends where its letters end: \le is not the start of \left.
    return re.compile(rf"(?:{spellings})(?!(?<=[a-zA-Z])[a-zA-Z])"), plain


def _script(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0]).replace("−", "-")


def _vulgar_fraction(match: re.Match[str]) -> str:
    return " " + unicodedata.normalize("NFKC", match[0]).replace("⁄", "}{").join(("frac{", "}"))


_CONSOLE: list[_Rule] = [
    (re.compile(r"^(?:(?:## )?\[1\] +(?=[-\d.])|Out ?\[\d+\]:|>>> )"), ""),
    (re.compile(r", ?(?:dtype|grad_fn|device|requires_grad)=[\w.<>':]+(?=[,)])"), ""),
    (re.compile(r"\b(?:np|numpy|math|torch)\.log\("), "ln("),
    (re.compile(r"\b(?:np|numpy|math|torch)\."), ""),
    (re.compile(r"\b(?:float|u?int)\d*\(([-\d.e+]+)\)|\bDecimal\('([-\d.E+]+)'\)"), r"(\1\2)"),
    (re.compile(r"\b(?:array|tensor)\(\[*([-\d.e+]+)\]*\)"), r"(\1)"),
    (re.compile(r"\b(?:Fraction|Rational)\((-?\d+), ?(\d+)\)"), r"(\1/\2)"),
]

_LATEX_LAYOUT: list[_Rule] = [
    (re.compile(r"\\left ?\||\\lvert"), " abs("),
    (re.compile(r"\\right ?\||\\rvert"), ")"),
    (re.compile(r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|boxed)(?![a-zA-Z])|\\!"), ""),
    (re.compile(r"^\\[(\[]|\\[)\]](?=\.?$)|^\$+|\\?\$+(?=\.?$)"), ""),
    (re.compile(r"\\\(|\\\)|\\?\$|\\[,;: ]"), " "),
    (re.compile(r"\\(?:text|textrm|textbf|mathrm|mathbf|operatorname) ?\{((?:[^{}]|\{,\})*)\}"), r" \1 "),
]

_MATHEMATICS: list[_Rule] = [
    (re.compile(r"[⁺⁻]?[⁰¹²³⁴-⁹]+"), lambda match: f"^{{{_script(match)}}}"),
    (re.compile(r"[₀-₉]+"), lambda match: f"_{{{_script(match)}}}"),
    (re.compile(r"[¼-¾⅐-⅞]"), _vulgar_fraction),
    # As in TeX, an argument without braces is one digit.
    (re.compile(r"\\[dtc]?frac ?(?:(\d)|\{([^{}]*)\}) ?(\d)"), r"\\frac{\1\2}{\3}"),
    (re.compile(r"\\[dtc]?frac ?(\d)"), r"\\frac{\1}"),
    (re.compile(r"\\[dtc]?(frac|binom)(?![a-z])"), r" \1"),
    (re.compile(r"\\(sqrt|ln|log|exp|tanh|max|min)(?![a-z])"), r" \1"),
    (re.compile(r"log_?(\d+)(?=[ ({])|log_(e)", re.IGNORECASE), r"log_{\1\2}"),
    (re.compile(r"(?<![a-zA-Z])l[db](?= ?[(\d])"), "log_{2}"),
    (re.compile(r" {2,}"), " "),
]

_RULES = [*_CONSOLE, *_LATEX_LAYOUT, *(_symbol(*symbol) for symbol in _SYMBOLS.items()), *_MATHEMATICS]


def plain_notation(text: str) -> str:
    """`text`, already tidied, with one spelling for each operation and relation."""
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text.strip()
