"""Figures for Typst: their shapes as SVG, which it reads far more quickly than its own, and their labels as text."""

from functools import lru_cache
from itertools import groupby

from mlexam.core.figure import PALETTE, Figure, Label
from mlexam.render.paths import HALF_CAPITAL, marks
from mlexam.render.svg import mark_svg
from mlexam.render.typst.literals import mm, string

COLOURS = "".join(f"#let ink-{name} = rgb{values}\n" for name, values in PALETTE.items())
# SVG cuts off what is outside the picture, and a shape may reach beyond its figure.
_MARGIN = 20


def typst_figure(figure: Figure, scale: float = 1) -> str:
    """A block of the figure's size. It needs the prelude and `COLOURS`."""
    width, height = figure.width * scale, figure.height * scale
    placed = [f"set text(top-edge:{2 * HALF_CAPITAL}em,bottom-edge:0em)"]
    for is_text, run in groupby(marks(figure), lambda mark: isinstance(mark, Label)):
        if is_text:
            placed += (_label(mark, scale, width, height) for mark in run)
        else:
            placed.append(_picture("".join(mark_svg(mark, figure.height) for mark in run), figure, scale))
    return f"block(width:{mm(width)},height:{mm(height)},breakable:false,{{{';'.join(placed)}}})"


def _picture(shapes: str, figure: Figure, scale: float) -> str:
    width, height = figure.width + 2 * _MARGIN, figure.height + 2 * _MARGIN
    view = f"-{_MARGIN} -{_MARGIN} {width:.2f} {height:.2f}"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{view}' stroke-linejoin='round'>{shapes}</svg>"
    size, corner = f"width:{mm(width * scale)},height:{mm(height * scale)}", mm(-_MARGIN * scale)
    return f'place(top+left,dx:{corner},dy:{corner},image(bytes(`{svg}`.text),{size},fit:"stretch"))'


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
