"""Share the making of feedback among processes."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import Marks
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.reports.feedback import Feedback, Recipient
from mlexam.grader.reports.folder import feedback_name
from mlexam.grader.scanned_scripts import marked_crops
from mlexam.grader.scheme import Scheme
from mlexam.grader.stored_marks import digest_of
from mlexam.parallel import in_parallel_with

BATCH_SIZE = 4
# Starting a process costs about as much as the feedback of this many students.
STUDENTS_PER_JOB = 24


def feedback_bases(work: ClassAnswers, marks: Marks, format: FeedbackFormat) -> dict[str, str]:
    """By the name of each student's file, a digest of all that goes into it."""
    scheme = work.scheme
    exam = scheme.exam.model_dump_json(exclude={"papers", "variants"})
    amendments = scheme.amendments.model_dump_json(exclude={"papers"})
    shared = digest_of(work.marker.rules, exam, amendments, scheme.notices, format)
    return {feedback_name(each.marks.id, format): digest_of(shared, each) for each in _recipients(work, marks, format)}


def feedback_files(
    work: ClassAnswers, marks: Marks, format: FeedbackFormat, kept: Collection[str], jobs: int
) -> Iterator[tuple[str, bytes]]:
    """The name under `results/` and the content of each student's file that is not `kept`, a few at a time."""
    scheme = work.scheme
    exam = scheme.exam.model_copy(update={"papers": (), "variants": dict(islice(scheme.exam.variants.items(), 1))})
    amendments = scheme.amendments.model_copy(update={"papers": {}})
    # Other processes need the scheme but not the class.
    remake = partial(Scheme.of, exam, amendments, scheme.template_files)
    jobs = min(jobs, (len(marks.students) - len(kept)) // STUDENTS_PER_JOB)
    recipients = (each for each in _recipients(work, marks, format) if feedback_name(each.marks.id, format) not in kept)
    return in_parallel_with(scheme, remake, partial(_file, format), recipients, jobs, BATCH_SIZE)


def _recipients(work: ClassAnswers, marks: Marks, format: FeedbackFormat) -> Iterator[Recipient]:
    exam = work.scheme.exam
    large_print = {paper.id for paper in exam.papers if paper.large_print}
    for student, submission in zip(marks.students, work.submissions, strict=True):
        instances = tuple(exam.variants[variant][position] for position, variant in enumerate(student.variants))
        folder = work.folder.path
        pages = work.scanned.of(folder, submission).pages if format == "script" else ()
        pictures = tuple((page, page.path(folder).read_bytes()) for page in pages if page.path(folder).is_file())
        crops = {} if pictures else marked_crops(folder, submission)
        yield Recipient(student, instances, submission.scanned, crops, student.id in large_print, pictures)


def _file(format: FeedbackFormat, scheme: Scheme, recipient: Recipient) -> tuple[str, bytes]:
    return feedback_name(recipient.marks.id, format), Feedback(scheme, recipient, format).content()
