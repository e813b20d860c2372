"""Names and labels, nested in tuples for hashing or in lists for JSON."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Option: TypeAlias = str | int | float


def freeze(value: Any) -> Any:
    """`value` as nested tuples of built-in scalars, whether it came from JSON, NumPy or SymPy."""
    if value is None or type(value) in (bool, int):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return freeze(list(value.items()))
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(freeze, value), key=repr))
    if isinstance(value, Iterable):
        return tuple(map(freeze, value))
    return int(value) if float(value).is_integer() else float(value)


def thaw(value: Any) -> Any:
    return [thaw(item) for item in value] if isinstance(value, tuple) else value


def in_order(members: Iterable[Any]) -> tuple[Any, ...]:
    """A set's one form: numbers by value, names by code point, sets of them element by element."""
    return tuple(sorted(set(members), key=_rank))


def _rank(member: Any) -> Any:
    return tuple(map(_rank, member)) if isinstance(member, tuple) else (isinstance(member, str), member)


def following(options: tuple[Option, ...], option: Option) -> Option:
    """The next option, in a circle."""
    return options[(options.index(option) + 1) % len(options)]
