"""What a plot can show, in data units. `series` picks a colour and a marker; a `name` earns a place in the legend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from mlexam.core.drawing.geometry import Number, Pair
from mlexam.core.drawing.text import Text


@dataclass(frozen=True, slots=True)
class Dots:
    """`emphasis` is a large hollow marker, as for a centroid. Points are pairs, or numbers on a number line."""

    points: Sequence[Any]
    series: int = 0
    labels: Sequence[Text] = ()
    name: Text = ""
    emphasis: bool = False


@dataclass(frozen=True, slots=True)
class Rings:
    """Circles round chosen dots, such as support vectors."""

    points: Sequence[Pair]
    name: Text = ""


@dataclass(frozen=True, slots=True)
class Curve:
    points: Sequence[Pair]
    series: int = 0
    dashed: bool = False
    name: Text = ""


@dataclass(frozen=True, slots=True)
class Straight:
    """The line normal·p + offset = 0. It takes no part in the range, and a zero normal draws nothing.

    `ahead` names the side that the normal points to, with a short arrow.
    """

    normal: Pair
    offset: Number
    dashed: bool = False
    series: int = 0
    name: Text = ""
    ahead: Text = ""


@dataclass(frozen=True, slots=True)
class Segments:
    """Thin lines, each between a pair of points, such as residuals."""

    pairs: Sequence[Sequence[Pair]]
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class Arrow:
    start: Pair
    end: Pair
    label: Text = ""


@dataclass(frozen=True, slots=True)
class Disc:
    """The outline of a neighbourhood. It is round only on equal axes."""

    centre: Pair
    radius: Number


@dataclass(frozen=True, slots=True)
class Area:
    """A pale polygon behind everything else."""

    points: Sequence[Pair]


@dataclass(frozen=True, slots=True)
class Bars:
    """A histogram, with one more edge than heights."""

    edges: Sequence[Number]
    heights: Sequence[Number]


Layer: TypeAlias = Dots | Rings | Curve | Straight | Segments | Arrow | Disc | Area | Bars
