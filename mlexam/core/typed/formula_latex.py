"""Typesets a formula in the order and with the brackets that its author wrote."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlexam.core.typed.formula_syntax import Expression
from mlexam.core.typed.lists import entry_at, positions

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
_SUMMARIES = {
    "sum": r"\sum @",
    "product": r"\prod @",
    "mean": r"\frac{1}{n} \sum @",
    "count": "n",
    "min": r"\min @",
    "max": r"\max @",
}
_SUBSCRIPTED = re.compile(r"(\D+?)_?(\d+)|([^_]+)_(.+)")
_PLAIN_NUMBER = re.compile(r"(?:[\d.]|\{,\})+")


@dataclass(frozen=True)
class Symbols:
    """Sets names as symbols. `indexes` has, for some lists, the index to print under a sum."""

    symbols: Mapping[str, str]
    indexes: Mapping[str, str]

    def name(self, name: str) -> str:
        return self.symbols.get(name) or symbol(name)

    def summary(self, node: Expression) -> str:
        (operand,) = node.operands
        body = typeset(operand, self)
        index = next(filter(None, map(self.indexes.get, _outside_summaries(operand))), "")
        under = f"_{{{index}}} " if index else " "
        return _SUMMARIES[node.operation].replace(" @", under + (_bracketed(body) if _is_sum(operand) else body))


@dataclass(frozen=True)
class Numbers:
    """Sets names as their numbers, at one `entry` of the lists. Whoever fills in `put` brackets what needs it."""

    values: Mapping[str, Any]
    put: Callable[[Any], str]
    entry: tuple[int, ...]

    def name(self, name: str) -> str:
        return self.put(entry_at(self.values[name], self.entry)) if name in self.values else symbol(name)

    def summary(self, node: Expression) -> str:
        (operand,) = node.operands
        shapes = [positions(self.values.get(name)) for name in _outside_summaries(operand)]
        entries = [replace(self, entry=entry) for entry in max(shapes, key=len, default=[()])]
        terms = [typeset(operand, entry) for entry in entries]
        if node.operation in ("min", "max"):
            return _FUNCTIONS[node.operation] + _bracketed(", ".join(terms))
        if _is_sum(operand):
            terms = list(map(_bracketed, terms))
        added = " + ".join(_bracketed(term) if at and term.startswith("-") else term for at, term in enumerate(terms))
        forms = {"sum": added, "product": r" \cdot ".join(terms), "mean": rf"\frac{{{added}}}{{{len(terms)}}}"}
        return forms.get(node.operation, str(len(terms))) or "0"


_Names = Symbols | Numbers


def typeset(node: Expression, names: _Names) -> str:
    operation, operands = node.operation, node.operands
    if node.is_summary:
        return names.summary(node)
    if operation in _ENCLOSING:
        return _ENCLOSING[operation] % tuple(_unbracketed(operand, names) for operand in operands)
    if operation in _FUNCTIONS:
        return _FUNCTIONS[operation] + _bracketed(", ".join(typeset(operand, names) for operand in operands))
    match operation:
        case "number":
            return _number(node.text)
        case "name":
            return names.name(node.text)
        case "add" | "subtract":
            sign = "+" if operation == "add" else "-"
            return f"{typeset(operands[0], names)} {sign} {_later_term(operands[1], names)}"
        case "multiply":
            return _product(_term(operands[0], names), _later_term(operands[1], names), isinstance(names, Symbols))
        case "negate":
            return "-" + _later_term(operands[0], names)
        case "power":
            return f"{_base(operands[0], names)}^{{{_unbracketed(operands[1], names)}}}"
        case "factorial":
            return _base(operands[0], names) + "!"
        case "not":
            return r"\text{not } " + typeset(operands[0], names)
        case "and" | "or":
            return rf" \text{{ {operation} }} ".join(typeset(operand, names) for operand in operands)
    first, *others = (typeset(operand, names) for operand in operands)
    return first + "".join(f" {_SIGNS[sign]} {side}" for sign, side in zip(node.text.split(), others, strict=True))


def subscripted(latex: str, subscript: str) -> str:
    if "_@" in latex:
        return latex.replace("_@", f"_{{{subscript}}}")
    return f"{{{latex}}}_{{{subscript}}}" if "_" in latex else f"{latex}_{{{subscript}}}"


def _outside_summaries(node: Expression) -> Iterator[str]:
    """The names that decide how many entries `node` has."""
    if node.operation == "name":
        yield node.text
    elif not node.is_summary:
        yield from (name for operand in node.operands for name in _outside_summaries(operand))


def _is_sum(node: Expression) -> bool:
    return node.operation in ("add", "subtract")


def symbol(name: str) -> str:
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


def _unbracketed(node: Expression, names: _Names) -> str:
    return typeset(node.operands[0] if node.operation == "group" else node, names)


def _term(node: Expression, names: _Names) -> str:
    """An operand of a sum or a product."""
    latex = typeset(node, names)
    return _bracketed(latex) if node.operation == "sum" and isinstance(names, Numbers) else latex


def _later_term(node: Expression, names: _Names) -> str:
    latex = _term(node, names)
    return _bracketed(latex) if latex.startswith("-") else latex


def _base(node: Expression, names: _Names) -> str:
    latex = typeset(node, names)
    is_name = node.operation == "name" and "^" not in latex
    stands_alone = is_name or node.operation in ("group", "abs", "floor", "ceil") or _PLAIN_NUMBER.fullmatch(latex)
    return latex if stands_alone else _bracketed(latex)


def _product(left: str, right: str, symbolic: bool) -> str:
    # Side by side, two words would run together, and 2 and a half would be a mixed number.
    needs_dot = right[0].isdigit() or right.startswith(r"\frac") or re.search(r"\\mathrm|\\text", left + right)
    are_bracketed = left.endswith(r"\right)") and right.startswith(r"\left(")
    return f"{left} {right}" if are_bracketed or (symbolic and not needs_dot) else rf"{left} \cdot {right}"
