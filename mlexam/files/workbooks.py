"""The cells of an XLSX, XLS or ODS workbook, as text."""

import io
import re
import zipfile
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal

import xlrd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mlexam.errors import MlexamError
from mlexam.files.text import MEGABYTE, ZIP_ERRORS, check_size, is_zip, unpack

MAX_UNPACKED_BYTES = 300 * MEGABYTE
# Counted over the rectangle from A1 to the last value, since the whole of it is held in memory.
MAX_CELLS = 10_000_000

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_SPREADSHEET_DIGITS = 15
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table-(row|cell)([^<>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})')


def is_workbook(data: bytes) -> bool:
    """Whether `data` is an office document, as opposed to text or an archive of files."""
    if not is_zip(data):
        return data.startswith(_XLS_SIGNATURE)
    try:
        return not _OFFICE_MEMBERS.isdisjoint(zipfile.ZipFile(io.BytesIO(data)).namelist())
    except ZIP_ERRORS:
        return False


def read_sheets(data: bytes, source: str) -> tuple[dict[str, list[list[str]]], set[str]]:
    """The rows of each sheet, from A1, by the sheet's name; and the names of those that are hidden."""
    is_ods = False
    try:
        if is_zip(data):
            archive = zipfile.ZipFile(io.BytesIO(data))
            is_ods = "content.xml" in archive.namelist()
            _check_extent(archive, source)
            data = _with_errors_as_text(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {}
        for name in (sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            last_row, last_column = sheet.end or (0, 0)
            check_cells((last_row + 1) * (last_column + 1), source)
            sheets[name] = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            if not is_ods:
                _fill_merged(sheets[name], sheet.merged_cell_ranges)
        if not is_zip(data):
            _add_xls_errors(sheets, data)
    except (CalamineError, *ZIP_ERRORS):
        raise MlexamError(
            f"{source} cannot be read as a spreadsheet: it is damaged, has a password, or is another kind of "
            "document. Save it as XLSX, CSV or plain text."
        ) from None
    return sheets, {sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}


def _check_extent(archive: zipfile.ZipFile, source: str) -> None:
    """Refuse before loading: calamine ends the whole process when it cannot allocate a sheet."""
    check_size(f"{source}, unpacked,", sum(member.file_size for member in archive.infolist()), MAX_UNPACKED_BYTES)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            check_cells(_xlsx_extent(_member(archive, name)), source)
        elif name == "content.xml":
            check_cells(sum(map(_ods_extent, _member(archive, name).split(b"</table:table>"))), source)


def _xlsx_extent(sheet: bytes) -> int:
    height = width = 0
    for cell in _FILLED_CELL.finditer(sheet):
        height, width = max(height, int(cell[2])), max(width, _column_number(cell[1]))
    return height * width


def _ods_extent(sheet: bytes) -> int:
    height = width = row = column = 0
    for tag in _ODS_TAG.finditer(sheet):
        repeated = _ODS_REPEATS.search(tag[2])
        count = int(repeated[1]) if repeated else 1
        row, column = (row + count, 0) if tag[1] == b"row" else (row, column + count)
        if b"office:value-type" in tag[2]:
            height, width = row, max(width, column)
    return height * width


def _with_errors_as_text(archive: zipfile.ZipFile) -> bytes:
    """The workbook with cells such as #NAME? retyped as text. Calamine gives them as empty, which is a blank."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = _member(archive, name)
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                content = _with_formulas_as_text(content.replace(b' t="e"', b' t="str"'))
            elif name == "content.xml":
                content = content.replace(b' office:string-value=""', b"")
            copy.writestr(name, content)
    return output.getvalue()


def _with_formulas_as_text(sheet: bytes) -> bytes:
    """A program that writes `=8/9` stores no result beside it, and calamine would give a blank."""
    return _UNCALCULATED.sub(rb'<c r="\1" t="str"><v>=\2</v></c>', sheet) if b"</f>" in sheet else sheet


def _add_xls_errors(sheets: dict[str, list[list[str]]], data: bytes) -> None:
    """An XLS file cannot be retyped, so a second reader looks for the error cells that calamine gave as empty."""
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    except Exception:  # It names no class for a file that it cannot parse, and calamine has read this one.
        return
    for sheet in book.sheets():
        for number, row in zip(range(sheet.nrows), sheets.get(sheet.name, ()), strict=False):
            for column, cell in enumerate(sheet.row(number)[: len(row)]):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    row[column] = xlrd.error_text_from_code.get(cell.value, "#N/A")


def _fill_merged(rows: list[list[str]], ranges: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell that is merged downwards, such as an id beside a student's answers, stands in each of its filled rows."""
    for (top, column), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(row):
                row[column] = rows[top][column]


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    return unpack(archive, archive.getinfo(name))


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def check_cells(count: int, source: str) -> None:
    if count > MAX_CELLS:
        raise MlexamError(
            f"{source} has a sheet that spans more than {MAX_CELLS:,} cells. "
            "Delete stray cells far below or to the right of the table."
        )


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float() | int():
            # Past its 15 digits a spreadsheet has lost the rest, and the E notation lets that show.
            written = f"{value:.{_SPREADSHEET_DIGITS}G}"
            return f"{Decimal(written):f}" if 1e-15 < abs(value) < 1 else written
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case date() | time():
            return value.isoformat()
    return str(value)
