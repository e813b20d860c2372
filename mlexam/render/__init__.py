"""Blocks and documents as PDF, LaTeX, Typst, HTML and plain text.

`compose` builds a `Document` from the values in `sheets`. `layout` turns it into a few printable elements, which
`typst` and `latex` write out. `html` and `text` take blocks as they are. Every formula goes through `maths`.
"""

from mlexam.core.document import Picture
from mlexam.core.mathml import check_math
from mlexam.frozen.sheet import PAGE_SIZES
from mlexam.render.compose import paper_document, practice_document, solution_document
from mlexam.render.html import STYLESHEET, blocks_html, line_html, to_html
from mlexam.render.latex.engine import latex_pdfs
from mlexam.render.latex.escape import latex_can_print
from mlexam.render.latex.source import to_latex
from mlexam.render.merge import merge_pdfs
from mlexam.render.page import (
    CandidateBlock,
    Document,
    Engine,
    FullPage,
    Heading,
    Keep,
    Logo,
    MarkerGrid,
    PageBlock,
    PageBreak,
    PartPrompt,
    Title,
    WorkingSpace,
)
from mlexam.render.sheets import (
    SHEET_WORDS,
    Candidate,
    Cover,
    PaperPart,
    PaperQuestion,
    Section,
    SolvedQuestion,
    Style,
    WorkedStep,
)
from mlexam.render.svg import figure_svg
from mlexam.render.text import blocks_text, line_text
from mlexam.render.typst.engine import figure_png, to_pdf, typst_can_print
from mlexam.render.typst.source import to_typst

__all__ = [
    "PAGE_SIZES",
    "SHEET_WORDS",
    "STYLESHEET",
    "Candidate",
    "CandidateBlock",
    "Cover",
    "Document",
    "Engine",
    "FullPage",
    "Heading",
    "Keep",
    "Logo",
    "MarkerGrid",
    "PageBlock",
    "PageBreak",
    "PaperPart",
    "PaperQuestion",
    "PartPrompt",
    "Picture",
    "Section",
    "SolvedQuestion",
    "Style",
    "Title",
    "WorkedStep",
    "WorkingSpace",
    "blocks_html",
    "blocks_text",
    "check_math",
    "figure_png",
    "figure_svg",
    "latex_pdfs",
    "line_html",
    "line_text",
    "merge_pdfs",
    "paper_document",
    "practice_document",
    "printable",
    "solution_document",
    "to_html",
    "to_latex",
    "to_pdf",
    "to_typst",
]


def printable(text: str, engine: Engine) -> bool:
    """Whether `engine` has every character of `text` on this computer."""
    return typst_can_print(text) if engine == "typst" else latex_can_print(text)
