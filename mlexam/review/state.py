"""What one run of the server holds."""

from dataclasses import dataclass

from flask import current_app

from mlexam.review.answers import Answer
from mlexam.review.desk import Desk
from mlexam.review.history import History
from mlexam.review.scans import Scans


@dataclass(frozen=True)
class State:
    desk: Desk
    history: History
    scans: Scans

    def answer(self, handle: str, label: str) -> Answer:
        return Answer(self.desk, self.desk.script(handle), label)


def state() -> State:
    return current_app.extensions["review"]
