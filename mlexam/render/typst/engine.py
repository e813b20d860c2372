"""PDFs and PNGs from the embedded Typst compiler."""

import re
import threading
from contextlib import nullcontext
from functools import cache
from importlib import import_module
from typing import Any

from mlexam.core.document import tidy
from mlexam.core.figure import Figure
from mlexam.errors import MlexamError
from mlexam.render.characters import describe
from mlexam.render.page import Document, picture_folder, pictures_in
from mlexam.render.typst.figures import typst_figure
from mlexam.render.typst.literals import string
from mlexam.render.typst.source import PRELUDE, to_typst

_BEYOND_LATIN = re.compile("[^\x00-\u017f]")
# A compiler cannot be entered twice, and the review server has threads.
_LOCK = threading.Lock()


def to_pdf(document: Document) -> bytes:
    """The same document gives the same bytes. Raises MlexamError rather than print a character as an empty box."""
    with picture_folder(document) if any(pictures_in(document.blocks)) else nullcontext() as folder:
        return _compile(to_typst(document), format="pdf", root=folder, timestamp=0, pdf_tags=False)


def figure_png(figure: Figure, ppi: float = 192) -> bytes:
    source = f"{PRELUDE}#set page(width:auto,height:auto,margin:1mm)\n#{typst_figure(figure)}"
    return _compile(source, format="png", ppi=ppi)


def typst_can_print(text: str) -> bool:
    return not _missing(tidy(text), system_fonts=False) or not _missing(tidy(text), system_fonts=True)


def _compile(source: str, **options: Any) -> bytes:
    unusual = _missing(source, system_fonts=False)
    if missing := _missing(unusual, system_fonts=True):
        raise MlexamError(
            f"No font on this computer has {describe(missing)}. Install one that does, such as a Noto font, "
            "or change the text."
        )
    try:
        with _LOCK:
            output = _compiler(system_fonts=bool(unusual)).compile(source.encode(), **options)
    except _typst().TypstError as error:
        remedy = " Check that the logo opens in a viewer, or save it again." if 'image(\\"logo' in source else ""
        raise MlexamError(f"Typst could not typeset the document: {error.message}.{remedy}") from None
    assert isinstance(output, bytes)
    return output


def _typst() -> Any:
    """Imported on use, since marking needs this package's words but not the typesetter."""
    return import_module("typst")


@cache
def _compiler(*, system_fonts: bool) -> Any:
    return _typst().Compiler(font_paths=_typst().Fonts(include_system_fonts=system_fonts))


def _missing(text: str, system_fonts: bool) -> str:
    return "".join(sorted(one for one in set(_BEYOND_LATIN.findall(text)) if not _has_glyph(one, system_fonts)))


@cache
def _has_glyph(character: str, system_fonts: bool) -> bool:
    """Typst prints a missing glyph as a box without warning, except in PDF/A, where it is an error."""
    source = f"{PRELUDE}#text(fallback:{str(system_fonts).lower()},{string(character)})"
    try:
        with _LOCK:
            _compiler(system_fonts=system_fonts).compile(source.encode(), pdf_standards="a-2b", timestamp=0)
    except _typst().TypstError:
        return False
    return True
