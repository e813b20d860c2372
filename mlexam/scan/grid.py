"""Brings `scanned.csv` and the crops up to date with the pages and the decisions."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.parallel import in_parallel
from mlexam.progress import Progress, silent
from mlexam.scan.pile import Pile
from mlexam.scan.scripts import Bundle, write_script
from mlexam.scan.store import Script, load
from mlexam.scan.students import identify
from mlexam.sheets.code import digest

SCANNED_FILE = "scanned.csv"


@dataclass(frozen=True)
class Sitting:
    """A numbered paper that was scanned. `student` is None until it is known; `written` is the id as it was read."""

    paper: str
    student: str | None
    written: str
    crop: Path | None
    decided: bool


def update_scripts(pile: Pile, jobs: int = 1, progress: Progress = silent) -> None:
    """Judges again only the papers whose pages have changed."""
    for paper in pile.papers.keys() - pile.copies.keys():
        if pile.store.script_file(paper).exists():
            shutil.rmtree(pile.store.crop(paper, "").parent, ignore_errors=True)
            pile.store.script_file(paper).unlink()
    stale = [paper for paper in pile.copies if _script(pile, paper) is None]
    bundles = (
        Bundle(
            paper=paper,
            copies=pile.copies[paper],
            basis=_basis(pile, paper),
            instances=pile.exam.variants[pile.papers[paper].variant],
            questions=pile.exam.questions,
            template_files=pile.template_files,
            strict=pile.decisions.strict,
            store=pile.store,
            layout=pile.layout,
            language=pile.exam.front.language,
        )
        for paper in stale
    )
    for done, _ in enumerate(in_parallel(write_script, bundles, jobs), 1):
        progress("Checking answers", done, len(stale))


def current_scripts(pile: Pile) -> dict[str, Script]:
    """Without numbered papers that nobody used, which are often scanned with the rest."""
    scripts = {paper: script for paper in pile.papers if paper in pile.copies and (script := _script(pile, paper))}
    return {paper: script for paper, script in scripts.items() if not _is_unused(pile, paper, script)}


def sittings(pile: Pile, scripts: Mapping[str, Script]) -> list[Sitting]:
    numbered = {paper: script.student for paper, script in scripts.items() if pile.papers[paper].numbered}
    written = {paper: transcript for paper, transcript in numbered.items() if transcript}
    # Who has handed in their own paper is not taken to have sat a spare one as well, unless a person says so.
    taken = {paper: paper for paper in scripts.keys() - numbered.keys()} | pile.decisions.students
    students = identify(written, pile.class_list, taken)
    return [
        Sitting(
            paper,
            students.get(paper),
            "".join(transcript.likeliest) if transcript else "",
            pile.store.crop(paper, "") if transcript else None,
            paper in pile.decisions.students,
        )
        for paper, transcript in numbered.items()
    ]


def write_grid(pile: Pile, scripts: Mapping[str, Script]) -> Path | None:
    """Returns where the old file was kept, if somebody had changed it."""
    content = csv_text(_rows(pile, scripts)).encode()
    path, as_written = pile.store.directory / SCANNED_FILE, pile.store.folder / "as-written.csv"
    kept = None
    if path.exists() and path.read_bytes() not in (content, as_written.exists() and as_written.read_bytes()):
        names = (pile.store.folder / f"edited-{number}.csv" for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_atomically(kept, path.read_bytes())
    write_atomically(path, content)
    write_atomically(as_written, content)
    return kept


def _rows(pile: Pile, scripts: Mapping[str, Script]) -> Iterator[list[str]]:
    """A numbered paper stands under its own number until its student is known."""
    students = {sitting.paper: sitting.student or sitting.paper for sitting in sittings(pile, scripts)}
    labels = pile.exam.labels
    yield ["student", *["paper"] * bool(students), *labels]
    for paper, script in scripts.items():
        sat = [paper if paper in students else ""] * bool(students)
        yield [students.get(paper, paper), *sat, *(script.answers[label] for label in labels)]


def _is_unused(pile: Pile, paper: str, script: Script) -> bool:
    claimed = paper in pile.decisions.students or (script.student and script.student.is_written)
    return pile.papers[paper].numbered and script.is_blank and not claimed


def _script(pile: Pile, paper: str) -> Script | None:
    path = pile.store.script_file(paper)
    script = load(path, Script) if path.exists() else None
    return script if script and script.basis == _basis(pile, paper) else None


def _basis(pile: Pile, paper: str) -> str:
    return digest(json.dumps([pile.rules, pile.papers[paper].variant, pile.copies[paper]]), 24)
