"""The app's own pages and the marking pages, as one site."""

from pathlib import Path

from flask import Blueprint, request
from werkzeug.exceptions import HTTPException

from mlexam.app import pages_collect, pages_course, pages_print, pages_return, pages_set
from mlexam.app.course import Course
from mlexam.app.drafts import cause_of
from mlexam.app.forms import label_of
from mlexam.app.jobs import Jobs
from mlexam.app.pages import address, navigation, page
from mlexam.errors import MlexamError
from mlexam.review.app import Site
from mlexam.review.session import ReviewSession
from mlexam.review.web import new_app


def course_site(folder: Path) -> Site:
    course = Course(folder.resolve())
    app = new_app(__package__)
    app.extensions |= {"course": course, "jobs": Jobs()}
    app.config |= {"MAX_FORM_MEMORY_SIZE": 5_000_000, "MAX_FORM_PARTS": 20_000}
    app.register_blueprint(Blueprint("own", __name__, static_folder="static", url_prefix="/app"))
    for module in (pages_course, pages_set, pages_print, pages_collect, pages_return):
        app.register_blueprint(module.pages)
    app.jinja_env.globals |= {
        "label_of": label_of,
        "address": lambda exam, stage: address(request.script_root, exam.name, stage),
    }
    # The course's own path only makes a message longer.
    app.jinja_env.filters["sentence"] = lambda fault: cause_of(fault).replace(f"{course.path}{Path('/')}", "")

    @app.errorhandler(MlexamError)
    @app.errorhandler(OSError)
    def refusal(error: Exception) -> tuple[str, int]:
        return page("refusal", None, "", fault=str(error)), 409

    @app.errorhandler(404)
    def missing(_: HTTPException) -> tuple[str, int]:
        return page("refusal", None, "", fault="There is no such page or file. It may have been moved or renamed."), 404

    def open_session(path: Path) -> ReviewSession:
        return ReviewSession(path, next(e.template_files for e in course.exams().values() if e.folder.path == path))

    def made() -> dict[str, Path]:
        return {name: exam.folder.path for name, exam in course.exams().items() if exam.folder.has_exam}

    return Site(made, app, navigation, open_session)
