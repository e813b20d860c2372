"""Pages that a scanner can read: where each answer goes, and the pages that show it.

`shaping` gives an answer its cells and `slots` its box. `rows` sets these beside their prompts, `paging` shares them
among pages, and `printout` makes the document, with the marks and codes of `drawing`.
"""

from mlexam.frozen.sheet import SheetLayout
from mlexam.sheets.drawing import SCAN_WORDS
from mlexam.sheets.printout import Printout, extra_page, guide
from mlexam.sheets.shaping import Field

__all__ = ["SCAN_WORDS", "Field", "Printout", "SheetLayout", "extra_page", "guide"]
