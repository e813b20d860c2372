"""Takes in the pages of scanned files: says what each one is, reads it if it can, and keeps it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from mlexam.errors import MlexamError
from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.sheet import EXTRA_PAGE, SheetLayout
from mlexam.frozen.store import PAPERS, write_stored
from mlexam.scan.locating import Array, Located, locate
from mlexam.scan.reading import Sheet
from mlexam.scan.scanned_pages import ScannedPages
from mlexam.scan.sources import load_pages
from mlexam.scan.store import Finding, PageReading, PageRecord
from mlexam.scan.transcript import Transcript
from mlexam.scan.unwritten import UnwrittenPage

_JPEG_QUALITY = 80
# One mark alone may be a chance pattern on a question page.
_FEWEST_MARKS = 2


# Each core has a process of its own, and threads that wait for small products only burn time.
@ThreadpoolController().wrap(limits=1)  # type: ignore[untyped-decorator]
def take_in(scans: ScannedPages, batch: tuple[Path, Sequence[PageRecord]]) -> int:
    """`batch` is a file and some of its pages, with their records still to be filled in. Returns their number."""
    cv2.setNumThreads(1)
    (path, records), store, layouts = batch, scans.store, scans.layouts
    any_layout = next(iter(layouts.values()))
    for record, picture in zip(records, load_pages(path, [record.number for record in records]), strict=True):
        for stale in store.picture(record.id).parent.glob(f"{record.id}.*.cells"):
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
            write_atomically(store.picture(record.id), kept.tobytes())
            if located.code and layout and finding != "foreign":
                paper, number = scans.by_tag.get(located.code.paper), located.code.page
                reading = _read(scans, picture, located, paper, number, layout)
                write_stored(store.reading_file(record.id, number, layout), reading)
        write_stored(store.record_file(record.id), record.model_copy(update=found))
    return len(records)


def read_as(scans: ScannedPages, page: str, paper: str, number: int, layout: SheetLayout) -> None:
    """Reads a page that was kept as the page that a person says it is."""
    path = scans.store.picture(page)
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise MlexamError(f"{path} is damaged. Scan that page again.")
    reading = _read(scans, picture, locate(picture, layout.width, layout.height), paper, number, layout)
    write_stored(scans.store.reading_file(page, number, layout), reading)


def _finding(located: Located, layout: SheetLayout | None) -> tuple[Finding, str]:
    if located.code and not (layout and EXTRA_PAGE <= located.code.page <= layout.pages):
        return "foreign", "It is a page of another exam, or of another version of this one."
    if located.sheet is not None:
        return ("read", "") if located.code else ("unidentified", "Its QR code cannot be read.")
    if located.code or located.marks >= _FEWEST_MARKS:
        return "unreadable", "Its corner marks do not frame one sheet. Scan it again alone, whole and flat."
    return "other", "It has no corner marks or QR code, like a page that takes no answers."


def _read(
    scans: ScannedPages, picture: Array, located: Located, paper: str | None, number: int, layout: SheetLayout
) -> PageReading:
    slots = layout.on_page(number)
    # Format 1 printed no id cells on named papers. Cells that are sought in vain pull their neighbours out of place.
    if (
        layout.student
        and layout.student.page == number
        and (layout.edition > 1 or (paper and scans.papers[paper].numbered))
    ):
        slots.append(layout.student)
    if located.sheet is None:
        # No answer can be cut out, so the whole picture stands for each. A person can still read it.
        small: Array = cv2.resize(picture, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
        whole = cv2.imencode(".png", small & 0xE0)[1]
        hidden = {slot.label: Transcript(doubts=("hidden",)) for slot in slots}
        return PageReading(transcripts=hidden, crops=dict.fromkeys(hidden, whole.tobytes()))
    if not slots:
        return PageReading(transcripts={}, crops={})
    unwritten = UnwrittenPage(scans.folder / PAPERS / f"{safe_file_name(paper)}.pdf", number, layout) if paper else None
    sheet = Sheet(located.sheet, slots, layout, scans.exam.front.language, unwritten)
    return PageReading(
        transcripts={slot.label: sheet.read(slot) for slot in slots},
        crops={slot.label: sheet.crop(slot) for slot in slots},
    )
