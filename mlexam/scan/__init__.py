"""Reads handwritten answer sheets. This imports without the `scan` extra, which only the work on pictures needs.

A page goes through `sources`, `locating`, `aligning` and `reading`, and `intake` keeps the result. The pages of a
paper then go through `spelling` and `judging` in `scripts`, and `grid` writes `scanned.csv`.
"""

from mlexam.scan.assigning import (
    assign_page,
    assign_student,
    numbered_papers,
    scanned_pages,
    set_page_aside,
    unassign_page,
)
from mlexam.scan.grid import SCANNED_FILE, Sitting
from mlexam.scan.pile import Page
from mlexam.scan.report import ScanReport
from mlexam.scan.run import scan_sheets

__all__ = [
    "SCANNED_FILE",
    "Page",
    "ScanReport",
    "Sitting",
    "assign_page",
    "assign_student",
    "numbered_papers",
    "scan_sheets",
    "scanned_pages",
    "set_page_aside",
    "unassign_page",
]
