"""What one run of the server holds."""

from dataclasses import dataclass

from flask import current_app

from mlexam.review.answers import Answer
from mlexam.review.history import History
from mlexam.review.scans import Scans
from mlexam.review.session import ReviewSession


@dataclass(frozen=True)
class State:
    session: ReviewSession
    history: History
    scans: Scans

    def answer(self, handle: str, label: str) -> Answer:
        return Answer(self.session, self.session.script(handle), label)


def state() -> State:
    return current_app.extensions["review"]
