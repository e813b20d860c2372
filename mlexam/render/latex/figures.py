"""Figures as pict2e pictures."""

from functools import lru_cache

from mlexam.core.figure import Circle, Figure, Label, Position
from mlexam.render.latex.escape import latex_text
from mlexam.render.layout.elements import POINT
from mlexam.render.paths import DASH, Path, marks

_ANCHORS = {"start": "l", "middle": "c", "end": "r"}


def latex_figure(figure: Figure, scale: float = 1) -> str:
    lines = [rf"\begin{{picture}}({figure.width:.2f},{figure.height:.2f})\roundjoin"]
    for mark in marks(figure):
        lines.append(
            _path(mark) if isinstance(mark, Path) else _circle(mark) if isinstance(mark, Circle) else _label(mark)
        )
    picture = "%\n".join([*lines, r"\end{picture}"])
    return picture if scale == 1 else rf"\scalebox{{{scale:.4f}}}{{{picture}}}"


def _point(point: Position) -> str:
    return f"({point[0]:.2f},{point[1]:.2f})"


@lru_cache(maxsize=512)
def _path(path: Path) -> str:
    pen = path.pen
    if path.intricate and not (pen.dashed or (pen.fill and pen.outline)):
        return _literal(path)
    outline = "%\n".join(
        r"\moveto" + r"\lineto".join(map(_point, run)) + r"\closepath" * pen.closed for run in path.runs
    )
    source = rf"\color{{{pen.fill}}}{outline}\fillpath" if pen.fill else ""
    if pen.outline:
        stroke = rf"{outline}\strokepath"
        if pen.dashed:  # pict2e has no dashes of its own.
            stroke = rf"\pdfliteral{{[{DASH[0] / POINT:.2f} {DASH[1] / POINT:.2f}] 0 d}}{stroke}\pdfliteral{{[] 0 d}}"
        source += rf"\color{{{pen.outline}}}\linethickness{{{pen.width:.2f}mm}}{stroke}"
    return rf"\put(0,0){{{source}}}"


def _literal(path: Path) -> str:
    """A long path, such as a QR code, in PDF's own operators: pict2e would take a second over an answer sheet."""
    pen = path.pen
    steps = [_operators(run) + " h" * pen.closed for run in path.runs]
    start = f"q {1 / POINT:.5f} 0 0 {1 / POINT:.5f} 0 0 cm {pen.width:.2f} w 1 j"
    operators = "\n".join([start, *steps, "f Q" if pen.fill else "S Q"])
    return rf"\put(0,0){{\color{{{pen.fill or pen.outline}}}\pdfliteral{{{operators}}}}}"


@lru_cache(maxsize=8192)
def _operators(run: tuple[Position, ...]) -> str:
    first, *rest = (f"{x:.2f} {y:.2f}" for x, y in run)
    return f"{first} m {' l '.join(rest)} l"


def _circle(circle: Circle) -> str:
    put, diameter = rf"\put{_point(circle.centre)}", f"{{{2 * circle.radius:.2f}}}"
    source = rf"{put}{{\color{{{circle.fill}}}\circle*{diameter}}}" if circle.fill else ""
    if circle.outline:
        source += rf"{put}{{\color{{{circle.outline}}}\linethickness{{{circle.width:.2f}mm}}\circle{diameter}}}"
    return source


@lru_cache(maxsize=1024)
def _label(label: Label) -> str:
    style = r"\itshape" * label.italic + r"\bfseries" * label.bold + rf"\color{{{label.colour}}}"
    text = latex_text(label.text) + (rf"\Sub{{{latex_text(label.subscript)}}}" if label.subscript else "")
    source = rf"\Label{{{_ANCHORS[label.anchor]}}}{{{label.size / 10:.3f}}}{{{style}{text}}}"
    return (
        rf"\put{_point(label.at)}{{\rotatebox{{90}}{{\smash{{{source}}}}}}}"
        if label.upward
        else rf"\put{_point(label.at)}{{{source}}}"
    )
