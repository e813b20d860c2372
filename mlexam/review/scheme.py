"""Changes to the marking scheme. Each is tried on the whole class, and its effect is shown before it is saved."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import tomlkit
from flask import Blueprint
from pydantic import ValidationError

from mlexam.core.typed import read_number
from mlexam.core.validation import complaint
from mlexam.errors import MlexamError, Unreadable
from mlexam.frozen.reopen import written
from mlexam.frozen.store import MARKING_FILE
from mlexam.grader.amendments import Amendments
from mlexam.grader.marks import StudentMarks
from mlexam.grader.overrides import read_points
from mlexam.grader.scheme import PartScheme, QuestionScheme
from mlexam.review.history import Overtaken, UndoStep
from mlexam.review.marking_file import edited, marking_text, read_boundaries, toml_value
from mlexam.review.requests import Line, Reply, Sent
from mlexam.review.session import ReviewSession
from mlexam.review.state import require_lecturer, seat, state, visitor
from mlexam.review.views import render
from mlexam.review.web import shown_points

scheme = Blueprint("scheme", __name__)

_AMOUNTS = ("points", "tolerance", "credits")
_LONGEST_SHOWN = 80


class _Settings(Sent):
    """Only the fields of a form that were changed. A dot leads into a table, as in `tolerance.abs`."""

    changes: dict[str, bool | str] = {}


class _Rubric(Sent):
    """The changed fields, named like `text.0`, `points.0` and `text.new`."""

    changes: dict[str, Line] = {}


class _Paper(Sent):
    student: Line = ""
    paper: Line = ""


@scheme.get("/scheme")
@scheme.get("/scheme/<int:number>")
def settings(number: int | None = None) -> str:
    require_lecturer()
    session = state().session
    with session.current():
        question = None if number is None else _question(str(number))
        amendments = session.scheme.amendments
        parts = {label.casefold(): change for label, change in amendments.part.items()}
        questions = {name.casefold(): change for name, change in amendments.question.items()}
        change = question and (questions.get(str(number)) or questions.get(question.question.id.casefold()))
        own = question and written(question.question)
        definition = own and tomlkit.dumps(_plain({**own, **((change and change.corrected) or {})}))
        first = next(iter(session.scheme.exam.variants.values()))
        prompts = first[question.question.number - 1].prompts if question else ()
        return render("scheme", question=question, change=change, parts=parts, definition=definition, prompts=prompts)


@scheme.app_template_filter()
def setting(value: Any) -> str:
    """As it is typed into its field."""
    if isinstance(value, Mapping):
        return ", ".join(f"{grade} {setting(percent)}" for grade, percent in value.items())
    return "" if value is None else str(toml_value(value) if isinstance(value, Fraction) else value)


@scheme.post("/amend")
@scheme.post("/amend/<any(question, part):kind>/<name>")
def amend(kind: str = "", name: str = "") -> Reply:
    require_lecturer()
    sent = _Settings.read()
    with state().session.editing():
        question = _question(name) if kind == "question" else None
        table = [[kind], [name, question.question.id] if question else [_part(name).label]] if kind else []
        values = {tuple(key.split(".")): _value(key, typed, question) for key, typed in sent.changes.items()}
        said = (f"{re.sub('[_.]', ' ', key)} {_said(typed)}" for key, typed in sent.changes.items())
        return _amend(sent, table, values, f"{f'{kind} {name}' if kind else 'the exam'}: {', '.join(said)}")


@scheme.post("/sat")
def sat() -> Reply:
    require_lecturer()
    sent = _Paper.read()
    if not sent.student:
        raise MlexamError("Type the student's id.")
    summary = f"{sent.student} sat paper {sent.paper}" if sent.paper else f"the paper of {sent.student} is as printed"
    with state().session.editing():
        return _amend(sent, [["papers"]], {(sent.student,): sent.paper or None}, summary)


@scheme.post("/rubric/<label>")
def rubric(label: str) -> Reply:
    """Markers may do this too, since they are the ones who find what a rubric lacks."""
    sent = _Rubric.read()
    with state().session.editing():
        part, items, said = _part(label), [], []
        if not part.points:
            raise MlexamError(f"Not saved: {label} has no points.")
        for position, (worth, text) in [*enumerate(part.rubric), ("new", (None, ""))]:
            points, new_text = (sent.changes.get(f"{field}.{position}") for field in ("points", "text"))
            if points is not None or new_text is not None:
                if not (text := text if new_text is None else new_text) or (worth is None and not points):
                    raise MlexamError(
                        "Not saved: an item needs a text and points. Give 0 to one that should not count."
                    )
                worth = worth if points is None else read_points(points, "Not saved")
                said.append(f"'{text[:80]}' is worth {shown_points(worth or 0)}")
            if worth is not None:
                printed = abs(worth) * part.printed_points / part.points
                items.append({"points": printed, "text": text} | ({"deduction": True} if worth < 0 else {}))
        values = {("rubric",): items} if said else {}
        return _amend(sent, [["part"], [label]], values, f"rubric of {label}: {', '.join(said)}", always_ask=False)


def _amend(
    sent: Sent, table: Sequence[Sequence[str]], values: Mapping[Any, Any], summary: str, always_ask: bool = True
) -> Reply:
    session, who = state().session, seat().name
    old = marking_text(session.folder)
    if (new := edited(old, table, values)) == old:
        return {"message": "Nothing was changed."}
    trial = session.under(_amendments(new))
    moves = list(_moves(session, trial))
    if moves or always_ask:
        notices = [notice for notice in trial.scheme.notices if notice not in session.scheme.notices]
        # A marker may be working without names.
        lines = (
            []
            if visitor().marker
            else [f"{f'{a.id} {a.name}'.strip()}: {_total(a)} → {_total(b)}" for a, b in moves if a and b]
        )
        sent.require_consent(
            f"{summary[0].upper()}{summary[1:]}. Save this change?", "Save it", [_effect(moves), *notices, *lines]
        )

    def revert() -> None:
        with session.editing():
            if marking_text(session.folder) != new:
                raise Overtaken(f"Not undone: {MARKING_FILE} has since been changed.")
            try:
                earlier = session.under(_amendments(old))
            except MlexamError:
                raise Overtaken("Not undone: marks that were given since depend on that change.") from None
            session.amend(old, earlier)
            session.note("amended", f"undone: {summary}", who)

    if marking_text(session.folder) != old:
        raise MlexamError(f"Not saved: another program has just changed {MARKING_FILE}. Try again.")
    session.amend(new, trial)
    session.note("amended", summary, who)
    state().history.steps[seat()].append(UndoStep(summary, sent.address, revert))
    return {"message": f"Saved: {summary}."}


def _amendments(text: str) -> Amendments:
    try:
        return Amendments.model_validate(tomllib.loads(text, parse_float=Decimal))
    except ValidationError as error:
        raise MlexamError(f"Not saved: {complaint(error, ())}") from None


def _moves(now: ReviewSession, trial: ReviewSession) -> Iterator[tuple[StudentMarks | None, StudentMarks | None]]:
    for handle in now.scripts | trial.scripts:
        before, after = (each.scripts[handle].marks if handle in each.scripts else None for each in (now, trial))
        if _total(before) != _total(after):
            yield before, after


def _total(marks: StudentMarks | None) -> str:
    if marks is None:
        return ""
    notes = ", ".join(filter(None, (marks.grade, "provisional" * marks.provisional)))
    return f"{shown_points(marks.points)} of {shown_points(marks.max_points)}{f' ({notes})' * bool(notes)}"


def _effect(moves: Sequence[tuple[StudentMarks | None, StudentMarks | None]]) -> str:
    both = [(before, after) for before, after in moves if before and after]
    counts = {
        "Totals that rise": sum(after.points > before.points for before, after in both),
        "Totals that fall": sum(after.points < before.points for before, after in both),
        "Grades that change": sum(after.grade != before.grade for before, after in both),
        "Totals that become provisional": sum(after.provisional > before.provisional for before, after in both),
        "Totals that become final": sum(after.provisional < before.provisional for before, after in both),
        "Scripts that go to another student": sum(after is None for _, after in moves),
    }
    return " ".join(f"{what}: {count}." for what, count in counts.items() if count) or "Nobody's points change."


def _value(key: str, typed: bool | str, question: QuestionScheme | None) -> Any:
    """As `marking.toml` takes it. None leaves the setting out."""
    if isinstance(typed, bool) or not (text := typed.strip()):
        return typed is True or None
    if key.partition(".")[0] in _AMOUNTS:
        return _decimal(text)
    if key == "corrected" and question:
        try:
            corrected, printed = tomllib.loads(text), _plain(written(question.question) or {})
        except (RecursionError, ValueError) as error:
            raise MlexamError(f"Not saved: the definition is not valid TOML: {error}.") from None
        return {name: value for name, value in corrected.items() if printed.get(name) != value} or None
    if key == "also_accept":
        return [line.strip() for line in text.splitlines() if line.strip()]
    return read_boundaries(text) if key == "boundaries" else text


def _said(typed: bool | str) -> str:
    if isinstance(typed, bool):
        return "on" if typed else "off"
    return "removed" if not typed.strip() else typed if len(typed) <= _LONGEST_SHOWN else "edited"


def _decimal(text: str) -> Fraction:
    try:
        return read_number(text, ",").value
    except Unreadable:
        raise MlexamError(f"Not saved: '{text}' is not a number.") from None


def _plain(value: Any) -> Any:
    """A stored definition, in the types that TOML has."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return float(value) if isinstance(value, Decimal) else value


def _part(label: str) -> PartScheme:
    if label not in state().session.scheme.parts:
        raise MlexamError(f"The exam has no part '{label}'.")
    return state().session.scheme.parts[label]


def _question(number: str) -> QuestionScheme:
    for question in state().session.scheme.questions:
        if str(question.question.number) == number:
            return question
    raise MlexamError(f"The exam has no question {number}.")
