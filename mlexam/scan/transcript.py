"""What was seen in the place for one answer."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from mlexam.frozen.sheet import Entry

Chances: TypeAlias = dict[str, float]
"""What a cell may hold, likeliest first: a spelling made of digits, `-./` and the symbols below, or nothing."""
TICK = "x"
"""A cross, a tick or a ring."""
FILLED = "o"
"""A tick box that is coloured in. Some people choose in this way, and others cancel."""
GAP = " "
"""Within a number: an empty cell, or as much room."""
CROSSED_OUT = "#"
ILLEGIBLE = "?"
"""Letters, overwriting, a stacked fraction, a power, a slip of the pen, or a character outside the cells."""

# Before a reading in `scanned.csv`: a person must look; it earns nothing, but may be misread.
DOUBTFUL = "?"
WORTHLESS = "!"

Doubt: TypeAlias = Literal[
    "hidden", "writing in the box", "stray ink", "faint", "copies differ", "across lines", "no character"
]
"""The last two are found only in what format 1 stored."""


class Transcript(BaseModel):
    """`cells` run through the slot's entries in order. Any of `doubts` calls for a person, whatever the cells say.

    What is written across one of the `runs` stands in its first cell. Format 1 stored each character in its own.
    """

    model_config = ConfigDict(frozen=True)

    cells: tuple[Chances, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    worked: bool | None = None
    """Whether there is ink in the slot's working space, if it has one."""

    @property
    def likeliest(self) -> tuple[str, ...]:
        return tuple(next(iter(chances)) for chances in self.cells)

    @property
    def is_written(self) -> bool:
        return any(self.likeliest) or "writing in the box" in self.doubts


def runs(entry: Entry) -> list[Entry]:
    """The cells that are read together: a tick box, a number, or the power of ten beside it."""
    if entry[0].role == "tick":
        return [(cell,) for cell in entry]
    return [tuple(run) for _, run in groupby(entry, lambda cell: cell.role.startswith("power"))]


def with_fills_settled(script: Mapping[str, Transcript]) -> dict[str, Transcript]:
    """A filled box is a choice if that is how the student mostly chooses. Then a scribble may be a rough filling."""
    counts = Counter(symbol for transcript in script.values() for symbol in transcript.likeliest)
    if counts[FILLED] <= counts[TICK] + counts[CROSSED_OUT]:
        return dict(script)
    meant = {FILLED: TICK, CROSSED_OUT: ILLEGIBLE}
    return {
        label: transcript.model_copy(
            update={
                "cells": tuple({meant.get(s, s): chance for s, chance in cell.items()} for cell in transcript.cells)
            }
        )
        for label, transcript in script.items()
    }
