"""How the class did, on a page that names no student, and a second page with the students behind its counts."""

from collections import Counter
from functools import cache
from statistics import fmean, median, stdev
from typing import SupportsFloat
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import Marks
from mlexam.grader.reports import analysis
from mlexam.grader.reports.folder import CLASS_REPORT, REPORT_STUDENTS, feedback_name
from mlexam.grader.scheme import Scheme

BINS = 10
_STATUSES = {
    Status.CORRECT: "Right",
    Status.FOLLOW_THROUGH: "Follows through",
    Status.IMPRECISE: "Rounded short",
    Status.PARTIAL: "Partly right",
    Status.WRONG: "Wrong",
    Status.BLANK: "Blank",
    Status.REVIEW: "In review",
}


def class_report(scheme: Scheme, marks: Marks, feedback_format: str) -> dict[str, str]:
    """The two pages, by file name."""
    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters |= {"points": _points, "percent": _percent, "decimal": _decimal}
    pages.filters["feedback"] = cache(lambda id: quote(feedback_name(id, feedback_format)))
    students = marks.students if scheme.max_points else ()
    totals = [student.points for student in students]
    spread = stdev(totals) if len(totals) > 1 else None
    seen = {mark.status for student in students for mark in student.parts.values()}
    values = {
        "scheme": scheme,
        "marks": marks,
        "analysis": analysis.Analysis(scheme, students),
        "limits": analysis,
        "students_page": REPORT_STUDENTS,
        "scores": totals and (fmean(totals), median(totals), spread, min(totals), max(totals)),
        # A bar holds its lower edge, and the last one full marks.
        "bars": Counter(min(int(round(BINS * each.points / each.max_points, 7)), BINS - 1) for each in students),
        "statuses": {status: name for status, name in _STATUSES.items() if status in seen},
        "grades": Counter(student.grade for student in students),
    }
    return {name: pages.get_template(name).render(values) for name in (CLASS_REPORT, REPORT_STUDENTS)}


def _points(points: SupportsFloat | None) -> str:
    return "–" if points is None else f"{round(float(points), 2):zg}"


def _percent(share: SupportsFloat | None) -> str:
    return "–" if share is None else f"{float(share):z.0%}"


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:z.2f}".replace("-", "−")
