"""What was seen in the place for one answer."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

Chances: TypeAlias = dict[str, float]
"""What a cell may hold, likeliest first: a digit, `-`, TICK or nothing."""
TICK = "x"

Doubt: TypeAlias = Literal["hidden", "writing in the box", "stray ink", "across lines", "no character", "faint"]


class Transcript(BaseModel):
    """`cells` run through the slot's entries in order. Any of `doubts` calls for a person, whatever the cells say."""

    model_config = ConfigDict(frozen=True)

    cells: tuple[Chances, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @property
    def likeliest(self) -> tuple[str, ...]:
        return tuple(next(iter(chances)) for chances in self.cells)
