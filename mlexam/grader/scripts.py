"""Mark one student's whole script."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from mlexam.core.kinds.widgets import NumberGrid
from mlexam.core.typed import decimal_mark_in
from mlexam.grader.copying import Lead
from mlexam.grader.formulas import mistake_name, readable
from mlexam.grader.marking.evidence import Circumstances
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.reasons import reason_text
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme, choice_sections
from mlexam.grader.submissions import Submission
from mlexam.render.feedback_words import REASON_WORDS

# In `scanned.csv`, these lead a doubtful reading, and one that earns nothing but may be misread.
DOUBTFUL, UNCHECKED = "?", "!"


@dataclass(frozen=True, slots=True)
class QuestionVerdicts:
    """By part id."""

    keys: Mapping[str, Any]
    verdicts: Mapping[str, Verdict]


def mark_script(scheme: Scheme, submission: Submission, on_hold: bool = False) -> list[QuestionVerdicts]:
    """The automatic verdicts, with the lecturer's corrected readings. `on_hold`: the script fits another paper."""
    answers = {**submission.answers, **{label: o.reading for label, o in submission.overrides.items() if o.reading}}
    decimal_mark = _decimal_mark(scheme, answers)
    marked = []
    for question, variant in zip(scheme.questions, submission.variants, strict=True):
        instance = scheme.exam.variants[variant][question.question.number - 1]
        keys, parts = question.keys(instance), question.parts
        typed = {part.id: answers.get(part.label, "") for part in parts}
        flags = {id: text[:1] for id, text in typed.items() if submission.scanned}
        circumstances = Circumstances(
            doubtful=[id for id, flag in flags.items() if flag == DOUBTFUL],
            unchecked=[id for id, flag in flags.items() if flag in (DOUBTFUL, UNCHECKED)],
            missing=_missing(scheme, submission, question),
            amended=[part.id for part in parts if part.amended],
            rekeyed=[part.id for part in parts if part.key is not None],
            also_accepted={part.id: [accepted(instance.given) for accepted in part.also_accepted] for part in parts},
            template_trusted=not question.reopened.doubt,
            on_hold=on_hold,
        )
        verdicts = mark_question(parts, keys, typed, partial(question.problem, instance), decimal_mark, circumstances)
        marked.append(QuestionVerdicts(keys, verdicts))
    return marked


def student_marks(
    scheme: Scheme, submission: Submission, marked: list[QuestionVerdicts], lead: Lead | None
) -> StudentMarks:
    """Turn verdicts into points, with the lecturer's decisions."""
    parts: dict[str, PartMark] = {}
    totals: dict[str, Fraction] = {}
    for question, result in zip(scheme.questions, marked, strict=True):
        labels = {part.id: part.label for part in question.parts}
        total = Fraction(0)
        for part in question.parts:
            verdict = result.verdicts[part.id]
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


def _missing(scheme: Scheme, submission: Submission, question: QuestionScheme) -> list[str]:
    """Without a script, the parts that no override speaks of. A question of a choice that has none was not chosen."""
    if submission.has_script:
        return []
    missing = [part.id for part in question.parts if part.label not in submission.overrides]
    is_begun = len(missing) < len(question.parts)
    return missing if is_begun or question.question.section not in choice_sections(scheme.exam) else []


def _decimal_mark(scheme: Scheme, answers: Mapping[str, str]) -> str | None:
    """The exam's if that is a comma, else the one that this student's single numbers show. Never the key's."""
    if scheme.exam.front.decimal_mark == ",":
        return ","
    single = (NumberGrid(), NumberGrid(whole=True))
    numbers = [typed for label, typed in answers.items() if scheme.parts[label].kind.widget() in single]
    marks = set(map(decimal_mark_in, numbers)) - {None}
    return marks.pop() if len(marks) == 1 else None


def _part_mark(
    scheme: Scheme,
    submission: Submission,
    question: QuestionScheme,
    part: PartScheme,
    verdict: Verdict,
    result: QuestionVerdicts,
    labels: Mapping[str, str],
) -> tuple[Fraction, PartMark]:
    kind, key, language = part.kind, result.keys[part.id], scheme.exam.front.language
    override = submission.overrides.get(part.label)
    written = kind.write(key, part.accuracy.precision, language)
    points, status, words = part.earned(verdict), verdict.status, reason_text(verdict, part, labels, language)
    if part.full_marks or part.dropped:
        words = language.say(REASON_WORDS, "reason_dropped" if part.dropped else "reason_full_marks")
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
