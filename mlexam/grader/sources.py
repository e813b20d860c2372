"""The answer files of an exam, and the scripts that were read from them. Those are kept, so no file is needed twice."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from mlexam.errors import MlexamError
from mlexam.files.answers import Script, read_scripts
from mlexam.files.identity import Directory
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import (
    EXAM_FILE,
    KEY_FILE,
    RESULTS,
    SCANNED_FILE,
    ExamFolder,
    holds_answers,
    read_stored,
    write_stored,
)
from mlexam.grader.released_marks import OTHER_DATA
from mlexam.grader.stored_marks import files_digest

SCRIPTS_FILE = "results/scripts.json"

_EARLIER = "results/earlier"
_GRIDS = ("answers.xlsx", "answers-[0-9].xlsx", "answers-[0-9][0-9].xlsx")
_MARK_LISTS = ("marks.csv", "marks.xlsx", "marks.json")


@dataclass(frozen=True)
class Source:
    """`path` is relative to the exam's folder if it is inside, and empty if the file no longer holds these scripts."""

    path: str
    digest: str
    scripts: tuple[Script, ...]
    encoding: str | None = None


@dataclass(frozen=True)
class Sources:
    """In the order in which they were given."""

    files: tuple[Source, ...] = ()

    @property
    def scripts(self) -> list[Script]:
        return [script for source in self.files for script in source.scripts]


class SourceReader:
    """`replaced` are the students whose scripts of format 1, which has no fingerprints, were for other data."""

    def __init__(self, folder: ExamFolder, exam: FrozenExam, replaced: Collection[str], notices: list[str]) -> None:
        self._folder, self._exam, self._notices = folder, exam, notices
        self._replaced = Directory(dict.fromkeys(replaced, ()))
        self._papers = Directory({paper.id: paper.aliases for paper in exam.papers})
        self._fingerprints = exam.fingerprints
        self.stored = self._loaded(folder / SCRIPTS_FILE) if (folder / SCRIPTS_FILE).exists() else Sources()

    def read(self, files: Sequence[Path], add: bool, encoding: str | None) -> Sources:
        """`files` take the place of the stored sources, unless there are none or they are to be added."""
        for file in files:
            self._refuse_exam_files(file)
        named = [source for file in files for source in self._named(file, encoding)]
        paths = {source.path for source in named}
        if len(files) + add > 1 and KEY_FILE in paths:
            self._notices.append(
                f"{self._folder / KEY_FILE} is among the answer files. "
                "It gives full marks to every student, present or not. Leave it out."
            )
        if files and not add:
            return Sources((*self._left_out(paths), *named))
        kept = [_rest(each, named) if each.path in paths else self._refreshed(each) for each in self.stored.files]
        new = [self._read(path, encoding) for path in self._own_files(paths | {each.path for each in kept})]
        # Of two attempts the last given counts, and a grid that nobody named must not displace a script.
        grids, scanned = ([each for each in new if (each.path == SCANNED_FILE) is wanted] for wanted in (False, True))
        return Sources(tuple(each for each in (*grids, *kept, *scanned, *named) if each.path or each.scripts))

    def save(self, sources: Sources) -> Path | None:
        """Returns the copy of the stored scripts that is made before any of them is dropped or changed."""
        present, earlier = set(map(_content, sources.scripts)), None
        if not present.issuperset(map(_content, self.stored.scripts)):
            write_stored(earlier := self._folder.unused(_EARLIER + "/scripts-{}.json"), self.stored)
        write_stored(self._folder / SCRIPTS_FILE, sources)
        return earlier

    def _name(self, file: Path) -> str:
        path, home = file.resolve(), self._folder.path.resolve()
        return path.relative_to(home).as_posix() if path.is_relative_to(home) else str(path)

    def _own_files(self, known: Collection[str]) -> list[Path]:
        found = (path for pattern in (*_GRIDS, SCANNED_FILE) for path in sorted(self._folder.path.glob(pattern)))
        return [path for path in found if path.name not in known]

    def _left_out(self, named: Collection[str]) -> Iterator[Source]:
        """An empty grid is noted, so that it is opened again only when it changes."""
        for path in self._own_files(named):
            if path.name == SCANNED_FILE or holds_answers(path):
                self._notices.append(
                    f"{path} was not named, so its answers were left out. Name it too, or run again with no file."
                )
            else:
                yield Source(path.name, _digest(path), ())

    def _read(self, file: Path, encoding: str | None, earlier: Sequence[Script] = ()) -> Source:
        """A script that is mostly one of the `earlier` ones is still for the paper that that one was for."""
        digest = _digest(file)
        found = read_scripts([file], self._exam.labels, encoding)
        is_empty_grid = not found.scripts and any(map(file.match, _GRIDS)) and not holds_answers(file)
        self._notices += [] if is_empty_grid else found.notices
        same = _same_scripts(found.scripts, earlier)
        scripts = (self._stamped(new, old.fingerprint if old else "") for new, old in same)
        return Source(self._name(file), digest, tuple(scripts), encoding)

    def _stamped(self, script: Script, fingerprint: str) -> Script:
        paper = self._papers.find(script.paper or script.student).student or ""
        return replace(script, fingerprint=script.fingerprint or fingerprint or self._fingerprints.get(paper, ""))

    def _named(self, file: Path, encoding: str | None) -> Sequence[Source]:
        if self._name(file) == SCRIPTS_FILE or self._name(file.parent) == _EARLIER:
            return [
                each if each.path and each.digest == _digest(self._folder / each.path) else replace(each, path="")
                for each in self._loaded(file).files
            ]
        source = self._read(file, encoding)
        same = _same_scripts(source.scripts, self.stored.scripts)
        if moved := [new for new, old in same if old and old.fingerprint not in ("", new.fingerprint)]:
            self._notices.append(
                f"{file}: these answers seem to be for another exam. The papers of {len(moved)} of its students, such "
                f"as {moved[0].student}, have been replaced since the same answers were marked."
            )
        return [source]

    def _refreshed(self, source: Source) -> Source:
        """A file in the exam's folder is read again. One elsewhere may by now hold the answers to another exam."""
        file = self._folder / source.path
        if not source.path or (digest := _digest(file)) in ("", source.digest):
            return source
        if source.path == SCANNED_FILE or (source.digest and not Path(source.path).is_absolute()):
            return self._read(file, source.encoding, source.scripts)
        if self._holds(file, source):
            return replace(source, digest=digest)
        self._notices.append(
            f"{file} has changed since it was marked, and was not read again. "
            f"To mark what it holds now: mlexam grade {self._folder} {file} --add"
        )
        return source

    def _holds(self, file: Path, source: Source) -> bool:
        try:
            scripts = read_scripts([file], self._exam.labels, source.encoding).scripts
        except MlexamError:
            return False
        return list(map(_content, scripts)) == list(map(_content, source.scripts))

    def _loaded(self, path: Path) -> Sources:
        stored: Sources | list[Script] = read_stored(path, Sources | list[Script], "Name the answer files again.")  # type: ignore[arg-type]
        if isinstance(stored, Sources):
            return stored
        by_file = defaultdict(list)
        for script in stored:
            is_replaced = self._replaced.find(script.student).student
            by_file[script.source].append(self._stamped(script, OTHER_DATA if is_replaced else ""))
        return Sources(tuple(Source(self._located(file), "", tuple(scripts)) for file, scripts in by_file.items()))

    def _located(self, written: str) -> str:
        """Format 1 names a file as it was typed, in an unknown directory and on any system."""
        places = self._folder / PureWindowsPath(written).name, Path(written)
        return next((self._name(path) for path in places if path.is_file()), "")

    def _refuse_exam_files(self, file: Path) -> None:
        """Keys and marks are laid out as answers are, and would take the place of the students' own."""
        path = file.resolve()
        if any(map(_is_exam, path.rglob(EXAM_FILE))):
            raise MlexamError(f"{file} holds an exam, with its keys. Name one exam's folder, then files of answers.")
        if path.name == KEY_FILE and self._name(file) != KEY_FILE and _is_exam(path.with_name(EXAM_FILE)):
            raise MlexamError(f"{file} holds the keys of another exam. Name only the files of answers.")
        results = path.parent if path.name in _MARK_LISTS else path
        if results.name == RESULTS and _is_exam(results.with_name(EXAM_FILE)):
            raise MlexamError(f"{file} holds marks, not answers. To mark the same answers again, name no file.")


def _is_exam(path: Path) -> bool:
    """A student's file may be called exam.json too."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"format"' in (start := file.read(200)) and b'"seed"' in start


def _digest(path: Path) -> str:
    """Empty if there is nothing at `path`."""
    return files_digest(filter(Path.is_file, [path, *path.rglob("*")])) if path.exists() else ""


def _content(script: Script) -> tuple[object, ...]:
    return script.student, script.paper, tuple(script.answers.items()), script.quiz_responses


def _rest(source: Source, named: Sequence[Source]) -> Source:
    """The scripts of a file that is added again, for the students whom it no longer has."""
    students = {script.student for each in named if each.path == source.path for script in each.scripts}
    return Source("", "", tuple(script for script in source.scripts if script.student not in students))


def _same_scripts(scripts: Sequence[Script], earlier: Sequence[Script]) -> Iterator[tuple[Script, Script | None]]:
    """Each script, with its student's earlier one if at least half of that one's answers are still there."""
    by_student = {script.student: script for script in earlier}
    for script in scripts:
        old = by_student.get(script.student)
        same = [script.answers.get(label) == text for label, text in old.answers.items() if text] if old else []
        yield script, old if same and 2 * sum(same) >= len(same) else None
