"""What has been decided in this run, so that it can be undone, and put back if an editor saves over it."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

from mlexam.errors import MlexamError
from mlexam.frozen.store import OVERRIDES_FILE
from mlexam.grader.overrides import Override
from mlexam.review.session import ReviewSession


@dataclass(frozen=True, slots=True)
class UndoStep:
    """`address` is the page that shows what was decided."""

    summary: str
    address: str
    revert: Callable[[], None]


class History:
    def __init__(self, session: ReviewSession) -> None:
        self.steps: list[UndoStep] = []
        self._session = session
        self._undoing = Lock()
        self._saved: dict[tuple[str, str], tuple[Override, str | None]] = {}

    def decide(self, handle: str, decision: Override, summary: str, address: str) -> None:
        """Call inside `ReviewSession.editing`, like `withdraw` and `restore`."""
        self._session.add(handle, decision)
        after = self._note(handle, decision.part)

        def revert() -> None:
            with self._session.editing():
                if self._unchanged(handle, decision.part, after):
                    self._session.withdraw(handle, decision.part)
                self._note(handle, decision.part)

        self.steps.append(UndoStep(summary, address, revert))

    def withdraw(self, handle: str, decision: Override, summary: str, address: str) -> None:
        self._session.withdraw(handle, decision.part)
        after = self._note(handle, decision.part)

        def revert() -> None:
            with self._session.editing():
                self._unchanged(handle, decision.part, after)
                self._session.add(handle, decision)
                self._note(handle, decision.part)

        self.steps.append(UndoStep(summary, address, revert))

    def undo(self) -> UndoStep:
        with self._undoing:
            if not self.steps:
                raise MlexamError("Nothing is left to undo. An older decision can be withdrawn on its answer's page.")
            step = self.steps[-1]
            try:
                step.revert()
            except _Overtaken:
                self.steps.remove(step)
                raise
            self.steps.remove(step)
            return step

    @property
    def lost(self) -> list[tuple[str, Override]]:
        """The decisions of this run that something else has changed or removed, each with its script's handle."""
        return [
            (handle, decision)
            for (handle, label), (decision, sheet) in self._saved.items()
            # A decision is not lost if it has gone with its numbered paper to another student.
            if handle in self._session.scripts and self._session.scripts[handle].sheet == sheet
            if not _same(in_force := self._session.decision(handle, label), decision)
            if in_force or not self._session.is_in_file(decision)
        ]

    def restore(self) -> None:
        for handle, decision in self.lost:
            self._session.add(handle, decision)
            self._note(handle, decision.part)

    def accept_losses(self) -> None:
        for handle, decision in self.lost:
            del self._saved[handle, decision.part]

    def _note(self, handle: str, label: str) -> Override | None:
        self._saved.pop((handle, label), None)
        if decision := self._session.decision(handle, label):
            self._saved[handle, label] = decision, self._session.scripts[handle].sheet
        return decision

    def _unchanged(self, handle: str, label: str, expected: Override | None) -> Override | None:
        in_force = self._session.decision(handle, label)
        if not _same(in_force, expected):
            raise _Overtaken(f"Not undone: that decision on {label} has since been changed in {OVERRIDES_FILE}.")
        return in_force


class _Overtaken(MlexamError):
    """The step can never be undone, so it must not stand in the way of the earlier ones."""


def _same(first: Override | None, second: Override | None) -> bool:
    """The id is left out, since a spreadsheet may have dropped its zeros."""
    if first is None or second is None:
        return first is second
    return (first.points, first.reading, first.reason) == (second.points, second.reading, second.reason)
