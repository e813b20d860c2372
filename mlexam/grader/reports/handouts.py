"""Share the making of feedback among processes."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mlexam.files.storage import safe_file_name
from mlexam.frozen.model import FrozenExam
from mlexam.grader.amendments import Amendments
from mlexam.grader.classwork import Classwork
from mlexam.grader.marks import Marks
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.reports.crops import marked_crops
from mlexam.grader.reports.feedback import Feedback, Recipient
from mlexam.grader.reports.folder import FEEDBACK
from mlexam.grader.scheme import Scheme
from mlexam.parallel import in_parallel

BATCH_SIZE = 4
# Starting a process costs about as much as the feedback of this many students.
STUDENTS_PER_JOB = 24

_schemes: dict[str, Scheme] = {}


@dataclass(frozen=True)
class _Batch:
    """A scheme holds functions, so each process makes its own once for a `run`, from an `exam` without the class."""

    run: str
    exam: FrozenExam
    amendments: Amendments
    template_files: Sequence[Path]
    format: FeedbackFormat
    recipients: Sequence[Recipient]


def handouts(
    work: Classwork, marks: Marks, format: FeedbackFormat, template_files: Sequence[Path], jobs: int
) -> Iterator[tuple[str, bytes]]:
    """The name under `results/` and the content of each student's file, a few at a time."""
    run, scheme = secrets.token_hex(), work.scheme
    exam = scheme.exam.model_copy(update={"papers": (), "variants": dict(islice(scheme.exam.variants.items(), 1))})
    amendments = scheme.amendments.model_copy(update={"papers": {}})
    recipients = _recipients(work, marks)
    groups = iter(lambda: list(islice(recipients, BATCH_SIZE)), [])
    batches = (_Batch(run, exam, amendments, template_files, format, group) for group in groups)
    _schemes[run] = scheme
    try:
        for files in in_parallel(_files, batches, min(jobs, len(marks.students) // STUDENTS_PER_JOB)):
            yield from files
    finally:
        del _schemes[run]


def _recipients(work: Classwork, marks: Marks) -> Iterator[Recipient]:
    exam = work.scheme.exam
    large_print = {paper.id for paper in exam.papers if paper.large_print}
    for student, sitting in zip(marks.students, work.sittings, strict=True):
        instances = tuple(exam.variants[variant][position] for position, variant in enumerate(student.variants))
        crops = marked_crops(work.folder, sitting)
        yield Recipient(student, instances, sitting.scanned, crops, student.id in large_print)


def _files(batch: _Batch) -> list[tuple[str, bytes]]:
    if batch.run not in _schemes:
        _schemes[batch.run] = Scheme.of(batch.exam, batch.amendments, batch.template_files)
    return [
        (
            f"{FEEDBACK}/{safe_file_name(recipient.marks.id)}.{batch.format}",
            Feedback(_schemes[batch.run], recipient, batch.format).content(),
        )
        for recipient in batch.recipients
    ]
