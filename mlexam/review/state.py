"""What the server holds for one exam, and who is asking."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from flask import Response, g, request

from mlexam.errors import MlexamError
from mlexam.grader.log import account_name
from mlexam.review.answers import Answer
from mlexam.review.history import History
from mlexam.review.holds import Holds, Seat
from mlexam.review.scans import Scans
from mlexam.review.session import ReviewSession
from mlexam.review.web import Link

VISITOR = "mlexam.visitor"

_COOKIE = "seat"


@dataclass(frozen=True)
class State:
    session: ReviewSession
    history: History
    scans: Scans
    holds: Holds = field(default_factory=Holds)

    @classmethod
    def of(cls, session: ReviewSession) -> "State":
        return cls(session, History(session), Scans(session.folder))

    def answer(self, handle: str, label: str) -> Answer:
        return Answer(self.session, self.session.script(handle), label)


@dataclass(frozen=True)
class Visitor:
    """`marker` is None for the lecturer."""

    state: Callable[[], State]
    marker: str | None
    navigation: Callable[[], Sequence[Link]] = tuple


def visitor() -> Visitor:
    return request.environ[VISITOR]


def state() -> State:
    return visitor().state()


def require_lecturer() -> None:
    if visitor().marker:
        raise MlexamError("Only the lecturer can do that.")


def seat() -> Seat:
    """The cookie only tells browsers apart. It admits nobody."""
    if _COOKIE not in request.cookies and "text/html" in request.headers.get("Accept", ""):
        g.setdefault("new_seat", secrets.token_hex(8))
    return Seat(visitor().marker or account_name(), request.cookies.get(_COOKIE) or g.get("new_seat", ""))


def remember_seat(response: Response) -> Response:
    if "new_seat" in g:
        response.set_cookie(_COOKIE, g.new_seat, path=request.script_root, httponly=True, samesite="Lax")
    return response
