"""The decisions. Each is on disk before its reply is sent."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal

from flask import Blueprint, request, url_for
from pydantic import AfterValidator, BaseModel

from mlexam.errors import MlexamError
from mlexam.grader.marking.verdict import Status
from mlexam.grader.overrides import Override, read_points
from mlexam.review.answers import Answer
from mlexam.review.history import UndoStep
from mlexam.review.rubric import write_reason
from mlexam.review.state import state
from mlexam.review.web import SHOWN_PLACES
from mlexam.scan import Page, assign_page, assign_student, set_page_aside, unassign_page

MAX_CHARACTERS = 10_000

actions = Blueprint("actions", __name__)
Reply = dict[str, str]


def _one_line(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise MlexamError(f"Not saved: the limit for one field is {MAX_CHARACTERS:,} characters.")
    words = text.replace("\0", "").split()
    return " ".join(word for word in words if any(map(str.isprintable, word)))


Line = Annotated[str, AfterValidator(_one_line)]


class _Decision(BaseModel):
    """`met` has the positions of the rubric's criteria that were met, if it was used. `address` is where to undo it."""

    reading: Line = ""
    points: Line = ""
    reason: Line = ""
    met: list[int] | None = None
    address: str = ""


class _Placement(BaseModel):
    choice: Literal["assign", "aside", "release"]
    paper: Line = ""
    number: int = 1


class _Sitter(BaseModel):
    student: Line = ""


@actions.post("/decide/<handle>/<label>")
def decide(handle: str, label: str) -> Reply:
    sent = _Decision.model_validate(request.json)
    with state().session.editing():
        answer = state().answer(handle, label)
        reason = sent.reason
        if sent.met is not None:
            reason = write_reason([text for _, text in answer.part.rubric], sent.met, reason)
        decision = Override("", label, _points(answer, sent), sent.reading or None, reason)
        state().history.decide(handle, decision, _summary(decision), sent.address)
        mark = state().answer(handle, label).mark
    assert mark is not None
    earned = "It still needs points." if mark.status == Status.REVIEW else f"It earns {mark.points:.4g}."
    return {"message": f"Saved: {_summary(decision)}.{f' {earned}' * (decision.points is None)}"}


@actions.post("/withdraw/<handle>/<label>")
def withdraw(handle: str, label: str) -> Reply:
    sent = _Decision.model_validate(request.json)
    with state().session.editing():
        if (decision := state().answer(handle, label).decision) is None:
            raise MlexamError(f"There is no decision on {label} to withdraw.")
        state().history.withdraw(handle, decision, f"withdrawing {_summary(decision)}", sent.address)
    return {"message": f"Withdrawn: {_summary(decision)}."}


@actions.post("/undo")
def undo() -> Reply:
    step = state().history.undo()
    return {"message": f"Undone: {step.summary}.", "address": step.address}


@actions.post("/restore")
def restore() -> Reply:
    with state().session.editing():
        state().history.restore()
    return {"message": "Those decisions are back in the file."}


@actions.post("/accept-losses")
def accept_losses() -> Reply:
    with state().session.current():
        state().history.accept_losses()
    return {"message": "The file stays as it is."}


@actions.post("/place/<id>")
def place_page(id: str) -> Reply:
    sent, folder = _Placement.model_validate(request.json), state().session.folder
    before = state().scans.current().page(id)
    if sent.choice == "assign":
        assign_page(folder, id, sent.paper, sent.number)
    else:
        (set_page_aside if sent.choice == "aside" else unassign_page)(folder, id)
    outcome = {"assign": f"is page {sent.number} of {sent.paper}", "aside": "is set aside", "release": "is released"}
    summary = f"{before.source}, page {before.number} {outcome[sent.choice]}"
    state().history.steps.append(UndoStep(summary, url_for("views.pages", page=id), _putting_back(before)))
    return {"message": f"Saved: {summary}.", "warning": _standing(before, state().scans.current().page(id))}


@actions.post("/sitter/<paper>")
def name_sitter(paper: str) -> Reply:
    student, folder = _Sitter.model_validate(request.json).student, state().session.folder
    before = state().scans.current().papers.get(paper)
    assign_student(folder, paper, student or None)
    summary = f"paper {paper} was sat by {student}" if student else f"paper {paper} is released"
    revert = partial(assign_student, folder, paper, before.student if before and before.decided else None)
    state().history.steps.append(UndoStep(summary, url_for("views.pages"), revert))
    return {"message": f"Saved: {summary}."}


def _points(answer: Answer, sent: _Decision) -> Fraction | None:
    if sent.points:
        points = read_points(sent.points, "Not saved")
        # Four thirds are shown as 1.333, and typing that means all of them.
        points = (
            answer.part.points if round(points, SHOWN_PLACES) == round(answer.part.points, SHOWN_PLACES) else points
        )
    elif sent.met:
        points = sum((worth for at, (worth, _) in enumerate(answer.part.rubric) if at in sent.met), Fraction(0))
    elif sent.reading:
        return None
    elif sent.met is not None:
        raise MlexamError("Tick what the answer earns, or press 0 for no points.")
    else:
        raise MlexamError("Type the answer as it was written, with - for a blank, or give points.")
    if answer.part.is_fixed:
        raise MlexamError(f"Not saved: marking.toml gives everyone the same points for {answer.label}.")
    return points


def _summary(decision: Override) -> str:
    """It does not name the student, whose name may be hidden."""
    reading = [f"read as {decision.reading[:60]}"] if decision.reading else []
    points = [] if decision.points is None else [f"given {float(decision.points):.4g}"]
    return f"{decision.part} {' and '.join(reading + points)}"


def _putting_back(page: Page) -> Callable[[], None]:
    folder = state().session.folder
    if page.decided and page.paper and page.page_number:
        return partial(assign_page, folder, page.id, page.paper, page.page_number)
    return partial(set_page_aside if page.decided else unassign_page, folder, page.id)


def _standing(*pages: Page) -> str:
    """A decision made while looking at one page still applies if the page in its place is read alike."""
    session, papers = state().session, {page.paper for page in pages}
    with session.current():
        layout = session.scheme.exam.sheet
        decided = {
            f"{slot.label} of {script.submission.student}": None
            for script in session.scripts.values()
            if layout and (sheet := script.sheet or script.submission.paper) in papers
            for page in pages
            if page.paper == sheet and page.page_number
            for slot in layout.on_page(page.page_number)
            if slot.label in script.submission.overrides
        }
        lapsed = f"Decisions that no longer apply: {len(session.lapsed)}. See Students." * bool(session.lapsed)
    return f"Earlier decisions on {', '.join(decided)} still count. Check them under Students." if decided else lapsed
