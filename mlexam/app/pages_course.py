"""The pages of the whole course: its exams and their totals. Also the files of each exam."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from flask import Blueprint, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from mlexam.app.course import Exam
from mlexam.app.pages import course, exam_named, page
from mlexam.errors import MlexamError
from mlexam.grader.course_totals import totals, totals_file
from mlexam.grader.results import MARKS_FILE

pages = Blueprint("course", __name__)


@pages.get("/")
def exams() -> str:
    return page("exams", None, "exams", exams=[(exam, _state(exam)) for exam in course().exams().values()])


@pages.post("/")
def new_exam() -> ResponseReturnValue:
    return redirect(url_for("set.outline", name=course().new_exam(request.form["title"])), 303)


@pages.get("/mark/<name>/")
def nothing_to_mark(name: str) -> str:
    """The marking pages take this address once there are papers."""
    return page("no_papers", exam_named(name), "mark")


@pages.get("/totals")
def course_totals() -> ResponseReturnValue:
    """The choices are in the address, so that a bookmark keeps them."""
    asked = request.args
    marked = {name: exam.folder.path for name, exam in course().exams().items() if (exam.folder / MARKS_FILE).is_file()}
    roles = {name: asked.get(f"role.{name}", "counts") for name in marked}
    counted = [name for name, role in roles.items() if role in ("counts", "group")]
    result, fault = None, ""
    try:
        options: dict[str, Any] = {
            "weights": {marked[name]: weight for name in counted if (weight := asked.get(f"weight.{name}"))},
            "among": [marked[name] for name in counted if roles[name] == "group"],
            "drop_lowest": asked.get("drop_lowest", 0, int),
            "resits": _resits(roles, marked),
            "keep_better": "keep_better" in asked,
            "boundaries": _boundaries(asked.get("boundaries", "")),
        }
        result = totals([marked[name] for name in counted], **options) if counted else None
    except MlexamError as error:
        fault = str(error)
    if result and (ending := asked.get("download")) in ("csv", "xlsx"):
        name = f"totals.{ending}"
        return send_file(io.BytesIO(totals_file(result, Path(name))), as_attachment=True, download_name=name)
    return page("totals", None, "totals", roles=roles, result=result, fault=fault)


@pages.get("/exams/<name>/files/<path:file>")
def exam_file(name: str, file: str) -> ResponseReturnValue:
    path = course().inside(exam_named(name).folder / file)
    if not path.is_file() or any(piece.startswith(".") for piece in Path(file).parts):
        abort(404)
    # Reports and papers are for looking at. Any other page must not run inside the app.
    is_shown = file.startswith("results/") if path.suffix == ".html" else path.suffix == ".pdf"
    return send_file(path, as_attachment=not is_shown or "download" in request.args)


@pages.get("/exams/<name>/zip/<path:inner>")
def zipped(name: str, inner: str) -> ResponseReturnValue:
    home = course().inside(exam_named(name).folder / inner)
    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with ZipFile(archive, "w") as content:
        for path in sorted(home.glob("[!.]*")):
            if path.suffix in (".pdf", ".html"):
                with course().inside(path).open("rb") as source, content.open(path.name, "w") as target:
                    shutil.copyfileobj(source, target)
    archive.seek(0)
    return send_file(archive, as_attachment=True, download_name=f"{name}-{home.name}.zip")


def _state(exam: Exam) -> tuple[str, str]:
    """The stage that comes next, and why. No large file is read for it."""
    if not exam.folder.has_exam:
        return "set", "Being set"
    if not (exam.folder / MARKS_FILE).is_file():
        return "collect", "Papers made"
    return ("return", "Results made") if (exam.folder / "results/report.html").is_file() else ("mark", "Being marked")


def _resits(roles: dict[str, str], folders: dict[str, Path]) -> dict[Path, Path]:
    pairs = [(role.removeprefix("resit "), name) for name, role in roles.items() if role.startswith("resit ")]
    if len(dict(pairs)) < len(pairs):
        raise MlexamError("An exam can have only one resit.")
    return {folders.get(first, Path(first)): folders[resit] for first, resit in pairs}


def _boundaries(text: str) -> dict[str, str]:
    """One on each line, as in `A 85` or `A = 85`."""
    lines = (line.replace("=", " ").replace(":", " ").strip() for line in text.splitlines())
    pairs = [line.rpartition(" ") for line in lines if line]
    if any(not grade for grade, _, _ in pairs):
        raise MlexamError("Write each grade on its own line, with its least percentage, as in: A 85")
    return {grade.strip(): least for grade, _, least in pairs}
