"""Mark one question of a student's script by the rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from mlexam.core.kinds.widgets import NumberGrid
from mlexam.core.typed import decimal_mark_in
from mlexam.grader.formulas import mistake_name, readable
from mlexam.grader.marking.evidence import Circumstances
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.marks import PartMark, plain_points
from mlexam.grader.reasons import Reasons
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme, choice_sections
from mlexam.grader.submissions import Submission

# In `scanned.csv`, these lead a doubtful reading, and one that earns nothing but may be misread.
DOUBTFUL, UNCHECKED = "?", "!"


@dataclass(frozen=True, slots=True)
class QuestionVerdicts:
    """By part id."""

    keys: Mapping[str, Any]
    verdicts: Mapping[str, Verdict]


def question_verdicts(
    scheme: Scheme, question: QuestionScheme, submission: Submission, decimal_mark: str | None, on_hold: bool = False
) -> QuestionVerdicts:
    """With the lecturer's corrected readings. `on_hold`: the script fits another paper."""
    instance = scheme.instance(question, submission.variants)
    keys, parts = question.keys(instance), question.parts
    typed = {part.id: submission.reading(part.label) or submission.answers.get(part.label, "") for part in parts}
    flags = {id: text[:1] for id, text in typed.items() if submission.scanned}
    circumstances = Circumstances(
        doubtful=[id for id, flag in flags.items() if flag == DOUBTFUL],
        unchecked=[id for id, flag in flags.items() if flag in (DOUBTFUL, UNCHECKED)],
        missing=missing_parts(scheme, submission, question),
        amended=[part.id for part in parts if part.amended],
        rekeyed=[part.id for part in parts if part.key is not None],
        also_accepted={part.id: [accepted(instance.given) for accepted in part.also_accepted] for part in parts},
        template_trusted=not question.reopened.doubt,
        on_hold=on_hold,
        statement=instance.text,
        prompts=dict(zip((part.id for part in parts), instance.prompts, strict=True)),
    )
    verdicts = mark_question(parts, keys, typed, partial(question.problem, instance), decimal_mark, circumstances)
    return QuestionVerdicts(keys, verdicts)


def part_marks(
    scheme: Scheme, question: QuestionScheme, submission: Submission, result: QuestionVerdicts
) -> dict[str, PartMark]:
    """By label, before any points that the lecturer gives. These are stored, with every field that they have."""
    problem = partial(question.problem, scheme.instance(question, submission.variants))
    parts = {part.id: part for part in question.parts}
    reasons = Reasons(parts, result.keys, result.verdicts, problem, scheme.exam.front.language)
    return {part.label: _part_mark(submission, part, reasons) for part in question.parts}


def missing_parts(scheme: Scheme, submission: Submission, question: QuestionScheme) -> list[str]:
    """Without a script, the parts that no override speaks of. A question of a choice that has none was not chosen."""
    if submission.has_script:
        return []
    missing = [part.id for part in question.parts if part.label not in submission.overrides]
    is_begun = len(missing) < len(question.parts)
    return missing if is_begun or question.question.section not in choice_sections(scheme.exam) else []


def decimal_mark_of(scheme: Scheme, submission: Submission) -> str | None:
    """The exam's if that is a comma, else the one that this student's single numbers show. Never the key's."""
    if scheme.exam.front.decimal_mark == ",":
        return ","
    single = (NumberGrid(), NumberGrid(whole=True))
    labels = (label for label, part in scheme.parts.items() if part.kind.widget() in single)
    typed = (submission.reading(label) or submission.answers.get(label, "") for label in labels)
    marks = set(map(decimal_mark_in, typed)) - {None}
    return marks.pop() if len(marks) == 1 else None


def _part_mark(submission: Submission, part: PartScheme, reasons: Reasons) -> PartMark:
    kind, parts, language = part.kind, reasons.parts, reasons.language
    key, verdict = reasons.keys[part.id], reasons.verdicts[part.id]
    written = kind.write(key, part.accuracy.precision, language)
    status = verdict.status
    if part.is_fixed:
        # Nobody needs to review an answer that cannot change the total.
        status = Status.CORRECT if part.full_marks else Status.WRONG if status is Status.REVIEW else status
    return PartMark(
        typed=submission.answers.get(part.label, ""),
        value=None if verdict.value is None else kind.plain(verdict.value),
        status=status.value,
        points=plain_points(part.earned(verdict)),
        max_points=plain_points(part.points),
        mistake=mistake_name(verdict.mistake, language) if verdict.mistake else None,
        key=written if kind.automatic else readable(written),
        expected=kind.plain(verdict.expected),
        carried={parts[id].label: parts[id].kind.plain(value) for id, value in verdict.carried.items()},
        reason=reasons.of(part),
        reading=submission.reading(part.label),
        mistake_id=verdict.mistake.id if verdict.mistake else None,
        rule=verdict.rule,
    )
