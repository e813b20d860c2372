"""About how wide and how tall a formula is, in ems."""

from functools import lru_cache
from xml.etree.ElementTree import Element

from mlexam.core.mathml import check_math, shape, tree
from mlexam.render.characters import text_width

RELATIONS = frozenset("=≠<>≤≥≈∼≃≡∝∈∉⊂⊆∣→←↔⇒⇐⇔⟹⟺↦")
OPERATORS = frozenset("+−±∓×⋅÷∪∩∧∨∖")
_SCRIPT = 0.8


@lru_cache(maxsize=8192)
def math_width(latex: str, display: bool = False) -> float:
    check_math(latex)
    return _shape_width(shape(latex), display)


@lru_cache(maxsize=8192)
def math_height(latex: str, display: bool = False) -> float:
    check_math(latex)
    return _shape_height(shape(latex), display)


@lru_cache(maxsize=8192)
def _shape_height(latex: str, display: bool) -> float:
    return _height(tree(latex, display), display)


def _height(node: Element, display: bool) -> float:
    display = node.get("displaystyle", str(display).lower()) == "true"
    heights = [_height(child, display and node.tag != "mfrac") for child in node]
    match node.tag:
        case "mo" if display and node.text in ("∑", "∏", "∫"):
            return 1.6
        case "mfrac":
            return (sum(heights) + 0.4) * (1 if display else 0.65)
        case "msub" | "msup" | "msubsup":
            return heights[0] + sum(_SCRIPT * script - 0.6 for script in heights[1:])
        case "munder" | "mover" | "munderover":
            return heights[0] + (_SCRIPT if display and node[0].tag == "mo" else 0.2) * sum(heights[1:])
        case "mtable":
            return sum(heights) + 0.3 * len(heights)
    return max(heights, default=1) + 0.25 * (node.tag in ("msqrt", "mroot", "menclose"))


def ems(length: str) -> float:
    """A MathML length, given in em or pt."""
    number = float(length.rstrip("abcdefghijklmnopqrstuvwxyz%;") or 0)
    return number if "em" in length else number / 10


@lru_cache(maxsize=8192)
def _shape_width(latex: str, display: bool) -> float:
    return _width(tree(latex, display), display)


def _width(node: Element, display: bool) -> float:
    text = node.text or ""
    display = node.get("displaystyle", str(display).lower()) == "true"
    match node.tag:
        case "mn" | "mtext":
            return text_width("".join(node.itertext()), bold=len(node) > 0)
        case "mi":
            return text_width(text) + 0.05
        case "mo":
            return text_width(text) + _space_around(node)
        case "mspace":
            return ems(node.get("width", ""))
        case "mfrac":
            return max(_width(part, False) for part in node) * (1 if display else _SCRIPT) + 0.24
        case "msub" | "msup" | "msubsup":
            return _width(node[0], display) + _SCRIPT * max(_width(script, False) for script in node[1:]) + 0.05
        case "munder" | "mover" | "munderover":
            base, scripts = _width(node[0], display), _SCRIPT * max(_width(script, False) for script in node[1:])
            return base + scripts if node[0].tag == "mo" and not display else max(base, scripts)
        case "mtable":
            columns: dict[int, float] = {}
            for row in node:
                for index, cell in enumerate(row):
                    columns[index] = max(columns.get(index, 0), _width(cell, display))
            return sum(columns.values()) + len(columns) - 0.5
    return sum(_width(child, display) for child in node) + (1 if node.tag in ("msqrt", "mroot", "menclose") else 0)


def _space_around(operator: Element) -> float:
    if operator.get("rspace") == "0":
        return 0
    if operator.text in RELATIONS:
        return 0.56
    if operator.text in OPERATORS:
        return 0.45
    return 0 if operator.get("stretchy") == "false" else 0.17
