"""The pages. None of them changes anything in the folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from mlexam.review.answers import Answer, answers_to, doubtful_readings, open_answers, queued, scanned_answers
from mlexam.review.session import StudentRecord
from mlexam.review.state import seat, state, visitor
from mlexam.review.web import Link
from mlexam.sheets.slots import CANVAS_MARGIN

views = Blueprint("views", __name__)

SCREENFUL = 12


def _page(*paths: str) -> Callable[[Callable[..., Any]], None]:
    def register(view: Callable[..., Any]) -> None:
        @wraps(view)
        def up_to_date(**arguments: str) -> Any:
            with state().session.current():
                return view(**arguments)

        for path in paths:
            views.get(path)(up_to_date)

    return register


@dataclass(frozen=True)
class _Turn:
    """The answer `at` a position among `count`, and the nearest positions that no other marker holds.

    Without an answer, `at` is that of one that is still to be done, which `holder` has.
    """

    answer: Answer | None
    at: int
    count: int
    previous: int
    next: int
    holder: str | None


def _turn(answers: Sequence[Answer], chosen: int | None, undone: Sequence[int], start: int) -> _Turn:
    """The `chosen` answer, or else the first of the `undone` from `start` on that is free. It is then held."""
    holds, count = state().holds, len(answers)
    taken, own = holds.of_others(seat()), holds.own(seat())
    free = [at for at in range(count) if answers[at].key not in taken]
    if chosen is None:
        offered = sorted(set(undone).intersection(free), key=lambda at: (at - start) % count)
        # Loading the page again must not give another answer.
        chosen = next(iter([at for at in offered if answers[at].key in own and not request.args] or offered), None)
    answer = answers[chosen % count] if chosen is not None and answers else None
    holds.take(seat(), [answer.key] if answer else [])
    at = (chosen or 0) % count if answer else next(iter(undone), 0)
    others = sorted(free, key=lambda other: (other - at - 1) % count)
    previous = [other for other in others if other != at][-1:] or [at]
    holder = taken.get(answers[at].key) if answer or undone else None
    return _Turn(answer, at, count, previous[0], next(iter(others), at), holder)


@_page("/")
def queue() -> str:
    """Shows the answer asked for, if it still waits, or else whichever has taken its place."""
    answers = queued(state().session)
    wanted = request.args.get("script"), request.args.get("part")
    chosen = next((at for at, answer in enumerate(answers) if answer.key == wanted), None)
    return render(
        "queue", turn=_turn(answers, chosen, range(len(answers)), request.args.get("at", 0, int)), all=answers
    )


@_page("/open", "/open/<label>")
def open_question(label: str | None = None) -> str:
    """`at` chooses an answer. Otherwise it is the first unmarked one, looking on from `after`."""
    parts, taken = open_answers(state().session), state().holds.of_others(seat())
    if label not in parts:
        # A part that has work for this marker comes first, and then one that has work for anybody.
        ranks = {each: max((2 - (a.key in taken) for a in parts[each] if a.is_in_review), default=0) for each in parts}
        label = max(ranks, key=ranks.__getitem__, default="")
    answers = parts.get(label, [])
    turn = _turn(answers, request.args.get("at", None, int), _unmarked(answers), request.args.get("after", -1, int) + 1)
    return render("open", label=label, left={each: len(_unmarked(parts[each])) for each in parts}, turn=turn)


@_page("/grid", "/grid/<label>")
def grid(label: str | None = None) -> str:
    """The doubtful readings of one part, or with `all` every reading, a screenful from the position `start` on."""
    parts, holds = doubtful_readings(state().session), state().holds
    taken, everything = holds.of_others(seat()), "all" in request.args
    free = {each: [answer for answer in parts[each] if answer.key not in taken] for each in parts}
    start = max(request.args.get("start", 0, int), 0)
    if label not in parts or not (everything or free[label][start:]):
        # The parts after this one come first, so that what a marker has skipped does not come straight back.
        order, after = list(parts), list(parts).index(label) + 1 if label in parts else 0
        label, start = next((each for each in order[after:] + order[:after] if free[each]), next(iter(parts), "")), 0
    answers = scanned_answers(state().session, label) if everything else free.get(label, [])
    left = {each: len(answers) for each, answers in parts.items()}
    shown = answers[start : start + SCREENFUL]
    holds.take(seat(), (answer.key for answer in shown))
    return render("grid", label=label, left=left, answers=shown, start=start, count=len(answers), all=everything)


@_page("/pages")
def pages() -> str:
    scanned = state().scans.current()
    chosen = scanned.pages.get(request.args.get("page", "")) or next(iter(scanned.stray), None)
    return render("pages", page=chosen)


@_page("/students")
def students() -> ResponseReturnValue:
    """`?student=ID` leads on to that student's script."""
    if student := request.args.get("student"):
        return redirect(url_for("views.script", handle=state().session.handle(student)))
    return render("students", entering=False, page=None)


@_page("/students/<handle>")
def script(handle: str) -> str:
    script = state().session.script(handle)
    return render("script", script=script, questions=_questions(script))


@_page("/students/<handle>/<label>")
def answer(handle: str, label: str) -> str:
    return render("answer", answer=state().answer(handle, label))


@_page("/enter")
def choose_paper() -> str:
    return render("students", entering=True, page=request.args.get("page"))


@_page("/enter/<handle>")
def enter(handle: str) -> str:
    script = state().session.script(handle)
    page = state().scans.current().pages.get(request.args.get("page", ""))
    return render("enter", script=script, questions=_questions(script), page=page)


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


def render(name: str, **values: object) -> str:
    """Call inside `ReviewSession.current`."""
    session, scanned, is_lecturer = state().session, state().scans.current(), not visitor().marker
    waiting = {
        "queue": sum(len(script.waiting) for script in session.scripts.values()),
        "open": sum(len(_unmarked(answers)) for answers in open_answers(session).values()),
        "pages": scanned.waiting,
    }
    on_paper = not session.scheme.exam.pools
    tabs = [
        Link(text, href, href.split("/")[-1] == request.path.split("/")[1], count)
        for text, endpoint, count, is_shown in (
            ("Queue", "views.queue", waiting["queue"], True),
            ("Grid", "views.grid", 0, scanned.pages),
            ("Open questions", "views.open_question", waiting["open"], True),
            ("Pages", "views.pages", waiting["pages"], on_paper),
            ("Students", "views.students", 0, True),
            ("Type in", "views.choose_paper", 0, on_paper),
            ("Scheme", "scheme.settings", 0, is_lecturer),
            ("Team", "team.markers", 0, is_lecturer),
        )
        if is_shown and (href := url_for(endpoint))
    ]
    around = [replace(link, children=tabs) if link.current else link for link in visitor().navigation()]
    return render_template(
        f"{name}.html",
        navigation=around or tabs,
        heading=session.scheme.exam.front.title,
        session=session,
        waiting=waiting,
        scanned=scanned,
        canvas_margin=CANVAS_MARGIN,
        marker=seat().name,
        is_lecturer=is_lecturer,
        in_app=bool(around),
        steps=state().history.steps[seat()],
        lost=len(state().history.lost) if is_lecturer else 0,
        **values,
    )


@views.app_template_global()
def here() -> str:
    """The address of this page, without its query."""
    assert request.endpoint
    return url_for(request.endpoint, **(request.view_args or {}))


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
