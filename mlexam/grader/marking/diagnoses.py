"""Once a question is marked, say only what fits all of the student's answers to it. No mark changes here."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from mlexam.core.routes import Route, routes
from mlexam.core.steps import Mistake
from mlexam.errors import StepFault
from mlexam.grader.marking.evidence import AnsweredQuestion, StudentAnswer
from mlexam.grader.marking.shared_errors import SharedError
from mlexam.grader.marking.verdict import Reason, Status, Verdict


def diagnosed(question: AnsweredQuestion, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """Name a slip where it is charged, and withdraw each slip and mistake that another answer speaks against."""
    result = dict(verdicts)
    if not any(verdict.mistake or verdict.slip for verdict in verdicts.values()):
        return result
    read = [answer for answer in question.marked if answer.own.value is not None and answer.problem]
    denied = {each for each in question.charged if any(_denies_mistake(answer, each, read) for answer in read)}
    repeats = Counter(verdict.mistake for verdict in verdicts.values() if verdict.charged_in)
    for id, verdict in verdicts.items():
        if verdict.mistake:
            fitting = [each for each in question.answers[id].mistaken or [verdict.mistake] if each not in denied]
            best = max(fitting, key=repeats.__getitem__, default=None)
            result[id] = replace(verdict, mistake=best) if best else _unnamed(verdict)
    for first, error, *_ in question.search.found:
        later = [id for id, verdict in result.items() if error.slip and verdict.slip is error.slip]
        if later and any(_denies_slip(answer, error) for answer in read):
            result |= {id: _unnamed(result[id]) for id in later}
        elif later and not any(verdict.mistake and verdict.charged_in == first.id for verdict in result.values()):
            result[first.id] = replace(result[first.id], slip=error.slip, mistake=None)
    return result


def _denies_mistake(answer: StudentAnswer, mistake: Mistake, read: Iterable[StudentAnswer]) -> bool:
    if mistake in answer.mistaken:
        return _ignores_earlier_answers(answer, mistake, read)
    if answer.own.mistake == mistake:
        return False
    if answer.live.wrong_rules(mistake).keys() & answer.working:
        return answer.own.share == 1 and not _gives(answer, answer.routes_with([mistake]))
    # "Scaling twice" changes one step, but it also says that the student did the other one rightly.
    return answer.own.status in (Status.WRONG, Status.PARTIAL) and any(
        mistake in n.step.mistakes for n in answer.working
    )


def _ignores_earlier_answers(answer: StudentAnswer, mistake: Mistake, read: Iterable[StudentAnswer]) -> bool:
    """Whether the mistake gives `answer` only by way of values that the student has written otherwise."""

    def by_mistake(each: StudentAnswer, carrying: bool) -> bool:
        return _gives(
            each,
            routes(each.live, each.node, each.earlier if carrying else {}, each.part.accuracy.precision, [mistake]),
        )

    behind = (other for other in read if other.id in answer.part.needs)
    return not by_mistake(answer, carrying=True) and not all(by_mistake(other, carrying=False) for other in behind)


def _denies_slip(answer: StudentAnswer, error: SharedError) -> bool:
    uses_it = bool(error.rules.keys() & answer.working)
    return uses_it and answer.own.share == 1 and not _gives(answer, answer.routes_by(error.rules))


def _gives(answer: StudentAnswer, ways: Iterable[Route]) -> bool:
    with suppress(StepFault):
        return any(answer.along(route).right for route in ways)
    return False


def _unnamed(verdict: Verdict) -> Verdict:
    is_repeat = verdict.reason.id in ("reason_repeated", "reason_same_slip")
    return replace(verdict, mistake=None, slip=None, reason=Reason("reason_same_rule") if is_repeat else verdict.reason)
