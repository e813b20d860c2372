"""Mark whole submissions, each also held against the other papers' keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from mlexam.frozen.store import load_exam
from mlexam.grader.amendments import Amendments
from mlexam.grader.copying import KeyIndex, missed_answers
from mlexam.grader.marks import StudentMarks
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import mark_script, student_marks
from mlexam.grader.submissions import Submission


class Marker:
    """The more `scripts` there are, the closer a match must be to count as a lead."""

    def __init__(self, scheme: Scheme, scripts: int) -> None:
        self._scheme = scheme
        self._index = KeyIndex(scheme, scripts)

    @classmethod
    def load(cls, folder: Path, amendments: Amendments, template_files: Sequence[Path], scripts: int) -> Self:
        return cls(Scheme.of(load_exam(folder), amendments, template_files), scripts)

    def marks(self, submission: Submission) -> StudentMarks:
        marked = mark_script(self._scheme, submission)
        missed = [
            found
            for position, (variant, question) in enumerate(zip(submission.variants, marked, strict=True))
            if (found := missed_answers(position, variant, question.keys, question.verdicts))
        ]
        if lead := None if submission.confirmed else self._index.lead(missed):
            marked = mark_script(self._scheme, submission, on_hold=True)
        return student_marks(self._scheme, submission, marked, lead)
