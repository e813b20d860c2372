"""What `mlexam scan` has kept of a student's script: the crops, the pages, and where there is working."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mlexam.core.typed import is_blank
from mlexam.files.storage import safe_file_name
from mlexam.frozen.sheet import EXTRA_PAGE, Rect
from mlexam.frozen.store import SCANS, ExamFolder, read_stored
from mlexam.grader.scheme import Scheme
from mlexam.grader.submissions import Submission

SCRIPTS_FILE = f"{SCANS}/scripts.json"

_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"


@dataclass(frozen=True)
class ScriptPicture:
    """The scanned page with this `id`. `places` has the frame of each answer on it, in millimetres."""

    id: str
    number: int
    width: float
    height: float
    places: Mapping[str, Rect]

    def path(self, folder: Path) -> Path:
        return folder / SCANS / "pages" / f"{safe_file_name(self.id)}.jpg"


@dataclass(frozen=True)
class ScannedScript:
    """`worked` says for each answer that has a working space beside it whether anything is written there."""

    pages: tuple[ScriptPicture, ...] = ()
    worked: Mapping[str, bool] = field(default_factory=dict)

    def unworked(self, scheme: Scheme) -> frozenset[str]:
        """The labels of the questions that surely have no working."""
        if any(page.number == EXTRA_PAGE for page in self.pages):
            return frozenset()
        questions = ([part.label for part in question.parts] for question in scheme.questions)
        # If the last answer has no working space beside it, the question has one that was not seen.
        seen = (labels for labels in questions if labels[-1] in self.worked)
        empty = (labels for labels in seen if not any(map(self.worked.get, labels)))
        return frozenset(label for labels in empty for label in labels)


@dataclass(frozen=True)
class ScannedScripts:
    """By the id printed on the paper. Scans of format 1 have none until something is scanned again."""

    papers: Mapping[str, ScannedScript] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "ScannedScripts":
        path = folder / SCRIPTS_FILE
        return read_stored(path, cls, "Delete it, and run `mlexam scan` again.") if path.exists() else cls()

    def of(self, folder: Path, submission: Submission) -> ScannedScript:
        sheet, labels = _own_sheet(folder, submission)
        return self.papers[sheet] if labels and sheet in self.papers else ScannedScript()


def marked_crops(folder: Path, submission: Submission) -> dict[str, bytes]:
    """PNG files by label, of the answers that were marked as they were scanned."""
    (sheet, labels), crops = _own_sheet(folder, submission), {}
    for label in labels:
        with suppress(OSError):  # A page may not have been scanned.
            crops[label] = (ExamFolder(folder).crops(sheet) / f"{safe_file_name(label)}.png").read_bytes()
    return {label: png for label, png in crops.items() if png.startswith(_PNG_START) and png.endswith(_PNG_END)}


def _own_sheet(folder: Path, submission: Submission) -> tuple[str, list[str]]:
    """The student's paper, and the labels that were marked as they were read from it.

    Scans are kept by the id printed on the paper. After a swap that can be somebody else's, so a paper is taken for
    this student's only if most of what was read from it is what was marked.
    """
    if not submission.scanned:
        return "", []
    agreeing = {
        sheet: _agreeing(folder / SCANS / "papers" / f"{safe_file_name(sheet)}.json", submission.answers)
        for sheet in (submission.student, submission.paper)
    }
    return max(agreeing.items(), key=lambda pair: len(pair[1]))


def _agreeing(path: Path, marked: Mapping[str, str]) -> list[str]:
    try:
        read = {label: _written(text) for label, text in json.loads(path.read_bytes())["answers"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    labels = [label for label in read if read[label] == _written(marked.get(label, ""))]
    written = [label for label in read if read[label] or _written(marked.get(label, ""))]
    return labels if 2 * len(set(written) - set(labels)) < max(len(written), 1) else []


def _written(text: str) -> str:
    return "" if is_blank(text) else text
