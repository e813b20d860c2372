"""What the pages of every stage share."""

from typing import Any
from urllib.parse import quote

from flask import abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response

from mlexam.app.course import Course, Exam
from mlexam.app.jobs import Job, Jobs, Task
from mlexam.review.app import MARK
from mlexam.review.web import Link

STAGES = ("set", "print", "collect", MARK, "return")


def course() -> Course:
    return current_app.extensions["course"]


def jobs() -> Jobs:
    return current_app.extensions["jobs"]


def exam_named(name: str) -> Exam:
    return course().exams().get(name) or abort(404)


def address(root: str, name: str, stage: str) -> str:
    return f"{root}/{MARK}/{quote(name)}/" if stage == MARK else f"{root}/exams/{quote(name)}/{stage}"


def navigation(root: str, name: str | None, stage: str = MARK) -> list[Link]:
    if name is None:
        return [Link("Exams", f"{root}/", stage == "exams"), Link("Totals", f"{root}/totals", stage == "totals")]
    steps = (
        Link(f"{n}\u2002{each.title()}", address(root, name, each), each == stage) for n, each in enumerate(STAGES, 1)
    )
    return [Link("‹\u2002All exams", f"{root}/"), *steps]


def page(template: str, exam: Exam | None, stage: str, **values: Any) -> str:
    return render_template(
        f"{template}.html",
        exam=exam,
        stage=stage,
        job=jobs().last.get(exam.name) if exam else None,
        heading=exam.title if exam else course().path.name,
        navigation=navigation(request.script_root, exam.name if exam else None, stage),
        **values,
    )


def go_to(endpoint: str, exam: Exam, **arguments: Any) -> Response:
    return redirect(url_for(endpoint, name=exam.name, **arguments), 303)


def start(exam: Exam, task: Task, stage: str, success: str, version: str = "", query: str = "") -> Response:
    jobs().start(exam.name, Job(task, stage, success, version))
    return redirect(address(request.script_root, exam.name, stage) + query, 303)
