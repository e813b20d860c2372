"""The decisions on scanned pages and numbered papers."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from flask import Blueprint, url_for

from mlexam.errors import suggestion
from mlexam.files.identity import Directory
from mlexam.review.history import Overtaken, UndoStep
from mlexam.review.requests import Line, Reply, Sent
from mlexam.review.state import seat, state
from mlexam.scan import Page, assign_page, assign_student, set_page_aside, unassign_page

placing = Blueprint("placing", __name__)


class _Placement(Sent):
    """`seen` is the page's status, as it was shown."""

    choice: Literal["assign", "aside", "release"]
    paper: Line = ""
    number: int = 1
    seen: str | None = None


class _Sitter(Sent):
    """`seen` is the paper's student, as it was shown."""

    student: Line = ""
    seen: str | None = None


@placing.post("/place/<id>")
def place_page(id: str) -> Reply:
    sent, folder, scans = _Placement.read(), state().session.folder, state().scans
    before = scans.current().page(id)
    doubts = [f"Meanwhile, this page has become: {before.status}."] * (sent.seen not in (None, before.status))
    if sent.choice == "assign" and sent.number:
        doubts += (
            f"{sent.paper} already has a page {sent.number}: {page.source}, page {page.number}. It would count no more."
            for page in scans.current().pages.values()
            if page.id != id and not page.is_stray and (page.paper, page.page_number) == (sent.paper, sent.number)
        )
    if doubts:
        sent.require_consent(" ".join(doubts), "Replace it")
    if sent.choice == "assign":
        assign_page(folder, id, sent.paper, sent.number)
    else:
        (set_page_aside if sent.choice == "aside" else unassign_page)(folder, id)
    outcome = {"assign": f"is page {sent.number} of {sent.paper}", "aside": "is set aside", "release": "is released"}
    summary = f"{before.source}, page {before.number} {outcome[sent.choice]}"
    _record(summary, url_for("views.pages", page=id), lambda: scans.current().pages.get(id), _putting_back(before))
    return {"message": f"Saved: {summary}.", "warning": _standing(before, scans.current().page(id))}


@placing.post("/sitter/<paper>")
def name_sitter(paper: str) -> Reply:
    sent, folder, scans = _Sitter.read(), state().session.folder, state().scans
    before = scans.current().papers.get(paper)
    sitter = before.student if before else None
    doubts = [f"Meanwhile, this paper was given to {sitter or 'nobody'}."] * (sent.seen not in (None, sitter or ""))
    if doubts := doubts + (_doubts_about(sent.student, paper) if sent.student else []):
        sent.require_consent(" ".join(doubts), "Assign it anyway" if sent.student else "Withdraw it")
    assign_student(folder, paper, sent.student or None)
    summary = f"paper {paper} was sat by {sent.student}" if sent.student else f"paper {paper} is released"
    revert = partial(assign_student, folder, paper, sitter if before and before.decided else None)
    _record(summary, url_for("views.pages"), lambda: scans.current().papers.get(paper), revert)
    return {"message": f"Saved: {summary}."}


def _doubts_about(written: str, paper: str) -> list[str]:
    session = state().session
    with session.current():
        known = [each.id for each in session.scheme.exam.papers if not each.numbered]
        student = Directory(dict.fromkeys(known, ())).find(written).student
        script = session.scripts.get(session.handle(student or written))
    if script and script.marks and script.submission.paper != paper:
        return [
            f"{script.marks.id} already has a script, on paper {script.submission.paper}. This one would replace it."
        ]
    if known and not student and not script:
        likely = [id for id in known if written in id]
        advice = f"Do you mean {' or '.join(likely[:3])}?" if likely else suggestion(written, known)
        return [f"'{written}' is not in this exam's class, and would be a new student. {advice}"]
    return []


def _record(summary: str, address: str, look: Callable[[], object], revert: Callable[[], None]) -> None:
    """Log the decision. It can be undone while what `look` gives stays as it is now."""
    after = look()

    def checked() -> None:
        if look() != after:
            raise Overtaken(f"Not undone, because it has since been changed: {summary}.")
        revert()
        with state().session.editing():
            state().session.note("placed", f"undone: {summary}", seat().name)

    with state().session.editing():
        state().session.note("placed", summary, seat().name)
    state().history.steps[seat()].append(UndoStep(summary, address, checked))


def _putting_back(page: Page) -> Callable[[], None]:
    folder = state().session.folder
    if page.decided and page.paper and page.page_number is not None:
        return partial(assign_page, folder, page.id, page.paper, page.page_number)
    return partial(set_page_aside if page.decided else unassign_page, folder, page.id)


def _standing(*pages: Page) -> str:
    """A decision made while looking at one page still applies if the page in its place is read alike."""
    session, papers = state().session, {page.paper for page in pages}
    with session.current():
        decided = {
            f"{slot.label} of {script.submission.student}": None
            for script in session.scripts.values()
            if (sheet := script.sheet or script.submission.paper) in papers
            and (layout := session.scheme.exam.sheet_of(sheet or ""))
            for page in pages
            if page.paper == sheet and page.page_number
            for slot in layout.on_page(page.page_number)
            if slot.label in script.submission.overrides
        }
        lapsed = f"Decisions that no longer apply: {len(session.lapsed)}. See Students." * bool(session.lapsed)
    return f"Earlier decisions on {', '.join(decided)} still count. Check them under Students." if decided else lapsed
