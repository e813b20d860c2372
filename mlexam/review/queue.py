"""Which answers wait for a person, and in what order."""

from collections.abc import Iterator

from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import StudentMarks
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED
from mlexam.grader.submissions import Submission


def is_unconfirmed(submission: Submission, label: str) -> bool:
    """Whether the scanner asks for its reading to be checked, and nobody has yet."""
    flagged = submission.scanned and submission.answers.get(label, "").startswith((DOUBTFUL, UNCHECKED))
    return flagged and label not in submission.overrides


def waiting_parts(scheme: Scheme, submission: Submission, marks: StudentMarks) -> tuple[str, ...]:
    """The answers in review, and the unconfirmed readings that they may follow from. Open answers are marked apart."""
    waiting: set[str] = set()
    for question in scheme.questions:
        labels = {part.id: part.label for part in question.parts}
        for part in question.parts:
            if part.kind.automatic and marks.parts[part.label].status == Status.REVIEW:
                sources = (labels[source] for source in part.needs)
                waiting |= {part.label, *(label for label in sources if is_unconfirmed(submission, label))}
    return tuple(waiting)


def queue_order(scheme: Scheme) -> Iterator[str]:
    """The labels, each after those it rests on: settling a reading often settles what follows from it."""
    for question in scheme.questions:
        # A part rests on all that its own sources rest on.
        yield from (part.label for part in sorted(question.parts, key=lambda part: len(part.needs)))
