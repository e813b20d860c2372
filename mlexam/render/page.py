"""A whole document: content blocks, and the blocks that only make sense on pages. Lengths are millimetres."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, Self, TypeAlias

from mlexam.core.document import Block, Blocks, Bullets, Line, Picture
from mlexam.core.figure import Figure
from mlexam.errors import MlexamError
from mlexam.frozen.sheet import PageSize, Rect

if TYPE_CHECKING:
    from mlexam.render.layout.elements import FlowItem

Engine: TypeAlias = Literal["typst", "latex"]

MAX_LOGO_BYTES = 5_000_000
MAX_LOGO_PIXELS = 50_000_000
_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpg", b"%PDF-": "pdf"}


@dataclass(frozen=True, slots=True)
class Logo:
    """A picture for the title. LaTeX source looks for `filename` beside itself or one folder up, or does without."""

    data: bytes = field(repr=False)
    format: str

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_LOGO_BYTES + 1)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise MlexamError(f"The logo {path} cannot be read: {cause}. Check its path.") from None
        if len(data) > MAX_LOGO_BYTES:
            raise MlexamError(f"The logo {path} is larger than {MAX_LOGO_BYTES // 10**6} MB. Save a smaller copy.")
        # A small PNG file can unpack to gigabytes. Its header gives the width and the height.
        if data[12:16] == b"IHDR" and int.from_bytes(data[16:20]) * int.from_bytes(data[20:24]) > MAX_LOGO_PIXELS:
            raise MlexamError(f"The logo {path} has over {MAX_LOGO_PIXELS // 10**6} megapixels. Save a smaller copy.")
        for signature, name in _SIGNATURES.items():
            if data.startswith(signature):
                return cls(data, name)
        raise MlexamError(f"The logo {path} is not a PNG, JPEG or PDF file. Save it as one of those.")

    @property
    def filename(self) -> str:
        return f"logo.{self.format}"


@dataclass(frozen=True, slots=True)
class Title:
    """The head of the first page, with lines such as the institution `above` it and the date `below`."""

    title: str
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    logo: Logo | None = None
    size: float = 2


@dataclass(frozen=True, slots=True)
class Heading:
    """Level 1 is a section, 2 a question, 3 a step. `aside`, such as the points, stands at the right."""

    line: Line
    level: Literal[1, 2, 3] = 2
    aside: str = ""


@dataclass(frozen=True, slots=True)
class Keep:
    """Blocks that stay on one page, unless they are too long for any page."""

    blocks: "tuple[PageBlock, ...]"


@dataclass(frozen=True, slots=True)
class Region:
    """Blocks that a web page can link to by `anchor`, and gives the CSS class `style`. On paper they just follow."""

    blocks: "tuple[PageBlock, ...]"
    anchor: str = ""
    style: str = ""


@dataclass(frozen=True, slots=True)
class PageBreak:
    """What follows starts a page. It never makes an empty one."""


@dataclass(frozen=True, slots=True)
class WorkingSpace:
    """A frame at least `height` high."""

    label: str
    height: float


@dataclass(frozen=True, slots=True)
class PartPrompt:
    """What a part asks. `aside`, such as the points, stands at the right. A drawing is made on the `canvas`."""

    label: str
    prompt: Line = ()
    request: str = ""
    aside: str = ""
    below: Blocks = ()
    canvas: Figure | Picture | None = None


@dataclass(frozen=True, slots=True)
class PromptPair:
    """Two prompts side by side, with nothing below them."""

    parts: tuple[PartPrompt, PartPrompt]


@dataclass(frozen=True, slots=True)
class CandidateBlock:
    """Pairs of a label and a value. An empty value leaves room to write."""

    fields: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class MarkerGrid:
    """A column for each pair of a question and its points, with a cell for the mark. `labels` name the three rows."""

    labels: tuple[str, str, str]
    columns: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Panel:
    """Items at a fixed place. Should they turn out too tall for it, they shrink, and so never cover anything else."""

    place: Rect
    items: "tuple[FlowItem, ...]"


@dataclass(frozen=True, slots=True)
class FullPage:
    """A page of its own, with panels that are placed from the bottom left corner of the paper.

    All that is added is one line with the paper's id and the page number, centred 7 to 11 mm above the bottom edge.
    A `new_sheet` is an odd page, so that it is never the back of another. The `panels` show the `pictures`.
    """

    panels: tuple[Panel, ...]
    pictures: "tuple[Logo | Picture | PdfPage, ...]" = ()
    new_sheet: bool = False


@dataclass(frozen=True, slots=True)
class PdfPage:
    """A PDF file of one page, scaled to fill a page of its own. It gets the same line as a `FullPage`."""

    data: bytes = field(repr=False)

    @property
    def filename(self) -> str:
        return f"{hashlib.sha256(self.data).hexdigest()[:24]}.pdf"


FlowingBlock: TypeAlias = Block | Title | Heading | WorkingSpace | PartPrompt | PromptPair | CandidateBlock | MarkerGrid
PageBlock: TypeAlias = FlowingBlock | Keep | Region | PageBreak | FullPage | PdfPage


@dataclass(frozen=True, slots=True)
class Document:
    """`title`, `marking` (such as SOLUTIONS) and `paper_id` head every page, and `page_label` ends it."""

    title: str
    blocks: tuple[PageBlock, ...]
    paper_id: str = ""
    marking: str = ""
    page_label: str = "Page {page} of {pages}"
    size: PageSize = "a4"
    large_print: bool = False
    language: str = "en"
    points: float | None = None
    """The size of the text, if it is not the usual one. Large print ignores it."""


@contextmanager
def picture_folder(document: Document) -> Iterator[Path]:
    """A temporary folder for an engine to work in, which holds the document's pictures and nothing else."""
    with TemporaryDirectory(prefix="mlexam-") as folder:
        for picture in pictures_in(document.blocks):
            Path(folder, picture.filename).write_bytes(picture.data)
        yield Path(folder)


def pictures_in(blocks: Iterable[PageBlock]) -> Iterator[Logo | Picture | PdfPage]:
    for block in blocks:
        if isinstance(block, Keep | Region):
            yield from pictures_in(block.blocks)
        elif isinstance(block, Bullets):
            yield from pictures_in(inner for blocks in block.below for inner in blocks)
        elif isinstance(block, FullPage):
            yield from block.pictures
        elif isinstance(block, PartPrompt):
            yield from pictures_in((*block.below, *filter(None, [block.canvas])))
        elif isinstance(block, Picture | PdfPage):
            yield block
        elif isinstance(block, Title) and block.logo:
            yield block.logo
