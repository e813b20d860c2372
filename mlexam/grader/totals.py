"""From the marks that the rules gave to a student's total, with the lecturer's decisions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from mlexam.core.words import Language
from mlexam.grader.copying import Lead
from mlexam.grader.formulas import readable
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import PartMark, StudentMarks, exact_points, plain_points
from mlexam.grader.overrides import Override
from mlexam.grader.rubric import awarded, explained, for_paper
from mlexam.grader.scheme import PartScheme, Scheme
from mlexam.grader.submissions import Submission
from mlexam.render.feedback_words import FEEDBACK_WORDS, REASON_WORDS

METHOD_MARKS, NOT_CHOSEN = "method_marks", "not_chosen"


def student_marks(
    scheme: Scheme, submission: Submission, automatic: Mapping[str, PartMark], lead: Lead | None
) -> StudentMarks:
    """`automatic` is by label."""
    parts = dict(automatic)
    for label, override in submission.overrides.items():
        part = for_paper(scheme.parts[label], scheme, submission.variants)
        parts[label] = _decided(parts[label], override, part, scheme.exam.front.language)
    for label, mark in parts.items():
        if _may_earn_method_marks(mark, scheme.parts[label], submission):
            reason = f"{mark.reason} {scheme.exam.front.language.say(REASON_WORDS, 'reason_method')}"
            parts[label] = replace(mark, status=Status.REVIEW.value, reason=reason, rule=METHOD_MARKS)
    totals = {
        each.question.id: sum((exact_points(parts[part.label].points) for part in each.parts), Fraction(0))
        for each in scheme.questions
    }
    if not scheme.exam.front.below_zero:
        totals = {id: max(total, Fraction(0)) for id, total in totals.items()}
    counted = scheme.exam.counted(totals)
    reason = scheme.exam.front.language.say(FEEDBACK_WORDS, "feedback_not_counted")
    for label in list(_needless_drawings(scheme, parts, totals, counted)):
        parts[label] = replace(parts[label], status=Status.BLANK.value, reason=reason, rule=NOT_CHOSEN)
    points = max(sum((totals[id] for id in counted), Fraction(0)), Fraction(0))
    return StudentMarks(
        id=submission.student,
        name=submission.name,
        paper=submission.paper,
        points=plain_points(points),
        max_points=plain_points(scheme.max_points),
        provisional=any(mark.status == Status.REVIEW for mark in parts.values()),
        grade=scheme.grade(points),
        matches_paper_of=lead.paper if lead else None,
        chance_of_match=lead.chance if lead else None,
        questions={id: plain_points(total) for id, total in totals.items()},
        not_counted=tuple(id for id in totals if id not in counted),
        variants=submission.variants,
        parts=parts,
        late=submission.late,
    )


def _needless_drawings(
    scheme: Scheme, parts: Mapping[str, PartMark], totals: Mapping[str, Fraction], counted: set[str]
) -> Iterator[str]:
    """The unmarked drawings of a question that is otherwise blank, and would not count even if they were right."""
    for each in (each for each in scheme.questions if each.question.id not in counted):
        begun = [part for part in each.parts if parts[part.label].status != Status.BLANK and not part.is_fixed]
        if all(part.kind.on_paper and parts[part.label].status == Status.REVIEW for part in begun):
            rivals = (other.id for other in scheme.exam.questions if other.section == each.question.section)
            most = totals[each.question.id] + sum(part.points for part in begun)
            if all(most <= totals[id] for id in rivals if id in counted):
                yield from (part.label for part in begun)


def _may_earn_method_marks(mark: PartMark, part: PartScheme, submission: Submission) -> bool:
    if not part.method_marks or part.is_fixed or part.label in submission.unworked:
        return False
    return mark.status == Status.WRONG and not submission.has_points(part.label)


def _decided(mark: PartMark, override: Override, part: PartScheme, language: Language) -> PartMark:
    if part.is_fixed:
        return replace(mark, decided=True)
    if (points := awarded(override, part)) is None:
        is_remark = override.reason and (override.reading or "").split() == (mark.typed.split() or ["-"])
        words = "reason_remark" if is_remark else "reason_reading"
        read_as = language.say(REASON_WORDS, words, reading=override.reading, reason=override.reason)
        return replace(mark, reason=f"{mark.reason} {read_as}".strip(), decided=True)
    points = min(points, part.points)
    status = Status.CORRECT if points == part.points else Status.PARTIAL if points else Status.WRONG
    reason = language.say(REASON_WORDS, "reason_decided", reason=readable(explained(override, part))).strip()
    if part.method_marks and mark.status == Status.WRONG:
        reason = f"{mark.reason} {reason}"
    return replace(mark, status=status.value, points=plain_points(points), reason=reason, decided=True)
