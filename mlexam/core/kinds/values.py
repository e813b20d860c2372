"""Values of answers: names and numbers, nested in tuples for hashing or in lists for JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from mlexam.core.exact import UNDEFINED, Exact, approximate
from mlexam.core.typed.lists import leaves as leaves

Option: TypeAlias = str | int | float


def _built_in(number: Any) -> int | float:
    return int(number) if float(number).is_integer() else float(number)


def freeze(value: Any, number: Callable[[Any], Any] = _built_in) -> Any:
    """`value` as nested tuples, whether it came from JSON, NumPy or SymPy. `number` converts any but Python's ints."""
    if value is None or type(value) in (bool, int):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Iterable):
        items = [freeze(item, number) for item in (value.items() if isinstance(value, Mapping) else value)]
        return tuple(sorted(items, key=repr) if isinstance(value, set | frozenset) else items)
    return number(value)


def thaw(value: Any) -> Any:
    return [thaw(item) for item in value] if isinstance(value, tuple) else value


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` in tuples, with `change` done to each entry."""
    return tuple([mapped(item, change) for item in value]) if isinstance(value, tuple | list) else change(value)


def texts_in(value: Any) -> list[str]:
    """Also the keys of mappings."""
    return [leaf for leaf in leaves(freeze(value)) if isinstance(leaf, str)]


def plain_entry(value: Exact) -> int | float | str:
    if value is UNDEFINED:
        return "undefined"
    top, bottom = approximate(value).as_integer_ratio()
    return top if bottom == 1 else top / bottom


def in_order(members: Iterable[Any]) -> tuple[Any, ...]:
    """A set's one form: numbers by value, names by code point, sets of them element by element."""
    return tuple(sorted(set(members), key=_rank))


def _rank(member: Any) -> Any:
    return tuple(map(_rank, member)) if isinstance(member, tuple) else (isinstance(member, str), member)


def following(options: tuple[Option, ...], option: Option) -> Option:
    """The next option, in a circle."""
    return options[(options.index(option) + 1) % len(options)]


def refilled(value: Any, entries: Iterator[Any]) -> Any:
    """`entries` in the shape of `value`."""
    return mapped(value, lambda _: next(entries))
