"""Tells handwriting from print, by comparing a scanned page with the page as it was made."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from mlexam.errors import MlexamError
from mlexam.frozen.sheet import Rect, SheetLayout
from mlexam.scan.aligning import REACH
from mlexam.scan.locating import SCALE, Array, window
from mlexam.scan.sources import count_pages, load_pages

# In pixels: the side of a piece of paper that is small enough to be flat, and how far print may blur or slip in it.
_TILE = 20 * SCALE
_BLUR = np.ones((SCALE + 1, SCALE + 1), np.uint8)
_LIGHTEST_PRINT = 16


@dataclass(frozen=True)
class UnwrittenPage:
    """Page `number` of a `layout`, whose pages are the last ones of the file `paper`."""

    paper: Path
    number: int
    layout: SheetLayout

    @cached_property
    def ink(self) -> Array | None:
        """Its darkness, with a border of REACH. None if the file is gone or damaged."""
        try:
            number = count_pages(self.paper) - self.layout.pages + self.number
            (page,) = load_pages(self.paper, [max(number, 1)])
        except MlexamError:
            return None
        if isinstance(page, MlexamError):
            return None
        size = round(self.layout.width * SCALE), round(self.layout.height * SCALE)
        return np.pad(255 - cv2.resize(page, size), REACH)

    def print_in(self, seen: Array, rect: Rect) -> Array:
        """Which pixels of `rect` are print. `seen` is the darkness of `rect` on the scan."""
        assert self.ink is not None
        rows, columns = window(rect, self.layout.height)
        covered = np.zeros(seen.shape, bool)
        for top, left in product(*(range(0, length, _TILE) for length in seen.shape)):
            tile = seen[top : top + _TILE, left : left + _TILE]
            height, width = tile.shape
            around = self.ink[rows.start + top :, columns.start + left :][: height + 2 * REACH, : width + 2 * REACH]
            x, y = cv2.minMaxLoc(cv2.matchTemplate(around, tile, cv2.TM_CCORR))[3]
            printed = cv2.dilate(around, _BLUR)[y : y + height, x : x + width]
            covered[top : top + _TILE, left : left + _TILE] = printed > _LIGHTEST_PRINT
        return covered
