"""Undoing the ways in which a table is squeezed into one column or spread across a page."""

from dataclasses import replace

from mlexam.files.headings import IDENTIFYING, STAFF, role_of, squeezed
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
