"""Takes in the pages of scanned files: says what each one is, reads it if it can, and keeps it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.frozen.sheet import EXTRA_PAGE, SheetLayout
from mlexam.frozen.store import write_stored
from mlexam.scan.locating import Array, Located, locate
from mlexam.scan.reading import Sheet
from mlexam.scan.sources import load_pages
from mlexam.scan.store import Finding, PageReading, PageRecord, Store
from mlexam.scan.transcript import Transcript

_JPEG_QUALITY = 80
# One mark alone may be a chance pattern on a question page.
_FEWEST_MARKS = 2


@dataclass(frozen=True)
class PageBatch:
    """Some pages of one file, with their records still to be filled in. `numbered` has the tags of numbered papers."""

    path: Path
    records: tuple[PageRecord, ...]
    store: Store
    language: Language
    numbered: frozenset[str]


# Each core has a process of its own, and threads that wait for small products only burn time.
@ThreadpoolController().wrap(limits=1)  # type: ignore[untyped-decorator]
def take_in(layouts: dict[str, SheetLayout], batch: PageBatch) -> int:
    """Returns the number of pages. `layouts` are by their tags in the codes."""
    cv2.setNumThreads(1)
    any_layout = next(iter(layouts.values()))
    pictures = load_pages(batch.path, [record.number for record in batch.records])
    for record, picture in zip(batch.records, pictures, strict=True):
        for stale in batch.store.picture(record.id).parent.glob(f"{record.id}.*.cells"):
            # Left from a scan of the same file for an exam that has since been replaced.
            stale.unlink()
        if isinstance(picture, MlexamError):
            found: dict[str, object] = {"finding": "unreadable", "reason": str(picture)}
        else:
            located = locate(picture, any_layout.width, any_layout.height)
            layout = layouts.get(located.code.exam) if located.code else None
            finding, reason = _finding(located, layout)
            found = {"finding": finding, "reason": reason, "code": located.code}
            _, kept = cv2.imencode(
                ".jpg", picture if located.sheet is None else located.sheet, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
            )
            write_atomically(batch.store.picture(record.id), kept.tobytes())
            if located.code and layout and finding != "foreign":
                if layout.edition == 1 and located.code.paper not in batch.numbered:
                    # Cells that are sought where none are printed pull their neighbours out of place.
                    layout = layout.model_copy(update={"student": None})
                reading = _read(picture, located, located.code.page, layout, batch.language)
                write_stored(batch.store.reading_file(record.id, located.code.page, layout), reading)
        write_stored(batch.store.record_file(record.id), record.model_copy(update=found))
    return len(batch.records)


def read_as(store: Store, page: str, page_number: int, layout: SheetLayout, language: Language) -> None:
    """Reads a page that was kept as the page that a person says it is."""
    picture = cv2.imdecode(np.fromfile(store.picture(page), np.uint8), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise MlexamError(f"{store.picture(page)} is damaged. Scan that page again.")
    reading = _read(picture, locate(picture, layout.width, layout.height), page_number, layout, language)
    write_stored(store.reading_file(page, page_number, layout), reading)


def _finding(located: Located, layout: SheetLayout | None) -> tuple[Finding, str]:
    if located.code and not (layout and EXTRA_PAGE <= located.code.page <= layout.pages):
        return "foreign", "It is a page of another exam, or of another version of this one."
    if located.sheet is not None:
        return ("read", "") if located.code else ("unidentified", "Its QR code cannot be read.")
    if located.code or located.marks >= _FEWEST_MARKS:
        return "unreadable", "Its corner marks do not frame one sheet. Scan it again alone, whole and flat."
    return "other", "It has no corner marks or QR code, like a page that takes no answers."


def _read(picture: Array, located: Located, page_number: int, layout: SheetLayout, language: Language) -> PageReading:
    slots = layout.on_page(page_number) + [slot for slot in [layout.student] if slot and slot.page == page_number]
    if located.sheet is None:
        # No answer can be cut out, so the whole picture stands for each. A person can still read it.
        small: Array = cv2.resize(picture, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
        whole = cv2.imencode(".png", small & 0xE0)[1]
        hidden = {slot.label: Transcript(doubts=("hidden",)) for slot in slots}
        return PageReading(transcripts=hidden, crops=dict.fromkeys(hidden, whole.tobytes()))
    if not slots:
        return PageReading(transcripts={}, crops={})
    sheet = Sheet(located.sheet, slots, layout, language)
    return PageReading(
        transcripts={slot.label: sheet.read(slot) for slot in slots},
        crops={slot.label: sheet.crop(slot) for slot in slots},
    )
