"""The worked solution: for each step the formula, the numbers put in, and the exact and rounded result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.document import Beside, Block, Blocks, Bullets, Equation, Line, Paragraph, Picture, Text
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.figure import Figure
from mlexam.core.kinds import Kind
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
    steps = [
        WorkedStep(
            node.id if node.id in asked else None,
            prompt(problem, node.id, language, OwnText(prompts.get(node.id, ""))),
            _working(problem, node, asked.get(node.id) or precision_for(node, usual), language)
            + _criteria(problem, node, rubrics.get(node.id, ()), language),
        )
        for node in problem.in_working_order(problem.nodes[part_id] for part_id in asked)
        if node.id in asked or (node.step.prompt and not node.step.quiet)
    ]
    closing = Writer(problem, Typesetter(language, usual), {}, sees_key=True).blocks(problem.template.conclusion)
    closing = tuple(_without(closing, [block for step in steps for block in step.blocks if isinstance(block, Figure)]))
    return [*steps, WorkedStep(None, (), closing)] if closing else steps


def hint(problem: Problem, part_id: str, language: Language = ENGLISH) -> Blocks:
    """A nudge that gives no result: the step's own hint, or else its formula."""
    node = problem.nodes[part_id]
    writer = Writer(problem, Typesetter(language, Precision()), node.bindings, sees_key=False)
    formula = node.step.rule.formula
    is_the_answer = formula and formula.symbols and not node.step.formula
    if node.step.hint or is_the_answer or not (node.step.symbol or node.step.formula or formula):
        return writer.blocks(node.step.hint)
    return (Equation(formula_latex(writer, node)),)


def model_drawing(problem: Problem, part_id: str, language: Language, carried: Mapping[Node, Any]) -> Blocks:
    """The figures and pictures in the solution of one part, when some steps have the `carried` values."""
    node = problem.nodes[part_id]
    writer = Writer(problem, Typesetter(language, Precision()), node.bindings, True, Replay(problem, carried))
    return tuple(block for block in writer.blocks(node.step.note) if isinstance(block, Figure | Picture | Beside))


def _criteria(problem: Problem, node: Node, rubric: Rubric, language: Language) -> Blocks:
    """`rubric` has the points that this exam gives."""
    writer = Writer(problem, Typesetter(language, Precision()), node.bindings, sees_key=True)
    labels = tuple(f"[{short_decimal(points) or points}]" for points, _ in rubric)
    return (Bullets(tuple(map(writer.line, node.step.criteria)), labels),) if rubric else ()


def _without(blocks: Blocks, figures: Sequence[Figure]) -> Iterator[Block]:
    """A figure that answers a part is not printed a second time."""
    for block in blocks:
        if isinstance(block, Beside):
            yield Beside(tuple(inner for inner in block.blocks if inner not in figures))
        elif block not in figures:
            yield block


def _working(problem: Problem, node: Node, precision: Precision, language: Language) -> Blocks:
    step, kind, value = node.step, problem.kind(node), problem.key(node)
    calculated = kind is not None and kind.arithmetic
    guard = _guard_needed(problem, node, kind, precision) if kind and calculated else GUARD_DIGITS

    def writer() -> Writer:
        return Writer(problem, Typesetter(language, precision, guard), node.bindings, sees_key=True)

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
    if kind and (kind.automatic or not (blocks or step.criteria)):
        answer = Text(language.say(WORKING_WORDS, "working_answer") + ": ", bold=True)
        shown = kind.worded(language).show(value, precision, language)
        if step.options:
            shown += Text(". "), *writer().line(step.options[step.lettered(problem.seed)[value]])
        blocks.append(Paragraph((answer, *shown)))
    return tuple(blocks)


def _guard_needed(problem: Problem, node: Node, kind: Kind, precision: Precision) -> int:
    """How many extra digits the inputs need for the printed sum to round to the printed result."""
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

    for guard in range(GUARD_DIGITS, MAX_GUARD_DIGITS):
        setter = Typesetter(ENGLISH, precision, guard)
        if all(adds_up(inputs, setter) for inputs in versions):
            return guard
    return GUARD_DIGITS


def _result(value: Any, work: str, approximated: bool, language: Language, precision: Precision) -> str:
    """The end of the chain: the exact value where it is simple, then the rounded one where that differs."""
    exactly, as_asked = Typesetter(language, precision), Typesetter(language, precision)
    exact_form, rounded_form = exactly.latex(value), as_asked.latex(rounded(value))
    if exactly.approximated:
        root = None if approximated else _root(value)
        return (f" = {root}" if root and root != work else "") + rf" \approx {rounded_form}"
    if approximated:
        return rf" \approx {rounded_form if as_asked.approximated else exact_form}"
    chain = "" if exact_form == work else f" = {exact_form}"
    return chain + (rf" \approx {rounded_form}" if as_asked.approximated else "")


def _root(value: Any) -> str | None:
    """LaTeX for a small multiple of the square root of a whole number."""
    if not is_number(value) or value is UNDEFINED:
        return None
    factor, root = value.as_coeff_Mul()
    if not (factor.is_Rational and root.is_Pow and root.base.is_Integer and root.exp * 2 == 1):
        return None
    if max(abs(factor.p), factor.q, root.base) > 999:
        return None
    numerator = rf"{abs(factor.p) if abs(factor.p) > 1 else ''}\sqrt{{{root.base}}}"
    return ("-" if approximate(factor) < 0 else "") + (
        rf"\frac{{{numerator}}}{{{factor.q}}}" if factor.q > 1 else numerator
    )
