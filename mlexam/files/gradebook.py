"""Filling marks into a lecturer's own Moodle or Canvas gradebook export, so that it can be imported again."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.headings import IDENTIFYING, NAMING, Role, named_role, role_of, squeezed
from mlexam.files.identity import Directory, is_e_notation, is_email
from mlexam.files.roster import is_platform_row
from mlexam.files.roster_layout import Column, Layout
from mlexam.files.tables import Row, csv_text, read_tables

# As many as Moodle stores.
_DECIMALS = 5
_CANVAS_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_POINTS_POSSIBLE = "    Points Possible"
# "Midterm (5501)" in Canvas, "Quiz: Midterm (Real)" in Moodle.
_ITEM = re.compile(r"(?:[^:]+: )??(?P<title>.+) \((?P<kind>[^()]+)\)")
_NOT_POINTS = {"percentage", "letter", "feedback", "prozent", "note", "pourcentage", "porcentaje"}


def fill_gradebook(
    export_path: Path | str,
    marks: Mapping[str, Fraction],
    column: str,
    max_points: Fraction,
    aliases: Mapping[str, Iterable[str]] | None = None,
    encoding: str | None = None,
) -> tuple[bytes, list[str]]:
    """The export as UTF-8 CSV with `marks` under `column`, which is added if it is new, and notices.

    `column` is a heading or an item's title. The rows of students without a mark stay as they are.
    """
    layout = _gradebook(export_path, encoding)
    headings = [held.heading for held in layout.columns]
    is_canvas = {"ID", "Section"} <= set(headings)
    if is_canvas and _CANVAS_TOTAL.search(column):
        raise MlexamError(f"Canvas would take a column '{column}' for one of its totals. Choose another title.")
    notices: list[str] = []
    directory = Directory(dict.fromkeys(marks, ()) | dict(aliases or {}))
    rows = {row: [row.cell(index) for index in range(len(headings))] for row in layout.rows}
    target = _existing_column(layout, column)
    if target is None:
        target = _new_column(headings, is_canvas)
        for cells in (headings, *rows.values()):
            cells.insert(target, column if cells is headings else "")
        notices.append(f"{export_path} has no item '{column}', so a column was added, out of {_number(max_points)}.")
    for row in filter(is_platform_row, rows):
        _points_possible(rows[row], target, max_points, notices)
    found = _rows_of_students(layout, _identifying_columns(layout), directory, notices)
    for student, points in marks.items():
        if own := found.get(student):
            rows[own][target] = _grade(rows[own][target], _number(points), layout.table.place(own), notices)
    _report_missing([student for student in marks if student not in found], len(marks), layout, notices)
    table = [headings, *rows.values()]
    if not is_canvas and _is_download_time(layout.columns[-1]):
        # Moodle refuses the import if anything was regraded since this time.
        for cells in table:
            del cells[layout.columns[-1].index]
    delimiter = layout.table.delimiter if layout.table.delimiter in (",", ";", "\t") else ","
    return csv_text(table, delimiter).encode(), notices


def _gradebook(path: Path | str, encoding: str | None) -> Layout:
    for table in read_tables(path, encoding, role_of):
        layout = Layout.of(table)
        if layout.header and layout.rows:
            return layout
    raise MlexamError(f"{path} is not a gradebook export: it needs a header, and a row for each student.")


def _existing_column(layout: Layout, wanted: str) -> int | None:
    exact = [column for column in layout.columns if column.heading.casefold() == wanted.strip().casefold()]
    found = exact or [column for column in layout.columns if squeezed(wanted) in _titles(column.heading)]
    if len(found) > 1:
        headings = " or ".join(f"'{column.heading}'" for column in found)
        raise MlexamError(f"{layout.table.source}: '{wanted}' could be {headings}. Give the whole heading.")
    if found and named_role(found[0].heading) in (*IDENTIFYING, *NAMING):
        raise MlexamError(f"{layout.table.source}: '{wanted}' says who the students are. Name a column for marks.")
    return found[0].index if found else None


def _titles(heading: str) -> set[str]:
    item = _ITEM.fullmatch(heading)
    if not item or item["kind"].casefold() in _NOT_POINTS:
        return set()
    return {squeezed(item["title"]), squeezed(item["title"].partition(": ")[2])} - {""}


def _new_column(headings: list[str], is_canvas: bool) -> int:
    """Where a new item goes. Canvas wants its totals last."""
    if not is_canvas:
        return len(headings)
    return next((index for index, heading in enumerate(headings) if _CANVAS_TOTAL.search(heading)), len(headings))


def _identifying_columns(layout: Layout) -> list[Column]:
    """The most telling first. Never names: a mark must not go to a namesake from another course."""
    headed = layout.with_role(Role.STUDENT_ID, Role.LOGIN, Role.EMAIL, Role.ID)
    addresses = [column for column in layout.columns if column.role is None and column.mostly(is_email)]
    return headed + addresses or [layout.id_column()]


def _rows_of_students(
    layout: Layout, columns: list[Column], directory: Directory, notices: list[str]
) -> dict[str, Row]:
    """Each student's one row. Surer matches come first, so that a likeness never takes another student's place."""
    matches = [
        (match, row, written)
        for column in columns
        for row in layout.rows
        if (written := row.cell(column.index)) and (match := directory.find(written)).student
        # A platform's own number says nothing about an id that it merely resembles.
        if not (match.repaired and column.role is Role.ID and column is not columns[0])
    ]
    found: dict[str, Row] = {}
    taken = set()
    for match, row, _ in sorted(matches, key=lambda candidate: candidate[0].repaired):
        if match.student and match.student not in found and row.number not in taken:
            found[match.student] = row
            taken.add(row.number)
    altered = [
        (row, written) for match, row, written in matches if match.repaired and found.get(match.students[0]) is row
    ]
    altered += [(row, cell) for row in layout.rows if is_e_notation(cell := row.cell(columns[0].index))]
    notices += (
        f"{layout.table.place(row)}: a spreadsheet has altered the id '{written}', so the import may not find this "
        "student. Export the gradebook again, and use it without saving it."
        for row, written in altered
    )
    return found


def _points_possible(cells: list[str], target: int, max_points: Fraction, notices: list[str]) -> None:
    if cells[0] != _POINTS_POSSIBLE.strip():
        return
    cells[0] = _POINTS_POSSIBLE
    cells[target] = cells[target] or _number(max_points)
    if not _is_same(cells[target], _number(max_points)):
        notices.append(
            f"The gradebook's item is out of {cells[target]} and the exam out of {_number(max_points)}. "
            "The marks were not scaled: change the item's points before importing."
        )


def _grade(old: str, new: str, place: str, notices: list[str]) -> str:
    if old.upper() == "EX":
        notices.append(f"{place}: the student is excused, so the mark of {new} was not entered.")
        return old
    if old not in ("", "-") and not _is_same(old, new):
        notices.append(f"{place}: {new} replaces the earlier grade of {old}.")
    return new


def _report_missing(missing: list[str], marked: int, layout: Layout, notices: list[str]) -> None:
    if missing and len(missing) == marked:
        raise MlexamError(
            f"{layout.table.source} lists none of the marked students, such as '{missing[0]}'. "
            "Export this course's gradebook with its ids or e-mail addresses."
        )
    if missing:
        notices.append(f"{layout.table.source} has no row for {', '.join(missing)}. Enter those marks by hand.")


def _is_download_time(column: Column) -> bool:
    """Moodle's "Last downloaded from this course", whose heading follows the user's language."""
    return column.role is None and column.mostly(lambda cell: bool(re.fullmatch(r"[12]\d{9}", cell)))


def _is_same(written: str, number: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)?", written)) and Decimal(written.replace(",", ".")) == Decimal(number)


def _number(points: Fraction) -> str:
    """Rounded half up, and with a point, which both platforms read in every language."""
    units = math.floor(Fraction(points) * 10**_DECIMALS + Fraction(1, 2))
    return f"{Decimal(units).scaleb(-_DECIMALS).normalize():f}"
