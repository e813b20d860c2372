"""A lecturer's formula or condition: parsed once, then evaluated exactly and typeset as written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from mlexam.core.exact import Exact, compare, exact
from mlexam.core.typed.formula_latex import typeset, with_decimal_commas
from mlexam.core.typed.formula_syntax import CONDITIONS, Node, parse, walk
from mlexam.core.typed.literals import read_literal
from mlexam.core.typed.operations import CONSTANTS, apply, bounded, settled
from mlexam.errors import MlexamError, suggestion

_ORDERS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True, slots=True)
class Formula:
    """`names` are the variables that it uses."""

    text: str
    names: frozenset[str]
    _root: Node

    @property
    def is_condition(self) -> bool:
        """Whether it gives true or false rather than a number."""
        return self._root.operation in CONDITIONS

    def evaluate(self, values: Mapping[str, Exact]) -> Exact | bool:
        """Raises ArithmeticError where the formula is undefined or out of range."""
        if missing := sorted(name for name in self.names if name not in values):
            raise MlexamError(f"The formula '{self.text}' needs '{missing[0]}'. {suggestion(missing[0], values)}")
        return _holds(self._root, values) if self.is_condition else settled(_value(self._root, values))

    def latex(self, substitute: Callable[[str], str] | None = None, decimal_mark: str = ".") -> str:
        """The formula in symbols or, with `substitute`, with the LaTeX that it gives in place of each variable."""
        numbers = None if substitute is None else {name: substitute(name) for name in sorted(self.names)}
        latex = typeset(self._root, numbers)
        return with_decimal_commas(latex) if decimal_mark == "," else latex


def parse_formula(text: str, variables: Collection[str] | None = None) -> Formula:
    """Raises MlexamError with the column at fault.

    With `variables`, any other name is refused, and a variable called `e` or `pi` replaces the constant.
    """
    root = parse(text, variables)
    used = {node.text for node in walk(root) if node.operation == "name"}
    return Formula(text, frozenset(name for name in used if name not in CONSTANTS or name in (variables or ())), root)


def _value(node: Node, values: Mapping[str, Exact]) -> Exact:
    match node.operation:
        case "number":
            return bounded(exact(read_literal(node.text).value))
        case "name":
            return bounded(exact(values[node.text])) if node.text in values else CONSTANTS[node.text]
        case "group":
            return _value(node.operands[0], values)
    return apply(node.operation, *(_value(operand, values) for operand in node.operands))


def _holds(node: Node, values: Mapping[str, Exact]) -> bool:
    # Lazy, so that "b != 0 and a/b > 1" is safe.
    truths = (_holds(operand, values) for operand in node.operands)
    match node.operation:
        case "or":
            return any(truths)
        case "and" | "clause":
            return all(truths)
        case "not":
            return not all(truths)
    sides = pairwise(_value(operand, values) for operand in node.operands)
    return all(compare(*pair) in _ORDERS[sign] for sign, pair in zip(node.text.split(), sides, strict=True))
