"""Answer sheets that a scanner can read: where each answer goes, and the pages that show it."""

from mlexam.frozen.sheet import PageSize, SheetLayout
from mlexam.sheets.drawing import SCAN_WORDS, draw_sheets
from mlexam.sheets.placing import lay_out
from mlexam.sheets.shaping import Field

__all__ = ["SCAN_WORDS", "Field", "PageSize", "SheetLayout", "draw_sheets", "lay_out"]
