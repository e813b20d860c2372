"""Going through files, folders and archives."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from mlexam.errors import MlexamError
from mlexam.files.answers.file_names import with_owner
from mlexam.files.answers.fingerprints import with_fingerprints
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.moodle_quiz import WHAT_TO_TICK
from mlexam.files.answers.script import Script, Scripts
from mlexam.files.answers.shapes import scripts_in
from mlexam.files.text import MAX_FILE_BYTES, MEGABYTE, ZIP_ERRORS, check_size, is_zip, member_name, read_bytes, unpack
from mlexam.files.workbooks import is_workbook

MAX_FILES = 200_000
MAX_ARCHIVE_BYTES = 500 * MEGABYTE
MAX_MEMBER_BYTES = 20 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
# A platform's archive may hold a student's own.
MAX_ARCHIVE_NESTING = 2

_LITTER = re.compile(r"(^|/)(__MACOSX/|\.(?!\.?/)|~\$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


class _TooMuch(MlexamError):
    """A limit on the whole reading, which no skipping of one file would help."""


def read_scripts(paths: Iterable[Path | str], labels: Iterable[str], encoding: str | None = None) -> Scripts:
    """The scripts in `paths`, in the order given. `labels` are those of the exam's parts: "1a", "1b" and so on.

    A path that yields nothing readable is an error. A bad file within a folder or an archive is only a notice.
    """
    reading = _Reading(Labels(labels), encoding)
    for path in map(Path, paths):
        if path.is_dir():
            reading.folder(path)
        else:
            reading.file(read_bytes(path, MAX_ARCHIVE_BYTES), str(path), path.name, depth=0)
    return Scripts(reading.scripts, reading.notices)


@dataclass
class _Reading:
    labels: Labels
    encoding: str | None
    scripts: list[Script] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    files: int = 0
    unpacked: int = 0

    def folder(self, path: Path) -> None:
        files = (file for file in path.rglob("*") if file.is_file())
        members = ((file.relative_to(path).as_posix(), partial(read_bytes, file)) for file in files)
        self._members(members, str(path), "", depth=0)

    def file(self, data: bytes, source: str, name: str, depth: int) -> None:
        """`source` is for messages, and `name` is the path that may tell whose file this is."""
        if is_zip(data) and not is_workbook(data):
            self._archive(data, source, name, depth)
            return
        check_size(source, len(data), MAX_FILE_BYTES)
        scripts = scripts_in(data, source, self.labels, self.encoding, self.notices)
        if scripts is None:
            raise MlexamError(
                f"{source} holds no answers to this exam. It needs a header row with 'student' and the parts "
                f"({self.labels.examples}), the columns 'student,part,answer', or lines such as '1a: 0.5'. "
                f"Is it from a quiz? {WHAT_TO_TICK}"
            )
        if not scripts:
            self.notices.append(f"{source}: no answers to mark were filled in.")
        # A row without an id, in a table that has ids, is not the file's owner's.
        if len(scripts) == 1 and (scripts[0].student or not scripts[0].place):
            scripts = [with_owner(scripts[0], name)]
        self.scripts += with_fingerprints(scripts, data)
        self.notices += (
            f"{script.where} has answers but no student id, and was not marked. Fill in the id."
            for script in scripts
            if not script.student
        )

    def _archive(self, data: bytes, source: str, name: str, depth: int) -> None:
        if depth >= MAX_ARCHIVE_NESTING:
            raise MlexamError(f"{source} is nested in more than {MAX_ARCHIVE_NESTING} archives. Unpack it.")
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_ERRORS:
            raise MlexamError(f"{source} is a damaged archive or spreadsheet. Download or save it again.") from None
        members = (
            (member_name(member), partial(self._unpack, archive, member, source))
            for member in archive.infolist()
            if not member.is_dir()
        )
        self._members(members, source, f"{name}/" if depth else "", depth + 1)

    def _unpack(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, source: str) -> bytes:
        where = f"{source}/{member_name(member)}"
        check_size(where, member.file_size, MAX_MEMBER_BYTES)
        self.unpacked += member.file_size
        if self.unpacked > MAX_UNPACKED_BYTES:
            raise _TooMuch(f"{source} unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB. Keep only the answers.")
        try:
            return unpack(archive, member)
        except ZIP_ERRORS:
            raise MlexamError(
                f"{where} is damaged, has a password or is packed in an unusual way. Unpack it and name the file."
            ) from None

    def _members(self, members: Iterable[tuple[str, Callable[[], bytes]]], source: str, above: str, depth: int) -> None:
        wanted = []
        for name, load in members:
            self.files += 1
            if self.files > MAX_FILES:
                raise _TooMuch(f"{source} holds more than {MAX_FILES:,} files. Keep only the answers in it.")
            if not _LITTER.search(name):
                wanted.append((name, load))
        failures = []
        for name, load in sorted(wanted, key=lambda member: _natural_order(member[0])):
            try:
                self.file(load(), f"{source}/{name}", above + name, depth)
            except _TooMuch:
                raise
            except MlexamError as error:
                failures.append(f"Skipped: {error}")
        if len(failures) == len(wanted):
            raise MlexamError(" ".join((f"{source} holds no file of answers.", *failures[:1])))
        self.notices += failures


def _natural_order(name: str) -> list[str]:
    """Puts `answers.txt` before `answers-2.txt`, and that before `answers-10.txt`."""
    path = PurePosixPath(name)
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in (str(path.parent), path.stem, name)]
