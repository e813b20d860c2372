"""Reads handwritten answer sheets. This imports without the `scan` extra, which only the work on pictures needs.

A page goes through `sources`, `locating`, `aligning` and `reading`, and `intake` keeps the result. The pages of a
paper then go through `spelling` and `judging` in `scripts`, and `grid` writes `scanned.csv`.
"""

from mlexam.frozen.store import SCANNED_FILE
from mlexam.scan.assigning import (
    all_pages,
    assign_page,
    assign_student,
    numbered_papers,
    set_page_aside,
    unassign_page,
)
from mlexam.scan.grid import ScannedPaper
from mlexam.scan.report import ScanReport
from mlexam.scan.run import scan_sheets
from mlexam.scan.scanned_pages import Page

__all__ = [
    "SCANNED_FILE",
    "Page",
    "ScanReport",
    "ScannedPaper",
    "all_pages",
    "assign_page",
    "assign_student",
    "numbered_papers",
    "scan_sheets",
    "set_page_aside",
    "unassign_page",
]
