"""What was seen in the place for one answer."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

Chances: TypeAlias = dict[str, float]
"""What a cell may hold, likeliest first: a digit, `-`, TICK or nothing."""
TICK = "x"

# Before a reading in `scanned.csv`: a person must look; it earns nothing, but may be misread.
DOUBTFUL = "?"
WORTHLESS = "!"

Doubt: TypeAlias = Literal[
    "hidden", "writing in the box", "stray ink", "across lines", "no character", "faint", "copies differ"
]


class Transcript(BaseModel):
    """`cells` run through the slot's entries in order. Any of `doubts` calls for a person, whatever the cells say."""

    model_config = ConfigDict(frozen=True)

    cells: tuple[Chances, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @property
    def likeliest(self) -> tuple[str, ...]:
        return tuple(next(iter(chances)) for chances in self.cells)

    @property
    def is_written(self) -> bool:
        return any(self.likeliest) or "writing in the box" in self.doubts
