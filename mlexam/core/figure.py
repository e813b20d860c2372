"""A small drawing model. Lengths are millimetres, from the bottom left corner."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Position: TypeAlias = tuple[float, float]
Colour: TypeAlias = Literal["black", "grey", "light", "white", "blue", "orange", "green", "pale"]

PALETTE: dict[Colour, tuple[int, int, int]] = {
    "black": (0, 0, 0),
    "grey": (110, 110, 110),
    "light": (218, 218, 218),
    "white": (255, 255, 255),
    "blue": (0, 90, 160),
    "orange": (205, 90, 0),
    "green": (0, 130, 95),
    "pale": (224, 235, 246),
}


@dataclass(frozen=True, slots=True)
class Polyline:
    points: tuple[Position, ...]
    colour: Colour = "black"
    width: float = 0.25
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class Polygon:
    points: tuple[Position, ...]
    fill: Colour | None = None
    outline: Colour | None = "black"
    width: float = 0.25


@dataclass(frozen=True, slots=True)
class Circle:
    centre: Position
    radius: float
    fill: Colour | None = None
    outline: Colour | None = "black"
    width: float = 0.25


@dataclass(frozen=True, slots=True)
class Label:
    """Literal text, centred vertically on `at`. `size` is in points; `upward` turns it a quarter left."""

    at: Position
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = 8
    colour: Colour = "black"
    subscript: str = ""
    italic: bool = False
    bold: bool = False
    upward: bool = False


Shape: TypeAlias = Polyline | Polygon | Circle | Label


@dataclass(frozen=True, slots=True)
class Figure:
    """Later shapes cover earlier ones. `description` stands in for the picture in text and screen readers."""

    width: float
    height: float
    shapes: tuple[Shape, ...]
    description: str
