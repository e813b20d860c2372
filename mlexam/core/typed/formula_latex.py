"""Typesets a formula in the order and with the brackets that its author wrote."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlexam.core.typed.formula_syntax import Expression
from mlexam.core.typed.list_functions import LIST_FUNCTIONS, factor_pairs
from mlexam.core.typed.lists import entry_at, is_list, positions
from mlexam.core.typed.symbolic import Algebra

GREEK = frozenset(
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
_LETTERS = {"t": "t", "chi2": r"\chi^2", "f": "F", "binomial": r"\mathrm{Bin}", "poisson": r"\mathrm{Poisson}"}
_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("exp", "ln", "tanh", "min", "max", "sin", "cos", "tan", "det")},
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "normal_cdf": r"\Phi",
    "normal_pdf": r"\varphi",
    "normal_quantile": r"\Phi^{-1}",
}
# The first argument is the variable, and the others are the distribution's parameters.
_DISTRIBUTIONS = {
    **{f"{name}_cdf": rf"F_{{{letter}(@)}}" for name, letter in _LETTERS.items()},
    **{f"{name}_quantile": rf"F_{{{letter}(@)}}^{{-1}}" for name, letter in _LETTERS.items()},
    **{f"{name}_pmf": rf"f_{{{letter}(@)}}" for name, letter in _LETTERS.items()},
}
_SUPERSCRIPTS = {"transpose": r"\top", "inverse": "-1"}
_SUMMARIES = {
    "sum": r"\sum @",
    "product": r"\prod @",
    "mean": r"\frac{1}{n} \sum @",
    "count": "n",
    "min": r"\min @",
    "max": r"\max @",
    "all": r"\operatorname{all} @",
    "any": r"\operatorname{any} @",
}
# A fraction or a root cannot be broken across lines, so a sum of more pieces than this is given there as its value.
_FULL_LINE = 36
_MOST_LINES = 12
_SUBSCRIPTED = re.compile(r"(\D+?)_?(\d+)|([^_]+)_(.+)")
_PLAIN_NUMBER = re.compile(r"(?:[\d.]|\{,\})+")


@dataclass(frozen=True)
class Symbols:
    """Sets names as symbols. `indexes` has, for some lists, the index to print under a sum."""

    symbols: Mapping[str, str]
    indexes: Mapping[str, str]
    in_summary: bool = False

    def name(self, name: str) -> str:
        return self.symbols.get(name) or symbol(name)

    def summary(self, node: Expression) -> str:
        (operand,) = node.operands
        if self.in_summary and (node.operation, operand.operation) == ("mean", "name"):
            return rf"\bar{{{symbol(operand.text)}}}"
        body = typeset(operand, replace(self, in_summary=True))
        index = next(filter(None, map(self.indexes.get, _outside_summaries(operand))), "")
        under = f"_{{{index}}} " if index else " "
        form = r"\# @" if node.operation == "count" and _is_selection(operand) else _SUMMARIES[node.operation]
        return form.replace(" @", under + (_bracketed(body) if _is_sum(operand) else body))

    def whole(self, node: Expression) -> str:
        """An operation on whole lists."""
        return _on_lists(node, [typeset(operand, self) for operand in node.operands])


@dataclass(frozen=True)
class Numbers:
    """Sets names as their numbers, at one `entry` of the lists. Whoever fills in `put` brackets what needs it."""

    values: Mapping[str, Any]
    value_of: Callable[[Expression], Any]
    put: Callable[[Any], str]
    entry: tuple[int, ...]
    in_summary: bool = False
    on_one_line: bool = False

    def name(self, name: str) -> str:
        return self._put(self.values[name]) if name in self.values else symbol(name)

    def whole(self, node: Expression) -> str:
        value = self.value_of(node)
        if node.operation == "matmul" and not self.in_summary:
            pairs = factor_pairs(self.value_of(node.operands[0]), self.value_of(node.operands[1]), self.entry)
            if len(pairs) * 4 > _FULL_LINE:
                return self._put(value)
            return " + ".join(rf"{self._put(left)} \cdot {self._put(right)}" for left, right in pairs)
        is_long = len(positions(self.value_of(node.operands[0]))) > _FULL_LINE / 2
        if self.entry or is_list(value) or is_long or node.operation == "index":
            return self._put(value)
        lists = [self.put(self.value_of(operand)) for operand in node.operands]
        return _name(node.operation) + lists[0] if len(lists) == 1 else _on_lists(node, lists)

    def _put(self, value: Any) -> str:
        latex = self.put(value := entry_at(value, self.entry))
        return _bracketed(latex) if isinstance(value, Algebra) and value.tree.operands else latex

    def summary(self, node: Expression) -> str:
        (operand,) = node.operands
        if self.in_summary or node.operation == "count" or (self.entry and node.operation == "mean"):
            return self._put(self.value_of(node))
        entries = [replace(self, entry=entry, in_summary=True) for entry in positions(self.value_of(operand))]
        lines = 1 if self.on_one_line or node.operation == "mean" else _MOST_LINES
        if len(entries) * (operand.size + 1) > _FULL_LINE * lines:
            value = self.value_of(node)
            is_mean = node.operation == "mean" and not isinstance(value, Algebra)
            return rf"\frac{{{self.put(value * len(entries))}}}{{{len(entries)}}}" if is_mean else self._put(value)
        terms = [typeset(operand, entry) for entry in entries]
        if node.operation in ("min", "max", "all", "any"):
            return _call(node.operation, terms)
        if _is_sum(operand):
            terms = list(map(_bracketed, terms))
        added = " + ".join(_bracketed(term) if at and term.startswith("-") else term for at, term in enumerate(terms))
        forms = {"sum": added, "product": r" \cdot ".join(terms), "mean": rf"\frac{{{added}}}{{{len(terms)}}}"}
        return forms[node.operation] or "0"


_Names = Symbols | Numbers


def typeset(node: Expression, names: _Names) -> str:
    operation, operands = node.operation, node.operands
    if node.is_summary:
        return names.summary(node)
    if operation in _ENCLOSING:
        names = replace(names, on_one_line=True) if isinstance(names, Numbers) and operation != "group" else names
        return _ENCLOSING[operation] % tuple(_unbracketed(operand, names) for operand in operands)
    if operation in LIST_FUNCTIONS:
        return names.whole(node)
    match operation:
        case "number":
            return _number(node.text)
        case "name":
            return names.name(node.text)
        case "text":
            return r"\text{" + re.sub(r"[\\{}$&#^_%~]", " ", node.text) + "}"
        case "substitute":
            formula, *values = (typeset(operand, names) for operand in operands)
            where = ", ".join(
                f"{symbol(name)} = {value}" for name, value in zip(node.text.split(), values, strict=True)
            )
            return rf"{formula}\big|_{{{where}}}"
        case "if":
            return _conditional(node, names)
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
    parts = [typeset(operand, names) for operand in operands]
    if operation != "compare":
        return _call(operation, parts)
    return parts[0] + "".join(
        f" {_SIGNS[sign]} {side}" for sign, side in zip(node.text.split(), parts[1:], strict=True)
    )


def _call(function: str, arguments: list[str]) -> str:
    if function in _DISTRIBUTIONS:
        return _DISTRIBUTIONS[function].replace("@", ", ".join(arguments[1:])) + _bracketed(arguments[0])
    return _name(function) + _bracketed(", ".join(arguments))


def _name(function: str) -> str:
    return _FUNCTIONS.get(function) or r"\operatorname{" + function.replace("_", r"\,") + "}"


def _conditional(node: Expression, names: _Names) -> str:
    if isinstance(names, Numbers):  # The other branch may have no value.
        chosen = node.operands[1 if entry_at(names.value_of(node.operands[0]), names.entry) else 2]
        return _bracketed(typeset(chosen, names)) if _is_sum(chosen) else typeset(chosen, names)
    test, yes, no = (typeset(operand, names) for operand in node.operands)
    return rf"\begin{{cases}} {yes} & \text{{if }} {test} \\ {no} & \text{{otherwise}} \end{{cases}}"


def _on_lists(node: Expression, operands: list[str]) -> str:
    first = (
        _bracketed(operands[0]) if node.operands[0].operands and node.operands[0].operation != "group" else operands[0]
    )
    match node.operation:
        case "list":
            return _bracketed(", ".join(operands))
        case "matmul":
            return r" \cdot ".join(operands)
        case "transpose" | "inverse":
            return f"{{{first}}}^{{{_SUPERSCRIPTS[node.operation]}}}"
        case "index":
            return subscripted(first, ", ".join(operands[1:]))
        case "seq":
            return r", \dots, ".join(operands).join("()")
    return _call(node.operation, operands)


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
    """Whether it needs brackets as a factor or under a sum."""
    return node.operation in ("add", "subtract", "compare", "and", "or")


def _is_selection(node: Expression) -> bool:
    return node.operation in ("compare", "and", "or", "not", "clause", "index", "unique")


def symbol(name: str) -> str:
    """`mu` is a Greek letter, `x1` and `x_1` have a subscript, `y_hat` an accent, and longer words are upright."""
    if parts := _SUBSCRIPTED.fullmatch(name):
        base, subscript = filter(None, parts.groups())
        if subscript in ("hat", "bar"):
            return rf"\{subscript}{{{_word(base)}}}"
        if len(base) == 1 or base in GREEK:
            return f"{_word(base)}_{{{_word(subscript)}}}"
    return _word(name)


def _word(word: str) -> str:
    if len(word) == 1 and (letter := greek_name(word)) in GREEK:
        word = letter
    if word in GREEK:
        return f"\\{word}"
    if word.isdigit() or (len(word) == 1 and word.isascii() and word.isalpha()):
        return word
    escaped = word.replace("_", r"\_")
    return rf"\mathrm{{{escaped}}}" if word.isascii() else rf"\text{{{escaped}}}"


def greek_name(letter: str) -> str:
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
    return _bracketed(latex) if node.operation in ("sum", "matmul") and isinstance(names, Numbers) else latex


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
