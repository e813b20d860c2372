"""Opens scanned files one page at a time, as grey pictures of about 150 dots an inch."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageOps, UnidentifiedImageError

from mlexam.errors import MlexamError
from mlexam.files import pdfium
from mlexam.scan.locating import Array

MAX_PIXELS = 150_000_000
"""Above a page at 1200 dots an inch, and above a photograph of 108 megapixels."""
MAX_PAGES = 20_000
_FORMATS = ("JPEG", "PNG", "TIFF")
_PICTURE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*", b"MM\0*")
_LONG_SIDE = 1750
_PDF_LONG_SIDE = 1900


def count_pages(path: Path) -> int:
    with _opened(path) as source:
        if isinstance(source, Image.Image):
            # The further frames of a phone's JPEG are previews or depth maps.
            count = getattr(source, "n_frames", 1) if source.format == "TIFF" else 1
        else:
            with pdfium.LOCK:
                count = len(source)
    if count > MAX_PAGES:
        raise MlexamError(f"It has {count} pages, over the limit of {MAX_PAGES}. Split it.")
    return count


def load_pages(path: Path, numbers: list[int]) -> Iterator[Array | MlexamError]:
    """Each of the pages `numbers`, counted from 1, or what is wrong with it."""
    with _opened(path) as source:
        for number in numbers:
            try:
                with _explained():
                    page = _frame(source, number) if isinstance(source, Image.Image) else _render(source, number)
            except MlexamError as error:
                yield error
            else:
                yield page


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image | pypdfium2.PdfDocument]:
    with _explained(), path.open("rb") as file:
        # A PDF's signature may stand anywhere in its first kilobyte, but so may the same letters in a picture's tags.
        start = file.read(1024)
        is_pdf = b"%PDF-" in start and not start.startswith(_PICTURE_SIGNATURES)
        with _pdf(path) if is_pdf else closing(Image.open(file, formats=_FORMATS)) as source:
            yield source


@contextmanager
def _pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    with pdfium.LOCK:
        document = pypdfium2.PdfDocument(path)
    try:
        yield document
    finally:
        with pdfium.LOCK:
            document.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        # Pillow warns of large pictures and odd tags. The size is checked here, and tags do not matter.
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise MlexamError("It is not a PDF, TIFF, JPEG or PNG file. Save it as one of these.") from None
    except Image.DecompressionBombError:
        raise _too_large() from None
    # Pillow reports damage with any of these built-in errors.
    except (pypdfium2.PdfiumError, OSError, EOFError, SyntaxError, TypeError, ValueError) as error:
        raise MlexamError(f"It cannot be opened ({str(error).rstrip('.')}). Scan or save it again.") from None


def _too_large() -> MlexamError:
    return MlexamError(f"The picture has over {MAX_PIXELS // 10**6} megapixels. Scan at 200 or 300 dots an inch.")


def _render(document: pypdfium2.PdfDocument, number: int) -> Array:
    with pdfium.LOCK, closing(document[number - 1]) as page:
        for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            if np.prod(picture.get_px_size(), dtype=float) > MAX_PIXELS:
                raise _too_large()
        # The option `grayscale` gives the same picture, but takes over twice as long.
        scale, grey = _PDF_LONG_SIDE / max(page.get_size()), pypdfium2.raw.FPDFBitmap_Gray
        return page.render(scale=scale, force_bitmap_format=grey).to_numpy().squeeze().copy()


def _frame(image: Image.Image, number: int) -> Array:
    image.seek(number - 1)
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    shrink = max(max(image.size) // _LONG_SIDE, 1)
    image.draft("L", (max(image.width // shrink, 1), max(image.height // shrink, 1)))
    grey = _grey(ImageOps.exif_transpose(image))
    return np.asarray(grey.reduce(max(max(grey.size) // _LONG_SIDE, 1)))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow would clip 16 bits to 8 instead of scaling them.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    paper, shades = Image.new("L", image.size, 255), image.convert("RGBA")
    paper.paste(shades.convert("L"), mask=shades)
    return paper
