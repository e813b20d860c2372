"""Typesets a formula in the order and with the brackets that its author wrote."""

import re
import unicodedata
from collections.abc import Mapping

from mlexam.core.typed.formula_syntax import Node

_GREEK = frozenset(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi
    omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""".split()  # noqa: SIM905
)
_SIGNS = {"<": "<", "<=": r"\le", "==": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}
# These set their operands apart, so that brackets round them are not needed.
_ENCLOSING = {
    "divide": r"\frac{%s}{%s}",
    "binomial": r"\binom{%s}{%s}",
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
    "group": r"\left(%s\right)",
    "clause": r"\left(%s\right)",
}
_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("exp", "ln", "tanh", "min", "max")},
    **{name: rf"\operatorname{{{name}}}" for name in ("round", "sigmoid")},
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "normal_cdf": r"\Phi",
}
_SUBSCRIPTED = re.compile(r"(\D+?)_?(\d+)|([^_]+)_(.+)")
_PLAIN_NUMBER = re.compile(r"(?:[\d.]|\{,\})+")
_BRACES = re.compile(r"\{[^{}]*\}")

_Numbers = Mapping[str, str] | None


def typeset(node: Node, numbers: _Numbers) -> str:
    """`numbers` has the LaTeX to put in place of each variable; with None, they are set as symbols."""
    operation, operands = node.operation, node.operands
    if operation in _ENCLOSING:
        return _ENCLOSING[operation] % tuple(_unbracketed(operand, numbers) for operand in operands)
    if operation in _FUNCTIONS:
        return _FUNCTIONS[operation] + _bracketed(", ".join(typeset(operand, numbers) for operand in operands))
    match operation:
        case "number":
            return _number(node.text)
        case "name":
            return numbers[node.text] if numbers and node.text in numbers else _symbol(node.text)
        case "add" | "subtract":
            sign = "+" if operation == "add" else "-"
            return f"{_term(operands[0], numbers)} {sign} {_later_term(operands[1], numbers)}"
        case "multiply":
            return _product(_term(operands[0], numbers), _later_term(operands[1], numbers), numbers is None)
        case "negate":
            return "-" + _later_term(operands[0], numbers)
        case "power":
            return f"{_base(operands[0], numbers)}^{{{_unbracketed(operands[1], numbers)}}}"
        case "factorial":
            return _base(operands[0], numbers) + "!"
        case "not":
            return r"\text{not } " + typeset(operands[0], numbers)
        case "and" | "or":
            return rf" \text{{ {operation} }} ".join(typeset(operand, numbers) for operand in operands)
    first, *others = (typeset(operand, numbers) for operand in operands)
    return first + "".join(f" {_SIGNS[sign]} {side}" for sign, side in zip(node.text.split(), others, strict=True))


def with_decimal_commas(latex: str) -> str:
    """Arguments are then separated by semicolons."""
    return re.sub(r"(?<=\d)\.(?=\d)", "{,}", latex.replace(", ", "; "))


def _symbol(name: str) -> str:
    """`mu` is a Greek letter, `x1` and `x_1` have a subscript, `y_hat` an accent, and longer words are upright."""
    if parts := _SUBSCRIPTED.fullmatch(name):
        base, subscript = filter(None, parts.groups())
        if subscript in ("hat", "bar"):
            return rf"\{subscript}{{{_word(base)}}}"
        if len(base) == 1 or base in _GREEK:
            return f"{_word(base)}_{{{_word(subscript)}}}"
    return _word(name)


def _word(word: str) -> str:
    if len(word) == 1 and (letter := _greek_name(word)) in _GREEK:
        word = letter
    if word in _GREEK:
        return f"\\{word}"
    if word.isdigit() or (len(word) == 1 and word.isascii() and word.isalpha()):
        return word
    escaped = word.replace("_", r"\_")
    return rf"\mathrm{{{escaped}}}" if word.isascii() else rf"\text{{{escaped}}}"


def _greek_name(letter: str) -> str:
    # Unicode spells lambda without its b.
    name = unicodedata.name(letter, "").replace("LAMDA", "LAMBDA").rpartition(" ")[2]
    return name.capitalize() if letter.isupper() else name.lower()


def _number(digits: str) -> str:
    mantissa, _, exponent = digits.lower().partition("e")
    mantissa = ("0" if mantissa.startswith(".") else "") + mantissa.removesuffix(".")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def _bracketed(latex: str) -> str:
    return _ENCLOSING["group"] % latex


def _unbracketed(node: Node, numbers: _Numbers) -> str:
    return typeset(node.operands[0] if node.operation == "group" else node, numbers)


def _term(node: Node, numbers: _Numbers) -> str:
    """An operand of a sum or a product. A variable's number is bracketed if it is negative or is itself a sum."""
    latex = outside = typeset(node, numbers)
    if node.operation != "name":
        return latex
    while _BRACES.search(outside):
        outside = _BRACES.sub("", outside)
    return _bracketed(latex) if "-" in outside or "+" in outside else latex


def _later_term(node: Node, numbers: _Numbers) -> str:
    latex = _term(node, numbers)
    return _bracketed(latex) if latex.startswith("-") else latex


def _base(node: Node, numbers: _Numbers) -> str:
    latex = typeset(node, numbers)
    is_symbol = node.operation == "name" and not (numbers and node.text in numbers)
    stands_alone = is_symbol or node.operation in ("group", "abs", "floor", "ceil") or _PLAIN_NUMBER.fullmatch(latex)
    return latex if stands_alone else _bracketed(latex)


def _product(left: str, right: str, symbolic: bool) -> str:
    # Side by side, two words would run together, and 2 and a half would be a mixed number.
    needs_dot = right[0].isdigit() or right.startswith(r"\frac") or re.search(r"\\mathrm|\\text", left + right)
    return f"{left} {right}" if symbolic and not needs_dot else rf"{left} \cdot {right}"
