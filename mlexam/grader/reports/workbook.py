"""`marks.xlsx`: the table of `marks.csv`, formatted for reading and printing."""

import datetime
import io
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter

from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import Marks
from mlexam.grader.results import marks_table
from mlexam.grader.scheme import Scheme

# Any fixed date makes the workbook's bytes repeat.
CREATED = datetime.datetime(2000, 1, 1)
HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#005AA0"}
WAITING = {"italic": True, "bg_color": "#FFE9B3"}
_WIDEST = 40


def marks_workbook(scheme: Scheme, marks: Marks) -> bytes:
    output = io.BytesIO()
    with (
        TemporaryDirectory(prefix="mlexam-") as scratch,
        xlsxwriter.Workbook(output, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        book.set_properties({"title": scheme.exam.front.title, "created": CREATED})
        _write_marks(book, scheme, marks)
    return output.getvalue()


def write_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    # XlsxWriter takes text between these tags for its own XML, and would not escape it.
    sheet.write_string(row, column, text + " " * text.endswith("</r>"), look)


def _write_marks(book: Any, scheme: Scheme, marks: Marks) -> None:
    sheet = book.add_worksheet("Marks")
    text, heading = book.add_format({"num_format": "@"}), book.add_format(HEADING)
    looks = {
        (waiting, total): book.add_format({"num_format": "0.00", "bold": total} | (WAITING if waiting else {}))
        for waiting in (False, True)
        for total in (False, True)
    }
    rows = marks_table(scheme, marks)
    header = next(rows)
    totals = {"points", *(f"Q{question.number}" for question in scheme.exam.questions)}
    # The filter's button takes some of a heading's room.
    widths = [len(name) + 3 for name in header]
    sheet.write_row(0, 0, header, heading)
    for number, row in enumerate(rows, 1):
        parts = marks.students[number - 1].parts if number <= len(marks.students) else {}
        waiting = {label for label, part in parts.items() if part.status == Status.REVIEW}
        for column, (name, value) in enumerate(zip(header, row, strict=True)):
            if not isinstance(value, str):
                look = looks[name in waiting or (name == "points" and bool(waiting)), name in totals]
                sheet.write_number(number, column, value, look)
            elif value:
                write_text(sheet, number, column, value, text)
                widths[column] = max(widths[column], len(value))
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width + 2, _WIDEST))
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(marks.students) + len(marks.absent), len(header) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A:A"})
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.repeat_columns(0, 1)
    sheet.set_header("&C" + scheme.exam.front.title[:100].replace("&", "&&"))
