"""An exam's folder: the names of its files, its lock, and what may never be replaced in it."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from mlexam.core.validation import complaint
from mlexam.errors import MlexamError
from mlexam.files.storage import LOCK_WAIT_SECONDS, locked, move, safe_file_name, write_atomically
from mlexam.files.tables import read_tables
from mlexam.files.text import read_text
from mlexam.frozen.model import FORMAT, FrozenExam

EXAM_FILE = "exam.json"
KEY_FILE = "key.csv"
GRID_FILE = "answers.xlsx"
PRINT_FILE = "print.pdf"
EXTRA_FILE = "extra-page.pdf"
SCANNED_FILE = "scanned.csv"
OVERRIDES_FILE = "overrides.csv"
MARKING_FILE = "marking.toml"
LOG_FILE = "log.jsonl"
PAPERS, SOLUTIONS, RESULTS, SCANS, REPLACED = "papers", "solutions", "results", "scans", "replaced"

MAX_STORED_BYTES = 2_000_000_000

_MARKING = (SCANNED_FILE, SCANS, OVERRIDES_FILE, MARKING_FILE, LOG_FILE, RESULTS)
_BUILDING, _READY, _REMOVALS = ".building", ".ready", "remove.json"
_RESTORE = "Restore it from a backup, or generate the exam again into a new folder with the same seed and roster."

Stored = TypeVar("Stored")


class NewerRelease(MlexamError):
    """A stored file that this release must neither read nor replace."""


@dataclass(frozen=True)
class ExamFolder:
    """`folder / name` is the path of a file in it. `notices` gathers what the user should be told of its files."""

    path: Path
    notices: list[str] = field(default_factory=list, compare=False)

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """A folder that holds an exam. A move that an earlier run left half done is finished first."""
        folder = cls(Path(path))
        if folder.path.is_file():
            raise MlexamError(f"{path} is a file. Name the exam's folder first, the one that holds {EXAM_FILE}.")
        if (folder / _READY).is_dir():
            with folder.locked():
                pass
        if not folder.has_exam:
            raise MlexamError(f"{path} holds no {EXAM_FILE}. Name the folder that `mlexam generate` or `export` wrote.")
        return folder

    @classmethod
    def all_in(cls, home: Path) -> list[Self]:
        """The folders with an exam in and just below `home`. Other programs use the same file name."""
        return [cls(path.parent) for path in sorted([*home.glob(EXAM_FILE), *home.glob(f"*/{EXAM_FILE}")])]

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    @property
    def has_exam(self) -> bool:
        return (self / EXAM_FILE).is_file()

    def seed(self) -> str | None:
        """Quick, since it reads only how the exam begins."""
        with suppress(OSError, ValueError, KeyError, TypeError), (self / EXAM_FILE).open("rb") as file:
            return str(from_json(file.read(1000), allow_partial=True)["seed"])
        return None

    def crops(self, paper: str) -> Path:
        """Where the pictures of a paper's scanned answers are."""
        return self / SCANS / "crops" / safe_file_name(paper)

    def exam(self) -> FrozenExam:
        return read_stored(self / EXAM_FILE, FrozenExam, _RESTORE)

    @contextmanager
    def locked(self, wait: float = LOCK_WAIT_SECONDS, tidy: bool = True) -> Iterator[None]:
        """Hold this while changing anything. `tidy` clears the temporary files that a killed run left."""
        with locked(self.path, wait, tidy):
            self._finish_move()
            yield

    def unused(self, pattern: str) -> Path:
        """The first of `edited-1`, `edited-2`, ... that is free, for the pattern `edited-{}`."""
        return next(path for number in count(1) if not (path := self / pattern.format(number)).exists())

    def keep_exam(self, stage: Path, with_marking: bool) -> Path:
        """Stage a copy of the exam as a folder of its own under `replaced/`, and return where that will be."""
        home = self.unused(f"{REPLACED}/{{}}")
        copy = stage / REPLACED / home.name
        copy.mkdir(parents=True)
        for path in filter(Path.exists, (self / name for name in (EXAM_FILE, *_MARKING * with_marking))):
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, copy / path.name)
        return home

    @contextmanager
    def staged(self, remove: Iterable[str] = ()) -> Iterator[Path]:
        """A place for files that all move into the folder if the block ends well. Those in `remove` go first.

        `remove` is read when the block ends.
        """
        building = self / _BUILDING
        building.mkdir()
        try:
            yield building
            write_atomically(building / _REMOVALS, json.dumps(list(remove)))
            move(building, self / _READY)
        finally:
            shutil.rmtree(building, ignore_errors=True)
        self._finish_move()

    def _finish_move(self) -> None:
        """Somebody may have typed since the files were staged, so each one is looked at just before it goes."""
        shutil.rmtree(self / _BUILDING, ignore_errors=True)
        ready = self / _READY
        if not ready.is_dir():
            return
        try:
            if (removals := ready / _REMOVALS).is_file():
                for name in read_stored(removals, list[str], f"Delete {ready}."):
                    self._remove(self / name)
                removals.unlink()
            # The exam goes last, so that it never speaks of papers that are not there.
            for path in sorted(filter(Path.is_file, ready.rglob("*")), key=lambda path: path == ready / EXAM_FILE):
                self._move_in(path, self.path / path.relative_to(ready))
        except (MlexamError, OSError) as error:
            raise MlexamError(
                f"{error} The papers that `mlexam generate` made are not all in {self} yet. "
                "The next command on this folder moves the rest."
            ) from None
        shutil.rmtree(ready)

    def _remove(self, path: Path) -> None:
        if not (path.is_file() and path.resolve().is_relative_to(self.path.resolve())) or holds_answers(path):
            return
        # It may have been edited since a copy of it was staged.
        for copy in (self / _READY).glob(f"{REPLACED}/*/{SCANNED_FILE}") if path.name == SCANNED_FILE else ():
            move(path, copy)
        path.unlink(missing_ok=True)

    def _move_in(self, source: Path, target: Path) -> None:
        if not holds_answers(target):
            move(source, target)
        elif target.name == GRID_FILE:
            others = (self / f"answers-{number}.xlsx" for number in count(2))
            move(source, other := next(path for path in others if not holds_answers(path)))
            self.notices.append(f"{target} holds answers, so the new empty grid is {other.name}.")
        else:
            self.notices.append(f"{target} holds answers, so it was left as it is.")


def holds_answers(path: Path) -> bool:
    """Whether this is a grid or a form that somebody has typed into. One that cannot be read is taken to be."""
    if path.suffix not in (".txt", ".xlsx") or not path.is_file():
        return False
    try:
        if path.suffix == ".txt":
            untouched = re.compile(r"\s*(#.*|student:.*|\d+[a-z]+:\s*)?")
            return not all(untouched.fullmatch(line) for line in read_text(path).splitlines())
        grid, *others = read_tables(path)
        return bool(others) or any(any(row.cells[1:]) for row in grid.rows[1:])
    except (MlexamError, ValueError):
        return True


def load_exam(folder: Path | str) -> FrozenExam:
    return ExamFolder.open(folder).exam()


def save_exam(exam: FrozenExam, folder: Path) -> None:
    write_stored(folder / EXAM_FILE, exam, exclude_none=True)


def write_stored(path: Path, record: Any, exclude_none: bool = False) -> None:
    """Write a model or a dataclass as JSON that begins with its format version."""
    fields = _adapter(type(record)).dump_json(record, exclude={"format"}, exclude_none=exclude_none)
    write_atomically(path, b'{"format":%d,%s\n' % (FORMAT, fields[1:]))


def read_stored(path: Path, shape: type[Stored], remedy: str) -> Stored:
    """Read JSON that mlexam wrote. A file with no format version has format 1. `remedy` is for a damaged one."""
    try:
        if path.stat().st_size > MAX_STORED_BYTES:
            raise ValueError(f"it is larger than {MAX_STORED_BYTES // 10**9} GB")
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        data = from_json(content)
        if not (isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT):
            stored: Stored = _adapter(shape).validate_json(content)
            return stored
    except FileNotFoundError:
        raise MlexamError(f"there is no {path}. {remedy}") from None
    except ValidationError as error:
        raise MlexamError(f"{path} is damaged: {complaint(error, ())} {remedy}") from None
    except ValueError as error:
        raise MlexamError(f"{path} is damaged: {error}. {remedy}") from None
    except MlexamError as error:
        raise MlexamError(f"{path}: {error}") from None
    raise NewerRelease(f"{path} was written by a newer release. Upgrade mlexam to open it.")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
