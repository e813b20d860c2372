"""What a run of `scan_sheets` has to tell."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlexam.frozen.sheet import EXTRA_PAGE
from mlexam.frozen.store import SCANNED_FILE
from mlexam.scan.grid import ScannedPaper, submissions
from mlexam.scan.scanned_pages import Page, ScannedPages
from mlexam.scan.spelling import BLANK
from mlexam.scan.store import PaperReading
from mlexam.scan.transcript import DOUBTFUL

# Many blanks are at least this share of a script's answers, and at least this number.
_MANY_BLANKS = 0.25, 3


@dataclass(frozen=True)
class ScanReport:
    """The state after all runs so far; only `new_pages` is about the last. `notices` are the command's warnings.

    `missing` has the pages that scanned papers lack, as (paper, page number). `absent` papers have no page at all,
    and `blank` ones have no ink in any answer.
    """

    file: Path
    new_pages: int
    pages: tuple[Page, ...]
    papers: int
    answers: int
    doubtful: int
    missing: tuple[tuple[str, int], ...]
    absent: tuple[str, ...]
    blank: tuple[str, ...]
    unassigned: tuple[ScannedPaper, ...]
    notices: tuple[str, ...]


def report_on(
    scans: ScannedPages,
    scripts: Mapping[str, PaperReading],
    new_pages: int,
    skipped: Sequence[str],
    edited: Path | None,
) -> ScanReport:
    answers = [answer for script in scripts.values() for answer in script.answers.values()]
    numbered = submissions(scans, scripts)
    present = {*scans.copies, *(submission.student for submission in numbered)}
    kept = f"{SCANNED_FILE} had been edited, and is kept as {edited}. Make corrections in `mlexam review`: they last."
    report = ScanReport(
        file=scans.folder / SCANNED_FILE,
        new_pages=new_pages,
        pages=tuple(scans.pages),
        papers=len(scripts),
        answers=len(answers),
        doubtful=sum(answer.startswith(DOUBTFUL) for answer in answers),
        missing=tuple(
            (paper, number)
            for paper in scripts
            for number in scans.printed[paper].answer_pages
            if number not in scans.copies[paper]
        ),
        absent=tuple(paper.id for paper in scans.exam.papers if paper.id not in present and not paper.spare),
        blank=tuple(paper for paper, script in scripts.items() if script.is_blank),
        unassigned=tuple(submission for submission in numbered if submission.student is None),
        notices=(*scans.folder.notices, *skipped, *[kept] * bool(edited)),
    )
    return replace(report, notices=(*report.notices, *_loose_ends(report), *_many_blanks(scripts)))


def _many_blanks(scripts: Mapping[str, PaperReading]) -> Iterator[str]:
    share, least = _MANY_BLANKS
    counts = [
        f"{paper} ({blanks} of {len(script.answers)})"
        for paper, script in scripts.items()
        if max(share * len(script.answers), least) <= (blanks := [*script.answers.values()].count(BLANK))
        and not script.is_blank
    ]
    if counts:
        yield (
            f"Many answers are blank on the papers of: {', '.join(counts)}. Blanks get 0. "
            "Look at these papers for answers that were written elsewhere or that the scan lost, such as pale pencil. "
            "Type them in `mlexam review`."
        )


def _loose_ends(report: ScanReport) -> Iterator[str]:
    troubled = defaultdict(list)
    for page in report.pages:
        if page.is_stray:
            troubled[page.source, page.status, page.reason].append(str(page.number))
    for (source, status, reason), numbers in troubled.items():
        yield f"{source}, page{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {status}. {reason}"
    for paper, number in report.missing:
        yield f"Page {number} of paper {paper} is missing. Its answers wait for review."
    if extra := sorted({page.paper for page in report.pages if page.paper and page.page_number == EXTRA_PAGE}):
        yield f"Extra working was handed in with: {', '.join(extra)}. It is not read. See it in `mlexam review`."
    if report.absent:
        yield f"No page has been scanned for: {', '.join(report.absent)}."
    if report.blank:
        yield (
            f"No answer is written on the sheets of: {', '.join(report.blank)}. They will get 0. "
            "Answers on the question pages can be typed in `mlexam review`."
        )
    if report.unassigned:
        papers = ", ".join(submission.paper for submission in report.unassigned)
        yield f"It is not known who sat paper {papers}. Give --roster, or assign the student in `mlexam review`."
