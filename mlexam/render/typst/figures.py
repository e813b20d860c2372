"""Figures as Typst's own shapes."""

from functools import lru_cache

from mlexam.core.figure import PALETTE, Circle, Colour, Figure, Label
from mlexam.render.paths import DASH, HALF_CAPITAL, Path, marks
from mlexam.render.svg import path_svg
from mlexam.render.typst.literals import mm, string

COLOURS = "".join(f"#let ink-{name} = rgb{values}\n" for name, values in PALETTE.items())


def typst_figure(figure: Figure, scale: float = 1) -> str:
    """A block of the figure's size. It needs the prelude and `COLOURS`."""
    width, height = figure.width * scale, figure.height * scale
    placed = [f"set text(top-edge:{2 * HALF_CAPITAL}em,bottom-edge:0em)"]
    for mark in marks(figure):
        if isinstance(mark, Path):
            placed.append(
                _picture(mark, scale, figure.width, figure.height) if mark.intricate else _path(mark, scale, height)
            )
        elif isinstance(mark, Circle):
            placed.append(_circle(mark, scale, height))
        else:
            placed.append(_label(mark, scale, width, height))
    return f"block(width:{mm(width)},height:{mm(height)},breakable:false,{{{';'.join(placed)}}})"


def _paint(fill: Colour | None, outline: Colour | None, width: float, dash: str = "none") -> str:
    stroke = f'(paint:ink-{outline},thickness:{mm(width)},join:"round",dash:{dash})' if outline else "none"
    return f"fill:ink-{fill},stroke:{stroke}" if fill else f"stroke:{stroke}"


@lru_cache(maxsize=512)
def _path(path: Path, scale: float, height: float) -> str:
    pen = path.pen
    steps = []
    for run in path.runs:
        first, *rest = (f"(({x * scale:.2f}mm,{height - y * scale:.2f}mm))" for x, y in run)
        steps += [f"move-to{first}", *(f"line-to{point}" for point in rest), *["close"] * pen.closed]
    dash = f"({mm(DASH[0] * scale)},{mm(DASH[1] * scale)})" if pen.dashed else "none"
    return f"place(top+left,curve({_paint(pen.fill, pen.outline, pen.width * scale, dash)},{','.join(steps)}))"


@lru_cache(maxsize=128)
def _picture(path: Path, scale: float, width: float, height: float) -> str:
    """Typst reads a long path, such as a QR code, far more quickly as SVG. The picture overlaps the figure's edges."""
    view = f"-1 -1 {width + 2:.2f} {height + 2:.2f}"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" stroke-linejoin="round">'
    svg += f"{path_svg(path, height)}</svg>"
    size = f"width:{mm((width + 2) * scale)},height:{mm((height + 2) * scale)}"
    return f'place(top+left,dx:{mm(-scale)},dy:{mm(-scale)},image(bytes(`{svg}`.text),{size},fit:"stretch"))'


def _circle(circle: Circle, scale: float, height: float) -> str:
    (x, y), radius = circle.centre, circle.radius
    corner = f"dx:{mm((x - radius) * scale)},dy:{mm(height - (y + radius) * scale)}"
    paint = _paint(circle.fill, circle.outline, circle.width * scale)
    return f"place(top+left,{corner},circle(radius:{mm(radius * scale)},{paint}))"


@lru_cache(maxsize=1024)
def _label(label: Label, scale: float, width: float, height: float) -> str:
    style = f"{label.size * scale:.2f}pt" + (f",ink-{label.colour}" if label.colour != "black" else "")
    style += ',style:"italic"' * label.italic + ",weight:700" * label.bold
    subscript = f'+sub(text(style:"normal",{string(label.subscript)}))' if label.subscript else ""
    body = f"text({style},{string(label.text)}{subscript})"
    x, y = label.at[0] * scale, height - label.at[1] * scale
    # `place` aligns the label with an edge or the centre of the figure, and the offsets move it from there.
    if label.upward:
        side, origin = {"start": ("bottom", height), "middle": ("horizon", height / 2), "end": ("top", 0)}[label.anchor]
        return f"place(center+{side},dx:{mm(x - width / 2)},dy:{mm(y - origin)},rotate(-90deg,reflow:true,{body}))"
    side, origin = {"start": ("left", 0), "middle": ("center", width / 2), "end": ("right", width)}[label.anchor]
    return f"place({side}+horizon,dx:{mm(x - origin)},dy:{mm(y - height / 2)},{body})"
