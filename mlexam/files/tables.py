"""Tables as rows of text, from delimited text or a workbook, and back to CSV."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal

from mlexam.errors import MlexamError
from mlexam.files.headings import IDENTIFYING, STAFF, Role, role_of, roles_of, squeezed
from mlexam.files.text import decode, read_bytes
from mlexam.files.web_pages import Page, is_page
from mlexam.files.workbooks import is_workbook, read_sheets

MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
# How far down a header is looked for, in rows that are not empty.
HEADER_SEARCH_ROWS = 50

# Where two fit equally well the earlier wins: a comma is the likeliest to be part of a cell.
DELIMITERS = "\t;|,"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202b\u202c\u2060\x1a"))
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"-|[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")
_RULED_LINE = re.compile(r"(:?(---|===)[-=+:]*)?")
_TEXT_AS_FORMULA = re.compile(r'="([^"]*)"')

IsHeading = Callable[[str], object]


@dataclass(frozen=True)
class Row:
    number: int
    cells: tuple[str, ...]

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("# ")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def joined(self, columns: Iterable["Column"]) -> str:
        return " ".join(unicodedata.normalize("NFC", " ".join(self.cell(column.index) for column in columns)).split())

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Table:
    """The rows that hold something, numbered as the user's editor shows them. A workbook has no delimiter.

    `sheet` is its name among several. In a table that `is_turned`, each row was a column of the user's.
    """

    source: str
    rows: tuple[Row, ...]
    delimiter: str | None = None
    sheet: str = ""
    is_turned: bool = False
    is_hidden: bool = False

    def place(self, row: Row) -> str:
        return f"{self.source}, {self.position(row)}"

    def position(self, row: Row) -> str:
        return f"{'column' if self.is_turned else 'row'} {row.number}"

    @property
    def is_packed(self) -> bool:
        """Whether each row is one cell, as when a spreadsheet has opened a CSV file with the wrong separator."""
        return bool(self.rows) and all(row.filled == 1 for row in self.rows)

    def as_lines(self) -> str:
        """Its text, each row on the line of its number."""
        lines = {row.number: "\t".join(filter(None, row.cells)) for row in self.rows}
        return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))

    def below(self, header: Row) -> list[Row]:
        """The rows after `header`, without its repetitions and without lines that are `#` comments."""
        return [
            row for row in self.rows if row.number > header.number and row.cells != header.cells and not row.is_comment
        ]


@dataclass(frozen=True)
class Column:
    """`values` are the cells that are filled in."""

    index: int
    heading: str
    role: Role | None
    values: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.heading or f"column {self.index + 1}"

    @property
    def is_varied(self) -> bool:
        return 3 * len(set(self.values)) > 2 * len(self.values)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in self.values) > len(self.values)


def columns_of(header: Row | None, rows: Sequence[Row]) -> list[Column]:
    headings = header.cells if header else ()
    values: list[list[str]] = [[] for _ in range(max(map(len, (headings, *(row.cells for row in rows)))))]
    for row in rows:
        for column, cell in zip(values, row.cells, strict=False):
            column.extend([cell] if cell else [])
    headings += ("",) * (len(values) - len(headings))
    return list(map(Column, range(len(values)), headings, roles_of(headings), map(tuple, values)))


def is_shifted(row: Row, width: int, may_split_numbers: bool) -> bool:
    """Whether a delimiter within a cell has pushed the row past a header of `width` cells."""
    surplus = row.cells[width:]
    if any(surplus):
        return True
    # Empty cells past the end are harmless, unless a decimal comma has pushed them there.
    return bool(surplus and may_split_numbers) and any(
        whole.lstrip("-").isdecimal() and decimals.isdecimal() for whole, decimals in pairwise(row.cells[1:])
    )


def stacked(table: Table) -> Table:
    """`table` with the rows of lists that stand side by side under the same headings put below one another."""
    for position, header in enumerate(table.rows[:HEADER_SEARCH_ROWS]):
        if blocks := _blocks(header):
            # A second id and name may be those of each student's tutor.
            if position and any(STAFF.search(cell.casefold()) for cell in table.rows[position - 1].cells[1:]):
                break
            fullest = max((Row(header.number, header.cells[block]) for block in blocks), key=lambda row: row.filled)
            rows = [Row(row.number, row.cells[block]) for block in blocks for row in table.rows[position + 1 :]]
            return replace(table, rows=(*table.rows[:position], fullest, *(row for row in rows if row.filled)))
    return table


def _blocks(header: Row) -> list[slice]:
    """The columns of each repetition, if `header` has the same headings several times. One may have more."""
    headings = list(map(squeezed, header.cells))
    first = next(filter(None, headings), None)
    starts = [column for column, heading in enumerate(headings) if heading == first]
    if len(starts) < 2 or not any(role_of(cell) in IDENTIFYING for cell in header.cells):
        return []
    blocks = list(map(slice, starts, [*starts[1:], None]))
    repeats = sorted((",".join(headings[block]).rstrip(",") + "," for block in blocks), key=len)
    return blocks if repeats[0].count(",") > 1 and all(map(repeats[-1].startswith, repeats)) else []


def read_tables(path: Path | str, encoding: str | None = None, is_heading: IsHeading | None = None) -> list[Table]:
    """Every sheet of a workbook, or the one table of a text file. The content tells which, not the extension.

    `is_heading` recognises the headings that the caller expects, which is the best evidence of the delimiter.
    """
    tables, text = tables_or_text(read_bytes(path), str(path), encoding)
    return tables or [delimited_table(text, str(path), is_heading)]


def tables_or_text(data: bytes, source: str, encoding: str | None) -> tuple[list[Table] | None, str]:
    """A workbook has only tables, and a web page may have both. Plain text gives None, and has yet to be split."""
    if is_workbook(data):
        return _sheet_tables(*read_sheets(data, source), source), ""
    text = plain_text(data, source, encoding)
    if not is_page(text):
        return None, text
    page = Page(text)
    return _sheet_tables(page.tables(source), set(), source), page.text()


def visible(tables: list[Table], notices: list[str]) -> list[Table]:
    """A hidden sheet is likely to be an old copy, and must not override what the user sees."""
    shown = [table for table in tables if not table.is_hidden]
    for table in tables:
        if table.is_hidden and table.rows:
            notices.append(f"{table.source} is hidden, and was not read. Unhide it if it should count.")
            if not any(other.rows for other in shown):
                raise MlexamError(notices[-1])
    return shown


def plain_text(data: bytes, source: str, encoding: str | None) -> str:
    """The text of a file that should be text, without the invisible marks and code fences that pasting brings along."""
    text = decode(data, encoding)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise MlexamError(
            f"{source} is neither plain text nor a spreadsheet. Save it as UTF-8 text, CSV or XLSX, "
            "or name its encoding with --encoding."
        )
    return _CODE_FENCE.sub("", text.translate(_INVISIBLE))


def _sheet_tables(sheets: dict[str, list[list[str]]], hidden: set[str], source: str) -> list[Table]:
    tables = {name: _rows(enumerate(cells, 1), source) for name, cells in sheets.items()}
    if len(tables) == 1:
        return [Table(source, rows) for rows in tables.values()]
    return [
        Table(f"{source}, sheet '{name}'", rows, sheet=name, is_hidden=name in hidden) for name, rows in tables.items()
    ]


def delimited_table(text: str, source: str, is_heading: IsHeading | None = None) -> Table:
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(text, candidate, is_heading))
    return split_table(text, source, delimiter)


def split_table(text: str, source: str, delimiter: str) -> Table:
    return Table(source, _rows(_records(text, delimiter, source), source), delimiter)


def possible_tops(text: str, source: str) -> Iterator[Table]:
    """The first rows of `text` as each delimiter would split them, for a caller that tells a table by its shape."""
    for delimiter in filter(text.__contains__, DELIMITERS):
        records = (cells[:MAX_COLUMNS] for cells in _top(text, delimiter))
        yield Table(source, _rows(enumerate(records, 1), source), delimiter)


def _top(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return list(islice(filter(any, reader), HEADER_SEARCH_ROWS))
    except csv.Error:
        return []


def _fit(text: str, delimiter: str, is_heading: IsHeading | None) -> tuple[int, int, int]:
    """The most headings in one row, then the rows that agree on a width, then the rows that are split at all."""
    split = [cells for cells in _top(text, delimiter) if len(cells) > 1]
    headings = [sum(bool(is_heading(_clean(cell))) for cell in cells) for cells in split] if is_heading else []
    return max(headings, default=0), max(Counter(map(len, split)).values(), default=0), len(split)


def _records(text: str, delimiter: str, source: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text + "\n").readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if any("\n" in cell for cell in cells):
                # A stray quotation mark would swallow the rows after it. Strict parsing tells it from a long cell.
                next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
            yield done + 1, cells
            done = reader.line_num
    except csv.Error:
        raise MlexamError(
            f'{source}, row {done + 1}: a quotation mark (") is never closed, or a cell is longer than '
            f"{csv.field_size_limit():,} characters. Correct that row."
        ) from None


def _rows(records: Iterable[tuple[int, Sequence[str]]], source: str) -> tuple[Row, ...]:
    rows = []
    for number, cells in records:
        if any(cells[MAX_COLUMNS:]):
            raise MlexamError(f"{source}, row {number} has more than {MAX_COLUMNS:,} columns. Is it the right file?")
        row = Row(number, tuple(map(_clean, cells[:MAX_COLUMNS]))) if any(cells) else None
        if row and not all(map(_RULED_LINE.fullmatch, row.cells)):
            rows.append(row)
        if len(rows) > MAX_ROWS:
            raise MlexamError(f"{source} has more than {MAX_ROWS:,} rows. Split it into several files.")
    return tuple(rows)


def _clean(cell: str) -> str:
    cell = (cell if cell.isalnum() else cell.translate(_INVISIBLE)).strip()
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if cell.startswith("=") and (quoted := _TEXT_AS_FORMULA.fullmatch(cell)):
        return quoted[1]
    return cell


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",", quoted: bool = False) -> str:
    """CSV in which no cell can run as a formula. `read_tables` gives the cells back as they were."""
    output = io.StringIO()
    quoting: Literal[0, 1] = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    csv.writer(output, delimiter=delimiter, quoting=quoting).writerows(map(_inert, row) for row in rows)
    return output.getvalue()


def _inert(value: object) -> str:
    cell = "" if value is None else str(value)
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell
