"""Undoing the ways in which a table is squeezed into one column or spread across a page."""

from dataclasses import replace

from mlexam.files.headings import IDENTIFYING, role_of, squeezed
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table


def is_packed(table: Table) -> bool:
    """Whether each row is one cell, as when a spreadsheet has opened a CSV file with the wrong separator."""
    return bool(table.rows) and all(row.filled == 1 for row in table.rows)


def as_lines(table: Table) -> str:
    """The text of `table`, each row on the line of its number."""
    lines = {row.number: "\t".join(filter(None, row.cells)) for row in table.rows}
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))


def stacked(table: Table) -> Table:
    """`table` with the rows of lists that stand side by side under the same headings put below one another."""
    for position, header in enumerate(table.rows[:HEADER_SEARCH_ROWS]):
        if blocks := _blocks(header):
            rows = [
                Row(row.number, row.cells[block])
                for index, block in enumerate(blocks)
                for row in table.rows[position + bool(index) :]
            ]
            return replace(table, rows=(*table.rows[:position], *(row for row in rows if row.filled)))
    return table


def _blocks(header: Row) -> list[slice]:
    """The columns of each repetition, if `header` is nothing but the same headings several times."""
    headings = list(map(squeezed, header.cells))
    first = next(filter(None, headings), None)
    starts = [column for column, heading in enumerate(headings) if heading == first]
    if len(starts) < 2 or not any(role_of(cell) in IDENTIFYING for cell in header.cells):
        return []
    blocks = list(map(slice, starts, [*starts[1:], None]))
    repeated, *others = {",".join(headings[block]).rstrip(",") for block in blocks}
    return blocks if "," in repeated and not others else []
