"""Take over the marks of format 1, which were saved without what they rest on. That is worked out from the marks."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from mlexam.frozen.reopen import agree
from mlexam.grader.amendments import Amendments
from mlexam.grader.copying import Lead
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import Marks, PartMark, StudentMarks, exact_points
from mlexam.grader.overrides import Override
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme
from mlexam.grader.scripts import decimal_mark_of, question_verdicts
from mlexam.grader.stored_marks import Basis, StoredMarks, StoredQuestion, StoredScript, basis_of
from mlexam.grader.submissions import Submission, recorded_papers

OTHER_DATA = "other data"

_RULES = "format 1"
# Format 1 tells these cases apart only by how their reasons begin.
_OPENINGS = {
    "reason_decided": "Marked by the examiner.",
    "reason_reading": "Read as ",
    "reason_full_marks": "Everyone gets the points for this part.",
}


def adopted_marks(scheme: Scheme, marks: Marks) -> StoredMarks:
    unamended = Scheme.of(scheme.exam, Amendments(), scheme.template_files)
    recorded = recorded_papers(scheme)
    return StoredMarks(
        {
            student.id: _script(scheme, unamended, student, recorded)
            if marks.exam == scheme.exam.id and _is_same_paper(scheme, student)
            else _for_other_data(student)
            for student in marks.students
        }
    )


def _is_same_paper(scheme: Scheme, student: StudentMarks) -> bool:
    """Whether each question still has one of the keys that the student was marked against."""
    if list(student.parts) != list(scheme.parts) or len(student.variants) != len(scheme.questions):
        return False
    if not scheme.exam.variants.keys() >= set(student.variants):
        return False
    for question in scheme.questions:
        instance = scheme.instance(question, student.variants)
        keys = instance.key_values(question.question)
        written = instance.written_keys(question.question, scheme.exam.front.language)
        kept = [
            mark.key == written[part.label] or agree(mark.expected, part.kind.plain(keys[part.id]))
            for part in question.parts
            if (mark := student.parts[part.label]) and part.key is None and not question.recompute
        ]
        if kept and not any(kept):
            return False
    return True


def _for_other_data(student: StudentMarks) -> StoredScript:
    whole = StoredQuestion(Basis(OTHER_DATA, "", ""), _RULES, student.parts)
    return StoredScript({OTHER_DATA: whole}, (), None, None, False, _RULES)


def _script(scheme: Scheme, unamended: Scheme, student: StudentMarks, recorded: Collection[str]) -> StoredScript:
    marks = student.parts
    submission = Submission(
        student.id,
        student.name,
        student.paper,
        student.variants,
        {label: mark.typed for label, mark in marks.items()},
        confirmed=scheme.exam.pools or student.id in recorded,
        rows=tuple(Override(student.id, label, reading=mark.reading) for label, mark in marks.items() if mark.decided),
        # A blank is in review only where no file had the script.
        has_script=not any(m.status == Status.REVIEW and not (m.typed or m.reading) for m in marks.values()),
    )
    questions = {}
    for question, plain in zip(scheme.questions, unamended.questions, strict=True):
        parts = {part.label: _before_decision(scheme, part, marks[part.label]) for part in question.parts}
        basis = basis_of(scheme, question, submission)
        is_same_scheme = all(_is_earned(scheme, part, parts[part.label]) for part in question.parts)
        if not is_same_scheme or _lacks_amendment(scheme, question, plain, submission, parts):
            basis = replace(basis, scheme="")
        questions[question.question.id] = StoredQuestion(basis, _RULES, parts)
    lead = Lead(student.matches_paper_of, student.chance_of_match or 0) if student.matches_paper_of else None
    is_confirmed = submission.confirmed and not lead
    return StoredScript(questions, student.variants, decimal_mark_of(scheme, submission), lead, is_confirmed, _RULES)


def _opening(scheme: Scheme, word: str) -> str:
    return scheme.exam.front.words.get(word, _OPENINGS[word]).partition("{")[0].strip()


def _before_decision(scheme: Scheme, part: PartScheme, mark: PartMark) -> PartMark:
    """A mark that the lecturer's points replaced is lost, and stays `decided`."""
    if not mark.decided or part.is_fixed:
        return replace(mark, decided=False)
    if not mark.reading or mark.reason.startswith(_opening(scheme, "reason_decided")):
        return mark
    reason = mark.reason.partition(_opening(scheme, "reason_reading") or mark.reading)[0].strip()
    return replace(mark, reason=reason, decided=False)


def _is_earned(scheme: Scheme, part: PartScheme, mark: PartMark) -> bool:
    """Whether the points, credits and tolerance that are in force now can have given `mark`."""
    was_given_to_all = mark.reason == _opening(scheme, "reason_full_marks")
    if exact_points(mark.max_points) != part.points or was_given_to_all != (part.full_marks and not part.dropped):
        return False
    if mark.decided or part.is_fixed:
        return True
    credit = {Status.FOLLOW_THROUGH: part.credits.follow_through, Status.IMPRECISE: part.credits.imprecise}
    if mark.status in credit and exact_points(mark.points) != part.points * credit[Status(mark.status)]:
        return False
    is_number = part.kind.numeric and all(type(each) in (int, float) for each in (mark.value, mark.expected))
    if mark.status == Status.CORRECT and is_number and not part.also_accepted:
        value, expected = Fraction(str(mark.value)), Fraction(str(mark.expected))
        slack = part.accuracy.tolerance(expected) * Fraction(1_000_001, 1_000_000)  # for the last digits of floats
        return part.accuracy.accepts(value, expected) or abs(value - expected) <= slack
    return True


def _lacks_amendment(
    scheme: Scheme, question: QuestionScheme, plain: QuestionScheme, submission: Submission, marks: dict[str, PartMark]
) -> bool:
    """Whether `marking.toml` changes a mark that is still what it would be without that file."""
    pairs = list(zip(question.parts, plain.parts, strict=True))
    if not any(part.amended or part.credits != before.credits for part, before in pairs):
        return False
    decimal_mark, language = decimal_mark_of(scheme, submission), scheme.exam.front.language
    amended, unamended = (question_verdicts(scheme, each, submission, decimal_mark) for each in (question, plain))
    for part, before in pairs:
        mark, now, earlier = marks[part.label], amended.verdicts[part.id], unamended.verdicts[part.id]
        key = amended.keys[part.id]
        if (part.key is not None or question.recompute) and part.kind.automatic:
            written = part.kind.write(key, part.accuracy.precision, language)
            if mark.key != written and not agree(mark.expected, part.kind.plain(key)):
                return True
        if part.points and before.points and not (mark.decided or part.is_fixed):
            given = mark.status, exact_points(mark.points) / part.points
            without = earlier.status, before.earned(earlier) / before.points
            if given == without != (now.status, part.earned(now) / part.points):
                return True
    return False
