"""The lecturer's page of markers and their links."""

from collections import Counter

from flask import Blueprint, request

from mlexam.review.markers import Markers
from mlexam.review.requests import Line, Reply, Sent
from mlexam.review.state import require_lecturer, state
from mlexam.review.views import render

team = Blueprint("team", __name__)
team.before_request(require_lecturer)


class _Marker(Sent):
    name: Line = ""


@team.get("/team")
def markers() -> str:
    session = state().session
    with session.current():
        rows = (row for script in session.scripts.values() for row in script.submission.overrides.values())
        tokens = Markers.read(session.folder).tokens
        return render(
            "team",
            links={name: f"{request.host_url}{token}/" for name, token in tokens.items()},
            decided=Counter(row.signature.who for row in rows if row.signature),
            last={entry.who: entry.when for entry in session.log},
        )


@team.post("/team/add")
def add() -> Reply:
    name, session = _Marker.read().name, state().session
    with session.editing():
        (markers := Markers.read(session.folder)).add(name)
        markers.save(session.folder)
    return {"message": f"Send {name} their link."}


@team.post("/team/withdraw")
def withdraw() -> Reply:
    sent, session = _Marker.read(), state().session
    sent.require_consent(f"{sent.name}'s link will stop working at once. Their decisions stay.", "Withdraw the link")
    with session.editing():
        (markers := Markers.read(session.folder)).tokens.pop(sent.name, None)
        markers.save(session.folder)
        state().holds.release(sent.name)
    return {"message": f"The link of {sent.name} no longer works."}
