"""Who drew which variant of each question in a Moodle quiz, and what they answered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from mlexam.errors import MlexamError
from mlexam.files.answers import Script, match_students
from mlexam.files.answers.moodle_quiz import CODE, NOTHING, WHAT_TO_TICK, cloze_fields
from mlexam.files.identity import Directory
from mlexam.frozen.model import FrozenExam, Question
from mlexam.frozen.quiz import is_essay, joined_answer, variant_code
from mlexam.grader.overrides import Override
from mlexam.grader.scheme import Scheme
from mlexam.grader.submissions import Submission, decisions

# Unreadable as a number, an option or a set.
_UNMATCHED = "(unclear in the report)"

Codes = Mapping[str, tuple[Question, str]]
"""The question and the variant that each code stands for."""


def quiz_submissions(
    scheme: Scheme, scripts: Sequence[Script], overrides: Sequence[Override], notices: list[str]
) -> list[Submission]:
    """One for each student in the reports, which are the only class list that a quiz has."""
    exam = scheme.exam
    if other := next((script for script in scripts if not script.quiz_responses), None):
        raise MlexamError(
            f"{other.source} is not Moodle's Responses report, which alone tells the variants that a student drew in "
            f"this quiz. {WHAT_TO_TICK}"
        )
    codes = _codes(exam)
    scripts = _told_apart(_of_this_exam(scripts, codes, notices), notices)
    known = {script.student: script.aliases for script in scripts}
    matched = match_students(scripts, known)
    notices += matched.notices
    decided = decisions(scheme, overrides, Directory(known))
    return [
        replace(_submission(exam, script, codes, notices), rows=decided.get(student, ()))
        for student, script in matched.scripts.items()
    ]


def refuse_quiz_reports(scripts: Sequence[Script]) -> None:
    """For an exam on paper, against which a report would be marked as blank."""
    if report := next((script for script in scripts if script.quiz_responses), None):
        raise MlexamError(
            f"{report.source} is a Moodle Responses report, but this exam was set on paper. "
            "Name the folder that `mlexam export` wrote beside the quiz's file."
        )


def _codes(exam: FrozenExam) -> Codes:
    codes: dict[str, tuple[Question, str]] = {}
    for variant, instances in exam.variants.items():
        for question, instance in zip(exam.questions, instances, strict=True):
            codes.setdefault(variant_code(exam.seed, exam.id, question, instance), (question, variant))
    return codes


def _code_in(text: str, codes: Codes) -> str | None:
    return next((code for code in CODE.findall(text) if code in codes), None)


def _of_this_exam(scripts: Sequence[Script], codes: Codes, notices: list[str]) -> list[Script]:
    """The attempts that hold a question of this exam. Whatever else they hold is reported."""
    ours = []
    strangers: dict[str, list[tuple[Script, str]]] = defaultdict(list)
    for script in scripts:
        texts = [text for text, _ in script.quiz_responses if not _code_in(text, codes)]
        ours += [script] * (len(texts) < len(script.quiz_responses))
        strangers[script.source] += ((script, text) for text in texts if text not in NOTHING)
    for source, found in strangers.items():
        if not any(script.source == source for script in ours):
            raise MlexamError(
                f"no question in {source} has a code of this exam. Name the folder that `mlexam export` wrote "
                "beside the file that was imported into this quiz."
            )
        if found:
            script, text = found[0]
            notices.append(
                f"{source}: responses to questions that are not from this export were not marked ({len(found)} in "
                f"all), such as '{' '.join(text.split())[:60]}' in {script.place}."
            )
    return ours


def _told_apart(scripts: Sequence[Script], notices: list[str]) -> list[Script]:
    """Moodle lets two accounts have one ID number, and neither may pass for a second attempt of the other."""
    accounts: dict[tuple[str, str], set[tuple[str, ...]]] = defaultdict(set)
    for script in scripts:
        if script.aliases:
            accounts[script.source, script.student].add(script.aliases)
    shared = sorted({student for (_, student), aliases in accounts.items() if len(aliases) > 1})
    notices += (f"several accounts have the id '{id}', so each is marked under its login or address." for id in shared)
    return [
        replace(script, student=script.aliases[0], aliases=script.aliases[1:])
        if script.student in shared and script.aliases
        else script
        for script in scripts
    ]


def _submission(exam: FrozenExam, script: Script, codes: Codes, notices: list[str]) -> Submission:
    variants: dict[str, str] = {}
    answers: dict[str, str] = {}
    for text, response in script.quiz_responses:
        if code := _code_in(text, codes):
            question, variant = codes[code]
            if question.id in variants:
                notices.append(f"{script.where} has question {question.number} twice. Only the first was marked.")
            else:
                variants[question.id] = variant
                answers |= _answers(question, response, script.where, notices)
    # A question that the quiz left out is blank, whichever variant stands for it.
    drawn = tuple(variants.get(question.id, next(iter(exam.variants))) for question in exam.questions)
    # Nobody has a whole paper here, so there is none to compare a script with.
    return Submission(script.student, script.name, "", drawn, answers, confirmed=True)


def _answers(question: Question, response: str, where: str, notices: list[str]) -> dict[str, str]:
    if response in NOTHING or is_essay(question):
        return {part.label: "" if response == "-" else response for part in question.parts}
    counts = [part.kind.widget().size for part in question.parts]
    fields = cloze_fields(response)
    if len(fields) != sum(counts):
        # A student's own typing can cause this, so it must not stop the marking of the class.
        notices.append(
            f"{where}: question {question.number} has {sum(counts)} boxes, not {len(fields)}, so it goes to "
            "review. Moodle cuts a response off at '<' unless the report is downloaded as an HTML table. "
            f"Or was the question edited? The report says: {response[:200]}"
        )
        return {part.label: _UNMATCHED for part in question.parts}
    remaining = iter(fields)
    return {
        part.label: joined_answer(part.kind, list(islice(remaining, count)))
        for part, count in zip(question.parts, counts, strict=True)
    }
