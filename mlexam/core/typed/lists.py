"""Formulas work on lists entry by entry. A single number goes with every entry."""

from collections.abc import Callable, Mapping
from typing import Any


def is_list(value: Any) -> bool:
    return isinstance(value, tuple | list | range)


def depth(value: Any) -> int:
    """0 for a number, 1 for a list and 2 for a matrix."""
    return 1 + max(map(depth, value), default=0) if is_list(value) else 0


def by_entry(function: Callable[..., Any], *operands: Any) -> Any:
    lengths = {len(operand) for operand in operands if is_list(operand)}
    if not lengths:
        return function(*operands)
    if len(lengths) > 1:
        raise ArithmeticError(f"lists of {min(lengths)} and {max(lengths)} entries do not pair up")
    return tuple(by_entry(function, *(entry_at(each, (at,)) for each in operands)) for at in range(lengths.pop()))


def entry_at(value: Any, position: tuple[int, ...]) -> Any:
    for at in position:
        value = value[at] if is_list(value) else value
    return value


def positions(value: Any) -> list[tuple[int, ...]]:
    """Where each number stands, row by row."""
    return [(at, *rest) for at, item in enumerate(value) for rest in positions(item)] if is_list(value) else [()]


def leaves(value: Any) -> list[Any]:
    """The entries of `value` in order, however deep they lie in lists and in the values of mappings."""
    if isinstance(value, tuple | list | range | Mapping):
        return [leaf for item in (value.values() if isinstance(value, Mapping) else value) for leaf in leaves(item)]
    return [value]
