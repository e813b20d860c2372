"""A formula in symbols as a value: the key of a formula part, or a student's answer to it."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, Self

from mlexam.core.exact import REAL_DIGITS, UNDEFINED, Exact, approximate, exact
from mlexam.core.numerals import short_decimal
from mlexam.core.typed.characters import MAX_LENGTH
from mlexam.core.typed.formula_syntax import MAX_DEPTH, Expression, parse, walk
from mlexam.core.typed.operations import apply

FUNCTIONS = frozenset(
    """sqrt exp ln log2 log10 abs sign floor ceil min max tanh sigmoid sin cos tan normal_cdf""".split()  # noqa: SIM905
)
"""Those that a symbol can stand in."""
_TOO_LONG = "the formula is too long"
# How each operator is written, how tightly it binds, and how tightly each of its operands must.
_OPERATORS: dict[str, tuple[str, int, tuple[int, ...]]] = {
    "add": ("{} + {}", 1, (1, 1)),
    "subtract": ("{} - {}", 1, (1, 2)),
    "multiply": ("{}*{}", 2, (2, 2)),
    "divide": ("{}/{}", 2, (2, 4)),
    "negate": ("-{}", 2, (2,)),
    "power": ("{}^{}", 4, (5, 5)),
    "group": ("({})", 5, (0,)),
}


class Algebra(str):
    """Its text is in the grammar of lecturers' formulas, so it is stored, hashed and printed as any text."""

    @classmethod
    def of(cls, tree: Expression) -> Self:
        if len(formula := cls(_text(tree))) > MAX_LENGTH:
            raise OverflowError(_TOO_LONG)
        formula.tree = tree
        return formula

    @cached_property
    def tree(self) -> Expression:
        return parse(self, None)

    @property
    def names(self) -> frozenset[str]:
        """Its symbols, with `e` and `pi` if it has them."""
        return frozenset(each.text for each in walk(self.tree) if each.operation == "name")


def leaf(operation: str, text: str) -> Expression:
    return Expression(operation, (), 1, text)


def node(operation: str, *operands: Expression) -> Expression:
    """An operation, with brackets round the operands that need them."""
    needed = _OPERATORS[operation][2] if operation in _OPERATORS else (0,) * len(operands)
    parts = tuple(
        node("group", each) if _binding(each) < least or (at and least and _text(each)[0] == "-") else each
        for at, (each, least) in enumerate(zip(operands, needed, strict=True))
    )
    depth, size = 1 + max(each.depth for each in parts), 1 + sum(each.size for each in parts)
    if depth > MAX_DEPTH or size > MAX_LENGTH:
        raise OverflowError(_TOO_LONG)
    return Expression(operation, parts, 1, "", depth, size)


def tree_of(value: Any) -> Expression:
    """`value` is a formula or a number."""
    if isinstance(value, Algebra):
        return value.tree
    if value is UNDEFINED:
        raise ArithmeticError("a value is undefined")
    number = approximate(value)
    if number < 0:
        return node("negate", tree_of(-value))
    if exact(value).is_Rational and number.denominator < 1000 and not short_decimal(number, REAL_DIGITS):
        return node("divide", *(leaf("number", str(part)) for part in number.as_integer_ratio()))
    digits = short_decimal(number, REAL_DIGITS) or f"{Decimal(str(exact(value).evalf(REAL_DIGITS))):f}"
    return leaf("number", digits)


def combined(operation: str, *operands: Any) -> Any:
    """`operation` on formulas and numbers, as a person writes it: no term of 0, no factor of 1, no `+ -`."""
    if operation in ("sum", "mean"):
        total = reduce(lambda left, right: combined("add", left, right), operands)
        return total if operation == "sum" else combined("divide", total, exact(len(operands)))
    if operation not in _OPERATORS and operation not in FUNCTIONS:
        raise ArithmeticError(f"{operation} needs numbers, not symbols")
    if operation in _OPERATORS and operation != "power" and not any(isinstance(each, Algebra) for each in operands):
        return apply(operation, *operands)
    match operation, *operands:
        case ("multiply", 0, _) | ("multiply", _, 0) | ("divide", 0, _):
            return exact(0)
        case ("add", 0, other) | ("add" | "subtract", other, 0) | ("multiply", 1, other):
            return other
        case ("multiply" | "divide" | "power", other, 1):
            return other
        case ("subtract", 0, other) | ("multiply", -1, other) | ("multiply", other, -1):
            return combined("negate", other)
        case ("multiply", Algebra() as other, factor) if not isinstance(factor, Algebra):
            return combined(operation, factor, other)
    *first, last = map(tree_of, operands)
    if operation in ("add", "subtract", "negate") and (positive := _without_minus(last)):
        opposite = "subtract" if operation == "add" else "add"
        return Algebra.of(node(opposite, *first, positive) if first else positive)
    if operation == "multiply" and (scaled := _with_factor(last, operands[0])) is not None:
        return scaled
    return Algebra.of(node(operation, *first, last))


def constants(tree: Expression) -> Iterator[Expression]:
    """The numbers in `tree`, from left to right. A fraction is one number, and a power such as a square is none."""
    if number_of(tree) is not None:
        yield tree
    for at, operand in enumerate(tree.operands if number_of(tree) is None else ()):
        if not (at and tree.operation == "power" and _is_whole_or_fraction(operand)):
            yield from constants(operand)


def with_constants(tree: Expression, change: Callable[[Expression], Expression]) -> Expression:
    chosen = set(map(id, constants(tree)))

    def changed(part: Expression) -> Expression:
        if id(part) in chosen:
            return change(part)
        return node(part.operation, *map(changed, part.operands)) if part.operands else part

    return changed(tree)


def number_of(tree: Expression) -> Fraction | None:
    """The value of a number, or of a fraction of two whole ones."""
    if tree.operation == "divide" and all(each.text.isdigit() for each in tree.operands):
        top, bottom = (int(each.text) for each in tree.operands)
        return Fraction(top, bottom) if bottom else None
    return Fraction(tree.text) if tree.operation == "number" else None


def _is_whole_or_fraction(tree: Expression) -> bool:
    return all(each.text.isdigit() for each in walk(tree) if not each.operands)


def _binding(tree: Expression) -> int:
    return _OPERATORS[tree.operation][1] if tree.operation in _OPERATORS else 5


def _text(tree: Expression) -> str:
    operands = list(map(_text, tree.operands))
    if tree.operation in _OPERATORS:
        return _OPERATORS[tree.operation][0].format(*operands)
    return f"{tree.operation}({', '.join(operands)})" if operands else tree.text


def _without_minus(tree: Expression) -> Expression | None:
    """`tree` negated, if it is one term with a minus in front."""
    if tree.operation in ("multiply", "divide") and (first := _without_minus(tree.operands[0])):
        return node(tree.operation, first, tree.operands[1])
    return tree.operands[0] if tree.operation == "negate" else None


def _with_factor(tree: Expression, factor: Exact | Algebra) -> Any:
    """`factor` times `tree`, if both start with a number: 2 times 3*x is 6*x."""
    if isinstance(factor, Algebra):
        return None
    if positive := _without_minus(tree):
        return combined("multiply", -factor, Algebra.of(positive))
    if tree.operation == "multiply" and (own := number_of(tree.operands[0])) is not None:
        return combined("multiply", factor * exact(own), Algebra.of(tree.operands[1]))
    return None
