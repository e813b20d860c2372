"""Figures as SVG."""

from functools import lru_cache
from html import escape

from mlexam.core.document import tidy
from mlexam.core.figure import PALETTE, Circle, Colour, Figure, Label, Position
from mlexam.render.layout.elements import BODY_POINTS, POINT
from mlexam.render.paths import DASH, HALF_CAPITAL, Path, marks

_COLOURS = {name: "#{:02x}{:02x}{:02x}".format(*values) for name, values in PALETTE.items()}


def figure_svg(figure: Figure) -> str:
    """An `<svg>` element for a page, sized in proportion to the text around it."""
    height = figure.height
    body = "".join(mark_svg(mark, height) for mark in marks(figure))
    name = f'role="img" aria-label="{escape(tidy(figure.description))}"' if figure.description else 'aria-hidden="true"'
    return (
        f'<svg {name} viewBox="-1 -1 {_n(figure.width + 2)} {_n(height + 2)}" '
        f'width="{_n((figure.width + 2) / POINT / BODY_POINTS)}em" text-anchor="middle" stroke-linejoin="round">'
        f"{body}</svg>"
    )


def mark_svg(mark: Path | Circle | Label, height: float) -> str:
    if isinstance(mark, Path):
        return _path(mark, height)
    return _circle(mark, height) if isinstance(mark, Circle) else _label(mark, height)


def _n(number: float) -> str:
    return f"{round(number, 2):g}"


def _paint(fill: Colour | None, outline: Colour | None, width: float) -> str:
    stroke = f' stroke="{_COLOURS[outline]}" stroke-width="{_n(width)}"' if outline else ""
    return f'fill="{_COLOURS[fill] if fill else "none"}"{stroke}'


def _path(path: Path, height: float) -> str:
    pen = path.pen
    steps = "".join([_run(run, height) + "Z" * pen.closed for run in path.runs])
    dash = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' if pen.dashed else ""
    return f'<path d="{steps}" {_paint(pen.fill, pen.outline, pen.width)}{dash}/>'


@lru_cache(maxsize=8192)
def _run(points: tuple[Position, ...], height: float) -> str:
    """All QR codes are made of the same few runs."""
    return "M" + " ".join(f"{x:.2f} {height - y:.2f}" for x, y in points).replace(".00", "")


def _circle(circle: Circle, height: float) -> str:
    x, y = circle.centre
    paint = _paint(circle.fill, circle.outline, circle.width)
    return f'<circle cx="{_n(x)}" cy="{_n(height - y)}" r="{_n(circle.radius)}" {paint}/>'


@lru_cache(maxsize=1024)
def _label(label: Label, height: float) -> str:
    size = label.size * POINT
    x, y = label.at[0], height - label.at[1]
    style = f' text-anchor="{label.anchor}"' * (label.anchor != "middle")
    style += f' fill="{_COLOURS[label.colour]}"' * (label.colour != "black")
    style += ' font-style="italic"' * label.italic + ' font-weight="bold"' * label.bold
    style += f' transform="rotate(-90 {_n(x)} {_n(y)})"' * label.upward
    text = escape(tidy(label.text))
    if label.subscript:
        text += (
            f'<tspan dy="{_n(0.2 * size)}" font-size="70%" font-style="normal">{escape(tidy(label.subscript))}</tspan>'
        )
    return f'<text x="{_n(x)}" y="{_n(y + HALF_CAPITAL * size)}" font-size="{_n(size)}"{style}>{text}</text>'
