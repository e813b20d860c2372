"""The grader's verdict on a practised part.

Once a part is settled its answer is shown, so nothing wrong is carried on. A student may still carry a shown answer as
it is printed or unrounded, or work from the data and round on the way. The grader accepts all of those.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from mlexam.errors import Unreadable
from mlexam.grader.marking.evidence import Circumstances
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.simulation import keys_of
from mlexam.practice.exercise import Exercise, Stage
from mlexam.render import blocks_text, line_text

_BEST_FIRST = (Status.CORRECT, Status.IMPRECISE, Status.PARTIAL)


def judge(exercise: Exercise, stage: Stage, typed: str, accepted: Mapping[str, str] | None = None) -> Verdict:
    """The grader's best verdict on `typed`. `accepted` are the student's own right answers to earlier parts."""
    problem, parts, language = exercise.problem, exercise.presentation.parts, exercise.presentation.language
    keys = keys_of(problem, parts)
    shown = {part.id: part.kind.write(keys[part.id], part.accuracy.precision, language) for part in stage.settled}
    # As in an exam, only a decimal comma settles `1,234`.
    mark = "," if language.decimal_mark == "," else None
    statement, prompt = blocks_text(exercise.solved.question.statement), line_text(stage.printed.prompt)
    wording = Circumstances(statement=statement, prompts={stage.part.id: prompt})
    verdicts = [
        mark_question(parts, keys, {**earlier, stage.part.id: typed}, lambda: problem, mark, wording)[stage.part.id]
        for earlier in (shown, {}, {**shown, **(accepted or {})})
    ]
    if stage.part.kind.is_quantity or verdicts[0].rule == "named_mistake":
        # An answer that was shown is not the student's own, so it does not speak against a mistake.
        verdicts.sort(key=lambda verdict: not verdict.mistake)
    best = next((verdict for status in _BEST_FIRST for verdict in verdicts if verdict.status is status), verdicts[0])
    kind, accuracy = stage.part.kind, stage.part.accuracy
    with suppress(Unreadable):
        # An exam calls this partly right where that earns more. A learner needs to hear that only digits are lacking.
        if best.status is Status.PARTIAL and kind.compare(kind.read(typed, mark), best.expected, accuracy).coarse:
            return replace(best, status=Status.IMPRECISE, mistake=None)
    return best
