"""The files that go back to a learning platform: the totals for its gradebook, and Moodle's zip of feedback."""

import io
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from mlexam.errors import MlexamError
from mlexam.files.exports import participant_numbers
from mlexam.files.gradebook import fill_gradebook
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import Marks
from mlexam.grader.reports.folder import feedback_name


def filled_gradebook(export: Path, item: str | None, work: ClassAnswers, marks: Marks, notices: list[str]) -> bytes:
    """`item` is the exam's title unless given."""
    totals, aliases = _students(export, "gradebook", work, marks, notices)
    scheme = work.scheme
    content, found = fill_gradebook(export, totals, item or scheme.exam.front.title, scheme.max_points, aliases)
    notices += found
    return content


def feedback_entries(
    worksheet: Path, format: str, work: ClassAnswers, marks: Marks, notices: list[str]
) -> dict[str, str]:
    """For each file of feedback, the name by which a Moodle assignment gives it to its student."""
    totals, aliases = _students(worksheet, "feedback zip", work, marks, notices)
    entries = {}
    for student, number in participant_numbers(worksheet, totals, aliases, notices).items():
        name = feedback_name(student, format)
        entries[name] = f"Participant_{number}_assignsubmission_file_feedback{Path(name).suffix}"
    return entries


def feedback_zip(results: Path, entries: Mapping[str, str]) -> bytes:
    output = io.BytesIO()
    with ZipFile(output, "w") as archive:
        for name, entry in entries.items():
            archive.writestr(ZipInfo(entry), (results / name).read_bytes(), ZIP_DEFLATED)
    return output.getvalue()


def _students(
    export: Path, upload: str, work: ClassAnswers, marks: Marks, notices: list[str]
) -> tuple[dict[str, Fraction], dict[str, tuple[str, ...]]]:
    """The total of each student whom a platform can know, and the other identifiers of the whole class."""
    papers = work.scheme.exam.papers
    # A paper's number could pass for somebody's id on the platform.
    numbers = {paper.id for paper in papers if paper.numbered}
    students = [student for student in marks.students if student.id not in numbers]
    if not students:
        raise MlexamError(
            f"no script has a student's id, so {export} cannot be used. "
            "For numbered papers, give the answer file both a 'student' and a 'paper' column."
        )
    if nameless := [student.id for student in marks.students if student.id in numbers]:
        notices.append(f"the {upload} lacks the papers that have no student's id: {', '.join(nameless)}.")
    if waiting := sum(student.provisional for student in students):
        notices.append(f"{waiting} of the {upload}'s totals are provisional. Finish the review before you upload it.")
    totals = {student.id: Fraction(str(student.points)) for student in students}
    # Students of a quiz are on no roster, so their other names come from their scripts.
    aliases = {script.student: script.aliases for script in work.scripts if script.student in totals}
    return totals, aliases | {paper.id: paper.aliases for paper in papers if not paper.numbered}
