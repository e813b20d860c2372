"""Formulas work on lists entry by entry. A single number goes with every entry."""

from collections.abc import Callable
from typing import Any


def is_list(value: Any) -> bool:
    return isinstance(value, tuple | list | range)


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


def entries_of(value: Any) -> list[Any]:
    return [entry_at(value, position) for position in positions(value)]
