"""The web application: which pages each link opens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from mlexam.errors import MlexamError
from mlexam.review.actions import actions
from mlexam.review.guard import HOST, guarded
from mlexam.review.markers import Markers, is_token
from mlexam.review.placing import placing
from mlexam.review.requests import NeedsConsent
from mlexam.review.scheme import scheme
from mlexam.review.session import ReviewSession
from mlexam.review.state import VISITOR, State, Visitor, remember_seat
from mlexam.review.team import team
from mlexam.review.views import views
from mlexam.review.web import Link, new_app

MAX_REQUEST_BYTES = 1_000_000
MARK = "mark"


class Site:
    """`exams` gives the exams' folders by name. A marker's link opens the marking pages of one exam, and no more.

    The lecturer's link opens `home`, with each exam's marking pages at `mark/NAME/`. There the sidebar is
    `navigation(root, name)`, and the marking tabs stand under its current link. With no `home`, it opens the only exam.
    """

    def __init__(
        self,
        exams: Callable[[], Mapping[str, Path]],
        home: WSGIApplication | None = None,
        navigation: Callable[[str, str], Sequence[Link]] = lambda root, name: (),
        open_session: Callable[[Path], ReviewSession] = ReviewSession,
    ) -> None:
        self._exams, self._home, self._navigation, self._open_session = exams, home, navigation, open_session
        self._states: dict[Path, State] = {}
        self._opening = Lock()

    @classmethod
    def of(cls, session: ReviewSession) -> "Site":
        return cls(lambda: {"": session.folder}, open_session=lambda _: session)

    def application(self, token: str, host: str = HOST) -> Flask:
        """`token` is that of the lecturer's link."""
        app = new_app(__package__)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        for blueprint in (views, actions, placing, scheme, team):
            app.register_blueprint(blueprint)
        app.after_request(remember_seat)
        app.register_error_handler(NeedsConsent, lambda question: (question.reply, 409))
        app.register_error_handler(MlexamError, _refusal)
        app.register_error_handler(
            ValidationError, lambda _: ({"error": "The request is not one of this page's."}, 400)
        )
        marking = app.wsgi_app

        def pages_for(given: str) -> WSGIApplication | None:
            if is_token(given, token):
                return partial(self._lecturer, marking)
            for folder in self._exams().values():
                with suppress(MlexamError):  # The lecturer's Team page says what is wrong with the file.
                    if name := Markers.read(folder).holder(given):
                        return partial(_visit, marking, Visitor(partial(self._state, folder), name))
            return None

        app.wsgi_app = guarded(pages_for, host)  # type: ignore[method-assign, assignment]
        return app

    def _lecturer(self, marking: WSGIApplication, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        root, exams, name = environ["SCRIPT_NAME"], self._exams(), ""
        if self._home:
            inner = dict(environ)
            is_marking = shift_path_info(inner) == MARK
            # WSGI gives a path's bytes as Latin-1.
            name = (shift_path_info(inner) or "").encode("latin-1").decode(errors="replace")
            if not (is_marking and name in exams):
                return self._home(environ, start)
            # Flask puts this into addresses as it stands.
            environ = inner | {"SCRIPT_NAME": f"{root}/{MARK}/{quote(name)}"}
        visitor = Visitor(partial(self._state, exams[name]), None, partial(self._navigation, root, name))
        return _visit(marking, visitor, environ, start)

    def _state(self, folder: Path) -> State:
        with self._opening:
            if folder not in self._states:
                self._states[folder] = State.of(self._open_session(folder))
            return self._states[folder]


def create_app(session: ReviewSession, token: str) -> Flask:
    return Site.of(session).application(token)


def _visit(pages: WSGIApplication, visitor: Visitor, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    return pages(environ | {VISITOR: visitor}, start)


def _refusal(error: MlexamError) -> ResponseReturnValue:
    return ({"error": str(error)} if request.method == "POST" else render_template("fault.html", fault=error)), 409
