"""Share the making of feedback among processes."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import Marks
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.reports.crops import marked_crops
from mlexam.grader.reports.feedback import Feedback, Recipient
from mlexam.grader.reports.folder import feedback_name
from mlexam.grader.scheme import Scheme
from mlexam.parallel import in_parallel_with

BATCH_SIZE = 4
# Starting a process costs about as much as the feedback of this many students.
STUDENTS_PER_JOB = 24


def feedback_files(
    work: ClassAnswers, marks: Marks, format: FeedbackFormat, template_files: Sequence[Path], jobs: int
) -> Iterator[tuple[str, bytes]]:
    """The name under `results/` and the content of each student's file, a few at a time."""
    scheme = work.scheme
    exam = scheme.exam.model_copy(update={"papers": (), "variants": dict(islice(scheme.exam.variants.items(), 1))})
    amendments = scheme.amendments.model_copy(update={"papers": {}})
    # Other processes need the scheme but not the class.
    remake = partial(Scheme.of, exam, amendments, template_files)
    jobs = min(jobs, len(marks.students) // STUDENTS_PER_JOB)
    return in_parallel_with(scheme, remake, partial(_file, format), _recipients(work, marks), jobs, BATCH_SIZE)


def _recipients(work: ClassAnswers, marks: Marks) -> Iterator[Recipient]:
    exam = work.scheme.exam
    large_print = {paper.id for paper in exam.papers if paper.large_print}
    for student, submission in zip(marks.students, work.submissions, strict=True):
        instances = tuple(exam.variants[variant][position] for position, variant in enumerate(student.variants))
        crops = marked_crops(work.folder, submission)
        yield Recipient(student, instances, submission.scanned, crops, student.id in large_print)


def _file(format: FeedbackFormat, scheme: Scheme, recipient: Recipient) -> tuple[str, bytes]:
    return feedback_name(recipient.marks.id, format), Feedback(scheme, recipient, format).content()
