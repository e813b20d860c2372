"""A step's formula and working as LaTeX: as its author worded them, or else from the equation that computes it."""

from dataclasses import replace
from typing import Any

from mlexam.core.steps import PREVIOUS, Node, Step
from mlexam.core.typed.formula_latex import subscripted, symbol
from mlexam.core.typed.lists import is_list
from mlexam.core.wording.markup import fill_math, slot
from mlexam.core.wording.pieces import tex
from mlexam.core.wording.writer import Writer


def formula_latex(writer: Writer, node: Node) -> str:
    step, problem = node.step, writer.problem
    if step.formula or not step.rule.formula:
        return " = ".join(filter(None, (writer.latex(step.symbol).replace("_@", "_i"), writer.latex(step.formula))))
    values = problem.formula_inputs(step.rule, node.bindings, problem.key)
    # An entry's subscript would be wrong where a list is taken whole.
    shapes = dict.fromkeys([*values, step.name]) if step.rule.formula.takes_whole_lists else values
    symbols = {name: _input_symbol(writer, name, shapes[name]) for name in values}
    steps = problem.template.steps
    indexes = {name: ",".join(_open_indexes(writer, steps[name]).values()) for name in values if name in steps}
    own = _step_symbol(writer, step, shapes.get(step.name, problem.key(node)))
    right = step.rule.formula.latex(symbols, indexes)
    if step.rule.formula.is_condition:
        return writer.setter.fill([right], [])
    return own if own == right else f"{own} = {writer.setter.fill([right], [])}"


def work_latex(writer: Writer, node: Node) -> str:
    """The formula with this problem's numbers put in. A list has `entry_latex` instead."""
    is_derived = node.step.rule.formula and not node.step.work and not is_list(writer.problem.key(node))
    return _put_in(writer, node, ()) if is_derived and node.step.rule.needs else writer.latex(node.step.work)


def has_entries(node: Node) -> bool:
    return bool(
        node.step.entry or ((formula := node.step.rule.formula) and formula.has_working_by_entry and not node.step.work)
    )


def entry_latex(writer: Writer, node: Node, position: tuple[int, ...]) -> str:
    if node.step.entry:
        return replace(writer, bindings={**node.bindings, **dict(zip("ij", position, strict=False))}).latex(
            node.step.entry
        )
    name = subscripted(_step_symbol(writer, node.step), "".join(str(at + 1) for at in position))
    return f"{name} = {_put_in(writer, node, position)}"


def _put_in(writer: Writer, node: Node, position: tuple[int, ...]) -> str:
    rule, numbers = node.step.rule, list[Any]()
    assert rule.formula

    def put(number: Any) -> str:
        numbers.append(number)
        return slot(len(numbers) - 1)

    values = writer.problem.formula_inputs(rule, node.bindings, writer.problem.key)
    return fill_math(rule.formula.working(values, put, position), numbers, writer.setter)


def _input_symbol(writer: Writer, name: str, value: Any) -> str:
    template = writer.problem.template
    if step := template.steps.get(name):
        return _step_symbol(writer, step, value)
    if name in template.named_parts:
        node = writer.problem.nodes[name]
        latex = replace(writer, bindings=node.bindings).latex(node.step.symbol)
        return latex.replace("_@", "_i") or writer.setter.latex(name)
    if name not in template.data_names and (step := template.steps.get(name.removeprefix(PREVIOUS))):
        before = writer.problem.iteration_before(step, writer.bindings) or {**writer.bindings, step.indexes[0]: 0}
        return _step_symbol(replace(writer, bindings=before), step, value)
    latex = writer.latex(template.symbols.get(name, "")) or symbol(name)
    return subscripted(latex, "i") if is_list(value) else latex


def _open_indexes(writer: Writer, step: Step) -> dict[str, str]:
    """The symbol of each index that has no one value here, as under a sum."""
    symbols = writer.problem.template.symbols
    return {index: symbols.get(index) or symbol(index) for index in step.indexes if index not in writer.bindings}


def _step_symbol(writer: Writer, step: Step, value: Any = None) -> str:
    open_indexes = {index: tex(latex) for index, latex in _open_indexes(writer, step).items()}
    latex = replace(writer, bindings={**writer.bindings, **open_indexes}).latex(step.symbol) or symbol(step.name)
    return subscripted(latex, "i") if is_list(value) and not (open_indexes and step.symbol) else latex
