"""Take in scans and answer files, and show who is missing."""

from functools import partial

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from mlexam.app import tasks
from mlexam.app.course import UPLOADS
from mlexam.app.pages import course, exam_named, page, start
from mlexam.app.pages_print import TABLE_ENDINGS, class_lists
from mlexam.grader.results import are_outdated
from mlexam.grader.submissions import absent_students

pages = Blueprint("collect", __name__, url_prefix="/exams/<name>")

_ENDINGS = (*tasks.SCAN_ENDINGS, *TABLE_ENDINGS, ".json", ".zip")


@pages.get("/collect")
def scripts(name: str) -> str:
    exam = exam_named(name)
    if (made := exam.made) is None:
        return page("no_papers", exam, "collect")
    marks = exam.marks
    absent = set(marks.absent if marks else absent_students(made, ()))
    present = {key for each in (marks.students if marks else ()) for key in (each.id, each.paper)}
    # A late student's paper may be newer than the marks.
    absent |= set(absent_students(made, ())) - present
    return page(
        "collect",
        exam,
        "collect",
        students=marks.students if marks else (),
        missing=[paper for paper in made.papers if paper.id in absent],
        outdated=bool(marks) and are_outdated(exam.folder),
        files=sorted(path.name for path in (course().path / UPLOADS / _shelf(name)).glob("[!.]*")),
        lists=class_lists() if all(paper.numbered for paper in made.papers) else {},
        endings=_ENDINGS,
    )


@pages.post("/collect")
def take_in(name: str) -> ResponseReturnValue:
    exam = exam_named(name)
    files = [course().keep(each, _shelf(name), _ENDINGS) for each in request.files.getlist("files") if each.filename]
    roster, add = class_lists().get(request.form.get("list", "")), "replace" not in request.form
    task = partial(tasks.collect, exam.folder.path, files, add, roster, template_files=exam.template_files)
    return start(exam, task, "collect", "The answers were read and marked.")


def _shelf(name: str) -> str:
    return f"answers/{name}"
