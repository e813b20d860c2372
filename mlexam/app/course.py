"""A course's folder: `NAME.toml` is an exam file, and `NAME/` holds its papers and marks."""

import filecmp
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from werkzeug.datastructures import FileStorage

from mlexam.app.exam_text import ExamText, literal
from mlexam.errors import MlexamError
from mlexam.files.remembered import remembered
from mlexam.files.storage import move, safe_file_name, write_atomically, writing
from mlexam.files.toml import read_toml
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import EXAM_FILE, MARKING_FILE, ExamFolder, load_exam
from mlexam.generator.seeds import random_seed
from mlexam.grader.marks import Marks
from mlexam.grader.results import MARKS_FILE, load_marks
from mlexam.templates.own.definition import as_list

UPLOADS = "uploads"


@dataclass(frozen=True)
class Exam:
    """An exam that was made elsewhere may have no `file`."""

    name: str
    file: Path | None
    folder: ExamFolder

    @property
    def title(self) -> str:
        title = _settings(self.file).get("title") if self.file else None
        return str(title or self.name)

    @property
    def made(self) -> FrozenExam | None:
        return remembered(load_exam, self.folder.path, self.folder / EXAM_FILE) if self.folder.has_exam else None

    @property
    def marks(self) -> Marks | None:
        """None if they are of papers that have since been replaced."""
        file, made = self.folder / MARKS_FILE, self.made
        marks = remembered(load_marks, self.folder.path, file) if file.is_file() else None
        return marks if marks and made and marks.exam == made.id else None

    @property
    def template_files(self) -> list[Path]:
        if self.file is None:
            return []
        return [self.file.parent / str(name) for name in as_list(_settings(self.file).get("template_files", []))]

    def text(self) -> ExamText:
        if self.file is None:
            raise MlexamError(f"There is no exam file for {self.name}. Put it beside that folder, as {self.name}.toml.")
        return ExamText.read(self.file)


@dataclass(frozen=True)
class Course:
    path: Path

    def exams(self) -> dict[str, Exam]:
        found = {file: _settings(file) for file in sorted(self.path.glob("[!.]*.toml")) if file.name != MARKING_FILE}
        banks = {self.path / str(name) for each in found.values() for name in as_list(each.get("question_files", []))}
        files = [file for file, each in found.items() if file not in banks and each.keys() & {"question", "title"}]
        exams = {file.stem: Exam(file.stem, file, ExamFolder(self.path / file.stem)) for file in files}
        for folder in ExamFolder.all_in(self.path):
            if folder.path == self.path and len(files) == 1:  # As `mlexam demo` leaves it.
                exams[files[0].stem] = Exam(files[0].stem, files[0], folder)
            else:
                exams.setdefault(folder.path.name, Exam(folder.path.name, None, folder))
        return exams

    def new_exam(self, title: str) -> str:
        """Returns its name. It has a seed, so that questions drawn by topic are printed as they were previewed."""
        stem = safe_file_name("-".join(re.findall(r"\w+", title.lower()))[:50] or "exam")
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        taken = {UPLOADS, Path(MARKING_FILE).stem, *(path.stem.lower() for path in self.path.iterdir())}
        name = next(name for name in names if name not in taken)
        settings = {"title": title.strip() or "Exam", "duration": 60, "also": ["meaning"], "seed": int(random_seed())}
        write_atomically(self.path / f"{name}.toml", "".join(f"{k} = {literal(v)}\n" for k, v in settings.items()))
        return name

    def inside(self, name: str | Path) -> Path:
        path = self.path / name
        if "\0" in str(name) or not path.resolve().is_relative_to(self.path.resolve()):
            raise MlexamError(f"'{name}' is outside the course's folder. Upload the file, or copy it into the folder.")
        return path

    def keep(self, upload: FileStorage, shelf: str, endings: Collection[str]) -> Path:
        """Save it under `uploads/`, beside any other file of the same name."""
        given = Path((upload.filename or "").replace("\\", "/"))
        if (ending := given.suffix.lower()) not in endings:
            raise MlexamError(f"'{given.name}' cannot be used here. Choose a file that ends in {', '.join(endings)}.")
        home, stem = self.inside(f"{UPLOADS}/{shelf}"), safe_file_name(given.stem)
        arrived = home / f".{random_seed()}"
        with writing(arrived) as stream:
            upload.save(stream)
        paths = (home / f"{stem}{f'-{number}' * (number > 1)}{ending}" for number in count(1))
        path = next(path for path in paths if not path.exists() or filecmp.cmp(path, arrived, shallow=False))
        move(arrived, path)
        return path


def _settings(file: Path) -> dict[str, Any]:
    """A file that cannot be read is taken for an exam, whose page will say what is wrong."""
    with suppress(MlexamError):
        return remembered(_toml_values, file, file)
    return {"title": ""}


def _toml_values(file: Path) -> dict[str, Any]:
    return {key.lower(): value for key, value in read_toml(file)[0].items()}
