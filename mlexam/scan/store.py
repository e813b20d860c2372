"""The folder `scans/` of an exam. A page counts as scanned once its record is written, and that comes last.

pages/<id>.json           what the page is and where it came from
pages/<id>.jpg            its picture, upright if the corner marks were found
pages/<id>.<n>.cells      what it says when read as page n of the answer sheets, with the crops
papers/<paper>.json       the paper's answers, as judged from its pages
crops/<paper>/<label>.png
decisions.json            what people have decided, and the roster for numbered papers
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mlexam.errors import MlexamError
from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.scan.spelling import BLANK
from mlexam.scan.transcript import Transcript
from mlexam.sheets.code import PageCode

Finding: TypeAlias = Literal["read", "unidentified", "unreadable", "foreign", "other"]
Model = TypeVar("Model", bound=BaseModel)


class Record(BaseModel):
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


class Script(BaseModel):
    """One paper's answers by label, as they go in `scanned.csv`. `basis` is a digest of what they were made from."""

    basis: str
    answers: dict[str, str]
    student: Transcript | None = None

    @property
    def is_blank(self) -> bool:
        return set(self.answers.values()) == {BLANK}


class Decisions(BaseModel):
    """`pages` gives a page's paper and page number, or None if it was set aside. `students` is by paper."""

    exam: str
    pages: dict[str, tuple[str, int] | None] = {}
    students: dict[str, str] = {}
    roster: tuple[str, ...] = ()
    strict: bool = False


@dataclass(frozen=True)
class Store:
    directory: Path

    @property
    def folder(self) -> Path:
        return self.directory / "scans"

    def picture(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}.jpg"

    def record_file(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}.json"

    def reading_file(self, page: str, page_number: int) -> Path:
        return self.folder / "pages" / f"{page}.{page_number}.cells"

    def script_file(self, paper: str) -> Path:
        return self.folder / "papers" / f"{safe_file_name(paper)}.json"

    def crop(self, paper: str, label: str) -> Path:
        return self.folder / "crops" / safe_file_name(paper) / f"{safe_file_name(label) if label else 'student'}.png"

    def wrote(self, path: Path) -> bool:
        """Whether a file is one of these, since people keep their own scans in a folder of this name too."""
        folder, path = self.folder.resolve(), path.resolve()
        if path.parent == folder:
            return path.suffix in (".json", ".csv")
        return any(path.is_relative_to(folder / name) for name in ("pages", "papers", "crops"))

    def records(self) -> list[Record]:
        # Some systems leave hidden companions of files on shared drives.
        paths = (self.folder / "pages").glob("[!.]*.json")
        return sorted((load(path, Record) for path in paths), key=lambda record: (record.order, record.id))

    def decisions(self, exam: str) -> Decisions:
        """Those made for an exam that has since been replaced do not carry over."""
        path = self.folder / "decisions.json"
        stored = load(path, Decisions) if path.exists() else None
        return stored if stored and stored.exam == exam else Decisions(exam=exam)

    def decide(self, decisions: Decisions) -> None:
        save(self.folder / "decisions.json", decisions)


def load(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(path.read_bytes())
    except (ValidationError, FileNotFoundError):
        raise MlexamError(f"{path} is damaged or lost. Delete it if it is there, and scan the pages again.") from None


def save(path: Path, model: BaseModel) -> None:
    write_atomically(path, model.model_dump_json())
