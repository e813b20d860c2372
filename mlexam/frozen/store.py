"""Read and write `exam.json`."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from mlexam.core.validation import complaint
from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.frozen.model import FORMAT, FrozenExam

EXAM_FILE = "exam.json"
MAX_EXAM_BYTES = 2_000_000_000

_REMEDY = "Restore it from a backup, or generate the exam again into a new folder with the same seed and roster."


def require_exam(folder: Path | str) -> Path:
    if Path(folder).is_file():
        raise MlexamError(f"{folder} is a file. Name the exam's folder first, the one that holds {EXAM_FILE}.")
    if not (Path(folder) / EXAM_FILE).is_file():
        raise MlexamError(f"{folder} holds no {EXAM_FILE}. Name the folder that `mlexam generate` or `export` wrote.")
    return Path(folder)


def load_exam(folder: Path | str) -> FrozenExam:
    path = require_exam(folder) / EXAM_FILE
    if path.stat().st_size > MAX_EXAM_BYTES:
        raise MlexamError(f"{path} is larger than {MAX_EXAM_BYTES // 10**9} GB, so it is not an exam.")
    try:
        data = from_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise MlexamError(f"{path} is damaged: {error}. {_REMEDY}") from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int) or data["format"] < 1:
        raise MlexamError(f"{path} is not an exam that mlexam wrote: it has no format version.")
    if data["format"] > FORMAT:
        raise MlexamError(f"{path} has format {data['format']}, and this mlexam reads up to {FORMAT}. Upgrade mlexam.")
    try:
        return FrozenExam.model_validate(data)
    except ValidationError as error:
        raise MlexamError(f"{path} is damaged: {complaint(error, ())} {_REMEDY}") from None
    except MlexamError as error:
        raise MlexamError(f"{path}: {error}") from None


def save_exam(exam: FrozenExam, folder: Path) -> None:
    write_atomically(folder / EXAM_FILE, exam.model_dump_json(exclude_none=True) + "\n")
