"""Mark whole submissions, each also held against the other papers' keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from mlexam.frozen.store import load_exam
from mlexam.grader.amendments import Amendments
from mlexam.grader.copying import KeyIndex, missed_answers
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import decimal_mark_of, part_marks, question_verdicts
from mlexam.grader.submissions import Submission
from mlexam.grader.totals import student_marks
from mlexam.templates.catalogue import run_template_files


class Marker:
    """The more `scripts` there are, the closer a match must be to count as a lead."""

    def __init__(self, scheme: Scheme, scripts: int) -> None:
        self._scheme = scheme
        self._index = KeyIndex(scheme, scripts)

    @classmethod
    def load(cls, folder: Path, amendments: Amendments, template_files: Sequence[Path], scripts: int) -> Self:
        run_template_files(template_files)
        return cls(Scheme.of(load_exam(folder), amendments, template_files), scripts)

    def marks(self, submission: Submission) -> StudentMarks:
        scheme, mark = self._scheme, decimal_mark_of(self._scheme, submission)
        marked = [question_verdicts(scheme, question, submission, mark) for question in scheme.questions]
        missed = [
            found
            for position, (variant, question) in enumerate(zip(submission.variants, marked, strict=True))
            if (found := missed_answers(position, variant, question.keys, question.verdicts))
        ]
        if lead := None if submission.confirmed else self._index.lead(missed):
            marked = [question_verdicts(scheme, question, submission, mark, True) for question in scheme.questions]
        parts: dict[str, PartMark] = {}
        for question, result in zip(scheme.questions, marked, strict=True):
            parts |= part_marks(scheme, question, submission, result)
        return student_marks(scheme, submission, parts, lead)
