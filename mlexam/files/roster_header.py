"""Telling the header of a class list from its title and its students."""

from collections import Counter
from itertools import dropwhile, zip_longest

from mlexam.files.headings import IDENTIFYING, NAMING, named_role, role_of, squeezed
from mlexam.files.identity import is_email, is_long_code
from mlexam.files.tables import HEADER_SEARCH_ROWS, MAX_COLUMNS, Row, Table


def split_header(table: Table, chosen: set[str]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows below it. What stands above is a title."""
    top = table.rows[:HEADER_SEARCH_ROWS]
    is_list = sum(row.filled > 1 for row in top) <= 1 and any(row.filled == 1 for row in top[-1:])
    full = [row for row in top if (row.filled == 1) == is_list and not row.is_comment]

    def known(row: Row) -> int:
        count = sum(role_of(cell) in (*IDENTIFYING, *NAMING) or squeezed(cell) in chosen for cell in row.cells if cell)
        # "Name:" beside the lecturer's is a line of the title.
        return 0 if count == 1 and (_is_personal(row) or _is_caption(row)) else count

    header = max(full, key=lambda row: (known(row), row.filled), default=None)
    if header and known(header):
        return _with_later_headers(table, header)
    full = list(dropwhile(_is_caption, full))
    usual = Counter(row.filled for row in full).most_common(1)[0][0] if full else 0
    body = [row for row in full if 2 * row.filled > usual]
    first = next((row for row in body if _is_personal(row)), body[0] if body else None)
    if first is None:
        return None, []
    above = [row for row in body if row.number < first.number and row.filled >= first.filled]
    if above and not any(cell.isdecimal() for cell in above[-1].cells):
        return above[-1], table.below(above[-1])
    start = above[0] if above else first
    return None, [row for row in table.rows if row.number >= start.number]


def _is_personal(row: Row) -> bool:
    """Whether `row` holds something that only a student's row would."""
    return any(is_email(cell) or (is_long_code(cell) and sum(map(str.isdigit, cell)) > 2) for cell in row.cells)


def _is_caption(row: Row) -> bool:
    return row.filled == 2 and row.cells[0].endswith(":") and not (row.cell(1).endswith(":") or role_of(row.cell(1)))


def _is_header(row: Row) -> bool:
    """A student may be called Nome or Last, but has an id too."""
    return sum(named_role(cell) in (*IDENTIFYING, *NAMING) for cell in row.cells) > 1 and not _is_personal(row)


def _with_later_headers(table: Table, header: Row) -> tuple[Row, list[Row]]:
    """A header may have two rows, and each group below may have its own, with the columns in another order."""
    rows = table.below(header)
    above = [row for row in table.rows[:HEADER_SEARCH_ROWS] if row.number == header.number - 1]
    if rows and _is_header(rows[0]) and rows[0].number == header.number + 1:
        header = _overlaid(header, rows.pop(0))
    elif above and _is_header(above[0]):
        header = _overlaid(above[0], header)
    order, students = None, []
    for row in rows:
        if (named_role(row.cells[0]) or named_role(row.cell(1))) and _is_header(row):
            order = _order(row, header)
        else:
            students.append(Row(row.number, tuple(map(row.cell, order))) if order else row)
    return header, [row for row in students if row.filled]


def _order(later: Row, header: Row) -> list[int] | None:
    """Where each column of `header` stands under the `later` one, if any has moved."""
    wanted, own = ([role_of(cell) or squeezed(cell) for cell in row.cells] for row in (header, later))
    moved = {own.index(each): place for place, each in enumerate(wanted) if each in own and wanted.count(each) == 1}
    if all(now == before for now, before in moved.items()):
        return None
    places = {before: now for now, before in moved.items()}
    return [places.get(place, MAX_COLUMNS if place in moved else place) for place in range(len(wanted))]


def _overlaid(upper: Row, lower: Row) -> Row:
    cells = zip_longest(upper.cells, lower.cells, fillvalue="")
    return Row(lower.number, tuple(below or above for above, below in cells))
