"""The worked solution: for each step the formula, the numbers put in, and the exact and rounded result."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.document import Beside, Block, Blocks, Bullets, Equation, Line, Paragraph, Picture, Table, Text
from mlexam.core.exact import UNDEFINED, is_number
from mlexam.core.figure import Figure
from mlexam.core.numerals import short_decimal
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay, precision_for
from mlexam.core.steps import Node, Rubric
from mlexam.core.typed.lists import entry_at, leaves, positions
from mlexam.core.wording.equations import entry_latex, formula_latex, has_entries, work_latex
from mlexam.core.wording.pieces import rounded
from mlexam.core.wording.typesetter import GUARD_DIGITS, WORKING_WORDS, Typesetter
from mlexam.core.wording.writer import Writer, prompt
from mlexam.core.words import ENGLISH, Language, OwnText
from mlexam.errors import IllPosed

MAX_GUARD_DIGITS = 8
MAX_ENTRY_LINES = 40
LEAST_FOR_A_TABLE = 4

_HAS_DECIMALS = re.compile(r"\d(\.|\{,\})\d")


@dataclass(frozen=True)
class WorkedStep:
    """`part` is the id of the asked part that this step answers, if any. The closing remarks have no title."""

    part: str | None
    title: Line
    blocks: Blocks


def worked_solution(problem: Problem, parts: Sequence[Part], language: Language = ENGLISH) -> list[WorkedStep]:
    """The asked parts with the working that they need, in order."""
    asked = {part.id: part.accuracy.precision for part in parts}
    rubrics = {part.id: part.rubric for part in parts}
    prompts = {part.id: part.text for part in parts}
    plain = (precision for part_id, precision in asked.items() if not problem.nodes[part_id].step.small)
    usual = next(plain, Precision())
    working = problem.in_working_order(problem.nodes[part_id] for part_id in asked)
    printed = [node for node in working if node.id in asked or (node.step.prompt and not node.step.quiet)]
    steps: list[WorkedStep] = []
    shown: set[Any] = set()
    told_of_digits = False
    for _, run in groupby(printed, key=lambda node: node if node.id in asked else node.step):
        nodes = list(run)
        kind = problem.kind(nodes[0])
        in_table = nodes[1:] if len(nodes) >= LEAST_FOR_A_TABLE and kind and kind.arithmetic else []
        for node in nodes[: len(nodes) - len(in_table)]:
            setter = _setter(problem, node, asked.get(node.id) or precision_for(node, usual), language)
            blocks = _working(problem, node, setter, node.id in asked)
            if setter.guard and setter.shortened & shown and not told_of_digits:
                blocks, told_of_digits = (_remark(language, "working_digits"), *blocks), True
            blocks += _criteria(problem, node, rubrics.get(node.id, ()), language)
            blocks += _likewise(problem, in_table, setter.precision, language)
            title = prompt(problem, node.id, language, OwnText(prompts.get(node.id, "")))
            steps.append(WorkedStep(node.id if node.id in asked else None, title, blocks))
            shown.update(_numbers([problem.key(node)]))
    closing = Writer(problem, Typesetter(language, usual), {}, sees_key=True).blocks(problem.template.conclusion)
    closing = tuple(_without(closing, [block for step in steps for block in step.blocks if isinstance(block, Figure)]))
    return [*steps, WorkedStep(None, (), closing)] if closing else steps


def model_drawing(problem: Problem, part_id: str, language: Language, carried: Mapping[Node, Any]) -> Blocks:
    """The figures and pictures in the solution of one part, when some steps have the `carried` values."""
    node = problem.nodes[part_id]
    writer = Writer(problem, Typesetter(language, Precision()), node.bindings, True, Replay(problem, carried))
    return tuple(block for block in writer.blocks(node.step.note) if isinstance(block, Figure | Picture | Beside))


def rubric_lines(problem: Problem, part_id: str, language: Language) -> tuple[Line, ...]:
    """The items of a part's rubric, with this problem's values in them."""
    node = problem.nodes[part_id]
    writer = Writer(problem, Typesetter(language, Precision()), node.bindings, sees_key=True)
    return tuple(map(writer.line, node.step.criteria))


def _criteria(problem: Problem, node: Node, rubric: Rubric, language: Language) -> Blocks:
    """`rubric` has the points that this exam gives."""
    labels = tuple(f"[{short_decimal(points) or points}]" for points, _ in rubric)
    return (Bullets(rubric_lines(problem, node.id, language), labels),) if rubric else ()


def _without(blocks: Blocks, figures: Sequence[Figure]) -> Iterator[Block]:
    """A figure that answers a part is not printed a second time."""
    for block in blocks:
        if isinstance(block, Beside):
            yield Beside(tuple(inner for inner in block.blocks if inner not in figures))
        elif block not in figures:
            yield block


def _remark(language: Language, word: str) -> Paragraph:
    return Paragraph((Text(language.say(WORKING_WORDS, word), italic=True),))


def _likewise(problem: Problem, nodes: Sequence[Node], precision: Precision, language: Language) -> Blocks:
    """The results of a step that repeats and is not asked."""
    rows = tuple(
        (prompt(problem, node.id, language), problem.answer_kind(node).show(problem.key(node), precision, language))
        for node in nodes
    )
    return (_remark(language, "working_likewise"), Table((), rows)) if rows else ()


def _working(problem: Problem, node: Node, setter: Typesetter, is_asked: bool) -> Blocks:
    """`setter` learns which numbers were shortened."""
    step, kind, value = node.step, problem.kind(node), problem.key(node)
    language, precision = setter.language, setter.precision
    calculated = kind is not None and kind.arithmetic

    def writer() -> Writer:
        # A copy shares `shortened`, but has its own `approximated`.
        return Writer(problem, copy(setter), node.bindings, sees_key=True)

    blocks: list[Block] = list(writer().blocks(step.note))
    formula, numbers = formula_latex(writer(), node), writer()
    work = work_latex(numbers, node)
    approximated = numbers.setter.approximated
    is_test = step.rule.formula and step.rule.formula.is_condition
    link = r", \quad " if is_test else r" \approx " if approximated else " = "
    chain = link.join(filter(None, (formula, work))) + r" \; ?" * bool(is_test)
    by_entry = has_entries(node) and isinstance(value, tuple) and (step.entry or len(leaves(value)) <= MAX_ENTRY_LINES)
    if chain and calculated and not by_entry:
        return (*blocks, Equation(chain + _result(value, work, approximated, language, precision)))
    # Above its entries, a symbol by itself says nothing.
    if chain and (work or step.formula or " = " in chain or not by_entry):
        blocks.append(Equation(chain))
    for position in positions(value) if by_entry else ():
        numbers, entry = writer(), entry_at(value, position)
        name, equals, work = entry_latex(numbers, node, position).rpartition(" = ")
        approximated = numbers.setter.approximated
        chain = name + (r" \approx " if equals and approximated else equals) + work
        blocks.append(Equation(chain + _result(entry, work, approximated, language, precision)))
    # The note of an open question is its model answer, typeset.
    if kind and (kind.automatic or not (blocks or step.criteria)) and (is_asked or not by_entry):
        answer = Text(language.say(WORKING_WORDS, "working_answer" if is_asked else "working_result") + ": ", is_asked)
        shown = kind.worded(language).show(value, precision, language)
        if step.options:
            shown += Text(". "), *writer().line(step.options[step.lettered(problem.seed)[value]])
        blocks.append(Paragraph((answer, *shown)))
    return tuple(blocks)


def _setter(problem: Problem, node: Node, precision: Precision, language: Language) -> Typesetter:
    """With as few extra digits as the inputs need for the printed sum to round to the printed result."""
    kind = problem.kind(node)
    if kind is None or not kind.automatic:
        return Typesetter(language, precision)
    direct = problem.inputs(node)
    # A step that is never shown, such as a sum of scores, may be printed as its terms.
    spelt_out = [
        term for source in direct for term in (() if source.step.prompt else problem.inputs(source)) or [source]
    ]
    versions = [{source: problem.key(source) for source in sources} for sources in {tuple(direct), tuple(spelt_out)}]

    def adds_up(inputs: Mapping[Node, Any], setter: Typesetter) -> bool:
        printed = {source: setter.printed(value) for source, value in inputs.items()}
        if printed == inputs or problem.key(node) is UNDEFINED:
            return True
        try:
            redone, _ = Replay(problem, printed).work_out(node)
        except (ArithmeticError, IllPosed):  # Rounding took an input to 0, say, so it needs more digits.
            return False
        return bool(kind.rounded(redone, precision) == kind.rounded(problem.key(node), precision))

    inputs = _numbers(value for version in versions for value in version.values())
    probe, least = Typesetter(language, precision), GUARD_DIGITS
    if any(probe.printed(number) != number for number in inputs):
        _working(problem, node, probe, is_asked=False)
        # Other long numbers in the working cannot be tested here, so they keep the usual guard.
        least = 0 if probe.shortened <= inputs else GUARD_DIGITS
    for guard in range(least, MAX_GUARD_DIGITS):
        setter = Typesetter(language, precision, guard)
        if all(adds_up(version, setter) for version in versions):
            return setter
    return Typesetter(language, precision)


def _numbers(values: Iterable[Any]) -> set[Any]:
    return {entry for value in values for entry in leaves([value]) if is_number(entry) and entry is not UNDEFINED}


def _result(value: Any, work: str, approximated: bool, language: Language, precision: Precision) -> str:
    """The end of the chain: the exact value where it is simple, then the rounded one where that differs."""
    exactly, as_asked = Typesetter(language, precision), Typesetter(language, precision)
    exact_form, rounded_form = exactly.latex(value), as_asked.latex(rounded(value))
    if exactly.approximated:
        root = None if approximated or _HAS_DECIMALS.search(work) else _root(value)
        return (f" = {root}" if root and root != work else "") + rf" \approx {rounded_form}"
    if approximated:
        return rf" \approx {rounded_form if as_asked.approximated else exact_form}"
    chain = "" if exact_form == work else f" = {exact_form}"
    return chain + (rf" \approx {rounded_form}" if as_asked.approximated else "")


def _root(value: Any) -> str | None:
    """LaTeX for a small whole multiple of the square root of a whole number."""
    if not is_number(value) or value is UNDEFINED:
        return None
    factor, root = value.as_coeff_Mul()
    if not (factor.is_Integer and root.is_Pow and root.base.is_Integer and root.exp * 2 == 1):
        return None
    if max(abs(factor), root.base) > 999:
        return None
    return rf"{'-' * (int(factor) < 0)}{abs(factor) if abs(factor) > 1 else ''}\sqrt{{{root.base}}}"
