"""What a practised part is held against.

Once a part is settled its answer is shown, so nothing wrong is carried on. A student may still carry a shown answer as
it is printed or unrounded, or work from the data and round on the way. The grader accepts all of those.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from mlexam.core.exact import UNDEFINED
from mlexam.core.fairness import is_quantity
from mlexam.core.routes import Earlier, is_zero, right_values, routes
from mlexam.core.steps import Mistake, Node
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.simulation import keys_of
from mlexam.practice.exercise import Exercise, Stage

_BEST_FIRST = (Status.CORRECT, Status.IMPRECISE, Status.PARTIAL)


def decimal_mark(exercise: Exercise) -> str | None:
    """As in an exam, only a decimal comma settles `1,234`."""
    return "," if exercise.presentation.language.decimal_mark == "," else None


def judge(exercise: Exercise, stage: Stage, typed: str, accepted: Mapping[str, str] | None = None) -> Verdict:
    """The grader's best verdict on `typed`. `accepted` are the student's own right answers to earlier parts."""
    problem, parts = exercise.problem, exercise.presentation.parts
    keys, shown = keys_of(problem, parts), _shown(exercise, stage)
    verdicts = [
        mark_question(parts, keys, {**earlier, stage.part.id: typed}, lambda: problem, decimal_mark(exercise))[
            stage.part.id
        ]
        for earlier in (shown, {}, {**shown, **(accepted or {})})
    ]
    return next((verdict for status in _BEST_FIRST for verdict in verdicts if verdict.status is status), verdicts[0])


def accepted_values(exercise: Exercise, stage: Stage) -> Iterator[Any]:
    problem = exercise.problem
    return right_values(problem, problem.nodes[stage.part.id], _earlier(exercise, stage), stage.part.accuracy.precision)


def mistaken_values(exercise: Exercise, stage: Stage) -> Iterator[tuple[Mistake, Any]]:
    """The results of each named mistake, in the order in which the grader tries them."""
    problem, earlier = exercise.problem, _earlier(exercise, stage)
    node = problem.nodes[stage.part.id]
    for name in problem.mistakes_behind(node):
        for carried in ({}, earlier) if is_quantity(stage.part.kind) else (earlier,):
            for route in routes(problem, node, carried, stage.part.accuracy.precision, [name]):
                if route.value is not UNDEFINED and not is_zero(route.value):
                    yield name, route.value


def _shown(exercise: Exercise, stage: Stage) -> dict[str, str]:
    keys, language = keys_of(exercise.problem, stage.settled), exercise.presentation.language
    return {part.id: part.kind.write(keys[part.id], part.accuracy.precision, language) for part in stage.settled}


def _earlier(exercise: Exercise, stage: Stage) -> dict[Node, Earlier]:
    problem, shown, earlier = exercise.problem, _shown(exercise, stage), {}
    for part in stage.settled:
        node, written = problem.nodes[part.id], part.kind.read(shown[part.id], decimal_mark(exercise)).value
        if part.kind.possible(written):
            earlier[node] = Earlier(written, problem.key(node), right=True)
    return earlier
