"""Class lists that are not laid out as one table: typed lines, pasted addresses, and files of another kind."""

import re
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.arrangement import as_lines, is_packed, stacked
from mlexam.files.headings import role_of
from mlexam.files.identity import is_code, is_email, is_long_code
from mlexam.files.tables import Row, Table, delimited_table, page_tables, plain_text, workbook_tables
from mlexam.files.text import read_bytes
from mlexam.files.workbooks import is_workbook

_COMMENT_LINE = re.compile(r"^[ \t]*(//|#[ \n]).*", re.MULTILINE)
_OTHER_KINDS = {
    "TOML, as an exam file is": re.compile(r"^ *(\[\[\w+\]\]|(\[[\w.]+\]\s*\w+ *=)|\w+ += +[\"'\[{])", re.MULTILINE),
    "JSON": re.compile(r"\A\s*(\{\s*[\"}]|\[\s*[{\[\"\]])"),
    "XML or a web page without a table": re.compile(r"\A\s*<(\?xml|!doctype|html)", re.IGNORECASE),
    "a form of answers": re.compile(r"\A\s*student:.*\n\s*1a:"),
    "YAML": re.compile(r"^ *- (id|name): ", re.MULTILINE),
}
_ADDRESSED = re.compile(r"([^<>]{0,200})<([^<>@\s]+@[^<>\s]+)>[\s,;]*")
_COUNTER = re.compile(r"^(\d{1,3}[.)]|[-*•])\s+")


def class_tables(path: Path | str, encoding: str | None) -> list[Table]:
    data, source = read_bytes(path), str(path)
    if is_workbook(data):
        tables = workbook_tables(data, source)
    else:
        text = plain_text(data, source, encoding)
        tables = page_tables(text, source) or [_text_table(text, source)]
    return [stacked(_unpacked(table)) for table in tables]


def _text_table(text: str, source: str) -> Table:
    content = _COMMENT_LINE.sub("", text)
    if kind := next((kind for kind, pattern in _OTHER_KINDS.items() if pattern.search(content)), None):
        raise MlexamError(
            f"{source} is {kind}, not a class list. Give a CSV file or a spreadsheet with a row for each student, "
            "under the headings 'id' and 'name'."
        )
    if people := _addressed(text.strip()):
        return Table(source, tuple(Row(number, person) for number, person in enumerate(people, 1)))
    table = delimited_table(text, source, role_of)
    cells = list(filter(None, table.rows[0].cells)) if len(table.rows) == 1 else []
    if len(cells) > 2 and (all(map(is_email, cells)) or all(map(is_long_code, cells))):
        return Table(source, tuple(Row(number, (cell,)) for number, cell in enumerate(cells, 1)))
    return table


def _addressed(text: str) -> list[tuple[str, str]]:
    """Each address with its name, if `text` is all `Ada King <ada@example.edu>`, as a mail program lists people."""
    people, position = [], 0
    while found := _ADDRESSED.match(text, position):
        people.append((found[2], found[1].strip("\"' \t")))
        position = found.end()
    is_whole = position == len(text) and not any(re.search(r"[\n\d@]", name) for _, name in people)
    return people if is_whole else []


def _unpacked(table: Table) -> Table:
    """Part the ids from the names where most rows hold both in one cell."""
    if not is_packed(table):
        return table
    lines = ["".join(row.cells) for row in table.rows]
    if all(re.search("[,;]", line) for line in lines) and any(map(role_of, re.split("[,;]", lines[0]))):
        return delimited_table(as_lines(table), table.source, role_of)
    people = list(map(_id_and_name, lines))
    if 2 * sum(bool(person and person[1]) for person in people) <= len(people) - 1 or not any(people):
        return table
    first = next(index for index, person in enumerate(people) if person)
    # What stands above is a title. A later line without an id is reported as such.
    rows = (Row(row.number, person or ("", line)) for row, person, line in zip(table.rows, people, lines, strict=True))
    return replace(table, rows=(Row(0, ("id", "name")), *list(rows)[first:]))


def _id_and_name(line: str) -> tuple[str, str] | None:
    pieces = _COUNTER.sub("", line).split()
    bare = [piece.strip("()[]<>:,") for piece in pieces]
    ids = [index for index, piece in enumerate(bare) if is_email(piece) or (is_code(piece) and len(piece) > 4)]
    if len(ids) != 1 or ids[0] not in (0, len(pieces) - 1):
        return None
    name = " ".join(pieces[: ids[0]] + pieces[ids[0] + 1 :]).strip(" -–:,")
    # "CS 12345" is one id.
    return None if name.isupper() and len(name) < 5 else (bare[ids[0]], name)
