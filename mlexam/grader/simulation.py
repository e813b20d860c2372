"""Simulated answers to one question, for self-checks, the demo and benchmarks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from mlexam.core.accuracy import magnitude, unit
from mlexam.core.exact import UNDEFINED, Exact, approximate, exact, is_number
from mlexam.core.kinds import Reading
from mlexam.core.kinds.values import leaves, mapped, refilled
from mlexam.core.kinds.widgets import Pick, PickMany, Writing
from mlexam.core.numerals import number_text
from mlexam.core.options import key_of, letter_of, value_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.rng import Rng
from mlexam.core.steps import Mistake, Node
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import NO_RESULT
from mlexam.frozen.model import FrozenExam, Instance
from mlexam.frozen.reopen import Reopened
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Verdict

Typed = dict[str, str]


def keys_of(problem: Problem, parts: Sequence[Part]) -> dict[str, Any]:
    return {part.id: key_of(problem, part) for part in parts}


def marked(problem: Problem, parts: Sequence[Part], typed: Mapping[str, str], mark: str = ".") -> dict[str, Verdict]:
    return mark_question(parts, keys_of(problem, parts), typed, lambda: problem, mark)


def worked_answers(
    problem: Problem,
    parts: Sequence[Part],
    *,
    slips: Collection[str] = (),
    mistakes: Collection[Mistake] = (),
    rounding: bool = False,
    language: Language = ENGLISH,
    rng: Rng | None = None,
) -> Typed:
    """What a student types, by part id, who carries on from their own answers.

    They slip in the parts `slips`, follow the named `mistakes` and, with `rounding`, round every number on the way.
    With `rng`, each slip has a size of its own. A part that their own values make impossible is left out.
    """
    by_id = {part.id: part for part in parts}
    carried: dict[Node, Any] = {}
    typed: Typed = {}
    for node in problem.in_working_order(problem.nodes[part_id] for part_id in by_id):
        if (part := by_id.get(node.id)) is None:
            continue
        precision = part.accuracy.precision
        try:
            value, _ = Replay(problem, carried, mistakes, precision if rounding else None).work_out(node)
            value = letter_of(problem, part, value)
            value = _slipped(part, value, rng) if node.id in slips else value
            typed[node.id] = part.kind.write(value, precision, language)
        except NO_RESULT:
            continue
        if part.kind.possible(value):
            value = value_of(problem, part, value)
            carried[node] = part.kind.rounded(value, precision) if rounding or node.id in slips else value
    return typed


def random_answers(problem: Problem, parts: Sequence[Part], rng: Rng) -> Typed:
    """Guesses of the right shape and size: each number lies between 0 and twice the key."""
    typed = {}
    for part in parts:
        kind, key = part.kind, key_of(problem, part)
        if kind.is_quantity and kind.arithmetic and UNDEFINED not in leaves(key):
            guess = mapped(key, lambda number: _like(number, (number or 1) * exact(rng.integer(1, 2000)) / 1000))
        else:
            guess = rng.choice(kind.alternatives) if kind.alternatives else kind.slip(key, part.accuracy)
        typed[part.id] = kind.write(guess, part.accuracy.precision, ENGLISH)
    return typed


def _slipped(part: Part, value: Any, rng: Rng | None) -> Any:
    """One number is out by a digit in one place, or by some percent."""
    kind, numbers = part.kind, leaves(value)
    for _ in range(10) if rng and kind.arithmetic and numbers and UNDEFINED not in numbers else ():
        assert rng is not None
        at, sign = rng.integer(0, len(numbers) - 1), rng.choice((-1, 1))
        size = approximate(numbers[at])
        by_digit = rng.integer(1, 4) * unit(rng.integer(0, 1) - magnitude(size))
        gap = sign * (by_digit if rng.chance() else (abs(size) or 1) * Fraction(rng.integer(50, 400), 1000))
        changed = [*numbers[:at], _like(numbers[at], exact(size + gap)), *numbers[at + 1 :]]
        slipped = refilled(value, iter(changed))
        compared = kind.compare(Reading(kind.rounded(slipped, part.accuracy.precision)), value, part.accuracy)
        if kind.possible(slipped) and not compared.right:
            return slipped
    return kind.slip(value, part.accuracy)


def _like(true: Exact, wrong: Exact) -> Exact:
    """Where the true value is a whole number, a wrong one is too."""
    return exact(round(approximate(wrong))) if approximate(true).denominator == 1 else wrong


def filled_with(parts: Sequence[Part], numbers: Sequence[str]) -> Typed:
    """A script that needs no thought: `numbers` over and over, and the first option wherever there is a choice."""
    typed = {}
    for position, part in enumerate(parts):
        match widget := part.kind.widget():
            case PickMany(options):
                entries = list(options)
            case Pick(options):
                entries = [options[0]] * widget.size
            case _:
                count = widget.lines if isinstance(widget, Writing) else widget.size
                entries = [numbers[(position + cell) % len(numbers)] for cell in range(count)]
        typed[part.id] = "; ".join(entries)
    return typed


def given_numbers(problem: Problem, part: Part) -> list[str]:
    """The numbers in a problem's data, as a student would copy them."""
    data = tuple(getattr(problem.given, name) for name in type(problem.given).model_fields)
    return [number_text(number, part.accuracy.precision, ENGLISH) for number in leaves(data) if is_number(number)]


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
        problem, parts = reopened.as_installed(instance), reopened.question.parts
        assert problem is not None
        known = [name for part in parts for name in problem.mistakes_behind(problem.nodes[part.id])]
        mistakes = [rng.choice(known)] if known and rng.chance(trouble / 2) else []
        slips = [part.id for part in parts if part.kind.automatic and rng.chance(trouble / 3)]
        typed = worked_answers(problem, parts, slips=slips, mistakes=mistakes, rounding=rng.chance(), rng=rng)
        for part in reopened.question.parts:
            script[part.label] = "-" if rng.chance(trouble / 10) else typed.get(part.id, "-")
    return script
