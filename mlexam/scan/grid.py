"""Brings `scanned.csv` and the crops up to date with the pages and the decisions."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.frozen.model import digest
from mlexam.frozen.store import SCANNED_FILE, SCANS, write_stored
from mlexam.grader.scanned_scripts import SCRIPTS_FILE, ScannedScript, ScannedScripts, ScriptPicture
from mlexam.parallel import in_parallel
from mlexam.progress import Progress, silent
from mlexam.scan.scanned_pages import ScannedPages
from mlexam.scan.scripts import Bundle, write_script
from mlexam.scan.store import PaperReading, load
from mlexam.scan.students import identify


@dataclass(frozen=True)
class ScannedPaper:
    """A numbered paper that was scanned. `student` is None until it is known; `written` is the id as it was read."""

    paper: str
    student: str | None
    written: str
    crop: Path | None
    decided: bool


def update_scripts(scans: ScannedPages, jobs: int = 1, progress: Progress = silent) -> None:
    """Judges again only the papers whose pages have changed."""
    for paper in scans.papers.keys() - scans.copies.keys():
        if scans.store.script_file(paper).exists():
            shutil.rmtree(scans.store.crop(paper, "").parent, ignore_errors=True)
            scans.store.script_file(paper).unlink()
    stale = [paper for paper in scans.copies if _script(scans, paper) is None]
    bundles = (
        Bundle(
            paper=paper,
            copies=scans.copies[paper],
            basis=_basis(scans, paper),
            instances=scans.exam.variants[scans.papers[paper].variant],
            questions=scans.exam.questions,
            template_files=scans.template_files,
            strict=scans.decisions.strict,
            store=scans.store,
            layout=scans.printed[paper],
            language=scans.exam.front.language,
        )
        for paper in stale
    )
    for done, _ in enumerate(in_parallel(write_script, bundles, jobs), 1):
        progress("Checking answers", done, len(stale))


def current_scripts(scans: ScannedPages) -> dict[str, PaperReading]:
    """Without numbered papers that nobody used, which are often scanned with the rest."""
    scripts = {paper: script for paper in scans.papers if paper in scans.copies and (script := _script(scans, paper))}
    return {paper: script for paper, script in scripts.items() if not _is_unused(scans, paper, script)}


def submissions(scans: ScannedPages, scripts: Mapping[str, PaperReading]) -> list[ScannedPaper]:
    numbered = {paper: script.student for paper, script in scripts.items() if scans.papers[paper].numbered}
    written = {paper: transcript for paper, transcript in numbered.items() if transcript}
    # Who has handed in their own paper is not taken to have sat a spare one as well, unless a person says so.
    taken = {paper: paper for paper in scripts.keys() - numbered.keys()} | scans.decisions.students
    students = identify(written, scans.class_list, taken)
    return [
        ScannedPaper(
            paper,
            students.get(paper),
            "".join(transcript.likeliest) if transcript else "",
            scans.store.crop(paper, "") if transcript else None,
            paper in scans.decisions.students,
        )
        for paper, transcript in numbered.items()
    ]


def write_grid(scans: ScannedPages, scripts: Mapping[str, PaperReading]) -> Path | None:
    """Returns where the old file was kept, if somebody had changed it."""
    content = csv_text(_rows(scans, scripts)).encode()
    path, as_written = scans.folder / SCANNED_FILE, scans.store.folder / "as-written.csv"
    kept = None
    if path.exists() and path.read_bytes() not in (content, as_written.exists() and as_written.read_bytes()):
        kept = scans.folder.unused(f"{SCANS}/edited-{{}}.csv")
        write_atomically(kept, path.read_bytes())
    listed = {paper: ScannedScript(_pictures(scans, paper), script.worked) for paper, script in scripts.items()}
    write_stored(scans.folder / SCRIPTS_FILE, ScannedScripts(listed))
    write_atomically(path, content)
    write_atomically(as_written, content)
    return kept


def _pictures(scans: ScannedPages, paper: str) -> tuple[ScriptPicture, ...]:
    return tuple(
        ScriptPicture(page.picture.stem, page.number, page.width, page.height, {s.label: s.frame for s in page.slots})
        for page in scans.script_pages(paper)
    )


def _rows(scans: ScannedPages, scripts: Mapping[str, PaperReading]) -> Iterator[list[str]]:
    """A numbered paper stands under its own number until its student is known."""
    students = {submission.paper: submission.student or submission.paper for submission in submissions(scans, scripts)}
    labels = scans.exam.labels
    yield ["student", *["paper"] * bool(students), *labels]
    for paper, script in scripts.items():
        sat = [paper if paper in students else ""] * bool(students)
        yield [students.get(paper, paper), *sat, *(script.answers[label] for label in labels)]


def _is_unused(scans: ScannedPages, paper: str, script: PaperReading) -> bool:
    claimed = paper in scans.decisions.students or (script.student and script.student.is_written)
    return scans.papers[paper].numbered and script.is_blank and not claimed


def _script(scans: ScannedPages, paper: str) -> PaperReading | None:
    path = scans.store.script_file(paper)
    script = load(path, PaperReading) if path.exists() else None
    return script if script and script.basis == _basis(scans, paper) else None


def _basis(scans: ScannedPages, paper: str) -> str:
    """Format 1 left out the fingerprint and the keys, and what it stored must stay valid."""
    own = scans.papers[paper]
    data = (
        []
        if own.coded_by_id
        else [scans.fingerprints[paper], *(each.keys for each in scans.exam.variants[own.variant])]
    )
    return digest(json.dumps([scans.rules, own.variant, scans.copies[paper], *data]), 24)
