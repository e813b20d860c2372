"""Bring a student's stored marks up to date. Only a question whose basis has changed is marked again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from mlexam.frozen.store import ExamFolder
from mlexam.grader.amendments import Amendments
from mlexam.grader.copying import KeyIndex, Missed, missed_answers
from mlexam.grader.marks import PartMark
from mlexam.grader.scheme import QuestionScheme, Scheme
from mlexam.grader.scripts import QuestionVerdicts, decimal_mark_of, part_marks, question_verdicts
from mlexam.grader.stored_marks import StoredQuestion, StoredScript, basis_of, rules_version
from mlexam.grader.submissions import Submission

NEW_RULES, NEW_SCHEME = "today's rules", "the marking scheme changed"


@dataclass(frozen=True)
class Update:
    """`causes` say, by question id, why it was marked again. Today's rules would move the `disputed` labels."""

    script: StoredScript
    causes: Mapping[str, str] = field(default_factory=dict)
    disputed: tuple[str, ...] = ()


class Marker:
    """The more `scripts` there are, the closer a match with another paper must be to count as a lead."""

    def __init__(self, scheme: Scheme, scripts: int) -> None:
        self.scheme, self.rules = scheme, rules_version(scheme)
        self._index = KeyIndex(scheme, scripts)

    @classmethod
    def load(cls, folder: ExamFolder, amendments: Amendments, template_files: Sequence[Path], scripts: int) -> Self:
        return cls(Scheme.read(folder, template_files, amendments), scripts)

    def is_current(self, submission: Submission, stored: StoredScript) -> bool:
        return stored.confirmed == submission.confirmed and not self._outdated(submission, stored)

    def updated(self, submission: Submission, stored: StoredScript | None) -> Update:
        """Whatever the rules are now, every mark whose basis still holds is kept."""
        if stored is None:
            return self._marked(submission, None, self._for_all(""))
        if self.is_current(submission, stored):
            return Update(replace(stored, variants=submission.variants))
        return self._marked(submission, stored, self._outdated(submission, stored))

    def compared(self, submission: Submission, stored: StoredScript | None, remark: bool) -> Update:
        """`updated`, and held against the rules if they are new. With `remark`, the marks move to what they give."""
        update = self.updated(submission, stored)
        kept = update.script
        if stored is None or (kept.compared == self.rules and not remark):
            return update
        today, questions, causes = self.updated(submission, None).script, dict(kept.questions), dict(update.causes)
        disputed = []
        for question in self.scheme.questions:
            id = question.question.id
            old, new = questions[id], today.questions[id]
            differing = [label for label, mark in old.parts.items() if _differs(mark, new.parts[label])]
            if (differing or new.blind) and not question.problem(self.scheme.instance(question, submission.variants)):
                continue  # Without the working, today's marks could only lose follow-through.
            if remark or not differing:
                questions[id] = new
                causes.setdefault(id, NEW_RULES)
            else:
                disputed += [label for label in differing if old.parts[label].outcome != new.parts[label].outcome]
        script = replace(today if remark else kept, questions=questions, compared=self.rules)
        return Update(script, causes if remark else update.causes, tuple(disputed))

    def _for_all(self, cause: str) -> dict[str, str]:
        return {question.question.id: cause for question in self.scheme.questions}

    def _outdated(self, submission: Submission, stored: StoredScript) -> dict[str, str]:
        causes = ((each.question.id, self._cause(each, submission, stored)) for each in self.scheme.questions)
        return {id: cause for id, cause in causes if cause}

    def _cause(self, question: QuestionScheme, submission: Submission, stored: StoredScript) -> str:
        old, basis = stored.questions.get(question.question.id), basis_of(self.scheme, question, submission)
        if old is None or old.basis.data != basis.data:
            return "the paper changed"
        if old.basis.answers != basis.answers:
            return "an answer or its reading changed"
        if old.basis.scheme != basis.scheme:
            return NEW_SCHEME
        if old.blind and not question.reopened.doubt:
            return "the template is at hand now"
        # Format 1 did not keep the mark that a lecturer's points had replaced.
        if any(mark.decided and not submission.has_points(label) for label, mark in old.parts.items()):
            return "a decision no longer applies"
        return ""

    def _marked(self, submission: Submission, stored: StoredScript | None, causes: dict[str, str]) -> Update:
        scheme, decimal_mark = self.scheme, decimal_mark_of(self.scheme, submission)
        questions = {question.question.id: question for question in scheme.questions}
        old = stored.questions if stored else {}
        if stored and stored.decimal_mark != decimal_mark:
            causes = self._for_all("the script's decimal mark changed") | causes

        @cache
        def verdicts(id: str, on_hold: bool) -> QuestionVerdicts:
            return question_verdicts(scheme, questions[id], submission, decimal_mark, on_hold)

        @cache
        def missed(id: str) -> Missed | None:
            position, found = questions[id].question.number - 1, verdicts(id, False)
            return missed_answers(position, submission.variants[position], found.keys, found.verdicts)

        def may_be_copied(ids: Collection[str]) -> list[str]:
            return [id for id in ids if (id in old and old[id].missed) or (id in causes and missed(id))]

        lead = stored.lead if stored else None
        if submission.confirmed:
            lead = None
        elif not stored or stored.confirmed or may_be_copied(causes):
            lead = self._index.lead([found for id in may_be_copied(questions) if (found := missed(id))])
        if stored and bool(lead) != bool(stored.lead):
            causes = self._for_all(f"follow-through is {'now' if lead else 'no longer'} on hold") | causes
        marked = {
            id: StoredQuestion(
                basis_of(scheme, question, submission),
                self.rules,
                part_marks(scheme, question, submission, verdicts(id, bool(lead))),
                bool(question.reopened.doubt),
                bool(missed(id)),
            )
            if id in causes
            else old[id]
            for id, question in questions.items()
        }
        compared = stored.compared if stored and len(causes) < len(questions) else self.rules
        script = StoredScript(marked, submission.variants, decimal_mark, lead, submission.confirmed, compared)
        return Update(script, causes)


def _differs(old: PartMark, new: PartMark) -> bool:
    """In more than its wording. Format 1 has no ids of mistakes."""
    same_mistake = old.mistake_id == new.mistake_id if old.mistake_id else bool(old.mistake) == bool(new.mistake)
    return not old.decided and (old.outcome != new.outcome or not same_mistake)
