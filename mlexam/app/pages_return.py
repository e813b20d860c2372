"""The results, and all that goes back to students and to the gradebook."""

from collections import Counter
from functools import partial
from statistics import mean, median
from typing import Any, get_args
from urllib.parse import urlencode

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from mlexam.app import tasks
from mlexam.app.course import Exam
from mlexam.app.pages import course, exam_named, page, start
from mlexam.app.pages_print import TABLE_ENDINGS
from mlexam.files.storage import safe_file_name
from mlexam.frozen.store import RESULTS
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.reports.folder import FEEDBACK
from mlexam.grader.results import are_outdated
from mlexam.practice.personal import FOLDER as PRACTICE

pages = Blueprint("return", __name__, url_prefix="/exams/<name>")

_BARS = 10


@pages.get("/return")
def results(name: str) -> str:
    exam = exam_named(name)
    if (made := exam.made) is None:
        return page("no_papers", exam, "return")
    marks = exam.marks
    students = marks.students if marks else ()
    points = [student.points for student in students]
    feedback = _files(exam, f"{RESULTS}/{FEEDBACK}")
    bars = Counter(min(int(_BARS * each.points / (each.max_points or 1)), _BARS - 1) for each in students)
    return page(
        "return",
        exam,
        "return",
        marks=marks,
        students=students,
        names={paper.id: paper.name for paper in made.papers},
        outdated=bool(marks) and are_outdated(exam.folder),
        middle={"Mean": mean(points), "Median": median(points)} if points else {},
        bars=[bars[step] for step in range(_BARS)],
        files=_files(exam, RESULTS),
        feedback=feedback,
        feedback_folder=f"{RESULTS}/{FEEDBACK}",
        format=request.args.get("feedback", "pdf" if any(file.endswith(".pdf") for file in feedback) else "html"),
        formats=get_args(FeedbackFormat),
        practice=_files(exam, PRACTICE),
        file_name=safe_file_name,
        endings=TABLE_ENDINGS,
    )


@pages.post("/return")
def make_results(name: str) -> ResponseReturnValue:
    exam = exam_named(name)
    options: dict[str, Any] = {
        "feedback": request.form["feedback"],
        "gradebook_item": request.form.get("gradebook_item") or None,
        "template_files": exam.template_files,
    }
    if upload := request.files.get("gradebook"):
        options["gradebook"] = course().keep(upload, "gradebooks", TABLE_ENDINGS)
    task, query = partial(tasks.mark, exam.folder.path, **options), urlencode({"feedback": options["feedback"]})
    return start(exam, task, "return", "The results are ready.", query=f"?{query}")


@pages.post("/practice")
def make_practice(name: str) -> ResponseReturnValue:
    exam = exam_named(name)
    options = {
        "format": request.form["format"],
        "force": "again" in request.form,
        "template_files": exam.template_files,
    }
    return start(
        exam, partial(tasks.make_practice, exam.folder.path, **options), "return", "The practice sets are ready."
    )


def _files(exam: Exam, inner: str) -> dict[str, str]:
    """Their paths in the exam's folder, by name and also by name without the ending."""
    paths = (exam.folder / inner).glob("[!.]*.*")
    return {key: f"{inner}/{path.name}" for path in paths for key in (path.stem, path.name)}
