"""Read a lecturer's PDF file, whose pages go into every paper as they are."""

from io import BytesIO
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.render.page import PdfPage

MAX_BYTES = 5_000_000
MAX_PAGES = 20


def read_pdf_pages(path: Path, warnings: list[str]) -> tuple[PdfPage, ...]:
    """A page that is wider than high is turned. Raises MlexamError."""
    from pypdf import PdfReader, PdfWriter

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise MlexamError(f"{path} cannot be read: {getattr(error, 'strerror', error)}. Check its path.") from None
    if len(data) > MAX_BYTES:
        raise MlexamError(f"{path} is larger than {MAX_BYTES // 10**6} MB, and goes into every paper. Make it smaller.")
    damaged = MlexamError(f"{path} is not a PDF file, is damaged or has a password. Print it to a new PDF file.")
    if b"%PDF-" not in data[:1024]:
        raise damaged
    pages, notes = [], set()
    try:
        source = PdfReader(BytesIO(data)).pages
        for page in source if len(source) <= MAX_PAGES else ():
            notes |= {note.get_object().get("/Subtype") for note in page.annotations or ()} - {"/Link"}
            writer = PdfWriter()
            copy = writer.add_page(page, excluded_keys=["/Annots"])
            if (copy.cropbox.width > copy.cropbox.height) != bool(copy.rotation % 180):
                copy.rotation = (copy.rotation + 270) % 360
            writer.write(single := BytesIO())
            pages.append(PdfPage(single.getvalue()))
    except Exception:  # pypdf fails on a damaged file in many ways.
        raise damaged from None
    if not pages:
        raise MlexamError(f"{path} has {len(source)} pages. A paper takes 1 to {MAX_PAGES} from one file.")
    if notes:
        warnings.append(f"{path} has form fields or comments, which are left out. To keep them, print it to a new PDF.")
    return tuple(pages)
