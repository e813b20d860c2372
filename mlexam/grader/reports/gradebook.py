"""The totals, in a copy of the lecturer's gradebook export."""

from fractions import Fraction
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.gradebook import fill_gradebook
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marks import Marks


def filled_gradebook(export: Path, item: str | None, work: ClassAnswers, marks: Marks) -> tuple[bytes, list[str]]:
    """The file to import, and notices. `item` is the exam's title unless given."""
    exam = work.scheme.exam
    # A paper's number could pass for somebody's id on the platform.
    numbers = {paper.id for paper in exam.papers if paper.numbered}
    students = [student for student in marks.students if student.id not in numbers]
    if not students:
        raise MlexamError(
            f"no script has a student's id, so {export} cannot be filled. "
            "For numbered papers, give the answer file both a 'student' and a 'paper' column."
        )
    totals = {student.id: Fraction(str(student.points)) for student in students}
    # Students of a quiz are on no roster, so their other names come from their scripts.
    aliases = {script.student: script.aliases for script in work.scripts if script.student in totals}
    aliases |= {paper.id: paper.aliases for paper in exam.papers if not paper.numbered}
    content, notices = fill_gradebook(export, totals, item or exam.front.title, work.scheme.max_points, aliases)
    if nameless := [student.id for student in marks.students if student.id in numbers]:
        notices.append(f"the gradebook lacks the papers that have no student's id: {', '.join(nameless)}.")
    if waiting := sum(student.provisional for student in students):
        notices.append(f"{waiting} of the gradebook's totals are provisional. Finish the review before you import it.")
    return content, notices
