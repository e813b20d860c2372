"""What a run of `scan_sheets` has to tell."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlexam.scan.grid import SCANNED_FILE, Sitting, sittings
from mlexam.scan.pile import Page, Pile
from mlexam.scan.store import Script
from mlexam.scan.transcript import DOUBTFUL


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
    unassigned: tuple[Sitting, ...]
    notices: tuple[str, ...]


def report_on(
    pile: Pile, scripts: Mapping[str, Script], new_pages: int, skipped: Sequence[str], edited: Path | None
) -> ScanReport:
    answers = [answer for script in scripts.values() for answer in script.answers.values()]
    numbered = sittings(pile, scripts)
    present = {*pile.copies, *(sitting.student for sitting in numbered)}
    kept = f"{SCANNED_FILE} had been edited, and is kept as {edited}. Make corrections in `mlexam review`: they last."
    report = ScanReport(
        file=pile.store.directory / SCANNED_FILE,
        new_pages=new_pages,
        pages=tuple(pile.pages),
        papers=len(scripts),
        answers=len(answers),
        doubtful=sum(answer.startswith(DOUBTFUL) for answer in answers),
        missing=tuple(
            (paper, number)
            for paper in scripts
            for number in range(1, pile.layout.pages + 1)
            if number not in pile.copies[paper]
        ),
        absent=tuple(paper.id for paper in pile.exam.papers if paper.id not in present and not paper.spare),
        blank=tuple(paper for paper, script in scripts.items() if script.is_blank),
        unassigned=tuple(sitting for sitting in numbered if sitting.student is None),
        notices=(*skipped, *[kept] * bool(edited)),
    )
    return replace(report, notices=(*report.notices, *_loose_ends(report)))


def _loose_ends(report: ScanReport) -> Iterator[str]:
    troubled = defaultdict(list)
    for page in report.pages:
        if page.is_stray:
            troubled[page.source, page.status, page.reason].append(str(page.number))
    for (source, status, reason), numbers in troubled.items():
        yield f"{source}, page{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {status}. {reason}"
    for paper, number in report.missing:
        yield f"Page {number} of the answer sheets of paper {paper} is missing. Its answers wait for review."
    if report.absent:
        yield f"No answer sheet has been scanned for: {', '.join(report.absent)}."
    if report.blank:
        yield (
            f"No answer is written on the sheets of: {', '.join(report.blank)}. They will get 0. "
            "Answers on the question pages can be typed in `mlexam review`."
        )
    if report.unassigned:
        papers = ", ".join(sitting.paper for sitting in report.unassigned)
        yield f"It is not known who sat paper {papers}. Give --roster, or assign the student in `mlexam review`."
