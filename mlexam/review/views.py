"""The pages. None of them changes anything."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for

from mlexam.review.answers import Answer, answers_to, open_answers, queued
from mlexam.review.session import StudentRecord
from mlexam.review.state import state, visitor
from mlexam.review.web import Link

views = Blueprint("views", __name__)

_TABS = (
    ("Queue", "queue", ""),
    ("Open questions", "open_question", "open"),
    ("Pages", "pages", "pages"),
    ("Students", "students", "students"),
    ("Type in", "choose_paper", "enter"),
)


def _page(*paths: str) -> Callable[[Callable[..., Any]], None]:
    def register(view: Callable[..., Any]) -> None:
        @wraps(view)
        def up_to_date(**arguments: str) -> Any:
            with state().session.current():
                return view(**arguments)

        for path in paths:
            views.get(path)(up_to_date)

    return register


@_page("/")
def queue() -> str:
    """Shows the answer asked for, if it still waits, or else whichever has taken its place."""
    answers = queued(state().session)
    wanted = request.args.get("script"), request.args.get("part")
    found = (at for at, answer in enumerate(answers) if (answer.script.handle, answer.label) == wanted)
    at = next(found, request.args.get("at", 0, int)) % max(len(answers), 1)
    return _render("queue", answer=answers[at] if answers else None, at=at, count=len(answers))


@_page("/open", "/open/<label>")
def open_question(label: str | None = None) -> str:
    """`at` chooses an answer. Otherwise it is the first unmarked one, looking on from `after`."""
    parts = open_answers(state().session)
    if label not in parts:
        label = next((label for label in parts if _unmarked(parts[label])), next(iter(parts), ""))
    answers = parts.get(label, [])
    unmarked = _unmarked(answers)
    following = [at for at in unmarked if at > request.args.get("after", -1, int)]
    at = request.args.get("at", next(iter(following or unmarked), None), int)
    return _render(
        "open",
        label=label,
        left={label: len(_unmarked(answers)) for label, answers in parts.items()},
        answer=answers[at % len(answers)] if answers and at is not None else None,
        at=(at or 0) % max(len(answers), 1),
        count=len(answers),
    )


@_page("/pages")
def pages() -> str:
    scanned = state().scans.current()
    chosen = scanned.pages.get(request.args.get("page", "")) or next(iter(scanned.stray), None)
    return _render("pages", scanned=scanned, page=chosen)


@_page("/students")
def students() -> str | Response:
    """`?student=ID` leads on to that student's script."""
    if student := request.args.get("student"):
        return redirect(url_for("views.script", handle=state().session.handle(student)))  # type: ignore[return-value]
    return _render("students", entering=False, page=None)


@_page("/students/<handle>")
def script(handle: str) -> str:
    script = state().session.script(handle)
    return _render("script", script=script, questions=_questions(script))


@_page("/students/<handle>/<label>")
def answer(handle: str, label: str) -> str:
    return _render("answer", answer=state().answer(handle, label))


@_page("/enter")
def choose_paper() -> str:
    return _render("students", entering=True, page=request.args.get("page"))


@_page("/enter/<handle>")
def enter(handle: str) -> str:
    script = state().session.script(handle)
    page = state().scans.current().pages.get(request.args.get("page", ""))
    return _render("enter", script=script, questions=_questions(script), page=page)


@_page("/solutions/<handle>/<label>")
def solution(handle: str, label: str) -> str:
    return render_template("solution.html", answer=state().answer(handle, label))


@_page("/crops/<handle>/<label>")
def crop(handle: str, label: str) -> Response:
    return _picture(state().answer(handle, label).crop)


@_page("/pictures/<page>")
def picture(page: str) -> Response:
    return _picture(state().scans.current().page(page).picture)


@_page("/ids/<paper>")
def written_id(paper: str) -> Response:
    submission = state().scans.current().papers.get(paper)
    return _picture(submission.crop if submission else None)


def _render(name: str, **values: object) -> str:
    session = state().session
    waiting = {
        "queue": sum(len(script.waiting) for script in session.scripts.values()),
        "open": sum(len(_unmarked(answers)) for answers in open_answers(session).values()),
        "pages": state().scans.current().waiting,
    }
    tabs = [
        Link(text, url_for(f"views.{endpoint}"), request.path.split("/")[1] == path, waiting.get(path or "queue", 0))
        for text, endpoint, path in _TABS
        if not (session.scheme.exam.pools and path in ("pages", "enter"))
    ]
    around = [replace(link, children=tabs) if link.current else link for link in visitor().navigation()]
    values |= {"navigation": around or tabs, "heading": session.scheme.exam.front.title}
    return render_template(f"{name}.html", session=session, history=state().history, waiting=waiting, **values)


@views.app_template_global()
def here() -> str:
    return request.script_root + request.path


def _unmarked(answers: Sequence[Answer]) -> list[int]:
    return [at for at, answer in enumerate(answers) if answer.is_in_review]


def _questions(script: StudentRecord) -> list[list[Answer]]:
    session = state().session
    return [answers_to(session, script, question) for question in session.scheme.questions]


def _picture(path: Path | None) -> Response:
    if path is None or not path.is_file():
        abort(404)
    # The file's name may be a student's id.
    return send_file(path.resolve(), download_name=f"picture{path.suffix}")
