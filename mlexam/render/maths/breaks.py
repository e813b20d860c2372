"""Where a long formula may be cut into shorter ones. Cuts are found once for all formulas of one shape."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from mlexam.render.maths.mathml import is_formula, shape
from mlexam.render.maths.measure import math_width

SHORT = 14
"""A formula of up to this many ems stays whole within a line of text."""

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S")
_GAP = re.compile(r"(?:\s|\\q?quad|\\[ ,;:])*")
_SEPARATORS = {",", ";", r"\quad", r"\qquad"}
_RELATIONS = r"= < > \le \leq \ge \geq \ne \neq \approx \propto \equiv \to \Rightarrow \implies \iff"
_RANKS = dict.fromkeys(_RELATIONS.split(), 1) | {"+": 2, "-": 2, r"\pm": 2, r"\cdot": 3, r"\times": 3}
_RANKS_PER_BRACKET = 4
_GROUPS = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}
_NOT_OPERANDS = {"", "(", "[", r"\{", "^", "_", ":", r"\not", *_RANKS, *_SEPARATORS}

_Cut = tuple[int, int]
"""An offset in the source and its rank. Lower ranks are better places to break."""


def wrapped(latex: str, width: float, display: bool = True) -> list[str]:
    """The formula in lines of about `width` ems at most, broken as far out as can be."""
    if math_width(latex, display) <= width:
        return [latex]
    return _pieces(latex, _line_ends(shape(latex), width, display))


def phrases(latex: str) -> list[str]:
    """A long formula cut after its commas, where typesetters would not break a line of text."""
    if math_width(latex) <= SHORT:
        return [latex]
    cuts = _cuts(shape(latex))
    commas = [cut for cut in cuts if cut[1] % _RANKS_PER_BRACKET == 0]
    outermost = min((rank for _, rank in commas), default=0)
    return _pieces(latex, [offset for offset, rank in commas if rank == outermost])


def _pieces(latex: str, offsets: Sequence[int]) -> list[str]:
    return [_piece(latex, start, end) for start, end in pairwise((0, *offsets, len(latex)))]


def _piece(latex: str, start: int, end: int) -> str:
    # The empty group keeps a leading operator binary, unless it is the sign of the next item in a list.
    follows_separator = re.search(rf"([,;]|quad){_GAP.pattern}$", latex[max(0, start - 12) : start])
    return latex[start:end] if not start or follows_separator else "{}" + latex[start:end]


@lru_cache(maxsize=4096)
def _line_ends(latex: str, width: float, display: bool) -> tuple[int, ...]:
    def fits(start: int, end: int) -> bool:
        return math_width(_piece(latex, start, end), display) <= width

    def ends(start: int, end: int) -> list[int]:
        inside = [cut for cut in _cuts(latex) if start < cut[0] < end]
        if not inside or fits(start, end):
            return []
        best = min(rank for _, rank in inside)
        found: list[int] = []
        for left, right in pairwise((start, *(offset for offset, rank in inside if rank == best), end)):
            if not fits(found[-1] if found else start, right):
                # What stands before the first relation is often only a name, which should not be left alone.
                if not found and best == 1 and left > start and not fits(left, right) and is_short(start, left):
                    later = [cut for cut in inside if left < cut[0] < right and fits(start, cut[0])]
                    left = max(later, key=lambda cut: (-cut[1], cut[0]))[0] if later else left
                found += [left] if left > start else []
                found += ends(left, right)
        return found

    def is_short(start: int, end: int) -> bool:
        return math_width(_piece(latex, start, end), display) < width / 3

    return tuple(ends(0, len(latex)))


@lru_cache(maxsize=4096)
def _cuts(latex: str) -> tuple[_Cut, ...]:
    cuts: list[_Cut] = []
    groups = brackets = start = 0
    previous = ""
    for found in _TOKEN.finditer(latex):
        token = found[0]
        groups += _GROUPS.get(token, 0)
        if not groups and previous != r"\right" and found.start() >= start:
            brackets = max(0, brackets + _BRACKETS.get(token, 0))
            offset, rank = start, 0
            if token in _SEPARATORS and (gap := _GAP.match(latex, found.end())):
                offset = gap.end()
            elif token in _RANKS and previous not in _NOT_OPERANDS:
                offset, rank = found.start(), _RANKS[token]
            if start < offset < len(latex) and is_formula(_piece(latex, start, offset)):
                cuts.append((offset, rank + _RANKS_PER_BRACKET * brackets))
                start = offset
        if not _GAP.fullmatch(token):
            previous = token
    return tuple(cuts) if is_formula(_piece(latex, start, len(latex))) else ()
