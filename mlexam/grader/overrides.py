"""`overrides.csv`: a lecturer's decisions on single answers. No command discards a row that it did not add."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from mlexam.core.typed import read_number
from mlexam.errors import MlexamError, Unreadable, suggestion
from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text, read_tables

OVERRIDES_FILE = "overrides.csv"
COLUMNS = ("student", "part", "points", "reading", "reason")

_SYNONYMS = {"id": "student", "student id": "student", "answer": "reading", "marks": "points", "comment": "reason"}


@dataclass(frozen=True)
class Override:
    """`reading` is marked in place of what was typed. `points` replace the mark. `place` is its row in the file."""

    student: str
    part: str
    points: Fraction | None = None
    reading: str | None = None
    reason: str = ""
    place: str = ""


def read_overrides(folder: Path) -> list[Override]:
    """In file order. A row that decides nothing is passed over, so the review list can be pasted in whole."""
    overrides = []
    for place, cells in _rows(folder)[1]:
        student, part, points, reading, reason = (cells.get(column, "") for column in COLUMNS)
        if not (points or reading):
            continue
        if not (student and part):
            raise MlexamError(f"{place}: a decision needs a student and a part.")
        try:
            awarded = read_number(points, ",").value if points else None
        except Unreadable:
            raise MlexamError(f"{place}: the points '{points}' are not a number.") from None
        overrides.append(Override(student, part.casefold(), awarded, reading or None, reason, place))
    return overrides


def add_overrides(folder: Path, overrides: Iterable[Override]) -> None:
    """Append decisions. Of several on one answer the last counts. Hold the folder's lock."""
    header, rows = _rows(folder)
    added = [
        dict(zip(COLUMNS, (o.student, o.part, _points_text(o.points), o.reading or "", o.reason), strict=True))
        for o in overrides
    ]
    _write(folder, header, [*(cells for _, cells in rows), *added])


def withdraw_overrides(folder: Path, answers: Iterable[tuple[str, str]]) -> None:
    """Remove the last row for each student and part, so that the one before it counts again. Hold the lock."""
    header, rows = _rows(folder)
    kept = [cells for _, cells in rows]
    for student, part in answers:
        mine = [
            n
            for n, cells in enumerate(kept)
            if (cells.get("student"), cells.get("part", "").casefold()) == (student, part)
        ]
        if mine:
            del kept[mine[-1]]
    _write(folder, header, kept)


def _points_text(points: Fraction | None) -> str:
    # A spreadsheet would turn 1/2 into a date.
    return "" if points is None else f"{float(points):.12g}"


def _column(heading: str) -> str:
    folded = heading.strip().casefold()
    return folded if folded in COLUMNS else _SYNONYMS.get(folded, heading)


def _rows(folder: Path) -> tuple[list[str], list[tuple[str, dict[str, str]]]]:
    path = folder / OVERRIDES_FILE
    tables = (
        read_tables(path, is_heading=lambda cell: _column(cell) in COLUMNS)
        if path.is_file() and path.stat().st_size
        else []
    )
    if not tables or not tables[0].rows:
        return list(COLUMNS), []
    table = tables[0]
    top = next((row for row in table.rows if {"student", "part"} <= set(map(_column, row.cells))), None)
    if top is None:
        raise MlexamError(f"{path} needs a header row: {','.join(COLUMNS)}")
    header = [_column(cell) or f"column {number}" for number, cell in enumerate(top.cells, 1)]
    if not {"points", "reading"} & set(header):
        nearest = suggestion(header[-1], COLUMNS)
        raise MlexamError(f"{table.place(top)}: there is no column 'points' or 'reading'. {nearest}")
    rows = []
    for row in (row for row in table.rows if row.number > top.number and row.cells != top.cells):
        if any(row.cells[len(header) :]):
            raise MlexamError(f"{table.place(row)} has more cells than the header. Put text with commas in quotes.")
        rows.append((table.place(row), dict(zip(header, row.cells, strict=False))))
    return [*header, *(column for column in COLUMNS if column not in header)], rows


def _write(folder: Path, header: Sequence[str], rows: Iterable[Mapping[str, str]]) -> None:
    lines = ([cells.get(column, "") for column in header] for cells in rows)
    write_atomically(folder / OVERRIDES_FILE, csv_text([header, *lines]))
