"""The summary of a marking run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

import click

from mlexam.cli._terminal import warn
from mlexam.grader.marks import MarkChange, Marks
from mlexam.grader.reports.folder import CLASS_REPORT, FEEDBACK, FEEDBACK_ZIP, GRADEBOOK

SHOWN = 15
REVIEW_SHOWN = 5
_TEXT_SHOWN = 40


def print_summary(marks: Marks, folder: Path, brief: bool = False) -> None:
    """When `brief`, standard output is left to the JSON."""
    results = folder / "results"
    warn(_review_summary(marks, results / "review.csv"))
    if brief:
        return
    lines = [*_totals(marks)]
    if marks.absent:
        lines.append(
            f"Absent ({len(marks.absent)}): {', '.join(marks.absent[:SHOWN])}{', ...' * (len(marks.absent) > SHOWN)}"
        )
    if late := [student.id for student in marks.students if student.late]:
        lines.append(f"Late ({len(late)}): {', '.join(late[:SHOWN])}{', ...' * (len(late) > SHOWN)}")
    if marks.changes:
        lines.append("Changed since the last run:")
        lines += (f"  {line}" for line in _first(list(map(_change, marks.changes)), results / "changes.csv"))
    if waiting := sum(student.provisional for student in marks.students):
        lines.append(f"{waiting} of the totals are provisional. Decide with: mlexam review {folder}")
    lines.append(f"The marks are in {results}.")
    written = {
        CLASS_REPORT: "Class report",
        FEEDBACK: "Students' feedback",
        GRADEBOOK: "Gradebook to import",
        FEEDBACK_ZIP: "Feedback to upload to Moodle",
    }
    lines += (f"  {what}: {results / name}" for name, what in written.items() if (results / name).exists())
    click.echo("\n".join(lines))


def _totals(marks: Marks) -> Iterator[str]:
    totals = [student.points for student in marks.students]
    if not totals:
        yield "No script was marked."
        return
    most = marks.students[0].max_points
    yield (
        f"Marked {len(totals)} script{'s' * (len(totals) != 1)} out of {most:g} point{'s' * (most != 1)}: "
        f"mean {fmean(totals):.1f}, median {round(median(totals), 2):g}, "
        f"from {round(min(totals), 2):g} to {round(max(totals), 2):g}."
    )
    statuses = Counter(part.status for student in marks.students for part in student.parts.values())
    yield (
        "Answers: " + ", ".join(f"{count} {status.replace('_', '-')}" for status, count in statuses.most_common()) + "."
    )
    if len(totals) <= SHOWN:
        width = max(len(student.id) for student in marks.students)
        for student in marks.students:
            yield f"  {student.id:<{width}}  {round(student.points, 2):>6g}{' (provisional)' * student.provisional}"


def _review_summary(marks: Marks, listing: Path) -> Iterator[str]:
    """A count and a few examples, of as many different causes as there are."""
    waiting = [
        (student.id, label, part)
        for student in marks.students
        for label, part in student.parts.items()
        if part.status == "review"
    ]
    if not waiting:
        return
    by_cause = {part.reason: position for position, (_, _, part) in reversed(list(enumerate(waiting)))}
    chosen = list(dict.fromkeys([*sorted(by_cause.values()), *range(len(waiting))]))[:REVIEW_SHOWN]
    lines = [f"{len(waiting)} answer{'s' * (len(waiting) != 1)} for review, listed in {listing}:"]
    for student, label, part in (waiting[position] for position in sorted(chosen)):
        typed, key = _quoted(part.reading or part.typed), _quoted(part.key)
        lines.append(f"  {student} {label}: typed {typed}, key {key}. {part.reason}")
    yield "\n".join(lines + [f"  and {len(waiting) - len(chosen)} more"] * (len(waiting) > len(chosen)))


def _quoted(text: str) -> str:
    return repr(text[:_TEXT_SHOWN] + "..." * (len(text) > _TEXT_SHOWN))


def _change(change: MarkChange) -> str:
    if change.before is None or change.after is None:
        return f"{change.student}: " + ("has no script now" if change.after is None else f"new, {change.after:g}")
    difference = round(change.after - change.before, 2)
    head = f"{change.student}: {change.before:g} -> {change.after:g} ({difference:+g}) in {', '.join(change.parts)}"
    return "\n    ".join((head, *change.lines))


def _first(lines: Sequence[str], rest: Path) -> list[str]:
    return [*lines[:SHOWN], *[f"and {len(lines) - SHOWN} more in {rest}"] * (len(lines) > SHOWN)]
