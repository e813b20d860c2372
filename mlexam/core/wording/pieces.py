"""What wording can insert besides plain values: mathematics with values in it, and tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlexam.core.document import Block, Blocks
from mlexam.core.exact import Exact


@dataclass(frozen=True, slots=True)
class Tex:
    """LaTeX with a value between each two `fragments`."""

    fragments: tuple[str, ...]
    values: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Rounded:
    value: Any


@dataclass(frozen=True, slots=True)
class Grid:
    header: tuple[Any, ...]
    rows: tuple[tuple[Any, ...], ...]
    row_headers: bool


@dataclass(frozen=True, slots=True)
class SideBySide:
    items: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Equations:
    items: tuple[Tex, ...]


@dataclass(frozen=True, slots=True)
class Listed:
    items: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Finished:
    """A block that is typeset already, and must not be translated again."""

    block: Block


Fill = Callable[[str], Blocks]


@dataclass(frozen=True, slots=True)
class Worded:
    """Something that is made from pieces of a lecturer's markup, given a way to put the values into them."""

    make: Callable[[Fill], Any]


def tex(latex: str, *values: Any) -> Tex:
    r"""Mathematics in which each `@` takes the next value: `tex(r"\frac{@}{@}", 3, 4)`.

    Negative numbers and fractions get brackets where they need them, and strings stay literal text.
    """
    fragments = tuple(latex.split("@"))
    if len(fragments) != len(values) + 1:
        raise TypeError(f"'{latex}' has {len(fragments) - 1} places for {len(values)} values")
    return Tex(fragments, values)


def terms(latex: str, *columns: Any, between: str = " + ") -> Tex:
    """`tex` once for each row of `columns`, summed: `terms("(@ - @)^2", x, mean)`. Single values repeat."""
    lists = [_as_list(column) for column in columns]
    count = min(len(items) for items in lists if items is not None)
    filled = [[column] * count if items is None else items for column, items in zip(columns, lists, strict=True)]
    if not count:
        return tex("0")
    return tex(between.join([latex] * count), *(value for row in zip(*filled, strict=True) for value in row))


def factors(latex: str, *columns: Any) -> Tex:
    """As `terms`, multiplied."""
    return terms(latex, *columns, between=r" \cdot ")


def equations(items: Iterable[Tex]) -> Equations:
    """Pieces of mathematics, each on a line of its own."""
    return Equations(tuple(items))


def listed(items: Iterable[Any]) -> Listed:
    """Values with commas between them and no brackets."""
    return Listed(tuple(items))


def rounded(value: Exact) -> Rounded:
    """A number or list at the precision asked. Otherwise numbers print exactly, or with guard digits."""
    return Rounded(value)


def table(rows: Iterable[Iterable[Any]], header: Iterable[Any] = (), row_headers: bool = False) -> Grid:
    """Cells are numbers, points, literal strings or `tex`."""
    return Grid(tuple(header), tuple(map(tuple, rows)), row_headers)


def strip(header: Sequence[Any], rows: Iterable[Sequence[Any]], most: int) -> Grid:
    """A table that runs across the page, with a column for each of `rows`. Above `most` it is an ordinary one."""
    records = list(rows)
    return (
        table(records, header) if len(records) > most else table(zip(header, *records, strict=True), row_headers=True)
    )


def beside(*items: Any) -> SideBySide:
    """Tables and figures next to each other."""
    return SideBySide(items)


def _as_list(column: Any) -> list[Any] | None:
    if isinstance(column, Mapping):
        return list(column.values())
    return list(column) if isinstance(column, Iterable) and not isinstance(column, str) else None
