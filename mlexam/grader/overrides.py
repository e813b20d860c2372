"""`overrides.csv`: a lecturer's decisions on single answers. No command discards a row that it did not add."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import Self

from mlexam.core.typed import read_number
from mlexam.errors import MlexamError, Unreadable, suggestion
from mlexam.files.answers.labels import plain_label
from mlexam.files.headings import words
from mlexam.files.storage import writing
from mlexam.files.tables import Row, Table, csv_text, delimited_table, is_shifted, plain_text
from mlexam.files.text import read_bytes
from mlexam.files.workbooks import is_workbook
from mlexam.frozen.store import OVERRIDES_FILE

COLUMNS = ("student", "part", "points", "reading", "reason")
TICKED = "ticked"
"""A further column, added with the first mark that is given by a rubric."""

_SYNONYMS = {
    "student": ("student id", "id"),
    "part": ("question",),
    "points": ("marks", "mark"),
    "reading": ("answer",),
    "reason": ("comment",),
}
_MISSPELLING = 0.8  # how alike a heading is to one that is missing
# Points are written as decimals, and 0.333333333333 must come back as a third.
_LARGEST_DENOMINATOR = 100_000
_UNSAVED = "Not saved"
_NO_TICKS = "none"


@dataclass(frozen=True, slots=True)
class Signature:
    """What the log knows of a row. If it was made on the marking pages, the part then had `out_of` points."""

    who: str
    when: str
    out_of: float | None = None


@dataclass(frozen=True)
class Override:
    """`reading` is marked in place of what was typed. `points` replace the mark. `place` is its row in the file.

    `ticks` are the positions of the rubric's items that apply. Without `points`, the mark is what they are worth now.
    """

    student: str
    part: str
    points: Fraction | None = None
    reading: str | None = None
    reason: str = ""
    place: str = field(default="", compare=False)
    ticks: tuple[int, ...] | None = None
    signature: Signature | None = None

    @property
    def gives_points(self) -> bool:
        return self.points is not None or self.ticks is not None


@dataclass(frozen=True, slots=True)
class _Line:
    cells: Sequence[str]
    override: Override | None = None
    is_header: bool = False


@dataclass(frozen=True)
class OverridesFile:
    """The file as it was read, with the changes made since. Its other rows and columns, and its delimiter, are kept.

    `stored` is what the file held when it was last read or saved.
    """

    path: Path
    stored: bytes = b""
    delimiter: str = ","
    columns: tuple[str, ...] = COLUMNS
    lines: tuple[_Line, ...] = (_Line(COLUMNS, is_header=True),)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / OVERRIDES_FILE
        stored = _content(path)
        if is_workbook(stored):
            raise MlexamError(f"{path} is a workbook under the name of a CSV file. Save it as CSV.")
        table = delimited_table(plain_text(stored, str(path), None), str(path), _is_heading)
        if not table.rows:
            return cls(path, stored)
        top = _header(table)
        named = _columns(top.cells)
        missing = tuple(column for column in COLUMNS if column not in named)
        lines = tuple(_lines(table, top, named, missing))
        return cls(path, stored, table.delimiter or ",", named + missing, lines)

    @property
    def overrides(self) -> list[Override]:
        """In file order. A row that decides nothing is passed over, so the review list can be pasted in whole."""
        return [line.override for line in self.lines if line.override]

    @property
    def added(self) -> Override:
        """The row that was just added, as it will be read."""
        if (row := self.lines[-1].override) is None:
            raise MlexamError(f"{_UNSAVED}: that decides nothing.")
        return row

    @property
    def is_current(self) -> bool:
        return _content(self.path) == self.stored

    def adding(self, override: Override) -> Self:
        """Of several decisions on one answer the last counts."""
        if override.ticks is not None and TICKED not in self.columns:
            lines = (replace(line, cells=(*line.cells, TICKED)) if line.is_header else line for line in self.lines)
            return replace(self, columns=(*self.columns, TICKED), lines=tuple(lines)).adding(override)
        # A spreadsheet would turn 1/2 into a date.
        points = "" if override.points is None else f"{float(override.points):.12g}"
        values = (override.student, override.part, points, override.reading or "", override.reason)
        by_column = dict(zip(COLUMNS, values, strict=True))
        if override.ticks is not None:
            by_column[TICKED] = "+".join(str(position + 1) for position in override.ticks) or _NO_TICKS
        text = csv_text([COLUMNS, [by_column.get(column, "") for column in self.columns]], self.delimiter)
        # The row is read back, so that it means here what it will mean to every later reader.
        table = delimited_table(plain_text(text.encode(), _UNSAVED, None), _UNSAVED, COLUMNS.__contains__)
        cells = table.rows[-1].cells
        return replace(self, lines=(*self.lines, _Line(cells, _override(self.columns, cells, _UNSAVED))))

    def withdrawing(self, row: Override) -> Self:
        """Without the last such `row`, so that the decision before it counts again."""
        rows = [line.override for line in self.lines]
        last = len(rows) - 1 - rows[::-1].index(replace(row, part=plain_label(row.part), signature=None))
        return replace(self, lines=self.lines[:last] + self.lines[last + 1 :])

    def save(self) -> Self:
        """Hold the folder's lock. An editor does not heed that, so a file that has changed meanwhile is left alone."""
        text = csv_text((line.cells for line in self.lines), self.delimiter)
        # Without a byte order mark, Excel takes UTF-8 for its own code page.
        content = text.encode("utf-8" if text.isascii() else "utf-8-sig")
        with writing(self.path, self._require_current) as stream:
            stream.write(content)
        return replace(self, stored=content)

    def _require_current(self) -> None:
        if not self.is_current:
            raise MlexamError(f"{_UNSAVED}: another program has just changed {self.path}. Try again.")


def read_overrides(folder: Path) -> list[Override]:
    return OverridesFile.read(folder).overrides


def read_points(text: str, place: str) -> Fraction:
    if "%" in text:
        raise MlexamError(f"{place}: '{text}' is a percentage. Write the points themselves.")
    try:
        return read_number(text, ",").value.limit_denominator(_LARGEST_DENOMINATOR)
    except Unreadable:
        raise MlexamError(
            f"{place}: the points '{text}' are not a number. Write a decimal, which no spreadsheet takes for a date."
        ) from None


def _content(path: Path) -> bytes:
    return read_bytes(path) if path.exists() else b""


def _columns(headings: Sequence[str]) -> tuple[str, ...]:
    """A synonym counts only where the proper heading is missing: beside `reading`, `answer` is what was typed."""
    folded, named = [" ".join(words(heading)) for heading in headings], list(headings)
    for column in COLUMNS:
        if found := next((name for name in (column, *_SYNONYMS[column]) if name in folded), None):
            named = [column if name == found else each for name, each in zip(folded, named, strict=True)]
    return tuple(named)


def _is_heading(cell: str) -> bool:
    return _columns([cell])[0] in COLUMNS


def _header(table: Table) -> Row:
    top = next((row for row in table.rows if {"student", "part"} <= set(_columns(row.cells))), None)
    if top is None:
        raise MlexamError(f"{table.source} needs a header row: {','.join(COLUMNS)}")
    named = _columns(top.cells)
    missing = [column for column in ("points", "reading") if column not in named]
    if len(missing) == 2:
        nearest = suggestion(top.cells[-1], COLUMNS)
        raise MlexamError(f"{table.place(top)}: there is no column 'points' or 'reading'. {nearest}")
    for heading in named:
        if meant := get_close_matches(heading.casefold(), missing, cutoff=_MISSPELLING):
            raise MlexamError(f"{table.place(top)}: the column '{heading}' would be ignored. Head it '{meant[0]}'.")
    return top


def _lines(table: Table, top: Row, named: Sequence[str], missing: Sequence[str]) -> Iterator[_Line]:
    for row in table.rows:
        if row.cells == top.cells:
            yield _Line((*top.cells, *missing), is_header=True)
        elif row.number < top.number or row.is_comment:
            yield _Line(row.cells)
        elif is_shifted(row, len(named), table.delimiter == ","):
            raise MlexamError(f"{table.place(row)} has more cells than the header. Put text with commas in quotes.")
        else:
            yield _Line(row.cells, _override(named, row.cells, table.place(row)))


def _override(columns: Sequence[str], cells: Sequence[str], place: str) -> Override | None:
    by_column = dict(zip(columns, cells, strict=False))
    student, part, points, reading, reason = (by_column.get(column, "") for column in COLUMNS)
    points = "" if points == "-" else points
    ticks = _ticks(by_column.get(TICKED, ""), place)
    if not (points or reading) and ticks is None:
        return None
    if not (student and part):
        raise MlexamError(f"{place}: a decision needs a student and a part.")
    awarded = read_points(points, place) if points else None
    return Override(student, plain_label(part), awarded, reading or None, reason, place, ticks)


def _ticks(cell: str, place: str) -> tuple[int, ...] | None:
    if not re.fullmatch(rf"(?i){_NO_TICKS}|([1-9]\d?([ +,;]+|$))*", cell):
        raise MlexamError(f"{place}: under '{TICKED}', write the numbers of the rubric's items, as in 1+3.")
    return tuple(sorted({int(number) - 1 for number in re.findall(r"\d+", cell)})) if cell else None
