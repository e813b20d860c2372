"""Mark one student's whole script."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

from mlexam.core.kinds import Number, Reading
from mlexam.core.typed import decimal_mark_in
from mlexam.grader.copying import Lead
from mlexam.grader.formulas import mistake_name, readable
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.reasons import reason
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme, choice_sections
from mlexam.grader.submissions import Submission
from mlexam.render.feedback_words import REASON_WORDS

# In `scanned.csv`, these lead a doubtful reading, and one that earns nothing but may be misread.
DOUBTFUL, UNCHECKED = "?", "!"
_MISSES = (Status.WRONG, Status.PARTIAL, Status.IMPRECISE)


@dataclass(frozen=True, slots=True)
class MarkedQuestion:
    """By part id."""

    keys: Mapping[str, Any]
    verdicts: Mapping[str, Verdict]


def mark_script(scheme: Scheme, submission: Submission) -> list[MarkedQuestion]:
    """The automatic verdicts, with the lecturer's corrected readings."""
    answers = {**submission.answers, **{label: o.reading for label, o in submission.overrides.items() if o.reading}}
    decimal_mark = _decimal_mark(scheme, answers)
    return [
        _mark_question(scheme, question, variant, answers, submission.scanned, decimal_mark)
        for question, variant in zip(scheme.questions, submission.variants, strict=True)
    ]


def student_marks(
    scheme: Scheme, submission: Submission, marked: list[MarkedQuestion], lead: Lead | None
) -> StudentMarks:
    """Turn verdicts into points, with the lecturer's decisions. A `lead` holds follow-through for review."""
    parts: dict[str, PartMark] = {}
    totals: dict[str, Fraction] = {}
    for question, result in zip(scheme.questions, marked, strict=True):
        labels = {part.id: part.label for part in question.parts}
        total = Fraction(0)
        for part in question.parts:
            verdict = result.verdicts[part.id]
            if lead and verdict.status is Status.FOLLOW_THROUGH:
                verdict = replace(verdict, status=Status.REVIEW, share=Fraction(0), cause="follow-through is on hold")
            elif not submission.has_script and _is_unknown(scheme, submission, question, part):
                verdict = replace(
                    verdict, status=Status.REVIEW, cause="no answer file has this script, and the part was not typed in"
                )
            points, parts[part.label] = _part_mark(scheme, submission, question, part, verdict, result, labels)
            total += points
        totals[question.question.id] = total
    counted = scheme.exam.counted(totals)
    points = sum((totals[id] for id in counted), Fraction(0))
    return StudentMarks(
        id=submission.student,
        name=submission.name,
        paper=submission.paper,
        points=_plain(points),
        max_points=_plain(scheme.max_points),
        provisional=any(mark.status == Status.REVIEW for mark in parts.values()),
        grade=scheme.grade(points),
        matches_paper_of=lead.paper if lead else None,
        chance_of_match=lead.chance if lead else None,
        questions={id: _plain(total) for id, total in totals.items()},
        not_counted=tuple(id for id in totals if id not in counted),
        variants=submission.variants,
        parts=parts,
    )


def _is_unknown(scheme: Scheme, submission: Submission, question: QuestionScheme, part: PartScheme) -> bool:
    """Whether no override speaks of `part`. A question of a choice that none speaks of was not chosen."""
    is_begun = any(each.label in submission.overrides for each in question.parts)
    is_expected = is_begun or question.question.section not in choice_sections(scheme.exam)
    return is_expected and part.label not in submission.overrides


def _decimal_mark(scheme: Scheme, answers: Mapping[str, str]) -> str | None:
    """The exam's if that is a comma, else the one that this student's single numbers show. Never the key's."""
    if scheme.exam.front.decimal_mark == ",":
        return ","
    numbers = [typed for label, typed in answers.items() if isinstance(scheme.parts[label].kind, Number)]
    marks = set(map(decimal_mark_in, numbers)) - {None}
    return marks.pop() if len(marks) == 1 else None


def _mark_question(
    scheme: Scheme, question: QuestionScheme, variant: str, answers: Mapping[str, str], scanned: bool, mark: str | None
) -> MarkedQuestion:
    instance = scheme.exam.variants[variant][question.question.number - 1]
    keys = question.keys(instance)
    typed = {part.id: answers.get(part.label, "") for part in question.parts}
    flagged = {part: text for part, text in typed.items() if scanned and text.startswith((DOUBTFUL, UNCHECKED))}
    rekeyed = [part.id for part in question.parts if part.key is not None]
    problem = cache(lambda: question.problem(instance))
    verdicts = mark_question(question.parts, keys, typed, problem, mark, flagged, rekeyed)
    for part in question.parts:
        id, verdict = part.id, verdicts[part.id]
        if id in flagged and (flagged[id].startswith(DOUBTFUL) or part.amended):
            cause = "the scan cannot be read with confidence" if part.kind.automatic else "an open answer"
            verdicts[id] = replace(verdict, status=Status.REVIEW, cause=cause)
        elif verdict.status in _MISSES and not question.reopened.doubt and problem() is None:
            cause = "the installed template and this paper's stored key disagree"
            verdicts[id] = replace(verdict, status=Status.REVIEW, share=Fraction(0), cause=cause)
        elif part.also_accepted and verdict.value is not None and verdict.status is not Status.CORRECT:
            others = (accepted(instance.given) for accepted in part.also_accepted)
            if any(part.kind.compare(Reading(verdict.value), other, part.accuracy).right for other in others):
                verdicts[id] = Verdict(Status.CORRECT, verdict.typed, verdict.value, keys[id], Fraction(1))
    return MarkedQuestion(keys, verdicts)


def _part_mark(
    scheme: Scheme,
    submission: Submission,
    question: QuestionScheme,
    part: PartScheme,
    verdict: Verdict,
    result: MarkedQuestion,
    labels: Mapping[str, str],
) -> tuple[Fraction, PartMark]:
    kind, key, language = part.kind, result.keys[part.id], scheme.exam.front.language
    override = submission.overrides.get(part.label)
    written = kind.write(key, part.accuracy.precision, language)
    points, status, words = part.earned(verdict), verdict.status, reason(verdict, part, key, labels, language)
    if part.full_marks or part.dropped:
        # Nobody needs to review an answer that cannot change the total.
        status = Status.CORRECT if part.full_marks else Status.WRONG if status is Status.REVIEW else status
    elif override and override.points is not None:
        points = min(override.points, part.points)
        status = Status.CORRECT if points == part.points else Status.PARTIAL if points else Status.WRONG
        words = language.say(REASON_WORDS, "reason_decided", reason=readable(override.reason)).strip()
    elif override:
        read_as = language.say(REASON_WORDS, "reason_reading", reading=override.reading, reason=override.reason)
        words = f"{words} {read_as}".strip()
    kinds = {part.id: part.kind for part in question.parts} if verdict.carried else {}
    return points, PartMark(
        typed=submission.answers.get(part.label, ""),
        value=None if verdict.value is None else kind.plain(verdict.value),
        status=status.value,
        points=_plain(points),
        max_points=_plain(part.points),
        mistake=mistake_name(verdict.mistake, language) if verdict.mistake else None,
        key=written if kind.automatic else readable(written),
        expected=kind.plain(verdict.expected),
        carried={labels[id]: kinds[id].plain(value) for id, value in verdict.carried.items()},
        reason=words,
        reading=override.reading if override else None,
        decided=override is not None,
    )


def _plain(points: Fraction) -> float:
    return points.numerator if points.denominator == 1 else round(float(points), 9)
