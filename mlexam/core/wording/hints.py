"""Hints in steps, made of the wording that a step has for its worked solution."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.document import Blocks, Equation, Paragraph
from mlexam.core.problem import Problem
from mlexam.core.steps import Node
from mlexam.core.typed.lists import positions
from mlexam.core.wording.equations import entry_latex, formula_latex, has_entries, work_latex
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.wording.writer import Writer
from mlexam.core.words import ENGLISH, Language, OwnText

MAX_ENTRIES = 3
"""The first few entries of a vector or matrix show how the others go."""
_USUAL = Precision()
# Working that is only a number, such as a median that is one of the values, is the answer itself.
_BARE_NUMBER = re.compile(r"[-\d.{,}() ]*")


class _GivesAway(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class _WriterBefore(Writer):
    """Sees only the steps that `node` rests on, so it prints neither this answer nor a later one."""

    node: Node

    def _read(self, node: Node) -> Any:
        if node is self.node or not node.bit & self.problem.ancestors(self.node):
            raise _GivesAway
        return super()._read(node)


def hints(
    problem: Problem, part_id: str, language: Language = ENGLISH, precision: Precision = _USUAL
) -> dict[str, Blocks]:
    """Those of the "idea", the "formula" and the "numbers" put in that the step has, in this order."""
    node = problem.nodes[part_id]
    step, kind = node.step, problem.kind(node)
    public = Writer(problem, Typesetter(language, precision), node.bindings, sees_key=False)
    before = _WriterBefore(problem, Typesetter(language, precision), node.bindings, sees_key=True, node=node)
    # A formula in symbols that stay is the answer itself.
    has_formula = step.formula or (step.rule.formula and not step.rule.formula.symbols)
    is_calculated = kind is not None and kind.arithmetic
    found = {
        "idea": public.blocks(step.hint) or (_unless_telling(_reason, before) if is_calculated and has_formula else ()),
        "formula": _unless_telling(_formula, before) if has_formula else (),
        "numbers": _unless_telling(_numbers, before) if is_calculated else (),
    }
    return {name: blocks for name, blocks in found.items() if blocks}


def _unless_telling(write: Callable[[_WriterBefore], Blocks], writer: _WriterBefore) -> Blocks:
    try:
        return write(writer)
    except _GivesAway:
        return ()


def _reason(writer: _WriterBefore) -> Blocks:
    """The sentences that a family's note starts with. Its tables hold results, and a lecturer's note may state any."""
    note = tuple(passage for passage in writer.node.step.note if not isinstance(passage.text, OwnText))
    return tuple(takewhile(lambda block: isinstance(block, Paragraph), writer.blocks(note)))


def _formula(writer: _WriterBefore) -> Blocks:
    return (Equation(formula_latex(writer, writer.node)),)


def _numbers(writer: _WriterBefore) -> Blocks:
    node = writer.node
    if has_entries(node) and isinstance(key := writer.problem.key(node), tuple):
        return tuple(Equation(entry_latex(writer, node, place)) for place in islice(positions(key), MAX_ENTRIES))
    work = work_latex(writer, node)
    return () if _BARE_NUMBER.fullmatch(work) else (Equation(work),)
