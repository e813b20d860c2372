"""Who is looking at which answers, so that markers who work at once are given different ones."""

from collections.abc import Iterable
from time import monotonic
from typing import NamedTuple

# A marker may have closed the page, and then the answers must come back to the others.
HOLD_SECONDS = 600

AnswerKey = tuple[str, str]


class Seat(NamedTuple):
    """One marker in one browser. Two people who share a link have different seats."""

    name: str
    browser: str


class Holds:
    """Use it inside `ReviewSession.current`."""

    def __init__(self) -> None:
        self._held: dict[Seat, tuple[frozenset[AnswerKey], float]] = {}

    def take(self, seat: Seat, answers: Iterable[AnswerKey]) -> None:
        """These, in place of all that `seat` held."""
        self._held[seat] = frozenset(answers), monotonic() + HOLD_SECONDS

    def release(self, name: str) -> None:
        self._held = {seat: held for seat, held in self._held.items() if seat.name != name}

    def own(self, seat: Seat) -> frozenset[AnswerKey]:
        return self._held[seat][0] if seat in self._held else frozenset()

    def of_others(self, seat: Seat) -> dict[AnswerKey, str]:
        """The name of the marker who holds each."""
        others = ((other, keys) for other, (keys, end) in self._held.items() if other != seat and monotonic() < end)
        return {key: other.name for other, keys in others for key in keys}
