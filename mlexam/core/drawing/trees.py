"""Trees with labelled branches: top down where they fit a page, otherwise as an indented outline."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlexam.core.drawing.geometry import Box
from mlexam.core.drawing.marks import MAX_WIDTH, fitted, rounded
from mlexam.core.drawing.text import LINE_HEIGHT, SMALL, Text, block, block_width, wrap
from mlexam.core.figure import Figure, Polygon, Polyline, Position, Shape

_TEXT_WIDTHS = (36, 25)
_OUTLINE_TEXT_WIDTH = 50
_SMALLEST_SCALE = 0.85
_SIBLING_GAP = 3
_DROP = 6


@dataclass(frozen=True, slots=True)
class TreeNode:
    """`children` are (edge label, node) pairs. A newline in a text starts a new line."""

    text: Text
    children: Sequence[tuple[Text, "TreeNode"]] = ()


@dataclass(frozen=True, slots=True)
class _Subtree:
    """A measured subtree. `outline` is its left and right extent at each depth, from the centre of its root."""

    edge: list[Text]
    lines: list[Text]
    children: list[tuple[float, "_Subtree"]]
    outline: list[tuple[float, float]]


def tree_diagram(root: TreeNode, description: str) -> Figure:
    for text_width in _TEXT_WIDTHS:
        tree = _measure("", root, text_width)
        lefts, rights = zip(*tree.outline, strict=True)
        if (max(rights) - min(lefts)) * _SMALLEST_SCALE <= MAX_WIDTH:
            return fitted(_top_down(tree), description)
    shapes: list[Shape] = []
    _indented(_measure("", root, _OUTLINE_TEXT_WIDTH), 0, 0, shapes)
    return fitted(shapes, description)


def _size(lines: list[Text]) -> tuple[float, float]:
    return max(block_width(lines) + 3.5, 7), LINE_HEIGHT * max(len(lines), 1) + 2


def _measure(edge: Text, node: TreeNode, text_width: float) -> _Subtree:
    """Packs the subtrees as closely as their outlines allow, and centres the parent (after Reingold and Tilford)."""
    children = [_measure(text, child, text_width) for text, child in node.children]
    offsets: list[float] = []
    below: list[tuple[float, float]] = []
    for child in children:
        shared = zip(below, child.outline, strict=False)
        offset = max((right - left + _SIBLING_GAP for (_, right), (left, _) in shared), default=0)
        moved = [(left + offset, right + offset) for left, right in child.outline]
        merged = [(left, right) for (left, _), (_, right) in zip(below, moved, strict=False)]
        below = merged + below[len(merged) :] + moved[len(merged) :]
        offsets.append(offset)
    centre = offsets[-1] / 2 if offsets else 0
    edge_lines, lines = wrap(edge, text_width, SMALL), wrap(node.text, text_width)
    half = max(_size(lines)[0], block_width(edge_lines, SMALL)) / 2
    return _Subtree(
        edge_lines,
        lines,
        [(offset - centre, child) for offset, child in zip(offsets, children, strict=True)],
        [(-half, half), *((left - centre, right - centre) for left, right in below)],
    )


def _node(tree: _Subtree, box: Box) -> list[Shape]:
    border = Polygon(box.corners, "white") if tree.children else rounded(box, 1.6, "pale", "blue")
    return [border, *block(box.centre, tree.lines)]


def _top_down(tree: _Subtree) -> list[Shape]:
    """Each edge label stands directly above its node, in room that `_measure` kept, so no line crosses text."""
    shapes: list[Shape] = []
    level, top = [(0.0, tree)], 0.0
    while level:
        below = [(x + offset, child) for x, parent in level for offset, child in parent.children]
        tallest = max(_size(node.lines)[1] for _, node in level)
        widest = max((abs(offset) for _, parent in level for offset, _ in parent.children), default=0)
        caption = LINE_HEIGHT * max((len(child.edge) for _, child in below), default=0)
        caption_top = top - tallest - max(_DROP, widest / 5)
        next_top = caption_top - (caption + 1.9 if caption else 0)
        for x, node in level:
            width, height = _size(node.lines)
            foot = top - (tallest if node.children else height)
            shapes += _node(node, Box(x - width / 2, foot, x + width / 2, top))
            for offset, child in node.children:
                shapes += _branch((x, foot), x + offset, caption_top, next_top, child.edge)
        level, top = below, next_top
    return shapes


def _branch(start: Position, x: float, bend: float, end: float, lines: list[Text]) -> list[Shape]:
    if not lines:
        return [Polyline((start, (x, bend), (x, end)), "grey")]
    height = LINE_HEIGHT * len(lines) + 0.4
    return [
        Polyline((start, (x, bend)), "grey"),
        *block((x, bend - height / 2), lines, size=SMALL),
        Polyline(((x, bend - height), (x, end)), "grey"),
    ]


def _indented(tree: _Subtree, left: float, top: float, shapes: list[Shape]) -> float:
    """Adds a node and, one to a row, all that lie under it. Returns the bottom of the last row."""
    width, height = _size(tree.lines)
    shapes += _node(tree, Box(left, top - height, left + width, top))
    stem, foot = left + 3, top - height
    bottom = foot
    caption = max((block_width(child.edge, SMALL) for _, child in tree.children), default=0)
    for _, child in tree.children:
        own = _size(child.lines)[1]
        row = max(own, LINE_HEIGHT * len(child.edge))
        y, child_left = bottom - 1.2 - row / 2, stem + caption + 6
        shapes.append(Polyline(((stem, foot), (stem, y), (stem + 2, y)), "grey"))
        shapes += block((stem + 2.6, y), child.edge, "start", SMALL)
        resume = stem + (3.2 + block_width(child.edge, SMALL) if child.edge else 2)
        shapes.append(Polyline(((resume, y), (child_left, y)), "grey"))
        bottom = min(y - row / 2, _indented(child, child_left, y + own / 2, shapes))
    return bottom
