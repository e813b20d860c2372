"""Class lists that are not laid out as one table: web pages, pasted addresses, and files of another kind."""

import re
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.arrangement import as_lines, is_packed, stacked
from mlexam.files.headings import named_role, role_of
from mlexam.files.identity import is_code, is_email, is_long_code
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table, delimited_table, tables_or_text, visible
from mlexam.files.text import read_bytes
from mlexam.files.typed_list import typed_table

_COMMENT_LINE = re.compile(r"^[ \t]*(//|#[ \n]).*", re.MULTILINE)
_OTHER_KINDS = {
    "TOML, as an exam file is": re.compile(r"^ *(\[\[\w+\]\]|(\[[\w.]+\]\s*\w+ *=)|\w+ += +[\"'\[{])", re.MULTILINE),
    "JSON": re.compile(r"\A\s*(\{\s*[\"}]|\[\s*[{\[\"\]])"),
    "a form of answers": re.compile(r"\A\s*student:.*\n\s*1a:"),
    "YAML": re.compile(r"^ *- (id|name): ", re.MULTILINE),
}
_ADDRESS = r"[^<>@\s,;]{1,100}@[^<>\s,;]+"
_ADDRESSED = re.compile(rf"(?:(?P<bare>{_ADDRESS})|(?P<name>[^<>@]{{0,200}})<(?P<address>{_ADDRESS})>)[\s,;]*")
_FOOTNOTE = re.compile(r"\^\([^()]*\)")


def class_tables(path: Path | str, encoding: str | None, notices: list[str]) -> list[Table]:
    tables, text = tables_or_text(read_bytes(path), str(path), encoding)
    if tables == []:
        raise _other_kind(str(path), "XML or a web page without a table")
    tables = list(map(_without_footnotes, visible(tables, notices))) if tables else [_text_table(text, str(path))]
    return [stacked(_unpacked(table)) for table in tables]


def _text_table(text: str, source: str) -> Table:
    content = _COMMENT_LINE.sub("", text)
    if kind := next((kind for kind, pattern in _OTHER_KINDS.items() if pattern.search(content)), None):
        raise _other_kind(source, kind)
    if people := _addressed(text.strip()):
        return Table(source, tuple(Row(number, person) for number, person in enumerate([("id", "name"), *people])))
    table = delimited_table(text, source, role_of)
    # A comma may be that of "0012345 King, Ada".
    has_header = any(named_role(cell) for row in table.rows[:HEADER_SEARCH_ROWS] for cell in row.cells)
    if table.delimiter == "," and not has_header and not any(is_code(row.cell(0)) for row in table.rows):
        lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        if not any(map(is_code, table.rows[-1].cells if table.rows else ())) and (typed := typed_table(source, lines)):
            return typed
    cells = list(filter(None, table.rows[0].cells)) if len(table.rows) == 1 else []
    if len(cells) > 2 and (all(map(is_email, cells)) or all(map(is_long_code, cells))):
        return Table(source, tuple(Row(number, (cell,)) for number, cell in enumerate(cells, 1)))
    return table


def _other_kind(source: str, kind: str) -> MlexamError:
    return MlexamError(
        f"{source} is {kind}, not a class list. Give a CSV file or a spreadsheet with a row for each student, "
        "under the headings 'id' and 'name'."
    )


def _addressed(text: str) -> list[tuple[str, str]]:
    """Each address with its name, if `text` is all `Ada King <ada@example.edu>`, as a mail program lists people."""
    people, position = [], 0
    while found := _ADDRESSED.match(text, position):
        people.append((found["address"] or found["bare"], (found["name"] or "").strip("\"' \t")))
        position = found.end()
    is_whole = position == len(text) and "<" in text and not any(re.search(r"[\n\d]", name) for _, name in people)
    return people if is_whole else []


def _without_footnotes(table: Table) -> Table:
    rows = (Row(row.number, tuple(_FOOTNOTE.sub("", cell) for cell in row.cells)) for row in table.rows)
    return replace(table, rows=tuple(rows))


def _unpacked(table: Table) -> Table:
    """Part the ids from the names where most rows hold both in one cell."""
    if not is_packed(table):
        return table
    lines = ["".join(row.cells) for row in table.rows]
    if all(re.search("[,;]", line) for line in lines) and any(map(role_of, re.split("[,;]", lines[0]))):
        return delimited_table(as_lines(table), table.source, role_of)
    return typed_table(table.source, {row.number: line for row, line in zip(table.rows, lines, strict=True)}) or table
