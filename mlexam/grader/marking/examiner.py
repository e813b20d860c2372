"""Put each answer to a question before the marking rules."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.grader.marking.diagnoses import diagnosed
from mlexam.grader.marking.evidence import ORDINARY, AnsweredQuestion, Circumstances
from mlexam.grader.marking.letters import Ticks
from mlexam.grader.marking.rules import FINAL_RULES, RULES
from mlexam.grader.marking.verdict import Verdict


def mark_question(
    parts: Sequence[Part],
    keys: Mapping[str, Any],
    typed: Mapping[str, str],
    problem: Callable[[], Problem | None],
    decimal_mark: str | None = None,
    circumstances: Circumstances = ORDINARY,
) -> dict[str, Verdict]:
    """A verdict for each of `parts`. `keys` and `typed` are by part id.

    `problem` is called only if an answer misses its key, and returns None where the template cannot be trusted.
    """
    if any(part.calculation for part in parts) and (live := problem()):
        ticks = Ticks(live, parts, typed, decimal_mark, circumstances)
        verdicts = _marked(ticks.parts, ticks.keys(keys), ticks.typed, lambda: live, decimal_mark, ticks.circumstances)
        return {id: ticks.in_letters(id, verdict) for id, verdict in verdicts.items()}
    return _marked(parts, keys, typed, problem, decimal_mark, circumstances)


def _marked(
    parts: Sequence[Part],
    keys: Mapping[str, Any],
    typed: Mapping[str, str],
    problem: Callable[[], Problem | None],
    decimal_mark: str | None,
    circumstances: Circumstances,
) -> dict[str, Verdict]:
    with closing(AnsweredQuestion(parts, keys, typed, problem, decimal_mark, circumstances, RULES)) as question:
        return diagnosed(question, question.verdicts(FINAL_RULES))
