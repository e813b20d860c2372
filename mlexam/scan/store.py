"""The folder `scans/` of an exam. A page counts as scanned once its record is written, and that comes last.

pages/<id>.json           what the page is and where it came from
pages/<id>.jpg            its picture, upright if the corner marks were found
pages/<id>.<n>.cells      what it says when read as page n of a layout, with the crops; <n> ends with the layout
papers/<paper>.json       the paper's answers, as judged from its pages
crops/<paper>/<label>.png
scripts.json              each paper's pages and the places of its answers, for the grader
decisions.json            what people have decided, and the roster for numbered papers
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict

from mlexam.files.storage import safe_file_name
from mlexam.frozen.sheet import SheetLayout
from mlexam.frozen.store import SCANS, ExamFolder, read_stored, write_stored
from mlexam.scan.spelling import BLANK
from mlexam.scan.transcript import Transcript
from mlexam.sheets.code import PageCode, paper_tag

Finding: TypeAlias = Literal["read", "unidentified", "unreadable", "foreign", "other"]
Model = TypeVar("Model", bound=BaseModel)


class PageRecord(BaseModel):
    """Page `number` of the file `source`. `exam` tags the exam it was scanned for; `order` grows with every page."""

    id: str
    source: str
    number: int
    order: int
    exam: str
    finding: Finding = "other"
    code: PageCode | None = None
    reason: str = ""


class PageReading(BaseModel):
    """By label. The cells for the student's id have the empty label."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    transcripts: dict[str, Transcript]
    crops: dict[str, bytes]


class PaperReading(BaseModel):
    """One paper's answers by label, as they go in `scanned.csv`. `basis` is a digest of what they were made from."""

    basis: str
    answers: dict[str, str]
    student: Transcript | None = None
    worked: dict[str, bool] = {}

    @property
    def is_blank(self) -> bool:
        return set(self.answers.values()) == {BLANK}


class Decisions(BaseModel):
    """`pages` gives a page's paper and page number, or None if it was set aside. `students` is by paper.

    `tags` has the code of each of these papers, which holds its fingerprint.
    """

    exam: str
    pages: dict[str, tuple[str, int] | None] = {}
    students: dict[str, str] = {}
    roster: tuple[str, ...] = ()
    strict: bool = False
    tags: dict[str, str] = {}


@dataclass(frozen=True)
class Store:
    directory: Path

    @property
    def folder(self) -> Path:
        return self.directory / SCANS

    def picture(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}.jpg"

    def record_file(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}.json"

    def reading_file(self, page: str, page_number: int, layout: SheetLayout) -> Path:
        which = f"-{layout.fingerprint}" * (layout.edition > 1)
        return self.folder / "pages" / f"{page}.{page_number}{which}.cells"

    def script_file(self, paper: str) -> Path:
        return self.folder / "papers" / f"{safe_file_name(paper)}.json"

    def crop(self, paper: str, label: str) -> Path:
        return ExamFolder(self.directory).crops(paper) / f"{safe_file_name(label) if label else 'student'}.png"

    def wrote(self, path: Path) -> bool:
        """Whether a file is one of these, since people keep their own scans in a folder of this name too."""
        folder, path = self.folder.resolve(), path.resolve()
        if path.parent == folder:
            return path.suffix in (".json", ".csv")
        return any(path.is_relative_to(folder / name) for name in ("pages", "papers", "crops"))

    def records(self) -> list[PageRecord]:
        # Some systems leave hidden companions of files on shared drives.
        paths = (self.folder / "pages").glob("[!.]*.json")
        return sorted((load(path, PageRecord) for path in paths), key=lambda record: (record.order, record.id))

    def decisions(self, exam: str, by_tag: Mapping[str, str]) -> Decisions:
        """Under the papers' present ids. Those made for an exam or a paper that was replaced do not carry over."""
        path = self.folder / "decisions.json"
        old = load(path, Decisions) if path.exists() else None
        if old is None or old.exam != exam:
            return Decisions(exam=exam)

        def now(paper: str) -> str | None:
            return by_tag.get(old.tags.get(paper) or paper_tag(paper, ""))

        pages: dict[str, tuple[str, int] | None] = {page: None for page, place in old.pages.items() if not place}
        pages |= {page: (paper, at[1]) for page, at in old.pages.items() if at and (paper := now(at[0]))}
        students = {paper: student for sat, student in old.students.items() if (paper := now(sat))}
        return old.model_copy(update={"pages": pages, "students": students})

    def decide(self, decisions: Decisions, fingerprints: Mapping[str, str]) -> None:
        named = {*decisions.students, *(place[0] for place in decisions.pages.values() if place)}
        tags = {paper: paper_tag(paper, fingerprints[paper]) for paper in sorted(named)}
        write_stored(self.folder / "decisions.json", decisions.model_copy(update={"tags": tags}))


def load(path: Path, model: type[Model]) -> Model:
    return read_stored(path, model, "Delete it if it is there, and scan the pages again.")
