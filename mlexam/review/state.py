"""What the server holds for one exam, and who is asking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flask import request

from mlexam.review.answers import Answer
from mlexam.review.history import History
from mlexam.review.scans import Scans
from mlexam.review.session import ReviewSession
from mlexam.review.web import Link

VISITOR = "mlexam.visitor"


@dataclass(frozen=True)
class State:
    session: ReviewSession
    history: History
    scans: Scans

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
