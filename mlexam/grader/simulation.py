"""Simulated answers to one question, for self-checks, the demo and benchmarks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from mlexam.core.asking import Ask
from mlexam.core.exact import is_number
from mlexam.core.numerals import number_text
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.rng import Rng
from mlexam.core.steps import Node
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.model import FrozenExam, Instance
from mlexam.frozen.reopen import Reopened
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Verdict

Typed = dict[str, str]


def keys_of(problem: Problem, asks: Sequence[Ask]) -> dict[str, Any]:
    return {ask.id: problem.key(problem.nodes[ask.id]) for ask in asks}


def marked(problem: Problem, asks: Sequence[Ask], typed: Mapping[str, str], mark: str = ".") -> dict[str, Verdict]:
    return mark_question(asks, keys_of(problem, asks), typed, lambda: problem, mark)


def worked_answers(
    problem: Problem,
    asks: Sequence[Ask],
    *,
    slips: Collection[str] = (),
    mistakes: Collection[str] = (),
    rounding: bool = False,
    language: Language = ENGLISH,
) -> Typed:
    """What a student types, by part id, who carries on from their own answers.

    They slip in the parts `slips`, follow the named `mistakes` and, with `rounding`, round every number on the way.
    A part that their own values make impossible is left out.
    """
    by_id = {ask.id: ask for ask in asks}
    carried: dict[Node, Any] = {}
    typed: Typed = {}
    for node in problem.in_working_order(problem.nodes[part] for part in by_id):
        if (ask := by_id.get(node.id)) is None:
            continue
        precision = ask.accuracy.precision
        try:
            value, _ = Replay(problem, carried, mistakes, precision if rounding else None).work_out(node)
            value = ask.kind.slip(value, ask.accuracy) if node.id in slips else value
            typed[node.id] = ask.kind.write(value, precision, language)
        except Exception:  # A template cannot foresee every value that a student carries.
            continue
        if ask.kind.possible(value):
            carried[node] = ask.kind.rounded(value, precision) if rounding or node.id in slips else value
    return typed


def filled_with(asks: Sequence[Ask], numbers: Sequence[str]) -> Typed:
    """A script that needs no thought: `numbers` over and over, and the first option wherever there is a choice."""
    typed = {}
    for position, ask in enumerate(asks):
        box = ask.kind.box()
        cells = box.rows * box.columns
        picks = {"one": box.options[:1], "many": box.options, "labels": box.options[:1] * cells}
        entries = picks.get(box.form) or [numbers[(position + cell) % len(numbers)] for cell in range(cells)]
        typed[ask.id] = "; ".join(entries)
    return typed


def given_numbers(problem: Problem, ask: Ask) -> list[str]:
    """The numbers in a problem's data, as a student would copy them."""

    def numbers(value: Any) -> Iterator[Any]:
        if is_number(value):
            yield value
        elif isinstance(value, tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                yield from numbers(item)

    data = tuple(getattr(problem.given, name) for name in type(problem.given).model_fields)
    return [number_text(number, ask.accuracy.precision, ENGLISH) for number in numbers(data)]


def simulated_class(exam: FrozenExam) -> Iterator[tuple[str, dict[str, str]]]:
    """The id of each paper, with an honest script."""
    questions = [Reopened.of(question) for question in exam.questions]
    return ((paper.id, simulated_answers(questions, exam.variants[paper.variant], paper.id)) for paper in exam.papers)


def simulated_answers(questions: Sequence[Reopened], variant: Sequence[Instance], *seed: str | int) -> dict[str, str]:
    """A whole script, by label, of an honest student of random ability: slips, known mistakes and blanks."""
    rng = Rng("simulated", *seed)
    trouble = rng.integer(5, 95) / 100
    script = {}
    for reopened, instance in zip(questions, variant, strict=True):
        problem, asks = reopened.as_installed(instance), reopened.question.asks
        assert problem is not None
        known = [name for ask in asks for name in problem.mistakes_behind(problem.nodes[ask.id])]
        mistakes = [rng.choice(known)] if known and rng.chance(trouble / 2) else []
        slips = [ask.id for ask in asks if ask.kind.automatic and rng.chance(trouble / 3)]
        typed = worked_answers(problem, asks, slips=slips, mistakes=mistakes, rounding=rng.chance())
        for part in reopened.question.parts:
            script[part.label] = "-" if rng.chance(trouble / 10) else typed.get(part.id, "-")
    return script
