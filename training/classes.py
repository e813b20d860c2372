"""Classes of simulated students, each with its own ways of filling in a paper."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from mlexam.scan.spelling import BLANK
from mlexam.scan.transcript import TICK, runs
from training import behaviours, marks, simulation
from training.filling import symbols_for
from training.writer import CROSSING, HARD_PENCIL, NEAT, OWN_PEN, TOUCHING, UNEVEN, UNTIDY, Manner

LEFT_OUT = None


class Habits(NamedTuple):
    """A `share` of the answers is written with one of `with_numbers` or of `with_ticks`, and the rest plainly."""

    manner: Manner = UNTIDY
    share: float = 0
    with_numbers: tuple = ()
    with_ticks: tuple = ()
    fractions: float = 0.01
    handled: Callable = lambda page: page
    """What befalls a page before it is scanned."""

    def answer(self, writer, page, slot, kind, text):
        """Writes `text` in the slot. Returns the answer that a person would see there."""
        rng = writer.rng
        if slot.form == "numbers" and re.fullmatch(r"-?\d\.\d+", text) and rng.random() < self.fractions:
            fraction = str(Fraction(text).limit_denominator(20))
            text = fraction if symbols_for(slot, kind, fraction) else text
        symbols = symbols_for(slot, kind, text)
        if not symbols:
            writer.write(page, text if re.fullmatch(r"[-\d./]+", text) else "8", [(slot.box or slot.frame).grown(-1)])
            return text
        ways = self.with_ticks if TICK in symbols else self.with_numbers
        if not ways or rng.random() >= self.share:
            writer.fill(page, slot, symbols)
            return text
        way = writer.pick(ways)
        if way is LEFT_OUT:
            return BLANK
        if TICK in symbols:
            return way(writer, page, slot, symbols) or text
        # It happens to the first number of the answer.
        run = runs(slot.entries[0])[0]
        writer.fill(page, slot, [""] * len(run) + symbols[len(run) :])
        if way in _MAKE_LONGER and run[0].role != "number":
            way = corrected_in_the_box
        first, cells = "".join(each or " " for each in symbols[: len(run)]), [r for cell in run for r in cell.spaces]
        if way is corrected_in_the_box:
            corrected_in_the_box(writer, page, first, cells, slot.box)
        else:
            way(writer, page, first, cells)
        return BLANK if way is behaviours.withdrawn else text


def corrected_in_the_box(writer, page, text, cells, box):
    behaviours.withdrawn(writer, page, behaviours.miscopied(text, writer.rng), cells)
    if box:
        writer.write(page, text.strip(), [box.grown(-1)])
    else:
        behaviours.beside(writer, page, text, cells)


def chosen_anew(writer, page, slot, symbols):
    others = [cell for cell, symbol in zip(slot.cells, symbols, strict=True) if not symbol and cell.role == "tick"]
    if others:
        behaviours.cancelled(writer, page, writer.pick(others).rect)
    writer.fill(page, slot, symbols)


def taken_back(writer, page, slot, symbols):
    for cell, symbol in zip(slot.cells, symbols, strict=True):
        if symbol:
            behaviours.cancelled(writer, page, cell.rect)
    return BLANK


def _thin_paper(page):
    return simulation.show_through(page, np.roll(page, 37, axis=0), 0.25)


_MAKE_LONGER = behaviours.corrected, behaviours.digit_corrected
_CORRECTIONS = *_MAKE_LONGER, *[corrected_in_the_box] * 2, behaviours.corrected_above, behaviours.overwritten
_UNTIDY = Habits(UNTIDY, 0.04, _CORRECTIONS, (chosen_anew,))
_often = partial(Habits, UNTIDY, 0.5)
CLASSES = {
    "untidy": _UNTIDY,
    "own-strokes": _UNTIDY._replace(manner=UNTIDY._replace(pens=(OWN_PEN,))),
    "neat": Habits(NEAT, fractions=0),
    "uneven": Habits(UNEVEN),
    "touching": Habits(TOUCHING),
    "crossing": Habits(CROSSING),
    "hard-pencil": Habits(UNTIDY._replace(pens=(HARD_PENCIL,))),
    "rings": Habits(UNTIDY._replace(choices=(marks.ring,))),
    "fills": Habits(UNTIDY._replace(choices=(marks.fill,))),
    "fractions": Habits(fractions=1),
    "stacked": Habits(UNTIDY, 1, (behaviours.stacked,), fractions=1),
    "corrections": _often(_CORRECTIONS, (chosen_anew,)),
    "taken-back": _often((behaviours.withdrawn,), (taken_back,)),
    "unfinished": _often([LEFT_OUT], [LEFT_OUT]),
    "slips": _often((behaviours.slipped,)),
    "beside": _often((behaviours.beside,)),
    "working": _often((behaviours.with_working,)),
    "show-through": _often([LEFT_OUT], [LEFT_OUT], handled=_thin_paper),
    "cropped-foot": Habits(handled=simulation.cropped_foot),
    "folded": Habits(handled=lambda page: simulation.folded(simulation.folded(page, 0), 2)),
}
