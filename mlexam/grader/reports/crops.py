"""The pictures of a student's handwritten answers, from the folder that `mlexam scan` keeps."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mlexam.core.typed import is_blank
from mlexam.files.storage import safe_file_name
from mlexam.grader.submissions import Submission

_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"


def marked_crops(folder: Path, submission: Submission) -> dict[str, bytes]:
    """PNG files by label, of the answers that were marked as they were scanned.

    Crops are kept by the id printed on the sheet. After a swap that can be somebody else's, so a sheet is taken for
    this student's only if most of what was read from it is what was marked.
    """
    if not submission.scanned:
        return {}
    scans = folder / "scans"
    agreeing = {
        sheet: _agreeing(scans / "papers" / f"{sheet}.json", submission.answers)
        for sheet in map(safe_file_name, (submission.student, submission.paper))
    }
    sheet = max(agreeing, key=lambda sheet: len(agreeing[sheet]))
    crops = {}
    for label in agreeing[sheet]:
        with suppress(OSError):  # A page may not have been scanned.
            crops[label] = (scans / "crops" / sheet / f"{safe_file_name(label)}.png").read_bytes()
    return {label: png for label, png in crops.items() if png.startswith(_PNG_START) and png.endswith(_PNG_END)}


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
