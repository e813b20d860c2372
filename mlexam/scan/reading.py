"""Reads the cells of an upright sheet, and notices whatever a person should see."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import cv2
import numpy as np

from mlexam.core.figure import Label
from mlexam.core.words import Language
from mlexam.frozen.sheet import Cell, Rect, SheetLayout, Slot
from mlexam.scan.aligning import darkness, straighten
from mlexam.scan.glyphs import SYMBOLS, Array, classify, normalise
from mlexam.scan.locating import SCALE, window
from mlexam.scan.transcript import TICK, Chances, Doubt, Transcript
from mlexam.sheets.drawing import label_bounds, slot_shapes

# Darkness, of 255. Light pencil is above INK; print that shows through the paper is below FAINT.
INK = 48
FAINT = 26
# Millimetres to each side of a printed line that are ignored.
_LINE_MARGIN = 0.55
# Areas in pixels: dust, the least that may be meant, and the most that may stray outside the cells unremarked.
_SPECK = 0.2 * SCALE**2
_MARK = 0.4 * SCALE**2
_STRAY = 1.2 * SCALE**2
_THINNEST_DIGIT = 0.7 * SCALE**2
_SHORTEST_DIGIT = 2 * SCALE
_STEEPEST_RISE = 2 * SCALE
# The shares of a tick box that a tick covers: less is a slip of the pen, more is struck out.
_TICK_SHARES = 0.08, 0.66
_TRACE = 2
_TRACE_CHANCE = 0.01
_NEGLIGIBLE = 1e-7
_NO_CHARACTER = 0.5


class Sheet:
    """One upright page with the `slots` that are printed on it."""

    def __init__(self, picture: Array, slots: Sequence[Slot], layout: SheetLayout, language: Language) -> None:
        self._height, self._language = layout.height, language
        outlines = [rect for slot in slots for rect in slot.outlines]
        self._ink, self._hidden = straighten(darkness(picture), outlines, layout.height)

    def crop(self, slot: Slot) -> bytes:
        """The slot and a little around it, as a PNG file. Few shades keep it small."""
        shades = 255 - (self._ink[self._window(slot.frame.grown(1.2))] & 0xF0)
        return cv2.imencode(".png", shades)[1].tobytes()

    def read(self, slot: Slot) -> Transcript:
        written = {cell: self._writing(cell.rect) for cell in slot.cells}
        characters = _characters({cell: ink for cell, ink in written.items() if cell.role != "tick"})
        readings = [_tick(ink) if cell.role == "tick" else next(characters) for cell, ink in written.items()]
        empty = {
            cell: self._ink[self._window(cell.rect.grown(-2 * _LINE_MARGIN))]
            for cell, ink in written.items()
            if not ink.any()
        }
        cells = tuple(
            _trace(cell) if cell in empty and np.count_nonzero(empty[cell] > INK) > _TRACE else chances
            for cell, (chances, _) in zip(slot.cells, readings, strict=True)
        )
        ticked = [
            cell.rect
            for cell, chances in zip(slot.cells, cells, strict=True)
            if "" not in chances and cell.role == "tick"
        ]
        box, outside = self._free_ink(slot, ticked)
        neighbours = (
            pair for entry in slot.entries for pair in pairwise(entry) if pair[0].role != "tick" or not ticked
        )
        signs: dict[Doubt, bool] = {
            "hidden": not self._hidden.isdisjoint(slot.outlines),
            "writing in the box": _area(box) > (_STRAY if slot.entries else _MARK),
            "stray ink": _area(outside) > _THINNEST_DIGIT,
            "across lines": any(self._joined(*pair, written) for pair in neighbours),
            "no character": not all(clear for _, clear in readings),
            "faint": any(map(_is_faint, (box, *empty.values()))),
        }
        return Transcript(cells=cells, doubts=tuple(doubt for doubt, seen in signs.items() if seen))

    def _window(self, rect: Rect) -> tuple[slice, slice]:
        return window(rect, self._height)

    def _writing(self, rect: Rect) -> Array:
        """The darkness of what is written in a cell, without dust and without what is left of the cell's lines."""
        ink = self._ink[self._window(rect.grown(-_LINE_MARGIN))]
        if np.count_nonzero(ink > INK) < _MARK:
            return np.zeros_like(ink)
        # Around a dark stroke, the blur and the JPEG ringing are not part of it.
        dark = ink > max(INK, int(ink.max()) // 4)
        # Widened, so that the crumbs of a broken stroke count as one piece.
        count, labelled = cv2.connectedComponents(cv2.dilate(dark.view(np.uint8), np.ones((3, 3), np.uint8)))
        pieces = np.asarray(labelled, np.int32)
        reach_inside = np.bincount(pieces[2:-2, 2:-2][dark[2:-2, 2:-2]], minlength=count) > 0
        kept = dark & (reach_inside & (np.bincount(pieces[dark], minlength=count) > _SPECK))[pieces]
        return ink * kept if np.count_nonzero(kept) >= _MARK else np.zeros_like(ink)

    def _joined(self, left: Cell, right: Cell, written: Mapping[Cell, Array]) -> bool:
        """Whether a stroke runs unbroken from one cell into the next. Two digits that only near the line do not."""
        darkest = min(written[left][:, -1].max(), written[right][:, 0].max())
        if not darkest:
            return False
        (rows, before), (_, after) = (self._window(cell.rect.grown(-_LINE_MARGIN)) for cell in (left, right))
        between = self._ink[rows, before.stop - 2 : after.start + 2] > max(INK, darkest // 2)
        # Heightened, so that a slanting stroke fills a row.
        return bool(cv2.dilate(between.view(np.uint8), np.ones((_STEEPEST_RISE, 1), np.uint8)).all(axis=1).any())

    def _free_ink(self, slot: Slot, ticked: Sequence[Rect]) -> tuple[Array, Array]:
        """What is in the box for writing, and what is in the frame but in no cell or box."""
        rows, columns = self._window(slot.frame)
        ink = self._ink[rows, columns].copy()

        def within(rect: Rect) -> Array:
            down, across = self._window(rect)
            return ink[
                max(down.start - rows.start, 0) : down.stop - rows.start,
                max(across.start - columns.start, 0) : across.stop - columns.start,
            ]

        for shape in slot_shapes(slot, self._language):
            if isinstance(shape, Label):
                within(label_bounds(shape))[:] = 0
        box = within(slot.box.grown(-1.5 * _LINE_MARGIN)).copy()
        # Ticks overshoot their boxes, and that means nothing.
        for rect in (*slot.outlines, *(rect.grown(1.5) for rect in ticked)):
            within(rect.grown(1.5 * _LINE_MARGIN))[:] = 0
        return box, ink


def _is_faint(ink: Array) -> bool:
    """Whether there is a stroke's worth of something too light to read."""
    return _area(ink, FAINT, _STRAY) > 0 and _area(ink) < _MARK


def _trace(cell: Cell) -> Chances:
    """A few dark pixels are most likely dust, but may be all that the scanner left of a fine stroke."""
    symbols = {"sign": "-", "power_sign": "-", "tick": TICK}.get(cell.role, SYMBOLS[:10])
    return {"": 1 - _TRACE_CHANCE, **dict.fromkeys(symbols, _TRACE_CHANCE / len(symbols))}


def _area(ink: Array, level: int = INK, smallest: float = _SPECK) -> int:
    """The number of pixels darker than `level`, in pieces larger than `smallest`."""
    dark = ink > level
    if np.count_nonzero(dark) <= smallest:
        return 0
    areas = cv2.connectedComponentsWithStats(dark.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return int(areas[areas > smallest].sum())


def _tick(ink: Array) -> tuple[Chances, bool]:
    """What a tick box holds, and whether that is clear."""
    if not ink.any():
        return {"": 1}, True
    share = float(np.count_nonzero(ink > ink.max() / 2) / ink.size)
    return {TICK: 1}, _TICK_SHARES[0] < share < _TICK_SHARES[1]


def _characters(written: Mapping[Cell, Array]) -> Iterator[tuple[Chances, bool]]:
    """What each cell may hold, and whether it looks like a character that belongs there."""
    glyphs = [normalise(ink.astype(np.float32)) for ink in written.values() if ink.any()]
    guesses = iter(classify(np.stack(glyphs)).tolist() if glyphs else ())
    for cell, ink in written.items():
        if not ink.any():
            yield {"": 1}, True
            continue
        guess = dict(zip(SYMBOLS, next(guesses), strict=True))
        is_sign = cell.role in ("sign", "power_sign")
        allowed = {"-": guess["-"], "": guess["+"]} if is_sign else {digit: guess[digit] for digit in SYMBOLS[:10]}
        # What is none of the allowed characters might be a bad attempt at any of them.
        other = max(1 - sum(allowed.values()), 0)
        chances = {symbol: allowed[symbol] + other / len(allowed) for symbol in allowed}
        ranked = sorted(chances.items(), key=lambda item: -item[1])
        tall_enough = is_sign or np.count_nonzero(ink.any(axis=1)) >= _SHORTEST_DIGIT
        yield (
            {symbol: float(f"{chance:.4g}") for symbol, chance in ranked if chance > _NEGLIGIBLE},
            other < _NO_CHARACTER and bool(tall_enough),
        )
