"""The decisions on answers. Each is on disk before its reply is sent."""

from dataclasses import replace
from fractions import Fraction

from flask import Blueprint

from mlexam.errors import MlexamError
from mlexam.grader.overrides import Override, read_points
from mlexam.grader.rubric import awarded, explained
from mlexam.review.answers import Answer
from mlexam.review.requests import Line, Lines, Reply, Sent
from mlexam.review.state import require_lecturer, seat, state
from mlexam.review.web import SHOWN_PLACES, shown_points

actions = Blueprint("actions", __name__)


class _Decision(Sent):
    """`met` has the positions of the rubric's ticked items. Without it, or without `reason`, the earlier ones stay.

    `seen` is `Answer.seen`, as the page had it.
    """

    reading: Lines = ""
    points: Line = ""
    reason: Line | None = None
    met: list[int] | None = None
    seen: str | None = None


class _Screenful(Sent):
    answers: dict[str, _Decision]


@actions.post("/decide/<handle>/<label>")
def decide(handle: str, label: str) -> Reply:
    sent = _Decision.read()
    with state().session.editing():
        answer = state().answer(handle, label)
        decision = _decision(answer, sent)
        # Points leave another marker's reading in force.
        is_replaced = answer.row and (answer.row.gives_points or decision.reading)
        _ask_first(answer, sent, bool(is_replaced), "Save mine", f"Yours: {_described(decision, answer)}")
        summary = _summary(decision, answer)
        state().history.decide(seat(), {handle: decision}, summary, sent.address)
        answer = state().answer(handle, label)
        assert answer.mark
        earned = "It still needs points." if answer.is_in_review else f"It earns {answer.mark.points:.4g}."
        return {"message": f"Saved: {summary}.{f' {earned}' * (not decision.gives_points)}"} | (
            {} if sent.seen is None else {"seen": answer.seen}
        )


@actions.post("/confirm/<label>")
def confirm(label: str) -> Reply:
    """The readings of a grid, by handle. One that has changed since it was shown is left as it is."""
    sent = _Screenful.read()
    with state().session.editing():
        decisions = {
            handle: Override("", label, reading=each.reading)
            for handle, each in sent.answers.items()
            if each.reading and state().answer(handle, label).seen == each.seen
        }
        summary = f"{len(decisions)} reading{'s' * (len(decisions) != 1)} of {label}"
        if decisions:
            state().history.decide(seat(), decisions, summary, sent.address)
    overtaken = sum(bool(each.reading) for each in sent.answers.values()) - len(decisions)
    warning = f"Not saved, because somebody else has decided them meanwhile: {overtaken}." * bool(overtaken)
    return {"message": f"Saved: {summary}.", "warning": warning}


@actions.post("/withdraw/<handle>/<label>")
def withdraw(handle: str, label: str) -> Reply:
    sent = _Decision.read()
    with state().session.editing():
        answer = state().answer(handle, label)
        if answer.decision is None:
            raise MlexamError(f"There is no decision on {label} to withdraw.")
        _ask_first(answer, sent, True, "Withdraw it")
        summary = _summary(state().session.rows(handle, label)[-1], answer)
        state().history.withdraw(seat(), handle, label, f"withdrawing {summary}", sent.address)
    return {"message": f"Withdrawn: {summary}."}


@actions.post("/undo")
def undo() -> Reply:
    step = state().history.undo(seat())
    return {"message": f"Undone: {step.summary}.", "address": step.address}


@actions.post("/restore")
def restore() -> Reply:
    require_lecturer()
    with state().session.editing():
        state().history.restore()
    return {"message": "Those decisions are back in the file."}


@actions.post("/accept-losses")
def accept_losses() -> Reply:
    require_lecturer()
    with state().session.current():
        state().history.accept_losses()
    return {"message": "The file stays as it is."}


def _ask_first(answer: Answer, sent: _Decision, is_replaced: bool, button: str, *details: str) -> None:
    """Before a change to somebody else's decision, or to anything that the page has not shown."""
    is_stale = sent.seen not in (None, answer.seen)
    if (row := answer.row) and (is_stale or (is_replaced and answer.author != seat().name)):
        when = f" on {row.signature.when[:10]} at {row.signature.when[11:16]}" if row.signature else ""
        question = f"{answer.author} has already decided this answer{when}."
        sent.require_consent(question, button, (f"In force: {_described(row, answer)}", *details), answer.seen)
    elif is_stale:
        question = "This answer has changed since the page showed it."
        sent.require_consent(question, button, (f"It is now: {answer.reading[:300]}", *details), answer.seen)


def _decision(answer: Answer, sent: _Decision) -> Override:
    earlier = answer.row or Override("", answer.label)
    reason = (earlier.reason * bool(sent.points)) if sent.reason is None else sent.reason
    decision = Override("", answer.label, reading=sent.reading or None, reason=reason)
    if sent.points or sent.met:
        if answer.part.is_fixed:
            raise MlexamError(f"Not saved: marking.toml gives everyone the same points for {answer.label}.")
        ticks = earlier.ticks if sent.met is None else tuple(sorted(set(sent.met)))
        if ticks and not 0 <= ticks[0] <= ticks[-1] < len(answer.part.rubric):
            raise MlexamError("Not saved: the rubric has changed. Load the page again.")
        return replace(decision, points=_points(answer, sent.points) if sent.points else None, ticks=ticks)
    if sent.reading:
        return decision
    if sent.met is not None and answer.reading != "-":
        raise MlexamError("Tick what the answer earns, or press 0 for no points.")
    if reason and answer.mark and not (answer.is_in_review or answer.is_unconfirmed):
        # A reason alone, as when an appeal is refused, leaves the mark as it is.
        if earlier.gives_points:
            return replace(earlier, reading=None, reason=reason)
        return replace(decision, reading=earlier.reading or answer.written.strip() or "-")
    raise MlexamError("Type the answer as it was written, with - for a blank, or give points.")


def _points(answer: Answer, text: str) -> Fraction:
    points = read_points(text, "Not saved")
    # Four thirds are shown as 1.333, and typing that means all of them.
    return answer.part.points if round(points, SHOWN_PLACES) == round(answer.part.points, SHOWN_PLACES) else points


def _summary(decision: Override, answer: Answer) -> str:
    """It does not name the student, whose name may be hidden."""
    reading = [f"read as {decision.reading[:60]}"] if decision.reading else []
    points = [] if (given := awarded(decision, answer.part)) is None else [f"given {shown_points(given)}"]
    return f"{decision.part} {' and '.join(reading + points)}"


def _described(decision: Override, answer: Answer) -> str:
    return f"{_summary(decision, answer)}. {explained(decision, answer.part)}".strip()
