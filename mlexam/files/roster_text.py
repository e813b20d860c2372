"""The table in a class list, which may be typed as lines such as `0012345 Ada King`, or pasted from a mail."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.headings import named_role, role_of
from mlexam.files.identity import is_code, is_email, is_long_code
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table, delimited_table, stacked, tables_or_text, visible
from mlexam.files.text import read_bytes

_COMMENT_LINE = re.compile(r"^[ \t]*(//|#[ \n]).*", re.MULTILINE)
_OTHER_KINDS = {
    "TOML, as an exam file is": re.compile(r"^ *(\[\[\w+\]\]|(\[[\w.]+\]\s*\w+ *=)|\w+ += +[\"'\[{])", re.MULTILINE),
    "JSON": re.compile(r"\A\s*(\{\s*[\"}]|\[\s*[{\[\"\]])"),
    "a form of answers": re.compile(r"\A\s*student:.*\n\s*1a:"),
    "YAML": re.compile(r"^ *- (id|name): ", re.MULTILINE),
}
_BETWEEN_ADDRESSES = re.compile(r"(@[^\s,;]+)[,;] *(?=.*@)")
_FOOTNOTE = re.compile(r"\^\([^()]*\)")
_COUNTER = re.compile(r"^(\d{1,3}[.)]|[-*•])\s+")
_SHORTEST_ID = 5


def class_tables(path: Path | str, encoding: str | None, notices: list[str]) -> list[Table]:
    tables, text = tables_or_text(read_bytes(path), str(path), encoding)
    if tables:
        return [stacked(_unpacked(_without_footnotes(table))) for table in visible(tables, notices)]
    content = _COMMENT_LINE.sub("", text)
    kinds = [kind for kind, pattern in _OTHER_KINDS.items() if pattern.search(content)]
    if kinds or tables == []:
        raise MlexamError(
            f"{path} is {next(iter(kinds), 'XML or a web page without a table')}, not a class list. Give a CSV file or "
            "a spreadsheet with a row for each student, under the headings 'id' and 'name'."
        )
    return [stacked(_unpacked(_text_table(text, str(path))))]


def _text_table(text: str, source: str) -> Table:
    if re.search(r"^[^\d\n]*<[^<>@\s]+@", text.strip().partition("\n")[0]):
        pasted = filter(str.strip, _BETWEEN_ADDRESSES.sub("\\1\n", text).split("\n"))
        if mailed := _typed_table(source, dict(enumerate((line.rstrip(",; ") for line in pasted), 1))):
            return mailed
    table = delimited_table(text, source, role_of)
    # A comma may be that of "0012345 King, Ada".
    has_header = any(named_role(cell) for row in table.rows[:HEADER_SEARCH_ROWS] for cell in row.cells)
    if table.delimiter == "," and not has_header and not any(is_code(row.cell(0)) for row in table.rows):
        lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        if not any(map(is_code, table.rows[-1].cells if table.rows else ())) and (typed := _typed_table(source, lines)):
            return typed
    cells = list(filter(None, table.rows[0].cells)) if len(table.rows) == 1 else []
    if len(cells) > 2 and (all(map(is_email, cells)) or all(map(is_long_code, cells))):
        return Table(source, tuple(Row(number, (cell,)) for number, cell in enumerate(cells, 1)))
    return table


def _without_footnotes(table: Table) -> Table:
    rows = (Row(row.number, tuple(_FOOTNOTE.sub("", cell) for cell in row.cells)) for row in table.rows)
    return replace(table, rows=tuple(rows))


def _unpacked(table: Table) -> Table:
    """Part the ids from the names where most rows hold both in one cell."""
    if not table.is_packed:
        return table
    lines = ["".join(row.cells) for row in table.rows]
    if all(re.search("[,;]", line) for line in lines) and any(map(role_of, re.split("[,;]", lines[0]))):
        return delimited_table(table.as_lines(), table.source, role_of)
    return _typed_table(table.source, {row.number: line for row, line in zip(table.rows, lines, strict=True)}) or table


def _typed_table(source: str, lines: Mapping[int, str]) -> Table | None:
    """Ids and names in their own columns, if most `lines` hold both. They are by number."""
    people = {number: person for number, line in lines.items() if (person := _person(line))}
    named = sum(bool(name) or is_email(id) for id, name, _ in people.values())
    if 2 * named < len(lines) or not any(name for _, name, _ in people.values()):
        return None
    # A title may hold a course code or a year. Its row gets no id, and so is reported as left out.
    shapes = {number: _shape(id) for number, (id, _, _) in people.items()}
    counts = Counter(shapes.values())
    first = next((number for number, shape in shapes.items() if counts[shape] > 1), min(people))
    rows = (
        Row(number, people[number] if number in people and number >= first else ("", line))
        for number, line in lines.items()
        if number >= first or re.search(r"\d", line)
    )
    return Table(source, (Row(0, ("id", "name", "email")), *rows))


def _shape(id: str) -> str:
    return "@" if is_email(id) else re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", id))


def _person(line: str) -> tuple[str, str, str] | None:
    """The id, the name and the address."""
    pieces = _COUNTER.sub("", line).split()
    bare = [piece.strip("()[]<>:,") for piece in pieces]
    emails = [index for index, piece in enumerate(bare) if is_email(piece)]
    codes = [index for index, piece in enumerate(bare) if is_code(piece) and len(piece) >= _SHORTEST_ID]
    ids = [index for index in codes if index not in emails] or emails
    words = [index for index in range(len(pieces)) if index not in (*ids, *emails)]
    if len(ids) != 1 or len(emails) > 1 or (words and words[0] < ids[0] < words[-1]):
        return None
    name = " ".join(pieces[index] for index in words).strip(' -–:,"')
    if ids[0] and name.isupper() and len(name) < _SHORTEST_ID:  # "CS 12345" is one id.
        return None
    return (bare[ids[0]], name, bare[emails[0]] if emails and emails != ids else "")
