"""Turning a lecturer's own gradebook export into a file that imports the marks of one item, and nothing else."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.exports import read_export, rows_of_students
from mlexam.files.headings import IDENTIFYING, WHOSE, is_canvas, named_role, squeezed
from mlexam.files.identity import is_email
from mlexam.files.roster_layout import Layout
from mlexam.files.tables import Column, Row, csv_text

# As many as Moodle stores.
_DECIMALS = 5
_REPLACED_SHOWN = 5


def fill_gradebook(
    export_path: Path | str,
    marks: Mapping[str, Fraction],
    column: str,
    max_points: Fraction,
    aliases: Mapping[str, Iterable[str]] | None = None,
    encoding: str | None = None,
) -> tuple[bytes, list[str]]:
    """UTF-8 CSV with `marks` under `column`, which is a heading or an item's title, and notices."""
    notices: list[str] = []
    layout = read_export(export_path, encoding, notices)
    books = (kind(layout, _number(max_points), notices) for kind in (_Canvas, _Brightspace, _Blackboard, _Moodle, _Any))
    book = next(book for book in books if book.is_recognised())
    item = book.item(column)
    rows = rows_of_students(layout, marks, aliases or {}, notices)
    grades = book.entered(item, {row: _number(marks[student]) for student, row in rows.items()})
    return book.text(item, grades).encode(), notices


class _Gradebook:
    """A platform imports every cell that it is given, and an old one would undo a later grade. So its file has only
    the students' identities, the one item, and the rows that get a mark.
    """

    # An item's heading, with its `title`, perhaps its `points`, and a `key` if it may have several columns.
    ITEM: re.Pattern[str]
    NEW_HEADING = "{}"
    NEW_ADVICE: str

    def __init__(self, layout: Layout, out_of: str, notices: list[str]) -> None:
        self.layout, self.out_of, self.notices = layout, out_of, notices
        self.headings = [column.heading for column in layout.columns]
        self.source = layout.table.source

    def is_recognised(self) -> bool:
        raise NotImplementedError

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        raise NotImplementedError

    def item(self, wanted: str) -> Column:
        exact: dict[object, Column] = {}
        titled: dict[object, Column] = {}
        for column in self.layout.columns:
            parts = self._parts(column)
            if column.heading.casefold() == wanted.strip().casefold():
                exact[column.index] = column
            elif squeezed(wanted) in {squeezed(parts.get(name, "")) for name in ("title", "key")} - {""}:
                titled.setdefault(parts.get("key", column.index), column)
        found = list((exact or titled).values())
        if len(found) > 1:
            headings = " or ".join(f"'{column.heading}'" for column in found)
            raise MlexamError(f"{self.source}: '{wanted}' could be {headings}. Give the whole heading.")
        if not found:
            advice = self.NEW_ADVICE.format(self.out_of)
            self.notices.append(f"{self.source} has no item '{wanted}', so a column was added. {advice}")
            return Column(len(self.headings), self.NEW_HEADING.format(wanted), None, ())
        if named_role(found[0].heading) in WHOSE:
            raise MlexamError(f"{self.source}: '{wanted}' says who the students are. Name a column for marks.")
        self.check_points(self._parts(found[0]).get("points"))
        if "Percentage" in found[0].heading or any("%" in value for value in found[0].values):
            self.notices.append(f"'{found[0].heading}' held percentages, and now has points out of {self.out_of}.")
        return found[0]

    def check_points(self, stated: str | None) -> None:
        if stated and not _is_same(stated, self.out_of):
            self.notices.append(
                f"The gradebook's item is out of {stated} and the exam out of {self.out_of}. "
                "The marks were not scaled: change the item's points before importing."
            )

    def entered(self, item: Column, new: dict[Row, str]) -> dict[Row, str]:
        """`new` in the export's order, without the students who are excused."""
        grades, replaced = {}, []
        for row in filter(new.__contains__, self.layout.rows):
            old, place = row.cell(item.index), self.layout.table.place(row)
            if old.upper() == "EX":
                self.notices.append(f"{place}: the student is excused, so the mark of {new[row]} was not entered.")
                continue
            grades[row] = new[row]
            if old not in ("", "-") and not _is_same(old, new[row]):
                replaced.append(f"{place}: {new[row]} replaces the earlier grade of {old}.")
        self.notices += replaced[:_REPLACED_SHOWN]
        if more := replaced[_REPLACED_SHOWN:]:
            self.notices.append(f"{self.source}: {len(more)} more earlier grades are replaced.")
        return grades

    def _parts(self, column: Column) -> dict[str, str]:
        return found.groupdict("") if (found := self.ITEM.fullmatch(column.heading)) else {}

    def _table(self, others: Iterable[Column], item: Column, grades: dict[Row, str]) -> list[list[str]]:
        columns = sorted({*others, item}, key=lambda column: column.index)
        rows = ([grade if each == item else row.cell(each.index) for each in columns] for row, grade in grades.items())
        return [[column.heading for column in columns], *rows]

    def _delimiter(self, allowed: str) -> str:
        return next((each for each in allowed if each == self.layout.table.delimiter), ",")


class _Canvas(_Gradebook):
    ITEM = re.compile(r"(?P<title>.+) \(\d+\)")
    NEW_ADVICE = "Canvas will offer to make the assignment, out of {}."
    _IDENTITY = re.compile(r"Student|LastName|FirstName|(SIS \w+ |Integration )?ID|Root Account|Section")

    def is_recognised(self) -> bool:
        return is_canvas(self.headings)

    def item(self, wanted: str) -> Column:
        if re.search(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)", wanted):
            raise MlexamError(f"Canvas would take a column '{wanted}' for one of its totals. Choose another title.")
        return super().item(wanted)

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        possible = {row: row.cell(item.index) for row in self.layout.rows if row.cells[0] == "Points Possible"}
        for stated in possible.values():
            self.check_points(stated)
        grades = {row: stated or self.out_of for row, stated in possible.items()} | grades
        identity = (column for column in self.layout.columns if self._IDENTITY.fullmatch(column.heading))
        return csv_text(self._table(identity, item, grades), self._delimiter(",;"))


class _Brightspace(_Gradebook):
    ITEM = re.compile(r"(?P<title>.+) Points Grade(?: ?<(?:.*?MaxPoints:(?P<points>[\d.,]+))?.*>)?")
    NEW_HEADING = "{} Points Grade"
    NEW_ADVICE = "When you import, let Brightspace create the item, out of {}."
    _LAST = "End-of-Line Indicator"

    def is_recognised(self) -> bool:
        return self._LAST in self.headings

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        keys = (column for column in self.layout.columns if squeezed(column.heading) in ("orgdefinedid", "username"))
        header, *rows = self._table(keys, item, grades)
        return csv_text([[*header, self._LAST], *([*row, "#"] for row in rows)])


class _Blackboard(_Gradebook):
    ITEM = re.compile(r"(?P<title>.+) \[[^\[\]\d]*(?P<points>[\d.,]+)?[^\[\]]*\] ?\|\d+")
    NEW_ADVICE = "Blackboard makes it a text column. After the upload, change it to a score out of {}."

    def is_recognised(self) -> bool:
        return {"Username", "Availability"} <= set(self.headings) or any(map(self._parts, self.layout.columns))

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        # The columns before the first item say who the student is, in any language, and cannot be changed.
        identity = takewhile(lambda column: not self._parts(column), self.layout.columns)
        return csv_text(self._table(identity, item, grades), quoted=True)


class _Moodle(_Gradebook):
    # "Quiz: Midterm (Real)". The points come first, before the same item as a percentage, a letter or feedback.
    ITEM = re.compile(r"(?P<key>(?:[^:：]+[:：])?(?P<title>.+?)) ?[(（][^()（）]+[)）]")
    NEW_ADVICE = "Moodle would make it out of 100, so first add an item out of {}, and choose that when you import."

    def is_recognised(self) -> bool:
        # In any language, an activity's heading has a colon, and ends as that of the course's total does.
        endings = [re.sub(".*[(（]", "", column.heading) for column in self.layout.columns if self._parts(column)]
        activities = [column.heading for column in self.layout.columns if re.search("[:：].*[)）]$", column.heading)]
        return (
            "Real)" in endings
            or any(endings.count(re.sub(".*[(（]", "", heading)) > 1 for heading in activities)
            or any(map(_is_download_time, self.layout.columns))
        )

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        columns = [
            column
            for column in self.layout.columns
            if column.index < 2 or column.role in IDENTIFYING or not (self._parts(column) or _is_download_time(column))
        ]
        # Moodle gives up at the first row that lacks the identifier which it was told to go by.
        keys = (column for column in columns if column.role in IDENTIFYING or column.mostly(is_email))
        gaps = {column: [row for row in grades if not row.cell(column.index)] for column in keys}
        if any(gaps.values()):
            best = min(gaps, key=lambda column: len(gaps[column]))
            columns = [column for column in columns if column is best or not gaps.get(column)]
            self.notices.append(f"{self.source} lacks some ids, so tell Moodle to identify users by '{best.title}'.")
            self.notices += (
                f"{self.layout.table.place(row)} has no '{best.title}'. Enter its mark of {grades.pop(row)} by hand."
                for row in gaps[best]
            )
        return csv_text(self._table(columns, item, grades), self._delimiter(",;\t"))


class _Any(_Gradebook):
    """Nothing is known about its reader, so every row and column stays, and so do the lines above the header."""

    ITEM = re.compile(r"(?:[^:]+:)?(?P<title>.+) \([^()]+\)")
    NEW_ADVICE = "It is out of {}."

    def is_recognised(self) -> bool:
        return True

    def text(self, item: Column, grades: dict[Row, str]) -> str:
        lines = {row.number: row.cells for row in self.layout.table.rows}
        above = (lines.get(number, ()) for number in range(1, self.layout.header.number if self.layout.header else 0))
        grades = {row: grades.get(row, row.cell(item.index)) for row in self.layout.rows}
        return csv_text([*above, *self._table(self.layout.columns, item, grades)], self._delimiter(",;\t"))


def _is_download_time(column: Column) -> bool:
    """Moodle's "Last downloaded from this course", in any language. A later regrade would make it stop the import."""
    times = [int(value) if re.fullmatch(r"\d{10}", value) else 0 for value in column.values]
    is_one_moment = bool(times) and min(times) > 0 and max(times) - min(times) < 600
    return column.index > 2 and column.role is None and is_one_moment


def _is_same(written: str, number: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)?", written)) and Decimal(written.replace(",", ".")) == Decimal(number)


def _number(points: Fraction) -> str:
    """Rounded half up, and with a point, which Moodle and Canvas read in every language."""
    units = math.floor(Fraction(points) * 10**_DECIMALS + Fraction(1, 2))
    return f"{Decimal(units).scaleb(-_DECIMALS).normalize():f}"
