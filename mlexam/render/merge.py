"""Joining PDFs for the printer."""

from collections.abc import Iterable
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import writing


def merge_pdfs(paths: Iterable[Path], out: Path, duplex: bool = True) -> None:
    """Write all the pages to `out`, atomically. With `duplex`, blank pages make each file start on a fresh sheet."""
    from pypdf import PdfReader, PdfWriter
    from pypdf.errors import DependencyError, PyPdfError

    merged = PdfWriter()
    for path in paths:
        try:
            with PdfReader(path, strict=True) as source:
                for page in source.pages:
                    merged.add_page(page)
                if duplex and len(source.pages) % 2:
                    merged.add_blank_page()
                # Otherwise every source stays in memory.
                merged.reset_translation(source)
        except (OSError, PyPdfError, DependencyError):
            raise MlexamError(f"{path} is damaged or has a password. Delete it, and generate it again.") from None
    with writing(out) as stream:
        merged.write(stream)
