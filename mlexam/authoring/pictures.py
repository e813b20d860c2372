"""Read a lecturer's picture as PNG or JPEG, which both engines, browsers and platforms all show."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mlexam.core.document import Picture
from mlexam.errors import MlexamError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 10_000_000
MAX_PIXELS = 50_000_000
KEPT_PIXELS = 2000
"""Along the longer side. That is 300 to the inch across a page."""

# In millimetres.
TEXT_WIDTH = 170
USUAL_SIZE = 120, 90
TALLEST = 200
_UNITS = {"%": TEXT_WIDTH / 100, "mm": 1, "cm": 10, "in": 25.4}
_SCREEN_PIXEL = 25.4 / 96


def read_picture(path: Path | str, description: str = "", size: str = "") -> Picture:
    """A PNG, JPEG, SVG or PDF file, for wording to print. `size` is empty, or as in `width=60%`. Raises MlexamError."""
    from PIL import Image, ImageOps

    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise MlexamError(f"the picture {path} cannot be read: {cause}. Check its path.") from None
    too_large = f"the picture {path} has over {MAX_BYTES // 10**6} MB or {MAX_PIXELS // 10**6} megapixels."
    if len(data) > MAX_BYTES:
        raise MlexamError(f"{too_large} Save a smaller copy.")
    try:
        if data.startswith(b"%PDF-") or path.suffix.lower() == ".svg":
            data = _as_png(data, KEPT_PIXELS)
        with Image.open(BytesIO(data), formats=("PNG", "JPEG")) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image, is_photo = _on_white(ImageOps.exif_transpose(stored)), stored.format != "PNG"
    except Image.DecompressionBombError:
        raise MlexamError(f"{too_large} Save a smaller copy.") from None
    except (OSError, SyntaxError, ValueError):
        raise MlexamError(
            f"the picture {path} is damaged, or not PNG, JPEG, SVG or PDF. Save it as one of those."
        ) from None
    shape = image.height / image.width
    width = _width(size) if size else min(image.width * _SCREEN_PIXEL, USUAL_SIZE[0], USUAL_SIZE[1] / shape)
    width = min(width, TEXT_WIDTH, TALLEST / shape)
    image.thumbnail((KEPT_PIXELS, KEPT_PIXELS))
    image.save(kept := BytesIO(), "JPEG" if is_photo else "PNG", quality=90)
    return Picture(kept.getvalue(), max(1, width), description, max(1, width * shape))


def _as_png(data: bytes, pixels: int) -> bytes:
    """An SVG picture, or the first page of a PDF, `pixels` along its longer side. Raises ValueError."""
    import typst

    source = f"""#set page(width:auto,height:auto,margin:0pt)
        #context {{
            let (width, height) = measure(image("drawing"))
            let scale = {pixels}pt / calc.max(width, height)
            image("drawing", width: scale * width, height: scale * height)
        }}"""
    with TemporaryDirectory(prefix="mlexam-") as folder:
        Path(folder, "drawing").write_bytes(data)
        try:
            output = typst.Compiler().compile(source.encode(), format="png", ppi=72, root=folder)
        except typst.TypstError as error:
            raise ValueError(error.message) from None
    assert isinstance(output, bytes)
    return output


def _on_white(image: "Image") -> "Image":
    """Black lines on a clear ground would vanish on a dark page. The file's tags, such as its place, are left out."""
    from PIL import Image

    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257).convert("L")
    page, picture = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    page.paste(picture, mask=picture)
    return page


def _width(size: str) -> float:
    found = re.fullmatch(rf"\s*width\s*=\s*\"?(\d+(?:\.\d+)?)\s*({'|'.join(_UNITS)})\"?\s*", size)
    if not found:
        raise MlexamError(f"{{{size}}} is not a size. Write {{width=60%}} or {{width=80mm}} after a picture.")
    return float(found[1]) * _UNITS[found[2]]
