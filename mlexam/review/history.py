"""What each marker has decided in this run, so that it can be undone, and put back if an editor saves over it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from threading import Lock

from mlexam.errors import MlexamError
from mlexam.grader.log import account_name
from mlexam.grader.overrides import Override
from mlexam.review.holds import AnswerKey, Seat
from mlexam.review.session import ReviewSession


@dataclass(frozen=True, slots=True)
class UndoStep:
    """`address` is the page that shows what was decided."""

    summary: str
    address: str
    revert: Callable[[], None]


class Overtaken(MlexamError):
    """The step can never be undone, so it must not stand in the way of the earlier ones."""


def author(row: Override) -> str:
    return row.signature.who if row.signature else account_name()


def version(rows: Iterable[Override]) -> list[tuple[object, ...]]:
    """What was decided, and by whom. The id is left out, since a spreadsheet may have dropped its zeros."""
    return [(row.points, row.reading, row.reason, row.ticks, author(row)) for row in rows]


class History:
    """Call `decide`, `withdraw` and `restore` inside `ReviewSession.editing`."""

    def __init__(self, session: ReviewSession) -> None:
        self.steps: defaultdict[Seat, list[UndoStep]] = defaultdict(list)
        self._session = session
        self._undoing = Lock()
        self._saved: dict[AnswerKey, tuple[Override, str | None]] = {}

    def decide(self, seat: Seat, decisions: Mapping[str, Override], summary: str, address: str) -> None:
        """`decisions` are on one part, by handle."""
        (label,) = {decision.part for decision in decisions.values()}
        self._session.add(decisions, seat.name)
        revert = self._reverting(decisions, label, lambda: self._session.withdraw(decisions, label, seat.name))
        self.steps[seat].append(UndoStep(summary, address, revert))

    def withdraw(self, seat: Seat, handle: str, label: str, summary: str, address: str) -> None:
        row = self._session.rows(handle, label)[-1]
        self._session.withdraw([handle], label, seat.name)
        revert = self._reverting([handle], label, lambda: self._session.add({handle: row}, author(row)))
        self.steps[seat].append(UndoStep(summary, address, revert))

    def undo(self, seat: Seat) -> UndoStep:
        with self._undoing:
            if not (steps := self.steps[seat]):
                raise MlexamError("Nothing is left to undo. An older decision can be withdrawn on its answer's page.")
            step = steps[-1]
            try:
                step.revert()
            except Overtaken:
                steps.remove(step)
                raise
            steps.remove(step)
            return step

    @property
    def lost(self) -> list[tuple[str, Override]]:
        """The decisions of this run that another program has changed or removed, each with its script's handle."""
        session = self._session
        return [
            (handle, row)
            for (handle, label), (row, sheet) in self._saved.items()
            if (script := session.scripts.get(handle)) and script.submission.overrides.get(label) is not row
            # A decision is not lost if it has gone with its numbered paper to another student.
            if script.sheet == sheet and version(rows := session.rows(handle, label))[-1:] != version([row])
            if rows or not session.is_in_file(row)
        ]

    def restore(self) -> None:
        for handle, row in self.lost:
            self._session.add({handle: row}, author(row))
            self._note([handle], row.part)

    def accept_losses(self) -> None:
        for handle, row in self.lost:
            del self._saved[handle, row.part]

    def _reverting(self, handles: Iterable[str], label: str, revert: Callable[[], None]) -> Callable[[], None]:
        """`revert`, but only while those answers stay as they are now."""
        self._note(handles, label)
        left = {handle: version(self._session.rows(handle, label)) for handle in handles}

        def checked() -> None:
            with self._session.editing():
                for handle, expected in left.items():
                    if version(rows := self._session.rows(handle, label)) != expected:
                        by = f" by {author(rows[-1])}" if len(rows) >= max(len(expected), 1) else ""
                        raise Overtaken(f"Not undone: that decision on {label} has since been changed{by}.")
                revert()
                self._note(handles, label)

        return checked

    def _note(self, handles: Iterable[str], label: str) -> None:
        for handle in handles:
            self._saved.pop((handle, label), None)
            if rows := self._session.rows(handle, label):
                self._saved[handle, label] = rows[-1], self._session.scripts[handle].sheet
