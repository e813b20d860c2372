"""Directed acyclic graphs, drawn in rows with parents above their children."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean

from mlexam.core.drawing.geometry import Box, Path, towards
from mlexam.core.drawing.marks import arrow, fitted, oval
from mlexam.core.drawing.text import LINE_HEIGHT, Text, block, block_width, wrap
from mlexam.core.figure import Figure, Position, Shape
from mlexam.errors import IllPosed

_NAME_WIDTH = 34
_GAP = 6
_ROW_GAP = 9


@dataclass(eq=False, slots=True)
class _Slot:
    """A place in a row, for a node or (with no width) for an edge that passes through the row."""

    row: int
    lines: list[Text] = field(default_factory=list)
    width: float = 0
    x: float = 0
    above: list["_Slot"] = field(default_factory=list)
    below: list["_Slot"] = field(default_factory=list)


def directed_graph(parents: Mapping[str, Iterable[str]], description: str) -> Figure:
    """A node that appears only as a parent is drawn too. Raises IllPosed for a cycle."""
    # Sorted, so that the drawing does not depend on the order in which a set happens to come.
    sources = {name: sorted(set(names)) for name, names in parents.items()}
    nodes = {name: _Slot(row, wrap(name, _NAME_WIDTH)) for name, row in _rows(sources).items()}
    height = max(8, LINE_HEIGHT * max((len(node.lines) for node in nodes.values()), default=1) + 3)
    rows: dict[int, list[_Slot]] = defaultdict(list)
    for node in nodes.values():
        node.width = max(height, block_width(node.lines) + height / 2)
        rows[node.row].append(node)
    chains = [_chain(nodes[parent], nodes[name], rows) for name, names in sources.items() for parent in names]
    _arrange([rows[row] for row in sorted(rows)])

    widest = max((abs(upper.x - lower.x) for chain in chains for upper, lower in pairwise(chain)), default=0)
    pitch = height + max(_ROW_GAP, widest / 4)
    boxes = {slot: Box.around((slot.x, -slot.row * pitch), slot.width, height) for row in rows.values() for slot in row}
    shapes: list[Shape] = []
    for chain in chains:
        others = [boxes[node].grown(1) for node in nodes.values() if node not in chain]
        shapes += arrow(_route([boxes[slot] for slot in chain], others), 0.3)
    for node in nodes.values():
        shapes += [oval(boxes[node].centre, node.width, height, "pale"), *block(boxes[node].centre, node.lines)]
    return fitted(shapes, description)


def _rows(parents: Mapping[str, list[str]]) -> dict[str, int]:
    """Each node goes below all its parents, and a root goes just above its highest child."""
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise IllPosed(f"The arrows form a cycle: {' → '.join(error.args[1])}. Remove one of them.") from None
    rows: dict[str, int] = {}
    for name in order:
        rows[name] = max((rows[parent] + 1 for parent in parents.get(name, ())), default=0)
    for root in [name for name in order if not parents.get(name)]:
        rows[root] = min((rows[child] - 1 for child, names in parents.items() if root in names), default=0)
    return rows


def _chain(parent: _Slot, child: _Slot, rows: Mapping[int, list[_Slot]]) -> list[_Slot]:
    """Links two nodes, through a new slot in each row between them."""
    chain = [parent, *(_Slot(row) for row in range(parent.row + 1, child.row)), child]
    for slot in chain[1:-1]:
        rows[slot.row].append(slot)
    for upper, lower in pairwise(chain):
        upper.below.append(lower)
        lower.above.append(upper)
    return chain


def _arrange(rows: list[list[_Slot]]) -> None:
    """Sweeps down and up, moving slots towards their neighbours, and keeps the layout with the fewest crossings."""
    for row in rows:
        _spread(row, dict.fromkeys(row, 0))
    layouts = []
    for downward in (True, False, True):
        for row in rows[1:] if downward else rows[-2::-1]:
            neighbours = {slot: (slot.above if downward else slot.below) or [slot] for slot in row}
            _spread(row, {slot: fmean([other.x for other in neighbours[slot]]) for slot in row})
        layouts.append((sum(map(_crossings, rows)), [(slot, slot.x) for row in rows for slot in row]))
    for slot, x in min(reversed(layouts), key=lambda layout: layout[0])[1]:
        slot.x = x


def _spread(row: list[_Slot], wanted: Mapping[_Slot, float]) -> None:
    """Puts slots as near to `wanted` as their widths allow: the mean of pushing them apart from either end."""
    row.sort(key=wanted.__getitem__)
    gaps = [(left.width + right.width) / 2 + _GAP for left, right in pairwise(row)]
    rightward, leftward = [wanted[row[0]]], [wanted[row[-1]]]
    for slot, gap in zip(row[1:], gaps, strict=True):
        rightward.append(max(wanted[slot], rightward[-1] + gap))
    for slot, gap in zip(row[-2::-1], reversed(gaps), strict=True):
        leftward.append(min(wanted[slot], leftward[-1] - gap))
    for slot, one, other in zip(row, rightward, reversed(leftward), strict=True):
        slot.x = (one + other) / 2


def _crossings(row: list[_Slot]) -> int:
    edges = [(upper.x, lower.x) for upper in row for lower in upper.below]
    return sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(edges, 2))


def _route(chain: list[Box], obstacles: list[Box]) -> Path:
    """The straightest path through a chain of slots that meets no obstacle."""
    first, last = chain[0], chain[-1]
    passages = [box.centre for box in chain[1:-1]]
    corridors = [(box.left, y) for box in chain[1:-1] for y in (box.top, box.bottom)]
    for bends in ([], passages, corridors):
        guide = [first.centre, *bends, last.centre]
        path = (_rim(first, guide[1]), *bends, _rim(last, guide[-2]))
        if not any(box.crossed_by(pairwise(path)) for box in obstacles):
            return path
    # This one slopes only between the rows, where there are no nodes.
    return (first.centre[0], first.bottom), *corridors, (last.centre[0], last.top)


def _rim(box: Box, target: Position) -> Position:
    """A point on the oval in `box` that faces `target`, further to the side the more the edge slopes."""
    (x, y), radius = box.centre, box.height / 2
    reach = box.width / 2 - radius

    def on_spine(offset: float) -> Position:
        return x + max(-reach, min(reach, offset)), y

    near = towards(on_spine((target[0] - x) / 4), target, radius)
    return towards(on_spine(near[0] - x), near, radius)
