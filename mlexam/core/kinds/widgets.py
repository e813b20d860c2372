"""The places that answers are given in. A kind picks one, and papers, sheets, pages and quizzes each know them all.

A widget depends on the kind alone, so it gives nothing away. Whoever has nothing better for one offers lines to write
on, or a text field, so a new widget works everywhere at once.
"""

from dataclasses import dataclass
from math import prod


@dataclass(frozen=True)
class Widget:
    @property
    def shape(self) -> tuple[int, ...]:
        """How its fields are arranged: () for a single one, (length,) for a row, or (rows, columns)."""
        return ()

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def columns(self) -> int:
        return prod(self.shape[-1:])

    @property
    def rows(self) -> int:
        return prod(self.shape[:-1])

    @property
    def lines(self) -> int:
        """How many lines the answer takes when it is written out."""
        return self.rows + 1


@dataclass(frozen=True)
class NumberGrid(Widget):
    """A field for each number. The kind must read `2.5`, `(1; 2)` or `[(1; 2); (3; 4)]`, and the same with commas."""

    shape: tuple[int, ...] = ()
    whole: bool = False


@dataclass(frozen=True)
class Pick(Widget):
    """What the widgets share that offer `options`."""

    options: tuple[str, ...]


@dataclass(frozen=True)
class PickOne(Pick):
    """A tick box for each option, of which one is ticked."""


@dataclass(frozen=True)
class PickMany(Pick):
    """A tick box for each option. The kind must read `{A, C}`, and `{}` for none."""


@dataclass(frozen=True)
class PickEach(Pick):
    """An option for each of `length` items. In a `ranking`, each option is used once."""

    length: int
    ranking: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,)


@dataclass(frozen=True)
class Canvas(Widget):
    """Room for a drawing, `height` millimetres high. The part's prompt ends with what is printed there."""

    height: int

    @property
    def lines(self) -> int:
        return self.height // 9 + 1


@dataclass(frozen=True)
class Writing(Widget):
    """Lines of text. `example` shows their form where the request does not. A set is not `ordered`.

    A web page offers the widget `on_screen` instead, if there is one.
    """

    lines: int = 1
    example: str = ""
    ordered: bool = True
    on_screen: Widget | None = None


@dataclass(frozen=True)
class Phrase(Writing):
    """A few words, in which letter case, spacing and punctuation do not matter."""


@dataclass(frozen=True)
class FormulaLine(Writing):
    """A formula or an `equation`. `ranges` has the lowest and highest value of each symbol."""

    ranges: tuple[tuple[str, tuple[float, float]], ...] = ()
    equation: bool = False


@dataclass(frozen=True)
class NumberList(Writing):
    """Any number of numbers or, as `points`, of brackets with `width` numbers in each."""

    points: bool = False
    width: int | None = 1


@dataclass(frozen=True)
class SetList(Writing):
    """Any number of sets of `options` or, as `pairs`, of rules that lead from one set to another."""

    options: tuple[str, ...] = ()
    pairs: bool = False


@dataclass(frozen=True)
class RuleList(Writing):
    """Any number of rules, each of which tests some of the `attributes` and gives one of the `classes`."""

    attributes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    classes: tuple[str, ...] = ()


def number_list(lines: int, ordered: bool, points: bool = False, width: int | None = 1) -> NumberList:
    point = f"({', '.join('…' * (width or 2))})"
    return NumberList(lines, f"{point}, {point}" if points else "…, …, …", ordered, points=points, width=width)
