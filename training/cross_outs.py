"""Measures how often a digit that was taken back is noticed: python -m training.cross_outs DIGITS.npz

Writes the digits of DIGITS.npz on a printed sheet, spoils each in one way, and degrades and reads the page.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from mlexam.core.accuracy import Precision
from mlexam.core.kinds.widgets import NumberGrid
from mlexam.core.words import ENGLISH
from mlexam.render import Document, FullPage, to_pdf
from mlexam.scan.locating import locate
from mlexam.scan.reading import Sheet
from mlexam.sheets import Field, draw_sheets, lay_out
from training.crossing import MARKS
from training.simulation import Pen, black_and_white, digits_from, flatbed, photograph, print_pages

LAYOUT = lay_out([Field(str(number), NumberGrid(), Precision()) for number in range(38)])
WAYS = "untouched", *MARKS, "overwritten"


def noticed(blank, way, degrade, pen):
    """For each answer on one page, whether it is doubted whatever its mark."""
    page = blank.copy()
    for slot in LAYOUT.slots:
        digit, other = map(str, pen.rng.choice(10, 2, replace=False))
        pen.fill(page, slot, ["", "", digit, "", "", ""])
        if way == "overwritten":
            pen.fill(page, slot, ["", "", other, "", "", ""])
        elif way in MARKS:
            pen.scrawl(page, slot.cells[2].rect, MARKS[way])
    sheet = Sheet(locate(degrade(page, pen.rng), LAYOUT).sheet, LAYOUT.slots, LAYOUT, ENGLISH)
    return [bool(sheet.read(slot).doubts) for slot in LAYOUT.slots]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="pages for each way and kind of scan")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    digits = digits_from(arguments.digits, rng)
    (blank,) = print_pages(
        to_pdf(Document("Test", tuple(map(FullPage, draw_sheets(LAYOUT, "exam", "A" * 10, ["Test"])))))
    )
    for way in WAYS:
        scans = (flatbed, black_and_white, photograph) * arguments.rounds
        doubted = np.concatenate([noticed(blank, way, degrade, Pen(rng, digits)) for degrade in scans])
        print(f"| {way} | {doubted.mean():.1%} of {len(doubted)} |")


if __name__ == "__main__":
    main()
