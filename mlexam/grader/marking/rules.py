"""The marking policy. Each answer goes down `RULES`, at the end of this file, and the first verdict decides.

A rule that returns None passes. It may look at the whole `answer.question`, and may ask `answer.by_later_rules()`
what the rules below it would say. Its name is stored with the marks that it gives.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.options import closest
from mlexam.core.parts import Part
from mlexam.core.routes import is_zero
from mlexam.core.typed import is_blank
from mlexam.errors import StepFault, Unreadable
from mlexam.grader.marking.evidence import Fit, MarkingRule, StudentAnswer
from mlexam.grader.marking.shared_errors import Evidence
from mlexam.grader.marking.verdict import Reason, Status, Verdict

# Without the template, an answer this many tolerances from the key may still come from honest rounding.
NEAR_MISS = 20


def not_typed_in(answer: StudentAnswer) -> Verdict | None:
    if answer.id in answer.circumstances.missing:
        return answer.by_later_rules().held("cause_not_typed_in")
    return None


def doubtful_scan(answer: StudentAnswer) -> Verdict | None:
    """A reading that earned nothing when it was scanned may matter under a wider key."""
    known = answer.circumstances
    if answer.id in known.doubtful or (answer.id in known.unchecked and answer.id in known.amended):
        return answer.by_later_rules().held("cause_doubtful_scan" if answer.part.kind.automatic else "cause_open")
    return None


def follow_through_on_hold(answer: StudentAnswer) -> Verdict | None:
    """Copied answers follow from each other too."""
    if answer.circumstances.on_hold and answer.by_later_rules().status is Status.FOLLOW_THROUGH:
        return answer.by_later_rules().held("cause_on_hold")
    return None


def also_accepted(answer: StudentAnswer) -> Verdict | None:
    verdict, others = answer.by_later_rules(), answer.circumstances.also_accepted.get(answer.id, ())
    if verdict.value is None or verdict.status is Status.CORRECT or verdict.rule == key_in_doubt.__name__:
        return None
    return answer.full_marks() if any(answer.against(other).right for other in others) else None


def key_in_doubt(answer: StudentAnswer) -> Verdict | None:
    """Nobody loses marks against a key that the template no longer gives."""
    verdict = answer.by_later_rules()
    loses = verdict.status in (Status.WRONG, Status.PARTIAL, Status.IMPRECISE)
    if loses and answer.circumstances.template_trusted and answer.question.problem is None:
        return verdict.held("cause_key_in_doubt")
    return None


def on_paper(answer: StudentAnswer) -> Verdict | None:
    """No file can hold a drawing, so an empty cell does not show that there is none."""
    if answer.part.kind.on_paper and answer.by_later_rules().status is not Status.CORRECT:
        return answer.without_value(Status.REVIEW, "cause_on_paper")
    return None


def blank(answer: StudentAnswer) -> Verdict | None:
    return answer.without_value(Status.BLANK, "reason_blank") if is_blank(answer.typed) else None


def unchecked_scan(answer: StudentAnswer) -> Verdict | None:
    """The scanner found that no likely reading earns anything."""
    return answer.without_value(Status.WRONG, "reason_wrong") if answer.id in answer.circumstances.unchecked else None


def unreadable(answer: StudentAnswer) -> Verdict | None:
    try:
        _ = answer.reading
    except Unreadable as error:
        return answer.without_value(Status.REVIEW, "cause_unreadable", cause=str(error))
    return None


def key(answer: StudentAnswer) -> Verdict | None:
    return answer.full_marks() if answer.against(answer.key).right else None


def open_answer(answer: StudentAnswer) -> Verdict | None:
    return None if answer.part.kind.automatic else answer.for_review("cause_open")


def said_to_be_undefined(answer: StudentAnswer) -> Verdict | None:
    return answer.without_value(Status.REVIEW, "cause_undefined") if answer.reading.value is UNDEFINED else None


def nearly_the_key(answer: StudentAnswer) -> Verdict | None:
    return answer.for_review("cause_nearly") if answer.part.kind.doubtful(answer.reading, answer.key) else None


def faulty_step(answer: StudentAnswer) -> Verdict | None:
    """A fault in a template must neither stop the marking nor cost a student marks."""
    try:
        answer.by_later_rules()
    except StepFault as fault:
        return answer.for_review("cause_fault", fault=str(fault))
    return None


def ticked_option(answer: StudentAnswer) -> Verdict | None:
    """A calculation with choices. It is never partly right, and follows through to the option that is closest."""
    if not (answer.problem and (options := answer.problem.options.get(answer.id))):
        return None
    for route in answer.routes_from_all_answers():
        answer.tried.append(fit := Fit(Status.FOLLOW_THROUGH, route, answer.along(route)))
        if route.value is not UNDEFINED and closest(options, route.value) == answer.reading.value:
            return replace(answer.verdict(fit, "reason_follow_through"), share=Fraction(1), tally=None)
    if answer.rests_on_unchecked:
        return answer.for_review("cause_after_unchecked")
    if repeated := repeated_mistake(answer):
        return repeated
    verdict = named_mistake(answer) or wrong(answer)
    lost = Verdict(Status.WRONG, Reason("reason_wrong"), answer.typed, verdict.value, answer.key)
    return replace(lost, mistake=verdict.mistake, own_working=verdict.own_working)


def impossible(answer: StudentAnswer) -> Verdict | None:
    """A probability of 1.5 should have told the student that something was wrong."""
    verdict = answer.by_later_rules()
    if verdict.status is Status.FOLLOW_THROUGH and not answer.is_possible:
        return Verdict(Status.WRONG, Reason("reason_impossible"), answer.typed, verdict.value, answer.key)
    return None


def one_number_everywhere(answer: StudentAnswer) -> Verdict | None:
    """A tiny number follows from itself in most formulas, and is within tolerance of every entry that is 0."""
    verdict = answer.by_later_rules()
    if not (verdict.share or verdict.status is Status.IMPRECISE) or not answer.question.is_one_number:
        return None
    if verdict.share == 1:
        return answer.for_review("cause_no_work")
    return Verdict(Status.WRONG, Reason("reason_wrong"), answer.typed, verdict.value, answer.key)


def rounded_working(answer: StudentAnswer) -> Verdict | None:
    fit = answer.first_fit(Status.CORRECT, answer.routes_from_right_answers())
    return answer.verdict(fit, "reason_rounded") if fit else None


def follow_through(answer: StudentAnswer) -> Verdict | None:
    fit = answer.first_fit(Status.FOLLOW_THROUGH, answer.routes_from_all_answers())
    return answer.verdict(fit, "reason_follow_through") if fit else None


def value_stays(answer: StudentAnswer) -> Verdict | None:
    """Weights stay when a row is classified rightly."""
    for fit in answer.tried:
        follows = fit.status is Status.FOLLOW_THROUGH and fit.match.right
        if follows and answer.rightly_stays(fit.route):
            return answer.verdict(fit, "reason_follow_through")
    return None


def repeated_mistake(answer: StudentAnswer) -> Verdict | None:
    """A mistake costs marks once. Try each that has, and then all of them together."""
    charged = answer.question.charged
    repeated = [mistake for mistake in charged if mistake in answer.possible_mistakes()]
    together = list({charged[mistake]: mistake for mistake in reversed(repeated)}.values())[::-1]
    for mistakes in [[mistake] for mistake in repeated] + [together] * (len(together) > 1):
        if fit := answer.first_fit(Status.FOLLOW_THROUGH, answer.routes_with(mistakes), mistakes[0]):
            return replace(answer.verdict(fit, "reason_repeated"), charged_in=charged[mistakes[0]])
    return None


def further_route(answer: StudentAnswer) -> Verdict | None:
    fit = answer.first_fit(Status.FOLLOW_THROUGH, answer.further_routes())
    return answer.verdict(fit, "reason_follow_through") if fit else None


def repeated_rounding(answer: StudentAnswer) -> Verdict | None:
    first = next((other for other in answer.question.losses if other.short_rounding), None)
    if first is None or not (fit := answer.short_rounding):
        return None
    verdict = answer.verdict(fit._replace(status=Status.FOLLOW_THROUGH), "reason_same_rounding")
    return replace(verdict, share=Fraction(1), charged_in=first.id)


def unwritten_digits(answer: StudentAnswer) -> Verdict | None:
    fit = answer.first_fit(Status.FOLLOW_THROUGH, answer.routes_from_unwritten_digits())
    return answer.verdict(fit, "reason_follow_through") if fit else None


def shared_error(answer: StudentAnswer) -> Verdict | None:
    """One slip in a value that has no box, or one wrong rule, gives this answer and an earlier one."""
    if answer.short_rounding or not ((found := answer.shared_error) and found.evidence > Evidence.WEAK):
        return None
    fit = Fit(Status.FOLLOW_THROUGH, found.route, answer.along(found.route))
    verdict = answer.verdict(fit, "reason_same_slip" if found.error.slip else "reason_same_rule")
    return replace(verdict, charged_in=found.first.id, slip=found.error.slip)


def after_unchecked_scan(answer: StudentAnswer) -> Verdict | None:
    if answer.rests_on_unchecked and answer.by_later_rules().share < 1:
        return answer.for_review("cause_after_unchecked")
    return None


def no_work_left(answer: StudentAnswer) -> Verdict | None:
    if any(fit.status is Status.FOLLOW_THROUGH and fit.trivial and fit.match.right for fit in answer.tried):
        return answer.for_review("cause_no_work")
    return None


def no_result(answer: StudentAnswer) -> Verdict | None:
    followed = (fit.route for fit in answer.tried if fit.status is Status.FOLLOW_THROUGH and not fit.mistake)
    if any(route.value is UNDEFINED and not route.rounded for route in followed):
        return answer.for_review("cause_no_result")
    return None


def working_unknown(answer: StudentAnswer) -> Verdict | None:
    """Without the template, leave to a person whatever the working might change."""
    if answer.problem is None:
        slipped = any(other.own.status not in (Status.CORRECT, Status.BLANK) for other in answer.question.marked)
        if slipped or _is_near(answer.reading.value, answer.key, answer.part):
            return answer.for_review("cause_working_unknown")
    return None


def imprecise(answer: StudentAnswer) -> Verdict | None:
    if (fit := answer.closest()).status is Status.IMPRECISE:
        follows = fit.route.carried and fit.route.value != answer.key
        return answer.verdict(fit, "reason_imprecise_carried" if follows else "reason_imprecise")
    return None


def named_mistake(answer: StudentAnswer) -> Verdict | None:
    if not answer.part.kind.is_quantity and answer.shared_error:
        return None  # Many errors lead to the same choice.
    charged = answer.question.charged
    for mistake in answer.possible_mistakes():
        for route in () if mistake in charged else answer.routes_with([mistake]):
            if answer.along(route).right and not is_zero(route.value):
                answer.mistaken[mistake] = route.value
                break
    if not answer.mistaken:
        return None
    return replace(partly_right(answer) or wrong(answer), mistake=next(iter(answer.mistaken)))


def weak_evidence(answer: StudentAnswer) -> Verdict | None:
    """An error fits this answer and an earlier one, but two unrelated slips might do so too."""
    found = answer.shared_error
    return replace(answer.for_review("cause_weak"), charged_in=found.first.id) if found else None


def partly_right(answer: StudentAnswer) -> Verdict | None:
    fit = answer.closest()
    return answer.verdict(fit, "reason_partial") if fit.status is Status.PARTIAL else None


def possibly_misread(answer: StudentAnswer) -> Verdict | None:
    cause = answer.part.kind.misreading(answer.typed, answer.reading, answer.key, answer.part.accuracy)
    return answer.for_review("cause_unreadable", cause=cause) if cause else None


def wrong(answer: StudentAnswer) -> Verdict:
    followed = (fit.route for fit in answer.tried if fit.status is Status.FOLLOW_THROUGH and not fit.mistake)
    own = next(followed, None)
    is_telling = own and own.carried and own.value is not UNDEFINED and answer.part.kind.possible(own.value)
    return replace(answer.verdict(answer.closest(), "reason_wrong"), own_working=own if is_telling else None)


RULES: tuple[MarkingRule, ...] = (
    # What is known about the script, and what the lecturer has changed.
    not_typed_in,
    doubtful_scan,
    follow_through_on_hold,
    also_accepted,
    key_in_doubt,
    # What was written, and the key.
    on_paper,
    blank,
    unchecked_scan,
    unreadable,
    key,
    open_answer,
    said_to_be_undefined,
    nearly_the_key,
    # Working that earns full marks.
    faulty_step,
    ticked_option,
    impossible,
    one_number_everywhere,
    rounded_working,
    follow_through,
    value_stays,
    repeated_mistake,
    further_route,
    repeated_rounding,
    unwritten_digits,
    shared_error,
    # Working that a person must judge.
    after_unchecked_scan,
    no_work_left,
    no_result,
    working_unknown,
    # Answers that lose marks.
    imprecise,
    named_mistake,
    possibly_misread,
    weak_evidence,
    partly_right,
    wrong,
)


def too_many_errors(answer: StudentAnswer, verdict: Verdict) -> Verdict | None:
    """Guesses and somebody else's answers fit the kinder rules too, now and then. But they have more errors."""
    if verdict.rule == shared_error.__name__ and answer.shared_error:
        allowed = 2 if answer.shared_error.evidence is Evidence.STRONG else 1
    elif verdict.rule in (value_stays.__name__, further_route.__name__, unwritten_digits.__name__):
        allowed = 1
    elif verdict.rule == repeated_mistake.__name__:
        allowed = 3 if answer.part.kind.numeric else 2
    else:
        return None
    errors = sum(other.own.status is not Status.IMPRECISE for other in answer.question.losses)
    # An answer where the student's own working has no result is not the key, and follows from nothing.
    errors += sum(other.own.rule == no_result.__name__ for other in answer.question.marked)
    return replace(verdict.held("cause_many_errors"), slip=None) if errors > allowed else None


def only_choices(answer: StudentAnswer, verdict: Verdict) -> Verdict | None:
    """Two guesses among a few options often fit another convention."""
    if verdict.rule != repeated_mistake.__name__ or verdict.mistake not in answer.live.template.conventions:
        return None
    showing = (other for other in answer.question.marked if verdict.mistake in (other.own.mistake, *other.mistaken))
    return verdict.held("cause_weak") if all(other.part.kind.alternatives for other in showing) else None


FINAL_RULES = (too_many_errors, only_choices)
"""These look at a verdict again when the whole question is marked."""


def _is_near(value: Any, key: Any, part: Part) -> bool:
    if isinstance(value, tuple) and isinstance(key, tuple):
        return len(value) == len(key) and all(_is_near(*pair, part) for pair in zip(value, key, strict=True))
    if not (part.kind.numeric and is_number(value) and is_number(key)) or key is UNDEFINED or value is UNDEFINED:
        return False
    return abs(approximate(value) - approximate(key)) <= NEAR_MISS * part.accuracy.tolerance(approximate(key))
