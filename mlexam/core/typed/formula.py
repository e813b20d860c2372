"""A lecturer's formula or condition: parsed once, then evaluated exactly and typeset as written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from itertools import pairwise
from numbers import Real
from typing import Any

from mlexam.core.exact import UNDEFINED, Exact, compare, exact, is_number
from mlexam.core.typed.displays import DISPLAYS, Column
from mlexam.core.typed.formula_latex import Numbers, Symbols, typeset
from mlexam.core.typed.formula_syntax import CONDITIONS, Expression, parse, walk
from mlexam.core.typed.list_functions import LIST_FUNCTIONS, MAX_ENTRIES
from mlexam.core.typed.lists import by_entry, depth, is_list, leaves
from mlexam.core.typed.literals import read_literal
from mlexam.core.typed.operations import CONSTANTS, OPERATIONS, bounded, settled
from mlexam.core.typed.symbolic import FUNCTIONS, Algebra, combined
from mlexam.errors import MlexamError, suggestion

_ORDERS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True, slots=True)
class Formula:
    """`names` are the variables that it uses, and `symbols` stay letters in its value.

    If it is `limited`, a value outside 10^±300 is refused, and so is a list that is too long.
    """

    text: str
    names: frozenset[str]
    _root: Expression
    limited: bool = True
    symbols: frozenset[str] = frozenset()

    @property
    def is_condition(self) -> bool:
        """Whether it plainly gives true or false rather than a number."""
        return self._root.operation in CONDITIONS

    @property
    def is_display(self) -> bool:
        """Whether it gives a table or a plot."""
        return self._root.operation in DISPLAYS

    @property
    def takes_whole_lists(self) -> bool:
        """Whether some list in it stands for itself, as in sort(x), and not for each of its entries."""
        return any(node.operation in LIST_FUNCTIONS for node in walk(self._root))

    @property
    def has_working_by_entry(self) -> bool:
        is_whole = self._root.operation in LIST_FUNCTIONS and self._root.operation != "matmul"
        return not (is_whole or self.is_condition)

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """A number, a truth, a list, a formula or a display. 0/0 is UNDEFINED, and other failures ArithmeticError."""
        if missing := sorted(name for name in self.names if name not in values):
            raise MlexamError(f"The formula '{self.text}' needs '{missing[0]}'. {suggestion(missing[0], values)}")
        return by_entry(lambda value: settled(value) if is_number(value) else value, self._at(values).of(self._root))

    def latex(self, symbols: Mapping[str, str] | None = None, indexes: Mapping[str, str] | None = None) -> str:
        """The formula in `symbols`, or else in its own names."""
        return typeset(self._root, Symbols(symbols or {}, indexes or {}))

    def working(self, values: Mapping[str, Any], put: Callable[[Any], str], entry: tuple[int, ...] = ()) -> str:
        """The formula, or one `entry` of a list, with what `put` writes for each number in place of its name."""
        known = {name: values[name] for name in values if name not in self.symbols}
        return typeset(self._root, Numbers(known, self._at(values).of, put, entry, self.is_condition))

    def _at(self, values: Mapping[str, Any]) -> "_Evaluation":
        letters = {name: Algebra(name) for name in (*self.symbols, *CONSTANTS)} if self.symbols else CONSTANTS
        own = {name: values[name] for name in values if name not in self.symbols}
        return _Evaluation(letters | own, self.limited, bool(self.symbols))


@dataclass(frozen=True, slots=True)
class _Evaluation:
    """If `symbolic`, the likes of sqrt(2) stay as written. If `lenient`, an entry that fails is UNDEFINED."""

    values: Mapping[str, Any]
    limited: bool
    symbolic: bool
    lenient: bool = False

    def of(self, node: Expression) -> Any:
        operation = node.operation
        match operation:
            case "number":
                return _literal(node.text)
            case "text":
                return node.text
            case "name":
                return self._checked(self.values[node.text])
            case "group" | "clause":
                return self.of(node.operands[0])
            case "and" | "or" | "if":
                return self._conditional(operation, *node.operands)
            case "substitute":
                return self._substituted(node)
        if operation in DISPLAYS:
            return self._named(operation, DISPLAYS[operation], *self._columns(node))
        operands = [self.of(operand) for operand in node.operands]
        if operation in LIST_FUNCTIONS:
            return self._checked(self._named(operation, LIST_FUNCTIONS[operation], self._apply, *operands))
        if node.is_summary:
            return self._summary(operation, leaves(operands[0]))
        if operation == "compare":
            return self._by_entry(partial(_in_order, node.text.split()), *operands)
        if operation == "not":
            return by_entry(lambda value: not _truth(value), *operands)
        return self._by_entry(partial(self._apply, operation), *operands)

    def _checked(self, value: Any) -> Any:
        if self.limited and is_list(value) and len(leaves(value)) > MAX_ENTRIES:
            raise OverflowError(f"a list has more than {MAX_ENTRIES} entries")
        if is_list(value) or isinstance(value, Mapping):
            return tuple(map(self._checked, value.values() if isinstance(value, Mapping) else value))
        if not (is_number(value) or isinstance(value, Real)) or isinstance(value, bool) or value is UNDEFINED:
            return value
        return bounded(exact(value)) if self.limited else exact(value)

    def _by_entry(self, function: Callable[..., Any], *operands: Any) -> Any:
        # R would pair the list with each column, and NumPy with each row.
        if self.limited and {1, 2} <= set(map(depth, operands)):
            raise ArithmeticError("a list and a matrix do not pair up. For their product, write @")
        return by_entry(function, *operands)

    def _apply(self, operation: str, *operands: Any) -> Any:
        numbers = [_as_number(each) for each in operands]
        if any(number is UNDEFINED for number in numbers) or (operation == "divide" and not any(numbers)):
            return UNDEFINED
        try:
            if any(isinstance(number, Algebra) for number in numbers):
                return combined(operation, *numbers)
            result = OPERATIONS[operation](*numbers)
            result = bounded(exact(result)) if self.limited else exact(result)
        except ArithmeticError:
            if self.lenient:
                return UNDEFINED
            raise
        stays = self.symbolic and (operation in FUNCTIONS or operation == "power") and not settled(result).is_Rational
        return combined(operation, *numbers) if stays and all(number.is_Rational for number in numbers) else result

    def _summary(self, operation: str, entries: list[Any]) -> Any:
        match operation:
            case "all" | "any":
                return (all if operation == "all" else any)(map(_truth, entries))
            case "count":
                return exact(sum(entry is not False for entry in entries))
            case "product":
                return reduce(partial(self._apply, "multiply"), entries, exact(1))
        if not entries and operation != "sum":
            raise ArithmeticError(f"an empty list has no {operation}")
        return self._apply(operation, *entries)

    def _conditional(self, operation: str, first: Expression, *others: Expression) -> Any:
        # Lazy, so that "b != 0 and a/b > 1" and "if(p > 0, p * ln(p), 0)" are safe.
        holds = by_entry(_truth, self.of(first))
        if operation == "if" and not is_list(holds):
            return self.of(others[0] if holds else others[1])
        if operation == "if":
            branches = map(replace(self, lenient=True).of, others)
            return self._by_entry(lambda truth, yes, no: yes if truth else no, holds, *branches)
        if holds is (decisive := operation == "or"):
            return holds
        return self._by_entry(lambda left, right: left if left is decisive else _truth(right), holds, self.of(*others))

    def _substituted(self, node: Expression) -> Any:
        formula, *numbers = map(self.of, node.operands)
        if not isinstance(formula, Algebra):
            return formula
        letters = {name: Algebra(name) for name in formula.names if self.symbolic or name not in CONSTANTS}
        values = CONSTANTS | letters | dict(zip(node.text.split(), numbers, strict=True))
        return replace(self, values=values).of(formula.tree)

    def _columns(self, node: Expression) -> list[Column]:
        columns, labels = list[Column](), list[str]()
        for operand in node.operands:
            if operand.operation == "text":
                labels.append(operand.text)
            else:
                columns.append(Column(self.of(operand), operand.text if not operand.operands else "", tuple(labels)))
                labels.clear()
        return columns

    @staticmethod
    def _named(operation: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except ArithmeticError as error:
            name = {"matmul": "@", "list": "[...]", "index": "[...]"}.get(operation, operation)
            raise ArithmeticError(f"in {name}, {error}") from None


def parse_formula(text: str, variables: Collection[str] | None = None, symbols: Collection[str] = ()) -> Formula:
    """Raises MlexamError with the column at fault.

    With `variables`, any name but those and the `symbols` is refused. One called `e` or `pi` replaces the constant.
    """
    root = parse(text, variables if variables is None else [*variables, *symbols])
    used = {node.text for node in walk(root) if node.operation == "name"}.difference(symbols)
    names = frozenset(name for name in used if name not in CONSTANTS or name in (variables or ()))
    return Formula(text, names, root, symbols=frozenset(symbols))


def algebra(text: str, /, **values: Any) -> Any:
    """The value for a formula part. `algebra("a + b * x", a=2, b=3)` is 2 + 3x: any other name stays a symbol."""
    return parse_formula(text, values, parse_formula(text).names.difference(values)).evaluate(values)


@lru_cache(maxsize=1024)
def _literal(digits: str) -> Exact:
    return bounded(exact(read_literal(digits).value))


def _as_number(value: Any) -> Any:
    """A truth counts as 1 or 0."""
    if not (is_number(value) or isinstance(value, Algebra | bool)):
        raise ArithmeticError(f"'{value}' is not a number")
    return exact(value) if isinstance(value, bool) else value


def _truth(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ArithmeticError("a number stands where a condition is needed. Compare it, as in x > 0")
    return value


def _in_order(signs: list[str], *sides: Any) -> bool:
    if any(isinstance(side, Algebra) for side in sides):
        raise ArithmeticError("a condition needs numbers, not symbols. Use min, max, abs or sign")

    def holds(sign: str, left: Any, right: Any) -> bool:
        if isinstance(left, str) and isinstance(right, str) and sign in ("==", "!="):
            return (left == right) is (sign == "==")
        return compare(_as_number(left), _as_number(right)) in _ORDERS[sign]

    return all(holds(sign, *pair) for sign, pair in zip(signs, pairwise(sides), strict=True))
