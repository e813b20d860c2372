"""A lecturer's formula or condition: parsed once, then evaluated exactly and typeset as written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Any

from mlexam.core.exact import UNDEFINED, Exact, compare, exact
from mlexam.core.typed.formula_latex import Numbers, Symbols, typeset
from mlexam.core.typed.formula_syntax import CONDITIONS, Expression, parse, walk
from mlexam.core.typed.lists import by_entry, leaves
from mlexam.core.typed.literals import read_literal
from mlexam.core.typed.operations import CONSTANTS, OPERATIONS, bounded, settled
from mlexam.errors import MlexamError, suggestion

_ORDERS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True, slots=True)
class Formula:
    """`names` are the variables that it uses. If it is `limited`, a value outside 10^±300 is refused."""

    text: str
    names: frozenset[str]
    _root: Expression
    limited: bool = True

    @property
    def is_condition(self) -> bool:
        """Whether it gives true or false rather than a number."""
        return self._root.operation in CONDITIONS

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """A number, a list or a truth. 0/0 is UNDEFINED, and any other failure raises ArithmeticError."""
        if missing := sorted(name for name in self.names if name not in values):
            raise MlexamError(f"The formula '{self.text}' needs '{missing[0]}'. {suggestion(missing[0], values)}")
        if self.is_condition:
            return self._holds(self._root, values)
        return by_entry(settled, self._value(self._root, values))

    def latex(self, symbols: Mapping[str, str] | None = None, indexes: Mapping[str, str] | None = None) -> str:
        """The formula in `symbols`, or else in its own names."""
        return typeset(self._root, Symbols(symbols or {}, indexes or {}))

    def working(self, values: Mapping[str, Any], put: Callable[[Any], str], entry: tuple[int, ...] = ()) -> str:
        """The formula, or one `entry` of a list, with what `put` writes for each number in place of its name."""
        return typeset(self._root, Numbers(values, put, entry))

    def _value(self, node: Expression, values: Mapping[str, Any]) -> Any:
        match node.operation:
            case "number":
                return _literal(node.text)
            case "name":
                return by_entry(self._number, values[node.text]) if node.text in values else CONSTANTS[node.text]
            case "group":
                return self._value(node.operands[0], values)
        operands = [self._value(operand, values) for operand in node.operands]
        if node.operation == "product":
            return reduce(partial(self._apply, "multiply"), leaves(operands[0]), exact(1))
        if node.is_summary:
            return self._apply(node.operation, *leaves(operands[0]))
        return by_entry(partial(self._apply, node.operation), *operands)

    def _number(self, value: Any) -> Exact:
        return bounded(exact(value)) if self.limited and value is not UNDEFINED else exact(value)

    def _apply(self, operation: str, *numbers: Exact) -> Exact:
        if (operation == "divide" and not any(numbers)) or any(number is UNDEFINED for number in numbers):
            return UNDEFINED
        return self._number(OPERATIONS[operation](*numbers))

    def _holds(self, node: Expression, values: Mapping[str, Exact]) -> bool:
        # Lazy, so that "b != 0 and a/b > 1" is safe.
        truths = (self._holds(operand, values) for operand in node.operands)
        match node.operation:
            case "or":
                return any(truths)
            case "and" | "clause":
                return all(truths)
            case "not":
                return not all(truths)
        sides = pairwise(self._value(operand, values) for operand in node.operands)
        return all(compare(*pair) in _ORDERS[sign] for sign, pair in zip(node.text.split(), sides, strict=True))


def parse_formula(text: str, variables: Collection[str] | None = None) -> Formula:
    """Raises MlexamError with the column at fault.

    With `variables`, any other name is refused, and a variable called `e` or `pi` replaces the constant.
    """
    root = parse(text, variables)
    used = {node.text for node in walk(root) if node.operation == "name"}
    return Formula(text, frozenset(name for name in used if name not in CONSTANTS or name in (variables or ())), root)


@lru_cache(maxsize=1024)
def _literal(digits: str) -> Exact:
    return bounded(exact(read_literal(digits).value))
