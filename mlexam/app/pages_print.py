"""Make an exam's papers for a class, and add to them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from mlexam.app import tasks
from mlexam.app.course import UPLOADS, Exam
from mlexam.app.drafts import SOLVING
from mlexam.app.pages import course, exam_named, go_to, jobs, page, start
from mlexam.errors import MlexamError
from mlexam.files.roster import Roster, Student, read_roster
from mlexam.files.storage import safe_file_name
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import EXTRA_FILE, SOLUTIONS
from mlexam.generator.changes import question_changes, setting_changes
from mlexam.generator.exam_file import read_exam_file

pages = Blueprint("print", __name__, url_prefix="/exams/<name>")

CLASS_LISTS = "class-lists"
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".html", ".htm")


@pages.get("/print")
def papers(name: str) -> str:
    """With `list`, it shows what was read from that class list."""
    exam = exam_named(name)
    made, roster, fault = exam.made, None, ""
    try:
        roster = _chosen_list()
    except MlexamError as error:
        fault = str(error)
    return page(
        "print",
        exam,
        "print",
        made=made,
        usual=_options(made),
        changes=_changes(exam, made),
        lists=class_lists(),
        roster=roster,
        fault=fault,
        solved={path.stem for path in (exam.folder / SOLUTIONS).glob("*.pdf")},
        extra_file=EXTRA_FILE,
        endings=TABLE_ENDINGS,
        file_name=safe_file_name,
    )


@pages.post("/class-list")
def class_list(name: str) -> ResponseReturnValue:
    return go_to(
        ".papers", exam_named(name), list=course().keep(request.files["file"], CLASS_LISTS, TABLE_ENDINGS).name
    )


@pages.post("/print")
def make(name: str) -> ResponseReturnValue:
    """The form has only what differs from the papers that are made already."""
    exam, form = exam_named(name), request.form
    options = _options(exam.made)
    options |= {key: form.get(key, None, int) for key in ("count", "versions") if key in form}
    options |= {"spares": form.get("spares", 0, int)} if "spares" in form else {}
    large = set(options["large_print"])
    if roster := _chosen_list():
        options |= {"roster": roster, "count": None, "names": "no_names" not in form}
        options["order_by"] = list(filter(None, form.getlist("order_by")))
        large = set()
    if late := form.get("late_id", "").strip():
        options["roster"] = _with_late(options["roster"], Student(late, form["late_name"].strip()))
        large |= {late} if "late_large" in form else set()
    options["large_print"] = sorted(large.union(form.getlist("large_print")).difference(form.getlist("usual_print")))
    text = exam.text()
    task = partial(tasks.make_papers, text.path, exam.folder.path, **options)
    return start(exam, task, "print", "The papers and solutions are ready.", text.version)


@pages.post("/print-again")
def confirm(name: str) -> ResponseReturnValue:
    """Answers a job that stopped before it changed printed papers."""
    exam, job = exam_named(name), jobs().last.get(name)
    if job and job.changes and request.form["do"] == "change":
        if (version := exam.text().version) != job.version:  # The lecturer agreed to other changes, so ask again.
            return start(exam, job.task, "print", job.success, version)
        return start(exam, partial(job.task, force=True), "print", "The papers were made again. Print the new ones.")
    if job and job.changes:
        del jobs().last[name]
    return go_to(".papers", exam)


def class_lists() -> dict[str, Path]:
    return {path.name: path for path in sorted((course().path / UPLOADS / CLASS_LISTS).glob("[!.]*"))}


def _chosen_list() -> Roster | None:
    asked = request.values
    if "list" not in asked:
        return None
    path = course().inside(class_lists().get(asked["list"]) or abort(404))
    names = [name.strip() for name in asked.get("name_columns", "").split(",") if name.strip()]
    return read_roster(path, asked.get("id_column") or None, names, asked.get("encoding") or None)


def _options(made: FrozenExam | None) -> dict[str, Any]:
    """Those of `generate` that give the same papers again, however they were first made."""
    papers = made.papers if made else ()
    columns = list(dict.fromkeys(column for paper in papers for column, _ in paper.details))
    students = tuple(
        Student(paper.id, paper.name, paper.aliases, dict.fromkeys(columns, "") | dict(paper.details))
        for paper in papers
        if not paper.numbered
    )
    shared = {paper.variant for paper in papers if paper.variant not in (paper.id, *paper.former_ids)}
    return {
        "roster": Roster(students, (), "") if students else None,
        "count": None if students else sum(not paper.spare for paper in papers),
        "spares": sum(paper.spare for paper in papers),
        "versions": len(shared) or None,
        "order_by": columns,
        "large_print": [paper.id for paper in papers if paper.large_print],
        "names": made.front.names if made else True,
    }


def _with_late(roster: Roster | None, late: Student) -> Roster:
    if roster is None:
        raise MlexamError("These papers are numbered, so a late student needs only one more of them.")
    if any(student.id.casefold() == late.id.casefold() for student in roster.students):
        raise MlexamError(f"{late.id} has a paper already.")
    return replace(roster, students=(*roster.students, replace(late, aliases=(late.name,) * bool(late.name))))


def _changes(exam: Exam, made: FrozenExam | None) -> list[str]:
    """How the exam file now differs from the papers."""
    if not (made and exam.file):
        return []
    try:
        with SOLVING:
            file = read_exam_file(exam.file)
            return [*setting_changes(made, file, made.front.names), *question_changes(made, file)]
    except MlexamError as error:
        return [str(error).rstrip(".")]
