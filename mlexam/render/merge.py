"""Joining PDFs for the printer."""

from collections.abc import Iterable
from contextlib import closing
from io import BytesIO
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files import pdfium
from mlexam.files.storage import writing


def merge_pdfs(paths: Iterable[Path], out: Path, duplex: bool = True) -> None:
    """Write all the pages to `out`, atomically. With `duplex`, blank pages make each file start on a fresh sheet."""
    from pypdfium2 import PdfDocument, PdfiumError, raw

    with pdfium.LOCK:
        # Otherwise PDFium writes the time into the file.
        raw.FPDF_SetSandBoxPolicy(raw.FPDF_POLICY_MACHINETIME_ACCESS, False)
    with pdfium.LOCK, closing(PdfDocument.new()) as merged:
        for path in paths:
            try:
                with closing(PdfDocument(path.read_bytes())) as source:
                    if not raw.FPDF_DocumentHasValidCrossReferenceTable(source):
                        raise PdfiumError("What could be repaired may lack pages.")
                    merged.import_pages(source)
                    if duplex and len(source) % 2:
                        merged.new_page(*source.get_page_size(len(source) - 1)).close()
            except (OSError, PdfiumError):
                raise MlexamError(f"{path} is damaged or has a password. Delete it, and generate it again.") from None
        merged.save(saved := BytesIO())
    data = saved.getvalue()
    # The trailer ends with an optional id, which is random.
    start, end = data.rindex(b"/ID["), data.rindex(b">>")
    with writing(out) as stream:
        stream.writelines((memoryview(data)[:start], data[end:]))
