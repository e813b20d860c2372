"""Where a long formula may be cut into shorter ones. Cuts are found once for all formulas of one shape."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from mlexam.core.mathml import NESTING, check_math, is_formula, shape
from mlexam.render.maths.measure import math_width

SHORT = 14
"""A formula of up to this many ems stays whole within a line of text."""

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[0-9.]+|\S")
_GAP = re.compile(r"(?:\s|\\q?quad|\\[ ,;:])*")
_ENDS_ITEM = re.compile(rf"((?<!\\)[,;]|quad){_GAP.pattern}$")
_SPACES = {"\\ ", r"\,", r"\;", r"\:"}
_SEPARATORS = {",", ";", r"\quad", r"\qquad"}
_RELATIONS = r"= < > \le \leq \ge \geq \ne \neq \approx \propto \equiv \to \Rightarrow \implies \iff"
_RANKS = dict.fromkeys(_RELATIONS.split(), 1) | {"+": 2, "-": 2, r"\pm": 2, r"\cdot": 3, r"\times": 3}
_RANKS_PER_BRACKET = 4
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}
_NOT_OPERANDS = {"", "(", "[", r"\{", "^", "_", ":", r"\not", *_RANKS, *_SEPARATORS}


class _Cut(NamedTuple):
    """`offset` is in the source, and `position` in ems from the left. Lower ranks are better places to break."""

    offset: int
    rank: int
    position: float


def wrapped(latex: str, width: float, display: bool = True) -> list[tuple[str, float]]:
    """The formula in lines of about `width` ems at most, broken as far out as can be, each with its width."""
    check_math(latex)
    cuts = _cuts(shape(latex), display)
    ends = [cuts[0], *_line_ends(cuts, width), cuts[-1]]
    return [(_piece(latex, start.offset, end.offset), end.position - start.position) for start, end in pairwise(ends)]


def phrases(latex: str) -> list[str]:
    """A long formula cut after its commas, where typesetters would not break a line of text."""
    if math_width(latex) <= SHORT:
        return [latex]
    commas = [cut for cut in _cuts(shape(latex), False)[1:-1] if cut.rank % _RANKS_PER_BRACKET == 0]
    outermost = min((cut.rank for cut in commas), default=0)
    offsets = [cut.offset for cut in commas if cut.rank == outermost]
    return [_piece(latex, start, end) for start, end in pairwise((0, *offsets, len(latex)))]


@lru_cache(maxsize=4096)
def is_kept_whole(latex: str) -> bool:
    """Whether a typesetter might break the formula, though it is short."""
    return any(_candidates(latex)) and math_width(latex) <= SHORT


def _piece(latex: str, start: int, end: int) -> str:
    # The empty group keeps a leading operator binary, unless it is the sign of the next item in a list.
    if not start or _ENDS_ITEM.search(latex, max(0, start - 12), start):
        return latex[start:end]
    return "{}" + latex[start:end]


def _line_ends(cuts: Sequence[_Cut], width: float) -> list[_Cut]:
    """Which of `cuts`, other than the first and the last, end a line."""
    if len(cuts) == 2 or cuts[-1].position - cuts[0].position <= width:
        return []
    best = min(cut.rank for cut in cuts[1:-1])
    chosen = [index for index, cut in enumerate(cuts[1:-1], 1) if cut.rank == best]
    starts = [cuts[0]]
    for left, right in pairwise((0, *chosen, len(cuts) - 1)):
        line_start = starts[-1]
        if cuts[right].position - line_start.position <= width:
            continue
        # A name is not left alone on its line when what follows it must be broken anyway.
        alone = cuts[left].position - line_start.position < width / 3
        if left and alone and right > left + 1 and cuts[right].position - cuts[left].position > width:
            starts += _line_ends((line_start, *cuts[left + 1 : right + 1]), width)
        else:
            starts += [cuts[left]] * bool(left) + _line_ends(cuts[left : right + 1], width)
    return starts[1:]


@lru_cache(maxsize=4096)
def _cuts(latex: str, display: bool) -> tuple[_Cut, ...]:
    """The start, each place to cut, and the end. Terms are measured one by one, since they recur more than sums."""
    cuts = [_Cut(0, 0, 0)]
    for offset, rank in (*_candidates(latex), (len(latex), 0)):
        piece = _piece(latex, cuts[-1].offset, offset)
        if is_formula(piece):
            cuts.append(_Cut(offset, rank, cuts[-1].position + math_width(piece, display)))
    if cuts[-1].offset < len(latex):
        return cuts[0], _Cut(len(latex), 0, math_width(latex, display))
    return tuple(cuts)


def _candidates(latex: str) -> Iterator[tuple[int, int]]:
    groups = brackets = start = 0
    previous = ""
    for found in _TOKEN.finditer(latex):
        token = found[0]
        groups += NESTING.get(token, 0)
        if not groups and previous != r"\right" and found.start() >= start:
            brackets = max(0, brackets + _BRACKETS.get(token, 0))
            offset, rank = start, 0
            if token in _SEPARATORS and (gap := _GAP.match(latex, found.end())):
                offset = gap.end()
            elif token in _RANKS and previous not in _NOT_OPERANDS:
                offset, rank = found.start(), _RANKS[token]
            if start < offset < len(latex):
                yield offset, rank + _RANKS_PER_BRACKET * brackets
                start = offset
        if token not in _SPACES:
            previous = token
