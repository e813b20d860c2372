"""About how wide a line of text and mathematics is, in ems."""

from mlexam.core.document import Line, Text
from mlexam.render.characters import text_width
from mlexam.render.maths.breaks import SHORT, wrapped
from mlexam.render.maths.measure import math_width


def line_width(line: Line) -> float:
    return sum(
        text_width(inline.text, inline.bold, inline.code) if isinstance(inline, Text) else math_width(inline.latex)
        for inline in line
    )


def narrowest(line: Line) -> float:
    """The width of the longest piece that cannot be broken."""
    widths = [0.0]
    for inline in line:
        if isinstance(inline, Text):
            widths += (text_width(word, inline.bold, inline.code) for word in inline.text.split(" "))
        else:
            widths += (width for _, width in wrapped(inline.latex, SHORT, display=False))
    return max(widths)


def bold(line: Line) -> Line:
    return tuple(Text(one.text, True, one.italic, one.code) if isinstance(one, Text) else one for one in line)


def shortened(text: str, width: float) -> str:
    if text_width(text) <= width:
        return text
    return text[: max(0, int(len(text) * width / text_width(text)) - 3)].rstrip() + "…"
